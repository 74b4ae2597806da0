//! The simulated worlds.

mod earthquakes;
mod microphones;
pub mod plate;
mod world;

pub use world::{Samples, Signal, World, loudest};

use super::scenario::{Scenario, WorldKind};
use crate::Error;

/// The world that `scenario` is set in.
pub fn make(scenario: &Scenario) -> Result<Box<dyn World>, Error> {
    scenario.check_world()?;
    Ok(match scenario.world {
        WorldKind::Plate => Box::new(plate::Plate::new(scenario.size)),
        WorldKind::Earthquakes => Box::new(earthquakes::Basin::new(scenario.size)),
        WorldKind::Microphones => Box::new(microphones::Field::new(scenario.recordings.as_deref())?),
    })
}
