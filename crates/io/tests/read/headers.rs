//! Names and units that stand elsewhere than in one row above the readings.

use proptest::prelude::*;

use crate::support::*;

/// Rows of a date, a time of day and two readings, with spaces between.
fn spaced() -> String {
    lines(20, |row| {
        format!("2024/01/31 10:{row:02}:00    {:6.2}    {:6.2}", 1.5 + row as f64, 30.25 - row as f64)
    })
}

#[test]
fn names_on_two_aligned_lines() {
    let head = "                        Soil\n";
    let head = head.replace("Soil", "Air      Soil")
        + "      Date     Time      Temp      Temp\n---------------------------------------\n";
    assert_eq!(names(&one(head + &spaced())), ["Air Temp", "Soil Temp"]);
    let head = "                         Wind\n      Date     Time     Speed      Rain\n";
    assert_eq!(
        names(&one(head.replace("Wind\n", "Wind     Daily\n") + &spaced())),
        ["Wind Speed", "Daily Rain"]
    );
}

#[test]
fn names_on_two_lines_of_cells() {
    let text = "\tTemp\tHi\tLow\t\tIn\tIn\ntime\tOut\tTemp\tTemp\tBar\tTemp\tHum\n2024-01-31 10:00\t1\t2\t3\t4\t5\t6\n";
    assert_eq!(names(&one(text)), ["Temp.Out", "Hi.Temp", "Low.Temp", "Bar", "In.Temp", "In.Hum"]);
}

#[test]
fn aligned_names_with_spaces_and_units_under_some() {
    let table = one(format!(
        "      Date     Time  Air temp     Level\n                         degC         m\n{}",
        spaced()
    ));
    assert_eq!((names(&table), units(&table)), (vec!["Air temp", "Level"], vec!["degC", "m"]));
    let table = one(format!("Date Time Temp (C) Level (m)\n{}", spaced()));
    assert_eq!((names(&table), units(&table)), (vec!["Temp (C)", "Level (m)"], vec!["C", "m"]));
}

#[test]
fn a_blank_in_aligned_columns_moves_nothing() {
    let row =
        |row| format!("2024-01-{:02}   {}   {}.5", row + 1, if row == 2 { "   " } else { "1.5" }, 70 + row);
    let table = one(format!("date           a      b\n{}", lines(5, row)));
    assert_eq!(
        (column(&table, 0).as_str(), column(&table, 1).as_str()),
        ("1.5 1.5 _ 1.5 1.5", "70.5 71.5 72.5 73.5 74.5")
    );
}

#[test]
fn footnote_marks_and_remarks_after_the_last_column() {
    let rest = ["", "*", "#", "#  Provisional"];
    let rows = lines(24, |row| {
        format!("   {}  {:2}    6.5*   {}.5{}", 2001 + row / 12, row % 12 + 1, 50 + row, rest[row / 7])
    });
    let table = one(format!(
        "Estimates are marked with a * after the value.\n   yyyy  mm   tmax    sun\n              degC  hours\n{rows}"
    ));
    assert_eq!((counts(&table), units(&table)), (vec![("tmax", 24), ("sun", 24)], vec!["degC", "hours"]));
    assert_eq!(table.channels[1].raw.max, 73.5);
    tells(&table, &["footnote marks removed", "3 trailing remarks"]);
    let marked = ["1.5", "2.5E", "3.5 P", "4.5 [a]", "5.5†"];
    assert_eq!(column(&one(minutes("a", 0..5, |row| marked[row as usize].into())), 0), "1.5 2.5 3.5 4.5 5.5");
}

#[test]
fn names_from_a_list_above_the_table() {
    let lists = [
        "# Column 1: Date\n# Column 2: Time\n# Column 3: Level (m)\n# Column 4: Heat (C)\n",
        "# name 0 = time\n# name 1 = Level (m)\n# name 2 = Heat (C)\n# span 0 = 1, 2\n*END*\n",
        "Channel 1: Level (m)\nChannel 2: Heat (C)\n",
        "#  1. Time\n#  2. Level (m)\n#  3. Heat (C)\n",
        "# Fields: time, Level (m), Heat (C)\n",
    ];
    for list in lists {
        let table = one(format!("{list}{}", spaced()));
        assert_eq!((names(&table), units(&table)), (vec!["Level (m)", "Heat (C)"], vec!["m", "C"]), "{list}");
    }
    let sections = "[Logger]\n  Clock  =  UTC-8\n[Channel 1]\n  Name  =Level\n  Range =10.0  m\n\n[Channel 2]\n  Name  =Heat\n  Unit  =C\n[Data]\n20\n";
    let table = one(format!("{sections}{}", spaced()));
    assert_eq!((names(&table), units(&table)), (vec!["Level", "Heat"], vec!["m", "C"]));
    assert_eq!(table.account.start, "2024-01-31T10:00:00-08:00");
    let rows = lines(9, |row| format!("{}\t31.01.2024 10:0{row}:00\t1,5\t{row},25", row + 1));
    let tabbed = format!("##\tAxis\t0\tLevel(m)\tred\n##\tAxis\t1\tHeat(C)\tblue\n#D\tData:\t9\n{rows}");
    assert_eq!(names(&one(tabbed)), ["Level(m)", "Heat(C)"]);
}

