//! Specialists for the regimes of a table, after Overmind (Sakul-Ung et al., 2020).
//!
//! The history is clustered, each cluster gets a specialist, and a row goes to the specialist with the nearest
//! centre. Specialists that lean on the same inputs are linked in a [`SimilarityGraph`], along which a new input is offered
//! and a missing specialist is replaced.
//!
//! ```
//! use sensemble_learn::overmind::{Overmind, Plan, Rows};
//!
//! // A pump that idles or works, and draws power by a different law in each state.
//! let row = |step: i32| {
//!     let (working, load) = (f64::from(step % 2), f64::from(step % 37) / 37.0);
//!     ([working, load], if working > 0.0 { 50.0 + 20.0 * load } else { 2.0 })
//! };
//! let overmind = Overmind::fit((0..1000).map(row).collect::<Rows>(), Plan::default())?;
//! assert_ne!(overmind.route(&[0.0, 0.5]), overmind.route(&[1.0, 0.5]));
//! assert!((overmind.predict(&[1.0, 0.5]) - 60.0).abs() < 1.0);
//! # Ok::<(), sensemble_learn::overmind::OvermindError>(())
//! ```

mod clusters;
mod estimator;
mod graph;
mod plan;
mod transfer;
mod trees;

use sensemble_core::{Random, stats::mean};
use serde::{Deserialize, Serialize};

pub use crate::rows::Rows;
use crate::rows::ZScore;
use clusters::Clusters;
use estimator::Estimator;
pub use estimator::Method;
pub use graph::SimilarityGraph;
pub use plan::{OvermindError, Plan, Rule};
pub use transfer::Adoption;
pub use trees::Boosting;

/// Finds which inputs matter, so that regimes are told apart by those.
const SCREENING: Method = Method::Trees(Boosting { trees: 6, rate: 0.4, depth: 4 });

/// Specialists, and the history that they learned from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overmind {
    plan: Plan,
    history: Rows,
    /// The inputs that the history has values of.
    inputs: Vec<usize>,
    clusters: Clusters,
    specialists: Vec<Specialist>,
    random: Random,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Specialist {
    rows: Vec<usize>,
    inputs: Vec<usize>,
    model: Estimator,
    present: bool,
}

/// One specialist's share of the history.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regime {
    /// Its rows.
    pub rows: usize,
    /// Their mean label.
    pub label: f64,
    /// Their mean of each input.
    pub centre: Vec<f64>,
    /// How much its specialist leans on each input. They sum to one.
    pub importances: Vec<f64>,
}

impl Overmind {
    /// The fewest rows that can be fitted, or that can show whether a new input helps.
    pub const FEWEST_ROWS: usize = plan::FEWEST_ROWS;

    /// Clusters `history` and trains a specialist on each cluster.
    pub fn fit(history: Rows, plan: Plan) -> Result<Self, OvermindError> {
        let inputs: Vec<usize> =
            (0..history.width()).filter(|&input| history.column(input).next().is_some()).collect();
        plan.check(history.len(), inputs.len())?;
        let weights = match plan.rule {
            _ if plan.single => vec![],
            Rule::Default => {
                Estimator::fit(&history, &inputs, SCREENING, plan.seed).importances(history.width())
            }
            Rule::Paper => (0..history.width()).map(|input| f64::from(inputs.contains(&input))).collect(),
        };
        let mut random = Random::new(plan.seed);
        let clusters = Clusters::find(&history, &weights, &mut random);
        let mut members = vec![Vec::new(); clusters.len()];
        history.iter().enumerate().for_each(|(row, (inputs, _))| members[clusters.route(inputs)].push(row));
        let train = |rows: Vec<usize>| {
            let model = plan.fit(&history.select(rows.iter().copied()), &inputs);
            Specialist { rows, inputs: inputs.clone(), model, present: true }
        };
        let specialists = members.into_iter().map(train).collect();
        Ok(Self { plan, history, inputs, clusters, specialists, random })
    }

    /// The specialist whose regime `row` lies in.
    pub fn route(&self, row: &[f64]) -> usize {
        self.clusters.route(row)
    }

    /// The specialist that answers for `row`: its own, or while that one is away the most similar that is not.
    pub fn answerer(&self, row: &[f64]) -> Option<usize> {
        let own = self.route(row);
        let is_present = |&one: &usize| self.specialists[one].present;
        Some(own).filter(is_present).or_else(|| self.web().by_similarity(own).into_iter().find(is_present))
    }

    /// The label of `row`, or NaN when every specialist is away.
    pub fn predict(&self, row: &[f64]) -> f64 {
        self.answerer(row).map_or(f64::NAN, |one| self.specialists[one].model.predict(row))
    }

    /// Marks a specialist as away or back, and says whether there is such a one.
    pub fn set_present(&mut self, specialist: usize, present: bool) -> bool {
        self.specialists.get_mut(specialist).map(|one| one.present = present).is_some()
    }

    /// Each specialist's regime.
    pub fn regimes(&self) -> Vec<Regime> {
        let regime = |one: &Specialist| {
            let rows = self.history.select(one.rows.iter().copied());
            let centre = (0..rows.width()).map(|input| ZScore::of(rows.column(input)).mean).collect();
            let label = mean(rows.labels().iter().copied());
            Regime { rows: rows.len(), label, centre, importances: one.model.importances(rows.width()) }
        };
        self.specialists.iter().map(regime).collect()
    }

    /// The inputs that it knows, the most important first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut weights = vec![0.0; self.history.width()];
        for one in &self.specialists {
            let importances = one.model.importances(weights.len());
            weights
                .iter_mut()
                .zip(importances)
                .for_each(|(weight, own)| *weight += own * one.rows.len() as f64);
        }
        let mut inputs = self.inputs.clone();
        inputs.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        inputs
    }

    /// The network of the specialists as they now stand.
    pub fn web(&self) -> SimilarityGraph {
        let importances: Vec<_> =
            self.specialists.iter().map(|one| one.model.importances(self.history.width())).collect();
        SimilarityGraph::new(&importances, self.plan.threshold)
    }

    /// All rows learned, with the imputed values of adopted inputs.
    pub fn history(&self) -> &Rows {
        &self.history
    }

    /// The bytes that it holds.
    pub fn footprint(&self) -> usize {
        let specialist = |one: &Specialist| one.model.footprint() + size_of_val(&one.rows[..]);
        self.history.footprint() + self.specialists.iter().map(specialist).sum::<usize>()
    }
}
