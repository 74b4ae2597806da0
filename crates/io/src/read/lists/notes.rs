//! The table of `--notes`.

use std::path::Path;

use sensemble_core::Clock;
use sensemble_pipeline::decisions::DateOrder;
use sensemble_pipeline::notes::{Action, Note, When};

use super::{cell, number, read_list};
use crate::read::cells::Listing;
use crate::read::error::{ReadError, Result};
use crate::read::parse::time::{fields::Fields, stamp};

const COLUMNS: &str = "give the columns channel, start, end and action, and if you like value and comment";

/// Reads a field book. The `order` of its dates is needed only if they do not show it.
pub fn read_notes(path: &Path, order: Option<DateOrder>) -> Result<Vec<Note>> {
    read_list(path, COLUMNS, |listing| {
        if let Some(lacking) = ["start", "end", "action"].iter().find(|name| listing.column(name).is_none()) {
            return Err(ReadError::new(format!("it has no column `{lacking}`"), COLUMNS));
        }
        let in_order = |order| -> Result<Vec<Note>> {
            listing
                .rows
                .iter()
                .map(|(line, cells)| note(listing, cells, order).map_err(|error| error.on_line(*line)))
                .collect()
        };
        match [DateOrder::Dmy, DateOrder::Mdy].map(in_order) {
            [Ok(one), Ok(other)] if one != other => in_order(order.ok_or_else(|| {
                ReadError::new(
                    "its dates could be day or month first",
                    "write them like 2024-03-01, or give --date-order",
                )
            })?),
            [one, other] => one.or_else(|error| other.or(Err(error))),
        }
    })
}

fn note(listing: &Listing, cells: &[String], order: DateOrder) -> Result<Note> {
    let cell = |names| cell(listing, cells, names);
    let channel = cell("channel")
        .ok_or_else(|| ReadError::new("a note names no channel", "give it a name or a glob"))?;
    let start = cell("start").map(|text| when(text, order, 0)).transpose()?;
    // A date alone ends with its day.
    let end = cell("end").map(|text| when(text, order, Clock::DAY - 1)).transpose()?;
    let action = match (&*cell("action").unwrap_or_default().to_lowercase(), cell("value"), start.and(end)) {
        ("keep", ..) => Action::Keep,
        ("remove", ..) => Action::Remove,
        ("calibrated", Some(value), Some(_)) => Action::Calibrated(number(value)?),
        ("calibrated", ..) => {
            let fix = "give the two visits, and as the value how much too high it read at the second";
            return Err(ReadError::new("a calibration lacks its start, its end or its value", fix));
        }
        (other, ..) => {
            return Err(ReadError::new(format!("`{other}` is no action"), "use keep, remove or calibrated"));
        }
    };
    let is_backwards = match start.zip(end) {
        Some((When::Number(start), When::Number(end))) => end < start,
        Some((When::Moment(start), When::Moment(end)) | (When::Local(start), When::Local(end))) => {
            end < start
        }
        _ => false,
    };
    if is_backwards {
        return Err(ReadError::new("a note ends before it starts", "check its dates"));
    }
    Ok(Note {
        channel: channel.into(),
        start,
        end,
        action,
        comment: cell("comment").unwrap_or_default().into(),
    })
}

fn when(text: &str, order: DateOrder, into_day: i64) -> Result<When> {
    if let Some(number) = text.parse().ok().filter(|number: &f64| number.abs() < When::GREATEST_NUMBER) {
        return Ok(When::Number(number));
    }
    let stamp = stamp::iso(text).or_else(|| Fields::of_stamp(text)?.stamp(order));
    let stamp = stamp
        .ok_or_else(|| ReadError::new(format!("`{text}` is no time"), "write it like 2024-03-01 14:30"))?;
    let local = stamp.local + if stamp.local % Clock::DAY == 0 && !text.contains(':') { into_day } else { 0 };
    Ok(stamp
        .offset
        .map_or(When::Local(local), |offset| When::Moment(local - i64::from(offset) * Clock::SECOND)))
}
