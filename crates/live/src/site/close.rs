//! Puts readings on steps, and closed steps through the pipeline.

use sensemble::{
    Block, Clock, Time,
    core::Kind,
    engine::network::Episode,
    io::read::parts::Stamp,
    pipeline::{
        Decisions,
        time::{Grid, Notation, duration_text},
    },
};

use super::{
    Counter, Sink, Site, Step,
    steps::{Open, TimedReading, Timing, Windowing},
};
use crate::{Result, decode::Origin};

/// A longer silence of the whole network is jumped.
const LONGEST_SILENCE: i64 = 1000;

impl Site {
    fn windowing(&self) -> Option<Windowing> {
        let grid = self.pipeline()?.decisions().grid?;
        Some(Windowing {
            grid,
            lateness: self.options.lateness.unwrap_or(grid.step.clamp(2 * Clock::SECOND, 60 * Clock::SECOND)),
        })
    }

    /// Takes a reading that bore `stamp`, unless it is a repeat or too late.
    pub(super) fn take_reading(
        &mut self,
        mut reading: TimedReading,
        stamp: Option<Stamp>,
        origin: Origin,
        sink: Sink,
    ) -> Result<()> {
        let TimedReading { channel, time, value, timing, .. } = reading;
        let is_believed = timing != Timing::Arrival;
        let stamp = if is_believed { Some(time) } else { stamp.map(|stamp| stamp.local) };
        let sensor = &self.intake.sensors[channel];
        if stamp.is_some_and(|stamp| sensor.has_seen(stamp, value)) {
            self.counts.add(Counter::Duplicate, 1);
            return Ok(());
        }
        let step = self.windowing().map(|windowing| {
            windowing.grid.step_of(time, windowing.grid.slack_at(sensor.own_step), self.pipeline.calendar())
        });
        if let Some(step) = step.filter(|&step| Some(step) <= self.pipeline.last_time()) {
            self.take_late(reading, step);
            return Ok(());
        }
        if is_believed && sensor.is_beyond_recall(time) {
            self.count_late(channel);
            return Ok(());
        }
        self.changed = true;
        self.counts.add(Counter::Taken, 1);
        self.counts.add(Counter::Restamped, u64::from(stamp.is_some() && !is_believed));
        let typed = &self.pipeline.channels()[channel];
        // Stamped readings are taken as the same ones in a file would be, and a label is only ever for its own step.
        let may_hold = (!is_believed || origin == Origin::Cache) && !self.pipeline.is_target(&typed.name);
        let sensor = &mut self.intake.sensors[channel];
        if may_hold {
            sensor.note_change(time, value, origin == Origin::Cache);
        }
        let own_step = sensor.own_step;
        sensor.note(time, stamp, value);
        if timing != Timing::Ordered {
            reading.value = sensor.without_sentinel(value, typed.kind == Kind::Direction);
        }
        let Some(estimator) = &mut self.estimator else { return self.place(reading, own_step, sink) };
        estimator.add(reading);
        if self.options.step.is_some() || estimator.has_heard_enough() {
            let grid = estimator.grid(self.options.step, self.pipeline.calendar());
            self.start(grid, None, None, sink)?;
        }
        Ok(())
    }

    /// A closed step can still take the label that its prediction waits for.
    fn take_late(&mut self, TimedReading { channel, value, .. }: TimedReading, step: Time) {
        if self.pipeline.push_label(channel, step, value) {
            self.changed = true;
            self.counts.add(Counter::Taken, 1);
        } else {
            self.count_late(channel);
        }
    }

    fn count_late(&mut self, channel: usize) {
        self.intake.sensors[channel].late += 1;
        if self.count_rarely(Counter::Late) {
            let name = &self.pipeline.channels()[channel].name;
            log::warn!(
                "A reading of '{name}' came after its step had closed ({} so far). \
                 If it is no repeat, check its clock or raise --lateness",
                self.counts.get(Counter::Late)
            );
        }
    }

