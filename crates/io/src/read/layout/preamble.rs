//! What the lines above a table say of its columns: their names, their units, a code for "no reading".

use indexmap::IndexMap;
use sensemble_core::unit::is_unit;

use crate::read::parse::{names::Name, number, units};

/// What a numbered list of columns calls each of them.
const ENTRY: &str = "column col channel chan ch field name series axis variable var parameter";

/// A column as the preamble declares it.
#[derive(Clone, Default, PartialEq)]
pub struct Declared {
    pub name: String,
    pub unit: Option<String>,
}

/// The lists of columns in the preamble, in which tabs separate cells. A list stands on one line
/// (`# Fields: time, level`), on numbered lines (`# Column 2: level`) or in numbered sections (`[Channel 2]`).
pub fn lists(lines: &[String]) -> Vec<Vec<Declared>> {
    let mut numbered: IndexMap<(String, String), (usize, Vec<Declared>)> = IndexMap::new();
    let mut lists: Vec<Vec<Declared>> = lines.iter().filter_map(|line| on_one_line(line)).collect();
    for (at, line) in lines.iter().enumerate() {
        let Some((key, index, rest)) = numbered_entry(line) else { continue };
        let (title, column) = match rest.strip_suffix(']').filter(|_| line.starts_with('[')) {
            Some(title) => (title, in_section(&lines[at + 1..])),
            None => ("", named(rest.split('\t').next().unwrap_or(rest))),
        };
        let (first, list) = numbered.entry((key, title.into())).or_insert((index, Vec::new()));
        list.extend(column.filter(|_| *first <= 1 && index == *first + list.len()));
    }
    lists.extend(numbered.into_values().map(|pair| pair.1));
    lists
}

fn named(name: &str) -> Option<Declared> {
    let name =
        name.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix(':').unwrap_or(name);
    name.contains(char::is_alphabetic).then(|| Declared { name: name.trim().into(), unit: None })
}

fn uncommented(line: &str) -> &str {
    line.trim_start_matches(|letter: char| !letter.is_alphanumeric())
}

fn on_one_line(line: &str) -> Option<Vec<Declared>> {
    let (key, names) = uncommented(line).split_once([':', '='])?;
    Name::new(key).is("fields columns variables names columnnames channels").then_some(())?;
    let marks: &[char] = if names.trim().contains([',', ';', '\t']) { &[',', ';', '\t'] } else { &[' '] };
    names.split(marks).filter(|name| !name.trim().is_empty()).map(named).collect()
}

/// The key, the number and the rest of a line such as `# name 2 = level` or `# 2. level`.
fn numbered_entry(line: &str) -> Option<(String, usize, &str)> {
    let (key, rest) =
        uncommented(line).split_at(uncommented(line).find(|letter: char| letter.is_ascii_digit())?);
    let (digits, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    let is_entry = if key.is_empty() {
        rest.starts_with([':', ')', '.']) && rest[1..].starts_with([' ', '\t'])
    } else {
        Name::new(key).is(ENTRY)
    };
    let rest = rest.trim_start_matches([' ', '\t', ':', '=', '.', ')', '-']);
    is_entry.then_some((key.into(), digits.parse().ok()?, rest))
}

/// The name among the settings that follow a section's title, and the unit that is given or that a range is in.
fn in_section(lines: &[String]) -> Option<Declared> {
    let settings =
        lines.iter().take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once(['=', ':']));
    let settings: Vec<(Name, &str)> = settings.map(|(key, value)| (Name::new(key), value.trim())).collect();
    let value = |keys| settings.iter().find(|setting| setting.0.has_only(&[keys])).map(|setting| setting.1);
    let of_range = || value("range")?.split_whitespace().next_back().filter(|unit| is_unit(unit));
    let unit = value("unit units").or_else(of_range).map(String::from);
    Some(Declared { unit, ..named(value("name identification label parameter quantity")?)? })
}

/// The unit in a line of a legend, such as `FH = mean wind speed (in 0.1 m/s)`.
pub fn unit_in_legend<'a>(lines: &'a [String], name: &str) -> Option<&'a str> {
    let meanings = lines
        .iter()
        .filter_map(|line| uncommented(line).strip_prefix(name))
        .filter(|rest| rest.starts_with("  ") || rest.trim_start().starts_with(['=', ':']));
    meanings.filter_map(units::in_brackets).next()
}

/// The number in a line such as `Missing value: -99`. Any but a negative one or nines may be a count.
pub fn missing_code(line: &str) -> Option<f64> {
    let (key, value) = line.trim_end_matches(['.', '"']).rsplit_once([' ', '\t', '=', ':'])?;
    let key = Name::new(key);
    let is_code =
        value.starts_with('-') || (value.starts_with("99") && value.trim_matches(['9', '.', '0']).is_empty());
    let is_named = key.has("missing fehlwert fehlwerte") || key.contains("nodata fillvalue badflag badvalue");
    number::plain(value, b'.').filter(|_| is_code && is_named)
}

/// Whether a line says that stamps end their intervals, as `All data GMT hour ending` does.
pub fn marks_interval_end(line: &str) -> bool {
    Name::new(line).contains(
        "hourending periodending intervalending endofinterval endoftheinterval endofeachinterval endofthehour endoftheaveraging",
    )
}
