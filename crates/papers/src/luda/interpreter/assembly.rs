//! The paper's data and group agents.

use super::morph::Morph;
use sensemble_engine::network::{Group, Member};

/// The criticality below which a link is good enough to hold a group together: the paper's δ.
const DELTA: f64 = 0.28;
/// The criticality above which a link gives up, if its creator has a good one.
const SELF_DESTRUCTION: f64 = 0.4;
/// Any line fits a few points, so links are not judged before this many cycles.
const GRACE: usize = 15;

pub struct Assembly {
    /// Each datum's morph agents, in the order of their objectives.
    morphs: Vec<Vec<Morph>>,
    ranges: Vec<[f64; 2]>,
    groups: Vec<Vec<usize>>,
    group_of: Vec<usize>,
    cycles: usize,
}

impl Assembly {
    pub fn new(data: usize) -> Self {
        Self {
            morphs: (0..data)
                .map(|own| (0..data).filter(|&other| other != own).map(Morph::new).collect())
                .collect(),
            ranges: vec![[f64::MAX, f64::MIN]; data],
            groups: (0..data).map(|datum| vec![datum]).collect(),
            group_of: (0..data).collect(),
            cycles: 0,
        }
    }

    /// One cycle: links adapt or die, and groups reorganise.
    pub fn learn(&mut self, data: &[f64]) -> Vec<Group> {
        self.cycles += 1;
        for (range, &value) in self.ranges.iter_mut().zip(data) {
            *range = [range[0].min(value), range[1].max(value)];
        }
        for (morphs, &own) in self.morphs.iter_mut().zip(data) {
            for morph in morphs.iter_mut() {
                let [low, high] = self.ranges[morph.objective];
                morph.observe([own, data[morph.objective]], high - low);
            }
            if self.cycles >= GRACE && morphs.iter().any(|morph| morph.criticality < DELTA) {
                morphs.retain(|morph| morph.criticality < SELF_DESTRUCTION);
            }
        }
        if self.cycles >= GRACE {
            (0..data.len()).for_each(|datum| self.reorganise(datum));
        }
        self.groups.iter().filter(|members| members.len() > 1).map(|members| self.describe(members)).collect()
    }

    fn morph(&self, from: usize, to: usize) -> Option<&Morph> {
        let morphs = &self.morphs[from];
        morphs.binary_search_by_key(&to, |morph| morph.objective).ok().map(|at| &morphs[at])
    }

    /// The paper's equation 3. A link that has died is as critical as can be.
    fn criticality(&self, members: &[usize]) -> f64 {
        let pairs =
            members.iter().flat_map(|&a| members.iter().filter(move |&&b| b != a).map(move |&b| (a, b)));
        let total: f64 =
            pairs.map(|(a, b)| self.morph(a, b).map_or(1.0, |morph| morph.criticality) - DELTA).sum();
        total / members.len().max(1) as f64
    }

    /// Takes the action that most lowers the criticality: to expel the datum, hand it on, or merge its group with another.
    fn reorganise(&mut self, datum: usize) {
        let home = self.group_of[datum];
        let rest: Vec<usize> = self.groups[home].iter().copied().filter(|&member| member != datum).collect();
        let close = self.morphs[datum].iter().filter(|morph| morph.criticality < DELTA);
        let vacant = self.groups.iter().position(Vec::is_empty);
        let hosts =
            close.map(|morph| self.group_of[morph.objective]).chain(vacant).filter(|&host| host != home);
        let actions = hosts.flat_map(|host| {
            let there = &self.groups[host][..];
            [(rest.clone(), [there, &[datum]].concat()), (Vec::new(), [there, &self.groups[home]].concat())]
                .map(|(left, joined)| {
                    let relief = self.criticality(&self.groups[home]) + self.criticality(there)
                        - self.criticality(&left)
                        - self.criticality(&joined);
                    (relief, host, left, joined)
                })
        });
        if let Some((_, host, left, mut joined)) =
            actions.filter(|action| action.0 > 1e-9).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            joined.sort_unstable();
            joined.iter().for_each(|&member| self.group_of[member] = host);
            (self.groups[home], self.groups[host]) = (left, joined);
        }
    }

    fn describe(&self, members: &[usize]) -> Group {
        let member = |&channel: &usize| {
            let line = self.morph(channel, members[0]).map(|morph| (morph.gain, morph.offset));
            let (gain, offset) = line.or((channel == members[0]).then_some((1.0, 0.0)))?;
            let (correlation, noise) = (f64::NAN, f64::NAN);
            Some(Member {
                channel,
                gain,
                offset,
                correlation,
                noise,
                copy_of: None,
                conversion: None,
                curve: None,
            })
        };
        Group { members: members.iter().filter_map(member).collect() }
    }
}
