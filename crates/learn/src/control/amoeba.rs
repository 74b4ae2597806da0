//! The paper's own pair: free boxes, and the selection rule of its section 4.3.

use std::ops::RangeInclusive;

use sensemble_core::simd::Lanes;
use serde::{Deserialize, Serialize};

use super::{Action, Actions, ControlError, Region};
use crate::members::Agent;
use crate::members::boxes::{Boxes, Patch};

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
        self.position = self.actions.places(&Action { choice: 0, settings: position.into() })?;
        if (utility as f32).is_finite() {
            self.boxes.learn(&mut [Lanes::starting_with(&[&[utility as f32], &self.position[..]].concat())]);
        }
        Ok(())
    }

    /// The centre of the context to go to, once there is one.
    pub fn goal(&self) -> Option<Vec<f64>> {
        let patches = self.boxes.patches().collect();
        let patches = nearly_greatest(patches, |patch| patch.staleness as f32);
        let patches = nearly_greatest(patches, |patch| patch.proposal);
        let distance = |patch: &Patch| -> f32 {
            patch.centre.0[1..].iter().zip(&self.position).map(|(to, from)| (to - from).powi(2)).sum()
        };
        let nearest = patches.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(self.actions.settings(&nearest.centre.0[1..]))
    }

    /// Every context, with the utility that it expects at its centre.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.boxes.patches().map(|Patch { ranges, proposal, .. }| {
            Region::between(&self.actions, &ranges.low.0[1..], &ranges.high.0[1..], proposal.into())
        })
    }
}

fn nearly_greatest(mut patches: Vec<Patch>, measure: impl Fn(&Patch) -> f32) -> Vec<Patch> {
    let greatest = patches.iter().map(&measure).fold(f32::MIN, f32::max);
    patches.retain(|patch| measure(patch) >= greatest - (1.0 - NEARLY) * greatest.abs());
    patches
}
