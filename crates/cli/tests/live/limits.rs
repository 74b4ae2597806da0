//! Floods and junk meet stated limits, and stop nothing.

use std::io::Write;

use sensemble_live::limits;

use crate::{
    brokers::Mosquitto,
    crashes::FULL_DISK,
    support::{Desk, START, eventually},
};

#[test]
fn oversized_and_malformed_payloads_are_counted_and_acknowledged() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    let options = format!("--mqtt {}", broker.url);
    let mut server = desk.serve(&options);
    let before = server.peak_memory();
    for size in [limits::PAYLOAD + 1, 100 << 20] {
        broker.publish("-t camera", vec![b'7'; size]);
    }
    broker.publish(&format!("-t {}", "long".repeat(100)), "1");
    for junk in [&b"{\"a\":"[..], b"\xff\xfe\x00", b"a=b=c", &[b'['; 100_000]] {
        broker.publish("-t junk", junk);
    }
    broker.publish("-t tank", "1.5");
    eventually("the sound reading", || server.metric("readings_total") == 1);
    assert_eq!(
        ["oversized", "malformed"].map(|counter| server.metric(&format!("messages_{counter}_total"))),
        [3, 4]
    );
    assert!(server.peak_memory() < before + 50);
    server.process.stop();

    let server = desk.serve(&options);
    broker.publish("-t tank", "2.5");
    eventually("the next reading", || server.metric("readings_total") == 2);
    assert_eq!(server.metric("messages_oversized_total"), 0);
}

#[test]
fn endless_new_names_leave_room_for_a_real_sensor() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    let server = desk.serve(&format!("--mqtt {} --step 1min", broker.url));
    let mut client = std::net::TcpStream::connect(("127.0.0.1", broker.port)).unwrap();
    client.write_all(b"\x10\x0d\x00\x04MQTT\x04\x02\x00\x3c\x00\x01x").unwrap();
    let packets = (0..100_000).flat_map(|topic| format!("\x30\x0b\x00\x08t/{topic:06}1").into_bytes());
    client.write_all(&Vec::from_iter(packets)).unwrap();
    eventually("the flood", || server.metric("readings_refused_total") == 99_000);
    broker.publish_lines("-q 1 -t tank", "1\n2\n3\n4\n");
    eventually("the sensor", || server.metric("channels") == 1001 && server.metric("readings_total") == 1002);
    assert!(server.process.log().lines().count() < 20);
}

#[test]
fn under_overload_memory_is_flat_and_what_is_shed_is_counted() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    // A keeper that waits for its disk takes nothing, which is an overload on any machine.
    let server = desk.serve_under(FULL_DISK, &format!("--mqtt {}", broker.url));
    server.await_health(200);
    let mut sent = 0;
    let mut flood = |messages: i64| {
        let padding = "x".repeat(4000);
        let line = |at| format!("{{\"ts\":{},\"level\":1,\"note\":\"{padding}\"}}\n", START + at);
        broker.publish_lines("-q 0 -t tank", &String::from_iter((sent..sent + messages).map(line)));
        sent += messages;
        sent
    };
    flood(10);
    server.await_health(503);
    flood(10_000);
    eventually("shedding", || server.metric("messages_shed_total") > 5000);
    let full = server.peak_memory();
    let sent = flood(30_000);
    eventually("more shedding", || server.metric("messages_shed_total") > 35_000);
    assert!(server.peak_memory() < full + 15, "{full} MB grew to {} MB", server.peak_memory());
    desk.call(&format!("prlimit --pid {} --fsize=unlimited", server.process.child.id()));
    eventually("the account", || {
        server.metric("messages_total") + server.metric("messages_shed_total") == sent
    });
}
