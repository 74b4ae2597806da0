//! One agent's verdict and estimate for a step, once every channel has shown its score.

use super::{
    Agent,
    model::ChannelModel,
    step::{Cell, Slot},
    watch::{Neighbours, Observation},
};
use crate::network::{
    Episode, Flag,
    estimate::{ORDINARY, adapt_multiplier, robust_weight},
    faults::{
        Moment, POLICY,
        agents::residual::{self, unrest},
    },
};

/// A witness is behind a departure if its own statistic is this share as high, and it passes on this share of it.
const AS_HIGH: f32 = 0.8;
const PASSED_ON: f32 = 0.5;

/// The step as one channel sees it.
struct View<'a> {
    slots: &'a [Slot],
    model: &'a ChannelModel,
    score: f32,
    residual: f32,
}

impl View<'_> {
    fn peers(&self) -> impl Iterator<Item = &Slot> {
        self.model.peers.iter().map(|&(peer, _)| &self.slots[peer as usize])
    }
}

impl Neighbours for View<'_> {
    fn unrest(&self) -> f32 {
        let off = |peer: &Slot| {
            unrest(if peer.absent { f32::NAN } else { (peer.own - peer.expected) / peer.usual })
        };
        self.peers().map(off).sum::<f32>() / self.model.peers.len() as f32
    }

    fn lead(&self) -> f32 {
        let shown = |&(peer, level): &(u32, f32)| self.slots[peer as usize].shown * level;
        self.score - self.model.peers.iter().map(shown).sum::<f32>() / self.model.peers.len() as f32
    }

    fn explain(&self, statistic: f32) -> bool {
        self.model.regression.witnesses().any(|(witness, factor)| {
            let other = &self.slots[witness];
            let passed_on = -factor * (other.own - other.expected) / self.residual;
            !other.absent && other.departure > AS_HIGH * statistic && passed_on > factor.abs().max(PASSED_ON)
        })
    }

    fn read_near(&self, reading: f64, distance: f64) -> bool {
        let present = || self.peers().filter(|peer| !peer.absent);
        present().count() >= 2 && present().all(|peer| (peer.reading - reading).abs() < distance)
    }
}

impl Agent {
    /// Judges and estimates the channel's step. Also gives the number of earlier steps to retract.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        slots: &[Slot],
        channel: usize,
        now: Moment,
        episodes: &mut Vec<Episode>,
    ) -> (Cell, usize) {
        let slot = &slots[channel];
        let sound = if self.screen.baseline.is_some() { Flag::Good } else { Flag::NotJudged };
        if !self.model.profile.shape.is_linear() {
            let read = Cell { flag: sound, trust: u8::MAX, ..Cell::default() };
            let cell = if slot.reading.is_nan() { Cell::default() } else { read };
            return self.screened(slot, Cell::default(), f64::NAN).unwrap_or((cell, 0));
        }
        let (drift, variance) = self.model.kalman.forecast(&self.state);
        let (score, half_width) = if slot.absent {
            self.fill(slots, channel, now.time)
        } else {
            (
                slot.expected + drift,
                self.model.profile.half_width(variance + self.outage_variance, self.multiplier),
            )
        };
        let (model, cell) = (&self.model, Cell::new(half_width, score));
        if slot.own.is_nan() {
            (self.score, self.raw_score) = (score, 0.0);
            return (cell, 0);
        }

        if slot.verdict.is_some() {
            (self.score, self.raw_score) = (score, slot.own);
            let estimate = if cell.score.is_nan() { f64::NAN } else { model.profile.reading(score) };
            return self.screened(slot, cell, estimate).unwrap_or((cell, 0));
        }

        let view = View { slots, model, score: slot.own, residual: slot.own - slot.expected };
        let (Slot { reading, expected, jump, .. }, repeats) = (*slot, self.screen.run.count > 1);
        let rests =
            repeats && (reading == 0.0 || self.screen.baseline.is_some_and(|b| b.end_at(reading).is_some()));
        let seen = Observation { now, reading, score: slot.own, expected, jump, repeats, rests };
        let outcome = self
            .watch
            .observe(&seen, model, &view, |case| episodes.push(case.episode(channel, Some(model), true)));
        self.raw_score = slot.own;
        if let Some(evidence) = outcome.evidence {
            self.score = if slot.absent { score } else { slot.own };
            let departure = self.watch.departure.as_mut().expect("evidence comes from a departure");
            let matters = |baseline| residual::matters(evidence, departure.case.tally.distance(), baseline);
            let flag = POLICY
                .verdict(evidence, &self.trust)
                .filter(|_| self.screen.baseline.as_ref().is_none_or(matters));
            departure.is_flagged |= flag.is_some();
            let cell = Cell { flag: flag.unwrap_or(sound), test: flag.map(|_| evidence.test), ..cell };
            return (cell, self.retract(outcome.retracted));
        }

        let error = (view.residual - drift).abs();
        self.recent_error += 0.0625 * (error.min(3.0 * self.recent_error + 0.1) - self.recent_error);
        let missed = error * error > self.multiplier * self.multiplier * (variance + self.outage_variance);
        self.multiplier = adapt_multiplier(self.multiplier, missed);
        model.kalman.update(&mut self.state, view.residual, 1.0);
        self.backtest.observe(model, &self.state, self.silence, [slot.own, view.residual]);
        (self.score, self.last_sound, self.silence, self.outage_variance) = (slot.own, slot.own, 0, 0.0);
        let trust = (254.0 * robust_weight(view.residual, ORDINARY * model.norms.residual)) as u8 + 1;
        (Cell { flag: sound, trust, ..cell }, 0)
    }

    /// The `cell` with the screening's verdict, if that is against the reading, and the steps to retract.
    fn screened(&mut self, slot: &Slot, cell: Cell, estimate: f64) -> Option<(Cell, usize)> {
        let ((flag, test), expected) =
            (slot.verdict?, if estimate.is_nan() { self.screen.last_sound() } else { estimate });
        self.alarm.iter_mut().for_each(|alarm| alarm.tally.add(slot.reading, expected));
        Some((Cell { flag, test, ..cell }, self.retract(slot.retracted as usize)))
    }

    /// Forgets what the filter made of the last `steps`, in which it was following a fault.
    fn retract(&mut self, steps: usize) -> usize {
        if steps > 0 {
            (self.state, self.silence) = (self.model.kalman.prior(0.0), u32::MAX);
        }
        steps
    }
}
