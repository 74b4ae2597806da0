//! The engine, with all that is saved beside it.

use std::sync::OnceLock;

use sensemble_engine::{Block, Clock, Engine, Settings, TargetSettings, Time, network};
use sensemble_io::read::{Channel, Decisions, Kind, Table};
use sensemble_learn::Task;
use serde::{Deserialize, Serialize};

use super::{
    Learning,
    overlap::Fingerprint,
    select::{Globs, one_of, require_matches, unknown},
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
    #[serde(with = "sensemble_core::packed")]
    pub intake: Vec<u8>,
    /// The patterns of `learning.inputs`.
    #[serde(skip)]
    inputs: OnceLock<Globs>,
}

impl Model {
    /// The kind of state file that holds one.
    pub const KIND: &str = "run";

    /// A model for `table` that has learned nothing yet.
    pub(super) fn new(learning: &Learning, table: &Table) -> Result<Self, Error> {
        let names: Vec<_> = table.channels.iter().map(|channel| channel.name.as_str()).collect();
        // Only a full name has had the reader take a column of numbers for classes.
        let can_be_target = |channel: &&Channel| {
            learning.task != Some(Task::Classification)
                || matches!(channel.kind, Kind::Classes(_))
                || learning.targets.contains(&channel.name)
        };
        let candidates =
            Vec::from_iter(table.channels.iter().filter(can_be_target).map(|channel| &*channel.name));
        let in_full = |name: &String| {
            one_of("--target", name, &candidates)?
                .map(String::from)
                .ok_or_else(|| unknown("--target", name, &names))
        };
        let targets: Vec<String> = learning.targets.iter().map(in_full).collect::<Result<_, _>>()?;
        require_matches("--inputs", &learning.inputs, &names)?;
        require_matches("--ignore", &learning.ignore, &names)?;
        let holds_text =
            |channel: &Channel| targets.contains(&channel.name) && matches!(channel.kind, Kind::Classes(_));
        let task = learning.task.or(table.channels.iter().any(holds_text).then_some(Task::Classification));
        Self::start(&Learning { task, targets, ..learning.clone() }, table.clock)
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
            inputs: OnceLock::new(),
        })
    }

    /// Adds a channel to the engine, and returns its position there.
    pub fn add_channel(&mut self, name: &str, unit: Option<&str>, kind: &Kind) -> usize {
        self.enrol(name, unit, kind, true)
    }

    pub(super) fn enrol(&mut self, name: &str, unit: Option<&str>, kind: &Kind, may_be_input: bool) -> usize {
        let inputs = &self.learning.inputs;
        let is_input = may_be_input
            && (inputs.is_empty() || self.inputs.get_or_init(|| Globs::new(inputs)).matches(name));
        let unit = match kind {
            Kind::Number => unit,
            Kind::Direction => Some(network::COMPASS),
            Kind::Classes(_) => Some(network::CLASSES),
        };
        self.engine.add_channel(name, unit, is_input)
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
