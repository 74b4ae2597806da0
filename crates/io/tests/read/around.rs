use crate::support::*;

const BODY: &str = "2024-01-31T10:00:00,1.5,10\n2024-01-31T11:00:00,2.25,20\n2024-01-31T12:00:00,,30\n";

#[test]
fn whatever_stands_above_the_header() {
    let preambles = [
        "Roof logger\n\n",
        "\"Plot Title: 12\n",
        "Serial,1234,\nStart,2024-01-31 10:00,\n2024-01-30,,\n,,\n",
        "# one remark, with a comma\n# another\n",
        "sep=,\n",
        "Details,Values,\n",
        "```csv\n",
    ];
    for preamble in preambles {
        assert_eq!(csv(&one(format!("{preamble}{CLEAN}"))), CLEAN, "{preamble}");
    }
    assert_eq!(csv(&one("# remark\n".repeat(20_000) + CLEAN)), CLEAN);
    assert_eq!(csv(&one(format!("# {CLEAN}"))), CLEAN);
    assert_eq!(csv(&one(format!("sep=;\n{}", CLEAN.replace(',', ";")))), CLEAN);
}

#[test]
fn rows_of_units_and_types() {
    let body = "\"2024-01-31 10:00:00\",7,1.5,10\n\"2024-01-31 11:00:00\",8,2.25,20\n\"2024-01-31 12:00:00\",9,\"NAN\",30\n";
    let toa5 = one(format!(
        "\"TOA5\",\"Roof\",\"CR300\",\"17\",\"Std.10\",\"CPU:x\",\"412\",\"Hourly\"\n\"TIMESTAMP\",\"RECORD\",\"a\",\"b\"\n\"TS\",\"RN\",\"Deg C\",\"%\"\n\"\",\"\",\"Avg\",\"Smp\"\n{body}"
    ));
    assert_eq!((csv(&toa5).as_str(), units(&toa5)), (CLEAN, vec!["Deg C", "%"]));
    let rdb = "# remark\nagency_cd\tsite_no\tdatetime\ttz_cd\ta\ta_cd\n5s\t15s\t20d\t6s\t14n\t10s\n\
        X\t0123\t2024-01-31 10:00\tEST\t1.5\tP\nX\t0123\t2024-01-31 11:00\tEST\t2\tP\n";
    assert_eq!(csv(&one(rdb)), "time,a\n2024-01-31T10:00:00-05:00,1.5\n2024-01-31T11:00:00-05:00,2\n");
    assert_eq!(csv(&one("a,b\n-,-\n1,2\n3,5\n")), "time,a,b\n0,1,2\n1,3,5\n");
}

#[test]
fn groups_above_names_that_repeat() {
    assert_eq!(names(&one(format!(",roof,yard\ntime,temp,temp\n{BODY}"))), ["roof.temp", "yard.temp"]);
    assert_eq!(names(&one(format!("time,temp,temp\n{BODY}"))), ["temp", "temp (2)"]);
}

#[test]
fn summaries_repeated_headers_and_empty_parts() {
    let text = "time,,a,b,\n2024-01-31T10:00:00,,1.5,10,\n\n,,,,\ntime,,a,b,\n2024-01-31T11:00:00,,2.25,20,\n\
        # restarted\n2024-01-31T12:00:00,,,30,\nAverage,,1.9,20,\nEOF\n,,,,\n";
    let table = one(text);
    assert_eq!(csv(&table), CLEAN);
    tells(&table, &["2 summary rows (first on line 9", "1 repeated header", "1 comment (line 7"]);
}

#[test]
fn a_header_one_name_short() {
    let text = "\"date\",\"a\",\"b\"\n\"1\",2024-01-31 10:00:00,1.5,10\n\"2\",2024-01-31 11:00:00,2.25,20\n\"3\",2024-01-31 12:00:00,NA,30\n";
    assert_eq!(csv(&one(text)), CLEAN);
    assert_eq!(csv(&one("\"a\" \"b\"\n\"1\" 1.5 10\n\"2\" 2.5 20\n")), "time,a,b\n0,1.5,10\n1,2.5,20\n");
}

#[test]
fn no_header_and_headers_of_numbers() {
    assert_eq!(csv(&one(BODY)), CLEAN.replace("a,b", "column2,column3"));
    assert_eq!(csv(&one("1.5,10\n2,20\n")), "time,column1,column2\n0,1.5,10\n1,2,20\n");
    assert_eq!(names(&one(format!("time,001,002\n{BODY}"))), ["001", "002"]);
    assert_eq!(names(&one(format!(",101,102\n{BODY}"))), ["101", "102"]);
    assert_eq!(names(&one("1,2,3,y\n0.5,7,8,1\n1.5,2,2,0\n")), ["1", "2", "3", "y"]);
    assert_eq!(csv(&one("0,1,2\n0.5,7,8\n")), "time,0,1,2\n0,0.5,7,8\n");
}

#[test]
fn damaged_rows_are_reported_with_their_line() {
    let table = one(format!("{CLEAN}2024-01-31T13:00:00,1,5,40\n2024-01-3\n2024-01-31T13:00:00,4\n"));
    assert_eq!(column(&table, 0), "1.5 2.25 _ 4");
    tells(
        &table,
        &[
            "more cells than the header (line 5",
            "no time that can be read (line 6",
            "short row are missing (line 7",
        ],
    );
}
