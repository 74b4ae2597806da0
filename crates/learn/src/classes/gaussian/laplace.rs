//! Laplace's approximation for one class against the rest, with the logistic likelihood.
//!
//! With covariances `K` and the likelihood's curvature `W` at the mode, everything goes through the factor of
//! `B = I + W½ K W½`, which is well conditioned however singular `K` is.

use std::{array::from_fn, f64::consts::SQRT_2};

use sensemble_core::kernels::dot;
use sensemble_core::linalg::cholesky::{PANEL, Triangle};
use sensemble_core::packed;
use serde::{Deserialize, Serialize};

/// The logistic function as a mixture of normal distributions, to 5e-5: each one's share and steepness.
const MIXTURE: [(f64, f64); 3] =
    [(0.252_201_6, 0.907_930_8), (0.585_225, 0.577_787_3), (0.162_573_4, 0.364_037_7)];

/// What is believed of the latent function at the rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Posterior {
    /// The mode is `K` times these.
    #[serde(with = "packed")]
    weights: Vec<f64>,
    /// The mode, and `W½` there.
    #[serde(with = "packed")]
    mode: Vec<f64>,
    #[serde(with = "packed")]
    roots: Vec<f64>,
    /// The factor of `B`, unless there was no room for it.
    factor: Triangle,
}

fn logistic(latent: f64) -> f64 {
    1.0 / (1.0 + (-latent).exp())
}

