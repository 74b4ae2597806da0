//! Members propose, feedback gives them trust, and the answer is their proposals weighted by it.
//!
//! Numbers and classes share the members and their layers. They differ in how proposals are weighed: by [`Trust`] or in
//! a [`Pool`].

mod layer;
mod member;
mod pool;
mod selection;
mod spec;
mod trust;

pub use layer::Layer;
pub use member::Member;
pub use pool::Pool;
pub use spec::{CommitteeSpec, MemberSpec, Role};
pub use trust::{Proposals, Trust};
