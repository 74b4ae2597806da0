//! The experiments' report.

use sensemble_report::{Cell, Page, Section, Table, count};

use super::trials::{NOISE_TRIALS, RECENT_ROWS};
use super::{Accuracy, Results, Transfer};
use sensemble::regimes;

/// The paper's errors on its own data: the single model's, then the specialists'.
const PUBLISHED: [(&str, [f64; 2]); 2] =
    [("The paper's trees", [14.13, 11.28]), ("Neural network", [6.65, 6.34])];

pub fn page(results: &Results) -> Page {
    let origin = if results.simulated { "simulated rows" } else { "rows" };
    let subtitle = format!(
        "{} from {} inputs, over {} {origin}.",
        results.target,
        results.inputs.len(),
        count(results.rows as u64)
    );
    let section = Section::new("Regimes").text("The default specialists, with well-trained trees.");
    Page::new("Overmind: specialists for the regimes of a table", subtitle)
        .with(comparisons(results))
        .with(regimes::draw(section, &results.inputs, &results.regimes, &results.web))
        .with(transfer(&results.transfer))
}

fn errors([single, specialists]: [f64; 2]) -> [Cell; 3] {
    [single.into(), specialists.into(), Cell::percent(1.0 - specialists / single)]
}

fn comparisons(results: &Results) -> Section {
    let row = |method: &str, rule: &str, accuracy: Accuracy| {
        let start = [method.into(), rule.into(), accuracy.regimes.into()];
        [start, errors(accuracy.by_regime), errors(accuracy.pooled)].concat()
    };
    let ours = results
        .comparisons
        .iter()
        .flat_map(|one| [row(one.method, "The paper's", one.paper), row(one.method, "Default", one.default)]);
    let published = PUBLISHED.map(|(method, figures)| [&[method.into()][..], &errors(figures)].concat());
    let header = [
        "Model",
        "Clustering",
        "Regimes",
        "Single, by regime",
        "Specialists",
        "Gain",
        "Single, pooled",
        "Specialists",
        "Gain",
    ];
    Section::new("Specialists against one model")
        .text(
            "Root mean square errors on every fifth row, after training on the rest. The paper averages over regimes \
             without regard to their size; the pooled error is over all rows. Its 50 trees at a rate of 0.01 learn \
             only two fifths of what there is to learn, so specialists gain much just by starting from their own mean.",
        )
        .table(Table::new(header).with(ours))
        .heading("As published, on PM2.5 in Bangkok")
        .table(Table::new(["Model", "Single, by regime", "Specialists", "Gain"]).with(published))
}

fn transfer(transfer: &Transfer) -> Section {
    let plain = |name: &str, error: f64| vec![name.into(), error.into(), f64::NAN.into()];
    let rules =
        [("Transfer by the paper's rule", &transfer.paper), ("Transfer by default", &transfer.default)];
    let rows =
        [plain("Ignore the input", transfer.ignoring), plain("Discard the history", transfer.discarding)]
            .into_iter()
            .chain(rules.map(|(name, rule)| vec![name.into(), rule.rmse.into(), rule.noise_refused.into()]))
            .chain([plain("Had it always been there", transfer.complete)]);
    let section = Section::new("A new input")
        .text(format!(
            "The history is the first four fifths of the table, and one input is known only in its last {RECENT_ROWS} \
             rows. Errors are on the last fifth, with well-trained trees."
        ))
        .table(Table::new(["Way".into(), "RMSE".into(), format!("Noise refused, of {NOISE_TRIALS}")]).with(rows));
    rules.into_iter().fold(section, |section, (name, rule)| match &rule.adoption {
        Some(adoption) => section.text(format!("{name}: {}.", regimes::in_words(adoption))),
        None => section.text(format!("{name}: too few of those rows have the input to try it.")),
    })
}
