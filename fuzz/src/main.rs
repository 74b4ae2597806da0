//! Feeds the reader mutated files. Any refusal is fine; a panic, a hang or a malformed table is not.
#![no_main]

mod messages;
mod state;

use std::sync::LazyLock;

use sensemble_io::read::waves::{read_catalog, read_layout, read_recording};
use sensemble_io::read::{ReadOptions, read};
use sensemble_learn::signal::{CoincidenceTrigger, EventFeatures, Sampling};

/// Which parser the input is dressed up for.
static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match PARSER.as_str() {
        "messages" => return messages::fuzz(bytes),
        "state" => return state::fuzz(bytes),
        _ => {}
    }
    let text = String::from_utf8_lossy(bytes);
    let content = match PARSER.as_str() {
        "json" if bytes.len() % 2 == 0 => format!("[{{\"time\":1706695200,\"a\":1}},{text}").into_bytes(),
        "json" => format!("{}{text}", "{\"time\":1706695200,\"a\":1}\n".repeat(2)).into_bytes(),
        "line-protocol" => format!("{}{text}", "air a=1 1706695200\n".repeat(11)).into_bytes(),
        // Each line is tried as a stamp and as a number.
        "cells" => {
            let rows = text.lines().map(|cell| format!("{cell}\t1\n2024-01-31 10:00\t{cell}\n"));
            format!("time\ta\n{}{}", "2024-01-31 09:00\t1\n".repeat(8), rows.collect::<String>()).into_bytes()
        }
        "recording" => with_checksum(bytes.to_vec()),
        _ => bytes.to_vec(),
    };
    let path = FOLDER.path().join("export");
    std::fs::write(&path, content).expect("the scratch folder is writable");
    match PARSER.as_str() {
        "recording" => return recording(&path),
        "lists" => return lists(&path),
        _ => {}
    }
    let options = ReadOptions {
        time_zone: (bytes.len() % 3 == 0).then(|| "Europe/Berlin".into()),
        keep: (bytes.len() % 4 == 0).then(|| "b".into()).into_iter().collect(),
        ..ReadOptions::default()
    };
    if let Ok(table) = read(&[path], &options) {
        assert!(table.times.is_sorted_by(|a, b| a < b));
        assert!(table.channels.iter().all(|channel| channel.values.len() == table.times.len()));
    }
});

/// Mutations would otherwise stop at the checksum of a miniSEED 3 record.
fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with(b"MS\x03") && bytes.len() >= 32 {
        bytes[28..32].fill(0);
        let checksum = crc32c::crc32c(&bytes);
        bytes[28..32].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}

/// Whatever is read also goes through the finder and the views.
fn recording(path: &std::path::Path) {
    let Ok(recording) = read_recording(path, &ReadOptions::default()) else { return };
    for trace in recording.traces.iter().take(4) {
        assert!(trace.rate > 0.0 && trace.start >= 0.0 && !trace.samples.is_empty());
        assert!(
            EventFeatures::of(&[Sampling::new(trace.rate, 100.0 / trace.rate).clip(&[trace])])
                .digest()
                .level
                .is_finite()
        );
    }
    CoincidenceTrigger { usual: 1.0, longest: 2.0 }.find(&recording);
}

fn lists(path: &std::path::Path) {
    assert!(read_catalog(path).unwrap_or_default().iter().all(|entry| entry.path.exists()));
    assert!(read_layout(path).unwrap_or_default().flat().values().flatten().all(|value| value.is_finite()));
}
