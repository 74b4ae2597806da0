//! `calibrate` and `inspect`, on a simulated co-location.

use std::ops::Range;

use sensemble::{io::read::Notation, learn::Random};
use serde_json::Value;

use crate::support::Desk;

const HOUR: i64 = 3_600_000_000;
const START: i64 = 1_704_067_200_000_000;

/// Writes two sensors' ten-minute files and the reference's hourly one, which is in local time five
/// hours behind. Each sensor reads `gain * truth + 0.2 * humidity`. Returns the truth by hour.
fn co_locate(desk: &Desk, folder: &str, hours: Range<usize>) -> Vec<f64> {
    let (mut random, mut level, mut damp) = (Random::new(11), 0.0, 0.0);
    let mut sensors = [(); 2].map(|()| String::from("time,pm2.5_atm,humidity,temperature\n"));
    let (mut reference, mut truths) = (String::from("Time,PM25 (ug/m3),O3 (ppb)\n"), Vec::new());
    for hour in 0..hours.end {
        (level, damp) = (0.9 * level + random.normal(), 0.9 * damp + random.normal());
        let (truth, humidity, time) = (30.0 + 3.0 * level, 60.0 + 6.0 * damp, START + hour as i64 * HOUR);
        let rows = [2.0, 1.5].map(|gain| {
            let row = |part| {
                let (stamp, reading) = (
                    Notation::Local.text(time + part * HOUR / 6),
                    gain * truth + 0.2 * humidity + random.normal(),
                );
                format!("{stamp}Z,{reading:.2},{humidity:.1},{:.1}\n", 15.0 + random.normal())
            };
            // Hour 100 has too few readings for an average.
            (0..if hour == 100 { 4 } else { 6 }).map(row).collect::<String>()
        });
        let ozone = 30.0 + random.normal();
        if hours.contains(&hour) {
            sensors.iter_mut().zip(rows).for_each(|(text, rows)| *text += &rows);
            reference += &format!("{},{truth:.2},{ozone:.1}\n", Notation::Local.text(time - 5 * HOUR));
            truths.push(truth);
        }
    }
    desk.write(&format!("{folder}/north.csv"), &sensors[0]);
    desk.write(&format!("{folder}/south.csv"), &sensors[1]);
    desk.write(&format!("{folder}/agency.csv"), reference);
    truths
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, reach: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= reach, "{value} is not near {expected}");
}

#[test]
fn finds_the_clock_the_gain_and_the_humidity_and_applies_them_later() {
    let desk = Desk::new();
    co_locate(&desk, "site", 0..360);
    let said = desk.call("calibrate site --reference PM25 --out cal");
    assert!(
        said.contains("The clock of agency is 5h behind") && said.contains("This was corrected"),
        "{said}"
    );
    let summary = desk.summary("cal");
    let terms = summary["sensors"][0]["equation"]["terms"].as_array().unwrap();
    assert_eq!(
        terms.iter().map(|term| &term["channel"]).collect::<Vec<_>>(),
        ["north.pm2.5_atm", "north.humidity"]
    );
    assert_near(&terms[0]["factor"], 0.5, 0.01);
    assert_near(&terms[1]["factor"], -0.1, 0.005);
    let [raw, equation, committee] = [0, 1, 2].map(|at| &summary["periods"][0]["agreement"][at]);
    assert_eq!(
        (&raw["count"], &raw["meets_targets"], &equation["meets_targets"]),
        (&359.into(), &false.into(), &true.into())
    );
    assert_near(&raw["slope"], 2.0, 0.15);
    assert_near(&equation["rmse"], 0.2, 0.05);
    assert_near(&committee["rmse"], 0.0, 1.5);
    assert_eq!(summary["periods"][1]["period"], "24h");

    let truths = co_locate(&desk, "later", 400..450);
    desk.call("calibrate later/south.csv --state cal/calibration.state --out used");
    assert!(
        desk.read("used/calibrated.csv")
            .starts_with("time,south.pm2.5_atm,south.pm2.5_atm.equation,south.pm2.5_atm.committee\n")
    );
    let rows = desk.rows("used/calibrated.csv");
    assert_eq!(rows.len(), truths.len());
    for (row, truth) in rows.iter().zip(truths) {
        let corrected: Vec<f64> = row.split(',').skip(2).map(|cell| cell.parse().unwrap()).collect();
        assert!(
            (corrected[0] - truth).abs() < 1.0 && (corrected[1] - truth).abs() < 4.0,
            "{row} for {truth}"
        );
    }
    desk.call("calibrate later/south.csv --state cal/calibration.state --step 10min --out fine");
    assert_eq!(
        (desk.rows("fine/calibrated.csv").len(), desk.read("fine/calibrated.csv").contains("committee")),
        (300, false)
    );
}

