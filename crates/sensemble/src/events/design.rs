//! What the nodes extract, and what they learn it with.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::error::EventsError;

/// The model on every node of a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Design {
    /// Many views of the signal, each trusted as far as it has earned.
    #[default]
    Views,
    /// The features and a learner of the papers.
    Paper(Features, Learner),
}

/// The papers' features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Features {
    /// The 55-symbol envelope codes of a node and its neighbours.
    Code,
    /// Sixteen spectrum bands. A learner that keeps its examples reduces them by PCA.
    Bands,
}

/// The papers' learners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Learner {
    /// The incremental interval tree.
    I2nn,
    /// The interval tree.
    Inn,
    /// A decision tree by information gain.
    Id3,
    /// A pruned decision tree by gain ratio.
    C45,
    /// A Gaussian process.
    Gp,
}

impl Design {
    /// The design that a user names, where either part brings the other from its paper. Naming neither gives none.
    pub fn named(features: Option<Features>, learner: Option<Learner>) -> Option<Self> {
        let usual = |learner| if learner == Learner::Gp { Features::Bands } else { Features::Code };
        let features = features.or(learner.map(usual))?;
        let usual = if features == Features::Bands { Learner::Gp } else { Learner::I2nn };
        Some(Self::Paper(features, learner.unwrap_or(usual)))
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Views => f.write_str("trusted views"),
            Self::Paper(features, learner) => write!(f, "{} on {}", name(learner), name(features)),
        }
    }
}

fn name(choice: &impl fmt::Debug) -> String {
    format!("{choice:?}").to_lowercase()
}

/// The one of `choices` that `text` names.
pub(super) fn choose<T: fmt::Debug + Copy>(text: &str, choices: &[T]) -> Result<T, EventsError> {
    let found = choices.iter().find(|choice| name(choice).eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| EventsError::UnknownChoice {
        given: text.into(),
        choices: choices.iter().map(name).collect(),
    })
}

impl FromStr for Features {
    type Err = EventsError;

    fn from_str(text: &str) -> Result<Self, EventsError> {
        choose(text, &[Self::Code, Self::Bands])
    }
}

impl FromStr for Learner {
    type Err = EventsError;

    fn from_str(text: &str) -> Result<Self, EventsError> {
        choose(text, &[Self::I2nn, Self::Inn, Self::Id3, Self::C45, Self::Gp])
    }
}
