//! Errors-in-variables regression: the conversion between two noisy channels, either of which may have outliers.

use sensemble_core::{
    kernels,
    stats::{self, SIGMA_PER_MEDIAN, Sample},
};
use serde::{Deserialize, Serialize};

use super::curves::{Line, Point, cubic, in_raw_units};

/// An error that has this correlation with the one before is more than noise.
const LASTING: f64 = 0.3;
/// Two channels are interchangeable at this correlation, or at the second if only noise is between them.
const IDENTICAL: f64 = 0.99;
const NOISY: f64 = 0.8;
/// A channel with this share of its readings at its lowest comes in showers.
const AT_REST: f64 = 0.67;

/// `to = gain * from + offset`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Conversion {
    pub gain: f64,
    pub offset: f64,
    pub correlation: f64,
    /// A cubic's coefficients, where it fits far better than the line.
    pub curve: Option<[f64; 4]>,
    /// The middle and the spread of `from`.
    pub(super) span: [f64; 2],
    /// The noise variances of `from` and of `to`, both in the unit of `to`.
    pub(super) noise: [f64; 2],
    /// The correlation of the error with the error one step earlier.
    pub(super) persistence: f64,
    /// Whether it rests on recent readings that vary most of the time, as those of rain do not.
    is_well_founded: bool,
}

impl Conversion {
    pub(crate) const IDENTITY: Self = Self {
        gain: 1.0,
        offset: 0.0,
        correlation: 1.0,
        curve: None,
        span: [0.0, 1.0],
        noise: [f64::NAN; 2],
        persistence: 0.0,
        is_well_founded: true,
    };

    /// For a member that the user has named, until there are readings to fit.
    pub(super) const ASSUMED: Self = Self { correlation: f64::NAN, is_well_founded: false, ..Self::IDENTITY };

