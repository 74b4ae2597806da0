//! The network's behaviour, on simulated sensors.

mod faults;
mod fills;
mod groups;
mod guarantees;
mod kinds;
mod support;
mod traps;
mod upsets;
mod youth;
