//! What passes between the session and the writer.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, AtomicUsize},
};

use bytes::Bytes;
use sensemble::Time;

use super::journal::Records;
use crate::dashboard::{Monitor, View};

/// Messages in the order of their arrival, on their way to the writer.
#[derive(Default)]
pub struct Batch {
    pub records: Records,
    pub awaited: PendingAcks,
    /// Whether Home Assistant may have forgotten what was announced.
    pub announce: bool,
}

/// Packets to acknowledge. Their numbers mean nothing on any other connection.
#[derive(Default)]
pub struct PendingAcks {
    pub connection: u64,
    pub packets: Vec<u16>,
}

/// What the writer asks of the session.
pub enum Command {
    Acknowledge(PendingAcks),
    Publish(Outputs),
}

/// Encoded packets. Brokers keep a client's order, so the acknowledgement of the last confirms them all.
pub struct Outputs {
    pub packets: Bytes,
    /// None for announcements alone, which are made again after a break anyway.
    pub last_packet: Option<u16>,
    /// The latest step so far.
    pub until: Time,
}

/// What the session and the writer both see.
pub struct Shared {
    /// Bytes of batches that wait.
    pub queued: AtomicUsize,
    /// The latest step whose outputs the broker has.
    pub confirmed: AtomicI64,
    pub is_stopping: AtomicBool,
    pub monitor: Arc<Monitor>,
    pub view: Arc<View>,
}
