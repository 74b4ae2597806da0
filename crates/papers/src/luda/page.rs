//! The experiment's report.

use sensemble_report::{Axis, Cell, Chart, Page, Section, Series, Table};

use super::{CHECKS, Formed, Luda, Setting, trials::TRIALS};
use sensemble_core::stats::mean;

pub fn page(results: &Luda) -> Page {
    let subtitle = "Marcillaud, Camps, Combettes, Gleizes and Kaddoum, ICAART 2021. Simulated data.";
    let method = Section::new("Method")
        .text(format!(
            "Each quantity is drawn anew every cycle and read by four sensors: the agent's own, and three \
             neighbours' with random gains and offsets. Figures in the tables are means over {TRIALS} simulated \
             worlds, from seed {}.",
            results.seed
        ))
        .text(
            "The paper gives no sizes for its unequal noise: we use 1% to 10% of the range. Nor does it give its \
             signals or thresholds, so \"worst three\" is our reading of its rule, with ω = 0.5 and δ = 0.28, the \
             latter chosen to come near the published figures. The outliers are our addition.",
        );
    Page::new("Cross-understanding (LUDA)", subtitle)
        .with(groups(&results.settings))
        .with(conversions(results))
        .with(values(&results.settings))
        .with(method)
}

fn name(setting: &Setting) -> [Cell; 2] {
    [(setting.data as f64).into(), setting.noise.label().into()]
}

fn groups(settings: &[Setting]) -> Section {
    let tables = |metric: usize, ours: fn(&Formed) -> [f64; 4]| {
        let table = |rule: &str, shares: &dyn Fn(&Setting) -> Option<[f64; 4]>| {
            let row = |setting: &Setting| {
                let name = format!("{} data, noise {}", setting.data, setting.noise.label());
                Some([name.into()].into_iter().chain(shares(setting)?.map(Cell::percent)).collect())
            };
            let header = [rule.to_owned()].into_iter().chain(CHECKS.map(|cycle| format!("Cycle {cycle}")));
            Table::new(header).with(settings.iter().filter_map(row))
        };
        [
            table("Default", &|setting| Some(ours(&setting.default))),
            table("Worst three", &|setting| Some(ours(&setting.worst_three))),
            table("Published", &|setting| Some(setting.published?[metric].map(|percent| percent / 100.0))),
        ]
    };
    Section::new("Groups").text("The paper's Table 1.").folds([
        Section::new("Complete groups")
            .text("The share of quantities whose four sensors, and no others, form a group.")
            .tables(tables(0, |formed| formed.complete)),
        Section::new("Well-placed data")
            .text("The share of data in the same group as their principal datum.")
            .tables(tables(1, |formed| formed.well_placed)),
    ])
}

fn conversions(results: &Luda) -> Section {
    let charts = results.conversions.iter().map(|(noise, curves)| {
        let chart =
            Chart::new(format!("Noise: {}", noise.label()), Axis::number("cycle"), "error, % of range");
        curves.iter().fold(chart, |chart, curve| {
            chart.with(Series::line(
                curve.method,
                curve.errors.iter().map(|&(cycle, error)| (cycle as f64, error)),
            ))
        })
    });
    let means = results.conversions[0].1.iter().enumerate().map(|(k, curve)| {
        let errors = results
            .conversions
            .iter()
            .map(|(_, curves)| mean(curves[k].errors.iter().rev().take(5).map(|p| p.1)).into());
        [curve.method.into()].into_iter().chain(errors).collect()
    });
    let header =
        results.conversions.iter().map(|(noise, _)| format!("Cycles 60 to 100, noise {}", noise.label()));
    let gains = results.settings.iter().map(|setting| {
        let errors =
            [&setting.worst_three, &setting.default].into_iter().flat_map(|formed| formed.gain_error);
        name(setting).into_iter().chain(errors.map(Cell::percent)).collect()
    });
    Section::new("Conversions")
        .text(
            "The paper's Figure 2: how far a neighbour's converted reading is from the truth, at 68 data. The three \
             regressions are told which data belong together; the two rules must find that out.",
        )
        .charts(charts)
        .table(Table::new(["Method".to_owned()].into_iter().chain(header)).with(means))
        .heading("Error in the gains at cycle 180")
        .table(
            Table::new(["Data", "Noise", "Worst three: median", "95th percentile", "Default: median", "95th percentile"])
                .with(gains),
        )
}

fn values(settings: &[Setting]) -> Section {
    let rows = settings.iter().map(|setting| {
        let errors =
            [setting.default.principal_error, setting.worst_three.value_error, setting.default.value_error];
        name(setting)
            .into_iter()
            .chain(errors.map(|error| ((100.0 * error).round() / 100.0).into()))
            .collect()
    });
    Section::new("Fused values")
        .text(
            "The paper's Figure 3: the error of the values that the decision process receives in cycles 101 to 200, \
             in percent of the range. The process feeds back the true value after each cycle.",
        )
        .table(Table::new(["Data", "Noise", "Own sensor alone", "Worst three", "Default"]).with(rows))
}
