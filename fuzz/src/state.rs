//! Forges states of every kind, past the checksum, and uses those that load.
//!
//! Loading may refuse them. A panic after that, a hang or a flood of memory is a fault.

use std::{fmt::Write, path::Path, sync::LazyLock};

use ciborium::Value;
use sensemble::{
    CalibrateOptions, Error, Pipeline, RunOptions,
    calibrate::{self, Saved},
    control::{Actions, ControlOptions},
    events::{Deciding, Design, Network, Recording, Trace},
    io::state::{decode, encode},
    learn::{
        Options, REGISTRY, Task,
        saved::{Committee, ReplayableController},
    },
};
use serde::{Serialize, de::DeserializeOwned};

use crate::FOLDER;

/// Loads a state's file and goes on from it.
type Use = fn(&Path);

/// The name of each kind, a sound state, and its use.
static KINDS: LazyLock<Vec<(&str, Value, Use)>> = LazyLock::new(|| {
    sensemble::io::hush_caught_panics();
    let (first, state) = (plant("first.csv", 0..150), FOLDER.path().join("sound"));
    let saved = |kind| {
        let value = decode(&*std::fs::read(&state).unwrap(), kind).unwrap();
        std::fs::remove_file(&state).map(|()| value).unwrap()
    };
    let mut options = RunOptions { state: Some(state.clone()), ..RunOptions::new([&first], out()) };
    options.learning.targets.push("y".into());
    sensemble::run(&options, &mut |_| {}).unwrap();
    let run = saved("run");
    let options = CalibrateOptions {
        files: vec![first],
        reference: "c".into(),
        out: out(),
        state: Some(state.clone()),
        ..Default::default()
    };
    sensemble::calibrate(&options, &mut |_| {}).unwrap();
    let calibration = saved("calibrate");
    plant("later.csv", 150..200);

    let mut network = Network::new(Design::default());
    teach(&mut network, 0..4).unwrap();
    let mut regressor = Committee::new(Task::Regression, &Options::default()).unwrap();
    regress(&mut regressor, 0..150);
    let all = REGISTRY.iter().filter(|entry| entry.serves(Task::Classification));
    let learners = all.map(|entry| entry.name.into()).collect();
    let mut classifier =
        Committee::new(Task::Classification, &Options { learners, ..Options::default() }).unwrap();
    classify(&mut classifier, 0..150);
    let actions = Actions { choices: 2, ranges: vec![0.0..=1.0] };
    let mut controller = ReplayableController::new(actions, &ControlOptions::default()).unwrap();
    control(&mut controller, 0..150);
    vec![
        ("run", run, |path| {
            let options = RunOptions { state: Some(path.into()), ..RunOptions::new([later()], out()) };
            go_on(path, "run", |_: Pipeline| sensemble::run(&options, &mut |_| {}).map(drop));
        }),
        ("calibrate", calibration, |path| {
            let apply =
                || calibrate::apply(&[later()], &Default::default(), path, &out(), Default::default());
            go_on(path, "calibrate", |_: Saved| apply().map(drop));
        }),
        ("events", tree(&network), |path| {
            go_on(path, "events", |mut network: Network| {
                teach(&mut network, 4..5)?;
                network.classify([("new", hum(6))], &Deciding::default()).map(drop)
            });
        }),
        ("Regressor", tree(&regressor), |path| {
            go_on(path, "Regressor", |mut it| Ok(regress(&mut it, 150..200)))
        }),
        ("Classifier", tree(&classifier), |path| {
            go_on(path, "Classifier", |mut it| Ok(classify(&mut it, 150..200)))
        }),
        ("Controller", tree(&controller), |path| {
            go_on(path, "Controller", |mut it| Ok(control(&mut it, 150..200)))
        }),
    ]
});

/// The first byte chooses the kind, and each further sixteen make an edit.
pub fn fuzz(bytes: &[u8]) {
    let Some((&kind, edits)) = bytes.split_first() else { return };
    let (kind, sound, put_to_use) = &KINDS[usize::from(kind) % KINDS.len()];
    let (mut forged, mut file) = (sound.clone(), Vec::new());
    edits
        .as_chunks::<16>()
        .0
        .iter()
        .take(4)
        .for_each(|[how, what, path @ ..]| edit(&mut forged, path, *how, *what));
    encode(&forged, kind, &mut file).unwrap();
    let path = FOLDER.path().join("forged");
    std::fs::write(&path, file).unwrap();
    put_to_use(&path);
}

