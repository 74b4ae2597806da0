//! The `sensemble` command: arguments in, messages out.

mod commands;
mod config;
mod learning;
#[cfg(feature = "live")]
mod live;
pub mod options;
mod reading;
mod terminal;

use std::{ffi::OsString, path::PathBuf};

use clap::{CommandFactory, Parser};

/// The system's allocator hands large buffers back at once, and faulting them in again is a quarter of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What a command gives back: text for standard output, or the reason it stopped.
type Outcome = Result<String, Box<dyn std::error::Error>>;

/// Sensors that check, complete and learn from each other.
#[derive(Parser)]
#[command(name = "sensemble", version, max_term_width = 110, after_help = "New here? Try `sensemble demo`.")]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// A TOML file of options, such as `target = ["CO"]`. The command line overrides it
    #[arg(long, global = true, value_name = "FILE", display_order = 900)]
    config: Option<PathBuf>,
}

/// Runs a command line, which starts with the program's name, and gives its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    sensemble::io::hush_caught_panics();
    let arguments = config::complete(Arguments::command(), arguments);
    let outcome =
        arguments.map_err(Into::into).and_then(|arguments| Arguments::parse_from(arguments).command.call());
    terminal::finish(outcome)
}
