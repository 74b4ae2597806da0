//! What a calibration found: the content of `summary.json`.

use std::path::PathBuf;

use sensemble_engine::Clock;
use sensemble_io::read::Account;
use serde::Serialize;

use super::figures::{Agreement, HOUR, Precision, daily, period_name};
use super::{choose::Collocation, clocks::Finding, equation::Equation, model::Fit, targets::Targets};

/// A more complex method wins only if its RMSE is below this share of a simpler one's.
const NEAR_TIE: f64 = 0.97;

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

    pub(super) fn values<'a>(self, Fit { data, held_out, .. }: &'a Fit) -> &'a [f64] {
        [&data.sensor.values, &held_out.equation, &held_out.committee][self as usize]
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
    pub(super) fn new(Collocation { table, reference }: Collocation, fits: &[Fit]) -> Self {
        let (targets, step) = (Targets::of(reference), table.clock.step());
        let period = |length: i64, average: &dyn Fn(&[f64]) -> Vec<f64>| {
            let truth = average(&reference.values);
            let by_method =
                Method::ALL.map(|method| Vec::from_iter(fits.iter().map(|fit| average(method.values(fit)))));
            let score = |at: usize, method: Method| {
                let figures = Agreement::of(&by_method[method as usize][at], &truth);
                let targets = targets.filter(|_| !figures.slope.is_nan());
                let meets_targets = targets.map(|targets| !targets.judge(&figures).contains(&false));
                Score { sensor: Some(fits[at].data.sensor.name.clone()), method, figures, meets_targets }
            };
            let precision = |method: Method| {
                let figures = Precision::of(&by_method[method as usize])?;
                let meets_targets = targets.map(|targets| targets.judge_precision(&figures));
                Some(Score { sensor: None, method, figures, meets_targets })
            };
            Period {
                period: period_name(length),
                agreement: (0..fits.len())
                    .flat_map(|at| Method::ALL.map(|method| score(at, method)))
                    .collect(),
                precision: Method::ALL.into_iter().filter_map(precision).collect(),
            }
        };
        let mut periods = vec![period(step, &<[f64]>::to_vec)];
        if targets.is_some_and(|targets| targets.is_daily()) && step < Clock::DAY {
            let offset = i64::from(table.notation.offset().seconds()) * 1_000_000;
            let days = period(Clock::DAY, &|values| daily(&table.times, values, step, offset));
            periods.extend(days.agreement.iter().any(|score| score.figures.count > 2).then_some(days));
        }
        let summary = |(Fit { corrector, .. }, scores): (&Fit, &[Score<Agreement>])| {
            let beats = |next: &Agreement, best: &Agreement| next.rmse < NEAR_TIE * best.rmse;
            let best = scores
                .iter()
                .reduce(|best, next| if beats(&next.figures, &best.figures) { next } else { best });
            SensorSummary {
                channel: corrector.names[0].clone(),
                equation: corrector.equation.clone(),
                equation_text: corrector.equation.to_string(),
                fallback_text: (corrector.equation.terms.len() > 1).then(|| corrector.simple.to_string()),
                best: best.map_or(Method::Uncorrected, |best| best.method),
            }
        };
        let sensors = fits.iter().zip(periods[0].agreement.chunks(Method::ALL.len())).map(summary);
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
    pub(super) fn doubts(&self, Collocation { table, reference }: Collocation, fits: &[Fit]) -> Vec<String> {
        let most = self.periods[0].agreement.iter().map(|score| score.figures.count).max().unwrap_or(0);
        let hours = most as i64 * table.clock.step() / HOUR;
        let brief = (hours < 7 * 24).then(|| format!("The sensors share only {hours} hours with the reference, so these corrections may not hold in other weather or at other levels"));
        let useless = self.by_sensor().zip(fits).filter(|((sensor, scores), Fit { data, .. })| {
            let shared: Vec<f64> =
                data.paired(&reference.values).into_iter().map(|row| reference.values[row]).collect();
            let mean = shared.iter().sum::<f64>() / shared.len() as f64;
            scores[sensor.best as usize].figures.rmse
                > 0.85 * Agreement::of(&vec![mean; shared.len()], &shared).rmse
        });
        let doubt = "hardly follows the reference: even corrected, it does little better than a constant";
        let useless = useless.map(|((sensor, _), _)| format!("{} {doubt}", sensor.channel));
        brief.into_iter().chain(useless).collect()
    }
}
