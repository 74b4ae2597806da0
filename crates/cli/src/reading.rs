//! The options of every command that reads tables.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sensemble::{
    io::read::{DateOrder, ReadOptions, Shift},
    pipeline::time::parse_duration,
};

#[derive(Args)]
#[command(next_help_heading = "Reading (each is found by itself where the files allow)")]
pub struct Reading {
    /// A table of what you know of channels: kind, unit, min, max, group, place and so on
    #[arg(long, value_name = "FILE")]
    channels: Option<PathBuf>,
    /// The zone of stamps that name none, such as Europe/Paris, UTC or -05:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,
    /// The order of day, month and year
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
    /// More words and numbers that mean "no reading"
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The time between rows of the results, such as 10min
    #[arg(long, value_name = "DURATION", value_parser = step)]
    step: Option<i64>,
    /// Correct a source's clock, as in logger=+5h. May be repeated
    #[arg(long, value_name = "SOURCE=DURATION")]
    shift: Vec<Shift>,
    /// The decimal mark
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The column that holds the time, or `none` to number the rows
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<String>,
    /// A column that says which station or sensor a row belongs to. May be repeated
    #[arg(long, value_name = "COLUMN")]
    station_column: Vec<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Rows were written only on change, so a value holds until the next
    #[arg(long)]
    on_change: bool,
    /// Read a column even if it looks like a counter or an id. May be repeated
    #[arg(long, value_name = "GLOB")]
    keep: Vec<String>,
    /// Take numbers such as -9999 as readings, however far they lie from the rest
    #[arg(long)]
    keep_sentinels: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Decimal {
    Comma,
    Point,
}

impl From<Reading> for ReadOptions {
    fn from(given: Reading) -> Self {
        Self {
            channels: given.channels,
            time_zone: given.time_zone,
            date_order: given.date_order,
            missing: given.missing,
            keep_sentinels: given.keep_sentinels,
            decimal_comma: given.decimal.map(|mark| mark == Decimal::Comma),
            time_column: given.time_column,
            station_columns: given.station_column,
            sheet: given.sheet,
            on_change: given.on_change,
            step: given.step,
            keep: given.keep,
            shifts: given.shift,
            ..Self::default()
        }
    }
}

pub fn step(text: &str) -> Result<i64, &'static str> {
    parse_duration(text).filter(|micros| *micros > 0).ok_or("give a duration such as 30s, 10min, 1h or 1d")
}
