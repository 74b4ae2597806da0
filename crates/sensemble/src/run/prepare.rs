//! Opens the input, connects it to a new or saved pipeline, and finds what it adds to the steps already learned.

use sensemble_engine::{Block, Clock};
use sensemble_pipeline::{
    Pipeline, Review,
    ledger::{Overlap, Revision},
    notes::Action,
};

use super::{
    RunOptions, instructions, overlap, overrange,
    source::{Source, read_options},
    start::start,
    wiring::Wiring,
};
use crate::Error;

/// All that a pass needs.
pub(super) struct Prepared {
    pub source: Source,
    pub pipeline: Pipeline,
    pub wiring: Wiring,
    pub learned: Learned,
    pub warnings: Vec<String>,
}

/// The part of the input that lies within what the state has learned.
#[derive(Default)]
pub(super) struct Learned {
    pub steps: u64,
    /// Labels there that were still awaited.
    pub late_labels: u64,
    pub revision: Revision,
}

/// `load` gives the saved pipeline, if there is one. It is called again if the input has to be read another way.
pub(super) fn prepare(
    options: &RunOptions,
    load: impl Fn() -> Result<Option<Pipeline>, Error>,
) -> Result<Prepared, Error> {
    let first = connect(options, load()?, None)?;
    let revision = &first.learned.revision;
    if revision.is_wholesale() || (!revision.is_empty() && first.source.whole().is_none()) {
        // The first table and pipeline are let go before the second are made.
        let revision = revision.clone();
        drop(first);
        return connect(options, load()?, Some(&revision));
    }
    Ok(first)
}

/// With a `known` revision the input is read whole, and under its own name if it contradicts the state throughout.
fn connect(
    options: &RunOptions,
    saved: Option<Pipeline>,
    known: Option<&Revision>,
) -> Result<Prepared, Error> {
    if let Some(saved) = &saved {
        options.learning.agree_with(saved.learning(), saved.clock())?;
    }
    let mut reading = read_options(options, saved.as_ref());
    reading.is_another_source = known.is_some_and(Revision::is_wholesale);
    let mut source = Source::open(options, &reading, options.causal && known.is_none())?;
    let mut pipeline = saved.map_or_else(|| start(&options.learning, source.table()), Ok)?;
    if let (Some(_), Source::Whole(table)) = (&options.state, &mut source) {
        overlap::renumber(table, pipeline.last_time());
    }
    let mut wiring = Wiring::connect(&mut pipeline, source.table())?;
    pipeline.decide(source.table().decisions.clone())?;
    let notes = instructions::notes(options, &pipeline, source.table())?;
    let warnings = instructions::check(options, &notes, &pipeline)?;
    let fresh = pipeline.instruct(&notes, options.cleaning);
    if pipeline.notes().iter().any(|note| note.action == Action::Keep)
        && overrange::may_restore(source.table(), options)
    {
        if source.whole().is_none() {
            source = Source::open(options, &reading, false)?;
        }
        if let Source::Whole(table) = &mut source {
            overrange::restore(table, (options, reading), &wiring, pipeline.review())?;
        }
    }
    let learned = compare(&mut source, &mut pipeline, &mut wiring, &fresh)?;
    Ok(Prepared { source, pipeline, wiring, learned, warnings })
}

/// Steps that `fresh` notes are about count as revised, so that the results show them obeyed.
fn compare(
    source: &mut Source,
    pipeline: &mut Pipeline,
    wiring: &mut Wiring,
    fresh: &Review,
) -> Result<Learned, Error> {
    let (mut learned, mut overlap) = (Learned::default(), Overlap::default());
    let Some(last) = pipeline.last_time() else { return Ok(learned) };
    pipeline.ledger.catch_up(Some(last));
    source.pour_until(last, |block| {
        let block = wiring.arrange(block);
        learned.steps += block.times.len() as u64;
        learned.late_labels += push_late_labels(pipeline, &block);
        pipeline.ledger.tally(&block, &mut overlap);
    })?;
    if pipeline.clock() != Clock::Rows {
        let table = source.table();
        let is_combined = |channel| {
            let own_step = wiring.column(channel).and_then(|column| table.channels[column].step);
            own_step.is_none_or(|own| own < table.clock.step())
        };
        learned.revision = pipeline.ledger.revise(&overlap, is_combined);
    }
    fresh.stretches().for_each(|(channel, times)| learned.revision.include(&overlap, channel, times));
    Ok(learned)
}

/// Gives the labels of steps that are learned already, and counts those that were still awaited.
fn push_late_labels(pipeline: &mut Pipeline, overlap: &Block) -> u64 {
    let mut awaited = 0;
    for channel in pipeline.engine().target_channels() {
        for (&time, &label) in overlap.times.iter().zip(overlap.columns[channel]) {
            awaited += u64::from(pipeline.push_label(channel, time, label));
        }
    }
    awaited
}
