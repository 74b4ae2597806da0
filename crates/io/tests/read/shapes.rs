use sensemble_io::read::{Kind, ReadOptions};

use crate::support::*;

#[test]
fn long_tables() {
    let plain = "time,sensor,value\n2024-01-31T10:00:00,a,1.5\n2024-01-31T10:00:00,b,10\n2024-01-31T11:00:00,b,20\n\
        2024-01-31T11:00:00,a,2.25\n2024-01-31T12:00:00,b,30\n";
    assert_eq!(csv(&one(plain)), CLEAN);
    assert_eq!(
        csv(&one(plain.replace("sensor,value", "Kennung,Betrag"))),
        CLEAN.replace("a,b", "a.Betrag,b.Betrag")
    );
}

#[test]
fn influx_annotations_and_tags() {
    let row = |table, hour, value, field, room| {
        format!(
            ",,{table},2024-01-01T00:00:00Z,2024-02-01T00:00:00Z,2024-01-31T{hour}:00:00Z,{value},{field},air,{room}\n"
        )
    };
    let head = "#group,false,false,true,true,false,false,true,true,true\n\
        #datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string\n\
        #default,_result,,,,,,,,\n,result,table,_start,_stop,_time,_value,_field,_measurement,place\n";
    let text = [
        head,
        &row(0, 10, 1, "t", "hall"),
        &row(0, 11, 2, "t", "hall"),
        &row(1, 10, 3, "t", "loft"),
        "\n",
        head,
        &row(2, 11, 4, "rh", "loft"),
    ]
    .concat();
    assert_eq!(
        csv(&one(text)),
        "time,hall.air.t,loft.air.t,loft.air.rh\n2024-01-31T10:00:00Z,1,3,\n2024-01-31T11:00:00Z,2,,4\n"
    );
}

#[test]
fn parameters_with_units_which_are_never_mixed() {
    let text = "location_id,location,datetime,lat,lon,parameter,value,unit\n7,Park,2024-01-31T10:00:00Z,1.5,2.5,o3,0.03,ppm\n\
        7,Park,2024-01-31T10:00:00Z,1.5,2.5,pm25,9,µg/m³\n7,Park,2024-01-31T11:00:00Z,1.5,2.5,o3,60,µg/m³\n7,Park,2024-01-31T11:00:00Z,1.5,2.5,pm25,8,\n";
    let table = one(text);
    assert_eq!(
        csv(&table),
        "time,o3,pm25,o3 (µg/m³)\n2024-01-31T10:00:00Z,0.03,9,\n2024-01-31T11:00:00Z,,8,60\n"
    );
    assert_eq!(units(&table), ["ppm", "µg/m³", "µg/m³"]);
    let spelled = |pair: [&'static str; 2]| {
        one(minutes("parameter,value,unit", 0..4, |row| format!("p,1,{}", pair[row as usize / 2])))
    };
    assert_eq!((spelled(["ppb", "PPB"]).channels.len(), spelled(["mW", "MW"]).channels.len()), (1, 2));
}

#[test]
fn sensors_with_clocks_of_their_own() {
    let text = "time,name,value\n2024-01-31T10:00:02,a,1.5\n2024-01-31T10:00:09,b,10\n2024-01-31T10:59:58,a,2.25\n\
        2024-01-31T11:00:11,b,20\n2024-01-31T12:00:07,b,30\n";
    assert_eq!(csv(&one(text)), CLEAN);
}

#[test]
fn a_station_column_under_any_name_however_late_it_changes() {
    let part =
        |name: &'static str, level: i64| minutes("Ort,temp", 0..5000, move |_| format!("{name},{level}"));
    let table = one(part("Nord", 1) + part("Süd", 2).split_once('\n').unwrap().1);
    assert_eq!(names(&table), ["Nord.temp", "Süd.temp"]);
    assert_eq!((table.times.len(), table.channels[1].raw.mean), (5000, 2.0));
    let numbered = "time,box,temp\n2024-01-31T10:00,1,5.5\n2024-01-31T10:00,2,6.5\n2024-01-31T11:00,1,7.5\n2024-01-31T11:00,2,8.5\n";
    assert_eq!(names(&one(numbered)), ["1.temp", "2.temp"]);
}

#[test]
fn a_label_in_two_spellings_is_one_sensor_unless_both_are_in_use() {
    let table = one(minutes("station,temp", 0..30, |row| {
        format!("{},1", ["Ｒoof.", "roof", "Roof"][row.min(2) as usize])
    }));
    assert_eq!((names(&table), table.channels[0].raw.count), (vec!["temp"], 30));
    assert_eq!(
        names(&one(minutes("sensor,value", 0..30, |row| format!("{},1", ["t", "T"][row as usize % 2])))),
        ["t", "T"]
    );
}

