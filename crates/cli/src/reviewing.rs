//! The options with which the user has the last word on readings.

use std::path::PathBuf;

use clap::Args;
use sensemble::pipeline::{Cleaning, Fill, Replace};

#[derive(Args)]
#[command(next_help_heading = "Reviewing")]
pub struct Reviewing {
    /// A table of channel,start,end,action: keep, remove or calibrated. The state keeps them
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// Which readings give way to estimates
    #[arg(long, value_name = "failed|suspect|none", default_value = "failed")]
    replace: Replace,
    /// Which gaps are filled
    #[arg(long, value_name = "skilful|all|none", default_value = "skilful")]
    fill: Fill,
}

impl Reviewing {
    pub fn cleaning(&self) -> Cleaning {
        Cleaning { replace: self.replace, fill: self.fill }
    }
}
