//! Searches one channel's residuals for faults.

use std::ops::Range;

use sensemble_core::{kernels, stats::Sample};

use super::{detect::Comparison, spikes::spikes, track::Track};
use crate::network::{
    Flag,
    estimate::Shape,
    faults::{ENOUGH, FlatRun, SETTLING, Standing, Symptom, support},
};

/// A stretch of faulty readings.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rows: Range<usize>,
    pub symptom: Symptom,
    /// The row at which the evidence was enough.
    pub detected: usize,
    /// The mean error, in tolerances.
    pub severity: f32,
    pub flag: Flag,
}

impl Finding {
    pub fn overlap(&self, other: &Self) -> Range<usize> {
        self.rows.start.max(other.rows.start)..self.rows.end.min(other.rows.end)
    }
}

/// All findings in order, none overlapping.
pub fn scan(track: &Track, comparison: &Comparison) -> Vec<Finding> {
    if track.profile.shape != Shape::Level {
        return Vec::new();
    }
    let mut candidates = stuck(track, comparison);
    if track.standing != Standing::Alone {
        let mut residuals = comparison.residuals.clone();
        candidates.iter().for_each(|finding| residuals[finding.rows.clone()].fill(f32::NAN));
        let mut gradual = departures(track, comparison, &residuals);
        gradual.extend(roughness(track, comparison, &residuals));
        let weight = |finding: &Finding| (finding.severity.min(4.0) - 1.0) * finding.rows.len() as f32;
        gradual.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        candidates.extend(gradual);
    }
    candidates.extend(spikes(track, comparison));

    // An earlier candidate explains its rows better; a later one keeps only a large part that sticks out.
    let mut findings: Vec<Finding> = Vec::new();
    for mut candidate in candidates {
        let whole = candidate.rows.len();
        for kept in &findings {
            if !candidate.overlap(kept).is_empty() {
                let (before, after) =
                    (candidate.rows.start..kept.rows.start, kept.rows.end..candidate.rows.end);
                candidate.rows = if before.len() > after.len() { before } else { after };
            }
        }
        if 2 * candidate.rows.len() > whole {
            candidate.detected = candidate.detected.clamp(candidate.rows.start, candidate.rows.end - 1);
            findings.push(candidate);
        }
    }
    findings.sort_by_key(|finding| finding.rows.start);
    findings
}

fn stuck(track: &Track, comparison: &Comparison) -> Vec<Finding> {
    let judge = |(rows, run): &(Range<usize>, FlatRun)| {
        let expected = Sample::of(&comparison.expected[rows.clone()], 256);
        let run = FlatRun { expected: [0.0, 1.0].map(|share| expected.quantile(share) as f32), ..*run };
        let norms = (track.standing != Standing::Alone).then_some(&comparison.norms);
        let flag = track.habit.judge(&run, &track.profile, norms)?;
        let mut present = rows.clone().filter(|&row| !track.readings[row].is_nan());
        let detected = present.nth(track.habit.limit(run.value, &track.profile) as usize - 1)?;
        Some(Finding { rows: rows.clone(), symptom: Symptom::Flat, detected, severity: f32::MAX, flag })
    };
    track.flat_runs.iter().filter_map(judge).collect()
}

/// The stretches whose evidence adds up to enough, each with the row at which it did.
fn stretches(evidence: &[f32]) -> Vec<(Range<usize>, usize)> {
    let (mut found, mut start) = (Vec::new(), 0);
    // Most channels have no eight steps that speak for a fault on balance, or only a few.
    let mut promising = evidence.chunks(8).enumerate().filter(|(_, steps)| steps.iter().sum::<f32>() > 0.0);
    while let Some((block, _)) = promising.find(|(block, _)| 8 * block + 8 > start) {
        start = start.max((8 * block).saturating_sub(8));
        while start < evidence.len().min(8 * block + 8) {
            let (mut sum, mut peak, mut end, mut detected, mut row) = (0.0, 0.0, start, None, start);
            while row < evidence.len() && (row == start || sum > (peak - ENOUGH).max(0.0)) {
                sum += evidence[row];
                if sum > peak {
                    (peak, end) = (sum, row + 1);
                    detected = detected.or((sum >= ENOUGH).then_some(row));
                }
                row += 1;
            }
            found.extend(detected.map(|detected| (start..end, detected)));
            start = if detected.is_some() { end } else { row };
        }
    }
    found
}

