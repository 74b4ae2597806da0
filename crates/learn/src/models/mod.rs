//! Online models that agents, specialists and intervals are all made of.
//!
//! They work on *rows* of [`Lanes`]: the label in column 0, then the features, all in units near one.

pub mod linear;
pub mod neural;
pub mod replay;

use sensemble_core::linalg::ridge::MAX_BLOCKS;
use sensemble_core::simd::{LANES, Lanes};

/// The most columns of a row.
pub const ROW_WIDTH: usize = MAX_BLOCKS * LANES;
/// Added to every variance that is divided by, so that a feature which stands still has no say.
pub const VARIANCE_FLOOR: f32 = 1e-6;
/// The least ridge penalty, as a share of the variance: `f32` cannot tell closer features apart.
pub const MIN_PENALTY: f32 = 1e-4;

/// Space for the widest row. One is passed from member to member, which saves clearing it each time.
pub type Scratch = [Lanes; MAX_BLOCKS];

/// The class of a row.
#[inline(always)]
pub fn class(row: &[Lanes]) -> usize {
    row[0].0[0] as usize
}

/// Makes room for `more`, doubling as a `Vec` does but never past `limit`.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, limit: usize) {
    if items.len() + more > items.capacity() {
        items.reserve_exact(items.len().min(limit - items.len()).max(more));
    }
}
