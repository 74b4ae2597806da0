//! Linear extrapolation by Mahalanobis distance, for unfamiliar inputs when no label comes to correct it.
//!
//! Outside its data a flexible model is only guessing, and inputs' history misleads once they have drifted. So the
//! further the inputs have strayed, the more the answer leans on a plain line: through the labels, or through their
//! square roots, which suits amounts whose errors grow with their size.

use serde::{Deserialize, Serialize};

use crate::agents::regression::NumberAgent;
use crate::committee::{Member, Proposals, Trust};
use crate::models::{Scratch, linear::Linear};

/// Two lines need few rows: after so many labels they take one in [`STRIDE`].
const LEARN_ALL_UNTIL: u64 = 500;
const STRIDE: u64 = 4;
/// The Mahalanobis distance is about one for familiar inputs. The lines have a say above this.
const FAMILIAR_DISTANCE: f32 = 1.5;
/// No single step counts as further than this, and the distance is averaged over about a hundred steps.
const MAX_DISTANCE: f32 = 20.0;
const DISTANCE_RATE: f32 = 0.04;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extrapolation {
    /// The line through the labels, and the one through their roots.
    pub members: [Member; 2],
    trust: Trust,
    labels: u64,
    distance: f32,
}

impl Extrapolation {
    pub fn new() -> Self {
        let members = ["line", "line through roots"]
            .map(|name| Member::new(name, NumberAgent::Linear(Linear::new(2000.0, 1.0))));
        Self { members, trust: Trust::new(2, 1000.0, 3.0), labels: 0, distance: 1.0 }
    }

    /// How far the answer should move to [`Self::answer`].
    pub fn weight(&self) -> f32 {
        (1.0 - FAMILIAR_DISTANCE / self.distance).max(0.0)
    }

    /// `zero` is the scaled value of a zero label.
    pub fn answer(&self, features: &[f32], zero: f64, scratch: &mut Scratch) -> f32 {
        self.trust.combine(&self.propose(features, zero, scratch))
    }

    fn propose(&self, features: &[f32], zero: f64, scratch: &mut Scratch) -> Proposals {
        let mut proposals = Proposals::default();
        proposals[0] = self.members[0].propose(features, scratch);
        proposals[1] = SqrtTransform::new(zero).inverse(self.members[1].propose(features, scratch));
        proposals
    }

    pub fn learn(&mut self, features: &[f32], label: f32, zero: f64, scratch: &mut Scratch) {
        self.labels += 1;
        if self.labels < LEARN_ALL_UNTIL || self.labels.is_multiple_of(STRIDE) {
            self.trust.learn(&self.propose(features, zero, scratch), label);
            self.members[0].learn(features, label, scratch);
            self.members[1].learn(features, SqrtTransform::new(zero).forward(label), scratch);
        }
    }

    /// Notes the `features` of a `step`. While labels come on time, nothing counts as distant.
    pub fn watch(&mut self, step: u64, features: &[f32], overdue: bool, scratch: &mut Scratch) {
        if !overdue {
            self.distance = 1.0;
        } else if let (NumberAgent::Linear(line), true) =
            (&self.members[0].agent, step.is_multiple_of(STRIDE))
        {
            let distance = line.mahalanobis(self.members[0].row(features, 0.0, scratch)).min(MAX_DISTANCE);
            self.distance += DISTANCE_RATE * (distance - self.distance);
        }
    }
}

/// Square roots of labels, shifted and scaled to stay in units near one.
struct SqrtTransform {
    zero: f64,
    origin: f64,
    scale: f64,
}

impl SqrtTransform {
    fn new(zero: f64) -> Self {
        let origin = signed_sqrt(-zero);
        Self { zero, origin, scale: 2.0 * origin.abs() + 1.0 }
    }

    fn forward(&self, scaled: f32) -> f32 {
        ((signed_sqrt(f64::from(scaled) - self.zero) - self.origin) * self.scale) as f32
    }

    fn inverse(&self, root: f32) -> f32 {
        let root = f64::from(root) / self.scale + self.origin;
        (root * root.abs() + self.zero).clamp(-1e10, 1e10) as f32
    }
}

fn signed_sqrt(value: f64) -> f64 {
    value.abs().sqrt().copysign(value)
}
