//! A stretch of readings with the evidence against it.

use std::{collections::BTreeMap, ops::Range};

use super::{Correction, Evidence, POLICY, Tally, Test, Trust};
use crate::network::Flag;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rows: Range<usize>,
    pub evidence: Evidence,
    /// The row at which the evidence was enough.
    pub detected: usize,
    /// Where the readings leapt from and to, if the finding is a leap.
    pub leap: Option<[f64; 2]>,
    /// What makes the readings right again, if they are only shifted or scaled.
    pub correction: Option<Correction>,
    /// What the peers said, if it was they who showed it.
    pub testimony: Option<Box<Testimony>>,
}

#[derive(Clone, Debug, Default)]
pub struct Testimony {
    pub witnesses: Vec<usize>,
    /// Whether there was but one, so that neither can be blamed.
    pub is_paired: bool,
    /// The readings beside what they expected, unless the fills are to measure it.
    pub tally: Option<Tally>,
}

impl Finding {
    /// A finding whose evidence is there from its first row.
    pub fn new(rows: Range<usize>, evidence: Evidence) -> Self {
        Self { detected: rows.start, rows, evidence, leap: None, correction: None, testimony: None }
    }

    /// A finding whose evidence grew evenly along its rows.
    pub fn growing(rows: Range<usize>, evidence: Evidence) -> Self {
        let wait = ((rows.len() as f32 / evidence.strength) as usize).min(rows.len() - 1);
        Self { detected: rows.start + wait, ..Self::new(rows, evidence) }
    }

    pub fn test(&self) -> Test {
        self.evidence.test
    }

    pub fn flag(&self, trust: &Trust) -> Option<Flag> {
        POLICY.verdict(self.evidence, trust)
    }

    /// The tests that explain the most come first.
    fn precedence(&self) -> u8 {
        match self.test() {
            Test::Station if self.evidence.conclusive => 0,
            Test::GrossRange | Test::FlatLine | Test::StraightLine => 1,
            Test::LevelShift => 2,
            Test::Residual | Test::Noise => 3,
            Test::AttenuatedSignal | Test::Excursion | Test::Spike => 4,
            Test::Station | Test::Silence => 5,
        }
    }

    pub fn overlap(&self, other: &Self) -> Range<usize> {
        self.rows.start.max(other.rows.start)..self.rows.end.min(other.rows.end)
    }

    /// The same over other `rows`.
    pub fn over(&self, rows: Range<usize>) -> Self {
        Self { detected: self.detected.clamp(rows.start, rows.end - 1), rows, ..self.clone() }
    }
}

/// Which finding flags which rows: pieces in order, each with its flag and its finding's position.
///
/// A row goes to the worse flag, then to the test that explains more, then to the earlier finding.
pub fn resolve(findings: &[Finding], trust: &Trust) -> Vec<(Range<usize>, Flag, usize)> {
    let mut flagged: Vec<_> =
        findings.iter().enumerate().filter_map(|(at, f)| Some((f.flag(trust)?, at))).collect();
    flagged.sort_by_key(|&(flag, at)| (flag != Flag::Failed, findings[at].precedence()));
    let mut kept: BTreeMap<usize, (Range<usize>, Flag, usize)> = BTreeMap::new();
    for (flag, at) in flagged {
        let rows = &findings[at].rows;
        let (mut free, mut end) = (Vec::new(), rows.end);
        for (_, (other, ..)) in kept.range(..end).rev().take_while(|(_, other)| other.0.end > rows.start) {
            free.push(other.end..end);
            end = other.start;
        }
        free.push(rows.start..end);
        // What little sticks out beside a better explanation was swept along by chance.
        let left: usize = free.iter().map(|rows| rows.len()).sum();
        if 2 * left > rows.len() || left > POLICY.shortest_noise || findings[at].test() == Test::Excursion {
            kept.extend(
                free.into_iter().filter(|rows| !rows.is_empty()).map(|rows| (rows.start, (rows, flag, at))),
            );
        }
    }
    kept.into_values().collect()
}
