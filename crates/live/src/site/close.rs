//! Puts readings on steps, and closed steps through the engine.

use sensemble::{
    Block, Clock, Time,
    engine::network::Episode,
    io::read::{
        Kind, Notation, duration_text,
        parts::{Grid, Stamp},
    },
    run::Model,
};

use super::{
    Fate, SECOND, Sink, Site, Step,
    steps::{Open, Rules, Timed, Timing},
};
use crate::{Result, decode::Origin};

/// A longer silence of the whole network is jumped.
const LONGEST_SILENCE: i64 = 1000;

impl Site {
    fn rules(&self) -> Option<Rules> {
        let grid = self.model.as_ref()?.decisions.grid?;
        Some(Rules {
            grid,
            lateness: self.options.lateness.unwrap_or(grid.step.clamp(2 * SECOND, 60 * SECOND)),
        })
    }

    fn last_time(&self) -> Option<Time> {
        self.model.as_ref()?.engine.last_time()
    }

    /// Takes a reading that bore `stamp`, unless it is a repeat or too late.
    pub(super) fn take_reading(
        &mut self,
        mut reading: Timed,
        stamp: Option<Stamp>,
        origin: Origin,
        sink: Sink,
    ) -> Result<()> {
        let Timed { channel, time, value, timing, .. } = reading;
        let is_believed = timing != Timing::Arrival;
        let stamp = if is_believed { Some(time) } else { stamp.map(|stamp| stamp.local) };
        let lane = &self.intake.lanes[channel];
        if stamp.is_some_and(|stamp| lane.has_seen(stamp, value)) {
            self.counts.add(Fate::Duplicate, 1);
            return Ok(());
        }
        let step = self.rules().map(|rules| rules.grid.step_of(time, rules.grid.slack_at(lane.own_step)));
        if let Some(step) = step.filter(|&step| Some(step) <= self.last_time()) {
            self.take_late(reading, step);
            return Ok(());
        }
        if is_believed && lane.is_beyond_recall(time) {
            self.count_late(channel);
            return Ok(());
        }
        self.changed = true;
        self.counts.add(Fate::Taken, 1);
        self.counts.add(Fate::Restamped, u64::from(stamp.is_some() && !is_believed));
        // Stamped readings are taken as the same ones in a file would be, and a label is only ever for its own step.
        let may_hold = (!is_believed || origin == Origin::Cache) && !self.is_target_channel(channel);
        let lane = &mut self.intake.lanes[channel];
        if may_hold {
            lane.note_habit(time, value, origin == Origin::Cache);
        }
        let own_step = lane.own_step;
        lane.note(time, stamp, value);
        if timing != Timing::Ordered {
            reading.value = lane.without_sentinel(value);
        }
        if self.model.is_some() {
            return self.place(reading, own_step, sink);
        }
        self.listening.add(reading);
        if self.options.step.is_some() || self.listening.has_heard_enough() {
            self.start(self.listening.grid(self.options.step), None, sink)?;
        }
        Ok(())
    }

    fn is_target_channel(&self, channel: usize) -> bool {
        self.intake.lanes.get_index(channel).is_some_and(|(name, _)| self.is_target(name))
    }

    /// A closed step can still take the label that its prediction waits for.
    fn take_late(&mut self, Timed { channel, value, .. }: Timed, step: Time) {
        if self.model.as_mut().is_some_and(|model| model.engine.late_label(channel, step, value)) {
            self.changed = true;
            self.counts.add(Fate::Taken, 1);
        } else {
            self.count_late(channel);
        }
    }

    fn count_late(&mut self, channel: usize) {
        self.intake.lanes[channel].late += 1;
        if self.count_rarely(Fate::Late) {
            let (name, _) = self.intake.lanes.get_index(channel).expect("a reading has a lane");
            log::warn!(
                "A reading of '{name}' came after its step had closed ({} so far). \
                 If it is no repeat, check its clock or raise --lateness",
                self.counts.get(Fate::Late)
            );
        }
    }

