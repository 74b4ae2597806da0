//! The committees for numbers and for classes, behind one interface.
//!
//! A label is a number, or the number of a class; NaN is none. An answer is `[value, low, high]`, or for classes
//! `[novel, probabilities...]`.

use std::{collections::VecDeque, num::NonZeroU64};

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, ndarray::ArrayView1};
use pyo3::{prelude::*, types::PyDict};
use sensemble::learn::{
    self, Options, Prediction, REGISTRY, Task,
    saved::{self, Pending, Reply},
};
use sensemble::pipeline::Delay;
use serde::{Deserialize, Serialize};

use crate::{errors::refusal, issuer::Issuer, rows::row, threads};

/// Rows between looks at the clock.
const STRIDE: usize = 32;

fn spell(reply: Reply, answer: &mut Vec<f64>) {
    match reply {
        Reply::Number(Prediction { value, low, high }) => answer.extend([value, low, high]),
        Reply::Class(opinion) => {
            answer.extend([f64::from(opinion.novel)].into_iter().chain(opinion.probabilities))
        }
    }
}

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
pub struct Committee {
    model: saved::Committee,
    /// What the package needs saved beside it, as JSON.
    #[pyo3(get, set)]
    notes: String,
    #[serde(skip)]
    issuer: Issuer,
}

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    record: Option<Box<Pending>>,
    #[serde(skip)]
    issuer: Issuer,
}

#[pymethods]
impl Committee {
    #[new]
    fn new(words: Vec<String>) -> PyResult<Self> {
        let given = sensemble_cli::options::run(&words).map_err(refusal)?.learning;
        let memory = given.memory.unwrap_or(Options::default().memory);
        let options = Options { learners: given.learners, memory, seed: given.seed.unwrap_or(0) };
        let model = saved::Committee::new(given.task.unwrap_or_default(), &options).map_err(refusal)?;
        Ok(Self { model, notes: String::new(), issuer: Issuer::unique() })
    }

    fn copy(&self, py: Python) -> Self {
        py.detach(|| Self { model: self.model.clone(), notes: self.notes.clone(), issuer: self.issuer })
    }

    fn footprint(&self) -> usize {
        self.model.footprint()
    }

    fn predict(&self, places: &Bound<PyDict>, features: &Bound<PyDict>) -> PyResult<Vec<f64>> {
        let mut answer = Vec::new();
        spell(self.model.predict(&row(places, features)?.0), &mut answer);
        Ok(answer)
    }

    /// Does nothing, and gives `None`, if a feature has no place.
    fn issue(
        &mut self,
        places: &Bound<PyDict>,
        features: &Bound<PyDict>,
    ) -> PyResult<Option<(Vec<f64>, Ticket)>> {
        let ((inputs, complete), mut answer) = (row(places, features)?, Vec::new());
        Ok(complete.then(|| {
            let (reply, pending) = self.model.issue(&inputs);
            spell(reply, &mut answer);
            (answer, Ticket { record: Some(pending.into()), issuer: self.issuer })
        }))
    }

    fn settle(&mut self, ticket: &mut Ticket, label: f64) -> PyResult<()> {
        self.issuer.accept(ticket.issuer)?;
        if ticket.record.as_ref().is_some_and(|record| !self.model.admits(record)) {
            return Err(Issuer::stranger());
        }
        let record = ticket.record.take().ok_or_else(|| refusal("this ticket has been settled already"))?;
        self.model.settle(*record, label);
        Ok(())
    }

    /// Issues and settles at once, unless a feature has no place.
    fn learn(&mut self, places: &Bound<PyDict>, features: &Bound<PyDict>, label: f64) -> PyResult<bool> {
        let (inputs, complete) = row(places, features)?;
        if complete {
            let record = self.model.issue(&inputs).1;
            self.model.settle(record, label);
        }
        Ok(complete)
    }

    /// Goes through `rows`, learning each label `delay` rows late, and gives `width` numbers of each answer.
    fn stream<'py>(
        &mut self,
        py: Python<'py>,
        rows: PyReadonlyArray2<f64>,
        labels: Option<PyReadonlyArray1<f64>>,
        delay: usize,
        width: usize,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (rows, labels) = (rows.as_array(), labels.as_ref().map(PyReadonlyArray1::as_array));
        let label =
            |row: usize| labels.as_ref().and_then(|labels: &ArrayView1<f64>| labels.get(row).copied());
        let (count, model) = (rows.nrows(), &mut self.model);
        let (mut answers, mut inputs, mut pending) =
            (Vec::with_capacity(count * width), Vec::new(), VecDeque::new());
        threads::each(py, count.div_ceil(STRIDE), |stride| {
            for row in stride * STRIDE..count.min((stride + 1) * STRIDE) {
                inputs.clear();
                inputs.extend(rows.row(row));
                let (reply, record) = model.issue(&inputs);
                spell(reply, &mut answers);
                answers.resize((row + 1) * width, 0.0);
                pending.extend(label(row).map(|label| (record, label)));
                if let Some((record, label)) = pending.pop_front_if(|_| row >= delay) {
                    model.settle(record, label);
                }
            }
            Ok(())
        })?;
        pending.into_iter().for_each(|(record, label)| model.settle(record, label));
        PyArray1::from_vec(py, answers).reshape([count, width])
    }
}

/// The `--label-delay` among `words`, in rows that are `step` microseconds apart. A label comes no sooner than it says.
#[pyfunction]
pub fn delay_rows(words: Vec<String>, step: Option<NonZeroU64>) -> PyResult<u64> {
    match (sensemble_cli::options::run(&words).map_err(refusal)?.learning.label_delay, step) {
        (None, _) => Ok(0),
        (Some(Delay::Rows(rows)), _) => Ok(rows.into()),
        (Some(Delay::Micros(micros)), Some(step)) => {
            Ok(u64::try_from(micros).map_err(refusal)?.div_ceil(step.get()))
        }
        (Some(delay), None) => Err(refusal(format!(
            "the label delay is {delay}, but the rows have no evenly spaced times. \
             Give a number of rows, or a pandas frame with such an index"
        ))),
    }
}

/// Each registered learner's name, summary, whether it sits by default, and its tasks.
#[pyfunction]
pub fn learners() -> Vec<(&'static str, &'static str, bool, Vec<String>)> {
    let tasks = |entry: &learn::Entry| {
        Task::ALL.iter().filter(|&&task| entry.serves(task)).map(Task::to_string).collect()
    };
    REGISTRY.iter().map(|entry| (entry.name, entry.summary, entry.default, tasks(entry))).collect()
}
