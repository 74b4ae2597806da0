//! Screens one step of the whole network, before any channel is estimated from another.

use super::{
    case::Case,
    screen::{Doubt, Screen},
};
use crate::network::{
    Episode, Flag, Network,
    faults::{Moment, POLICY, Test, process},
};

impl Network {
    /// Gives each slot its verdict by the channel's own record, its station and the process.
    #[inline(always)]
    pub(super) fn screen(&mut self, now: Moment, episodes: &mut Vec<Episode>) {
        let Self { agents, identities, workspace, clock, .. } = self;
        workspace.doubted.clear();
        for (channel, ((agent, slot), identity)) in
            agents.iter_mut().zip(&mut workspace.slots).zip(&*identities).enumerate()
        {
            slot.verdict = None;
            let doubt = agent.screen.observe(now, slot.reading, &identity.nature, clock.step());
            if doubt.is_some() | agent.alarm.is_some() | (agent.screen.run.count >= POLICY.shortest_flat) {
                workspace.doubted.push((channel, doubt));
            }
        }
        if !workspace.doubted.is_empty() {
            self.deliberate(now, episodes);
        }
    }

    fn deliberate(&mut self, now: Moment, episodes: &mut Vec<Episode>) {
        let mut doubted = std::mem::take(&mut self.workspace.doubted);
        let leapt = |&&(channel, _): &&(usize, _)| {
            self.agents[channel].screen.away == 1 && self.identities[channel].testifies
        };
        let mut leapers =
            doubted.iter().filter(leapt).map(|&(channel, _)| self.workspace.slots[channel].reading);
        let leap_together = leapers.next().is_some_and(|first| leapers.any(|other| other != first));
        for (channel, doubt) in &mut doubted {
            let is_leap =
                doubt.is_some_and(|doubt| matches!(doubt.evidence.test, Test::Spike | Test::Excursion));
            if doubt.is_some_and(|doubt| is_leap && self.leaves_leap(*channel, doubt, leap_together)) {
                (*doubt, self.agents[*channel].screen.away) = (None, 0);
            }
            // Peers measure noise better.
            doubt.take_if(|doubt| {
                doubt.evidence.test == Test::Noise && self.agents[*channel].model.standing.has_peers()
            });
            *doubt = [self.stuck(*channel), *doubt].into_iter().flatten().reduce(Doubt::or);
        }
        self.ask_stations(&mut doubted, now);
        doubted.iter().for_each(|&(channel, doubt)| self.decide(channel, doubt, now, episodes));
        // A channel that is held at its set-point is sound, but tells its peers nothing of the world.
        for &(channel, _) in &doubted {
            if self.workspace.slots[channel].verdict.is_none() && self.is_held(channel) {
                let slot = &mut self.workspace.slots[channel];
                (slot.verdict, slot.retracted) = (Some((Flag::Good, None)), 0);
            }
        }
        self.workspace.doubted = doubted;
    }

    /// Whether a leap is the process, or is better judged by the channel's peers.
    fn leaves_leap(&self, channel: usize, doubt: Doubt, leap_together: bool) -> bool {
        let (agent, nature) = (&self.agents[channel], &self.identities[channel].nature);
        let (screen, has_peers) = (&agent.screen, agent.model.standing.has_peers());
        let is_brief_or_pinned = screen.away <= screen.run.count.max(POLICY.longest_spike as u32);
        let is_outside =
            |screen: &Screen| screen.baseline.is_some_and(|baseline| baseline.beyond(screen.run.value) > 0.0);
        let peer_leapt =
            || agent.model.peers.iter().any(|&(peer, _)| is_outside(&self.agents[peer as usize].screen));
        let conclusive = doubt.evidence.conclusive;
        let is_possible =
            screen.baseline.is_some_and(|baseline| process::is_within_load(screen.run.value, &baseline));
        (leap_together && screen.away == 1 && (!conclusive || (!nature.is_inert() && peer_leapt())))
            || (has_peers && !(conclusive && is_brief_or_pinned))
            || (is_possible && self.is_ordered(channel, doubt.since))
    }

    fn stuck(&self, channel: usize) -> Option<Doubt> {
        let (agent, reading) = (&self.agents[channel], self.workspace.slots[channel].reading);
        if agent.screen.run.count < POLICY.shortest_flat
            || reading.is_nan()
            || self.identities[channel].nature.is_control
        {
            return None;
        }
        // Once they have shown it, it holds while they rest too.
        let is_known = agent.alarm.as_ref().is_some_and(|alarm| alarm.test == Test::FlatLine);
        let far_from_rest = |&&(peer, _): &&(u32, f32)| {
            let (peer, own) = (&self.agents[peer as usize].screen, agent.screen.position());
            let is_far =
                |(peer, own): (f64, f64)| (0.0..1.0).contains(&peer) && (peer - own).abs() > POLICY.sharp;
            peer.run.count == 1 && !peer.is_young() && peer.position().zip(own).is_some_and(is_far)
        };
        // What rests outside its bulk is a machine that is off.
        let is_off = || agent.screen.baseline.is_none_or(|baseline| baseline.beyond(reading) > 0.0);
        let peers = &agent.model.peers;
        let peers_moved =
            || is_known || (!is_off() && 2 * peers.iter().filter(far_from_rest).count() > peers.len());
        let doubt = agent.screen.stuck(&self.identities[channel].nature, peers_moved)?;
        (!self.is_ordered(channel, doubt.since)).then_some(doubt)
    }

    /// Opens, continues or ends a channel's alarm.
    fn decide(&mut self, channel: usize, doubt: Option<Doubt>, now: Moment, episodes: &mut Vec<Episode>) {
        let (agent, slot) = (&mut self.agents[channel], &mut self.workspace.slots[channel]);
        let doubt =
            doubt.filter(|doubt| doubt.evidence.test != Test::Silence || self.identities[channel].testifies);
        let verdict = doubt.and_then(|doubt| Some((doubt, POLICY.verdict(doubt.evidence, &agent.trust)?)));
        if verdict.is_none() && slot.reading.is_nan() {
            return;
        }
        let goes_on = |alarm: &Case| {
            verdict.is_some_and(|(doubt, _)| {
                let (was_silent, is_silent) =
                    (alarm.test == Test::Silence, doubt.evidence.test == Test::Silence);
                was_silent == is_silent
                    && (doubt.evidence.test == alarm.test || doubt.since.time <= alarm.last)
            })
        };
        if let Some(alarm) = agent.alarm.take_if(|alarm| !goes_on(alarm))
            && (alarm.test != Test::Spike || alarm.has_returned(slot.reading, agent.screen.last_sound()))
        {
            episodes.push(alarm.episode(channel, None, true));
        }
        let Some((Doubt { evidence, since }, flag)) = verdict else { return };
        if agent.alarm.is_none() && !matches!(evidence.test, Test::Spike | Test::Station) {
            episodes.extend(
                agent.watch.hand_over(since).map(|case| case.episode(channel, Some(&agent.model), true)),
            );
        }
        let is_new = agent.alarm.is_none() && evidence.test != Test::Silence;
        let alarm = agent.alarm.get_or_insert_with(|| Box::new(Case::open(evidence.test, since, now)));
        alarm.has_failed |= flag == Flag::Failed;
        alarm.test = if flag == Flag::Failed || !alarm.has_failed { evidence.test } else { alarm.test };
        alarm.last = now.time;
        if evidence.test != Test::Silence {
            slot.verdict = Some((flag, Some(evidence.test)));
            slot.retracted = if is_new { (now.step - since.step) as u32 } else { 0 };
        }
    }
}
