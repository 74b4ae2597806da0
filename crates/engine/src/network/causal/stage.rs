//! Takes the network through consecutive steps, a stage at a time.

use std::{borrow::Cow, ops::Range};

use rayon::prelude::*;

use super::{
    Agent,
    step::{Cell, Retraction, Table},
};
use crate::{
    Block,
    network::{
        Checked, CheckedChannel, Flag, Network,
        estimate::{Series, Sheet, gaps},
        kernels,
    },
};

/// About how many readings make a stage: few enough to stay in the cache.
const READINGS: usize = 65_536;
/// And how many are worth handing to another thread.
const SHARE: usize = 16_384;

/// One channel's part of a stage.
pub(super) struct Part<'a> {
    /// NaN is missing. Where a twin can stand in, its reading is here.
    pub readings: Cow<'a, [f64]>,
    scores: Vec<f32>,
}

impl Network {
    /// Takes the `rows` of `block`, which have no jump in time, and writes the same rows of `checked`.
    pub(in crate::network) fn take(&mut self, block: &Block, mut rows: Range<usize>, checked: &mut Checked) {
        let mut table = Table::default();
        while !rows.is_empty() {
            let most = (READINGS / self.agents.len().max(1)).max(64).min(rows.len());
            self.note_births(block, rows.start..rows.start + most);
            let stage = rows.start..rows.start + most.min(self.schedule.left());
            self.stage(&block.rows(stage.clone()), &mut table, checked, stage.start);
            self.fuse_rows(block, stage.clone(), checked);
            self.times.extend(&block.times[stage.clone()]);
            self.schedule.pass(stage.len());
            if self.schedule.left() == 0 {
                self.refit(&mut checked.episodes);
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

    fn stage(&mut self, block: &Block, table: &mut Table, checked: &mut Checked, first: usize) {
        let share = SHARE.div_ceil(block.times.len());
        let agents = self.agents.par_iter().enumerate().with_min_len(share);
        let (parts, heard): (Vec<_>, Vec<_>) =
            agents.map(|(channel, agent)| agent.lay(block, channel)).unzip();
        let sheet = Sheet::with_cycle(self.cyclic, block.times, heard);

        let rows = block.times.len();
        // An odd stride keeps the channels from competing for the same few cache lines.
        let stride = rows | 1;
        table.cells.resize(stride * parts.len(), Cell::default());
        let lanes = table.cells.par_chunks_mut(stride).zip(&self.agents).zip(&parts).with_min_len(share);
        lanes.for_each(|((cells, agent), part)| {
            let expected = agent.model.regression.predict(&sheet);
            for ((cell, &score), expected) in cells.iter_mut().zip(&part.scores).zip(expected) {
                *cell = Cell::laid(score, expected);
            }
        });
        let step = self.schedule.steps();
        let retractions = self.play(table, stride, block.times, &parts, &mut checked.episodes);

        let lanes =
            self.agents.par_iter_mut().zip(table.cells.par_chunks(stride)).zip(&parts).zip(&block.columns);
        lanes.zip(&mut checked.channels).with_min_len(share).for_each(
            |((((agent, cells), part), given), out)| {
                if agent.model.profile.shape.is_linear() {
                    agent.record(&cells[..rows], part, given, out, (first, step));
                } else {
                    agent.record_alone(&part.readings, out, first);
                }
            },
        );
        for Retraction { channel, row, steps } in retractions {
            self.agents[channel].history.retract(steps, self.times.len() + row);
        }
    }
}

impl Agent {
    /// The channel's part, and its scores as the others first hear them: zero where they are missing.
    fn lay<'a>(&self, block: &Block<'a>, channel: usize) -> (Part<'a>, Series) {
        let mut readings = Cow::Borrowed(block.columns[channel]);
        if readings.iter().fold(false, |any, reading| any | reading.is_infinite()) {
            readings.to_mut().iter_mut().filter(|reading| reading.is_infinite()).for_each(|r| *r = f64::NAN);
        }
        for (twin, conversion) in &self.model.twins {
            for row in gaps(&readings).flatten().collect::<Vec<_>>() {
                let reading = conversion.apply(block.columns[*twin as usize][row]);
                readings.to_mut()[row] = if reading.is_finite() { reading } else { f64::NAN };
            }
        }
        let scores = self.model.profile.scores(&readings);
        let heard = kernels::map(&scores, |score| if score.is_nan() { 0.0 } else { score });
        (Part { readings, scores }, Series::following(self.heard, &heard))
    }

    /// Writes the results of played `cells`, and remembers them. They begin at this row of `out` and this step.
    fn record(
        &mut self,
        cells: &[Cell],
        part: &Part,
        given: &[f64],
        out: &mut CheckedChannel,
        (first, step): (usize, u64),
    ) {
        let (scores, reaches): (Vec<f32>, Vec<f32>) =
            cells.iter().map(|cell| (cell.expected, cell.score)).unzip();
        self.model.profile.write_estimates(&scores, &reaches, out, first);
        out.flags[first..].iter_mut().zip(cells).for_each(|(flag, cell)| *flag = cell.flag);
        let start = self.history.values.len();
        self.history.values.extend_from_slice(&part.readings);
        self.history.trust.extend(cells.iter().map(|cell| cell.trust));
        for (row, cell) in
            cells.iter().enumerate().filter(|(row, cell)| cell.trust == 0 || !given[*row].is_finite())
        {
            if cell.trust == 0 {
                self.history.values[start + row] = self.model.profile.reading(cell.expected);
                let reading = part.readings[row];
                self.history.doubted.extend(Some((step + row as u64, reading)).filter(|_| !reading.is_nan()));
            } else {
                // A twin stood in.
                (out.estimates[first + row], out.below[first + row], out.above[first + row]) =
                    (part.readings[row], 0.0, 0.0);
            }
            if !given[row].is_finite() {
                out.flags[first + row] = Flag::Missing;
            }
        }
    }

    fn record_alone(&mut self, readings: &[f64], out: &mut CheckedChannel, first: usize) {
        let shape = self.model.profile.shape;
        for (row, &reading) in (first..).zip(readings) {
            self.solo.ahead(shape).write(out, row);
            self.solo.observe(shape, reading);
            out.flags[row] = if reading.is_nan() { Flag::Missing } else { Flag::NotJudged };
        }
        self.history.values.extend_from_slice(readings);
        self.history.trust.extend(readings.iter().map(|reading| if reading.is_nan() { 0 } else { u8::MAX }));
    }
}
