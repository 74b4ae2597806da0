//! The user's verdicts are the feedback from which the tests earn trust, by regularised empirical risk minimisation.
//!
//! Each test's findings are laid over the marked readings. Its trust on a channel becomes the one that would have
//! matched the marks best, there and on channels like it.

use std::ops::Range;

use rayon::prelude::*;

use super::{record::Record, ruling::Ruling, timeline::Timeline};
use crate::{
    Block, Time,
    network::{
        Checked, Network,
        classes::ClassMask,
        faults::{Finding, POLICY, Test, Trust, resolve},
    },
    rows_within,
};

/// The trusts to choose from.
const TRUSTS: [f32; 11] = [0.0, 0.125, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0];

/// For each test, what each of the trusts would have gained.
type Gains = [[f32; TRUSTS.len()]; Test::ALL.len()];

/// A user's verdict on a channel's readings from `start` to `end`, both included.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// The channel's position.
    pub channel: usize,
    /// The first time.
    pub start: Time,
    /// The last time.
    pub end: Time,
    /// Whether the readings are sound, or bad.
    pub is_sound: bool,
}

impl Network {
    /// Learns from `marks` how far to trust each test, on the marked channels and on those like them.
    ///
    /// `raw` is the block just advanced, with the readings as they were read. No two marks may overlap.
    pub fn teach(&mut self, raw: &Block, marks: &[Mark]) {
        if marks.is_empty() || raw.times.is_empty() {
            return;
        }
        let (mask, timeline) =
            (ClassMask::new(&self.identities, raw), Timeline::new(self.clock, &[], raw.times));
        let raw = mask.hide(raw);
        let record = Record::new(self, &timeline, &raw);
        let mut unused = Checked::blank(raw.columns.len(), raw.times.len());
        let rulings = self.rule(&record, &timeline, Vec::new(), &mut unused.channels, &|| true);

        let mut marked = vec![Vec::new(); rulings.len()];
        for mark in marks {
            marked[mark.channel].push((rows_within(&timeline.times, (mark.start, mark.end)), mark.is_sound));
        }
        let gains = |(channel, ruling): (usize, Ruling)| {
            gains(&ruling.findings(), &marked[channel], &record.columns[channel], &self.agents[channel].trust)
        };
        let gains: Vec<Gains> = rulings.into_par_iter().enumerate().map(gains).collect();
        let taught: Vec<usize> = (0..gains.len()).filter(|&channel| !marked[channel].is_empty()).collect();
        for (channel, agent) in self.agents.iter_mut().enumerate() {
            let weight = |other: usize| match (&self.identities[channel], &self.identities[other]) {
                _ if other == channel => 1.0,
                (a, b)
                    if a.is_namesake_of(b)
                        || a.nature.quantity.is_some_and(|q| b.nature.quantity == Some(q)) =>
                {
                    POLICY.lesson_from_likes
                }
                _ => POLICY.lesson_from_others,
            };
            let weights: Vec<f32> = taught.iter().map(|&other| weight(other)).collect();
            for test in Test::ALL {
                let gain = |at: usize| {
                    taught.iter().zip(&weights).map(|(&c, w)| w * gains[c][test as usize][at]).sum()
                };
                agent.trust.set(test, best(agent.trust.of(test), gain));
            }
        }
    }
}

/// The trust with the greatest `gain`, less the cost of moving away from the `present` one.
fn best(present: f32, gain: impl Fn(usize) -> f32) -> f32 {
    let doublings = |trust: f32| (trust.max(TRUSTS[1] / 2.0)).log2();
    let net = |at: usize| gain(at) - POLICY.lesson_cost * (doublings(TRUSTS[at]) - doublings(present)).abs();
    let each = (0..TRUSTS.len()).map(|at| (net(at), TRUSTS[at]));
    each.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(present, |best| best.1)
}

/// A stretch counts as the root of its length, so that neither spikes nor a dead month decide alone. A test gains only
/// the bad readings that no other test flags.
fn gains(findings: &[Finding], marks: &[(Range<usize>, bool)], readings: &[f64], trust: &Trust) -> Gains {
    // Each bad reading's share of its stretch; zero for a sound one, and NaN for the others.
    let mut worth = vec![f32::NAN; readings.len()];
    for (rows, is_sound) in marks {
        let present = rows.clone().filter(|&row| !readings[row].is_nan());
        let share = if *is_sound { 0.0 } else { (present.clone().count() as f32).sqrt().recip() };
        present.for_each(|row| worth[row] = share);
    }
    let mut gains: Gains = Default::default();
    for test in Test::ALL {
        let (own, others): (Vec<Finding>, Vec<_>) = findings.iter().cloned().partition(|f| f.test() == test);
        let mut worth = if own.is_empty() { continue } else { worth.clone() };
        for (rows, ..) in resolve(&others, trust) {
            worth[rows].iter_mut().filter(|worth| **worth > 0.0).for_each(|worth| *worth = f32::NAN);
        }
        for Finding { rows, evidence, .. } in
            own.into_iter().filter(|f| f.evidence.strength >= POLICY.faintest)
        {
            let found: f32 = worth[rows.clone()].iter().filter(|worth| **worth > 0.0).sum();
            let sound = worth[rows].iter().filter(|worth| **worth == 0.0).count() as f32;
            let flagging = TRUSTS
                .iter()
                .zip(&mut gains[test as usize])
                .filter(|(trust, _)| evidence.strength * **trust >= 1.0);
            flagging.for_each(|(_, gain)| *gain += found - POLICY.false_flag_cost * sound.sqrt());
        }
    }
    gains
}
