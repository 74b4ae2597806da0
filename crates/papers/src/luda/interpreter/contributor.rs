//! One datum's conversion to a principal datum, and its weight in their fused value.

use sensemble_engine::network::Member;

/// The paper's steps: for a datum nearer the ideal than its group, one that would pull the group towards it, and any other.
const NEARER_STEP: f64 = 0.1;
const OPPOSING_STEP: f64 = 0.05;
const OTHER_STEP: f64 = -1.0 / 30.0;
/// How many cycles of feedback the group's own estimate of a member's noise is worth.
const PRIOR: f64 = 8.0;
/// How many cycles of feedback are remembered.
const MEMORY: f64 = 256.0;

#[derive(Clone, Default)]
pub struct Contributor {
    pub datum: usize,
    /// The conversion to the group's first member, constant first, and the gain and offset from there to the principal datum.
    to_first: [f64; 4],
    to_principal: [f64; 2],
    /// The noise variance that the group measured.
    noise: f64,
    /// The weight under the paper's rule.
    stepped: f64,
    /// The number of ideal values heard, and the mean and variance of the errors against them.
    feedback: f64,
    bias: f64,
    variance: f64,
}

impl Contributor {
    pub fn new(datum: usize) -> Self {
        let (to_first, to_principal) = ([0.0, 1.0, 0.0, 0.0], [1.0, 0.0]);
        Self { datum, to_first, to_principal, noise: f64::MAX.sqrt(), stepped: 1.0, ..Self::default() }
    }

    /// The same contributor with the conversion from `member` to `principal`, both of one group.
    pub fn between(self, member: &Member, principal: &Member) -> Self {
        let curve = member.curve.filter(|_| member.channel != principal.channel);
        Self {
            to_first: curve.unwrap_or([member.offset, member.gain, 0.0, 0.0]),
            to_principal: [principal.gain.recip(), -principal.offset / principal.gain],
            noise: (member.noise / principal.gain).powi(2),
            ..self
        }
    }

    pub fn convert(&self, value: f64) -> f64 {
        let first = self.to_first.iter().rev().fold(0.0, |sum, c| sum * value + c);
        self.to_principal[0] * first + self.to_principal[1]
    }

    /// Its value and weight.
    pub fn proposal(&self, data: &[f64], by_steps: bool) -> (f64, f64) {
        let value = self.convert(data[self.datum]);
        if by_steps {
            return (value, self.stepped);
        }
        let share = self.feedback / (self.feedback + PRIOR);
        let variance = share * self.variance + (1.0 - share) * self.noise;
        (value - share * self.bias, variance.max(f64::MIN_POSITIVE.sqrt()).recip())
    }

    /// Learns from the group's `value` and the `ideal` one, which may be NaN.
    pub fn learn(&mut self, data: &[f64], value: f64, ideal: f64) {
        let error = self.convert(data[self.datum]) - ideal;
        if !error.is_finite() {
            return;
        }
        let missed = value - ideal;
        let step = match () {
            () if error.abs() < missed.abs() => NEARER_STEP,
            () if error * missed < 0.0 => OPPOSING_STEP,
            () => OTHER_STEP,
        };
        self.stepped = (self.stepped + step).max(0.01);

        let limit = 4.0 * self.noise.max(self.variance).sqrt();
        let surprise = if self.feedback < PRIOR {
            error - self.bias
        } else {
            (error - self.bias).max(-limit).min(limit)
        };
        self.feedback = (self.feedback + 1.0).min(MEMORY);
        self.bias += surprise / self.feedback;
        self.variance +=
            (surprise * surprise * (1.0 - self.feedback.recip()) - self.variance) / self.feedback;
    }
}
