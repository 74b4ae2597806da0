//! What `run --causal` wrote and what `serve` published, as sets of lines that can be compared.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Desk;

pub type Lines = BTreeSet<String>;

/// A number in one spelling, and anything else as it is.
fn cell(text: &str) -> String {
    text.parse::<f64>().map_or_else(|_| text.into(), |number| number.to_string())
}

/// Every cell or row of a run's tables. Faults that have not ended are left out.
pub fn of_run(desk: &Desk, out: &str) -> Lines {
    let mut lines = Lines::new();
    for table in ["cleaned", "flags", "fused", "predictions", "episodes", "upsets"] {
        let text = desk.read(&format!("{out}/{table}.csv"));
        let rows: Vec<Vec<String>> = text
            .lines()
            .map(|line| line.split(',').map(|text| cell(text.trim_matches('"'))).collect())
            .collect();
        for row in &rows[1..] {
            match table {
                "episodes" if row[3].is_empty() => {}
                "upsets" if row[1].is_empty() => {}
                "predictions" | "episodes" | "upsets" => {
                    _ = lines.insert(format!("{table},{}", row.join(",")))
                }
                _ => {
                    let cells = rows[0].iter().zip(row).skip(1).filter(|(_, value)| !value.is_empty());
                    lines.extend(cells.map(|(name, value)| format!("{table},{},{name},{value}", row[0])));
                }
            }
        }
    }
    lines
}

/// Adds the lines for one published record of `family`.
pub fn add(lines: &mut Lines, family: &str, record: &Value) {
    fn text(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::Bool(truth) => u8::from(*truth).to_string(),
            Value::String(text) => text.clone(),
            Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(";"),
            number => cell(&number.to_string()),
        }
    }
    let tables: &[(&str, &str, &str)] = match family {
        "channels" => &[("cleaned", "time channel value", "value"), ("flags", "time channel flag", "flag")],
        "fused" => &[("fused", "time channel value", "value")],
        "episodes" => &[("episodes", "channel kind start end detected size witnesses test", "end")],
        "upsets" => &[("upsets", "start end detected channels", "end")],
        "predictions" if record.get("low").is_some() => {
            &[("predictions", "time target prediction low high actual", "time")]
        }
        "predictions" => &[("predictions", "time target prediction confidence novel actual", "time")],
        _ => &[],
    };
    for (table, fields, _) in tables.iter().filter(|(_, _, needed)| !record[needed].is_null()) {
        lines.insert(format!(
            "{table},{}",
            Vec::from_iter(fields.split(' ').map(|field| text(&record[field]))).join(",")
        ));
    }
}

/// From the log of `mosquitto_sub -v`.
pub fn of_mqtt(log: &str) -> Lines {
    let mut lines = Lines::new();
    for (topic, payload) in log.lines().filter_map(|line| line.strip_prefix("sensemble/")?.split_once(' ')) {
        add(&mut lines, topic.split('/').next().unwrap(), &serde_json::from_str(payload).unwrap_or_default());
    }
    lines
}

#[track_caller]
pub fn assert_same(served: &Lines, run: &Lines) {
    for table in ["cleaned", "flags", "fused", "predictions", "episodes"] {
        assert!(run.iter().any(|line| line.starts_with(table)), "the run has no {table} to compare");
    }
    let few =
        |a: &Lines, b: &Lines| (a.difference(b).count(), Vec::from_iter(a.difference(b).take(5).cloned()));
    assert!(served == run, "only served: {:#?}\nonly in the run: {:#?}", few(served, run), few(run, served));
}
