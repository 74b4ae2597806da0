//! The experiment of Verstaevel, Boes, Nigon, d'Amico and Gleizes, "Lifelong Machine Learning with Adaptive
//! Multi-Agent Systems" (ICAART 2017), in a simulated arena, and a contextual task of our own.

mod arena;
pub mod contextual;
mod page;
mod pilots;
mod results;
mod trials;

use std::path::Path;

use rayon::prelude::*;
pub use results::{Amoeba, Regrets, Setting};
use sensemble_io::results::Folder;
use sensemble_learn::control;
pub use trials::{Earnings, Exploration, SEEDS};
use trials::{mean_curve, seeds};

use crate::Error;
use pilots::DefaultPilot;
use sensemble::{Progress, publish};

/// Runs the experiment, and writes `report.html` and `summary.json` to `out`.
pub fn run(out: &Path, seed: u64, progress: &mut dyn FnMut(Progress)) -> Result<Amoeba, Error> {
    let folder = Folder::open(out, &[])?;
    progress(Progress { stage: "Simulating", done: None });
    let settings = [Exploration::Random, Exploration::Scripted].map(|first| setting(first, seed)).into();
    let regrets =
        Regrets { default: regret(contextual::play, seed), chance: regret(contextual::guess, seed) };
    let results = Amoeba { seed, oracle: trials::oracle(), settings, regrets };
    publish(folder, &results, page::page(&results))?;
    Ok(results)
}

fn setting(exploration: Exploration, seed: u64) -> Setting {
    Setting {
        exploration,
        published: exploration.published(),
        stalest_first: trials::earnings::<control::Amoeba>(exploration, seed),
        default: trials::earnings::<DefaultPilot>(exploration, seed),
    }
}

fn regret(player: fn(&[contextual::Round], u64) -> Vec<usize>, first_seed: u64) -> Vec<f64> {
    let game = |&seed: &u64| {
        let rounds = contextual::rounds(seed);
        contextual::regrets(&rounds, &player(&rounds, seed))
    };
    let games: Vec<_> = seeds(first_seed).par_iter().map(game).collect();
    mean_curve(&games).into_iter().skip(trials::STRIDE - 1).step_by(trials::STRIDE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_earns_nearly_what_the_oracle_does_and_finds_the_block_again() {
        assert_eq!(trials::oracle(), 8.0 / 5.0);
        for exploration in [Exploration::Random, Exploration::Scripted] {
            let Setting { default, stalest_first, .. } = setting(exploration, 500);
            assert!(default.exploiting > 0.8 * trials::oracle(), "{default:?}");
            assert!(default.recovered > 0.9 * default.exploiting, "{default:?}");
            assert!(stalest_first.exploiting > 0.5 * stalest_first.exploring, "{stalest_first:?}");
        }
    }

    #[test]
    fn the_defaults_regret_is_a_fiftieth_of_chances() {
        let [ours, chance] =
            [contextual::play, contextual::guess].map(|player| regret(player, 500).pop().unwrap());
        assert!(ours < chance / 50.0, "{ours} against {chance}");
    }

    #[test]
    fn nested_contexts_pave_the_arena_with_no_gap() {
        let paving = trials::pavings::<DefaultPilot>(Exploration::Scripted, 500).remove(1);
        let area = |region: &control::Region| {
            region.ranges.iter().map(|side| side.end() - side.start()).product::<f64>()
        };
        let covered: f64 = paving.regions.iter().map(area).sum();
        assert!(paving.regions.len() > 10 && (99.0..100.01).contains(&covered), "{covered}");
    }
}
