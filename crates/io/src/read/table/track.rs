//! One channel's readings, checked and then combined step by step.

use sensemble_core::{Channel, Time};
use sensemble_pipeline::{Aggregate, Statistic, decisions::Unfinished, remark::Remark};

use super::screen::Screen;
use crate::read::series::Censored;

/// A step is incomplete if more than this share of it has no readings in a row.
const LONGEST_HOLE: f64 = 0.25;
/// A gap of this many of a channel's own steps has lost a reading, and is not just jitter.
const LOST_READING: f64 = 1.5;

pub(super) struct Track {
    /// Its place in the series.
    pub column: usize,
    /// The place of the wind speed that tells its calms, if it is a vane.
    pub speed: Option<usize>,
    /// The usual distance between its readings, if several come in a step.
    pub own_step: Option<i64>,
    /// Whether they keep to that distance.
    pub is_regular: bool,
    pub statistic: Statistic,
    pub censored: Vec<(Time, Censored)>,
    /// The last step that it has combined, in this export or an earlier one.
    pub last: Unfinished,
    pub remarks: Vec<(Time, Remark)>,
    /// Whether some step has had several readings.
    pub has_combined: bool,
    aggregate: Aggregate,
    screen: Screen,
    /// The value in force at the end of the last stretch, if values hold.
    held: f64,
}

/// A series' rows within one step.
pub(super) struct Step<'a> {
    pub label: Time,
    pub length: i64,
    pub times: &'a [Time],
    pub values: &'a [f64],
    pub speeds: Option<&'a [f64]>,
}

impl Track {
    pub fn new(column: usize, channel: &Channel, is_held: bool) -> Self {
        // A value that holds is a state, whatever it is called.
        let statistic = Some(Statistic::of(&channel.kind)).filter(|&own| !is_held || own != Statistic::Sum);
        let statistic = statistic.unwrap_or(Statistic::Arithmetic);
        Self {
            column,
            speed: None,
            own_step: None,
            is_regular: false,
            statistic,
            censored: Vec::new(),
            last: Unfinished::default(),
            remarks: Vec::new(),
            has_combined: false,
            aggregate: Aggregate::new(statistic, channel),
            screen: Screen::new(channel),
            held: f64::NAN,
        }
    }

    /// Whether a lone reading in a step is that step's value, with nothing to remark.
    pub fn is_plain(&self) -> bool {
        self.own_step.is_none() && self.censored.is_empty()
    }

    /// The step's value. Given a `completeness`, it is of the readings as they are, or NaN with less than that share.
    pub fn combine(&mut self, step: &Step, completeness: Option<f64>) -> f64 {
        let (measured, censored) = self.collect(step);
        if let (0, Some(remark)) = (measured, censored) {
            self.remarks.push((step.label, remark));
        }
        if measured == 0 {
            return f64::NAN;
        }
        let Unfinished { times, values, .. } = &mut self.last;
        self.has_combined |= values.len() > 1;
        if let Some((own_step, share)) = self.own_step.zip(completeness) {
            if ((times.len() as i64 * own_step) as f64) < share * step.length as f64 {
                return f64::NAN;
            }
        } else if let Some(own_step) = self.own_step {
            let around = times[0] + step.length - times[times.len() - 1];
            let hole = times.windows(2).map(|pair| pair[1] - pair[0]).fold(around, i64::max) as f64;
            let mut allowed = LOST_READING * own_step as f64;
            // A total is short of every reading that it lacks.
            if !(self.statistic == Statistic::Sum && self.is_regular) {
                allowed = allowed.max(own_step as f64 + LONGEST_HOLE * step.length as f64);
            }
            if self.screen.drop_gross_errors(values) {
                self.remarks.push((step.label, Remark::Screened));
            } else if hole > allowed {
                self.remarks.push((step.label, Remark::Incomplete));
            }
        }
        self.aggregate.clear();
        values.iter().for_each(|&value| self.aggregate.add(value, 1.0));
        self.aggregate.value()
    }

    /// Puts the step's readings in `last`, after those that an earlier export had of it. Gives how many were
    /// measured, and a limit that others lay beyond.
    fn collect(&mut self, step: &Step) -> (usize, Option<Remark>) {
        let is_calm = |row: usize| step.speeds.is_some_and(|speeds| speeds[row] == 0.0);
        let has_wind = (0..step.times.len()).any(|row| !is_calm(row) && !step.values[row].is_nan());
        let Unfinished { step: label, times, values, .. } = &mut self.last;
        let (mut measured, mut beyond, mut has_begun) = (0, None, false);
        for (row, (&time, &reading)) in step.times.iter().zip(step.values).enumerate() {
            let mut value = reading;
            if reading.is_nan() {
                let Ok(at) = self.censored.binary_search_by_key(&time, |cell| cell.0) else { continue };
                // Leaving them out would bias the mean, so the customary substitutes stand in.
                (value, beyond) = match self.censored[at].1 {
                    Censored::Below(limit) => (limit.min(limit / 2.0), Some(Remark::Below(limit))),
                    Censored::Above(limit) => (limit, Some(Remark::Above(limit))),
                };
            }
            if !std::mem::replace(&mut has_begun, true) {
                measured =
                    if *label == step.label { times.partition_point(|&earlier| earlier < time) } else { 0 };
                times.truncate(measured);
                values.resize(measured, f64::NAN);
                *label = step.label;
            }
            // Exports that overlap give a reading twice, and it counts once.
            let same_stamp = times.iter().zip(&*values).rev().take_while(|pair| *pair.0 == time);
            if same_stamp.take(2).all(|pair| *pair.1 != value) {
                times.push(time);
                values.push(if has_wind && is_calm(row) { f64::NAN } else { value });
                measured += usize::from(!reading.is_nan());
            }
        }
        (measured, beyond)
    }

    /// Weighs each value by how long it was in force within each of the `steps`, which give their beginnings and ends.
    pub fn hold(
        &mut self,
        times: &[Time],
        values: &[f64],
        steps: impl Iterator<Item = (Time, Time)>,
    ) -> Vec<f64> {
        let mut changes = times.iter().zip(values).peekable();
        let combine = |(mut since, end): (Time, Time)| {
            self.aggregate.clear();
            while let Some((&time, &value)) = changes.next_if(|change| *change.0 < end) {
                self.has_combined |= time > since;
                self.aggregate.add(self.held, (time - since) as f64);
                (self.held, since) = (value, time);
            }
            self.aggregate.add(self.held, (end - since) as f64);
            self.aggregate.value()
        };
        steps.map(combine).collect()
    }
}
