//! Reads a written date or time of day, in any common arrangement, without a format string.

use super::stamp::{HOUR, SECOND, Stamp, full_year, midnight};
use super::words::{Word, meaning};
use arrayvec::{ArrayString, ArrayVec};
use sensemble_pipeline::{decisions::DateOrder, time::utc_offset};

/// A word of a stamp, in lower case.
pub type Letters = ArrayString<24>;

#[derive(Clone, Copy)]
struct Field {
    value: i64,
    digits: u32,
    /// The character before it.
    after: u8,
}

/// A stamp taken apart, before the order of its date is known.
#[derive(Default)]
pub struct Fields {
    date: ArrayVec<Field, 12>,
    clock: ArrayVec<Field, 12>,
    month: Option<u8>,
    pub afternoon: Option<bool>,
    pub offset: Option<i32>,
    pub shared_zone: bool,
    /// A word that may be "morning" or "afternoon" in a language that is not listed.
    pub unknown: Option<Letters>,
}

impl Fields {
    /// A date, with or without a time of day.
    pub fn of_stamp(text: &str) -> Option<Self> {
        let mut fields = Self::scan(text)?;
        let all = std::mem::take(&mut fields.date);
        let wanted = if fields.month.is_some() { 2 } else { 3 };
        match all.as_slice() {
            [packed, rest @ ..] if matches!(packed.digits, 8 | 10 | 12 | 14) && fields.month.is_none() => {
                let mut parts = unpack(*packed, 4);
                fields.date.extend(parts.by_ref().take(3));
                fields.clock.extend(parts);
                fields.take_clock(rest)?;
            }
            _ => {
                // The year comes after the time in `Mon Jan 1 10:00:00 2024`.
                let early = all
                    .iter()
                    .position(|field| field.after == b':')
                    .map_or(all.len(), |at| at.saturating_sub(1));
                let (date, mut rest) = all.split_at(early.min(wanted));
                fields.date.extend(date.iter().copied());
                if date.len() < wanted {
                    let late = rest
                        .iter()
                        .skip(1)
                        .position(|field| !b":.,+".contains(&field.after))
                        .map_or(rest.len(), |at| at + 1);
                    fields.date.extend(rest[late..].iter().copied());
                    rest = &rest[..late];
                }
                fields.take_clock(rest)?;
            }
        }
        Some(fields)
    }

    /// A time of day alone.
    pub fn of_clock(text: &str) -> Option<Self> {
        let mut fields = Self::scan(text)?;
        let all = std::mem::take(&mut fields.date);
        let marks = || all.iter().skip(1).map(|field| field.after);
        let sound = marks().next() == Some(b':') || (all.len() == 3 && marks().all(|mark| mark == b'.'));
        fields.take_clock(&all).filter(|()| sound && fields.month.is_none())?;
        Some(fields)
    }

    /// Collects all numbers in `date`, and what the words say.
    fn scan(text: &str) -> Option<Self> {
        let mut fields = Self::default();
        let mut rest = text.split(['[', '(']).next().filter(|text| text.len() <= 64)?;
        let mut after = b' ';
        while let Some(letter) = rest.chars().next() {
            if letter.is_ascii_digit() {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                let value = rest[..digits].parse().ok()?;
                fields.date.try_push(Field { value, digits: digits as u32, after }).ok()?;
                rest = &rest[digits..];
            } else if letter.is_alphabetic() {
                let word = take_word(&mut rest)?;
                match meaning(&word) {
                    Word::Month(month) => fields.month = Some(month),
                    Word::Afternoon(afternoon) => fields.afternoon = Some(afternoon),
                    Word::Zone(offset) => fields.offset = Some(offset),
                    Word::SharedZone => fields.shared_zone = true,
                    // What comes before the date is the day of the week.
                    Word::Unknown if !fields.date.is_empty() => {
                        fields.unknown.replace(word).is_none().then_some(())?
                    }
                    Word::Unknown | Word::Filler => {}
                }
                after = b'T';
            } else {
                after = if letter.is_whitespace() && letter != '\t' {
                    b' '
                } else {
                    u8::try_from(letter).ok().filter(|byte| b"-/.:,+_'".contains(byte))?
                };
                rest = &rest[letter.len_utf8()..];
            }
        }
        Some(fields)
    }

    /// Splits what follows the date into the time of day and the offset.
    fn take_clock(&mut self, rest: &[Field]) -> Option<()> {
        let dashed = rest.get(1).is_some_and(|field| field.after == b'-') && rest[0].digits <= 2;
        let signed = |(at, field): (usize, &Field)| {
            field.after == b'+' || (field.after == b'-' && at > if dashed { 2 } else { 0 })
        };
        let (clock, zone) = rest.split_at(rest.iter().enumerate().position(signed).unwrap_or(rest.len()));
        match clock {
            [packed, fraction @ ..] if matches!(packed.digits, 4 | 6) && self.clock.is_empty() => {
                self.clock.extend(unpack(*packed, 2));
                self.clock.try_extend_from_slice(fraction).ok()?;
            }
            _ => self.clock.try_extend_from_slice(clock).ok()?,
        }
        self.offset = match zone {
            [] => return Some(()),
            [packed] if packed.digits == 4 => {
                utc_offset(packed.after, packed.value / 100, packed.value % 100)
            }
            [hours] => utc_offset(hours.after, hours.value, 0),
            [hours, minutes] => utc_offset(hours.after, hours.value, minutes.value),
            _ => None,
        };
        self.shared_zone = false;
        self.offset.map(drop)
    }

