//! `sensemble demo`.

use clap::Args;

use super::{Out, run::findings};
use crate::{Outcome, terminal};

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    out: Out,
    /// Another seed gives other weather and other noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Demo {
    pub fn call(self) -> Outcome {
        let demo = sensemble::demo(&self.out.out, self.seed, &mut terminal::progress_bar())?;
        Ok(format!("{}\n{}", demo.verdict(), findings(&demo.summary, &self.out.out)))
    }
}
