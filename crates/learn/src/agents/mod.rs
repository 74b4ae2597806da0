//! The agents that propose answers: [numbers](regression), or a probability for each [class](classification).

pub mod classification;
pub mod regression;

use sensemble_core::simd::Lanes;

/// What a committee asks of an agent, whatever it predicts. It works on [rows](crate::models).
pub trait Agent {
    /// How to make one.
    type Spec: Copy + 'static;

    /// Its claim on the memory budget, against other agents' claims.
    fn memory_shares(spec: Self::Spec) -> usize;
    /// One that will grow by at most `bytes`. It is `alone` if no agent answers before it.
    fn build(spec: Self::Spec, bytes: usize, alone: bool, seed: u64) -> Self;
    /// The most columns that it takes, the label's included.
    fn max_width(&self) -> usize;
    /// Whether features compete for its columns. That needs an agent whose answer always depends on them.
    fn selects_features(&self) -> bool;
    /// Whether its answer can rise on both sides of a feature's mean.
    fn is_nonlinear(&self) -> bool;
    /// The label of `row` and its own answer, as two numbers that this `round` of feature selection can compare.
    fn probe(&self, row: &[Lanes], round: u64) -> (f32, f32);
    /// Learns `row`, and may overwrite it.
    fn learn(&mut self, row: &mut [Lanes]);
    /// From now on rows use `width` columns. The new ones were zero until now.
    fn widen(&mut self, width: usize);
    /// Makes it as if `column` had always been zero, so that another feature can have it.
    fn forget(&mut self, column: usize);
    /// The bytes that it holds.
    fn footprint(&self) -> usize;
}
