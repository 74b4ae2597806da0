//! The controller. An action is the number of a choice, and a setting for each range.

use pyo3::{prelude::*, types::PyDict};
use sensemble::control::{Action, Actions, ControlOptions, Proposal};
use sensemble::learn::saved::{PendingAction, ReplayableController};
use serde::{Deserialize, Serialize};

use crate::{errors::refusal, issuer::Issuer, rows::row};

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
pub struct Controller {
    model: Box<ReplayableController>,
    /// What the package needs saved beside it, as JSON.
    #[pyo3(get, set)]
    notes: String,
    #[serde(skip)]
    issuer: Issuer,
}

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
pub struct ControlTicket {
    record: Option<Box<PendingAction>>,
    #[serde(skip)]
    issuer: Issuer,
}

#[pymethods]
impl Controller {
    #[new]
    fn new(choices: usize, ranges: Vec<[f64; 2]>, words: Vec<String>) -> PyResult<Self> {
        let given = sensemble_cli::options::run(&words).map_err(refusal)?.learning;
        let memory = given.memory.unwrap_or(ControlOptions::default().memory);
        let actions = Actions { choices, ranges: ranges.into_iter().map(|[low, high]| low..=high).collect() };
        let model =
            ReplayableController::new(actions, &ControlOptions { memory, seed: given.seed.unwrap_or(0) });
        Ok(Self { model: model.map_err(refusal)?.into(), notes: String::new(), issuer: Issuer::unique() })
    }

    /// The choice, the settings, the expected reward, whether it is scouting, and the ticket.
    fn propose(
        &mut self,
        places: &Bound<PyDict>,
        context: &Bound<PyDict>,
    ) -> PyResult<(usize, Vec<f64>, f64, bool, ControlTicket)> {
        let (Proposal { action, expected, scouting }, ticket) = self.model.propose(&row(places, context)?.0);
        let ticket = ControlTicket { record: Some(ticket.into()), issuer: self.issuer };
        Ok((action.choice, action.settings, expected, scouting, ticket))
    }

    fn settle(&mut self, ticket: &mut ControlTicket, reward: f64) -> PyResult<()> {
        self.issuer.accept(ticket.issuer)?;
        let ticket =
            ticket.record.take().ok_or_else(|| refusal("this proposal has had its reward already"))?;
        self.model.settle(*ticket, reward);
        Ok(())
    }

    fn observe(
        &mut self,
        places: &Bound<PyDict>,
        context: &Bound<PyDict>,
        choice: usize,
        settings: Vec<f64>,
        reward: f64,
    ) -> PyResult<()> {
        self.model.observe(&row(places, context)?.0, &Action { choice, settings }, reward).map_err(refusal)
    }

    fn expect(
        &self,
        places: &Bound<PyDict>,
        context: &Bound<PyDict>,
        choice: usize,
        settings: Vec<f64>,
    ) -> PyResult<f64> {
        self.model.model().expect(&row(places, context)?.0, &Action { choice, settings }).map_err(refusal)
    }
}
