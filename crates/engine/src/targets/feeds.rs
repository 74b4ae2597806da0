//! The inputs that a target's model is given at each step.

use std::f64::consts::TAU;

use sensemble_core::{Calendar, Kind};
use serde::{Deserialize, Serialize};

use crate::network::Checked;
use crate::{Block, Channel, Clock};

/// The first classes of an input each get a feed. The rest are told apart by their number alone.
const CLASS_FEEDS: u8 = 8;

#[derive(Clone, Debug)]
pub struct Feeds {
    feeds: Vec<Feed>,
    calendar: Calendar,
}

/// Anything that goes round is given as two coordinates, so that its end lies next to its start.
///
/// This is in the stable part of a saved state.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Feed {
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
    pub fn new(clock: Clock, calendar: Calendar) -> Self {
        let feeds = match clock {
            Clock::Micros { step } if step <= Clock::DAY / 4 => {
                vec![Feed::Morning, Feed::Midnight, Feed::Weekend]
            }
            Clock::Micros { step } if step <= Clock::DAY => vec![Feed::Weekend],
            _ => Vec::new(),
        };
        Self { feeds, calendar }
    }

    pub fn add(&mut self, channel: usize, kind: &Kind) {
        match kind {
            Kind::Direction => self.feeds.extend([Feed::East(channel), Feed::North(channel)]),
            Kind::Classes(_) => {
                self.feeds.extend((0..CLASS_FEEDS).map(|class| Feed::Is(channel, class)));
                self.feeds.push(Feed::Reading(channel));
            }
            _ => self.feeds.push(Feed::Reading(channel)),
        }
    }

    /// Writes the inputs of one step. A reading that is missing or failed gives way to the network's estimate.
    pub fn gather(
        &self,
        channels: &[Channel],
        block: &Block,
        checked: &Checked,
        row: usize,
        inputs: &mut Vec<f64>,
    ) {
        let cleaned = |channel: usize| checked.channels[channel].cleaned(row, block.columns[channel][row]);
        let radians = |channel: usize| channels[channel].circle.radians(cleaned(channel));
        let time = block.times[row];
        let day_angle = || TAU * self.calendar.time_of_day(time) as f64 / Clock::DAY as f64;
        inputs.clear();
        inputs.extend(self.feeds.iter().map(|feed| match *feed {
            Feed::Reading(channel) => cleaned(channel),
            Feed::East(channel) => radians(channel).sin(),
            Feed::North(channel) => radians(channel).cos(),
            Feed::Is(channel, _) if cleaned(channel).is_nan() => f64::NAN,
            Feed::Is(channel, class) => f64::from(cleaned(channel) == f64::from(class)),
            Feed::Morning => day_angle().sin(),
            Feed::Midnight => day_angle().cos(),
            Feed::Weekend => f64::from(self.calendar.is_weekend(time)),
        }));
    }

    pub fn has(&self, channel: usize) -> bool {
        self.feeds.iter().any(|feed| matches!(*feed, Feed::Reading(own) | Feed::East(own) if own == channel))
    }

    pub fn all(&self) -> &[Feed] {
        &self.feeds
    }

    /// Takes the `feeds` of a saved engine with so many `channels`, and says whether they are of those.
    pub fn restore(&mut self, feeds: Vec<Feed>, channels: usize) -> bool {
        self.feeds = feeds;
        self.feeds.iter().all(|feed| match *feed {
            Feed::Reading(channel) | Feed::East(channel) | Feed::North(channel) | Feed::Is(channel, _) => {
                channel < channels
            }
            Feed::Morning | Feed::Midnight | Feed::Weekend => true,
        })
    }

    pub fn len(&self) -> usize {
        self.feeds.len()
    }

    pub fn name(&self, input: usize, channels: &[Channel]) -> String {
        match self.feeds[input] {
            Feed::Is(channel, class) => {
                format!(
                    "{} is {}",
                    channels[channel].name,
                    channels[channel].class(class.into()).unwrap_or("another")
                )
            }
            Feed::Reading(channel) if channels[channel].classes().is_some() => {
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
