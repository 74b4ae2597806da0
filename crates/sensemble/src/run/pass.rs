//! One pass of a table through the engine.

use rayon::prelude::*;
use sensemble_engine::{Block, Outcome, Time, network::Episode};
use sensemble_io::{Stop, read::Notation, results::Folder};
use sensemble_pipeline::{Pipeline, Rows};

use super::{
    Explained, Record, RunOptions,
    destination::Destination,
    explain::{self, Request},
    tables::Tables,
    wiring::Wiring,
};
use crate::Error;

/// The engine gets pieces of about a second's work, so that progress shows.
const PIECE_CELLS: usize = 1 << 23;
const PIECE_PREDICTIONS: usize = 1 << 16;

pub(super) struct Pass<'a> {
    pipeline: &'a mut Pipeline,
    wiring: Wiring,
    sink: Sink,
    notation: Notation,
    causal: bool,
    stop: Stop,
    /// The predictions still to explain, the earliest last.
    requests: Vec<Request>,
}

/// Where outcomes go.
struct Sink {
    tables: Tables,
    record: Record,
}

impl Sink {
    fn take(&mut self, rows: &Rows) -> Result<(), Error> {
        Ok(rayon::join(|| self.tables.write(rows), || self.record.take(&rows.block, rows.outcome)).0?)
    }

    /// Takes what hindsight makes of the causal outcome.
    fn look_back(
        &mut self,
        pipeline: &Pipeline,
        block: &Block,
        Outcome { checked, predictions }: Outcome,
        stop: &Stop,
        progress: &mut dyn FnMut(&'static str, Option<u64>),
    ) -> Result<(), Error> {
        progress("Looking back", None);
        let network = pipeline.engine().network();
        let checked = network.hindsight_while(block, checked, &|| stop.check().is_ok());
        stop.check()?;
        let mut outcome = Outcome { checked, predictions };
        progress("Writing", None);
        sort(&mut outcome.checked.episodes);
        let (taken, self_tests) = rayon::join(
            || self.take(&pipeline.rows(block, &outcome)),
            || network.self_test(block, &outcome.checked),
        );
        self.record.self_tests = self_tests;
        taken
    }
}

impl<'a> Pass<'a> {
    pub fn new(
        pipeline: &'a mut Pipeline,
        wiring: Wiring,
        folder: Folder,
        notation: Notation,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let names: Vec<_> = pipeline.channels().iter().map(|channel| channel.name.clone()).collect();
        let targets = pipeline.engine().target_channels();
        let requests = explain::requests(&options.explain, notation, !targets.is_empty())?;
        let record = Record::new(&names, &targets, pipeline.clock().step());
        let tables =
            Tables::create(Destination { folder, format: options.format, notation }, pipeline.engine())?;
        let (causal, stop) = (options.causal, options.reading.stop.clone());
        Ok(Self { pipeline, wiring, sink: Sink { tables, record }, notation, causal, stop, requests })
    }

    /// Takes the table's next steps. Hindsight sees no further than one such block.
    /// `progress` hears of each stage, with the number of the table's steps that are done.
    pub fn take(
        &mut self,
        block: &Block,
        progress: &mut dyn FnMut(&'static str, Option<u64>),
    ) -> Result<(), Error> {
        let Self { pipeline, wiring, sink, notation, causal, stop, requests } = self;
        let learned = block.times.partition_point(|&time| Some(time) <= pipeline.last_time());
        sink.record.skipped += learned as u64;
        let block = wiring.arrange(block);
        sink.record.late_labels += push_late_labels(pipeline, &block.rows(0..learned));
        let block = block.rows(learned..block.times.len());
        let rows = block.times.len();
        let piece_rows = (PIECE_CELLS / block.columns.len())
            .min(PIECE_PREDICTIONS.checked_div(pipeline.engine().targets().len()).unwrap_or(usize::MAX))
            .max(1);

        let before = sink.record.skipped + sink.record.steps;
        let (mut done, mut whole) = (0, None);
        while done < rows {
            progress("Learning", Some(before + done as u64));
            stop.check()?;
            let step_of = |time: Time| block.times.partition_point(|&step| step < time);
            let asked = requests.last().map_or(rows, |request| step_of(request.time).max(done) + 1);
            let piece = block.rows(done..asked.min(done + piece_rows).min(rows));
            let outcome = pipeline.push(&piece)?;
            let engine = pipeline.engine();
            done += piece.times.len();

            let now = block.times[done - 1];
            while let Some(request) = requests.pop_if(|request| request.time <= now) {
                sink.record.explained.push(request.answer(engine, &outcome, *notation)?);
            }
            if done == rows {
                sink.record.explained_last = Explained::all(engine, &outcome, *notation, false);
            }
            match &mut whole {
                _ if *causal => sink.take(&pipeline.rows(&piece, &outcome))?,
                None => whole = Some(with_room(outcome, rows - done)),
                Some(whole) => append(whole, outcome),
            }
        }

        // Finding regimes takes one core for a quarter of a small run, so hindsight goes on meanwhile.
        let (engine, mut regimes) = (pipeline.engine(), Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                regimes = engine.targets().par_iter().map(|target| engine.regimes(target)).collect()
            });
            whole.map_or(Ok(()), |whole| sink.look_back(pipeline, &block, whole, stop, progress))
        })?;
        sink.record.regimes = regimes;
        Ok(())
    }

    /// Completes the tables.
    pub fn finish(self) -> Result<(Folder, Record), Error> {
        let Sink { mut tables, mut record } = self.sink;
        if let Some((request, (_, last))) = self.requests.last().zip(record.span) {
            return Err(request.refusal("after the last step", last, self.notation).into());
        }
        // Hindsight has already given the faults that still last.
        let mut open =
            if self.causal { self.pipeline.engine().network().open_episodes() } else { Vec::new() };
        sort(&mut open);
        tables.write_episodes(&open, self.pipeline.channels())?;
        record.take_faults(&open, None);
        Ok((tables.finish(self.pipeline.engine())?, record))
    }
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

fn sort(episodes: &mut [Episode]) {
    episodes.sort_by_key(|episode| (episode.start, episode.channel));
}

/// Growing piece by piece would copy a long run's outcome several times over.
fn with_room(mut outcome: Outcome, rows: usize) -> Outcome {
    outcome.checked.channels.par_iter_mut().for_each(|channel| {
        channel.flags.reserve_exact(rows);
        channel.estimates.reserve_exact(rows);
        channel.below.reserve_exact(rows);
        channel.above.reserve_exact(rows);
    });
    outcome.predictions.iter_mut().for_each(|answers| answers.reserve_exact(rows));
    outcome
}

/// Joins the outcomes of consecutive pieces, for hindsight, which makes its own fused series.
fn append(whole: &mut Outcome, next: Outcome) {
    whole.checked.channels.par_iter_mut().zip(next.checked.channels).for_each(|(whole, next)| {
        whole.flags.extend(next.flags);
        whole.estimates.extend(next.estimates);
        whole.below.extend(next.below);
        whole.above.extend(next.above);
    });
    whole.checked.episodes.extend(next.checked.episodes);
    whole.checked.fused.clear();
    whole.predictions.iter_mut().zip(next.predictions).for_each(|(whole, next)| whole.extend(next));
}
