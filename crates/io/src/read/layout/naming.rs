//! Which rows above the readings name the columns and give their units, and how names in parts are joined.

use sensemble_core::unit::is_unit;

use super::body::{Body, is_type, texts};
use super::preamble::{self, Declared};
use crate::read::account::distinct;
use crate::read::cells::{Cell, Look, Row};
use crate::read::parse::{names::Name, units::unbracketed};

/// How many lines above the readings the names may stand.
const REACH: usize = 12;

/// The row that does most to tell the columns apart, of those above `start`.
pub fn row_of_names(body: &Body, rows: &[Row], start: usize) -> Option<usize> {
    let above = (0..start).rev().filter(|&at| rows[at].used() > 0).take(REACH);
    let above = above.take_while(|&at| !body.is_setting(rows[at]));
    let scored = above.map(|at| (at, body.score_as_header(rows[at]))).filter(|pair| pair.1 > 0.0);
    // A row of names is not outdone by a small table of the station's details above it, nor by a `key,value` line.
    let over_time = |at: usize| {
        body.stamps
            .map(|column| Name::new(&rows[at].get(column).text()))
            .filter(|name| !name.words.is_empty())
    };
    let is_apart = |upper: usize, lower: usize| {
        let is_title = over_time(upper)
            .zip(over_time(lower))
            .is_some_and(|(upper, lower)| lower.is_time() && !upper.mentions_time());
        (is_title || upper + 1 < lower || rows[upper].used() <= 2) && !could_be_units(rows[lower])
    };
    let best =
        scored.reduce(|best, next| if next.1 > best.1 && !is_apart(next.0, best.0) { next } else { best });
    let Some((at, _)) = best else { return counts_columns(rows[start]).then_some(start) };
    if at > 0 && body.names_units(rows[at - 1], rows[at]) {
        return Some(at - 1);
    }
    let goes_on = |&upper: &usize| {
        upper + 1 < start
            && is_first_half(body, rows[upper], body.values.len())
            && !could_be_units(rows[upper + 1])
            && body.score_as_header(rows[upper + 1]) > 0.0
    };
    (at..start).find(|upper| !goes_on(upper))
}

fn is_unit_cell(cell: &Cell) -> bool {
    is_unit(unbracketed(&cell.text()))
}

/// Units, unlike names, have no more than a short note such as `UTC` or `hh:mm` over the time.
fn could_be_units(row: Row) -> bool {
    let is_note =
        |cell: &Cell| is_unit_cell(cell) || is_type(&cell.text()) || cell.text().starts_with(['(', '[']);
    let names_time = row.cells().any(|cell| cell.text().len() > 3 && Name::new(&cell.text()).mentions_time());
    row.cells().filter(is_note).count() * 2 >= row.used()
        || !names_time && (row.get(0).text().len() <= 3 || row.get(0).text().contains(['/', ':', '-']))
}

/// The row with most units, under the names or else in a line above them that says so. Empty if there is none.
pub fn row_of_units(body: &Body, above: &[Row], between: &[Row], below: &[Row]) -> Vec<String> {
    let count = |row: &&Row| row.cells().filter(is_unit_cell).count();
    let under = below
        .iter()
        .chain(between.iter().filter(|row| row.is_comment() && row.len().abs_diff(body.width) <= 1));
    let is_titled = |row: &&Row| {
        Name::new(&row.get(0).text()).has("unit units") && row.len() > *body.values.last().unwrap_or(&0)
    };
    let titled =
        || above.iter().rev().take(REACH).filter(is_titled).find(|row| count(row) * 2 >= body.values.len());
    let under = under.rev().max_by_key(count).filter(|row| count(row) > usize::from(row.is_comment()));
    let Some(&row) = under.or_else(titled) else { return Vec::new() };
    let mut units = texts(row);
    if body.is_spaced && units[0] == "#" && units.len() > body.width {
        units.remove(0);
    } else if row.is_comment() || is_titled(&&row) {
        units[0].clear();
    }
    units
}

/// Whether a row of aligned text holds the first words of names that are too long for one line, in half as many `columns`.
fn is_first_half(body: &Body, row: Row, columns: usize) -> bool {
    let words = body.values.iter().filter(|&&column| Look::of(row.get(column)) == Look::Text).count();
    body.is_spaced && row.len() <= body.width && row.get(0).is_empty() && words * 2 >= columns
}

