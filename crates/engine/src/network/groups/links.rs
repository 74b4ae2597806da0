//! Morph agents: the k-nearest-neighbour graph of the channels, by the correlation of their anomalies.

use rayon::prelude::*;
use sensemble_core::{Random, kernels};
use serde::{Deserialize, Serialize};

use super::{
    anomalies::{self, Anomalies},
    search,
};
use crate::{Clock, Time, network::identity::Identity};

/// A channel keeps this many links; weaker ones die.
const MOST: usize = 20;
/// And this many peers to be judged by.
const PEERS: usize = 8;

/// The z-score that a link needs to count, and in a large network to be kept.
const PLAUSIBLE: f32 = 3.0;

/// How one channel moves with another, beyond the daily cycle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Link {
    pub other: u32,
    /// The correlation of their levels.
    pub level: f32,
    /// The correlation of their changes from step to step.
    pub change: f32,
    /// How much of their difference is left a step later.
    pub persistence: f32,
    /// How much smoother one is than the other.
    pub acf_distance: f32,
    /// Fisher's z of the correlation, in standard errors.
    z_score: f32,
    /// Whether one is an exact function of the other.
    pub copy: bool,
    /// Whether their units and values allow them to measure one quantity.
    pub comparable: bool,
    /// Whether their names say that they do not. Then one may cast doubt on the other, but never overrule it.
    pub distinct: bool,
}

/// Every channel's links, the strongest first. They lead only to channels that testify.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Links {
    channels: Vec<Vec<Link>>,
    /// The z-score that the luckiest of all pairs could reach by chance.
    chance: f32,
}

/// A window of scores to survey. A channel that cannot be compared has none.
pub struct Window<'a> {
    pub clock: Clock,
    pub times: &'a [Time],
    pub scores: Vec<Option<&'a [f32]>>,
}

impl Links {
    pub fn of(&self, channel: usize) -> &[Link] {
        self.channels.get(channel).map_or(&[], Vec::as_slice)
    }

    /// The links that chance does not explain. Once one is beyond doubt, the others need less proof.
    pub fn significant(&self, channel: usize) -> impl Iterator<Item = &Link> {
        let related = self.of(channel).iter().any(|link| link.z_score > self.chance);
        self.of(channel).iter().filter(move |link| related && link.z_score > PLAUSIBLE)
    }

    pub fn are_copies(&self, channel: usize, other: usize) -> bool {
        self.of(channel).iter().any(|link| link.copy && link.other as usize == other)
    }

    /// The channels close enough to judge this one. No two are copies of each other, and one that moves
    /// against it, as humidity does against temperature, is no peer unless it is a perfect mirror.
    pub fn peers(&self, channel: usize) -> Vec<Link> {
        let mut peers: Vec<Link> = Vec::new();
        for link in self
            .significant(channel)
            .filter(|link| link.comparable && !link.copy && (link.level >= 0.55 || link.level <= -0.98))
        {
            let repeats = |peer: &Link| self.are_copies(link.other as usize, peer.other as usize);
            if peers.len() < PEERS && !peers.iter().any(repeats) {
                peers.push(*link);
            }
        }
        peers
    }

    /// The channels that can stand in for this one's witnesses when those are missing, with their correlations.
    pub fn relatives(&self, channel: usize) -> Vec<(u32, f32)> {
        let close = self.significant(channel).filter(|link| link.level.abs() >= 0.7);
        close.map(|link| (link.other, link.level)).collect()
    }

