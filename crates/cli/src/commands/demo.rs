//! `sensemble demo`.

use clap::Args;

use super::{out::Out, run::findings};
use crate::{terminal, terminal::Outcome};

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    out: Out,
    /// Another seed gives other weather and other noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show the simulation on the live dashboard instead, until stopped
    #[cfg(feature = "live")]
    #[arg(long)]
    live: bool,
    #[cfg(feature = "live")]
    #[command(flatten)]
    dashboard: crate::live::Dashboard,
}

impl Demo {
    pub fn call(self) -> Outcome {
        #[cfg(feature = "live")]
        if self.live {
            crate::live::log_to_terminal();
            sensemble_live::demo::demo(&self.out.out, self.seed, &self.dashboard.resolve()?)?;
            return Ok("Stopped".into());
        }
        let demo = sensemble::demo(&self.out.out, self.seed, &mut terminal::progress_bar())?;
        Ok(format!("{}\n{}", demo.verdict(), findings(&demo.summary, &self.out.out)))
    }
}
