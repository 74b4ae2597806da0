//! The faults of a run: all are counted, and the gravest are kept for the report.

use std::collections::BTreeMap;

use sensemble_engine::{Time, network::Episode};
use sensemble_report::Point;

/// How many faults of each kind the report lists.
pub(super) const LISTED_PER_KIND: usize = 200;

/// A fault that the report lists.
pub(crate) struct Listed {
    pub episode: Episode,
    /// How many steps it has lasted.
    pub steps: i64,
    /// Its size in half-widths of the band, which ranks faults of one length.
    pub gravity: f64,
    /// Its times with some context on both sides.
    pub span: (Time, Time),
    pub close_up: Vec<Point>,
}

#[derive(Default)]
pub(super) struct Faults {
    pub counts: BTreeMap<&'static str, u64>,
    /// The gravest first.
    pub listed: Vec<Listed>,
}

impl Faults {
    /// Counts these faults and lists the gravest so far. `close_up` is asked for those newly listed.
    pub fn extend(&mut self, faults: impl Iterator<Item = Listed>, close_up: impl Fn(&Listed) -> Vec<Point>) {
        for fault in faults {
            *self.counts.entry(fault.episode.kind.name()).or_default() += 1;
            self.listed.push(fault);
        }
        self.listed.sort_by(|a, b| b.steps.cmp(&a.steps).then(b.gravity.total_cmp(&a.gravity)));
        let mut ranks = BTreeMap::new();
        self.listed.retain(|fault| {
            let rank = ranks.entry(fault.episode.kind.name()).or_insert(0);
            *rank += 1;
            *rank <= LISTED_PER_KIND
        });
        for fault in self.listed.iter_mut().filter(|fault| fault.close_up.is_empty()) {
            fault.close_up = close_up(fault);
        }
    }
}