    /// The links after a look at `window`, which counts for the share `rate` of all that is known.
    pub fn surveyed(&self, window: &Window, identities: &[Identity], rate: f32, random: Random) -> Self {
        let phases = anomalies::phases(window.clock, window.times);
        let series: Vec<_> =
            window.scores.par_iter().map(|s| s.map(|s| Anomalies::new(s, &phases))).collect();
        let testifies =
            |&channel: &u32| identities[channel as usize].testifies && series[channel as usize].is_some();
        let witnesses: Vec<u32> = (0..series.len() as u32).filter(testifies).collect();
        let closest = |channel: usize| self.of(channel).iter().take(6).map(|link| link.other);
        let two_hops = |channel| closest(channel).flat_map(|other| closest(other as usize));
        let candidates = search::candidates(&series, &witnesses, two_hops, MOST, random);

        let measure = |channel: usize, other: u32| {
            let (a, b) = (series[channel].as_ref()?, series[other as usize].as_ref()?);
            let (level, count) = kernels::correlation(&a.levels, &b.levels);
            let (change, changes) = kernels::correlation(&a.changes, &b.changes);
            let z_score = |r: f32, count: f32| r.clamp(0.0, 0.9999).atanh() * (count - 3.0).max(0.0).sqrt();
            let (persistence, alike) = (a.persistence(b, level, change), a.is_switch == b.is_switch);
            let acf_distance = a.acf_distance(b);
            // Slow channels prove little by their levels, and noisy ones little by their changes.
            let z_score = z_score(level.abs(), count / a.autocorrelation_time(b, persistence))
                .max(z_score(change * level.signum(), changes / 2.0));
            let (a, b) = (window.scores[channel]?, window.scores[other as usize]?);
            let copy = level.abs() > 0.8 && anomalies::are_copies(a, b, level.signum());
            let (a, b) = (&identities[channel], &identities[other as usize]);
            let (comparable, distinct) = (alike && a.is_comparable_to(b), a.is_distinct_from(b));
            (count >= 8.0).then_some(Link {
                other,
                level,
                change,
                persistence,
                acf_distance,
                z_score,
                copy,
                comparable,
                distinct,
            })
        };
        let renew = |(channel, candidates): (usize, Vec<u32>)| {
            let old = self.of(channel);
            let survivors = old.iter().filter_map(|link| link.moved_to(measure(channel, link.other)?, rate));
            let mut links: Vec<Link> = survivors.collect();
            // A newcomer would have been linked before, had it always been closer than the weakest link.
            let weakest = old.get(MOST - 1).map_or(1.0, |link| link.level.abs());
            let unlinked = candidates.into_iter().filter(|&other| old.iter().all(|link| link.other != other));
            links.extend(unlinked.filter_map(|other| measure(channel, other)).map(|link| {
                let doubted = if link.level.abs() > 2.0 * weakest {
                    0.0
                } else {
                    (link.level.abs() - weakest).max(0.0)
                };
                Link { level: link.level - (1.0 - rate) * doubted * link.level.signum(), ..link }
            }));
            links.sort_by(|a, b| b.level.abs().total_cmp(&a.level.abs()));
            links.retain(|link| search::are_few(&witnesses) || link.z_score > PLAUSIBLE);
            links.truncate(MOST);
            links.shrink_to_fit();
            links
        };
        Self {
            channels: candidates.into_par_iter().enumerate().map(renew).collect(),
            chance: (4.0 * (witnesses.len().max(2) as f32).ln()).sqrt() + 1.0,
        }
    }

    /// Bytes held.
    pub fn footprint(&self) -> usize {
        self.channels.iter().map(|links| size_of_val(links) + size_of_val(&links[..])).sum()
    }
}

impl Link {
    /// The link after a new measurement, or nothing if a close relation has broken down.
    fn moved_to(&self, new: Self, rate: f32) -> Option<Self> {
        // A close relation that appears is as much news as one that breaks.
        let rate = if new.level.abs() > 0.8 && self.level / new.level < 0.4 { 1.0 } else { rate };
        let towards = |old: f32, new: f32| old + rate * (new - old);
        let broken = self.level.abs() > 0.6 && new.level / self.level < 0.3;
        (!broken).then(|| Self {
            level: towards(self.level, new.level),
            change: towards(self.change, new.change),
            persistence: towards(self.persistence, new.persistence),
            acf_distance: towards(self.acf_distance, new.acf_distance),
            z_score: towards(self.z_score, new.z_score),
            ..new
        })
    }
}
