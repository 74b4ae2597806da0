//! The experiment of Marcillaud, Camps, Combettes, Gleizes and Kaddoum, "A Self-adaptive Module for
//! Cross-understanding in Heterogeneous MultiAgent Systems" (ICAART 2021), on simulated data.

mod baselines;
mod interpreter;
mod page;
mod results;
mod trials;
mod world;

use std::path::Path;

pub use interpreter::{DecisionProcess, Interpreter, Rule};
pub use results::{Luda, Published, Setting};
use sensemble_io::results::Folder;
pub use trials::{CHECKS, Curve, Formed};
pub use world::Noise;

use crate::Error;
use sensemble::{Progress, publish};

/// The rows of the paper's Table 1, then two settings that it has no figures for.
const SETTINGS: [(usize, Noise, Option<Published>); 7] = [
    (68, Noise::None, Some([[100.0; 4]; 2])),
    (68, Noise::Equal, Some([[88.24, 88.26, 94.11, 94.11], [92.65, 95.59, 95.59, 98.53]])),
    (68, Noise::Unequal, Some([[70.59, 88.24, 64.71, 64.71], [85.29, 97.06, 88.24, 85.29]])),
    (192, Noise::Unequal, Some([[75.51, 73.47, 73.47, 71.43], [90.10, 94.27, 91.15, 90.63]])),
    (392, Noise::Unequal, Some([[73.74, 75.76, 76.77, 78.79], [89.54, 92.86, 92.09, 93.62]])),
    (392, Noise::Outliers, None),
    (68, Noise::OneSided, None),
];

/// Runs the experiment, and writes `report.html` and `summary.json` to `out`.
pub fn run(out: &Path, seed: u64, progress: &mut dyn FnMut(Progress)) -> Result<Luda, Error> {
    let folder = Folder::open(out, &[])?;
    let setting = |(done, &(data, noise, published)): (usize, &(usize, Noise, _))| {
        progress(Progress { stage: "Simulating", done: Some(done as f64 / SETTINGS.len() as f64) });
        let form = |rule| trials::form(rule, data, noise, seed);
        let (worst_three, default) = rayon::join(|| form(Rule::WorstThree), || form(Rule::Default));
        Setting { data, noise, published, worst_three, default }
    };
    let settings = SETTINGS.iter().enumerate().map(setting).collect();
    let conversions =
        [Noise::Unequal, Noise::Outliers].map(|noise| (noise, trials::convert(noise, seed))).into();
    let results = Luda { seed, settings, conversions };
    publish(folder, &results, page::page(&results))?;
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;
    use sensemble_core::stats::mean;

    #[test]
    fn groups_are_complete_and_gains_right_at_392_data() {
        for (noise, least) in [(Noise::Unequal, 0.98), (Noise::Outliers, 0.95)] {
            let formed = trials::form(Rule::Default, 392, noise, 100);
            assert!(formed.complete[3] >= least, "{formed:?}");
            assert!(formed.gain_error[0] < 0.02 && formed.gain_error[1] < 0.06, "{formed:?}");
            assert!(formed.value_error < 0.5 * formed.principal_error, "{formed:?}");
        }
    }

    #[test]
    fn the_papers_rule_is_exact_without_noise() {
        let formed = trials::form(Rule::WorstThree, 68, Noise::None, 100);
        assert_eq!((formed.complete, formed.well_placed), ([1.0; 4], [1.0; 4]));
        assert!(formed.gain_error[1] < 1e-9 && formed.value_error < 1e-6, "{formed:?}");
    }

    #[test]
    fn every_method_learns_a_conversion() {
        for curve in trials::convert(Noise::Equal, 100) {
            // Answering with the mean would be 25 off.
            assert!(mean(curve.errors.iter().map(|point| point.1)) < 8.0, "{curve:?}");
        }
    }
}
