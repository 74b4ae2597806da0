//! Finds the reference, the sensors, and the channels that may help to correct each.

use sensemble_core::Quantity;
use sensemble_io::read::{ChannelData, Table};
use sensemble_pipeline::select::{Globs, one_of, require_matches, unknown};

use super::data::Data;
use super::figures::{Agreement, period_name};
use crate::error::{CalibrateError, Error, Incomparable};

/// With fewer averages in common, a line and its error are both mostly chance.
const FEWEST_AVERAGES: usize = 10;

fn numeric(table: &Table) -> impl Iterator<Item = &ChannelData> + Clone {
    table.channels.iter().filter(|channel| channel.kind.is_linear())
}

fn names(table: &Table) -> Vec<&str> {
    numeric(table).map(|channel| channel.name.as_str()).collect()
}

/// Sensors and the reference that stood beside them.
#[derive(Clone, Copy)]
pub(super) struct Collocation<'a> {
    pub table: &'a Table,
    pub reference: &'a ChannelData,
}

impl<'a> Collocation<'a> {
    pub fn new(table: &'a Table, reference: &str) -> Result<Self, Error> {
        let (names, option) = (names(table), "--reference");
        let found = one_of(option, reference, &names)?;
        let found = numeric(table).find(|channel| Some(&*channel.name) == found);
        Ok(Self { table, reference: found.ok_or_else(|| unknown(option, reference, &names))? })
    }

    /// The channels that an `option` names, apart from the reference.
    pub fn matching(self, option: &'static str, globs: &[String]) -> Result<Vec<&'a ChannelData>, Error> {
        let Self { table, reference } = self;
        let quantities = numeric(table).map(|channel| channel.quantity.as_str());
        require_matches(option, globs, &names(table).into_iter().chain(quantities).collect::<Vec<_>>())?;
        let globs = Globs::new(globs);
        let matches = |channel: &&ChannelData| {
            channel.name != reference.name
                && (globs.matches(&channel.name) || globs.matches(&channel.quantity))
        };
        Ok(numeric(table).filter(matches).collect())
    }

    /// Those named; or else those that measure the same; or else each source's closest channel.
    pub fn sensors(self, globs: &[String], notes: &mut Vec<String>) -> Result<Vec<&'a ChannelData>, Error> {
        let Self { table, reference } = self;
        let is_alone = numeric(table).all(|channel| channel.source == reference.source);
        let others = numeric(table).filter(|channel| {
            channel.name != reference.name && (is_alone || channel.source != reference.source)
        });
        let quantity = Quantity::named(&reference.quantity);
        let is_alike = |channel: &&ChannelData| {
            channel.quantity.eq_ignore_ascii_case(&reference.quantity)
                || (quantity.is_some() && Quantity::named(&channel.quantity) == quantity)
        };
        let mut sensors = if globs.is_empty() {
            others.clone().filter(is_alike).collect()
        } else {
            self.matching("--sensor", globs)?
        };
        if sensors.is_empty() && globs.is_empty() {
            let mut close: Vec<(f64, &ChannelData)> = others
                .map(|channel| (Agreement::of(&channel.values, &reference.values).r2, channel))
                .collect();
            close.retain(|(r2, channel)| {
                *r2 >= 0.5 && (quantity.is_none() || Quantity::named(&channel.quantity).is_none())
            });
            let is_beaten = |own: &(f64, &ChannelData)| {
                !is_alone && close.iter().any(|other| other.1.source == own.1.source && other.0 > own.0)
            };
            sensors = close.iter().filter(|own| !is_beaten(own)).map(|own| own.1).collect();
            notes.push("No name says what the sensors measure, so they were chosen by correlation; --sensor names others".into());
        }
        if sensors.is_empty() {
            let channels = names(table).into_iter().map(Into::into).collect();
            return Err(CalibrateError::NoSensor { reference: reference.name.clone(), channels }.into());
        }
        Ok(sensors)
    }

    /// A sensor with its own humidity and temperature, which will still be there when the reference is gone,
    /// and the `named` inputs. Where its source has some of those, the other sources' are not used.
    pub fn companions(self, sensor: &'a ChannelData, named: &[&'a ChannelData]) -> Data<'a> {
        let Self { table, reference } = self;
        let is_own = |channel: &ChannelData| channel.source == sensor.source;
        // In one table, what measures the same as the reference is another sensor.
        let weather = [Quantity::Humidity, Quantity::Temperature]
            .into_iter()
            .filter(|&quantity| Quantity::named(&reference.quantity) != Some(quantity));
        let mut companions: Vec<&ChannelData> = weather
            .filter_map(|quantity| {
                numeric(table)
                    .find(|channel| is_own(channel) && Quantity::named(&channel.quantity) == Some(quantity))
            })
            .collect();
        for &input in named {
            let has_own = named.iter().any(|other| is_own(other) && other.quantity == input.quantity);
            if (is_own(input) || !has_own) && companions.iter().all(|known| known.name != input.name) {
                companions.push(input);
            }
        }
        companions.retain(|channel| channel.name != sensor.name);
        Data::new(sensor, companions)
    }

    /// Leaves out, with a note, the sensors that cannot be compared with the reference.
    pub fn keep_comparable(
        self,
        data: &mut Vec<Data>,
        notes: &mut Vec<String>,
    ) -> Result<(), CalibrateError> {
        let mut reasons = Vec::new();
        data.retain(|Data { sensor, .. }| {
            let Agreement { count, r2, .. } = Agreement::of(&sensor.values, &self.reference.values);
            let (sensor, period) = (sensor.name.clone(), period_name(self.table.clock.step()));
            reasons.push(match count {
                ..FEWEST_AVERAGES => {
                    Incomparable::TooBrief { sensor, count, period, needed: FEWEST_AVERAGES }
                }
                _ if r2.is_nan() => Incomparable::Constant(sensor),
                _ => return true,
            });
            false
        });
        notes.extend(reasons.iter().map(|reason| format!("Left out: {reason}")));
        if data.is_empty() { Err(CalibrateError::NothingToCompare(reasons.remove(0))) } else { Ok(()) }
    }
}
