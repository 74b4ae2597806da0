//! The election agent, which is the same in a cluster, a region and the interface.

use std::{cmp::Reverse, collections::BTreeSet};

use crate::{Millis, NodeId, Tally};

/// Gathers tallies until a deadline.
///
/// A tally that was sent again, because nobody confirmed it, is a *copy*: its original may be in some other
/// sum. Copies are passed on whole and are summed only at the top. So two tallies either share no voter or one
/// holds the other, and keeping the larger neither loses a vote nor counts one twice.
#[derive(Debug, Default)]
pub(crate) struct Election {
    pub deadline: Millis,
    /// Who waits for the outcome.
    pub senders: BTreeSet<NodeId>,
    parts: Vec<(Tally, bool)>,
}

impl Election {
    pub fn add(&mut self, sender: NodeId, tally: Tally, copy: bool) {
        self.senders.insert(sender);
        self.parts.push((tally, copy));
    }

    /// The tallies that it holds.
    pub fn load(&self) -> usize {
        self.parts.len()
    }

    /// What goes up to the next tier: the sum of the originals, and each copy that adds to it.
    pub fn returns(mut self) -> impl Iterator<Item = (Tally, bool)> {
        self.drop_repeats();
        let sum = Tally::sum(self.parts.iter().filter(|part| !part.1).map(|part| &part.0));
        sum.map(|sum| (sum, false)).into_iter().chain(self.parts.into_iter().filter(|part| part.1))
    }

    /// Every vote so far, once.
    pub fn total(&mut self) -> Option<Tally> {
        self.drop_repeats();
        Tally::sum(self.parts.iter().map(|part| &part.0))
    }

    fn drop_repeats(&mut self) {
        self.parts.sort_by_key(|(tally, copy)| (Reverse(tally.voters.len()), *copy));
        let mut counted = BTreeSet::new();
        self.parts.retain(|(tally, _)| {
            let fresh = !tally.voters.iter().any(|voter| counted.contains(voter));
            if fresh {
                counted.extend(tally.voters.iter().copied());
            }
            fresh
        });
    }
}
