//! One channel's findings, from the whole record and from each window, become its flags and episodes.

use std::{collections::BTreeMap, ops::Range};

use super::{record::Record, timeline::Timeline, track::Track, verdicts::Verdicts};
use crate::network::{
    CheckedChannel, Episode, Flag,
    faults::{
        Finding, Tally, Test,
        agents::{residual, silence},
        resolve,
    },
};

/// A fault has ended if this many readings follow it.
const FOLLOWING: usize = 3;

pub struct Ruling<'a> {
    record: &'a Record<'a>,
    timeline: &'a Timeline,
    channel: usize,
    /// What the whole record flags.
    screened: Vec<(Range<usize>, Flag, &'a Finding)>,
    /// What the windows have added.
    findings: Vec<Finding>,
    /// The episodes from earlier blocks. The causal results stand for the steps before `first`.
    upheld: Vec<Episode>,
    first: usize,
}

impl<'a> Ruling<'a> {
    pub fn new(record: &'a Record, timeline: &'a Timeline, channel: usize) -> Self {
        let (screened, first) = (record.flagged(channel), timeline.remembered);
        Self { record, timeline, channel, screened, findings: Vec::new(), upheld: Vec::new(), first }
    }

    /// Hindsight cannot see how a fault from an earlier block began, so the causal verdict on it stands.
    pub fn uphold(&mut self, episode: Episode) {
        if episode.test != Test::Silence {
            let end = self.timeline.times.partition_point(|&time| episode.end.is_none_or(|end| time <= end));
            self.first = self.first.max(end);
        }
        self.upheld.push(episode);
    }

    /// The channel over the steps that a window has `seen`, with the `causal` flags as a first guess.
    ///
    /// A long shift is corrected if it fails, so that there is a model to replace it by, and else left as it is.
    pub fn track(&self, seen: Range<usize>, causal: &[Flag]) -> Track {
        let mut readings = self.record.columns[self.channel][seen.clone()].to_vec();
        let mut flags = vec![Flag::Good; seen.len()];
        for (rows, flag, finding) in &self.screened {
            let [start, end] = [rows.start, rows.end].map(|row| row.clamp(seen.start, seen.end) - seen.start);
            match (flag, finding.correction) {
                (Flag::Failed, Some(fix)) => readings[start..end].iter_mut().for_each(|r| *r = fix.apply(*r)),
                (Flag::Suspect, _) if finding.test() == Test::LevelShift => {}
                _ => flags[start..end].fill(*flag),
            }
        }
        let mut track = Track::new(readings, &flags, &self.record.network.identities[self.channel].channel);
        track.distrust_at_first(&self.timeline.gather(causal, seen, Flag::Missing));
        track
    }

    /// Takes the `settled` steps of a window that begins at step `origin`.
    pub fn take(
        &mut self,
        verdicts: Verdicts,
        origin: usize,
        settled: Range<usize>,
        out: &mut CheckedChannel,
    ) {
        let Verdicts { checked, findings } = verdicts;
        for (steps, rows) in self.timeline.rows(self.first.clamp(settled.start, settled.end)..settled.end) {
            let steps = steps.start - origin..steps.end - origin;
            out.estimates[rows.clone()].copy_from_slice(&checked.estimates[steps.clone()]);
            out.below[rows.clone()].copy_from_slice(&checked.below[steps.clone()]);
            out.above[rows].copy_from_slice(&checked.above[steps]);
        }
        for mut finding in findings {
            finding.detected += origin;
            finding.rows = origin + finding.rows.start..origin + finding.rows.end;
            let steps = settled.start.max(finding.rows.start)..settled.end.min(finding.rows.end);
            if steps.is_empty() || !self.matters(&finding) || self.record.is_ordered(self.channel, &finding) {
                continue;
            }
            // The window before may have seen the same fault.
            let is_same =
                |earlier: &&mut Finding| earlier.rows.end == steps.start && earlier.test() == finding.test();
            match self.findings.iter_mut().filter(|_| steps.start == settled.start).find(is_same) {
                Some(earlier) => earlier.rows.end = steps.end,
                None => self.findings.push(finding.over(steps)),
            }
        }
    }

