//! A table in memory, for callers that have no use for files.

use crate::{
    read::Notation,
    results::{Column, Units},
};

/// Named columns of one length.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What it is called where a file would go by its name.
    pub name: String,
    /// What its times count, and the offset at which they are shown.
    pub notation: Notation,
    /// A number that is not finite, and empty text, are missing.
    pub columns: Vec<(String, Column)>,
    /// By column or, if its rows name their channels, by channel.
    pub units: Units,
}
