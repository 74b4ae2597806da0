//! The part of a site's state that is not the engine's, and going on from a saved state.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use sensemble::{
    Time,
    engine::{Channel, network::COMPASS},
    io::read::{Kind, Notation, duration_text},
    run::Model,
};
use serde::{Deserialize, Serialize};

use super::{Receipts, SiteOptions, lane::Lane, steps::OpenSteps};
use crate::{Error, Result};

/// What has been taken in and is not in the engine. It is saved within the model.
#[derive(Default, Serialize, Deserialize)]
pub struct Intake {
    /// How far into the driver's log the state reaches.
    pub position: u64,
    pub taken: u64,
    /// In the order of the engine's channels.
    pub lanes: IndexMap<String, Lane, RandomState>,
    /// Names that wait to become channels, with how often each was heard.
    pub strangers: IndexMap<String, u8, RandomState>,
    pub steps: OpenSteps,
    pub replays: Receipts,
}

impl Intake {
    /// What `model` holds from an earlier `serve`, with whatever `run` has added since. Completes `options`.
    pub fn resume(model: &mut Model, options: &mut SiteOptions) -> Result<Self> {
        options.learning.agree_with(&model.learning, model.clock())?;
        options.learning = model.learning.clone();
        options.time_zone = options.time_zone.take().or(model.decisions.time_zone.clone());
        let refuse = |cause: String| Error::Refused(format!("{cause}. Name a new file with --state"));
        let has_dates = !matches!(model.decisions.notation, Some(Notation::Rows | Notation::Elapsed));
        let Some(grid) = model.decisions.grid.filter(|_| has_dates) else {
            return Err(refuse("the state was learned from a table with no dates".into()));
        };
        if options.step.is_some_and(|step| step != grid.step) {
            return Err(refuse(format!(
                "--step differs from the state's, which is {}",
                duration_text(grid.step)
            )));
        }
        let mut intake: Self = match &model.intake[..] {
            [] => Self::default(),
            bytes => ciborium::from_reader(bytes).map_err(|cause| {
                refuse(format!("the state is from another version of Sensemble ({cause})"))
            })?,
        };
        intake.steps.drop_learned(model.engine.last_time());
        for Channel { name, unit, .. } in &model.engine.channels()[intake.lanes.len()..] {
            let kind = if unit.as_deref() == Some(COMPASS) { Kind::Direction } else { Kind::Number };
            intake.lanes.insert(name.clone(), Lane::new(kind, unit.clone()));
        }
        for (lane, channel) in intake.lanes.values_mut().zip(model.engine.channels()) {
            if let Some(classes) = &channel.classes {
                lane.kind = Kind::Classes(classes.clone());
            }
        }
        Ok(intake)
    }
}

/// Refuses a state that was made from local times east of UTC so lately that every reading would be late.
pub fn check_clock(model: &Model, now: Time) -> Result<()> {
    match (model.decisions.notation, model.engine.last_time()) {
        (Some(Notation::Local), Some(last)) if last > now => Err(Error::Refused(format!(
            "the state ends at {}, with no zone, and in UTC that is still to come. \
                 Make it again with `run --time-zone`",
            Notation::Local.text(last)
        ))),
        (Some(Notation::Local), _) => {
            log::info!("The state's times have no zone, and count as UTC");
            Ok(())
        }
        _ => Ok(()),
    }
}
