//! One module per command.

pub mod calibrate;
mod completions;
mod demo;
pub mod events;
mod inspect;
#[cfg(feature = "live")]
mod mesh;
mod out;
#[cfg(feature = "live")]
mod replay;
mod reproduce;
pub mod run;
#[cfg(feature = "live")]
mod serve;
mod simulate;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use crate::terminal::Outcome;

/// Sensors that check, complete and learn from each other.
#[derive(Parser)]
#[command(name = "sensemble", version, max_term_width = 110, after_help = "New here? Try `sensemble demo`.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// A TOML file of options, such as `target = ["CO"]`. The command line overrides it
    #[arg(long, global = true, value_name = "FILE", display_order = 900)]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate a network with faults, and put it through the whole of `run`
    Demo(demo::Demo),
    /// Show how files are read: layout, time, missing markers and channels
    Inspect(Box<inspect::Inspect>),
    /// Run a paper's experiment, with its rule beside our default
    Reproduce(Box<reproduce::Reproduce>),
    /// Find groups and faults, fill gaps, and predict targets
    Run(Box<run::Run>),
    /// Calibrate sensors against a reference, or apply a calibration to later files
    Calibrate(Box<calibrate::Calibrate>),
    /// Learn and recognise events in waveforms, by the votes of a network's nodes
    #[command(subcommand)]
    Events(Events),
    /// Simulate a mesh under faults, and replay its agents and votes
    Simulate(simulate::Simulate),
    /// Check, complete and predict live readings from MQTT or NATS, with a dashboard
    #[cfg(feature = "live")]
    Serve(Box<serve::Serve>),
    /// Send exports to a broker, for `serve` to learn
    #[cfg(feature = "live")]
    Replay(Box<replay::Replay>),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Completions),
}

#[derive(Subcommand)]
pub enum Events {
    /// Teach the nodes labelled events, or add to what they know
    Learn(Box<events::Learn>),
    /// Have the nodes decide what events are, and find those in a continuous recording
    Classify(Box<events::Classify>),
    /// Run nodes as a process of their own, which keeps their recordings and talks over NATS
    #[cfg(feature = "live")]
    Node(Box<mesh::Node>),
    /// Have the nodes that are running on NATS decide what their events are
    #[cfg(feature = "live")]
    Elect(Box<mesh::Elect>),
}

impl Command {
    pub fn call(self) -> Outcome {
        match self {
            Self::Calibrate(command) => command.call(),
            Self::Completions(command) => command.call(Arguments::command()),
            Self::Demo(command) => command.call(),
            Self::Events(Events::Learn(command)) => command.call(),
            Self::Events(Events::Classify(command)) => command.call(),
            #[cfg(feature = "live")]
            Self::Events(Events::Node(command)) => command.call(),
            #[cfg(feature = "live")]
            Self::Events(Events::Elect(command)) => command.call(),
            Self::Inspect(command) => command.call(),
            Self::Reproduce(command) => command.call(),
            Self::Run(command) => command.call(),
            Self::Simulate(command) => command.call(),
            #[cfg(feature = "live")]
            Self::Serve(command) => command.call(),
            #[cfg(feature = "live")]
            Self::Replay(command) => command.call(),
        }
    }
}
