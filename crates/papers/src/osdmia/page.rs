//! The experiments' report.

use sensemble_report::{Axis, Cell, Chart, Page, Section, Series, Table, count, number, percent};

use super::{Results, TABLE_1, Trial};
use sensemble::simulate::{History, worlds::World};

pub fn page(results: &Results, everyone: &History, auction: &History, world: &dyn World) -> Page {
    let vehicles = if results.recorded { "recorded vehicles" } else { "simulated engines" };
    let subtitle = format!("A simulated field of 18 microphones over 250 by 150 m, hearing {vehicles}.");
    let trials = Section::new("Who classifies")
        .text("Each node runs a Gaussian process on one frame of 512 samples. Every row has the same events.")
        .table(Table::from_text(table(results)));

    let chart = |title: &str, unit: &str, series: &dyn Fn(&str, &History) -> Series| {
        Chart::new(title, Axis::number("event"), unit)
            .with(series("auction", auction))
            .with(series("everyone", everyone))
    };
    let batteries = Section::new("On batteries").text(life(results)).charts([
        chart("Nodes above their reserve", "nodes", &|name, history| {
            history.series(name, |event| event.able as f64)
        }),
        chart("Mistakes so far", "events", &|name, history| history.mistakes(name)),
    ]);

    let member = |(name, decision, accuracy, strength): (&str, f32, f32, f32)| {
        let figures = [decision, accuracy, strength].map(|figure| Cell::from(f64::from(figure)));
        [name.into()].into_iter().chain(figures).collect()
    };
    let worked = Section::new("The paper's own figures")
        .text(kernels(results))
        .text(committee(results))
        .table(Table::new(["Member", "Decision", "Accuracy", "Strength"]).with(TABLE_1.map(member)));
    Page::new("OSDMIA: an auction and a committee", subtitle)
        .with(trials)
        .with(batteries)
        .with(auction.map(world))
        .with(worked)
}

pub fn table(results: &Results) -> Vec<Vec<String>> {
    let row = |Trial { name, figures }: &Trial| {
        vec![
            (*name).into(),
            percent(figures.accuracy),
            percent(figures.voter_accuracy),
            number(figures.bytes.round()),
        ]
    };
    let header = ["Who classifies", "Right", "Average member", "Bytes an event"].map(String::from).into();
    [header].into_iter().chain(results.trials.iter().map(row)).collect()
}

pub fn life(results: &Results) -> String {
    let [everyone, auction] = results.lives.map(|events| count(events as u64));
    let [all, few] = results.accuracy_for_life.map(percent);
    format!(
        "The network lived for {auction} events by auction and {everyone} asking everyone: {:.2}x. Over that whole \
         life the auction was right in {few}, and everyone, with no limit on energy, in {all}.",
        results.lives[1] as f64 / results.lives[0] as f64
    )
}

pub fn kernels(results: &Results) -> String {
    let [fixed, optimised] = results.kernels.map(percent);
    format!(
        "Optimising the kernel took the nearest microphone from {fixed} to {optimised}, on {} principal components. \
         The paper: 90.1% to 92.0%, on 5.",
        results.components
    )
}

pub fn committee(results: &Results) -> String {
    format!("The committee of Table 1 decides {:.4}. The paper: 0.6293.", results.table_1)
}
