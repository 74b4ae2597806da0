//! The US EPA's performance metrics, as its `sensortoolkit` defines them.

use sensemble_engine::{Clock, Time};
use sensemble_pipeline::time::duration_text;
use serde::Serialize;

/// The share of its readings that an average needs, as the US EPA asks.
pub(super) const COMPLETENESS: f64 = 0.75;
pub(super) const HOUR: i64 = Clock::DAY / 24;

/// A day is `24h`, as the EPA calls it.
pub(super) fn period_name(step: i64) -> String {
    if step == Clock::DAY { "24h".into() } else { duration_text(step) }
}

/// How a sensor agrees with the reference, over the averages that both have.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Agreement {
    /// The number of those averages.
    pub count: usize,
    /// Of the least-squares line of the sensor on the reference.
    pub slope: f64,
    /// Of that line.
    pub intercept: f64,
    /// The squared correlation.
    pub r2: f64,
    /// The root of the mean squared difference.
    pub rmse: f64,
    /// The RMSE as a percentage of the reference's mean.
    pub nrmse: f64,
}

impl Agreement {
    pub(super) fn of(sensor: &[f64], reference: &[f64]) -> Self {
        let pairs = || reference.iter().zip(sensor).filter(|(x, y)| !(*x + *y).is_nan());
        let count = pairs().count();
        let mean =
            |term: &dyn Fn(f64, f64) -> f64| pairs().map(|(&x, &y)| term(x, y)).sum::<f64>() / count as f64;
        let (x0, y0) = (mean(&|x, _| x), mean(&|_, y| y));
        let (xx, yy, xy) = (
            mean(&|x, _| (x - x0).powi(2)),
            mean(&|_, y| (y - y0).powi(2)),
            mean(&|x, y| (x - x0) * (y - y0)),
        );
        // Two points always lie on a line, and rounding leaves a little variance in a constant.
        let varies = |variance: f64, mean: f64| count > 2 && variance > 1e-24 * mean * mean;
        let slope = if varies(xx, x0) { xy / xx } else { f64::NAN };
        let r2 = if varies(yy, y0) { slope * xy / yy } else { f64::NAN };
        let rmse = mean(&|x, y| (y - x).powi(2)).sqrt();
        Self { count, slope, intercept: y0 - slope * x0, r2, rmse, nrmse: 100.0 * rmse / x0.abs() }
    }
}

/// How sensors agree with each other, over the averages that all have.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Precision {
    /// The number of those averages.
    pub count: usize,
    /// The standard deviation about the sensors' mean at each time.
    pub sd: f64,
    /// That as a percentage of their overall mean.
    pub cv: f64,
}

impl Precision {
    pub(super) fn of(sensors: &[Vec<f64>]) -> Option<Self> {
        let units = sensors.len() as f64;
        let (mut count, mut total, mut squares) = (0, 0.0, 0.0);
        for row in 0..sensors.get(1)?.len() {
            let mean = sensors.iter().map(|values| values[row]).sum::<f64>() / units;
            if !mean.is_nan() {
                count += 1;
                total += mean;
                squares += sensors.iter().map(|values| (values[row] - mean).powi(2)).sum::<f64>();
            }
        }
        let sd = (squares / (count as f64 * units - 1.0)).sqrt();
        (count > 0).then(|| Self { count, sd, cv: 100.0 * sd / (total / count as f64).abs() })
    }
}

/// The mean of each calendar day that is complete enough, from averages `step` apart.
/// `offset` is the zone's, in microseconds.
pub(super) fn daily(times: &[Time], values: &[f64], step: i64, offset: i64) -> Vec<f64> {
    let mut values = values.iter();
    let days =
        times.chunk_by(|a, b| (a + offset).div_euclid(Clock::DAY) == (b + offset).div_euclid(Clock::DAY));
    let mean = |day: &[Time]| {
        let present: Vec<f64> =
            values.by_ref().take(day.len()).copied().filter(|value| !value.is_nan()).collect();
        let is_complete = present.len() as f64 >= COMPLETENESS * (Clock::DAY / step) as f64;
        if is_complete { present.iter().sum::<f64>() / present.len() as f64 } else { f64::NAN }
    };
    days.map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_a_worked_example() {
        let agreement = Agreement::of(&[3.0, 5.0, 7.0, f64::NAN], &[1.0, 2.0, 3.0, 9.0]);
        assert_eq!((agreement.count, agreement.slope, agreement.intercept, agreement.r2), (3, 2.0, 1.0, 1.0));
        assert_eq!(
            (agreement.rmse, agreement.nrmse),
            ((29.0f64 / 3.0).sqrt(), 50.0 * (29.0f64 / 3.0).sqrt())
        );
        let precision = Precision::of(&[vec![9.0, 19.0, 1.0], vec![11.0, 21.0, f64::NAN]]).unwrap();
        assert_eq!((precision.count, precision.sd), (2, (4.0f64 / 3.0).sqrt()));
        assert_eq!(precision.cv, 100.0 * precision.sd / 15.0);
    }

    #[test]
    fn a_day_needs_eighteen_hours() {
        let hour = Clock::DAY / 24;
        let times: Vec<Time> = (0..48).map(|at| at * hour).collect();
        let values: Vec<f64> =
            (0..48).map(|at| if (6..=40).contains(&at) { 2.0 } else { f64::NAN }).collect();
        let days = daily(&times, &values, hour, 0);
        assert!(days[0] == 2.0 && days[1].is_nan());
    }
}
