//! Faults that depend on how a file is read, or on the whole of a causal run.

use std::fmt::Write;

use sensemble::learn::Random;

use crate::support::Desk;

#[test]
fn repeated_stamps_neither_hide_a_stuck_sensor_nor_make_one() {
    let (desk, mut random) = (Desk::new(), Random::new(1));
    let (mut text, mut heat) = (String::from("time,north,south,east\n"), 0.0);
    for hour in 0..900 {
        heat = 0.95 * heat + random.normal();
        let [north, south, east] = [(); 3].map(|()| 15.0 + heat + 0.2 * random.normal());
        let north = if (600..700).contains(&hour) { 15.3 } else { north };
        // A logger that resends: every row comes up to seven times, and for a while sixty times.
        for _ in 0..if (300..310).contains(&hour) { 60 } else { 1 + random.below(7) } {
            writeln!(text, "{},{north:.1},{south:.1},{east:.1}", 1_700_002_800 + 3600 * hour).unwrap();
        }
    }
    desk.write("resent.csv", text);
    for option in ["", " --causal"] {
        desk.call(&format!("run resent.csv{option}"));
        let episodes = desk.rows("sensemble-out/episodes.csv");
        assert!(
            matches!(&episodes[..], [only] if only.starts_with("north,stuck,")),
            "{option}: {episodes:?}"
        );
        let flags = desk.rows("sensemble-out/flags.csv");
        assert!(flags[640..700].iter().all(|row| row.ends_with(",4,1,1")), "{option}");
    }
}

#[test]
fn the_demos_first_week_raises_no_causal_alarm() {
    let desk = Desk::new();
    desk.call("demo");
    desk.call("run sensemble-out/simulated/network.csv --causal --out causal");
    let episodes = desk.rows("causal/episodes.csv");
    let began = |episode: &String| episode.split(',').nth(2).unwrap().to_owned();
    assert!(episodes.len() >= 8 && episodes.iter().all(|e| *began(e) >= *"2025-03-08"), "{episodes:?}");
}
