//! One sensor network, served: messages in, judged steps out, and no I/O.
//!
//! | Stage | Module |
//! |---|---|
//! | A replay's message waits for its turn | `replays` |
//! | A message becomes readings | `decode` |
//! | Each finds its channel and its time, unless it is a repeat | `channels`, `admit`, `sensor` |
//! | The first ones show the step | `estimator` |
//! | It is averaged into a step, which closes by the watermark | `steps` |
//! | A sensor that speaks only on change keeps its value | `on_change` |
//! | The pipeline judges the step | `close`, `output` |

mod admit;
mod channels;
mod close;
mod counts;
mod estimator;
mod intake;
mod on_change;
mod options;
mod output;
mod replays;
mod sensor;
mod steps;

use std::sync::Arc;

pub use counts::{Counter, Counts};
use foldhash::HashMap;
pub(crate) use intake::check_clock;
pub use options::{SiteName, SiteOptions};
pub use output::{Cleaned, Fused, Predicted, Step};
pub use replays::{Place, Receipt, Receipts};
use sensemble::{
    Channel, Pipeline, Time,
    engine::network::Episode,
    pipeline::{
        Decisions,
        select::Globs,
        time::{Grid, Notation, Zone},
    },
};

use self::{estimator::StepEstimator, intake::Intake};
use crate::{
    Result,
    decode::{Content, Decoder, Message},
};

/// Takes the steps that close.
pub type Sink<'a> = &'a mut dyn FnMut(Step);

/// A sensor network that is being served. Its state depends only on its options and the sequence of its messages.
pub struct Site {
    options: SiteOptions,
    decoder: Decoder,
    zone: Option<Zone>,
    /// What `--keep` and `--inputs` name.
    keep: Globs,
    renames: HashMap<String, String>,
    pipeline: Pipeline,
    /// The readings so far, while the step is unknown. Until then the pipeline only gathers channels.
    estimator: Option<StepEstimator>,
    intake: Intake,
    /// The engine's channels and lasting faults, as of the last step.
    channels: Arc<[Channel]>,
    open: Vec<Episode>,
    counts: Counts,
    /// Whether it went on from a state, and has not met a channel that is new to that yet.
    is_familiar: bool,
    /// Whether the message at hand has changed the state.
    changed: bool,
    owes_receipts: bool,
}

impl Site {
    /// A site whose own topics begin with `root`. It goes on from the `saved` pipeline, if there is one.
    pub fn new(root: String, options: &SiteOptions, saved: Option<Pipeline>) -> Result<Self> {
        let (mut options, is_resumed) = (options.clone(), saved.is_some());
        let grid = Some(Grid::choose(&[], Notation::Local, &Default::default(), options.step, None)?);
        let (intake, mut pipeline) = match saved {
            Some(pipeline) => (Intake::resume(&pipeline, &mut options)?, pipeline),
            None => {
                let decisions =
                    Decisions { grid, time_zone: options.time_zone.clone(), ..Decisions::default() };
                (Intake::default(), Pipeline::new(options.learning.clone(), decisions)?)
            }
        };
        if let Some(declared) = options.declared.clone() {
            pipeline.decide(Decisions { declared, ..pipeline.decisions().clone() })?;
        }
        pipeline.instruct(&options.notes, options.cleaning);
        let mut counts = Counts::default();
        counts.add(Counter::Taken, intake.taken);
        let learning = &options.learning;
        Ok(Self {
            decoder: Decoder::new(root, learning.targets.clone()),
            zone: options.time_zone.as_deref().map(Zone::named).transpose()?,
            keep: Globs::new(&[&options.keep[..], &learning.inputs].concat()),
            renames: options.renames.iter().cloned().collect(),
            open: pipeline.open_episodes(),
            is_familiar: is_resumed,
            pipeline,
            estimator: (!is_resumed).then(StepEstimator::default),
            intake,
            channels: Arc::new([]),
            counts,
            changed: false,
            owes_receipts: false,
            options,
        })
    }

    /// Takes a message, and gives `sink` the steps that it closes. Says whether the message changed the state,
    /// and so belongs in a log. An error is the engine's, after which the site is best discarded.
    pub fn take(&mut self, message: Message, sink: Sink) -> Result<bool> {
        self.changed = false;
        match Place::split(message.topic, &self.decoder.root) {
            Some((topic, place)) => {
                self.take_in_turn(place, |site| site.handle(Message { topic, ..message }, sink))?
            }
            None => self.handle(message, sink)?,
        }
        Ok(self.changed)
    }

    fn handle(&mut self, message: Message, sink: Sink) -> Result<()> {
        let content = self.decoder.decode(message);
        self.counts.add(Counter::Received, u64::from(!matches!(content, Content::Tick)));
        match content {
            Content::Readings(origin, readings) => {
                self.take_readings(origin, readings, message.received, sink)?
            }
            Content::Begin(plan) => self.begin(plan, sink)?,
            Content::End => self.close_by(Time::MAX, sink)?,
            Content::Tick => self.close_by(message.received, sink)?,
            Content::Other => self.counts.add(Counter::Other, 1),
            Content::Malformed => self.reject(Counter::Malformed, message.topic, "is in no known form"),
            Content::Oversized => self.reject(Counter::Oversized, message.topic, "passes a limit of size"),
        }
        Ok(())
    }

    fn reject(&mut self, counter: Counter, topic: &str, problem: &str) {
        if self.count_rarely(counter) {
            log::warn!("A message on '{topic:.200}' {problem} ({} so far)", self.counts.get(counter));
        }
    }

    /// Counts `counter`, and says whether to log it: ever more rarely, so that a flood fills no disk.
    fn count_rarely(&mut self, counter: Counter) -> bool {
        self.counts.add(counter, 1);
        let count = self.counts.get(counter);
        count == 10u64.pow(count.ilog10())
    }

    /// When, by the clock of its messages' arrival, a [tick](crate::TICK) would next close a step.
    pub fn due(&self) -> Option<Time> {
        self.estimator.as_ref().and_then(StepEstimator::due).or_else(|| self.intake.steps.due())
    }

    /// The whole state, noting that it reaches `position` in the driver's log. None while the step is unknown.
    pub fn checkpoint(&mut self, position: u64) -> Option<&Pipeline> {
        self.pipeline()?;
        (self.intake.position, self.intake.taken) = (position, self.counts.get(Counter::Taken));
        self.pipeline.intake.clear();
        ciborium::into_writer(&self.intake, &mut self.pipeline.intake).expect("memory takes any write");
        self.pipeline()
    }

    /// The position of the latest checkpoint.
    pub fn position(&self) -> u64 {
        self.intake.position
    }

    /// The pipeline, once the step is known.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        self.estimator.is_none().then_some(&self.pipeline)
    }

    /// What became of its messages.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Each channel's name, with how many of its readings were late.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.pipeline
            .channels()
            .iter()
            .zip(&self.intake.sensors)
            .map(|(channel, sensor)| (&*channel.name, sensor.late))
    }
}
