//! The station test, as the readings come.

use sensemble_core::Quantity;

use super::screen::Doubt;
use crate::network::{
    Flag, Network,
    faults::{Moment, POLICY, Test, agents::station},
};

impl Network {
    /// Adds the doubts of stations that have frozen, or of which much is flagged.
    pub(super) fn ask_stations(&self, doubted: &mut Vec<(usize, Option<Doubt>)>, now: Moment) {
        let (stations, own) = (&self.workspace.stations, doubted.len());
        let is_present = |member: &&usize| !self.workspace.slots[**member].reading.is_nan();
        let add = |doubted: &mut Vec<(usize, Option<Doubt>)>, channel: usize, new: Doubt| match doubted[..own]
            .binary_search_by_key(&channel, |doubt| doubt.0)
        {
            Ok(at) => doubted[at].1 = Some(doubted[at].1.map_or(new, |old| old.or(new))),
            Err(_) => doubted.push((channel, Some(new))),
        };
        for members in &stations.members {
            let screens =
                members.iter().filter(is_present).map(|&member| (member, &self.agents[member].screen));
            if screens.clone().all(|(_, screen)| screen.run.count >= POLICY.shortest_flat)
                && let Some((_, last)) = screens.clone().min_by_key(|(_, screen)| screen.run.count)
            {
                let lines =
                    screens.clone().filter_map(|(member, s)| s.flat_line(&self.identities[member].nature));
                let evidence = station::freeze(lines.map(|line| (line, last.run.count)));
                screens
                    .for_each(|(member, _)| add(doubted, member, Doubt { evidence, since: last.run_began }));
            }
        }
        let flag = |doubt: &Option<Doubt>, channel: usize| {
            let doubt =
                doubt.filter(|doubt| !matches!(doubt.evidence.test, Test::Silence | Test::Station))?;
            POLICY.verdict(doubt.evidence, &self.agents[channel].trust)
        };
        if doubted.iter().all(|(channel, doubt)| flag(doubt, *channel).is_none()) {
            return;
        }
        for members in stations.named() {
            let flag = |&member: &usize| {
                flag(&doubted[doubted[..own].binary_search_by_key(&member, |d| d.0).ok()?].1, member)
            };
            let flagged = members.iter().filter_map(flag).count();
            let quantity = |member: usize| self.identities[member].nature.quantity;
            let mut thermometers =
                members.iter().filter(|&&m| quantity(m) == Some(Quantity::Temperature)).peekable();
            let lost = thermometers.peek().is_some()
                && thermometers.all(|member| flag(member) == Some(Flag::Failed));
            for &member in members.iter().filter(is_present).filter(|_| flagged > 0) {
                let is_corrected = quantity(member).is_some_and(Quantity::needs_temperature);
                let evidence = station::association(flagged, members.len(), lost && is_corrected);
                if evidence.strength >= 1.0 {
                    add(doubted, member, Doubt { evidence, since: now });
                }
            }
        }
    }
}