    fn matters(&self, finding: &Finding) -> bool {
        let tally = finding.testimony.as_ref().and_then(|testimony| testimony.tally);
        let known = self.record.baseline(self.channel).zip(tally);
        known.is_none_or(|(baseline, tally)| residual::matters(finding.evidence, tally.distance(), baseline))
    }

    /// All findings, also those too weak for a flag.
    pub fn findings(&self) -> Vec<Finding> {
        [&self.findings[..], &self.record.channels[self.channel].findings].concat()
    }

    /// Writes the flags, and gives the episodes.
    pub fn pronounce(mut self, out: &mut CheckedChannel) -> Vec<Episode> {
        let (network, readings) = (self.record.network, &self.record.columns[self.channel]);
        let sound = if self.record.baseline(self.channel).is_some() { Flag::Good } else { Flag::NotJudged };
        self.mark(0..readings.len(), sound, None, out);

        let findings = self.findings();
        let trust = &network.agents[self.channel].trust;
        let mut extents: BTreeMap<usize, Range<usize>> = BTreeMap::new();
        for (steps, flag, at) in resolve(&findings, trust) {
            self.mark(steps.clone(), flag, Some(findings[at].test()), out);
            extents.entry(at).or_insert(steps.clone()).end = steps.end;
        }
        let faults = extents.into_iter().filter_map(|(at, steps)| self.episode(&findings[at], steps, out));
        let mut episodes: Vec<Episode> = faults.collect();
        if network.identities[self.channel].testifies {
            let silences =
                silence::scan(readings).into_iter().filter(|silence| silence.flag(trust).is_some());
            let silences = silences.filter(|silence| silence.rows.start >= self.timeline.remembered);
            episodes.extend(silences.map(|silence| self.described(&silence, Tally::default())));
        }
        episodes.append(&mut self.upheld);
        episodes
    }

    /// Flags the readings among `steps`.
    fn mark(&self, steps: Range<usize>, flag: Flag, test: Option<Test>, out: &mut CheckedChannel) {
        for (steps, rows) in self.timeline.rows(self.first.clamp(steps.start, steps.end)..steps.end) {
            let marks = out.flags[rows.clone()].iter_mut().zip(&mut out.tests[rows]);
            for (mark, reading) in marks.zip(&self.record.columns[self.channel][steps]) {
                (*mark.0, *mark.1) = if reading.is_nan() { (Flag::Missing, None) } else { (flag, test) };
            }
        }
    }

    /// The episode of a finding that flags these `steps`. It covers the readings at fault, and no outage beside them.
    fn episode(&self, finding: &Finding, steps: Range<usize>, out: &CheckedChannel) -> Option<Episode> {
        let readings = &self.record.columns[self.channel];
        let mut present = (steps.start.max(self.first)..steps.end).filter(|&step| !readings[step].is_nan());
        let start = present.next()?;
        let steps = start..present.next_back().unwrap_or(start) + 1;
        let measured = || {
            let usual = self.record.baseline(self.channel).map_or(f64::NAN, |baseline| baseline.centre);
            let (usual, mut tally) = (finding.leap.map_or(usual, |leap| leap[0]), Tally::default());
            for (step, row) in self.timeline.rows(steps.clone()).flat_map(|(steps, rows)| steps.zip(rows)) {
                tally.add(
                    readings[step],
                    if out.estimates[row].is_nan() { usual } else { out.estimates[row] },
                );
            }
            tally
        };
        let tally = finding.testimony.as_ref().and_then(|testimony| testimony.tally).unwrap_or_else(measured);
        Some(self.described(&finding.over(steps), tally))
    }

    fn described(&self, finding: &Finding, tally: Tally) -> Episode {
        let (times, rows, test) = (&self.timeline.times, &finding.rows, finding.test());
        let testimony = finding.testimony.as_deref().cloned().unwrap_or_default();
        let (kind, size) = tally.diagnose(test, testimony.is_paired);
        let following = if matches!(test, Test::Residual | Test::Noise) { FOLLOWING } else { 1 };
        let has_ended = test == Test::Spike || rows.end + following <= times.len();
        let (start, detected, end) =
            (times[rows.start], times[finding.detected], has_ended.then(|| times[rows.end - 1]));
        Episode {
            channel: self.channel,
            kind,
            test,
            start,
            end,
            detected,
            size,
            witnesses: testimony.witnesses,
        }
    }
}
