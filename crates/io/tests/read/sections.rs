//! Files that hold several tables, and tables that go on in other files.

use std::io::{Cursor, Write};

use sensemble_io::read::{ReadOptions, Stream};

use crate::support::*;

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_column_added_under_a_new_header() {
    for (before, after) in [(3, 4), (5, 400), (4000, 4100)] {
        let first = minutes("a,b", 0..before, |_| "1,2".into());
        let second = minutes("c,a,b", before..after, |_| "3,1,2".into());
        let table = one(first.clone() + &second);
        let (all, late) = (after as u64, (after - before) as u64);
        assert_eq!(counts(&table), [("a", all), ("b", all), ("c", late)]);
        assert_eq!(
            table.channels.iter().map(|channel| channel.raw.mean).collect::<Vec<_>>(),
            [1.0, 2.0, 3.0]
        );
        let (_folder, paths) = write(&[("export.csv", first + &second)]);
        assert_eq!(Stream::open(&paths, &ReadOptions::default()).unwrap().table().channels.len(), 3);
    }
    let respelled = minutes("c,a", 9..40, |_| "3,1".into()).replace("time", "Timestamp");
    assert_eq!(
        counts(&one(minutes("a,b", 0..9, |_| "1,2".into()) + &respelled)),
        [("a", 40), ("b", 9), ("c", 31)]
    );
    let table = one(format!("{CLEAN}a,time\n"));
    assert_eq!(csv(&table), CLEAN);
    tells(&table, &["left out one of its tables"]);
}

#[test]
fn a_column_added_without_a_header_is_refused_at_its_line() {
    let text = minutes("a", 0..600, |row| if row < 300 { "1" } else { "1,2" }.into());
    refused(text, ReadOptions::default(), &["line 302", "more cells than the header"]);
}

#[test]
fn a_logger_that_writes_its_whole_header_again() {
    let part = |names: &str, units: &str, rows, cells: &str| {
        let table = minutes(names, rows, |_| cells.into());
        "TOA5,Roof,CR300,17\n".to_owned() + &table.replacen('\n', &format!("\nTS,{units}\n"), 1)
    };
    let text = part("a,b", "m,V", 0..9, "1,2")
        + &part("a,b", "m,V", 9..20, "1,2")
        + &part("a,c,b", "m,hPa,V", 20..30, "1,3,2");
    let table = one(text);
    assert_eq!(
        (counts(&table), units(&table)),
        (vec![("a", 30), ("b", 30), ("c", 10)], vec!["m", "V", "hPa"])
    );
    assert_eq!(table.account.warnings(), [""; 0]);
}

#[test]
fn tables_with_different_tags() {
    let table = |number: usize, tags: &str, field: &str, labels: &str| {
        let rows =
            lines(5, |row| format!(",,{number},2024-01-31T10:0{row}:00Z,{number}.5,{field},air,{labels}"));
        format!(
            "#group,false,false,false,false,true,true,true\n#default,_result,,,,,,\n,result,table,_time,_value,_field,_measurement,{tags}\n{rows}\n"
        )
    };
    let text = table(0, "room", "temp", "hall")
        + &table(1, "floor,room", "temp", "up,bed")
        + &table(2, "room", "co2", "hall");
    let table = one(text);
    assert_eq!(counts(&table), [("hall.air.temp", 5), ("hall.air.co2", 5), ("up.bed.air.temp", 5)]);
    assert_eq!(table.channels.iter().map(|channel| channel.raw.mean).collect::<Vec<_>>(), [0.5, 2.5, 1.5]);
}

#[test]
fn a_backup_file_is_continued() {
    let (old, new) = (minutes("a", 0..5, |_| "1".into()), minutes("b,a", 5..9, |_| "2,1".into()));
    for backup in ["roof.dat.backup", "roof.dat.1.backup", "roof.dat.bak", "roof.dat.2"] {
        assert_eq!(counts(&files(&[(backup, &old), ("roof.dat", &new)])), [("a", 9), ("b", 4)], "{backup}");
    }
}

#[test]
fn zip_archives() {
    assert_eq!(csv(&one(zipped(&[("data/roof.csv", CLEAN), ("__MACOSX/._roof.csv", "x")]))), CLEAN);
    let (roof, yard) = (minutes("a", 0..90, |_| "1".into()), minutes("a", 0..90, |_| "2".into()));
    let members = [
        ("yard.csv", &*yard),
        ("roof.csv", &roof),
        ("moves.txt", "date,height\n1950-01-01,44\n"),
        ("readme.txt", "Hello"),
    ];
    let table = one(zipped(&members));
    assert_eq!(counts(&table), [("roof.a", 90), ("yard.a", 90)]);
    tells(&table, &["Left out", "moves.txt"]);
    let mut damaged = zipped(&[("roof.csv", &roof)]);
    damaged[60] ^= 0xff;
    refused(damaged, ReadOptions::default(), &["zip archive"]);
}

#[test]
fn long_term_rows_of_a_history_are_means_of_the_hour_before() {
    let entity = |name: &str, values: [f64; 5]| {
        let times = ["01:00:00.000", "02:00:00.000", "03:00:00.000", "03:30:00.250", "05:00:00.125"];
        lines(5, |row| format!("sensor.{name},{},2024-01-31T{}Z", values[row], times[row]))
    };
    let text = format!(
        "entity_id,state,last_changed\n{}{}",
        entity("room", [20.0, 22.0, 21.0, 21.0, 21.0]),
        entity("energy", [5.0, 6.0, 7.0, 7.0, 7.0])
    );
    let table = with(text, ReadOptions { step: Some(3_600_000_000), ..ReadOptions::default() });
    assert_eq!(table.notation.text(table.times[0]), "2024-01-31T00:00:00Z");
    assert!(
        column(&table, 0).starts_with("20 22 21 21") && column(&table, 1).starts_with("_ 5 6 7"),
        "{}",
        csv(&table)
    );
}

#[test]
fn a_thermostats_room_is_an_attribute() {
    let sensor =
        lines(300, |row| format!("sensor.hall,19.{row},2024-01-31T10:{:02}:{:02}.250Z", row / 60, row % 60));
    let modes = ["heat,20.5,heating,,,21", "off,20.7,off,,,21", "unavailable", "off,20.1,off,,,18"];
    let thermostat = lines(4, |row| {
        let (state, rest) = modes[row].split_at(modes[row].find(',').unwrap_or(modes[row].len()));
        format!("climate.bed,{state},2024-01-31T10:0{row}:00.250Z{rest}")
    });
    let header = "entity_id,state,last_changed,current_temperature,hvac_action,target_temp_high,target_temp_low,temperature\n";
    for rows in [format!("{sensor}{thermostat}"), format!("{thermostat}{sensor}")] {
        let table = one(format!("{header}{rows}"));
        let mut found = counts(&table);
        found.sort();
        assert_eq!(
            found,
            [("climate.bed.current_temperature", 3), ("climate.bed.temperature", 3), ("sensor.hall", 300)]
        );
        assert_eq!(table.account.warnings(), [""; 0]);
    }
}
