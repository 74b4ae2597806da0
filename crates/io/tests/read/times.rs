use sensemble_io::read::{DateOrder, ReadOptions};

use crate::support::*;

const VALUES: [&str; 3] = ["1.5;10", "2.25;20", ";30"];

/// The clean table, with `10`, `11` and `12` in place of `HH`.
fn hours(header: &str, stamp: &str) -> String {
    let rows = VALUES
        .iter()
        .zip(10..)
        .map(|(values, hour): (_, u8)| format!("{};{values}\n", stamp.replace("HH", &hour.to_string())));
    format!("{header};a;b\n{}", rows.collect::<String>())
}

fn start(text: impl AsRef<[u8]>) -> String {
    one(text).account.start
}

fn zone(name: &str) -> ReadOptions {
    ReadOptions { time_zone: Some(name.into()), ..ReadOptions::default() }
}

#[test]
fn local_times_in_every_form() {
    let forms = [
        ("when", "31/01/2024 HH:00"),
        ("when", "1/31/24 HH:00"),
        ("when", "31 Jan 2024 HH:00"),
        ("Date;Time", "31.01.2024;HH.00.00"),
        ("Time;Date", "HH:00;2024-01-31"),
        ("date", "20240131HH0000"),
        ("date;hour", "20240131;HH"),
        ("date;time", "2024-01-31;HH00"),
        ("year;month;day;hour", "2024;1;31;HH"),
        ("YY;MM;DD;hh;mm", "24;01;31;HH;00"),
        ("year;doy;hhmm", "2024;31;HH00"),
        ("date;date_insert", "2024-01-31 HH:00;2024-02-01 HH:07"),
        ("exported;time", "2024-02-02 08:00;2024-01-31 HH:00"),
    ];
    for (header, stamp) in forms {
        let options = ReadOptions {
            date_order: stamp.starts_with("1/").then_some(DateOrder::Mdy),
            ..ReadOptions::default()
        };
        assert_eq!(csv(&with(hours(header, stamp), options)), CLEAN, "{stamp}");
    }
}

#[test]
fn zones_wherever_they_are_given() {
    assert_eq!(start(hours("time", "2024-01-31THH:00:00+05:30")), "2024-01-31T10:00:00+05:30");
    assert_eq!(start(hours("time", "2024-01-31 HH:00:00 UTC")), "2024-01-31T10:00:00Z");
    assert_eq!(start(hours("Time, GMT+02:00", "2024-01-31 HH:00")), "2024-01-31T10:00:00+02:00");
    assert_eq!(start(hours("local;time_utc", "2024-01-30 HH:00;2024-01-31 HH:00")), "2024-01-31T10:00:00Z");
    let plain = hours("time", "2024-01-31 HH:00");
    assert_eq!(start(format!("(UTC-05:00) Eastern Time\n{plain}")), "2024-01-31T10:00:00-05:00");
    assert_eq!(start(format!("Time zone: Europe/Paris\n{plain}")), "2024-01-31T10:00:00+01:00");
    assert_eq!(start(format!("Exported at 9:00 GMT+2\n{plain}")), "2024-01-31T10:00:00");
    assert_eq!(with(&plain, zone("-03:00")).account.start, "2024-01-31T10:00:00-03:00");
    refused(&plain, zone("Mars/Olympus"), &["`Mars/Olympus` is no time zone"]);
    refused(hours("time", "2024-01-31 HH:00 CST"), ReadOptions::default(), &["line 2", "--time-zone"]);
}

#[test]
fn the_hour_that_comes_twice() {
    let rows =
        ["2024-10-27 01:00,1\n", "2024-10-27 02:00,2\n", "2024-10-27 02:00,3\n", "2024-10-27 03:00,4\n"];
    let expected = "time,a\n2024-10-26T23:00:00Z,1\n2024-10-27T00:00:00Z,2\n2024-10-27T01:00:00Z,3\n2024-10-27T02:00:00Z,4\n";
    assert_eq!(csv(&with(format!("time,a\n{}", rows.concat()), zone("Europe/Berlin"))), expected);
    let newest_first: String = rows.into_iter().rev().collect();
    assert_eq!(
        column(&with(format!("time,a\n2024-10-27 04:00,5\n{newest_first}"), zone("Europe/Berlin")), 0),
        "1 2 3 4 5"
    );
}

