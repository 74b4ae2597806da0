//! What a committee is built from.

use crate::agents::Agent;
use crate::features::{LabelFeature, Lag};

/// The members that were asked for, and what they share.
pub struct CommitteeSpec<A: Agent> {
    pub members: Vec<&'static MemberSpec<A::Spec>>,
    /// The bytes for each of an agent's [shares](Agent::memory_shares), and for the labels under embargo.
    pub bytes_per_share: usize,
    pub seed: u64,
    /// Whether the learners of these names were asked for. Each brings more than its members.
    pub has_last_label: bool,
    pub has_linear: bool,
}

/// A member and what it may look at, most wanted first.
#[derive(Debug)]
pub struct MemberSpec<D> {
    pub name: &'static str,
    pub role: Role,
    pub agent: D,
    pub label_features: &'static [LabelFeature],
    pub lags: &'static [Lag],
}

impl<D: Copy> MemberSpec<D> {
    pub const fn labels(self, label_features: &'static [LabelFeature]) -> Self {
        Self { label_features, ..self }
    }

    pub const fn lags(self, lags: &'static [Lag]) -> Self {
        Self { lags, ..self }
    }
}

/// What a member learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The label, from the inputs alone.
    Answers,
    /// The error of those answers' blend, also from the inputs alone.
    Refines,
    /// The error that is left once the latest labels are taken into account.
    Corrects,
}
