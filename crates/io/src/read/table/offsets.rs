//! Finds sources whose clocks disagree, by sliding their readings past each other.
//!
//! Slow curves correlate at many lags, so a lag counts only if the changes from hour to hour line
//! up there too, and if no pair of channels already agrees as well without it.

use std::fmt;

use indexmap::IndexMap;
use rayon::prelude::*;
use sensemble_engine::Clock;
use serde::Serialize;

use super::data::{ChannelData, Table};
use sensemble_pipeline::decisions::Shift;
use sensemble_pipeline::time::{Notation, duration_text, usual_step};

const HOUR: i64 = 3_600_000_000;
/// No zone is further than this from UTC.
const FURTHEST: i64 = 14 * HOUR;
/// The stretch that is compared, and the lags either way, are at most this many bins.
const BINS: i64 = 2048;
const LAGS: i64 = 84;
const MOST_PAIRS: usize = 48;
/// Fewer common bins than this prove nothing.
const FEWEST: usize = 20;

/// A source whose readings fit another's better after a shift.
#[derive(Clone, Debug, Serialize)]
pub struct ClockOffset {
    /// The correction.
    pub shift: Shift,
    /// The channel of that source which showed it.
    pub channel: String,
    /// The channel that it was compared with.
    pub against: String,
    /// Their correlation as stamped.
    pub before: f64,
    /// Their correlation after the shift.
    pub after: f64,
    /// Whether the evidence is strong enough to act on unasked.
    pub sure: bool,
}

impl ClockOffset {
    /// What was found, without the advice.
    pub fn evidence(&self) -> String {
        let Self { shift: Shift { source, by }, channel, against, before, after, sure } = self;
        let (is, way) = (if *sure { "is" } else { "may be" }, if *by > 0 { "behind" } else { "ahead" });
        format!(
            "The clock of {source} {is} {} {way}: {channel} and {against} correlate at {before:.2} as stamped and at {after:.2} once shifted",
            duration_text(by.abs())
        )
    }
}

impl fmt::Display for ClockOffset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. --shift '{}' corrects it", self.evidence(), self.shift)
    }
}

/// Compares each source with the one most likely to be right: one with a zone, and with most channels.
pub fn clock_offsets(table: &Table) -> Vec<ClockOffset> {
    let mut sources: IndexMap<&str, Vec<&ChannelData>> = IndexMap::new();
    for channel in table.channels.iter().filter(|channel| channel.kind.is_linear()) {
        sources.entry(&channel.source).or_default().push(channel);
    }
    let sources: Vec<Vec<&ChannelData>> = sources.into_values().collect();
    let Some(anchor) = sources.iter().rev().max_by_key(|channels| (channels[0].zoned, channels.len())) else {
        return Vec::new();
    };
    let others = || sources.par_iter().filter(|channels| channels[0].source != anchor[0].source);
    let offsets: Vec<ClockOffset> =
        others().filter_map(|channels| clock_offset(table, channels, anchor)).collect();
    // If all the others agree with each other, it is the anchor that is off.
    if offsets.len() > 1
        && offsets.len() + 1 == sources.len()
        && offsets.iter().all(|offset| offset.shift.by == offsets[0].shift.by)
        && !anchor[0].zoned
    {
        let witness = sources.iter().find(|channels| channels[0].source == offsets[0].shift.source);
        return witness.and_then(|witness| clock_offset(table, anchor, witness)).into_iter().collect();
    }
    offsets
}

/// The shift that would bring the source of `own` into line with `other`, if there is one.
pub fn clock_offset(table: &Table, own: &[&ChannelData], other: &[&ChannelData]) -> Option<ClockOffset> {
    let all = || own.iter().flat_map(|a| other.iter().map(move |b| (*a, *b)));
    let mut pairs: Vec<_> =
        all().filter(|(a, b)| a.quantity.eq_ignore_ascii_case(&b.quantity)).take(MOST_PAIRS).collect();
    if pairs.is_empty() {
        pairs = all().take(MOST_PAIRS).collect();
    }
    let curves: Vec<Curves> =
        pairs.into_iter().filter_map(|(own, other)| Curves::new(table, own, other)).collect();
    let as_stamped = curves.iter().map(|curves| curves.correlation(0)).fold(-1.0, f64::max);
    if as_stamped > 0.97 {
        return None;
    }
    let peaks = curves.iter().filter_map(|curves| Some((curves, curves.peak()?)));
    let (curves, (lag, after)) = peaks.max_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
    let (by, after) = curves.rounded(lag, after);
    let gain = (1.0 - as_stamped) / (1.0 - after).max(1e-9);
    let (changes_before, changes_after) =
        (curves.change_correlation(0), curves.change_correlation(by / curves.bin));
    let changes_agree = changes_after > 0.4 && changes_after > changes_before.max(0.0) + 0.2;
    let is_like_a_zone = by % (HOUR / 2) == 0;
    (after > 0.75 && gain > 2.0 && changes_agree).then(|| ClockOffset {
        shift: Shift { source: curves.own.source.clone(), by },
        channel: curves.own.name.clone(),
        against: curves.other.name.clone(),
        before: curves.correlation(0),
        after,
        sure: after > if is_like_a_zone { 0.8 } else { 0.95 },
    })
}

