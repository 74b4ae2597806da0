//! The experiment's report.

use sensemble_learn::control::{self, Region};
use sensemble_report::{Axis, Cell, Chart, Page, Plan, Section, Series, Table};

use super::arena::{BLOCK_SIDE, PHASE, SIDE};
use super::contextual::ROUNDS;
use super::pilots::DefaultPilot;
use super::trials::{self, Paving, STRIDE};
use super::{Amoeba, Earnings, SEEDS, Setting};

pub fn page(results: &Amoeba) -> Page {
    let subtitle = "Verstaevel, Boes, Nigon, d'Amico and Gleizes, ICAART 2017. Simulated data.";
    let method = Section::new("Method")
        .text(format!(
            "The paper gives no sizes, so these are ours, and untuned. The arena is 10 by 10, and the toy rolls 0.2 \
             a step. Blocks of side 1 at (2, 2), (2, 8) and (8, 8) pay 2, 4 and 8 for each fresh contact, and throw \
             the toy back by 1. A phase is {PHASE} steps. The third phase, with the best block at (8, 2), is our \
             addition. Figures are means over {SEEDS} runs, from seed {}.",
            results.seed
        ))
        .text(
            "\"Stalest first\" is our reading of the paper: free boxes, and at every step the centre of the nearest \
             context among those within 95% of the greatest staleness and then of the greatest utility. It draws no \
             random numbers, so its runs after the scripted tour differ only in the block that the tour began with. \
             The paper's utility is a volume of laughter, so only its ratios compare with ours.",
        )
        .text(
            "The default is the library's controller with no option set. It proposes a place, and is rewarded with \
             what the trip there ends with. Both rules see every place that the toy passes.",
        );
    Page::new("Context agents that act (AMOEBA)", subtitle)
        .with(utility(results))
        .with(contexts(results))
        .with(contextual(results))
        .with(method)
}

fn rules(setting: &Setting) -> [(&'static str, &Earnings); 2] {
    [("Default", &setting.default), ("Stalest first", &setting.stalest_first)]
}

fn curve(name: &str, values: &[f64]) -> Series {
    Series::line(name, (1..).zip(values).map(|(point, &value)| ((point * STRIDE) as f64, value)))
}

fn utility(results: &Amoeba) -> Section {
    let figure = |value: f64| Cell::Quantity { text: format!("{value:.2}"), value };
    let rows = results.settings.iter().flat_map(|setting| {
        let row = |rule: &str, [exploring, exploiting]: [f64; 2], rest: [Cell; 3]| -> Vec<Cell> {
            let figures = [exploring, exploiting, exploiting / exploring].map(figure);
            [setting.exploration.label().into(), rule.into()].into_iter().chain(figures).chain(rest).collect()
        };
        let ours = rules(setting).map(|(rule, earned)| {
            let rates = [earned.exploiting, earned.after_move, earned.recovered];
            let shares = rates.map(|rate| Cell::percent(rate / results.oracle));
            row(rule, [earned.exploring, earned.exploiting], shares)
        });
        ours.into_iter().chain([row("Published", setting.published, [f64::NAN; 3].map(Cell::from))])
    });
    let header = [
        "Exploration",
        "Rule",
        "Exploring",
        "Exploiting",
        "Ratio",
        "Of the oracle's",
        "After the move",
        "Its second half",
    ];
    let charts = results.settings.iter().map(|setting| {
        let title = format!("Exploration: {}", setting.exploration.label());
        let oracle = Series::guide("Oracle", [STRIDE, 3 * PHASE].map(|step| (step as f64, results.oracle)));
        let curves = rules(setting).map(|(rule, earned)| curve(rule, &earned.curve));
        curves
            .into_iter()
            .chain([oracle])
            .fold(Chart::new(title, Axis::number("step"), "utility a step"), Chart::with)
    });
    Section::new("Utility")
        .text(format!(
            "The paper's Figure 9: the mean utility a step. A rule watches the toy explore for {PHASE} steps, and then \
             steers it. At step {} the best block moves. The percentages are of the {:.2} that an oracle earns, which \
             knows where the best block is.",
            2 * PHASE,
            results.oracle
        ))
        .table(Table::new(header).with(rows))
        .charts(charts)
        .text(
            "When the stalest context lies behind a block, the paper's rule bumps into that block for good, and is \
             paid for it whichever block it is. That accident is most of what it earns after random exploration.",
        )
}

fn plans(rule: &str, pavings: Vec<Paving>) -> impl Iterator<Item = Plan> {
    let phases = ["after exploring", "after exploiting", "after the move"];
    pavings.into_iter().zip(phases).map(move |(Paving { regions, blocks }, phase)| {
        let patch = |Region { ranges, reward }: &Region| {
            let edges = [ranges[0].start(), ranges[1].start(), ranges[0].end(), ranges[1].end()];
            (edges.map(|edge| edge / SIDE), (reward.max(0.0) / blocks[2].pay).sqrt())
        };
        let plan =
            Plan::new(format!("{rule}, {phase}: {} contexts", regions.len()), regions.iter().map(patch));
        blocks.iter().fold(plan, |plan, block| {
            let ([x, y], half) = (block.centre, 0.5 * BLOCK_SIDE);
            plan.outline(
                [x - half, y - half, x + half, y + half].map(|edge| edge / SIDE),
                block.pay.to_string(),
            )
        })
    })
}

fn contexts(results: &Amoeba) -> Section {
    let folds = results.settings.iter().map(|&Setting { exploration, .. }| {
        Section::new(format!("Exploration: {}", exploration.label()))
            .plans(plans("Stalest first", trials::pavings::<control::Amoeba>(exploration, results.seed)))
            .plans(plans("Default", trials::pavings::<DefaultPilot>(exploration, results.seed)))
    });
    Section::new("Contexts")
        .text(
            "The paper's Figures 7 and 8, for the first seed. Each rectangle is a context agent, greener where it \
             expects more. The blocks are outlined, with their pay. Free boxes overlap, and leave grey what they have \
             not met. The default's contexts nest, and these are the narrowest of one population.",
        )
        .folds(folds)
}

fn contextual(results: &Amoeba) -> Section {
    let players = [("Default", &results.regrets.default), ("Chance", &results.regrets.chance)];
    let rows = players.map(|(name, regrets)| {
        let at = |round: usize| regrets[round / STRIDE - 1].round().into();
        vec![name.into(), at(ROUNDS / 10), at(ROUNDS)]
    });
    let header = ["Regret of".to_owned(), format!("At round {}", ROUNDS / 10), format!("At round {ROUNDS}")];
    let chart = Chart::new("Regret so far", Axis::number("round"), "regret");
    Section::new("Contextual task")
        .text(
            "Our addition, as the arena has no context to act on. Four inputs x are uniform from 0 to 1, and action a \
             of five pays sin(3 x[a mod 4] + a) times x[(a + 1) mod 4], plus noise of deviation 0.1. Regret is what the \
             best actions would have paid, less what the chosen ones did. The paper's rule has no form for this task.",
        )
        .table(Table::new(header).with(rows))
        .charts([chart.with(curve("Default", &results.regrets.default))])
}
