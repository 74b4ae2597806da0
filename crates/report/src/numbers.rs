//! Numbers as people read them.

/// Four significant digits, but never fewer than a tenth of a unit needs.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => "–".into(),
        0.0 => "0".into(),
        1e-4..1e12 => rounded(value).to_string(),
        _ => format!("{value:.3e}"),
    }
}

pub(crate) fn rounded(value: f64) -> f64 {
    let text = if value.abs() >= 100.0 { format!("{value:.1}") } else { format!("{value:.3e}") };
    text.parse().unwrap_or(value)
}

/// A whole number with its thousands marked.
pub fn count(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// "1 file" or "2 files", for a noun that takes a plain s.
pub fn plural(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A share as a percentage. Only none is 0%, and only all is 100%.
pub fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 => format!("{:.0}%", 100.0 * share),
        0.0..0.001 => "<0.1%".into(),
        0.999..1.0 => ">99.9%".into(),
        _ if share.is_finite() => format!("{:.1}%", 100.0 * share),
        _ => "–".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        let shown = [1.800_04, 1013.26, -0.001_234_56, -0.0, 2e-9, f64::NAN].map(number);
        assert_eq!(shown, ["1.8", "1013.3", "-0.001235", "0", "2.000e-9", "–"]);
        assert_eq!(count(4_028_005), "4,028,005");
        assert_eq!([0.0, 1e-5, 0.1234, 0.9999].map(percent), ["0%", "<0.1%", "12.3%", ">99.9%"]);
    }
}
