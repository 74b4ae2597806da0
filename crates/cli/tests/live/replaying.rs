//! `replay --mqtt` loses no row, and says what became of them.

use crate::{
    brokers::Mosquitto,
    support::{Desk, Process, Server, eventually, plant},
};

const ROWS: usize = 4000;

fn assert_whole(mut replay: Process, server: &Server) {
    assert!(replay.succeeds() && replay.log().contains("The site has them all"), "{}", replay.log());
    server.await_row(ROWS - 1);
    // `south` and `west` lack 40 readings.
    eventually("every reading", || server.metric("readings_total") as usize == ROWS * 7 - 40);
    assert_eq!(server.metric("readings_late_total"), 0);
}

#[test]
fn what_a_broker_drops_is_sent_again() {
    let desk = Desk::new();
    desk.write("plant.csv", plant(0..ROWS));
    let broker =
        Mosquitto::with(&desk, "allow_anonymous true\nmax_inflight_messages 3\nmax_queued_messages 9");
    let server = desk.serve(&format!("--mqtt {} --topic nothing", broker.url));
    broker.await_retained("sensemble/status online");
    server.process.signal("STOP");
    let replay = desk.start(&format!("sensemble replay plant.csv --mqtt {}", broker.url));
    eventually("the broker to drop some", || broker.process.log().contains("being dropped"));
    server.process.signal("CONT");
    assert_whole(replay, &server);
}

#[test]
fn it_outlives_the_site_and_the_broker() {
    let desk = Desk::new();
    desk.write("plant.csv", plant(0..ROWS));
    let mut broker = Mosquitto::start(&desk);
    let options = format!("--mqtt {} --checkpoint 100ms", broker.url);
    let mut server = desk.serve(&options);
    let replay = desk.start(&format!("sensemble replay plant.csv --mqtt {} --speed 100000", broker.url));
    server.await_row(500);
    server.process.kill();
    // Killed, it forgets the session and all that waited in it.
    broker.process.kill();
    broker.start_again();
    assert_whole(replay, &desk.serve(&options));
}

#[test]
fn it_tells_when_nobody_listened_and_when_rows_came_too_late() {
    let desk = Desk::new();
    desk.write("early.csv", plant(100..200));
    desk.write("later.csv", plant(200..300));
    let broker = Mosquitto::start(&desk);
    let says = |file: &str, words: &str| {
        let mut replay = desk.start(&format!("sensemble replay {file} --mqtt {}", broker.url));
        assert!(replay.succeeds() && replay.log().contains(words), "{}", replay.log());
    };
    says("early.csv", "No site confirmed them");
    let _server = desk.serve(&format!("--mqtt {}", broker.url));
    broker.await_retained("sensemble/status online");
    says("later.csv", "The site has them all");
    says("early.csv", "The site left out 700 readings");
}
