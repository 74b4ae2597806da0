//! A channel's readings on their way into a stage, and its results on their way out.

use std::borrow::Cow;

use sensemble_core::kernels;

use super::{Agent, room::Room, table::Cell};
use crate::{
    Block,
    network::{
        CheckedChannel, Flag,
        estimate::{Estimate, Series, gaps},
    },
};

/// One channel's part of a stage.
pub(super) struct Part<'a> {
    /// NaN is missing. Where a twin can stand in, its reading is here.
    pub readings: Cow<'a, [f64]>,
    pub scores: Vec<f32>,
}

/// Where some steps begin: in the results, and in the network's life.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub row: usize,
    pub step: u64,
    pub room: Room,
}

impl Agent {
    /// The channel's reading, else a twin's, else NaN.
    #[inline(always)]
    pub(super) fn reading(&self, block: &Block, channel: usize, row: usize) -> f64 {
        let twins = self.model.twins.iter();
        let stand_ins = twins.map(|(twin, conversion)| conversion.apply(block.columns[*twin as usize][row]));
        let mut readings = std::iter::once(block.columns[channel][row]).chain(stand_ins);
        readings.find(|reading| reading.is_finite()).unwrap_or(f64::NAN)
    }

    /// The channel's part, and its scores as the others first hear them: zero where they are missing.
    pub(super) fn lay<'a>(&self, block: &Block<'a>, channel: usize) -> (Part<'a>, Series) {
        let given = block.columns[channel];
        let as_given = !given.iter().fold(false, |any, reading| any | reading.is_infinite())
            && (self.model.twins.is_empty() || gaps(given).next().is_none());
        let readings: Cow<[f64]> = if as_given {
            given.into()
        } else {
            (0..given.len()).map(|row| self.reading(block, channel, row)).collect()
        };
        let scores = self.model.profile.scores(&readings);
        let heard = kernels::map(&scores, |score| if score.is_nan() { 0.0 } else { score });
        (Part { readings, scores }, Series::following(self.heard, &heard))
    }

    /// Writes the results of played `cells`, and remembers them. `given` has the readings without any twin's.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        cells: &[Cell],
        readings: &[f64],
        given: &[f64],
        out: &mut CheckedChannel,
        place: Place,
    ) {
        let (profile, history) = (&self.model.profile, &mut self.history);
        if !profile.shape.is_linear() {
            return self.record_alone(readings, out, place.row);
        }
        if let [cell] = cells {
            profile.estimate(cell.expected, cell.score).write(out, place.row);
        } else {
            let (scores, reaches): (Vec<f32>, Vec<f32>) =
                cells.iter().map(|cell| (cell.expected, cell.score)).unzip();
            profile.write_estimates(&scores, &reaches, out, place.row);
        }
        out.flags[place.row..].iter_mut().zip(cells).for_each(|(flag, cell)| *flag = cell.flag);
        let start = history.values.len();
        history.values.extend_from_slice(readings);
        history.trust.extend(cells.iter().map(|cell| cell.trust));
        for (k, cell) in
            cells.iter().enumerate().filter(|(k, cell)| cell.trust == 0 || !given[*k].is_finite())
        {
            if cell.trust == 0 {
                history.values[start + k] = profile.reading(cell.expected);
                history.doubt(place.step + k as u64, readings[k], place.room);
            } else {
                // A twin stood in.
                Estimate { value: readings[k], below: 0.0, above: 0.0 }.write(out, place.row + k);
            }
            if !given[k].is_finite() {
                out.flags[place.row + k] = Flag::Missing;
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
