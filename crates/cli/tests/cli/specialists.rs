//! New inputs in `run`, and `reproduce overmind`.

use crate::support::{Desk, plant};

#[test]
fn a_sensor_that_comes_with_a_later_file_is_adopted() {
    let desk = Desk::new();
    let without_flow = |line: &str| {
        let mut cells: Vec<_> = line.split(',').collect();
        cells.remove(4);
        cells.join(",") + "\n"
    };
    desk.write("before.csv", plant(0..600, true).lines().map(without_flow).collect::<String>());
    desk.write("after.csv", plant(600..1000, true));
    desk.call("run before.csv --target yield --state state --out first");
    let said = desk.call("run after.csv --state state --out second");
    assert!(said.contains("The new input flow helps") && said.contains("took"), "{said}");
    let specialists = &desk.summary("second")["targets"][0]["specialists"];
    assert_eq!(specialists["adoptions"][0]["input"], "flow");
    assert_eq!(
        specialists["regimes"][0]["importances"].as_array().unwrap().len(),
        specialists["inputs"].as_array().unwrap().len()
    );
}

#[test]
fn the_papers_experiments_run_on_simulated_data_and_on_a_table() {
    let desk = Desk::new();
    assert!(desk.call("reproduce overmind --out simulated").contains("on simulated data"));
    let summary = desk.summary("simulated");
    let figure = |path: &str| summary.pointer(path).and_then(|figure| figure.as_f64()).unwrap();
    assert!(
        figure("/comparisons/0/default/by_regime/1") < 0.8 * figure("/comparisons/0/default/by_regime/0")
    );
    assert!(
        figure("/transfer/default/rmse")
            < 0.9 * figure("/transfer/ignoring").min(figure("/transfer/discarding"))
    );

    desk.call("reproduce overmind plant.csv --target yield --new-input flow --out table");
    assert_eq!(desk.summary("table")["transfer"]["default"]["adoption"]["helps"], true);
    desk.refuses("reproduce overmind plant.csv --target yeild --out table", &["'yeild'", "'yield'"]);
    desk.refuses("reproduce luda plant.csv --target yield --out table", &["overmind"]);
}