    /// Settles the step, and places the readings that were heard so far.
    pub(super) fn start(
        &mut self,
        grid: Grid,
        notation: Option<Notation>,
        found_zone: Option<String>,
        sink: Sink,
    ) -> Result<()> {
        self.pipeline.decide(Decisions {
            grid: Some(grid),
            notation,
            found_zone,
            ..self.pipeline.decisions().clone()
        })?;
        log::info!("The step is {}", duration_text(grid.step));
        self.changed = true;
        let mut readings = self.estimator.take().unwrap_or_default().readings;
        readings.sort_by_key(|reading| reading.time);
        readings
            .into_iter()
            .try_for_each(|reading| self.place(reading, self.intake.sensors[reading.channel].own_step, sink))
    }

    fn place(&mut self, reading: TimedReading, own_step: Option<i64>, sink: Sink) -> Result<()> {
        let windowing = self.windowing().expect("the site has started");
        let slack = windowing.grid.slack_at(own_step);
        let step = windowing.grid.step_of(reading.time, slack, self.pipeline.calendar());
        // Of the readings heard before the step was known, one can still miss its own.
        if Some(step) <= self.pipeline.last_time() {
            self.count_late(reading.channel);
            return Ok(());
        }
        self.intake.steps.add(step, slack, reading, &self.pipeline.channels()[reading.channel], windowing);
        self.close(windowing, sink)
    }

    /// Closes the steps that are due by `now`.
    pub(super) fn close_by(&mut self, now: Time, sink: Sink) -> Result<()> {
        if let Some(estimator) =
            self.estimator.as_ref().filter(|estimator| estimator.due().is_some_and(|due| due <= now))
        {
            self.start(estimator.grid(None, self.pipeline.calendar()), None, None, sink)?;
        }
        if !self.intake.steps.complete_by(now) {
            return Ok(());
        }
        self.changed = true;
        self.close(self.windowing().expect("the site has started"), sink)
    }

    fn close(&mut self, windowing: Windowing, sink: Sink) -> Result<()> {
        let Grid { step, keeps_stamps, longest_gap, .. } = windowing.grid;
        while let Some((time, open)) = self.intake.steps.pop_closed(self.intake.sensors.len(), windowing) {
            self.add_targets();
            let is_told = |last: &Time| time - last <= longest_gap.min(step * LONGEST_SILENCE);
            // A replay brings its table's own empty rows.
            if let Some(last) =
                self.pipeline.last_time().filter(|last| open.is_live() && !keeps_stamps && is_told(last))
            {
                let mut silent = windowing.grid.after(last, self.pipeline.calendar());
                while silent < time {
                    sink(self.judge(silent, &open.emptied())?);
                    silent = windowing.grid.after(silent, self.pipeline.calendar());
                }
            }
            sink(self.judge(time, &open)?);
            self.intake.sensors.iter_mut().for_each(|sensor| sensor.forget_before(time));
        }
        Ok(())
    }

    /// Steps go through the engine one at a time, so that no output depends on how messages were batched.
    fn judge(&mut self, time: Time, open: &Open) -> Result<Step> {
        let sensors = self.intake.sensors.iter_mut().enumerate();
        let readings =
            Vec::from_iter(sensors.map(|(channel, sensor)| sensor.reading_at(time, open.heard(channel))));
        let block = Block { times: &[time], columns: readings.chunks(1).collect() };
        let outcome = self.pipeline.push(&block)?;
        let (engine, decisions) = (self.pipeline.engine(), self.pipeline.decisions());
        if self.channels.len() != readings.len() {
            self.channels = engine.channels().into();
        }
        // A state's times may have no zone, but a live reading's has one.
        let notation = decisions.notation.filter(|&notation| notation != Notation::Local || !open.is_live());
        let notation = notation.unwrap_or(Notation::Zoned { offset: 0 });
        let open = self.pipeline.open_episodes();
        let before = std::mem::replace(&mut self.open, open.clone());
        let is_new = |episode: &Episode| {
            let same = before.binary_search_by_key(&episode.channel, |earlier| earlier.channel);
            !same.is_ok_and(|at| before[at].detected == episode.detected)
        };
        Ok(Step {
            time,
            stamp: notation.text(time),
            notation,
            channels: self.channels.clone(),
            targets: engine.target_channels(),
            readings,
            review: self.pipeline.review().clone(),
            outcome,
            revealed: (0..open.len()).filter(|&at| is_new(&open[at])).collect(),
            open,
            open_upset: engine.network().open_upset().cloned(),
        })
    }
}
