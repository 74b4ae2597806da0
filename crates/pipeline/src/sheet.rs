//! What the user declares of channels, which comes before anything that is inferred.

use foldhash::HashSet;
use sensemble_core::{Channel, Description, Kind, Limits, Place};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// A table of `--channels`. Where several rows say something of a channel, the later one counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet(pub Vec<Declaration>);

/// One row of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Declaration {
    /// A name or a glob.
    pub channel: String,
    /// What its values stand for.
    pub kind: Option<Kind>,
    /// Their unit.
    pub unit: Option<String>,
    /// A reading beyond these has failed.
    pub limits: Limits,
    /// Shared by the channels of one quantity.
    pub group: Option<String>,
    /// Where it is.
    pub place: Option<Place>,
    /// The name to give it.
    pub alias: Option<String>,
    /// A status that is 0 while it is idle.
    pub runs_with: Option<String>,
    /// The channel that a controller makes it follow.
    pub setpoint: Option<String>,
    /// Whether the input said it of itself, and not the user.
    pub is_from_input: bool,
}

/// Whether `pattern`, a name or a glob, stands for the channel called `name`.
pub fn stands_for(pattern: &str, name: &str) -> bool {
    pattern == name || (pattern.contains(['*', '?']) && WildMatch::new(pattern).matches(name))
}

impl Sheet {
    /// Takes what an input says of its own channels. That overrules earlier inputs, but never the user.
    pub fn underlay(&mut self, rows: &[Declaration]) {
        let named = HashSet::from_iter(rows.iter().map(|row| &row.channel));
        self.0.retain(|row| !(row.is_from_input && named.contains(&row.channel)));
        self.0.splice(..0, rows.iter().map(|row| Declaration { is_from_input: true, ..row.clone() }));
    }

    /// The name that a channel is to go by.
    pub fn name_of<'a>(&'a self, name: &'a str) -> &'a str {
        let own = self.0.iter().filter(|row| row.channel == name);
        own.filter_map(|row| row.alias.as_deref()).next_back().unwrap_or(name)
    }

    /// All that is said of a channel, under its own name or its alias.
    pub fn of(&self, name: &str) -> Declaration {
        let renamed = Vec::from_iter(self.0.iter().filter(|row| row.alias.as_deref() == Some(name)));
        let names = || [name].into_iter().chain(renamed.iter().map(|row| &*row.channel));
        let rows = self.0.iter().filter(|row| names().any(|name| stands_for(&row.channel, name)));
        rows.cloned().fold(Declaration::default(), |earlier, row| Declaration {
            channel: row.channel,
            kind: row.kind.or(earlier.kind),
            unit: row.unit.or(earlier.unit),
            limits: narrowed(earlier.limits, row.limits),
            group: row.group.or(earlier.group),
            place: row.place.or(earlier.place),
            alias: row.alias.or(earlier.alias),
            runs_with: row.runs_with.or(earlier.runs_with),
            setpoint: row.setpoint.or(earlier.setpoint),
            is_from_input: row.is_from_input,
        })
    }

    /// Types a new channel: by what is declared, and for the rest as it is `described`.
    pub fn channel(&self, described: Description) -> Channel {
        let name = self.name_of(described.name);
        let Declaration { kind, unit, .. } = self.of(name);
        let is_text = matches!(described.kind, Some(Kind::Classes(_)));
        let kind = kind.filter(|_| !is_text).or(described.kind);
        self.amended(Channel::infer(Description {
            name,
            unit: unit.as_deref().or(described.unit),
            kind,
            ..described
        }))
    }

    /// A channel that is already typed, with what is declared of it.
    pub fn amended(&self, channel: Channel) -> Channel {
        let declared = self.of(&channel.name);
        let in_full = |name: String| self.name_of(&name).to_owned();
        Channel {
            kind: declared.kind.filter(|_| channel.classes().is_none()).unwrap_or(channel.kind),
            unit: declared.unit.or(channel.unit),
            limits: narrowed(channel.limits, declared.limits),
            place: declared.place.or(channel.place),
            group: declared.group.or(channel.group),
            runs_with: declared.runs_with.map(in_full).or(channel.runs_with),
            setpoint: declared.setpoint.map(in_full).or(channel.setpoint),
            ..channel
        }
    }
}

/// The `later` limits, and those of the `earlier` ones that they neither give nor contradict.
fn narrowed(earlier: Limits, later: Limits) -> Limits {
    let stands = |limit: &f64| later.contains(*limit);
    Limits { min: later.min.or(earlier.min.filter(stands)), max: later.max.or(earlier.max.filter(stands)) }
}
