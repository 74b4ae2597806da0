//! Feature transfer: taking on an input that the history lacks.

use sensemble_core::stats::mean;
use serde::{Deserialize, Serialize};

use super::Overmind;
use super::estimator::{Estimator, Method, cross_validate};
use super::plan::Rule;
use super::trees::Boosting;
use crate::rows::{Rows, ZScore};

/// A gain must be this many standard errors, and this share of the squared error, to be believed.
const MIN_STANDARD_ERRORS: f64 = 1.5;
const MIN_GAIN: f64 = 0.05;
/// An input may only tell something together with others, so it is also tried beside this many leading ones.
const LEADING: usize = 4;
const SURROGATES: usize = 9;
/// A specialist with fewer of the new rows than this cannot judge for itself.
const MIN_REAL_ROWS: usize = 20;
/// An imputed value takes the error of one of this many real rows with the nearest labels.
const DONORS: usize = 20;
const SMALL_TREES: Method = Method::Trees(Boosting { trees: 20, rate: 0.25, depth: 3 });

/// What became of a new input. `I` names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adoption<I = usize> {
    /// The input.
    pub input: I,
    /// The labelled rows that had it.
    pub rows: usize,
    /// The cross-validated root mean square error without it.
    pub error_without: f64,
    /// The same with it.
    pub error_with: f64,
    /// Whether it was judged to help, and so imputed into the history and offered to the specialists.
    pub helps: bool,
    /// If it helps: each specialist, from the centre outwards, and whether that one took it.
    pub verdicts: Vec<(usize, bool)>,
}

impl<I> Adoption<I> {
    /// The same with another name for the input.
    pub fn named<J>(self, name: impl FnOnce(I) -> J) -> Adoption<J> {
        let Self { input, rows, error_without, error_with, helps, verdicts } = self;
        Adoption { input: name(input), rows, error_without, error_with, helps, verdicts }
    }
}

impl Overmind {
    /// Learns more rows. Any input that the history lacks is first tried, on those rows that have it, if they are
    /// enough (feature transfer). Then each row joins its regime (data transfer), and specialists are retrained.
    pub fn learn(&mut self, rows: &Rows) -> Vec<Adoption> {
        self.history.widen(rows.width());
        let mut adoptions = Vec::new();
        for input in 0..rows.width() {
            let has_room = self.inputs.len() + 1 < self.plan.method.max_inputs();
            if has_room && !self.inputs.contains(&input) {
                let recent: Rows = rows.iter().filter(|(row, _)| row[input].is_finite()).collect();
                if recent.len() >= Self::FEWEST_ROWS {
                    let adoption = self.transfer(input, &recent);
                    adoption
                        .verdicts
                        .iter()
                        .filter(|(_, took)| *took)
                        .for_each(|&(one, _)| self.retrain(one));
                    adoptions.push(adoption);
                }
            }
        }
        let mut touched = vec![false; self.specialists.len()];
        for (row, label) in rows.iter() {
            let one = self.route(row);
            self.specialists[one].rows.push(self.history.len());
            self.history.push(row, label);
            touched[one] = true;
        }
        (0..touched.len()).filter(|&one| touched[one]).for_each(|one| self.retrain(one));
        adoptions
    }

    fn retrain(&mut self, specialist: usize) {
        let one = &mut self.specialists[specialist];
        one.model = self.plan.fit(&self.history.select(one.rows.iter().copied()), &one.inputs);
    }

    /// Tries `input` on the `recent` rows that have it. Specialists that take it are left to be retrained.
    fn transfer(&mut self, input: usize, recent: &Rows) -> Adoption {
        let (without, with, helps) = match self.plan.rule {
            Rule::Default => self.explains_errors(input, recent),
            Rule::Paper => self.beats_a_sample(input, recent),
        };
        let mut verdicts: Vec<(usize, bool)> = Vec::new();
        if helps {
            self.impute(input, recent);
            for (one, reached_from) in self.web().outwards() {
                let advice = verdicts
                    .iter()
                    .find(|(other, _)| Some(*other) == reached_from)
                    .is_none_or(|(_, took)| *took);
                let took = self.consider(one, input, recent).unwrap_or(advice);
                self.specialists[one].inputs.extend(took.then_some(input));
                verdicts.push((one, took));
            }
            self.inputs.push(input);
        }
        Adoption {
            input,
            rows: recent.len(),
            error_without: without.sqrt(),
            error_with: with.sqrt(),
            helps,
            verdicts,
        }
    }

