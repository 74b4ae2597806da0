//! All that is decided about a file from its first page: header, time, shape and number style.

use std::ops::Range;

use super::evidence::{Evidence, Looks};
use super::header::{Header, sample};
use super::preamble::missing_code;
use super::shape::Shape;
use super::time::{self, Axis, Orders, TimeFormat, date_order, zone};
use super::values::{ValueFormat, value_formats};
use crate::read::account::{FileAccount, Note, SetAside, counted, some_of};
use crate::read::cells::{Format, Page, input::Input};
use crate::read::error::Result;
use crate::read::options::ReadOptions;
use crate::read::parse::names::{Kept, Name};
use sensemble_pipeline::decisions::{DateOrder, LayoutDecisions};
use sensemble_pipeline::time::Zone;

/// What was learnt since reading began, by other files or by a first attempt at this one.
#[derive(Clone, Default)]
pub struct Hints {
    pub date_order: Option<DateOrder>,
    pub keys: Vec<String>,
    /// Whether a column turned up after the first page.
    pub survey: bool,
    /// The columns to read, of tables that stand side by side.
    pub part: Option<Range<usize>>,
}

pub struct Plan {
    pub header: Header,
    /// The columns that belong to this table.
    pub columns: Range<usize>,
    pub time: TimeFormat,
    /// For stamps without an offset.
    pub zone: Option<Zone>,
    pub shape: Shape,
    /// For each of the shape's value columns.
    pub values: Vec<ValueFormat>,
    /// The numbers that the preamble gives for "no reading".
    pub missing: Vec<f64>,
    pub held: bool,
    /// Whether it is a list of changes of state, such as Home Assistant's history.
    pub is_history: bool,
    /// Whether the header says that each stamp ends the interval of its readings.
    pub ends_interval: bool,
    /// Whether a row of empty cells is a row of the table wherever it stands, and never padding.
    pub is_exact: bool,
    /// Whether spaces separate its cells.
    pub is_spaced: bool,
    pub decisions: LayoutDecisions,
    pub account: FileAccount,
}

impl Plan {
    pub fn new(
        input: &Input,
        format: Format,
        page: &Page,
        options: &ReadOptions,
        hints: &Hints,
    ) -> Result<Self> {
        let header = Header::find(page, &format)?;
        let earlier = options.earlier.as_ref().and_then(|earlier| earlier.layouts.get(&header.key()));
        let earlier = earlier.cloned().unwrap_or_default();
        let names: Vec<Name> = header.names.iter().map(|name| Name::new(name)).collect();
        let mut rows = sample(page, header.body);
        rows.retain(|row| row.used() > 0 && !row.is_comment());
        let columns =
            hints.part.as_ref().map_or(0..names.len(), |part| part.start..part.end.min(names.len()));
        rows.retain(|row| hints.part.is_none() || !row.get(columns.start).is_empty());
        let (mut time, other_times) = time::find(&header, &names, columns.clone(), &rows, options)?;
        let known_order = hints.date_order.or(earlier.date_order);
        let date_order = if Orders::matter(&time, &rows) {
            date_order(input, &header, &time, page, options, known_order, hints.survey)?
        } else {
            None
        };
        time.order = date_order.or(options.date_order).unwrap_or(time.order);
        rows.retain(|row| time.read(*row).is_some());
        let mut account = FileAccount {
            path: input.name.clone(),
            format: format.description.clone(),
            date_order,
            ..FileAccount::default()
        };
        let zone = zone::find(&header, &time, &rows, options, &mut account)?;

        let looks: Vec<Looks> = (0..names.len()).map(|column| Looks::of(column, &rows)).collect();
        let kept = Kept(&options.keep);
        let evidence = Evidence {
            header: &header,
            names: &names,
            rows: &rows,
            looks: &looks,
            time: &time,
            other_times: &other_times,
            kept,
            is_section: input.lines.is_some(),
            earlier: &earlier,
        };
        let shape = evidence.shape(columns.clone(), &[&options.station_columns[..], &hints.keys].concat());

        let (values, decimal_comma) = value_formats(&evidence, &shape, &format, options);

        let time_names = || time.columns().into_iter().map(|column| &header.names[column]);
        let held = time.axis != Axis::Rows && (options.on_change || time.marks_changes(&names));
        let ends_interval = time.axis == Axis::Calendar
            && (header.marks_interval_end()
                || time.columns().iter().any(|&column| names[column].marks_interval_end()));
        let is_history = time.marks_changes(&names) && !shape.quantities.is_empty();
        let missing = header
            .preamble
            .iter()
            .filter(|_| !options.keep_sentinels)
            .filter_map(|line| missing_code(line))
            .collect();
        account.time = match time.axis {
            Axis::Rows => "none, so rows are numbered from 0".into(),
            _ => format!("{}: {}", some_of(time_names(), 8), time.form),
        };
        account.layout = layout(&header, &shape);
        let aside =
            shape.aside.iter().map(|(column, reason)| (header.names[*column].clone(), reason.clone()));
        account.set_aside = aside.clone().map(|(column, reason)| SetAside { column, reason }).collect();
        if decimal_comma == Some(true) {
            account.notes.push(Note::plain("numbers have a decimal comma"));
        }
        if held {
            account.notes.push(Note::plain(
                "recorded on change: a value holds until the next, or until one is missing",
            ));
        }
        let keys = shape
            .stations
            .iter()
            .chain(&shape.quantities)
            .map(|&column| header.names[column].clone())
            .collect();
        let decisions = LayoutDecisions {
            date_order: date_order.or(known_order),
            decimal_comma,
            keys,
            aside: aside.collect(),
            sources: Vec::new(),
        };
        let (is_exact, is_spaced) = (format.named, format.is_spaced);
        Ok(Self {
            columns,
            header,
            time,
            zone,
            shape,
            values,
            missing,
            held,
            is_history,
            ends_interval,
            is_exact,
            is_spaced,
            decisions,
            account,
        })
    }
}

fn layout(header: &Header, shape: &Shape) -> String {
    let names = |columns: &[usize]| some_of(columns.iter().map(|&column| &header.names[column]), 8);
    let mut parts = vec![match shape.quantities.as_slice() {
        [] => "wide".into(),
        quantities => format!("long, a channel for each {}", names(quantities)),
    }];
    if !shape.stations.is_empty() {
        parts.push(format!("stations in {}", names(&shape.stations)));
    }
    parts.extend(shape.unit.map(|column| format!("units in {}", header.names[column])));
    parts.extend(header.line.map(|line| format!("names on line {line}")));
    if !header.named.contains(&true) {
        parts.push("no header".into());
    } else if header.line.is_none() && !header.preamble.is_empty() {
        parts.push("names from a list above the table".into());
    }
    if !header.descriptions.is_empty() {
        parts.push(format!(
            "units or types on line {}",
            some_of(header.descriptions.iter().map(|line| line.0), 8)
        ));
    }
    if !header.preamble.is_empty() {
        parts.push(format!("{} above the table skipped", counted(header.preamble.len() as u64, "line")));
    }
    parts.join("; ")
}
