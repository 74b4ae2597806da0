//! What a driver needs of a node or the interface.

use crate::{Event, Millis, NodeId, Role, wire::WireError};

/// A state machine that is fed datagrams and time. After any `handle_` call, poll it until it has no more.
pub trait Endpoint {
    /// Takes a datagram. One that is refused changes nothing.
    fn handle_datagram(&mut self, now: Millis, bytes: &[u8]) -> Result<(), WireError>;

    /// Does all that was due by `now`.
    fn handle_timeout(&mut self, now: Millis);

    /// The next datagram to send.
    fn poll_transmit(&mut self) -> Option<Transmit>;

    /// When to call [`handle_timeout`](Self::handle_timeout). With none, it holds no agent and no tuple.
    fn poll_timeout(&self) -> Option<Millis>;
}

/// A datagram to send.
#[derive(Clone, Debug, PartialEq)]
pub struct Transmit {
    /// A neighbour, or the other end of an uplink.
    pub to: NodeId,
    /// The datagram.
    pub bytes: Vec<u8>,
    /// The event that it is for.
    pub event: Event,
    /// The kind of agent in it. An acknowledgement has none.
    pub role: Option<Role>,
}
