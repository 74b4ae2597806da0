//! Group agents: agglomerative community detection on the graph of links, with shared-neighbour weights.

use std::collections::BTreeMap;

use sensemble_core::stats::Sample;

use super::{Link, Links};
use crate::network::identity::Identity;

/// How many of a channel's links count towards its group.
const NEIGHBOURS: usize = 9;
/// Two groups merge when this share of the smaller one's ties lead to the other.
const MERGE: f32 = 0.06;

/// Columns of one name at two stations belong together if they correlate this well.
const NAMESAKE: f32 = 0.7;

/// The strength of the ties from one channel or group to others.
type Ties = BTreeMap<usize, f32>;

/// The groups, each with the member that the others are converted to first.
pub fn find(links: &Links, identities: &[Identity]) -> Vec<Vec<usize>> {
    let eligible: Vec<Vec<Link>> =
        (0..identities.len()).map(|channel| eligible_links(links, identities, channel)).collect();
    let ties = ties(&eligible, identities);
    let mut labels = merge(&ties);
    for (channel, ties) in ties.iter().enumerate() {
        let mut pull = Ties::new();
        ties.iter().for_each(|(&other, tie)| *pull.entry(labels[other]).or_default() += tie);
        labels[channel] =
            pull.iter().max_by(|a, b| a.1.total_cmp(b.1)).map_or(labels[channel], |best| *best.0);
    }

    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    let closeness = |channel: usize| eligible[channel].first().map_or(0.0, |link| link.level.abs());
    for channel in
        (0..eligible.len()).filter(|&channel| identities[channel].testifies && closeness(channel) >= 0.5)
    {
        groups.entry(labels[channel]).or_default().push(channel);
    }
    for members in groups.values_mut() {
        // One that is far looser than all the rest is more likely an effect of theirs.
        let usual =
            Sample::new(members.iter().map(|&member| f64::from(1.0 - closeness(member)))).median() as f32;
        members.retain(|&member| 1.0 - closeness(member) <= (3.0 * usual).max(0.35));
        // Two or three channels that are only loosely related are more likely cause and effect.
        if members.len() <= 3 && members.iter().all(|&member| closeness(member) < 0.7) {
            members.clear();
        }
        lead_with_a_quiet_member(members, &eligible);
    }
    // A target may join a group, but never shapes one.
    for target in
        (0..eligible.len()).filter(|&channel| !identities[channel].testifies && closeness(channel) >= 0.9)
    {
        groups.entry(labels[eligible[target][0].other as usize]).or_default().push(target);
    }
    let mut groups: Vec<_> =
        groups.into_values().filter(|m| m.len() > 1 && identities[m[0]].testifies).collect();
    groups.sort();
    groups
}

/// The links that could join two sensors of one quantity.
///
/// An inverted scale is rare, so it needs a link that is all but perfect, or spoilt only by noise.
fn eligible_links(links: &Links, identities: &[Identity], channel: usize) -> Vec<Link> {
    let close =
        |link: &Link| link.level > 0.3 || link.level < if link.persistence < 0.5 { -0.8 } else { -0.97 };
    let possible = |link: &&Link| link.comparable && !link.distinct && close(link);
    let mut eligible: Vec<Link> = links.significant(channel).filter(possible).copied().collect();
    // Where stations repeat a column's name, a differently named channel must be all but identical.
    let namesake = |link: &Link| identities[channel].is_namesake_of(&identities[link.other as usize]);
    if eligible.iter().any(|link| namesake(link) && link.level >= NAMESAKE) {
        let has_namesakes = |other: usize| {
            links.significant(other).any(|l| identities[other].is_namesake_of(&identities[l.other as usize]))
        };
        eligible
            .retain(|link| namesake(link) || link.level.abs() > 0.98 || !has_namesakes(link.other as usize));
    }
    eligible
}

