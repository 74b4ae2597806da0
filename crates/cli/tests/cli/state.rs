//! Saving and resuming.

use sensemble::io::state::StateFile;

use crate::support::{Desk, plant};

const OPTIONS: &str = "--causal --target yield --label-delay 3 --seed 5";

/// Runs these parts of the plant in turn through one state, and checks them against one run of all of it.
fn same_as_one_run(parts: &[(usize, usize)], timed: bool) {
    let desk = Desk::new();
    desk.write("whole.csv", plant(0..600, timed));
    desk.call(&format!("run whole.csv --out whole {OPTIONS}"));
    for (at, &(from, to)) in parts.iter().enumerate() {
        desk.write(&format!("part{at}.csv"), plant(from..to, timed));
        let options = if at == 0 { OPTIONS } else { "--causal" };
        desk.call(&format!("run part{at}.csv --out out{at} --state model {options}"));
    }
    for table in ["predictions", "cleaned", "flags"] {
        let joined: Vec<_> =
            (0..parts.len()).flat_map(|at| desk.rows(&format!("out{at}/{table}.csv"))).collect();
        assert!(joined == desk.rows(&format!("whole/{table}.csv")), "{table} of {parts:?}");
    }
    let errors = |out: &str| desk.summary(out)["targets"][0]["rmse"].as_f64().unwrap();
    assert_eq!(errors(&format!("out{}", parts.len() - 1)), errors("whole"));
}

#[test]
fn a_split_run_equals_one_run() {
    for timed in [true, false] {
        same_as_one_run(&[(0, 137), (137, 138), (138, 402), (402, 408), (408, 600)], timed);
    }
}

#[test]
fn an_overlapping_export_is_not_learned_twice() {
    same_as_one_run(&[(0, 300), (250, 450), (0, 600)], true);
    same_as_one_run(&[(0, 300), (0, 450), (450, 600)], false);
}

#[test]
fn an_export_with_nothing_new_changes_nothing() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state out/model");
    let before = desk.files();
    assert!(desk.call("run plant.csv --out out --state out/model").contains("Nothing new"));
    assert!(desk.files() == before);
}

#[test]
fn channels_may_come_and_go_between_runs() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state model --target yield");
    desk.write("later.csv", plant(600..650, true).replace("north", "west"));
    desk.call("run later.csv --out out --state model");
    assert!(desk.read("out/flags.csv").starts_with("time,north,south,east,flow,yield,west\n"));
    assert_eq!(desk.summary("out")["channels"][0]["missing"], 50);
    assert!(desk.rows("out/predictions.csv").iter().all(|row| !row.contains(",,")));
}

#[test]
fn what_conflicts_with_the_state_is_explained() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state model --target yield");
    desk.write("later.csv", plant(600..650, true));
    let resume = "run later.csv --out out --state model";
    desk.refuses(&format!("{resume} --target flow"), &["--target is flow", "--target yield", "--state"]);
    desk.refuses(&format!("{resume} --seed 1"), &["--seed is 1", "--seed 0"]);
    desk.refuses(&format!("{resume} --label-delay 1h"), &["no --label-delay"]);
    desk.refuses(&format!("{resume} --step 2h"), &["step", "1h"]);
    desk.write("later.csv", plant(600..650, false));
    desk.refuses(resume, &["time", "state"]);
}

#[test]
fn a_bad_state_is_refused_by_name_and_kept() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state model");
    let saved = std::fs::read(desk.path("model")).unwrap();
    desk.write("cut", &saved[..saved.len() - 1]);
    desk.write("future", "sensemble-state 999 run\n");
    desk.refuses("run plant.csv --out out --state cut", &["cut is damaged", "backup"]);
    desk.refuses("run plant.csv --out out --state future", &["future is from a newer", "Upgrade"]);
    desk.refuses("run plant.csv --out out --state plant.csv", &["plant.csv was not written by Sensemble"]);
    desk.refuses("run plant.csv --out out --state cut/model", &["cut/model", "writable folder"]);
    desk.refuses("run plant.csv --out new --state new/summary.json", &["would replace", "summary.json"]);
}

#[test]
fn a_state_that_only_matches_its_checksum_is_blamed() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state model --target yield");
    let file = StateFile::open(&desk.path("model"), "run").unwrap();
    let mut model: ciborium::Value = file.load().unwrap().unwrap();
    let channels = ["engine", "channels"].into_iter().fold(&mut model, |value, key| {
        &mut value.as_map_mut().unwrap().iter_mut().find(|entry| entry.0.as_text() == Some(key)).unwrap().1
    });
    channels.as_array_mut().unwrap().truncate(2);
    file.stage(&model).and_then(|()| file.commit()).unwrap();
    desk.write("later.csv", plant(600..650, true));
    desk.refuses(
        "run later.csv --out out --state model",
        &["error: the state file model", "do not fit together"],
    );
}

#[test]
fn a_state_in_use_is_refused() {
    let desk = Desk::new();
    let _held = StateFile::open(&desk.path("model"), "run").unwrap();
    desk.refuses("run plant.csv --out out --state model", &["model is in use", "Wait"]);
}

#[test]
fn labels_that_a_later_export_adds_to_old_rows_are_learned() {
    let desk = Desk::new();
    let unlabelled = |row: &str| format!("{},\n", row.rsplit_once(',').unwrap().0);
    desk.write(
        "first.csv",
        plant(0..297, true) + &plant(297..300, true).lines().skip(1).map(unlabelled).collect::<String>(),
    );
    desk.call(&format!("run plant.csv --out whole {OPTIONS}"));
    desk.call(&format!("run first.csv --out out --state model {OPTIONS}"));
    assert!(desk.call("run plant.csv --out out --state model").contains("3 late labels"));
    assert!(desk.rows("out/predictions.csv") == desk.rows("whole/predictions.csv")[300..]);
}
