//! Readings put on a longer step: each kind in its own way, on local days, and with nothing left unsaid.

use sensemble_core::{Clock, Random};
use sensemble_io::read::{Notation, ReadOptions, Stream, Table};
use sensemble_pipeline::remark::Remark;

use crate::support::*;

const MINUTE: i64 = 60 * Clock::SECOND;
const HOUR: i64 = 60 * MINUTE;
/// 1 March 2024.
const MARCH: i64 = 19_783 * Clock::DAY;

fn rows(header: &str, times: impl Iterator<Item = i64>, mut cells: impl FnMut(i64) -> String) -> String {
    times.fold(format!("time,{header}\n"), |text, time| {
        text + &format!("{},{}\n", Notation::Local.text(MARCH + time), cells(time))
    })
}

fn every(step: i64, count: i64) -> impl Iterator<Item = i64> {
    (0..count).map(move |row| row * step)
}

fn on(step: i64) -> ReadOptions {
    ReadOptions { step: Some(step), ..ReadOptions::default() }
}

fn remarks(table: &Table, channel: usize) -> Vec<(i64, Remark)> {
    table.channels[channel].remarks.iter().map(|&(time, remark)| ((time - MARCH) / HOUR, remark)).collect()
}

#[test]
fn rain_is_summed_a_gust_is_the_greatest_and_the_account_says_so() {
    let text = rows("rain (mm),gust,temp_min,temp,TIC1_SP", every(10 * MINUTE, 18), |time| {
        let row = time / (10 * MINUTE);
        format!(
            "{},{},{},{},{}",
            [0.0, 0.1, 0.2][row as usize % 3],
            3 * row % 7,
            2 * row % 5,
            row,
            50 + row / 4 % 2
        )
    });
    let table = with(text, on(HOUR));
    let columns = [0, 1, 2, 3, 4].map(|at| column(&table, at));
    assert_eq!(columns, ["0.6 0.6 0.6", "6 6 6", "0 0 0", "2.5 8.5 14.5", "50 50 51"]);
    tells(&table, &["sum of rain (mm)", "maximum of gust", "mean of temp;", "commonest value of TIC1_SP"]);
}

#[test]
fn a_gauge_with_one_shower_is_summed_as_its_namesakes_are() {
    let (mut random, mut is_wet) = (Random::new(2), false);
    let mut wet = || {
        rows("x", every(HOUR, 720), |_| {
            is_wet = random.uniform() < if is_wet { 0.7 } else { 0.05 };
            format!("{:.1}", if is_wet { 0.2 * (1.5 * random.normal().exp()).ceil() } else { 0.0 })
        })
    };
    let dry = rows("x", every(HOUR, 720), |time| if time / HOUR / 2 == 15 { "1.2" } else { "0" }.into());
    let table = try_files(&[("a.csv", wet()), ("b.csv", wet()), ("c.csv", dry)], &on(Clock::DAY)).unwrap();
    assert_eq!(table.channels[2].values[1], 2.4);
}

#[test]
fn a_vane_that_rests_in_a_calm_does_not_turn_the_wind() {
    let text = rows("wind speed,wind_dir", every(10 * MINUTE, 12), |time| match time / (10 * MINUTE) {
        0 => "3,350".into(),
        1 => "3,30".into(),
        _ => "0,180".into(),
    });
    let table = with(text, on(HOUR));
    assert!((table.channels[1].values[0] - 10.0).abs() < 1e-9 && table.channels[1].values[1] == 180.0);
}

#[test]
fn days_are_local_across_a_change_of_the_clocks() {
    let paris = sensemble_pipeline::time::Zone::named("Europe/Paris").unwrap().calendar();
    let times = || every(HOUR, 24 * 35 - 1).map(|time| MARCH + time - HOUR);
    let day = |time: i64| (paris.local(time) - MARCH) / Clock::DAY;
    let file = |stamp: &dyn Fn(i64) -> String| {
        times().fold("time,load\n".to_owned(), |text, time| {
            text + &format!("{},{}\n", stamp(time), day(time) % 3)
        })
    };
    let with_offset =
        |time| Notation::Zoned { offset: ((paris.local(time) - time) / Clock::SECOND) as i32 }.text(time);
    let in_paris = ReadOptions { time_zone: Some("Europe/Paris".into()), ..on(Clock::DAY) };
    for table in [
        with(file(&|time| Notation::Local.text(paris.local(time))), in_paris.clone()),
        with(file(&|time| Notation::Zoned { offset: 0 }.text(time)), in_paris),
        with(file(&with_offset), on(Clock::DAY)),
    ] {
        assert_eq!(table.channels[0].values, Vec::from_iter((0..35).map(|day| f64::from(day % 3))));
        assert!(table.times.iter().all(|&time| paris.time_of_day(time) == 0));
        assert_eq!(remarks(&table, 0), []);
    }
}

#[test]
fn a_step_with_too_few_readings_is_marked_and_a_total_needs_them_all() {
    let text = rows("temp,rain", every(10 * MINUTE, 144 * 5), |time| match time / HOUR {
        _ if time == 30 * HOUR => ",".into(),
        73..96 => ",".into(),
        _ => format!("{},0.{}", time % 7, time / (10 * MINUTE) % 2),
    });
    let table = with(text, on(Clock::DAY));
    assert_eq!(remarks(&table, 0), [(72, Remark::Incomplete)]);
    assert_eq!(remarks(&table, 1), [(24, Remark::Incomplete), (72, Remark::Incomplete)]);
    tells(&table, &["Too few readings", "3 values", "2024-03-02"]);
}

