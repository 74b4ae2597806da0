//! Teaches a network labelled events.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use sensemble_core::stats::median;
use sensemble_learn::signal::{Matcher, Sampling};
use sensemble_mesh::{Config, Label};
use serde::Serialize;

use super::network::{Lesson, check, checksum, wakened};
use super::spelling::Spellings;
use super::{Design, Member, Network, Recording, batches};
use crate::error::{Error, EventsError};

/// What came of some examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Learned {
    /// Those that were new to the network.
    pub new: usize,
    /// Those that it knew under another label, which they replaced.
    pub corrected: usize,
    /// Those that it knew already, and did not learn twice.
    pub repeated: usize,
    /// Those in which no sensor moved.
    pub still: usize,
    /// The encoded bytes of all messages, counted on each link.
    pub bytes: u64,
}

impl Network {
    /// Learns each label and recording through the mesh's agents. Nodes that it has not met join the network.
    ///
    /// On an error, the examples before the faulty one's batch have been learned.
    pub fn learn<L: AsRef<str>, R: Borrow<Recording>>(
        &mut self,
        examples: impl IntoIterator<Item = (L, R)>,
    ) -> Result<Learned, Error> {
        let (mut learned, mut spellings) = (Learned::default(), Spellings::of(&self.members));
        let outcome = batches(examples).try_for_each(|batch| {
            let recordings: Vec<_> = batch.iter().map(|example| spellings.mend(example.1.borrow())).collect();
            let batch: Vec<_> = batch
                .iter()
                .zip(&recordings)
                .map(|(example, recording)| (example.0.as_ref(), &**recording))
                .collect();
            self.absorb(&batch, &mut learned)
        });
        self.members.par_iter_mut().for_each(|member| member.settle(0.0));
        // A label whose examples were all corrected or forgotten can no longer win.
        let kept = self.members.iter().filter_map(Member::matcher).flat_map(Matcher::classes);
        let labels: BTreeSet<Label> = kept.map(|class| class as Label).collect();
        self.members.iter_mut().for_each(|member| member.labels = labels.iter().copied().collect());
        outcome.map(|()| learned)
    }

    fn absorb(&mut self, batch: &[(&str, &Recording)], learned: &mut Learned) -> Result<(), Error> {
        batch.iter().try_for_each(|example| check(example.1))?;
        self.enrol(batch.iter().map(|example| example.1));
        let labels: Vec<Label> = batch.iter().map(|example| self.label(example.0)).collect();
        let (topology, config) = (self.topology(), Config::default());
        // That a node heard little is a lesson too, so a label wakes every node that has data.
        let play = |((_, recording), &label): (&(_, &Recording), &Label)| {
            (checksum(recording), self.play(&topology, &config, wakened(self.sense(recording)), Some(label)))
        };
        let played: Vec<_> = batch.par_iter().zip(&labels).map(play).collect();
        for ((checksum, (run, lessons)), label) in played.into_iter().zip(labels) {
            if run.learned.is_empty() {
                learned.still += 1;
                continue;
            }
            let earlier = self.known.get(&checksum).copied();
            match earlier {
                None => learned.new += 1,
                Some(earlier) if earlier == label => {
                    learned.repeated += 1;
                    continue;
                }
                Some(_) if self.design == Design::Views => learned.corrected += 1,
                Some(earlier) => {
                    let [earlier, label] = [earlier, label].map(|label| self.labels[label as usize].clone());
                    return Err(EventsError::Relabelled { earlier, label }.into());
                }
            }
            self.known.insert(checksum, label);
            learned.bytes += run.bytes;
            self.members.par_iter_mut().zip(lessons).for_each(|(member, lesson)| {
                if let Some(Lesson { own, around, label }) = lesson {
                    earlier.inspect(|&earlier| member.unlearn(&own, earlier));
                    member.absorb(own, &around, label);
                }
            });
        }
        Ok(())
    }

    /// Adds the nodes and channels that are new. A channel is looked at with the lowest rate that it has here,
    /// as a faster recording can be slowed but a slower one lacks the high bands.
    fn enrol<'a>(&mut self, recordings: impl Iterator<Item = &'a Recording>) {
        let (mut rates, mut lengths) = (BTreeMap::new(), Vec::new());
        for recording in recordings {
            let mut seconds = BTreeMap::new();
            for trace in recording.traces.iter().filter(|trace| !trace.samples.is_empty()) {
                let channel = (trace.node.as_str(), trace.channel.as_str());
                rates.entry(channel).and_modify(|rate| *rate = trace.rate.min(*rate)).or_insert(trace.rate);
                *seconds.entry(channel).or_default() += trace.end() - trace.start;
            }
            lengths.extend(median(seconds.into_values()).filter(|&seconds: &f64| seconds > 0.0));
        }
        self.longest = lengths.iter().copied().fold(self.longest, f64::max);
        if self.usual == 0.0 {
            self.usual = median(lengths).unwrap_or(0.0);
        }
        let mut ids: HashMap<String, usize> =
            self.members.iter().map(|member| member.name().into()).zip(0..).collect();
        for ((node, channel), rate) in rates {
            let id = *ids.entry(node.into()).or_insert_with(|| {
                self.members.push(Member::new(node.into(), self.design));
                self.members.len() - 1
            });
            self.members[id].add_channel(channel, Sampling::new(rate, self.usual));
        }
    }

    fn label(&mut self, name: &str) -> Label {
        let found = self.labels.iter().position(|label| label == name).unwrap_or_else(|| {
            self.labels.push(name.into());
            self.labels.len() - 1
        });
        found as Label
    }
}
