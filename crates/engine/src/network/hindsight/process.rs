//! Asks the other channels whether a leap or a flat line was the process: set-points, switches, peers and the rest.

use rayon::prelude::*;
use sensemble_core::stats::Sample;

use super::record::Record;
use crate::network::faults::{
    Finding, POLICY, Test,
    agents::excursion::is_outside,
    process::{self, SHARED},
};

/// So many leaps at about one time are asked, so that the cost stays linear when a whole network leaps.
const NEIGHBOURS: usize = 32;

impl Record<'_> {
    /// Drops the findings that the process explains, and weakens those that it might.
    pub(super) fn hear_the_process(&mut self) {
        let witnesses =
            self.channels.iter().enumerate().filter(|(c, _)| self.network.identities[*c].testifies);
        let findings =
            witnesses.flat_map(|(channel, screened)| screened.findings.iter().map(move |f| (channel, f)));
        let mut leaps: Vec<_> =
            findings.filter(|(channel, finding)| self.is_leap(*channel, finding)).collect();
        leaps.sort_by_key(|leap| leap.1.rows.start);
        let hear = |channel: usize| {
            let findings = self.channels[channel].findings.iter();
            findings.filter_map(|finding| self.heard(channel, finding, &leaps)).collect()
        };
        let heard: Vec<Vec<Finding>> = (0..self.channels.len()).into_par_iter().map(hear).collect();
        self.channels.iter_mut().zip(heard).for_each(|(screened, findings)| screened.findings = findings);
    }

    fn is_leap(&self, channel: usize, finding: &Finding) -> bool {
        let is_far =
            |[_, to]: [f64; 2]| self.baseline(channel).is_some_and(|baseline| is_outside(to, baseline));
        finding.evidence.strength >= POLICY.faintest
            && finding.leap.is_some_and(|leap| finding.test() != Test::FlatLine || is_far(leap))
    }

    /// What is left of a finding.
    fn heard(&self, channel: usize, finding: &Finding, leaps: &[(usize, &Finding)]) -> Option<Finding> {
        let (mut heard, nature) = (finding.clone(), &self.network.identities[channel].nature);
        let (Some([from, to]), Some(baseline)) = (finding.leap, self.baseline(channel)) else {
            return Some(heard);
        };
        if finding.evidence.strength >= POLICY.faintest && self.is_ordered(channel, finding) {
            return None;
        } else if !self.is_leap(channel, finding) {
            return Some(heard);
        }

        let (rows, slack) = (&finding.rows, POLICY.response.min(finding.rows.len() - 1));
        let near = leaps[leaps.partition_point(|leap| leap.1.rows.start + slack < rows.start)..].iter();
        let together: Vec<_> = near
            .take_while(|leap| leap.1.rows.start <= rows.start + slack)
            .take(NEIGHBOURS)
            .filter(|(other, leap)| {
                *other != channel
                    && !self.network.links.are_copies(channel, *other)
                    && leap.rows.end.abs_diff(rows.end) <= POLICY.response.max(rows.len() / 2)
            })
            .collect();
        // Only a logger gives several sensors the same value to the last digit.
        let is_glitch = (to != 0.0 || nature.is_inert() || (rows.len() == 1 && !nature.is_switched()))
            && together.iter().any(|(_, leap)| leap.leap.is_some_and(|leap| leap[1] == to));
        if is_glitch || (nature.is_inert() && baseline.beyond(to) > POLICY.inert_reach) {
            return Some(heard);
        }
        let is_alike = |&&&(other, leap): &&&(usize, &Finding)| {
            let share = leap.leap.map_or(0.0, |[start, level]| (level - start) / (to - from));
            self.network.identities[other].nature.quantity == nature.quantity
                && (SHARED..SHARED.recip()).contains(&share)
        };
        if together.iter().filter(is_alike).count() >= 2
            || self.is_shared(channel, rows.start, (to - from) / baseline.width())
        {
            return None;
        }
        let is_broken = |&&(other, leap): &&(usize, &Finding)| {
            let nature = &self.network.identities[other].nature;
            let is_absurd =
                self.baseline(other).zip(leap.leap).is_some_and(|(b, l)| process::is_absurd(l[1], b));
            (nature.is_inert() && leap.evidence.strength >= POLICY.failing)
                || (is_absurd && !nature.is_switched())
        };
        let could_be_real = process::could_reach(to, false, baseline, nature);
        if could_be_real && !together.is_empty() && !together.iter().any(is_broken) {
            // Machines start and stop together. Nature seldom leaps, and a station's sensors share their mishaps.
            heard.evidence.conclusive = false;
            return (baseline.wanders() && !nature.is_switched() && to != 0.0).then_some(heard);
        }
        Some(heard)
    }

    /// Whether most of a channel's peers made a like leap at `row`. Its `size` is in widths.
    fn is_shared(&self, channel: usize, row: usize, size: f64) -> bool {
        let shared = |peer: usize| {
            let (readings, width) = (&self.columns[peer], self.baseline(peer)?.width());
            let from = readings[row.saturating_sub(POLICY.response)..row].iter().find(|v| !v.is_nan())?;
            let during = readings[row..].iter().take(POLICY.response).filter(|v| !v.is_nan());
            during.map(|to| (to - from) / width / size).reduce(f64::max).map(|share| share > SHARED)
        };
        let votes: Vec<bool> = self.peers(channel).into_iter().filter_map(shared).collect();
        2 * votes.iter().filter(|&&shared| shared).count() >= votes.len().max(1)
    }

    /// Whether the channel only did as it was told: it kept to a set-point, or a control changed at both its ends.
    pub(super) fn is_ordered(&self, channel: usize, finding: &Finding) -> bool {
        let (readings, rows) = (&self.columns[channel], &finding.rows);
        let mut controls = self.controls.of(channel, &self.network.identities);
        let median = |column: &[f64]| Sample::of(&column[rows.clone()], 16).median();
        controls.any(|(control, role)| {
            let (column, level) = (&self.columns[control], median(readings));
            let usual = self.baseline(channel).map_or(level, |baseline| baseline.centre);
            if role.explains(median(column), level, usual) {
                return true;
            }
            let around =
                |row: usize| &column[row.saturating_sub(POLICY.response + 1)..column.len().min(row + 2)];
            let changes = |part: &[f64]| part.windows(2).filter(|two| (two[1] - two[0]).abs() > 0.0).count();
            let inside = &column[(rows.start + 1).min(rows.end)
                ..rows.end.saturating_sub(POLICY.response).max(rows.start + 1)];
            let is_possible =
                self.baseline(channel).is_none_or(|baseline| process::is_within_load(level, baseline));
            is_possible
                && changes(around(rows.start)) == 1 + usize::from(rows.len() == 1)
                && changes(inside) == 0
                && (rows.end == column.len() || changes(around(rows.end)) > 0)
        })
    }
}
