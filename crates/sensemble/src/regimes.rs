//! Specialists in words and pictures, for a run's report and for the paper's experiment.

use sensemble_learn::overmind::{Adoption, Regime, SimilarityGraph};
use sensemble_report::{Cell, Graph, Node, Section, Table, count, number, percent};

/// The most important inputs that a table of regimes shows.
const INPUTS_SHOWN: usize = 12;

/// Adds the network, and each regime's typical inputs beside their importances.
pub fn draw(section: Section, inputs: &[String], regimes: &[Regime], web: &SimilarityGraph) -> Section {
    let rows: usize = regimes.iter().map(|regime| regime.rows).sum();
    let node = |(one, regime): (usize, &Regime)| {
        let size = regime.rows as f64 / rows as f64;
        let detail = format!("{} of rows, mean {}", percent(size), number(regime.label));
        Node { name: (one + 1).to_string(), detail, size, marked: one == web.centre }
    };
    let graph = Graph {
        title: "Specialists, linked where they lean on the same inputs. The ringed one is the centre".into(),
        nodes: regimes.iter().enumerate().map(node).collect(),
        links: web.links.iter().map(|&(a, b)| (a, b, web.similarity[a][b])).collect(),
    };
    let most = |input: usize| regimes.iter().map(|regime| regime.importances[input]).fold(0.0, f64::max);
    let mut shown: Vec<usize> = (0..inputs.len()).collect();
    shown.sort_by(|&a, &b| most(b).total_cmp(&most(a)));
    shown.truncate(INPUTS_SHOWN);
    let table = |title: &str, cell: &dyn Fn(&Regime, usize) -> Cell| {
        let header =
            [title.to_owned()].into_iter().chain((1..=regimes.len()).map(|one| format!("Regime {one}")));
        let row = |&input: &usize| {
            [inputs[input].clone().into()]
                .into_iter()
                .chain(regimes.iter().map(|regime| cell(regime, input)))
                .collect()
        };
        Table::new(header).with(shown.iter().map(row))
    };
    section.graph(graph).tables([
        table("Importance", &|regime, input| Cell::Bar { bar: regime.importances[input] }),
        table("Typical value", &|regime, input| regime.centre[input].into()),
    ])
}

/// What became of a new input.
pub fn in_words(adoption: &Adoption<String>) -> String {
    let Adoption { input, rows, error_without, error_with, helps, verdicts } = adoption;
    let evidence = format!(
        "RMSE {} with it against {} without, on {} rows",
        number(*error_with),
        number(*error_without),
        count(*rows as u64)
    );
    let takers: Vec<_> =
        verdicts.iter().filter(|(_, took)| *took).map(|(one, _)| (one + 1).to_string()).collect();
    match (helps, &takers[..]) {
        (false, _) => format!("The new input {input} does not clearly help ({evidence})"),
        (true, []) => format!("The new input {input} helps ({evidence}), but no specialist gained by it"),
        (true, [one]) => format!(
            "The new input {input} helps ({evidence}); specialist {one} of {} took it",
            verdicts.len()
        ),
        (true, all) => format!(
            "The new input {input} helps ({evidence}); of {} specialists, {} took it",
            verdicts.len(),
            all.join(" and ")
        ),
    }
}
