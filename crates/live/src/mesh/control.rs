//! What the interface and the nodes' processes say to each other, outside the mesh's own protocol.

use async_nats::{Client, Message};
use bytes::Bytes;
use sensemble::mesh::{Config, Event, NodeId, Note};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The events of one session, which run side by side.
pub const MOST_EVENTS: usize = 16;

/// To every node.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered with the names of the node's events.
    Roll,
    /// Answered, once the recordings have been read, with what became of each.
    Open(Session),
}

/// Some events on a fresh mesh. An event's number is its place in the list.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub id: u64,
    pub config: Config,
    pub events: Vec<String>,
    /// Whether every node with data is to wake, however weak its stimulus.
    pub wake: bool,
}

/// Whether a node has data for an event, or why it could not be read.
pub type Reading = Result<bool, String>;

/// To the nodes of a session.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The events happen now.
    Sense,
    /// Answered with a [`Status`].
    Report,
    Close,
}

/// All that a node has done in a session.
#[derive(Serialize, Deserialize)]
pub struct Status {
    pub agents: usize,
    /// The bytes that it has sent for each event.
    pub bytes: [u64; MOST_EVENTS],
    pub notes: Vec<(Event, Note)>,
}

pub fn pack(value: &impl Serialize) -> Bytes {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("a vector takes any bytes");
    bytes.into()
}

pub fn unpack<T: DeserializeOwned>(message: &Message) -> Option<T> {
    ciborium::from_reader(&message.payload[..]).ok()
}

/// An answer that is lost looks like a node that has gone, which the interface must bear anyway.
pub async fn answer(client: &Client, question: &Message, node: NodeId, value: impl Serialize) {
    if let Some(inbox) = question.reply.clone() {
        let bytes = pack(&(node, value));
        _ = client.publish(inbox, bytes).await;
    }
}
