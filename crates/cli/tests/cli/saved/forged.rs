//! A state that was edited and given a new checksum is refused as it loads, or else works.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ciborium::Value;
use sensemble::{
    RunOptions, calibrate,
    events::{Deciding, Design, Features, Learner, Network},
    io::state::{Problem, StateFile},
};

use super::{hum, listeners, load, saved, walk};
use crate::support::{Desk, plant};

/// What might stand in the place of `value`.
fn forgeries(value: &Value) -> Vec<Value> {
    match value {
        Value::Integer(_) => vec![0.into(), 7.into(), i64::MAX.into(), i64::MIN.into()],
        Value::Float(_) => vec![f64::NAN.into(), (-1e300).into()],
        Value::Text(_) => vec!["".into()],
        Value::Bytes(bytes) => vec![Value::Bytes(Vec::new()), Value::Bytes(vec![0x7f; bytes.len()])],
        Value::Array(items) => vec![Value::Array(Vec::new()), Value::Array([&items[..], items].concat())],
        _ => Vec::new(),
    }
}

/// Forges each field of `state` in turn. `go_on` says whether it was refused, and must not panic.
fn forge_each_field(mut state: Value, go_on: impl Fn(&Value) -> bool) {
    assert!(!go_on(&state), "the sound state is refused");
    let (mut edits, mut seen, mut place) = (Vec::new(), BTreeSet::new(), 0);
    walk(&mut state, "", &mut |path, value| {
        place += 1;
        if seen.insert(path.to_owned()) {
            edits.extend(
                forgeries(value)
                    .into_iter()
                    .filter(|new| new != value)
                    .map(|new| (path.to_owned(), place, new)),
            );
        }
    });
    let mut faults = Vec::new();
    for (path, mut place, new) in edits {
        let mut forged = state.clone();
        walk(&mut forged, "", &mut |_, value| {
            place -= 1;
            if place == 0 {
                *value = new.clone();
            }
        });
        match catch_unwind(AssertUnwindSafe(|| go_on(&forged))) {
            Ok(false) if path.ends_with("weights.bytes") => faults.push(format!("{path} is not refused")),
            Ok(_) => {}
            Err(_) => faults.push(format!("{path} = {:.40}", format!("{new:?}"))),
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The same for the file `model`, which a `job` goes on from.
fn forge_file<T>(desk: &Desk, kind: &'static str, job: impl Fn() -> Result<T, sensemble::Error>) {
    let file = || StateFile::open(&desk.path("model"), kind).unwrap();
    let state = file().load().unwrap().unwrap();
    forge_each_field(state, |forged| {
        let mut bytes = Vec::new();
        sensemble::io::state::encode(forged, kind, &mut bytes).unwrap();
        desk.write("model", bytes);
        matches!(job(), Err(sensemble::Error::State(error)) if matches!(error.problem, Problem::Unsound(_)))
    });
}

#[test]
fn of_a_run() {
    let desk = Desk::new();
    desk.write("first.csv", plant(0..60, true));
    desk.write("later.csv", plant(55..70, true));
    desk.call("run first.csv --out out --state model --target yield --label-delay 2 --learners linear");
    let options = RunOptions {
        state: Some(desk.path("model")),
        ..RunOptions::new([desk.path("later.csv")], desk.path("out"))
    };
    forge_file(&desk, "run", || sensemble::run(&options, &mut |_| {}));
}

#[test]
fn of_a_calibration() {
    let desk = Desk::new();
    desk.write("short.csv", plant(0..100, true));
    desk.call("calibrate short.csv --reference north --sensor east --state model --out fitted");
    let (files, state, out) = ([desk.path("short.csv")], desk.path("model"), desk.path("out"));
    forge_file(&desk, "calibrate", || {
        calibrate::apply(&files, &Default::default(), &state, &out, Default::default())
    });
}

#[test]
fn of_events() {
    for design in [Design::Views, Design::Paper(Features::Bands, Learner::Gp)] {
        forge_each_field(saved(&listeners(design)), |forged| {
            let Ok(mut network) = load::<Network>(forged) else { return true };
            _ = network.classify([("new", hum(8))], &Deciding::default());
            _ = network.learn([("idle", hum(10))]);
            false
        });
    }
}
