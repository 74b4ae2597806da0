//! Sensors that check and complete each other.
//!
//! Three kinds of agent make up a [`Network`]. A *data agent* per channel estimates it from a few witnesses and
//! watches it for faults. *Morph agents* are the links between channels that move together. *Group agents*
//! gather the channels of one quantity along those links, convert between their units and fuse them.
//! A monitor tells from all sound readings when the process itself has changed: an [`Upset`].

mod admissible;
mod causal;
mod classes;
mod estimate;
mod faults;
mod findings;
pub(crate) mod grid;
mod groups;
mod hindsight;
mod identity;
mod inherited;
mod nature;
pub(crate) mod saved;
mod spatial;
mod upsets;

pub use faults::gross_errors;
pub use findings::{Checked, CheckedChannel, Episode, Fault, Fused, Group, Member, SelfTest, Test, Upset};
pub use groups::{consensus, weighted_mean};
pub use hindsight::Mark;
pub use sensemble_core::Flag;
use sensemble_core::packed;
use sensemble_core::{Calendar, Channel};
use serde::{Deserialize, Serialize};

use self::{
    admissible::Admissible,
    causal::{Agent, Dependents, Schedule, Workspace},
    classes::ClassMask,
    groups::{FittedGroup, Fusion, Links},
    identity::Identity,
    inherited::Inherited,
    upsets::Monitor,
};
use crate::{Block, Clock, Time};

/// Every channel's agent, with the links and groups between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    clock: Clock,
    calendar: Calendar,
    seed: u64,
    /// The bytes that it tries to keep within.
    memory: usize,
    identities: Vec<Identity>,
    agents: Vec<Agent>,
    admissible: Vec<Admissible>,
    /// Each channel's readings so far, counted only until it has a history.
    heard: Vec<u32>,
    /// Whether gaps are filled where there is no skill, too.
    fills_all: bool,
    dependents: Vec<Dependents>,
    /// Whether the models have a daily cycle.
    cyclic: bool,
    links: Links,
    /// As of the last survey.
    groups: Vec<FittedGroup>,
    fusions: Vec<Fusion>,
    monitor: Monitor,
    /// The steps that the agents' histories hold.
    #[serde(with = "packed")]
    times: Vec<Time>,
    schedule: Schedule,
    inherited: Inherited,
    #[serde(skip)]
    workspace: Workspace,
}

impl Network {
    /// A network with no channels.
    pub fn new(clock: Clock, seed: u64) -> Self {
        let (identities, agents, dependents, cyclic, links, fusions, times) = Default::default();
        Self {
            clock,
            calendar: Calendar::default(),
            seed,
            memory: usize::MAX,
            identities,
            agents,
            admissible: Vec::new(),
            heard: Vec::new(),
            fills_all: false,
            dependents,
            cyclic,
            links,
            groups: Vec::new(),
            fusions,
            monitor: Monitor::default(),
            times,
            schedule: Schedule::START,
            inherited: Inherited::default(),
            workspace: Workspace::default(),
        }
    }

    /// The same network, with daily cycles that follow this local time in place of UTC.
    pub fn local(self, calendar: Calendar) -> Self {
        Self { calendar, ..self }
    }

    /// What the local clock shows at these `times`.
    fn local_times(&self, times: &[Time]) -> Vec<Time> {
        times.iter().map(|&time| self.calendar.local(time)).collect()
    }

    /// The same network, with a shorter past if its channels would otherwise need more than `memory` bytes.
    ///
    /// A channel needs 10 kB at the least, and can use 33 kB.
    pub fn within(mut self, memory: usize) -> Self {
        self.memory = memory;
        self.fit_memory();
        self
    }

    /// Adds a channel and returns its position. One that does not testify has no effect on any other.
    pub fn add_channel(&mut self, channel: &Channel, testifies: bool) -> usize {
        self.identities.push(Identity::new(channel, testifies));
        self.agents.push(Agent::new(self.times.len()));
        spatial::place(&mut self.identities, self.agents.len() - 1);
        self.heard.push(0);
        self.admissible.push(Admissible::default());
        self.dependents.push(Dependents::default());
        self.fit_memory();
        self.agents.len() - 1
    }

