//! Morph agents: the k-nearest-neighbour graph of the channels, by the correlation of their anomalies.

use rayon::prelude::*;
use sensemble_core::Random;
use serde::{Deserialize, Serialize};

use super::{
    anomalies::{self, Anomalies},
    link::{End, Link, PLAUSIBLE},
    search,
};
use crate::{Clock, Time, network::identity::Identity};

/// A channel keeps this many links; weaker ones die.
const MOST: usize = 20;
/// Or this many, with those that are dormant.
const MOST_REMEMBERED: usize = 24;
/// A channel has this many peers to be judged by.
const PEERS: usize = 8;
/// A link takes the place of a broken one if it has this share of its correlation.
const AS_CLOSE: f32 = 0.9;

/// Every channel's links, the strongest first and the dormant last. They lead only to channels that testify.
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
    /// The links that hold at present.
    pub fn of(&self, channel: usize) -> &[Link] {
        let links = self.remembered(channel);
        &links[..links.iter().rposition(|link| !link.dormant).map_or(0, |last| last + 1)]
    }

    /// Those, and the dormant ones.
    pub(super) fn remembered(&self, channel: usize) -> &[Link] {
        self.channels.get(channel).map_or(&[], Vec::as_slice)
    }

    /// Tells which of a channel's remembered links chance does not explain over their whole lives.
    pub(super) fn proof(&self, channel: usize) -> impl Fn(&Link) -> bool {
        let related = self.remembered(channel).iter().any(|link| link.lifelong_z() > self.chance);
        move |link| related && link.lifelong_z() > PLAUSIBLE
    }

    /// The links that chance does not explain. Once one is beyond doubt, the others need less proof.
    pub fn significant(&self, channel: usize) -> impl Iterator<Item = &Link> {
        let related = self.of(channel).iter().any(|link| link.z_score > self.chance);
        self.of(channel).iter().filter(move |link| related && link.is_plausible())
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
            let end = |channel: usize| {
                let (anomalies, scores) = series[channel].as_ref().zip(window.scores[channel])?;
                Some(End { anomalies, scores, identity: &identities[channel] })
            };
            Link::measure(other, end(channel)?, end(other as usize)?, rate)
        };
        let renew = |(channel, mut candidates): (usize, Vec<u32>)| {
            // The search may miss a channel among many, and the stations next door are always worth a look.
            for &(near, _) in &identities[channel].nearest {
                candidates.extend((!candidates.contains(&near)).then_some(near));
            }
            let old = self.remembered(channel);
            let survivors = old.iter().filter_map(|link| link.moved_to(measure(channel, link.other), rate));
            let mut links: Vec<Link> = survivors.collect();
            // A newcomer would have been linked before, had it always been closer than the weakest link.
            let weakest = self.of(channel).get(MOST - 1).map_or(1.0, |link| link.level.abs());
            let unlinked = candidates.into_iter().filter(|&other| old.iter().all(|link| link.other != other));
            links.extend(
                unlinked.filter_map(|other| measure(channel, other)).map(|link| link.doubted(weakest, rate)),
            );
            links.sort_by(|a, b| b.level.abs().total_cmp(&a.level.abs()));
            links.retain(|link| search::are_few(&witnesses) || link.is_plausible());
            // Dormant links must not crowd out those that a channel can be judged by.
            links.sort_by_key(|link| link.dormant);
            let live = links.partition_point(|link| !link.dormant);
            links.drain(live.min(MOST)..live);
            links.truncate(MOST_REMEMBERED);
            links.shrink_to_fit();
            links
        };
        let mut channels: Vec<_> = candidates.into_par_iter().enumerate().map(renew).collect();
        forget_the_moved(&mut channels);
        Self { channels, chance: (4.0 * (witnesses.len().max(2) as f32).ln()).sqrt() + 1.0 }
    }

    /// Bytes held.
    pub fn footprint(&self) -> usize {
        self.channels.iter().map(|links| size_of_val(links) + size_of_val(&links[..])).sum()
    }
}

/// Drops the broken links of a sensor that has newly become about as close to another. It is not faulty, but moved.
fn forget_the_moved(channels: &mut [Vec<Link>]) {
    let newly_close = |links: &Vec<Link>| {
        links.first().filter(|link| !link.dormant && link.is_young()).map_or(0.0, |link| link.level.abs())
    };
    let closest = Vec::from_iter(channels.iter().map(newly_close));
    for (links, own) in channels.iter_mut().zip(&closest) {
        links.retain(|link| {
            !link.broken || own.max(closest[link.other as usize]) < AS_CLOSE * link.level.abs()
        });
    }
}
