//! Cells that hold a number and are no reading: nines, limits, and what a quality column calls bad.

use sensemble_io::read::ReadOptions;
use sensemble_pipeline::remark::Remark::{self, Above, Below};

use crate::support::*;

#[test]
fn nines_from_the_first_row_on() {
    let row = |row: i64| {
        let waves = if row % 6 == 5 { format!("1.{row},{}", 200 + row % 90) } else { "99.00,999".into() };
        let speed = if row == 500 { "99.0".into() } else { format!("5.{row}") };
        format!(
            "{waves},99.0,999.0,{speed},{},99.0,{}",
            if row < 300 { 999.0 } else { 1001.5 },
            60 + row % 50
        )
    };
    let text = minutes("wave,from,gust,dew,speed,air (hPa),moist (%),count", 0..600, row);
    let expected = [
        ("wave", 100),
        ("from", 100),
        ("speed", 599),
        ("air (hPa)", 600),
        ("moist (%)", 600),
        ("count", 600),
    ];
    assert_eq!(counts(&one(&text)), expected);
    let kept = with(&text, ReadOptions { keep_sentinels: true, ..ReadOptions::default() });
    assert!(kept.channels.iter().all(|channel| channel.raw.count == 600));
}

#[test]
fn nines_that_nothing_shows_to_be_codes() {
    let table = one(minutes("a,b,valve", 0..100, |row| format!("99,99.9,{}", row % 2 * 99)));
    assert_eq!(counts(&table), [("a", 100), ("b", 100), ("valve", 100)]);
}

#[test]
fn minus_999_beside_negative_fluxes() {
    let flux = |row: i64| format!("{}.5", row * 37 % 700 - 400);
    let rare = minutes("h", 0..900, |row| if row == 800 { "-999".into() } else { flux(row) });
    assert_eq!(counts(&one(rare)), [("h", 899)]);
    let spiked = minutes("h", 0..900, |row| match row {
        1 => "-1500.5".into(),
        _ if row % 10 == 5 => "-999".into(),
        _ => flux(row),
    });
    assert_eq!(counts(&one(spiked)), [("h", 810)]);
    let export = minutes("power", 0..900, |row| (-1003 + row % 9).to_string());
    assert_eq!(counts(&one(export)), [("power", 900)]);
}

#[test]
fn a_code_that_the_preamble_names() {
    let rows = minutes("a", 0..3, |row| ["12", "-7.77", "3"][row as usize].into());
    assert_eq!(column(&one(format!("# Missing value: -7.77\n{rows}")), 0), "12 _ 3");
    assert_eq!(column(&one(format!("# Missing values: 12\n{rows}")), 0), "12 -7.77 3");
}

#[test]
fn readings_beyond_a_limit() {
    let cells = ["<0.5", "< 0.5", "0.75", "<=0.4", ">40", "≥41"];
    let table = one(minutes("a,b", 0..6, |row| format!("{},{row}", cells[row as usize])));
    assert_eq!(counts(&table), [("a", 1), ("b", 6)]);
    let remarks: Vec<Remark> = table.channels[0].remarks.iter().map(|pair| pair.1).collect();
    assert_eq!(remarks, [Below(0.5), Below(0.5), Below(0.4), Above(40.0), Above(41.0)]);
    tells(&table, &["a: 5 cells beyond a limit", "line 2: `<0.5`"]);
}

#[test]
fn a_quality_column_that_says_bad_is_obeyed() {
    let cases = [
        ("a,b,Quality", "1,2,Good", "1,2,Bad", [3, 3]),
        ("a,b,status", "1,2,Good", "1,2,Bad_SensorFailure", [3, 3]),
        ("a,b,status", "1,2,Running", "1,2,Failed", [4, 4]),
        ("a,b,quality", "1,2,192", "1,2,24", [3, 3]),
        ("a,b,is_valid", "1,2,true", "1,2,false", [3, 3]),
        ("a,b,b_qc", "1,2,ok", "1,2,FAIL", [4, 3]),
        ("a,b,a_qartod", "1,2,1", "1,2,4", [3, 4]),
        ("a,Quality,b,Quality", "1,Good,2,Good", "1,Bad,2,Uncertain", [3, 4]),
        ("a,b,qc_a", "1,2,0", "1,2,2", [4, 4]),
        ("a,b,air_quality", "1,2,Good", "1,2,Bad", [4, 4]),
    ];
    for (header, good, bad, [a, b]) in cases {
        let table = one(minutes(header, 0..4, |row| if row == 2 { bad } else { good }.into()));
        assert_eq!(counts(&table), [("a", a), ("b", b)], "{header}: {bad}");
    }
    let long = minutes("tag,value,quality", 0..8, |row| {
        format!("{},{row},{}", ["x", "y"][row as usize % 2], if row == 3 { "Bad" } else { "Good" })
    });
    assert_eq!(counts(&one(&long)), [("x", 4), ("y", 3)]);
    tells(&one(&long), &["y: 1 cell marked bad"]);
    assert_eq!(counts(&with(&long, keep(&["quality"]))).iter().filter(|pair| pair.1 == 3).count(), 0);
}

#[test]
fn a_code_for_variable_wind_is_not_counted_as_a_bearing() {
    let table =
        one(minutes("wind_dir", 0..100, |row| if row % 10 == 9 { 990 } else { row * 70 % 360 }.to_string()));
    assert_eq!((table.channels[0].raw.count, table.channels[0].raw.max), (90, 350.0));
}

#[test]
fn a_measurement_may_be_named_like_a_quality_code() {
    assert_eq!(
        names(&one(minutes("Qc_out,quality,qc_a", 0..4, |row| format!("{row}.5,0.9{row},1")))),
        ["Qc_out", "quality"]
    );
}
