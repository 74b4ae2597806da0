//! Results for steps that the state has passed, but for which an export brings other readings.
//!
//! The engine cannot go back, so a network of their own judges them, with the export's steps around them.

use sensemble_engine::{
    Block, Outcome, Time,
    network::{Checked, CheckedChannel, Flag},
};
use sensemble_pipeline::{Learning, Pipeline, ledger::Revision};

use crate::Error;

/// That network sees this many steps on either side, which is enough for it to mature.
const CONTEXT: usize = 2048;

pub(super) struct Revised {
    times: Vec<Time>,
    columns: Vec<Vec<f64>>,
    pub outcome: Outcome,
}

impl Revised {
    pub fn block(&self) -> Block<'_> {
        Block { times: &self.times, columns: self.columns.iter().map(Vec::as_slice).collect() }
    }

    /// The `revision`'s steps of the `export`, if it has any.
    pub fn judge(
        pipeline: &Pipeline,
        export: &Block,
        revision: &Revision,
        causal: bool,
    ) -> Result<Option<Self>, Error> {
        let is_revised = revision.rows(export.times);
        let rows = Vec::from_iter((0..is_revised.len()).filter(|&row| is_revised[row]));
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(None) };
        let from = first.saturating_sub(CONTEXT);
        let seen = export.rows(from..export.times.len().min(last + 1 + if causal { 0 } else { CONTEXT }));
        let Checked { channels, mut episodes, .. } = check(pipeline, &seen, causal)?;

        let rows = Vec::from_iter(rows.iter().map(|row| row - from));
        let times = picked(seen.times, &rows);
        let channel = |(channel, checked): (usize, CheckedChannel)| {
            let mut checked = CheckedChannel {
                flags: picked(&checked.flags, &rows),
                tests: picked(&checked.tests, &rows),
                estimates: picked(&checked.estimates, &rows),
                below: picked(&checked.below, &rows),
                above: picked(&checked.above, &rows),
            };
            // The earlier results may have a reading where this export has none, and a fill must not displace it.
            for (row, &time) in times.iter().enumerate() {
                if checked.flags[row] == Flag::Missing && !revision.has(channel, time) {
                    checked.estimates[row] = f64::NAN;
                }
            }
            checked
        };
        let channels = channels.into_iter().enumerate().map(channel).collect();
        episodes.retain(|episode| revision.has(episode.channel, episode.start));
        episodes.sort_by_key(|episode| (episode.start, episode.channel));
        let checked = Checked { channels, episodes, ..Checked::default() };
        let columns = seen.columns.iter().map(|column| picked(column, &rows)).collect();
        Ok(Some(Self { times, columns, outcome: Outcome { checked, ..Outcome::default() } }))
    }
}

fn check(pipeline: &Pipeline, block: &Block, causal: bool) -> Result<Checked, Error> {
    let Learning { memory, seed, .. } = *pipeline.learning();
    let mut own =
        Pipeline::new(Learning { memory, seed, ..Learning::default() }, pipeline.decisions().clone())?;
    for channel in pipeline.channels() {
        own.add_channel(channel.clone(), false);
    }
    own.instruct(pipeline.notes(), pipeline.review().cleaning);
    let mut checked = own.advance(block)?.checked;
    if causal {
        checked.episodes.extend(own.open_episodes());
        return Ok(checked);
    }
    own.teach(block);
    Ok(own.hindsight(block, checked, &|| true))
}

fn picked<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
