//! The pipeline, for callers that bring the steps themselves. Its state is that of `sensemble run`.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use sensemble::{
    Block, Channel, Clock, Pipeline, Time,
    core::Description,
    engine::network::{Episode, Upset},
    io::{
        read::{read_notes, read_sheet},
        results::{Units, units_of},
    },
    learn::Task,
    pipeline::{
        Decisions, Rows,
        rows::{EpisodeRow, PredictionRow, UpsetRow},
        sheet::Sheet,
        time::{Grid, Notation, Stamps},
    },
    run::{RunError, groups},
};
use serde::{Deserialize, Serialize};

use crate::{
    errors::{exception, refusal},
    frames::Values,
    jobs::{self, json},
    threads,
};

/// About how many readings are taken between looks for Ctrl-C.
const PIECE: usize = 1 << 16;

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Engine(Box<Pipeline>);

/// The channel, kind, start, end, time of detection, size, witnesses and test.
type Fault = (String, &'static str, Time, Option<Time>, Time, f64, Vec<String>, &'static str);

/// An upset's start, end, time of detection and channels.
type Change = (Time, Option<Time>, Time, Vec<String>);

/// The steps' times; a row for each channel of cleaned values and of flags; three rows for each target, of its
/// value and interval or of its class, confidence and novelty; and the faults and upsets that ended.
type Steps<'py> = (
    Bound<'py, PyArray1<Time>>,
    Bound<'py, PyArray2<f64>>,
    Bound<'py, PyArray2<u8>>,
    Bound<'py, PyArray2<f64>>,
    Vec<Fault>,
    Vec<Change>,
);

#[pymethods]
impl Engine {
    #[new]
    fn new(words: Vec<String>) -> PyResult<Self> {
        let options = sensemble_cli::options::run(&words).map_err(refusal)?;
        let grid = options
            .reading
            .step
            .map(|step| Grid::choose(&[], Notation::Local, &Default::default(), Some(step), None));
        let decisions = Decisions { grid: grid.transpose().map_err(exception)?, ..Decisions::default() };
        Ok(Self(Pipeline::new(options.learning, decisions).map_err(exception)?.into()))
    }

    /// Takes the options of reviewing. After an error it is as it was.
    fn instruct(&mut self, words: Vec<String>) -> PyResult<()> {
        let options = sensemble_cli::options::run(&words).map_err(refusal)?;
        let notes = options.notes.map(|path| read_notes(&path, None)).transpose().map_err(exception)?;
        let (notes, notation) = (notes.unwrap_or_default(), self.notation());
        if let Some(odd) = notes.iter().find(|note| !note.suits(notation)) {
            let (channel, example) = (odd.channel.clone(), notation.text(self.last_time().unwrap_or(0)));
            return Err(exception(RunError::NoteTimes { channel, example }));
        }
        if let Some(path) = options.reading.channels {
            let mut declared = read_sheet(&path).map_err(exception)?;
            let earlier = self.0.decisions().declared.0.iter().filter(|row| row.is_from_input);
            declared.underlay(&Vec::from_iter(earlier.cloned()));
            self.declare(declared)?;
        }
        self.0.instruct(&notes, options.cleaning);
        Ok(())
    }

    /// Takes what a frame declares of its channels, as JSON.
    fn describe(&mut self, declarations: &str) -> PyResult<()> {
        let mut declared = self.0.decisions().declared.clone();
        declared.underlay(&jobs::declarations(declarations)?);
        self.declare(declared)
    }

    fn units(&self) -> Units {
        units_of(self.0.channels())
    }

    /// In microseconds, or `None` if steps are rows.
    fn step(&self) -> Option<i64> {
        (self.0.clock() != Clock::Rows).then_some(self.0.clock().step())
    }

    fn last_time(&self) -> Option<Time> {
        self.0.last_time()
    }

    /// If its times have a zone: the zone's name where that is known, and an offset from UTC in seconds.
    fn zone(&self) -> Option<(Option<String>, i32)> {
        let Some(Notation::Zoned { offset }) = self.0.decisions().notation else { return None };
        Some((self.0.decisions().time_zone.clone(), offset))
    }

