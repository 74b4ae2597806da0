//! `sensemble events node` and `sensemble events elect`.

use std::path::PathBuf;

use clap::Args;
use sensemble::{io::results::Format, mesh::Config};
use sensemble_live::mesh::{self, ElectOptions, NodeOptions};

use super::{
    events::{Voters, findings},
    out::Out,
};
use crate::{
    live::{Login, log_to_terminal},
    reading::Reading,
    terminal::Outcome,
};

#[derive(Args)]
pub struct Node {
    /// A CSV of event,path with these nodes' recordings. An event has the same name on every node
    catalog: PathBuf,
    /// The nodes to run, as the recordings call them
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', required = true)]
    node: Vec<String>,
    #[command(flatten)]
    meeting: Meeting,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Elect {
    /// Events by their names in the nodes' catalogs [default: all]
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    voters: Voters,
    /// The longest that a message takes from one node to another, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 40)]
    hop: u32,
    /// How to store the table of results
    #[arg(long, value_name = "csv|parquet", default_value = "csv")]
    format: Format,
    #[command(flatten)]
    meeting: Meeting,
}

/// What the nodes and the interface must have in common.
#[derive(Args)]
struct Meeting {
    /// What `events learn` saved. Every process needs a copy of the same file
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// NATS servers, as nats://HOST:PORT,... or tls:// for TLS
    #[arg(long, value_name = "URL,...")]
    nats: String,
    #[command(flatten)]
    login: Login,
}

impl Node {
    pub fn call(self) -> Outcome {
        let Self { catalog, node, meeting: Meeting { state, nats, login }, reading } = self;
        log_to_terminal();
        mesh::serve(&NodeOptions {
            access: login.access(nats)?,
            state,
            nodes: node,
            catalog,
            reading: reading.into(),
        })?;
        Ok("Stopped".into())
    }
}

impl Elect {
    pub fn call(self) -> Outcome {
        let Self { events, out: Out { out }, voters, hop, format, meeting: Meeting { state, nats, login } } =
            self;
        let mesh = Config::from(voters).paced(hop.into());
        let options = ElectOptions { access: login.access(nats)?, state, events, mesh, out, format };
        Ok(findings(mesh::elect(&options)?, &options.out))
    }
}
