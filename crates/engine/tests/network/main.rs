//! The network's behaviour, on simulated sensors.

mod faults;
mod fills;
mod gross;
mod groups;
mod guarantees;
mod kinds;
mod places;
mod process;
mod support;
mod traps;
mod upsets;
mod youth;