    fn set_zone(&mut self, time_zone: Option<String>, offset: i32) -> PyResult<()> {
        let notation = Some(Notation::Zoned { offset });
        self.0.decide(Decisions { time_zone, notation, ..self.0.decisions().clone() }).map_err(exception)
    }

    /// Each channel's name, and its classes if it has any.
    fn channels(&self) -> Vec<(&str, Option<&[String]>)> {
        self.0.channels().iter().map(|channel| (channel.name.as_str(), channel.classes())).collect()
    }

    fn targets(&self) -> Vec<usize> {
        self.0.engine().target_channels()
    }

    fn groups(&self, py: Python) -> PyResult<String> {
        let pool = threads::pool(py)?;
        Ok(py.detach(|| pool.install(|| json(&groups(self.0.engine())))))
    }

    fn open_faults(&self) -> Vec<Fault> {
        self.0.open_episodes().iter().map(|episode| self.fault(episode)).collect()
    }

    fn open_upset(&self) -> Option<Change> {
        self.0.engine().network().open_upset().map(|upset| self.upset(upset))
    }

    fn late_label(&mut self, target: &str, time: Time, label: Values) -> PyResult<bool> {
        let channel = self.0.position(target).filter(|_| self.0.is_target(target));
        let channel = channel.ok_or_else(|| refusal(format!("'{target}' is no target of this engine")))?;
        let label = self.numbers(channel, label)?[0];
        Ok(self.0.push_label(channel, self.0.step_of(time), label))
    }

    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        times: PyReadonlyArray1<Time>,
        given: Vec<(String, Values)>,
    ) -> PyResult<Steps<'py>> {
        let times = self.steps(times.as_array().to_vec())?;
        let (columns, length) = (self.columns(given, times.len())?, times.len());
        let block = Block { times: &times, columns: columns.iter().map(Vec::as_slice).collect() };
        let (pool, piece, targets) =
            (threads::pool(py)?, (PIECE / columns.len().max(1)).max(256), self.targets().len());
        let (mut cleaned, mut flags) = (vec![0.0; columns.len() * length], vec![0; columns.len() * length]);
        let (pipeline, mut answers, mut episodes, mut upsets) =
            (&mut self.0, vec![0.0; 3 * targets * length], Vec::new(), Vec::new());
        threads::each(py, length.div_ceil(piece), |number| {
            let steps = number * piece..length.min((number + 1) * piece);
            let block = block.rows(steps.clone());
            let outcome = pool.install(|| pipeline.push(&block)).map_err(exception)?;
            let rows = pipeline.rows(&block, &outcome);
            for channel in 0..columns.len() {
                let values = rows.cleaned_column(channel, 0..steps.len()).zip(rows.flags(channel));
                for (at, (value, &flag)) in (channel * length + steps.start..).zip(values) {
                    (cleaned[at], flags[at]) = (value, flag as u8);
                }
            }
            for (target, row) in
                (0..targets).flat_map(|target| (0..steps.len()).map(move |row| (target, row)))
            {
                for (part, value) in parts(&rows, target, row).into_iter().enumerate() {
                    answers[(3 * target + part) * length + steps.start + row] = value;
                }
            }
            episodes.extend(outcome.checked.episodes);
            upsets.extend(outcome.checked.upsets);
            Ok(())
        })?;
        Ok((
            PyArray1::from_slice(py, &times),
            PyArray1::from_vec(py, cleaned).reshape([columns.len(), length])?,
            PyArray1::from_vec(py, flags).reshape([columns.len(), length])?,
            PyArray1::from_vec(py, answers).reshape([3 * targets, length])?,
            episodes.iter().map(|episode| self.fault(episode)).collect(),
            upsets.iter().map(|upset| self.upset(upset)).collect(),
        ))
    }
}

fn parts(rows: &Rows, target: usize, row: usize) -> [f64; 3] {
    match rows.prediction(target, row) {
        PredictionRow::Number { prediction, low, high, .. } => [prediction, low, high],
        PredictionRow::Class { confidence, novel, .. } => {
            [rows.outcome.predictions[target][row].value(), confidence, novel.into()]
        }
    }
}

impl Engine {
    fn notation(&self) -> Notation {
        self.step().map_or(Notation::Rows, |_| self.0.decisions().notation.unwrap_or(Notation::Local))
    }

