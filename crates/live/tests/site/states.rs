//! States that a site saved in the middle of a step, which every later version has to go on from.

use std::{fs, path::PathBuf};

use sensemble_live::site::{Counter, Place};

use crate::support::{Bench, NOW};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/site/states");

fn first_parcel() -> String {
    Place { replay: 7, span: 0..1 }.add_to("sensemble/replay/end")
}

#[test]
fn a_saved_site_still_has_its_open_step_its_repeats_and_its_replays() {
    let files = Vec::from_iter(fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!files.is_empty());
    for file in files {
        let mut bench = Bench::new();
        bench.load(&fs::read(file).unwrap());
        bench.now = NOW + 1200;
        bench.send(&first_parcel(), "{}");
        bench.stamped("tank", 1200, 20.0);
        bench.stamped("tank", 1210, 30.0);
        assert_eq!([Counter::OutOfTurn, Counter::Duplicate].map(|counter| bench.count(counter)), [1, 1]);
        assert_eq!(bench.readings(), ["10:19 tank.v=19.0", "10:20 tank.v=25.0"]);
    }
}

#[test]
#[ignore = "writes the present format's file, unless there is one"]
fn save() {
    let mut bench = Bench::new();
    bench.send(&first_parcel(), "{}");
    for minute in 0..=20 {
        bench.now = NOW + 60 * minute;
        bench.stamped("tank", 60 * minute, minute as f64);
    }
    let bytes = bench.save().unwrap();
    let version = str::from_utf8(bytes.split(|&byte| byte == b' ').nth(1).unwrap()).unwrap();
    let path = PathBuf::from(FOLDER).join(format!("served-{version}.state"));
    if !path.exists() {
        fs::write(path, bytes).unwrap();
    }
}
