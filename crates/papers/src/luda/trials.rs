//! The three measurements: groups, conversions and fused values.

use rayon::prelude::*;
use sensemble_core::Random;
use sensemble_engine::network::Group;
use serde::Serialize;

use super::{
    baselines::{Point, boosted, forest, linear},
    interpreter::{Interpreter, Rule},
    world::{Noise, PER_GROUP, World},
};
use sensemble_core::stats::mean;

/// The cycles at which the paper's Table 1 looks at the groups.
pub const CHECKS: [usize; 4] = [30, 90, 150, 180];
/// How many simulated worlds each figure is the mean of.
pub const TRIALS: u64 = 5;
const CYCLES: usize = 200;

/// One rule's results in one setting.
#[derive(Clone, Debug, Serialize)]
pub struct Formed {
    /// The share of quantities whose four sensors, and no others, form a group, at each of [`CHECKS`].
    pub complete: [f64; 4],
    /// The share of data in the same group as their principal datum.
    pub well_placed: [f64; 4],
    /// The median and 95th percentile of the gains' relative error at the last check, among well-placed data.
    pub gain_error: [f64; 2],
    /// The mean absolute error of the values given to the decision process after cycle 100, in percent of the range.
    pub value_error: f64,
    /// The same for the principal data alone.
    pub principal_error: f64,
}

/// Runs one rule through [`TRIALS`] worlds, with a decision process that feeds back the truth.
pub fn form(rule: Rule, data: usize, noise: Noise, seed: u64) -> Formed {
    let trial = |trial: u64| {
        let mut world = World::new(data, noise, seed.wrapping_add(trial));
        let own = world.quantities();
        let mut interpreter = Interpreter::new(rule, own, data - own, seed);
        let (mut checks, mut errors) = (Vec::new(), [0.0; 2]);
        for cycle in 1..=CYCLES {
            let (truth, readings) = world.cycle();
            let mut process = |_: &[f64], ideal: &mut [f64]| ideal.copy_from_slice(&truth);
            let values = interpreter.cycle(&readings[..own], &readings[own..], &mut process);
            for (error, values) in errors.iter_mut().zip([&values, &readings]).filter(|_| cycle > CYCLES / 2)
            {
                *error += mean(truth.iter().zip(values).map(|(truth, value)| (truth - value).abs()))
                    / (CYCLES / 2) as f64;
            }
            checks.extend(CHECKS.contains(&cycle).then(|| Check::of(interpreter.groups(), &world)));
        }
        (checks, errors)
    };
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
    let mut gains: Vec<f64> = trials.iter().flat_map(|trial| trial.0[3].gain_errors.clone()).collect();
    gains.sort_by(f64::total_cmp);
    Formed {
        complete: std::array::from_fn(|k| mean(trials.iter().map(|trial| trial.0[k].complete))),
        well_placed: std::array::from_fn(|k| mean(trials.iter().map(|trial| trial.0[k].well_placed))),
        gain_error: [50, 95]
            .map(|percent| gains.get(gains.len() * percent / 100).copied().unwrap_or(f64::NAN)),
        value_error: mean(trials.iter().map(|trial| trial.1[0])),
        principal_error: mean(trials.iter().map(|trial| trial.1[1])),
    }
}

struct Check {
    complete: f64,
    well_placed: f64,
    gain_errors: Vec<f64>,
}

impl Check {
    fn of(groups: &[Group], world: &World) -> Self {
        let (sensors, quantities) = (&world.sensors, world.quantities());
        // A principal datum is always with itself.
        let (mut complete, mut placed, mut gain_errors) = (0, quantities, Vec::new());
        for Group { members } in groups {
            let (first, quantity) =
                (&sensors[members[0].channel], |channel: usize| sensors[channel].quantity);
            let kin = members[1..].iter().filter(|member| quantity(member.channel) == first.quantity);
            complete += usize::from(members.len() == PER_GROUP && kin.clone().count() == PER_GROUP - 1);
            gain_errors.extend(
                kin.map(|member| (member.gain * sensors[member.channel].gain / first.gain - 1.0).abs()),
            );
            let with_principal =
                |channel: usize| members.iter().any(|member| member.channel == quantity(channel));
            placed += members
                .iter()
                .filter(|member| member.channel >= quantities && with_principal(member.channel))
                .count();
        }
        Self {
            complete: complete as f64 / quantities as f64,
            well_placed: placed as f64 / sensors.len() as f64,
            gain_errors,
        }
    }
}

/// One method's error in converting an extero reading to its principal's unit.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    /// The method.
    pub method: &'static str,
    /// The cycle, and the mean distance from the truth over the next ten, in percent of the range.
    pub errors: Vec<(usize, f64)>,
}

/// The paper's Figure 2, at 68 data. The regressions are told which data belong together, and refitted every ten cycles.
pub fn convert(noise: Noise, seed: u64) -> Vec<Curve> {
    const METHODS: [&str; 5] =
        ["default", "worst three", "linear regression", "random forest", "gradient boosting"];
    const EVERY: usize = 10;
    let mut world = World::new(68, noise, seed);
    let (own, data, mut random) = (world.quantities(), world.sensors.len(), Random::new(seed));
    let cycles: Vec<_> = (0..=10 * EVERY + EVERY).map(|_| world.cycle()).collect();
    let mut interpreters =
        [Rule::Default, Rule::WorstThree].map(|rule| Interpreter::new(rule, own, data - own, seed));
    let mut curves = METHODS.map(|method| Curve { method, errors: Vec::new() });
    for known in (EVERY..=10 * EVERY).step_by(EVERY) {
        for ((_, readings), k) in
            cycles[known - EVERY..known].iter().flat_map(|cycle| [(cycle, 0), (cycle, 1)])
        {
            interpreters[k].cycle(&readings[..own], &readings[own..], &mut |_: &[f64], _: &mut [f64]| {});
        }
        let mut totals = [0.0; METHODS.len()];
        for (datum, principal) in (own..data).map(|datum| (datum, world.sensors[datum].quantity)) {
            let points: Vec<Point> =
                cycles[..known].iter().map(|(_, read)| [read[datum], read[principal]]).collect();
            let (linear, forest, boosted) = (linear(&points), forest(&points, &mut random), boosted(&points));
            // An interpreter that has not found the link can only answer with the mean.
            let usual = mean(points.iter().map(|point| point[1]));
            for (truth, readings) in &cycles[known..known + EVERY] {
                let reading = readings[datum];
                let [ours, theirs] =
                    interpreters.each_ref().map(|i| i.translate(datum, reading, principal).unwrap_or(usual));
                for (total, value) in
                    totals.iter_mut().zip([ours, theirs, linear(reading), forest(reading), boosted(reading)])
                {
                    *total += (value - truth[principal]).abs() / (EVERY * (data - own)) as f64;
                }
            }
        }
        curves
            .iter_mut()
            .zip(totals)
            .filter(|_| known > EVERY)
            .for_each(|(curve, error)| curve.errors.push((known, error)));
    }
    curves.into()
}
