//! The experiments of Sakul-Ung and colleagues, "Overmind: A Collaborative Decentralized Machine Learning
//! Framework" (2020), on the user's table or on simulated data. The paper's own data is not public.

mod data;
mod page;
mod trials;

use std::path::{Path, PathBuf};

use sensemble_io::{read::ReadOptions, results::Folder};
use sensemble_learn::overmind::{Method, Plan, Regime, SimilarityGraph};
use serde::Serialize;
pub use trials::{Accuracy, Comparison, Transfer, Transferred};

use crate::Error;
use sensemble::{Progress, publish};

/// A table to experiment on.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its files.
    pub files: Vec<PathBuf>,
    /// How to read them.
    pub reading: ReadOptions,
    /// The channel to predict from the others.
    pub target: String,
    /// The channel that is to come late. By default it is the most important one, as in the paper.
    pub new_input: Option<String>,
}

/// All results, as `summary.json` has them.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// The channel predicted.
    pub target: String,
    /// Whether the data was simulated.
    pub simulated: bool,
    /// The labelled rows.
    pub rows: usize,
    /// The inputs, in the order of each regime's figures.
    pub inputs: Vec<String>,
    /// Specialists against one model, for each kind of model.
    pub comparisons: Vec<Comparison>,
    /// The regimes of the default specialists.
    pub regimes: Vec<Regime>,
    /// Their network.
    pub web: SimilarityGraph,
    /// An input that only the last rows of the history have.
    pub transfer: Transfer,
}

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
