//! Every learner that can be asked for by name, and the seats that it takes in the committees.

use std::fmt;

use serde::{Deserialize, Serialize};

use Role::{Answers, Corrects, Refines};

use crate::classes::tree::Rule;
use crate::features::Clue::{self, *};
use crate::features::Trace::{self, *};
use crate::members::Design::{self, *};
use crate::voters::Kind;

/// What is to be predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// A number, by a [`Regressor`](crate::Regressor).
    #[default]
    Regression,
    /// A class, by a [`Classifier`](crate::Classifier).
    Classification,
}

impl Task {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Regression, Self::Classification];
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Regression { "regression" } else { "classification" })
    }
}

/// A learner that can sit in a committee, alone or with others.
#[derive(Debug)]
pub struct Entry {
    /// What `--learners` calls it.
    pub name: &'static str,
    /// One line for a user.
    pub summary: &'static str,
    /// Whether it sits in the default committee. The others sit only when asked for.
    pub default: bool,
    pub(crate) members: &'static [Recipe<Design>],
    pub(crate) voters: &'static [Recipe<Kind>],
}

impl Entry {
    /// Whether it can be asked for in this `task`.
    pub fn serves(&self, task: Task) -> bool {
        let seats = if task == Task::Regression { self.members.len() } else { self.voters.len() };
        seats > 0 || self.name == LAST_LABEL
    }
}

/// A member and what it may look at, most wanted first.
#[derive(Debug)]
pub struct Recipe<D> {
    pub name: &'static str,
    pub role: Role,
    pub design: D,
    pub clues: &'static [Clue],
    pub traces: &'static [Trace],
}

/// What a member learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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

const fn member<D>(
    name: &'static str,
    role: Role,
    design: D,
    clues: &'static [Clue],
    traces: &'static [Trace],
) -> Recipe<D> {
    Recipe { name, role, design, clues, traces }
}

/// All learners.
pub const REGISTRY: &[Entry] = &[
    Entry {
        name: LINEAR,
        summary: "ridge or logistic regressions over the inputs and their history",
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
        voters: &[member(
            "logistic",
            Answers,
            Kind::Logistic,
            &[],
            &[Now, Recent, Earlier, Older, Oldest, Middle, LateMiddle],
        )],
    },
    Entry {
        name: "contexts",
        summary: "context agents: local models that divide the inputs' ranges among themselves",
        default: true,
        members: &[
            member("contexts", Answers, Contexts { populations: 2, litter: 128, span: 65_536 }, &[], &[Now]),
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
        voters: &[member("contexts", Answers, Kind::Contexts { populations: 12, span: 16_384 }, &[], &[Now])],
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
        voters: &[
            member("neural", Answers, Kind::Neural { pace: 10 }, &[], &[Now]),
            member("neural with history", Answers, Kind::Neural { pace: 32 }, &[], HISTORY.split_at(4).0),
            member(
                "neural correction",
                Corrects,
                Kind::Neural { pace: 16 },
                &[LastClass, FirstOpinion],
                &[Now, Change],
            ),
        ],
    },
    Entry {
        name: "neighbours",
        summary: "the nearest remembered rows, under a distance that is learned",
        default: true,
        members: &[],
        voters: &[
            member("neighbours", Answers, Kind::Neighbours { rows: 4096, held: true }, &[], &[Now]),
            member("recent neighbours", Corrects, Kind::Neighbours { rows: 256, held: false }, &[], &[Now]),
        ],
    },
    Entry {
        name: "boxes",
        summary: "context agents as AMOEBA has them, in free boxes; for comparison, and not in the default",
        default: false,
        members: &[member("boxes", Answers, Boxes { reach: 1.5 }, &[], &[Now])],
        voters: &[],
    },
    Entry {
        name: "specialists",
        summary: "boosted trees for each regime, which adopt new inputs; beside others they sleep unless they help",
        default: true,
        members: &[member("specialists", Refines, Specialists, &[Blend], &[Now])],
        voters: &[],
    },
    Entry {
        name: "lookup",
        summary: "an effect for each exact value of an input, for set-points and other codes",
        default: true,
        members: &[member("lookup", Refines, Lookup, &[], &[Now])],
        voters: &[],
    },
    Entry {
        name: "id3",
        summary: "a decision tree by information gain, rebuilt at intervals",
        default: false,
        members: &[],
        voters: &[member("ID3", Answers, Kind::Tree(Rule::Id3), &[], &[Now])],
    },
    Entry {
        name: "c45",
        summary: "a pruned decision tree by gain ratio, rebuilt at intervals",
        default: false,
        members: &[],
        voters: &[member("C4.5", Answers, Kind::Tree(Rule::C45), &[], &[Now])],
    },
    Entry {
        name: "inn",
        summary: "a tree of value ranges with a noise margin, rebuilt at intervals",
        default: false,
        members: &[],
        voters: &[member("INN", Answers, Kind::Tree(Rule::Inn), &[], &[Now])],
    },
    Entry {
        name: "i2nn",
        summary: "a tree of value ranges that grows row by row and keeps no rows",
        default: false,
        members: &[],
        voters: &[member("I²NN", Answers, Kind::IncrementalTree, &[], &[Now])],
    },
    Entry {
        name: "gaussian",
        summary: "a Gaussian process on a bounded sample, refitted at intervals",
        default: false,
        members: &[],
        voters: &[member("Gaussian process", Answers, Kind::Gaussian, &[], &[Now])],
    },
    Entry {
        name: LAST_LABEL,
        summary: "the last label, and the others' recent errors carried forward",
        default: true,
        members: &[],
        voters: &[],
    },
];
