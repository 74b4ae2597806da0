//! `simulate`, and the papers' experiments that are built on it.

use serde_json::Value;

use crate::support::Desk;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn simulate(desk: &Desk, scenario: &str) -> Value {
    desk.call(&format!("simulate {scenario} --out out"));
    desk.summary("out")
}

#[test]
fn an_example_can_be_printed_changed_and_repeated() {
    let desk = Desk::new();
    desk.write("mine.toml", desk.call("simulate plate --print"));
    let summary = simulate(&desk, "plate");
    let (figures, events) = (&summary["figures"], desk.read("out/events.csv"));
    assert!(number(&figures["accuracy"]) > 0.97 && number(&figures["lone_sensors"]) > 50.0);
    assert!(number(&figures["replacements"]) > 0.0 && number(&figures["deliveries"]) > 0.0);
    assert_eq!((number(&figures["left_behind"]), events.lines().count()), (0.0, 101));
    assert!(desk.read("out/trace.acl").lines().all(|line| line.starts_with('(') && line.ends_with(')')));

    assert_eq!((simulate(&desk, "mine.toml"), desk.read("out/events.csv")), (summary, events.clone()));
    simulate(&desk, "mine.toml --seed 1");
    assert_ne!(desk.read("out/events.csv"), events);
}

#[test]
fn accuracy_holds_with_a_fifth_of_messages_and_of_nodes_lost() {
    let summary = simulate(&Desk::new(), "storm");
    let [hard, sound] = ["figures", "sound"].map(|key| &summary[key]);
    assert!(
        number(&sound["accuracy"]) > 0.85 && number(&hard["accuracy"]) >= number(&sound["accuracy"]) - 0.03
    );
    assert_eq!((number(&sound["voters"]), number(&hard["voters"]).round()), (180.0, 144.0));
    assert!(number(&sound["most_bytes"]) <= 400_000.0);
}

#[test]
fn the_other_examples_survive_their_faults() {
    for example in ["auction", "liars", "wide"] {
        let summary = simulate(&Desk::new(), example);
        let [hard, sound] = ["figures", "sound"].map(|key| number(&summary[key]["accuracy"]));
        assert!(hard > 0.8 && hard > sound - 0.05, "{example}: {hard} against {sound}");
    }
}

#[test]
fn faulty_sensors_raise_no_alarm_in_silence() {
    let desk = Desk::new();
    let faults = [("noisy", 9), ("stuck", 54), ("deaf", 30)];
    let faults =
        faults.map(|(kind, node)| format!("[[fault]]\nkind = \"{kind}\"\nnodes = [{node}]\n")).concat();
    let alarms = |radius| {
        desk.write("quiet.toml", format!("quiet = 1.0\nevents = 20\n[mesh]\nradius = {radius}\n{faults}"));
        number(&simulate(&desk, "quiet.toml")["figures"]["false_alarms"])
    };
    // Noise alone wakes a gauge now and then, and may do so beside a broken one.
    assert!(alarms(1) <= 2.0 && alarms(0) == 20.0);
}

#[test]
fn a_bad_scenario_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.refuses("simulate nowhere.toml", &["nowhere.toml", "plate, storm"]);
    desk.refuses("reproduce dinn --recordings plant.csv", &["only `reproduce osdmia`"]);
    for (text, words) in [
        ("evnts = 3", "unknown field `evnts`"),
        ("world = \"moon\"", "`earthquakes`"),
        ("size = [4, 40]", "from 8"),
        ("size = [1000, 1000]", "100000"),
        ("[radio]\nloss = 20", "loss must be from 0 to 1, not 20"),
        ("[radio]\ndelay = [9, 2]", "the longest delay"),
        ("[radio]\ndelay = [0, 1001]", "Raise mesh.hop"),
        ("[mesh]\nhop = 0", "hop must be from 1"),
        ("[mesh]\ndeliver = { peer = 64 }", "from 0 to 63"),
        ("[[fault]]\nkind = \"crash\"", "needs `nodes`, `share` or `heads`"),
        ("[[fault]]\nkind = \"crash\"\nnodes = [64]", "from 0 to 63"),
        ("[[fault]]\nkind = \"heal\"\nevent = 101", "from 1 to 100"),
    ] {
        desk.write("bad.toml", text);
        desk.refuses("simulate bad.toml", &[words]);
    }
}

#[test]
fn the_plates_vote_is_better_than_its_voters() {
    let desk = Desk::new();
    desk.call("reproduce dinn --out out");
    for trial in desk.summary("out")["trials"].as_array().unwrap() {
        let [all, single] = ["accuracy", "voter_accuracy"].map(|key| number(&trial["figures"][key]));
        assert!(all > 0.97 && single < all - 0.03, "{trial}");
    }
}

#[test]
fn the_auction_is_nearly_as_right_as_everyone_and_lives_three_times_as_long() {
    let desk = Desk::new();
    assert!(desk.call("reproduce osdmia --out out").contains("Table 1 decides 0.6293"));
    let summary = desk.summary("out");
    let [everyone, auction] = [0, 2].map(|trial| &summary["trials"][trial]["figures"]);
    assert!(number(&auction["accuracy"]) > number(&auction["voter_accuracy"]));
    assert!(number(&auction["accuracy"]) >= number(&everyone["accuracy"]) - 0.02);
    assert!(number(&summary["lives"][1]) >= 3.0 * number(&summary["lives"][0]));
}
