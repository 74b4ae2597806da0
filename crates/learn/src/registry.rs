//! Every learner that can be asked for by name, and the seats that it takes in the committees.

use crate::members::Design::{self, Boxes, Contexts, Linear, Neural};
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
    /// Its members that answer from the inputs alone.
    pub(crate) lasting: &'static [Recipe],
    /// Its members that correct those from the latest labels.
    pub(crate) fresh: &'static [Recipe],
}

/// A member and what it may look at, most wanted first.
#[derive(Debug)]
pub(crate) struct Recipe {
    pub name: &'static str,
    pub design: Design,
    pub clues: &'static [Clue],
    pub traces: &'static [Trace],
}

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

/// All learners.
pub const REGISTRY: &[Entry] = &[
    Entry {
        name: "linear",
        summary: "ridge regressions over the inputs and their history, at several memories",
        default: true,
        lasting: &[
            Recipe {
                name: "linear with history",
                design: Linear { memory: 3000, caution: 10 },
                clues: &[],
                traces: HISTORY,
            },
            Recipe {
                name: "linear",
                design: Linear { memory: 4000, caution: 1 },
                clues: &[],
                traces: &[Now],
            },
        ],
        fresh: &[
            Recipe {
                name: "linear correction",
                design: Linear { memory: 3000, caution: 10 },
                clues: LABELS,
                traces: &[Now, Change, Recent, Earlier, Older],
            },
            Recipe {
                name: "quick linear correction",
                design: Linear { memory: 250, caution: 10 },
                clues: LABELS,
                traces: &[Now, Change],
            },
        ],
    },
    Entry {
        name: "contexts",
        summary: "context agents: local linear models that divide the inputs' ranges among themselves",
        default: true,
        lasting: &[
            Recipe {
                name: "contexts",
                design: Contexts { populations: 3, litter: 64, span: 65_536 },
                clues: &[],
                traces: &[Now],
            },
            Recipe {
                name: "contexts with history",
                design: Contexts { populations: 2, litter: 96, span: 8192 },
                clues: &[FirstOpinion],
                traces: &[Now, Earlier],
            },
        ],
        fresh: &[Recipe {
            name: "context correction",
            design: Contexts { populations: 1, litter: 128, span: 4096 },
            clues: LABELS.split_at(5).0,
            traces: &[Change, Now],
        }],
    },
    Entry {
        name: "neural",
        summary: "small neural networks that rehearse remembered rows",
        default: true,
        lasting: &[
            Recipe { name: "neural", design: Neural { pace: 12 }, clues: &[], traces: &[Now] },
            Recipe {
                name: "neural with history",
                design: Neural { pace: 16 },
                clues: &[],
                traces: &[Now, Recent, Earlier, Older],
            },
        ],
        fresh: &[Recipe {
            name: "neural correction",
            design: Neural { pace: 10 },
            clues: LABELS,
            traces: &[Now, Change],
        }],
    },
    Entry {
        name: "boxes",
        summary: "context agents as AMOEBA has them, in free boxes; for comparison, and not in the default",
        default: false,
        lasting: &[Recipe { name: "boxes", design: Boxes { reach: 1.5 }, clues: &[], traces: &[Now] }],
        fresh: &[],
    },
    Entry {
        name: LAST_LABEL,
        summary: "the last label, and the others' recent errors carried forward",
        default: true,
        lasting: &[],
        fresh: &[],
    },
];
