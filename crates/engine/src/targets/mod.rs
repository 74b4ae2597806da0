//! Soft sensors: channels that are predicted from the others.

mod answer;
mod class_score;
mod feeds;
mod saved;
mod score;
mod target;

pub use answer::{Answer, ClassPrediction};
pub use class_score::ClassScore;
pub(crate) use feeds::{Feed, Feeds};
pub(crate) use saved::SavedTarget;
pub use score::Score;
pub use sensemble_learn::{Bound, ContextShare, Explanation, InputEffect, MemberShare, Prediction, Regimes};
pub use target::Target;
