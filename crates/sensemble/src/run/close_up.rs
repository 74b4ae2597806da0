//! A fault's readings and those of its witnesses, step by step, for a report that has to thin the rest.

use sensemble_engine::{
    Block, Time,
    network::{CheckedChannel, Episode, Flag},
    rows_within,
};
use sensemble_pipeline::{round_within, rows::half_width};
use sensemble_report::{Packed, Point};

/// The witnesses that are drawn beside a fault.
pub(super) const WITNESSES_DRAWN: usize = 3;
/// A long fault is shown step by step for this many on each side of its start, and of its end.
const REACH: usize = 180;

/// The steps of `block` within `span`, for the fault's channel and then for its witnesses.
pub(super) fn close_up(
    episode: &Episode,
    span: (Time, Time),
    block: &Block,
    checked: &[CheckedChannel],
) -> Vec<(usize, Packed)> {
    let all = rows_within(block.times, span);
    let fault = rows_within(block.times, (episode.start, episode.end.unwrap_or(span.1)));
    let around = |row: usize| row.saturating_sub(REACH).max(all.start)..(row + REACH).min(all.end);
    let (onset, recovery) = (around(fault.start), around(fault.end));
    let parts = [onset.clone(), recovery.start.max(onset.end)..recovery.end];
    let pack = |&channel: &usize| {
        let (mut packed, point) =
            (Packed::default(), points(block.times, block.columns[channel], &checked[channel]));
        for part in &parts {
            packed.extend(part.len(), |row| point(part.start + row), channel == episode.channel);
        }
        (channel, packed)
    };
    [&episode.channel].into_iter().chain(episode.witnesses.iter().take(WITNESSES_DRAWN)).map(pack).collect()
}

/// A channel's steps by position. An estimate that may be published has the digits that the tables give it.
pub(super) fn points(times: &[Time], readings: &[f64], checked: &CheckedChannel) -> impl Fn(usize) -> Point {
    // Slices of one known length need one bounds check between them.
    let len = times.len();
    let (readings, estimates, flags) = (&readings[..len], &checked.estimates[..len], &checked.flags[..len]);
    let (below, above) = (&checked.below[..len], &checked.above[..len]);
    // Inlined, each pass over one field costs only that field.
    #[inline(always)]
    move |row| Point {
        time: times[row],
        reading: readings[row],
        estimate: match flags[row] {
            Flag::Good | Flag::NotJudged => estimates[row],
            _ => published(checked, row),
        },
        below: below[row],
        above: above[row],
        flag: flags[row],
    }
}

#[cold]
#[inline(never)]
fn published(checked: &CheckedChannel, row: usize) -> f64 {
    round_within(checked.estimates[row], half_width(checked, row))
}