fn departures(track: &Track, comparison: &Comparison, residuals: &[f32]) -> Vec<Finding> {
    let norms = comparison.norms;
    let mut ratios = kernels::zip3(&comparison.unrest, &comparison.expected, residuals, move |u, e, r| {
        norms.tolerance(u, e, r)
    });
    // Absent peers are only guessed at, and the last sensor left must not be doubted for differing from guesses.
    kernels::update(&mut ratios, &comparison.blind, |tolerance, blind| {
        tolerance + blind * blind / (1.1 - blind)
    });
    kernels::update(&mut ratios, residuals, move |tolerance, residual| residual / tolerance);
    let mut findings = Vec::new();
    for (symptom, sign) in [(Symptom::High, 1.0), (Symptom::Low, -1.0)] {
        for (mut rows, detected) in stretches(&kernels::map(&ratios, move |ratio| support(sign * ratio))) {
            let errors = kernels::map(&residuals[rows.clone()], move |residual| sign * residual);
            let kept = sharpened(&errors);
            rows = rows.start + kept.start..rows.start + kept.end;
            let severity = kernels::mean_size(&ratios[rows.clone()], 20.0);
            // The world drifts apart and back smoothly; a fault begins or ends with a step.
            let step = |row: usize| {
                let side = |rows: Range<usize>| kernels::mean(&residuals[rows]);
                side(row..(row + 3).min(residuals.len())) - side(row.saturating_sub(3)..row)
            };
            let size = kernels::mean(&errors[kept]);
            let edges = [sign * step(rows.start), -sign * step(rows.end)]
                .map(|step| if step.is_nan() { 1.0 } else { step / size });
            let (sharper, blunter) = (edges[0].max(edges[1]), edges[0].min(edges[1]));
            if severity + (sharper + 0.5 * blunter).min(1.5) < 2.5 {
                continue;
            }
            // A drift has one sharp edge, of twice its mean size. What lasts very long may be the process itself.
            let fault_like = (blunter >= 0.6 || sharper >= 1.2) && (24..=2 * SETTLING).contains(&rows.len());
            let proven = comparison.vouches(track, &rows) && severity >= 2.5 && (fault_like || size > 3.0);
            let flag = if proven { Flag::Failed } else { Flag::Suspect };
            findings.push(Finding { rows, symptom, detected, severity, flag });
        }
    }
    findings
}

/// Trims the ends at which the error is far below its size just inside: they were swept along by chance.
fn sharpened(errors: &[f32]) -> Range<usize> {
    let trimmed = |errors: &mut dyn Iterator<Item = f32>, length: usize| {
        let near: Vec<f32> = errors.take((length / 3).min(96)).collect();
        let half = 0.5 * Sample::of(&near, 96).median() as f32;
        let gains = near.iter().scan(0.0, |sum, &error| {
            *sum += if error.is_nan() { 0.0 } else { half - error };
            Some(*sum)
        });
        (1..).zip(gains).fold((0, 0.0), |best, cut| if cut.1 > best.1 { cut } else { best }).0
    };
    let length = errors.len();
    trimmed(&mut errors.iter().copied(), length)..length - trimmed(&mut errors.iter().rev().copied(), length)
}

fn roughness(track: &Track, comparison: &Comparison, residuals: &[f32]) -> Vec<Finding> {
    let norms = comparison.norms;
    let change = |values: &[f32]| kernels::zip(values, &values[1..], move |a, b| (b - a).abs());
    let mut ratios = change(residuals);
    kernels::update(
        &mut ratios,
        &change(&track.scores),
        move |residual, own| if own < residual { own } else { residual },
    );
    let tolerances = kernels::zip3(&comparison.unrest, &comparison.expected, residuals, move |u, e, r| {
        norms.step_tolerance(u, e, r)
    });
    kernels::update(&mut ratios, &tolerances[1..], move |roughness, tolerance| roughness / tolerance);
    let finding = |(changes, detected): (Range<usize>, usize)| {
        let (ratios, rows) = (&ratios[changes.clone()], changes.start + 1..changes.end);
        // Noise forgets itself from one step to the next, and the world does not.
        let memory = kernels::correlation(&residuals[rows.clone()], &residuals[rows.start + 1..rows.end]).0;
        let severity = kernels::mean_size(ratios, 20.0);
        let proven = comparison.vouches(track, &rows) && severity >= 2.5 && rows.len() >= 48;
        let flag = if proven { Flag::Failed } else { Flag::Suspect };
        (memory < 0.55).then_some(Finding { rows, symptom: Symptom::Rough, detected, severity, flag })
    };
    stretches(&kernels::map(&ratios, support)).into_iter().filter_map(finding).collect()
}
