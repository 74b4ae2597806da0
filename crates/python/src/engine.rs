//! The engine, for callers that bring the steps themselves. Its state is that of `sensemble run`.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use sensemble::{
    Block, Clock, Time,
    engine::{EngineError, network::Episode, targets::Answer},
    io::read::{
        Kind, Notation,
        parts::{Grid, Role, unit_in_name},
    },
    learn::{MOST_CLASSES, Task},
    run::{Globs, Model, cleaned_value, groups, kind_name},
};
use serde::{Deserialize, Serialize};

use crate::{
    errors::{exception, refusal},
    frames::Values,
    jobs::json,
    threads,
};

/// About how many readings are taken between looks for Ctrl-C.
const PIECE: usize = 1 << 16;

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Engine(Box<Model>);

/// The channel, kind, start, end, time of detection, size and witnesses.
type Fault = (String, &'static str, Time, Option<Time>, Time, f64, Vec<String>);

/// The steps' times; a row for each channel of cleaned values and of flags; three rows for each target, of its
/// value and interval or of its class, confidence and novelty; and the faults that ended.
type Steps<'py> = (
    Bound<'py, PyArray1<Time>>,
    Bound<'py, PyArray2<f64>>,
    Bound<'py, PyArray2<u8>>,
    Bound<'py, PyArray2<f64>>,
    Vec<Fault>,
);

#[pymethods]
impl Engine {
    #[new]
    fn new(words: Vec<String>) -> PyResult<Self> {
        let options = sensemble_cli::options::run(&words).map_err(refusal)?;
        let clock = options.reading.step.map_or(Clock::Rows, |step| Clock::Micros { step });
        Ok(Self(Model::start(&options.learning, clock).map_err(exception)?.into()))
    }

    /// In microseconds, or `None` if steps are rows.
    fn step(&self) -> Option<i64> {
        let clock = self.0.engine.settings().clock;
        (clock != Clock::Rows).then_some(clock.step())
    }

    fn last_time(&self) -> Option<Time> {
        self.0.engine.last_time()
    }

    /// If its times have a zone: the zone's name where that is known, and an offset from UTC in seconds.
    fn zone(&self) -> Option<(Option<String>, i32)> {
        let Some(Notation::Zoned { offset }) = self.0.decisions.notation else { return None };
        Some((self.0.decisions.time_zone.clone(), offset))
    }

    fn set_zone(&mut self, name: Option<String>, offset: i32) {
        (self.0.decisions.time_zone, self.0.decisions.notation) = (name, Some(Notation::Zoned { offset }));
    }

    /// Each channel's name, and its classes if it has any.
    fn channels(&self) -> Vec<(&str, Option<Vec<String>>)> {
        self.0
            .engine
            .channels()
            .iter()
            .map(|channel| (channel.name.as_str(), channel.classes.clone()))
            .collect()
    }

    fn targets(&self) -> Vec<usize> {
        self.0.engine.targets().iter().map(|target| target.channel()).collect()
    }

    fn groups(&self, py: Python) -> PyResult<String> {
        let pool = threads::pool(py)?;
        Ok(py.detach(|| pool.install(|| json(&groups(&self.0.engine)))))
    }

    fn open_faults(&self) -> Vec<Fault> {
        self.0.engine.network().open_episodes().iter().map(|episode| self.fault(episode)).collect()
    }

    fn late_label(&mut self, target: &str, time: Time, label: Values) -> PyResult<bool> {
        let targets = self.targets().into_iter();
        let channel = targets.into_iter().find(|&channel| self.0.engine.channels()[channel].name == target);
        let channel = channel.ok_or_else(|| refusal(format!("'{target}' is no target of this engine")))?;
        let (label, time) = (self.numbers(channel, label)?[0], self.on_step(time, time));
        Ok(label.is_finite() && self.0.engine.late_label(channel, time, label))
    }

    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        times: PyReadonlyArray1<Time>,
        given: Vec<(String, Values)>,
    ) -> PyResult<Steps<'py>> {
        let times = times.as_array();
        let times: Vec<Time> = times.iter().map(|&time| self.on_step(time, times[0])).collect();
        self.check_order(&times)?;
        let (columns, rows) = (self.columns(given, times.len())?, times.len());
        self.fix_grid(&times)?;
        let block = Block { times: &times, columns: columns.iter().map(Vec::as_slice).collect() };
        let (pool, engine, piece) =
            (threads::pool(py)?, &mut self.0.engine, (PIECE / columns.len().max(1)).max(256));
        let (mut cleaned, mut flags) = (vec![0.0; columns.len() * rows], vec![0; columns.len() * rows]);
        let (mut answers, mut episodes) = (vec![0.0; 3 * engine.targets().len() * rows], Vec::new());
        threads::each(py, rows.div_ceil(piece), |number| {
            let steps = number * piece..rows.min((number + 1) * piece);
            let outcome = pool.install(|| engine.advance(&block.rows(steps.clone()))).map_err(exception)?;
            for (channel, checked) in outcome.checked.channels.iter().enumerate() {
                for (at, step) in steps.clone().enumerate() {
                    cleaned[channel * rows + step] = cleaned_value(columns[channel][step], checked, at);
                    flags[channel * rows + step] = checked.flags[at] as u8;
                }
            }
            for (target, said) in outcome.predictions.iter().enumerate() {
                for (step, answer) in steps.clone().zip(said) {
                    (0..3)
                        .zip(parts(answer))
                        .for_each(|(part, value)| answers[(3 * target + part) * rows + step] = value);
                }
            }
            episodes.extend(outcome.checked.episodes);
            Ok(())
        })?;
        Ok((
            PyArray1::from_slice(py, &times),
            PyArray1::from_vec(py, cleaned).reshape([columns.len(), rows])?,
            PyArray1::from_vec(py, flags).reshape([columns.len(), rows])?,
            PyArray1::from_vec(py, answers).reshape([3 * self.0.engine.targets().len(), rows])?,
            episodes.iter().map(|episode| self.fault(episode)).collect(),
        ))
    }
}

