//! Prints the least time, in seconds, that it takes to read a file or, given a format and a folder, to write its
//! table there. `bench/reading.py` calls it.

use std::{error::Error, ops::Range, time::Instant};

use sensemble::io::{
    read::{ReadOptions, Table, read},
    results::{Column, Folder, Kind, TableWriter},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, repeats, destination @ ..] = arguments.as_slice() else {
        return Err("give a file and a number of repeats, and perhaps a format and a folder".into());
    };
    let mut least = f64::INFINITY;
    for _ in 0..repeats.parse()? {
        let mut start = Instant::now();
        let table = read(&[path.into()], &ReadOptions::default())?;
        if let [format, out] = destination {
            start = Instant::now();
            write(&table, format, out)?;
        }
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}

fn write(table: &Table, format: &str, out: &str) -> Result<(), Box<dyn Error>> {
    let mut folder = Folder::open(out.as_ref(), &[])?;
    let channels = table.channels.iter().map(|channel| (channel.name.as_str(), Kind::Number));
    let fields = [("time", Kind::Time)].into_iter().chain(channels);
    let mut writer = TableWriter::create(&mut folder, "table", format.parse()?, table.notation, fields)?;
    writer.write(table.times.len(), |column: usize, rows: Range<usize>| match column.checked_sub(1) {
        None => Column::of_times(&table.times[rows]),
        Some(channel) => Column::Number(table.channels[channel].values[rows].to_vec()),
    })?;
    writer.finish()?;
    folder.commit()?;
    Ok(())
}
