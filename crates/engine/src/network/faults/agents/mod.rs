//! The tests, one agent each.

pub mod attenuated_signal;
pub mod excursion;
pub mod flat_line;
pub mod gross_range;
pub mod level_shift;
pub mod noise;
pub mod residual;
pub mod silence;
pub mod spike;
pub mod station;
pub mod straight_line;
