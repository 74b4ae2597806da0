//! The `sensemble` command: arguments in, messages out.

mod commands;
mod config;
mod learning;
#[cfg(feature = "live")]
mod live;
pub mod options;
mod reading;
mod reviewing;
mod terminal;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use self::commands::Arguments;

/// The system's allocator hands large buffers back at once, and faulting them in again is a quarter of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs a command line, which starts with the program's name, and gives its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    sensemble::io::hush_caught_panics();
    let arguments = config::complete(Arguments::command(), arguments);
    let outcome =
        arguments.map_err(Into::into).and_then(|arguments| Arguments::parse_from(arguments).command.call());
    terminal::finish(outcome)
}
