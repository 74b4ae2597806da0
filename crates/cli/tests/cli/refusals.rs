//! Each failure names its cause and fix, and leaves earlier results and state alone.

use crate::support::{Desk, plant};

#[test]
fn bad_input_and_bad_options() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out --state model --target yield");
    desk.write("empty.csv", "");
    desk.write("rows.csv", plant(0..50, false));
    desk.refuses("run empty.csv --out out --state model", &["empty"]);
    let cases: [(&str, &[&str]); 15] = [
        ("absent.csv", &["absent.csv"]),
        ("plant.csv --target yeild", &["'yeild' matches no channel", "closest are 'yield'"]),
        ("plant.csv --target yield --inputs flow,wets", &["--inputs 'wets'"]),
        ("plant.csv --inputs flow", &["Add --target"]),
        ("plant.csv --ignore *", &["leaves no channel"]),
        ("plant.csv --target yield --learners oracle", &["oracle", "contexts"]),
        ("plant.csv --target yield --task ranking", &["regression or classification"]),
        ("plant.csv --target yield --label-delay -1", &["--label-delay", "such as 24"]),
        ("plant.csv --target yield --memory lots", &["--memory", "64MB"]),
        ("plant.csv --target yield --memory 10", &["memory"]),
        ("plant.csv --target yield --explain 2031-01-01", &["after the last step"]),
        ("plant.csv --target yield --explain 2001-01-01", &["before the next step"]),
        ("plant.csv --target yield --explain 2023-11-15", &["too early"]),
        ("plant.csv --step 0s", &["--step", "10min"]),
        ("rows.csv --target yield --label-delay 1h", &["no time column", "number of rows"]),
    ];
    for (arguments, words) in cases {
        desk.refuses(&format!("run {arguments} --out out --state fresh"), words);
    }
}

#[test]
fn results_that_cannot_be_written() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out");
    desk.refuses("run plant.csv --out plant.csv --state model", &["cannot write results", "--out"]);
    desk.write("out/predictions.csv/inside", "");
    desk.refuses("run plant.csv --out out --state model --target yield", &["predictions.csv is a folder"]);
}

#[test]
fn results_never_replace_an_input() {
    let desk = Desk::new();
    desk.call("run plant.csv --out out");
    desk.refuses("run out/cleaned.csv --out out", &["would replace", "cleaned.csv"]);
    desk.refuses("run out/cleaned.csv --out out/../out --format parquet", &["would replace"]);
    desk.write("flags.csv", plant(0..50, true));
    desk.refuses("run flags.csv --out .", &["would replace", "flags.csv"]);
}
