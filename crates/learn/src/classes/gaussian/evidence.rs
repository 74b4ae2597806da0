//! Type-II maximum likelihood: a kernel's marginal likelihood, maximised by BFGS.

use std::array::from_fn;

use sensemble_core::kernels::dot;
use sensemble_core::linalg::cholesky::{PANEL, Triangle};
use serde::{Deserialize, Serialize};

use super::{laplace::Posterior, training::TrainingSet};

/// How near the latent values come to the mode while searching, and in the end.
const ROUGH: f64 = 5e-3;
const FINE: f64 = 2e-8;
/// The search ends when it expects to gain less log likelihood than this.
const MIN_GAIN: f64 = 1e-2;

/// The squared exponential covariance, `variance * exp(-distance² / (2 length²))`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The variance of the latent function.
    pub variance: f64,
    /// The distance over which it changes.
    pub length: f64,
}

impl Kernel {
    /// The covariance at a squared distance. It never falls so low that products become subnormal and slow.
    pub(super) fn at(self, square: f64) -> f64 {
        self.variance * (square * (-0.5 / (self.length * self.length))).max(-60.0).exp()
    }
}

/// Some rows, and for each of some classes its side of every row.
pub struct Evidence {
    squares: Triangle,
    covariances: Triangle,
    slopes: Triangle,
    sides: Vec<(Vec<f64>, Posterior)>,
}

/// A kernel in the logs of its variance and length, and the inverse curvature of the likelihood there.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub logs: [f64; 2],
    pub inverse_hessian: [[f64; 2]; 2],
}

impl Estimate {
    pub fn new(kernel: Kernel) -> Self {
        // A longer kernel with more variance bends much the same, so the likelihood has a ridge.
        Self { logs: [kernel.variance.ln(), kernel.length.ln()], inverse_hessian: [[0.8, 0.2], [0.2, 0.15]] }
    }

    pub fn kernel(&self) -> Kernel {
        Kernel { variance: self.logs[0].exp(), length: self.logs[1].exp() }
    }
}

impl Evidence {
    /// For the chosen `rows` of `training`, each with its class, and each of `classes` against the rest.
    pub fn new(training: &TrainingSet, rows: &[(usize, usize)], classes: &[usize]) -> Self {
        let squares = training.squares_among(&rows.iter().map(|row| row.0).collect::<Vec<_>>());
        let side = |&class: &usize| {
            let sign = |row: &(usize, usize)| if row.1 == class { 1.0 } else { -1.0 };
            ((0..squares.size()).map(|at| rows.get(at).map_or(0.0, sign)).collect(), Posterior::default())
        };
        let sides = classes.iter().map(side).collect();
        Self { squares, covariances: Triangle::default(), slopes: Triangle::default(), sides }
    }

    fn set_kernel(&mut self, kernel: Kernel) {
        let squares = &self.squares;
        self.covariances.fill(squares.size(), |panel, row| squares.panel(panel)[row].map(|at| kernel.at(at)));
    }

    /// The posterior of each class, with its factor if `factors` is set, and the sum of their log likelihoods.
    pub fn posteriors(mut self, kernel: Kernel, factors: bool) -> (Vec<Posterior>, f64) {
        self.set_kernel(kernel);
        let mut total = 0.0;
        let fit = |(signs, mut posterior): (Vec<f64>, Posterior)| {
            total += posterior.fit(&self.covariances, &signs, if factors { FINE } else { ROUGH });
            posterior.finish(factors);
            posterior
        };
        (self.sides.into_iter().map(fit).collect(), total)
    }

    /// The log marginal likelihood, and its slopes in the logs of the variance and the length.
    fn assess(&mut self, kernel: Kernel, tolerance: f64) -> (f64, [f64; 2]) {
        self.set_kernel(kernel);
        let (squares, covariances, scale) = (&self.squares, &self.covariances, kernel.length.powi(-2));
        self.slopes.fill(squares.size(), |panel, row| {
            let (squares, covariances) = (&squares.panel(panel)[row], &covariances.panel(panel)[row]);
            from_fn::<_, PANEL, _>(|column| covariances[column] * squares[column] * scale)
        });
        self.sides.iter_mut().fold((0.0, [0.0; 2]), |(total, slopes), (signs, posterior)| {
            let value = posterior.fit(covariances, signs, tolerance);
            let gradient = posterior.gradient(covariances, [covariances, &self.slopes]);
            (total + value, from_fn(|k| slopes[k] + gradient[k]))
        })
    }

    /// As precisely as the posteriors are found.
    pub fn gradient(&mut self, kernel: Kernel) -> [f64; 2] {
        self.assess(kernel, FINE).1
    }

    /// Climbs from `best` by the BFGS method, with each log kept within its `bounds`.
    pub fn maximise(&mut self, mut best: Estimate, bounds: [[f64; 2]; 2]) -> Estimate {
        let confine = |logs: [f64; 2]| from_fn(|k| logs[k].clamp(bounds[k][0], bounds[k][1]));
        best.logs = confine(best.logs);
        let ((mut value, mut slopes), mut reach) = (self.assess(best.kernel(), ROUGH), 2.0);
        for _ in 0..40 {
            let mut step = best.inverse_hessian.map(|row| dot(&row, &slopes));
            // Against a bound, the other parameter moves alone.
            if let Some(held) = (0..2).find(|&k| best.logs[k] == bounds[k][usize::from(step[k] > 0.0)]) {
                let (free, inverse_hessian) = (1 - held, best.inverse_hessian);
                step[held] = 0.0;
                step[free] = slopes[free]
                    * (inverse_hessian[free][free]
                        - inverse_hessian[0][1].powi(2) / inverse_hessian[held][held]);
            }
            let shrink = (reach / step[0].hypot(step[1])).min(1.0);
            let next = Estimate { logs: confine(from_fn(|k| best.logs[k] + shrink * step[k])), ..best };
            let moved: [f64; 2] = from_fn(|k| next.logs[k] - best.logs[k]);
            if shrink * dot(&step, &slopes) < MIN_GAIN || moved == [0.0; 2] {
                break;
            }
            let (next_value, next_slopes) = self.assess(next.kernel(), ROUGH);
            let fall: [f64; 2] = from_fn(|k| slopes[k] - next_slopes[k]);
            best.inverse_hessian = updated(best.inverse_hessian, moved, fall);
            if next_value > value {
                (best.logs, value, slopes, reach) = (next.logs, next_value, next_slopes, 2.0);
            } else {
                reach = 0.5 * moved[0].hypot(moved[1]);
            }
        }
        best
    }
}

/// The inverse curvature, after the slopes were seen to `fall` over a move. Where they rose, steps get bolder.
fn updated(inverse_hessian: [[f64; 2]; 2], moved: [f64; 2], fall: [f64; 2]) -> [[f64; 2]; 2] {
    let (curvature, expected) = (dot(&moved, &fall), inverse_hessian.map(|row| dot(&row, &fall)));
    if curvature <= 1e-12 {
        return inverse_hessian.map(|row| row.map(|value| 2.0 * value));
    }
    let factor = 1.0 + dot(&fall, &expected) / curvature;
    let change =
        |i: usize, j: usize| factor * moved[i] * moved[j] - moved[i] * expected[j] - expected[i] * moved[j];
    from_fn(|i| from_fn(|j| inverse_hessian[i][j] + change(i, j) / curvature))
}
