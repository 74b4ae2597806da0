//! Finds the reference, the sensors, and the channels that may help to correct each.

use sensemble_core::Quantity;
use sensemble_io::read::{ChannelData, Table};
use sensemble_pipeline::{
    quoted,
    select::{Globs, one_of, require_matches, unknown},
};

use super::{figures::Agreement, model::Data, period_name};
use crate::Error;

/// With fewer averages in common, a line and its error are both mostly chance.
const FEWEST_AVERAGES: usize = 10;

fn numeric(table: &Table) -> impl Iterator<Item = &ChannelData> + Clone {
    table.channels.iter().filter(|channel| channel.kind.is_linear())
}

fn names(table: &Table) -> Vec<&str> {
    numeric(table).map(|channel| channel.name.as_str()).collect()
}

pub(super) fn reference<'a>(table: &'a Table, name: &str) -> Result<&'a ChannelData, Error> {
    let (names, option) = (names(table), "--reference");
    let found = one_of(option, name, &names)?;
    numeric(table)
        .find(|channel| Some(&*channel.name) == found)
        .ok_or_else(|| unknown(option, name, &names).into())
}

fn matching<'a>(
    table: &'a Table,
    reference: &ChannelData,
    option: &'static str,
    globs: &[String],
) -> Result<Vec<&'a ChannelData>, Error> {
    let quantities = numeric(table).map(|channel| channel.quantity.as_str());
    require_matches(option, globs, &names(table).into_iter().chain(quantities).collect::<Vec<_>>())?;
    let globs = Globs::new(globs);
    let matches = |channel: &&ChannelData| {
        channel.name != reference.name && (globs.matches(&channel.name) || globs.matches(&channel.quantity))
    };
    Ok(numeric(table).filter(matches).collect())
}

/// Those named; or else those that measure the same; or else each source's closest channel.
pub(super) fn sensors<'a>(
    table: &'a Table,
    reference: &ChannelData,
    globs: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<&'a ChannelData>, Error> {
    let is_alone = numeric(table).all(|channel| channel.source == reference.source);
    let others = numeric(table)
        .filter(|channel| channel.name != reference.name && (is_alone || channel.source != reference.source));
    let quantity = Quantity::named(&reference.quantity);
    let is_alike = |channel: &&ChannelData| {
        channel.quantity.eq_ignore_ascii_case(&reference.quantity)
            || (quantity.is_some() && Quantity::named(&channel.quantity) == quantity)
    };
    let mut sensors = if globs.is_empty() {
        others.clone().filter(is_alike).collect()
    } else {
        matching(table, reference, "--sensor", globs)?
    };
    if sensors.is_empty() && globs.is_empty() {
        let mut close: Vec<(f64, &ChannelData)> =
            others.map(|channel| (Agreement::of(&channel.values, &reference.values).r2, channel)).collect();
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
        let cause = format!(
            "no channel seems to measure what '{}' does. Name the sensors with --sensor, from {}",
            reference.name,
            quoted(&names(table))
        );
        return Err(Error::Option(cause));
    }
    Ok(sensors)
}

pub(super) fn inputs<'a>(
    table: &'a Table,
    reference: &ChannelData,
    globs: &[String],
) -> Result<Vec<&'a ChannelData>, Error> {
    matching(table, reference, "--inputs", globs)
}

/// A sensor's own humidity and temperature, which will still be there when the reference is gone,
/// and the `named` inputs. Where its source has some of those, the other sources' are not used.
pub(super) fn companions<'a>(
    table: &'a Table,
    sensor: &ChannelData,
    reference: &ChannelData,
    named: &[&'a ChannelData],
) -> Vec<&'a ChannelData> {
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
    companions
}

/// Leaves out, with a note, the sensors that cannot be compared with the reference.
pub(super) fn with_enough_overlap<'a>(
    mut data: Vec<Data<'a>>,
    reference: &ChannelData,
    step: i64,
    notes: &mut Vec<String>,
) -> Result<Vec<Data<'a>>, Error> {
    let mut reasons = Vec::new();
    data.retain(|Data { sensor, .. }| {
        let agreement = Agreement::of(&sensor.values, &reference.values);
        let reason = match agreement.count {
            count @ ..FEWEST_AVERAGES => format!(
                "has {count} complete {} averages in common with the reference, and needs {FEWEST_AVERAGES}",
                period_name(step)
            ),
            _ if agreement.r2.is_nan() => {
                "cannot be compared, since it or the reference never changes".into()
            }
            _ => return true,
        };
        reasons.push(format!("{} {reason}", sensor.name));
        false
    });
    if data.is_empty() {
        return Err(Error::Option(format!(
            "{}. Check that the files cover the same time, or average over less with --step",
            reasons[0]
        )));
    }
    notes.extend(reasons.into_iter().map(|reason| format!("Left out: {reason}")));
    Ok(data)
}
