//! Units within text, and units that differ only in spelling or in a prefix.

use sensemble_core::unit::is_unit;

use super::names::folded;

/// Whether two units differ at most in spelling, as `ppb` and `PPB` do but `mW` and `MW` do not.
pub fn same(a: &str, b: &str) -> bool {
    a == b || (folded(a) == folded(b) && factor(a, b).is_none())
}

/// What to multiply by when a dashboard switches prefix within a column, as from `950 W` to `1.2 kW`.
pub fn factor(from: &str, to: &str) -> Option<f64> {
    const PREFIXES: [(&str, i32); 6] = [("", 0), ("k", 3), ("M", 6), ("G", 9), ("m", -3), ("µ", -6)];
    let bases = |unit| {
        PREFIXES
            .into_iter()
            .filter_map(move |(prefix, power)| Some((str::strip_prefix(unit, prefix)?, power)))
    };
    bases(from).find_map(|(base, power)| {
        bases(to).find(|other| other.0 == base && !base.is_empty()).map(|other| 10f64.powi(power - other.1))
    })
}

pub fn unbracketed(unit: &str) -> &str {
    unit.strip_prefix(['(', '[']).and_then(|inner| inner.strip_suffix([')', ']'])).unwrap_or(unit)
}

/// The first unit in brackets, which may have a scale: `(10s deg)`, `(in 0.1 m/s)`.
pub fn in_brackets(text: &str) -> Option<&str> {
    let insides =
        text.split(['(', '[']).skip(1).filter_map(|rest| Some(rest.split_once([')', ']'])?.0.trim()));
    insides.map(|inside| inside.strip_prefix("in ").unwrap_or(inside)).find(|inside| {
        let is_scale = |scale: &str| {
            scale
                .trim_end_matches('s')
                .parse::<f64>()
                .is_ok_and(|scale| scale != 1.0 && scale.log10().fract() == 0.0)
        };
        is_unit(inside.split_once(' ').filter(|pair| is_scale(pair.0)).map_or(inside, |pair| pair.1))
    })
}
