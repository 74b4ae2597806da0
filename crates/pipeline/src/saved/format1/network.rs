//! Takes from format 1's network what outlasts its detectors: the window of readings, and the open faults.

use ciborium::Value;
use sensemble_core::{Time, packed};
use serde::Deserialize;

use super::map;

#[derive(Deserialize)]
pub struct Network {
    agents: Vec<Agent>,
    times: Value,
    schedule: Schedule,
}

#[derive(Deserialize)]
struct Schedule {
    steps: u64,
}

#[derive(Deserialize)]
struct Agent {
    model: Model,
    history: History,
    watch: Watch,
}

#[derive(Deserialize)]
struct Model {
    standing: String,
    peers: Vec<(u32, f32)>,
}

#[derive(Deserialize)]
struct History {
    /// The reading where it had any trust, and otherwise an estimate.
    #[serde(with = "packed")]
    values: Vec<f64>,
    #[serde(with = "packed")]
    trust: Vec<u8>,
    /// The latest readings that had none, by the numbers of their steps.
    doubted: Vec<(u64, f64)>,
}

#[derive(Deserialize)]
struct Watch {
    case: Option<Case>,
    /// Whether the channel's jumps were taken for its nature.
    habitual: bool,
}

#[derive(Deserialize)]
struct Case {
    symptom: String,
    trail: Trail,
    detected: Time,
    tally: Tally,
}

#[derive(Deserialize)]
struct Trail {
    start: Time,
}

#[derive(Deserialize)]
struct Tally {
    count: f64,
    /// The last of them is the error's.
    mean: [f64; 3],
    /// The sum of the errors' sizes.
    distance: f64,
}

impl Network {
    /// Each channel's readings.
    pub fn readings(&self) -> Vec<Vec<f64>> {
        self.agents.iter().map(|agent| agent.history.readings(self.schedule.steps)).collect()
    }

    /// In format 2, with its `readings` and no weights.
    pub fn migrate(self, readings: &[Vec<f64>]) -> Value {
        let bytes =
            |column: &Vec<f64>| Value::Bytes(column.iter().flat_map(|value| value.to_le_bytes()).collect());
        let episodes = self.agents.iter().zip(0..).filter_map(|(agent, channel)| agent.open_episode(channel));
        map([
            ("readings", Value::Array(readings.iter().map(bytes).collect())),
            ("open_episodes", Value::Array(episodes.collect())),
            ("times", self.times),
            ("weights", Value::Null),
        ])
    }
}

impl History {
    fn readings(&self, steps: u64) -> Vec<f64> {
        let trusted = |(&value, &trust)| if trust > 0u8 { value } else { f64::NAN };
        let mut readings = Vec::from_iter(self.values.iter().zip(&self.trust).map(trusted));
        for &(step, reading) in self.doubted.iter().filter(|doubted| doubted.0 < steps) {
            if let Some(at) = (readings.len() as u64).checked_sub(steps - step) {
                readings[at as usize] = reading;
            }
        }
        readings
    }
}

impl Agent {
    /// A drift or a change of gain is given as its mean offset. The rebuilt network names it afresh.
    fn open_episode(&self, channel: u64) -> Option<Value> {
        let Case { symptom, trail, detected, tally } = self.watch.case.as_ref()?;
        let (error, distance) = (tally.mean[2], tally.distance / tally.count.max(1.0));
        let (kind, size) = match symptom.as_str() {
            "Spike" if self.watch.habitual => return None,
            "Spike" => ("spike", distance.copysign(error)),
            "Rough" => ("noise", distance),
            "Flat" => ("stuck", distance),
            _ if self.model.standing == "Paired" => ("disagreement", error),
            _ => ("offset", error),
        };
        Some(map([
            ("channel", channel.into()),
            ("kind", kind.into()),
            ("start", trail.start.into()),
            ("end", Value::Null),
            ("detected", (*detected).into()),
            ("size", size.into()),
            ("witnesses", Value::Array(self.model.peers.iter().map(|peer| peer.0.into()).collect())),
        ]))
    }
}
