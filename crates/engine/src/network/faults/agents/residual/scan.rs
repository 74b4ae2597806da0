//! The residual test in hindsight: a window's departures and noise, each seen whole.

use std::ops::Range;

use sensemble_core::{kernels, stats::Sample};

use super::{Norms, Standing, evidence, increment, jumps};
use crate::network::faults::{Finding, POLICY, Test};

/// Peers can prove a fault while less than this share of their testimony is absent.
const MOSTLY_BLIND: f32 = 0.6;
/// An edge is measured over this many readings on each side, and the ends are trimmed within this many.
const EDGE: usize = 3;
const TRIMMED: usize = 96;
/// Departures are compared by their means over so many steps, and count in full from this length on.
const SPELL: usize = 12;
const LASTING: f32 = 100.0;
/// A sound channel's largest departures are at most this many times its large ones.
const TAIL: f64 = 3.0;
/// An edge is sharp if it is this share of the departure's size.
const SHARP_EDGE: f32 = 0.6;
/// A shorter departure or noise is proved only by its size: this many scores.
const SHORTEST_PROOF: usize = 24;
const OBVIOUS: f32 = 3.0;
/// Noise forgets itself from one step to the next: its autocorrelation is below this.
const WHITE: f32 = 0.55;

/// One channel beside what its peers expect, over a window.
pub struct Residuals<'a> {
    pub scores: &'a [f32],
    pub expected: &'a [f32],
    pub residuals: &'a [f32],
    /// How far off the peers are themselves, and the share of their testimony that is absent.
    pub unrest: &'a [f32],
    pub blind: &'a [f32],
    pub norms: Norms,
    pub standing: Standing,
    /// The sensor's resolution, as a score.
    pub resolution: f32,
}

impl Residuals<'_> {
    /// The lasting findings, the better explanations first, and then the spikes if it is asked `with_spikes`.
    pub fn scan(&self, with_spikes: bool) -> Vec<Finding> {
        let mut findings = self.departures();
        findings.extend(self.noise());
        let weight =
            |finding: &Finding| finding.evidence.strength.min(POLICY.severe) * finding.rows.len() as f32;
        findings.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        findings.extend(if with_spikes { jumps::scan(self) } else { Vec::new() });
        findings
    }

    /// Whether close peers were there during `rows`, and so can prove those readings wrong.
    pub(super) fn are_vouched(&self, rows: &Range<usize>) -> bool {
        self.standing == Standing::Vouched && kernels::mean(&self.blind[rows.clone()]) < MOSTLY_BLIND
    }

    fn departures(&self) -> Vec<Finding> {
        let (norms, residuals) = (self.norms, self.residuals);
        let mut ratios =
            kernels::zip3(self.unrest, self.expected, residuals, move |u, e, r| norms.tolerance(u, e, r));
        // Absent peers are only guessed at, and the last sensor left must not be doubted for differing from guesses.
        kernels::update(&mut ratios, self.blind, |tolerance, blind| {
            tolerance + blind * blind / (1.1 - blind)
        });
        kernels::update(&mut ratios, residuals, move |tolerance, residual| residual / tolerance);
        let mut findings = Vec::new();
        for sign in [1.0, -1.0] {
            for (rows, detected) in stretches(&kernels::map(&ratios, move |ratio| increment(sign * ratio))) {
                let kept =
                    sharpened(&kernels::map(&residuals[rows.clone()], move |residual| sign * residual));
                let rows = rows.start + kept.start..rows.start + kept.end;
                let finding =
                    self.departure(rows.clone(), kernels::mean_size(&ratios[rows.clone()], POLICY.gross));
                findings.extend(finding.map(|finding| Finding { detected, ..finding }.over(rows)));
            }
        }
        findings
    }

    /// The world drifts apart and back smoothly, while a fault begins or ends with a step.
    fn departure(&self, rows: Range<usize>, severity: f32) -> Option<Finding> {
        let (residuals, size) = (self.residuals, kernels::mean(&self.residuals[rows.clone()]));
        let step = |row: usize| {
            let side = |rows: Range<usize>| kernels::mean(&residuals[rows]);
            side(row..(row + EDGE).min(residuals.len())) - side(row.saturating_sub(EDGE)..row)
        };
        let edges = [step(rows.start), -step(rows.end)].map(|step| step / size);
        // An edge that cannot be seen counts as sharp, unless the departure outlasts the window.
        let outlasts =
            rows.len() > POLICY.settling && (rows.start < EDGE || rows.end + EDGE > residuals.len());
        let sharp = edges.iter().filter(|&&edge| edge >= SHARP_EDGE || (edge.is_nan() && !outlasts)).count();
        // Of those, only a drift that begins here is ours. The level shift test sees the whole record.
        if outlasts && (sharp > 0 || rows.start < EDGE) {
            return None;
        }
        let least = [POLICY.smooth_departure, POLICY.sharp_departure, POLICY.boxed_departure][sharp];
        let rarity = self.rarity(&rows, size) / least;
        let is_evident = (sharp > 0 && rows.len() >= SHORTEST_PROOF) || size.abs() > OBVIOUS;
        let mut evidence = evidence(Test::Residual, severity, is_evident && self.are_vouched(&rows));
        evidence.strength = evidence.strength.min(rarity);
        Some(Finding::new(rows, evidence))
    }

    /// How far a departure of this `size` stands out from the channel's others. A leaf that is wet when its
    /// neighbours are dry parts from them again and again.
    fn rarity(&self, rows: &Range<usize>, size: f32) -> f32 {
        let others =
            self.residuals[..rows.start].chunks(SPELL).chain(self.residuals[rows.end..].chunks(SPELL));
        let sizes = Sample::new(others.map(|spell| kernels::mean(spell).abs().into()));
        // The very largest may be faults too.
        let large = sizes.quantile(0.98).min(TAIL * sizes.quantile(0.9)) as f32;
        let length = rows.len() as f32 / LASTING;
        size.abs() / large
            * length.min(2.0).sqrt()
            * (rows.len() as f32 / (2 * SHORTEST_PROOF) as f32).min(1.0)
    }

    fn noise(&self) -> Vec<Finding> {
        let (norms, residuals) = (self.norms, self.residuals);
        let change = |values: &[f32]| kernels::zip(values, &values[1..], move |a, b| (b - a).abs());
        let mut ratios = change(residuals);
        kernels::update(
            &mut ratios,
            &change(self.scores),
            |residual, own| if own < residual { own } else { residual },
        );
        let tolerances = kernels::zip3(self.unrest, self.expected, residuals, move |u, e, r| {
            norms.step_tolerance(u, e, r)
        });
        kernels::update(&mut ratios, &tolerances[1..], move |roughness, tolerance| roughness / tolerance);
        let finding = |(changes, detected): (Range<usize>, usize)| {
            let (severity, rows) =
                (kernels::mean_size(&ratios[changes.clone()], POLICY.gross), changes.start + 1..changes.end);
            let memory =
                kernels::correlation(&residuals[rows.clone()], &residuals[rows.start + 1..rows.end]).0;
            let conclusive = self.are_vouched(&rows) && rows.len() >= 2 * SHORTEST_PROOF;
            let finding = Finding {
                detected,
                ..Finding::new(rows.clone(), evidence(Test::Noise, severity, conclusive))
            };
            (memory < WHITE && rows.len() >= POLICY.shortest_noise).then(|| finding.over(rows))
        };
        stretches(&kernels::map(&ratios, increment)).into_iter().filter_map(finding).collect()
    }
}

