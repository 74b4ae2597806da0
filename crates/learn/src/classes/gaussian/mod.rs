//! Gaussian process classification by Laplace's method.
//!
//! ```
//! use sensemble_learn::classes::{Batch, Samples, gaussian::GaussianProcess};
//!
//! let samples: Samples = (0..40).map(|step| ([f64::from(step)], usize::from(step >= 20))).collect();
//! let model = GaussianProcess::default().fit(&samples);
//! assert!(matches!(model.predict(&[30.0]).best(), Some((1, 0.7..))));
//! assert!(model.predict(&[500.0]).novel);
//! ```

mod evidence;
mod laplace;

mod training;

use sensemble_core::Random;
use sensemble_core::linalg::cholesky::{PANEL, Triangle};
use serde::{Deserialize, Serialize};

pub use self::evidence::Kernel;
use super::{refitted::Batch, samples::Samples};
use crate::learner::Opinion;
use evidence::{Estimate, Evidence};
use laplace::Posterior;
use training::TrainingSet;

/// The most rows kept from a stream: a fit costs their cube, and an answer their square.
const STREAM_ROWS: usize = 384;
/// The kernel is chosen on this many of the commonest classes, and with more of them an answer ignores the
/// doubt about the latent values. Both cost as much again for every class.
const TUNED_CLASSES: usize = 4;
const MAX_CLASSES_WITH_VARIANCE: usize = 32;
/// The search starts on a sample of at least this many rows, and goes on with three times as many.
const FIRST_ROWS: usize = 100;
/// A row is novel at this many times the distance that few rows are from their nearest neighbour.
const NOVEL: f64 = 1.5;

/// Where the kernel comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tuning {
    /// The one of greatest marginal likelihood.
    #[default]
    Optimised,
    /// The one given.
    Fixed(Kernel),
}

/// A Gaussian process for each class against the rest, all with one kernel. Two classes need only one.
///
/// The default gives each input its own unit, and optimises the kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GaussianProcess {
    tuning: Tuning,
    standardise: bool,
    training: TrainingSet,
    kernel: Kernel,
    /// The classes that have rows, commonest first, and the posteriors of those that need one.
    present: Vec<usize>,
    posteriors: Vec<Posterior>,
    log_likelihood: f64,
    /// The squared distance from every row beyond which a row is novel.
    novel_square: f64,
}

impl Default for GaussianProcess {
    fn default() -> Self {
        Self { standardise: true, ..Self::new(Tuning::Optimised) }
    }
}

impl GaussianProcess {
    /// For inputs that share one unit, such as principal components. Distances are taken as they are.
    pub fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            standardise: false,
            training: TrainingSet::default(),
            kernel: Kernel { variance: 1.0, length: 1.0 },
            present: Vec::new(),
            posteriors: Vec::new(),
            log_likelihood: 0.0,
            novel_square: f64::MAX,
        }
    }

    /// The kernel of the last fit.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The log marginal likelihood of the last fit. With more than two classes it is the sum of theirs.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The slopes of that likelihood in the logs of the kernel's variance and length, given the same `samples`.
    pub fn gradient(&self, samples: &Samples) -> [f64; 2] {
        Evidence::new(&self.training, &labelled(samples), self.modelled()).gradient(self.kernel)
    }

    fn modelled(&self) -> &[usize] {
        &self.present[..if self.present.len() > 2 { self.present.len() } else { self.present.len() / 2 }]
    }

    /// With no `start`, searches on ever larger samples, so that few steps are taken at the full cost.
    fn optimise(&self, rows: &[(usize, usize)], usual: f64, start: Option<Kernel>) -> (Kernel, Evidence) {
        let classes = &self.modelled()[..self.modelled().len().min(TUNED_CLASSES)];
        let bounds = [[1e-2, 1e5], [0.01 * usual, 100.0 * usual]].map(|bounds| bounds.map(f64::ln));
        let mut estimate = Estimate::new(start.unwrap_or(Kernel { variance: 10.0, length: 0.7 * usual }));
        let (mut shuffled, mut random) = (rows.to_vec(), Random::new(0));
        (1..rows.len()).for_each(|row| shuffled.swap(row, random.below(row + 1)));
        for thinning in (1..=(rows.len() / FIRST_ROWS).max(1).ilog(3)).rev().filter(|_| start.is_none()) {
            let sample = &shuffled[..rows.len() / 3usize.pow(thinning)];
            estimate = Evidence::new(&self.training, sample, classes).maximise(estimate, bounds);
            // A sample too small to show the pattern ends where the likelihood is flat, and is no guide.
            if estimate.kernel().variance < 1.0 {
                estimate = Estimate::new(Kernel { variance: 10.0, length: 0.3 * usual });
            }
            estimate.inverse_hessian = estimate.inverse_hessian.map(|row| row.map(|value| 0.5 * value));
        }
        let mut evidence = Evidence::new(&self.training, rows, classes);
        let kernel = evidence.maximise(estimate, bounds).kernel();
        if classes != self.modelled() {
            evidence = Evidence::new(&self.training, rows, self.modelled());
        }
        (kernel, evidence)
    }
}

