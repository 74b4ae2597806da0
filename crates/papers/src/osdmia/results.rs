//! What the experiment reports.

use sensemble::simulate::Figures;
use serde::Serialize;

/// The paper's Table 1: each member's name, decision, accuracy and strength.
pub const TABLE_1: [(&str, f32, f32, f32); 3] =
    [("N49", 0.3911, 0.9204, 1.0), ("N54", 0.6750, 0.9746, 0.9824), ("N61", 0.8837, 0.9440, 0.7310)];

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Whether the vehicles are recordings. The field is simulated either way.
    pub recorded: bool,
    /// The committee's decision on the paper's Table 1.
    pub table_1: f64,
    /// The accuracy of the microphone nearest the vehicle, with the kernel as it starts and optimised.
    pub kernels: [f64; 2],
    /// The principal components that it keeps, of 16 bands.
    pub components: usize,
    /// Each way to decide, on the same events and with no limit on energy.
    pub trials: Vec<Trial>,
    /// The events until the network died: asking everyone, then by auction.
    pub lives: [usize; 2],
    /// The accuracy of each over the events of the auction's life, with only the auction on batteries.
    pub accuracy_for_life: [f64; 2],
}

/// One way to decide.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// Which.
    pub name: &'static str,
    /// How the mesh did.
    pub figures: Figures,
}
