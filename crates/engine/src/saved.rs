//! The engine as it is saved: plain data that every release can read, with each learner's weights sealed inside.

use std::borrow::Cow;

use sensemble_core::{Channel, Kind};
use sensemble_learn::saved::{Unsound, require};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::network::saved::SavedNetwork;
pub use crate::network::saved::is_time;
use crate::targets::{Feed, SavedTarget, Target};
use crate::{Engine, Settings, Time};

#[derive(Serialize, Deserialize)]
struct SavedEngine<'a> {
    settings: Cow<'a, Settings>,
    channels: Cow<'a, [Channel]>,
    /// What each input of the targets' committees is.
    inputs: Cow<'a, [Feed]>,
    last_time: Option<Time>,
    network: SavedNetwork,
    targets: Vec<SavedTarget<'a>>,
}

impl Serialize for Engine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { settings, channels, network, feeds, targets, last_time } = self;
        SavedEngine {
            settings: Cow::Borrowed(settings),
            channels: channels.into(),
            inputs: feeds.all().into(),
            last_time: *last_time,
            network: network.save(),
            targets: targets.iter().map(Target::save).collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Engine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(SavedEngine::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn restore(saved: SavedEngine) -> Result<Engine, Unsound> {
    let SavedEngine { settings, channels, inputs, last_time, network, targets } = saved;
    let step = settings.clock.step();
    require(
        step > 0 && last_time.into_iter().chain([step]).all(is_time),
        "its step or its time is impossible",
    )?;
    check_channels(&channels)?;
    let mut engine = Engine::new(settings.into_owned()).map_err(Unsound::from_cause)?;
    for channel in channels.into_owned() {
        let (is_classes, position) = (matches!(channel.kind, Kind::Classes(_)), engine.add(channel, false));
        require(engine.channels[position].classes().is_some() == is_classes, "a target is not of its task")?;
    }
    let is_input = engine.feeds.restore(inputs.into_owned(), engine.channels.len());
    require(is_input, "an input is none of its channels")?;
    require(targets.len() == engine.targets.len(), "its targets are not those of its options")?;
    for (target, saved) in engine.targets.iter_mut().zip(targets) {
        target.restore(saved, &engine.channels[target.channel()], engine.feeds.len(), last_time)?;
    }
    engine.network.restore(network, last_time)?;
    engine.last_time = last_time;
    Ok(engine)
}

fn check_channels(channels: &[Channel]) -> Result<(), Unsound> {
    let mut names = Vec::from_iter(channels.iter().map(|channel| &channel.name));
    names.sort_unstable();
    require(names.is_sorted_by(|a, b| a < b), "two of its channels have one name")?;
    let are_in_order = |Channel { limits, .. }: &Channel| {
        limits.min.unwrap_or(f64::NEG_INFINITY) <= limits.max.unwrap_or(f64::INFINITY)
    };
    require(channels.iter().all(are_in_order), "a channel's limits are not in order")
}