    pub(crate) fn amend(&mut self, position: usize, channel: &Channel) {
        self.identities[position] = Identity::new(channel, self.identities[position].testifies);
        spatial::place(&mut self.identities, position);
        self.workspace = Workspace::default();
    }

    /// Makes the evidence of `test` on a channel count `trust` times. At zero that test flags nothing there.
    pub fn set_trust(&mut self, channel: usize, test: Test, trust: f32) {
        self.agents[channel].trust.set(test, trust);
    }

    /// The steps in a day; zero without a clock.
    fn steps_per_day(&self) -> f32 {
        if self.clock == Clock::Rows { 0.0 } else { Clock::DAY as f32 / self.clock.step().max(1) as f32 }
    }

    /// Judges and estimates each step from that step and earlier ones, and learns from it.
    ///
    /// # Panics
    /// If the block does not have one column per channel, each as long as its times.
    pub fn advance(&mut self, block: &Block) -> Checked {
        assert!(block.columns.len() == self.agents.len(), "the block must have one column per channel");
        let mut checked = Checked::blank(block.columns.len(), block.times.len());
        let mask = ClassMask::new(&self.identities, block);
        let seen = &mask.hide(block);
        // From within the thread pool, the many short parallel loops do not each have to wake it.
        if block.times.len() * block.columns.len() >= 1 << 15 {
            rayon::scope(|_| self.advance_through(seen, &mut checked));
        } else {
            self.advance_through(seen, &mut checked);
        }
        mask.restore(block, &mut checked);
        spatial::interpolate(&self.identities, &mut self.heard, block, &mut checked);
        if !self.inherited.is_empty() && !block.times.is_empty() {
            self.inherited.close(self.own_open_episodes(), &mut checked.episodes);
        }
        checked
    }

    fn advance_through(&mut self, block: &Block, checked: &mut Checked) {
        let mut start = 0;
        while start < block.times.len() {
            let blanks = grid::blanks(self.clock, self.times.last().copied(), block.times[start]);
            if blanks.len() > 0 {
                let times: Vec<Time> = blanks.collect();
                let missing = vec![f64::NAN; times.len()];
                let silence = Block { times: &times, columns: vec![&missing; block.columns.len()] };
                let mut unseen = Checked::blank(block.columns.len(), times.len());
                self.take(&silence, 0..times.len(), &mut unseen);
                checked.episodes.append(&mut unseen.episodes);
                checked.upsets.append(&mut unseen.upsets);
            }
            let follows = |pair: &&[Time]| grid::blanks(self.clock, Some(pair[0]), pair[1]).len() == 0;
            let end = start + 1 + block.times[start..].windows(2).take_while(follows).count();
            self.take(block, start..end, checked);
            start = end;
        }
    }

    /// The faults that have not ended.
    pub fn open_episodes(&self) -> Vec<Episode> {
        self.inherited.with(self.own_open_episodes())
    }

    fn own_open_episodes(&self) -> Vec<Episode> {
        self.agents.iter().enumerate().flat_map(|(channel, agent)| agent.open_episodes(channel)).collect()
    }

    /// The upset that has not ended.
    pub fn open_upset(&self) -> Option<&Upset> {
        self.monitor.open()
    }

    /// Goes on with an `upset` that was open after the last step, as when a network is rebuilt from its readings.
    pub fn resume_upset(&mut self, upset: Upset) {
        let now = self.times.last().copied().unwrap_or(upset.detected);
        self.monitor.resume(upset, now);
    }

    /// The groups as they stand after the last step. This compares channels afresh, so it is no call for every step.
    pub fn groups(&self) -> Vec<Group> {
        let (links, groups) = self.present_groups();
        groups.iter().map(|group| group.describe(&links, &self.identities)).collect()
    }

    /// Bytes learned.
    pub fn footprint(&self) -> usize {
        self.agents.iter().map(Agent::footprint).sum::<usize>()
            + self.dependents.iter().map(Dependents::footprint).sum::<usize>()
            + self.admissible.iter().map(Admissible::footprint).sum::<usize>()
            + self.links.footprint()
            + self.agents.len() * Monitor::BYTES_PER_CHANNEL
            + size_of_val(&self.times[..])
    }
}
