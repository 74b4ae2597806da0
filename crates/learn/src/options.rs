//! What a user can choose about a committee.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::agents::Agent;
use crate::committee::{CommitteeSpec, MemberSpec};
use crate::registry::{Entry, LAST_LABEL, LINEAR, REGISTRY, Task};

/// How to make a [`Regressor`](crate::Regressor) or a [`Classifier`](crate::Classifier).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Names from the [`REGISTRY`]. None at all means the default committee.
    pub learners: Vec<String>,
    /// The bytes that it may grow to, apart from about 200 for each input.
    pub memory: usize,
    /// Equal seeds give equal results.
    pub seed: u64,
}

/// Options that no committee can be made from.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum OptionsError {
    /// A name that is not in the registry, or not for this task.
    #[error("there is no learner called '{0}' for {1}; choose from {names}", names = names(*.1))]
    UnknownLearner(String, Task),
    /// A budget below [`Options::LEAST_MEMORY`].
    #[error("a model needs at least {least} bytes of memory, and was given {0}", least = Options::LEAST_MEMORY)]
    TooLittleMemory(usize),
}

fn learners(task: Task) -> impl Iterator<Item = &'static Entry> {
    REGISTRY.iter().filter(move |entry| entry.serves(task))
}

fn names(task: Task) -> String {
    learners(task).map(|entry| entry.name).collect::<Vec<_>>().join(", ")
}

impl Default for Options {
    fn default() -> Self {
        Self { learners: Vec::new(), memory: 128_000_000, seed: 0 }
    }
}

impl Options {
    /// The smallest budget. Half of it is for the members whose size does not grow with time.
    pub const LEAST_MEMORY: usize = 2_000_000;

    /// The committee of the chosen learners, in the registry's order. `members` are those of one learner.
    pub(crate) fn committee<A: Agent>(
        &self,
        task: Task,
        members: fn(&Entry) -> &'static [MemberSpec<A::Spec>],
    ) -> Result<CommitteeSpec<A>, OptionsError> {
        if let Some(unknown) =
            self.learners.iter().find(|name| learners(task).all(|entry| entry.name != *name))
        {
            return Err(OptionsError::UnknownLearner(unknown.clone(), task));
        }
        if self.memory < Self::LEAST_MEMORY {
            return Err(OptionsError::TooLittleMemory(self.memory));
        }
        let chosen = |entry: &&Entry| match &self.learners[..] {
            [] => entry.default,
            names => names.iter().any(|name| name == entry.name),
        };
        let members: Vec<_> = learners(task).filter(chosen).flat_map(members).collect();
        let shares = 1 + members.iter().map(|one| A::memory_shares(one.agent)).sum::<usize>();
        let bytes_per_share = (self.memory - Self::LEAST_MEMORY / 2) / shares;
        let has = |name| learners(task).filter(chosen).any(|entry| entry.name == name);
        let (has_last_label, has_linear) = (has(LAST_LABEL), has(LINEAR));
        Ok(CommitteeSpec { members, bytes_per_share, seed: self.seed, has_last_label, has_linear })
    }
}
