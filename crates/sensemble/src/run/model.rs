//! The engine, and how a table's columns reach it.

use std::collections::HashMap;

use sensemble_engine::{Block, Clock, Engine, Settings, TargetSettings, Time, network};
use sensemble_io::read::{Channel, Decisions, Kind, Table, duration_text};
use sensemble_learn::{MOST_CLASSES, Task};
use serde::{Deserialize, Serialize};

use super::{
    Learning,
    overlap::Fingerprint,
    select::{Globs, require_matches, unknown},
};
use crate::Error;

/// All that a state file holds.
#[derive(Serialize, Deserialize)]
pub struct Model {
    /// The options that it was made with.
    pub learning: Learning,
    /// How its input is read.
    pub decisions: Decisions,
    /// The last table read, if it had no time column.
    pub(super) last_table: Option<Fingerprint>,
    /// What it has learned.
    pub engine: Engine,
    /// What `serve` has taken in and not yet learned, in its own encoding. A run leaves it as it is.
    #[serde(with = "sensemble_learn::packed")]
    pub intake: Vec<u8>,
}

impl Model {
    /// The kind of state file that holds one.
    pub const KIND: &str = "run";

    /// A model for `table` that has learned nothing yet.
    pub(super) fn new(learning: &Learning, table: &Table) -> Result<Self, Error> {
        let names: Vec<_> = table.channels.iter().map(|channel| channel.name.as_str()).collect();
        if let Some(name) = learning.targets.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(unknown("--target", name, &names));
        }
        require_matches("--inputs", &learning.inputs, &names)?;
        require_matches("--ignore", &learning.ignore, &names)?;
        let holds_text = |channel: &Channel| {
            learning.targets.contains(&channel.name) && matches!(channel.kind, Kind::Classes(_))
        };
        let task = learning.task.or(table.channels.iter().any(holds_text).then_some(Task::Classification));
        Self::start(&Learning { task, ..learning.clone() }, table.clock)
    }

    /// A model with no channels yet.
    pub fn start(learning: &Learning, clock: Clock) -> Result<Self, Error> {
        let delay = learning.delay(clock)?;
        let mut targets: Vec<TargetSettings> = Vec::new();
        for name in &learning.targets {
            if targets.iter().all(|target| target.channel != *name) {
                targets.push(TargetSettings { channel: name.clone(), delay });
            }
        }
        let for_targets = [
            ("--task", learning.task.is_some()),
            ("--inputs", !learning.inputs.is_empty()),
            ("--label-delay", learning.label_delay.is_some()),
            ("--learners", !learning.learners.is_empty()),
        ];
        if let Some((option, _)) = for_targets.iter().find(|(_, given)| *given && targets.is_empty()) {
            return Err(Error::Option(format!(
                "{option} shapes predictions, but nothing is to be predicted. Add --target, or leave {option} out"
            )));
        }
        let engine = Engine::new(Settings {
            clock,
            seed: learning.seed.unwrap_or(0),
            memory: learning.memory(),
            learners: learning.learners.clone(),
            task: learning.task.unwrap_or_default(),
            targets,
        })?;
        Ok(Self {
            learning: learning.clone(),
            decisions: Decisions::default(),
            last_table: None,
            engine,
            intake: Vec::new(),
        })
    }

    /// Adds a channel to the engine, and returns its position there.
    pub fn add_channel(&mut self, name: &str, unit: Option<&str>, kind: &Kind) -> usize {
        let is_input = self.learning.inputs.is_empty() || Globs::new(&self.learning.inputs).matches(name);
        let unit = match kind {
            Kind::Number => unit,
            Kind::Direction => Some(network::COMPASS),
            Kind::Classes(_) => Some(network::CLASSES),
        };
        self.engine.add_channel(name, unit, is_input)
    }

    /// Refuses a table's `channel` if its values are not of the kind that the engine's at `position` takes.
    fn check_kind(&self, position: usize, is_target: bool, channel: &Channel) -> Result<(), Error> {
        let takes_classes = match is_target {
            true => self.engine.settings().task == Task::Classification,
            false => self.engine.channels()[position].classes.is_some(),
        };
        let problem = match (&channel.kind, takes_classes, is_target) {
            (Kind::Classes(names), true, true) if names.len() > MOST_CLASSES => format!(
                "has {} different values, and a target may have {MOST_CLASSES} classes. If it is a quantity, use --task regression",
                names.len()
            ),
            (Kind::Classes(_), false, true) => "holds text, which regression cannot predict. Use --task classification".into(),
            (Kind::Classes(_), false, false) => "holds text, but the state knows it as numbers. Check the files, or name a new file with --state".into(),
            (Kind::Number | Kind::Direction, true, _) => "holds numbers, and another target holds text. Predict them in separate runs, or add --task classification".into(),
            _ => return Ok(()),
        };
        Err(Error::Option(format!("'{}' {problem}", channel.name)))
    }

    /// Adds the table's new channels to the engine, and says where each of the engine's is in the table.
    pub(super) fn connect(&mut self, table: &Table) -> Result<Wiring, Error> {
        if table.clock != self.clock() {
            let [saved, now] = [self.clock(), table.clock].map(|clock| match clock {
                Clock::Rows => "no time column".into(),
                Clock::Micros { step } => format!("a step of {}", duration_text(step)),
            });
            return Err(Error::Option(format!(
                "the state was learned with {saved}, but this input has {now}. \
                 Read it as before, or name a new file with --state"
            )));
        }
        let known = self.engine.channels().iter().map(|channel| channel.name.clone());
        let known: HashMap<_, _> = known.zip(0..).collect();
        let ignore = Globs::new(&self.learning.ignore);
        let (mut columns, mut renumbered) = (vec![None; known.len()], Vec::new());
        for (column, channel) in table.channels.iter().enumerate() {
            let (name, is_target) = (&channel.name, self.learning.targets.contains(&channel.name));
            if ignore.matches(name) && !is_target {
                continue;
            }
            let position = known.get(name).copied().unwrap_or_else(|| {
                columns.push(None);
                self.add_channel(name, channel.unit.as_deref(), &channel.kind)
            });
            columns[position] = Some(column);
            self.check_kind(position, is_target, channel)?;
            if let Kind::Classes(names) = &channel.kind {
                renumbered.extend(self.merge_classes(position, names));
            }
        }
        if columns.is_empty() {
            return Err(Error::Option("--ignore leaves no channel. Ignore fewer".into()));
        }
        if !known.is_empty() && columns[..known.len()].iter().all(Option::is_none) {
            return Err(Error::Option(format!(
                "the input has none of the state's channels, such as '{}'. \
                 Check the files, or name a new file with --state",
                self.engine.channels()[0].name
            )));
        }
        Ok(Wiring { columns, renumbered, absent: Vec::new() })
    }

    /// Adds a table's classes to a channel's. If `serve` has met them in another order, says how to renumber them.
    fn merge_classes(&mut self, position: usize, names: &[String]) -> Option<Renumbered> {
        let mut all = self.engine.channels()[position].classes.clone()?;
        let mut known: HashMap<_, _> = all.iter().cloned().zip(0..).collect();
        let number = |name: &String| {
            *known.entry(name.clone()).or_insert_with(|| {
                all.push(name.clone());
                all.len() - 1
            })
        };
        let numbers: Vec<usize> = names.iter().map(number).collect();
        self.engine.name_classes(position, &all);
        (!numbers.iter().copied().eq(0..names.len())).then_some(Renumbered {
            position,
            numbers,
            values: Vec::new(),
        })
    }

    /// What its times count.
    pub fn clock(&self) -> Clock {
        self.engine.settings().clock
    }

    /// How many of these steps an earlier run has learned already.
    pub(super) fn already_learned(&self, times: &[Time]) -> usize {
        self.engine.last_time().map_or(0, |last| times.partition_point(|&time| time <= last))
    }

    /// Takes from steps already learned the labels that they lacked then, and counts those still awaited.
    pub(super) fn take_late_labels(&mut self, overlap: &Block) -> u64 {
        let targets: Vec<_> = self.engine.targets().iter().map(|target| target.channel()).collect();
        let labels = targets.into_iter().flat_map(|channel| {
            overlap
                .times
                .iter()
                .zip(overlap.columns[channel])
                .map(move |(&time, &label)| (channel, time, label))
        });
        let awaited = |&(channel, time, label): &(_, _, f64)| {
            label.is_finite() && self.engine.late_label(channel, time, label)
        };
        labels.filter(awaited).count() as u64
    }
}

/// For each of the engine's channels, its column in the table, unless it has vanished.
pub(super) struct Wiring {
    pub columns: Vec<Option<usize>>,
    renumbered: Vec<Renumbered>,
    absent: Vec<f64>,
}

/// A channel of classes, with the engine's number for each of the table's.
struct Renumbered {
    position: usize,
    numbers: Vec<usize>,
    values: Vec<f64>,
}

impl Wiring {
    /// A block of the table, in the engine's order.
    pub fn arrange<'a>(&'a mut self, block: &Block<'a>) -> Block<'a> {
        if self.columns.contains(&None) {
            self.absent.resize(block.times.len(), f64::NAN);
        }
        let column = |column: &Option<usize>| column.map_or(&self.absent[..], |column| block.columns[column]);
        let mut columns: Vec<_> = self.columns.iter().map(column).collect();
        for Renumbered { position, numbers, values } in &mut self.renumbered {
            let renumber = |&class: &f64| if class.is_nan() { class } else { numbers[class as usize] as f64 };
            *values = columns[*position].iter().map(renumber).collect();
            columns[*position] = values;
        }
        Block { times: block.times, columns }
    }
}
