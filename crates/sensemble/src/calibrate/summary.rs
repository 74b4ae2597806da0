//! What a calibration found: the content of `summary.json`.

use std::path::PathBuf;

use sensemble_engine::Clock;
use sensemble_io::read::{Account, ChannelData, Table};
use serde::Serialize;

use super::{
    Agreement, Equation, Precision,
    clocks::Finding,
    figures::daily,
    model::{Corrections, Data, Model},
    period_name,
    targets::Targets,
};

/// The findings of [`calibrate`](super::calibrate).
#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    /// The reference's channel.
    pub reference: String,
    /// Its unit, which is also that of the corrected values.
    pub unit: Option<String>,
    /// The EPA's targets, if it has some for this quantity and unit.
    pub targets: Option<Targets>,
    /// Offsets between clocks, corrected or not.
    pub clock_offsets: Vec<Finding>,
    /// What the user should know besides.
    pub notes: Vec<String>,
    /// Each sensor's correction.
    pub sensors: Vec<SensorSummary>,
    /// The figures on the averages that were fitted and, for particles, on daily ones.
    pub periods: Vec<Period>,
    /// How the files were read.
    pub reading: Account,
    /// Where the calibration was saved.
    #[serde(skip)]
    pub state: PathBuf,
    /// The results that were written.
    #[serde(skip)]
    pub files: Vec<String>,
}

/// One sensor's correction.
#[derive(Clone, Debug, Serialize)]
pub struct SensorSummary {
    /// Its channel.
    pub channel: String,
    /// Fitted to all the shared time.
    pub equation: Equation,
    /// The same, to copy.
    pub equation_text: String,
    /// The equation for rows that lack one of the other channels, if it uses any.
    pub fallback_text: Option<String>,
    /// The method with the least RMSE on time that was not fitted. The simpler wins a near tie.
    pub best: Method,
}

/// A way to use a sensor's readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// As they are.
    Uncorrected,
    /// Through the equation.
    Equation,
    /// Through the committee of learners.
    Committee,
}

impl Method {
    /// From the simplest.
    pub const ALL: [Self; 3] = [Self::Uncorrected, Self::Equation, Self::Committee];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["uncorrected", "equation", "committee"][self as usize]
    }

    pub(super) fn values<'a>(self, data: &'a Data, corrections: &'a Corrections) -> &'a [f64] {
        [&data.sensor.values, &corrections.equation, &corrections.committee][self as usize]
    }
}

/// The EPA's table for one averaging period.
#[derive(Clone, Debug, Serialize)]
pub struct Period {
    /// Such as `1h`.
    pub period: String,
    /// For each sensor in turn, each of [`Method::ALL`].
    pub agreement: Vec<Score<Agreement>>,
    /// For each method, if there are several sensors.
    pub precision: Vec<Score<Precision>>,
}

/// One row of the EPA's table.
#[derive(Clone, Debug, Serialize)]
pub struct Score<Figures> {
    /// Absent for figures over all sensors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensor: Option<String>,
    /// Corrected values come from models that were fitted to other time.
    pub method: Method,
    /// The metrics.
    #[serde(flatten)]
    pub figures: Figures,
    /// Whether all of them are on target, if there are targets.
    pub meets_targets: Option<bool>,
}

impl Calibration {
    pub(super) fn new(
        table: &Table,
        reference: &ChannelData,
        data: &[Data],
        models: &[Model],
        held_out: &[Corrections],
    ) -> Self {
        let (targets, step) = (Targets::of(reference), table.clock.step());
        let period = |length: i64, average: &dyn Fn(&[f64]) -> Vec<f64>| {
            let truth = average(&reference.values);
            let by_method = Method::ALL.map(|method| {
                data.iter()
                    .zip(held_out)
                    .map(|(data, held)| average(method.values(data, held)))
                    .collect::<Vec<_>>()
            });
            let agreement =
                (0..data.len()).flat_map(|at| Method::ALL.map(|method| (at, method))).map(|(at, method)| {
                    let figures = Agreement::of(&by_method[method as usize][at], &truth);
                    let meets_targets = targets
                        .filter(|_| !figures.slope.is_nan())
                        .map(|targets| !targets.judge(&figures).contains(&false));
                    Score { sensor: Some(data[at].sensor.name.clone()), method, figures, meets_targets }
                });
            let precision = Method::ALL.into_iter().filter_map(|method| {
                let figures = Precision::of(&by_method[method as usize])?;
                Some(Score {
                    sensor: None,
                    method,
                    figures,
                    meets_targets: targets.map(|targets| targets.judge_precision(&figures)),
                })
            });
            Period {
                period: period_name(length),
                agreement: agreement.collect(),
                precision: precision.collect(),
            }
        };
        let mut periods = vec![period(step, &<[f64]>::to_vec)];
        if targets.is_some_and(|targets| targets.is_daily()) && step < Clock::DAY {
            let offset = i64::from(table.notation.offset().seconds()) * 1_000_000;
            let days = period(Clock::DAY, &|values| daily(&table.times, values, step, offset));
            periods.extend(days.agreement.iter().any(|score| score.figures.count > 2).then_some(days));
        }
        let sensors =
            models.iter().zip(periods[0].agreement.chunks(Method::ALL.len())).map(|(model, scores)| {
                SensorSummary {
                    channel: model.names[0].clone(),
                    equation: model.equation.clone(),
                    equation_text: model.equation.to_string(),
                    fallback_text: (model.equation.terms.len() > 1).then(|| model.simple.to_string()),
                    best: scores
                        .iter()
                        .fold(&scores[0], |best, next| {
                            if next.figures.rmse < 0.97 * best.figures.rmse { next } else { best }
                        })
                        .method,
                }
            });
        Self {
            reference: reference.name.clone(),
            unit: reference.unit.clone(),
            targets,
            clock_offsets: Vec::new(),
            notes: Vec::new(),
            sensors: sensors.collect(),
            periods,
            reading: table.account.clone(),
            state: PathBuf::new(),
            files: Vec::new(),
        }
    }

    /// Each sensor with its figures under each method, on the averages that were fitted.
    pub fn by_sensor(&self) -> impl Iterator<Item = (&SensorSummary, &[Score<Agreement>])> {
        self.sensors.iter().zip(self.periods[0].agreement.chunks(Method::ALL.len()))
    }

    /// Reasons not to trust the corrections.
    pub(super) fn doubts(&self, data: &[Data], reference: &ChannelData, step: i64) -> Vec<String> {
        let most = self.periods[0].agreement.iter().map(|score| score.figures.count).max().unwrap_or(0);
        let hours = most as i64 * step / super::HOUR;
        let brief = (hours < 7 * 24).then(|| format!("The sensors share only {hours} hours with the reference, so these corrections may not hold in other weather or at other levels"));
        let useless = self.by_sensor().zip(data).filter(|((sensor, scores), data)| {
            let shared: Vec<f64> =
                data.paired(&reference.values).into_iter().map(|row| reference.values[row]).collect();
            let mean = shared.iter().sum::<f64>() / shared.len() as f64;
            scores[sensor.best as usize].figures.rmse
                > 0.85 * Agreement::of(&vec![mean; shared.len()], &shared).rmse
        });
        let useless = useless.map(|((sensor, _), _)| {
            format!(
                "{} hardly follows the reference: even corrected, it does little better than a constant",
                sensor.channel
            )
        });
        brief.into_iter().chain(useless).collect()
    }
}
