//! Every learner that can be asked for by name, and the members that it adds to a committee.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::agents::classification::ClassSpec;
use crate::agents::regression::NumberSpec::{self, *};
use crate::classes::tree::Rule;
use crate::committee::{MemberSpec, Role};
use crate::features::LabelFeature::{self, *};
use crate::features::Lag::{self, *};
use Role::{Answers, Corrects, Refines};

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
    pub(crate) regression: &'static [MemberSpec<NumberSpec>],
    pub(crate) classification: &'static [MemberSpec<ClassSpec>],
}

impl Entry {
    /// The names of its members, in either task.
    pub fn members(&self) -> impl Iterator<Item = &'static str> {
        self.regression.iter().map(|spec| spec.name).chain(self.classification.iter().map(|spec| spec.name))
    }

    /// Whether it can be asked for in this `task`.
    pub fn serves(&self, task: Task) -> bool {
        let count = if task == Task::Regression { self.regression.len() } else { self.classification.len() };
        count > 0 || self.name == LAST_LABEL
    }
}

pub(crate) const LINEAR: &str = "linear";
pub(crate) const LAST_LABEL: &str = "last-label";

const HISTORY: &[Lag] = &[Now, Recent, Earlier, Older, Oldest];
const FINE_HISTORY: &[Lag] = &[Now, Recent, Earlier, Older, Oldest, Middle, LateMiddle];
const LABELS: &[LabelFeature] = &[
    Anchor,
    AboveLabel,
    AboveBase,
    LabelChange,
    BaseChange,
    EarlierLabelChange,
    RecentBias,
    OlderBias,
    LastError,
    FirstAboveBase,
];

/// A member that sees only the inputs' present values.
const fn member<D>(name: &'static str, role: Role, agent: D) -> MemberSpec<D> {
    MemberSpec { name, role, agent, label_features: &[], lags: &[Now] }
}

/// All learners.
pub const REGISTRY: &[Entry] = &[
    Entry {
        name: LINEAR,
        summary: "ridge or logistic regressions over the inputs and their history",
        default: true,
        regression: &[
            member("linear with history", Answers, Linear { memory: 3000, prior_rows: 10 }).lags(HISTORY),
            member("linear", Answers, Linear { memory: 4000, prior_rows: 1 }),
            member("linear correction", Corrects, Linear { memory: 3000, prior_rows: 10 })
                .labels(LABELS)
                .lags(&[Now, Change, Recent, Earlier, Older]),
            member("quick linear correction", Corrects, Linear { memory: 250, prior_rows: 10 })
                .labels(LABELS)
                .lags(&[Now, Change]),
        ],
        classification: &[member("logistic", Answers, ClassSpec::Logistic).lags(FINE_HISTORY)],
    },
    Entry {
        name: "contexts",
        summary: "context agents: local models that divide the inputs' ranges among themselves",
        default: true,
        regression: &[
            member("contexts", Answers, Contexts { populations: 2, birth_rows: 128, span: 65_536 }),
            member(
                "contexts with history",
                Answers,
                Contexts { populations: 1, birth_rows: 128, span: 8192 },
            )
            .labels(&[FirstProposal])
            .lags(&[Now, Earlier]),
            member("context correction", Corrects, Contexts { populations: 1, birth_rows: 128, span: 4096 })
                .labels(LABELS.split_at(5).0)
                .lags(&[Change, Now]),
        ],
        classification: &[member("contexts", Answers, ClassSpec::Contexts { populations: 12, span: 16_384 })],
    },
    Entry {
        name: "neural",
        summary: "small neural networks that rehearse remembered rows",
        default: true,
        regression: &[
            member("neural", Answers, Neural { batch_every: 20 }),
            member("neural with history", Answers, Neural { batch_every: 32 }).lags(HISTORY.split_at(4).0),
            member("neural correction", Corrects, Neural { batch_every: 14 })
                .labels(LABELS)
                .lags(&[Now, Change]),
        ],
        classification: &[
            member("neural", Answers, ClassSpec::Neural { batch_every: 10 }),
            member("neural with history", Answers, ClassSpec::Neural { batch_every: 32 })
                .lags(HISTORY.split_at(4).0),
            member("neural correction", Corrects, ClassSpec::Neural { batch_every: 16 })
                .labels(&[LastClass, FirstProposal])
                .lags(&[Now, Change]),
        ],
    },
    Entry {
        name: "neighbours",
        summary: "the nearest remembered rows, under a distance that is learned",
        default: true,
        regression: &[],
        classification: &[
            member("neighbours", Answers, ClassSpec::Neighbours { rows: 4096, embargoed: true }),
            member("recent neighbours", Corrects, ClassSpec::Neighbours { rows: 256, embargoed: false }),
        ],
    },
    Entry {
        name: "boxes",
        summary: "context agents as AMOEBA has them, in free boxes; for comparison, and not in the default",
        default: false,
        regression: &[member("boxes", Answers, Boxes { reach: 1.5 })],
        classification: &[],
    },
    Entry {
        name: "specialists",
        summary: "boosted trees for each regime, which adopt new inputs; beside others they sleep unless they help",
        default: true,
        regression: &[member("specialists", Refines, Specialists).labels(&[Blend])],
        classification: &[],
    },
    Entry {
        name: "lookup",
        summary: "an effect for each exact value of an input, for set-points and other codes",
        default: true,
        regression: &[member("lookup", Refines, Lookup)],
        classification: &[],
    },
    Entry {
        name: "id3",
        summary: "a decision tree by information gain, rebuilt at intervals",
        default: false,
        regression: &[],
        classification: &[member("ID3", Answers, ClassSpec::Tree(Rule::Id3))],
    },
    Entry {
        name: "c45",
        summary: "a pruned decision tree by gain ratio, rebuilt at intervals",
        default: false,
        regression: &[],
        classification: &[member("C4.5", Answers, ClassSpec::Tree(Rule::C45))],
    },
    Entry {
        name: "inn",
        summary: "a tree of value ranges with a noise margin, rebuilt at intervals",
        default: false,
        regression: &[],
        classification: &[member("INN", Answers, ClassSpec::Tree(Rule::Inn))],
    },
    Entry {
        name: "i2nn",
        summary: "a tree of value ranges that grows row by row and keeps no rows",
        default: false,
        regression: &[],
        classification: &[member("I²NN", Answers, ClassSpec::IncrementalTree)],
    },
    Entry {
        name: "gaussian",
        summary: "a Gaussian process on a bounded sample, refitted at intervals",
        default: false,
        regression: &[],
        classification: &[member("Gaussian process", Answers, ClassSpec::Gaussian)],
    },
    Entry {
        name: LAST_LABEL,
        summary: "the last label, and the others' recent errors carried forward",
        default: true,
        regression: &[],
        classification: &[],
    },
];
