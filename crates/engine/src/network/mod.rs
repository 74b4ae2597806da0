//! Sensors that check and complete each other.
//!
//! Three kinds of agent make up a [`Network`]. A *data agent* per channel estimates it from a few witnesses and
//! watches it for faults. *Morph agents* are the links between channels that move together. *Group agents*
//! gather the channels of one quantity along those links, convert between their units and fuse them.

mod causal;
mod estimate;
mod faults;
mod findings;
mod grid;
mod groups;
mod hindsight;
mod identity;
mod kernels;
mod sample;

pub use findings::{Checked, CheckedChannel, Episode, Fault, Flag, Fused, Group, Member, SelfTest};
pub use groups::Conversion;
use sensemble_learn::packed;
use serde::{Deserialize, Serialize};

use self::{
    causal::{Agent, Schedule, Table},
    groups::{Links, Pool},
    identity::Identity,
};
use crate::{Block, Clock, Time};

/// The unit that marks a channel as a direction on the compass, which wraps from 360 to 0.
pub const COMPASS: &str = "compass degrees";

/// Every channel's agent, with the links and groups between them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    clock: Clock,
    seed: u64,
    identities: Vec<Identity>,
    agents: Vec<Agent>,
    links: Links,
    pools: Vec<Pool>,
    /// The steps that the agents' histories hold.
    #[serde(with = "packed")]
    times: Vec<Time>,
    schedule: Schedule,
}

impl Network {
    /// A network with no channels.
    pub fn new(clock: Clock, seed: u64) -> Self {
        let (identities, agents, pools, times) = Default::default();
        Self {
            clock,
            seed,
            identities,
            agents,
            links: Links::default(),
            pools,
            times,
            schedule: Schedule::START,
        }
    }

    /// Adds a channel and returns its position. One that does not testify has no effect on any other.
    pub fn add_channel(&mut self, name: &str, unit: Option<&str>, testifies: bool) -> usize {
        self.identities.push(Identity::new(name, unit, testifies));
        self.agents.push(Agent::new(self.times.len()));
        self.agents.len() - 1
    }

    /// Judges and estimates each step from that step and earlier ones, and learns from it.
    ///
    /// # Panics
    /// If the block does not have one column per channel, each as long as its times.
    pub fn advance(&mut self, block: &Block) -> Checked {
        let (rows, count) = (block.times.len(), self.agents.len());
        assert!(block.columns.len() == count, "the block must have one column per channel");
        let channels = (0..count).map(|_| CheckedChannel::blank(rows)).collect();
        let Checked { mut channels, mut episodes, mut fused } = Checked { channels, ..Checked::default() };
        let (mut table, mut readings, mut heard) = (Table::default(), vec![f64::NAN; count], Vec::new());
        for (row, &time) in block.times.iter().enumerate() {
            for blank in grid::blanks(self.clock, self.times.last().copied(), time) {
                readings.fill(f64::NAN);
                self.step(blank, &readings, &mut table, &mut episodes, |_, _, _| {});
            }
            for (reading, column) in readings.iter_mut().zip(&block.columns) {
                *reading = if column[row].is_finite() { column[row] } else { f64::NAN };
            }
            self.step(time, &readings, &mut table, &mut episodes, |channel, flag, estimate| {
                channels[channel].flags[row] = flag;
                estimate.write(&mut channels[channel], row);
            });
            for pool in &self.pools {
                let value = pool.fuse(|channel| channels[channel].voice(row, readings[channel]), &mut heard);
                let at = fused
                    .binary_search_by_key(&pool.first(), |series| series.members[0])
                    .unwrap_or_else(|at| {
                        fused.insert(at, pool.describe(vec![f64::NAN; rows]));
                        at
                    });
                fused[at].values[row] = value;
            }
        }
        for pool in &self.pools {
            if let Ok(at) = fused.binary_search_by_key(&pool.first(), |series| series.members[0]) {
                fused[at] = pool.describe(std::mem::take(&mut fused[at].values));
            }
        }
        Checked { channels, episodes, fused }
    }

    /// The faults that have not ended.
    pub fn open_episodes(&self) -> Vec<Episode> {
        self.agents.iter().enumerate().filter_map(|(channel, agent)| agent.open_episode(channel)).collect()
    }

    /// The groups as they stand after the last step. This compares channels afresh, so it is no call for every step.
    pub fn groups(&self) -> Vec<Group> {
        let (links, groups) = self.present_groups();
        groups.iter().map(|group| group.describe(&links, &self.identities)).collect()
    }

    /// Bytes learned.
    pub fn footprint(&self) -> usize {
        self.agents.iter().map(Agent::footprint).sum::<usize>()
            + self.links.footprint()
            + size_of_val(&self.times[..])
    }
}