/// Trims the ends at which the error is far below its size just inside: they were swept along by chance.
fn sharpened(errors: &[f32]) -> Range<usize> {
    let trimmed = |errors: &mut dyn Iterator<Item = f32>, length: usize| {
        let near: Vec<f32> = errors.take((length / 3).min(TRIMMED)).collect();
        let half = 0.5 * Sample::of(&near, TRIMMED).median() as f32;
        let gains = near.iter().scan(0.0, |sum, &error| {
            *sum += if error.is_nan() { 0.0 } else { half - error };
            Some(*sum)
        });
        (1..).zip(gains).fold((0, 0.0), |best, cut| if cut.1 > best.1 { cut } else { best }).0
    };
    let length = errors.len();
    trimmed(&mut errors.iter().copied(), length)..length - trimmed(&mut errors.iter().rev().copied(), length)
}

/// The stretches over which `increments` add up to the decision threshold, each with the row at which they did.
fn stretches(increments: &[f32]) -> Vec<(Range<usize>, usize)> {
    const BLOCK: usize = 8;
    let (mut found, mut start, threshold) = (Vec::new(), 0, POLICY.decision_threshold);
    // Most channels have no block of steps that speaks for a fault on balance, or only a few.
    let mut promising =
        increments.chunks(BLOCK).enumerate().filter(|(_, steps)| steps.iter().sum::<f32>() > 0.0);
    while let Some((block, _)) = promising.find(|(block, _)| BLOCK * (block + 1) > start) {
        start = start.max(BLOCK * block.saturating_sub(1));
        while start < increments.len().min(BLOCK * (block + 1)) {
            let (mut sum, mut peak, mut end, mut detected, mut row) = (0.0, 0.0, start, None, start);
            while row < increments.len() && (row == start || sum > (peak - threshold).max(0.0)) {
                sum += increments[row];
                if sum > peak {
                    (peak, end) = (sum, row + 1);
                    detected = detected.or((sum >= threshold).then_some(row));
                }
                row += 1;
            }
            found.extend(detected.map(|detected| (start..end, detected)));
            start = if detected.is_some() { end } else { row };
        }
    }
    found
}