fn zip(a: &[f64], b: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

/// The log of prior times likelihood, but for a constant.
fn log_posterior(weights: &[f64], latent: &[f64], signs: &[f64]) -> f64 {
    let loss = |margin: f64| (-margin.abs()).exp().ln_1p() - margin.min(0.0);
    -0.5 * dot(weights, latent)
        - zip(latent, signs, |f, sign| sign.abs() * loss(sign * f)).iter().sum::<f64>()
}

impl Posterior {
    /// Finds the mode by Newton's method, starting near the last one, until the latent values would move by
    /// less than `tolerance`. `signs` are 1 for the class, -1 for the rest and 0 for padding. Returns the log
    /// marginal likelihood.
    pub fn fit(&mut self, covariances: &Triangle, signs: &[f64], tolerance: f64) -> f64 {
        // The first step is taken from the last mode, which need not be `K` times any weights that are known.
        self.mode.resize(signs.len(), 0.0);
        let zeros = vec![0.0; signs.len()];
        let mut reached = log_posterior(&zeros, &zeros, signs);
        self.weights.clone_from(&zeros);
        let (mut refresh, mut last_move) = (true, f64::INFINITY);
        for round in 0..200 {
            if refresh {
                self.linearise(covariances, signs);
            }
            let (mut weights, mut latent) = self.newton(covariances, signs);
            let moved =
                latent.iter().zip(&self.mode).fold(0.0, |most, (new, old)| (new - old).abs().max(most));
            if round == 0 {
                self.mode.clone_from(&zeros);
            } else if refresh && moved < tolerance {
                break;
            }
            let floor = reached - 1e-9 * reached.abs();
            reached = log_posterior(&weights, &latent, signs);
            for _ in 0..30 {
                if reached >= floor {
                    break;
                }
                weights = zip(&weights, &self.weights, f64::midpoint);
                latent = zip(&latent, &self.mode, f64::midpoint);
                reached = log_posterior(&weights, &latent, signs);
            }
            (self.weights, self.mode) = (weights, latent);
            // A step with the old factor costs far less, and serves for as long as the steps shrink quickly.
            refresh = moved < 2.0 * tolerance || moved > 2.0 || (!refresh && moved > 0.4 * last_move);
            last_move = moved;
        }
        reached - self.factor.diagonal().map(f64::ln).sum::<f64>()
    }

    fn linearise(&mut self, covariances: &Triangle, signs: &[f64]) {
        self.roots =
            zip(&self.mode, signs, |f, sign| sign.abs() * 0.5 / (0.5 * f.clamp(-100.0, 100.0)).cosh());
        let roots = &self.roots;
        self.factor.fill(signs.len(), |panel, row| {
            let (strip, columns) = (&covariances.panel(panel)[row], &roots[PANEL * panel..][..PANEL]);
            let mut strip: [f64; PANEL] = from_fn(|column| roots[row] * strip[column] * columns[column]);
            if row / PANEL == panel {
                strip[row % PANEL] += 1.0;
            }
            strip
        });
        self.factor.factorise();
    }

    /// The weights and latent values at the top of the quadratic approximation about the mode.
    fn newton(&self, covariances: &Triangle, signs: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let slopes = zip(&self.mode, signs, |f, sign| sign * logistic(-sign * f));
        let pull = zip(&zip(&self.roots, &self.mode, |root, f| root * root * f), &slopes, |a, b| a + b);
        let weights = zip(&pull, &self.damp(&covariances.times(&pull)), |a, b| a - b);
        let latent = covariances.times(&weights);
        (weights, latent)
    }

    /// `W½ B⁻¹ W½` times `vector`.
    fn damp(&self, vector: &[f64]) -> Vec<f64> {
        let mut solved = zip(vector, &self.roots, |a, b| a * b);
        self.factor.forward(&mut solved);
        self.factor.backward(&mut solved);
        zip(&solved, &self.roots, |a, b| a * b)
    }

    /// The slopes of the log marginal likelihood, given those of the covariances. This uses up the factor.
    pub fn gradient(&mut self, covariances: &Triangle, changes: [&Triangle; 2]) -> [f64; 2] {
        let pushes = changes.map(|change| change.times(&self.weights));
        let moves =
            pushes.each_ref().map(|push| zip(push, &covariances.times(&self.damp(push)), |a, b| a - b));
        self.factor.invert();
        let inverse = &self.factor;
        // How the determinant's term changes as the mode moves.
        let diagonal: Vec<f64> = inverse.diagonal().collect();
        let skews = zip(&diagonal, &self.mode, |inverse, f| (1.0 - inverse) * (logistic(f) - 0.5));
        from_fn(|parameter| {
            let mut trace = 0.0;
            for (panel, columns) in self.roots.chunks(PANEL).enumerate() {
                for (row, (a, b)) in
                    inverse.panel(panel).iter().zip(changes[parameter].panel(panel)).enumerate()
                {
                    let both: [f64; PANEL] = from_fn(|column| a[column] * b[column]);
                    trace +=
                        if row / PANEL == panel { 1.0 } else { 2.0 } * self.roots[row] * dot(&both, columns);
                }
            }
            0.5 * (dot(&self.weights, &pushes[parameter]) - trace) + dot(&skews, &moves[parameter])
        })
    }

    /// Drops what only the fit needs, and the factor too unless `factor` is set.
    pub fn finish(&mut self, factor: bool) {
        self.mode = Vec::new();
        if !factor {
            (self.roots, self.factor) = Default::default();
        }
    }

    /// The probability of the class, at a row that has these `covariances` with the fitted ones and this
    /// `variance` of its own. With no factor the latent value is taken as certain.
    pub fn probability(&self, covariances: &[f64], variance: f64) -> f64 {
        let mean = dot(covariances, &self.weights);
        if self.roots.is_empty() {
            return logistic(mean);
        }
        let mut known = zip(covariances, &self.roots, |a, b| a * b);
        self.factor.forward(&mut known);
        let variance = (variance - dot(&known, &known)).max(0.0);
        let normal = |steepness: f64| steepness * mean / (1.0 + steepness * steepness * variance).sqrt();
        MIXTURE.iter().map(|&(share, steepness)| share * 0.5 * libm::erfc(-normal(steepness) / SQRT_2)).sum()
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + 8 * (self.weights.len() + self.roots.len()) + Triangle::bytes(self.factor.size())
    }
}
