//! All that is decided about a file from its first page: header, time, shape and number style.

use std::ops::Range;

use super::evidence::{Evidence, Looks};
use super::header::{Header, sample};
use super::shape::Shape;
use super::time::{self, Axis, Orders, TimeFormat, zone};
use crate::read::account::{FileAccount, Note, SetAside, counted, distinct, some_of};
use crate::read::cells::{self, Cell, Format, Page, Row, input::Input};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::options::ReadOptions;
use crate::read::parse::{
    names::{Kept, Name},
    number::{self, Mark},
    words,
};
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

/// How one column writes its values.
#[derive(Clone, Copy, Default)]
pub struct ValueFormat {
    /// The file's column.
    pub column: usize,
    /// Unknown until a number shows it.
    pub decimal_comma: Option<bool>,
    /// What `1,234` is taken for while that is unknown.
    pub likely_comma: Option<bool>,
    pub compass: bool,
    /// Whether words become classes if they come before any number.
    pub may_be_classes: bool,
    pub is_classes: bool,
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
    pub held: bool,
    /// Whether a row of empty cells is a row of the table wherever it stands, and never padding.
    pub is_exact: bool,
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
        let header = Header::find(page, format.named)?;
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
            format: format.description,
            date_order,
            ..FileAccount::default()
        };
        let zone = zone(&header, &time, &rows, options, &mut account)?;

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
            earlier: &earlier,
        };
        let shape = evidence.shape(columns.clone(), &[&options.station_columns[..], &hints.keys].concat());

        let shown: Vec<Option<bool>> =
            shape.values.iter().map(|&column| shows_decimal_comma(column, &rows)).collect();
        let decimal_comma =
            options.decimal_comma.or(majority(shown.iter().flatten().copied())).or(earlier.decimal_comma);
        let reader = |(&column, shown): (&usize, Option<bool>)| {
            let (looks, long) = (looks[column], !shape.quantities.is_empty());
            let compass = !long && looks.is_text() && has_compass_points(column, &rows);
            let is_classes = !long && !compass && looks.is_text() && kept.names(&header.names[column]);
            ValueFormat {
                column,
                decimal_comma: options.decimal_comma.or(shown).or(decimal_comma),
                likely_comma: format.decimal_comma,
                compass,
                may_be_classes: long || looks.numbers == 0,
                is_classes,
            }
        };
        let values = shape.values.iter().zip(shown).map(reader).collect();

        let time_names = || time.columns().into_iter().map(|column| &header.names[column]);
        let held = time.axis != Axis::Rows
            && (options.on_change || time_names().any(|name| Name::new(name).is("lastchanged lastupdated")));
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
        let is_exact = format.named;
        Ok(Self { columns, header, time, zone, shape, values, held, is_exact, decisions, account })
    }
}

/// Looks as far through the file as it takes. `None` if every order gives the same dates.
fn date_order(
    input: &Input,
    header: &Header,
    time: &TimeFormat,
    first: &Page,
    options: &ReadOptions,
    known: Option<DateOrder>,
    survey: bool,
) -> Result<Option<DateOrder>> {
    if options.date_order.is_some() {
        return Ok(options.date_order);
    }
    let mut orders = Orders::default();
    orders.observe(time, first.rows(header.body));
    if orders.settled().is_none() {
        let (mut pages, mut page) = (cells::open(input, options, survey)?.0, Page::default());
        let mut more = pages.fill(&mut page)?;
        while more && orders.settled().is_none() {
            options.stop.check()?;
            page.clear();
            more = pages.fill(&mut page)?;
            page.complete()?;
            orders.observe(time, page.rows(0));
        }
    }
    let possible = orders.possible();
    match (orders.settled().or(known.filter(|known| possible.contains(known))), orders.example()) {
        (None, Some((date, line))) => {
            let fix =
                possible.iter().map(|order| format!("--date-order {order}")).collect::<Vec<_>>().join(" or ");
            let cause = format!("`{date}` can be read as more than one date, and no other row settles it");
            Err(ReadError::new(cause, format!("give {fix}"))
                .on_line(line)
                .of_kind(Refusal::Ambiguous { header: header.key() }))
        }
        (order, _) => Ok(order),
    }
}

/// The stamp's own offset comes first, then the header's, then the user's, then the preamble's.
fn zone(
    header: &Header,
    time: &TimeFormat,
    rows: &[Row],
    options: &ReadOptions,
    account: &mut FileAccount,
) -> Result<Option<Zone>> {
    let given = options.time_zone.as_deref().map(Zone::named).transpose()?;
    if time.axis != Axis::Calendar {
        return Ok(None);
    }
    let headings = time
        .columns()
        .into_iter()
        .flat_map(|column| [Some(&header.names[column]), header.units[column].as_ref()]);
    let found = (headings.flatten().find_map(|name| zone::in_header(name)).map(|zone| (zone, "the header")))
        .or(given.map(|zone| (zone, "--time-zone")))
        .or_else(|| {
            header
                .preamble
                .iter()
                .find_map(|line| zone::in_preamble(line))
                .map(|zone| (zone, "a line above the table"))
        });
    let has_offset = rows.first().and_then(|row| time.read(*row)).is_some_and(|stamp| stamp.offset.is_some());
    account.zone = Some(match &found {
        _ if time.is_epoch() => "UTC".into(),
        _ if has_offset => "in each stamp".into(),
        Some((zone, origin)) => format!("{}, from {origin}", zone.name),
        None => "none given".into(),
    });
    Ok(found.map(|found| found.0))
}

/// Two letters could as well be flags, such as `N` for no and `E` for estimated.
fn has_compass_points(column: usize, rows: &[Row]) -> bool {
    let points: Vec<f64> = rows.iter().filter_map(|row| words::compass(&row.get(column).text())).collect();
    let variety = distinct(points.iter().map(|degrees| degrees.to_bits())).len();
    variety > 2 && points.len() * 2 > Looks::of(column, rows).words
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
    }
    if !header.descriptions.is_empty() {
        parts.push(format!("units or types on line {}", some_of(&header.descriptions, 8)));
    }
    if !header.preamble.is_empty() {
        parts.push(format!("{} above the table skipped", counted(header.preamble.len() as u64, "line")));
    }
    parts.join("; ")
}

/// The decimal mark that a column's first cells show, if they show one.
fn shows_decimal_comma(column: usize, rows: &[Row]) -> Option<bool> {
    let texts =
        rows.iter().filter_map(|row| if let Cell::Text(text) = row.get(column) { Some(text) } else { None });
    let marks =
        texts.filter(|text| text.contains(['.', ','])).filter_map(|text| number::written(text, false));
    let commas: Vec<bool> = marks
        .filter(|n| matches!(n.mark, Mark::Point | Mark::Comma))
        .map(|n| n.mark == Mark::Comma)
        .take(9)
        .collect();
    majority(commas.into_iter())
}

fn majority(votes: impl Iterator<Item = bool>) -> Option<bool> {
    let (all, ayes) = votes.fold((0, 0), |(all, ayes), vote| (all + 1, ayes + usize::from(vote)));
    (all > 0).then_some(ayes * 2 > all)
}
