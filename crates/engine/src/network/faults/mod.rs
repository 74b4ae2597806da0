//! What counts as evidence of a fault, and what to call it. The causal pass and hindsight both ask here.

mod diagnosis;
mod evidence;
mod flat;

pub use diagnosis::{Symptom, Tally};
pub use evidence::{ABSENT, ENOUGH, LONGEST_SPIKE, Norms, SETTLING, Standing, spike_limit, support};
pub use flat::{FlatRun, Habit, flat_runs};
