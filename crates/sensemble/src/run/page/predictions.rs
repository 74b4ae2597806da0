//! Predictions against the truth, and what they came from.

use sensemble_learn::{Bound, ContextShare, InputEffect, MemberShare, Regimes, Task};
use sensemble_report::{Axis, Cell, Chart, Section, Series, Table, Tile, Tone, count, number, percent};

use super::{WallClock, classes};
use crate::regimes;
use crate::run::{Errors, Explained, Summary, TargetSummary, record::Forecast};

/// Beyond this many targets, scatter plots would crowd the traces out of the page's size.
const MOST_SCATTERS: usize = 20;
/// The strongest inputs of an explanation. `summary.json` has them all.
const MOST_INPUTS: usize = 50;

pub(super) fn section(summary: &Summary, forecasts: &[Forecast], clock: &WallClock) -> Option<Section> {
    let fold = |(at, (target, forecast)): (usize, (&TargetSummary, &Forecast))| {
        let section = Section::new(&target.target);
        let section = match (&target.class_errors, target.errors) {
            (Some(errors), _) => classes::record(
                warned(section, target, errors.beats_naive),
                errors,
                &forecast.course,
                clock.axis(),
            ),
            (_, Some(errors)) => record(warned(section, target, errors.beats_naive), errors),
            _ => section.note(Tone::Plain, target.verdict() + "."),
        };
        let charts = comparisons(forecast.scatter.points()).filter(|_| at < MOST_SCATTERS);
        let section = match summary.options.task {
            Some(Task::Classification) => section,
            _ => section.forecast(summary.channels.len() + at).charts(charts.into_iter().flatten()),
        };
        section.folds(
            target
                .explanations
                .iter()
                .map(|explained| explanation(explained, clock))
                .chain(target.specialists.iter().map(specialists)),
        )
    };
    let section = Section::new("Predictions").text(
        "Each prediction was made from the inputs up to its own step and the labels that had arrived by then, \
         and is scored as it was issued. To see what any one came from, run with --explain TIME.",
    );
    (!forecasts.is_empty())
        .then(|| section.folds(summary.targets.iter().zip(forecasts).enumerate().map(fold)))
}

fn warned(section: Section, target: &TargetSummary, beats_naive: bool) -> Section {
    if beats_naive { section } else { section.note(Tone::Warning, target.verdict() + ".") }
}

fn record(section: Section, errors: Errors) -> Section {
    let beside = |naive: f64| format!("{} for the last label", number(naive));
    section.tiles([
        Tile::new("Root mean square error", number(errors.score.rmse), beside(errors.score.naive_rmse)),
        Tile::new("Mean absolute error", number(errors.score.mae), beside(errors.score.naive_mae)),
        Tile::new(
            "Inside the 90% interval",
            percent(errors.score.coverage),
            format!("of {} labels", count(errors.score.count)),
        ),
    ])
}

/// Charts of a sample of `(label, prediction)` pairs.
fn comparisons(pairs: &[(f64, f64)]) -> Option<[Chart; 2]> {
    let labels = || pairs.iter().map(|(label, _)| *label);
    let ends = [labels().reduce(f64::min)?, labels().reduce(f64::max)?];
    let scatter = Chart::new("Prediction against truth", Axis::number("Actual"), "Prediction")
        .with(Series::dots("Prediction", pairs.to_vec()))
        .with(Series::guide("Perfect", ends.map(|end| (end, end))));
    let mut errors: Vec<_> = pairs.iter().map(|(label, prediction)| (label - prediction).abs()).collect();
    errors.sort_by(f64::total_cmp);
    let within = (1..100).map(|share| (share as f64, errors[share * errors.len() / 100]));
    let sizes = Chart::new("How large the errors are", Axis::number("% of predictions"), "Error at most");
    Some([scatter, sizes.with(Series::line("Error at most", within))])
}

fn specialists(Regimes { awake, inputs, regimes, web, adoptions }: &Regimes<String>) -> Section {
    let state = if *awake {
        "They have a say in the predictions."
    } else {
        "They sleep, as they add nothing to the other members at present."
    };
    let section = Section::new("Regimes and their specialists").text(format!("A sample of the history, divided by the inputs that matter most, with a specialist for each part. {state}"));
    let section = adoptions
        .iter()
        .fold(section, |section, adoption| section.note(Tone::Plain, regimes::in_words(adoption) + "."));
    regimes::draw(section, inputs, regimes, web)
}

fn explanation(explained: &Explained, clock: &WallClock) -> Section {
    let Explained { time, parts, class, .. } = explained;
    let of_class = if class.is_some() { "Each figure is a probability of that class. " } else { "" };
    let all_effects: f64 = parts.inputs.iter().map(|input| input.effect.abs()).sum();
    let input = |InputEffect { input, effect }: &InputEffect<String>| {
        vec![
            input.clone().into(),
            (*effect).into(),
            Cell::Bar { bar: effect.abs() / all_effects.max(f64::MIN_POSITIVE) },
        ]
    };
    let member = |member: &MemberShare| {
        vec![member.name.clone().into(), member.proposal.into(), Cell::Bar { bar: member.trust }]
    };
    // Trust is shared out within each of the committee's two layers.
    let layer = |(title, lasting): (&str, bool)| {
        let rows =
            Vec::from_iter(parts.members.iter().filter(|member| member.lasting == lasting).map(member));
        (!rows.is_empty()).then(|| Table::new([title, "Proposed", "Trust"]).with(rows))
    };
    let layers = [("Committee member that answers", true), ("Member that corrects the answer", false)];
    let context = |context: &ContextShare<String>| {
        let bounds: Vec<_> = context.bounds.iter().map(bound).collect();
        let place = if bounds.is_empty() { "everywhere".into() } else { bounds.join(" · ") };
        vec![place.into(), context.proposal.into(), u64::from(context.rows).into()]
    };
    let section = Section::new(format!(
        "What the prediction of {} at {} came from",
        explained.answer(),
        clock.restate(time)
    ))
    .text(format!(
        "{of_class}The inputs alone gave {}, and the latest labels moved that by {}. \
             An input's effect is how much higher the answer is than with that input at its mean.",
        number(parts.lasting),
        number(parts.correction),
    ))
    .table(Table::new(["Input", "Effect", "Share"]).with(parts.inputs.iter().take(MOST_INPUTS).map(input)))
    .tables(layers.into_iter().filter_map(layer));
    let header = ["The context agents that answered, by where they hold", "Proposed", "Rows learned"];
    match &parts.contexts[..] {
        [] => section,
        contexts => section.table(Table::new(header).with(contexts.iter().map(context))),
    }
}

fn bound(Bound { input, smoothed, low, high }: &Bound<String>) -> String {
    let name =
        format!("{}{}", if *smoothed { "recent " } else { "" }, input.as_deref().unwrap_or("first estimate"));
    match (low.is_finite(), high.is_finite()) {
        (true, true) => format!("{} < {name} < {}", number(*low), number(*high)),
        (true, false) => format!("{name} > {}", number(*low)),
        (false, _) => format!("{name} < {}", number(*high)),
    }
}
