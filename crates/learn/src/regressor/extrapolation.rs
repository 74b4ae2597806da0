//! What to say of inputs unlike those that were labelled, when no label comes to correct it.
//!
//! Outside its data a flexible model is only guessing, and inputs' history misleads once they have drifted. So the
//! further the inputs have strayed, the more the answer leans on a plain line: through the labels, or through their
//! square roots, which suits amounts whose errors grow with their size.

use serde::{Deserialize, Serialize};

use crate::committee::{Proposals, Row, Seat, Trust};
use crate::members::{Member, linear::Linear};

/// Two lines need few rows: after so many labels they take one in [`STRIDE`].
const ALL_UNTIL: u64 = 500;
const STRIDE: u64 = 4;
/// Strangeness is about one for familiar inputs. The lines have a say above this.
const FAMILIAR: f32 = 1.5;
/// No single step counts as stranger than this, and strangeness is averaged over about a hundred steps.
const STRANGEST: f32 = 20.0;
const STRANGENESS_RATE: f32 = 0.04;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extrapolation {
    /// The line through the labels, and the one through their roots.
    pub seats: [Seat; 2],
    trust: Trust,
    labels: u64,
    strangeness: f32,
}

impl Extrapolation {
    pub fn new() -> Self {
        let seats = ["line", "line through roots"]
            .map(|name| Seat::new(name, Member::Linear(Linear::new(2000.0, 1.0))));
        Self { seats, trust: Trust::new(2, 1000.0, 3.0), labels: 0, strangeness: 1.0 }
    }

    /// How far the answer should move to [`Self::answer`].
    pub fn say(&self) -> f32 {
        (1.0 - FAMILIAR / self.strangeness).max(0.0)
    }

    /// `zero` is the place of a label of zero.
    pub fn answer(&self, features: &[f32], zero: f64, space: &mut Row) -> f32 {
        self.trust.combine(&self.propose(features, zero, space))
    }

    fn propose(&self, features: &[f32], zero: f64, space: &mut Row) -> Proposals {
        let mut proposals = Proposals::default();
        proposals[0] = self.seats[0].propose(features, space);
        proposals[1] = Roots::new(zero).place(self.seats[1].propose(features, space));
        proposals
    }

    pub fn learn(&mut self, features: &[f32], label: f32, zero: f64, space: &mut Row) {
        self.labels += 1;
        if self.labels < ALL_UNTIL || self.labels.is_multiple_of(STRIDE) {
            self.trust.learn(&self.propose(features, zero, space), label);
            self.seats[0].learn(features, label, space);
            self.seats[1].learn(features, Roots::new(zero).root(label), space);
        }
    }

    /// Notes the `features` of a `step`. While labels come on time, nothing counts as strange.
    pub fn watch(&mut self, step: u64, features: &[f32], overdue: bool, space: &mut Row) {
        if !overdue {
            self.strangeness = 1.0;
        } else if let (Member::Linear(line), true) = (&self.seats[0].member, step.is_multiple_of(STRIDE)) {
            let strangeness = line.strangeness(self.seats[0].row(features, 0.0, space)).min(STRANGEST);
            self.strangeness += STRANGENESS_RATE * (strangeness - self.strangeness);
        }
    }
}

/// Square roots of labels, shifted and scaled to stay in units near one.
struct Roots {
    zero: f64,
    origin: f64,
    scale: f64,
}

impl Roots {
    fn new(zero: f64) -> Self {
        let origin = signed_root(-zero);
        Self { zero, origin, scale: 2.0 * origin.abs() + 1.0 }
    }

    fn root(&self, place: f32) -> f32 {
        ((signed_root(f64::from(place) - self.zero) - self.origin) * self.scale) as f32
    }

    fn place(&self, root: f32) -> f32 {
        let root = f64::from(root) / self.scale + self.origin;
        (root * root.abs() + self.zero).clamp(-1e10, 1e10) as f32
    }
}

fn signed_root(value: f64) -> f64 {
    value.abs().sqrt().copysign(value)
}
