//! A site with a clock that the test sets.

use sensemble::{Pipeline, Time, io::state};
use sensemble_live::{Message, Site, SiteOptions, TICK, site::Counter};
use serde_json::Value;

pub const SECOND: Time = 1_000_000;
/// 2024-01-31T10:00:00Z, in seconds.
pub const NOW: i64 = 1_706_695_200;

pub struct Bench {
    pub site: Site,
    options: SiteOptions,
    /// In seconds.
    pub now: i64,
    pub steps: Vec<Value>,
}

impl Bench {
    /// With a step of a minute.
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut SiteOptions)) -> Self {
        let mut options = SiteOptions { step: Some(60 * SECOND), ..SiteOptions::default() };
        change(&mut options);
        Self {
            site: Site::new("sensemble/".into(), &options, None).unwrap(),
            options,
            now: NOW,
            steps: Vec::new(),
        }
    }

    /// Says whether the message belongs in a log.
    pub fn send(&mut self, topic: &str, payload: impl AsRef<[u8]>) -> bool {
        let message = Message { received: self.now * SECOND, topic, payload: payload.as_ref() };
        self.site.take(message, &mut |step| self.steps.push(serde_json::to_value(step).unwrap())).unwrap()
    }

    /// A reading of `topic.v`, stamped this many seconds after [`NOW`].
    pub fn stamped(&mut self, topic: &str, seconds: i64, value: f64) {
        self.send(topic, format!(r#"{{"ts":{},"v":{value}}}"#, NOW + seconds));
    }

    pub fn wait(&mut self, seconds: i64) {
        self.now += seconds;
        self.send(TICK, "");
    }

    /// The bytes of a checkpoint.
    pub fn save(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        state::encode(self.site.checkpoint(0)?, Pipeline::KIND, &mut bytes).unwrap();
        Some(bytes)
    }

    pub fn restart(&mut self) {
        if let Some(bytes) = self.save() {
            self.load(&bytes);
        }
    }

    pub fn load(&mut self, bytes: &[u8]) {
        let model = state::decode(bytes, Pipeline::KIND).unwrap();
        self.site = Site::new("sensemble/".into(), &self.options, Some(model)).unwrap();
    }

    pub fn count(&self, counter: Counter) -> u64 {
        self.site.counts().get(counter)
    }

    /// Closes every step, and gives each reading as `HH:MM name=value`.
    pub fn readings(&mut self) -> Vec<String> {
        self.wait(86_400);
        let channels = self.steps.iter().flat_map(|step| step["channels"].as_array().unwrap());
        let line = |channel: &Value| {
            let [time, name] = ["time", "channel"].map(|field| channel[field].as_str().unwrap());
            format!("{} {name}={}", &time[11..16], channel["reading"])
        };
        channels.filter(|channel| !channel["reading"].is_null()).map(line).collect()
    }
}
