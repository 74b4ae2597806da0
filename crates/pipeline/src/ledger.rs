//! Which readings a state has seen, so that an export which overlaps it can be told from one that adds to it.
//!
//! It is an exponential histogram (Datar and colleagues, 2002) of checksums: one for each channel and span of
//! steps, where a span is longer the older it is. So it grows with the logarithm of the record's length.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use sensemble_core::{Time, packed};
use sensemble_engine::{Block, rows_within};
use serde::{Deserialize, Serialize};

/// A span is one step, or at most its age in steps over this.
const RESOLUTION: u64 = 64;

/// Checksums of all readings so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The oldest first. Each also stands for the time since the one before.
    spans: Vec<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Span {
    first: Time,
    last: Time,
    steps: u64,
    /// Not so for steps that were learned live, or before there was a ledger.
    is_known: bool,
    /// By channel, as far as there were channels. Zero for no readings.
    #[serde(with = "packed")]
    checksums: Vec<u32>,
}

impl Span {
    fn checksum(&self, channel: usize) -> u32 {
        self.checksums.get(channel).copied().unwrap_or(0)
    }

    fn set(&mut self, channel: usize, checksum: u32) {
        self.checksums.resize(self.checksums.len().max(channel + 1), 0);
        self.checksums[channel] = checksum;
    }
}

/// A sum of hashes, so that the checksums of adjoining spans add up.
fn checksum(times: &[Time], readings: &[f64]) -> u32 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let hash = |(&time, reading): (&Time, &f64)| {
        let mixed = (time as u64).wrapping_mul(ODD) ^ reading.to_bits();
        let hash = ((mixed ^ mixed >> 32).wrapping_add(ODD).wrapping_mul(ODD) >> 32) as u32;
        if reading.is_nan() { 0 } else { hash }
    };
    times.iter().zip(readings).map(hash).fold(0, u32::wrapping_add)
}

impl Ledger {
    /// Whether its spans are in order and end by `last`, which one from a file need not be.
    pub(crate) fn is_sound(&self, last: Option<Time>) -> bool {
        self.spans.is_sorted_by(|a, b| a.last < b.first)
            && self.spans.iter().all(|span| span.first <= span.last && Some(span.last) <= last)
    }

    /// Notes that the steps up to `last` have been learned, whether or not it was told their readings.
    pub fn catch_up(&mut self, last: Option<Time>) {
        if let Some(last) = last.filter(|&last| self.spans.last().is_none_or(|span| span.last < last)) {
            self.spans.push(Span { first: last, last, steps: 1, is_known: false, checksums: Vec::new() });
        }
    }

    /// Enters steps that are later than all so far.
    pub fn enter(&mut self, block: &Block) {
        if let (None, Some(first)) = (self.spans.last(), block.times.first()) {
            let before =
                Span { first: Time::MIN, last: first - 1, steps: 0, is_known: true, checksums: vec![] };
            self.spans.push(before);
        }
        let (length, mut parts) = (block.times.len(), Vec::new());
        let mut end = length;
        while end > 0 {
            let start = end.saturating_sub(((length - end) / RESOLUTION as usize).max(1));
            parts.push(start..end);
            end = start;
        }
        self.spans.par_extend(parts.into_par_iter().rev().map(|rows| {
            let times = &block.times[rows.clone()];
            Span {
                first: times[0],
                last: times[times.len() - 1],
                steps: times.len() as u64,
                is_known: true,
                checksums: block
                    .columns
                    .iter()
                    .map(|column| checksum(times, &column[rows.clone()]))
                    .collect(),
            }
        }));
        self.merge_old_spans();
    }

    fn merge_old_spans(&mut self) {
        let (mut kept, mut age) = (Vec::<Span>::new(), 0u64);
        for span in self.spans.drain(..).rev() {
            age = age.saturating_add(span.steps);
            let fits = |later: &&mut Span| later.steps.saturating_add(span.steps) <= age / RESOLUTION;
            match kept
                .last_mut()
                .filter(fits)
                .filter(|later| span.steps > 0 && later.is_known == span.is_known)
            {
                Some(later) => {
                    (later.first, later.steps) = (span.first, later.steps + span.steps);
                    for (channel, checksum) in span.checksums.iter().enumerate() {
                        later.set(channel, later.checksum(channel).wrapping_add(*checksum));
                    }
                }
                None => kept.push(span),
            }
        }
        self.spans.extend(kept.into_iter().rev());
    }

