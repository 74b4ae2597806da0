//! The two experiments: specialists against one model, and feature transfer.

use rayon::prelude::*;
use sensemble_core::{Random, stats::mean};
use sensemble_learn::overmind::{Adoption, Method, Overmind, OvermindError, Plan, Rows, Rule};
use serde::Serialize;

use super::data::Data;

/// One row in this many is held out, which is the paper's 80 to 20.
const HELD_OUT: usize = 5;
/// The last rows of the history, which alone have the new input.
pub const RECENT_ROWS: usize = 200;
pub const NOISE_TRIALS: u64 = 20;
/// Noise is offered to specialists with this many rows of history, to save time.
const NOISE_HISTORY: usize = 2000;

/// Specialists beside one model of the same kind, under each rule.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The kind of model.
    pub method: &'static str,
    /// With the paper's clustering.
    pub paper: Accuracy,
    /// With ours.
    pub default: Accuracy,
}

/// Root mean square errors on the held-out rows. Each pair is the single model's, then the specialists'.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Accuracy {
    /// The number of regimes.
    pub regimes: usize,
    /// The paper's measure: the plain mean over regimes, however few rows each has.
    pub by_regime: [f64; 2],
    /// Over all rows.
    pub pooled: [f64; 2],
}

/// Root mean square errors on the last fifth of the table, when an input comes late.
#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    /// Without that input.
    pub ignoring: f64,
    /// With only the rows that have it.
    pub discarding: f64,
    /// Had it always been there.
    pub complete: f64,
    /// With the paper's feature transfer.
    pub paper: Transferred,
    /// With ours.
    pub default: Transferred,
}

/// Feature transfer under one rule.
#[derive(Clone, Debug, Serialize)]
pub struct Transferred {
    /// The error after it.
    pub rmse: f64,
    /// What became of the input, unless too few of the recent rows had it.
    pub adoption: Option<Adoption<String>>,
    /// Of twenty columns of pure noise, how many were refused.
    pub noise_refused: usize,
}

fn rmse<'a>(model: &Overmind, rows: impl Iterator<Item = (&'a [f64], f64)>) -> f64 {
    mean(rows.map(|(row, label)| (model.predict(row) - label).powi(2))).sqrt()
}

/// Compares each of the `methods` that can take the table, and gives the specialists of `plan` too.
pub fn compare(
    rows: &Rows,
    methods: &[(&'static str, Method)],
    plan: Plan,
) -> Result<(Vec<Comparison>, Overmind), OvermindError> {
    let part = |held_out: bool| {
        rows.select((0..rows.len()).filter(|row| (row % HELD_OUT == HELD_OUT - 1) == held_out))
    };
    let (history, test) = (part(false), part(true));
    let compare = |&(name, method): &(&'static str, Method)| {
        let fit = |rule, single| Overmind::fit(history.clone(), Plan { method, rule, single, ..plan }).ok();
        let single = fit(Rule::Default, true)?;
        let accuracy = |rule| Some(accuracy(&single, &fit(rule, false)?, &test));
        Some(Comparison { method: name, paper: accuracy(Rule::Paper)?, default: accuracy(Rule::Default)? })
    };
    Ok((methods.par_iter().filter_map(compare).collect(), Overmind::fit(history, plan)?))
}

fn accuracy(single: &Overmind, specialists: &Overmind, test: &Rows) -> Accuracy {
    let regimes = specialists.regimes().len();
    let by_regime = |model| {
        let within = |regime| rmse(model, test.iter().filter(|(row, _)| specialists.route(row) == regime));
        mean((0..regimes).map(within).filter(|error| error.is_finite()))
    };
    Accuracy {
        regimes,
        by_regime: [single, specialists].map(by_regime),
        pooled: [single, specialists].map(|model| rmse(model, test.iter())),
    }
}

pub fn transfer(data: &Data, plan: Plan) -> Result<Transfer, OvermindError> {
    let (rows, end) = (&data.rows, data.rows.len() - data.rows.len() / HELD_OUT);
    let (history, recent, test) =
        (rows.select(0..end), rows.select(end - RECENT_ROWS..end), rows.select(end..rows.len()));
    let error = |model: &Overmind| rmse(model, test.iter());
    let complete = Overmind::fit(history.clone(), plan)?;
    let input = data.new_input.unwrap_or_else(|| complete.ranking()[0]);
    let without = |rows: Rows| with_column(&rows, input, || f64::NAN);
    let older = without(rows.select(0..end - RECENT_ROWS));

    let transferred = |rule| -> Result<_, OvermindError> {
        let mut model = Overmind::fit(older.clone(), Plan { rule, ..plan })?;
        let adoption = model.learn(&recent).into_iter().find(|adoption| adoption.input == input);
        let brief = Overmind::fit(
            older.select(older.len().saturating_sub(NOISE_HISTORY)..older.len()),
            Plan { rule, ..plan },
        )?;
        let is_refused = |trial: &u64| {
            let mut random = Random::new(plan.seed.wrapping_add(*trial));
            !brief
                .clone()
                .learn(&with_column(&recent, input, || random.normal()))
                .iter()
                .any(|adoption| adoption.helps)
        };
        Ok(Transferred {
            rmse: error(&model),
            adoption: adoption.map(|adoption| adoption.named(|input| data.inputs[input].clone())),
            noise_refused: (0..NOISE_TRIALS).filter(is_refused).count(),
        })
    };
    let (paper, default) = rayon::join(|| transferred(Rule::Paper), || transferred(Rule::Default));
    Ok(Transfer {
        ignoring: error(&Overmind::fit(without(history), plan)?),
        discarding: error(&Overmind::fit(recent.clone(), plan)?),
        complete: error(&complete),
        paper: paper?,
        default: default?,
    })
}

fn with_column(rows: &Rows, input: usize, mut value: impl FnMut() -> f64) -> Rows {
    let replace = |(row, label): (&[f64], f64)| {
        let mut row = row.to_vec();
        row[input] = value();
        (row, label)
    };
    rows.iter().map(replace).collect()
}
