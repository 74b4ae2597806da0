use sensemble_io::read::{Kind, ReadOptions};

use crate::support::*;

/// The values that a timed column of these cells gives.
#[track_caller]
fn cells(cells: &[&str]) -> String {
    let text = minutes("a,b", 0..cells.len() as i64, |row| format!("\"{}\",1", cells[row as usize]));
    column(&one(text), 0)
}

#[test]
fn decimal_commas_and_thousands() {
    assert_eq!(csv(&one(CLEAN.replace(',', ";").replace('.', ","))), CLEAN);
    assert_eq!(csv(&one("a;b\n0,5;1.030\n1.234,5;916\n")), "time,a,b\n0,0.5,1030\n1,1234.5,916\n");
    assert_eq!(column(&one("a;b\n18.771;1\n19.002;2\n"), 0), "18.771 19.002");
    assert_eq!(column(&one("level\n1,5\n2,25\n"), 0), "1.5 2.25");
    assert_eq!(cells(&["1,234", " 999 ", "1,234,567.5"]), "1234 999 1234567.5");
    let doubtful = "a\tb\n1,234\t1\n2,345\t2\n";
    refused(doubtful, ReadOptions::default(), &["line 2", "`1,234`", "--decimal"]);
    assert_eq!(
        column(&with(doubtful, ReadOptions { decimal_comma: Some(true), ..ReadOptions::default() }), 0),
        "1.234 2.345"
    );
}

#[test]
fn units_in_cells_names_or_nowhere() {
    assert_eq!(cells(&["950 W", "1.25 kW", "3 V"]), "950 1250 _");
    let table = one(
        "a,NO2 (ppb),flow [l/s],\"Temp, °C (S/N: 1)\",level_mm,CO(GT),phase_a\n45%,1,1,1,1,1,1\n46%,2,2,2,2,2,2\n",
    );
    assert_eq!(units(&table), ["%", "ppb", "l/s", "°C", "mm", "", ""]);
}

#[test]
fn words_for_no_reading() {
    let words =
        ["1", "", "NA", "NAN", "NULL", "mq", "unavailable", "unknown", "Bad Data", "#N/A", "inf", "2"];
    assert_eq!(cells(&words), "1 _ _ _ _ _ _ _ _ _ _ 2");
    let table = one(minutes("a", 0..5000, |row| if row < 4000 { "Kabelbruch".into() } else { "7".into() }));
    assert_eq!(table.channels[0].raw.count, 1000);
    tells(&table, &["a: 4000 cells with no number read as missing (first on line 2: `Kabelbruch`)"]);
    let own = with(
        "a,b\n1,x\n0.0,2\n3,3\n",
        ReadOptions { missing: vec!["0".into(), "X".into()], ..ReadOptions::default() },
    );
    assert_eq!([column(&own, 0), column(&own, 1)], ["1 _ 3", "_ 2 3"]);
}

#[test]
fn sentinels_lie_far_outside_the_rest() {
    for sentinel in ["-200", "-9999", "-999999", "1e30", "-999.9", "9999"] {
        assert_eq!(cells(&[sentinel, "3", "-5", sentinel, "40"]), "_ 3 -5 _ 40", "{sentinel}");
    }
    for sound in
        [["-180", "-200", "-230"], ["1001", "999.9", "999"], ["600", "999", "20"], ["3", "-201", "4000"]]
    {
        assert_eq!(cells(&sound), sound.join(" "));
    }
    let kept = with("a\n1\n-9999\n", ReadOptions { keep_sentinels: true, ..ReadOptions::default() });
    assert_eq!(column(&kept, 0), "1 -9999");
    tells(&one("a\n1\n-9999\n"), &["-9999 (1)"]);
}

#[test]
fn later_rows_never_change_the_verdict_on_a_sentinel() {
    let early = ["5", "6", "7", "5", "6", "7", "5", "6", "-200", "7"];
    assert!(cells(&[&early[..], &["-190", "-260"]].concat()).starts_with(&cells(&early)));
}

#[test]
fn directions_are_averaged_on_the_circle() {
    let two_minutes = || ReadOptions { step: Some(120_000_000), ..ReadOptions::default() };
    let degrees =
        with(minutes("wind_dir", 0..4, |row| ["350", "30", "999", "90"][row as usize].into()), two_minutes());
    assert!((degrees.channels[0].values[0] - 10.0).abs() < 1e-9 && degrees.channels[0].values[1] == 90.0);
    let points = with(minutes("x", 0..4, |row| ["NW", "NNE", "S", "S"][row as usize].into()), two_minutes());
    assert!(
        (points.channels[0].values[0] - 348.75).abs() < 1e-9 && points.channels[0].kind == Kind::Direction
    );
    assert_eq!(
        names(&one(minutes("a,estimated", 0..4, |row| format!("1,{}", ["N", "E"][row as usize % 2])))),
        ["a"]
    );
}
