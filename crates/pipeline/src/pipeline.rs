//! The engine, with the options and decisions that it goes on by.

use std::sync::OnceLock;

use foldhash::HashMap;
use sensemble_core::{Calendar, Channel, Clock, Time};
use sensemble_engine::{Block, Engine, Outcome, Settings, TargetSettings};

use crate::{Decisions, Learning, PipelineError, Rows, ledger::Ledger, select::Globs};

/// Takes channels and their readings, and gives what the engine makes of them. It is all that a state file holds.
#[derive(Clone)]
pub struct Pipeline {
    pub(crate) learning: Learning,
    pub(crate) decisions: Decisions,
    pub(crate) engine: Engine,
    /// What `serve` has taken in and not yet pushed, in its own encoding. A run leaves it as it is.
    pub intake: Vec<u8>,
    /// The readings that runs have shown it. `serve` leaves it as it is.
    pub ledger: Ledger,
    pub(crate) lookup: OnceLock<Lookup>,
}

/// What is derived from the options and the channels, to find names quickly.
#[derive(Clone)]
pub(crate) struct Lookup {
    calendar: Calendar,
    positions: HashMap<String, usize>,
    inputs: Globs,
    ignored: Globs,
}

impl Pipeline {
    /// The kind of state file that holds one.
    pub const KIND: &str = "run";

    /// A pipeline with no channels yet, whose targets are named in full. Until `decisions` has a grid, steps are rows.
    pub fn new(learning: Learning, decisions: Decisions) -> Result<Self, PipelineError> {
        let engine = Engine::new(settings(&learning, &decisions)?)?;
        Ok(Self {
            learning,
            decisions,
            engine,
            intake: Vec::new(),
            ledger: Ledger::default(),
            lookup: OnceLock::new(),
        })
    }

    /// Takes what reading has decided since. The step and the zone are settled by the first step that is pushed.
    pub fn decide(&mut self, decisions: Decisions) -> Result<(), PipelineError> {
        if self.engine.last_time().is_none() {
            let mut engine = Engine::new(settings(&self.learning, &decisions)?)?;
            for (position, channel) in self.channels().iter().enumerate() {
                engine.add(channel.clone(), self.engine.is_input(position));
            }
            self.engine = engine;
        }
        self.decisions = decisions;
        self.lookup.take();
        Ok(())
    }

    /// The options that it was made with.
    pub fn learning(&self) -> &Learning {
        &self.learning
    }

    /// How its input is read.
    pub fn decisions(&self) -> &Decisions {
        &self.decisions
    }

    /// What it has learned.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Its channels, in the order of a block's columns.
    pub fn channels(&self) -> &[Channel] {
        self.engine.channels()
    }

    /// What its times count.
    pub fn clock(&self) -> Clock {
        self.engine.settings().clock
    }

    /// The last step that it has taken.
    pub fn last_time(&self) -> Option<Time> {
        self.engine.last_time()
    }

    /// The step of a reading at `time`, from a source that gives one a step.
    pub fn step_of(&self, time: Time) -> Time {
        self.decisions.grid.map_or(time, |grid| grid.step_of(time, grid.slack_at(None), self.calendar()))
    }

    /// The local time that its grid goes by.
    pub fn calendar(&self) -> &Calendar {
        &self.lookup().calendar
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup {
            calendar: self.decisions.grid_calendar().unwrap_or_default(),
            positions: self.channels().iter().map(|channel| channel.name.clone()).zip(0..).collect(),
            inputs: Globs::new(&self.learning.inputs),
            ignored: Globs::new(&self.learning.ignore),
        })
    }

    /// The column of the channel called `name`, if it has been added.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.lookup().positions.get(name).copied()
    }

    /// Whether the channel called `name` is to be predicted.
    pub fn is_target(&self, name: &str) -> bool {
        self.learning.targets.iter().any(|target| target == name)
    }

    /// Whether the options leave it out. A target never is.
    pub fn ignores(&self, name: &str) -> bool {
        self.lookup().ignored.matches(name) && !self.is_target(name)
    }

    /// Adds a new channel and returns its column. Targets are predicted from it if the options and `may_be_input` allow.
    pub fn add_channel(&mut self, channel: Channel, may_be_input: bool) -> usize {
        let is_wanted = self.lookup().inputs.matches(&channel.name) || self.learning.inputs.is_empty();
        let position = self.channels().len();
        if let Some(lookup) = self.lookup.get_mut() {
            lookup.positions.insert(channel.name.clone(), position);
        }
        self.engine.add(channel, may_be_input && is_wanted)
    }

    /// The value that stands for the class `name` in a channel of classes. A new class gets the next number.
    pub fn class_number(&mut self, channel: usize, name: &str) -> Result<f64, PipelineError> {
        Ok(self.engine.class_number(channel, name)?)
    }

    /// Takes the next steps, with a column for each channel.
    pub fn push(&mut self, block: &Block) -> Result<Outcome, PipelineError> {
        Ok(self.engine.advance(block)?)
    }

    /// Gives a target the label of an earlier step that had none, and says whether the step was still waiting.
    pub fn push_label(&mut self, channel: usize, step: Time, label: f64) -> bool {
        self.engine.late_label(channel, step, label)
    }

    /// The rows of results for a `block`, given the `outcome` of pushing it.
    pub fn rows<'a>(&'a self, block: &Block<'a>, outcome: &'a Outcome) -> Rows<'a> {
        Rows {
            channels: self.channels(),
            targets: self.engine.target_channels(),
            block: block.clone(),
            outcome,
        }
    }
}

fn settings(learning: &Learning, decisions: &Decisions) -> Result<Settings, PipelineError> {
    let clock = decisions.clock();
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
        return Err(PipelineError::NoTarget(option));
    }
    Ok(Settings {
        clock,
        calendar: decisions.calendar()?,
        seed: learning.seed.unwrap_or(0),
        memory: learning.memory(),
        learners: learning.learners.clone(),
        task: learning.task.unwrap_or_default(),
        targets,
    })
}
