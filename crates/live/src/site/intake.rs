//! The part of a site's state that is not the engine's, and going on from a saved state.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use sensemble::{Pipeline, Time, pipeline::time::Notation};
use serde::{Deserialize, Serialize};

use super::{Receipts, SiteOptions, sensor::Sensor, steps::OpenSteps};
use crate::{Error, Result};

/// What has been taken in and is not in the engine. It is saved within the pipeline.
#[derive(Default, Serialize, Deserialize)]
pub struct Intake {
    /// How far into the driver's log the state reaches.
    pub position: u64,
    pub taken: u64,
    /// In the order of the pipeline's channels.
    pub sensors: Vec<Sensor>,
    /// Names that wait to become channels, with how often each was heard.
    pub candidates: IndexMap<String, u8, RandomState>,
    pub steps: OpenSteps,
    pub replays: Receipts,
}

impl Intake {
    /// What `pipeline` holds from an earlier `serve`, with whatever `run` has added since. Completes `options`.
    pub fn resume(pipeline: &Pipeline, options: &mut SiteOptions) -> Result<Self> {
        options.learning.agree_with(pipeline.learning(), pipeline.clock())?;
        options.learning = pipeline.learning().clone();
        options.time_zone = options.time_zone.take().or(pipeline.decisions().time_zone.clone());
        let has_dates = !matches!(pipeline.decisions().notation, Some(Notation::Rows | Notation::Elapsed));
        let grid = pipeline.decisions().grid.filter(|_| has_dates).ok_or(Error::UndatedState)?;
        if options.step.is_some_and(|step| step != grid.step) {
            return Err(Error::OtherStep(grid.step));
        }
        let mut intake: Self = match &pipeline.intake[..] {
            [] => Self::default(),
            bytes => ciborium::from_reader(bytes).map_err(|cause| Error::ForeignState(cause.into()))?,
        };
        intake.steps.drop_learned(pipeline.last_time());
        intake.sensors.resize(pipeline.channels().len(), Sensor::default());
        Ok(intake)
    }
}

/// Refuses a state that was made from local times east of UTC so lately that every reading would be late.
pub fn check_clock(pipeline: &Pipeline, now: Time) -> Result<()> {
    match (pipeline.decisions().notation, pipeline.last_time()) {
        (Some(Notation::Local), Some(last)) if last > now => Err(Error::StateInFuture(last)),
        (Some(Notation::Local), _) => {
            log::info!("The state's times have no zone, and count as UTC");
            Ok(())
        }
        _ => Ok(()),
    }
}
