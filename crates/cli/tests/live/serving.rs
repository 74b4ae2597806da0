//! `serve --mqtt`, undisturbed.

use sensemble::io::read::Notation;
use serde_json::{Value, json};

use crate::{
    brokers::Mosquitto,
    outputs::{assert_same, of_mqtt, of_run},
    support::{Desk, Process, START, eventually, plant},
};

fn await_offline(listener: &Process) {
    eventually("the last word", || listener.log().contains("sensemble/status offline"));
}

/// The payloads on `topic` so far.
fn heard(listener: &Process, topic: &str) -> Vec<Value> {
    let log = listener.log();
    log.lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix(topic)?.strip_prefix(' ')?).ok())
        .collect()
}

#[test]
fn a_replayed_file_gives_what_a_causal_run_does() {
    for (learning, text) in
        [("--target yield --label-delay 5", ""), ("--target grade --inputs *th,flow", "--classes grade")]
    {
        let desk = Desk::new();
        desk.write("plant.csv", plant(0..900));
        desk.call(&format!("sensemble run plant.csv --causal --out run {learning}"));
        let broker = Mosquitto::start(&desk);
        let listener = broker.listen("sensemble/#");
        let mut server = desk.serve(&format!("--mqtt {} {learning}", broker.url));
        desk.call(&format!("sensemble replay plant.csv --mqtt {} {text}", broker.url));
        server.await_row(899);
        server.process.stop();
        await_offline(&listener);
        assert_same(&of_mqtt(&listener.log()), &of_run(&desk, "run"));
        let found = heard(&listener, "sensemble/episodes");
        assert!(found.iter().any(|fault| fault["channel"] == "east" && fault["end"].is_null()), "{found:?}");
    }
}

#[test]
fn one_state_passes_from_a_run_to_a_server_and_back() {
    let desk = Desk::new();
    for (name, rows) in [("all", 0..1000), ("first", 0..300), ("second", 250..700), ("third", 700..1000)] {
        desk.write(&format!("{name}.csv"), plant(rows));
    }
    desk.call("sensemble run all.csv --causal --out all --target yield --label-delay 5");
    desk.call("sensemble run first.csv --causal --out first --target yield --label-delay 5 --state model");
    let broker = Mosquitto::start(&desk);
    desk.refuses(
        &format!("sensemble serve --mqtt {} --state model --listen 0 --step 1h", broker.url),
        "1min",
    );
    let listener = broker.listen("sensemble/#");
    let mut server = desk.serve(&format!("--mqtt {} --state model", broker.url));
    desk.refuses("sensemble run third.csv --state model", "in use");
    desk.call(&format!("sensemble replay second.csv --mqtt {} --speed 100000", broker.url));
    server.await_row(699);
    server.process.stop();
    await_offline(&listener);
    desk.call("sensemble run third.csv --causal --out third --state model");
    let mut pieces = of_mqtt(&listener.log());
    pieces.extend(["first", "third"].into_iter().flat_map(|out| of_run(&desk, out)));
    assert_same(&pieces, &of_run(&desk, "all"));
}

#[test]
fn classes_that_a_server_met_first_keep_their_meaning_in_a_later_run() {
    let desk = Desk::new();
    let relabelled = |rows| plant(rows).replace("poor", "bad");
    desk.write("first.csv", plant(0..300));
    desk.write("second.csv", relabelled(300..600));
    // Its very first label is new, and so would take the number that the server gave to `bad`.
    let mut third = relabelled(600..900);
    third.insert(third.match_indices('\n').nth(1).unwrap().0, '!');
    desk.write("third.csv", third);
    desk.call("sensemble run first.csv --causal --out first --target grade --state served");
    std::fs::copy(desk.path("served"), desk.path("ran")).unwrap();
    desk.call("sensemble run second.csv --causal --out second --state ran");
    let broker = Mosquitto::start(&desk);
    let mut server = desk.serve(&format!("--mqtt {} --state served", broker.url));
    desk.call(&format!("sensemble replay second.csv --mqtt {} --classes grade", broker.url));
    server.await_row(599);
    server.process.stop();
    let [served, ran] = ["served", "ran"].map(|state| {
        desk.call(&format!("sensemble run third.csv --causal --out out --state {state}"));
        desk.read("out/predictions.csv")
    });
    assert!(served == ran && ran.contains(",bad,"));
}

