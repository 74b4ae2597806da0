//! A regressor or a classifier behind one interface, and the steps that wait for their labels.

use serde::{Deserialize, Serialize, Serializer};

use super::{CLASSIFIER, REGRESSOR, Sealed, Unsound};
use crate::features::Inputs;
use crate::{ClassTicket, Classifier, Opinion, Options, OptionsError, Prediction, Regressor, Task, Ticket};

/// What a [`Committee`](super::Committee) says of a row.
#[derive(Clone, Debug)]
pub enum Reply {
    /// In regression.
    Number(Prediction),
    /// In classification.
    Class(Opinion),
}

#[derive(Clone, Debug)]
pub enum Model {
    Numbers(Box<Regressor>),
    Classes(Box<Classifier>),
}

/// What the members said of one step.
#[derive(Clone, Debug)]
pub enum Record {
    Number(Ticket),
    Class(ClassTicket),
}

/// A step that waits for its label, in a form that outlives the weights that answered it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "SavedPending")]
pub struct Pending {
    pub(super) step: u64,
    /// None if it was made by another revision.
    pub(super) record: Option<Record>,
}

#[derive(Serialize, Deserialize)]
struct SavedPending {
    step: u64,
    weights: Option<Sealed>,
}

impl Model {
    pub fn new(task: Task, options: &Options) -> Result<Self, OptionsError> {
        Ok(match task {
            Task::Regression => Self::Numbers(Regressor::new(options)?.into()),
            Task::Classification => Self::Classes(Classifier::new(options)?.into()),
        })
    }

    pub fn seal(&self) -> Sealed {
        match self {
            Self::Numbers(model) => Sealed::new(REGRESSOR, model),
            Self::Classes(model) => Sealed::new(CLASSIFIER, model),
        }
    }

    pub fn open(task: Task, weights: &Sealed) -> Result<Option<Self>, Unsound> {
        Ok(match task {
            Task::Regression => weights.open(REGRESSOR)?.map(Self::Numbers),
            Task::Classification => weights.open(CLASSIFIER)?.map(Self::Classes),
        })
    }

    pub fn issue(&mut self, inputs: &[f64]) -> (Reply, Record) {
        match self {
            Self::Numbers(model) => {
                let (prediction, ticket) = model.issue(inputs);
                (Reply::Number(prediction), Record::Number(ticket))
            }
            Self::Classes(model) => {
                let (opinion, ticket) = model.issue(inputs);
                (Reply::Class(opinion), Record::Class(ticket))
            }
        }
    }

    pub fn settle(&mut self, record: Record, label: f64) {
        match (self, record) {
            (Self::Numbers(model), Record::Number(ticket)) => model.settle(ticket, label),
            (Self::Classes(model), Record::Class(ticket)) => model.settle(ticket, label as usize),
            _ => {}
        }
    }

    /// Whether it could have issued `record`.
    pub fn admits(&self, record: &Record) -> bool {
        match (self, record) {
            (Self::Numbers(model), Record::Number(ticket)) => model.admits(ticket),
            (Self::Classes(model), Record::Class(ticket)) => model.admits(ticket),
            _ => false,
        }
    }

    pub fn inputs(&self) -> &Inputs {
        match self {
            Self::Numbers(model) => model.inputs(),
            Self::Classes(model) => model.inputs(),
        }
    }
}

impl Record {
    pub fn features(&self) -> &[f32] {
        match self {
            Self::Number(ticket) => ticket.features(),
            Self::Class(ticket) => ticket.features(),
        }
    }
}

impl Pending {
    /// The bytes that it holds beyond its own size.
    pub fn allocated(&self) -> usize {
        match &self.record {
            Some(Record::Number(ticket)) => ticket.footprint() - size_of_val(ticket),
            Some(Record::Class(ticket)) => ticket.footprint() - size_of_val(ticket),
            None => 0,
        }
    }
}

impl Serialize for Pending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let weights = self.record.as_ref().map(|record| match record {
            Record::Number(ticket) => Sealed::new(REGRESSOR, ticket),
            Record::Class(ticket) => Sealed::new(CLASSIFIER, ticket),
        });
        SavedPending { step: self.step, weights }.serialize(serializer)
    }
}

impl TryFrom<SavedPending> for Pending {
    type Error = Unsound;

    fn try_from(SavedPending { step, weights }: SavedPending) -> Result<Self, Unsound> {
        let Some(weights) = weights else { return Ok(Self { step, record: None }) };
        let number = weights.open(REGRESSOR)?.map(Record::Number);
        Ok(Self { step, record: number.or(weights.open(CLASSIFIER)?.map(Record::Class)) })
    }
}
