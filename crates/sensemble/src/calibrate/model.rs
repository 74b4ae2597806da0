//! One sensor's corrections, and how they fare on time that they were not fitted to.

use rayon::prelude::*;
use sensemble_io::read::{ChannelData, Table};
use sensemble_learn::Regressor;
use sensemble_report::{number, percent};
use serde::{Deserialize, Serialize};

use super::equation::Equation;

/// Neighbouring hours resemble each other, so time is held out in this many unbroken stretches.
pub(super) const FOLDS: usize = 5;

/// A sensor and its companions, on one time axis.
pub(super) struct Data<'a> {
    pub sensor: &'a ChannelData,
    /// The sensor's first.
    pub names: Vec<String>,
    /// One for each name; a later export may lack a companion.
    pub channels: Vec<Option<&'a ChannelData>>,
}

impl<'a> Data<'a> {
    pub fn new(sensor: &'a ChannelData, companions: Vec<&'a ChannelData>) -> Self {
        let all = || [sensor].into_iter().chain(companions.iter().copied());
        Self {
            sensor,
            names: all().map(|channel| channel.name.clone()).collect(),
            channels: all().map(Some).collect(),
        }
    }

    pub fn values(&self, at: usize) -> &'a [f64] {
        self.channels[at].map_or(&[], |channel| &channel.values)
    }

    pub fn values_of(&self, name: &str) -> &'a [f64] {
        self.names.iter().position(|own| own == name).map_or(&[], |at| self.values(at))
    }

    fn row(&self, row: usize) -> Vec<f64> {
        (0..self.channels.len()).map(|at| self.values(at).get(row).copied().unwrap_or(f64::NAN)).collect()
    }

    /// The rows where both the sensor and the reference have an average.
    pub fn paired(&self, truth: &[f64]) -> Vec<usize> {
        (0..truth.len()).filter(|&row| !(truth[row] + self.sensor.values[row]).is_nan()).collect()
    }
}

/// A corrected value for each row, NaN where the sensor has none.
pub(super) struct Corrections {
    pub equation: Vec<f64>,
    pub committee: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    /// The sensor, then its companions.
    pub names: Vec<String>,
    pub equation: Equation,
    /// For rows that lack one of the equation's other channels.
    pub simple: Equation,
    committee: Regressor,
    /// The least and greatest of the sensor's averages that it was fitted to.
    range: [f64; 2],
}

impl Model {
    pub fn fit(data: &Data, truth: &[f64]) -> Self {
        Self::fit_to(data, truth, &data.paired(truth))
    }

    fn fit_to(data: &Data, truth: &[f64], rows: &[usize]) -> Self {
        let mut committee = Regressor::default();
        let span = rows.first().map_or(0..0, |&first| first..rows[rows.len() - 1] + 1);
        for row in span.clone() {
            let (_, ticket) = committee.issue(&data.row(row));
            if rows.binary_search(&row).is_ok() {
                committee.settle(ticket, truth[row]);
            }
        }
        // The committee leans on its last label until that has grown old. In the field there is none.
        span.cycle().take(336).for_each(|row| _ = committee.issue(&data.row(row)));
        Self {
            names: data.names.clone(),
            equation: Equation::best(data, truth, rows),
            simple: Equation::simple(data, truth, rows),
            committee,
            range: [f64::min, f64::max]
                .map(|pick| rows.iter().map(|&row| data.sensor.values[row]).fold(f64::NAN, pick)),
        }
    }

    /// Whether a reading is near enough to those that it was fitted to for the committee to follow it.
    fn knows(&self, reading: f64) -> bool {
        let [low, high] = self.range;
        (low - (high - low) / 4.0..=high + (high - low) / 4.0).contains(&reading)
    }

    /// A warning, if many of the sensor's readings lie well beyond those that it was calibrated on.
    pub fn extrapolation(&self, data: &Data) -> Option<String> {
        let [low, high] = self.range;
        let readings = || data.sensor.values.iter().filter(|value| !value.is_nan());
        let share =
            readings().filter(|value| !self.knows(**value)).count() as f64 / readings().count() as f64;
        (share > 0.05).then(|| {
            let (name, share, low, high) = (&data.sensor.name, percent(share), number(low), number(high));
            format!(
                "{share} of {name} lies well outside the {low} to {high} that it was calibrated on. \
                 There the equation alone corrects it, and is untested"
            )
        })
    }

    /// Its channels in a later table, if the sensor is there.
    pub fn find<'a>(&self, table: &'a Table) -> Option<Data<'a>> {
        let channels: Vec<_> = self
            .names
            .iter()
            .map(|name| table.channels.iter().find(|channel| channel.name == *name))
            .collect();
        Some(Data { sensor: channels[0]?, names: self.names.clone(), channels })
    }

    pub fn by_equation(&self, data: &Data) -> Vec<f64> {
        let (full, simple) = (self.equation.on(data), self.simple.on(data));
        (0..data.sensor.values.len())
            .map(|row| Some(full(row)).filter(|value| !value.is_nan()).unwrap_or_else(|| simple(row)))
            .collect()
    }

    pub fn correct(&self, data: &Data) -> Corrections {
        let (mut committee, equation) = (self.committee.clone(), self.by_equation(data));
        let by_committee = |(row, &reading): (usize, &f64)| {
            let value = committee.issue(&data.row(row)).0.value;
            // A committee levels off beyond what it has seen, and would hide a peak.
            if self.knows(reading) { value } else { equation[row] }
        };
        let committee = data.sensor.values.iter().enumerate().map(by_committee).collect();
        Corrections { equation, committee }
    }
}

/// Each stretch of `rows`, after the rows outside it.
pub(super) fn folds(rows: &[usize]) -> impl Iterator<Item = (Vec<usize>, &[usize])> {
    (0..FOLDS).map(|fold| {
        let (start, end) = (rows.len() * fold / FOLDS, rows.len() * (fold + 1) / FOLDS);
        ([&rows[..start], &rows[end..]].concat(), &rows[start..end])
    })
}

/// Corrects each stretch of the shared time with a model that was fitted to the others.
pub(super) fn held_out(data: &Data, truth: &[f64]) -> Corrections {
    let rows = data.paired(truth);
    let folds: Vec<_> = folds(&rows).collect();
    let corrected: Vec<Corrections> =
        folds.par_iter().map(|(fitted, _)| Model::fit_to(data, truth, fitted).correct(data)).collect();
    let mut all =
        Corrections { equation: vec![f64::NAN; truth.len()], committee: vec![f64::NAN; truth.len()] };
    for ((_, unseen), corrected) in folds.iter().zip(corrected) {
        for &row in *unseen {
            (all.equation[row], all.committee[row]) = (corrected.equation[row], corrected.committee[row]);
        }
    }
    all
}
