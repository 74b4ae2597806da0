//! The network and the targets, driven together.

use rayon::prelude::*;
use sensemble_core::{Calendar, Channel, Kind};
use sensemble_learn::{MOST_CLASSES, Options, OptionsError, Task, saved::Committee};
use serde::{Deserialize, Serialize};

use crate::network::{Checked, Network};
use crate::targets::{Answer, Explanation, Feeds, Regimes, Target};
use crate::{Block, Clock, EngineError, Time};

/// Everything that is decided before the first reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// What times count.
    pub clock: Clock,
    /// Local time, for the daily cycle and the weekend.
    pub calendar: Calendar,
    /// Equal seeds give equal results.
    pub seed: u64,
    /// The most bytes that may be learned.
    pub memory: usize,
    /// The learners of each target, by their names in the registry. None means the default committee.
    pub learners: Vec<String>,
    /// Whether the targets are numbers or classes.
    pub task: Task,
    /// The channels to predict.
    pub targets: Vec<TargetSettings>,
}

/// A channel to predict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetSettings {
    /// Its name.
    pub channel: String,
    /// A prediction for time `t` knows the labels before `t - delay`.
    pub delay: i64,
}

/// What the engine says of a block.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Flags, estimates and episodes.
    pub checked: Checked,
    /// For each of [`Engine::targets`], a prediction per step.
    pub predictions: Vec<Vec<Answer>>,
}

/// Checks, completes and predicts channels, step after step. Saving it saves all that it knows.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) settings: Settings,
    pub(crate) channels: Vec<Channel>,
    pub(crate) network: Network,
    pub(crate) feeds: Feeds,
    pub(crate) targets: Vec<Target>,
    pub(crate) last_time: Option<Time>,
}

impl Settings {
    /// The default memory budget, in bytes.
    pub const MEMORY: usize = 256_000_000;

    /// The defaults, with no targets.
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            calendar: Calendar::default(),
            seed: 0,
            memory: Self::MEMORY,
            learners: Vec::new(),
            task: Task::Regression,
            targets: Vec::new(),
        }
    }

    /// The targets' models share half of the budget, and their pending labels a quarter. The network aims
    /// at the last quarter, and may have whatever they have not used.
    fn model(&self, target: usize) -> Result<Committee, EngineError> {
        let targets = self.targets.len().max(1);
        let seed = self.seed.wrapping_add(target as u64);
        let options = Options { learners: self.learners.clone(), memory: self.memory / 2 / targets, seed };
        Committee::new(self.task, &options).map_err(|error| match error {
            OptionsError::TooLittleMemory(_) => {
                EngineError::Memory { what: "the models".into(), needed: Options::LEAST_MEMORY * 2 * targets }
            }
            unknown => EngineError::Learner(unknown),
        })
    }

    fn pending_share(&self) -> usize {
        4 * self.targets.len()
    }
}

impl Engine {
    /// An engine with no channels yet.
    pub fn new(settings: Settings) -> Result<Self, EngineError> {
        for (index, target) in settings.targets.iter().enumerate() {
            if target.delay < 0
                || settings.targets[..index].iter().any(|other| other.channel == target.channel)
            {
                return Err(EngineError::Target(target.channel.clone()));
            }
        }
        if !settings.targets.is_empty() || !settings.learners.is_empty() {
            settings.model(0)?;
        }
        let share = if settings.targets.is_empty() { 1 } else { 4 };
        let network = Network::new(settings.clock, settings.seed)
            .local(settings.calendar.clone())
            .within(settings.memory / share);
        let feeds = Feeds::new(settings.clock, settings.calendar.clone());
        Ok(Self { settings, channels: Vec::new(), network, feeds, targets: Vec::new(), last_time: None })
    }

    /// Adds a channel, at any time, and returns its column in every later block.
    ///
    /// One that the settings name becomes a target, and holds classes if the task is classification. A target is
    /// never an input or a witness, as its labels may not have arrived.
    pub fn add(&mut self, mut typed: Channel, is_input: bool) -> usize {
        let target = self.settings.targets.iter().position(|target| target.channel == typed.name);
        match (target.map(|_| self.settings.task), typed.classes()) {
            (Some(Task::Classification), None) => typed.kind = Kind::Classes(Vec::new()),
            (Some(Task::Regression), Some(_)) => typed.kind = Kind::Level,
            _ => {}
        }
        let channel = self.network.add_channel(&typed, target.is_none());
        if let Some(index) = target {
            let model = self.settings.model(index).expect("`new` has checked the settings");
            let room = self.settings.memory / self.settings.pending_share();
            self.targets.push(Target::new(
                channel,
                self.settings.clock,
                self.settings.targets[index].delay,
                model,
                room,
            ));
        } else if is_input {
            self.feeds.add(channel, &typed.kind);
        }
        self.channels.push(typed);
        channel
    }

    /// Takes what has been declared of a channel since it was added. It must remain as linear as it was.
    pub fn amend(&mut self, position: usize, channel: Channel) {
        self.network.amend(position, &channel);
        self.channels[position] = channel;
    }

    /// [Adds](Self::add) a channel of which only the name and the unit are known.
    pub fn add_channel(&mut self, name: &str, unit: Option<&str>, is_input: bool) -> usize {
        self.add(Channel::named(name, unit), is_input)
    }

