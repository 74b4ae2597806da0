//! Tells units from other words. Units are only carried along, never converted.

/// Whether `text` reads as a unit.
pub(super) fn is_unit(text: &str) -> bool {
    const KNOWN: &str = "c f k degc degf deg degree degrees rad percent pct rh ppm ppb ppt ppmv pa hpa kpa mpa mb mbar bar psi inhg mmhg atm \
        m mm cm km in ft mi um nm l ml m3 gal g mg ug kg t lb s ms us ns sec min h hr d v mv kv a ma w mw kw va kva var kvar wh kwh mwh j kj mj \
        hz khz rpm lx lux db dba dbm ntu fnu ph psu cfs mph kph kt kts kn knots n ohm volts volt amps meters counts ugm3";
    let is_known = |part: &str| KNOWN.split(' ').any(|unit| unit.eq_ignore_ascii_case(part));
    if text.is_empty() || text.len() > 16 || text.starts_with(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let first = text.split(['/', ' ', '^', '·', '*']).next().unwrap_or_default();
    let symbolic =
        first.contains(['°', 'º', '%', '‰', 'µ', 'μ', '²', '³', 'Ω', '℃', '℉']) && first.chars().count() <= 5;
    let rest_is_short = text[first.len()..].split(['/', ' ']).all(|part| part.chars().count() <= 4);
    (symbolic || is_known(first)) && rest_is_short && !text.contains([',', ';', '|', '\t', ':', '(', '\''])
}

/// The unit within a name: `NO2 (ppb)`, `flow [l/s]`, `Temp, °C`, `level_mm`.
pub fn in_name(name: &str) -> Option<String> {
    let bracketed =
        name.split(['(', '[', '（']).skip(1).filter_map(|rest| rest.split([')', ']', '）']).next());
    let after_comma = name.split(['(', '[']).next().and_then(|bare| bare.split_once(',')).map(|pair| pair.1);
    // A lone letter at the end is more often a label, as in `phase_a`, and `temp_in` is indoors.
    let is_clear = |last: &&str| {
        last.len() > 1 && !["in", "min", "rh", "ph", "var", "us"].contains(&&*last.to_lowercase())
    };
    let last = name.rsplit_once([' ', '_']).map(|pair| pair.1).filter(is_clear);
    bracketed.chain(after_comma).chain(last).map(str::trim).find(|text| is_unit(text)).map(String::from)
}

/// Whether two units differ at most in spelling, as `ppb` and `PPB` do but `mW` and `MW` do not.
pub(super) fn same(a: &str, b: &str) -> bool {
    a == b || (super::spelling::folded(a) == super::spelling::folded(b) && factor(a, b).is_none())
}

/// What to multiply by when a dashboard switches prefix within a column, as from `950 W` to `1.2 kW`.
pub(super) fn factor(from: &str, to: &str) -> Option<f64> {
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