    fn declare(&mut self, declared: Sheet) -> PyResult<()> {
        self.0.decide(Decisions { declared, ..self.0.decisions().clone() }).map_err(exception)
    }

    /// The step of each of `times`. The first that it is ever given settle where its steps lie.
    fn steps(&mut self, mut times: Vec<Time>) -> PyResult<Vec<Time>> {
        let notation = self.notation();
        if self.step().is_some() && self.last_time().is_none() && times.is_sorted() {
            let grid = Some(
                Grid::choose(&[Stamps::of(&times)], notation, self.0.calendar(), self.step(), None)
                    .map_err(exception)?,
            );
            self.0
                .decide(Decisions { grid, notation: Some(notation), ..self.0.decisions().clone() })
                .map_err(exception)?;
        }
        times.iter_mut().for_each(|time| *time = self.0.step_of(*time));
        let all = || self.last_time().into_iter().chain(times.iter().copied());
        match all().zip(all().skip(1)).find(|(before, time)| time <= before) {
            None => Ok(times),
            Some((before, time)) => Err(refusal(format!(
                "each row must be of a later step, but the step {} follows {}. \
                 Give all the readings of a step in one row, and sort the rows",
                notation.text(time),
                notation.text(before)
            ))),
        }
    }

    /// A column for each channel, new ones included.
    fn columns(&mut self, given: Vec<(String, Values)>, rows: usize) -> PyResult<Vec<Vec<f64>>> {
        let mut columns = vec![Vec::new(); self.0.channels().len()];
        for (name, values) in given {
            let is_class = || self.0.is_target(&name) && self.0.learning().task == Some(Task::Classification);
            let channel = match (self.0.position(&name), &values) {
                (Some(channel), _) => channel,
                _ if self.0.ignores(&name) => continue,
                (None, Values::Numbers(numbers)) => {
                    let readings = &numbers.as_array().to_vec();
                    self.0.add_channel(
                        self.0.decisions().declared.channel(Description {
                            name: &name,
                            readings,
                            ..Default::default()
                        }),
                        true,
                    )
                }
                _ if is_class() => self.0.add_channel(Channel::named(&name, None), true),
                _ => return Err(no_numbers(&name)),
            };
            columns.resize(columns.len().max(channel + 1), Vec::new());
            columns[channel] = self.numbers(channel, values)?;
        }
        columns.iter_mut().for_each(|column| column.resize(rows, f64::NAN));
        Ok(columns)
    }

    fn numbers(&mut self, channel: usize, values: Values) -> PyResult<Vec<f64>> {
        let own = &self.0.channels()[channel];
        let texts = match (own.classes(), values) {
            (None, Values::Numbers(numbers)) => return Ok(numbers.as_array().to_vec()),
            (Some(_), Values::Texts(texts)) => texts,
            (Some(_), Values::Numbers(numbers)) => {
                let text = |number: &f64| if number.is_finite() { number.to_string() } else { String::new() };
                numbers.as_array().iter().map(text).collect()
            }
            _ => return Err(no_numbers(&own.name)),
        };
        let number = |text: &String| match text.trim() {
            "" => Ok(f64::NAN),
            class => self.0.class_number(channel, class).map_err(exception),
        };
        texts.iter().map(number).collect()
    }

    fn upset(&self, upset: &Upset) -> Change {
        let UpsetRow { start, end, detected, channels } =
            UpsetRow::new(upset, self.0.channels(), |time| time);
        (start, end, detected, channels.into_iter().map(Into::into).collect())
    }

    fn fault(&self, episode: &Episode) -> Fault {
        let EpisodeRow { channel, kind, start, end, detected, size, witnesses, test } =
            EpisodeRow::new(episode, self.0.channels(), |time| time);
        (
            channel.into(),
            kind,
            start,
            end,
            detected,
            size,
            witnesses.into_iter().map(Into::into).collect(),
            test,
        )
    }
}

fn no_numbers(channel: &str) -> PyErr {
    refusal(format!(
        "'{channel}' holds no numbers. Convert it if it holds times. Else leave it out, or make it a target with task=\"classification\""
    ))
}
