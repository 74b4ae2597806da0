//! `sensemble reproduce`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sensemble::report::{number, percent};
use sensemble_papers::amoeba::{self, Earnings};
use sensemble_papers::luda::{self, Setting};
use sensemble_papers::osdmia;
use sensemble_papers::overmind::{self, Accuracy, Source};
use sensemble_papers::voting::{self, Experiment};

use super::out::Out;
use crate::{reading::Reading, terminal, terminal::Outcome};

#[derive(Args)]
pub struct Reproduce {
    /// The paper
    paper: Paper,
    /// For overmind: a table to use instead of simulated data
    #[arg(value_name = "FILE", requires = "target")]
    files: Vec<PathBuf>,
    /// The table's channel to predict
    #[arg(long, value_name = "CHANNEL", requires = "files")]
    target: Option<String>,
    /// The table's channel that is to come late [default: the most important]
    #[arg(long, value_name = "CHANNEL", requires = "files")]
    new_input: Option<String>,
    /// For osdmia: a CSV of path,label, whose recordings replace the simulated engines
    #[arg(long, value_name = "CATALOG")]
    recordings: Option<PathBuf>,
    #[command(flatten)]
    out: Out,
    /// Another seed gives other simulated data
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Paper {
    /// Context agents that steer a toy towards its rewards (Verstaevel and colleagues, 2017)
    Amoeba,
    /// Interval trees that vote on the load on a plate (Bosse, 2018)
    Dinn,
    /// Incremental trees that vote on earthquakes at 180 stations (Bosse, 2018)
    Di2nn,
    /// An auction and a committee in a field of microphones
    Osdmia,
    /// Groups and conversions between sensors in unknown units (Marcillaud and colleagues, 2021)
    Luda,
    /// Specialists for the regimes of a table, and a new input (Sakul-Ung and colleagues, 2020)
    Overmind,
}

impl Reproduce {
    pub fn call(self) -> Outcome {
        let source = self.target.map(|target| Source {
            files: self.files,
            reading: self.reading.into(),
            target,
            new_input: self.new_input,
        });
        if source.is_some() && !matches!(self.paper, Paper::Overmind) {
            return Err("only `reproduce overmind` takes a table. Leave out the files".into());
        }
        if self.recordings.is_some() && !matches!(self.paper, Paper::Osdmia) {
            return Err("only `reproduce osdmia` takes recordings. Leave out --recordings".into());
        }
        let (out, seed, progress) = (&self.out.out, self.seed, &mut terminal::progress_bar());
        let findings = match self.paper {
            Paper::Amoeba => amoeba_findings(&amoeba::run(out, seed, progress)?),
            Paper::Dinn => voting_findings(&voting::run(Experiment::Dinn, out, seed, progress)?),
            Paper::Di2nn => voting_findings(&voting::run(Experiment::Di2nn, out, seed, progress)?),
            Paper::Osdmia => {
                let results = osdmia::run(self.recordings.as_deref(), out, seed, progress)?;
                format!("In a simulated field.\n{}\n{}", terminal::table(results.table()), results.verdict())
            }
            Paper::Luda => luda_findings(&luda::run(out, seed, progress)?),
            Paper::Overmind => overmind_findings(&overmind::run(source.as_ref(), out, seed, progress)?),
        };
        Ok(format!("{findings}\nReport: {}", out.join("report.html").display()))
    }
}

fn amoeba_findings(results: &amoeba::Amoeba) -> String {
    let header =
        ["Exploration", "Rule", "Exploiting / exploring", "Of the oracle's", "Once the best block has moved"];
    let mut rows = vec![header.map(String::from)];
    for setting in &results.settings {
        let row = |rule: &str, ratio: f64, [before, after]: [String; 2]| {
            [setting.exploration.label().to_owned(), rule.to_owned(), format!("{ratio:.2}x"), before, after]
        };
        let measured = |rule, earned: &Earnings| {
            let shares = [earned.exploiting, earned.recovered].map(|rate| rate / results.oracle);
            row(rule, earned.exploiting / earned.exploring, shares.map(percent))
        };
        rows.push(row("published", setting.published[1] / setting.published[0], ["-"; 2].map(String::from)));
        rows.extend([
            measured("stalest first", &setting.stalest_first),
            measured("default", &setting.default),
        ]);
    }
    let [ours, chance] =
        [&results.regrets.default, &results.regrets.chance].map(|curve| curve[curve.len() - 1]);
    format!(
        "Utility in a simulated arena, over {} seeds.\n{}\nRegret on a simulated contextual task: {ours:.0}, against \
         {chance:.0} by chance.",
        amoeba::SEEDS,
        terminal::table(rows)
    )
}

fn voting_findings(results: &voting::Results) -> String {
    format!("On simulated data.\n{}\n{}", terminal::table(results.table()), results.verdict())
}

fn luda_findings(results: &luda::Luda) -> String {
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

fn overmind_findings(results: &overmind::Results) -> String {
    let errors = |[single, specialists]: [f64; 2]| {
        format!(
            "{} to {} (gain {})",
            number(single),
            number(specialists),
            percent(1.0 - specialists / single)
        )
    };
    let row = |method: &str, rule: &str, accuracy: Accuracy| {
        [method.into(), rule.into(), errors(accuracy.by_regime), errors(accuracy.pooled)]
    };
    let rows = results
        .comparisons
        .iter()
        .flat_map(|one| [row(one.method, "paper", one.paper), row(one.method, "default", one.default)]);
    let table = terminal::table(
        [["Model", "Clustering", "By regime", "Pooled"].map(String::from)].into_iter().chain(rows),
    );
    let (transfer, data) =
        (&results.transfer, if results.simulated { "simulated data" } else { "your table" });
    let [ignoring, discarding, paper, default] =
        [transfer.ignoring, transfer.discarding, transfer.paper.rmse, transfer.default.rmse].map(number);
    format!(
        "RMSE from one model to specialists, on {data}. The paper: 14.13 to 11.28 with its trees, by regime.\n{table}\n\
         RMSE with a late input: {ignoring} ignoring it, {discarding} discarding the history, \
         {paper} by the paper's transfer, {default} by the default"
    )
}
