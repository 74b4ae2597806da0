//! The simulator's inner loop: feed one endpoint, then carry away what it has to say.

use super::{Fault, Hop, Scheduled, Simulator, faults::falsify};
use crate::{Decision, Endpoint, Expert, Millis, NodeId, Note, Transmit, wire::Frame};

impl<E: Expert> Simulator<E> {
    pub(super) fn dispatch(&mut self, scheduled: Scheduled<E::Features>) {
        let (now, event) = (self.now, self.event);
        let at = match scheduled {
            Scheduled::Fault(fault) => return self.inject(fault),
            Scheduled::Label(_) => self.topology.interface(),
            Scheduled::Alarm(at) => {
                // An alarm that was brought forward has rung already.
                if self.hosts[at as usize].alarm.take_if(|alarm| *alarm == now).is_none() {
                    return;
                }
                at
            }
            Scheduled::Datagram(at, _) | Scheduled::Sample(at, _) | Scheduled::Subscription(at) => at,
        };
        if !self.is_alive(at) {
            return;
        }
        match scheduled {
            // A datagram that is refused is as good as lost.
            Scheduled::Datagram(_, bytes) => _ = self.endpoint(at).handle_datagram(now, &bytes),
            Scheduled::Alarm(_) => self.endpoint(at).handle_timeout(now),
            Scheduled::Sample(_, sample) => self.nodes[at as usize].handle_sample(now, event, sample),
            Scheduled::Subscription(_) => self.nodes[at as usize].handle_subscription(now, event),
            Scheduled::Label(label) => self.interface.handle_label(now, event, label),
            Scheduled::Fault(_) => {}
        }
        self.drain_endpoint(at);
    }

    fn endpoint(&mut self, at: NodeId) -> &mut dyn Endpoint {
        match self.nodes.get_mut(at as usize) {
            Some(node) => node,
            None => &mut self.interface,
        }
    }

    fn drain_endpoint(&mut self, at: NodeId) {
        let mut cost = 0.0;
        while let Some(transmit) = self.endpoint(at).poll_transmit() {
            cost += self.energy.hundred_bytes * transmit.bytes.len() as f64 / 100.0;
            self.carry(at, transmit);
        }
        if let Some(due) = self.endpoint(at).poll_timeout().map(|due| due.max(self.now))
            && self.hosts[at as usize].alarm.is_none_or(|alarm| due < alarm)
        {
            self.hosts[at as usize].alarm = Some(due);
            self.queue.push(due, Scheduled::Alarm(at));
        }

        let Some(node) = self.nodes.get_mut(at as usize) else {
            while let Some(decision) = self.interface.poll_decision() {
                self.run.decision =
                    Some(Decision { at: decision.at.saturating_sub(self.stimulus), ..decision });
            }
            return;
        };
        while let Some((_, note)) = node.poll_note() {
            cost += match note {
                Note::Bid => self.energy.bid,
                Note::Judged(_) | Note::Learned(_) => self.energy.classification,
                _ => 0.0,
            };
            self.run.enter(self.now.saturating_sub(self.stimulus), at, note);
        }
        self.hosts[at as usize].spent += cost;
        node.beliefs.energy = (1.0 - self.hosts[at as usize].spent / self.energy.battery).max(0.0) as f32;
        if node.beliefs.energy == 0.0 {
            self.inject(Fault::Crash(at));
        }
    }

    fn carry(&mut self, from: NodeId, Transmit { to, mut bytes, role, .. }: Transmit) {
        let interface = self.topology.interface();
        if self.hosts[from as usize].lying
            && let Ok(mut frame) = Frame::decode(&bytes, interface)
        {
            falsify(&mut frame);
            bytes = frame.encode();
        }
        self.run.messages += 1;
        self.run.bytes += bytes.len() as u64;
        if let Some(role) = role {
            self.run.bytes_by_role[role as usize] += bytes.len() as u64;
        }

        let blocked = from != interface && to != interface && self.barriers.block(from, to);
        let lost = blocked || self.chance(self.radio.loss);
        let due = self.arrival();
        if self.tracing
            && let Ok(Frame { agent: Some(agent), .. }) = Frame::decode(&bytes, interface)
        {
            let (sent, due, lost) = (self.now - self.start, due - self.start, lost || !self.is_alive(to));
            self.run.hops.push(Hop { sent, due, from, to, lost, agent });
        }
        if lost {
            return;
        }
        if self.chance(self.radio.duplication) {
            let again = self.arrival();
            self.queue.push(again, Scheduled::Datagram(to, bytes.clone()));
        }
        self.queue.push(due, Scheduled::Datagram(to, bytes));
    }

    fn chance(&mut self, share: f64) -> bool {
        share > 0.0 && self.random.uniform() < share
    }

    fn arrival(&mut self) -> Millis {
        let [least, most] = self.radio.delay;
        self.now + least + self.random.below(most.saturating_sub(least) as usize + 1) as Millis
    }
}
