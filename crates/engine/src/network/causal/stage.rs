//! Takes the network through consecutive steps: a stage at a time, or singly where they are few.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    record::Position,
    step::{Cell, Retraction},
};
use crate::{
    Block, Time,
    network::{
        Checked, Episode, Network,
        estimate::{DesignMatrix, daily_terms},
        faults::Moment,
        upsets::Voters,
    },
};

/// About how many readings make a stage: few enough to stay in the cache.
const READINGS: usize = 65_536;
/// And how many are worth handing to another thread.
const SHARE: usize = 16_384;
/// Fewer steps than this are not worth a stage.
const SHORTEST: usize = 8;

impl Network {
    /// Takes the `rows` of `block`, which have no jump in time, and writes the same rows of `checked`.
    pub(in crate::network) fn take(&mut self, block: &Block, mut rows: Range<usize>, checked: &mut Checked) {
        let (mut cells, capacity) = (Vec::new(), self.capacity());
        while !rows.is_empty() {
            let most = (READINGS / self.agents.len().max(1)).max(64).min(rows.len());
            let most = most.min(capacity.steps - self.times.len());
            self.note_first_readings(block, rows.start..rows.start + most);
            let stage = rows.start..rows.start + most.min(self.schedule.left());
            if stage.len() < SHORTEST {
                stage.clone().for_each(|row| self.single(block, row, checked));
            } else {
                self.stage(&block.rows(stage.clone()), &mut cells, checked, stage.start);
            }
            self.admit_live(block, stage.clone(), &mut checked.channels);
            for fusion in &self.fusions {
                fusion.fuse(block, stage.clone(), checked, &mut self.workspace.fusing);
            }
            let voters = Voters { identities: &self.identities, links: &self.links };
            self.monitor.watch(block, stage.clone(), voters, checked);
            if self.schedule.left() == 0 {
                self.refit(&mut checked.episodes);
            } else if self.times.len() == capacity.steps {
                self.slide();
            }
            rows.start = stage.end;
        }
    }

    /// Notes the channels whose first reading comes before the next refit, which that may bring forward.
    fn note_first_readings(&mut self, block: &Block, rows: Range<usize>) {
        let unread = self.agents.iter().enumerate().filter(|(_, agent)| !agent.has_read);
        let first = |channel: usize| block.columns[channel][rows.clone()].iter().position(|v| v.is_finite());
        let mut firsts: Vec<_> = unread.filter_map(|(channel, _)| Some((first(channel)?, channel))).collect();
        firsts.sort_unstable();
        for (row, channel) in firsts {
            if row < self.schedule.left() {
                self.agents[channel].has_read = true;
                if self.identities[channel].testifies {
                    self.schedule.add_witness(row);
                }
            }
        }
    }

    /// Takes all of `block`, whose results begin at row `first` of `checked`.
    fn stage(&mut self, block: &Block, cells: &mut Vec<Cell>, checked: &mut Checked, first: usize) {
        let (rows, position) = (block.times.len(), self.position(first));
        let share = SHARE.div_ceil(rows);
        let agents = self.agents.par_iter().enumerate().with_min_len(share);
        let (inputs, raw_scores): (Vec<_>, Vec<_>) =
            agents.map(|(channel, agent)| agent.stage_input(block, channel)).unzip();
        let design = DesignMatrix::with_cycle(self.cyclic, &self.local_times(block.times), raw_scores);

        // An odd stride keeps the channels from competing for the same few cache lines.
        let stride = rows | 1;
        cells.resize(stride * inputs.len(), Cell::default());
        let columns = cells.par_chunks_mut(stride).zip(&self.agents).zip(&inputs).with_min_len(share);
        columns.for_each(|((cells, agent), input)| {
            let expected = agent.model.regression.predict(&design);
            for ((cell, &score), expected) in cells.iter_mut().zip(&input.scores).zip(expected) {
                *cell = Cell::new(score, expected);
            }
        });

        for (row, &time) in block.times.iter().enumerate() {
            // In a loop of their own, these scattered reads wait for memory together instead of in turn.
            for ((slot, cells), input) in
                self.workspace.slots.iter_mut().zip(cells.chunks(stride)).zip(&inputs)
            {
                (slot.reading, slot.own, slot.expected) =
                    (input.readings[row], cells[row].score, cells[row].expected);
            }
            self.step(time, &mut checked.episodes, |channel, cell| cells[channel * stride + row] = cell);
        }

        let columns =
            self.agents.par_iter_mut().zip(cells.par_chunks(stride)).zip(&inputs).zip(&block.columns);
        columns.zip(&mut checked.channels).with_min_len(share).for_each(
            |((((agent, cells), input), given), out)| {
                agent.record(&cells[..rows], &input.readings, given, out, position);
            },
        );
        self.retract();
    }

    /// The same for one `row`, to the bit, with nothing to allocate.
    fn single(&mut self, block: &Block, row: usize, checked: &mut Checked) {
        let (time, position, workspace) = (block.times[row], self.position(row), &mut self.workspace);
        for (channel, (agent, slot)) in self.agents.iter().zip(&mut workspace.slots).enumerate() {
            slot.reading = agent.reading(block, channel, row);
            slot.own = agent.model.profile.score(slot.reading);
            workspace.raw_scores[channel] = [agent.raw_score, if slot.own.is_nan() { 0.0 } else { slot.own }];
        }
        let daily = if self.cyclic { &daily_terms(self.calendar.local(time))[..] } else { &[1.0] };
        for (agent, slot) in self.agents.iter().zip(&mut workspace.slots) {
            slot.expected = agent.model.regression.predict_step(daily, &workspace.raw_scores);
        }

        let mut cells = std::mem::take(&mut workspace.cells);
        self.step(time, &mut checked.episodes, |channel, cell| cells[channel] = cell);
        let columns = self.agents.iter_mut().zip(&cells).zip(&self.workspace.slots).zip(&block.columns);
        for ((((agent, &cell), slot), given), out) in columns.zip(&mut checked.channels) {
            agent.record(&[cell], &[slot.reading], &given[row..=row], out, position);
        }
        self.workspace.cells = cells;
        self.retract();
    }

    /// Takes the step whose readings and expectations are in the slots, and gives each channel's cell to `keep`.
    #[inline(always)]
    fn step(&mut self, time: Time, episodes: &mut Vec<Episode>, mut keep: impl FnMut(usize, Cell)) {
        let now = Moment { time, step: self.schedule.steps() };
        self.screen(now, episodes);
        let Self { agents, dependents, identities, workspace, .. } = self;
        workspace.begin(agents, dependents);
        workspace.complete(agents, dependents, 0);
        let waiting = workspace.absent.len();
        workspace.withhold_jumps(agents, identities);
        workspace.complete(agents, dependents, waiting);

        let entry = self.times.len();
        for (channel, agent) in agents.iter_mut().enumerate() {
            let (cell, steps) = agent.conclude(&workspace.slots, channel, now, episodes);
            keep(channel, cell);
            if steps > 0 {
                workspace
                    .retractions
                    .push(Retraction { channel, entries: entry.saturating_sub(steps)..entry });
            }
        }
        self.excuse_orders(now);
        self.times.push(time);
        self.schedule.pass();
    }

    /// Readies the workspace for steps whose results begin at this `row`.
    fn position(&mut self, row: usize) -> Position {
        self.workspace.resize(&self.identities);
        Position { row, step: self.schedule.steps(), capacity: self.capacity() }
    }

    fn retract(&mut self) {
        for Retraction { channel, entries } in self.workspace.retractions.drain(..) {
            self.agents[channel].history.retract(entries);
        }
    }
}
