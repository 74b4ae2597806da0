//! A few nodes on a ring, with weighted links.

use serde::Serialize;

/// A small network to draw.
#[derive(Clone, Debug, Serialize)]
pub struct Graph {
    /// Its caption.
    pub title: String,
    /// Clockwise from the top, each in the colour that a chart gives to the series at its position.
    pub nodes: Vec<Node>,
    /// Two nodes' positions, and the strength of their link from zero to one.
    pub links: Vec<(usize, usize, f64)>,
}

/// A disc in a [`Graph`].
#[derive(Clone, Debug, Serialize)]
pub struct Node {
    /// A character or two, written on it.
    pub name: String,
    /// A short line, written beside it.
    pub detail: String,
    /// Its area, from zero to one.
    pub size: f64,
    /// Whether it is ringed.
    pub marked: bool,
}
