//! The demo finds what it simulates.

use serde_json::{Value, json};

use crate::support::Desk;

#[test]
fn the_demo_goes_through_the_whole_of_run() {
    let desk = Desk::new();
    let said = desk.call("demo");
    assert!(
        said.starts_with("Simulated data: 8 of the 8 planted faults were found, with 0 false alarms"),
        "{said}"
    );
    let summary = desk.summary("sensemble-out");
    assert_eq!(summary["channels"].as_array().unwrap().len(), 38);
    let faults = json!({"drift": 1, "gain": 1, "noise": 1, "offset": 1, "silent": 9, "spike": 2, "stuck": 2});
    assert_eq!(summary["faults"], faults);
    let group = |group: &Value| json!([group["name"], group["members"].as_array().unwrap().len()]);
    let groups: Value = summary["groups"].as_array().unwrap().iter().map(group).collect();
    let simulated =
        [("temperature", 7), ("humidity", 6), ("pressure", 6), ("wind", 6), ("PM2.5", 6), ("ozone", 6)];
    assert_eq!(groups, json!(simulated));
    assert_eq!(summary["targets"][0]["beats_naive"], true);
    desk.call("run sensemble-out/simulated/network.csv");
}
