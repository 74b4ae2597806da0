//! Asks the set-points and switches whether a channel only does as it is told.

use crate::network::{
    Network,
    faults::{Moment, POLICY, Role},
};

impl Network {
    /// Excuses the departures that have just been declared, or have just jumped, where the process was told to.
    #[inline(always)]
    pub(super) fn excuse_orders(&mut self, now: Moment) {
        for channel in 0..if self.workspace.controls.are_none() { 0 } else { self.agents.len() } {
            let case = self.agents[channel].watch.departure.as_ref().map(|departure| &departure.case);
            if case.is_some_and(|case| case.detected == now.time && self.is_ordered(channel, case.since)) {
                self.agents[channel]
                    .watch
                    .departure
                    .iter_mut()
                    .for_each(|departure| departure.is_excused = true);
            }
        }
    }

    /// Whether a channel with peers sits exactly at its set-point.
    pub(super) fn is_held(&self, channel: usize) -> bool {
        let (agent, reading) = (&self.agents[channel], self.workspace.slots[channel].reading);
        let holds = |(control, role): (usize, Role)| {
            role == Role::Setpoint && self.agents[control].screen.run.value == reading
        };
        agent.screen.run.count >= POLICY.shortest_flat
            && !agent.model.peers.is_empty()
            && !self.identities[channel].nature.is_control
            && self.workspace.controls.of(channel, &self.identities).any(holds)
    }

    /// Whether a channel keeps to a set-point, or a control changed just when it began to behave so, and not since.
    pub(super) fn is_ordered(&self, channel: usize, since: Moment) -> bool {
        let screen = &self.agents[channel].screen;
        let usual = screen.baseline.map_or(screen.run.value, |baseline| baseline.centre);
        self.workspace.controls.of(channel, &self.identities).any(|(control, role)| {
            let order = &self.agents[control].screen;
            let changed = order.run_began.step > 0
                && order.run_began.step.abs_diff(since.step) <= POLICY.response as u64;
            changed || (order.run.count > 0 && role.explains(order.run.value, screen.run.value, usual))
        })
    }
}