    /// Whether the date depends on an order of day, month and year.
    pub fn needs_order(&self) -> bool {
        self.month.is_none() && self.date.len() == 3 && self.date[0].digits <= 2
    }

    /// Whether its time of day is 24:00.
    pub fn ends_day(&self) -> bool {
        self.clock.first().is_some_and(|hour| hour.value == 24)
    }

    /// Microseconds since midnight; the hours may run past a day.
    pub fn since_midnight(&self) -> Option<i64> {
        let part = |index: usize, below: i64| {
            self.clock.get(index).map_or(Some(0), |field| (field.value < below).then_some(field.value))
        };
        let fraction = self.clock.get(3).map_or(0, |field| {
            (i128::from(field.value) * 1_000_000 / 10i128.pow(field.digits.min(30))) as i64
        });
        let hour = match self.afternoon {
            Some(afternoon) => part(0, 24)
                .map(|hour| if hour > 12 { hour } else { hour % 12 + 12 * i64::from(afternoon) })?,
            None => part(0, 100_000)?,
        };
        let sound = self.clock.len() <= 4
            && self.clock.get(3).is_none_or(|field| b".,:".contains(&field.after))
            && self.unknown.is_none();
        sound.then_some(((hour * 60 + part(1, 60)?) * 60 + part(2, 61)?) * SECOND + fraction)
    }

    pub fn stamp(&self, order: DateOrder) -> Option<Stamp> {
        let first = Field { value: 1, digits: 1, after: b' ' };
        let (year, month, day) = match (self.month, self.date.as_slice()) {
            (Some(month), &[year]) if year.digits == 4 => (year, month.into(), first),
            (Some(month), &[year, day]) if year.digits == 4 => (year, month.into(), day),
            (Some(month), &[year, day]) if day.digits == 2 && order == DateOrder::Ymd => {
                (year, month.into(), day)
            }
            (Some(month), &[day, year]) => (year, month.into(), day),
            (None, &[year, month]) if year.digits == 4 && month.digits == 2 && month.after == b'-' => {
                (year, month.value, first)
            }
            (None, &[a, b, c]) if !matches!(c.after, b':' | b',' | b'+') => match order {
                _ if a.digits == 4 => (a, b.value, c),
                DateOrder::Dmy => (c, b.value, a),
                DateOrder::Mdy => (c, a.value, b),
                DateOrder::Ymd => (a, b.value, c),
            },
            _ => return None,
        };
        if !matches!(year.digits, 2 | 4) || day.digits > 2 {
            return None;
        }
        let since_midnight = self.since_midnight().filter(|&micros| micros <= 24 * HOUR)?;
        let year = if year.digits == 2 { full_year(year.value) } else { year.value };
        Some(Stamp { local: midnight(year, month, day.value)? + since_midnight, offset: self.offset })
    }
}

/// Cuts digits that were written without marks: `first` of them, then pairs.
fn unpack(packed: Field, first: u32) -> impl Iterator<Item = Field> {
    (first..=packed.digits).step_by(2).map(move |end| {
        let digits = if end == first { first } else { 2 };
        Field {
            value: packed.value / 10i64.pow(packed.digits - end) % 10i64.pow(digits),
            digits,
            after: b'-',
        }
    })
}

/// The word at the front of `rest`, in which single letters join up: `p. m.` is `pm`.
pub fn take_word(rest: &mut &str) -> Option<Letters> {
    let split = |text: &str| text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len());
    let mut word = Letters::new();
    loop {
        let part;
        (part, *rest) = rest.split_at(split(rest));
        part.chars().flat_map(char::to_lowercase).try_for_each(|letter| word.try_push(letter).ok())?;
        match rest.strip_prefix('.').map(str::trim_start) {
            Some(next) if part.chars().count() == 1 && next[..split(next)].chars().count() == 1 => {
                *rest = next
            }
            _ => return Some(word),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_one_moment_in_many_hands() {
        let local = midnight(2024, 1, 31).unwrap() + 18 * HOUR + 5 * 60 * SECOND;
        let cases = [
            ("2024-01-31 18:05", None),
            ("2024/1/31 18:05:00.000", None),
            ("31.01.2024 18.05.00", None),
            ("31/01/24 6:05 PM", None),
            ("31/01/2024, 6:05:00 p. m.", None),
            ("31 janv. 2024 18h05", None),
            ("Jan 31st, 2024 at 6:05pm", None),
            ("31-Jan-24 18:05", None),
            ("Wed Jan 31 18:05:00 2024", None),
            ("18:05:00 31/01/2024", None),
            ("2024年1月31日 下午6:05", None),
            ("2024-01-31_18-05-00", None),
            ("202401311805", None),
            ("20240131T180500Z", Some(0)),
            ("2024-01-31 18:05:00 UTC", Some(0)),
            ("2024-01-31T18:05:00+0530", Some(19_800)),
            ("2024-01-31T18:05-05:00[America/New_York]", Some(-18_000)),
            ("Wed, 31 Jan 2024 18:05:00 GMT+1", Some(3600)),
            ("2024-01-31 18:05:00 -0800 PST", Some(-28_800)),
        ];
        for (text, offset) in cases {
            let stamp = Fields::of_stamp(text).and_then(|fields| fields.stamp(DateOrder::Dmy));
            assert_eq!(stamp, Some(Stamp { local, offset }), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_date() {
        for text in
            ["31/02/2024", "1.2.3", "18:05:00", "GT000043.00", "2024-01-31 25:00", "192.168.1.10", "may"]
        {
            assert_eq!(
                Fields::of_stamp(text).and_then(|fields| fields.stamp(DateOrder::Dmy)),
                None,
                "{text}"
            );
        }
    }
}
