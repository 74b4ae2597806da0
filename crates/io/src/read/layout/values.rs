//! How each column writes its values.

use super::codes::Codes;
use super::evidence::{Evidence, Looks};
use super::quality::{self, Quality};
use super::shape::Shape;
use crate::read::account::distinct;
use crate::read::cells::{Cell, Format, Row};
use crate::read::options::ReadOptions;
use crate::read::parse::number::{self, Mark};
use crate::read::parse::words;

/// How one column writes its values.
#[derive(Clone, Default)]
pub struct ValueFormat {
    /// The file's column.
    pub column: usize,
    /// Unknown until a number shows it.
    pub decimal_comma: Option<bool>,
    /// What `1,234` is taken for while that is unknown.
    pub likely_comma: Option<bool>,
    pub compass: bool,
    /// Whether words become classes if they come before any number.
    pub may_be_classes: bool,
    pub is_classes: bool,
    /// From the header, or from a column of its own that follows this one.
    pub unit: Option<String>,
    /// The numbers that the file seems to write for "no reading".
    pub codes: Vec<f64>,
    /// The column that says which of its readings are bad.
    pub quality: Option<Quality>,
}

/// The format of each value column, and whether the file as a whole has decimal commas.
pub fn value_formats(
    evidence: &Evidence,
    shape: &Shape,
    format: &Format,
    options: &ReadOptions,
) -> (Vec<ValueFormat>, Option<bool>) {
    let Evidence { header, rows, looks, kept, earlier, .. } = evidence;
    let shown: Vec<Option<bool>> =
        shape.values.iter().map(|&column| shows_decimal_comma(column, rows)).collect();
    let decimal_comma =
        options.decimal_comma.or(majority(shown.iter().flatten().copied())).or(earlier.decimal_comma);
    let (codes, qualities) = (Codes::of(evidence, &shape.values), quality::of_values(evidence, shape));
    let long = !shape.quantities.is_empty();
    let formats = shape.values.iter().zip(shown).map(|(&column, shown)| {
        let is_words = !long && looks[column].is_text();
        let compass = is_words && has_compass_points(column, rows);
        let next = (column + 1..looks.len())
            .take_while(|&next| looks[next].numbers == 0)
            .find(|&next| evidence.holds_units(next));
        let beside = next.and_then(|next| rows.iter().map(|row| row.get(next)).find(|cell| !cell.is_empty()));
        ValueFormat {
            unit: header.units[column]
                .clone()
                .or(beside.map(|cell| cell.text().into()))
                .filter(|_| shape.unit.is_none()),
            column,
            decimal_comma: options.decimal_comma.or(shown).or(decimal_comma),
            likely_comma: format.decimal_comma,
            compass,
            may_be_classes: long || looks[column].numbers == 0,
            is_classes: is_words && !compass && kept.names(&header.names[column]),
            codes: codes.for_column(evidence, column),
            quality: qualities.get(&column).copied(),
        }
    });
    (formats.collect(), decimal_comma)
}

/// Two letters could as well be flags, such as `N` for no and `E` for estimated.
fn has_compass_points(column: usize, rows: &[Row]) -> bool {
    let points: Vec<f64> = rows.iter().filter_map(|row| words::compass(&row.get(column).text())).collect();
    let variety = distinct(points.iter().map(|degrees| degrees.to_bits())).len();
    variety > 2 && points.len() * 2 > Looks::of(column, rows).words
}

/// The decimal mark that a column's first cells show, if they show one.
fn shows_decimal_comma(column: usize, rows: &[Row]) -> Option<bool> {
    let texts =
        rows.iter().filter_map(|row| if let Cell::Text(text) = row.get(column) { Some(text) } else { None });
    let marks =
        texts.filter(|text| text.contains(['.', ','])).filter_map(|text| number::written(text, false));
    let commas: Vec<bool> = marks
        .filter(|n| matches!(n.mark, Mark::Point | Mark::Comma))
        .map(|n| n.mark == Mark::Comma)
        .take(9)
        .collect();
    majority(commas.into_iter())
}

fn majority(votes: impl Iterator<Item = bool>) -> Option<bool> {
    let (all, ayes) = votes.fold((0, 0), |(all, ayes), vote| (all + 1, ayes + usize::from(vote)));
    (all > 0).then_some(ayes * 2 > all)
}
