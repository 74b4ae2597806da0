//! A calibration as it is saved. Its equations are stable, and each committee remembers the rows that it was fitted to.

use sensemble_pipeline::{
    Decisions,
    saved::{Unsound, check_decisions, is_time, require},
};
use serde::{Deserialize, Serialize};

use super::model::Corrector;

pub(super) const STATE_KIND: &str = "calibrate";

/// What [`apply`](super::apply) needs, and the state file holds.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Saved {
    pub(super) decisions: Decisions,
    pub(super) step: i64,
    pub(super) models: Vec<Corrector>,
}

#[derive(Deserialize)]
struct Unchecked {
    decisions: Decisions,
    step: i64,
    models: Vec<Corrector>,
}

impl TryFrom<Unchecked> for Saved {
    type Error = Unsound;

    fn try_from(Unchecked { decisions, step, models }: Unchecked) -> Result<Self, Unsound> {
        check_decisions(&decisions)?;
        require(step > 0 && is_time(step), "its averaging period is impossible")?;
        require(models.iter().all(Corrector::is_sound), "a correction is not of its sensor's channels")?;
        Ok(Self { decisions, step, models })
    }
}
