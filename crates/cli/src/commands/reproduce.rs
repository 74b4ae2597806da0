//! `sensemble reproduce`.

use clap::{Args, ValueEnum};
use sensemble::reproduce::luda::{self, Setting};

use super::Out;
use crate::{Outcome, terminal};

#[derive(Args)]
pub struct Reproduce {
    /// The paper
    paper: Paper,
    #[command(flatten)]
    out: Out,
    /// Another seed gives other simulated data
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Paper {
    /// Groups and conversions between sensors in unknown units (Marcillaud and colleagues, 2021)
    Luda,
}

impl Reproduce {
    pub fn call(self) -> Outcome {
        let findings = match self.paper {
            Paper::Luda => {
                luda_findings(&luda::run(&self.out.out, self.seed, &mut terminal::progress_bar())?)
            }
        };
        Ok(format!("{findings}\nReport: {}", self.out.out.join("report.html").display()))
    }
}

fn luda_findings(results: &luda::Luda) -> String {
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let row = |setting: &Setting| {
        [
            setting.data.to_string(),
            setting.noise.label().to_owned(),
            setting.published.map_or("-".to_owned(), |published| percent(published[0][3] / 100.0)),
            percent(setting.worst_three.complete[3]),
            percent(setting.default.complete[3]),
            setting.default.gain_error.map(percent).join(" / "),
        ]
    };
    let header = ["Data", "Noise", "Published", "Worst three", "Default", "Gain error (median / 95%)"];
    let table =
        terminal::table([header.map(String::from)].into_iter().chain(results.settings.iter().map(row)));
    format!(
        "Complete groups at cycle 180, on simulated data. Unequal noise is 1% to 10% of the range.\n{table}"
    )
}
