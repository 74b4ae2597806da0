//! The user's last word: a table of channels, notes, and the choice of what is replaced and filled.

use sensemble::io::read::Notation;

use crate::support::{Desk, plant};

fn time(row: i64) -> String {
    Notation::Local.text(1_700_002_800_000_000 + row * 3_600_000_000)
}

/// The cells of one column of a table.
fn column(desk: &Desk, file: &str, name: &str) -> Vec<String> {
    let text = desk.read(file);
    let at = text.lines().next().unwrap().split(',').position(|own| own == name).expect(name);
    text.lines().skip(1).map(|line| line.split(',').nth(at).unwrap().into()).collect()
}

fn numbers(desk: &Desk, file: &str, name: &str) -> Vec<f64> {
    column(desk, file, name).iter().map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

/// The plant, with a wild reading of `north` in row 500.
fn spiked() -> Desk {
    let desk = Desk::new();
    let mut lines = Vec::from_iter(plant(0..600, true).lines().map(String::from));
    let mut cells = Vec::from_iter(lines[501].split(','));
    cells[1] = "400";
    lines[501] = cells.join(",");
    desk.write("plant.csv", lines.join("\n"));
    desk
}

#[test]
fn notes_are_obeyed_to_the_step_and_later_ones_win() {
    for mode in ["", " --causal"] {
        let desk = spiked();
        let notes = [("*th", 300, 309, "remove"), ("south", 305, 320, "Keep"), ("north", 500, 500, "keep")];
        let notes = notes
            .map(|(name, start, end, action)| format!("{name},{},{},{action}\n", time(start), time(end)));
        desk.write("notes.csv", "channel,start,end,action\n".to_owned() + &notes.concat());
        desk.call(&format!("run plant.csv --notes notes.csv --out out{mode}"));
        let [north, south] = ["north", "south"].map(|name| column(&desk, "out/flags.csv", name).concat());
        assert_eq!(
            (&north[299..311], &south[299..311], &north[500..501]),
            ("144444444441", "144444111111", "1")
        );
        let (cleaned, read) =
            (numbers(&desk, "out/cleaned.csv", "north"), numbers(&desk, "plant.csv", "north"));
        assert!((300..310).all(|row| cleaned[row] != read[row] && (cleaned[row] - read[row]).abs() < 1.5));
        assert_eq!(cleaned[500], 400.0);
        assert!(!desk.read("out/episodes.csv").contains(&time(500)));
    }
}

#[test]
fn a_kept_reading_may_be_a_loggers_full_scale_but_never_a_missing_one() {
    for mode in ["", " --causal"] {
        let desk = Desk::new();
        let value = |row: i64| match row {
            50 | 80 => 7999,
            51 => -9999,
            _ => 300 + row * row % 17,
        };
        let rows = (0..100).map(|row| format!("{},{}\n", time(row), value(row)));
        desk.write("in.csv", "time,a\n".to_owned() + &rows.collect::<String>());
        desk.write("notes.csv", format!("channel,start,end,action\na,,{},keep\n", time(60)));
        desk.call(&format!("run in.csv --notes notes.csv --out out{mode}"));
        let flags = column(&desk, "out/flags.csv", "a");
        assert_eq!([50, 51, 80].map(|row| &*flags[row]), ["1", "9", "9"]);
        assert_eq!(numbers(&desk, "out/cleaned.csv", "a")[50], 7999.0);
    }
}

#[test]
fn a_calibration_takes_out_the_drift_since_the_last_visit() {
    let desk = Desk::new();
    desk.write(
        "notes.csv",
        format!("channel;start;end;action;value\nflow;{};{};calibrated;0,5\n", time(100), time(200)),
    );
    desk.call("run plant.csv --notes notes.csv --replace none --out out");
    let (cleaned, read) = (numbers(&desk, "out/cleaned.csv", "flow"), numbers(&desk, "plant.csv", "flow"));
    for (row, error) in [(100, 0.0), (150, 0.25), (200, 0.5), (201, 0.0)] {
        assert!((read[row] - cleaned[row] - error).abs() < 1e-8, "{row}");
    }
    assert_eq!(desk.read("out/estimates.csv").matches("calibrated").count(), 100);
}

#[test]
fn every_cell_that_is_not_its_reading_is_in_the_estimates() {
    let desk = spiked();
    for (options, spike, gap) in
        [("", "replaced", 10), (" --fill none", "removed", 0), (" --replace none", "", 10)]
    {
        desk.call(&format!("run plant.csv --out out{options}"));
        let mut changed = Vec::new();
        for name in ["north", "south", "east", "flow", "yield"] {
            let cells =
                numbers(&desk, "out/cleaned.csv", name).into_iter().zip(numbers(&desk, "plant.csv", name));
            let rows = (0..).zip(cells).filter(|(_, (value, reading))| value.to_bits() != reading.to_bits());
            changed.extend(rows.map(|(row, _)| format!("{},{name}", time(row))));
        }
        let listed = desk.rows("out/estimates.csv");
        assert_eq!(listed.len(), changed.len(), "{options}");
        assert!(changed.iter().all(|cell| listed.iter().any(|row| row.starts_with(cell))));
        let method = listed.iter().find(|row| row.contains(",400,4,")).and_then(|row| row.rsplit(',').next());
        assert_eq!(
            (method.unwrap_or(""), listed.iter().filter(|row| row.ends_with("filled")).count()),
            (spike, gap)
        );
        let [value, low, high] =
            ["value", "low", "high"].map(|name| numbers(&desk, "out/estimates.csv", name));
        assert!(
            (0..value.len())
                .all(|row| value[row].is_nan() || (low[row] < value[row] && value[row] < high[row]))
        );
    }
}

#[test]
fn the_state_keeps_notes_and_a_review_of_its_past_comes_out() {
    let desk = Desk::new();
    desk.call("run plant.csv --state s --out first");
    desk.write("notes.csv", format!("channel,start,end,action\neast,{},,remove\n", time(590)));
    desk.call("run plant.csv --state s --notes notes.csv --out second");
    assert_eq!(column(&desk, "second/flags.csv", "east").concat(), "4".repeat(10));
    desk.write("later.csv", plant(600..620, true));
    desk.call("run later.csv --state s --out third");
    assert_eq!(column(&desk, "third/flags.csv", "east").concat(), "4".repeat(20));
}

#[test]
fn what_was_inferred_can_be_written_edited_and_given_back() {
    let desk = Desk::new();
    desk.call("inspect plant.csv --write-channels channels.csv");
    desk.refuses("inspect plant.csv --write-channels channels.csv", &["channels.csv", "new file"]);
    desk.call("run plant.csv --out plain");
    desk.call("run plant.csv --channels channels.csv --out same");
    assert!(desk.read("plain/cleaned.csv") == desk.read("same/cleaned.csv"));

    desk.write("channels.csv", "channel,kind,unit,max,alias\nflow,amount,l,,water\n*,,,99\neast,,°C,21\n");
    desk.call("run plant.csv --channels channels.csv --out out");
    let (flags, read) = (column(&desk, "out/flags.csv", "east"), numbers(&desk, "plant.csv", "east"));
    assert!(read.iter().zip(&flags).all(|(&reading, flag)| reading <= 21.0 || flag == "4"));
    assert!(numbers(&desk, "out/cleaned.csv", "east").iter().all(|&value| value <= 21.0 || value.is_nan()));
    desk.call("run plant.csv --channels channels.csv --step 1d --replace none --out days");
    let totals = [("days/cleaned.csv", "water"), ("plant.csv", "flow")];
    let [daily, hourly] = totals.map(|(file, name)| numbers(&desk, file, name).iter().sum::<f64>());
    assert!((daily - hourly).abs() < 1e-4);
}

#[test]
fn a_declared_status_or_set_point_explains_a_leap() {
    let desk = Desk::new();
    let line = |row: i64| {
        let (is_on, setpoint) =
            (!(900..915).contains(&row), if (1200..1215).contains(&row) { 20.0 } else { 60.0 });
        let [a, c] =
            [20.0, 7.0].map(|period| (row as f64 / period).sin() + 0.1 * ((row * row) as f64 * period).sin());
        format!(
            "{},{:.2},{},{:.2},{setpoint}\n",
            time(row),
            a + if is_on { 80.0 } else { 20.0 },
            u8::from(is_on),
            c + setpoint
        )
    };
    desk.write(
        "in.csv",
        "time,a.temp,b.k,c.temp,d.q\n".to_owned() + &(0..1500).map(line).collect::<String>(),
    );
    desk.write("channels.csv", "channel,runs_with,setpoint\na.temp,b.k,\nc.temp,,d.q\n");
    for (options, faults) in [("", 2), (" --channels channels.csv", 0)] {
        desk.call(&format!("run in.csv --out out{options}"));
        assert_eq!(desk.rows("out/episodes.csv").len(), faults, "{options}");
    }
}

#[test]
fn a_table_of_stations_among_the_exports_gives_their_places() {
    let desk = Desk::new();
    desk.write("in/roof.csv", plant(0..50, true));
    desk.write("in/yard.csv", plant(0..50, true).replace("north", "west").replace(".1", ".2"));
    desk.write(
        "in/sites.csv",
        "No,Name,Lat,Lon,Altitude (m)\n1,Roof,48°30'N,3°15'W,25\n2,Yard,48.4,-3.2,3\n",
    );
    assert!(desk.call("run in --out out").contains("places of 2 stations"));
    let place = serde_json::json!({"latitude": 48.5, "longitude": -3.25, "elevation": 25.0});
    assert_eq!(desk.summary("out")["channels"][0]["place"], place);
}

#[test]
fn slips_in_either_table_are_named() {
    let desk = Desk::new();
    let notes = [
        ("north,2023-11-20,2023-11-21,delete", &["line 2", "`delete`"][..]),
        ("north,2023-11-21,2023-11-20,keep", &["line 2", "ends before"]),
        ("north,soon,,keep", &["`soon` is no time"]),
        ("north,01/12/2023,02/12/2023,keep", &["--date-order"]),
        ("north,2023-11-20,2023-11-21,calibrated", &["value"]),
        ("north,5,9,keep", &["another kind of time"]),
        ("nort,,,keep", &["--notes 'nort'", "north"]),
    ];
    for (row, words) in notes {
        desk.write("notes.csv", format!("channel,start,end,action\n{row}\n"));
        desk.refuses("run plant.csv --notes notes.csv", words);
    }
    for (row, word) in
        [("flow,total,,", "amount"), ("flow,,9,1", "above its max"), ("flow,,low,", "no number")]
    {
        desk.write("channels.csv", format!("channel,kind,min,max\n{row}\n"));
        desk.refuses("run plant.csv --channels channels.csv", &["channels.csv, line 2", word]);
    }
}
