//! Numbers as people write them.

use std::cmp::Ordering;

use sensemble_core::unit::is_unit;

const POWERS: [f64; 16] =
    [1., 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// [`plain`] for the last `length` of eight bytes, all at once: lengths vary from cell to cell, and
/// a loop over them would spend its time on mispredicted branches.
#[inline(always)]
pub fn short(bytes: u64, length: usize, mark: u8) -> Option<f64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let first = 8 * (8 - length as u32);
    let negative = (bytes >> first) as u8 == b'-';
    // Digits become 0 to 9, and what comes before the first digit becomes zeros.
    let digits = (bytes ^ (EACH * 0x30)) & (u64::MAX << first << (8 * u32::from(negative)));
    let is_other = |digits: u64| (((digits & (EACH * 0x7f)) + EACH * 0x76) | digits) & (EACH * 0x80);
    let other = is_other(digits) >> 7;
    let is_sound =
        other & other.wrapping_sub(1) == 0 && digits & (other * 0xff) == other * u64::from(mark ^ 0x30);
    // The digits before the mark move up into its place.
    let before = other.saturating_sub(1);
    let digits = (digits & before) << 8 | digits & !(before | (other * 0xff));
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let whole = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64;
    let size = whole as f64 / POWERS[other.leading_zeros() as usize / 8 % 8];
    (is_sound && ((bytes >> 56) as u8).is_ascii_digit())
        .then(|| f64::from_bits(size.to_bits() | u64::from(negative) << 63))
}

/// A number with nothing around it and `mark` before its decimals: nearly every cell of a file.
#[inline]
pub fn plain(text: &str, mark: u8) -> Option<f64> {
    let general =
        || if mark == b'.' { text.parse().ok().filter(|number: &f64| number.is_finite()) } else { None };
    let (sign, bytes) = match text.as_bytes() {
        [b'-', rest @ ..] => (-1.0, rest),
        bytes => (1.0, bytes),
    };
    if bytes.first().is_some_and(u8::is_ascii_alphabetic) {
        return None;
    }
    if bytes.len() >= POWERS.len() || bytes.last().is_none_or(|last| !last.is_ascii_digit()) {
        return general();
    }
    // Fifteen digits and their power of ten are both exact, so one division rounds correctly.
    let (mut digits, mut decimals) = (0i64, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = digits * 10 + i64::from(byte - b'0');
        } else if byte == mark && decimals == 0 {
            decimals = bytes.len() - 1 - at;
        } else {
            return general();
        }
    }
    Some(sign * digits as f64 / POWERS[decimals])
}

/// The number that a single-precision float is written as, so that 21.3 stays 21.3, and -999.9 a sentinel.
pub fn widened(single: f32) -> f64 {
    // Below this size, no two decimals of three places share a float.
    let short = (f64::from(single) * 1000.0).round() / 1000.0;
    if single.abs() < 8192.0 && short as f32 == single {
        return short;
    }
    zmij::Buffer::new().format(single).parse().unwrap_or(f64::NAN)
}

/// A number with its unit and what it shows of its decimal mark.
#[derive(Debug, PartialEq)]
pub struct Written<'a> {
    pub value: f64,
    /// Empty if it has none.
    pub unit: &'a str,
    pub mark: Mark,
}

/// A number in groups of thousands or in wide digits, as a spreadsheet may show even a date.
#[cold]
pub fn grouped(text: &str) -> Option<f64> {
    written(text, false).filter(|number| number.unit.is_empty()).map(|number| number.value)
}

/// A cell's text without the marks that people put around a number.
pub struct Annotated<'a> {
    /// `Less` for `<0.5`, `Greater` for `>40`, and otherwise `Equal`.
    pub side: Ordering,
    pub number: &'a str,
}

impl<'a> Annotated<'a> {
    pub fn of(text: &'a str) -> Self {
        let (side, rest) = match (text.strip_prefix(['<', '≤']), text.strip_prefix(['>', '≥'])) {
            (Some(rest), _) => (Ordering::Less, rest.trim_start_matches('=')),
            (_, Some(rest)) => (Ordering::Greater, rest.trim_start_matches('=')),
            _ => (Ordering::Equal, text),
        };
        Self { side, number: rest.trim_end_matches(['*', '#', '†', '‡', '§', '$', '^']) }
    }
}

/// `12.5` of `12.5E` (estimated), `12.5 P` (provisional) or `12.5 [a]`. Outside a column of numbers these may be labels.
pub fn before_letter_mark(text: &str) -> Option<&str> {
    let bracketed = text.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    bracketed.filter(|pair| pair.1.len() <= 2).map(|pair| pair.0).or(text.strip_suffix(['e', 'E', 'p', 'P']))
}

/// What a number shows of its writer's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    None,
    Point,
    Comma,
    /// It has this mark before three digits, as `1,234` has, and could be read both ways.
    Either(u8),
}

/// Reads thousands separators, either decimal mark, any minus sign, and a unit.
/// `decimal_comma` matters only where the number itself leaves a doubt.
pub fn written(text: &str, decimal_comma: bool) -> Option<Written<'_>> {
    let text = text.trim();
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or(text.strip_prefix(['-', '−', '–', '－'])).or(text.strip_suffix('-'));
    let text = negative.unwrap_or(text.strip_prefix('+').unwrap_or(text));
    let (mut digits, mut length) = (Digits::default(), 0);
    for (at, letter) in text.char_indices() {
        let byte = match letter {
            '0'..='9' | '.' | ',' => letter as u8,
            '０'..='９' => b'0' + (letter as u32 - '０' as u32) as u8,
            '．' => b'.',
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => b' ',
            _ => break,
        };
        digits.push(byte)?;
        length = at + letter.len_utf8();
    }
    let rest = text.get(length..).filter(|_| length > 0)?;
    let exponent_length = rest.strip_prefix(['e', 'E']).map_or(0, |after| {
        let digits = after.strip_prefix(['+', '-']).unwrap_or(after);
        let unit = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if unit.len() < digits.len() { rest.len() - unit.len() } else { 0 }
    });
    let (exponent, unit) = (&rest[..exponent_length], rest[exponent_length..].trim_start());
    if !unit.is_empty() && !is_unit(unit) {
        return None;
    }
    let (mut bare, mark) = ungrouped(digits.bytes().trim_ascii_end(), decimal_comma, !exponent.is_empty())?;
    exponent.bytes().try_for_each(|byte| bare.push(byte))?;
    let size = plain(std::str::from_utf8(bare.bytes()).ok()?, b'.')?;
    Some(Written { value: if negative.is_some() { -size } else { size }, unit, mark })
}

