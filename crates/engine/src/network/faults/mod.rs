//! What counts as evidence of a fault, and what to call it. The causal pass and hindsight both ask here.

mod diagnosis;
mod evidence;
mod flat;

pub use diagnosis::{Symptom, Tally};
pub use evidence::{
    ABSURD, ENOUGH, GROSS, LONGEST_SPIKE, Norms, SETTLING, Standing, WILD, spike_limit, support, unrest,
};
pub use flat::{FlatRun, Habit, flat_runs};
