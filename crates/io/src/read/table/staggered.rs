//! Tables in which each sensor has rows of its own, as a historian's raw export does.

use sensemble_pipeline::time::{HEAD, own_step, usual_step};

use crate::read::series::{Column, Series};

/// Whether its rows come faster than any of its channels, although few are empty.
pub(super) fn is_staggered(series: &Series) -> bool {
    let head = &series.times[..series.times.len().min(HEAD)];
    let Some(step) = own_step(head).filter(|_| !series.held) else { return false };
    let steps = || series.channels().filter_map(|column| usual_step(head, &column.values));
    let has_reading = |row: &usize| series.channels().any(|column| !column.values[*row].is_nan());
    steps().all(|own| step < own / 4 * 3)
        && steps().nth(1).is_some()
        && (0..head.len()).filter(has_reading).count() * 2 > head.len()
}

/// A series for each of its channels, with only that channel's rows.
pub(super) fn split(mut series: Series) -> Vec<Series> {
    let (times, columns) = (std::mem::take(&mut series.times), std::mem::take(&mut series.columns));
    let own = |mut column: Column| {
        let is_censored = |time| column.censored.binary_search_by_key(time, |cell| cell.0).is_ok();
        let rows =
            times.iter().zip(&column.values).filter(|(time, value)| !value.is_nan() || is_censored(time));
        let (times, values) = rows.map(|(&time, &value)| (time, value)).unzip();
        column.values = values;
        Series { times, columns: vec![column], ..series.clone() }
    };
    columns.into_iter().filter(|column| column.is_channel).map(own).collect()
}