    /// Makes the model, and gives it the readings that were heard so far.
    pub(super) fn start(&mut self, grid: Grid, notation: Option<Notation>, sink: Sink) -> Result<()> {
        let mut model = Model::start(&self.options.learning, Clock::Micros { step: grid.step })?;
        (model.decisions.grid, model.decisions.notation) = (Some(grid), notation);
        model.decisions.time_zone.clone_from(&self.options.time_zone);
        for (name, lane) in &self.intake.lanes {
            let channel = model.add_channel(name, lane.unit.as_deref(), &lane.kind);
            if let Kind::Classes(classes) = &lane.kind {
                model.engine.name_classes(channel, classes);
            }
        }
        log::info!("The step is {}", duration_text(grid.step));
        (self.model, self.changed) = (Some(model), true);
        let mut readings = std::mem::take(&mut self.listening).readings;
        readings.sort_by_key(|reading| reading.time);
        readings
            .into_iter()
            .try_for_each(|reading| self.place(reading, self.intake.lanes[reading.channel].own_step, sink))
    }

    fn place(&mut self, reading: Timed, own_step: Option<i64>, sink: Sink) -> Result<()> {
        let rules = self.rules().expect("the site has started");
        let slack = rules.grid.slack_at(own_step);
        let step = rules.grid.step_of(reading.time, slack);
        // Of the readings heard before the step was known, one can still miss its own.
        if Some(step) <= self.last_time() {
            self.count_late(reading.channel);
            return Ok(());
        }
        self.intake.steps.add(step, slack, reading, &self.intake.lanes[reading.channel].kind, rules);
        self.close(rules, sink)
    }

    /// Closes the steps that are due by `now`.
    pub(super) fn close_by(&mut self, now: Time, sink: Sink) -> Result<()> {
        if self.listening.due().is_some_and(|due| due <= now) {
            self.start(self.listening.grid(None), None, sink)?;
        }
        if !self.intake.steps.complete_by(now) {
            return Ok(());
        }
        self.changed = true;
        self.close(self.rules().expect("the site has started"), sink)
    }

    fn close(&mut self, rules: Rules, sink: Sink) -> Result<()> {
        let Grid { step, keeps_stamps, longest_gap, .. } = rules.grid;
        while let Some((time, open)) = self.intake.steps.pop_closed(self.intake.lanes.len(), rules) {
            self.add_targets();
            let is_told = |last: &Time| time - last <= longest_gap.min(step * LONGEST_SILENCE);
            // A replay brings its table's own empty rows.
            if let Some(last) =
                self.last_time().filter(|last| open.is_live() && !keeps_stamps && is_told(last))
            {
                for silent in (last + step..time).step_by(step as usize) {
                    sink(self.judge(silent, &open.emptied())?);
                }
            }
            sink(self.judge(time, &open)?);
            self.intake.lanes.values_mut().for_each(|lane| lane.forget_before(time));
        }
        Ok(())
    }

    /// Steps go through the engine one at a time, so that no output depends on how messages were batched.
    fn judge(&mut self, time: Time, open: &Open) -> Result<Step> {
        let lanes = self.intake.lanes.values_mut().enumerate();
        let readings =
            Vec::from_iter(lanes.map(|(channel, lane)| lane.reading_at(time, open.heard(channel))));
        let Model { engine, decisions, .. } = self.model.as_mut().expect("the site has started");
        let block = Block { times: &[time], columns: readings.chunks(1).collect() };
        let outcome = engine.advance(&block).map_err(sensemble::Error::from)?;
        if self.channels.len() != readings.len() {
            self.channels = engine.channels().into();
        }
        // A state's times may have no zone, but a live reading's has one.
        let notation = decisions.notation.filter(|&notation| notation != Notation::Local || !open.is_live());
        let notation = notation.unwrap_or(Notation::Zoned { offset: 0 });
        let open = engine.network().open_episodes();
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
            targets: engine.targets().iter().map(|target| target.channel()).collect(),
            readings,
            outcome,
            revealed: (0..open.len()).filter(|&at| is_new(&open[at])).collect(),
            open,
        })
    }
}
