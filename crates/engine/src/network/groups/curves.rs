//! Instrumental-variable lines and least-squares cubics through standardised points.

use sensemble_core::linalg;

/// One step of both channels and of a third, standardised.
#[derive(Clone, Copy)]
pub struct Point {
    pub row: usize,
    pub values: [f64; 3],
}

/// A line between two noisy variables, with the noise of each in the unit of the second.
#[derive(Default)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    pub correlation: f64,
    pub noise: [f64; 2],
}

impl Line {
    pub fn through(points: &[Point]) -> Option<Self> {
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
pub fn cubic(points: &[Point], line: &Line) -> Option<([f64; 4], f64)> {
    let (mut powers, mut right, mut squares) = ([0.0; 7], [0.0; 4], 0.0);
    for &Point { values: [x, y, _], .. } in points {
        let (error, mut power) = (y - line.intercept - line.slope * x, 1.0);
        squares += error * error;
        for (k, total) in powers.iter_mut().enumerate() {
            *total += power;
            right.get_mut(k).into_iter().for_each(|right| *right += power * error);
            power *= x;
        }
    }
    let mut matrix: [f64; 16] = std::array::from_fn(|k| powers[k / 4 + k % 4]);
    let c = linalg::solve(&mut matrix, 4, right.to_vec());
    let left = 1.0 - c.iter().zip(right).map(|(c, right)| c * right).sum::<f64>() / squares;
    let needed = points.len() >= 32 && left < 0.5 && squares > 1e-6 * points.len() as f64;
    needed.then(|| ([c[0] + line.intercept, c[1] + line.slope, c[2], c[3]], left.max(1e-9)))
}

/// A cubic between standardised variables as one between the raw ones, given each one's centre and spread.
pub fn in_raw_units(
    cubic: [f64; 4],
    [x_centre, x_spread]: [f64; 2],
    [y_centre, y_spread]: [f64; 2],
) -> [f64; 4] {
    // Horner's rule on polynomials: multiply by the standardised x, then add the next coefficient.
    let mut raw = cubic.iter().rev().fold([0.0; 4], |raw, c| {
        std::array::from_fn(|k| {
            (if k == 0 { c * y_spread * x_spread } else { raw[k - 1] } - x_centre * raw[k]) / x_spread
        })
    });
    raw[0] += y_centre;
    raw
}