    /// Whether the input improves on the specialists' own answers, row for row, as a line or as trees. It must also
    /// beat its surrogates: the same readings out of step with the rows, which can only help by chance.
    fn explains_errors(&self, input: usize, recent: &Rows) -> (f64, f64, bool) {
        let answers: Vec<f64> = recent.iter().map(|(row, _)| self.predict(row)).collect();
        let leading: Vec<usize> = self.ranking().into_iter().take(LEADING).collect();
        // Rows of the input so many rows later, the answer and the leading inputs, labelled by the answer's error.
        let errors = |shift: usize| -> Rows {
            let example = |(at, (row, label)): (usize, (&[f64], f64))| {
                let start = [recent.inputs((at + shift) % recent.len())[input], answers[at]];
                (
                    start.into_iter().chain(leading.iter().map(|&input| row[input])).collect::<Vec<_>>(),
                    label - answers[at],
                )
            };
            recent.iter().enumerate().map(example).collect()
        };
        let loss = |losses: &Vec<f64>| mean(losses.iter().copied());
        let best = |errors: &Rows, first: usize| {
            let fit = |end| {
                [Method::Linear, SMALL_TREES]
                    .map(|method| cross_validate(errors, &Vec::from_iter(first..end), method, 0))
            };
            let unaided = errors.labels().iter().map(|error| error * error).collect();
            [2, errors.width()]
                .into_iter()
                .flat_map(fit)
                .fold(unaided, |best, next| if loss(&next) < loss(&best) { next } else { best })
        };
        let in_step = errors(0);
        let (without, with) = (best(&in_step, 1), best(&in_step, 0));
        // In absolute errors, as a few large squares would drown the evidence of all the other rows.
        let gain = ZScore::of(without.iter().zip(&with).map(|(without, with)| without.sqrt() - with.sqrt()));
        let beats = |other: &Vec<f64>| loss(&with) < (1.0 - MIN_GAIN) * loss(other);
        let helps = gain.mean > MIN_STANDARD_ERRORS * gain.deviation / (recent.len() as f64).sqrt()
            && beats(&without)
            && (1..=SURROGATES)
                .all(|surrogate| beats(&best(&errors(surrogate * recent.len() / (SURROGATES + 1)), 0)));
        (loss(&without), loss(&with), helps)
    }

    /// The paper's test: a model of the new rows against one of as many old rows, drawn from each regime in
    /// proportion.
    fn beats_a_sample(&self, input: usize, recent: &Rows) -> (f64, f64, bool) {
        let by_regime: Vec<usize> =
            self.specialists.iter().flat_map(|one| one.rows.iter().copied()).collect();
        let mut drawn: Vec<usize> =
            (0..recent.len()).map(|draw| by_regime[draw * by_regime.len() / recent.len()]).collect();
        drawn.sort_unstable();
        let without = self.validated(&self.history.select(drawn), &self.inputs);
        let with = self.validated(recent, &[&self.inputs[..], &[input]].concat());
        (without, with, with < without)
    }

    fn validated(&self, rows: &Rows, inputs: &[usize]) -> f64 {
        mean(cross_validate(rows, inputs, self.plan.method, self.plan.seed))
    }

    /// Gives a value of `input` to each row of the history that has none, from its label and its other inputs.
    ///
    /// By default each value also gets the error of a similar real row. Without it the input would follow the label
    /// more closely in the history than it does in life, and be trusted too far.
    fn impute(&mut self, input: usize, recent: &Rows) {
        let with_label = |(row, label): (&[f64], f64)| [&[label], row].concat();
        let examples: Rows = recent.iter().map(|pair| (with_label(pair), pair.0[input])).collect();
        let all: Vec<usize> = [0].into_iter().chain(self.inputs.iter().map(|input| input + 1)).collect();
        let (method, inputs) = match self.plan.rule {
            Rule::Paper => (self.plan.method, all),
            Rule::Default => Self::simplest_imputer(&examples, all),
        };
        let imputer = Estimator::fit(&examples, &inputs, method, self.plan.seed);
        let mut errors: Vec<(f64, f64)> =
            examples.iter().map(|(row, value)| (row[0], value - imputer.predict(row))).collect();
        errors.sort_by(|a, b| a.0.total_cmp(&b.0));
        let donors = DONORS.min(errors.len());
        for row in 0..self.history.len() {
            if self.history.inputs(row)[input].is_finite() {
                continue;
            }
            let label = self.history.labels()[row];
            let mut value = imputer.predict(&with_label((self.history.inputs(row), label)));
            if self.plan.rule == Rule::Default {
                let first = errors
                    .partition_point(|donor| donor.0 < label)
                    .saturating_sub(donors / 2)
                    .min(errors.len() - donors);
                value += errors[first + self.random.below(donors)].1;
            }
            self.history.inputs_mut(row)[input] = value;
        }
    }

    /// A few rows from one season support little: the label alone, unless more does far better on runs of rows
    /// that it has not seen.
    fn simplest_imputer(examples: &Rows, all: Vec<usize>) -> (Method, Vec<usize>) {
        let error =
            |(method, inputs): &(Method, Vec<usize>)| mean(cross_validate(examples, inputs, *method, 0));
        let simplest = (Method::Linear, vec![0]);
        let richer =
            [Method::Linear, SMALL_TREES].into_iter().filter(|method| all.len() <= method.max_inputs());
        let candidates =
            richer.map(|method| (method, all.clone())).map(|candidate| (error(&candidate), candidate));
        let bar = 0.5 * error(&simplest);
        candidates
            .filter(|(error, _)| *error < bar)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(simplest, |(_, best)| best)
    }

    /// Whether one specialist does better with the input, if it has the evidence to say.
    ///
    /// The paper cross-validates on the imputed history, which flatters an input that was made from the labels.
    /// By default the specialist is tested on its share of the real rows.
    fn consider(&self, one: usize, input: usize, recent: &Rows) -> Option<bool> {
        let specialist = &self.specialists[one];
        let (own, wider) = (
            self.history.select(specialist.rows.iter().copied()),
            [&specialist.inputs[..], &[input]].concat(),
        );
        if self.plan.rule == Rule::Paper {
            return Some(self.validated(&own, &wider) < self.validated(&own, &specialist.inputs));
        }
        let real: Rows = recent.iter().filter(|(row, _)| self.route(row) == one).collect();
        let error = |model: &Estimator| model.losses(&real).iter().sum::<f64>();
        (real.len() >= MIN_REAL_ROWS).then(|| error(&self.plan.fit(&own, &wider)) < error(&specialist.model))
    }
}