/// The digits without thousands separators and with a decimal point, if their groups are sound.
fn ungrouped(digits: &[u8], decimal_comma: bool, has_exponent: bool) -> Option<(Digits, Mark)> {
    const MOST_GROUPS: usize = 4;
    let other = |mark| if mark == b',' { Mark::Point } else { Mark::Comma };
    let same = |mark| if mark == b',' { Mark::Comma } else { Mark::Point };
    let (whole, decimals, mark) = match digits.iter().rposition(|byte| b".,".contains(byte)) {
        None => (digits, &[][..], Mark::None),
        Some(at) => {
            let (before, byte, after) = (&digits[..at], digits[at], &digits[at + 1..]);
            let could_group = (1..=3).contains(&at) && before[0] != b'0' && after.len() == 3 && !has_exponent;
            match (before.contains(&byte), could_group) {
                (true, _) => (digits, &[][..], other(byte)),
                (_, true) if decimal_comma != (byte == b',') => (digits, &[][..], Mark::Either(byte)),
                (_, true) => (before, after, Mark::Either(byte)),
                _ => (before, after, same(byte)),
            }
        }
    };
    let mut groups = whole.split(|byte| !byte.is_ascii_digit());
    let first = groups.next()?;
    let grouped = first.len() < whole.len();
    let sound = (1..=3).contains(&first.len())
        && first[0] != b'0'
        && groups.enumerate().all(|(index, group)| group.len() == 3 && index + 1 < MOST_GROUPS);
    if (grouped && !sound) || (whole.is_empty() && decimals.is_empty()) {
        return None;
    }
    let mut bare = Digits::default();
    let kept = whole.iter().filter(|byte| byte.is_ascii_digit()).chain(b".").chain(decimals);
    kept.copied().try_for_each(|byte| bare.push(byte))?;
    Some((bare, mark))
}

/// A number's bytes, on the stack.
#[derive(Default)]
struct Digits(arrayvec::ArrayVec<u8, 64>);

impl Digits {
    fn push(&mut self, byte: u8) -> Option<()> {
        self.0.try_push(byte).ok()
    }

    fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_numbers_in_any_dress() {
        let cases = [
            ("12,5", 12.5, ""),
            ("1,234.5", 1234.5, ""),
            ("1.234,5", 1234.5, ""),
            ("1\u{a0}234,5", 1234.5, ""),
            ("1'234'567", 1_234_567.0, ""),
            ("0,125", 0.125, ""),
            ("−3.5 °C", -3.5, "°C"),
            ("(7)", -7.0, ""),
            ("7-", -7.0, ""),
            ("45%", 45.0, "%"),
            ("1,5E-3", 0.0015, ""),
            ("１２.５", 12.5, ""),
        ];
        for (text, value, unit) in cases {
            for decimal_comma in [false, true] {
                let read = written(text, decimal_comma).unwrap();
                assert_eq!((read.value, read.unit), (value, unit), "{text}");
            }
        }
        for text in ["18.00.00", "1,2,3", "12 apples", "04.08.21", "-", "1 2", "118,118,118,118,118", "1e999"]
        {
            assert_eq!(written(text, false), None, "{text}");
        }
    }

    #[test]
    fn only_three_digits_after_a_lone_mark_are_in_doubt() {
        assert_eq!(written("1,234", true).unwrap().value, 1.234);
        assert_eq!(written("1,234", false).unwrap().value, 1234.0);
        assert_eq!(written("1.234", true).unwrap().value, 1234.0);
        assert_eq!(written("1,234", false).unwrap().mark, Mark::Either(b','));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn short_agrees_with_plain(before in "[ -~]{8}", text in r"[-0-9.,]{0,7}[0-9]|-?[0-9]{1,3}[.,e:/]?[0-9]{0,3}", mark in "[.,]") {
            let bytes = u64::from_le_bytes(*(before + &text).as_bytes().last_chunk().unwrap());
            let (short, plain) = (short(bytes, text.len(), mark.as_bytes()[0]), plain(&text, mark.as_bytes()[0]));
            if !text.contains('e') && !text.ends_with('.') {
                prop_assert_eq!(short.map(f64::to_bits), plain.map(f64::to_bits));
            } else {
                prop_assert!(short.is_none() || short == plain);
            }
        }

        #[test]
        fn widening_keeps_the_shortest_digits(digits in -20_000_000..20_000_000, places in 0..6) {
            let single = (f64::from(digits) / 10f64.powi(places)) as f32;
            prop_assert_eq!(widened(single), zmij::Buffer::new().format(single).parse::<f64>().unwrap());
        }

        #[test]
        fn plain_agrees_with_the_standard_library(text in r"-?[0-9]{0,12}\.?[0-9]{0,12}(e-?[0-9])?") {
            prop_assert_eq!(plain(&text, b'.').map(f64::to_bits), text.parse::<f64>().ok().map(f64::to_bits));
        }
    }
}
