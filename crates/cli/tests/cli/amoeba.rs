//! `sensemble reproduce amoeba`.

use crate::support::Desk;

#[test]
fn both_rules_stand_beside_the_papers_figures() {
    let desk = Desk::new();
    let said = desk.call("reproduce amoeba --out out");
    for words in ["simulated", "1.82x", "0.98x", "stalest first", "default"] {
        assert!(said.contains(words), "{said}");
    }
    for setting in desk.summary("out")["settings"].as_array().unwrap() {
        let earned = |rule: &str| setting[rule]["exploiting"].as_f64().unwrap();
        assert!(earned("default") > earned("stalest_first"), "{setting}");
    }
    assert!(desk.read("out/report.html").contains("Stalest first, after exploring"));
}
