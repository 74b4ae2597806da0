//! Screening: the tests that need nothing but the channel's own record, over the whole of it.

use std::ops::Range;

use sensemble_core::{Channel, stats::Sample};

use super::{
    Baseline, Finding, Nature, POLICY, Run, Stretch, Trust,
    agents::{
        attenuated_signal, excursion,
        flat_line::{self, FlatLine},
        gross_range::{self, Possible},
        noise, spike, straight_line,
    },
    process, resolve,
};
use crate::network::Flag;

/// How many runs a whole record's baseline is taken from.
const SAMPLE: usize = 1024;

/// What one channel's own record says.
#[derive(Default)]
pub struct Screened {
    pub baseline: Option<Baseline>,
    /// They may overlap, and may be too weak for a flag.
    pub findings: Vec<Finding>,
    /// The long runs, in order, each with the values before and in it. Other channels have a say on these.
    pub flat_lines: Vec<(Range<usize>, FlatLine, [f64; 2])>,
}

impl Screened {
    /// A day has `per_day` steps, or none.
    pub fn new(readings: &[f64], nature: &Nature, per_day: f32) -> Self {
        let runs = Run::encode(readings);
        let mut screened = Self::gross(&runs, nature, per_day, SAMPLE);
        let long = (0..runs.len()).filter(|&at| runs[at].count >= POLICY.shortest_flat && !nature.is_control);
        let stretches = long.map(|at| Stretch::of(&runs, at..at + 1));
        let Some(baseline) = &screened.baseline else {
            let finding =
                |s: Stretch| Finding::growing(s.rows(), flat_line::never_moved(s.readings(), nature));
            screened.findings.extend(stretches.map(finding));
            return screened;
        };
        let ends = runs
            .iter()
            .filter(|run| run.count >= POLICY.shortest_flat && baseline.end_at(run.value).is_some());
        let held = Sample::new(ends.map(|run| run.value));
        let measure = |stretch: Stretch| {
            let value = stretch.first().value;
            let is_recurring =
                held.values().get(held.values().partition_point(|&held| held < value) + 1) == Some(&value);
            (
                stretch.rows(),
                FlatLine::of(stretch, is_recurring, baseline, nature),
                [stretch.sides()[0].unwrap_or(value), value],
            )
        };
        if !baseline.is_monotonic {
            screened.flat_lines = stretches.map(measure).collect();
        }
        screened.findings.extend(noise::scan(&runs, baseline, nature));
        if baseline.may_bend(nature) {
            screened.findings.extend(straight_line::scan(&runs, baseline));
        }
        screened
    }

    fn gross(runs: &[Run], nature: &Nature, per_day: f32, sample: usize) -> Self {
        let baseline = if nature.is_control { None } else { Baseline::of(runs, nature, per_day, sample) };
        let possible = baseline.map_or_else(|| Possible::new(nature, f64::NAN), |baseline| baseline.possible);
        let mut findings = gross_range::scan(runs, &possible, nature);
        if let Some(baseline) = baseline.as_ref().filter(|_| !nature.is_direction) {
            findings.extend(excursion::scan(runs, baseline, nature));
            findings.extend(spike::scan(runs, baseline, nature));
            if !baseline.is_bursty {
                findings.extend(attenuated_signal::scan(runs, baseline, nature));
            }
            process::excuse_recurrences(&mut findings, nature);
        }
        Self { baseline, findings, flat_lines: Vec::new() }
    }
}

/// The stretches of one channel's `readings` that fail without any peer: impossible values, spikes and far
/// excursions. They are in order, and take time in proportion to the readings. NaN is missing.
pub fn gross_errors(channel: &Channel, readings: &[f64]) -> Vec<Range<usize>> {
    let (trust, runs) = (Trust::default(), Run::encode(readings));
    let findings = Screened::gross(&runs, &Nature::of(channel), 0.0, SAMPLE / 4).findings;
    let failed = resolve(&findings, &trust).into_iter().filter(|piece| piece.1 == Flag::Failed);
    failed.map(|piece| piece.0).collect()
}
