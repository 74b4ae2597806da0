//! The experiments of Sakul-Ung and colleagues, "Overmind: A Collaborative Decentralized Machine Learning
//! Framework" (2020), on the user's table or on simulated data. The paper's own data is not public.

mod data;
mod page;
mod results;
mod trials;

use std::path::Path;

pub use data::Source;

pub use results::Results;
use sensemble_io::results::Folder;
use sensemble_learn::overmind::{Method, Plan};
pub use trials::{Accuracy, Comparison, Transfer, Transferred};

use crate::Error;
use sensemble::{Progress, publish};

/// Runs the experiments, and writes `report.html` and `summary.json` to `out`.
pub fn run(
    source: Option<&Source>,
    out: &Path,
    seed: u64,
    progress: &mut dyn FnMut(Progress),
) -> Result<Results, Error> {
    let folder = Folder::open(out, source.map_or(&[], |source| &source.files))?;
    let data = source.map_or_else(|| Ok(data::simulated(seed)), data::read)?;
    progress(Progress { stage: "Training specialists", done: None });
    let plan = Plan { seed, ..Plan::default() };
    let methods = [
        ("The paper's trees", Plan::PAPERS_TREES),
        ("Well-trained trees", plan.method),
        ("Neural network", Method::Neural),
    ];
    let (comparisons, default) = trials::compare(&data.rows, &methods, plan).map_err(Error::Overmind)?;
    progress(Progress { stage: "Transferring an input", done: None });
    let transfer = trials::transfer(&data, plan).map_err(Error::Overmind)?;
    let (regimes, web) = (default.regimes(), default.web());
    let (rows, simulated) = (data.rows.len(), source.is_none());
    let data::Data { target, inputs, .. } = data;
    let results = Results { target, simulated, rows, inputs, comparisons, regimes, web, transfer };
    publish(folder, &results, page::page(&results))?;
    Ok(results)
}
