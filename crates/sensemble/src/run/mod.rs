//! The main job: read tables, check and complete them, predict targets, and write it all down.
//!
//! Successive blocks of the table go through the engine, and each outcome on to the result tables and
//! to the record that the summary and the report are made from. Nothing shows on disk until all is done.

mod close_up;
mod course;
mod destination;
mod estimates;
mod explain;
mod faults;
mod findings;
mod fused;
mod group_names;
mod instructions;
mod options;
mod overlap;
mod overrange;
pub mod page;
mod pass;
mod predictions;
mod prepare;
mod record;
mod revised;
mod source;
mod spacing;
mod start;
mod strays;
mod summarise;
mod summary;
mod tables;
mod trees;
mod upsets;
mod wiring;

use sensemble_io::{results::Folder, state::StateFile};
use sensemble_report::Section;

pub use explain::Explained;
pub(crate) use faults::Listed;
pub use options::RunOptions;
use sensemble_pipeline::Pipeline;
pub use sensemble_pipeline::{Delay, Learning};
pub use spacing::BetweenSamples;
pub use summarise::{groups, record_of};
pub use summary::{
    ChannelSummary, ClassErrors, Errors, FusedSummary, GroupSummary, MemberSummary, NoteSummary, SelfTest,
    Summary, Tally, TargetSummary,
};
pub use upsets::RecentUpsets;

use self::{
    page::{WallClock, page},
    pass::Pass,
    prepare::{Prepared, prepare},
    record::Record,
    summarise::summarise,
};
pub use crate::error::RunError;
use crate::{Error, Progress};

/// Runs the job. On an error, earlier results and the state are as they were.
///
/// If the state has already learned every step, no result is written and [`Summary::files`] is empty.
pub fn run(options: &RunOptions, progress: &mut dyn FnMut(Progress)) -> Result<Summary, Error> {
    run_with(options, progress, |_, _| None)
}

/// [`run`], where `preface` may add a section near the top of the report.
pub(crate) fn run_with(
    options: &RunOptions,
    progress: &mut dyn FnMut(Progress),
    preface: impl FnOnce(&Summary, &[Listed]) -> Option<Section>,
) -> Result<Summary, Error> {
    progress(Progress { stage: "Reading", done: None });
    let state = options.state.as_deref().map(|path| StateFile::open(path, Pipeline::KIND)).transpose()?;
    let load = || Ok(state.as_ref().map(StateFile::load).transpose()?.flatten());
    let Prepared { mut source, mut pipeline, mut wiring, learned, warnings } = prepare(options, load)?;
    let note = wiring.note.take();
    let inputs = source.table().account.files.iter().map(|file| file.path.clone().into());
    let folder = Folder::open(
        &options.out,
        &inputs
            .chain([&options.state, &options.notes, &options.reading.channels].into_iter().flatten().cloned())
            .collect::<Vec<_>>(),
    )?;

    let mut pass = Pass::new(&mut pipeline, wiring, &learned, folder, source.table().notation, options)?;
    if let Some(table) = source.whole().filter(|_| !learned.revision.is_empty()) {
        pass.revise(table, &learned.revision)?;
    }
    let steps = source.steps() as f64;
    let clock_offsets = source.pour(|block, table| {
        pass.take(block, table, &mut |stage, done| {
            progress(Progress { stage, done: done.map(|done| done as f64 / steps) })
        })
    })?;
    progress(Progress { stage: "Writing", done: None });
    let (mut folder, record, before_strays) = pass.finish()?;
    let table = source.table();
    let mut summary = Summary { clock_offsets, ..summarise(&pipeline, table, &record, options.causal) };
    summary.notes.extend(note.into_iter().chain(warnings));

    options.reading.stop.check()?;
    // The state is staged first and committed last: after a crash, the same command gives the same results.
    let is_instructed = options.notes.is_some() || options.reading.channels.is_some();
    let state = state.filter(|_| record.steps + record.late_labels > 0 || is_instructed);
    let mut pipeline = before_strays.unwrap_or(pipeline);
    // A stream knows its last step only now.
    pipeline.decide(table.decisions.clone())?;
    state.iter().try_for_each(|state| state.stage(&pipeline))?;
    if record.steps > 0 {
        let preface = preface(&summary, &record.faults.listed);
        let clock = WallClock::new(&table.decisions, table.notation);
        folder.write("report.html", page(&summary, record, &clock, preface).into_html())?;
        let json = serde_json::to_string_pretty(&summary).expect("every key is a string");
        folder.write("summary.json", json + "\n")?;
        summary.files = folder.commit()?;
    }
    state.map(StateFile::commit).transpose()?;
    Ok(summary)
}
