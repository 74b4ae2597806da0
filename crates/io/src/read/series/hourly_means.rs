//! The long-term rows that begin a history of changes, such as Home Assistant's.
//!
//! Where the changes themselves have been purged, each hour has one row, stamped exactly at its end. It holds the hour's
//! mean, or a meter's last reading. A real change has a fraction of a second.

use super::data::Series;
use crate::read::account::{Note, counted};
use crate::read::parse::{names::Name, time::stamp::HOUR};

/// Fewer rows on the hour may be chance, or the state at the start of the export.
const FEWEST: usize = 3;

/// Moves each mean to the start of its hour, from where it holds as a state would. Says whether there were long-term rows.
pub fn move_to_start(series: &mut [Series], notes: &mut Vec<Note>) -> bool {
    let (mut found, mut moved) = (false, 0);
    for series in series {
        let count = series.times.iter().take_while(|time| *time % HOUR == 0).count();
        let is_hourly =
            count >= FEWEST && series.times[..count].windows(2).any(|pair| pair[1] - pair[0] == HOUR);
        found |= is_hourly;
        if is_hourly && !is_meter(series) {
            series.times[..count].iter_mut().for_each(|time| *time -= HOUR);
            series.order.span.0 -= HOUR;
            series.order.span.1 -= if count == series.times.len() { HOUR } else { 0 };
            moved += count as u64;
        }
    }
    if moved > 0 {
        notes.push(Note::plain(format!(
            "{} moved from the end of the hour to its start",
            counted(moved, "long-term mean")
        )));
    }
    found
}

/// A meter rises, and falls only where it starts again.
fn is_meter(series: &Series) -> bool {
    /// A day's rise shows a meter, whatever it is called.
    const LONG_RISE: usize = 24;
    let values = &series.columns[0].values;
    let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
    let is_named = Name::new(&series.key).has("energy total meter consumption kwh today daily counter");
    values
        .windows(2)
        .all(|pair| pair[1] >= pair[0] || pair[1] < pair[0] / 2.0 || (pair[0] + pair[1]).is_nan())
        && (is_named || rises > LONG_RISE)
}
