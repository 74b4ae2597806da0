//! Targets and inputs that are classes, on a simulated pump.

use std::ops::Range;

use sensemble::learn::Random;

use crate::support::Desk;

/// Each row's `state` follows from its pressure and its `mode`, and `code` is the same as a number.
/// `=jam` first appears at row 500.
fn pump(rows: Range<usize>) -> String {
    let mut random = Random::new(3);
    let lines = (0..rows.end).map(|row| {
        let (pressure, mode) = (50.0 + 10.0 * random.normal(), ["eco", "full", "night"][random.below(3)]);
        let code = match (pressure > 50.0, mode) {
            _ if row >= 500 && pressure > 62.0 => 2,
            (true, "full") | (false, "eco") => 1,
            _ => 0,
        };
        let (state, point) = (["idle", "busy", "=jam"][code], if row % 2 == 0 { ".0" } else { "" });
        format!("{},{pressure:.2},{mode},{state},{code}{point}\n", 1_700_000_000 + 60 * row)
    });
    "time,pressure,mode,state,code\n"
        .chars()
        .chain(lines.skip(rows.start).collect::<String>().chars())
        .collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("pump.csv", pump(0..1200));
    desk
}

#[test]
fn a_text_target_is_classified_from_numbers_and_text() {
    let desk = desk();
    let said = desk
        .call("run pump.csv --out out --target state --inputs pressure,mode --explain 2023-11-15T12:00:20Z");
    assert!(said.contains("right, against") && said.contains("moved by"), "{said}");
    assert!(desk.read("out/predictions.csv").starts_with("time,target,prediction,confidence,novel,actual\n"));
    let rows = desk.rows("out/predictions.csv");
    let cells: Vec<Vec<_>> = rows.iter().map(|row| row.split(',').collect()).collect();
    assert!(cells.len() == 1200 && cells[0][2].is_empty() && cells[1..].iter().all(|row| !row[2].is_empty()));
    assert!(cells[900..].iter().filter(|row| row[2] == row[5]).count() > 285);
    assert!(cells.iter().any(|row| row[2] == "'=jam"), "a class stays text in a spreadsheet");

    // The last label has not arrived, and the first had no prediction.
    let target = &desk.summary("out")["targets"][0];
    let right = cells[1..1199].iter().filter(|row| row[2] == row[5]).count();
    assert_eq!((target["accuracy"].as_f64().unwrap() * 1198.0).round(), right as f64);
    let jam = target["classes"].as_array().unwrap().iter().position(|class| class == "=jam").unwrap();
    let jams = cells[..1199].iter().filter(|row| row[2] == "'=jam" && row[5] == row[2]).count();
    assert_eq!(target["confusion"][jam][jam], jams);

    let (given, cleaned) = (desk.rows("pump.csv"), desk.rows("out/cleaned.csv"));
    assert!(
        given.iter().zip(&cleaned).all(|(given, kept)| given.split(',').nth(2) == kept.split(',').nth(2))
    );
    assert!(desk.rows("out/flags.csv").iter().all(|row| row.split(',').nth(3) == Some("2")));
}

#[test]
fn numbers_are_classes_when_the_task_says_so() {
    let desk = desk();
    desk.call("run pump.csv --out out --target code --task classification --inputs pressure,mode");
    let mut classes = desk.summary("out")["targets"][0]["classes"].as_array().unwrap().clone();
    classes.sort_by_key(|class| class.to_string());
    assert_eq!(classes, ["0", "1", "2"]);
}

#[test]
fn a_split_run_equals_one_run_though_a_class_comes_late() {
    let desk = desk();
    let options = "--causal --target state --inputs pressure,mode --label-delay 7";
    desk.call(&format!("run pump.csv --out whole {options}"));
    desk.write("first.csv", pump(0..300));
    desk.write("rest.csv", pump(290..1200));
    desk.call(&format!("run first.csv --out out --state model {options}"));
    desk.call("run rest.csv --out out --state model --causal");
    assert!(desk.rows("out/predictions.csv") == desk.rows("whole/predictions.csv")[300..]);
    desk.refuses("run rest.csv --out out --state model --task regression", &["--task is regression"]);

    desk.write("unlabelled.csv", "time,pressure,mode\n1700072000,70,eco\n1700072060,40,eco\n");
    desk.call("run unlabelled.csv --out out --state model");
    let rows = desk.rows("out/predictions.csv");
    assert!(rows[0].contains(",'=jam,") && rows[1].contains(",busy,"), "{rows:?}");
}

#[test]
fn every_tree_is_written_as_rules_and_as_a_table() {
    let desk = desk();
    desk.call(
        "run pump.csv --out out --target state --inputs pressure,mode --learners id3,c45,inn,i2nn,gaussian",
    );
    let rules = desk.read("out/rules.txt");
    for words in ["state, by ID3", "by C4.5", "by INN", "by I²NN", "if pressure", "mode is ", "busy 100%"] {
        assert!(rules.contains(words), "{words} in {rules}");
    }
    let at_edge = |row: &String| {
        let cells: Vec<_> = row.split(',').collect();
        cells[1] == "C4.5"
            && cells[4] == "pressure"
            && cells[6].parse().is_ok_and(|up_to: f64| (up_to - 50.0).abs() < 0.3)
    };
    assert!(desk.rows("out/trees.csv").iter().any(at_edge));
}

#[test]
fn what_cannot_be_classified_is_refused_with_the_cause() {
    let desk = desk();
    desk.refuses(
        "run pump.csv --out out --target state --task regression",
        &["'state' holds text", "--task classification"],
    );
    desk.refuses(
        "run pump.csv --out out --target state --target pressure",
        &["'pressure' holds numbers", "separate"],
    );
    desk.refuses("run pump.csv --out out --target pressure --task classification", &["'pressure'", "256"]);
    desk.refuses("run pump.csv --out out --target state --learners lookup", &["'lookup' for classification"]);
    desk.refuses("run pump.csv --out out --task classification", &["Add --target"]);
}
