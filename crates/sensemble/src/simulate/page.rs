//! The simulation's report.

use sensemble_core::stats::mean;
use sensemble_mesh::Role;
use sensemble_report::{Axis, Cell, Chart, Page, Section, Series, Table, Tile, number, percent, plural};

use super::{
    figures::{Figures, Simulation},
    play::{Event, History},
    replay,
    worlds::World,
};

pub fn page(simulation: &Simulation, history: &History, sound: Option<&History>, world: &dyn World) -> Page {
    let (scenario, nodes) = (&simulation.scenario, plural(history.topology.nodes().len() as u64, "node"));
    let (lessons, events) =
        (plural(history.lessons.len() as u64, "lesson"), plural(history.events.len() as u64, "event"));
    let subtitle =
        format!("A simulation of {nodes}, with {lessons} and then {events}. Seed {}.", scenario.seed);
    Page::new(&scenario.title, subtitle)
        .with(overview(simulation))
        .with(history.map(world))
        .with(course(history, sound))
        .with(Section::new("Figures").tables([Table::from_text(simulation.table()), traffic(history)]))
}

fn overview(Simulation { figures, sound, .. }: &Simulation) -> Section {
    let beside = |words: &dyn Fn(&Figures) -> String, otherwise: String| {
        sound.as_ref().map_or(otherwise, |sound| format!("{} with no faults", words(sound)))
    };
    let right = |figures: &Figures| percent(figures.accuracy);
    let cost = |figures: &Figures| format!("{} kB", number(figures.bytes / 1000.0));
    let delay = |figures: &Figures| format!("{} ms", number(figures.delay.round()));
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

impl History {
    /// A section with the map of the replayed events.
    pub fn map(&self, world: &dyn World) -> Section {
        Section::new("The mesh")
            .text("Each node has the colour of its vote, paler when it is less sure. Play an event to watch its agents.")
            .map(replay::map(self, world))
    }
}

/// One `figure` of each real event, with a line for each of the named `histories`.
pub fn chart(
    title: &str,
    unit: &str,
    histories: &[(&str, &History)],
    figure: impl FnMut(&Event) -> f64 + Copy,
) -> Chart {
    let line = |&(name, history): &(&str, &History)| {
        let mut figure = figure;
        let points =
            (1..).zip(&history.events).map(|(at, event)| (event.truth, (f64::from(at), figure(event))));
        Series::line(name, points.filter_map(|(truth, point)| truth.and(Some(point))))
    };
    histories.iter().map(line).fold(Chart::new(title, Axis::number("event"), unit), Chart::with)
}

/// The same for the wrong labels, missed events and false alarms so far.
pub fn mistakes(histories: &[(&str, &History)]) -> Chart {
    let mut wrong = 0.0;
    chart("Mistakes so far", "events", histories, move |event| {
        wrong += f64::from(event.label != event.truth);
        wrong
    })
}

fn course(history: &History, sound: Option<&History>) -> Section {
    let both =
        Vec::from_iter(["this scenario", "no faults"].into_iter().zip([history].into_iter().chain(sound)));
    Section::new("Event by event").charts([
        mistakes(&both),
        chart("Votes counted", "votes", &both, |event| event.voters as f64),
        chart("Traffic", "kB", &both, |event| event.bytes as f64 / 1000.0),
        chart("Nodes able to work", "nodes", &both, |event| event.able as f64),
    ])
}

fn traffic(history: &History) -> Table {
    let mean_of =
        |bytes: &dyn Fn(&Event) -> u64| mean(history.events.iter().map(|event| bytes(event) as f64));
    let all = mean_of(&|event| event.bytes);
    let roles = Role::ALL.map(|role| (role.name(), mean_of(&|event| event.bytes_by_role[role as usize])));
    let rest = ("acknowledgements", mean_of(&|event| event.bytes - event.bytes_by_role.iter().sum::<u64>()));
    let row =
        |(name, bytes): (&str, f64)| vec![name.into(), bytes.round().into(), Cell::Bar { bar: bytes / all }];
    Table::new(["Agents", "Bytes an event", "Share"])
        .with(roles.into_iter().chain([rest]).filter(|role| role.1 > 0.0).map(row))
}
