//! Later exports with `--state`: whatever is new in them is in the results, and only once.

use std::ops::Range;

use sensemble::{Clock, io::read::Notation};

use crate::support::Desk;

const TEN_MINUTES: i64 = 600 * Clock::SECOND;

fn time(row: usize) -> String {
    Notation::Local.text(19_723 * Clock::DAY + row as i64 * TEN_MINUTES)
}

/// A simulated thermometer, in hundredths.
fn reading(row: usize, sensor: usize) -> f64 {
    let swing = (row as f64 / 23.0).sin() + 0.05 * ((row * row + 7 * sensor) as f64).sin();
    (2000.0 + 300.0 * swing + 50.0 * sensor as f64).round() / 100.0
}

fn export(name: &str, sensor: usize, rows: Range<usize>) -> String {
    rows.fold(format!("time,{name}\n"), |text, row| {
        text + &format!("{},{}\n", time(row), reading(row, sensor))
    })
}

/// The cells of one column of `cleaned.csv`, by their times.
fn cleaned(desk: &Desk, out: &str, name: &str) -> Vec<(String, f64)> {
    let text = desk.read(&format!("{out}/cleaned.csv"));
    let at = text.lines().next().unwrap().split(',').position(|own| own == name).expect(&text[..80]);
    let cell = |line: &str| Some((line.split(',').next()?.into(), line.split(',').nth(at)?.parse().ok()?));
    text.lines().skip(1).filter_map(cell).collect()
}

#[track_caller]
fn has(desk: &Desk, out: &str, name: &str, sensor: usize, rows: Range<usize>) {
    let cells = cleaned(desk, out, name);
    let lost = rows.filter(|&row| !cells.contains(&(time(row), reading(row, sensor))));
    assert_eq!(Vec::from_iter(lost), [0; 0], "{name}");
}

#[test]
fn a_logger_that_was_downloaded_late_loses_no_reading() {
    let desk = Desk::new();
    desk.write("1/roof.csv", export("a", 0, 0..900));
    desk.write("1/yard.csv", export("b", 1, 0..500));
    desk.write("2/roof.csv", export("a", 0, 900..1200));
    desk.write("2/yard.csv", export("b", 1, 500..1200));
    desk.call("run 1 --state s --out first");
    assert!(desk.call("run 2 --state s --out second").contains("add or correct readings in 400 steps"));
    has(&desk, "second", "yard.b", 1, 500..1200);
    assert_eq!(cleaned(&desk, "second", "roof.a").len(), 300, "no fill displaces the first run's readings");
    assert!(desk.call("run 2 --state s --out third").contains("Nothing new"));
}

#[test]
fn corrected_and_back_filled_readings_come_out_once() {
    for mode in ["", " --causal"] {
        let desk = Desk::new();
        let mut early: Vec<String> = export("a", 0, 0..900).lines().map(String::from).collect();
        early[701] = format!("{},{}", time(700), reading(700, 0) + 0.01);
        early.drain(301..331);
        desk.write("log.csv", early.join("\n"));
        desk.call(&format!("run log.csv --state s --out first{mode}"));
        desk.write("log.csv", export("a", 0, 0..1000));
        desk.call(&format!("run log.csv --state s --out second{mode}"));
        [300..330, 700..701, 900..1000].into_iter().for_each(|rows| has(&desk, "second", "a", 0, rows));
        assert!(desk.rows("second/cleaned.csv").len() < 160);
        assert!(desk.call(&format!("run log.csv --state s --out third{mode}")).contains("Nothing new"));
    }
}

#[test]
fn a_step_that_two_exports_share_has_all_its_readings() {
    let desk = Desk::new();
    desk.write("all.csv", export("a", 0, 0..900));
    desk.call("run all.csv --step 1h --out all");
    let whole = cleaned(&desk, "all", "a");
    for (number, (mode, later)) in
        [("", 603..900), (" --causal", 603..900), ("", 302..900)].into_iter().enumerate()
    {
        desk.write("a.csv", export("a", 0, 0..603));
        desk.write("b.csv", export("a", 0, later));
        desk.call(&format!("run a.csv --step 1h --state {number} --out first{mode}"));
        desk.call(&format!("run b.csv --state {number} --out second{mode}"));
        assert_eq!(cleaned(&desk, "second", "a"), whole[100..], "{number}");
    }
}

#[test]
fn a_second_logger_with_the_same_columns_gets_channels_of_its_own() {
    for later in ["yard.csv", "roof.csv yard.csv"] {
        let desk = Desk::new();
        desk.write("roof.csv", export("a", 0, 0..600));
        desk.call("run roof.csv --state s --out first");
        desk.write("roof.csv", export("a", 0, 600..700));
        desk.write("yard.csv", export("a", 1, 300..700));
        desk.call(&format!("run {later} --state s --out second"));
        has(&desk, "second", "yard.a", 1, 300..700);
        desk.write("roof.csv", export("a", 0, 600..800));
        desk.call("run roof.csv --state s --out third");
        has(&desk, "third", "a", 0, if later == "yard.csv" { 600..800 } else { 700..800 });
    }
}

#[test]
fn a_changed_unit_is_not_mixed_with_the_old() {
    let desk = Desk::new();
    let long = |unit: &str, rows: Range<usize>| {
        let line = |row| format!("{},room,{},{unit}\n", time(row), reading(row, 0));
        "time,sensor,value,unit\n".to_owned() + &rows.map(line).collect::<String>()
    };
    desk.write("a.csv", long("°C", 0..300));
    desk.write("b.csv", long("°F", 300..600));
    desk.call("run a.csv --state s --out first");
    assert!(desk.call("run b.csv --state s --out second").contains("was in °C and is now in °F"));
    let channels = desk.summary("second")["channels"].clone();
    assert_eq!((&channels[0]["missing"], &channels[1]["unit"]), (&300.into(), &"°F".into()));
}

#[test]
fn a_mistyped_year_does_not_end_the_states_life() {
    for (mode, typed) in [("", 200..201), (" --causal", 599..600), ("", 450..600)] {
        let desk = Desk::new();
        let mistyped = |text: String, row| text.replace(&time(row), &time(row).replace("2024", "2042"));
        desk.write("a.csv", typed.clone().fold(export("a", 0, 0..600), mistyped));
        desk.write("b.csv", export("a", 0, 600..900));
        assert!(desk.call(&format!("run a.csv --state s --out first{mode}")).contains("up to 2042"));
        assert_eq!(desk.summary("first")["channels"][0]["missing"], usize::from(typed.end < 600));
        desk.call(&format!("run b.csv --state s --out second{mode}"));
        has(&desk, "second", "a", 0, 600..900);
        assert_eq!(desk.summary("second")["revised"], 0);
    }
}

#[test]
fn a_rolling_export_without_time_is_learned_once() {
    let desk = Desk::new();
    for (number, (rows, new)) in [(0..500, 500), (120..620, 120), (600..1100, 480)].into_iter().enumerate() {
        let line = |row| format!("{},{}\n", reading(row, 0), reading(row, 1));
        desk.write("log.csv", "a,b\n".to_owned() + &rows.map(line).collect::<String>());
        desk.call("run log.csv --state s --out out");
        assert_eq!(desk.summary("out")["steps"], new, "{number}");
    }
}