#[test]
fn columns_are_numbered_rather_than_misnamed() {
    let preambles = [
        "Readings of the roof\n",
        "# logged on roof\n",
        "[Second logger data block]\n",
        "Logger type: old model\n",
        "Upper range =120.0 mS/cm\n",
        "NET NET Ridge 37.13 -97.08 363.93 0.05 0.05 Probe\n",
        "Ridge Probe 37.13 -97.08\n",
        "Channel 1: Level\n",
        "Channel 1: Level\nChannel 2: Heat\nChannel 3: Salt\nChannel 4: Flow\n",
        "# Series 1 Level\n# Series 2 Heat\n# Axis 1 Heat\n# Axis 2 Level\n",
    ];
    for preamble in preambles {
        let table = one(format!("{preamble}{}", spaced()));
        assert_eq!(
            (counts(&table), units(&table)),
            (vec![("column3", 20), ("column4", 20)], vec!["", ""]),
            "{preamble}"
        );
    }
}

#[test]
fn settings_above_a_table_of_two_columns() {
    let text =
        "Site,Pier\nDatum,CD\nTime_zone,UTC\nObs_date,level\n2024/01/31 10:00,1.5,\n2024/01/31 11:00,2,\n";
    assert_eq!(csv(&one(text)), "time,level\n2024-01-31T10:00:00Z,1.5\n2024-01-31T11:00:00Z,2\n");
    assert_eq!(units(&one("time,level\nUTC,m\n2024/01/31 10:00,1.5\n")), ["m"]);
}

#[test]
fn numbers_in_a_preamble_are_no_readings() {
    let head = "Channels\t2\t\nSamples\t50\t50\t\nDate\t2024/01/31\t2024/01/31\t\nY_Unit_Label\tg\tV\t\nX0\t0\t0\t\n\
        Delta_X\t0.5\t0.5\t\n***End_of_Header***\t\t\t\nX_Value\ta\tb\tComment\n";
    for with_x in [false, true] {
        let x = |row: usize| if with_x { (row as f64 / 2.0).to_string() } else { String::new() };
        let table = one(head.to_owned() + &lines(50, |row| format!("{}\t0.{row}\t0.5", x(row))));
        assert_eq!((counts(&table), units(&table)), (vec![("a", 50), ("b", 50)], vec!["g", "V"]));
        assert_eq!(table.account.warnings(), [""; 0]);
    }
}

#[test]
fn a_very_long_preamble() {
    let preamble = lines(700, |row| format!("* coefficient {row} is set"));
    let table = one(preamble + &minutes("a", 0..40, |row| row.to_string()));
    assert_eq!(counts(&table), [("a", 40)]);
}

#[test]
fn units_in_a_comment_a_legend_or_with_a_scale() {
    assert_eq!(units(&one(format!("#date time a b\n#ymd hms m/s hPa\n{}", spaced()))), ["m/s", "hPa"]);
    assert_eq!(
        units(&one(format!("a  = mean speed (in 0.1 m/s)\nb  = cover (9=hidden)\n\n{CLEAN}"))),
        ["0.1 m/s", ""]
    );
    assert_eq!(units(&one(CLEAN.replace("a,b", "a (10s deg),b (2 m)"))), ["10s deg", ""]);
}

#[test]
fn a_table_of_the_stations_details_above_the_header() {
    for gap in ["", "\n"] {
        assert_eq!(
            csv(&one(format!(
                "latitude,longitude,height,owner,town,state\n52.5,13.4,38,Me,Here,\n{gap}{CLEAN}"
            ))),
            CLEAN
        );
    }
}

#[test]
fn unknown_units_are_no_names() {
    assert_eq!(
        names(&one(
            "TIMESTAMP,RECORD,a\nTS,RN,furlong\n,,Avg\n2024-01-31 10:00,1,2.5\n2024-01-31 11:00,2,3\n"
        )),
        ["a"]
    );
}

#[test]
fn a_column_of_units_after_each_value() {
    let table = one(minutes("a,status,unit,b,status,unit", 0..3, |row| format!("{row},R,ppb,1.5,R,mg/m3")));
    assert_eq!((names(&table), units(&table)), (vec!["a", "b"], vec!["ppb", "mg/m3"]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn aligned_readings_stay_under_their_names(width in 7..14usize, blanks in prop::collection::vec(0..12usize, 40), is_left in any::<bool>()) {
        let pad = |text: String| if is_left { format!("  {text:<width$}") } else { format!("  {text:>width$}") };
        let line = |first: String, cell: &dyn Fn(usize) -> String| first + &(0..4).map(|at| pad(cell(at))).collect::<String>() + "\n";
        let value = |row: usize, at: usize| (blanks[row] != at).then_some((row * 7 + at * 31) as f64 + 0.5);
        let mut text = line("time            ".into(), &|at| format!("probe{at}"));
        for row in 0..blanks.len() {
            text += &line(format!("2024-01-31T10:{row:02}"), &|at| value(row, at).map_or(String::new(), |value| value.to_string()));
        }
        let table = one(&text);
        prop_assert_eq!(names(&table), ["probe0", "probe1", "probe2", "probe3"]);
        for (at, channel) in table.channels.iter().enumerate() {
            let read: Vec<_> = channel.values.iter().map(|value| Some(*value).filter(|value| !value.is_nan())).collect();
            prop_assert_eq!(read, (0..blanks.len()).map(|row| value(row, at)).collect::<Vec<_>>());
        }
    }
}