/// Adds their other parts to the names, and says how many of the rows `above` it took them from.
pub fn complete(names: &mut Vec<String>, body: &Body, above: &[Row], below: Option<Row>) -> usize {
    let halves =
        above.iter().rev().zip(1..).take_while(|&(row, height)| {
            is_first_half(body, *row, body.values.len().div_ceil(height).max(3))
        });
    for (row, _) in halves.clone() {
        for (name, half) in names.iter_mut().zip(texts(*row)) {
            *name = format!("{half} {name}").trim().into();
        }
    }
    // Names that repeat are told apart by the row of groups above them, or by the row below.
    if let Some(&groups) = above.last().filter(|row| !row.is_comment()) {
        qualify(names, groups, |group, name| format!("{group}.{name}"));
    }
    if let Some(parts) = below {
        qualify(names, parts, |part, name| format!("{name}.{part}"));
    }
    halves.count()
}

/// Joins each name with the label of its column in `labels`, if only that makes the names differ.
fn qualify(names: &mut Vec<String>, labels: Row, join: impl Fn(&str, &str) -> String) {
    let repeats = |names: &[String]| {
        let given = names.iter().filter(|name| !name.is_empty());
        given.clone().count() > distinct(given).len()
    };
    // Few labels are merged cells, each of which goes on to the right.
    let are_merged = labels.cells().filter(|cell| !cell.is_empty()).count() * 3 <= names.len() * 2;
    let mut label = String::new();
    let qualified = names.iter().enumerate().map(|(column, name)| {
        if !labels.get(column).is_empty() || !are_merged {
            label = labels.get(column).text().into();
        }
        if label.is_empty() || name.is_empty() || Name::new(name).is_time() {
            name.clone()
        } else {
            join(&label, name)
        }
    });
    let qualified: Vec<String> = qualified.collect();
    if repeats(names) && !repeats(&qualified) {
        *names = qualified;
    }
}

/// Whether a row is `0,1,2` or `1,2,label`, as pandas names columns that have no names.
fn counts_columns(row: Row) -> bool {
    let numbers: Vec<Cell> = row.cells().filter(|cell| Look::of(*cell) == Look::Number).collect();
    let counts_from =
        |first: usize| numbers.iter().zip(first..).all(|(cell, column)| cell.text() == column.to_string());
    let has_name = row.cells().any(|cell| Look::of(cell) == Look::Text);
    numbers.len() > 2 && (counts_from(0) || (has_name && counts_from(1)))
}

/// The columns of a table without a header. They have names only if the preamble lists as many as the table has,
/// in all or after its time, and no other such list disagrees.
pub fn declared(body: &Body, above: &[Row], first: Row) -> Vec<Declared> {
    let line = |row: &Row| {
        let cells: Vec<String> = texts(*row).into_iter().filter(|text| !text.is_empty()).collect();
        cells.join(if body.is_spaced { " " } else { "\t" })
    };
    let is_time = |cell: Cell| Look::of(cell) == Look::Stamp || cell.is_time_of_day();
    let times = first.cells().rposition(is_time).map_or(0, |last| last + 1);
    let place = |mut list: Vec<Declared>| {
        let names_time = Name::new(&list.first()?.name).mentions_time();
        let unnamed = first.used().checked_sub(list.len())?;
        let fits = unnamed == 0 || unnamed + usize::from(names_time) == times;
        list.splice(..0, vec![Declared::default(); unnamed]);
        // A list of the sensors alone must not be laid over the time.
        let covers_time =
            unnamed < times && !list[..times].iter().any(|column| Name::new(&column.name).mentions_time());
        (fits && !covers_time).then_some(list)
    };
    let mut lists: Vec<_> =
        preamble::lists(&above.iter().map(line).collect::<Vec<_>>()).into_iter().filter_map(place).collect();
    lists.dedup();
    let mut columns = if lists.len() == 1 { lists.remove(0) } else { Vec::new() };
    columns.resize(body.reach.max(columns.len()), Declared::default());
    columns
}
