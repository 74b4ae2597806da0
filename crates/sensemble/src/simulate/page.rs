//! The simulation's report.

use sensemble_mesh::Role;
use sensemble_report::{Axis, Cell, Chart, Page, Section, Series, Table, Tile, number, percent, plural};

use super::{
    Simulation,
    figures::{accuracy, mean},
    play::{Event, Played},
    replay,
    worlds::World,
};

pub fn page(simulation: &Simulation, played: &Played, sound: Option<&Played>, world: &dyn World) -> Page {
    let (scenario, nodes) = (&simulation.scenario, plural(played.topology.nodes().len() as u64, "node"));
    let (lessons, events) =
        (plural(played.lessons.len() as u64, "lesson"), plural(played.events.len() as u64, "event"));
    let subtitle =
        format!("A simulation of {nodes}, with {lessons} and then {events}. Seed {}.", scenario.seed);
    Page::new(&scenario.title, subtitle)
        .with(overview(simulation))
        .with(mesh(played, world))
        .with(course(played, sound))
        .with(Section::new("Figures").tables([figures(simulation), traffic(played)]))
}

fn overview(Simulation { figures, sound, .. }: &Simulation) -> Section {
    let beside = |words: &dyn Fn(&super::Figures) -> String, otherwise: String| {
        sound.as_ref().map_or(otherwise, |sound| format!("{} with no faults", words(sound)))
    };
    let right = |figures: &super::Figures| percent(figures.accuracy);
    let cost = |figures: &super::Figures| format!("{} kB", number(figures.bytes / 1000.0));
    let delay = |figures: &super::Figures| format!("{} ms", number(figures.delay.round()));
    Section::new("Overview").tiles([
        Tile::new("Right", right(figures), beside(&right, "of the events".into())),
        Tile::new(
            "Single votes right",
            percent(figures.voter_accuracy),
            format!("{} votes an event", number(figures.voters)),
        ),
        Tile::new("An event costs", cost(figures), beside(&cost, "counted on each link".into())),
        Tile::new("Time to decide", delay(figures), beside(&delay, "on average".into())),
    ])
}

/// The map of the replayed events.
pub fn mesh(played: &Played, world: &dyn World) -> Section {
    Section::new("The mesh")
        .text("Each node has the colour of its vote, paler when it is less sure. Play an event to watch its agents.")
        .map(replay::map(played, world))
}

/// The share that was right among the latest tenth of the events.
pub fn recent_accuracy(name: &str, played: &Played) -> Series {
    let span = (played.events.len() / 10).max(10);
    let point = |end: usize| (end as f64, 100.0 * accuracy(&played.events[end.saturating_sub(span)..end]));
    Series::line(name, (1..=played.events.len()).step_by(span.div_ceil(100)).map(point))
}

/// A figure of each event.
pub fn by_event(name: &str, played: &Played, figure: impl Fn(&Event) -> f64) -> Series {
    Series::line(name, (1..).map(f64::from).zip(played.events.iter().map(figure)))
}

fn course(played: &Played, sound: Option<&Played>) -> Section {
    let chart = |title: &str, unit: &str, series: &dyn Fn(&str, &Played) -> Series| {
        let chart = Chart::new(title, Axis::number("event"), unit).with(series("this scenario", played));
        sound.into_iter().fold(chart, |chart, sound| chart.with(series("no faults", sound)))
    };
    Section::new("Event by event").charts([
        chart("Right, among recent events", "%", &recent_accuracy),
        chart("Votes counted", "votes", &|name, played| by_event(name, played, |event| event.voters as f64)),
        chart("Traffic", "kB", &|name, played| by_event(name, played, |event| event.bytes as f64 / 1000.0)),
        chart("Nodes able to work", "nodes", &|name, played| {
            by_event(name, played, |event| event.able as f64)
        }),
    ])
}

fn figures(simulation: &Simulation) -> Table {
    let mut rows = simulation.table().into_iter();
    let header = rows.next().unwrap_or_default();
    Table::new(header).with(rows.map(|row| row.into_iter().map(Cell::from).collect()))
}

fn traffic(played: &Played) -> Table {
    let mean_of = |bytes: &dyn Fn(&Event) -> u64| mean(played.events.iter().map(|event| bytes(event) as f64));
    let all = mean_of(&|event| event.bytes);
    let roles = Role::ALL.map(|role| (role.name(), mean_of(&|event| event.bytes_by_role[role as usize])));
    let rest = ("acknowledgements", mean_of(&|event| event.bytes - event.bytes_by_role.iter().sum::<u64>()));
    let row =
        |(name, bytes): (&str, f64)| vec![name.into(), bytes.round().into(), Cell::Bar { bar: bytes / all }];
    Table::new(["Agents", "Bytes an event", "Share"])
        .with(roles.into_iter().chain([rest]).filter(|role| role.1 > 0.0).map(row))
}