/// Each byte of `path` picks a child, until one stops at a list or a leaf is reached.
fn edit(value: &mut Value, path: &[u8], how: u8, what: u8) {
    let pick =
        |count: usize| path.first().map(|&byte| usize::from(byte) % count.max(1)).filter(|&at| at < count);
    let extreme = usize::from(how) % 4;
    match value {
        Value::Map(entries) => {
            if let Some(at) = pick(entries.len()) {
                edit(&mut entries[at].1, &path[1..], how, what);
            }
        }
        Value::Array(items) => match pick(items.len()) {
            Some(at) if path[0] < 224 => edit(&mut items[at], &path[1..], how, what),
            Some(at) if how % 2 == 0 => items.push(items[at].clone()),
            _ => items.truncate(what.into()),
        },
        Value::Bytes(bytes) => match (pick(bytes.len()), extreme) {
            (Some(at), 0 | 1) => bytes[at] = what,
            (_, 2) => bytes.fill(what),
            _ => bytes.truncate(8 * usize::from(what)),
        },
        Value::Integer(whole) => {
            *whole = [what.into(), -i64::from(what), 1 << (what % 63), i64::MAX][extreme].into()
        }
        Value::Float(float) => *float = [what.into(), -1e300, f64::NAN, f64::INFINITY][extreme],
        Value::Bool(truth) => *truth = !*truth,
        Value::Text(text) => text.truncate(text.floor_char_boundary(what.into())),
        other => *other = what.into(),
    }
}

fn go_on<T: DeserializeOwned>(path: &Path, kind: &str, job: impl FnOnce(T) -> Result<(), Error>) {
    if let Ok(loaded) = decode(&*std::fs::read(path).unwrap(), kind) {
        let _ = job(loaded);
    }
}

fn tree(value: &impl Serialize) -> Value {
    Value::serialized(value).unwrap()
}

fn out() -> std::path::PathBuf {
    FOLDER.path().join("out")
}

fn later() -> std::path::PathBuf {
    FOLDER.path().join("later.csv")
}

type Steps = std::ops::Range<u32>;

fn heat(step: u32) -> f64 {
    20.0 + 5.0 * (f64::from(step) / 7.0).sin() + 0.02 * f64::from(step * step).sin()
}

fn plant(name: &str, steps: Steps) -> std::path::PathBuf {
    let (path, mut text) = (FOLDER.path().join(name), String::from("time,c,f,y\n"));
    for step in steps {
        let (time, heat) = (1_700_002_800 + 3600 * step, heat(step));
        writeln!(text, "{time},{heat:.2},{:.2},{:.2}", 1.8 * heat + 32.0, 3.0 * heat).unwrap();
    }
    std::fs::write(&path, text).map(|()| path).unwrap()
}

fn hum(number: u32) -> Recording {
    let pitch = [0.2, 0.9][number as usize % 2];
    let samples =
        |node| (0..256).map(|at| (pitch * f64::from(at) + f64::from(number + node)).sin()).collect();
    Vec::from_iter((0..2).map(|node| Trace::new(node.to_string(), 100.0, samples(node)))).into()
}

fn teach(network: &mut Network, numbers: Steps) -> Result<(), Error> {
    network.learn(numbers.map(|number| (["idle", "loaded"][number as usize % 2], hum(number)))).map(drop)
}

fn regress(model: &mut Committee, steps: Steps) {
    for heat in steps.map(heat) {
        let ticket = model.issue(&[heat, heat.sin()]).1;
        model.settle(ticket, 3.0 * heat);
    }
}

fn classify(model: &mut Committee, steps: Steps) {
    for heat in steps.map(heat) {
        let ticket = model.issue(&[heat, heat.sin()]).1;
        model.settle(ticket, f64::from(heat > 20.0));
    }
}

fn control(model: &mut ReplayableController, steps: Steps) {
    for heat in steps.map(heat) {
        let (proposal, ticket) = model.propose(&[heat]);
        model.settle(ticket, proposal.action.settings.iter().sum::<f64>() * heat.sin());
    }
}
