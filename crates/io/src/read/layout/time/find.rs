//! Chooses the time of a table among the times that it has.

use std::ops::Range;

use super::format::{Axis, TimeFormat, times};
use super::search::Search;
use super::zone;
use crate::read::account::{distinct, some_of};
use crate::read::cells::{Look, Row};
use crate::read::error::{ReadError, Result};
use crate::read::layout::header::Header;
use crate::read::options::ReadOptions;
use crate::read::parse::{
    names::{Kept, Name},
    time::fields::Letters,
};

/// The table's time, and the columns of any other times in it.
pub fn find(
    header: &Header,
    names: &[Name],
    columns: Range<usize>,
    rows: &[Row],
    options: &ReadOptions,
) -> Result<(TimeFormat, Vec<usize>)> {
    let no_time = TimeFormat::new(Vec::new(), Axis::Rows, "");
    let wanted = match options.time_column.as_deref() {
        Some("none") => return Ok((no_time, Vec::new())),
        Some(wanted) => Some(header.names.iter().position(|name| name == wanted).ok_or_else(|| {
            let fix = format!("give --time-column one of {}", some_of(&header.names, 20));
            ReadError::new(format!("there is no column `{wanted}`"), fix)
        })?),
        None => None,
    };
    let rows: Vec<Row> = rows.iter().copied().filter(|row| row.used() > 0 && !row.is_comment()).collect();
    let search = Search { header, names, first: &rows[..rows.len().min(64)], wanted };
    let free = |column: &usize| wanted == Some(*column) || !Kept(&options.keep).names(&header.names[*column]);
    let mut found: Vec<TimeFormat> = columns
        .clone()
        .filter(free)
        .filter_map(|column| search.starting_at(column))
        .map(|format| search.with_time_of_day(format))
        .collect();
    if wanted.is_none()
        && columns.len() == names.len()
        && let Some(parts) = search.side_by_side()
    {
        return Err(ReadError::new(
            "each sensor has a time column of its own",
            "name one with --time-column",
        )
        .of_kind(parts));
    }
    found.retain_mut(|format| {
        format.halves = learn_halves(format, &rows);
        times(format, search.first).len() * 2 >= search.first.len()
    });
    let others = found.iter().flat_map(TimeFormat::columns).collect();
    found.retain(|format| wanted.is_none_or(|wanted| format.columns().contains(&wanted)));
    let variety: Vec<usize> = found.iter().map(|format| distinct(times(format, &rows)).len()).collect();
    let most = variety.iter().copied().max().unwrap_or(0);
    let best = found.into_iter().zip(variety).rev().max_by_key(|(format, variety)| {
        let column = format.parts[0].0;
        let has_offset =
            search.first.iter().any(|row| format.read(*row).is_some_and(|stamp| stamp.offset.is_some()));
        let zoned = has_offset || zone::in_header(&header.names[column]).is_some();
        let (name, is_calendar) = (&names[column], format.axis == Axis::Calendar);
        (*variety > 1, is_calendar, variety * 2 > most, zoned, name.nearness_to_reading(), name.is_time())
    });
    if let Some((format, _)) = best {
        return Ok((format, others));
    }
    // Numbering the rows of a table that does have a time would be a silent misreading.
    let is_words =
        |column: &usize| search.mostly(*column, |cell| matches!(Look::of(cell), Look::Text | Look::Stamp));
    let unread = wanted
        .or_else(|| (0..names.len()).filter(free).filter(|&column| names[column].is_time()).find(is_words));
    match unread.zip(rows.first()) {
        Some((column, row)) => {
            let cause = format!(
                "`{}` in column `{}` is no time that can be read",
                row.get(column).text(),
                header.names[column]
            );
            let fix = "write times like 2024-01-31 18:05, or number the rows with --time-column none";
            Err(ReadError::new(cause, fix).on_line(row.line))
        }
        None => Ok((no_time, Vec::new())),
    }
}

/// Of two unknown words on a 12-hour clock, "morning" is the one that makes time jump about less.
fn learn_halves(format: &TimeFormat, rows: &[Row]) -> Option<[Letters; 2]> {
    let word = |row: &Row| format.fields(*row).find_map(|fields| fields.unknown);
    word(rows.first()?)?;
    let words: [Letters; 2] = distinct(rows.iter().filter_map(word)).try_into().ok()?;
    let travel = |halves: [Letters; 2]| {
        let times = times(&TimeFormat { halves: Some(halves), ..format.clone() }, rows);
        times.windows(2).map(|pair| i128::from(pair[1] - pair[0]).abs()).sum::<i128>()
    };
    let swapped = [words[1], words[0]];
    match travel(words).cmp(&travel(swapped)) {
        std::cmp::Ordering::Less => Some(words),
        std::cmp::Ordering::Greater => Some(swapped),
        std::cmp::Ordering::Equal => None,
    }
}
