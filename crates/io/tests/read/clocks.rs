//! Times in several columns, zones in sentences, and stamps that end their intervals.

use sensemble_io::read::Table;

use crate::support::*;

#[track_caller]
fn runs(table: &Table, start: &str, step: &str, steps: usize) {
    let account = &table.account;
    assert_eq!((account.start.as_str(), account.step.as_str(), account.steps), (start, step, steps));
    assert_eq!(counts(table), [("a", steps as u64)]);
}

fn ends_intervals(table: &Table) -> bool {
    table.account.files[0].notes.iter().any(|note| note.text.contains("end of the interval"))
}

#[test]
fn year_day_and_decimal_hour() {
    let rows = lines(96, |row| {
        format!("2001\t{}\t{}\t1.{row}", 364 + (row + 1) / 48, (row + 1) % 48 * 5)
            .replacen("\t1.", "e-1\t1.", 1)
    });
    let table = one(format!("Year\tDoY\tHour\ta\n-\t-\t-\tWm-2\n{rows}").replace('\n', "\r"));
    runs(&table, "2001-12-30T00:30:00", "30min", 96);
    assert_eq!(table.account.end, "2002-01-01T00:00:00");
    let rounded = lines(30, |row| format!("2024,32,{:.2},1.{row}", row as f64 / 6.0));
    runs(&one(format!("year,doy,hour,a\n{rounded}")), "2024-02-01T00:00:00", "10min", 30);
    let days = lines(60, |row| format!("2024,{:.4},1.{row}", 32.0 + row as f64 / 48.0));
    runs(&one(format!("year,doy,a\n{days}")), "2024-02-01T00:00:00", "30min", 60);
}

#[test]
fn a_time_of_day_under_any_name_is_no_station() {
    let packed = lines(200, |row| format!("2024,32,{},1.{row}", row / 30 * 100 + row % 30 * 2));
    runs(&one(format!("Year,DOY,MST,a\n{packed}")), "2024-02-01T00:00:00-07:00", "2min", 200);
    runs(&one(format!("Year,DOY,klok,a\n{packed}")), "2024-02-01T00:00:00", "2min", 200);
    let reversed = lines(200, |row| format!("1.{row},{},32,2024", row / 30 * 100 + row % 30 * 2));
    runs(&one(format!("a,MST,DOY,Year\n{reversed}")), "2024-02-01T00:00:00-07:00", "2min", 200);
    let hours = lines(72, |row| format!("2024-02-0{},{},1.{row}", 1 + row / 24, row % 24));
    runs(&one(format!("date,timme,a\n{hours}")), "2024-02-01T00:00:00", "1h", 72);
    let clocks = lines(72, |row| format!("2024-02-0{},1.{row},{}:00", 1 + row / 24, row % 24));
    runs(&one(format!("date,a,kello\n{clocks}")), "2024-02-01T00:00:00", "1h", 72);
    let stations = lines(60, |row| format!("2024-02-{:02},{},1.{row}", 1 + row / 3, 1 + row % 3));
    assert_eq!(names(&one(format!("date,plot,a\n{stations}"))), ["1.a", "2.a", "3.a"]);
}

#[test]
fn a_source_letter_is_no_station() {
    // A typical year takes each month from another year.
    let row = |row: usize| {
        format!(
            "{}-0{}-{:02} {:02}:00,1.{row},{}",
            [1996, 1988][row / 480],
            1 + row / 480,
            1 + row % 480 / 24,
            row % 24,
            ["A", "E"][row / 480]
        )
    };
    assert_eq!(counts(&one(format!("time,a,a source\n{}", lines(960, row)))), [("a", 960)]);
}

#[test]
fn a_zone_in_a_sentence() {
    let cases = [
        ("Time shown in UTC", "Z"),
        ("All Data GMT hour ending", "Z"),
        ("# All times are in EST.", "-05:00"),
        ("Times are Pacific Standard Time", "-08:00"),
        ("Timestamps are in Europe/Paris.", "+01:00"),
        ("Times are local; add 5 hours to convert to UTC", ""),
        ("All times are Local Standard Time (LST)", ""),
        ("Times are in EST or EDT", ""),
        ("Data downloaded at noon UTC", ""),
    ];
    for (sentence, offset) in cases {
        assert_eq!(
            one(format!("{sentence}\n{CLEAN}")).account.start,
            format!("2024-01-31T10:00:00{offset}"),
            "{sentence}"
        );
    }
}

