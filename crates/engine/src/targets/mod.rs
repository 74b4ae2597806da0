//! Soft sensors: channels that are predicted from the others.

mod class_score;
mod feeds;
mod model;
mod score;
mod target;

pub use class_score::ClassScore;
pub(crate) use feeds::Feeds;
pub(crate) use model::Model;
pub use model::{Answer, ClassPrediction};
pub use score::Score;
pub use sensemble_learn::{Bound, ContextShare, Explanation, InputEffect, MemberShare, Prediction, Regimes};
pub use target::Target;
