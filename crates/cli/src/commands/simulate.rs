//! `sensemble simulate`.

use std::path::PathBuf;

use clap::Args;
use sensemble::{Scenario, simulate::EXAMPLES};

use super::out::Out;
use crate::{terminal, terminal::Outcome};

#[derive(Args)]
pub struct Simulate {
    #[arg(help = format!("A TOML file, or one of the examples: {}", EXAMPLES.map(|example| example.0).join(", ")))]
    scenario: PathBuf,
    #[command(flatten)]
    out: Out,
    /// Another seed gives other events and other accidents [default: the scenario's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the scenario's text, to start one of your own from, and do not run it
    #[arg(long)]
    print: bool,
}

impl Simulate {
    pub fn call(self) -> Outcome {
        if self.print {
            return Ok(Scenario::text(&self.scenario)?);
        }
        let mut scenario = Scenario::read(&self.scenario)?;
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        let out = &self.out.out;
        let simulation =
            sensemble::simulate(&scenario, out, &[self.scenario], &mut terminal::progress_bar())?;
        let (table, report) = (terminal::table(simulation.table()), out.join("report.html"));
        Ok(format!("{}\n{table}\nReport: {}", scenario.title, report.display()))
    }
}
