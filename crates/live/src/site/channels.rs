//! Which names become channels, and of what kind.

use sensemble::{
    io::read::{
        Kind, Notation,
        parts::{self, Role},
    },
    learn::{MOST_CLASSES, Task},
};

use super::{Fate, Sink, Site, lane::Lane};
use crate::{
    Result,
    decode::{Origin, Plan, Reading, Value},
    limits,
};

/// How often a name must be heard to become a channel, once half of the room is taken.
const PROBATION: u8 = 3;
const MOST_STRANGERS: usize = 10_000;

impl Site {
    /// The reading's channel, which is added if it is new, and its value as a number.
    pub(super) fn identify(&mut self, reading: &Reading, origin: Origin) -> Result<(usize, f64), Fate> {
        let number = match &reading.value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => parts::lone_number(text),
        };
        let number = number.map(|number| if number.is_finite() { number } else { f64::NAN });
        let channel = match self.intake.lanes.get_index_of(&reading.name) {
            Some(channel) => channel,
            None => self.admit(reading, number, origin)?,
        };
        // A table's missing labels have been taken out already, so there `none` is a class like any other.
        let is_missing = number.is_some_and(f64::is_nan)
            && !(origin == Origin::Replay && matches!(reading.value, Value::Text(_)));
        let value = match (&self.intake.lanes[channel].kind, &reading.value) {
            (Kind::Classes(_), _) if is_missing => Some(f64::NAN),
            (Kind::Classes(_), Value::Text(text)) => Some(self.class(channel, text)?),
            (Kind::Classes(_), Value::Number(number)) => Some(self.class(channel, &number.to_string())?),
            _ => number,
        };
        if value.is_none() && self.is_target(&reading.name) && self.count_rarely(Fate::Malformed) {
            log::warn!(
                "A label of '{}' is text. To predict classes, start with --task classification",
                reading.name
            );
        }
        Ok((channel, value.ok_or(Fate::Aside)?))
    }

    pub(super) fn is_target(&self, name: &str) -> bool {
        self.options.learning.targets.iter().any(|target| target == name)
    }

    fn admit(
        &mut self,
        Reading { name, role, unit, .. }: &Reading,
        number: Option<f64>,
        origin: Origin,
    ) -> Result<usize, Fate> {
        let is_sensor =
            matches!(role, Role::Reading | Role::Direction | Role::Place) || self.keep.matches(name);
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
            _ if self.is_target(name) => Kind::Number,
            _ if !is_sensor || self.ignore.matches(name) => return Err(Fate::Aside),
            Some(number) if number.is_nan() => return Err(Fate::Aside),
            Some(_) if *role == Role::Direction => Kind::Direction,
            Some(_) => Kind::Number,
            // As in a file, text is a channel only if it is named in full.
            None if is_named() => Kind::Classes(Vec::new()),
            None => return Err(Fate::Aside),
        };
        if !self.has_room_for(name, origin) {
            return Err(Fate::Refused);
        }
        if std::mem::take(&mut self.is_familiar) {
            log::warn!("'{name}' is new to the state. If the state knows it by another name, give --rename");
        }
        Ok(self.add_lane(name, kind, unit.clone().or_else(|| parts::unit_in_name(name))))
    }

    /// Names that are each heard once, such as topics with a message's id in them, can fill only half of the room.
    fn has_room_for(&mut self, name: &str, origin: Origin) -> bool {
        let learning = &self.options.learning;
        let memory = learning.memory() / if learning.targets.is_empty() { 1 } else { 2 };
        let (room, taken) = (memory / limits::MEMORY_PER_CHANNEL, self.intake.lanes.len());
        if self.is_target(name) {
            return true;
        }
        if taken >= room || taken < room / 2 || origin == Origin::Replay {
            return taken < room;
        }
        let strangers = &mut self.intake.strangers;
        if strangers.len() >= MOST_STRANGERS {
            strangers.clear();
        }
        self.changed = true;
        let heard = strangers.entry(name.into()).or_default();
        *heard += 1;
        *heard >= PROBATION && strangers.swap_remove(name).is_some()
    }

    pub(super) fn add_lane(&mut self, name: &str, kind: Kind, unit: Option<String>) -> usize {
        let (kind, classes) =
            match (kind, self.is_target(name).then_some(self.options.learning.task.unwrap_or_default())) {
                (Kind::Classes(_), Some(Task::Regression)) => (Kind::Number, Vec::new()),
                (Kind::Classes(classes), _) => (Kind::Classes(Vec::new()), classes),
                (_, Some(Task::Classification)) => (Kind::Classes(Vec::new()), Vec::new()),
                (kind, _) => (kind, Vec::new()),
            };
        self.changed = true;
        if let Some(model) = &mut self.model {
            model.add_channel(name, unit.as_deref(), &kind);
        }
        let (channel, _) = self.intake.lanes.insert_full(name.into(), Lane::new(kind, unit));
        classes.iter().for_each(|class| _ = self.class(channel, class));
        channel
    }

    /// The number of a channel's class, which is added if it is new.
    fn class(&mut self, channel: usize, name: &str) -> Result<f64, Fate> {
        let Kind::Classes(classes) = &mut self.intake.lanes[channel].kind else { return Err(Fate::Aside) };
        if let Some(number) = classes.iter().position(|class| class == name) {
            return Ok(number as f64);
        }
        if classes.len() >= MOST_CLASSES || name.len() > limits::NAME {
            return Err(Fate::Refused);
        }
        classes.push(name.into());
        if let Some(model) = &mut self.model {
            model.engine.name_classes(channel, classes);
        }
        (self.changed, self.channels) = (true, [].into());
        Ok((classes.len() - 1) as f64)
    }

    /// A target is predicted from the first step on, so that its first label finds a prediction, however late.
    pub(super) fn add_targets(&mut self) {
        while let Some(name) =
            self.options.learning.targets.iter().find(|name| !self.intake.lanes.contains_key(*name)).cloned()
        {
            self.add_lane(&name, Kind::Number, parts::unit_in_name(&name));
        }
    }

    /// A replay's plan sets the step of a site that has none, and adds its channels in their order.
    pub(super) fn begin(
        &mut self,
        Plan { grid, notation, classes, channels }: Plan,
        sink: Sink,
    ) -> Result<()> {
        let fits = |(name, unit, _): &(String, Option<String>, _)| {
            (1..=limits::NAME).contains(&name.len())
                && unit.as_ref().is_none_or(|unit| unit.len() <= limits::NAME)
        };
        if !grid.is_sound()
            || matches!(notation, Notation::Rows | Notation::Elapsed)
            || !channels.iter().all(fits)
        {
            self.counts.add(Fate::Malformed, 1);
            return Ok(());
        }
        if self.model.is_none() {
            if self.intake.lanes.is_empty() && classes.iter().any(|name| self.is_target(name)) {
                self.options.learning.task.get_or_insert(Task::Classification);
            }
            let is_taken = self.options.step.is_none_or(|step| step == grid.step);
            self.start(
                if is_taken { grid } else { self.listening.grid(self.options.step) },
                Some(notation),
                sink,
            )?;
        }
        for (name, unit, kind) in channels {
            let name = self.renames.get(&name).cloned().unwrap_or(name);
            let is_wanted = self.is_target(&name) || !self.ignore.matches(&name);
            if is_wanted && !self.intake.lanes.contains_key(&name) && self.has_room_for(&name, Origin::Replay)
            {
                self.add_lane(&name, kind, unit);
            }
        }
        Ok(())
    }
}
