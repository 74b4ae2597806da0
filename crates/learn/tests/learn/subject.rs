//! Learners of numbers and of classes behind one face, so that one suite tests them all.

use sensemble_learn::{
    ClassTicket, Classifier, Learner, Opinion, Options, Prediction, REGISTRY, Regressor, Task, Ticket,
};
use serde::{Deserialize, Serialize};

use crate::streams::{Predictor, Stream, run};

/// A way to make a committee.
#[derive(Clone, Debug)]
pub struct Subject {
    pub task: Task,
    pub options: Options,
}

/// For each task, each registered learner alone and then the default committee.
pub fn everyone() -> impl Iterator<Item = Subject> {
    [Task::Regression, Task::Classification].into_iter().flat_map(|task| {
        let alone =
            REGISTRY.iter().filter(move |entry| entry.serves(task)).map(|entry| vec![entry.name.into()]);
        alone
            .chain([Vec::new()])
            .map(move |learners| Subject { task, options: Options { learners, ..Options::default() } })
    })
}

impl Subject {
    pub fn model(&self) -> Model {
        match self.task {
            Task::Regression => Model::Numbers(Regressor::new(&self.options).unwrap().into()),
            Task::Classification => Model::Bands(Classifier::new(&self.options).unwrap().into()),
        }
    }

    pub fn run(&self, stream: &Stream) -> Vec<Prediction> {
        run(&mut self.model(), stream, 0)
    }

    /// The label's gain in a test of units. A class has no unit.
    pub fn gain(&self, gain: f64) -> f64 {
        if self.task == Task::Regression { gain } else { 1.0 }
    }
}

/// A classifier predicts a number as the band that it lies in.
#[derive(Serialize, Deserialize)]
pub enum Model {
    Numbers(Box<Regressor>),
    Bands(Box<Classifier>),
}

const BAND: f64 = 2.0;
const LOWEST: f64 = -8.0;

fn expected(Opinion { probabilities, .. }: Opinion) -> Prediction {
    if probabilities.is_empty() {
        return Prediction { value: f64::NAN, low: f64::NAN, high: f64::NAN };
    }
    assert!(
        (probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9
            && probabilities.iter().all(|&share| share >= 0.0)
    );
    let value =
        probabilities.iter().zip(0..).map(|(share, band)| share * (LOWEST + BAND * f64::from(band))).sum();
    Prediction { value, low: value, high: value }
}

impl Model {
    pub fn predict(&self, inputs: &[f64]) -> Prediction {
        match self {
            Self::Numbers(model) => model.predict(inputs),
            Self::Bands(model) => expected(model.predict(inputs)),
        }
    }

    pub fn footprint(&self) -> usize {
        match self {
            Self::Numbers(model) => model.footprint(),
            Self::Bands(model) => model.footprint(),
        }
    }
}

impl Predictor for Model {
    type Ticket = (Option<Ticket>, Option<ClassTicket>);

    fn issue(&mut self, inputs: &[f64]) -> (Prediction, Self::Ticket) {
        match self {
            Self::Numbers(model) => {
                let (prediction, ticket) = model.issue(inputs);
                (prediction, (Some(ticket), None))
            }
            Self::Bands(model) => {
                let (opinion, ticket) = model.issue(inputs);
                (expected(opinion), (None, Some(ticket)))
            }
        }
    }

    fn settle(&mut self, ticket: Self::Ticket, label: f64) {
        match self {
            Self::Numbers(model) => model.settle(ticket.0.unwrap(), label),
            Self::Bands(model) if label.is_finite() => {
                model.settle(ticket.1.unwrap(), ((label - LOWEST) / BAND).round().clamp(0.0, 15.0) as usize)
            }
            Self::Bands(_) => {}
        }
    }
}