fn parts(answer: &Answer) -> [f64; 3] {
    match answer {
        Answer::Number(said) => [said.value, said.low, said.high],
        Answer::Class(Some(said)) => [said.class as f64, said.confidence, said.novel.into()],
        Answer::Class(None) => [f64::NAN, f64::NAN, 0.0],
    }
}

impl Engine {
    /// The step nearest to `time`. An engine's steps are counted from the `first` that it is ever given.
    fn on_step(&self, time: Time, first: Time) -> Time {
        let (origin, step) = (self.last_time().unwrap_or(first), self.step().unwrap_or(1));
        origin.saturating_add(
            time.saturating_sub(origin).saturating_add(step / 2).div_euclid(step).saturating_mul(step),
        )
    }

    /// Tells `run` and `serve`, which may go on from its state, where its steps lie.
    fn fix_grid(&mut self, times: &[Time]) -> PyResult<()> {
        if let (None, Some(step), Some(&first)) = (self.0.decisions.grid, self.step(), times.first()) {
            self.0.decisions.grid = Some(Grid::for_times([vec![first]], Some(step)).map_err(exception)?);
            self.0.decisions.notation.get_or_insert(Notation::Local);
        }
        Ok(())
    }

    fn check_order(&self, times: &[Time]) -> PyResult<()> {
        let all = || self.last_time().into_iter().chain(times.iter().copied());
        let Some((before, time)) = all().zip(all().skip(1)).find(|(before, time)| time <= before) else {
            return Ok(());
        };
        let [time, before] =
            [time, before].map(|time| self.step().map_or(Notation::Rows, |_| Notation::Local).text(time));
        Err(refusal(format!(
            "each row must be of a later step, but the step {time} follows {before}. \
             Give all the readings of a step in one row, and sort the rows"
        )))
    }

    /// A column for each channel, new ones included.
    fn columns(&mut self, given: Vec<(String, Values)>, rows: usize) -> PyResult<Vec<Vec<f64>>> {
        let (mut columns, ignored) =
            (vec![Vec::new(); self.0.engine.channels().len()], Globs::new(&self.0.learning.ignore));
        for (place, (name, values)) in given.into_iter().enumerate() {
            let (channels, is_target) = (self.0.engine.channels(), self.0.learning.targets.contains(&name));
            let known = (place..channels.len())
                .chain(0..place.min(channels.len()))
                .find(|&at| channels[at].name == name);
            let is_class = is_target && self.0.learning.task == Some(Task::Classification);
            let channel = match (known, &values) {
                (Some(channel), _) => channel,
                _ if !is_target && ignored.matches(&name) => continue,
                (None, Values::Times(_) | Values::Texts(_)) if !is_class => return Err(no_numbers(&name)),
                (None, Values::Numbers(numbers)) if !is_class && is_direction(&name, numbers) => {
                    self.0.add_channel(&name, None, &Kind::Direction)
                }
                (None, _) => self.0.add_channel(&name, unit_in_name(&name).as_deref(), &Kind::Number),
            };
            columns.resize(columns.len().max(channel + 1), Vec::new());
            columns[channel] = self.numbers(channel, values)?;
        }
        columns.iter_mut().for_each(|column| column.resize(rows, f64::NAN));
        Ok(columns)
    }

    fn numbers(&mut self, channel: usize, values: Values) -> PyResult<Vec<f64>> {
        let own = &self.0.engine.channels()[channel];
        let (mut names, texts) = match (own.classes.clone(), values) {
            (None, Values::Numbers(numbers)) => return Ok(numbers.as_array().to_vec()),
            (Some(names), Values::Texts(texts)) => (names, texts),
            (Some(names), Values::Numbers(numbers)) => {
                let text = |number: &f64| if number.is_finite() { number.to_string() } else { String::new() };
                (names, numbers.as_array().iter().map(text).collect())
            }
            _ => return Err(no_numbers(&own.name)),
        };
        let mut numbers = Vec::with_capacity(texts.len());
        for text in texts.iter().map(|text| text.trim()) {
            let class = names.iter().position(|name| name == text).unwrap_or(names.len());
            if class == names.len() && !text.is_empty() {
                names.push(text.into());
            }
            if names.len() > MOST_CLASSES {
                return Err(exception(EngineError::Class(own.name.clone())));
            }
            numbers.push(if text.is_empty() { f64::NAN } else { class as f64 });
        }
        self.0.engine.name_classes(channel, &names);
        Ok(numbers)
    }

    fn fault(&self, Episode { channel, kind, start, end, detected, size, witnesses }: &Episode) -> Fault {
        let name = |channel: &usize| self.0.engine.channels()[*channel].name.clone();
        (
            name(channel),
            kind_name(*kind),
            *start,
            *end,
            *detected,
            *size,
            witnesses.iter().map(name).collect(),
        )
    }
}

fn is_direction(name: &str, first: &PyReadonlyArray1<f64>) -> bool {
    let is_degrees = |value: &f64| value.is_nan() || (-180.0..=360.0).contains(value);
    Role::of(name) == Role::Direction && first.as_array().iter().take(32).all(is_degrees)
}

fn no_numbers(channel: &str) -> PyErr {
    refusal(format!(
        "'{channel}' holds no numbers. Convert it if it holds times. Else leave it out, or make it a target with task=\"classification\""
    ))
}
