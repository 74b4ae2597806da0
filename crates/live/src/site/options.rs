//! What the caller can ask of a site.

use std::{fmt, str::FromStr};

use sensemble::pipeline::{Cleaning, notes::Note, sheet::Sheet};
use sensemble::run::Learning;

/// How one network's messages are read and learned.
#[derive(Clone, Debug, Default)]
pub struct SiteOptions {
    /// What to learn. An option left empty takes the state's value.
    pub learning: Learning,
    /// Microseconds between steps. By default it is the state's, or is inferred from the first readings.
    pub step: Option<i64>,
    /// Microseconds that a step waits after its end. By default a step, but two seconds to a minute.
    pub lateness: Option<i64>,
    /// The zone of stamps that name none.
    pub time_zone: Option<String>,
    /// Names or globs to learn although they look like counters or a device's health.
    pub keep: Vec<String>,
    /// Names as they are decoded, each with the channel to give its readings to.
    pub renames: Vec<(String, String)>,
    /// What the user declares of channels, in place of the state's.
    pub declared: Option<Sheet>,
    /// Notes to obey, beside the state's.
    pub notes: Vec<Note>,
    /// Which readings give way to estimates, and which gaps are filled.
    pub cleaning: Cleaning,
}

/// The name of an independent network. It is safe in a topic, a subject, an address and a metric.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct SiteName(String);

impl SiteName {
    /// The start of its own topics on a broker.
    pub fn root(&self) -> String {
        if *self == Self::default() { "sensemble/".into() } else { format!("sensemble/{self}/") }
    }
}

impl Default for SiteName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for SiteName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let name = (is_plain && (1..=64).contains(&text.len())).then(|| Self(text.into()));
        name.ok_or("a site's name is up to 64 letters, digits, - and _")
    }
}

impl fmt::Display for SiteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
