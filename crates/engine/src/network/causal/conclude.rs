//! One agent's verdict and estimate for a step, once every channel has shown its score.

use super::{
    Agent,
    model::Model,
    table::{Cell, Seat},
    watch::{Neighbours, Observation},
};
use crate::{
    Time,
    network::{
        Episode, Flag,
        estimate::{ORDINARY, blend, robust_weight, stretch_for},
        faults::{Standing, unrest},
    },
};

/// The table as one channel sees it.
struct View<'a> {
    seats: &'a [Seat],
    model: &'a Model,
    score: f32,
    residual: f32,
}

impl View<'_> {
    fn peers(&self) -> impl Iterator<Item = &Seat> {
        self.model.peers.iter().map(|&(peer, _)| &self.seats[peer as usize])
    }
}

impl Neighbours for View<'_> {
    fn unrest(&self) -> f32 {
        let off = |peer: &Seat| {
            unrest(if peer.absent { f32::NAN } else { (peer.own - peer.expected) / peer.usual })
        };
        self.peers().map(off).sum::<f32>() / self.model.peers.len() as f32
    }

    fn lead(&self) -> f32 {
        let shown = |&(peer, level): &(u32, f32)| self.seats[peer as usize].shown * level;
        self.score - self.model.peers.iter().map(shown).sum::<f32>() / self.model.peers.len() as f32
    }

    fn explain(&self, evidence: f32) -> bool {
        self.model.regression.witnesses().any(|(witness, factor)| {
            let other = &self.seats[witness];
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
        seats: &[Seat],
        channel: usize,
        time: Time,
        step: u64,
        episodes: &mut Vec<Episode>,
    ) -> (Cell, usize) {
        let seat = &seats[channel];
        let (wander, variance) = self.model.wander.expect(&self.belief);
        let regressed = (seat.expected + wander, variance);
        let (score, variance, stretch) = if seat.absent {
            let (score, variance) = self.grope(seats, seat.unknown, regressed);
            (score, variance, stretch_for(variance, self.stretch, self.model.wander.one_step()))
        } else {
            (regressed.0, variance + self.blindness, self.stretch)
        };
        let model = &self.model;
        let cell = Cell::laid(model.profile.reach(variance, stretch), score);
        if seat.own.is_nan() {
            (self.score, self.heard) = (score, 0.0);
            return (cell, 0);
        }

        let view = View { seats, model, score: seat.own, residual: seat.own - seat.expected };
        let seen = Observation {
            time,
            step,
            reading: seat.reading,
            score: seat.own,
            expected: seat.expected,
            jump: seat.jump,
        };
        let outcome =
            self.watch.observe(&seen, model, &view, |case| episodes.push(case.episode(channel, model, true)));
        self.heard = seat.own;
        if let Some(flag) = outcome.flag {
            self.score = if seat.absent { score } else { seat.own };
            if outcome.retracted > 0 {
                // The filter has been following the fault.
                (self.belief, self.silence) = (model.wander.prior(0.0), u32::MAX);
            }
            return (Cell { flag, ..cell }, outcome.retracted);
        }

        let error = (view.residual - wander).abs();
        self.surprise += 0.0625 * (error.min(3.0 * self.surprise + 0.1) - self.surprise);
        // One miss widens the interval by as much as nine hits narrow it.
        let missed = f32::from(error * error > self.stretch * self.stretch * variance);
        self.stretch = (self.stretch * (0.998 + 0.02 * missed)).clamp(0.3, 10.0);
        (self.score, self.last_sound, self.silence, self.blindness) = (seat.own, seat.own, 0, 0.0);
        model.wander.observe(&mut self.belief, view.residual, 1.0);
        let trust = (254.0 * robust_weight(view.residual, ORDINARY * model.norms.residual)) as u8 + 1;
        let judged = model.standing != Standing::Alone && view.peers().any(|peer| !peer.absent);
        (Cell { flag: if judged { Flag::Good } else { Flag::NotJudged }, trust, ..cell }, 0)
    }

    /// The estimate and variance without a reading: witnesses may be absent too, and the last reading may be better.
    fn grope(&mut self, seats: &[Seat], unknown: f32, (estimate, variance): (f32, f32)) -> (f32, f32) {
        let Model { regression, profile, variogram, .. } = &self.model;
        let (absent, all) = regression.witnesses().fold((0.0, 1e-9), |(absent, all), (witness, factor)| {
            (absent + f32::from(seats[witness].absent) * factor.abs(), all + factor.abs())
        });
        let blind = (absent / all).powi(2);
        let growth =
            blind * variogram.held(1).min(profile.variance) * (1.0 - self.blindness / profile.variance);
        self.blindness = (self.blindness + growth).min(blind * unknown * profile.variance);
        let limit = if blind > 0.25 { self.score.abs().max(4.0) } else { f32::MAX };
        self.silence = self.silence.saturating_add(1);
        let held = (self.last_sound, variogram.held(self.silence as usize));
        // Without witnesses the regression is no worse than holding on, so their absence does not count against it.
        let (estimate, variance) = blend((estimate.max(-limit).min(limit), variance), held);
        (estimate, (variance + self.blindness).min(held.1.max(variance)))
    }
}
