//! Sensors that check and complete each other.

mod findings;

pub use findings::{Checked, CheckedChannel, Episode, Fault, Flag, Group, Member};
