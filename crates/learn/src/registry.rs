//! Every learner that can be asked for by name, and the seats that it takes in the committees.

use Role::{Answers, Corrects, Refines};

use crate::members::Design::{self, *};
use crate::regressor::features::Clue::{self, *};
use crate::regressor::features::Trace::{self, *};

/// A learner that can sit in a [`Regressor`](crate::Regressor), alone or with others.
#[derive(Debug)]
pub struct Entry {
    /// What `--learners` calls it.
    pub name: &'static str,
    /// One line for a user.
    pub summary: &'static str,
    /// Whether it sits in the default committee. The others sit only when asked for.
    pub default: bool,
    pub(crate) members: &'static [Recipe],
}

/// A member and what it may look at, most wanted first.
#[derive(Debug)]
pub(crate) struct Recipe {
    pub name: &'static str,
    pub role: Role,
    pub design: Design,
    pub clues: &'static [Clue],
    pub traces: &'static [Trace],
}

/// What a member learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The label, from the inputs alone.
    Answers,
    /// The error of those answers' blend, also from the inputs alone.
    Refines,
    /// The error that is left once the latest labels are taken into account.
    Corrects,
}

pub(crate) const LINEAR: &str = "linear";
pub(crate) const LAST_LABEL: &str = "last-label";

const HISTORY: &[Trace] = &[Now, Recent, Earlier, Older, Oldest];
const LABELS: &[Clue] = &[
    Anchor,
    AboveLabel,
    AboveLasting,
    LabelChange,
    LastingChange,
    EarlierLabelChange,
    RecentBias,
    OlderBias,
    LastError,
    Dissent,
];

const fn member(
    name: &'static str,
    role: Role,
    design: Design,
    clues: &'static [Clue],
    traces: &'static [Trace],
) -> Recipe {
    Recipe { name, role, design, clues, traces }
}

/// All learners.
pub const REGISTRY: &[Entry] = &[
    Entry {
        name: LINEAR,
        summary: "ridge regressions over the inputs and their history, at several memories",
        default: true,
        members: &[
            member("linear with history", Answers, Linear { memory: 3000, caution: 10 }, &[], HISTORY),
            member("linear", Answers, Linear { memory: 4000, caution: 1 }, &[], &[Now]),
            member(
                "linear correction",
                Corrects,
                Linear { memory: 3000, caution: 10 },
                LABELS,
                &[Now, Change, Recent, Earlier, Older],
            ),
            member(
                "quick linear correction",
                Corrects,
                Linear { memory: 250, caution: 10 },
                LABELS,
                &[Now, Change],
            ),
        ],
    },
    Entry {
        name: "contexts",
        summary: "context agents: local linear models that divide the inputs' ranges among themselves",
        default: true,
        members: &[
            member("contexts", Answers, Contexts { populations: 2, litter: 64, span: 65_536 }, &[], &[Now]),
            member(
                "contexts with history",
                Answers,
                Contexts { populations: 1, litter: 128, span: 8192 },
                &[FirstOpinion],
                &[Now, Earlier],
            ),
            member(
                "context correction",
                Corrects,
                Contexts { populations: 1, litter: 128, span: 4096 },
                LABELS.split_at(5).0,
                &[Change, Now],
            ),
        ],
    },
    Entry {
        name: "neural",
        summary: "small neural networks that rehearse remembered rows",
        default: true,
        members: &[
            member("neural", Answers, Neural { pace: 20 }, &[], &[Now]),
            member("neural with history", Answers, Neural { pace: 32 }, &[], HISTORY.split_at(4).0),
            member("neural correction", Corrects, Neural { pace: 14 }, LABELS, &[Now, Change]),
        ],
    },
    Entry {
        name: "boxes",
        summary: "context agents as AMOEBA has them, in free boxes; for comparison, and not in the default",
        default: false,
        members: &[member("boxes", Answers, Boxes { reach: 1.5 }, &[], &[Now])],
    },
    Entry {
        name: "specialists",
        summary: "boosted trees for each regime, which adopt new inputs; beside others they sleep unless they help",
        default: true,
        members: &[member("specialists", Refines, Specialists, &[Blend], &[Now])],
    },
    Entry {
        name: "lookup",
        summary: "an effect for each exact value of an input, for set-points and other codes",
        default: true,
        members: &[member("lookup", Refines, Lookup, &[], &[Now])],
    },
    Entry {
        name: LAST_LABEL,
        summary: "the last label, and the others' recent errors carried forward",
        default: true,
        members: &[],
    },
];
