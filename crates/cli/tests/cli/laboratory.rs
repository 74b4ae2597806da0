//! A target in a sparse file of its own.

use crate::support::{Desk, plant};

/// Splits the plant into its sensors and a laboratory's every eighth yield, with a second figure for each sample.
fn split(desk: &Desk, rows: usize, samples: usize) {
    let plant = plant(0..rows, true);
    let lines = || plant.lines().map(|line| line.rsplit_once(',').unwrap());
    desk.write("plant.csv", lines().map(|(sensors, _)| format!("{sensors}\n")).collect::<String>());
    let sample = |(sensors, label): (&str, &str)| format!("{},{label},{label}\n", &sensors[..19]);
    let samples: String = lines().skip(1).take(samples).step_by(8).map(sample).collect();
    desk.write("lab.csv", format!("Sampled,Yield (%),Mass\n{samples}"));
}

#[test]
fn what_comes_with_a_label_does_not_give_it_away() {
    let desk = Desk::new();
    split(&desk, 600, 600);
    let inputs = |out: &str| desk.summary(out)["targets"][0]["explanations"][0]["inputs"].to_string();
    let said = desk.call("run plant.csv lab.csv --target yield --label-delay 4h --out out");
    assert!(said.contains("come with the labels (--inputs overrules this): lab.Mass"), "{said}");
    assert!(inputs("out").contains("plant.flow") && !inputs("out").contains("lab.Mass"));
    desk.call("run plant.csv lab.csv --target yield --inputs * --out all");
    assert!(inputs("all").contains("lab.Mass"));
}

#[test]
fn a_target_goes_by_its_words_in_later_runs_too() {
    let desk = Desk::new();
    let run = "run plant.csv lab.csv --target yield --state model --out out";
    split(&desk, 400, 350);
    desk.call(run);
    split(&desk, 600, 600);
    assert!(desk.call(run).contains("6 late labels"));
    assert_eq!(desk.summary("out")["targets"][0]["target"], "lab.Yield (%)");
    desk.refuses("run plant.csv lab.csv --target lab", &["several channels", "'lab.Mass'"]);
}
