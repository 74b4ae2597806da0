//! Finds the nines that a file writes for "no reading", from its first rows.
//!
//! One column alone cannot show that 99.0 is no reading if it holds nothing else, but the columns beside it can.

use super::evidence::Evidence;

const NINES: [f64; 9] = [99.0, 99.9, 99.99, 999.0, 999.9, 999.99, 9999.0, 9999.9, 9999.99];

/// A number that comes this often with no reading near it is a code.
const REPEATS: usize = 3;

/// Readings of both signs come this near a negative code, as a share of it.
const NEAR: f64 = 0.05;

/// The codes of one file.
pub struct Codes(Vec<f64>);

impl Codes {
    pub fn of(evidence: &Evidence, columns: &[usize]) -> Self {
        let (mut apart, mut alone) = (Vec::new(), Vec::new());
        for &column in columns {
            let numbers = || evidence.rows.iter().filter_map(move |row| row.get(column).number());
            let is_nines = |number: &f64| number.abs() >= NINES[0] && NINES.contains(&number.abs());
            let mut nines: Vec<f64> = numbers().filter(is_nines).collect();
            nines.sort_by(f64::total_cmp);
            for run in nines
                .chunk_by(|a, b| a == b)
                .filter(|run| run.len() >= REPEATS && !is_plausible(evidence, column, run[0]))
            {
                let (code, others) =
                    (run[0], numbers().filter(|number| *number != run[0]).collect::<Vec<_>>());
                let is_far = |&other: &f64| {
                    if code > 0.0 { other < code / 2.0 } else { (other / code - 1.0).abs() > NEAR }
                };
                // A setting may well switch between 0 and 99.
                let varies = others.iter().any(|other| *other != others[0]);
                if others.is_empty() {
                    alone.push(code);
                } else if others.iter().all(is_far) && (varies || code != NINES[0]) {
                    apart.push(code);
                }
            }
        }
        if apart.iter().any(|code| *code > 0.0)
            || (alone.len() > 1 && alone.iter().any(|code| *code >= 999.0))
        {
            apart.extend(alone);
        }
        apart.sort_by(f64::total_cmp);
        apart.dedup();
        Self(apart)
    }

    pub fn for_column(&self, evidence: &Evidence, column: usize) -> Vec<f64> {
        self.0.iter().copied().filter(|&code| !is_plausible(evidence, column, code)).collect()
    }
}

/// A share may rest at 99 or 99.9, and air pressure at 999.
fn is_plausible(evidence: &Evidence, column: usize, code: f64) -> bool {
    let (name, unit) =
        (&evidence.names[column], evidence.header.units[column].as_deref().unwrap_or_default());
    match code {
        99.0..100.0 => {
            unit.contains('%') || unit == "kPa" || name.has("rh percent pct soc") || name.contains("hum batt")
        }
        999.0..1000.0 => ["hpa", "mb", "mbar"].contains(&&*unit.to_lowercase()) || name.contains("pres baro"),
        _ => false,
    }
}
