//! One sensor's corrections, and how they fare on time that they were not fitted to.

use rayon::prelude::*;
use sensemble_io::read::Table;
use sensemble_learn::{Options, Task, saved::Committee};
use sensemble_report::{number, percent};
use serde::{Deserialize, Serialize};

use super::data::{Data, folds};
use super::equation::Equation;

/// A corrected value for each row, NaN where the sensor has none.
pub(super) struct Corrections {
    pub equation: Vec<f64>,
    pub committee: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Corrector {
    /// The sensor, then its companions.
    pub names: Vec<String>,
    pub equation: Equation,
    /// For rows that lack one of the equation's other channels.
    pub simple: Equation,
    committee: Committee,
    /// The least and greatest of the sensor's averages that it was fitted to.
    range: [f64; 2],
}

impl Corrector {
    /// Fits the `rows` where both the sensor and the reference have an average.
    fn fit(data: &Data, truth: &[f64], rows: &[usize]) -> Self {
        let mut committee =
            Committee::new(Task::Regression, &Options::default()).expect("the default options are valid");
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
            simple: Equation::of(data, &[0], truth, rows),
            committee,
            range: [f64::min, f64::max]
                .map(|pick| rows.iter().map(|&row| data.sensor.values[row]).fold(f64::NAN, pick)),
        }
    }

    /// Whether one that was loaded can be applied.
    pub fn is_sound(&self) -> bool {
        let mut terms = self.equation.terms.iter().chain(&self.simple.terms);
        !self.names.is_empty()
            && terms.all(|term| self.names.contains(&term.channel))
            && self.committee.task() == Task::Regression
            && self.committee.width() <= self.names.len()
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
        let mut committee = self.committee.regressor().expect("a sound model has one").clone();
        let equation = self.by_equation(data);
        let by_committee = |(row, &reading): (usize, &f64)| {
            let value = committee.issue(&data.row(row)).0.value;
            // A committee levels off beyond what it has seen, and would hide a peak.
            if self.knows(reading) { value } else { equation[row] }
        };
        let committee = data.sensor.values.iter().enumerate().map(by_committee).collect();
        Corrections { equation, committee }
    }
}

/// One sensor's corrector, and how its like fare on time that they were not fitted to.
pub(super) struct Fit<'a> {
    pub data: Data<'a>,
    pub corrector: Corrector,
    /// Each stretch of the shared time, corrected by what was fitted to the others.
    pub held_out: Corrections,
}

impl<'a> Fit<'a> {
    pub fn new(data: Data<'a>, truth: &[f64]) -> Self {
        let rows = data.paired(truth);
        let folds: Vec<_> = folds(&rows).collect();
        let corrected: Vec<Corrections> =
            folds.par_iter().map(|(fitted, _)| Corrector::fit(&data, truth, fitted).correct(&data)).collect();
        let [mut equation, mut committee] = [(); 2].map(|()| vec![f64::NAN; truth.len()]);
        for ((_, unseen), corrected) in folds.iter().zip(corrected) {
            for &row in *unseen {
                (equation[row], committee[row]) = (corrected.equation[row], corrected.committee[row]);
            }
        }
        Self {
            corrector: Corrector::fit(&data, truth, &rows),
            held_out: Corrections { equation, committee },
            data,
        }
    }
}
