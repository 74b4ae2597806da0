//! Stop-and-wait retransmission with an adaptive timeout: an agent crosses a link exactly once, or comes back.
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
    unconfirmed: VecDeque<InFlight>,
    /// Frames that are no longer awaited, and those that have come.
    left: VecDeque<FrameRecord>,
    heard: VecDeque<FrameRecord>,
    outbox: VecDeque<Transmit>,
}

/// A neighbour, a frame's serial, and when the frame was last sent or first came.
type FrameRecord = (NodeId, u16, Millis);

#[derive(Debug)]
struct InFlight {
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
        self.transmit(
            now,
            InFlight { to, frame, sendings: 0, unanswered: 0, first_sent: now, last_sent: now },
        )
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

        let is_stale = |heard: &FrameRecord| heard.2 + 3 * self.patience <= now;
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
        while let Some(in_flight) = self.unconfirmed.pop_front_if(|one| one.last_sent + self.wait <= now) {
            let is_silent = in_flight.unanswered == SENDINGS;
            let is_spent = in_flight.sendings >= MOST_SENDINGS || in_flight.first_sent + self.patience <= now;
            if is_silent {
                self.remember(&in_flight);
                return Some((in_flight.to, in_flight.frame.agent?));
            } else if is_spent && in_flight.sendings >= SENDINGS {
                self.remember(&in_flight);
            } else {
                self.transmit(now, in_flight);
            }
        }
        None
    }

    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop_front()
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.unconfirmed.front().map(|in_flight| in_flight.last_sent + self.wait)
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
        if let Some(in_flight) = place.and_then(|place| self.unconfirmed.remove(place)) {
            self.wait -= if in_flight.sendings == 1 { self.wait.div_ceil(16) } else { 0 };
            self.remember(&in_flight);
        }
        if let Some(&(.., sent)) = self.left.iter().rfind(|left| (left.0, left.1) == (from, serial)) {
            let taken = now.saturating_sub(sent);
            self.wait = self.wait.max(taken + taken / 4).clamp(self.resend, SLOWEST * self.resend);
        }
    }

    fn remember(&mut self, in_flight: &InFlight) {
        if self.left.len() == TIMED {
            self.left.pop_front();
        }
        self.left.push_back((in_flight.to, in_flight.frame.serial, in_flight.last_sent));
    }

    fn transmit(&mut self, now: Millis, in_flight: InFlight) -> bool {
        let (to, bytes) = (in_flight.to, in_flight.frame.encode());
        let (sendings, unanswered) = (in_flight.sendings + 1, in_flight.unanswered + 1);
        let fits = bytes.len() <= MAX_BYTES;
        if fits && let Some(Agent { event, payload, .. }) = &in_flight.frame.agent {
            self.outbox.push_back(Transmit { to, bytes, event: *event, role: Some(payload.role()) });
            self.unconfirmed.push_back(InFlight { sendings, unanswered, last_sent: now, ..in_flight });
        }
        fits
    }
}
