//! Three NATS servers and three workers give the results of `run`, whatever happens to one of them.

use sensemble_live::nats::async_nats::jetstream;
use serde_json::json;

use crate::{
    brokers::Nats,
    jetstream::{outputs, with_jetstream, written},
    outputs::{assert_same, of_run},
    support::{Desk, START, Server, eventually, plant},
};

const SITES: [&str; 3] = ["mill", "dam", "roof"];
const LEARNING: &str = "--target yield --label-delay 5";

fn holds(worker: &Server) -> usize {
    worker.json("/api/sites")["sites"].as_array().map_or(0, Vec::len)
}

/// Replays the plant to three sites, and calls `disturb` once each worker is well into one of them.
fn disturbed(disturb: impl FnOnce(&mut Nats, &mut Vec<Server>)) {
    const ROWS: usize = 1200;
    let desk = Desk::new();
    desk.write("plant.csv", plant(0..ROWS));
    desk.write("first.csv", plant(0..200));
    desk.call(&format!("sensemble run plant.csv --causal --out run {LEARNING}"));
    let mut nats = Nats::start(&desk, 3, "");
    let options = format!("--nats {} --lease 2s --checkpoint 700ms {LEARNING}", nats.url);
    let mut workers = Vec::from_iter(SITES.map(|_| desk.serve_under("", &options)));
    workers.iter().for_each(|worker| worker.await_health(200));
    for site in SITES {
        desk.call(&format!("sensemble replay first.csv --nats {} --site {site}", nats.url));
    }
    eventually("a site for each", || workers.iter().all(|worker| holds(worker) == 1));
    // The first rows come again, and are not learned again.
    let replays = SITES.map(|site| {
        desk.start(&format!("sensemble replay plant.csv --nats {} --site {site} --speed 18000", nats.url))
    });
    workers.iter().for_each(|worker| worker.await_row(450));
    disturb(&mut nats, &mut workers);
    replays.into_iter().for_each(|mut replay| assert!(replay.succeeds()));
    for site in SITES {
        assert_same(&outputs(&nats, site, ROWS), &of_run(&desk, "run"));
    }
}

#[test]
fn a_killed_worker_changes_no_result() {
    disturbed(|_, workers| {
        workers.pop();
        eventually("the takeover", || workers.iter().map(holds).sum::<usize>() == 3);
    });
}

#[test]
fn a_worker_paused_past_its_lease_changes_no_result() {
    disturbed(|_, workers| {
        workers[0].process.signal("STOP");
        eventually("the takeover", || workers[1..].iter().map(holds).sum::<usize>() == 3);
        workers[0].process.signal("CONT");
        eventually("it to notice", || workers[0].process.log().contains("Left the site"));
        eventually("its share again", || workers.iter().all(|worker| holds(worker) == 1));
    });
}

#[test]
fn a_killed_server_changes_no_result() {
    disturbed(|nats, _| {
        let leader = with_jetstream(nats, async |context| {
            let cluster = context.get_stream("SENSEMBLE_OUT").await?.cached_info().cluster.clone();
            Ok(cluster.and_then(|cluster| cluster.leader).ok_or("no leader")?)
        });
        nats.servers[leader[1..].parse::<usize>().unwrap()].kill();
    });
}

#[test]
fn the_server_refuses_a_worker_that_has_been_shut_out() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 1, "");
    // With so long a lease, nothing but the server can tell the worker.
    let worker = desk.serve(&format!("--nats {} --lease 1min --site mill --step 1min", nats.url));
    eventually("the claim", || written(&nats, "mill").len() == 1);
    with_jetstream(&nats, async |context| {
        let claim = jetstream::message::PublishMessage::build().header("Sensemble-Worker", "successor");
        context.send_publish("sensemble.out.mill", claim).await?.await?;
        let terms = json!({"worker": "successor", "seconds": 3600}).to_string();
        context.get_key_value("sensemble").await?.put("mill", terms.into()).await?;
        for row in 0..5 {
            context
                .publish(
                    "sensemble.in.mill.tank",
                    json!({"ts": START + 60 * row, "level": row}).to_string().into(),
                )
                .await?
                .await?;
        }
        Ok(())
    });
    eventually("the refusal", || worker.process.log().contains("Left the site mill: wrong last sequence"));
    assert_eq!(written(&nats, "mill").last().unwrap(), &("successor".into(), Vec::new()));
}

#[test]
fn a_site_starts_from_a_run_and_passes_to_the_next_worker_on_a_clean_stop() {
    let desk = Desk::new();
    for (name, rows) in [("all", 0..900), ("first", 0..300), ("second", 300..600), ("third", 600..900)] {
        desk.write(&format!("{name}.csv"), plant(rows));
    }
    desk.call(&format!("sensemble run all.csv --causal --out all {LEARNING}"));
    desk.call(&format!("sensemble run first.csv --causal --out first {LEARNING} --state model"));
    let nats = Nats::start(&desk, 1, "");
    for (file, options, last) in [("second", "--state model", 599), ("third", "", 899)] {
        desk.call(&format!("sensemble replay {file}.csv --nats {} --site mill", nats.url));
        let mut worker = desk.serve(&format!("--nats {} --lease 1h --site mill {options}", nats.url));
        worker.await_row(last);
        assert_eq!(worker.metric("steps_total"), 300);
        worker.process.stop();
    }
    let mut pieces = outputs(&nats, "mill", 600);
    pieces.extend(of_run(&desk, "first"));
    assert_same(&pieces, &of_run(&desk, "all"));
}

#[test]
fn a_step_larger_than_a_message_is_written_in_parts() {
    let desk = Desk::new();
    let names = Vec::from_iter((0..3000).map(|channel| format!("{}{channel}", "s".repeat(250))));
    let row =
        |minute: i64| format!("{}{}\n", START + 60 * minute, format!(",{minute}.5").repeat(names.len()));
    desk.write("wide.csv", format!("time,{}\n{}", names.join(","), String::from_iter((0..3).map(row))));
    desk.write("small.conf", "max_payload: 256KB");
    let nats = Nats::start(&desk, 1, "-c small.conf");
    desk.call(&format!("sensemble replay wide.csv --nats {}", nats.url));
    let mut worker = desk.serve(&format!("--nats {} --memory 1GB", nats.url));
    eventually("every record", || {
        let parts = written(&nats, "default").into_iter().flat_map(|(_, parts)| parts);
        parts.filter_map(|part| Some(part["channels"].as_array()?.len())).sum::<usize>() == 3 * names.len()
    });
    worker.process.stop();
    assert!(worker.process.log().contains("Gave back"), "the checkpoint was not stored");
}

#[test]
fn bare_numbers_close_their_steps_by_ticks_in_the_log() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, 1, "");
    let _worker = desk.serve(&format!("--nats {} --step 1s --lateness 0s", nats.url));
    with_jetstream(&nats, async |context| {
        Ok(context.publish("sensemble.in.shed.tank.level", "1.5".into()).await?.await?)
    });
    let lines = outputs(&nats, "shed", 1);
    assert!(
        lines.iter().any(|line| line.starts_with("cleaned") && line.ends_with("tank/level,1.5")),
        "{lines:?}"
    );
}
