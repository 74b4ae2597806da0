//! Makes a jump in time look like what it is: steps without readings.

use crate::{Clock, Time};

/// After this many blank steps, little is left of the state before them.
const MOST_BLANKS: i64 = 48;

/// The steps to insert between two rows.
pub fn blanks(clock: Clock, last: Option<Time>, next: Time) -> impl ExactSizeIterator<Item = Time> {
    let step = clock.step().max(1);
    let skipped = last.map_or(0, |last| (next.saturating_sub(last) / step - 1).clamp(0, MOST_BLANKS));
    (0..skipped as u32).map(move |k| next - (skipped - i64::from(k)) * step)
}