fn labelled(samples: &Samples) -> Vec<(usize, usize)> {
    (0..samples.len()).map(|row| (row, samples.class(row))).collect()
}

/// The bytes of a model without its factors.
fn min_bytes(rows: usize, width: usize, classes: usize) -> usize {
    8 * (rows + 3) * width + classes * (size_of::<Posterior>() + 8 + 8 * rows.next_multiple_of(PANEL))
}

impl Batch for GaussianProcess {
    fn capacity(memory: usize, width: usize, classes: usize) -> usize {
        let fits =
            |&rows: &usize| min_bytes(rows, width, classes) + Triangle::bytes(rows) + 8 * rows <= memory;
        (PANEL..=STREAM_ROWS).rev().step_by(PANEL).find(fits).unwrap_or(PANEL)
    }

    fn refit_interval(classes: usize) -> f64 {
        (classes as f64 / 16.0).max(1.0)
    }

    fn refit(&mut self, samples: &Samples, memory: usize) {
        // The last kernel is a good start if it was found on as many rows, and saw a pattern in them.
        let warm = self.training.rows == samples.len() && self.kernel.variance > 1.0;
        let (counts, rows) = (samples.counts(), labelled(samples));
        self.present = (0..counts.len()).filter(|&class| counts[class] > 0).collect();
        self.present.sort_by_key(|&class| std::cmp::Reverse(counts[class]));
        self.training = TrainingSet::new(samples, self.standardise);
        if samples.is_empty() {
            return self.posteriors.clear();
        }
        let (usual, isolated) = self.training.typical_squares();
        let (kernel, evidence) = match self.tuning {
            Tuning::Fixed(kernel) => (kernel, Evidence::new(&self.training, &rows, self.modelled())),
            Tuning::Optimised => self.optimise(&rows, usual.sqrt(), warm.then_some(self.kernel)),
        };
        let classes = self.modelled().len();
        let factors = classes * (Triangle::bytes(rows.len()) + 8 * rows.len().next_multiple_of(PANEL));
        let room = min_bytes(rows.len(), samples.width(), self.present.len()) + factors <= memory;
        (self.posteriors, self.log_likelihood) =
            evidence.posteriors(kernel, room && classes <= MAX_CLASSES_WITH_VARIANCE);
        (self.kernel, self.novel_square) = (kernel, (NOVEL * NOVEL * isolated).min(f64::MAX));
    }

    fn predict(&self, inputs: &[f64]) -> Opinion {
        let mut covariances = self.training.squares_from(inputs);
        let novel = !covariances.is_empty() && covariances.iter().all(|&square| square > self.novel_square);
        covariances.iter_mut().for_each(|square| *square = self.kernel.at(*square));
        covariances.resize(covariances.len().next_multiple_of(PANEL), 0.0);
        let mut probabilities = vec![0.0; self.present.iter().max().map_or(0, |class| class + 1)];
        for (&class, posterior) in self.present.iter().zip(&self.posteriors) {
            probabilities[class] =
                posterior.probability(&covariances, self.kernel.variance).clamp(1e-12, 1.0);
        }
        let total: f64 = probabilities.iter().sum();
        match self.present.get(self.posteriors.len()) {
            Some(&other) => probabilities[other] = 1.0 - total,
            None => probabilities.iter_mut().for_each(|probability| *probability /= total),
        }
        Opinion { probabilities, novel }
    }

    fn footprint(&self) -> usize {
        let posteriors = self.posteriors.iter().map(Posterior::footprint).sum::<usize>();
        self.training.footprint() + size_of_val(&self.present[..]) + posteriors
    }
}
