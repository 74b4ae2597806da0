//! Takes the network through consecutive steps: a stage at a time, or singly where they are few.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    record::Place,
    table::{Cell, Retraction},
};
use crate::{
    Block,
    network::{
        Checked, Network,
        estimate::{Sheet, daily_terms},
    },
};

/// About how many readings make a stage: few enough to stay in the cache.
const READINGS: usize = 65_536;
/// And how many are worth handing to another thread.
const SHARE: usize = 16_384;
/// Fewer steps than this are not worth laying out.
const SHORTEST: usize = 8;

impl Network {
    /// Takes the `rows` of `block`, which have no jump in time, and writes the same rows of `checked`.
    pub(in crate::network) fn take(&mut self, block: &Block, mut rows: Range<usize>, checked: &mut Checked) {
        let (mut cells, room) = (Vec::new(), self.room());
        while !rows.is_empty() {
            let most = (READINGS / self.agents.len().max(1)).max(64).min(rows.len());
            let most = most.min(room.steps - self.times.len());
            self.note_births(block, rows.start..rows.start + most);
            let stage = rows.start..rows.start + most.min(self.schedule.left());
            if stage.len() < SHORTEST {
                stage.clone().for_each(|row| self.single(block, row, checked));
            } else {
                self.stage(&block.rows(stage.clone()), &mut cells, checked, stage.start);
            }
            for pool in &self.pools {
                pool.fuse(block, stage.clone(), checked, &mut self.table.voices);
            }
            if self.schedule.left() == 0 {
                self.refit(&mut checked.episodes);
            } else if self.times.len() == room.steps {
                self.slide();
            }
            rows.start = stage.end;
        }
    }

    /// Notes the channels whose first reading comes before the next refit, which that may bring forward.
    fn note_births(&mut self, block: &Block, rows: Range<usize>) {
        let unborn = self.agents.iter().enumerate().filter(|(_, agent)| !agent.born);
        let first = |channel: usize| block.columns[channel][rows.clone()].iter().position(|v| v.is_finite());
        let mut births: Vec<_> = unborn.filter_map(|(channel, _)| Some((first(channel)?, channel))).collect();
        births.sort_unstable();
        for (row, channel) in births {
            if row < self.schedule.left() {
                self.agents[channel].born = true;
                if self.identities[channel].testifies {
                    self.schedule.welcome(row);
                }
            }
        }
    }

    /// Takes all of `block`, whose results begin at row `first` of `checked`.
    fn stage(&mut self, block: &Block, cells: &mut Vec<Cell>, checked: &mut Checked, first: usize) {
        let (rows, place) = (block.times.len(), self.place(first));
        let share = SHARE.div_ceil(rows);
        let agents = self.agents.par_iter().enumerate().with_min_len(share);
        let (parts, heard): (Vec<_>, Vec<_>) =
            agents.map(|(channel, agent)| agent.lay(block, channel)).unzip();
        let sheet = Sheet::with_cycle(self.cyclic, block.times, heard);

        // An odd stride keeps the channels from competing for the same few cache lines.
        let stride = rows | 1;
        cells.resize(stride * parts.len(), Cell::default());
        let lanes = cells.par_chunks_mut(stride).zip(&self.agents).zip(&parts).with_min_len(share);
        lanes.for_each(|((cells, agent), part)| {
            let expected = agent.model.regression.predict(&sheet);
            for ((cell, &score), expected) in cells.iter_mut().zip(&part.scores).zip(expected) {
                *cell = Cell::laid(score, expected);
            }
        });

        for (row, &time) in block.times.iter().enumerate() {
            // In a loop of their own, these scattered reads wait for memory together instead of in turn.
            for ((seat, cells), part) in self.table.seats.iter_mut().zip(cells.chunks(stride)).zip(&parts) {
                (seat.reading, seat.own, seat.expected) =
                    (part.readings[row], cells[row].score, cells[row].expected);
            }
            self.play(time, &mut checked.episodes, |channel, cell| cells[channel * stride + row] = cell);
        }

        let lanes = self.agents.par_iter_mut().zip(cells.par_chunks(stride)).zip(&parts).zip(&block.columns);
        lanes.zip(&mut checked.channels).with_min_len(share).for_each(
            |((((agent, cells), part), given), out)| {
                agent.record(&cells[..rows], &part.readings, given, out, place);
            },
        );
        self.retract();
    }

    /// The same for one `row`, to the bit, with nothing to allocate.
    fn single(&mut self, block: &Block, row: usize, checked: &mut Checked) {
        let (time, place, table) = (block.times[row], self.place(row), &mut self.table);
        for (channel, (agent, seat)) in self.agents.iter().zip(&mut table.seats).enumerate() {
            seat.reading = agent.reading(block, channel, row);
            seat.own = agent.model.profile.score(seat.reading);
            table.heard[channel] = [agent.heard, if seat.own.is_nan() { 0.0 } else { seat.own }];
        }
        let daily = if self.cyclic { &daily_terms(time)[..] } else { &[1.0] };
        for (agent, seat) in self.agents.iter().zip(&mut table.seats) {
            seat.expected = agent.model.regression.predict_step(daily, &table.heard);
        }

        let mut cells = std::mem::take(&mut table.cells);
        self.play(time, &mut checked.episodes, |channel, cell| cells[channel] = cell);
        let lanes = self.agents.iter_mut().zip(&cells).zip(&self.table.seats).zip(&block.columns);
        for ((((agent, &cell), seat), given), out) in lanes.zip(&mut checked.channels) {
            agent.record(&[cell], &[seat.reading], &given[row..=row], out, place);
        }
        self.table.cells = cells;
        self.retract();
    }

    /// Readies the table for steps whose results begin at this `row`.
    fn place(&mut self, row: usize) -> Place {
        self.table.resize(self.agents.len());
        Place { row, step: self.schedule.steps(), room: self.room() }
    }

    fn retract(&mut self) {
        for Retraction { channel, entries } in self.table.retractions.drain(..) {
            self.agents[channel].history.retract(entries);
        }
    }
}
