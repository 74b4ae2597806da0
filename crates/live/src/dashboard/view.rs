//! What is remembered of a site for its readers, in bounded memory. None of it is saved.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use sensemble::{
    Time,
    engine::{
        network::{Episode, Flag},
        targets::{Answer, Prediction},
    },
    report::Point,
    run::{GroupSummary, RecentUpsets, TargetSummary, groups, page::WallClock, record_of},
};
use serde_json::{Value, json};

use crate::{
    Site, SiteName, Step,
    site::{Counter, Counts},
};

/// The steps kept of all channels together, and the least and most for each.
const POINTS: usize = 200_000;
const DEPTH: (usize, usize) = (60, 720);
const ENDED_FAULTS: usize = 100;

/// A site, as its readers see it.
pub struct View {
    pub(super) name: SiteName,
    pub(super) seen: Mutex<Snapshot>,
}

#[derive(Clone, Default)]
pub(super) struct Snapshot {
    /// Microseconds between steps, once that is known.
    pub step: Option<i64>,
    pub steps: u64,
    pub clock: Option<WallClock>,
    pub latest: Option<Arc<Step>>,
    /// The recent steps of each channel, and of each target's predictions.
    pub channels: Vec<VecDeque<Point>>,
    pub forecasts: Vec<VecDeque<Point>>,
    /// The latest first.
    pub ended: VecDeque<Episode>,
    /// Those that have ended.
    pub upsets: RecentUpsets,
    /// Each channel's name, with how many of its readings were late.
    pub late: Vec<(String, u64)>,
    pub groups: Vec<GroupSummary>,
    pub scores: Vec<TargetSummary>,
    pub footprint: usize,
    /// What the site counted, and what its driver did.
    counted: Counts,
    dropped: Counts,
    /// When the slower facts may next be gathered, and the number of steps at which groups last were.
    stale_at: Option<Instant>,
    grouped: Option<u64>,
}

impl Snapshot {
    pub fn counts(&self) -> Counts {
        let mut counts = self.counted;
        Counter::ALL.iter().for_each(|&(counter, ..)| counts.add(counter, self.dropped.get(counter)));
        counts
    }
}

impl View {
    pub(super) fn new(name: SiteName) -> Self {
        Self { name, seen: Mutex::default() }
    }

    /// Counts a message that the site never saw.
    pub fn count(&self, counter: Counter) {
        lock(&self.seen).dropped.add(counter, 1);
    }

    /// Takes a step that has closed.
    pub fn record(&self, step: Step) {
        let seen = &mut *lock(&self.seen);
        let (time, checked) = (step.time, &step.outcome.checked);
        let depth = (POINTS / step.readings.len().max(1)).clamp(DEPTH.0, DEPTH.1);
        let keep = |points: &mut VecDeque<Point>, point| {
            points.drain(..(points.len() + 1).saturating_sub(depth));
            points.push_back(point);
        };
        seen.channels.resize(step.readings.len(), VecDeque::new());
        for ((points, checked), &reading) in
            seen.channels.iter_mut().zip(&checked.channels).zip(&step.readings)
        {
            let (below, above) = (checked.below[0], checked.above[0]);
            keep(
                points,
                Point { time, reading, estimate: checked.estimates[0], below, above, flag: checked.flags[0] },
            );
        }
        seen.forecasts.resize(step.targets.len(), VecDeque::new());
        for ((points, predictions), &channel) in
            seen.forecasts.iter_mut().zip(&step.outcome.predictions).zip(&step.targets)
        {
            keep(points, forecast(time, step.readings[channel], predictions[0]));
        }
        checked.episodes.iter().for_each(|episode| seen.ended.push_front(episode.clone()));
        seen.ended.truncate(ENDED_FAULTS);
        seen.upsets.extend(&checked.upsets);
        seen.steps += 1;
        seen.latest = Some(step.into());
    }

    /// Takes the site's counts and, now and then, what takes longer to gather.
    pub fn refresh(&self, site: &Site) {
        let (began, mut seen) = (Instant::now(), lock(&self.seen));
        seen.counted = site.counts();
        if seen.stale_at.is_some_and(|stale_at| began < stale_at) {
            return;
        }
        let steps = seen.steps;
        let is_regrouped = seen.grouped.replace(steps) != Some(steps);
        drop(seen);
        let engine = site.pipeline().map(|pipeline| pipeline.engine());
        let groups = engine.filter(|_| is_regrouped).map(groups);

        let mut seen = lock(&self.seen);
        seen.late = site.channels().map(|(name, late)| (name.into(), late)).collect();
        if let Some((engine, groups)) = engine.zip(groups) {
            (seen.groups, seen.footprint) = (groups, engine.footprint());
            seen.scores = engine.targets().iter().map(|target| record_of(engine, target)).collect();
        }
        if let (None, Some(step), Some(pipeline)) = (&seen.clock, &seen.latest, site.pipeline()) {
            seen.clock = Some(WallClock::new(pipeline.decisions(), step.notation));
        }
        seen.step = engine.map(|engine| engine.settings().clock.step());
        // Finding groups compares channels afresh, and gets no more than a twentieth of the time.
        seen.stale_at = Some(began + (20 * began.elapsed()).max(Duration::from_millis(200)));
    }

    /// The latest step and all that is known beside it, in JSON.
    pub(super) fn latest(&self) -> String {
        let seen = lock(&self.seen);
        let step = seen.latest.as_deref();
        let faults = |episodes: &mut dyn Iterator<Item = &Episode>| {
            step.map(|step| Vec::from_iter(episodes.map(|episode| step.fault(episode))))
        };
        let late =
            seen.late.iter().filter(|(_, late)| *late > 0).map(|(name, late)| (name.clone(), json!(late)));
        let text = json!({
            "site": self.name,
            "step_seconds": seen.step.map(|step| step as f64 / 1e6),
            "latest": step,
            "open_faults": faults(&mut step.iter().flat_map(|step| &step.open)).unwrap_or_default(),
            "ended_faults": faults(&mut seen.ended.iter()).unwrap_or_default(),
            "open_upset": step.and_then(|step| Some(step.upset(step.open_upset.as_ref()?))),
            "ended_upsets": Vec::from_iter(seen.upsets.listed.iter().filter_map(|upset| Some(step?.upset(upset)))),
            "groups": seen.groups,
            "targets": seen.scores,
            "counts": seen.counts(),
            "late": serde_json::Map::from_iter(late),
        });
        text.to_string()
    }

    /// The recent steps of one channel, in JSON.
    pub(super) fn history(&self, channel: &str) -> Option<String> {
        let seen = lock(&self.seen);
        let step = seen.latest.as_ref()?;
        let points = &seen.channels[step.channels.iter().position(|known| known.name == channel)?];
        let row = |&Point { time, reading, estimate, below, above, flag }: &Point| {
            let (time, low, high) =
                (step.notation.text(time), estimate - f64::from(below), estimate + f64::from(above));
            json!({"time": time, "reading": reading, "estimate": estimate, "low": low, "high": high, "flag": flag as u8})
        };
        Some(Value::from_iter(points.iter().map(row)).to_string())
    }
}

/// For classes, the reading and the estimate are their numbers.
fn forecast(time: Time, label: f64, answer: Answer) -> Point {
    let reach = |Prediction { value, low, high }| ((value - low) as f32, (high - value) as f32);
    let (below, above) = answer.number().map(reach).unwrap_or_default();
    Point { time, reading: label, estimate: answer.value(), below, above, flag: Flag::Good }
}

/// What is behind these locks is only shown, so it is still of use after a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