fn ties(eligible: &[Vec<Link>], identities: &[Identity]) -> Vec<Ties> {
    // Different quantities at one place share their quick changes; one quantity at two places, its slow ones,
    // and it is as smooth at both.
    let likeness =
        |link: &Link| link.level.abs() - 0.6 * link.change * link.level.signum() - 0.7 * link.acf_distance;
    // Channels near everything would otherwise draw all outlying ones to themselves.
    let centrality = |links: &Vec<Link>| {
        let best = links.iter().take(NEIGHBOURS);
        (best.clone().map(likeness).sum::<f32>() / best.len().max(1) as f32).max(0.3).sqrt()
    };
    let centrality: Vec<f32> = eligible.iter().map(centrality).collect();

    let mut ties = vec![Ties::new(); eligible.len()];
    for (channel, links) in eligible.iter().enumerate().filter(|&(channel, _)| identities[channel].testifies)
    {
        let mut links = links.clone();
        let rank = |link: &Link| likeness(link) / centrality[link.other as usize];
        links.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        links.truncate(NEIGHBOURS);
        let distance =
            |link: &Link| 1.05 - link.level.abs() + 0.35 * link.acf_distance + 0.2 * link.change.abs();
        let nearest = links.iter().map(distance).fold(f32::MAX, f32::min);
        for link in &links {
            let (other, tie) = (link.other as usize, (nearest / distance(link)).powi(4) / 2.0);
            *ties[channel].entry(other).or_default() += tie;
            *ties[other].entry(channel).or_default() += tie;
        }
    }

    // A tie counts as far as its two ends share their other ties.
    let norms: Vec<f32> =
        ties.iter().map(|t| (1.0 + t.values().map(|tie| tie * tie).sum::<f32>()).sqrt()).collect();
    let supported = |a: usize, b: usize, tie: f32| {
        let shared: f32 = ties[a].iter().filter_map(|(other, tie)| Some(tie * ties[b].get(other)?)).sum();
        tie * ((shared + 2.0 * tie) / (norms[a] * norms[b])).powi(2)
    };
    let mut ties: Vec<Ties> = (0..ties.len())
        .map(|a| ties[a].iter().map(|(&b, &tie)| (b, supported(a, b, tie))).collect())
        .collect();

    for (a, links) in eligible.iter().enumerate().filter(|&(channel, _)| identities[channel].testifies) {
        let close = links.iter().filter(|link| link.level >= NAMESAKE).map(|link| link.other as usize);
        for b in close.filter(|&b| identities[a].is_namesake_of(&identities[b])) {
            ties[a].insert(b, 1.0);
            ties[b].insert(a, 1.0);
        }
    }
    ties
}

/// Merges groups that are each other's first choice until none is left, and gives each channel's group.
fn merge(ties: &[Ties]) -> Vec<usize> {
    let mut between = ties.to_vec();
    let mut volume: Vec<f32> = ties.iter().map(|ties| ties.values().sum()).collect();
    let mut parent: Vec<usize> = (0..ties.len()).collect();
    loop {
        let choice = |a: usize| {
            let offers = between[a].iter().filter(|&(&b, &tie)| tie > MERGE * volume[a].min(volume[b]));
            let density = |(&b, &tie): (&usize, &f32)| (tie / (volume[a] * volume[b]), a.min(b), a.max(b));
            offers.map(density).max_by(|x, y| x.0.total_cmp(&y.0))
        };
        let mut offers: Vec<_> = (0..ties.len()).filter_map(choice).collect();
        offers.sort_by(|x, y| y.0.total_cmp(&x.0));
        // A group hears only the best offer that concerns it, so each round merges at least the best of all.
        let mut engaged = vec![false; ties.len()];
        for &(_, kept, absorbed) in &offers {
            if std::mem::replace(&mut engaged[kept], true) | std::mem::replace(&mut engaged[absorbed], true) {
                continue;
            }
            for (other, tie) in std::mem::take(&mut between[absorbed]) {
                between[other].remove(&absorbed);
                if other != kept {
                    *between[other].entry(kept).or_default() += tie;
                    *between[kept].entry(other).or_default() += tie;
                }
            }
            volume[kept] += volume[absorbed];
            parent[absorbed] = kept;
        }
        if offers.is_empty() {
            // A parent comes before its children.
            (0..parent.len()).for_each(|channel| parent[channel] = parent[parent[channel]]);
            return parent;
        }
    }
}

/// Puts first the earliest member that is not much noisier than the best: its noise enters every conversion.
fn lead_with_a_quiet_member(members: &mut [usize], eligible: &[Vec<Link>]) {
    let noise = |member: usize| {
        let nearest =
            || eligible[member].iter().filter(|link| !link.copy).take(3).map(|link| 1.0 - link.level.abs());
        0.01 + nearest().sum::<f32>() / nearest().count().max(1) as f32
    };
    let least = members.iter().map(|&member| noise(member)).fold(f32::MAX, f32::min);
    if let Some(lead) = members.iter().position(|&member| noise(member) <= 1.1 * least) {
        members[..=lead].rotate_right(1);
    }
}
