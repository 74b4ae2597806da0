//! Soft sensors: channels that are predicted from the others.

mod feeds;
mod score;
mod target;

pub(crate) use feeds::Feeds;
pub use score::Score;
pub use sensemble_learn::{Bound, ContextShare, Explanation, InputEffect, MemberShare, Prediction, Regimes};
pub use target::Target;
