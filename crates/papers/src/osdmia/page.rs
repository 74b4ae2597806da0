//! The experiments' report.

use sensemble_report::{Cell, Page, Section, Table, count, number, percent};

use super::results::{Results, TABLE_1, Trial};
use sensemble::simulate::{History, chart, mistakes, worlds::World};

pub fn page(results: &Results, everyone: &History, auction: &History, world: &dyn World) -> Page {
    let vehicles = if results.recorded { "recorded vehicles" } else { "simulated engines" };
    let subtitle = format!("A simulated field of 18 microphones over 250 by 150 m, hearing {vehicles}.");
    let trials = Section::new("Who classifies")
        .text("Each node runs a Gaussian process on one frame of 512 samples. Every row has the same events.")
        .table(Table::from_text(results.table()));

    let both = [("auction", auction), ("everyone", everyone)];
    let able = chart("Nodes above their reserve", "nodes", &both, |event| event.able as f64);
    let batteries = Section::new("On batteries").text(life(results)).charts([able, mistakes(&both)]);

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

fn life(results: &Results) -> String {
    let [everyone, auction] = results.lives.map(|events| count(events as u64));
    let [all, few] = results.accuracy_for_life.map(percent);
    format!(
        "The network lived for {auction} events by auction and {everyone} asking everyone: {:.2}x. Over that whole \
         life the auction was right in {few}, and everyone, with no limit on energy, in {all}.",
        results.lives[1] as f64 / results.lives[0] as f64
    )
}

fn kernels(results: &Results) -> String {
    let [fixed, optimised] = results.kernels.map(percent);
    format!(
        "Optimising the kernel took the nearest microphone from {fixed} to {optimised}, on {} principal components. \
         The paper: 90.1% to 92.0%, on 5.",
        results.components
    )
}

fn committee(results: &Results) -> String {
    format!("The committee of Table 1 decides {:.4}. The paper: 0.6293.", results.table_1)
}

impl Results {
    /// A header, then a row for each trial.
    pub fn table(&self) -> Vec<Vec<String>> {
        let row = |Trial { name, figures }: &Trial| {
            let [right, member] = [figures.accuracy, figures.voter_accuracy].map(percent);
            vec![(*name).into(), right, member, number(figures.bytes.round())]
        };
        let header = ["Who classifies", "Right", "Average member", "Bytes an event"].map(String::from).into();
        [header].into_iter().chain(self.trials.iter().map(row)).collect()
    }

    /// The other results beside the paper's, in words.
    pub fn verdict(&self) -> String {
        [life(self), kernels(self), committee(self)].join("\n")
    }
}
