//! What the summary and the report remember of the blocks that pass, in bounded memory.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sensemble_engine::{
    Block, Outcome, Time,
    network::{CheckedChannel, Episode, Flag, SelfTest},
    rows_within,
    targets::{Answer, Prediction, Regimes},
};
use sensemble_pipeline::rows::half_width;
use sensemble_report::{Point, Sample, Trace};

use super::{
    Explained, RecentUpsets, Tally,
    close_up::{close_up, points},
    course::Course,
    faults::{Faults, Listed},
    spacing::Spacing,
};

/// The least context on each side of a fault's close-up, in steps.
const CONTEXT: i64 = 36;

#[derive(Default)]
pub(super) struct Record {
    step: i64,
    /// The first and last step.
    pub span: Option<(Time, Time)>,
    pub steps: u64,
    /// Steps that the state had learned already.
    pub skipped: u64,
    /// Labels in those steps that it was still waiting for.
    pub late_labels: u64,
    /// Steps that it had passed with other readings, and that the results have again.
    pub revised: u64,
    /// Steps at the end, long after the rest, that the state does not keep.
    pub strays: u64,
    pub self_tests: Vec<SelfTest>,
    /// For each step asked about, each target's explanation.
    pub explained: Vec<Vec<Option<Explained>>>,
    pub explained_last: Vec<Option<Explained>>,
    /// Of each target, after the last step.
    pub regimes: Vec<Option<Regimes<String>>>,
    pub tallies: Vec<Tally>,
    pub spacings: Vec<Spacing>,
    pub traces: Vec<Trace>,
    pub forecasts: Vec<Forecast>,
    pub faults: Faults,
    pub upsets: RecentUpsets,
    /// The members and weights of each fused series, by its first member.
    pub fused: BTreeMap<usize, Vec<(usize, f64)>>,
}

/// One target's predictions beside the truth.
pub(super) struct Forecast {
    channel: usize,
    pub trace: Trace,
    /// Pairs of label and prediction.
    pub scatter: Sample,
    /// For classes, instead of those two.
    pub course: Course,
}

impl Forecast {
    fn take(&mut self, times: &[Time], labels: &[f64], answers: &[Answer]) {
        if answers.first().and_then(Answer::number).is_none() {
            for ((&time, label), answer) in times.iter().zip(labels).zip(answers) {
                if let Some(prediction) = answer.class().filter(|_| label.is_finite()) {
                    self.course.add(time, prediction, *label as usize);
                }
            }
            return;
        }
        self.scatter.extend(labels.iter().zip(answers).map(|(&label, answer)| (label, answer.value())));
        self.trace.extend(times.len(), |row| {
            let Prediction { value, low, high } = answers[row].number().expect("a target has one task");
            let (below, above) = ((value - low) as f32, (high - value) as f32);
            Point { time: times[row], reading: labels[row], estimate: value, below, above, flag: Flag::Good }
        });
    }
}

impl Record {
    /// `targets` are positions in `names`.
    pub fn new(names: &[String], targets: &[usize], step: i64) -> Self {
        // Predictions are what a run with targets is for, so together they get the detail of a few channels.
        let forecast = |&channel: &usize| Forecast {
            channel,
            trace: Trace::of_predictions(&names[channel], step, 5 * targets.len()),
            scatter: Sample::default(),
            course: Course::default(),
        };
        Self {
            step,
            tallies: vec![Tally::default(); names.len()],
            spacings: vec![Spacing::default(); names.len()],
            traces: names.iter().map(|name| Trace::new(name, step, names.len())).collect(),
            forecasts: targets.iter().map(forecast).collect(),
            ..Self::default()
        }
    }

    /// Takes a block of at least one step.
    pub fn take(&mut self, block: &Block, outcome: &Outcome) {
        let (times, checked) = (block.times, &outcome.checked);
        self.span = Some((self.span.map_or(times[0], |(first, _)| first), times[times.len() - 1]));
        self.steps += times.len() as u64;
        (&mut self.tallies, &mut self.spacings, &mut self.traces, &block.columns, &checked.channels)
            .into_par_iter()
            .for_each(|(tally, spacing, trace, readings, checked)| {
                tally.add(checked);
                spacing.add(checked);
                trace.extend(times.len(), points(times, readings, checked));
            });
        for (forecast, predictions) in self.forecasts.iter_mut().zip(&outcome.predictions) {
            forecast.take(times, block.columns[forecast.channel], predictions);
        }
        for fused in &checked.fused {
            let weights = fused.members.iter().copied().zip(fused.weights.iter().copied());
            self.fused.insert(fused.members[0], weights.collect());
        }
        self.upsets.extend(&checked.upsets);
        self.take_faults(&checked.episodes, Some((block, &checked.channels)));
    }

    /// Takes faults, with close-ups from the block at hand.
    pub fn take_faults(&mut self, episodes: &[Episode], block: Option<(&Block, &[CheckedChannel])>) {
        let (step, last) = (self.step, self.span.map_or(0, |(_, last)| last));
        let times = block.map_or(&[][..], |(block, _)| block.times);
        let listed = |episode: &Episode| {
            let (start, end) = (episode.start, episode.end.unwrap_or(last));
            let context = ((end - start) / 2).max(CONTEXT.saturating_mul(step));
            let band = rows_within(times, (start, end))
                .next()
                .zip(block)
                .map(|(row, (_, checked))| half_width(&checked[episode.channel], row));
            Listed {
                episode: episode.clone(),
                last: end,
                steps: (end - start) / step + 1,
                gravity: band.map_or(0.0, |band| (episode.size.abs() / band).max(0.0)),
                span: (start.saturating_sub(context), end.saturating_add(context)),
                close_up: Vec::new(),
            }
        };
        self.faults.extend(episodes.iter().map(listed), |fault| {
            block.map_or(Vec::new(), |(block, checked)| close_up(&fault.episode, fault.span, block, checked))
        });
    }
}
