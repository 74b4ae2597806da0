//! The core, with no broker.

mod conventions;
mod properties;
mod support;
mod timing;