    /// Fits simultaneous readings, with NaN for missing ones. `None` if they are too few or constant.
    ///
    /// Least squares would shrink the gain by the noise in `from`. Other sensors of the same quantity, `instruments`,
    /// remove that bias, and so does the previous step of a slow signal. With neither, the two are taken
    /// to be equally noisy. Each instrument comes with its correlation to `from`.
    ///
    /// At most `max_rows` steps are used, evenly spread.
    pub fn fit(from: &[f64], to: &[f64], instruments: &[(&[f64], f32)], max_rows: usize) -> Option<Self> {
        let joint: Vec<usize> =
            (0..from.len().min(to.len())).filter(|&r| (from[r] + to[r]).is_finite()).collect();
        let rows: Vec<usize> = stats::positions(joint.len(), max_rows).map(|at| joint[at]).collect();
        let sample =
            |series: &[f64]| Sample::new(stats::positions(rows.len(), 96).map(|at| series[rows[at]]));
        let standard = |sample: &Sample| {
            let spread = [sample.deviation(), (sample.quantile(1.0) - sample.quantile(0.0)) / 4.0];
            Some([sample.median(), spread.into_iter().find(|spread| spread.is_normal())?])
        };
        let samples = [from, to].map(sample);
        let (x_span, y_span) = (standard(&samples[0])?, standard(&samples[1])?);
        let weigh = |&(instrument, level): &(_, f32)| {
            Some((instrument, standard(&sample(instrument))?, f64::from(level / (1.001 - level * level))))
        };
        let instruments: Vec<_> = instruments.iter().filter_map(weigh).collect();
        let score = |value: f64, [centre, spread]: [f64; 2]| (value - centre) / spread;
        let point = |&row: &usize| {
            let other = if instruments.is_empty() {
                row.checked_sub(1).map_or(f64::NAN, |before| score(from[before], x_span))
            } else {
                let weighted = instruments.iter().filter(|instrument| instrument.0[row].is_finite());
                let (sum, weight) = weighted.fold((0.0, 0.0), |sums, &(instrument, span, weight)| {
                    (sums.0 + weight * score(instrument[row], span).clamp(-3.0, 3.0), sums.1 + weight.abs())
                });
                sum / weight
            };
            Point { row, values: [score(from[row], x_span), score(to[row], y_span), other.clamp(-3.0, 3.0)] }
        };
        let points: Vec<Point> = rows.iter().map(point).collect();

        let agreement: f64 = points.iter().map(|p| p.values[0].signum() * p.values[1].signum()).sum();
        let (mut line, mut inliers) = (Line { slope: agreement.signum(), ..Line::default() }, Vec::new());
        for _ in 0..2 {
            let error = |p: &Point| (p.values[1] - line.intercept - line.slope * p.values[0]).abs();
            let errors = Sample::new(stats::positions(points.len(), 96).map(|at| error(&points[at])));
            let limit = (4.0 * SIGMA_PER_MEDIAN * errors.median()).max(1.5 * errors.quantile(0.85)) + 1e-9;
            inliers = points.iter().filter(|p| error(p) <= limit).copied().collect();
            line = Line::through(&inliers)?;
        }

        let gain = line.slope * y_span[1] / x_span[1];
        let mut fitted = Self {
            gain,
            offset: y_span[0] + y_span[1] * line.intercept - gain * x_span[0],
            correlation: line.correlation,
            curve: None,
            span: x_span,
            noise: line.noise.map(|noise| noise * y_span[1] * y_span[1]),
            persistence: 0.0,
            is_well_founded: samples.iter().all(|sample| sample.quantile(0.0) < sample.quantile(AT_REST)),
        };
        // The ends of a curve look like outliers beside the line, but it must hold there too.
        let tame: Vec<Point> =
            points.iter().filter(|p| p.values[0].abs().max(p.values[1].abs()) < 10.0).copied().collect();
        let curve = cubic(&inliers, &line)
            .and_then(|inner| cubic(&tame, &line).filter(|all| all.1 < inner.1).or(Some(inner)));
        let is_monotonic = |c: &[f64; 4]| {
            tame.iter()
                .all(|p| (c[1] + p.values[0] * (2.0 * c[2] + 3.0 * c[3] * p.values[0])) * line.slope > -0.1)
        };
        if let Some((cubic, left)) = curve.filter(|curve| is_monotonic(&curve.0)) {
            fitted.curve = Some(in_raw_units(cubic, x_span, y_span));
            fitted.noise = fitted.noise.map(|noise| noise * left);
            fitted.correlation =
                line.correlation.signum() * (1.0 - left * (1.0 - line.correlation.powi(2))).sqrt();
        }
        let largest = 3.0 * (fitted.noise[0] + fitted.noise[1]).sqrt().max(f64::MIN_POSITIVE);
        let error = |row: usize| ((to[row] - fitted.apply(from[row])) / largest).clamp(-1.0, 1.0) as f32;
        let (now, before): (Vec<_>, Vec<_>) =
            inliers[1..].iter().map(|p| (error(p.row), error(p.row - 1))).unzip();
        fitted.persistence = kernels::correlation(&now, &before).0.into();
        if fitted.persistence > LASTING {
            // An error that lasts is a real difference between two places, and no more one's than the other's.
            let both = fitted.noise[0] + fitted.noise[1];
            fitted.noise = fitted.noise.map(|noise| 0.5 * noise + 0.25 * both);
        }
        Some(fitted)
    }

    /// The conversion to another channel, given the one from that `other` to the same `to`. It is not fitted afresh.
    pub(super) fn redirected(&self, other: &Self) -> Self {
        let convert = |value: f64| (value - other.offset) / other.gain;
        Self {
            gain: self.gain / other.gain,
            offset: convert(self.offset),
            correlation: self.correlation * other.gain.signum(),
            curve: self
                .curve
                .map(|c| [convert(c[0]), c[1] / other.gain, c[2] / other.gain, c[3] / other.gain]),
            noise: self.noise.map(|noise| noise / other.gain.powi(2)),
            is_well_founded: false,
            ..*self
        }
    }

    /// A reading of `from` in the unit of `to`.
    pub fn apply(&self, reading: f64) -> f64 {
        match self.curve {
            Some(c) => c[0] + reading * (c[1] + reading * (c[2] + reading * c[3])),
            None => self.gain * reading + self.offset,
        }
    }

    /// Whether the two differ by very little, or by nothing but noise.
    pub(super) fn is_interchangeable(&self) -> bool {
        self.is_well_founded
            && self.correlation.abs() >= if self.persistence < LASTING { NOISY } else { IDENTICAL }
    }
}
