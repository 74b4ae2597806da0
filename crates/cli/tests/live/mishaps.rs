//! What JetStream does to its clients, by design or by accident, changes no result.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
};

use futures_util::future::join_all;
use sensemble_live::nats::{append_after, async_nats::jetstream::message::PublishMessage};
use serde_json::Value;

use crate::{
    brokers::Nats,
    jetstream::{outputs, with_jetstream},
    outputs::{assert_same, of_run},
    support::{Desk, START, eventually, plant},
};

const PART: usize = 300;

/// Replays the plant's next rows, has a worker learn them and stop, and gives what that logged and how many steps it made.
fn serve_part(desk: &Desk, nats: &Nats, part: usize) -> (String, usize) {
    desk.write("part.csv", plant(PART * part..PART * (part + 1)));
    desk.call(&format!("sensemble replay part.csv --nats {}", nats.url));
    let mut worker = desk.serve(&format!("--nats {} --lease 2s --target yield", nats.url));
    worker.await_row(PART * (part + 1) - 1);
    let steps = worker.metric("steps_total");
    worker.process.stop();
    (worker.process.log(), steps as usize)
}

fn assert_undisturbed(desk: &Desk, nats: &Nats, parts: usize) {
    desk.write("all.csv", plant(0..PART * parts));
    desk.call("sensemble run all.csv --causal --out all --target yield");
    assert_same(&outputs(nats, "default", PART * parts), &of_run(desk, "all"));
}

#[test]
fn old_checkpoints_go_and_the_latest_outlasts_a_restart_of_the_whole_cluster() {
    let desk = Desk::new();
    let mut nats = Nats::start(&desk, 3, "");
    (0..3).for_each(|part| drop(serve_part(&desk, &nats, part)));
    nats.restart(&desk);
    assert_eq!(serve_part(&desk, &nats, 3).1, PART);
    assert_undisturbed(&desk, &nats, 4);
    let (state, lease) = with_jetstream(&nats, async |context| {
        let lease = context.get_key_value("sensemble").await?.get("default").await?.unwrap_or_default();
        let states = context.get_stream("SENSEMBLE_STATE").await?;
        Ok((states.cached_info().state.clone(), serde_json::from_slice::<Value>(&lease)?))
    });
    let kept =
        lease["checkpoints"].as_array().unwrap().iter().flat_map(|kept| kept["pieces"].as_array().unwrap());
    assert!(
        state.messages == kept.count() as u64 && state.messages < state.last_sequence,
        "{state:?} {lease}"
    );
}

fn lose_checkpoint(nats: &Nats) {
    with_jetstream(nats, async |context| {
        let states = context.get_stream("SENSEMBLE_STATE").await?;
        Ok(states.delete_message(states.cached_info().state.last_sequence).await?)
    });
}

#[test]
fn a_lost_checkpoint_is_made_again_as_long_as_its_input_is_there() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 1, "");
    (0..2).for_each(|part| drop(serve_part(&desk, &nats, part)));
    lose_checkpoint(&nats);
    let (log, steps) = serve_part(&desk, &nats, 2);
    assert!(log.contains("lost a checkpoint") && steps == 2 * PART, "{steps} steps: {log}");
    assert_undisturbed(&desk, &nats, 3);

    lose_checkpoint(&nats);
    with_jetstream(&nats, async |context| Ok(context.get_stream("SENSEMBLE_IN").await?.purge().await?));
    let worker = desk.serve_under("", &format!("--nats {} --site default", nats.url));
    eventually("the refusal", || worker.process.log().contains("and the input that made it"));
}

#[test]
fn messages_are_not_skipped_for_taking_the_places_of_lost_ones() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 1, "");
    serve_part(&desk, &nats, 0);
    with_jetstream(&nats, async |context| Ok(context.delete_stream("SENSEMBLE_IN").await?));
    serve_part(&desk, &nats, 1);
    assert_undisturbed(&desk, &nats, 2);
}

#[test]
fn of_writers_that_come_together_a_cluster_stores_one() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 3, "");
    let _maker_of_streams = desk.serve(&format!("--nats {}", nats.url));
    let stored = with_jetstream(&nats, async |context| {
        let last = context.publish("sensemble.out.race", "".into()).await?.await?.sequence;
        let write =
            |_| append_after(context.clone(), "sensemble.out.race".into(), last, PublishMessage::build());
        Ok(join_all((0..20).map(write)).await.into_iter().flatten().count())
    });
    assert_eq!(stored, 1);
}

#[test]
fn subjects_and_headers_in_latin_1_stop_nothing_and_stray_subjects_are_named() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 1, "");
    let worker = desk.serve(&format!("--nats {} --step 1min", nats.url));
    let mut sent =
        b"CONNECT {\"verbose\":false,\"headers\":true}\r\nPUB sensemble.in.shed 1\r\n7\r\n".to_vec();
    for row in 0..12 {
        let topic: &[u8] = if row % 4 == 1 { b"k\xfcche" } else { b"tank" };
        let headers: &[u8] = if row == 6 { b"NATS/1.0\r\nUnit: \xb0C\r\n\r\n" } else { b"NATS/1.0\r\n\r\n" };
        let payload = format!(r#"{{"ts":{},"level":{row}}}"#, START + 60 * row);
        let sizes = format!(" {} {}\r\n", headers.len(), headers.len() + payload.len());
        sent.extend(
            [b"HPUB sensemble.in.shed.", topic, sizes.as_bytes(), headers, payload.as_bytes(), b"\r\n"]
                .concat(),
        );
    }
    let mut socket = TcpStream::connect(("127.0.0.1", nats.ports[0])).unwrap();
    socket.write_all(&[&sent[..], b"PING\r\n"].concat()).unwrap();
    assert!(BufReader::new(socket).lines().any(|line| line.unwrap() == "PONG"));
    eventually("every message", || worker.metric("messages_total") == 12);
    assert!(worker.process.log().contains("No worker reads 'sensemble.in.shed'"));
}
