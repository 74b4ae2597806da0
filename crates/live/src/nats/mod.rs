//! Sites shared among workers, on NATS JetStream.
//!
//! | In JetStream | Holds | Module |
//! |---|---|---|
//! | stream `SENSEMBLE_IN` | each site's messages, in one order | `input`, `consumer` |
//! | bucket `sensemble` | each site's lease, which also names its checkpoints | `lease` |
//! | stream `SENSEMBLE_STATE` | checkpoints, in pieces | `checkpoint` |
//! | stream `SENSEMBLE_OUT` | each site's steps, once each | `output` |
//!
//! A `worker` takes its share of the leases, and runs a lease `holder` for each. There is one way to recover from
//! anything: the holder stops, and the next one, here or elsewhere, goes on from the checkpoint.

mod append;
mod checkpoint;
mod cluster;
mod connect;
mod consumer;
mod holder;
mod input;
mod lease;
mod options;
mod output;
mod replay;
mod sites;
mod worker;

pub use append::append_after;
pub use async_nats;
pub use connect::connect;
pub use options::NatsOptions;
pub use replay::replay;
pub use worker::serve;
