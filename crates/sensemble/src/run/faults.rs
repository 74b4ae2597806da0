//! The faults of a run: all are counted, and the gravest are kept for the report.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sensemble_engine::{Time, network::Episode};
use sensemble_report::Packed;

/// How many faults of each kind the report lists.
pub(super) const LISTED_PER_KIND: usize = 500;
/// How many of those have a close-up.
const CLOSE_UPS_PER_KIND: usize = 200;

/// A fault that the report lists.
pub(crate) struct Listed {
    pub episode: Episode,
    /// Its last step so far.
    pub last: Time,
    /// How many steps it has lasted.
    pub steps: i64,
    /// Its size in half-widths of the band, which ranks faults of one length.
    pub gravity: f64,
    /// Its times with some context on both sides.
    pub span: (Time, Time),
    /// Its own steps and its witnesses', each with its channel.
    pub close_up: Vec<(usize, Packed)>,
}

#[derive(Default)]
pub(super) struct Faults {
    pub counts: BTreeMap<&'static str, u64>,
    pub of_channel: BTreeMap<usize, u64>,
    /// The gravest first.
    pub listed: Vec<Listed>,
}

impl Faults {
    /// Counts these faults and lists the gravest so far. `close_up` is asked for the gravest of those newly listed.
    pub fn extend(
        &mut self,
        faults: impl Iterator<Item = Listed>,
        close_up: impl Fn(&Listed) -> Vec<(usize, Packed)> + Sync,
    ) {
        for fault in faults {
            *self.counts.entry(fault.episode.kind.name()).or_default() += 1;
            *self.of_channel.entry(fault.episode.channel).or_default() += 1;
            self.listed.push(fault);
        }
        self.listed.sort_by(|a, b| b.steps.cmp(&a.steps).then(b.gravity.total_cmp(&a.gravity)));
        self.listed.retain(among_first(LISTED_PER_KIND));
        let mut is_wanted = among_first(CLOSE_UPS_PER_KIND);
        let wanted = self.listed.iter_mut().filter(|fault| is_wanted(fault) && fault.close_up.is_empty());
        Vec::from_iter(wanted).into_par_iter().for_each(|fault| fault.close_up = close_up(fault));
    }
}

/// Tells of each fault in turn whether it is among the first `most` of its kind.
fn among_first(most: usize) -> impl FnMut(&Listed) -> bool {
    let mut ranks = BTreeMap::new();
    move |fault| {
        let rank = ranks.entry(fault.episode.kind.name()).or_insert(0);
        *rank += 1;
        *rank <= most
    }
}
