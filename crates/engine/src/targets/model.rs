//! The committee of a target, whichever its task, and what it says.

use sensemble_learn::classes::tree::Table;
use sensemble_learn::{
    ClassTicket, Classifier, Explanation, Options, OptionsError, Prediction, Regimes, Regressor, Task,
};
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Model {
    Numbers(Box<Regressor>),
    Classes(Box<Classifier>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Ticket {
    Number(sensemble_learn::Ticket),
    Class(ClassTicket),
}

impl Ticket {
    /// The bytes that it holds beyond its own size.
    pub fn allocated(&self) -> usize {
        match self {
            Self::Number(ticket) => ticket.footprint() - size_of_val(ticket),
            Self::Class(ticket) => ticket.footprint() - size_of_val(ticket),
        }
    }
}

impl Model {
    pub fn new(task: Task, options: &Options) -> Result<Self, OptionsError> {
        Ok(match task {
            Task::Regression => Self::Numbers(Regressor::new(options)?.into()),
            Task::Classification => Self::Classes(Classifier::new(options)?.into()),
        })
    }

    /// `naive` is the last label that has arrived.
    pub fn issue(&mut self, inputs: &[f64], naive: f64) -> (Answer, Ticket) {
        match self {
            Self::Numbers(model) => {
                let (prediction, ticket) = model.issue(inputs);
                (Answer::Number(prediction), Ticket::Number(ticket))
            }
            Self::Classes(model) => {
                let (opinion, ticket) = model.issue(inputs);
                let (novel, naive) = (opinion.novel, naive as usize);
                let best = opinion.best().map(|(class, confidence)| ClassPrediction {
                    class,
                    confidence,
                    novel,
                    naive,
                });
                (Answer::Class(best), Ticket::Class(ticket))
            }
        }
    }

    pub fn settle(&mut self, ticket: Ticket, label: f64) {
        match (self, ticket) {
            (Self::Numbers(model), Ticket::Number(ticket)) => model.settle(ticket, label),
            (Self::Classes(model), Ticket::Class(ticket)) => model.settle(ticket, label as usize),
            _ => {}
        }
    }

    pub fn explain(&self, ticket: &Ticket) -> Option<Explanation> {
        match (self, ticket) {
            (Self::Numbers(model), Ticket::Number(ticket)) => model.explain(ticket),
            (Self::Classes(model), Ticket::Class(ticket)) => model.explain(ticket),
            _ => None,
        }
    }

    pub fn regimes(&self) -> Option<Regimes> {
        if let Self::Numbers(model) = self { model.regimes() } else { None }
    }

    pub fn trees(&self) -> Vec<(&str, Table)> {
        if let Self::Classes(model) = self { model.trees() } else { Vec::new() }
    }

    pub fn footprint(&self) -> usize {
        match self {
            Self::Numbers(model) => model.footprint(),
            Self::Classes(model) => model.footprint(),
        }
    }
}
