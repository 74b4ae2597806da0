//! One pass of a table through the engine.

use rayon::prelude::*;
use sensemble_engine::{
    Block, Outcome, Time,
    network::{Episode, Network},
};
use sensemble_io::{Stop, read::Notation, results::Folder};

use super::{
    Explained, Model, Record, RunOptions,
    explain::{self, Request},
    tables::{Destination, Tables},
    wiring::Wiring,
};
use crate::Error;

/// The engine gets pieces of about a second's work, so that progress shows.
const PIECE_CELLS: usize = 1 << 23;
const PIECE_PREDICTIONS: usize = 1 << 16;

pub(super) struct Pass<'a> {
    model: &'a mut Model,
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
    fn take(&mut self, block: &Block, outcome: &Outcome) -> Result<(), Error> {
        Ok(rayon::join(|| self.tables.write(block, outcome), || self.record.take(block, outcome)).0?)
    }

    /// Takes what hindsight makes of the causal outcome.
    fn look_back(
        &mut self,
        network: &Network,
        block: &Block,
        Outcome { checked, predictions }: Outcome,
        stop: &Stop,
        progress: &mut dyn FnMut(&'static str, Option<u64>),
    ) -> Result<(), Error> {
        progress("Looking back", None);
        let checked = network.hindsight_while(block, checked, &|| stop.check().is_ok());
        stop.check()?;
        let mut outcome = Outcome { checked, predictions };
        progress("Writing", None);
        sort(&mut outcome.checked.episodes);
        let (taken, self_tests) =
            rayon::join(|| self.take(block, &outcome), || network.self_test(block, &outcome.checked));
        self.record.self_tests = self_tests;
        taken
    }
}

impl<'a> Pass<'a> {
    pub fn new(
        model: &'a mut Model,
        wiring: Wiring,
        folder: Folder,
        notation: Notation,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let names: Vec<_> = model.engine.channels().iter().map(|channel| channel.name.clone()).collect();
        let targets: Vec<_> = model.engine.targets().iter().map(|target| target.channel()).collect();
        let requests = explain::requests(&options.explain, notation, !targets.is_empty())?;
        let record = Record::new(&names, &targets, model.clock().step());
        let tables = Tables::create(Destination { folder, format: options.format, notation }, &model.engine)?;
        let (causal, stop) = (options.causal, options.reading.stop.clone());
        Ok(Self { model, wiring, sink: Sink { tables, record }, notation, causal, stop, requests })
    }

    /// Takes the table's next steps. Hindsight sees no further than one such block.
    /// `progress` hears of each stage, with the number of the table's steps that are done.
    pub fn take(
        &mut self,
        block: &Block,
        progress: &mut dyn FnMut(&'static str, Option<u64>),
    ) -> Result<(), Error> {
        let Self { model, wiring, sink, notation, causal, stop, requests } = self;
        let learned = model.already_learned(block.times);
        sink.record.skipped += learned as u64;
        let block = wiring.arrange(block);
        sink.record.late_labels += model.take_late_labels(&block.rows(0..learned));
        let block = block.rows(learned..block.times.len());
        let (engine, rows) = (&mut model.engine, block.times.len());
        let piece_rows = (PIECE_CELLS / block.columns.len())
            .min(PIECE_PREDICTIONS.checked_div(engine.targets().len()).unwrap_or(usize::MAX))
            .max(1);

        let before = sink.record.skipped + sink.record.steps;
        let (mut done, mut whole) = (0, None);
        while done < rows {
            progress("Learning", Some(before + done as u64));
            stop.check()?;
            let step_of = |time: Time| block.times.partition_point(|&step| step < time);
            let asked = requests.last().map_or(rows, |request| step_of(request.time).max(done) + 1);
            let piece = block.rows(done..asked.min(done + piece_rows).min(rows));
            let outcome = engine.advance(&piece)?;
            done += piece.times.len();

            let now = block.times[done - 1];
            while let Some(request) = requests.pop_if(|request| request.time <= now) {
                sink.record.explained.push(request.answer(engine, &outcome, *notation)?);
            }
            if done == rows {
                sink.record.explained_last = Explained::all(engine, &outcome, *notation, false);
            }
            match &mut whole {
                _ if *causal => sink.take(&piece, &outcome)?,
                None => whole = Some(with_room(outcome, rows - done)),
                Some(whole) => append(whole, outcome),
            }
        }

        // Finding regimes takes one core for a quarter of a small run, so hindsight goes on meanwhile.
        let (engine, mut regimes) = (&*engine, Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                regimes = engine.targets().par_iter().map(|target| engine.regimes(target)).collect()
            });
            whole.map_or(Ok(()), |whole| sink.look_back(engine.network(), &block, whole, stop, progress))
        })?;
        sink.record.regimes = regimes;
        Ok(())
    }

    /// Completes the tables.
    pub fn finish(self) -> Result<(Folder, Record), Error> {
        let Sink { mut tables, mut record } = self.sink;
        if let Some((request, (_, last))) = self.requests.last().zip(record.span) {
            return Err(request.refusal("after the last step", last, self.notation));
        }
        // Hindsight has already given the faults that still last.
        let mut open = if self.causal { self.model.engine.network().open_episodes() } else { Vec::new() };
        sort(&mut open);
        tables.write_episodes(&open)?;
        record.take_faults(&open, None);
        Ok((tables.finish(&self.model.engine)?, record))
    }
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
