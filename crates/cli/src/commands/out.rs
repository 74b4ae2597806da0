//! Where a command writes.

use std::path::PathBuf;

use clap::Args;

/// The option of every command that writes results.
#[derive(Args)]
pub struct Out {
    /// The folder for results
    #[arg(long, value_name = "DIR", default_value = "sensemble-out")]
    pub out: PathBuf,
}