#[test]
fn unsorted_rows_and_repeated_stamps() {
    let text = "time,a,b\n2024-01-31T12:00:00,,30\n2024-01-31T10:00:00,1,10\n2024-01-31T11:00:00,2.25,20\n2024-01-31T10:00:00,2,\n";
    let table = one(text);
    assert_eq!(csv(&table), CLEAN);
    tells(&table, &["not in order", "1 stamp repeated"]);
}

#[test]
fn a_state_holds_until_it_is_unavailable() {
    let text = "entity_id,state,last_changed\nsensor.p,4,2024-01-31T10:00:00Z\nsensor.p,8,2024-01-31T12:15:00Z\n\
        sensor.p,unavailable,2024-01-31T14:00:00Z\nsensor.p,1,2024-01-31T15:00:00Z\nswitch.pump,on,2024-01-31T11:00:00Z\n\
        switch.pump,off,2024-01-31T13:30:00Z\nweather.home,sunny,2024-01-31T10:00:00Z\n";
    let table = with(text, ReadOptions { step: Some(3_600_000_000), ..ReadOptions::default() });
    assert_eq!(names(&table), ["sensor.p", "switch.pump"]);
    assert_eq!([column(&table, 0), column(&table, 1)], ["4 4 7 8 _ 1", "_ 1 1 0.5 0 0"]);
}

#[test]
fn what_is_no_sensor_is_set_aside_unless_named() {
    let text = minutes("entry_id,device_id,lat,lon,uptime,kWh,NO,pump", 0..40, |row| {
        format!("{row},17,1.5,2.5,{},{row},{},1", 60 * row, row % 7)
    });
    let table = one(&text);
    assert_eq!(names(&table), ["kWh", "NO", "pump"]);
    tells(&table, &["entry_id: a row counter", "lat, lon: a coordinate", "uptime: uptime"]);
    assert_eq!(names(&with(&text, keep(&["uptime", "l*"]))), ["lat", "lon", "uptime", "kWh", "NO", "pump"]);
}

#[test]
fn without_time_every_row_and_every_measurement_counts() {
    let table = one("t,rising,hour,constant,y\n1.5,1,0,7,\n,,,,\n0.5,3,2,7,1\n2.5,4,3,7,\n,,,,\n");
    assert_eq!(
        csv(&table),
        "time,t,rising,hour,constant,y\n0,1.5,1,0,7,\n1,,,,,\n2,0.5,3,2,7,1\n3,2.5,4,3,7,\n"
    );
    assert_eq!(column(&one("a\n1\n\n\"\"\n2\n"), 0), "1 _ _ 2");
    assert_eq!(names(&one(",a\n0,1.5\n1,2.5\n")), ["a"]);
}

#[test]
fn a_named_text_column_has_classes_that_keep_their_numbers() {
    let first = with("x,y\n1,bad\n2,\n3,good\n4,good\n", keep(&["y"]));
    assert_eq!(csv(&first), "time,x,y\n0,1,bad\n1,2,\n2,3,good\n3,4,good\n");
    let later = with("x,y\n5,odd\n6,good\n", ReadOptions { earlier: Some(first.decisions), ..keep(&["y"]) });
    assert_eq!(later.channels[1].kind, Kind::Classes(["bad", "good", "odd"].map(String::from).into()));
    assert_eq!((column(&later, 1).as_str(), later.times), ("2 1", vec![4, 5]));
}

#[test]
fn a_time_column_for_each_sensor() {
    let text = "Timestamp,a,Timestamp,b\n2024-01-31 10:00,1.5,2024-01-31 12:00,30\n2024-01-31 11:00,2.25,2024-01-31 11:00,20\n,,2024-01-31 10:00,10\n";
    assert_eq!(csv(&one(text)), CLEAN);
    let gust = one(
        "time,wind,time of gust,gust\n2024-01-31 10:00,1,2024-01-31 09:12,5\n2024-01-31 11:00,2,2024-01-31 10:47,6\n",
    );
    assert_eq!(csv(&gust), "time,wind,gust\n2024-01-31T10:00:00,1,5\n2024-01-31T11:00:00,2,6\n");
}

#[test]
fn rows_of_different_lengths() {
    let rows = "2024-01-31 10:00,door,1\n2024-01-31 10:00,tilt,1,2,3,4\n2024-01-31 11:00,door,0\n2024-01-31 12:00,door,1\n";
    assert_eq!(
        names(&one(format!("time,sensor,v,x,y,z\n{rows}"))),
        ["door.v", "tilt.v", "tilt.x", "tilt.y", "tilt.z"]
    );
}
