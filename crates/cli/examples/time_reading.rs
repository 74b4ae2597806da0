//! Prints the least time, in seconds, that reading a file takes. `bench/reading.py` calls it.

use std::{error::Error, time::Instant};

use sensemble::io::read::{ReadOptions, read};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, repeats] = arguments.as_slice() else {
        return Err("give a file and a number of repeats".into());
    };
    let mut least = f64::INFINITY;
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        read(&[path.into()], &ReadOptions::default())?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
