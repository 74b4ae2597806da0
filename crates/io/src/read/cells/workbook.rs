//! One sheet of an xls, xlsx or ods workbook.

use std::io::{Cursor, Read};

use calamine::{Data, ExcelDateTime, Range, Reader};
use jiff::civil::DateTime;

use super::Look;
use super::input::{Input, check_expansion, unreadable};
use super::{Cell, Format, Opened, Page, Pages, rows_per_page};
use crate::read::account::some_of;
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::limits::WORKBOOK_BYTES;
use crate::read::options::ReadOptions;
use crate::read::parse::time::stamp::micros_of;
use crate::stop::Stoppable;

pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Opened> {
    let wanted = options.sheet.as_deref();
    let mut bytes = Vec::new();
    input.file()?.take(WORKBOOK_BYTES.most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    let archive = zip::ZipArchive::new(Cursor::new(&bytes)).ok();
    let unpacked = archive.and_then(|zip| zip.decompressed_size()).map_or(bytes.len(), |size| size as usize);
    WORKBOOK_BYTES.check(unpacked)?;
    check_expansion(bytes.len(), unpacked)?;
    let mut book =
        calamine::open_workbook_auto_from_rs(Stoppable(Cursor::new(bytes.as_slice()), &options.stop))
            .map_err(|_| {
                let fix = "save or copy it again, without a password";
                ReadError::new("not readable as a workbook or a zip archive", fix).of_kind(Refusal::NoTable)
            })?;
    let names = book.sheet_names();
    let mut best: Option<(usize, &String, Range<Data>)> = None;
    for name in names.iter().filter(|name| wanted.is_none_or(|wanted| wanted == *name)) {
        let cells = book.worksheet_range(name);
        options.stop.check()?;
        let cells = cells.map_err(|error| ReadError::damaged("a workbook", error))?;
        let is_value =
            |data: &Data| !matches!(data, Data::String(text) if !Look::of(Cell::Text(text)).is_value());
        let values = cells.used_cells().filter(|cell| is_value(cell.2)).count();
        if best.as_ref().is_none_or(|best| values > best.0) {
            best = Some((values, name, cells));
        }
    }
    let Some((_, name, cells)) = best else {
        let cause = format!("there is no sheet `{}`", wanted.unwrap_or_default());
        return Err(ReadError::new(cause, format!("give --sheet one of {}", some_of(&names, 20))));
    };
    let mut description = format!("workbook, sheet `{name}`");
    if names.len() > 1 {
        let others = some_of(names.iter().filter(|other| *other != name), 8);
        description.push_str(&format!(" (not read: {others}; --sheet chooses)"));
    }
    Ok((Box::new(Sheet { cells, next: 0 }), Format { description, ..Format::default() }))
}

struct Sheet {
    cells: Range<Data>,
    next: usize,
}

impl Pages for Sheet {
    fn fill(&mut self, page: &mut Page) -> Result<bool> {
        let top = self.cells.start().map_or(0, |start| u64::from(start.0));
        for row in self.cells.rows().skip(self.next).take(rows_per_page(self.cells.width())) {
            for data in row {
                match data {
                    Data::Float(number) => page.push(Cell::Number(*number)),
                    Data::Int(integer) => page.push(Cell::integer((*integer).into(), &mut String::new())),
                    Data::String(text) | Data::DateTimeIso(text) => page.push(Cell::Text(text)),
                    Data::DateTime(moment) => push_moment(moment, page),
                    other => page.push(Cell::Text(&other.to_string())),
                }
            }
            self.next += 1;
            page.end_row(top + self.next as u64);
        }
        Ok(self.next < self.cells.height())
    }
}

fn push_moment(moment: &ExcelDateTime, page: &mut Page) {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = moment.as_f64();
    if !(0.0..LAST_DAY).contains(&days) {
        return page.push(Cell::Number(days));
    }
    if moment.is_duration() || days < 1.0 {
        let millis = (days * 86_400_000.0).round() as u64;
        let (hours, minutes, seconds) = (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
        return page.push(Cell::Text(&format!("{hours}:{minutes:02}:{seconds:02}.{:03}", millis % 1000)));
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let midnight = DateTime::new(year as i16, month as i8, day as i8, 0, 0, 0, 0);
    let millis =
        ((i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second)) * 1000 + i64::from(milli);
    page.push(
        midnight.map_or(Cell::Number(days), |at| Cell::Time(micros_of(at.date()) + millis * 1000, None)),
    );
}
