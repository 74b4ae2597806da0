//! Mends labels that were typed in more than one way, such as `Roof`, `roof` and `Roof.`.

use std::collections::HashMap;

use super::data::Series;
use crate::read::account::Note;
use crate::read::parse::names::{dotted, folded};
use sensemble_core::Kind;

/// Joins each series of one file to the longest whose labels differ only in spelling, and says whether
/// any was. `t` and `T` that are recorded side by side stay apart.
pub fn mend(series: &mut Vec<Series>, notes: &mut Vec<Note>) -> bool {
    let labels: Vec<String> = series.iter().map(label).collect();
    let keys: Vec<String> = labels.iter().map(|label| folded(label)).collect();
    let mut longest: HashMap<&str, usize> = HashMap::new();
    for (at, key) in keys.iter().enumerate() {
        let home = longest.entry(key).or_insert(at);
        *home = std::cmp::max_by_key(at, *home, |&at| series[at].order.rows());
    }
    let count = series.len();
    for at in 0..count {
        let home = longest[keys[at].as_str()];
        if labels[at] == labels[home] || !is_slip(&series[at], &series[home]) {
            continue;
        }
        let mut slip = std::mem::take(&mut series[at]);
        if slip.columns.len() == series[home].columns.len() {
            slip.columns
                .iter_mut()
                .zip(&series[home].columns)
                .for_each(|(column, own)| column.quantity.clone_from(&own.quantity));
        }
        series[home].append(slip);
        series[home].sort();
        notes.push(Note::plain(format!("`{}` read as `{}`", labels[at], labels[home])));
    }
    series.retain(|series| !series.times.is_empty());
    series.len() < count
}

fn label(series: &Series) -> String {
    dotted([&series.station, &series.key])
}

/// Whether `odd` is a few rows within `usual`, or comes wholly before or after it.
fn is_slip(odd: &Series, usual: &Series) -> bool {
    let apart = odd.order.span.1 < usual.order.span.0 || usual.order.span.1 < odd.order.span.0;
    let is_rare = odd.order.rows() * 10 <= usual.order.rows()
        && !odd.times.iter().any(|time| usual.times.binary_search(time).is_ok());
    let units = |series: &Series| series.channels().next().and_then(|column| column.unit.clone());
    let has_classes = odd.columns.iter().any(|column| matches!(column.kind, Kind::Classes(_)));
    (apart || is_rare) && units(odd) == units(usual) && !has_classes
}
