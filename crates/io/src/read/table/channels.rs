//! Names and types the columns that become channels, as an earlier export's were.

use std::collections::HashMap;

use indexmap::IndexSet;
use sensemble_core::{Channel, Description, Kind, Limits};
use sensemble_pipeline::{Decisions, time::own_step};

use super::data::ChannelData;
use crate::read::account::{Note, distinct};
use crate::read::error::Result;
use crate::read::limits::CHANNELS;
use crate::read::options::ReadOptions;
use crate::read::parse::names::{dotted, make_unique};
use crate::read::parse::units;
use crate::read::series::{Column, Series};

/// Settles whether names begin with their source. Those that an earlier export gave without one stay so.
pub(super) fn settle_prefixes(series: &[Series], options: &ReadOptions, decisions: &mut Decisions) {
    let sources = || series.iter().filter(|series| series.channels().next().is_some());
    let Some(first) = sources().next().filter(|_| !decisions.prefixed) else { return };
    if decisions.unprefixed.is_none() {
        let earlier = options.earlier.iter().flat_map(|earlier| earlier.layouts.values());
        let earlier = distinct(earlier.flat_map(|layout| &layout.sources));
        let known = sources().find(|series| series.station.is_empty() && earlier.contains(&&series.source));
        decisions.unprefixed = known.map(|series| series.source.clone());
    }
    // Files are renamed from month to month, and stations are not.
    let is_another = decisions.unprefixed.as_ref().is_some_and(|known| *known != first.source)
        && (options.is_another_source || !first.station.is_empty());
    decisions.prefixed = is_another || sources().any(|series| series.source != first.source);
    if !decisions.prefixed {
        decisions.unprefixed = Some(first.source.clone());
    }
}

fn prefix<'a>(series: &'a Series, decisions: &Decisions) -> Option<&'a str> {
    let is_prefixed = decisions.prefixed && decisions.unprefixed.as_ref() != Some(&series.source);
    is_prefixed.then_some(&series.source)
}

/// One for each column that is a channel. One of the `known` channels keeps its type.
pub(super) fn channels(
    series: &[Series],
    zoned: &[String],
    decisions: &Decisions,
    known: &[Channel],
    notes: &mut Vec<Note>,
) -> Result<Vec<ChannelData>> {
    let known: HashMap<&str, &Channel> = known.iter().map(|channel| (&*channel.name, channel)).collect();
    let mut names = names(series, decisions, &known, notes)?.into_iter();
    let (mut channels, declared) = (Vec::with_capacity(names.len()), &decisions.declared);
    for series in series {
        let step = own_step(&series.times).filter(|_| !series.held);
        for (column, name) in series.channels().zip(names.by_ref()) {
            let kind = match column.kind {
                Kind::Classes(_) => Some(Kind::Classes(decisions.classes[&column.quantity].clone())),
                Kind::Direction => Some(Kind::Direction),
                _ => None,
            };
            let is_numbers = !matches!(kind, Some(Kind::Classes(_)));
            let earlier = known.get(&*name).filter(|known| is_numbers && known.classes().is_none());
            let (source, unit) = (prefix(series, decisions), column.unit.as_deref());
            let described = Description { name: &name, source, unit, kind, readings: &column.values };
            channels.push(ChannelData {
                typed: earlier
                    .map_or_else(|| declared.channel(described), |&known| declared.amended(known.clone())),
                source: series.source.clone(),
                quantity: column.quantity.clone(),
                zoned: zoned.contains(&series.source),
                step,
                values: Vec::new(),
                remarks: Vec::new(),
                raw: column.summary,
            });
        }
    }
    let is_open = |channel: &ChannelData| {
        !known.contains_key(&*channel.name) && declared.of(&channel.name).kind.is_none()
    };
    share_amounts(&mut channels, is_open);
    Ok(channels)
}

/// A gauge with too little rain to be known by is an amount if that column is one at most stations.
fn share_amounts(channels: &mut [ChannelData], is_open: impl Fn(&ChannelData) -> bool) {
    let mut votes: HashMap<String, (i64, Limits)> = HashMap::new();
    for channel in channels.iter() {
        let (lead, limits) = votes.entry(channel.quantity.clone()).or_default();
        if channel.kind == Kind::Amount {
            (*lead, *limits) = (*lead + 1, channel.limits);
        } else {
            *lead -= 1;
        }
    }
    for channel in channels.iter_mut().filter(|channel| channel.kind == Kind::Level) {
        if let (1.., Limits { min, .. }) = votes[&channel.quantity]
            && is_open(channel)
        {
            channel.typed.kind = Kind::Amount;
            channel.typed.limits.min = channel.limits.min.or(min.filter(|&min| channel.limits.contains(min)));
        }
    }
}

/// A name of its own for each channel. Readings in another unit than their namesake's have it added.
fn names(
    series: &[Series],
    decisions: &Decisions,
    known: &HashMap<&str, &Channel>,
    notes: &mut Vec<Note>,
) -> Result<Vec<String>> {
    // Results begin with a column `time`, which no channel may share.
    let mut taken = IndexSet::from(["time".to_owned()]);
    let mut names = vec!["time".to_owned()];
    for series in series {
        for Column { quantity, unit, .. } in series.channels() {
            let name = dotted([prefix(series, decisions).unwrap_or_default(), quantity]);
            let name = decisions.declared.name_of(&name).to_owned();
            let is_open =
                |known: &&&Channel| known.kind.is_linear() && decisions.declared.of(&name).unit.is_none();
            let namesake = known.get(&*name).filter(is_open);
            let units = namesake.and_then(|known| known.unit.as_ref()).zip(unit.as_ref());
            let changed = units.filter(|(before, now)| !units::same(before, now));
            let is_other = changed.is_some() || !taken.insert(name.clone());
            let own =
                unit.as_ref().filter(|_| is_other).map_or(name.clone(), |unit| format!("{name} ({unit})"));
            notes.extend(changed.filter(|_| !known.contains_key(&*own)).map(|(before, now)| {
                Note::warning(format!("{name} was in {before} and is now in {now}, so it goes on as {own}"))
            }));
            names.push(own);
        }
    }
    CHANNELS.check(names.len() - 1)?;
    make_unique(&mut names);
    Ok(names.split_off(1))
}
