//! Moves an agent over one link exactly once, or hands it back.

use std::collections::VecDeque;

use crate::{
    Agent, Config, Millis, NodeId, Transmit,
    config::SENDINGS,
    wire::{Frame, MAX_BYTES},
};

/// The most frames that are remembered so as to know their repeats.
const HEARD: usize = 1024;
/// Serials start again here, so that they fit in two bytes.
const SERIALS: u16 = 1 << 14;
/// How many times longer than usual a node may come to wait for acknowledgements.
const SLOWEST: Millis = 8;

/// One end of all of a node's links.
#[derive(Debug)]
pub(crate) struct Links {
    me: NodeId,
    resend: Millis,
    /// The wait in units of `resend`. It grows when a link that was given up turns out to be only slow.
    pace: Millis,
    abandoned: Option<NodeId>,
    serial: u16,
    /// In the order of their deadlines.
    unconfirmed: VecDeque<Leaving>,
    heard: VecDeque<(NodeId, u16, Millis)>,
    outbox: VecDeque<Transmit>,
}

#[derive(Debug)]
struct Leaving {
    to: NodeId,
    frame: Frame,
    sendings: u8,
    deadline: Millis,
}

impl Links {
    pub fn new(me: NodeId, config: &Config) -> Self {
        let (unconfirmed, heard, outbox) = Default::default();
        Self { me, resend: config.resend(), pace: 1, abandoned: None, serial: 0, unconfirmed, heard, outbox }
    }

    /// Starts `agent` on its way, unless it is too large for a datagram.
    pub fn send(&mut self, now: Millis, to: NodeId, agent: Agent) -> bool {
        self.serial = (self.serial + 1) % SERIALS;
        let frame = Frame { from: self.me, serial: self.serial, agent: Some(agent) };
        self.transmit(now, Leaving { to, frame, sendings: 0, deadline: now })
    }

    /// Acknowledges a frame, and gives its agent unless that has been here before.
    pub fn receive(&mut self, now: Millis, Frame { from, serial, agent }: Frame) -> Option<Agent> {
        let Some(agent) = agent else {
            self.confirm(now, from, serial);
            return None;
        };
        let bytes = Frame { from: self.me, serial, agent: None }.encode();
        self.outbox.push_back(Transmit { to: from, bytes, event: agent.event, role: None });

        while self.heard.len() >= HEARD || self.heard.front().is_some_and(|heard| heard.2 <= now) {
            self.heard.pop_front();
        }
        if self.heard.iter().any(|heard| (heard.0, heard.1) == (from, serial)) {
            return None;
        }
        self.heard.push_back((from, serial, now + 2 * SLOWEST * self.resend * Millis::from(SENDINGS)));
        Some(agent)
    }

    /// Sends again what is overdue, up to the next agent whose link has to be given up.
    pub fn poll_failure(&mut self, now: Millis) -> Option<(NodeId, Agent)> {
        while let Some(leaving) = self.unconfirmed.pop_front_if(|leaving| leaving.deadline <= now) {
            if leaving.sendings == SENDINGS {
                self.abandoned = Some(leaving.to);
                return Some((leaving.to, leaving.frame.agent?));
            }
            self.transmit(now, leaving);
        }
        None
    }

    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop_front()
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.unconfirmed.front().map(|leaving| leaving.deadline)
    }

    /// The agents that have yet to leave.
    pub fn load(&self) -> usize {
        self.unconfirmed.len()
    }

    /// Loses all but the serial, which neighbours may still remember.
    pub fn clear(&mut self) {
        self.unconfirmed.clear();
        self.heard.clear();
        self.outbox.clear();
    }

    fn confirm(&mut self, now: Millis, from: NodeId, serial: u16) {
        let place =
            self.unconfirmed.iter().position(|leaving| (leaving.to, leaving.frame.serial) == (from, serial));
        if let Some(leaving) = place.and_then(|place| self.unconfirmed.remove(place)) {
            if leaving.sendings == 1 && now + self.resend * (self.pace - 1) <= leaving.deadline {
                self.pace = self.pace.div_ceil(2);
            }
        } else if self.abandoned.take_if(|abandoned| *abandoned == from).is_some() {
            self.pace = SLOWEST.min(4 * self.pace);
        }
    }

    fn transmit(&mut self, now: Millis, leaving: Leaving) -> bool {
        let bytes = leaving.frame.encode();
        let fits = bytes.len() <= MAX_BYTES;
        if fits && let Some(Agent { event, cargo, .. }) = &leaving.frame.agent {
            self.outbox.push_back(Transmit {
                to: leaving.to,
                bytes,
                event: *event,
                role: Some(cargo.role()),
            });
            let deadline = now + self.pace * self.resend;
            let place = self.unconfirmed.partition_point(|earlier| earlier.deadline <= deadline);
            self.unconfirmed.insert(place, Leaving { sendings: leaving.sendings + 1, deadline, ..leaving });
        }
        fits
    }
}
