//! A stacking layer: members that are weighed against each other.

use sensemble_core::Random;
use serde::{Deserialize, Serialize};

use super::member::Member;
use super::spec::{CommitteeSpec, MemberSpec, Role};
use super::trust::{Proposals, Trust};
use crate::agents::{Agent, regression::NumberAgent};
use crate::features::Lag;
use crate::models::Scratch;

/// A member with less trust than this learns only one label in [`UNTRUSTED_STRIDE`], which is enough to win trust back.
const MIN_TRUST: f32 = 0.03;
const UNTRUSTED_STRIDE: u64 = 6;
/// Trust says too little of anyone before so many labels.
const LEARN_ALL_UNTIL: u64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layer<M = NumberAgent, T = Trust> {
    pub members: Vec<Member<M>>,
    /// For each member, which lags of an input it wants.
    lags: Vec<Vec<Lag>>,
    pub trust: T,
    labels: u64,
}

impl<M: Agent, T> Layer<M, T> {
    /// Builds the members of `spec` that have this `role`. `trust` is told how many there are.
    pub fn new(spec: &CommitteeSpec<M>, role: Role, trust: impl FnOnce(usize) -> T) -> Self {
        let specs = |role| spec.members.iter().filter(move |member_spec| member_spec.role == role);
        let alone = specs(Role::Answers).next().is_none();
        let mut random = Random::new(spec.seed ^ (role as u64) << 60);
        let member = |member_spec: &&MemberSpec<M::Spec>| {
            let bytes = spec.bytes_per_share * M::memory_shares(member_spec.agent);
            let mut member =
                Member::new(member_spec.name, M::build(member_spec.agent, bytes, alone, random.bits()));
            member.offer(member_spec.label_features.iter().map(|&feature| feature as usize));
            member
        };
        let members: Vec<_> = specs(role).map(member).collect();
        let lags = specs(role).map(|member_spec| member_spec.lags.to_vec()).collect();
        Self { trust: trust(members.len()), members, lags, labels: 0 }
    }

    pub fn offer(&mut self, inputs: &[usize]) {
        for (member, lags) in self.members.iter_mut().zip(&self.lags) {
            member.offer(lags.iter().flat_map(|lag| inputs.iter().map(|&input| lag.of(input))));
        }
    }

    pub fn learn(&mut self, features: &[f32], label: f32, scratch: &mut Scratch) {
        self.members.iter_mut().for_each(|member| member.learn(features, label, scratch));
    }

    pub fn footprint(&self) -> usize {
        self.members.iter().map(Member::footprint).sum()
    }
}

impl Layer {
    /// As [`Self::learn`], but members that have lost their trust get few of the labels.
    pub fn learn_if_trusted(&mut self, features: &[f32], label: f32, scratch: &mut Scratch) {
        self.labels += 1;
        let is_for_all = self.labels < LEARN_ALL_UNTIL || self.labels.is_multiple_of(UNTRUSTED_STRIDE);
        let weights = self.trust.weights();
        let of_members = &weights[weights.len() - self.members.len()..];
        for (member, &weight) in self.members.iter_mut().zip(of_members) {
            if is_for_all || weight >= MIN_TRUST {
                member.learn(features, label, scratch);
            }
        }
    }

    /// For members that learn the error of `base`: `base` itself, then each one's correction of it.
    pub fn correct(&self, base: f32, features: &[f32], scratch: &mut Scratch) -> Proposals {
        let mut proposals = Proposals::default();
        proposals[0] = base;
        for (proposal, member) in proposals[1..].iter_mut().zip(&self.members) {
            *proposal = base + member.propose(features, scratch);
        }
        proposals
    }
}
