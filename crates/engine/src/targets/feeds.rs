//! The inputs that a target's model is given at each step.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::network::{CLASSES, COMPASS, Checked};
use crate::{Block, Channel, Clock, Time};

/// The first classes of an input each get a feed. The rest are told apart by their number alone.
const CLASS_FEEDS: u8 = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feeds(Vec<Feed>);

/// Anything that goes round is given as two coordinates, so that its end lies next to its start.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Feed {
    Reading(usize),
    East(usize),
    North(usize),
    /// One where the channel has this class, and zero where it has another.
    Is(usize, u8),
    Morning,
    Midnight,
    Weekend,
}

impl Feeds {
    /// Starts with as much of the calendar as the clock's step can tell.
    pub fn new(clock: Clock) -> Self {
        Self(match clock {
            Clock::Micros { step } if step <= Clock::DAY / 4 => {
                vec![Feed::Morning, Feed::Midnight, Feed::Weekend]
            }
            Clock::Micros { step } if step <= Clock::DAY => vec![Feed::Weekend],
            _ => Vec::new(),
        })
    }

    pub fn add(&mut self, channel: usize, unit: Option<&str>) {
        match unit {
            Some(COMPASS) => self.0.extend([Feed::East(channel), Feed::North(channel)]),
            Some(CLASSES) => {
                self.0.extend((0..CLASS_FEEDS).map(|class| Feed::Is(channel, class)));
                self.0.push(Feed::Reading(channel));
            }
            _ => self.0.push(Feed::Reading(channel)),
        }
    }

    /// Writes the inputs of one step. A reading that is missing or failed gives way to the network's estimate.
    pub fn gather(&self, block: &Block, checked: &Checked, row: usize, inputs: &mut Vec<f64>) {
        let cleaned = |channel: usize| checked.channels[channel].cleaned(row, block.columns[channel][row]);
        let time = block.times[row];
        let day_angle = || TAU * time.rem_euclid(Clock::DAY) as f64 / Clock::DAY as f64;
        inputs.clear();
        inputs.extend(self.0.iter().map(|feed| match *feed {
            Feed::Reading(channel) => cleaned(channel),
            Feed::East(channel) => cleaned(channel).to_radians().sin(),
            Feed::North(channel) => cleaned(channel).to_radians().cos(),
            Feed::Is(channel, _) if cleaned(channel).is_nan() => f64::NAN,
            Feed::Is(channel, class) => f64::from(cleaned(channel) == f64::from(class)),
            Feed::Morning => day_angle().sin(),
            Feed::Midnight => day_angle().cos(),
            Feed::Weekend => f64::from(is_weekend(time)),
        }));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn name(&self, input: usize, channels: &[Channel]) -> String {
        match self.0[input] {
            Feed::Is(channel, class) => {
                format!(
                    "{} is {}",
                    channels[channel].name,
                    channels[channel].class(class.into()).unwrap_or("another")
                )
            }
            Feed::Reading(channel) if channels[channel].classes.is_some() => {
                format!("{} (class number)", channels[channel].name)
            }
            Feed::Reading(channel) => channels[channel].name.clone(),
            Feed::East(channel) => format!("{} (sine)", channels[channel].name),
            Feed::North(channel) => format!("{} (cosine)", channels[channel].name),
            Feed::Morning => "time of day (sine)".into(),
            Feed::Midnight => "time of day (cosine)".into(),
            Feed::Weekend => "weekend".into(),
        }
    }
}

/// Day zero, 1 January 1970, was a Thursday.
fn is_weekend(time: Time) -> bool {
    matches!(time.div_euclid(Clock::DAY).rem_euclid(7), 2 | 3)
}
