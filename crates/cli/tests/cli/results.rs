//! What `run` writes and says.

use std::process::Stdio;

use sensemble::learn::Random;

use crate::support::{Desk, plant};

#[test]
fn usable_readings_come_back_exactly_and_a_gap_is_filled() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out");
    let cells =
        |name| desk.read(name).lines().flat_map(|line| line.split(',')).map(String::from).collect::<Vec<_>>();
    let (raw, cleaned, flags) = (cells("plant.csv"), cells("out/cleaned.csv"), cells("out/flags.csv"));
    assert_eq!((cleaned.len(), flags.len()), (raw.len(), raw.len()));
    for ((raw, cleaned), flag) in raw.iter().zip(&cleaned).zip(&flags) {
        match flag.as_str() {
            "1" | "2" | "3" => assert_eq!(cleaned.parse::<f64>(), raw.parse()),
            "9" => {
                assert!(raw.is_empty() && cleaned.len() <= 8 && cleaned.parse::<f64>().is_ok(), "{cleaned}")
            }
            "4" => assert_ne!(cleaned, raw),
            _ => assert_eq!((cleaned, flag), (raw, raw)),
        }
    }
    assert_eq!(desk.summary("out")["channels"][1]["missing"], 10);
}

#[test]
fn each_step_has_a_row_per_target_and_a_prediction_once_a_label_is_known() {
    let desk = Desk::new();
    let said = desk.call("run plant.csv --out out --target yield --target north --label-delay 2h");
    assert!(said.contains("for repeating the last label;"), "{said}");
    assert!(desk.read("out/predictions.csv").starts_with("time,target,prediction,low,high,actual\n"));
    let rows = desk.rows("out/predictions.csv");
    assert_eq!(rows.len(), 1200);
    for (at, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row.split(',').collect();
        assert_eq!(cells[1], ["north", "yield"][at % 2]);
        let numbers: Vec<f64> = cells[2..5].iter().filter_map(|cell| cell.parse().ok()).collect();
        assert!(
            if at < 6 { numbers.is_empty() } else { numbers[1] <= numbers[0] && numbers[0] <= numbers[2] },
            "{row}"
        );
    }
}

#[test]
fn a_model_no_better_than_the_last_label_says_so() {
    let (desk, mut random, mut walk) = (Desk::new(), Random::new(3), 0.0);
    let row = |_| {
        walk += random.normal();
        format!("{},{walk}\n", random.normal())
    };
    desk.write("walk.csv", String::from("noise,walk\n") + &(0..2000).map(row).collect::<String>());
    assert!(
        desk.call("run walk.csv --out out --target walk").contains("No better than repeating the last label")
    );
    assert_eq!(desk.summary("out")["targets"][0]["beats_naive"], false);
}

#[test]
fn explaining_a_step_names_its_inputs_and_changes_no_result() {
    let desk = Desk::new();
    desk.call("run plant.csv --out plain --target yield --inputs n*,flow");
    let said =
        desk.call("run plant.csv --out cut --target yield --inputs n*,flow --explain 2023-12-05T06:00");
    assert!(said.contains("At 2023-12-05T06:00:00: "), "{said}");
    for table in ["predictions", "cleaned", "flags", "episodes", "upsets"] {
        assert!(
            desk.read(&format!("plain/{table}.csv")) == desk.read(&format!("cut/{table}.csv")),
            "{table}"
        );
    }
    let explained = &desk.summary("cut")["targets"][0]["explanations"][0];
    assert_eq!(explained["time"], "2023-12-05T06:00:00");
    let inputs = explained["inputs"].to_string();
    assert!(inputs.contains("flow") && inputs.contains("north") && !inputs.contains("south"), "{inputs}");
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let desk = Desk::new();
    let files = |threads| {
        let mut command = desk.command("run plant.csv --out out --target yield");
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        desk.files()
    };
    assert!(files("1") == files("5"));
}

#[test]
fn an_earlier_runs_files_do_not_linger() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --target yield");
    desk.write("out/mine.csv", "keep");
    desk.call("run plant.csv --out out --format parquet");
    let present = ["predictions.csv", "cleaned.csv", "cleaned.parquet", "mine.csv"];
    assert_eq!(present.map(|name| desk.path("out").join(name).exists()), [false, false, true, true]);
}

#[test]
fn an_ignored_channel_is_left_out_and_a_formula_stays_text() {
    let desk = Desk::new();
    desk.write("odd.csv", plant(0..50, true).replace("north", "=1+1"));
    desk.call("run odd.csv --out out --ignore ea*,flow");
    assert!(desk.read("out/cleaned.csv").starts_with("time,'=1+1,south,yield\n"));
    assert_eq!(desk.summary("out")["channels"][0]["name"], "=1+1");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        desk.command("run plant.csv --out out").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    assert!(desk.path("out/report.html").exists());
}

#[test]
fn a_streamed_file_gives_what_it_gives_when_read_whole() {
    let desk = Desk::new();
    desk.write("exports/long.csv", plant(0..70_000, true));
    desk.call("run exports/long.csv --causal --out streamed");
    desk.call("run exports --causal --out whole");
    for table in ["cleaned", "flags", "fused"] {
        assert!(
            desk.read(&format!("streamed/{table}.csv")) == desk.read(&format!("whole/{table}.csv")),
            "{table}"
        );
    }
    assert!(desk.read("streamed/fused.csv").starts_with("time,north\n"));
    assert_eq!(desk.rows("streamed/fused.csv").len(), 70_000);
    assert_eq!(desk.summary("streamed")["channels"], desk.summary("whole")["channels"]);
}
