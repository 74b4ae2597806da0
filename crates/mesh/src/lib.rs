//! A network of sensors that recognises events by vote or by auction, without shipping raw data.
//!
//! - An [`Expert`] is what one node knows. It learns labels and gives [`Ballot`]s.
//! - A [`Node`] is a state machine around an expert. It has no clock or socket: the caller brings samples,
//!   datagrams and time, and takes datagrams away. [`Agent`]s are the state that travels in them.
//! - The [`Topology`] puts nodes on a grid by their positions, in clusters and regions. Votes are summed by
//!   cluster, then by region, and last by the [`Interface`], which stands for the user.
//! - The [`Simulator`] joins them all by links that fail as it is told.

mod acl;
mod agent;
pub mod auction;
mod config;
mod election;
mod endpoint;
mod expert;
mod interface;
mod link;
mod node;
mod quantise;
mod record;
mod sim;
mod space;
mod tally;
mod topology;
pub mod wire;

pub use agent::{Agent, Payload, Refusal, Role, Route};
pub use config::{Config, ConfigError, Delivery, Method, Quotas, Weighting};
pub use endpoint::{Endpoint, Transmit};
pub use expert::{Expert, Finding, Sample, Verdict};
pub use interface::{Decision, Interface};
pub use node::{Beliefs, Desire, Intention, Node, Note};
pub use record::Record;
pub use sim::{Energy, Fault, Hop, Radio, Run, Simulator, Vote};
pub use tally::{Ballot, Tally};
pub use topology::{Tier, Topology};

/// A node, by its place in the list that the [`Topology`] was made from.
pub type NodeId = u32;
/// A class of events.
pub type Label = u32;
/// The number that all nodes give to one event, such as the count of its time slot.
pub type Event = u32;
/// A time or a duration in milliseconds, on the caller's clock.
pub type Millis = u64;