    /// The value that stands for the class `name` in a channel of classes. A new class gets the next number.
    pub fn class_number(&mut self, channel: usize, name: &str) -> Result<f64, EngineError> {
        let Channel { kind, name: own, .. } = &mut self.channels[channel];
        let is_target = self.targets.iter().any(|target| target.channel() == channel);
        let Kind::Classes(classes) = kind else { return Err(EngineError::Class(own.clone())) };
        let number = classes.iter().position(|class| class == name).unwrap_or(classes.len());
        if number == classes.len() {
            if is_target && number >= MOST_CLASSES {
                return Err(EngineError::Class(own.clone()));
            }
            classes.push(name.into());
        }
        Ok(number as f64)
    }

    /// Takes the next steps. A block of the wrong shape or order changes nothing; after any other error the
    /// engine is best discarded.
    pub fn advance(&mut self, block: &Block) -> Result<Outcome, EngineError> {
        self.accept(block)?;
        let checked = self.network.advance(block);
        let predict = |target: &mut Target| {
            target.advance(&self.channels, block, &checked, &self.feeds).map_err(|needed| {
                EngineError::Memory {
                    what: format!(
                        "the labels of '{}' that have not arrived yet",
                        self.channels[target.channel()].name
                    ),
                    needed: needed.saturating_mul(self.settings.pending_share()),
                }
            })
        };
        let predictions = self
            .targets
            .par_iter_mut()
            // Waking the thread pool takes longer than a few predictions.
            .with_min_len(16 / block.times.len().max(1))
            .map(predict)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, _>>()?;
        self.last_time = block.times.last().copied().or(self.last_time);
        match self.footprint() {
            size if size > self.settings.memory => {
                let needed = self.network.footprint() * if self.targets.is_empty() { 2 } else { 4 };
                Err(EngineError::Memory {
                    what: format!("{} channels", self.channels.len()),
                    needed: needed.max(size),
                })
            }
            _ => Ok(Outcome { checked, predictions }),
        }
    }

    fn accept(&self, block: &Block) -> Result<(), EngineError> {
        let (channels, steps) = (self.channels.len(), block.times.len());
        if block.columns.len() != channels || block.columns.iter().any(|column| column.len() != steps) {
            return Err(EngineError::Shape { channels, steps });
        }
        let mut targets = self.targets.iter().map(Target::channel);
        if let Some(channel) =
            targets.find(|&channel| block.columns[channel].iter().any(|&label| !self.is_label(label)))
        {
            return Err(EngineError::Class(self.channels[channel].name.clone()));
        }
        let times = || self.last_time.iter().chain(block.times);
        match times().zip(times().skip(1)).find(|(before, time)| time <= before) {
            Some((&before, &time)) => Err(EngineError::Order { time, before }),
            None => Ok(()),
        }
    }

    fn is_label(&self, label: f64) -> bool {
        let is_class = || label.fract() == 0.0 && (0.0..MOST_CLASSES as f64).contains(&label);
        self.settings.task == Task::Regression || !label.is_finite() || is_class()
    }

    /// [Teaches](Network::teach) the network's tests by a user's `marks` on the `raw` block just advanced.
    pub fn teach(&mut self, raw: &Block, marks: &[crate::network::Mark]) {
        self.network.teach(raw, marks);
    }

    /// Gives a target the label of an earlier step that had none, and says whether the step was still waiting.
    pub fn late_label(&mut self, channel: usize, time: Time, label: f64) -> bool {
        self.is_label(label)
            && self
                .targets
                .iter_mut()
                .find(|target| target.channel() == channel)
                .is_some_and(|target| target.late_label(time, label))
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its channels, in the order of a block's columns.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// Whether the targets are predicted from this channel.
    pub fn is_input(&self, channel: usize) -> bool {
        self.feeds.has(channel)
    }

    /// The last step that it has taken.
    pub fn last_time(&self) -> Option<Time> {
        self.last_time
    }

    /// Whether to [fill every gap](Network::fill_all) from now on.
    pub fn fill_all(&mut self, fills_all: bool) {
        self.network.fill_all(fills_all);
    }

    /// Groups, open faults and hindsight.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The targets whose channels have been added, in the order of those channels.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// The column of each.
    pub fn target_channels(&self) -> Vec<usize> {
        self.targets.iter().map(Target::channel).collect()
    }

    /// What the targets are predicted from, in order.
    pub fn input_names(&self) -> Vec<String> {
        (0..self.feeds.len()).map(|input| self.feeds.name(input, &self.channels)).collect()
    }

    /// Where `target`'s latest prediction came from, with inputs by name. None until it has had a few labels.
    pub fn explain(&self, target: &Target) -> Option<Explanation<String>> {
        Some(target.explain()?.named(|input| self.feeds.name(input, &self.channels)))
    }

    /// The regimes of `target`, and what became of inputs that came late. None until it has a few dozen labels.
    pub fn regimes(&self, target: &Target) -> Option<Regimes<String>> {
        Some(target.regimes()?.named(|input| self.feeds.name(input, &self.channels)))
    }

    /// The bytes that it has learned.
    pub fn footprint(&self) -> usize {
        self.network.footprint() + self.targets.iter().map(Target::footprint).sum::<usize>()
    }
}
