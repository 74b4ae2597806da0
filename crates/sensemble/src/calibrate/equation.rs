//! Forward stepwise regression: a linear correction that a person can copy.

use std::fmt;

use sensemble_core::linalg::least_squares;
use serde::{Deserialize, Serialize};

use super::data::{Data, folds};

/// A term has to cut the error on unseen time by this share.
const WORTHWHILE: f64 = 0.05;
/// Humidity and temperature follow the day, so their effect cannot be told in less than two.
const FEWEST_FOR_MORE_TERMS: usize = 48;
/// The digits that a person copies. The equation is used as it is printed.
const DIGITS: i32 = 5;

/// `intercept + factor * channel + ...`, in the reference's unit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Equation {
    /// The sensor first.
    pub terms: Vec<Term>,
    /// The constant.
    pub intercept: f64,
}

/// One channel's part in an [`Equation`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    /// Its full name.
    pub channel: String,
    /// What its reading is multiplied by.
    pub factor: f64,
}

impl Equation {
    /// Adds the sensor's companions one at a time, for as long as each helps on time that it was not fitted to.
    pub(super) fn best(data: &Data, truth: &[f64], rows: &[usize]) -> Self {
        let mut chosen = vec![0];
        loop {
            let trials = (1..data.channels.len()).filter(|more| !chosen.contains(more)).filter_map(|more| {
                let wider = [&chosen[..], &[more]].concat();
                let rows = complete(data, &wider, rows);
                let ratio =
                    || unseen_error(data, &wider, truth, &rows) / unseen_error(data, &chosen, truth, &rows);
                (rows.len() >= FEWEST_FOR_MORE_TERMS).then(|| (ratio(), more))
            });
            match trials.filter(|trial| trial.0 < 1.0 - WORTHWHILE).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, more)) => chosen.push(more),
                None => return Self::of(data, &chosen, truth, &complete(data, &chosen, rows)),
            }
        }
    }

    /// Least squares on the `chosen` channels, of which the sensor is number zero.
    pub(super) fn of(data: &Data, chosen: &[usize], truth: &[f64], rows: &[usize]) -> Self {
        let mean = |values: &[f64]| rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len() as f64;
        let centred =
            |values: &[f64], mean: f64| rows.iter().map(|&row| values[row] - mean).collect::<Vec<f64>>();
        let means: Vec<f64> = chosen.iter().map(|&at| mean(data.values(at))).collect();
        let columns: Vec<_> =
            chosen.iter().zip(&means).map(|(&at, &mean)| centred(data.values(at), mean)).collect();
        let factors = least_squares(&columns, &centred(truth, mean(truth)))
            .into_iter()
            .map(|factor| significant(factor, DIGITS));
        let terms: Vec<Term> = chosen
            .iter()
            .zip(factors)
            .map(|(&at, factor)| Term { channel: data.names[at].clone(), factor })
            .collect();
        let intercept =
            mean(truth) - terms.iter().zip(means).map(|(term, mean)| term.factor * mean).sum::<f64>();
        Self { terms, intercept: significant(intercept, DIGITS + 1) }
    }

    /// The corrected value of any row; NaN where one of its channels is missing.
    pub(super) fn on<'a>(&'a self, data: &'a Data) -> impl Fn(usize) -> f64 + 'a {
        let columns: Vec<&[f64]> = self.terms.iter().map(|term| data.values_of(&term.channel)).collect();
        move |row| {
            let term = |(term, values): (&Term, &&[f64])| term.factor * values.get(row).unwrap_or(&f64::NAN);
            self.intercept + self.terms.iter().zip(&columns).map(term).sum::<f64>()
        }
    }
}

impl fmt::Display for Equation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signed = |value: f64| format!("{} {}", if value < 0.0 { '-' } else { '+' }, value.abs());
        for (at, Term { channel, factor }) in self.terms.iter().enumerate() {
            write!(f, "{} * [{channel}] ", if at == 0 { factor.to_string() } else { signed(*factor) })?;
        }
        f.write_str(&signed(self.intercept))
    }
}

fn complete(data: &Data, chosen: &[usize], rows: &[usize]) -> Vec<usize> {
    rows.iter().copied().filter(|&row| chosen.iter().all(|&at| !data.values(at)[row].is_nan())).collect()
}

fn unseen_error(data: &Data, chosen: &[usize], truth: &[f64], rows: &[usize]) -> f64 {
    let squares = folds(rows).map(|(fitted, unseen)| {
        let equation = Equation::of(data, chosen, truth, &fitted);
        let correct = equation.on(data);
        unseen.iter().map(|&row| (correct(row) - truth[row]).powi(2)).sum::<f64>()
    });
    squares.sum::<f64>().sqrt()
}

pub(super) fn significant(value: f64, digits: i32) -> f64 {
    format!("{value:.*e}", digits as usize - 1).parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_factors_and_ignores_a_repeated_column() {
        let (a, b) = (vec![1.0, -2.0, 0.5, 0.5], vec![2.0, -1.0, -3.0, 2.0]);
        let truth: Vec<f64> = a.iter().zip(&b).map(|(a, b)| 3.0 * a - 0.5 * b).collect();
        let factors = least_squares(&[a.clone(), b, a], &truth);
        assert_eq!(
            factors.into_iter().map(|factor| significant(factor, 9)).collect::<Vec<_>>(),
            [3.0, -0.5, 0.0]
        );
    }
}
