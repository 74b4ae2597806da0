//! The zone of a file's stamps.

use sensemble_pipeline::time::Zone;

use super::format::{Axis, TimeFormat};
use crate::read::account::{FileAccount, distinct};
use crate::read::cells::Row;
use crate::read::error::Result;
use crate::read::layout::header::Header;
use crate::read::options::ReadOptions;
use crate::read::parse::names::Name;
use crate::read::parse::time::words::{Word, zone_in_capitals};

/// The stamp's own offset comes first, then the header's, then the user's, then the preamble's.
pub fn find(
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
        .flat_map(|column| [Some(&header.names[column]), header.units[column].as_ref()])
        .flatten();
    let found = (headings.clone().find_map(|name| in_header(name)).map(|zone| (zone, "the header")))
        .or(given.map(|zone| (zone, "--time-zone")))
        .or_else(|| headings.clone().find_map(|name| abbreviated(name)).map(|zone| (zone, "the header")))
        .or_else(|| {
            header
                .preamble
                .iter()
                .find_map(|line| in_preamble(line))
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

/// In the name of a time column: `Time, GMT+02:00` or `time_utc`.
pub fn in_header(name: &str) -> Option<Zone> {
    Zone::mentioned(name).or_else(|| Name::new(name).has("utc gmt").then(|| Zone::fixed(0)))
}

/// The one zone that `text` names as `EST` or `Eastern Standard Time`.
fn abbreviated(text: &str) -> Option<Zone> {
    let words: Vec<&str> = text.split(|letter: char| !letter.is_alphabetic()).collect();
    let is_spelled_out =
        |run: &&[&str]| run[2] == "Time" && ["Standard", "Daylight", "Mean"].contains(&run[1]);
    // Initials tell only these apart: Moscow's standard time is not that of the mountains.
    let is_known = |run: &&[&str]| ["Eastern", "Mountain", "Pacific", "Greenwich"].contains(&run[0]);
    let initials =
        words.windows(3).filter(is_spelled_out).filter(is_known).filter(|_| !text.contains("Australia"));
    let initials = initials.map(|run| run.iter().map(|word| &word[..1]).collect::<String>());
    let offset = |word: String| {
        if let Word::Zone(offset) = zone_in_capitals(&word)? { Some(Some(offset)) } else { Some(None) }
    };
    match distinct(words.iter().map(|word| word.to_string()).chain(initials).filter_map(offset))[..] {
        [Some(offset)] => Some(Zone::fixed(offset)),
        _ => None,
    }
}

/// In a line above the table, unless that line only tells when the export was made, or how to convert its times.
fn in_preamble(line: &str) -> Option<Zone> {
    let words = Name::new(line);
    if words.has("exported retrieved printed generated created downloaded") {
        return None;
    }
    let is_sentence =
        words.has("time dates data zeit zeiten") && !line.contains(|letter: char| letter.is_ascii_digit());
    let is_of_stamps = is_sentence || words.has("zone timezone tz times timestamps zeitzone");
    let in_database = || {
        let names = line.split([' ', ':', '=', ',', '"', '(', ')']).filter(|word| word.contains('/'));
        names.into_iter().find_map(|name| Zone::named(name.trim_end_matches('.')).ok())
    };
    let is_hedged = words.has("not add subtract convert converted behind ahead offset");
    Zone::mentioned(line).or_else(|| {
        is_of_stamps.then(|| in_database().or_else(|| abbreviated(line).filter(|_| !is_hedged))).flatten()
    })
}
