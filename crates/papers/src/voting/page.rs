//! The experiments' report.

use sensemble_report::{Axis, Chart, Page, Section, Series, Table, number, percent};

use super::{Experiment, Results, Trial};
use sensemble::simulate::{History, LearnerKind, worlds::World};

pub fn page(results: &Results, history: &[History], world: &dyn World) -> Page {
    let (title, subtitle) = match results.experiment {
        Experiment::Dinn => (
            "DINN: interval trees that vote",
            "A simulated plate of 8 by 8 strain gauges under eight loads, each taught five times.",
        ),
        Experiment::Di2nn => (
            "DI²NN: incremental trees that vote",
            "180 simulated seismic stations, and earthquakes from eight sources, each taught twice.",
        ),
    };
    let trials = Section::new("Elections")
        .text(
            "Each stimulated node learns from its own signal and those of the eight nodes around. The paper's trees \
             vote for one label; ours vote with probabilities. A weighted vote is multiplied by the node's stimulus.",
        )
        .table(Table::from_text(results.table()))
        .text(results.verdict());
    let agents = Section::new("Agents")
        .text("The default, in its first event. Explorers come first, then the voters of each tier, then the outcome.")
        .charts([population(&history[0])]);
    Page::new(title, subtitle).with(trials).with(history[0].map(world)).with(agents)
}

/// The agents on the links in each millisecond.
fn population(history: &History) -> Chart {
    let hops = &history.replays[0].run.hops;
    let mut flying = vec![0.0; hops.iter().map(|hop| hop.due as usize + 1).max().unwrap_or(0)];
    for hop in hops {
        flying[hop.sent as usize..hop.due as usize].iter_mut().for_each(|count| *count += 1.0);
    }
    Chart::new("Agents on the move", Axis::number("milliseconds"), "agents")
        .with(Series::line("agents", (0..).map(f64::from).zip(flying)))
}

impl Results {
    /// A header, then a row for each trial.
    pub fn table(&self) -> Vec<Vec<String>> {
        let header =
            ["Learner", "Setting", "Right", "Single votes", "Confidence", "kB an event", "Learning, ms"];
        let row = |Trial { learner, setting, learning_seconds, figures }: &Trial| {
            let learner = match learner {
                LearnerKind::Inn => "INN",
                LearnerKind::I2nn => "I²NN",
                LearnerKind::PaperInn => "The paper's INN",
                LearnerKind::PaperI2nn => "The paper's I²NN",
                LearnerKind::Gaussian => "Gaussian process",
            };
            let shares = [figures.accuracy, figures.voter_accuracy, figures.confidence].map(percent);
            let costs = [figures.bytes / 1000.0, learning_seconds * 1000.0].map(number);
            [learner, setting].map(String::from).into_iter().chain(shares).chain(costs).collect()
        };
        [header.map(String::from).into()].into_iter().chain(self.trials.iter().map(row)).collect()
    }

    /// The cost and speed beside the paper's, in words.
    pub fn verdict(&self) -> String {
        let [least, most] = self.published_bytes.map(|bytes| number(bytes / 1e6));
        let dearest = number(self.trials[0].figures.most_bytes as f64 / 1000.0);
        let cost = format!("The dearest lesson or event cost {dearest} kB. The paper: {least} to {most} MB.");
        let seconds = |model| Some(self.trials.iter().find(|trial| trial.learner == model)?.learning_seconds);
        let gain = |batch, incremental| Some(seconds(batch)? / seconds(incremental)?);
        match gain(LearnerKind::Inn, LearnerKind::I2nn)
            .zip(gain(LearnerKind::PaperInn, LearnerKind::PaperI2nn))
        {
            Some((ours, papers)) => format!(
                "{cost} I²NN learned {ours:.0}x as fast as INN, and by the paper's rules {papers:.0}x. The paper: about 3x."
            ),
            None => cost,
        }
    }
}