    /// Adds a block of an export to `overlap`, as far as its steps have been learned.
    pub fn tally(&self, block: &Block, overlap: &mut Overlap) {
        overlap.channels.resize_with(block.columns.len(), Default::default);
        let end_of = |span: &Span| block.times.partition_point(|&time| time <= span.last);
        let ends = Vec::from_iter([0].into_iter().chain(self.spans.iter().map(end_of)));
        let times = &block.times[..ends[ends.len() - 1]];
        overlap.channels.par_iter_mut().zip(&block.columns).for_each(|(shown, column)| {
            shown.checksums.resize(self.spans.len(), 0);
            for (sum, ends) in shown.checksums.iter_mut().zip(ends.windows(2)) {
                let rows = ends[0]..ends[1].max(ends[0]);
                *sum = sum.wrapping_add(checksum(&block.times[rows.clone()], &column[rows]));
            }
            let mut read = times.iter().zip(*column).filter(|pair| !pair.1.is_nan()).map(|pair| *pair.0);
            if let Some(first) = read.next() {
                let last = read.next_back().unwrap_or(first);
                shown.extent = Some((shown.extent.map_or(first, |extent| extent.0), last));
            }
        });
    }

    /// Finds what is new in `overlap`, and enters it. A channel that `is_combined` has several readings a step,
    /// so an export may have only part of its first and last.
    pub fn revise(&mut self, overlap: &Overlap, is_combined: impl Fn(usize) -> bool) -> Revision {
        let mut revision =
            Revision { channels: vec![Vec::new(); overlap.channels.len()], ..Revision::default() };
        for (channel, shown) in overlap.channels.iter().enumerate() {
            let Some((first, last)) = shown.extent else { continue };
            let margin = Time::from(is_combined(channel));
            let latest = self.spans.iter().rposition(|span| span.checksum(channel) != 0);
            let compared =
                (0..self.spans.len()).filter(|&at| shown.checksums[at] != 0 && self.spans[at].is_known);
            let compared = Vec::from_iter(
                compared.map(|at| (at, self.spans[at].checksum(channel) == shown.checksums[at])),
            );
            for (place, &(at, is_same)) in compared.iter().enumerate() {
                let since =
                    at.checked_sub(1).map_or(Time::MIN, |before| self.spans[before].last.saturating_add(1));
                let span = &mut self.spans[at];
                let is_whole =
                    first + margin <= span.first && (span.last <= last - margin || Some(at) >= latest);
                let (seen, now) = (span.checksum(channel), shown.checksums[at]);
                revision.confirmed += usize::from(is_same);
                revision.contradicted += usize::from(!is_same && is_whole && seen != 0);
                // Part of a span cannot be checked, so it counts as seen if the span beside it was.
                let mut around = compared[place.saturating_sub(1)..compared.len().min(place + 2)].iter();
                if is_same || (!is_whole && seen != 0 && around.any(|&(_, is_same)| is_same)) {
                    continue;
                }
                span.set(channel, if is_whole || span.steps == 1 { now } else { seen.wrapping_add(now) });
                revision.channels[channel].push(since.max(first)..=span.last.min(last));
            }
        }
        revision
    }
}

/// What an export shows of the steps that have been learned.
#[derive(Default)]
pub struct Overlap {
    channels: Vec<Shown>,
}

#[derive(Default)]
struct Shown {
    /// One for each of the ledger's spans.
    checksums: Vec<u32>,
    /// The steps of the first and last reading.
    extent: Option<(Time, Time)>,
}

/// The learned steps for which an export has other readings than the state has seen.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// For each channel, in order. They may include some steps nearby.
    channels: Vec<Vec<RangeInclusive<Time>>>,
    confirmed: usize,
    contradicted: usize,
}

