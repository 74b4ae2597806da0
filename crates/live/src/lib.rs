//! Sensemble on live streams. This is the only async code.
//!
//! At the centre is a [`Site`], which has no I/O: it takes [`Message`]s, closes steps by a watermark, and
//! gives each [`Step`] that the engine has judged. Its state depends only on the sequence of its messages, so
//! a checkpoint and a log of what came after it are enough to rebuild it. Three drivers feed it:
//!
//! | Driver | Log | Checkpoint |
//! |---|---|---|
//! | [`mqtt`] | a journal on disk | the state file that `run` also uses |
//! | [`nats`] | a JetStream stream | the same bytes, in JetStream, under a lease |
//! | [`demo`] | none | none |
//!
//! Each shows its sites on the [`dashboard`], and [`replay`] feeds them from files. Apart from sites, [`mesh`] runs
//! the nodes of a mesh as processes.

mod access;
pub mod dashboard;
mod decode;
pub mod demo;
mod error;
pub mod limits;
pub mod mesh;
pub mod mqtt;
pub mod nats;
pub mod replay;
pub mod runtime;
pub mod site;

pub use access::{Access, Secret};
pub use decode::{Message, TICK};
pub use error::{Error, Result};
pub use site::{Site, SiteName, SiteOptions, Step};
