//! Moves an agent over one link exactly once, or hands it back.
//!
//! An agent that is handed back may have arrived as well, and then there are two. If that happened on every slow
//! or lossy link, agents would double at each step. So the wait for an acknowledgement follows the time that they
//! really take, and only a neighbour that has said nothing at all counts as dead.

use std::collections::VecDeque;

use crate::{
    Agent, Config, Millis, NodeId, Transmit,
    config::SENDINGS,
    wire::{Frame, MAX_BYTES},
};

/// The most frames that are remembered so as to know their repeats, and so as to time late acknowledgements.
const HEARD: usize = 1024;
const TIMED: usize = 32;
/// Serials start again here, so that they fit in two bytes.
const SERIALS: u16 = 1 << 14;
/// How many times longer than usual a node may come to wait for an acknowledgement.
const SLOWEST: Millis = 32;
/// How often a frame is sent to a neighbour that is alive. By then it has all but surely arrived.
const MOST_SENDINGS: u8 = 12;

/// One end of all of a node's links.
#[derive(Debug)]
pub(crate) struct Links {
    me: NodeId,
    /// The wait for an acknowledgement: on sound links, and as they have lately been.
    resend: Millis,
    wait: Millis,
    /// The longest that a living neighbour is tried.
    patience: Millis,
    serial: u16,
    /// In the order of their last sending.
    unconfirmed: VecDeque<Leaving>,
    /// Frames that are no longer awaited, and those that have come.
    left: VecDeque<Trace>,
    heard: VecDeque<Trace>,
    outbox: VecDeque<Transmit>,
}

/// A neighbour, a frame's serial, and when the frame was last sent or first came.
type Trace = (NodeId, u16, Millis);

#[derive(Debug)]
struct Leaving {
    to: NodeId,
    frame: Frame,
    sendings: u8,
    /// Those since anything came from `to`.
    unanswered: u8,
    first_sent: Millis,
    last_sent: Millis,
}

impl Links {
    pub fn new(me: NodeId, config: &Config) -> Self {
        let (unconfirmed, left, heard, outbox) = Default::default();
        let (resend, patience) = (config.resend(), 10 * config.window());
        Self { me, resend, wait: resend, patience, serial: 0, unconfirmed, left, heard, outbox }
    }

    /// Starts `agent` on its way, unless it is too large for a datagram.
    pub fn send(&mut self, now: Millis, to: NodeId, agent: Agent) -> bool {
        self.serial = (self.serial + 1) % SERIALS;
        let frame = Frame { from: self.me, serial: self.serial, agent: Some(agent) };
        self.transmit(now, Leaving { to, frame, sendings: 0, unanswered: 0, first_sent: now, last_sent: now })
    }

    /// Acknowledges a frame, and gives its agent unless that has been here before.
    pub fn receive(&mut self, now: Millis, Frame { from, serial, agent }: Frame) -> Option<Agent> {
        self.unconfirmed.iter_mut().filter(|one| one.to == from).for_each(|one| one.unanswered = 0);
        let Some(agent) = agent else {
            self.confirm(now, from, serial);
            return None;
        };
        let bytes = Frame { from: self.me, serial, agent: None }.encode();
        self.outbox.push_back(Transmit { to: from, bytes, event: agent.event, role: None });

        let is_stale = |heard: &Trace| heard.2 + 3 * self.patience <= now;
        while self.heard.len() >= HEARD || self.heard.front().is_some_and(is_stale) {
            self.heard.pop_front();
        }
        if self.heard.iter().any(|heard| (heard.0, heard.1) == (from, serial)) {
            return None;
        }
        self.heard.push_back((from, serial, now));
        Some(agent)
    }

    /// Sends again what is overdue, up to the next agent whose link is dead.
    pub fn poll_failure(&mut self, now: Millis) -> Option<(NodeId, Agent)> {
        while let Some(leaving) = self.unconfirmed.pop_front_if(|one| one.last_sent + self.wait <= now) {
            let is_silent = leaving.unanswered == SENDINGS;
            let is_spent = leaving.sendings >= MOST_SENDINGS || leaving.first_sent + self.patience <= now;
            if is_silent {
                self.remember(&leaving);
                return Some((leaving.to, leaving.frame.agent?));
            } else if is_spent && leaving.sendings >= SENDINGS {
                self.remember(&leaving);
            } else {
                self.transmit(now, leaving);
            }
        }
        None
    }

    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop_front()
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.unconfirmed.front().map(|leaving| leaving.last_sent + self.wait)
    }

    /// How many times longer than usual it waits for an acknowledgement.
    pub fn slowness(&self) -> usize {
        (self.wait / self.resend) as usize
    }

    /// The agents that have yet to leave.
    pub fn load(&self) -> usize {
        self.unconfirmed.len()
    }

    /// Loses all but the serial, which neighbours may still remember.
    pub fn clear(&mut self) {
        self.unconfirmed.clear();
        self.left.clear();
        self.heard.clear();
        self.outbox.clear();
        self.wait = self.resend;
    }

    /// An acknowledgement took at least the time since the frame was last sent, and if that was once, no more.
    fn confirm(&mut self, now: Millis, from: NodeId, serial: u16) {
        let place = self.unconfirmed.iter().position(|one| (one.to, one.frame.serial) == (from, serial));
        if let Some(leaving) = place.and_then(|place| self.unconfirmed.remove(place)) {
            self.wait -= if leaving.sendings == 1 { self.wait.div_ceil(16) } else { 0 };
            self.remember(&leaving);
        }
        if let Some(&(.., sent)) = self.left.iter().rfind(|left| (left.0, left.1) == (from, serial)) {
            let taken = now.saturating_sub(sent);
            self.wait = self.wait.max(taken + taken / 4).clamp(self.resend, SLOWEST * self.resend);
        }
    }

    fn remember(&mut self, leaving: &Leaving) {
        if self.left.len() == TIMED {
            self.left.pop_front();
        }
        self.left.push_back((leaving.to, leaving.frame.serial, leaving.last_sent));
    }

    fn transmit(&mut self, now: Millis, leaving: Leaving) -> bool {
        let (to, bytes) = (leaving.to, leaving.frame.encode());
        let (sendings, unanswered) = (leaving.sendings + 1, leaving.unanswered + 1);
        let fits = bytes.len() <= MAX_BYTES;
        if fits && let Some(Agent { event, cargo, .. }) = &leaving.frame.agent {
            self.outbox.push_back(Transmit { to, bytes, event: *event, role: Some(cargo.role()) });
            self.unconfirmed.push_back(Leaving { sendings, unanswered, last_sent: now, ..leaving });
        }
        fits
    }
}
