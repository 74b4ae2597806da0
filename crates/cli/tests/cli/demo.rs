//! The demo finds what it simulates.

use crate::support::Desk;

#[test]
fn the_demo_goes_through_the_whole_of_run() {
    let desk = Desk::new();
    let said = desk.call("demo");
    assert!(said.starts_with("Simulated data"), "{said}");
    let summary = desk.summary("sensemble-out");
    assert_eq!(summary["channels"].as_array().unwrap().len(), 38);
    assert_eq!(summary["targets"][0]["beats_naive"], true);
    desk.call("run sensemble-out/simulated/network.csv");
}
