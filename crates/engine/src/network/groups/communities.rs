//! Group agents: constrained agglomerative clustering of the k-nearest-neighbour graph, with shared-neighbour weights.

use std::collections::BTreeMap;

use super::{
    affinity::Affinity,
    graph::{Edge, Graph},
};
use crate::network::identity::Identity;

/// How many of a channel's links tie it to others.
const NEIGHBOURS: usize = 8;
/// A tie fades at this rate with the affinity that it lacks of its channel's best.
const FADING: f32 = 1.5;
/// Up to this many channels with unlike names are more likely cause and effect, unless two correlate this well.
const FEW: usize = 3;
const CLOSE: f32 = 0.7;
/// A target joins the group of a channel that it correlates with this well.
const TARGET: f32 = 0.9;

/// The groups, each in the order of its channels, with any targets last.
pub fn find(affinities: &[Vec<Affinity>], identities: &[Identity]) -> Vec<Vec<usize>> {
    let witnesses = || affinities.iter().enumerate().filter(|&(channel, _)| identities[channel].testifies);
    let mut graph = Graph::new(identities);
    for (a, b, tie) in ties(witnesses(), affinities.len()) {
        graph.connect(a, b, Edge { tie, affinity: 0.0 });
    }
    for (channel, affinities) in witnesses() {
        affinities
            .iter()
            .for_each(|own| graph.connect(channel, own.other, Edge { tie: 0.0, affinity: own.score }));
    }
    let mut declared = BTreeMap::new();
    for (channel, _) in witnesses() {
        if let Some(name) = &identities[channel].channel.group {
            graph.unite(*declared.entry(name).or_insert(channel), channel);
        }
    }
    for (channel, affinities) in witnesses() {
        affinities.iter().filter(|own| own.is_certain).for_each(|own| graph.merge(channel, own.other));
    }
    while graph.merge_first_choices() {}

    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    witnesses().for_each(|(channel, _)| groups.entry(graph.root(channel)).or_default().push(channel));
    for (&root, members) in &mut groups {
        let is_firm =
            |own: &Affinity| graph.root(own.other) == root && (own.is_namesake || own.closeness >= CLOSE);
        let is_declared = members.iter().any(|&member| identities[member].channel.group.is_some());
        if !is_declared
            && members.len() <= FEW
            && !members.iter().any(|&member| affinities[member].iter().any(is_firm))
        {
            members.truncate(1);
        }
    }
    // A target may join a group, but never shapes one.
    for (target, affinities) in
        affinities.iter().enumerate().filter(|&(channel, _)| !identities[channel].testifies)
    {
        let nearest = affinities.iter().find(|own| own.score > 0.0 && own.closeness >= TARGET);
        let root =
            nearest.map(|own| graph.root(own.other)).filter(|&root| graph.admits(root, &identities[target]));
        let named = identities[target].channel.group.as_ref().and_then(|name| declared.get(name));
        let root = named.map(|&first| graph.root(first)).or(root);
        root.into_iter().for_each(|root| groups.entry(root).or_default().push(target));
    }
    groups.into_values().filter(|members| members.len() > 1).collect()
}

/// The ties between each channel and its likest few, in both directions. One counts as far as its two ends
/// share their other ties.
fn ties<'a>(
    affinities: impl Iterator<Item = (usize, &'a Vec<Affinity>)>,
    channels: usize,
) -> Vec<(usize, usize, f32)> {
    let mut ties = vec![BTreeMap::<usize, f32>::new(); channels];
    for (channel, affinities) in affinities {
        let mut likest = Vec::from_iter(affinities.iter().filter(|own| own.score > 0.0));
        likest.sort_by(|a, b| b.score.total_cmp(&a.score));
        for own in likest.iter().take(NEIGHBOURS) {
            let half = (FADING * (own.score - likest[0].score)).exp() / 2.0;
            *ties[channel].entry(own.other).or_default() += half;
            *ties[own.other].entry(channel).or_default() += half;
        }
    }
    // The cosine between their rows of ties, in which each is tied to itself by one.
    let norms = Vec::from_iter(
        ties.iter().map(|ties| (1.0 + ties.values().map(|tie| tie * tie).sum::<f32>()).sqrt()),
    );
    let supported = |a: usize, b: usize, tie: f32| {
        let shared: f32 = ties[a].iter().filter_map(|(other, tie)| Some(tie * ties[b].get(other)?)).sum();
        (a, b, tie * (shared + 2.0 * tie) / (norms[a] * norms[b]))
    };
    let pairs = (0..channels).flat_map(|a| ties[a].range(a..).map(move |(&b, &tie)| (a, b, tie)));
    pairs.map(|(a, b, tie)| supported(a, b, tie)).collect()
}
