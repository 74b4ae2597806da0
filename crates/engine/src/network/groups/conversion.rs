//! The conversion from one channel to another, when both are noisy and either may have outliers.

use serde::{Deserialize, Serialize};

use crate::network::{
    algebra, kernels,
    sample::{self, SIGMA_PER_MEDIAN, Sample},
};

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
}

/// One step of both channels and of a third, standardised.
#[derive(Clone, Copy)]
struct Point {
    row: usize,
    values: [f64; 3],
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
    };

    /// Fits simultaneous readings, with NaN for missing ones. `None` if they are too few or constant.
    ///
    /// Least squares would shrink the gain by the noise in `from`. A `third` sensor of the same quantity
    /// removes that bias, and so does the previous step of a slow signal. With neither, the two are taken
    /// to be equally noisy.
    ///
    /// At most `effort` steps are used, evenly spread.
    pub fn fit(from: &[f64], to: &[f64], third: Option<&[f64]>, effort: usize) -> Option<Self> {
        let joint: Vec<usize> =
            (0..from.len().min(to.len())).filter(|&r| (from[r] + to[r]).is_finite()).collect();
        let rows: Vec<usize> = sample::positions(joint.len(), effort).map(|at| joint[at]).collect();
        let standard = |series: &[f64]| {
            let sample = Sample::new(sample::positions(rows.len(), 96).map(|at| series[rows[at]]));
            let spread = [sample.deviation(), (sample.quantile(1.0) - sample.quantile(0.0)) / 4.0];
            Some([sample.median(), spread.into_iter().find(|spread| spread.is_normal())?])
        };
        let (x_span, y_span) = (standard(from)?, standard(to)?);
        let third = third.and_then(|third| Some((third, standard(third)?)));
        let score = |value: f64, [centre, spread]: [f64; 2]| (value - centre) / spread;
        let point = |&row: &usize| {
            let other = match third {
                Some((third, span)) => score(third[row], span),
                None => row.checked_sub(1).map_or(f64::NAN, |before| score(from[before], x_span)),
            };
            Point { row, values: [score(from[row], x_span), score(to[row], y_span), other.clamp(-3.0, 3.0)] }
        };
        let points: Vec<Point> = rows.iter().map(point).collect();

        let agreement: f64 = points.iter().map(|p| p.values[0].signum() * p.values[1].signum()).sum();
        let (mut line, mut inliers) = (Line { slope: agreement.signum(), ..Line::default() }, Vec::new());
        for _ in 0..2 {
            let error = |p: &Point| (p.values[1] - line.intercept - line.slope * p.values[0]).abs();
            let errors = Sample::new(sample::positions(points.len(), 96).map(|at| error(&points[at])));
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
        };
        if let Some((cubic, left)) = cubic(&inliers, &line) {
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
        if fitted.persistence > 0.3 {
            // An error that lasts is a real difference between two places, and no more one's than the other's.
            let both = fitted.noise[0] + fitted.noise[1];
            fitted.noise = fitted.noise.map(|noise| 0.5 * noise + 0.25 * both);
        }
        Some(fitted)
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
        self.correlation.abs() >= if self.persistence < 0.3 { 0.8 } else { 0.99 }
    }
}

#[derive(Default)]
struct Line {
    slope: f64,
    intercept: f64,
    correlation: f64,
    noise: [f64; 2],
}

impl Line {
    fn through(points: &[Point]) -> Option<Self> {
        let (mean, [[xx, xy, _], [_, yy, _], _], count) = moments(points.iter());
        if count < 6.0 || xx * yy <= 0.0 || xy == 0.0 {
            return None;
        }
        let (_, [[_, _, xw], [_, _, yw], [_, _, ww]], known) =
            moments(points.iter().filter(|p| !p.values[2].is_nan()));
        let informative = known > count / 2.0 && xw * xw > 0.25 * xx * ww;
        let slope = if informative { yw / xw } else { (yy / xx).sqrt().copysign(xy) };
        // All noise in `to`, or all in `from`, are the two extremes.
        let slope = slope.abs().max(xy.abs() / xx).min(yy / xy.abs()).copysign(xy);
        let noise = [slope * slope * xx - slope * xy, yy - slope * xy].map(|noise| noise.max(0.0));
        // Noise far below the other's cannot be measured, and must not earn an endless weight.
        let noise = noise.map(|own| own.max(0.03 * (noise[0] + noise[1])) + 1e-12);
        Some(Self {
            slope,
            intercept: mean[1] - slope * mean[0],
            correlation: (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0),
            noise,
        })
    }
}

/// The means, the covariances and the count.
fn moments<'a>(points: impl Iterator<Item = &'a Point>) -> ([f64; 3], [[f64; 3]; 3], f64) {
    let (mut sums, mut products, mut count) = ([0.0; 3], [[0.0; 3]; 3], 0.0);
    for Point { values, .. } in points {
        count += 1.0;
        for i in 0..3 {
            sums[i] += values[i];
            (i..3).for_each(|j| products[i][j] += values[i] * values[j]);
        }
    }
    let mean = sums.map(|sum| sum / count);
    (
        mean,
        std::array::from_fn(|i| std::array::from_fn(|j| products[i][j] / count - mean[i] * mean[j])),
        count,
    )
}

/// The least-squares cubic and the share of the line's squared error that it leaves, if that is under half.
fn cubic(points: &[Point], line: &Line) -> Option<([f64; 4], f64)> {
    let (mut powers, mut right, mut squares) = ([0.0; 7], [0.0; 4], 0.0);
    for &Point { values: [x, y, _], .. } in points {
        let (error, mut power) = (y - line.intercept - line.slope * x, 1.0);
        squares += error * error;
        for k in 0..7 {
            powers[k] += power;
            right.get_mut(k).into_iter().for_each(|right| *right += power * error);
            power *= x;
        }
    }
    let mut matrix: [f64; 16] = std::array::from_fn(|k| powers[k / 4 + k % 4]);
    let c = algebra::solve(&mut matrix, 4, right.to_vec());
    let left = 1.0 - c.iter().zip(right).map(|(c, right)| c * right).sum::<f64>() / squares;
    let needed = points.len() >= 32 && left < 0.5 && squares > 1e-6 * points.len() as f64;
    needed.then(|| ([c[0] + line.intercept, c[1] + line.slope, c[2], c[3]], left.max(1e-9)))
}

fn in_raw_units(cubic: [f64; 4], [x_centre, x_spread]: [f64; 2], [y_centre, y_spread]: [f64; 2]) -> [f64; 4] {
    // Horner's rule on polynomials: multiply by the standardised x, then add the next coefficient.
    let mut raw = cubic.iter().rev().fold([0.0; 4], |raw, c| {
        std::array::from_fn(|k| {
            (if k == 0 { c * y_spread * x_spread } else { raw[k - 1] } - x_centre * raw[k]) / x_spread
        })
    });
    raw[0] += y_centre;
    raw
}
