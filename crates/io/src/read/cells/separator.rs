//! Finds the separator: the one under which most of the text turns into numbers and stamps.
//! Counting separators instead goes wrong on decimal commas and on spaces within stamps.

use super::Look;
use super::delimited::{SPACES, Splitter};
use super::text::has_content;
use super::{Cell, Page};

/// In order of preference, for a tie.
const CANDIDATES: [u8; 5] = [b',', b';', b'\t', b'|', SPACES];

/// The lines that are looked at, and how many of them are tried under each separator.
const HEAD_LINES: usize = 400;
const SAMPLE_LINES: usize = 24;

pub(super) fn find(head: &str) -> u8 {
    let lines = head.split(['\n', '\r']).filter(|line| has_content(line));
    let all = lines.clone();
    let mut lines: Vec<&str> = lines.take(HEAD_LINES).collect();
    if let Some(&[b's' | b'S', _, _, b'=', told, ..]) =
        lines.first().map(|line| line.trim_matches('"').as_bytes())
        && (told.is_ascii_punctuation() || told == b'\t')
        && lines[0].trim_matches('"')[..3].eq_ignore_ascii_case("sep")
    {
        return told;
    }
    if is_one_column_with_decimal_commas(&lines) {
        return b';';
    }
    let is_prose = |line: &&&str| line.bytes().filter(u8::is_ascii_alphabetic).count() * 2 > line.len();
    if lines.iter().filter(is_prose).count() * 2 > HEAD_LINES {
        // The preamble is so long that the table is at the end of the head.
        lines = all.rev().take(SAMPLE_LINES).collect();
    }
    // Spread over the head, so that neither a preamble nor rows of bare separators decide.
    let cut = |line: &&str| line[..line.floor_char_boundary(2048)].to_owned() + "\n";
    let sample: String = lines.iter().rev().step_by(lines.len() / SAMPLE_LINES + 1).map(cut).collect();
    let present = CANDIDATES.into_iter().rev().filter(|&byte| byte == b',' || sample.contains(byte as char));
    let (best, score) =
        present.map(|byte| (byte, understood(&sample, byte))).max_by_key(|pair| pair.1).unwrap_or((b',', 0));
    // Any other mark will do if it explains clearly more.
    let others =
        b":~^!&*\x1f".iter().filter(|&&byte| score * 2 < sample.len() && sample.contains(byte as char));
    let other = others.map(|&byte| (byte, understood(&sample, byte))).max_by_key(|pair| pair.1);
    other.filter(|other| score == 0 && other.1 > 0).map_or(best, |other| other.0)
}

/// The bytes of `sample` that lie in cells with a value.
fn understood(sample: &str, separator: u8) -> usize {
    let mut page = Page::default();
    let _ = Splitter::new(separator).split(sample, true, &mut 1, &mut page);
    page.source = sample.into();
    let cells = page.rows(0).filter(|row| row.len() > 1).flat_map(|row| row.cells());
    // `10:00,18.5,Good` could pass for a time of day with a fraction and a word for "morning".
    let is_whole = |cell: Cell| separator != SPACES || !cell.text().contains(',');
    let values = cells.filter(|&cell| match Look::of(cell) {
        Look::Number | Look::Missing => true,
        look => is_whole(cell) && (look == Look::Stamp || cell.is_time_of_day()),
    });
    let bytes: usize = values.map(|cell| cell.text().len()).sum();
    // Spaces also split what only looks like numbers, as in `sensor 1,5 Jan`, so they need a clear lead.
    if separator == SPACES { bytes * 7 / 8 } else { bytes }
}

fn is_one_column_with_decimal_commas(lines: &[&str]) -> bool {
    let is_number = |line: &str| line.replacen(',', ".", 1).trim().parse::<f64>().is_ok();
    let [name, values @ ..] = lines else { return false };
    !name.contains(',') && !is_number(name) && !values.is_empty() && values.iter().all(|line| is_number(line))
}
