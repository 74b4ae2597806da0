//! For `bench/bindings.py`: the seconds that the library takes over the work of the Python package's batch calls.

use std::{hint::black_box, path::PathBuf, time::Instant};

use sensemble::{
    RunOptions,
    io::{read::read, results::Format},
    learn::{Classifier, Learner, Regressor},
};
// For the allocator, which the package has too.
use sensemble_cli as _;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, call, file, repeats] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: time_library fit|predict|classify|run FILE REPEATS".into());
    };
    let table = read(&[file.into()], &Default::default())?;
    let cells = |row| table.channels.iter().map(move |channel| channel.values[row]);
    let (cells, width) = (Vec::from_iter((0..table.times.len()).flat_map(cells)), table.channels.len());
    let rows = || cells.chunks(width).map(|row| (&row[..width - 1], row[width - 1]));
    let fit = |count| {
        let mut model = Regressor::default();
        rows().take(count).for_each(|(inputs, label)| model.learn(inputs, label));
        model
    };
    let mut options = RunOptions::new([file], PathBuf::from(file).with_extension("out"));
    (options.format, options.learning.targets) =
        (Format::Parquet, vec![table.channels[width - 1].name.clone()]);

    let (fitted, mut least) = (fit(1000), f64::MAX);
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        match call.as_str() {
            "fit" => drop(black_box(fit(usize::MAX))),
            "predict" => {
                let mut model = fitted.clone();
                black_box(Vec::from_iter(rows().map(|(inputs, _)| model.issue(inputs).0)));
            }
            "classify" => {
                let mut model = Classifier::default();
                rows().for_each(|(inputs, label)| model.learn(inputs, usize::from(label > 0.0)));
                black_box(model);
            }
            _ => drop(sensemble::run(&options, &mut |_| {})?),
        }
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
