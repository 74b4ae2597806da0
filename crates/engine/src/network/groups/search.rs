//! Locality-sensitive hashing by sign sketches: finds channels worth comparing, without comparing every pair.

use rayon::prelude::*;
use sensemble_core::Random;

use super::anomalies::Anomalies;

/// How many times the channels are sorted, each time by the signs at other steps.
const ROUNDS: usize = 24;
/// How many channels on each side in that order are looked at.
const BESIDE: usize = 4;

/// Among many channels, some always agree on all but this many signs by chance. It is a correlation of 0.4.
const UNRELATED: u32 = 94;

/// Which side of its mean a channel was on, at 256 random steps. Related channels agree on most.
#[derive(Clone, Copy)]
struct Sketch([u64; 4]);

impl Sketch {
    fn new(anomalies: &Anomalies, steps: &[usize]) -> Self {
        let word = |steps: &[usize]| {
            steps.iter().fold(0, |word, &s| word << 1 | u64::from(anomalies.levels[s] > 0.0))
        };
        Self(std::array::from_fn(|k| word(&steps[64 * k..][..64])))
    }

    /// 64 of the signs, the same for a channel and its mirror image.
    fn key(&self, round: usize) -> u64 {
        let key = self.0[round % 4].rotate_left((round / 4 * 11) as u32);
        if key >> 63 == 1 { !key } else { key }
    }

    fn distance(&self, other: &Self) -> u32 {
        let differing: u32 = self.0.iter().zip(other.0).map(|(a, b)| (a ^ b).count_ones()).sum();
        differing.min(256 - differing)
    }
}

/// Whether there are so few channels that a search would look at all of them anyway.
pub fn are_few(witnesses: &[u32]) -> bool {
    witnesses.len() <= 2 * BESIDE * ROUNDS
}

/// For each channel with anomalies, up to `most` of `witnesses` that may be related to it.
///
/// `two_hops(channel)` lists channels to consider in any case, such as its links' links.
pub fn candidates<I: Iterator<Item = u32>>(
    series: &[Option<Anomalies>],
    witnesses: &[u32],
    two_hops: impl Fn(usize) -> I + Sync,
    most: usize,
    mut random: Random,
) -> Vec<Vec<u32>> {
    let rows = series.iter().flatten().next().map_or(1, |anomalies| anomalies.levels.len());
    let steps: Vec<usize> = (0..256).map(|_| random.below(rows)).collect();
    let sketches: Vec<_> = series.par_iter().map(|s| s.as_ref().map(|s| Sketch::new(s, &steps))).collect();
    let sort = |round: usize| {
        let keyed = witnesses.iter().filter_map(|&w| Some((sketches[w as usize]?.key(round), w)));
        let mut order: Vec<_> = keyed.collect();
        order.sort_unstable();
        order
    };
    let few = are_few(witnesses);
    let orders: Vec<_> = (0..if few { 0 } else { ROUNDS }).into_par_iter().map(sort).collect();

    let nearest = |(channel, sketch): (usize, &Option<Sketch>)| {
        let Some(sketch) = sketch else { return Vec::new() };
        let mut found: Vec<u32> = if few { witnesses.to_vec() } else { two_hops(channel).collect() };
        for (round, order) in orders.iter().enumerate() {
            let own = (sketch.key(round), channel as u32);
            let at = order.partition_point(|&entry| entry < own);
            found.extend(
                order[at.saturating_sub(BESIDE)..order.len().min(at + BESIDE + 1)].iter().map(|e| e.1),
            );
        }
        let rank = |other: u32| {
            let distance = sketch.distance(&sketches[other as usize]?);
            (other != channel as u32 && (few || distance <= UNRELATED))
                .then_some(u64::from(distance) << 32 | u64::from(other))
        };
        let mut ranked: Vec<u64> = found.into_iter().filter_map(rank).collect();
        ranked.sort_unstable();
        ranked.dedup();
        ranked.into_iter().take(most).map(|rank| rank as u32).collect()
    };
    sketches.par_iter().enumerate().map(nearest).collect()
}
