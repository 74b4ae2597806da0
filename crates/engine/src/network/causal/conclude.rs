//! One agent's verdict and estimate for a step, once every channel has shown its score.

use super::{
    Agent,
    model::ChannelModel,
    step::{Cell, Slot},
    watch::{Neighbours, Observation},
};
use crate::{
    Time,
    network::{
        Episode, Flag,
        estimate::{ORDINARY, adapt_multiplier, robust_weight},
        faults::{Standing, unrest},
    },
};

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

    fn explain(&self, evidence: f32) -> bool {
        self.model.regression.witnesses().any(|(witness, factor)| {
            let other = &self.slots[witness];
            let passed_on = -factor * (other.own - other.expected) / self.residual;
            !other.absent && other.departure > 0.8 * evidence && passed_on > factor.abs().max(0.5)
        })
    }
}

impl Agent {
    /// Judges and estimates the channel's step. Also gives the number of earlier steps to retract.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        slots: &[Slot],
        channel: usize,
        time: Time,
        step: u64,
        episodes: &mut Vec<Episode>,
    ) -> (Cell, usize) {
        let slot = &slots[channel];
        let (drift, variance) = self.model.kalman.forecast(&self.state);
        let (score, half_width) = if slot.absent {
            self.fill(slots, channel, time)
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

        let view = View { slots, model, score: slot.own, residual: slot.own - slot.expected };
        let seen = Observation {
            time,
            step,
            reading: slot.reading,
            score: slot.own,
            expected: slot.expected,
            jump: slot.jump,
        };
        let outcome =
            self.watch.observe(&seen, model, &view, |case| episodes.push(case.episode(channel, model, true)));
        self.raw_score = slot.own;
        if let Some(flag) = outcome.flag {
            self.score = if slot.absent { score } else { slot.own };
            if outcome.retracted > 0 {
                // The filter has been following the fault.
                (self.state, self.silence) = (model.kalman.prior(0.0), u32::MAX);
            }
            return (Cell { flag, ..cell }, outcome.retracted);
        }

        let error = (view.residual - drift).abs();
        self.recent_error += 0.0625 * (error.min(3.0 * self.recent_error + 0.1) - self.recent_error);
        let missed = error * error > self.multiplier * self.multiplier * (variance + self.outage_variance);
        self.multiplier = adapt_multiplier(self.multiplier, missed);
        model.kalman.update(&mut self.state, view.residual, 1.0);
        self.backtest.observe(model, &self.state, self.silence, [slot.own, view.residual]);
        (self.score, self.last_sound, self.silence, self.outage_variance) = (slot.own, slot.own, 0, 0.0);
        let trust = (254.0 * robust_weight(view.residual, ORDINARY * model.norms.residual)) as u8 + 1;
        let judged = model.standing != Standing::Alone && view.peers().any(|peer| !peer.absent);
        (Cell { flag: if judged { Flag::Good } else { Flag::NotJudged }, trust, ..cell }, 0)
    }
}
