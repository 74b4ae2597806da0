//! The report of `events classify`.

use sensemble_mesh::{Method, NodeId, Tier};
use sensemble_report::map::{Mark, Scene, Site};
use sensemble_report::{Cell, Map, Page, Section, Table, Tile, Tone, count, number, percent, plural};

use super::{Member, Network, Recognition};

/// The map and the table of events stop at these, to keep the page quick.
const MOST_MARKS: usize = 100_000;
const MOST_ROWS: usize = 2000;

pub fn page(network: &Network, events: &[Recognition], notes: &[String], method: Method) -> Page {
    let method = if method == Method::Auction { "auction" } else { "election" };
    let nodes = plural(network.members.len() as u64, "node");
    let page = Page::new("Events", format!("{nodes} with {}, deciding by {method}", network.design));
    let page = page.with(overview(network, events, notes));
    if events.is_empty() {
        return page;
    }
    let shown = &events[..events.len().min(MOST_ROWS).min(MOST_MARKS.div_ceil(network.members.len()))];
    let votes = Section::new("Votes").map(map(network, shown));
    page.with(first_of(votes, shown.len(), events.len())).with(list(events)).with(members(network, events))
}

fn first_of(section: Section, shown: usize, all: usize) -> Section {
    if shown == all {
        section
    } else {
        section.text(format!("These are the first {}.", plural(shown as u64, "event")))
    }
}

fn overview(network: &Network, events: &[Recognition], notes: &[String]) -> Section {
    let mean = |of: fn(&Recognition) -> f64| events.iter().map(of).sum::<f64>() / events.len().max(1) as f64;
    let how_many = |is: fn(&&Recognition) -> bool| count(events.iter().filter(is).count() as u64);
    let mut tiles = vec![
        Tile::new(
            "Events",
            how_many(|_| true),
            format!("matched to {}", plural(network.labels.len() as u64, "label")),
        ),
        Tile::new("Novel", how_many(|event| event.novel), "unlike any example"),
        Tile::new("Voters", format!("{:.0}", mean(|event| event.voters as f64)), "on average"),
        Tile::new("Traffic", kilobytes(mean(|event| event.bytes as f64)), "an event, over all links"),
    ];
    if events.iter().any(|event| event.fed_back) {
        tiles.push(Tile::new("Fed back", how_many(|event| event.fed_back), "learned as new examples"));
    }
    let notes = notes.iter().cloned().chain(network.doubts());
    notes.fold(Section::new("Overview").tiles(tiles), |section, note| section.note(Tone::Warning, note))
}

fn kilobytes(bytes: f64) -> String {
    format!("{:.1} kB", bytes / 1000.0)
}

fn map(network: &Network, events: &[Recognition]) -> Map {
    let (topology, positions) = (network.topology(), network.positions());
    let bounds = |axis: usize| {
        let known = || positions.iter().flatten().map(|at| at[axis]);
        [known().fold(f64::INFINITY, f64::min), known().fold(f64::NEG_INFINITY, f64::max)]
    };
    let ([west, east], [south, north], columns) = (bounds(0), bounds(1), topology.size()[0]);
    let gap = Some((east - west).max(north - south) / columns as f64).filter(|&gap| gap > 0.0).unwrap_or(1.0);
    let mut unplaced = 0..;
    let mut site = |node: NodeId, member: &Member| {
        // Nodes without a place stand in rows below the others.
        let at = positions[node as usize].unwrap_or_else(|| match unplaced.next().unwrap_or(0) {
            _ if west > east => topology.cell(node).map(|cell| cell as f64),
            nth => [west + (nth % columns) as f64 * gap, south - (1 + nth / columns) as f64 * gap],
        });
        Site { name: member.name().into(), at, head: topology.head(Tier::Cluster, node) == node }
    };
    let scene = |event: &Recognition| {
        let marked = |nodes: &[NodeId], mark| {
            nodes.iter().map(move |&node| (node as usize, 0, mark)).collect::<Vec<_>>()
        };
        let votes = event.votes.iter().map(|vote| {
            let mark =
                Mark::Vote { label: vote.label as usize, share: vote.confidence, counted: vote.counted };
            (vote.node as usize, 0, mark)
        });
        Scene {
            title: format!("{}: {}", event.event, event.label),
            caption: format!(
                "{} with confidence {}{}, from {} and {}.",
                event.label,
                percent(event.confidence.into()),
                if event.novel { ", but novel" } else { "" },
                plural(event.voters as u64, "vote"),
                kilobytes(event.bytes as f64),
            ),
            winner: network.labels.iter().position(|label| *label == event.label),
            marks: [marked(&event.absent, Mark::Dead), marked(&event.lone, Mark::Lone), votes.collect()]
                .concat(),
            ..Scene::default()
        }
    };
    Map {
        sites: topology.nodes().zip(&network.members).map(|(node, member)| site(node, member)).collect(),
        links: topology.links().map(|(from, to)| (from as usize, to as usize)).collect(),
        labels: network.labels.clone(),
        scenes: events.iter().map(scene).collect(),
        ..Map::default()
    }
}

fn list(events: &[Recognition]) -> Section {
    let searched = events.iter().any(|event| event.window.is_some());
    let row = |event: &Recognition| {
        let badge = match (event.novel, event.fed_back) {
            (true, _) => Cell::badge("novel", Tone::Warning),
            (_, true) => Cell::badge("fed back", Tone::Good),
            _ => "".into(),
        };
        let window =
            event.window.map_or(String::new(), |[from, to]| format!("{} to {}", number(from), number(to)));
        let cells = [
            event.event.as_str().into(),
            event.label.as_str().into(),
            badge,
            Cell::percent(event.confidence.into()),
        ];
        let more =
            [event.voters.into(), event.bytes.into()].into_iter().chain(searched.then(|| window.into()));
        cells.into_iter().chain(more).collect()
    };
    let header = ["Event", "Label", "", "Confidence", "Voters", "Bytes"]
        .into_iter()
        .chain(searched.then_some("Seconds"));
    let table = Table::new(header).with(events.iter().take(MOST_ROWS).map(row));
    first_of(Section::new("Events").table(table), events.len().min(MOST_ROWS), events.len())
}

fn members(network: &Network, events: &[Recognition]) -> Section {
    let mut tallies = vec![[0usize; 2]; network.members.len()];
    for event in events {
        for vote in &event.votes {
            tallies[vote.node as usize][0] += 1;
            tallies[vote.node as usize][1] += usize::from(network.labels[vote.label as usize] == event.label);
        }
    }
    let share = |part: f64, whole: f64| if whole > 0.0 { Cell::percent(part / whole) } else { "".into() };
    // While each label has one example, none can be left out.
    let columns = if network.members.iter().any(|member| member.record().trials > 0.0) { 4 } else { 3 };
    let row = |(member, [votes, agreed]): (&Member, [usize; 2])| {
        let record = member.record();
        let right = share(record.hits.into(), record.trials.into());
        [member.name().into(), votes.into(), share(agreed as f64, votes as f64), right]
            .into_iter()
            .take(columns)
            .collect()
    };
    let header = ["Node", "Votes", "With the winner", "Right on left-out examples"];
    let nodes =
        Table::new(header.into_iter().take(columns)).with(network.members.iter().zip(tallies).map(row));
    let trust = network.trust();
    let views = trust.iter().map(|(view, share)| vec![view.name().into(), Cell::percent((*share).into())]);
    let views = (!trust.is_empty()).then(|| Table::new(["View", "Share of the nodes' trust"]).with(views));
    Section::new("Nodes").tables([nodes].into_iter().chain(views))
}
