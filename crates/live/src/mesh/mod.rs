//! A mesh whose nodes are separate processes, with NATS for their radio.
//!
//! Each [`serve`]s its own recordings, and [`elect`] is the interface. They drive the same state machines as
//! the simulator, and the same bytes pass between them, on `sensemble.mesh.STATE.SESSION.NODE`. Beside those,
//! the interface tells the nodes which recordings to sense and when, and asks what they did. No sample travels.

mod control;
mod coordinator;
mod port;
mod process;

use std::path::Path;

pub use coordinator::{ElectOptions, elect};
pub use process::{NodeOptions, serve};
use sensemble::events::{Network, read_state};

use crate::{Error, Result, error::Cause};

/// What `events learn` saved, and the subject under which those that have this very file meet.
fn load(state: &Path) -> Result<(Network, String)> {
    let (network, checksum) = read_state(state)?;
    Ok((network, format!("sensemble.mesh.{checksum:08x}")))
}

fn failed(cause: impl Into<Cause>) -> Error {
    Error::Mesh(cause.into())
}
