//! Feeds the reader mutated files. Any refusal is fine; a panic, a hang or a malformed table is not.
#![no_main]

use std::sync::LazyLock;

use sensemble_io::read::{ReadOptions, read};

/// Which parser the input is dressed up for.
static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let content = match PARSER.as_str() {
        "json" => format!("{}{text}", "{\"time\":1706695200,\"a\":1}\n".repeat(2)).into_bytes(),
        "line-protocol" => format!("{}{text}", "air a=1 1706695200\n".repeat(11)).into_bytes(),
        // Each line is tried as a stamp and as a number.
        "cells" => {
            let rows = text.lines().map(|cell| format!("{cell}\t1\n2024-01-31 10:00\t{cell}\n"));
            format!("time\ta\n{}{}", "2024-01-31 09:00\t1\n".repeat(8), rows.collect::<String>()).into_bytes()
        }
        _ => bytes.to_vec(),
    };
    let path = FOLDER.path().join("export");
    std::fs::write(&path, content).expect("the scratch folder is writable");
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
