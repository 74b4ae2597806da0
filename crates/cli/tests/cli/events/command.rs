use sensemble::events::Recording;

use super::simulated::{RATE, continuous, grid, quake, rounds};
use crate::support::Desk;

fn table(recording: &Recording) -> String {
    let names: Vec<&str> = recording.traces.iter().map(|trace| trace.node.as_str()).collect();
    let row = |at: usize| {
        let cells: String =
            recording.traces.iter().map(|trace| format!(",{:.3}", trace.samples[at])).collect();
        format!("{}{cells}\n", at as f64 / RATE)
    };
    format!("time,{}\n", names.join(","))
        + &(0..recording.traces[0].samples.len()).map(row).collect::<String>()
}

/// Three sources at four stations, learned into `net`. Their labels are `0.0`, `1.0` and `2.0`.
fn desk() -> Desk {
    let desk = Desk::new();
    for (name, seed) in [("known", 1), ("new", 2)] {
        let events = rounds(1, 3, seed, |source, random| quake(&grid(2, 2), source, random));
        events.iter().for_each(|(at, event)| desk.write(&format!("data/{name}{at}.csv"), table(event)));
        let rows: String = (0..3).map(|at| format!("0{at},{name}{at}.csv,{at}.0\n")).collect();
        desk.write(&format!("data/{name}.csv"), format!("event,path,label\n{rows}"));
        desk.write("day.csv", table(&continuous(&events)));
    }
    desk.write("layout.csv", "node,x,y\ns0,0,0\ns1,1,0\ns2,0,1\n");
    let said = desk.call("events learn data/known.csv --layout layout.csv --state net");
    assert!(said.contains("4 nodes and 3 labels") && said.contains("without a place: s3"), "{said}");
    desk
}

/// These columns of each row of `events.csv`.
fn columns(desk: &Desk, wanted: &[usize]) -> Vec<String> {
    let pick =
        |row: &str| wanted.iter().map(|&at| row.split(',').nth(at).unwrap()).collect::<Vec<_>>().join(" ");
    desk.read("out/events.csv").lines().map(pick).collect()
}

#[test]
fn classifying_writes_events_and_leaves_the_state_alone() {
    let desk = desk();
    let state = std::fs::read(desk.path("net")).unwrap();
    desk.call("events classify data/new.csv --state net --out out");
    let first = desk.read("out/events.csv");
    assert!(first.starts_with("event,label,confidence,novel,voters,bytes\n"));
    assert_eq!(columns(&desk, &[0, 1, 3, 4])[1..], ["00 0.0 0 4", "01 1.0 0 4", "02 2.0 0 4"]);
    assert_eq!(std::fs::read(desk.path("net")).unwrap(), state);
    let mut alone = desk.command("events classify data/new.csv --state net --out out");
    assert!(alone.env("RAYON_NUM_THREADS", "1").output().unwrap().status.success());
    assert_eq!(desk.read("out/events.csv"), first);
}

#[test]
fn feedback_is_saved_and_options_come_from_a_file() {
    let desk = desk();
    desk.write("site.toml", "state = 'net'\n[events]\nlayout = 'layout.csv'\nauction = 2\nfeedback = 0.5\n");
    let said = desk.call("events classify data/new.csv --out out --config site.toml");
    assert_eq!(said.matches("fed back").count(), 3, "{said}");
    assert_eq!(columns(&desk, &[1, 4])[1..], ["0.0 2", "1.0 2", "2.0 2"]);
    assert!(
        desk.call("events learn data/new.csv --config site.toml").contains("Skipped 3 events learned before")
    );
}

#[test]
fn found_events_get_their_times() {
    let desk = desk();
    desk.write("days.csv", "event,path\nday,day.csv\n");
    desk.call("events classify days.csv --state net --out out");
    assert_eq!(columns(&desk, &[0, 1])[1..], ["day#1 0.0", "day#2 1.0", "day#3 2.0"]);
    let starts = columns(&desk, &[6]);
    assert!(starts[0] == "start" && (70.0..84.0).contains(&starts[3].parse::<f64>().unwrap()), "{starts:?}");
}

#[test]
fn refusals_name_the_cause_and_change_nothing() {
    let desk = desk();
    desk.write("cut.wav", b"RIFF\xff\0\0\0WAVEfmt ");
    desk.write("cut.csv", "event,path,label\n1,data/new0.csv,a\n2,cut.wav,b\n");
    desk.write("other.csv", "event,path\n1,plant.csv\n");
    desk.refuses("events learn cut.csv --state net", &["cut.wav", "not readable as WAV"]);
    desk.refuses("events learn other.csv --state net", &["`1` has no label"]);
    desk.refuses("events learn data/new.csv --state net --learner gp", &["trusted views, not gp on bands"]);
    desk.refuses("events classify other.csv --state net", &["none of the network's nodes", "`s0`"]);
    desk.refuses("events classify data/new.csv --state none", &["no state file", "events learn"]);
    desk.refuses("events classify data/new.csv --state net --feedback=95", &["feedback must be from 0 to 1"]);
}
