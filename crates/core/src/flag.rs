//! Quality flags, as QARTOD defines them.

use serde::{Deserialize, Serialize};

/// The verdict on one reading, with its QARTOD code as discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Flag {
    /// Checked and sound.
    Good = 1,
    /// Nothing to check it against.
    NotJudged = 2,
    /// Doubtful, but still usable.
    Suspect = 3,
    /// Wrong, and replaced by the estimate.
    Failed = 4,
    /// No reading.
    Missing = 9,
}

impl Flag {
    /// Whether the reading stands, or gives way to the estimate.
    pub fn is_usable(self) -> bool {
        !matches!(self, Self::Failed | Self::Missing)
    }
}
