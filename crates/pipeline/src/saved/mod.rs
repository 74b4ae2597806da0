//! The saved format, which is a contract with every later release.
//!
//! A state has a *stable* part, which is plain data, and each learner's *weights*, which are [`Sealed`] under the
//! learner's name and revision. A learner whose revision has changed is rebuilt from the stable part as it is loaded.
//! Each type that is saved names its fields in a `Saved…` struct of its own, and checks them on the way in.
//!
//! A field that is added to the stable part needs `#[serde(default)]`. Any other change to it needs a new [`FORMAT`],
//! and a migration beside `format1`.

mod format1;

use std::{borrow::Cow, io::Read};

use sensemble_core::packed;
use sensemble_engine::Engine;
pub use sensemble_engine::saved::is_time;
pub use sensemble_learn::saved::{Revision, Sealed, Unsound, require};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, de::Error};

use crate::{
    Decisions, Learning, Pipeline,
    decisions::Unfinished,
    ledger::Ledger,
    notes::{Note, When},
};

/// The format that states are written in.
pub const FORMAT: u64 = 2;
/// The first that there was. Every one from it on can be read.
pub const FIRST_FORMAT: u64 = 1;

/// The value in the CBOR `body` of a state of this `format` and `kind`.
pub fn read<T: DeserializeOwned>(format: u64, kind: &str, body: impl Read) -> Result<T, Unsound> {
    if format == FIRST_FORMAT {
        return Ok(ciborium::from_reader(&format1::migrate(kind, ciborium::from_reader(body)?)?[..])?);
    }
    Ok(ciborium::from_reader(body)?)
}

#[derive(Serialize, Deserialize)]
struct SavedPipeline<'a> {
    options: Cow<'a, Learning>,
    decisions: Cow<'a, Decisions>,
    engine: Cow<'a, Engine>,
    #[serde(with = "packed")]
    intake: Vec<u8>,
    #[serde(default)]
    ledger: Cow<'a, Ledger>,
    #[serde(default)]
    notes: Cow<'a, [Note]>,
}

impl Serialize for Pipeline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { learning, decisions, engine, intake, ledger, notes, cleaning: _, lookup: _, review: _ } =
            self;
        SavedPipeline {
            options: Cow::Borrowed(learning),
            decisions: Cow::Borrowed(decisions),
            engine: Cow::Borrowed(engine),
            intake: intake.clone(),
            ledger: Cow::Borrowed(ledger),
            notes: Cow::Borrowed(notes),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pipeline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(SavedPipeline::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn restore(
    SavedPipeline { options, decisions, engine, intake, ledger, notes }: SavedPipeline,
) -> Result<Pipeline, Unsound> {
    check_decisions(&decisions)?;
    let mut times = notes.iter().flat_map(|note| note.start.iter().chain(&note.end));
    let is_possible = |when: &When| match *when {
        When::Moment(time) | When::Local(time) => is_time(time),
        When::Number(number) => number.abs() < When::GREATEST_NUMBER,
    };
    require(times.all(is_possible), "the time of a note is impossible")?;
    require(ledger.is_sound(engine.last_time()), "its checksums are not of its steps")?;
    let settings = engine.settings();
    let is_target = |name: &String| settings.targets.iter().any(|target| target.channel == *name);
    let agree = (settings.clock, settings.task) == (decisions.clock(), options.task.unwrap_or_default())
        && options.targets.iter().all(is_target);
    require(agree, "its engine was not made with its options and its step")?;
    Ok(Pipeline {
        learning: options.into_owned(),
        decisions: decisions.into_owned(),
        engine: engine.into_owned(),
        intake,
        ledger: ledger.into_owned(),
        notes: notes.into_owned(),
        cleaning: Default::default(),
        lookup: Default::default(),
        review: Default::default(),
    })
}

/// Refuses `decisions` that no reading could have taken.
pub fn check_decisions(decisions: &Decisions) -> Result<(), Unsound> {
    let is_grid = decisions.grid.is_none_or(|grid| grid.is_sound() && grid.longest_gap >= grid.step);
    require(is_grid, "its steps are impossible")?;
    let is_whole = |last: &Unfinished| {
        last.times.len() == last.values.len()
            && last.times.iter().chain([&last.step, &last.own_step]).copied().all(is_time)
    };
    require(decisions.unfinished.values().all(is_whole), "the readings of its last step are not whole")?;
    let mut times = decisions.shifts.iter().map(|shift| shift.by).chain([decisions.next_row]);
    require(times.all(is_time), "a clock shift or its row number is impossible")
}