#[test]
fn twelve_hour_clocks_in_any_language() {
    for (am, pm) in [("AM", "PM"), ("a. m.", "p. m."), ("dop.", "odp."), ("asubuhi", "jioni")] {
        let text = format!(
            "date;time;a\n30.01.2024;11:00 {pm};1\n31.01.2024;12:00 {am};2\n31.01.2024;01:00 {am};3\n"
        );
        let table = one(text);
        assert_eq!(
            (table.account.start.as_str(), column(&table, 0).as_str()),
            ("2024-01-30T23:00:00", "1 2 3"),
            "{am}"
        );
    }
}

#[test]
fn counted_times() {
    for zeros in ["", "000", "000000", "000000000"] {
        let table = one(format!("ts,a\n1706695200{zeros},1\n1706695260{zeros},2\n"));
        assert_eq!(csv(&table), "time,a\n2024-01-31T10:00:00Z,1\n2024-01-31T10:01:00Z,2\n");
    }
    assert_eq!(start("Date,a\n45322.416667,1\n45322.458333,2\n"), "2024-01-31T10:00:00");
    assert_eq!(csv(&one("Time,a\n0.01,1\n0.02,2\n0.04,3\n")), "time,a\n0.01,1\n0.02,2\n0.03,\n0.04,3\n");
    assert_eq!(csv(&one("time (ms),a\n0,1\n500,2\n")), "time,a\n0,1\n0.5,2\n");
    assert_eq!(csv(&one("time,a\n23:59:59,1\n00:00:00,2\n")), "time,a\n86399,1\n86400,2\n");
}

#[test]
fn a_date_in_doubt_is_never_guessed() {
    let doubtful = "date,a\n04.08.21 23:00,1\n04.09.21 00:00,2\n";
    refused(
        doubtful,
        ReadOptions::default(),
        &["line 2", "04.08.21", "--date-order dmy or --date-order mdy"],
    );
    let order = |order| ReadOptions { date_order: Some(order), ..ReadOptions::default() };
    let first = with(doubtful, order(DateOrder::Mdy));
    assert_eq!(first.account.start, "2021-04-08T23:00:00");
    let later = with(
        "date,a\n04.10.21 00:00,3\n",
        ReadOptions { earlier: Some(first.decisions), ..ReadOptions::default() },
    );
    assert_eq!(later.account.start, "2021-04-10T00:00:00");
    refused("date,a\n01/12/2024,1\n13/12/2024,2\n", order(DateOrder::Mdy), &["line 3", "--date-order dmy"]);
}

#[test]
fn a_late_row_or_another_file_settles_the_order() {
    let rows = (0..13 * 1440)
        .map(|minute| format!("8/{}/2019 {}:{:02},1\n", 1 + minute / 1440, minute / 60 % 24, minute % 60));
    assert_eq!(one(format!("time,a\n{}", rows.collect::<String>())).account.end, "2019-08-13T23:59:00");
    let days = files(&[("x.csv", "date,a\n12/03/2024,1\n"), ("y.csv", "date,a\n13/03/2024,2\n")]);
    assert_eq!(csv(&days), "time,a\n2024-03-12T00:00:00,1\n2024-03-13T00:00:00,2\n");
    assert_eq!(start("date,a\n30.01.24,1\n31.01.24,2\n"), "2024-01-30T00:00:00");
}

#[test]
fn grids_keep_regular_stamps_and_jump_a_stray_row() {
    let stray = one(format!("{CLEAN}2024-06-01T00:00:00,9,9\n"));
    assert_eq!(csv(&stray), format!("{CLEAN}2024-06-01T00:00:00,9,9\n"));
    for regular in [
        "time,a\n2024-01-31T10:07:30,1\n2024-01-31T10:14:30,2\n2024-01-31T10:21:30,3\n",
        "time,a\n2024-01-01T00:00:00,1\n2024-02-01T00:00:00,2\n2024-03-01T00:00:00,3\n2024-04-01T00:00:00,4\n",
    ] {
        assert_eq!(csv(&one(regular)), regular);
    }
    let jittery = one(
        "time,a\n2024-01-31 10:00:00,1\n2024-01-31 10:00:59,2\n2024-01-31 10:02:00,3\n2024-01-31 10:03:00,4\n",
    );
    assert_eq!((jittery.account.step.as_str(), column(&jittery, 0).as_str()), ("1min", "1 2 3 4"));
}
