use sensemble_io::read::{ReadOptions, Table, clock_offsets};
use sensemble_learn::Random;

use crate::support::*;

fn level(rows: std::ops::Range<i64>, level: i64) -> String {
    minutes("temp", rows, |row| (level + row).to_string())
}

#[test]
fn one_file_per_day_per_sensor_or_both() {
    let (early, late, overlapping) = (level(0..4, 0), level(4..8, 0), level(2..8, 0));
    for second in [&late, &overlapping] {
        let table = files(&[("export.csv", &early), ("export (1).csv", second)]);
        assert_eq!((names(&table), column(&table, 0).as_str()), (vec!["temp"], "0 1 2 3 4 5 6 7"));
    }
    let (other_early, other_late) = (level(0..4, 50), level(4..8, 50));
    assert_eq!(
        names(&files(&[("roof.csv", &early), ("yard.csv", &other_early)])),
        ["roof.temp", "yard.temp"]
    );
    for [a, b, c, d] in [
        ["roof_2024-01-01.csv", "roof_2024-01-02.csv", "yard_20240101.csv", "yard_20240102.csv"],
        ["roof/2024-01-01.csv", "roof/2024-01-02.csv", "yard/2024-01-01.csv", "yard/2024-01-02.csv"],
    ] {
        let table = files(&[(a, &early), (b, &late), (c, &other_early), (d, &other_late)]);
        assert_eq!(
            (names(&table), column(&table, 1).as_str()),
            (vec!["roof.temp", "yard.temp"], "50 51 52 53 54 55 56 57")
        );
    }
}

#[test]
fn a_station_column_names_the_source_and_later_exports_keep_the_name() {
    let station =
        |name: &'static str, rows| minutes("temp,station", rows, move |_| format!("{},{name}", name.len()));
    let first = files(&[("a.csv", &station("Roof", 0..3)), ("b.csv", &station("Garden", 0..3))]);
    assert_eq!(names(&first), ["Roof.temp", "Garden.temp"]);
    let later = with(
        station("Garden", 3..5),
        ReadOptions { earlier: Some(first.decisions), ..ReadOptions::default() },
    );
    assert_eq!(names(&later), ["Garden.temp"]);
}

#[test]
fn different_steps_and_zones() {
    let fast = "time,c\n2024-01-31T11:00+01:00,1\n2024-01-31T11:30+01:00,2\n2024-01-31T12:00+01:00,5\n";
    let table = files(&[("slow.csv", &CLEAN.replace(":00,", ":00Z,")), ("fast.csv", fast)]);
    let expected = "time,slow.a,slow.b,fast.c\n2024-01-31T10:00:00Z,1.5,10,1.5\n2024-01-31T11:00:00Z,2.25,20,5\n2024-01-31T12:00:00Z,,30,\n";
    assert_eq!(csv(&table), expected);
    tells(
        &files(&[("local.csv", CLEAN), ("fast.csv", fast)]),
        &["No time zone in", "local.csv: taken as UTC"],
    );
}

#[test]
fn an_average_may_need_most_of_its_readings() {
    let text = minutes("a", 0..8, |row| if [1, 5, 6].contains(&row) { String::new() } else { "2".into() });
    let options = ReadOptions { step: Some(240_000_000), completeness: Some(0.75), ..ReadOptions::default() };
    assert_eq!(column(&with(text, options), 0), "2 _");
}

/// Three days of one wandering quantity, seen by two loggers of which the second is `late` minutes late.
fn two_loggers(seed: u64, late: i64, related: bool, options: &ReadOptions) -> Table {
    let mut random = Random::new(seed);
    let mut walk = || -> Vec<f64> {
        let steps = (0..6000).scan(0.0, |level, _| {
            *level = 0.998 * *level + random.normal();
            Some(*level + 0.5 * random.normal())
        });
        steps.collect()
    };
    let (first, second) = (walk(), walk());
    let roof = minutes("x", 0..4320, |row| format!("{:.2}", first[row as usize + 800]));
    let seen = if related { &first } else { &second };
    let yard = minutes("x", 0..4320, |row| {
        format!("{:.2}", 2.0 * seen[(row + 800 - late) as usize] + 0.05 * second[row as usize])
    });
    try_files(&[("roof.csv", roof), ("yard.csv", yard)], options).unwrap()
}

#[test]
fn a_clock_offset_is_found_and_its_option_corrects_it() {
    for (seed, late) in [(1, 300), (2, -120), (3, 40)] {
        let offsets = clock_offsets(&two_loggers(seed, late, true, &ReadOptions::default()));
        let [offset] = &offsets[..] else { panic!("{late}: {offsets:?}") };
        assert_eq!(
            (offset.shift.source.as_str(), offset.shift.by, offset.sure),
            ("yard", -late * 60_000_000, true)
        );
        let shifts = vec![offset.shift.to_string().parse().unwrap()];
        assert!(
            clock_offsets(&two_loggers(seed, late, true, &ReadOptions { shifts, ..ReadOptions::default() }))
                .is_empty()
        );
    }
}

#[test]
fn no_offset_is_found_between_agreeing_or_unrelated_sources() {
    for seed in 0..20 {
        assert!(clock_offsets(&two_loggers(seed, 0, seed < 4, &ReadOptions::default())).is_empty(), "{seed}");
    }
}

#[test]
fn folders_tell_sources_apart_where_the_files_names_do_not() {
    let part = |rows, level: i64| minutes("a", rows, |row| (level + row * row).to_string());
    let parts = [part(0..5, 0), part(5..10, 0), part(0..5, 100), part(5..10, 100)];
    for paths in [
        ["roof/part1.csv", "roof/part2.csv", "wall/part1.csv", "wall/part2.csv"],
        [
            "site=roof/day=1/f3a.csv",
            "site=roof/day=2/c07.csv",
            "site=wall/day=1/f3a.csv",
            "site=wall/day=2/c07.csv",
        ],
        ["day=1/site=roof/a.csv", "day=2/site=roof/b.csv", "day=1/site=wall/c.csv", "day=2/site=wall/d.csv"],
    ] {
        let table = files(&Vec::from_iter(paths.into_iter().zip(parts.iter().map(String::as_str))));
        assert_eq!((names(&table), table.channels[1].raw.count), (vec!["roof.a", "wall.a"], 10), "{paths:?}");
        let options = ReadOptions { earlier: Some(table.decisions), ..ReadOptions::default() };
        let later = try_files(&[(&paths[3].replace(".csv", "x.csv"), part(10..15, 100))], &options).unwrap();
        assert_eq!(names(&later), ["wall.a"]);
    }
}

#[test]
fn a_laboratorys_time_is_that_of_its_samples() {
    let rows = "2024-01-31 14:00,2024-01-31 10:00,1\n2024-02-01 15:00,2024-02-01 10:00,4\n2024-02-02 13:00,2024-02-02 10:00,2\n";
    for header in ["Reported,Sampled,a\n", "Date received,Date,a\n", "Logged,Sample time,a\n"] {
        assert_eq!(one(format!("{header}{rows}")).account.start, "2024-01-31T10:00:00", "{header}");
    }
}

#[test]
fn dates_alone_beside_a_faster_source_are_pointed_out() {
    let lab = "date,y\n2024-01-01,1\n2024-01-02,4\n2024-01-03,2\n";
    let table = files(&[("plant.csv", &minutes("a", 0..9, |row| (row * row).to_string())), ("lab.csv", lab)]);
    tells(&table, &["No time of day in lab", "--shift 'lab=+8h'"]);
    assert!(one(lab).account.warnings().is_empty());
}
