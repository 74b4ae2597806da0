//! A zone that a file names for its stamps.

use sensemble_pipeline::time::Zone;

use crate::read::parse::names::Name;

/// In the name of a time column: `Time, GMT+02:00` or `time_utc`.
pub fn in_header(name: &str) -> Option<Zone> {
    Zone::mentioned(name).or_else(|| Name::new(name).has("utc gmt").then(|| Zone::fixed(0)))
}

/// In a line above the table, unless that line only tells when the export was made.
pub fn in_preamble(line: &str) -> Option<Zone> {
    let words = Name::new(line);
    if words.has("exported retrieved printed generated created downloaded") {
        return None;
    }
    let in_database = || {
        let names = line
            .split([' ', ':', '=', ',', '"', '(', ')'])
            .filter(|word| word.contains('/') || *word == "UTC");
        names.into_iter().find_map(|name| Zone::named(name).ok())
    };
    Zone::mentioned(line)
        .or_else(|| words.has("zone timezone tz times timestamps").then(in_database).flatten())
}
