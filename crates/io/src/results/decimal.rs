//! Numbers as text. Nearly every reading is a short decimal, which two look-ups spell.

/// Up to four characters, and how many of them count.
type Piece = ([u8; 4], u8);

/// "0" to "9999".
static WHOLES: [Piece; 10_000] = {
    let (mut pieces, mut whole) = ([([0; 4], 0); 10_000], 0);
    while whole < pieces.len() {
        let zeros = (whole < 10) as u32 + (whole < 100) as u32 + (whole < 1000) as u32;
        pieces[whole] = (four_digits(whole * 10usize.pow(zeros)), 4 - zeros as u8);
        whole += 1;
    }
    pieces
};

/// Nothing, then ".001" to ".999", without trailing zeros.
static THOUSANDTHS: [Piece; 1000] = {
    let (mut pieces, mut part) = ([([0; 4], 0); 1000], 1);
    while part < pieces.len() {
        let [_, a, b, c] = four_digits(part);
        pieces[part] = ([b'.', a, b, c], 4 - (part % 10 == 0) as u8 - (part % 100 == 0) as u8);
        part += 1;
    }
    pieces
};

const fn four_digits(n: usize) -> [u8; 4] {
    [b'0' + (n / 1000) as u8, b'0' + (n / 100 % 10) as u8, b'0' + (n / 10 % 10) as u8, b'0' + (n % 10) as u8]
}

/// Appends the shortest text that reads back as `value`, or nothing if it is not finite.
#[inline]
pub(super) fn push_number(value: f64, text: &mut Vec<u8>) {
    let thousandths = (value.abs() * 1000.0 + 0.5) as u32;
    // Division rounds exactly as parsing the decimal does.
    if thousandths < 10_000_000 && f64::from(thousandths) / 1000.0 == value.abs() {
        let (whole, part) = (WHOLES[thousandths as usize / 1000], THOUSANDTHS[thousandths as usize % 1000]);
        // Copies of a fixed size, which overlap, need no branch on any length.
        let start = text.len();
        text.extend_from_slice(&[b'-'; 16]);
        let (cell, mut end) = (&mut text[start..], usize::from(value.is_sign_negative()));
        for (characters, count) in [whole, part] {
            cell[end..end + 4].copy_from_slice(&characters);
            end += usize::from(count);
        }
        text.truncate(start + end);
    } else if value.is_finite() {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format_finite(value);
        text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use sensemble_learn::Random;

    use super::*;

    fn written(value: f64) -> String {
        let mut text = Vec::new();
        push_number(value, &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn numbers_read_back_exactly_and_stay_short() {
        assert_eq!(
            [4.0, -2.3, 1020.8, 0.001, -0.0, f64::NAN].map(written),
            ["4", "-2.3", "1020.8", "0.001", "-0", ""]
        );
        let mut random = Random::new(1);
        for _ in 0..100_000 {
            let decimal = (random.below(40_000_000) as f64 - 2e7) / 10f64.powi(random.below(6) as i32);
            assert_eq!(written(decimal), decimal.to_string());
            for value in
                [f64::from_bits(random.bits()), decimal.next_up()].into_iter().filter(|v| v.is_finite())
            {
                assert_eq!(written(value).parse::<f64>().unwrap().to_bits(), value.to_bits());
            }
        }
    }
}
