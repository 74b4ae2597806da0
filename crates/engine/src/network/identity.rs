//! What the network knows of a channel before its first reading.

use sensemble_core::{Channel, Unit};
use serde::{Deserialize, Serialize};

use super::nature::Nature;

/// A channel's type and standing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub channel: Channel,
    pub nature: Nature,
    /// Whether its readings may bear on other channels.
    pub testifies: bool,
    /// Its unit, if that is a known one.
    pub unit: Option<Unit>,
    /// The same column of the nearest other stations, with their distances in kilometres.
    pub nearest: Vec<(u32, f64)>,
    /// Its bare column in lower case, if it has a source.
    column: Option<String>,
}

impl Identity {
    pub fn new(channel: &Channel, testifies: bool) -> Self {
        Self {
            testifies: testifies && channel.classes().is_none(),
            unit: channel.unit.as_deref().and_then(Unit::named),
            column: (!channel.source.is_empty()).then(|| channel.bare_column().to_lowercase()),
            nature: Nature::of(channel),
            nearest: Vec::new(),
            channel: channel.clone(),
        }
    }

    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// Whether their units allow them to measure one quantity. An unknown unit goes only with its own spelling,
    /// unless their names agree.
    pub fn is_comparable_to(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.channel.unit, &other.channel.unit) else { return true };
        let is_named_alike = || {
            self.is_namesake_of(other)
                || self.channel.quantity.is_some_and(|own| Some(own) == other.channel.quantity)
        };
        match self.unit.zip(other.unit) {
            Some((own, others)) => own.measures_the_same_as(others),
            None => own.eq_ignore_ascii_case(others) || is_named_alike(),
        }
    }

    /// Whether their names say that they measure different things.
    pub fn is_distinct_from(&self, other: &Self) -> bool {
        self.channel.quantity.zip(other.channel.quantity).is_some_and(|(a, b)| a != b)
    }

    /// Whether both are the same column of two sources.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        self.column.is_some() && self.column == other.column
    }
}