#[test]
fn stamps_that_end_their_intervals() {
    let day = |clock: fn(usize) -> String| {
        lines(48, |row| format!("2024-02-0{},{},1.{row}", 1 + row / 24, clock(1 + row % 24)))
    };
    let tables = [
        format!("date,time,a\n{}", day(|hour| format!("{hour:02}:00"))),
        format!("date,HH,a\n{}", day(|hour| hour.to_string())),
        format!("date,hhmm,a\n{}", day(|hour| format!("{hour}00"))),
        format!("date,time,a\n{}", day(|hour| format!("{:02}:00", hour % 24))),
    ];
    for text in tables {
        let table = one(&text);
        runs(&table, "2024-02-01T01:00:00", "1h", 48);
        assert!(ends_intervals(&table), "{text}");
    }
    let (names, body) = CLEAN.split_once('\n').unwrap();
    let heads = [
        ("Hour ending,a,b".to_owned(), true),
        ("TIMESTAMP_END,a,b".into(), true),
        (format!("Values are period-ending\n{names}"), true),
        (format!("{names}\nTS,m,mm\n,Avg,Tot"), true),
        (format!("{names}\nTS,m,mm\n,Smp,Smp"), false),
        (names.into(), false),
    ];
    for (head, expected) in heads {
        assert_eq!(ends_intervals(&one(format!("{head}\n{body}"))), expected, "{head}");
    }
    let both =
        one("TIMESTAMP_START,TIMESTAMP_END,a\n202402010000,202402010030,1\n202402010030,202402010100,2\n");
    runs(&both, "2024-02-01T00:00:00", "30min", 2);
    assert!(!ends_intervals(&both));
}

#[test]
fn only_a_midnight_that_ends_its_date_is_moved() {
    let table =
        one("time,a\n2024-02-01 22:00,1\n2024-02-01 23:00,2\n2024-02-01 00:00,3\n2024-02-02 01:00,4\n");
    assert_eq!(column(&table, 0), "1 2 3 4");
    tells(&table, &["midnight", "line 4"]);
    let day = lines(24, |hour| format!("2024-02-01 {hour:02}:00,{hour}"));
    let backwards: String = day.lines().rev().map(|line| format!("{line}\n")).collect();
    for rows in [day.repeat(2), backwards] {
        let table = one(format!("time,a\n{rows}"));
        assert!(table.times.len() == 24 && !ends_intervals(&table), "{rows}");
    }
}

#[test]
fn parts_of_a_time_without_a_header() {
    let starts = |text: String| {
        let account = one(text).account;
        (account.start, account.step)
    };
    let logger = lines(48, |row| format!("101,2024,{},{}00,1.{row}", 32 + row / 24, 1 + row % 24));
    assert_eq!(starts(logger), ("2024-02-01T01:00:00".into(), "1h".into()));
    let minutes =
        lines(90, |row| format!(" 2016   1  1  1 {:2} {:2}  1.5  2.5  3.5  4.5  5.5", row / 60, row % 60));
    assert_eq!(
        starts(format!(" Ridge\n   37.70  105.92 2317 m version 1\n{minutes}")),
        ("2016-01-01T00:00:00".into(), "1min".into())
    );
    assert_eq!(starts(lines(30, |row| format!("{},3,{}", 2000 + row % 3, 1 + row % 7))).1, "1 row");
}

#[test]
fn digits_of_a_date_that_a_spreadsheet_has_formatted() {
    for form in ["2024020110", "2.024.020.110", "2 024 020 110", "2.024020110E+09"] {
        let rows = lines(3, |row| format!("{};1.{row}", form.replace("110", &format!("11{row}"))));
        runs(&one(format!("date;a\n{rows}")), "2024-02-01T10:00:00", "1h", 3);
    }
}
