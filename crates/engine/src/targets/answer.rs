//! What is predicted of a target.

use sensemble_learn::{Prediction, saved::Reply};
use serde::{Deserialize, Serialize};

/// What is predicted of a target at one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Answer {
    /// In regression.
    Number(Prediction),
    /// In classification. There is none until the first label is known.
    Class(Option<ClassPrediction>),
}

/// The likeliest class. Classes are positions in their channel's [`classes`](crate::Channel::classes).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPrediction {
    /// The class.
    pub class: usize,
    /// Its probability.
    pub confidence: f64,
    /// Whether the inputs are unlike any that were labelled.
    pub novel: bool,
    /// The class of the last label that had arrived, which is the naive answer.
    pub naive: usize,
}

impl Answer {
    /// `naive` is the last label that has arrived.
    pub(super) fn new(reply: Reply, naive: f64) -> Self {
        match reply {
            Reply::Number(prediction) => Self::Number(prediction),
            Reply::Class(opinion) => Self::Class(opinion.best().map(|(class, confidence)| ClassPrediction {
                class,
                confidence,
                novel: opinion.novel,
                naive: naive as usize,
            })),
        }
    }

    /// The number, or the position of the class, as the target's channel would hold it. NaN if there is none.
    pub fn value(&self) -> f64 {
        match self {
            Self::Number(prediction) => prediction.value,
            Self::Class(prediction) => prediction.map_or(f64::NAN, |prediction| prediction.class as f64),
        }
    }

    /// The prediction, in regression.
    pub fn number(&self) -> Option<Prediction> {
        if let Self::Number(prediction) = *self { Some(prediction) } else { None }
    }

    /// The prediction, in classification and once a label is known.
    pub fn class(&self) -> Option<ClassPrediction> {
        if let Self::Class(prediction) = *self { prediction } else { None }
    }
}
