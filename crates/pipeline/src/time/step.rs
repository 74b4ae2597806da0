//! Finds the step at which readings were meant to come.

use sensemble_core::{Clock, Time};

/// A source's step is judged from this many of its first rows, which streaming can afford to keep.
pub const HEAD: usize = 512;
/// A silence of more steps than this is jumped.
pub(super) const LONGEST_GAP: i64 = 1000;
/// A step is too short if it makes this many times more rows than the sources have.
pub const MOST_STEPS_PER_ROW: i64 = 10;
/// It takes this many long gaps of one length to tell a slower rate from outages.
const FEWEST_SLOW_GAPS: usize = 48;

const SECOND: i64 = Clock::SECOND;

/// When one source gave readings.
#[derive(Clone, Copy, Debug)]
pub struct Stamps<'a> {
    /// Sorted.
    pub times: &'a [Time],
    /// How many channels were read at those times.
    pub channels: usize,
    /// Whether they only mark changes, so that a value holds until the next.
    pub held: bool,
    /// Whether each is the end of the interval that its readings stand for.
    pub ends_interval: bool,
}

impl<'a> Stamps<'a> {
    /// Those of a lone sensor.
    pub fn of(times: &'a [Time]) -> Self {
        Self { times, channels: 1, held: false, ends_interval: false }
    }
}

/// The step for a table of these sources: the middle channel's, unless that leaves it nearly empty, as an hour at
/// one second would a year at 15 minutes. Then it is the gap in which most of the time passes.
pub(super) fn table_step(sources: &[Stamps]) -> Option<i64> {
    let step = middle_step(sources)?;
    let most = MOST_STEPS_PER_ROW * sources.iter().map(|source| source.times.len() as i64).sum::<i64>();
    let span = |source: &&Stamps| source.times.last().map_or(0, |last| last - source.times[0]);
    let steps = |gap: &i64| (gap / step).min(LONGEST_GAP);
    let slower = |source: &Stamps| {
        let gaps = gaps(source.times);
        let mut left = Some(gaps.iter().map(steps).sum::<i64>()).filter(|&all| all > most)? / 2;
        let usual = *gaps.iter().find(|gap| {
            left -= steps(gap);
            left < 0
        })?;
        (near(&gaps, usual) >= FEWEST_SLOW_GAPS).then(|| round_step(usual))
    };
    let long = sources.iter().filter(|source| !source.held && span(source) / step > most);
    long.filter_map(slower).min().or(Some(step))
}

/// Whether most of the sorted `times` come a `step` apart.
pub fn is_regular(times: &[Time], step: i64) -> bool {
    let gaps = gaps(head(times));
    near(&gaps, step) * 2 >= gaps.len()
}

/// How many of the `gaps` are within a tenth of `length`.
fn near(gaps: &[i64], length: i64) -> usize {
    gaps.iter().filter(|&&gap| (gap - length).abs() <= length / 10).count()
}

/// The step of the middle channel, so that neither one fast sensor nor one daily lab value decides.
pub fn middle_step(sources: &[Stamps]) -> Option<i64> {
    let votes = sources.iter().filter_map(|source| Some(vec![own_step(source.times)?; source.channels]));
    let mut steps: Vec<i64> = votes.flatten().collect();
    steps.sort_unstable();
    steps.get(steps.len().saturating_sub(1) / 2).copied()
}

/// The step at which a channel has readings, which for a sparse one is longer than its table's.
pub fn usual_step(times: &[Time], values: &[f64]) -> Option<i64> {
    let present = times.iter().zip(values).filter(|pair| !pair.1.is_nan()).map(|pair| *pair.0);
    own_step(&present.take(HEAD).collect::<Vec<_>>())
}

/// The step at which sorted `times` were meant to come.
pub fn own_step(times: &[Time]) -> Option<i64> {
    let gaps = gaps(head(times));
    let (&least, median) = (gaps.first()?, gaps[(gaps.len() - 1) / 2]);
    let count = |step: i64| gaps.iter().filter(|&&gap| gap == step).count();
    let is_round = (round_step(median) - median).abs() <= median / 30;
    if count(least) * 5 >= gaps.len()
        && (count(least) > 1 || !is_round)
        && gaps.iter().all(|gap| *gap == least || gap % least == 0)
    {
        return Some(least);
    }
    Some(match near(&gaps, median) * 2 >= gaps.len() {
        true if !is_round && (count(median) * 3 >= gaps.len() || median < SECOND) => median,
        true => round_step(median),
        // Bursts of messages must not make the step tiny.
        false => round_step(median.max(gaps[(gaps.len() - 1) * 9 / 10] / 8)),
    })
}

pub(super) fn head(times: &[Time]) -> &[Time] {
    &times[..times.len().min(HEAD)]
}

/// The distances between distinct consecutive times, from the least.
pub(super) fn gaps(times: &[Time]) -> Vec<i64> {
    let mut gaps: Vec<i64> = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0).collect();
    gaps.sort_unstable();
    gaps
}

/// The nearest step that a person would choose.
fn round_step(gap: i64) -> i64 {
    let fractions = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let sixtieths = [SECOND, 60 * SECOND]
        .into_iter()
        .flat_map(|unit| [1, 2, 3, 5, 10, 15, 20, 30].map(|count| count * unit));
    let hours = [1, 2, 3, 4, 6, 8, 12].map(|count| count * 3600 * SECOND);
    let days = ((gap + Clock::DAY / 2) / Clock::DAY).max(1) * Clock::DAY;
    let distance = |step: &i64| (*step as f64 / gap as f64).ln().abs();
    fractions
        .chain(sixtieths)
        .chain(hours)
        .chain([days])
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(gap)
}
