//! How a table's columns reach the pipeline.

use sensemble_engine::{Block, Clock};
use sensemble_io::read::{ChannelData, Table, duration_text};
use sensemble_learn::{MOST_CLASSES, Task};
use sensemble_pipeline::{Learning, Pipeline, some_of};

use super::{RunError, findings::NAMES_SHOWN};
use crate::Error;

/// A source this many times slower than the table is a laboratory's, or like one.
const SPARSE: i64 = 4;

/// For each of the pipeline's channels, its column in the table, unless it has vanished.
pub(super) struct Wiring {
    columns: Vec<Option<usize>>,
    /// What the user should know of it.
    pub note: Option<String>,
    renumbered: Vec<Renumbered>,
    absent: Vec<f64>,
}

/// A channel of classes, with the pipeline's number for each of the table's.
struct Renumbered {
    position: usize,
    numbers: Vec<f64>,
    values: Vec<f64>,
}

impl Wiring {
    /// The table's column for one of the pipeline's channels.
    pub fn column(&self, channel: usize) -> Option<usize> {
        self.columns[channel]
    }

    /// A block of the table, in the pipeline's order.
    pub fn arrange<'a>(&'a mut self, block: &Block<'a>) -> Block<'a> {
        if self.columns.contains(&None) {
            self.absent.resize(block.times.len(), f64::NAN);
        }
        let column = |column: &Option<usize>| column.map_or(&self.absent[..], |column| block.columns[column]);
        let mut columns: Vec<_> = self.columns.iter().map(column).collect();
        for Renumbered { position, numbers, values } in &mut self.renumbered {
            let renumber = |&class: &f64| if class.is_nan() { class } else { numbers[class as usize] };
            *values = columns[*position].iter().map(renumber).collect();
            columns[*position] = values;
        }
        Block { times: block.times, columns }
    }

    /// Adds the table's new channels to the pipeline, and finds each of the pipeline's in the table.
    pub fn connect(pipeline: &mut Pipeline, table: &Table) -> Result<Self, Error> {
        if table.clock != pipeline.clock() {
            let [saved, now] = [pipeline.clock(), table.clock].map(|clock| match clock {
                Clock::Rows => "no time column".into(),
                Clock::Micros { step } => format!("a step of {}", duration_text(step)),
            });
            return Err(RunError::OtherClock { saved, now }.into());
        }
        let (known, laboratories) = (pipeline.channels().len(), laboratories(pipeline.learning(), table));
        let (mut columns, mut renumbered, mut withheld) = (vec![None; known], Vec::new(), Vec::new());
        for (column, channel) in table.channels.iter().enumerate() {
            let name = &channel.name;
            if pipeline.ignores(name) {
                continue;
            }
            check_kind(pipeline, channel)?;
            let position = pipeline.position(name).unwrap_or_else(|| {
                columns.push(None);
                let is_late = !pipeline.is_target(name)
                    && laboratories.contains(&&*channel.source)
                    && is_sparse(channel, table);
                withheld.extend(is_late.then_some(name));
                pipeline.add_channel(channel.typed.clone(), !is_late)
            });
            columns[position] = Some(column);
            // `serve` may have met the classes in another order.
            if let Some(names) =
                channel.classes().filter(|&names| pipeline.channels()[position].classes() != Some(names))
            {
                let numbers = names.iter().map(|name| pipeline.class_number(position, name));
                renumbered.push(Renumbered {
                    position,
                    numbers: numbers.collect::<Result<_, _>>()?,
                    values: Vec::new(),
                });
            }
        }
        if columns.is_empty() {
            return Err(RunError::AllIgnored.into());
        }
        // A familiar header is another logger of the same network, or one whose units have changed.
        let is_familiar = table.decisions.layouts.len() == pipeline.decisions().layouts.len();
        if known > 0 && columns[..known].iter().all(Option::is_none) && !is_familiar {
            let [saved, now] = [0, known].map(|channel| pipeline.channels()[channel].name.clone());
            return Err(RunError::OtherChannels { saved, now }.into());
        }
        let note = (!withheld.is_empty()).then(|| {
            let names = some_of(withheld, NAMES_SHOWN);
            format!("Not predicted from, as they come with the labels (--inputs overrules this): {names}")
        });
        Ok(Self { columns, note, renumbered, absent: Vec::new() })
    }
}

/// Refuses a table's `channel` if it holds text where the pipeline takes numbers, or the other way round.
fn check_kind(pipeline: &Pipeline, channel: &ChannelData) -> Result<(), RunError> {
    let (name, is_target) = (channel.name.clone(), pipeline.is_target(&channel.name));
    let in_other_unit = channel.unit.as_ref().and_then(|unit| name.strip_suffix(&format!(" ({unit})")));
    if let Some(target) =
        in_other_unit.filter(|bare| pipeline.is_target(bare) && pipeline.last_time().is_some())
    {
        return Err(RunError::TargetUnit { target: target.into(), now: name.clone() });
    }
    let takes_classes = match pipeline.position(&name) {
        _ if is_target => pipeline.learning().task == Some(Task::Classification),
        Some(position) => pipeline.channels()[position].classes().is_some(),
        None => return Ok(()),
    };
    match (channel.classes(), takes_classes, is_target) {
        (Some(names), true, true) if names.len() > MOST_CLASSES => {
            Err(RunError::TooManyClasses(name, names.len()))
        }
        (Some(_), false, true) => Err(RunError::TextTarget(name)),
        (Some(_), false, false) => Err(RunError::TextForNumbers(name)),
        (None, true, _) => Err(RunError::NumbersForText(name)),
        _ => Ok(()),
    }
}

/// The sources whose readings all come with a label. Their other columns are of the same samples, so they
/// arrive just as late, and as inputs they would give each label away. `--inputs` overrules this.
fn laboratories<'a>(learning: &Learning, table: &'a Table) -> Vec<&'a str> {
    let has_company = |own: &ChannelData| table.channels.iter().any(|other| other.source != own.source);
    let targets = table.channels.iter().filter(|channel| learning.targets.contains(&channel.name));
    let apart = targets
        .filter(|target| learning.inputs.is_empty() && is_sparse(target, table) && has_company(target));
    apart.map(|target| target.source.as_str()).collect()
}

fn is_sparse(channel: &ChannelData, table: &Table) -> bool {
    channel.step.is_some_and(|step| step / SPARSE >= table.clock.step())
}
