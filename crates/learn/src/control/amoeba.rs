//! The paper's own pair: free boxes, and the selection rule of its section 4.3.

use std::ops::RangeInclusive;

use sensemble_core::simd::Lanes;
use serde::{Deserialize, Serialize};

use super::actions::{Action, Actions, ControlError};
use super::region::Region;
use crate::agents::regression::boxes::{BoxSummary, Boxes};

/// A context stays in the running if it has this share of the greatest staleness, and then of the utility.
const NEARLY: f32 = 0.95;
/// The paper gives no size for a newborn. This is a twentieth of a setting's range either side.
const REACH: f32 = 0.1 * super::actions::EDGE;

/// Steers towards the stalest context agents; among those the most useful; and among those the nearest.
///
/// Staleness comes first, so it patrols all that it knows instead of staying at the best. It is here for
/// comparison with [`Controller`](super::Controller).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amoeba {
    actions: Actions,
    boxes: Boxes,
    position: Vec<f32>,
}

impl Amoeba {
    /// It knows nothing yet of the positions within `ranges`.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Result<Self, ControlError> {
        let actions = Actions::within(ranges);
        actions.check()?;
        let mut boxes = Boxes::new(REACH, usize::MAX);
        boxes.widen(1 + actions.ranges.len());
        Ok(Self { actions, boxes, position: Vec::new() })
    }

    /// Learns the `utility` felt at `position`, where it now is. One that is not finite is ignored.
    pub fn observe(&mut self, position: &[f64], utility: f64) -> Result<(), ControlError> {
        self.position = self.actions.scaled_settings(&Action { choice: 0, settings: position.into() })?;
        if (utility as f32).is_finite() {
            self.boxes.learn(&[Lanes::starting_with(&[&[utility as f32], &self.position[..]].concat())]);
        }
        Ok(())
    }

    /// The centre of the context to go to, once there is one.
    pub fn goal(&self) -> Option<Vec<f64>> {
        let summaries = self.boxes.summaries().collect();
        let summaries = nearly_greatest(summaries, |summary| summary.staleness as f32);
        let summaries = nearly_greatest(summaries, |summary| summary.proposal);
        let distance = |summary: &BoxSummary| -> f32 {
            summary.centre.0[1..].iter().zip(&self.position).map(|(to, from)| (to - from).powi(2)).sum()
        };
        let nearest = summaries.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(self.actions.settings(&nearest.centre.0[1..]))
    }

    /// Every context, with the utility that it expects at its centre.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.boxes.summaries().map(|BoxSummary { ranges, proposal, .. }| {
            Region::between(&self.actions, &ranges.low.0[1..], &ranges.high.0[1..], proposal.into())
        })
    }
}

fn nearly_greatest(mut summaries: Vec<BoxSummary>, measure: impl Fn(&BoxSummary) -> f32) -> Vec<BoxSummary> {
    let greatest = summaries.iter().map(&measure).fold(f32::MIN, f32::max);
    summaries.retain(|summary| measure(summary) >= greatest - (1.0 - NEARLY) * greatest.abs());
    summaries
}
