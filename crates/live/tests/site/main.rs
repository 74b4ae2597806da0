//! The core, with no broker.

mod conventions;
mod on_change;
mod properties;
mod replays;
mod states;
mod support;
mod timing;
mod upsets;
