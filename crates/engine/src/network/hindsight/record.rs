//! The whole record at once: every test that needs no regression, so that no fault is too long to see.

use std::{borrow::Cow, ops::Range};

use rayon::prelude::*;

use super::timeline::Timeline;
use crate::{
    Block,
    network::{
        Flag, Network,
        faults::{
            Baseline, Controls, Finding, POLICY, Screened, Test, Testimony,
            agents::{excursion, level_shift, station::Stations},
            resolve,
        },
        identity::Identity,
    },
};

/// So many close peers are asked about a level shift.
const CLOSEST: usize = 5;

pub struct Record<'a> {
    pub network: &'a Network,
    /// Each channel's readings, at every step of the timeline.
    pub columns: Vec<Cow<'a, [f64]>>,
    pub channels: Vec<Screened>,
    pub controls: Controls,
}

impl<'a> Record<'a> {
    pub fn new(network: &'a Network, timeline: &Timeline, block: &Block<'a>) -> Self {
        let column = |(channel, &given): (usize, &&'a [f64])| {
            if timeline.times.len() == given.len()
                && !given.iter().fold(false, |any, v| any | v.is_infinite())
            {
                return Cow::Borrowed(given);
            }
            let mut readings = timeline.gather(given, 0..timeline.times.len(), f64::NAN);
            let remembered = network.agents[channel].trusted().into_iter().take(timeline.remembered);
            readings.iter_mut().zip(remembered).for_each(|(reading, earlier)| *reading = earlier);
            readings
                .iter_mut()
                .filter(|reading| reading.is_infinite())
                .for_each(|reading| *reading = f64::NAN);
            Cow::Owned(readings)
        };
        let columns: Vec<_> = block.columns.par_iter().enumerate().map(column).collect();
        let screen = |(readings, identity): (&Cow<[f64]>, &Identity)| {
            Screened::new(readings, &identity.nature, network.steps_per_day())
        };
        let channels = columns.par_iter().zip(&network.identities).map(screen).collect();

        let (controls, stations) = (Controls::among(&network.identities), Stations::of(&network.identities));
        let mut record = Self { network, columns, channels, controls };
        record.extend(record.each(|channel| record.flat_lines(channel)));
        record.hear_the_process();
        record.extend(stations.members.par_iter().flat_map_iter(|members| record.freezes(members)).collect());
        record.channels.par_iter_mut().zip(&network.agents).for_each(|(screened, agent)| {
            excursion::join_failures(&mut screened.findings, &agent.trust);
        });
        record.extend(record.level_shifts());
        record.extend(
            stations.named().par_iter().flat_map_iter(|members| record.associations(members)).collect(),
        );
        record
    }

    pub fn baseline(&self, channel: usize) -> Option<&Baseline> {
        self.channels[channel].baseline.as_ref()
    }

    /// The rows that a channel's findings flag so far, in order, each with its finding.
    pub fn flagged(&self, channel: usize) -> Vec<(Range<usize>, Flag, &Finding)> {
        let findings = &self.channels[channel].findings;
        let pieces = resolve(findings, &self.network.agents[channel].trust).into_iter();
        pieces.map(|(rows, flag, at)| (rows, flag, &findings[at])).collect()
    }

    fn each(&self, test: impl Fn(usize) -> Vec<Finding> + Sync) -> Vec<(usize, Finding)> {
        let findings = |channel| test(channel).into_iter().map(move |finding| (channel, finding));
        (0..self.channels.len()).into_par_iter().flat_map_iter(findings).collect()
    }

    fn extend(&mut self, findings: Vec<(usize, Finding)>) {
        findings.into_iter().for_each(|(channel, finding)| self.channels[channel].findings.push(finding));
    }

    fn flat_lines(&self, channel: usize) -> Vec<Finding> {
        let nature = &self.network.identities[channel].nature;
        let lines = self.channels[channel].flat_lines.iter().filter_map(|(rows, line, leap)| {
            let evidence = line.evidence(nature, || self.peers_moved(channel, rows));
            (evidence.strength >= POLICY.faintest)
                .then(|| Finding { leap: Some(*leap), ..Finding::growing(rows.clone(), evidence) })
        });
        lines.collect()
    }

    /// Whether most of a channel's like crossed much of their bulk during `rows`, and kept changing as they usually do.
    fn peers_moved(&self, channel: usize, rows: &Range<usize>) -> bool {
        let changes = |readings: &[f64]| {
            readings.windows(2).filter(|two| (two[1] - two[0]).abs() > 0.0).count() as f64
                / readings.len() as f64
        };
        let moved = |peer: usize| {
            let (all, during) = (&self.columns[peer][..], &self.columns[peer][rows.clone()]);
            let (low, high) =
                during.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
            let around = rows.start.saturating_sub(4 * rows.len())..all.len().min(rows.end + 4 * rows.len());
            self.baseline(peer).is_some_and(|baseline| high - low > POLICY.sharp * baseline.width())
                && changes(during) > POLICY.sharp * changes(&all[around])
        };
        let peers = self.peers(channel);
        2 * peers.iter().filter(|&&peer| moved(peer)).count() > peers.len()
    }

    /// The channels that measure what this one does: its peers, or else its namesakes at other stations.
    pub fn peers(&self, channel: usize) -> Vec<usize> {
        let (links, identities) = (&self.network.links, &self.network.identities);
        let peers: Vec<usize> = links
            .peers(channel)
            .iter()
            .filter(|peer| !peer.distinct)
            .map(|peer| peer.other as usize)
            .collect();
        let is_namesake = |&other: &usize| {
            other != channel
                && identities[other].testifies
                && identities[other].is_namesake_of(&identities[channel])
        };
        if peers.is_empty() {
            (0..identities.len()).filter(is_namesake).take(CLOSEST).collect()
        } else {
            peers
        }
    }

    fn level_shifts(&self) -> Vec<(usize, Finding)> {
        let (links, channels) = (&self.network.links, 0..self.channels.len());
        let close = |channel: usize| {
            let peers = links.peers(channel).into_iter().filter(|p| !p.distinct && p.level >= POLICY.close);
            peers.map(|peer| peer.other as usize).take(CLOSEST).collect::<Vec<_>>()
        };
        // A long excursion is hidden from the peers, but may be the very shift that is sought.
        let means = |channel: usize, is_own: bool| {
            let is_shift =
                |f: &Finding| is_own && f.test() == Test::Excursion && f.rows.len() > 4 * level_shift::BLOCK;
            let hidden = self.flagged(channel).into_iter().filter(|flagged| !is_shift(flagged.2));
            level_shift::block_means(&self.columns[channel], hidden.map(|flagged| flagged.0))
        };
        let shown: Vec<_> = channels.into_par_iter().map(|channel| means(channel, false)).collect();
        self.each(|channel| {
            let witnesses = close(channel);
            let Some(baseline) = self.baseline(channel).filter(|b| witnesses.len() >= 2 && !b.is_bursty)
            else {
                return Vec::new();
            };
            let series =
                |channel: usize, means| level_shift::Series { readings: &self.columns[channel], means };
            let (own, peers) =
                (means(channel, true), witnesses.iter().map(|&peer| series(peer, &shown[peer])));
            let mut findings = level_shift::scan(series(channel, &own), &peers.collect::<Vec<_>>(), baseline);
            findings.retain(|finding| !self.is_ordered(channel, finding));
            let testimony = Testimony { witnesses, ..Testimony::default() };
            findings.iter_mut().for_each(|finding| finding.testimony = Some(Box::new(testimony.clone())));
            findings
        })
    }
}
