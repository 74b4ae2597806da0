//! How a table's columns reach the engine.

use std::collections::HashMap;

use sensemble_engine::{Block, Clock};
use sensemble_io::{
    read::{Channel, Kind, Table, duration_text},
    some_of,
};
use sensemble_learn::{MOST_CLASSES, Task};

use super::{Globs, Model, findings::NAMES_SHOWN};
use crate::Error;

/// A source this many times slower than the table is a laboratory's, or like one.
const SPARSE: i64 = 4;

/// For each of the engine's channels, its column in the table, unless it has vanished.
pub(super) struct Wiring {
    columns: Vec<Option<usize>>,
    /// What the user should know of it.
    pub note: Option<String>,
    renumbered: Vec<Renumbered>,
    absent: Vec<f64>,
}

/// A channel of classes, with the engine's number for each of the table's.
struct Renumbered {
    position: usize,
    numbers: Vec<usize>,
    values: Vec<f64>,
}

impl Wiring {
    /// A block of the table, in the engine's order.
    pub fn arrange<'a>(&'a mut self, block: &Block<'a>) -> Block<'a> {
        if self.columns.contains(&None) {
            self.absent.resize(block.times.len(), f64::NAN);
        }
        let column = |column: &Option<usize>| column.map_or(&self.absent[..], |column| block.columns[column]);
        let mut columns: Vec<_> = self.columns.iter().map(column).collect();
        for Renumbered { position, numbers, values } in &mut self.renumbered {
            let renumber = |&class: &f64| if class.is_nan() { class } else { numbers[class as usize] as f64 };
            *values = columns[*position].iter().map(renumber).collect();
            columns[*position] = values;
        }
        Block { times: block.times, columns }
    }
}

impl Model {
    /// Refuses a table's `channel` if its values are not of the kind that the engine's at `position` takes.
    fn check_kind(&self, position: usize, is_target: bool, channel: &Channel) -> Result<(), Error> {
        let takes_classes = match is_target {
            true => self.engine.settings().task == Task::Classification,
            false => self.engine.channels()[position].classes.is_some(),
        };
        let problem = match (&channel.kind, takes_classes, is_target) {
            (Kind::Classes(names), true, true) if names.len() > MOST_CLASSES => format!(
                "has {} different values, and a target may have {MOST_CLASSES} classes. If it is a quantity, use --task regression",
                names.len()
            ),
            (Kind::Classes(_), false, true) => "holds text, which regression cannot predict. Use --task classification".into(),
            (Kind::Classes(_), false, false) => "holds text, but the state knows it as numbers. Check the files, or name a new file with --state".into(),
            (Kind::Number | Kind::Direction, true, _) => "holds numbers, and another target holds text. Predict them in separate runs, or add --task classification".into(),
            _ => return Ok(()),
        };
        Err(Error::Option(format!("'{}' {problem}", channel.name)))
    }

    /// Adds the table's new channels to the engine, and says where each of the engine's is in the table.
    pub(super) fn connect(&mut self, table: &Table) -> Result<Wiring, Error> {
        if table.clock != self.clock() {
            let [saved, now] = [self.clock(), table.clock].map(|clock| match clock {
                Clock::Rows => "no time column".into(),
                Clock::Micros { step } => format!("a step of {}", duration_text(step)),
            });
            return Err(Error::Option(format!(
                "the state was learned with {saved}, but this input has {now}. \
                 Read it as before, or name a new file with --state"
            )));
        }
        let known = self.engine.channels().iter().map(|channel| channel.name.clone());
        let known: HashMap<_, _> = known.zip(0..).collect();
        let (ignore, laboratories, mut withheld) =
            (Globs::new(&self.learning.ignore), self.laboratories(table), Vec::new());
        let (mut columns, mut renumbered) = (vec![None; known.len()], Vec::new());
        for (column, channel) in table.channels.iter().enumerate() {
            let (name, is_target) = (&channel.name, self.learning.targets.contains(&channel.name));
            if ignore.matches(name) && !is_target {
                continue;
            }
            let position = known.get(name).copied().unwrap_or_else(|| {
                columns.push(None);
                let is_late =
                    !is_target && laboratories.contains(&&*channel.source) && is_sparse(channel, table);
                withheld.extend(is_late.then_some(name));
                self.enrol(name, channel.unit.as_deref(), &channel.kind, !is_late)
            });
            columns[position] = Some(column);
            self.check_kind(position, is_target, channel)?;
            if let Kind::Classes(names) = &channel.kind {
                renumbered.extend(self.merge_classes(position, names));
            }
        }
        if columns.is_empty() {
            return Err(Error::Option("--ignore leaves no channel. Ignore fewer".into()));
        }
        if !known.is_empty() && columns[..known.len()].iter().all(Option::is_none) {
            return Err(Error::Option(format!(
                "the input has none of the state's channels, such as '{}'. \
                 Check the files, or name a new file with --state",
                self.engine.channels()[0].name
            )));
        }
        let note = (!withheld.is_empty()).then(|| {
            let names = some_of(withheld, NAMES_SHOWN);
            format!("Not predicted from, as they come with the labels (--inputs overrules this): {names}")
        });
        Ok(Wiring { columns, note, renumbered, absent: Vec::new() })
    }

    /// Adds a table's classes to a channel's. If `serve` has met them in another order, says how to renumber them.
    fn merge_classes(&mut self, position: usize, names: &[String]) -> Option<Renumbered> {
        let mut all = self.engine.channels()[position].classes.clone()?;
        let mut known: HashMap<_, _> = all.iter().cloned().zip(0..).collect();
        let number = |name: &String| {
            *known.entry(name.clone()).or_insert_with(|| {
                all.push(name.clone());
                all.len() - 1
            })
        };
        let numbers: Vec<usize> = names.iter().map(number).collect();
        self.engine.name_classes(position, &all);
        (!numbers.iter().copied().eq(0..names.len())).then_some(Renumbered {
            position,
            numbers,
            values: Vec::new(),
        })
    }

    /// The sources whose readings all come with a label. Their other columns are of the same samples, so they
    /// arrive just as late, and as inputs they would give each label away. `--inputs` overrules this.
    fn laboratories<'a>(&self, table: &'a Table) -> Vec<&'a str> {
        let has_company = |own: &Channel| table.channels.iter().any(|other| other.source != own.source);
        let targets = table.channels.iter().filter(|channel| self.learning.targets.contains(&channel.name));
        let apart = targets.filter(|target| {
            self.learning.inputs.is_empty() && is_sparse(target, table) && has_company(target)
        });
        apart.map(|target| target.source.as_str()).collect()
    }
}

fn is_sparse(channel: &Channel, table: &Table) -> bool {
    channel.step.is_some_and(|step| step / SPARSE >= table.clock.step())
}
