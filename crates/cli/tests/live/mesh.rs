//! Mesh nodes as processes, each with its own recordings.

use sensemble::learn::Random;

use crate::{
    brokers::Nats,
    support::{Desk, Process, eventually},
};

const NODES: usize = 6;

/// A knock near one of three places, as each of a row of gauges records it.
fn knock(place: usize, random: &mut Random) -> Vec<Vec<f64>> {
    let at = 2.0 * place as f64 + 0.5 + 0.4 * random.normal();
    let gauge = |node: usize| {
        let distance = (node as f64 - at).abs();
        let sample = |row: usize| {
            let since = row as f64 - 100.0 - 15.0 * distance;
            let ring = if since > 0.0 { (0.7 * since).sin() * (-since / 50.0).exp() } else { 0.0 };
            30.0 * ring / (1.0 + distance) + random.normal()
        };
        (0..400).map(sample).collect()
    };
    (0..NODES).map(gauge).collect()
}

/// Writes a catalog and a file for each event, with the columns of `nodes` alone.
fn record(desk: &Desk, name: &str, events: &[Vec<Vec<f64>>], nodes: &[usize]) {
    let mut catalog = String::from("event,path,label\n");
    for (event, gauges) in events.iter().enumerate() {
        let line = |cell: &dyn Fn(usize) -> String| {
            nodes.iter().map(|&node| cell(node)).collect::<Vec<_>>().join(",") + "\n"
        };
        let rows: String = (0..400).map(|row| line(&|node| format!("{:.2}", gauges[node][row]))).collect();
        desk.write(&format!("{name}-{event}.csv"), line(&|node| format!("g{node}")) + &rows);
        catalog += &format!("e{event},{name}-{event}.csv,place {}\n", event % 3);
    }
    desk.write(&format!("{name}.csv"), catalog);
}

/// A taught network, a server, and a process for each node. `all.csv` has every node's data for the same events.
fn mesh() -> (Desk, Nats, Vec<Process>) {
    let (desk, mut random, all) = (Desk::new(), Random::new(5), Vec::from_iter(0..NODES));
    let [taught, unknown] =
        [18, 12].map(|count| Vec::from_iter((0..count).map(|event| knock(event % 3, &mut random))));
    record(&desk, "taught", &taught, &all);
    record(&desk, "all", &unknown, &all);
    desk.write("layout.csv", "node,x,y\ng0,0,0\ng1,0,1\ng2,1,0\ng3,1,1\ng4,2,0\ng5,2,1\n");
    desk.call("sensemble events learn taught.csv --layout layout.csv --state net");

    let nats = Nats::start(&desk, 1, "");
    let start = |node: usize| {
        record(&desk, &format!("own{node}"), &unknown, &[node]);
        desk.start(&format!(
            "sensemble events node own{node}.csv --node g{node} --state net --nats {}",
            nats.url
        ))
    };
    let nodes: Vec<Process> = (0..NODES).map(start).collect();
    eventually("the nodes", || nodes.iter().all(|node| node.log().contains("is listening")));
    (desk, nats, nodes)
}

/// These columns of `event,label,confidence,novel,voters,bytes`.
fn results(desk: &Desk, out: &str, columns: &[usize]) -> Vec<Vec<String>> {
    let cells =
        |line: &str| columns.iter().map(|&column| line.split(',').nth(column).unwrap().into()).collect();
    desk.read(&format!("{out}/events.csv")).lines().skip(1).map(cells).collect()
}

#[test]
fn nodes_on_nats_elect_the_same_labels_as_the_simulator() {
    let (desk, nats, mut nodes) = mesh();
    let elect = |options: &str| {
        desk.start(&format!("sensemble events elect --state net --nats {} {options}", nats.url))
    };
    // Two interfaces at once, each with its own session.
    let ways = [("vote", ""), ("auction", "--auction")];
    let interfaces = ways.map(|(out, way)| elect(&format!("--out {out} {way}")));
    for (mut interface, (out, way)) in interfaces.into_iter().zip(ways) {
        desk.call(&format!("sensemble events classify all.csv --state net --out simulated {way}"));
        assert!(interface.succeeds());
        assert_eq!(results(&desk, out, &[0, 1, 3, 4]), results(&desk, "simulated", &[0, 1, 3, 4]));
    }
    let labels = results(&desk, "vote", &[1]);
    assert!((0..12).filter(|&event| labels[event] == [format!("place {}", event % 3)]).count() >= 10);

    // The head of the cluster and of the region.
    nodes[2].kill();
    let mut interface = elect("e0 e1 --out fewer --hop 20");
    assert!(interface.succeeds() && interface.log().contains("did not answer: g2"));
    assert_eq!(results(&desk, "fewer", &[1, 4]), [["place 0", "5"], ["place 1", "5"]]);
    nodes[0].stop();
}

#[test]
fn mistakes_are_named() {
    let (desk, nats, _nodes) = mesh();
    let common = format!("--state net --nats {}", nats.url);
    desk.refuses(&format!("sensemble events node all.csv --node g9 {common}"), "no node `g9`");
    desk.refuses(&format!("sensemble events elect e99 {common}"), "no node has the event `e99`");
    desk.write("own3-0.csv", [0; 40]);
    desk.refuses(&format!("sensemble events elect e0 --hop 10 {common}"), "the node `g3`: ");
    // The file changes, so it is no longer the one that the nodes have.
    desk.call("sensemble events learn all.csv --state net");
    desk.refuses(&format!("sensemble events elect {common}"), "a copy of the same state file");
}
