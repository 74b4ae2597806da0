//! Sensor Measurement Lists (RFC 8428), in JSON.

use std::borrow::Cow;

use sensemble::{
    Time,
    io::read::parts::{Leaf, Role, Stamp, flatten},
};
use serde::Deserialize;

use super::{Decoded, Decoder, Value};
use crate::limits;

/// A time below this many seconds counts from now.
const ABSOLUTE: f64 = (1 << 28) as f64;
/// No sum of times within this many seconds of 1970 can overflow.
const FARTHEST: f64 = 2e10;

/// A field that begins with `b` is a base, which holds until a later record sets it again.
#[derive(Deserialize)]
struct Record<'a> {
    bn: Option<String>,
    bt: Option<f64>,
    bu: Option<String>,
    bv: Option<f64>,
    bs: Option<f64>,
    #[serde(borrow, default)]
    n: Cow<'a, str>,
    t: Option<f64>,
    u: Option<String>,
    v: Option<f64>,
    vs: Option<String>,
    vb: Option<bool>,
    s: Option<f64>,
}

/// A record with its bases applied.
struct Resolved<'a> {
    base_name: &'a str,
    name: &'a str,
    seconds: f64,
    value: Option<Value>,
    unit: Option<&'a str>,
}

fn resolve(pack: Vec<Record>, mut take: impl FnMut(Resolved)) {
    let (mut bn, mut bu, [mut bt, mut bv, mut bs]) = (String::new(), None, [None; 3]);
    for record in pack {
        (bn, bu) = (record.bn.unwrap_or(bn), record.bu.or(bu));
        [bt, bv, bs] = [record.bt.or(bt), record.bv.or(bv), record.bs.or(bs)];
        let on = |base: Option<f64>, value: f64| base.map_or(value, |base| base + value);
        let number = record.v.map(|v| on(bv, v)).or(record.vb.map(f64::from)).or(record.s.map(|s| on(bs, s)));
        take(Resolved {
            base_name: &bn,
            name: &record.n,
            seconds: on(bt, record.t.unwrap_or(0.0)).clamp(-FARTHEST, FARTHEST),
            value: number.map(Value::Number).or(record.vs.map(Value::Text)),
            unit: record.u.as_deref().or(bu.as_deref()),
        });
    }
}

fn stamp(seconds: f64, since: Time) -> Option<Stamp> {
    Some(Stamp { local: since + (seconds * 1e6).round() as i64, offset: Some(0) })
}

/// A replay's rows. Their names are whole, their times absolute, and a record with no value is a missing reading.
pub(super) fn rows(text: &str, found: &mut Decoded) -> bool {
    let push = |Resolved { name, seconds, value, .. }: Resolved| {
        found.push(&[name], stamp(seconds, 0), value.unwrap_or(Value::Number(f64::NAN)), None, Role::Reading);
    };
    serde_json::from_str(text).map(|pack| resolve(pack, push)).is_ok()
}

impl Decoder {
    /// Whether the pack can be used, or `None` if it is no pack.
    pub(super) fn senml(
        &mut self,
        topic: &str,
        text: &str,
        received: Time,
        found: &mut Decoded,
    ) -> Option<bool> {
        let pack: Vec<Record> = serde_json::from_str(text).ok()?;
        pack.first().filter(|first| first.bn.is_some() || first.bt.is_some() || !first.n.is_empty())?;
        if needs_more(text) {
            return Some(false);
        }
        resolve(pack, |Resolved { base_name, name, seconds, value, unit }| {
            found.is_oversized |= base_name.len() > limits::NAME;
            let Some(value) = value.filter(|_| !found.is_oversized) else { return };
            let whole = [base_name, name].concat();
            let role = match self.role(whole.rsplit([':', '/']).next().unwrap_or(&whole)) {
                _ if unit == Some("%EL") => Role::Aside,
                role => role,
            };
            let stamp = match seconds {
                0.0 => None,
                ABSOLUTE.. => stamp(seconds, 0),
                _ => stamp(seconds, received),
            };
            let unit = unit.map(|unit| match unit {
                "Cel" => "°C",
                "%RH" => "%",
                unit => unit,
            });
            // Names should be unique in the world, but one with no base seldom is.
            found.push(&[if base_name.is_empty() { topic } else { "" }, &whole], stamp, value, unit, role);
        });
        Some(true)
    }
}

/// Whether the pack has a later version, or a field that must be understood, which one ending in `_` is.
fn needs_more(text: &str) -> bool {
    let mut needs = false;
    flatten(text, &mut String::new(), |path, leaf| {
        needs |= path.ends_with('_') || (path.ends_with(".bver") && !matches!(leaf, Leaf::Integer(..=10)));
    });
    needs
}
