//! Catches jumps against the peers before any other channel is judged or estimated by them.

use super::{Agent, Workspace, step::Slot};
use crate::network::{
    estimate::{Shape, magnification},
    faults::{POLICY, agents::residual::jump_limit, process},
    identity::Identity,
};

/// The usual size of an error, per standard deviation of the forecast.
const ERROR_PER_SIGMA: f32 = 0.7;
/// The most that the square-root scale, and the share of its youth that a model, widens the limit.
const MOST_MAGNIFIED: f32 = 2.0;
const YOUTH: f32 = 0.25;
/// Each score that the witnesses jumped too raises the limit by this much.
const WITNESSES_MOVE: f32 = 2.0;
/// Peers share a jump if most of them moved this share as far. Less leaves a doubt, but no proof.
const SHARED: f32 = 0.4;
const STIRRED: f32 = 0.15;

impl Agent {
    /// How far the reading is from both its witnesses and its own past, in multiples of the limit.
    fn jump(&self, slot: &Slot, identity: &Identity) -> f32 {
        let (model, profile) = (&self.model, &self.model.profile);
        let admitted =
            self.watch.departure.as_ref().is_none_or(|departure| departure.admits_jump(model.standing));
        let leap = [profile.reading(slot.before), slot.reading];
        let crosses_north =
            self.screen.baseline.is_some_and(|b| process::may_cross_north(leap, &b, &identity.nature));

        if !admitted || !model.standing.has_peers() || crosses_north || profile.shape != Shape::Level {
            return 0.0;
        }
        let (residual, variance) = model.kalman.forecast(&self.state);
        let expected = slot.expected + residual;
        let size = (slot.own - slot.before).abs().min((slot.own - expected).abs());
        let usual = self
            .recent_error
            .max(profile.resolution)
            .max(ERROR_PER_SIGMA * (variance + self.outage_variance).sqrt());
        let magnified = magnification(profile.bend, slot.own.midpoint(slot.before)).min(MOST_MAGNIFIED);
        size / (jump_limit(usual) * magnified * (1.0 + YOUTH * model.youth)
            + WITNESSES_MOVE * (expected - slot.before).abs())
    }
}

impl Workspace {
    /// Keeps from the others each reading that jumped away from both its witnesses and its own past.
    pub(super) fn withhold_jumps(&mut self, agents: &[Agent], identities: &[Identity]) {
        self.jumped.retain(|&channel| {
            let slot = &mut self.slots[channel];
            slot.jump = Some(agents[channel].jump(slot, &identities[channel]))
                .filter(|&jump| jump > 1.0)
                .unwrap_or(0.0);
            slot.jump > 0.0
        });
        for &channel in &self.jumped {
            // A jump that the peers made as well is news, unless a logger gave them all one value.
            let (agent, reading) = (&agents[channel], self.slots[channel].reading);
            let may_agree = agent.screen.baseline.is_none_or(|baseline| baseline.beyond(reading) < 0.0)
                || (reading == 0.0 && !identities[channel].nature.is_inert());
            let moved = |c: usize| (self.slots[c].shown - self.slots[c].before).abs();
            let most_moved = |least: f32| {
                let has_moved =
                    |peer: usize| moved(peer) > least && (may_agree || self.slots[peer].reading != reading);
                let peers = &agent.model.peers;
                2 * peers.iter().filter(|&&(peer, _)| has_moved(peer as usize)).count() >= peers.len().max(1)
            };
            let size = moved(channel);
            let (shared, stirred) = (most_moved(SHARED * size), most_moved((STIRRED * size).min(1.0)));
            let slot = &mut self.slots[channel];
            if shared {
                slot.jump = 0.0;
                continue;
            }
            slot.jump = if stirred && slot.jump < POLICY.gross { 1.0 } else { slot.jump };
            slot.absent = true;
            self.absent.push(channel);
        }
    }
}
