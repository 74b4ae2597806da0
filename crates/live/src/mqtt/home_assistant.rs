//! Discovery messages, by which Home Assistant shows each output as a sensor.

use std::collections::BTreeMap;

use sensemble::core::Kind;
use serde_json::json;

use super::options::STATUS;
use crate::{SiteName, Step};

pub struct Announcements {
    site: SiteName,
    /// By the topic of each output: the topic and the text of its configuration.
    made: BTreeMap<String, (String, String)>,
}

impl Announcements {
    pub fn new(site: SiteName) -> Self {
        Self { site, made: BTreeMap::new() }
    }

    pub fn all(&self) -> impl Iterator<Item = (String, String)> {
        self.made.values().cloned()
    }

    /// The announcement of the output on `topic`, unless it has been made.
    pub fn add(&mut self, step: &Step, family: &str, channel: &str, topic: &str) -> Option<(String, String)> {
        if self.made.contains_key(topic) {
            return None;
        }
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        // The checksum keeps apart names that differ only in what an id cannot hold.
        let slug = String::from_iter(channel.chars().map(plain).take(64));
        let id = format!("sensemble_{slug}_{:08x}", crc32fast::hash(topic.as_bytes()));
        let (name, field) = match family {
            "predictions" => (format!("{channel} predicted"), "prediction"),
            "fused" => (format!("{channel} fused"), "value"),
            _ => (channel.into(), "value"),
        };
        let mut config = json!({
            "name": name,
            "unique_id": id,
            "state_topic": topic,
            // It writes `null` as `None`, which is Home Assistant's word for unknown.
            "value_template": format!("{{{{ value_json.{field} }}}}"),
            "json_attributes_topic": topic,
            "availability_topic": self.site.root() + STATUS,
            "device": {
                "identifiers": [format!("sensemble_{}", self.site)],
                "name": if self.site == SiteName::default() { "Sensemble".into() } else { format!("Sensemble {}", self.site) },
                "sw_version": env!("CARGO_PKG_VERSION"),
            },
        });
        // With a state class or a unit, a sensor must be a number.
        let typed = step.channels.iter().find(|known| known.name == channel)?;
        if typed.classes().is_none() {
            let (class, unit) = match typed.kind {
                // Its statistics would otherwise average across north.
                Kind::Direction => ("measurement_angle", Some("°")),
                _ => ("measurement", typed.unit.as_deref()),
            };
            config["state_class"] = class.into();
            if let Some(unit) = unit {
                config["unit_of_measurement"] = unit.into();
            }
        }
        let announcement = (format!("homeassistant/sensor/{id}/config"), config.to_string());
        Some(self.made.entry(topic.into()).or_insert(announcement).clone())
    }
}
