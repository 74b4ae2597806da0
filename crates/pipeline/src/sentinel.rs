//! Numbers such as -9999 that stand for "no reading".
//!
//! A number is a sentinel only if loggers are known to use it and it lies far outside the readings
//! before it. Later rows never change the verdict on an earlier one.

use serde::{Deserialize, Serialize};

/// A channel's first readings vouch for a sentinel that comes before them.
const FIRST_READINGS: usize = 8;

/// After this many verdicts against a number, one wild reading near it cannot clear it.
const CONVICTIONS: u64 = 3;

/// The judge of one channel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sentinels {
    /// Of the readings that could be no sentinel.
    range: Option<(f64, f64)>,
    /// Each sentinel, and how often it was found.
    found: Vec<(f64, u64)>,
}

impl Sentinels {
    /// Takes note that the source seems to write `code` for "no reading", so that less evidence convicts it.
    pub fn expect(&mut self, code: f64) {
        if !self.is_known(code) {
            self.found.push((code, if code <= -999.0 { CONVICTIONS } else { 0 }));
        }
    }

    fn is_known(&self, value: f64) -> bool {
        self.found.iter().any(|found| found.0 == value)
    }

    fn is_candidate(&self, value: f64) -> bool {
        is_customary(value) || self.is_known(value)
    }

    /// Takes note of the next values by their range alone, if that shows that none is a sentinel.
    pub fn passes(&mut self, least: f64, most: f64) -> bool {
        let (low, high) = self.range.unwrap_or((least, most));
        if could_be(least)
            || could_be(most)
            || self.found.iter().any(|found| (least..=most).contains(&found.0))
        {
            return self.range.is_some() && self.found.is_empty() && low <= least && most <= high;
        }
        self.range = Some((low.min(least), high.max(most))).filter(|range| range.0 <= range.1);
        true
    }

    /// Turns the sentinels among the next `values` into NaN, and tells `report` of each.
    pub fn remove(&mut self, values: &mut [f64], is_direction: bool, mut report: impl FnMut(f64)) {
        let (mut low, mut high) = self.range.unwrap_or_else(|| {
            let first = values
                .iter()
                .filter(|value| !value.is_nan() && !self.is_candidate(**value))
                .take(FIRST_READINGS);
            first.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| {
                (low.min(value), high.max(value))
            })
        });
        for value in values {
            if (low..=high).contains(value) && self.found.is_empty() || value.is_nan() {
                continue;
            }
            if !self.is_candidate(*value) {
                (low, high) = (low.min(*value), high.max(*value));
            } else if self.convict(*value, low, high, is_direction) {
                report(std::mem::replace(value, f64::NAN));
            }
        }
        self.range = (low <= high).then_some((low, high));
    }

    fn convict(&mut self, value: f64, low: f64, high: f64, is_direction: bool) -> bool {
        let far = match value {
            _ if is_direction => !(-180.0..=360.0).contains(&value),
            // Fluxes of some hundreds below zero are common, and -999 beside them is still no reading.
            ..=-999.0 => low > value * 0.75,
            ..0.0 if self.is_known(value) => low > value / 2.0,
            0.0.. if self.is_known(value) => high < value / 2.0,
            ..0.0 => low > value / 4.0,
            // Concentrations and pressures do reach 999, so it needs more evidence.
            ..1000.0 => low <= high && high < value / 8.0,
            _ => high < value / 4.0,
        };
        let has_room = self.found.len() < 16;
        match self.found.iter_mut().find(|found| found.0 == value) {
            Some((_, count)) if far || *count >= CONVICTIONS => *count += 1,
            None if far && has_room => self.found.push((value, 1)),
            _ => return far,
        }
        true
    }
}

#[inline]
fn is_customary(value: f64) -> bool {
    const CUSTOMARY: [f64; 22] = [
        99.0,
        99.9,
        99.99,
        127.0,
        200.0,
        999.0,
        999.9,
        999.99,
        6999.0,
        7999.0,
        9999.0,
        9999.9,
        9999.99,
        32767.0,
        32768.0,
        65535.0,
        99999.0,
        99999.9,
        999999.0,
        9999999.0,
        2147483647.0,
        2147483648.0,
    ];
    could_be(value) && (value.abs() >= 1e20 || CUSTOMARY.contains(&value.abs()))
}

fn could_be(value: f64) -> bool {
    value <= -99.0 || value >= 999.0
}
