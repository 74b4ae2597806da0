//! Which channels measure the same thing, how to convert between them, and their joint reading.

mod anomalies;
mod communities;
mod conversion;
mod curves;
mod fusion;
mod links;
mod search;
mod units;

pub use conversion::Conversion;
pub use fusion::{Fusion, consensus, weighted_mean};
pub use links::{Link, Links, Window};
use rayon::prelude::*;
use sensemble_core::stats::Sample;

use super::{Group, Member, identity::Identity};

/// A group, with what is known of each member's conversion.
pub struct FittedGroup {
    /// Channels with their conversions to the first.
    members: Vec<(usize, Conversion)>,
}

/// Forms the groups and fits their conversions. `readings` has each channel's trusted readings, else NaN.
pub fn form(
    links: &Links,
    identities: &[Identity],
    readings: &[&[f64]],
    max_rows: usize,
) -> Vec<FittedGroup> {
    let convert = |channels: Vec<usize>| {
        let lead = channels[0];
        let members = channels.iter().map(|&channel| {
            // Other members' errors are independent of both, which tells their noise from their signal.
            let independent = |other: &usize| {
                [lead, channel].iter().all(|&c| c != *other && !links.are_copies(c, *other))
                    && channels.contains(other)
            };
            let instruments = links.of(channel).iter().filter(|link| independent(&(link.other as usize)));
            let instruments: Vec<_> =
                instruments.take(3).map(|link| (readings[link.other as usize], link.level)).collect();
            let conversion = if channel == lead {
                Some(Conversion::IDENTITY)
            } else {
                Conversion::fit(readings[channel], readings[lead], &instruments, max_rows)
            };
            Some((channel, conversion?))
        });
        let mut members: Vec<_> = members.flatten().collect();
        // Every other member has measured the lead's noise.
        let measured = members
            .iter()
            .filter(|&&(channel, _)| identities[channel].testifies && !links.are_copies(channel, lead));
        members[0].1.noise[0] = Sample::new(measured.map(|(_, conversion)| conversion.noise[1]))
            .median()
            .max(f64::MIN_POSITIVE.sqrt());
        FittedGroup { members }
    };
    let groups = communities::find(links, identities).into_par_iter().map(convert);
    groups.filter(|group| group.members.len() > 1).collect()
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
            identities[*channel].testifies
                && conversion.is_interchangeable()
                && self.original(links, position).is_none()
        });
        Fusion::new(members.map(|(_, &member)| member).collect())
    }
}
