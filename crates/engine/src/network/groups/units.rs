//! The names of the conversions between known units.

use sensemble_core::Unit;

use super::Conversion;

/// `second = gain * first + offset`, with a name for each direction.
struct Known {
    names: [&'static str; 2],
    units: [&'static str; 2],
    gain: f64,
    offset: f64,
    /// Whether the numbers alone are proof. A round factor could be any of many conversions.
    telling: bool,
}

macro_rules! known {
    ($($first:literal $second:literal $gain:literal $offset:literal $telling:literal;)*) => {
        &[$(Known {
            names: [concat!($first, " to ", $second), concat!($second, " to ", $first)],
            units: [$first, $second],
            gain: $gain,
            offset: $offset,
            telling: $telling,
        }),*]
    };
}

const CONVERSIONS: &[Known] = known! {
    "°C" "°F" 1.8 32.0 true;
    "°C" "K" 1.0 273.15 true;
    "K" "°F" 1.8 -459.67 true;
    "mph" "km/h" 1.609_344 0.0 true;
    "m/s" "km/h" 3.6 0.0 true;
    "m/s" "mph" 2.236_936 0.0 true;
    "m/s" "knots" 1.943_844 0.0 true;
    "knots" "km/h" 1.852 0.0 true;
    "knots" "mph" 1.150_779 0.0 false;
    "inHg" "hPa" 33.863_89 0.0 true;
    "mmHg" "hPa" 1.333_224 0.0 false;
    "hPa" "Pa" 100.0 0.0 false;
    "kPa" "hPa" 10.0 0.0 false;
    "bar" "psi" 14.503_77 0.0 true;
    "psi" "kPa" 6.894_757 0.0 true;
    "in" "mm" 25.4 0.0 true;
    "m" "ft" 3.280_84 0.0 true;
    "kW" "W" 1000.0 0.0 false;
};

/// The name of a fitted conversion, if it is as near a known one as two sound sensors would be.
pub fn name(fitted: &Conversion, from: Option<Unit>, to: Option<Unit>) -> Option<&'static str> {
    if fitted.correlation < 0.95 || fitted.curve.is_some() {
        return None;
    }
    let [centre, spread] = fitted.span;
    let directions = CONVERSIONS.iter().flat_map(|known| {
        [(known, 0, known.gain, known.offset), (known, 1, known.gain.recip(), -known.offset / known.gain)]
    });
    let matches = directions.filter_map(|(known, way, gain, offset)| {
        let declared = [(from, known.units[way]), (to, known.units[1 - way])];
        let agree = declared.iter().all(|&(unit, name)| unit.is_none() || unit == Unit::named(name));
        let confirmed = agree && from.is_some() && to.is_some();
        let bias = (fitted.apply(centre) - gain * centre - offset) / (gain * spread);
        let misfit = ((fitted.gain / gain - 1.0) / 0.025).abs().max(bias.abs() / 0.15);
        (agree && (known.telling || confirmed) && misfit < if confirmed { 4.0 } else { 1.0 })
            .then_some((misfit, known.names[way]))
    });
    matches.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
