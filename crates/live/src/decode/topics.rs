//! What a topic says of its messages.

use std::borrow::Cow;

/// Under a site's root: a replay's plan.
pub const BEGIN: &str = "replay/begin";
/// Under a site's root: a replay's rows, as SenML.
pub const ROWS: &str = "replay/rows";
/// Under a site's root: the end of a replay.
pub const END: &str = "replay/end";
/// Under a site's root, and before a target's name: its true values.
pub const LABELS: &str = "labels/";
/// The topic by which a driver tells its site the time.
pub const TICK: &str = "sensemble/tick";

/// Who sent a message. Each holds the name of the device, as far as the topic gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Convention<'a> {
    Plain(&'a str),
    Zigbee(&'a str),
    HomeAssistant(&'a str),
    Tasmota(&'a str),
    Rtl433,
    Things(&'a str),
    Own(Own<'a>),
    Other,
}

/// The topics that Sensemble itself listens on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Own<'a> {
    Begin,
    Rows,
    End,
    Tick,
    Label(&'a str),
}

impl<'a> Convention<'a> {
    pub fn of(topic: &'a str, root: &str) -> Self {
        let (first, rest) = topic.split_once('/').unwrap_or((topic, ""));
        let (second, further) = rest.split_once('/').unwrap_or((rest, ""));
        let last = topic.rsplit('/').next().unwrap_or(topic);
        let is_order = |level: &str| matches!(level, "set" | "get" | "command" | "cmnd");
        match first {
            "sensemble" => match topic.strip_prefix(root).unwrap_or_default() {
                _ if topic == TICK => Self::Own(Own::Tick),
                BEGIN => Self::Own(Own::Begin),
                ROWS => Self::Own(Own::Rows),
                END => Self::Own(Own::End),
                own => own.strip_prefix(LABELS).map_or(Self::Other, |target| Self::Own(Own::Label(target))),
            },
            // Home Assistant can stream the entities that we announced, under any base topic.
            _ if topic.contains("sensor/sensemble_") => Self::Other,
            "homeassistant" if matches!(second, "sensor" | "binary_sensor") => {
                rest.strip_suffix("/state").map_or(Self::Other, Self::HomeAssistant)
            }
            "homeassistant" | "tasmota" | "stat" => Self::Other,
            // Homie's attributes begin with a dollar, as the broker's own statistics do.
            _ if topic.split('/').any(|level| is_order(level) || level.starts_with('$')) => Self::Other,
            _ if matches!(last, "availability" | "online" | "announce" | "info" | "debug" | "config") => {
                Self::Other
            }
            "zigbee2mqtt" if second == "bridge" => Self::Other,
            "zigbee2mqtt" => Self::Zigbee(rest),
            "tele" => rest.strip_suffix("/SENSOR").map_or(Self::Other, Self::Tasmota),
            // Its `devices` topics repeat each event, a field at a time.
            "rtl_433" if last == "events" => Self::Rtl433,
            "rtl_433" => Self::Other,
            "v3" => match further.strip_prefix("devices/") {
                Some(device) => device.strip_suffix("/up").map_or(Self::Other, Self::Things),
                None => Self::Plain(topic),
            },
            _ => Self::Plain(topic),
        }
    }

    /// What the names of its channels begin with.
    pub fn source(self) -> &'a str {
        match self {
            Self::Plain(name)
            | Self::Zigbee(name)
            | Self::HomeAssistant(name)
            | Self::Tasmota(name)
            | Self::Things(name) => name,
            _ => "",
        }
    }
}

/// `name` as the end of a topic. Wildcards, and the characters for which a broker may hang up, are written as in
/// a URL.
pub fn escape(name: &str) -> Cow<'_, str> {
    let is_barred = |letter: char| {
        let is_noncharacter = ('\u{fdd0}'..='\u{fdef}').contains(&letter) || letter as u32 & 0xfffe == 0xfffe;
        matches!(letter, '+' | '#') || letter.is_control() || is_noncharacter
    };
    // Brokers limit a topic's levels, so a name with very many keeps none.
    let is_deep = name.bytes().filter(|&byte| byte == b'/').count() > 32;
    let is_barred = |letter| is_barred(letter) || (is_deep && letter == '/');
    if !name.contains(is_barred) {
        return name.into();
    }
    let write = |letter: char| match is_barred(letter) {
        true => letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        false => letter.to_string(),
    };
    name.chars().map(write).collect::<String>().into()
}
