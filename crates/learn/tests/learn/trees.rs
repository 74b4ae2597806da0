//! The decision trees.

use proptest::{prelude::*, test_runner::RngSeed};
use sensemble_learn::{
    Learner, Opinion, Random,
    classes::{
        Batch, Samples,
        tree::{DecisionTree, Growth, IncrementalTree, Rule, Table, conditional_entropy, entropy},
    },
};

use crate::conformance::any_number;

const RULES: [Rule; 4] = [Rule::Id3, Rule::C45, Rule::Inn, Rule::PaperInn];

fn best(opinion: Opinion) -> usize {
    opinion.best().unwrap().0
}

fn root_input(table: &Table) -> usize {
    table.0[1].condition.unwrap().input
}

fn taught(growth: Growth, rows: impl IntoIterator<Item = (Vec<f64>, usize)>) -> IncrementalTree {
    let mut tree = IncrementalTree::new(growth, 1 << 20);
    rows.into_iter().for_each(|(inputs, class)| tree.learn(&inputs, class));
    tree
}

/// Rows of three uniform inputs.
fn uniform(rows: usize, seed: u64, mut class: impl FnMut(&[f64]) -> usize) -> Vec<(Vec<f64>, usize)> {
    let mut random = Random::new(seed);
    let row = |_| (0..3).map(|_| random.uniform()).collect::<Vec<_>>();
    (0..rows).map(row).map(|inputs| (inputs.clone(), class(&inputs))).collect()
}

fn accuracy(rows: &[(Vec<f64>, usize)], predict: impl Fn(&[f64]) -> Opinion) -> f64 {
    rows.iter().filter(|(inputs, class)| best(predict(inputs)) == *class).count() as f64 / rows.len() as f64
}

#[test]
fn the_papers_worked_entropies() {
    assert_eq!(format!("{:.2}", entropy(&[4.0, 6.0])), "0.97");
    assert_eq!(format!("{:.2}", entropy(&[3.0, 6.0, 1.0])), "1.30");
    assert_eq!(format!("{:.2}", conditional_entropy(&[[2.0, 1.0], [4.0, 0.0], [1.0, 2.0]])), "0.55");
}

#[test]
fn id3_has_an_edge_for_each_value_and_prints_them() {
    let class = |mode: u32, door: u32| usize::from(mode == 1 || (mode == 2 && door == 1));
    let samples = (0..12).map(|row| ([row / 6, row % 3].map(f64::from), class(row % 3, row / 6))).collect();
    assert_eq!(
        DecisionTree::new(Rule::Id3).fit(&samples).table().rules(&["door", "mode"], &["quiet"]),
        "if mode <= 0.5: quiet 100% of 4\n\
         if 0.5 < mode <= 1.5: class 1 100% of 4\n\
         if mode > 1.5:\n  if door <= 0.5: quiet 100% of 2\n  if door > 0.5: class 1 100% of 2\n"
    );
}

#[test]
fn pruning_leaves_the_one_true_question_among_wrong_labels() {
    let mut random = Random::new(1);
    let rows = uniform(600, 2, |x| usize::from((x[1] > 0.4) ^ (random.uniform() < 0.08)));
    let samples: Samples = rows.into_iter().collect();
    for rule in [Rule::C45, Rule::Inn] {
        let table = DecisionTree::new(rule).fit(&samples).table();
        assert_eq!((table.0.len(), root_input(&table)), (3, 1), "{rule:?}");
        assert!((table.0[1].condition.unwrap().up_to.unwrap() - 0.4).abs() < 0.01);
    }
    assert!(DecisionTree::new(Rule::Id3).fit(&samples).table().0.len() > 50);
}

#[test]
fn a_missing_value_takes_every_branch_by_its_share() {
    let mut rows = uniform(800, 3, |x| usize::from(x[0] > 0.75));
    rows.iter_mut().step_by(5).for_each(|row| row.0[0] = f64::NAN);
    let tree = DecisionTree::new(Rule::C45).fit(&rows.into_iter().collect());
    assert!((tree.predict(&[]).probabilities[1] - 0.25).abs() < 0.03);
    assert!(tree.predict(&[0.9, 0.5, 0.5]).probabilities[1] > 0.8);
}