#[test]
fn bare_numbers_are_timed_by_arrival_and_announced_to_home_assistant() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    broker.publish("-r -t shed/old", "3");
    let listener = broker.listen("#");
    let mut server =
        desk.serve(&format!("--mqtt {} --step 1s --lateness 0s --home-assistant --topic shed/#", broker.url));
    broker.publish("-t house/other", "1");
    broker.publish("-t shed/level_mm/state", "21.5");
    let topic = "sensemble/channels/shed/level_mm";
    eventually("a step to close by the clock", || !heard(&listener, topic).is_empty());
    assert_eq!(heard(&listener, topic)[0]["value"], 21.5);
    assert_eq!((server.metric("channels"), server.metric("messages_retained_total")), (1, 1));

    let log = listener.log();
    let config_topic = log.split(['\n', ' ']).find(|word| word.starts_with("homeassistant/sensor/")).unwrap();
    let config = &heard(&listener, config_topic)[0];
    let id = config["unique_id"].as_str().unwrap();
    assert!(id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    assert_eq!(config_topic, format!("homeassistant/sensor/{id}/config"));
    let fields =
        ["state_topic", "availability_topic", "state_class", "unit_of_measurement", "value_template"];
    let expected = [topic, "sensemble/status", "measurement", "mm", "{{ value_json.value }}"];
    assert_eq!(fields.map(|field| config[field].as_str().unwrap()), expected);
    broker.publish("-t homeassistant/status", "online");
    eventually("a second announcement", || heard(&listener, config_topic).len() == 2);

    server.process.kill();
    await_offline(&listener);
    let latecomer = broker.listen("homeassistant/#");
    eventually("the retained announcement", || heard(&latecomer, config_topic).len() == 1);
}

#[test]
fn a_label_from_its_topic_meets_the_prediction_of_its_step() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    let server =
        desk.serve(&format!("--mqtt {} --step 1min --target lab#1 --site mill --topic mill", broker.url));
    let rows = |rows: std::ops::Range<i64>| {
        String::from_iter(rows.map(|row| format!("{}\n", json!({"ts": START + 60 * row, "x": row}))))
    };
    broker.publish_lines("-q 1 -t mill", &rows(0..10));
    broker
        .publish("-t sensemble/mill/labels/lab%231", json!({"time": START + 120, "value": 42.5}).to_string());
    broker.publish_lines("-q 1 -t mill", &rows(10..14));
    server.await_row(11);
    assert_eq!(server.json("/api/sites/mill")["latest"]["predictions"][0]["prediction"], 42.5);
    assert_eq!(server.json("/api/sites/mill/channels/mill.x")[3]["reading"], 3.0);
}

#[test]
fn a_dry_run_publishes_nothing() {
    let desk = Desk::new();
    desk.write("plant.csv", plant(0..50));
    let broker = Mosquitto::start(&desk);
    let listener = broker.listen("#");
    for is_killed in [true, false] {
        let mut server = desk.serve(&format!("--mqtt {} --dry-run --home-assistant", broker.url));
        desk.call(&format!("sensemble replay plant.csv --mqtt {}", broker.url));
        server.await_row(49);
        if is_killed {
            server.process.kill()
        } else {
            server.process.stop()
        }
        desk.write("plant.csv", plant(0..60));
    }
    broker.publish("-t done", "1");
    eventually("the end", || listener.log().contains("done 1"));
    let log = listener.log();
    let ours = log
        .lines()
        .find(|line| !["$ready", "sensemble/replay/", "done"].iter().any(|start| line.starts_with(start)));
    assert_eq!(ours, None);
}

#[test]
fn a_state_of_local_times_is_served_in_utc_unless_it_ends_in_the_future() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    for (name, hours) in [("past", -2), ("ahead", 2)] {
        let end = sensemble_live::runtime::now() / 1_000_000 + 3600 * hours;
        let row = |row: i64| format!("{},{row}\n", Notation::Local.text((end - 20 + row) * 1_000_000));
        desk.write("tank.csv", format!("time,tank\n{}", String::from_iter((0..20).map(row))));
        desk.call(&format!("sensemble run tank.csv --state {name}"));
    }
    desk.refuses(&format!("sensemble serve --mqtt {} --listen 0 --state ahead", broker.url), "--time-zone");
    let listener = broker.listen("sensemble/step");
    let _server = desk.serve(&format!("--mqtt {} --state past --lateness 0s", broker.url));
    broker.publish("-t tank", "1");
    eventually("a step", || !heard(&listener, "sensemble/step").is_empty());
    assert!(heard(&listener, "sensemble/step")[0]["time"].as_str().unwrap().ends_with('Z'));
}
