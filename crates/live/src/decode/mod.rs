//! From a topic and a payload to named readings. The result depends on nothing but the message.

mod content;
mod json;
mod senml;
mod topics;

use content::Decoded;
pub use content::{Content, Message, Origin, Plan, Reading, Value};
use foldhash::HashMap;
use sensemble::io::read::parts::{self, Point, Role};
pub use topics::{BEGIN, END, LABELS, ROWS, TICK, escape};
use topics::{Convention, Own};

use crate::limits;

/// Decodes the messages of one site.
pub struct Decoder {
    /// The start of the site's own topics.
    pub root: String,
    targets: Vec<String>,
    /// A cache, as judging a name takes longer than the rest of a message.
    roles: HashMap<String, Role>,
}

impl Decoder {
    /// `root` is the start of the site's own topics, such as `sensemble/`.
    pub fn new(root: String, targets: Vec<String>) -> Self {
        Self { root, targets, roles: HashMap::default() }
    }

    pub fn decode(&mut self, message: Message) -> Content {
        let convention = Convention::of(message.topic, &self.root);
        let text = match (convention, str::from_utf8(message.payload)) {
            (Convention::Other, _) => return Content::Other,
            _ if message.payload.len() > limits::PAYLOAD => return Content::Oversized,
            // Firmware in C often sends a string's final zero too.
            (_, Ok(text)) => {
                text.trim_matches(|letter: char| letter.is_whitespace() || "\0\u{feff}".contains(letter))
            }
            (_, Err(_)) => return Content::Malformed,
        };
        let mut found = Decoded::default();
        let sound = match (convention, text.as_bytes().first()) {
            (Convention::Own(Own::Tick), _) => return Content::Tick,
            (Convention::Own(Own::End), _) => return Content::End,
            (Convention::Own(Own::Begin), _) => {
                return serde_json::from_str(text).map_or(Content::Malformed, Content::Begin);
            }
            (Convention::Own(Own::Rows), _) => senml::rows(text, &mut found),
            (Convention::Own(Own::Label(topic)), _) => self.label(topic, text, &mut found),
            (_, None) => return Content::Other,
            (_, Some(b'{')) => self.object(convention, text, &mut found),
            (_, Some(b'[')) => self.list(convention, text, message, &mut found),
            _ if text.contains('=') => self.line_protocol(text, &mut found),
            _ => self.bare(convention.source(), text, &mut found),
        };
        match convention {
            _ if found.is_oversized => Content::Oversized,
            _ if !sound => Content::Malformed,
            Convention::Own(Own::Rows) => Content::Readings(Origin::Replay, found.readings),
            Convention::HomeAssistant(_) => {
                // Its exports name an entity so.
                found
                    .readings
                    .iter_mut()
                    .for_each(|reading| reading.name = reading.name.replacen('/', ".", 1));
                Content::Readings(Origin::Cache, found.readings)
            }
            Convention::Zigbee(_) => Content::Readings(Origin::Cache, found.readings),
            _ => Content::Readings(Origin::Sensor, found.readings),
        }
    }

    fn role(&mut self, field: &str) -> Role {
        if let Some(&role) = self.roles.get(field) {
            return role;
        }
        if field.len() > limits::NAME {
            return Role::Reading;
        }
        if self.roles.len() >= 4096 {
            self.roles.clear();
        }
        *self.roles.entry(field.into()).or_insert_with(|| Role::of(field))
    }

    fn bare(&mut self, topic: &str, text: &str, found: &mut Decoded) -> bool {
        let name = topic.strip_suffix("/state").unwrap_or(topic);
        let role = self.role(name.rsplit('/').next().unwrap_or(name));
        let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        found.push(&[name], None, Value::Text(unquoted.into()), None, role);
        unquoted.len() <= limits::NAME
    }

    /// A bare value, or an object with `value` and perhaps `time`.
    fn label(&mut self, topic: &str, text: &str, found: &mut Decoded) -> bool {
        let is_meant = |target: &&String| *target == topic || escape(target) == topic;
        let Some(target) = self.targets.iter().find(is_meant).cloned() else { return false };
        let sound = match text.starts_with('{') {
            true => self.object(Convention::Plain(""), text, found),
            false => self.bare("value", text, found),
        };
        found.readings.retain(|reading| reading.name == "value");
        found.readings.iter_mut().for_each(|reading| reading.name.clone_from(&target));
        sound && !found.readings.is_empty()
    }

    /// Channels are named as when such a file is read: tags, measurement, field.
    fn line_protocol(&mut self, text: &str, found: &mut Decoded) -> bool {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let mut sound = false;
        for Point { measurement, tags, fields, time } in lines.filter_map(Point::parse) {
            sound = true;
            let stamp = time.parse().ok().and_then(parts::epoch_stamp);
            for (field, value) in fields {
                let role = self.role(&field);
                found.push(&[&tags, &measurement, &field], stamp, Value::Text(value.into()), None, role);
            }
        }
        sound
    }
}
