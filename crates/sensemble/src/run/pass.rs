//! One pass of a table through the engine.

use rayon::prelude::*;
use sensemble_engine::{Block, Outcome, Time, network::Episode};
use sensemble_io::{
    Stop,
    read::{Notation, Table},
    results::Folder,
};
use sensemble_pipeline::{
    Pipeline, Rows,
    ledger::Revision,
    remark::{self, Remark},
};

use super::{
    Explained, Record, RunOptions,
    destination::Destination,
    explain::{self, Request},
    prepare::Learned,
    revised::Revised,
    strays::Strays,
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
    /// Only a state has a use for them.
    strays: Option<Strays>,
    /// The predictions still to explain, the earliest last.
    requests: Vec<Request>,
}

/// Where outcomes go.
struct Sink {
    tables: Tables,
    record: Record,
    /// For each channel, those on the block at hand.
    remarks: Vec<Vec<(Time, Remark)>>,
}

impl Sink {
    /// Corrects the verdicts by what reading has shown, and last by what the user has said.
    fn settle(&self, pipeline: &Pipeline, block: &Block, outcome: &mut Outcome) {
        for (remarks, checked) in self.remarks.iter().zip(&mut outcome.checked.channels) {
            remark::apply(remarks, block.times, checked);
        }
        pipeline.review().impose(block, &mut outcome.checked);
    }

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
        let checked = pipeline.hindsight(block, checked, &|| stop.check().is_ok());
        stop.check()?;
        let mut outcome = Outcome { checked, predictions };
        progress("Writing", None);
        self.settle(pipeline, block, &mut outcome);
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
        learned: &Learned,
        folder: Folder,
        notation: Notation,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let names: Vec<_> = pipeline.channels().iter().map(|channel| channel.name.clone()).collect();
        let targets = pipeline.engine().target_channels();
        let requests = explain::requests(&options.explain, notation, !targets.is_empty())?;
        let mut record = Record::new(&names, &targets, pipeline.clock().step());
        (record.skipped, record.late_labels) = (learned.steps, learned.late_labels);
        let strays = options.state.as_ref().map(|_| Strays::after(learned.steps, pipeline.last_time()));
        let tables =
            Tables::create(Destination { folder, format: options.format, notation }, pipeline.engine())?;
        let (causal, stop) = (options.causal, options.reading.stop.clone());
        let sink = Sink { tables, record, remarks: Vec::new() };
        Ok(Self { pipeline, wiring, sink, notation, causal, stop, strays, requests })
    }

    /// Takes the steps of a whole `table` that the state has passed with other readings.
    pub fn revise(&mut self, table: &Table, revision: &Revision) -> Result<(), Error> {
        self.take_remarks(table);
        let export = self.wiring.arrange(&table.block());
        let learned = export.times.partition_point(|&time| Some(time) <= self.pipeline.last_time());
        self.pipeline.teach(&export.rows(0..learned));
        let Some(mut revised) = Revised::judge(self.pipeline, &export, revision, self.causal)? else {
            return Ok(());
        };
        let mut outcome = std::mem::take(&mut revised.outcome);
        let block = revised.block();
        self.sink.settle(self.pipeline, &block, &mut outcome);
        self.sink.record.revised = block.times.len() as u64;
        self.sink.record.skipped -= self.sink.record.revised;
        self.sink.take(&Rows { targets: Vec::new(), ..self.pipeline.rows(&block, &outcome) })
    }

    fn take_remarks(&mut self, table: &Table) {
        let remarks = |channel| Some(table.channels[self.wiring.column(channel)?].remarks.clone());
        let channels = 0..self.pipeline.channels().len();
        self.sink.remarks = channels.map(|channel| remarks(channel).unwrap_or_default()).collect();
    }

    /// Takes the table's next steps. Hindsight sees no further than one such block.
    /// `progress` hears of each stage, with the number of the table's steps that are done.
    pub fn take(
        &mut self,
        block: &Block,
        table: &Table,
        progress: &mut dyn FnMut(&'static str, Option<u64>),
    ) -> Result<(), Error> {
        self.take_remarks(table);
        let Self { pipeline, wiring, sink, notation, causal, stop, strays, requests } = self;
        let learned = block.times.partition_point(|&time| Some(time) <= pipeline.last_time());
        let block = wiring.arrange(&block.rows(learned..block.times.len()));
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
            let mut piece = block.rows(done..asked.min(done + piece_rows).min(rows));
            if let Some(strays) = strays {
                piece = piece.rows(0..Strays::run_length(piece.times, pipeline));
                strays.follow(piece.times, pipeline);
                pipeline.ledger.enter(&piece);
            }
            let mut outcome = pipeline.advance(&piece)?;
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
                _ if *causal => {
                    sink.settle(pipeline, &piece, &mut outcome);
                    sink.take(&pipeline.rows(&piece, &outcome))?;
                }
                None => whole = Some(with_room(outcome, rows - done)),
                Some(whole) => append(whole, outcome),
            }
        }

        // A lesson sees the whole block, so only hindsight and later runs may have it.
        if !*causal {
            pipeline.teach(&block);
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

    /// Completes the tables. If the last steps were strays, it also gives the pipeline as it was before them.
    pub fn finish(self) -> Result<(Folder, Record, Option<Pipeline>), Error> {
        let Sink { mut tables, mut record, .. } = self.sink;
        let (before_strays, strays) = self.strays.and_then(Strays::without).unzip();
        record.strays = strays.unwrap_or(0);
        if let Some((request, (_, last))) = self.requests.last().zip(record.span) {
            return Err(request.refusal("after the last step", last, self.notation).into());
        }
        // Hindsight has already given the faults that still last.
        let mut open = if self.causal { self.pipeline.open_episodes() } else { Vec::new() };
        sort(&mut open);
        tables.write_episodes(&open, self.pipeline.channels())?;
        record.take_faults(&open, None);
        record.upsets.extend(self.pipeline.engine().network().open_upset());
        Ok((tables.finish(self.pipeline.engine())?, record, before_strays))
    }
}

fn sort(episodes: &mut [Episode]) {
    episodes.sort_by_key(|episode| (episode.start, episode.channel));
}

/// Growing piece by piece would copy a long run's outcome several times over.
fn with_room(mut outcome: Outcome, rows: usize) -> Outcome {
    outcome.checked.channels.par_iter_mut().for_each(|channel| {
        channel.flags.reserve_exact(rows);
        channel.tests.reserve_exact(rows);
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
        whole.tests.extend(next.tests);
        whole.estimates.extend(next.estimates);
        whole.below.extend(next.below);
        whole.above.extend(next.above);
    });
    whole.checked.episodes.extend(next.checked.episodes);
    whole.checked.upsets.extend(next.checked.upsets);
    whole.checked.fused.clear();
    whole.predictions.iter_mut().zip(next.predictions).for_each(|(whole, next)| whole.extend(next));
}
