//! The protocols, through the simulator.

mod elections;
mod support;