/// A model that had seen the time it is scored on would learn the jump, and do far better.
#[test]
fn corrections_are_scored_on_time_that_was_not_fitted() {
    let desk = Desk::new();
    let row = |hour: i64| {
        let (truth, is_late) = (20 + hour * 7 % 11, hour >= 80);
        format!(
            "{},{truth},{},{}\n",
            Notation::Local.text(START + hour * HOUR),
            truth + 50 * i64::from(is_late),
            40 + 20 * i64::from(is_late)
        )
    };
    desk.write("pair.csv", format!("time,co2_reference,co2,rh\n{}", (0..100).map(row).collect::<String>()));
    desk.call("calibrate pair.csv --reference co2_reference --out cal");
    let scores = &desk.summary("cal")["periods"][0]["agreement"];
    assert!([1, 2].iter().all(|&at| scores[at]["rmse"].as_f64().unwrap() > 2.0), "{scores}");
}

#[test]
fn clocks_can_be_left_alone_and_inspect_names_the_option() {
    let desk = Desk::new();
    co_locate(&desk, "site", 0..200);
    assert!(desk.call("inspect site").contains("--shift 'agency=+5h' corrects it"));
    let inspected: Value =
        serde_json::from_str(&desk.call("inspect site --json --shift agency=+5h")).unwrap();
    assert_eq!((&inspected["start"], &inspected["step"]), (&"2023-12-31T19:00:00Z".into(), &"10min".into()));
    assert_eq!(
        (&inspected["channels"][0]["unit"], &inspected["channels"][0]["count"]),
        (&"ug/m3".into(), &200.into())
    );
    assert_eq!(inspected["clock_offsets"].as_array().unwrap().len(), 0);
    desk.call("calibrate site --reference PM25 --keep-clocks --out cal");
    assert_eq!(desk.summary("cal")["clock_offsets"][0]["corrected"], false);
}

#[test]
fn standard_input_is_read_like_a_file() {
    let desk = Desk::new();
    let mut command = desk.command("inspect - --json");
    let output = command.stdin(std::fs::File::open(desk.path("plant.csv")).unwrap()).output().unwrap();
    let [piped, named] = [output.stdout, desk.call("inspect plant.csv --json").into()]
        .map(|json| serde_json::from_slice::<Value>(&json).unwrap());
    assert_eq!(
        (&piped["steps"], &piped["channels"][1]["mean"]),
        (&600.into(), &named["channels"][1]["mean"])
    );
}

#[test]
fn refusals_name_the_fix_and_change_nothing() {
    let desk = Desk::new();
    co_locate(&desk, "site", 0..60);
    co_locate(&desk, "brief", 0..6);
    desk.call("calibrate site --reference PM25 --out cal");
    desk.refuses("calibrate site --reference NO2 --out cal", &["'NO2' matches no channel"]);
    desk.refuses("calibrate site --reference humidity --out cal", &["several channels", "'south.humidity'"]);
    desk.refuses("calibrate site --reference O3 --out cal", &["--sensor"]);
    desk.refuses("calibrate brief --reference PM25 --out cal", &["in common", "--step"]);
    desk.refuses(
        "calibrate site --reference PM25 --state plant.csv --out cal",
        &["not written by Sensemble"],
    );
    desk.refuses(
        "calibrate plant.csv --state cal/calibration.state --out used",
        &["none of the calibrated sensors"],
    );
    desk.refuses("calibrate site --state cal/calibration.state --out cal", &["another folder"]);
    desk.refuses("calibrate site --state nothing.state", &["no calibration", "--reference"]);
}
