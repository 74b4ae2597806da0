//! What a site says when the process changes.

use sensemble::learn::Random;
use serde_json::json;

use crate::support::Bench;

#[test]
fn an_upset_is_told_when_it_is_found_and_when_it_ends_though_the_site_restarts() {
    let (mut bench, mut random) = (Bench::new(), Random::new(1));
    for minute in 0..420 {
        let running = f64::from(!(300..360).contains(&minute));
        for topic in ["flow", "power"] {
            bench.stamped(topic, 60 * minute, running * (50.0 + random.normal()));
        }
        bench.wait(60);
        if minute == 330 {
            bench.restart();
        }
    }
    let told = Vec::from_iter(bench.steps.iter().flat_map(|step| step["upsets"].as_array().unwrap()));
    let [found, ended] = told[..] else { panic!("{told:?}") };
    assert!(
        found["start"].as_str().unwrap().starts_with("2024-01-31T15:0") && found["end"].is_null(),
        "{found}"
    );
    assert!(ended["start"] == found["start"] && ended["end"].as_str().unwrap().contains("T16:"), "{ended}");
    assert_eq!(ended["channels"], json!(["flow.v", "power.v"]));
}
