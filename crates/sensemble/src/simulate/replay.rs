//! Played events as a map, and as FIPA-ACL.

use sensemble_mesh::{Hop, Label, Role, Tier};
use sensemble_report::{
    Map, count,
    map::{Mark, Scene, Site},
    number, percent, plural,
};

use super::{
    play::{History, Replay},
    worlds::World,
};

pub fn map(history: &History, world: &dyn World) -> Map {
    let (topology, labels) = (&history.topology, world.labels());
    let site =
        |(node, at)| Site { name: format!("n{node}"), at, head: topology.head(Tier::Cluster, node) == node };
    Map {
        sites: topology.nodes().zip(world.positions()).map(site).collect(),
        links: topology.links().map(|(from, to)| (from as usize, to as usize)).collect(),
        scenes: history.replays.iter().map(|replay| scene(history, replay, &labels)).collect(),
        roles: Role::ALL.map(|role| role.name().into()).into(),
        labels,
    }
}

fn scene(history: &History, Replay { index, run, stimulated }: &Replay, labels: &[String]) -> Scene {
    let event = &history.events[*index];
    let name = |label: Option<Label>| label.map_or("nothing", |label| &labels[label as usize]);
    let outcome = run.decision.as_ref().map_or("No decision".into(), |decision| {
        let (votes, share) = (plural(event.voters as u64, "vote"), percent(event.confidence));
        format!("{votes} gave {} a share of {share} after {} ms", name(event.label), count(decision.at))
    });
    let cost = format!("{} and {} kB", plural(run.messages, "message"), number(run.bytes as f64 / 1000.0));

    let start = run.lead;
    let vote = |vote: &sensemble_mesh::Vote| {
        let mark = Mark::Vote { label: vote.label as usize, share: vote.share, counted: vote.counted };
        (vote.node, start + vote.at, mark)
    };
    let alive = stimulated.iter().filter(|&&node| !run.dead.contains(&(node, 0)));
    let marks = (alive.map(|&node| (node, start, Mark::Stimulated)))
        .chain(run.lone.iter().map(|&node| (node, start, Mark::Lone)))
        .chain(run.votes.iter().map(vote))
        .chain(run.dead.iter().map(|&(node, at)| (node, at, Mark::Dead)));
    let flight = |hop: &Hop| {
        (hop.sent, hop.due, hop.from as usize, hop.to as usize, hop.agent.payload.role() as usize, hop.lost)
    };
    Scene {
        title: format!("Event {}: {}", index + 1, name(event.truth)),
        caption: format!("{outcome}. It took {cost}."),
        winner: event.label.map(|label| label as usize),
        marks: marks.map(|(node, at, mark)| (node as usize, at, mark)).collect(),
        cuts: run.cuts.iter().map(|&(from, to)| (from as usize, to as usize)).collect(),
        flights: run.hops.iter().map(flight).collect(),
    }
}

/// Every agent of the replayed events, on each link that it crossed.
pub fn trace(history: &History) -> String {
    let hops = history.replays.iter().flat_map(|replay| &replay.run.hops).filter(|hop| !hop.lost);
    hops.map(|hop| hop.agent.to_acl(hop.from, hop.to, &history.topology) + "\n").collect()
}
