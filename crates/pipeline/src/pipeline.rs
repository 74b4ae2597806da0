//! The engine, with the options and decisions that it goes on by.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use sensemble_core::{Calendar, Channel, Clock, Time};
use sensemble_engine::{
    Block, Engine, Outcome, Settings, TargetSettings,
    network::{Checked, Episode, Mark},
};

use crate::{
    Cleaning, Decisions, Fill, Learning, PipelineError, Review, Rows, ledger::Ledger, notes::Note,
    select::Globs,
};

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
    pub(crate) notes: Vec<Note>,
    /// Chosen anew for each run, and never saved.
    pub(crate) cleaning: Cleaning,
    pub(crate) lookup: OnceLock<Lookup>,
    pub(crate) review: OnceLock<Arc<Review>>,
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
            notes: Vec::new(),
            cleaning: Cleaning::default(),
            lookup: OnceLock::new(),
            review: OnceLock::new(),
        })
    }

    /// Takes what reading has decided since. The step and the zone are settled by the first step that is pushed.
    pub fn decide(&mut self, decisions: Decisions) -> Result<(), PipelineError> {
        if self.engine.last_time().is_none() {
            let mut engine = Engine::new(settings(&self.learning, &decisions)?)?;
            for (position, channel) in self.channels().iter().enumerate() {
                engine.add(channel.clone(), self.engine.is_input(position));
            }
            engine.fill_all(self.cleaning.fill == Fill::All);
            self.engine = engine;
        }
        if decisions.declared != self.decisions.declared {
            for position in 0..self.channels().len() {
                let known = &self.channels()[position];
                let channel = decisions.declared.amended(known.clone());
                if channel.kind.is_linear() != known.kind.is_linear() {
                    let (learned, declared) = (known.kind.name(), channel.kind.name());
                    return Err(PipelineError::Retyped { name: channel.name, learned, declared });
                }
                self.engine.amend(position, channel);
            }
        }
        self.decisions = decisions;
        (self.lookup, self.review) = Default::default();
        Ok(())
    }

    /// Takes more `notes`, and how to clean from now on. Gives the review of those notes that were new.
    pub fn instruct(&mut self, notes: &[Note], cleaning: Cleaning) -> Review {
        let key = |note: &Note| format!("{note:?}");
        let known = HashSet::from_iter(self.notes.iter().map(key));
        let fresh = Vec::from_iter(notes.iter().filter(|note| !known.contains(&key(note))).cloned());
        // A field book that is given again counts once, in its present order.
        let given = HashSet::from_iter(notes.iter().map(key));
        self.notes.retain(|note| !given.contains(&key(note)));
        self.notes.extend_from_slice(notes);
        (self.cleaning, self.review) = (cleaning, OnceLock::new());
        self.engine.fill_all(cleaning.fill == Fill::All);
        self.review_of(&fresh)
    }

    /// Every note that it has been given.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What the user has said of its channels' readings.
    pub fn review(&self) -> &Arc<Review> {
        self.review.get_or_init(|| self.review_of(&self.notes).into())
    }

    fn review_of(&self, notes: &[Note]) -> Review {
        Review::new(self.cleaning, notes, self.channels(), &self.decisions, self.calendar())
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
        let find = |name| self.lookup().positions.get(name).copied();
        find(name).or_else(|| find(self.decisions.declared.name_of(name)))
    }

    /// Whether the channel called `name` is to be predicted.
    pub fn is_target(&self, name: &str) -> bool {
        let name = self.decisions.declared.name_of(name);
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
        self.review.take();
        self.engine.add(channel, may_be_input && is_wanted)
    }

    /// The value that stands for the class `name` in a channel of classes. A new class gets the next number.
    pub fn class_number(&mut self, channel: usize, name: &str) -> Result<f64, PipelineError> {
        Ok(self.engine.class_number(channel, name)?)
    }

    /// Takes the next steps, with a column for each channel.
    pub fn push(&mut self, block: &Block) -> Result<Outcome, PipelineError> {
        let mut outcome = self.advance(block)?;
        self.review().impose(block, &mut outcome.checked);
        Ok(outcome)
    }

    /// The same for a caller with more to say of the verdicts, who then [imposes](Review::impose) the review.
    pub fn advance(&mut self, block: &Block) -> Result<Outcome, PipelineError> {
        let columns = self.review().amended(block);
        Ok(self
            .engine
            .advance(&Block { times: block.times, columns: columns.iter().map(AsRef::as_ref).collect() })?)
    }

    /// Lets the notes on a `block` of steps that it has taken teach the tests how far to trust themselves.
    pub fn teach(&mut self, block: &Block) {
        let (Some(&first), Some(&last)) = (block.times.first(), block.times.last()) else { return };
        let marks = self.review().verdicts().flat_map(|(channel, verdicts)| {
            verdicts.within(first, last).map(move |(start, end, is_sound)| Mark {
                channel,
                start,
                end,
                is_sound,
            })
        });
        let marks = Vec::from_iter(marks);
        self.engine.teach(block, &marks);
    }

    /// Judges the steps just [advanced](Self::advance) again, from both sides, for as long as it may `go_on`.
    pub fn hindsight(&self, block: &Block, causal: Checked, go_on: &(dyn Fn() -> bool + Sync)) -> Checked {
        let columns = self.review().amended(block);
        let block = Block { times: block.times, columns: columns.iter().map(AsRef::as_ref).collect() };
        self.engine.network().hindsight_while(&block, causal, go_on)
    }

    /// The faults that have not ended, and that no note has settled.
    pub fn open_episodes(&self) -> Vec<Episode> {
        let mut open = self.engine.network().open_episodes();
        open.retain(|episode| !self.review().settles(episode));
        open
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
            review: self.review(),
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
