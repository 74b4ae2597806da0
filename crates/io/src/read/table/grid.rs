//! What putting readings on a grid does to them.

use sensemble_core::Clock;
use sensemble_pipeline::time::{Grid, HEAD, Notation, duration_text};

use crate::read::account::{Note, distinct, some_of};
use crate::read::series::{Series, stamps};

/// What the grid does to the stamps, if anything. `is_given` says that the user chose its step.
pub(super) fn notes(grid: Grid, series: &[Series], notation: Notation, is_given: bool) -> Vec<Note> {
    let (step, advice) = (duration_text(grid.step), if is_given { "" } else { "; --step chooses another" });
    let moved = format!("Put on a step of {step}, averaging the readings within each{advice}");
    let moved = (!grid.fits(&stamps(series))).then(|| Note::plain(moved));
    let offset = i64::from(notation.offset().seconds()) * Clock::SECOND;
    let has_only_dates = |series: &&Series| {
        series.times.len() > 2 && series.times.iter().take(HEAD).all(|time| (time + offset) % Clock::DAY == 0)
    };
    let dated = series.iter().filter(has_only_dates).filter(|_| grid.step < Clock::DAY && !is_given);
    let dated = distinct(dated.filter(|series| !series.held).map(|series| &series.source));
    let midnight = dated.first().map(|first| {
            Note::warning(format!(
                "No time of day in {}: its readings are put at midnight. --shift '{first}=+8h' says when they were \
                 taken, and --step 1d sets them beside daily means",
                some_of(&dated, 3)
            ))
        });
    moved.into_iter().chain(midnight).collect()
}