#[test]
fn inn_asks_about_the_input_that_parts_the_classes_by_most_noise() {
    // Both of the first two inputs part the classes without error. The third has the most entropy.
    let row = |(x, class): (Vec<f64>, usize)| {
        let side = class as f64;
        ([1000.0 * (x[0] + 1.1 * side), x[1] + 9.0 * side, (x[2] * 8.0).floor()], class)
    };
    let samples: Samples =
        uniform(200, 4, |x| usize::from(x[2] * 64.0 % 1.0 > 0.5)).into_iter().map(row).collect();
    let root = |tree: DecisionTree| root_input(&tree.fit(&samples).table());
    assert_eq!(root(DecisionTree::new(Rule::Inn)), 1);
    assert_eq!(root(DecisionTree::new(Rule::Inn).with_margins(&[1.0, 50.0])), 0);
    assert_eq!(root(DecisionTree::new(Rule::PaperInn).with_margins(&[600.0, 0.6, 0.1])), 2);
}

#[test]
fn the_published_growth_drops_a_row_between_ranges_and_the_default_learns_it() {
    let answers = |growth| {
        let mut tree = IncrementalTree::new(growth, 1 << 20).with_margins(&[0.5]);
        let rows = [10.0, 20.0, 15.0].map(|value| [value, 1.0, 1.0, 1.0]);
        rows.iter().enumerate().for_each(|(class, row)| tree.learn(row, class));
        rows.map(|row| best(tree.predict(&row)))
    };
    assert_eq!(answers(Growth::Paper), [0, 1, 0]);
    assert_eq!(answers(Growth::Default), [0, 1, 2]);
}

#[test]
fn a_leaf_in_conflict_splits_until_it_has_a_chessboard() {
    let class = |x: &[f64]| usize::from((x[0] > 0.5) ^ (x[1] > 0.5));
    let tree = taught(Growth::Default, uniform(6000, 5, class));
    let accuracy = accuracy(&uniform(1000, 6, class), |row| tree.predict(row));
    assert!(accuracy > 0.9, "{accuracy}");
}

#[test]
fn the_incremental_tree_forgets_a_rule_that_has_changed() {
    let (old, new) = (|x: &[f64]| usize::from(x[0] > x[1]), |x: &[f64]| usize::from(x[0] < x[1]));
    let tree = taught(Growth::Default, uniform(5000, 7, old).into_iter().chain(uniform(500, 8, new)));
    let accuracy = accuracy(&uniform(1000, 9, new), |row| tree.predict(row));
    assert!(accuracy > 0.85, "{accuracy}");
}

#[test]
fn clear_ranges_become_rules_that_stop_growing_and_know_a_stranger() {
    let rows = |count| {
        let shifted = |(x, class): (Vec<f64>, usize)| (vec![x[0], x[1] + 10.0 * class as f64], class);
        uniform(count, 10, |x| (3.0 * x[2]) as usize).into_iter().map(shifted)
    };
    let tree = taught(Growth::Default, rows(20_000));
    assert_eq!((tree.table().0.len(), root_input(&tree.table())), (4, 1));
    assert_eq!(tree.footprint(), taught(Growth::Default, rows(200)).footprint());
    assert!(rows(1000).all(|row| !tree.predict(&row.0).novel));
    assert!(tree.predict(&[0.5, 5.0]).novel && tree.predict(&[4.0, 0.5]).novel);
}

#[test]
fn a_small_budget_holds_under_endless_conflict() {
    let mut tree = IncrementalTree::new(Growth::Default, 8000);
    for (inputs, class) in uniform(20_000, 11, |x| (x[0] * 1e6) as usize % 5) {
        tree.learn(&inputs, class);
        assert!(tree.footprint() <= 8000);
    }
    assert!(tree.table().0.len() > 3);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_rows_give_probabilities_and_a_table_that_is_a_tree(
        runs in prop::collection::vec((prop::collection::vec(any_number(), 0..6), 0..5usize, 1..12usize), 1..60),
    ) {
        let rows: Vec<_> = runs.into_iter().flat_map(|(inputs, class, times)| vec![(inputs, class); times]).collect();
        let samples: Samples = rows.iter().cloned().collect();
        let batch = RULES.map(|rule| DecisionTree::new(rule).fit(&samples));
        let grown = [Growth::Default, Growth::Paper].map(|growth| taught(growth, rows.clone()));
        for (inputs, _) in &rows {
            for said in batch.iter().map(|tree| tree.predict(inputs)).chain(grown.iter().map(|tree| tree.predict(inputs))) {
                prop_assert!((said.probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-6, "{said:?}");
            }
        }
        for table in batch.iter().map(DecisionTree::table).chain(grown.iter().map(IncrementalTree::table)) {
            prop_assert!(table.0.iter().enumerate().skip(1).all(|(at, row)| row.condition.unwrap().parent < at));
            prop_assert!(!table.rules(&["a"], &["b"]).contains("NaN"));
        }
    }
}
