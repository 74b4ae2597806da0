//! Which channels measure the same thing, how to convert between them, and their joint reading.

mod affinity;
mod anomalies;
mod communities;
mod conversion;
mod curves;
mod fusion;
mod graph;
mod link;
mod links;
mod search;
mod units;

pub use conversion::Conversion;
pub use fusion::{Fusion, consensus, weighted_mean};
pub use link::Link;
pub use links::{Links, Window};
use rayon::prelude::*;
use sensemble_core::{
    Kind, Quantity,
    stats::{self, Sample},
};
use serde::{Deserialize, Serialize};

use super::{Group, Member, identity::Identity};

/// How many other members help to tell a member's noise from its signal.
const INSTRUMENTS: usize = 3;
/// The lead may be this many times as far from its nearest few as the best member is, beyond a trifle.
const LEAD_TOLERANCE: f32 = 1.1;
const TRIFLE: f32 = 0.01;

/// A group, with what is known of each member's conversion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedGroup {
    /// Channels with their conversions to the first.
    members: Vec<(usize, Conversion)>,
}

/// Forms the groups and fits their conversions. `readings` has each channel's trusted readings, else NaN.
///
/// A member that is silent or faulty throughout them keeps the conversion that it had in the `earlier` groups.
pub fn form(
    links: &Links,
    identities: &[Identity],
    readings: &[&[f64]],
    earlier: &[FittedGroup],
    max_rows: usize,
) -> Vec<FittedGroup> {
    let mut known = vec![None; identities.len()];
    for (at, group) in earlier.iter().enumerate() {
        group.members.iter().for_each(|(channel, conversion)| known[*channel] = Some((at, conversion)));
    }
    let convert = |channels: Vec<usize>| {
        let mut sorted = channels.clone();
        sorted.sort_unstable();
        let fellows = |channel: usize| {
            links.of(channel).iter().filter(|link| sorted.binary_search(&(link.other as usize)).is_ok())
        };
        let lead = quiet_member(channels.iter().copied().filter(|&c| identities[c].testifies), fellows)?;
        let fitted = |channel: usize| {
            // Other members' errors are independent of both, which tells their noise from their signal.
            let is_independent =
                |other: usize| [lead, channel].iter().all(|&c| c != other && !links.are_copies(c, other));
            let instruments =
                fellows(channel).filter(|link| is_independent(link.other as usize)).take(INSTRUMENTS);
            let instruments =
                Vec::from_iter(instruments.map(|link| (readings[link.other as usize], link.level)));
            Conversion::fit(readings[channel], readings[lead], &instruments, max_rows)
        };
        let remembered = |channel: usize| {
            let ((group, own), (leads_group, leads)) = known[channel].zip(known[lead])?;
            (group == leads_group).then(|| own.redirected(leads))
        };
        let conversion = |channel: usize| match fellows(channel).next() {
            Some(_) => fitted(channel).or_else(|| remembered(channel)),
            None => remembered(channel).or_else(|| fitted(channel)),
        };
        let assumed =
            |channel: usize| identities[channel].channel.group.as_ref().map(|_| Conversion::ASSUMED);
        let others = channels.iter().filter(|&&channel| channel != lead);
        let mut members = vec![(lead, Conversion::IDENTITY)];
        members.extend(
            others.filter_map(|&channel| Some((channel, conversion(channel).or_else(|| assumed(channel))?))),
        );
        // Every other member has measured the lead's noise.
        let measured = members
            .iter()
            .filter(|&&(channel, _)| identities[channel].testifies && !links.are_copies(channel, lead));
        members[0].1.noise[0] = Sample::new(measured.map(|(_, conversion)| conversion.noise[1]))
            .median()
            .max(f64::MIN_POSITIVE.sqrt());
        (members.len() > 1).then_some(FittedGroup { members })
    };
    communities::find(&affinity::of(links, identities), identities)
        .into_par_iter()
        .filter_map(convert)
        .collect()
}

/// The earliest member that is not much noisier than the best. It leads, and its noise enters every conversion.
fn quiet_member<'a, I: Iterator<Item = &'a Link>>(
    members: impl Iterator<Item = usize>,
    fellows: impl Fn(usize) -> I,
) -> Option<usize> {
    let noise = |member: usize| {
        let nearest = fellows(member).filter(|link| !link.copy).take(INSTRUMENTS);
        // With no link at present, the mean is NaN and gives way to the worst.
        (stats::mean(nearest.map(|link| f64::from(1.0 - link.level.abs()))) as f32).min(1.0) + TRIFLE
    };
    let noises = Vec::from_iter(members.map(|member| (member, noise(member))));
    let least = noises.iter().map(|&(_, noise)| noise).fold(f32::MAX, f32::min);
    noises.iter().find(|&&(_, noise)| noise <= LEAD_TOLERANCE * least).map(|&(member, _)| member)
}

impl FittedGroup {
    /// The member, if any, of which the one at `position` is an exact function.
    fn original(&self, links: &Links, position: usize) -> Option<usize> {
        let channel = self.members[position].0;
        self.members[..position].iter().map(|member| member.0).find(|&other| links.are_copies(channel, other))
    }

    pub fn describe(&self, links: &Links, identities: &[Identity]) -> Group {
        let to = identities[self.members[0].0].unit;
        let members = self.members.iter().enumerate().map(|(position, &(channel, conversion))| Member {
            channel,
            gain: conversion.gain,
            offset: conversion.offset,
            correlation: conversion.correlation,
            noise: conversion.noise[0].sqrt(),
            copy_of: self.original(links, position),
            conversion: units::name(&conversion, identities[channel].unit, to),
            curve: conversion.curve,
        });
        Group { members: members.collect() }
    }

    /// The members that are interchangeable, if two independent ones are.
    pub fn fusion(&self, links: &Links, identities: &[Identity]) -> Option<Fusion> {
        let members = self.members.iter().enumerate().filter(|&(position, (channel, conversion))| {
            let Identity { channel: typed, testifies, .. } = &identities[*channel];
            // Rain that one gauge catches has not fallen on the next, and a mean of states is no state.
            *testifies
                && matches!(typed.kind, Kind::Level | Kind::Maximum | Kind::Minimum)
                && typed.quantity != Some(Quantity::Precipitation)
                && conversion.is_interchangeable()
                && self.original(links, position).is_none()
        });
        Fusion::new(members.map(|(_, &member)| member).collect(), identities)
    }
}