impl Revision {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.channels.iter().all(Vec::is_empty)
    }

    /// Adds a channel's steps within `times`, as far as the export has readings of it there.
    pub fn include(&mut self, overlap: &Overlap, channel: usize, times: RangeInclusive<Time>) {
        let Some((first, last)) = overlap.channels.get(channel).and_then(|shown| shown.extent) else {
            return;
        };
        self.channels.resize(overlap.channels.len(), Vec::new());
        let (ranges, mut start, mut end) =
            (&mut self.channels[channel], first.max(*times.start()), last.min(*times.end()));
        if start <= end {
            let touched = ranges.partition_point(|range| *range.end() < start)
                ..ranges.partition_point(|range| *range.start() <= end);
            for range in &ranges[touched.clone()] {
                (start, end) = (start.min(*range.start()), end.max(*range.end()));
            }
            ranges.splice(touched, [start..=end]);
        }
    }

    /// Whether the readings disagree with the earlier ones throughout, as another logger's would.
    pub fn is_wholesale(&self) -> bool {
        const FEWEST_SPANS: usize = 4;
        self.contradicted >= FEWEST_SPANS && self.contradicted > self.confirmed
    }

    /// Whether a channel's step at `time` is one of them.
    pub fn has(&self, channel: usize, time: Time) -> bool {
        let ranges = self.channels.get(channel).map_or(&[][..], Vec::as_slice);
        ranges
            .get(ranges.partition_point(|range| *range.end() < time))
            .is_some_and(|range| range.contains(&time))
    }

    /// For each of the sorted `times`, whether it is one of them in any channel.
    pub fn rows(&self, times: &[Time]) -> Vec<bool> {
        let mut rows = vec![false; times.len()];
        for range in self.channels.iter().flatten() {
            rows[rows_within(times, (*range.start(), *range.end()))].fill(true);
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use sensemble_core::Random;

    use super::*;

    const STEPS: usize = 20_000;

    fn revised(ledger: &mut Ledger, times: &[Time], readings: &[f64], rows: Range<usize>) -> Vec<usize> {
        let mut overlap = Overlap::default();
        ledger.tally(&Block { times, columns: vec![readings] }.rows(rows), &mut overlap);
        let rows = ledger.revise(&overlap, |_| false).rows(times);
        (0..times.len()).filter(|&row| rows[row]).collect()
    }

    #[test]
    fn any_part_of_the_record_is_known_and_any_change_within_it_is_found_once() {
        let mut random = Random::new(3);
        let times = Vec::from_iter((0..STEPS as Time).map(|step| 600 * step));
        let mut readings = Vec::from_iter(times.iter().map(|_| random.below(50) as f64));
        let mut ledger = Ledger::default();
        for start in (0..STEPS).step_by(500) {
            ledger.enter(&Block { times: &times, columns: vec![&readings] }.rows(start..start + 500));
        }
        assert!(ledger.spans.len() < 700, "{}", ledger.spans.len());
        for _ in 0..50 {
            let start = random.below(STEPS - 3000);
            assert_eq!(revised(&mut ledger, &times, &readings, start..start + 3000), [0; 0]);
            let row = start + 1000 + random.below(1000);
            readings[row] += 0.5;
            let rows = revised(&mut ledger, &times, &readings, start..start + 3000);
            assert!(rows.contains(&row) && rows.len() <= 2 + (STEPS - row) / 32, "{row}: {}", rows.len());
            assert_eq!(revised(&mut ledger, &times, &readings, 0..STEPS), [0; 0]);
        }
    }

    #[test]
    fn a_gap_that_is_filled_later_is_new_from_its_first_step_to_its_last() {
        let mut random = Random::new(4);
        let times = Vec::from_iter(0..STEPS as Time);
        let readings = Vec::from_iter(times.iter().map(|_| random.uniform()));
        for _ in 0..20 {
            let start = random.below(STEPS - 1000);
            let gap = start..start + 1 + random.below(999);
            let (mut ledger, mut early) = (Ledger::default(), readings.clone());
            early[gap.clone()].fill(f64::NAN);
            ledger.enter(&Block { times: &times, columns: vec![&early] });
            assert_eq!(revised(&mut ledger, &times, &readings, gap.clone()), Vec::from_iter(gap));
            assert_eq!(revised(&mut ledger, &times, &readings, 0..STEPS), [0; 0]);
        }
    }
}