/// Two channels, averaged into the same bins.
struct Curves<'a> {
    own: &'a ChannelData,
    other: &'a ChannelData,
    bin: i64,
    lags: i64,
    values: [Vec<f64>; 2],
}

impl<'a> Curves<'a> {
    fn new(table: &Table, own: &'a ChannelData, other: &'a ChannelData) -> Option<Self> {
        let step = Some(table.clock.step()).filter(|_| table.notation != Notation::Rows)?;
        let readings = |channel: &'a ChannelData| {
            table.times.iter().copied().zip(channel.values.iter().copied()).filter(|pair| !pair.1.is_nan())
        };
        let outline = |channel| {
            Some((
                readings(channel).next()?.0,
                readings(channel).next_back()?.0,
                usual_step(&table.times, &channel.values)?,
            ))
        };
        let (a, b) = (outline(own)?, outline(other)?);
        let shorter = (a.1 - a.0).min(b.1 - b.0).min(14 * Clock::DAY);
        let reach = FURTHEST.min(shorter / 2);
        let least_bin = a.2.max(b.2).max(shorter / BINS).max(reach / LAGS);
        let bin = (least_bin + step - 1) / step * step;
        // Bins begin where the slower channel's averages do.
        let (earliest, slower) = (a.0.max(b.0) - reach, if a.2 > b.2 { a.0 } else { b.0 });
        let start = earliest - (earliest - slower).rem_euclid(bin);
        let bins = ((a.1.min(b.1) + reach - start) / bin + 1).clamp(0, BINS) as usize;
        let binned = |channel| {
            let mut sums = vec![(0.0, 0.0); bins];
            let inside = readings(channel)
                .skip_while(|pair| pair.0 < start)
                .take_while(|pair| pair.0 < start + bin * bins as i64);
            for (time, value) in inside {
                let sum = &mut sums[((time - start) / bin) as usize];
                *sum = (sum.0 + value - channel.raw.mean, sum.1 + 1.0);
            }
            sums.into_iter().map(|(sum, count)| sum / count).collect()
        };
        Some(Self { own, other, bin, lags: reach / bin, values: [binned(own), binned(other)] })
    }

    /// With `own` moved `lag` bins later.
    fn correlation(&self, lag: i64) -> f64 {
        correlation(&self.values[0], &self.values[1], lag)
    }

    fn change_correlation(&self, lag: i64) -> f64 {
        let span = ((HOUR / self.bin).min(self.lags / 8)).max(1) as usize;
        let [own, other] = self
            .values
            .each_ref()
            .map(|values| values.windows(span + 1).map(|run| run[span] - run[0]).collect::<Vec<_>>());
        correlation(&own, &other, lag)
    }

    /// The best lag and its correlation, unless the best lies at the edge of the search.
    fn peak(&self) -> Option<(i64, f64)> {
        let all = (-self.lags..=self.lags).map(|lag| (lag, self.correlation(lag)));
        all.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|peak| peak.0.abs() < self.lags)
    }

    /// Clocks are mostly off by whole hours, so a nearby hour that fits about as well is preferred.
    fn rounded(&self, lag: i64, best: f64) -> (i64, f64) {
        let hours = ((lag * self.bin) as f64 / HOUR as f64).round() as i64 * HOUR;
        let there = self.correlation((hours as f64 / self.bin as f64).round() as i64);
        let is_near = hours != 0 && (hours - lag * self.bin).abs() <= HOUR / 3;
        if is_near && 1.0 - there <= 1.3 * (1.0 - best) { (hours, there) } else { (lag * self.bin, best) }
    }
}

/// Zero where there is too little in common to tell.
fn correlation(own: &[f64], other: &[f64], lag: i64) -> f64 {
    let from = |values: &'_ [f64], skipped: i64| (skipped.max(0) as usize).min(values.len());
    let pairs = own[from(own, -lag)..].iter().zip(&other[from(other, lag)..]);
    let mut sums = [0.0; 6];
    for (&x, &y) in pairs.filter(|(x, y)| !(*x + *y).is_nan()) {
        sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]).for_each(|(sum, term)| *sum += term);
    }
    let [count, x, y, xx, yy, xy] = sums;
    let correlation = (count * xy - x * y) / ((count * xx - x * x) * (count * yy - y * y)).sqrt();
    if count >= FEWEST as f64 && correlation.is_finite() { correlation } else { 0.0 }
}
