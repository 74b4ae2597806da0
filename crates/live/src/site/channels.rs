//! Which names become channels, and of what kind.

use sensemble::{
    Channel, Pipeline,
    core::{Description, Kind},
    io::read::parts::{self, Role},
    learn::{MOST_CLASSES, Task},
    pipeline::time::{Notation, Zone},
};

use super::{Counter, Sink, Site, sensor::Sensor};
use crate::{
    Result,
    decode::{Origin, Plan, Reading, Value},
    limits,
};

/// How often a name must be heard to become a channel, once half of the room is taken.
const PROBATION: u8 = 3;
const MOST_CANDIDATES: usize = 10_000;

impl Site {
    /// The reading's channel, which is added if it is new, and its value as a number.
    pub(super) fn identify(&mut self, reading: &Reading, origin: Origin) -> Result<(usize, f64), Counter> {
        let number = match &reading.value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => parts::lone_number(text),
        };
        let number = number.map(|number| if number.is_finite() { number } else { f64::NAN });
        let channel = match self.pipeline.position(&reading.name) {
            Some(channel) => channel,
            None => self.admit(reading, number, origin)?,
        };
        // A table's missing labels have been taken out already, so there `none` is a class like any other.
        let is_missing = number.is_some_and(f64::is_nan)
            && !(origin == Origin::Replay && matches!(reading.value, Value::Text(_)));
        let value = match (self.pipeline.channels()[channel].classes(), &reading.value) {
            (Some(_), _) if is_missing => Some(f64::NAN),
            (Some(_), Value::Text(text)) => Some(self.class(channel, text)?),
            (Some(_), Value::Number(number)) => Some(self.class(channel, &number.to_string())?),
            _ => number,
        };
        if value.is_none() && self.pipeline.is_target(&reading.name) && self.count_rarely(Counter::Malformed)
        {
            log::warn!(
                "A label of '{}' is text. To predict classes, start with --task classification",
                reading.name
            );
        }
        Ok((channel, value.ok_or(Counter::Aside)?))
    }

    fn admit(
        &mut self,
        Reading { name, role, unit, .. }: &Reading,
        number: Option<f64>,
        origin: Origin,
    ) -> Result<usize, Counter> {
        let is_sensor = matches!(role, Role::Reading | Role::Place) || self.keep.matches(name);
        let is_named = || {
            self.options.keep.contains(name)
                || self
                    .options
                    .learning
                    .inputs
                    .iter()
                    .any(|list| list.split(',').any(|input| input.trim() == name))
        };
        let kind = match number {
            _ if self.pipeline.is_target(name) => None,
            _ if !is_sensor || self.pipeline.ignores(name) => return Err(Counter::Aside),
            Some(number) if !number.is_nan() => None,
            // As in a file, text is a channel only if it is named in full.
            None if is_named() => Some(Kind::Classes(Vec::new())),
            _ => return Err(Counter::Aside),
        };
        if !self.has_room_for(name, origin) {
            return Err(Counter::Refused);
        }
        if std::mem::take(&mut self.is_familiar) {
            log::warn!("'{name}' is new to the state. If the state knows it by another name, give --rename");
        }
        let (unit, readings) = (unit.as_deref(), number.as_slice());
        let described = Description { name, source: None, unit, kind, readings };
        let mut channel = self.pipeline.decisions().declared.channel(described);
        // One reading cannot tell an amount from a total that is still zero, so only the user's table makes a sum.
        if channel.kind == Kind::Amount {
            channel.kind = Kind::Level;
        }
        Ok(self.add_channel(channel))
    }

    /// Names that are each heard once, such as topics with a message's id in them, can fill only half of the room.
    fn has_room_for(&mut self, name: &str, origin: Origin) -> bool {
        let learning = &self.options.learning;
        let memory = learning.memory() / if learning.targets.is_empty() { 1 } else { 2 };
        let (room, taken) = (memory / limits::MEMORY_PER_CHANNEL, self.intake.sensors.len());
        if self.pipeline.is_target(name) {
            return true;
        }
        if taken >= room || taken < room / 2 || origin == Origin::Replay {
            return taken < room;
        }
        let candidates = &mut self.intake.candidates;
        if candidates.len() >= MOST_CANDIDATES {
            candidates.clear();
        }
        self.changed = true;
        let heard = candidates.entry(name.into()).or_default();
        *heard += 1;
        *heard >= PROBATION && candidates.swap_remove(name).is_some()
    }

    fn add_channel(&mut self, channel: Channel) -> usize {
        self.changed = true;
        self.intake.sensors.push(Sensor::default());
        self.pipeline.add_channel(self.pipeline.decisions().declared.amended(channel), true)
    }

    /// The number of a channel's class, which is added if it is new and there is room.
    fn class(&mut self, channel: usize, name: &str) -> Result<f64, Counter> {
        let classes = self.pipeline.channels()[channel].classes().unwrap_or_default();
        if !classes.iter().any(|class| class == name) {
            if classes.len() >= MOST_CLASSES || name.len() > limits::NAME {
                return Err(Counter::Refused);
            }
            (self.changed, self.channels) = (true, [].into());
        }
        self.pipeline.class_number(channel, name).map_err(|_| Counter::Refused)
    }

    /// A target is predicted from the first step on, so that its first label finds a prediction, however late.
    pub(super) fn add_targets(&mut self) {
        while let Some(name) =
            self.options.learning.targets.iter().find(|name| self.pipeline.position(name).is_none()).cloned()
        {
            self.add_channel(Channel::named(&name, None));
        }
    }

    /// A replay's plan sets the step of a site that has none, and adds its channels in their order.
    pub(super) fn begin(
        &mut self,
        Plan { grid, notation, zone, classes, channels }: Plan,
        sink: Sink,
    ) -> Result<()> {
        let fits = |Channel { name, unit, source, .. }: &Channel| {
            (1..=limits::NAME).contains(&name.len())
                && source.len() <= limits::NAME
                && unit.as_ref().is_none_or(|unit| unit.len() <= limits::NAME)
        };
        if !grid.is_sound()
            || matches!(notation, Notation::Rows | Notation::Elapsed)
            || !channels.iter().all(fits)
            || zone.as_deref().is_some_and(|zone| Zone::named(zone).is_err())
        {
            self.counts.add(Counter::Malformed, 1);
            return Ok(());
        }
        if let Some(estimator) = &self.estimator {
            let is_taken = self.options.step.is_none_or(|step| step == grid.step);
            let grid =
                if is_taken { grid } else { estimator.grid(self.options.step, self.pipeline.calendar()) };
            if self.intake.sensors.is_empty() && classes.iter().any(|name| self.pipeline.is_target(name)) {
                self.options.learning.task.get_or_insert(Task::Classification);
                self.pipeline =
                    Pipeline::new(self.options.learning.clone(), self.pipeline.decisions().clone())?;
                self.pipeline.instruct(&self.options.notes, self.options.cleaning);
            }
            self.start(grid, Some(notation), zone, sink)?;
        }
        for mut channel in channels {
            let name = self.renames.get(&channel.name).unwrap_or(&channel.name);
            let name = self.pipeline.decisions().declared.name_of(name).to_owned();
            if self.pipeline.ignores(&name)
                || self.pipeline.position(&name).is_some()
                || !self.has_room_for(&name, Origin::Replay)
            {
                continue;
            }
            // Classes are added one by one, within the limits on their number and length.
            let classes =
                if let Kind::Classes(names) = &mut channel.kind { std::mem::take(names) } else { Vec::new() };
            let position = self.add_channel(Channel { name, ..channel });
            classes.iter().for_each(|class| _ = self.class(position, class));
        }
        Ok(())
    }
}
