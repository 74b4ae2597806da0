//! The simulated strain plate as a table, for one learner that sees every gauge.

use sensemble::simulate::worlds::plate::{CASES, NOISE, SIDE, strain};
use sensemble_core::Random;

/// What the gauges read, row by row.
fn reading(case: usize, random: &mut Random) -> Vec<f64> {
    (0..SIDE * SIDE).map(|gauge| strain(case, gauge % SIDE, gauge / SIDE) + NOISE * random.normal()).collect()
}

/// Endless readings under loads chosen at random, each with its case.
pub fn stream(seed: u64) -> impl Iterator<Item = (Vec<f64>, usize)> {
    let mut random = Random::new(seed);
    std::iter::repeat_with(move || {
        let case = random.below(CASES);
        (reading(case, &mut random), case)
    })
}

#[cfg(test)]
mod tests {
    use sensemble_learn::{
        Learner, Opinion,
        classes::{
            Batch, Samples,
            tree::{DecisionTree, Growth, IncrementalTree, Rule},
        },
    };

    use super::*;

    #[test]
    fn the_incremental_tree_is_as_accurate_as_the_batch_trees() {
        for (seed, rows) in [(1, 40), (2, 200), (3, 1000)] {
            let right = |predict: &dyn Fn(&[f64]) -> Opinion| {
                stream(100 + seed)
                    .take(2000)
                    .filter(|(row, case)| predict(row).best().unwrap().0 == *case)
                    .count()
            };
            let mut tree = IncrementalTree::new(Growth::Default, 1 << 20);
            stream(seed).take(rows).for_each(|(row, case)| tree.learn(&row, case));
            let samples: Samples = stream(seed).take(rows).collect();
            for rule in [Rule::Inn, Rule::C45] {
                let batch = DecisionTree::new(rule).fit(&samples);
                assert!(
                    right(&|row| tree.predict(row)) >= right(&|row| batch.predict(row)),
                    "{rule:?}, {rows} rows"
                );
            }
        }
    }
}
