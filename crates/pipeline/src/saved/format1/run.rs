//! Migrates the state of `run`, `serve` and Python's `Engine`.

use ciborium::Value;
use sensemble_core::{Calendar, Channel, Circle, Clock, Description, Kind};
use serde::Deserialize;

use super::names::{INTAKE, rename};
use super::network::Network;
use super::{Fields, Result, Unsound, cbor, learners, map};
use crate::time::{Grid, Notation};

/// The unit that stood for a direction.
const COMPASS: &str = "compass degrees";

#[derive(Deserialize)]
struct Untyped {
    name: String,
    unit: Option<String>,
    classes: Option<Vec<String>>,
}

pub fn pipeline(mut model: Value) -> Result {
    let (mut engine, mut decisions) = (model.take("engine")?, model.take("decisions")?);
    decisions.set("last_table", model.take("last_table")?);
    // Python's engine had no grid until its first step.
    if let Clock::Micros { step } = engine.field("settings")?.read("clock")?
        && decisions.field("grid")?.is_null()
    {
        let grid = Grid::choose(&[], Notation::Local, &Calendar::default(), Some(step), None)
            .map_err(Unsound::from_cause)?;
        decisions.set("grid", Value::serialized(&grid)?);
    }
    // Its committees have learned the day and the week in UTC.
    engine.field("settings")?.set("calendar", Value::serialized(&Calendar::default())?);

    let network: Network = engine.read("network")?;
    let readings = network.readings();
    let untyped = engine.read::<Vec<Untyped>>("channels")?.into_iter().enumerate();
    let channels = untyped.map(|(at, channel)| typed(channel, readings.get(at).map_or(&[], Vec::as_slice)));
    engine.set("channels", Value::serialized(&Vec::from_iter(channels))?);
    engine.set("network", network.migrate(&readings));
    let inputs = engine.take("feeds")?;
    engine.set("inputs", inputs);
    engine.items("targets")?.iter_mut().try_for_each(target)?;

    model.replace("intake", intake)?;
    Ok(map([
        ("options", model.take("learning")?),
        ("decisions", decisions),
        ("engine", engine),
        ("intake", model.take("intake")?),
    ]))
}

fn typed(Untyped { name, unit, classes }: Untyped, readings: &[f64]) -> Channel {
    let is_direction = unit.as_deref() == Some(COMPASS);
    let kind = classes.map(Kind::Classes).or(is_direction.then_some(Kind::Direction));
    let unit = unit.as_deref().filter(|_| !is_direction);
    let channel = Channel::infer(Description { name: &name, unit, kind, readings, ..Description::default() });
    // The committees have learned such a direction in degrees.
    if is_direction { Channel { circle: Circle::default(), ..channel } } else { channel }
}

fn target(target: &mut Value) -> Result<()> {
    let committee = learners::model(target.take("model")?)?;
    target.set("committee", committee);
    for pair in target.items("withheld")? {
        let mut issued = pair.as_array_mut().and_then(|pair| pair.first_mut()).into_iter();
        issued.try_for_each(|issued| issued.replace("ticket", learners::ticket))?;
    }
    target.items("unlabelled")?.iter_mut().try_for_each(|issued| issued.replace("ticket", learners::ticket))
}

/// What `serve` had taken in. Its lanes were in the order of the channels, which hold their names and kinds.
fn intake(bytes: Value) -> Result {
    let Some(body) = bytes.as_bytes().filter(|body| !body.is_empty()) else { return Ok(bytes) };
    let mut intake: Value = ciborium::from_reader(&body[..])?;
    let lanes = intake.take("lanes")?.into_map().unwrap_or_default();
    *intake.field("lanes")? = Value::Array(lanes.into_iter().map(|(_, lane)| lane).collect());
    rename(&mut intake, INTAKE);
    Ok(Value::Bytes(cbor(&intake)))
}
