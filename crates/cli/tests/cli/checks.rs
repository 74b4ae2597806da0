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
fn upsets_are_always_written_and_one_that_lasts_has_no_end() {
    let (desk, mut random) = (Desk::new(), Random::new(2));
    let row = |row: usize| {
        let running = f64::from(!(400..500).contains(&row) && row < 800);
        let [flow, power] = [(); 2].map(|()| running * (50.0 + random.normal()));
        format!("{flow:.1},{power:.1}\n")
    };
    let rows = Vec::from_iter((0..900).map(row));
    desk.write("calm.csv", format!("flow,power\n{}", rows[..400].concat()));
    desk.call("run calm.csv");
    assert_eq!(desk.read("sensemble-out/upsets.csv"), "start,end,detected,channels\n");
    desk.write("trips.csv", format!("flow,power\n{}", rows.concat()));
    for option in ["", " --causal"] {
        desk.call(&format!("run trips.csv{option}"));
        let upsets = desk.rows("sensemble-out/upsets.csv");
        let [first, second] = &upsets[..] else { panic!("{option}: {upsets:?}") };
        assert!(first.starts_with("400,5") && first.ends_with(r#","flow;power""#), "{first}");
        assert!(second.starts_with("800,,80"), "{second}");
        assert!(desk.read("sensemble-out/summary.json").contains(r#""upsets": 2"#));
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

#[test]
fn names_that_only_sound_like_directions_are_judged_as_levels() {
    let (desk, mut random) = (Desk::new(), Random::new(2));
    let (mut text, mut level) = (String::from("time,WindDirection_SD,DD.level,EE.level,FF.level\n"), 0.0);
    for hour in 0..900 {
        level = 0.95 * level + random.normal();
        let mut row = [(); 4].map(|()| 25.0 + level + 0.2 * random.normal());
        for (channel, frozen) in [500..600, 700..800].into_iter().enumerate() {
            row[channel] = if frozen.contains(&hour) { 25.31 } else { row[channel] };
        }
        let cells = row.map(|value| format!("{value:.2}")).join(",");
        writeln!(text, "{},{cells}", 1_700_002_800 + 3600 * hour).unwrap();
    }
    desk.write("mast.csv", text);
    let inspected: serde_json::Value = serde_json::from_str(&desk.call("inspect mast.csv --json")).unwrap();
    let kinds = inspected["channels"].as_array().unwrap().iter().map(|channel| &channel["kind"]);
    assert_eq!(Vec::from_iter(kinds), ["level"; 4]);
    desk.call("run mast.csv");
    let flags = desk.rows("sensemble-out/flags.csv");
    for (column, frozen) in [(1, 560..600), (2, 760..800)] {
        assert!(flags[frozen].iter().all(|row| row.split(',').nth(column) == Some("4")), "column {column}");
    }
}

#[test]
fn the_weekend_is_that_of_the_time_zone() {
    // Monday 1 January 2024 in Tokyo, nine hours ahead of UTC.
    const MONDAY: usize = 1_704_034_800;
    let (desk, mut random) = (Desk::new(), Random::new(3));
    let mut text = String::from("time,noise,demand\n");
    for hour in 0..12 * 168 {
        let demand = if hour % 168 >= 120 { 10.0 } else { 20.0 } + 0.1 * random.normal();
        writeln!(text, "{},{:.3},{demand:.3}", MONDAY + 3600 * hour, random.normal()).unwrap();
    }
    desk.write("office.csv", text);
    // With labels this late, only the calendar tells when the weekend begins.
    let worst_error = |zone: &str| {
        desk.call(&format!("run office.csv --target demand --label-delay 60 --time-zone {zone}"));
        let error = |row: &String| {
            let cell = |column| row.split(',').nth(column).unwrap().parse::<f64>().unwrap();
            (cell(2) - cell(5)).abs()
        };
        desk.rows("sensemble-out/predictions.csv")[10 * 168..].iter().map(error).fold(0.0, f64::max)
    };
    let [local, elsewhere] = ["Asia/Tokyo", "UTC"].map(worst_error);
    assert!(local < 1.0 && elsewhere > 4.0, "{local} in its own zone, {elsewhere} in another");
}
