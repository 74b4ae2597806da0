//! Predicted classes against the truth.

use sensemble_report::{Axis, Cell, Chart, Section, Series, Table, Tile, Tone, count, percent};

use crate::run::{ClassErrors, course::Course};

/// A wider matrix cannot be read. The commonest classes get a column, and `summary.json` has them all.
const MOST_COLUMNS: usize = 12;

pub(super) fn record(section: Section, errors: &ClassErrors, course: &Course, axis: Axis) -> Section {
    let score = &errors.score;
    let line = |name: &str, who: usize| {
        let points = course
            .stretches
            .iter()
            .map(|one| (one.end as f64, 100.0 * one.right[who] as f64 / one.labels as f64));
        Series::line(name, points)
    };
    let chart = Chart::new("Accuracy over time", axis, "% right")
        .with(line("Prediction", 0))
        .with(line("Last label", 1));
    section
        .tiles([
            Tile::new(
                "Accuracy",
                percent(score.accuracy),
                format!("{} for the last label", percent(score.naive_accuracy)),
            ),
            Tile::new(
                "Mean confidence",
                percent(score.confidence),
                format!("over {} labels", count(score.count)),
            ),
            Tile::new("Unlike anything seen", count(score.novel), "of the labelled steps"),
        ])
        .charts([chart])
        .heading("Confusion matrix")
        .text("A row for each actual class, with how often each class was predicted for it.")
        .table(confusion(&errors.classes, &score.confusion))
}

fn confusion(names: &[String], counts: &[Vec<u64>]) -> Table {
    let labels = |class: usize| counts[class].iter().sum::<u64>();
    let mut classes: Vec<usize> = (0..counts.len()).collect();
    classes.sort_by_key(|&class| std::cmp::Reverse(labels(class)));
    let (shown, others) = classes.split_at(classes.len().min(MOST_COLUMNS));
    let row = |&actual: &usize| {
        let cell = |&said: &usize| match counts[actual][said] {
            times if said == actual => {
                Cell::Tinted { text: count(times), value: times as f64, tone: Tone::Good }
            }
            times => times.into(),
        };
        let rest =
            (!others.is_empty()).then(|| others.iter().map(|&said| counts[actual][said]).sum::<u64>().into());
        let right = Cell::percent(counts[actual][actual] as f64 / labels(actual).max(1) as f64);
        [names[actual].clone().into()]
            .into_iter()
            .chain(shown.iter().map(cell))
            .chain(rest)
            .chain([right])
            .collect()
    };
    let columns = shown
        .iter()
        .map(|&class| names[class].as_str())
        .chain((!others.is_empty()).then_some("Rarer classes"));
    Table::new(["Actual"].into_iter().chain(columns).chain(["Right"])).with(classes.iter().map(row))
}
