//! Catches wild readings before any other channel is judged or estimated by them.

use super::{Agent, Workspace, step::Slot};
use crate::network::{
    estimate::{Shape, magnification},
    faults::{GROSS, Standing, spike_limit},
};

impl Agent {
    /// How far the reading is from both its witnesses and its own past, in multiples of the limit.
    fn jump(&self, slot: &Slot) -> f32 {
        let (model, profile) = (&self.model, &self.model.profile);
        let admitted = self.watch.case.as_ref().is_none_or(|case| case.admits_jump(model.standing));
        let crosses_north = profile.may_wrap()
            && slot.reading > 0.0
            && (300.0..360.0).contains(&(slot.reading - profile.reading(slot.before)).abs())
            && slot.reading <= 360.0;
        if !admitted || crosses_north || profile.shape != Shape::Level {
            return 0.0;
        }
        let (residual, variance) = model.kalman.forecast(&self.state);
        let expected = slot.expected + residual;
        let size = (slot.own - slot.before).abs().min((slot.own - expected).abs());
        let usual =
            self.recent_error.max(profile.resolution).max(0.7 * (variance + self.outage_variance).sqrt());
        let magnified = magnification(profile.bend, slot.own.midpoint(slot.before)).min(2.0);
        // When the witnesses jump too, only the size of the event is in doubt.
        size / (spike_limit(usual) * magnified * (1.0 + 0.25 * model.youth)
            + 2.0 * (expected - slot.before).abs())
    }
}

impl Workspace {
    /// Keeps from the others each reading that jumped away from both its witnesses and its own past.
    pub(super) fn withhold_jumps(&mut self, agents: &mut [Agent]) {
        self.jumped.retain(|&channel| {
            let slot = &mut self.slots[channel];
            slot.jump = Some(agents[channel].jump(slot)).filter(|&jump| jump > 1.0).unwrap_or(0.0);
            slot.jump > 0.0
        });
        for &channel in &self.jumped {
            // A jump that the peers made as well is news, not a fault.
            let moved = |c: usize| self.slots[c].shown - self.slots[c].before;
            let (Agent { model, watch, .. }, size) = (&mut agents[channel], moved(channel).abs());
            let most_moved = |least: f32| {
                let peers = model.peers.iter().filter(|&&(peer, _)| moved(peer as usize).abs() > least);
                2 * peers.count() >= model.peers.len().max(1)
            };
            let (shared, stirred) = (most_moved(0.4 * size), most_moved((0.15 * size).min(1.0)));
            let slot = &mut self.slots[channel];
            if shared {
                slot.jump = 0.0;
                continue;
            }
            watch.note_jump(
                size,
                slot.jump < GROSS && matches!(model.standing, Standing::Alone | Standing::Hinted),
            );
            // Peers that moved a little leave a doubt, but no proof.
            slot.jump = if stirred && slot.jump < GROSS { 1.0 } else { slot.jump };
            slot.absent = true;
            self.absent.push(channel);
        }
    }
}
