//! A channel's readings on their way into a stage, and its results on their way out.

use std::borrow::Cow;

use sensemble_core::kernels;

use super::{Agent, history::Capacity, step::Cell};
use crate::{
    Block,
    network::{
        CheckedChannel, Flag,
        estimate::{NINETY_PERCENT, Series, gaps},
    },
};

/// One channel's part of a stage.
pub(super) struct StageInput<'a> {
    /// NaN is missing. Where a copy can stand in, its reading is here.
    pub readings: Cow<'a, [f64]>,
    pub scores: Vec<f32>,
}

/// Where some steps begin: in the results, and in the network's count of steps.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub row: usize,
    pub step: u64,
    pub capacity: Capacity,
}

impl Agent {
    /// The channel's reading, else a copy's, else NaN.
    #[inline(always)]
    pub(super) fn reading(&self, block: &Block, channel: usize, row: usize) -> f64 {
        let copies = self.model.copies.iter();
        let stand_ins = copies.map(|(copy, conversion)| conversion.apply(block.columns[*copy as usize][row]));
        let mut readings = std::iter::once(block.columns[channel][row]).chain(stand_ins);
        readings.find(|reading| reading.is_finite()).unwrap_or(f64::NAN)
    }

    /// The channel's input, and its raw scores for the regressions: zero where they are missing.
    pub(super) fn stage_input<'a>(&self, block: &Block<'a>, channel: usize) -> (StageInput<'a>, Series) {
        let given = block.columns[channel];
        let as_given = !given.iter().fold(false, |any, reading| any | reading.is_infinite())
            && (self.model.copies.is_empty() || gaps(given).next().is_none());
        let readings: Cow<[f64]> = if as_given {
            given.into()
        } else {
            (0..given.len()).map(|row| self.reading(block, channel, row)).collect()
        };
        let scores = self.model.profile.scores(&readings);
        let raw_score = kernels::map(&scores, |score| if score.is_nan() { 0.0 } else { score });
        (StageInput { readings, scores }, Series::following(self.raw_score, &raw_score))
    }

    /// Writes the results in `cells`, and remembers them. `given` has the readings without any copy's.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        cells: &[Cell],
        readings: &[f64],
        given: &[f64],
        out: &mut CheckedChannel,
        position: Position,
    ) {
        let (profile, history) = (&self.model.profile, &mut self.history);
        let marks = out.flags[position.row..].iter_mut().zip(&mut out.tests[position.row..]);
        marks.zip(cells).for_each(|((flag, test), cell)| (*flag, *test) = (cell.flag, cell.test));
        if !profile.shape.is_linear() {
            return self.record_random_walk(cells, readings, out, position.row);
        }
        if let [cell] = cells {
            profile.estimate(cell.expected, cell.score).write(out, position.row);
        } else {
            let (scores, half_widths): (Vec<f32>, Vec<f32>) =
                cells.iter().map(|cell| (cell.expected, cell.score)).unzip();
            profile.write_estimates(&scores, &half_widths, out, position.row);
        }
        let start = history.values.len();
        history.values.extend_from_slice(readings);
        history.trust.extend(cells.iter().map(|cell| cell.trust));
        for (k, cell) in
            cells.iter().enumerate().filter(|(k, cell)| cell.trust == 0 || !given[*k].is_finite())
        {
            if cell.trust == 0 {
                let widened = history.values[..start + k].last().and_then(|&last| profile.passed_by(last));
                if let Some(widened) = &widened {
                    widened.estimate(cell.expected, cell.score).write(out, position.row + k);
                }
                history.values[start + k] = widened.as_ref().unwrap_or(profile).reading(cell.expected);
                history.doubt(position.step + k as u64, readings[k], position.capacity);
            } else {
                // A copy stood in.
                let error = self
                    .model
                    .copies
                    .first()
                    .map_or(0.0, |copy| 1.0 - copy.1.correlation.powi(2))
                    .max(0.0)
                    .sqrt();
                profile
                    .estimate(profile.score(readings[k]), NINETY_PERCENT * error as f32)
                    .write(out, position.row + k);
            }
            if !given[k].is_finite() {
                (out.flags[position.row + k], out.tests[position.row + k]) = (Flag::Missing, None);
            }
        }
    }

    fn record_random_walk(
        &mut self,
        cells: &[Cell],
        readings: &[f64],
        out: &mut CheckedChannel,
        first: usize,
    ) {
        let shape = self.model.profile.shape;
        for ((row, &reading), cell) in (first..).zip(readings).zip(cells) {
            let reading = if cell.trust == 0 { f64::NAN } else { reading };
            self.walk.ahead(shape).write(out, row);
            self.walk.observe(shape, reading);
            self.history.values.push(reading);
            self.history.trust.push(cell.trust);
        }
    }
}
