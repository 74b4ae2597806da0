//! Affinities: a linear score of how likely each link is to join two sensors of one quantity, with local scaling.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Link, Links};
use crate::network::identity::Identity;

/// What each sign of unlikeness takes from a link's affinity. The link speaks for a group while some is left.
struct Weights {
    start: f32,
    /// The logarithm of how much further apart the two are than each is from its nearest.
    remoteness: f32,
    /// Sensors of one quantity relate alike to third channels,
    third_parties: f32,
    /// and are alike in smoothness.
    acf_distance: f32,
    /// Different quantities at one place share their quick changes; one quantity at two places, its slow ones.
    shared_changes: f32,
    /// What is added where nothing but noise is between them, which makes them seem unlike in all those ways,
    only_noise: f32,
    /// and for columns of one name.
    namesakes: f32,
}

const WEIGHTS: Weights = Weights {
    start: 4.5,
    remoteness: 1.5,
    third_parties: 7.0,
    acf_distance: 10.0,
    shared_changes: 3.0,
    only_noise: 2.0,
    namesakes: 2.0,
};

/// Correlations that are nearer than this to one count as equally close.
const NOISE: f32 = 0.02;
/// A link below this correlation speaks against a group, and at least by this much.
const WEAKEST: f32 = 0.2;
const OBJECTION: f32 = -1.0;
/// An inverted scale is rare, so it needs a link that is all but perfect, or a good one that only noise spoils.
const MIRROR: f32 = -0.97;
const NOISY_MIRROR: f32 = -0.8;
/// A difference is noise if less than this share of it is left a step later.
const FLEETING: f32 = 0.5;
/// Columns of one name belong together for certain at this correlation, or at the second if it names a quantity.
const NAMESAKE: f32 = 0.7;
const QUANTITY_NAMESAKE: f32 = 0.3;
/// Where stations repeat their columns' names, two of different names must be all but identical.
const ALIAS: f32 = 0.98;

/// What one link says of its two ends being in one group.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub other: usize,
    /// Above zero is for it, and below is against.
    pub score: f32,
    /// The size of their correlation.
    pub closeness: f32,
    /// Whether it is beyond doubt, as for a copy.
    pub is_certain: bool,
    pub is_namesake: bool,
}

/// For each channel, the affinities of its links.
pub fn of(links: &Links, identities: &[Identity]) -> Vec<Vec<Affinity>> {
    let mut uses = HashMap::new();
    identities.iter().filter_map(Identity::column).for_each(|column| *uses.entry(column).or_insert(0) += 1);
    let is_repeated =
        Vec::from_iter(identities.iter().map(|own| own.column().is_some_and(|name| uses[name] > 1)));
    let surroundings: Vec<_> =
        (0..identities.len()).into_par_iter().map(|c| Surroundings::new(links, c)).collect();

    let affinities = |(channel, own): (usize, &Identity)| {
        let is_proven = links.proof(channel);
        let affinity = |link: &Link| {
            let (other, closeness) = (link.other as usize, link.level.abs());
            let is_namesake = own.is_namesake_of(&identities[other]);
            let is_misnamed = is_repeated[channel] && is_repeated[other] && !is_namesake && closeness < ALIAS;
            let is_possible = (is_namesake || is_proven(link)) && !is_misnamed && is_possible(link);
            let score = score(link, &surroundings[channel], &surroundings[other])
                + if is_namesake { WEIGHTS.namesakes } else { 0.0 };
            let certain = if own.channel.quantity.is_some() { QUANTITY_NAMESAKE } else { NAMESAKE };
            Affinity {
                other,
                score: if is_possible { score } else { score.min(OBJECTION) },
                closeness,
                is_certain: is_possible && (link.copy || is_namesake && link.level >= certain),
                is_namesake,
            }
        };
        links
            .remembered(channel)
            .iter()
            .filter(|link| link.comparable && !link.distinct)
            .map(affinity)
            .collect()
    };
    identities.par_iter().enumerate().map(affinities).collect()
}

fn score(link: &Link, own: &Surroundings, other: &Surroundings) -> f32 {
    let sign = link.level.signum();
    let remoteness = (log_distance(link.level) - (own.nearest + other.nearest) / 2.0).max(0.0);
    WEIGHTS.start
        - WEIGHTS.remoteness * remoteness
        - WEIGHTS.third_parties * own.difference(other, sign)
        - WEIGHTS.acf_distance * link.acf_distance
        - WEIGHTS.shared_changes * link.change * sign
        + WEIGHTS.only_noise * (1.0 - link.persistence / FLEETING).clamp(0.0, 1.0)
}

fn log_distance(correlation: f32) -> f32 {
    (1.0 + NOISE - correlation.abs()).ln()
}

/// Whether its sign and size allow a link to join two sensors of one quantity.
fn is_possible(link: &Link) -> bool {
    link.level > WEAKEST || link.level < if link.persistence < FLEETING { NOISY_MIRROR } else { MIRROR }
}

/// Where a channel lies among the others.
struct Surroundings<'a> {
    /// The distance to the nearest that could be of its group and is no copy, as a logarithm.
    nearest: f32,
    /// In the order of the channels that they lead to.
    links: Vec<&'a Link>,
}

impl<'a> Surroundings<'a> {
    fn new(links: &'a Links, channel: usize) -> Self {
        let (is_proven, mut links) = (links.proof(channel), Vec::from_iter(links.remembered(channel)));
        let rivals = links.iter().filter(|link| is_proven(link) && is_possible(link) && !link.copy);
        let nearest = log_distance(rivals.map(|link| link.level.abs()).fold(0.0, f32::max));
        links.sort_unstable_by_key(|link| link.other);
        Self { nearest, links }
    }

    /// The mean difference between their correlations with the channels that both are linked to, weighted by
    /// how well those are known.
    fn difference(&self, other: &Self, sign: f32) -> f32 {
        let (mut total, mut weights, mut theirs) = (0.0, f32::MIN_POSITIVE, other.links.iter().peekable());
        for own in &self.links {
            while theirs.next_if(|their| their.other < own.other).is_some() {}
            if let Some(their) = theirs.next_if(|their| their.other == own.other) {
                let weight = (own.z_variance + their.z_variance).recip();
                (total, weights) =
                    (total + weight * (own.level - sign * their.level).abs(), weights + weight);
            }
        }
        total / weights
    }
}
