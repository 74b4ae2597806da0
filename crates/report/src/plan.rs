//! Rectangles on a square floor, seen from above.

use serde::Serialize;

/// The left, bottom, right and top of a rectangle, as shares of the floor's side.
pub type Rectangle = [f64; 4];

/// A floor, grey where nothing covers it.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    title: String,
    patches: Vec<([f32; 4], f32)>,
    outlines: Vec<([f32; 4], String)>,
}

impl Plan {
    /// Each patch is tinted by a share from zero to one. Where they overlap, the deeper tint is on top.
    pub fn new(title: impl Into<String>, patches: impl IntoIterator<Item = (Rectangle, f64)>) -> Self {
        let patch =
            |(edges, share): (Rectangle, f64)| (edges.map(|edge| edge as f32), share.clamp(0.0, 1.0) as f32);
        let mut patches: Vec<_> = patches.into_iter().map(patch).collect();
        patches.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { title: title.into(), patches, outlines: Vec::new() }
    }

    /// Adds a labelled outline above the patches.
    pub fn outline(mut self, edges: Rectangle, label: impl Into<String>) -> Self {
        self.outlines.push((edges.map(|edge| edge as f32), label.into()));
        self
    }
}
