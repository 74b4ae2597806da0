//! A map of a mesh with each node's vote, event by event, and a replay of the agents.

use serde::Serialize;

/// Nodes and links, and a [`Scene`] for each event that the reader can choose.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Map {
    /// The nodes.
    pub sites: Vec<Site>,
    /// The pairs of sites that are linked.
    pub links: Vec<(usize, usize)>,
    /// The names of the labels.
    pub labels: Vec<String>,
    /// The names of the kinds of agent. Only a replay needs them.
    pub roles: Vec<String>,
    /// The events.
    pub scenes: Vec<Scene>,
}

/// A node on a [`Map`].
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    /// Written under it where there is room, and shown on hovering.
    pub name: String,
    /// East and north, in any one unit.
    pub at: [f64; 2],
    /// Whether it is drawn square, as the head of its cluster.
    pub head: bool,
}

/// One event on a [`Map`]. Times are in milliseconds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scene {
    /// Its entry in the list of events.
    pub title: String,
    /// A line about its outcome.
    pub caption: String,
    /// The label that won, which gets the first colour.
    pub winner: Option<usize>,
    /// A site, the time from which it is so marked, and the mark. A site's later mark covers its earlier one.
    pub marks: Vec<(usize, u64, Mark)>,
    /// The pairs of sites whose link is dead.
    pub cuts: Vec<(usize, usize)>,
    /// With any of these, the scene can be played.
    pub flights: Vec<Flight>,
}

/// What a node did.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It sensed the event.
    Stimulated,
    /// It took its sensor to be failing.
    Lone,
    /// It is not running, or has no data.
    Dead,
    /// It voted.
    Vote {
        /// For which of the map's labels.
        label: usize,
        /// How surely, from zero to one.
        share: f32,
        /// Whether the vote arrived.
        counted: bool,
    },
}

/// An agent on a link: when it left and arrived, from and to which site, its role, and whether it was lost.
/// One past the last site is the interface, which is drawn above the map.
pub type Flight = (u64, u64, usize, usize, usize, bool);
