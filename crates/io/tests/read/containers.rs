use std::io::Write;

use sensemble_io::read::{ReadOptions, read};

use crate::support::*;

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}

#[test]
fn any_separator_and_line_end() {
    for separator in [",", ";", "\t", "|", ", ", "~"] {
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(
                csv(&one(CLEAN.replace(',', separator).replace('\n', end))),
                CLEAN,
                "{separator:?} {end:?}"
            );
        }
    }
}

#[test]
fn columns_of_spaces() {
    let text = "  time            a     b\n2024-01-31 10:00  1.5   10\n2024-01-31 11:00  2.25  20 \n2024-01-31 12:00  NA    30\n";
    assert_eq!(csv(&one(text)), CLEAN);
}

#[test]
fn gzip_and_other_encodings() {
    assert_eq!(csv(&one(gzip(CLEAN.as_bytes()))), CLEAN);
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(csv(&one(utf16)), CLEAN);
    assert_eq!(
        names(&one(b"Au\xdfentemperatur (\xb0C);F\xfcllh\xf6he\n1;2\n3;5\n")),
        ["Außentemperatur (°C)", "Füllhöhe"]
    );
}

#[test]
fn workbooks() {
    let xlsx = one(include_bytes!("fixtures/book.xlsx"));
    assert_eq!(csv(&xlsx), CLEAN);
    tells(&xlsx, &["sheet `Data` (not read: Notes", "#DIV/0! (1)", "1 summary row (line 8"]);
    let xls = one(include_bytes!("fixtures/book.xls"));
    assert_eq!((csv(&xls).as_str(), units(&xls)), (CLEAN, vec!["ppb", "ppb"]));
    let sheet = ReadOptions { sheet: Some("Dta".into()), ..ReadOptions::default() };
    refused(include_bytes!("fixtures/book.xlsx"), sheet, &["no sheet `Dta`", "Notes, Data"]);
}

#[test]
fn parquet() {
    let table = one(include_bytes!("fixtures/table.parquet"));
    assert_eq!(csv(&table), CLEAN);
    tells(&table, &["lists are not read: tags"]);
}

#[test]
fn json_lines_with_nested_late_and_broken_parts() {
    let text = r#"{"time": "2024-01-31T10:00:00", "air": {"a": 1.5}}
{"air": {"a": NaN}, "time": "2024-01-31T11:00:00", "b": 20}
{"time": "2024-01-31T12:00:00", "air": {"a": 3}, "b": null, "c": [true, 4]}
{"time": "2024-01-31T13:00"#;
    let table = one(text);
    assert_eq!(names(&table), ["air.a", "b", "c.0", "c.1"]);
    assert_eq!([0, 1, 2, 3].map(|at| column(&table, at)), ["1.5 _ 3", "_ 20 _", "_ _ 1", "_ _ 4"]);
    tells(&table, &["1 row with broken syntax (line 4)"]);
}

#[test]
fn line_protocol() {
    let text = r#"# made by hand
air,site=roof,unit=a\ 1 temp=1.5,count=3i,note="say \"hi\", then go" 1706695200000000000
air,unit=a\ 1,site=roof temp=2.5,open=t 1706698800000000000
air,site=yard,unit=b temp=-4e-1 1706698800000000000
"#;
    let expected = "time,roof.a 1.air.temp,roof.a 1.air.count,roof.a 1.air.open,yard.b.air.temp\n\
        2024-01-31T10:00:00Z,1.5,3,,\n2024-01-31T11:00:00Z,2.5,,1,-0.4\n";
    assert_eq!(csv(&one(text)), expected);
}

#[test]
fn a_folder_is_read_in_counting_order_and_without_its_other_files() {
    let licence = "Copyright (c) 2024 The authors\n\nPermission is granted to use this\nwithout charge, and without any promise.\nSee the terms.\n";
    let (folder, _) = write(&[
        ("part10.csv", "a,b\n5,6\n"),
        ("part2.csv", "a,b\n1,2\n3,4\n"),
        ("LICENSE", licence),
        (".hidden", "a,b\n0,0\n"),
    ]);
    let table = read(&[folder.path().into()], &ReadOptions::default()).unwrap();
    assert_eq!(csv(&table), "time,a,b\n0,1,2\n1,3,4\n2,5,6\n");
    tells(&table, &["Left out", "LICENSE"]);
}

#[test]
fn quoted_cells_may_span_pages() {
    let text = minutes("note,a", 0..6000, |row| format!("\"line {row},\n\"\"two\"\"\",{row}"));
    let table = one(text + "12\" pipe,x\n");
    assert_eq!((table.times.len(), table.channels[0].raw.mean), (6000, 2999.5));
    tells(&table, &["line 12002: `12\" pipe x`"]);
}

#[test]
fn json_in_an_array_or_spread_over_lines() {
    let rows = [
        r#"{"time": "2024-01-31T10:00:00", "a": 1.5, "b": 10}"#,
        r#"{"time": "2024-01-31T11:00:00", "a": 2.25, "b": 20, "note": "} \"{"}"#,
        r#"{"time": "2024-01-31T12:00:00", "a": NaN, "b": 30}"#,
    ];
    let spread = rows.map(|row| row.replacen('{', "{\n  ", 1).replace(", ", ",\n  "));
    let forms = [
        format!("[{}]", rows.join(",")),
        format!("[\n{}\n]\n", spread.join(",\n")),
        spread.join("\n"),
        rows.join("\r"),
        rows.join("\r\n"),
    ];
    for form in forms {
        assert_eq!(csv(&one(&form)), CLEAN, "{form}");
    }
    for wrapped in [format!(r#"{{"data": [{}]}}"#, rows.join(",")), r#"{"a": {"0": 1, "1": 2}}"#.into()] {
        refused(wrapped, ReadOptions::default(), &["an object for each row", "orient='records'"]);
    }
}

#[test]
fn json_of_many_pages_with_a_key_that_comes_last() {
    let row = |at: i64| {
        format!(
            r#"{{"time": {}, "a": {at}{}}}"#,
            1_706_695_200 + at,
            if at == 19_999 { r#", "b": 7"# } else { "" }
        )
    };
    let mut rows: Vec<String> = (0..20_000).map(row).collect();
    rows[15_000] = r#"{"time": oops}"#.into();
    for (text, line) in
        [(rows.join("\r\n"), "line 15001"), (format!("[\n{}]", rows.join(",\n")), "line 15002")]
    {
        let table = one(text);
        assert_eq!(
            [0, 1].map(|at| (table.channels[at].raw.count, table.channels[at].raw.max)),
            [(19_999, 19_999.0), (1, 7.0)]
        );
        tells(&table, &["1 row with broken syntax", line]);
    }
}

#[test]
fn a_request_to_stop_ends_the_reading() {
    let options = ReadOptions::default();
    options.stop.request();
    refused(CLEAN, options.clone(), &["asked to stop"]);
    refused("{\"a\": 1}\n{\"a\": 2}\n", options, &["asked to stop"]);
}

#[test]
fn a_stamp_a_number_and_a_word_are_split_at_the_commas() {
    for cells in ["10:00,18.5,Good", "10:00:00,18,Good"] {
        assert_eq!(
            counts(&one(format!("time,a,note\n2024-01-30 {cells}\n2024-01-31 {cells}\n"))),
            [("a", 2)]
        );
    }
}