#[test]
fn a_gross_error_is_left_out_of_a_mean_but_not_a_lasting_change_or_a_burst_that_recurs() {
    let mut random = Random::new(6);
    let text = rows("temp,level,kettle", every(MINUTE, 60 * 40), |time| {
        let (row, noise) = (time / MINUTE, 0.1 * random.normal());
        let temp = if row == 30 * 60 + 20 { 85.0 } else { 12.0 + 4.0 * (row as f64 / 229.0).sin() + noise };
        let level = if row >= 20 * 60 + 57 { 60.0 } else { 10.0 };
        let kettle = if row % 170 > 166 { 2000.0 } else { 80.0 };
        format!("{temp:.2},{:.2},{:.2}", level + noise, kettle + 20.0 * noise)
    });
    let table = with(&text, on(HOUR));
    let as_read = with(text, ReadOptions { completeness: Some(0.75), ..on(HOUR) });
    assert!(as_read.channels[0].values[30] > table.channels[0].values[30] + 1.0);
    assert_eq!(
        [0, 1, 2].map(|channel| remarks(&table, channel)),
        [vec![(30, Remark::Screened)], vec![], vec![(2, Remark::Screened)]]
    );
    assert!((table.channels[0].values[30] - 12.0 - 4.0 * (1830.0f64 / 229.0).sin()).abs() < 0.1);
    tells(&table, &["Gross errors left out", "2 values"]);
}

#[test]
fn an_hour_counts_in_the_day_that_it_ends() {
    let hours =
        (1..=3).flat_map(|day| (1..=24).map(move |hour| format!("2024-05-0{day},{hour:02}:00,{day}0\n")));
    let table = with("Date,Hour ending,no2\n".to_owned() + &hours.collect::<String>(), on(Clock::DAY));
    assert_eq!(column(&table, 0), "10 20 30");
    assert!(csv(&table).contains("2024-05-01T00:00:00,10"));
}

#[test]
fn readings_beyond_a_limit_count_in_a_mean_and_are_marked_alone() {
    let text = rows("nitrate", every(HOUR / 2, 8), |time| {
        ["1.25", "<0.5", "<0.5", "<0.5", "1", "2", ">40", "30"][(2 * time / HOUR) as usize].into()
    });
    let table = with(&text, on(HOUR));
    assert_eq!(
        (column(&table, 0), remarks(&table, 0)),
        ("0.75 _ 1.5 35".into(), vec![(1, Remark::Below(0.5))])
    );
    assert_eq!(remarks(&one(text), 0)[3], (3, Remark::Above(40.0)));
}

#[test]
fn rows_that_come_faster_later_on_are_told_of_and_regular_ones_are_not() {
    let slow = || every(15 * MINUTE, 600);
    let file = |times: &mut dyn Iterator<Item = i64>| rows("a", times, |time| (time % 11).to_string());
    assert!(one(file(&mut slow())).account.notes.is_empty());
    tells(&one(file(&mut slow().chain(every(MINUTE, 90).map(|time| time + 150 * HOUR)))), &["mean of a"]);
}

#[test]
fn sensors_with_rows_of_their_own_share_a_step() {
    let times =
        every(MINUTE, 700).flat_map(|time| [time, time + 17 * Clock::SECOND, time + 25 * Clock::SECOND]);
    let table = one(rows("a,b,c", times, |time| match (time % MINUTE / Clock::SECOND, time / MINUTE % 9) {
        (0, value) => format!("{value},,"),
        (17, value) => format!(",{value},"),
        (_, value) => format!(",,{value}"),
    }));
    assert_eq!((table.clock.step(), table.times.len()), (MINUTE, 700));
    assert!(column(&table, 0) == column(&table, 1) && column(&table, 0) == column(&table, 2));
}

#[test]
fn a_short_fast_record_does_not_set_the_step_of_a_long_slow_one() {
    let fast = rows("a,b,c", every(Clock::SECOND, 3600), |time| format!("{0},{0},{0}", time % 13));
    for slow in [15 * MINUTE, HOUR] {
        let long = rows("d", every(slow, 3000), |time| (time % 7).to_string());
        assert_eq!(files(&[("fast.csv", &fast), ("slow.csv", &long)]).clock.step(), slow);
        let both =
            rows("a", every(Clock::SECOND, 3600).chain(every(slow, 3000).map(|time| time + HOUR)), |time| {
                (time % 7).to_string()
            });
        let (_folder, paths) = write(&[("both.csv", both)]);
        assert_eq!(Stream::open(&paths, &ReadOptions::default()).unwrap().table().clock.step(), slow);
    }
}

#[test]
fn a_table_that_would_be_huge_and_nearly_empty_is_refused() {
    let text = rows("sensor,value", every(10 * MINUTE, 40_000), |time| {
        format!("n{},{}", time / (400 * MINUTE), time % 17)
    });
    refused(text, ReadOptions::default(), &["for each reading", "--step"]);
}

#[test]
fn totals_are_kept_whatever_the_step_and_the_jitter() {
    let mut random = Random::new(5);
    for step in [20 * MINUTE, HOUR, 6 * HOUR, Clock::DAY] {
        let times =
            Vec::from_iter(every(5 * MINUTE, 2000).map(|time| time + random.below(9) as i64 * Clock::SECOND));
        let mut total = 0;
        let text = rows("precipitation", times.into_iter(), |_| {
            let tips = random.below(40).saturating_sub(34);
            total += tips;
            format!("{:.1}", tips as f64 / 5.0)
        });
        let sum: f64 = with(text, on(step)).channels[0].values.iter().sum();
        assert!((sum - total as f64 / 5.0).abs() < 1e-6, "{sum} at {step}");
    }
}
