//! One sensor network, served: messages in, judged steps out, and no I/O.
//!
//! | Stage | Module |
//! |---|---|
//! | A replay's message waits for its turn | `replays` |
//! | A message becomes readings | [`decode`](crate::decode) |
//! | Each finds its channel and its time, unless it is a repeat | `channels`, `admit`, `lane` |
//! | The first ones show the step | `listening` |
//! | It is averaged into a step, which closes by the watermark | `steps` |
//! | A sensor that speaks only on change keeps its value | `habit` |
//! | The engine judges the step | `close`, `output` |

mod admit;
mod channels;
mod close;
mod counts;
mod habit;
mod intake;
mod lane;
mod listening;
mod options;
mod output;
mod replays;
mod steps;

use std::sync::Arc;

pub use counts::{Counts, Fate};
use foldhash::HashMap;
pub use intake::check_clock;
pub use options::{SiteName, SiteOptions};
pub use output::{Answer, Cleaned, Fault, Fused, Predicted, Shown, Step};
pub use replays::{Place, Receipt, Receipts};
use sensemble::{
    Clock, Time,
    engine::{Channel, network::Episode},
    io::read::parts::{Grid, Zone},
    run::{Globs, Model},
};

use self::{intake::Intake, listening::Listening};
use crate::{
    Result,
    decode::{Content, Decoder},
};

const SECOND: i64 = 1_000_000;

/// A message as a broker gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message<'a> {
    /// When it arrived, in microseconds since 1970.
    pub received: Time,
    /// Its topic, with `/` between the levels.
    pub topic: &'a str,
    /// Its bytes.
    pub payload: &'a [u8],
}

/// Takes the steps that close.
pub type Sink<'a> = &'a mut dyn FnMut(Step);

/// A sensor network that is being served. Its state depends only on its options and the sequence of its messages.
pub struct Site {
    options: SiteOptions,
    decoder: Decoder,
    zone: Option<Zone>,
    ignore: Globs,
    /// What `--keep` and `--inputs` name.
    keep: Globs,
    renames: HashMap<String, String>,
    /// None while the site is still listening for its step.
    model: Option<Model>,
    listening: Listening,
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
    /// A site whose own topics begin with `root`. It goes on from the `saved` model, if there is one.
    pub fn new(root: String, options: &SiteOptions, mut saved: Option<Model>) -> Result<Self> {
        let mut options = options.clone();
        let given = Grid::for_times([], options.step).map_err(sensemble::Error::from)?;
        let intake = match &mut saved {
            Some(model) => Intake::resume(model, &mut options)?,
            None => {
                // Mistakes in the options show now, and not once the step is known.
                Model::start(&options.learning, Clock::Micros { step: given.step })
                    .map(|_| Intake::default())?
            }
        };
        let mut counts = Counts::default();
        counts.add(Fate::Taken, intake.taken);
        let learning = &options.learning;
        Ok(Self {
            decoder: Decoder::new(root, learning.targets.clone()),
            zone: options
                .time_zone
                .as_deref()
                .map(Zone::named)
                .transpose()
                .map_err(sensemble::Error::from)?,
            ignore: Globs::new(&learning.ignore),
            keep: Globs::new(&[&options.keep[..], &learning.inputs].concat()),
            renames: options.renames.iter().cloned().collect(),
            open: saved.iter().flat_map(|model| model.engine.network().open_episodes()).collect(),
            is_familiar: saved.is_some(),
            model: saved,
            listening: Listening::default(),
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
                self.take_in_turn(place, |site| site.heed(Message { topic, ..message }, sink))?
            }
            None => self.heed(message, sink)?,
        }
        Ok(self.changed)
    }

    fn heed(&mut self, message: Message, sink: Sink) -> Result<()> {
        let content = self.decoder.decode(message);
        self.counts.add(Fate::Received, u64::from(!matches!(content, Content::Tick)));
        match content {
            Content::Readings(origin, readings) => {
                self.take_readings(origin, readings, message.received, sink)?
            }
            Content::Begin(plan) => self.begin(plan, sink)?,
            Content::End => self.close_by(Time::MAX, sink)?,
            Content::Tick => self.close_by(message.received, sink)?,
            Content::Other => self.counts.add(Fate::Other, 1),
            Content::Malformed => self.reject(Fate::Malformed, message.topic, "is in no known form"),
            Content::Oversized => self.reject(Fate::Oversized, message.topic, "passes a limit of size"),
        }
        Ok(())
    }

    fn reject(&mut self, fate: Fate, topic: &str, problem: &str) {
        if self.count_rarely(fate) {
            log::warn!("A message on '{topic:.200}' {problem} ({} so far)", self.counts.get(fate));
        }
    }

    /// Counts `fate`, and says whether to log it: ever more rarely, so that a flood fills no disk.
    fn count_rarely(&mut self, fate: Fate) -> bool {
        self.counts.add(fate, 1);
        let count = self.counts.get(fate);
        count == 10u64.pow(count.ilog10())
    }

    /// When, by the clock of its messages' arrival, a [tick](crate::decode::TICK) would next close a step.
    pub fn due(&self) -> Option<Time> {
        self.listening.due().or_else(|| self.intake.steps.due())
    }

    /// The whole state, noting that it reaches `position` in the driver's log. None while the step is unknown.
    pub fn checkpoint(&mut self, position: u64) -> Option<&Model> {
        let model = self.model.as_mut()?;
        (self.intake.position, self.intake.taken) = (position, self.counts.get(Fate::Taken));
        model.intake.clear();
        ciborium::into_writer(&self.intake, &mut model.intake).expect("memory takes any write");
        Some(model)
    }

    /// The position of the latest checkpoint.
    pub fn position(&self) -> u64 {
        self.intake.position
    }

    /// The model, once the step is known.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// What became of its messages.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Each channel's name, with how many of its readings were late.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.intake.lanes.iter().map(|(name, lane)| (name.as_str(), lane.late))
    }
}
