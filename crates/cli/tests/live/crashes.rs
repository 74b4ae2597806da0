//! No acknowledged reading is lost, and none with a stamp is learned twice.

use std::{io::Write, ops::Range, thread::sleep, time::Duration};

use sensemble::{Pipeline, io::state, learn::Random};

use crate::{
    brokers::Mosquitto,
    outputs::{assert_same, of_mqtt, of_run},
    support::{CHANNELS, Desk, START, Server, eventually, plant, readings},
};

const ROWS: usize = 1500;
/// The readings that `south` lacks.
const MISSING: usize = 10;
const LEARNING: &str = "--target yield --label-delay 5";

/// A SenML message for each row.
fn messages(rows: Range<usize>) -> String {
    let message = |(row, values): (usize, &[f64; 7])| {
        let present = CHANNELS.iter().zip(values).filter(|(_, value)| !value.is_nan());
        let records = present
            .map(|(name, value)| serde_json::json!({"bn": name, "t": START + 60 * row as i64, "v": value}));
        serde_json::Value::from_iter(records).to_string() + "\n"
    };
    readings(rows.end).iter().enumerate().skip(rows.start).map(message).collect()
}

/// A state that has learned the first rows from a file, and the results of one run over all of them.
fn prepare() -> Desk {
    let desk = Desk::new();
    for (name, rows) in [("all", 0..ROWS + 100), ("first", 0..100), ("last", ROWS..ROWS + 100)] {
        desk.write(&format!("{name}.csv"), plant(rows));
    }
    desk.call(&format!("sensemble run all.csv --causal --out all {LEARNING}"));
    desk.call(&format!("sensemble run first.csv --causal --out first {LEARNING} --state model"));
    desk
}

fn assert_opens(desk: &Desk) {
    state::decode::<Pipeline>(&std::fs::read(desk.path("model")).unwrap()[..], Pipeline::KIND).unwrap();
}

/// Checks that each reading was taken once, and that the model is bit for bit that of an unbroken run.
fn assert_learned_once(desk: &Desk, broker: &Mosquitto, mut server: Server) {
    broker.publish("-t sensemble/replay/end", "{}");
    server.await_row(ROWS - 1);
    eventually("the count", || server.metric("readings_total") as usize == (ROWS - 100) * 7 - MISSING);
    server.process.stop();
    desk.call("sensemble run last.csv --causal --out last --state model");
    let (all, last) = (of_run(desk, "all"), of_run(desk, "last"));
    assert!(last.len() > 1500 && last.is_subset(&all), "{:?}", last.difference(&all).next());
}

#[test]
fn killed_at_random_moments_it_learns_and_publishes_as_if_unbroken() {
    let desk = prepare();
    let broker = Mosquitto::start(&desk);
    let listener = broker.listen("sensemble/#");
    let options = format!("--mqtt {} --state model --checkpoint 40ms", broker.url);
    let mut server = desk.serve(&options);
    let mut sensor = broker.publisher("-q 1 -t plant");
    let mut input = sensor.child.stdin.take().unwrap();
    let feeder = std::thread::spawn(move || {
        for line in messages(100..ROWS).split_inclusive('\n') {
            input.write_all(line.as_bytes()).unwrap();
            sleep(Duration::from_millis(2));
        }
    });
    let (mut random, mut kills) = (Random::new(1), 0);
    while !feeder.is_finished() || kills < 25 {
        sleep(Duration::from_millis(random.below(160) as u64));
        assert!(!server.process.has_ended(), "{}", server.process.log());
        server.process.kill();
        assert_opens(&desk);
        (server, kills) = (desk.serve_under("", &options), kills + 1);
    }
    assert!(sensor.succeeds());
    assert_learned_once(&desk, &broker, server);
    broker.publish("-t sensemble/done", "1");
    eventually("the outputs", || listener.log().contains("sensemble/done"));
    let mut pieces = of_mqtt(&listener.log());
    pieces.extend(["first", "last"].into_iter().flat_map(|out| of_run(&desk, out)));
    assert_same(&pieces, &of_run(&desk, "all"));
}

#[test]
fn it_outlives_its_broker_with_messages_in_flight() {
    let desk = prepare();
    let mut broker = Mosquitto::start(&desk);
    let server = desk.serve(&format!("--mqtt {} --state model", broker.url));
    broker.publish_lines("-q 1 -t plant", &messages(100..500));
    server.process.signal("STOP");
    broker.publish_lines("-q 1 -t plant", &messages(500..900));
    broker.process.stop();
    server.process.signal("CONT");
    server.await_health(503);
    broker.start_again();
    server.await_row(895);

    // This time the broker forgets the session, and the sensor sends some rows again.
    broker.process.kill();
    server.await_health(503);
    std::fs::remove_file(desk.path("mosquitto.db")).unwrap();
    broker.start_again();
    server.await_health(200);
    broker.publish_lines("-q 1 -t plant", &messages(880..ROWS));
    assert_learned_once(&desk, &broker, server);
}

/// A limit on the size of files, past which a write fails as on a full disk.
pub const FULL_DISK: &str = "env --ignore-signal=XFSZ prlimit --fsize=20000:unlimited";

#[test]
fn on_a_full_disk_it_acknowledges_nothing_until_there_is_room() {
    let desk = prepare();
    let broker = Mosquitto::start(&desk);
    let options = format!("--mqtt {} --state model", broker.url);
    let mut server = desk.serve_under(FULL_DISK, &options);
    server.await_health(200);
    broker.publish_lines("-q 1 -t plant", &messages(100..ROWS));
    server.await_health(503);
    assert!(server.json("/api/sites")["troubles"][0].as_str().unwrap().contains("model.journal"));
    server.process.kill();
    assert_opens(&desk);

    let mut server = desk.serve_under(FULL_DISK, &options);
    eventually("the disk to be full again", || server.process.log().contains("Nothing is acknowledged"));
    server.process.signal("TERM");
    assert!(!server.process.succeeds());
    assert_opens(&desk);

    let server = desk.serve_under(FULL_DISK, &options);
    eventually("the disk to be full once more", || server.process.log().contains("Nothing is acknowledged"));
    desk.call(&format!("prlimit --pid {} --fsize=unlimited", server.process.child.id()));
    server.await_health(200);
    assert_learned_once(&desk, &broker, server);
}

#[test]
fn bare_numbers_are_taken_at_least_once_even_before_the_step_is_known() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    let options = format!("--mqtt {}", broker.url);
    let mut server = desk.serve(&options);
    for round in 1..=4 {
        broker.publish_lines("-q 1 -t tank", &"1.5\n".repeat(200));
        server.process.kill();
        server = desk.serve(&options);
        eventually("every number", || server.metric("readings_total") >= 200 * round);
    }
}
