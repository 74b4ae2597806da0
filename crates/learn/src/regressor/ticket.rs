//! What is kept of a prediction until its label comes.

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use super::{bias_update::Correction, conformal::Width, input_model::BaseProposals, seasonal::SeasonalTerm};

/// What the members said of one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Breakdown {
    /// The steps since the last label known.
    pub age: u64,
    pub base: BaseProposals,
    pub base_width: Width,
    /// Absent when labels were overdue.
    pub correction: Option<Correction>,
    pub cycle: Option<SeasonalTerm>,
    /// What [`super::extrapolation`] added when they were.
    pub extrapolation: f32,
    pub answer: f32,
    pub width: Width,
}

/// A prediction's record, to be handed back with its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub(super) step: u64,
    #[serde(with = "packed")]
    pub(super) features: Vec<f32>,
    /// Absent while there were too few labels to ask the members.
    pub(super) breakdown: Option<Breakdown>,
}

impl Ticket {
    pub(crate) fn features(&self) -> &[f32] {
        &self.features
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.features[..])
    }
}
