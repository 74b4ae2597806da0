//! Quality control in the manner of QARTOD: tests give evidence, and one policy turns it into flags.
//!
//! Each of the [`agents`] is one test. It measures a stretch of readings against the channel's [`Baseline`] or its
//! peers, and gives [`Evidence`] in multiples of its threshold. The [`POLICY`] holds every threshold, and weighs
//! the evidence by the channel's [`Trust`] in that test. The causal pass and hindsight both ask here; they differ
//! only in whether they can show a test what came after the stretch.

pub mod agents;
mod baseline;
mod controls;
mod diagnosis;
mod evidence;
mod finding;
mod policy;
pub mod process;
mod runs;
mod screen;

pub use super::{findings::Test, nature::Nature};
pub use agents::residual::{Norms, Standing};
pub use baseline::Baseline;
pub use controls::{Controls, Role};
pub use diagnosis::{Correction, Tally};
pub use evidence::{Evidence, Trust};
pub use finding::{Finding, Testimony, resolve};
pub use policy::POLICY;
pub use runs::{Moment, Run, Stretch, spans};
pub use screen::{Screened, gross_errors};
