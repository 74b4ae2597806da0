//! Knows a node whose name a file spells in another case.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Member, Recording};

/// The names met so far, under their lower case.
pub struct Spellings(HashMap<String, Vec<String>>);

impl Spellings {
    /// Starts from the names of a network's nodes.
    pub fn of(members: &[Member]) -> Self {
        let mut known = HashMap::<_, Vec<_>>::new();
        members.iter().for_each(|member| {
            known.entry(member.name().to_lowercase()).or_default().push(member.name().into())
        });
        Self(known)
    }

    /// The recording with each node's name as it was first spelled. Two names in one recording are two nodes.
    pub fn mend<'a>(&mut self, recording: &'a Recording) -> Cow<'a, Recording> {
        let present: HashSet<&String> = recording.traces.iter().map(|trace| &trace.node).collect();
        let mut mended = Cow::Borrowed(recording);
        for (at, trace) in recording.traces.iter().enumerate() {
            let known = self.0.entry(trace.node.to_lowercase()).or_default();
            match &known[..] {
                all if all.contains(&trace.node) => {}
                [first] if !present.contains(first) => mended.to_mut().traces[at].node.clone_from(first),
                _ => known.push(trace.node.clone()),
            }
        }
        mended
    }
}
