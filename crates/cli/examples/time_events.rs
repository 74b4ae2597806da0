//! Prints the least seconds that a catalog's recordings take to decode, to decode and describe as the papers do,
//! and to decode and describe in every view. `bench/events.py` calls it.

use std::{env, error::Error, hint::black_box, path::PathBuf, time::Instant};

use rayon::prelude::*;
use sensemble::io::read::waves::{read_catalog, read_recording};
use sensemble::io::read::{ReadError, ReadOptions};
use sensemble::learn::signal::{EventFeatures, Sampling, Trace, band_powers, envelope_code};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let entries = read_catalog(&PathBuf::from(env::args().nth(1).ok_or("give a catalog")?))?;
    let papers = |trace: &Trace| {
        black_box((envelope_code(&trace.samples, trace.rate, None), band_powers(&trace.samples)));
    };
    let views = |trace: &Trace| {
        black_box(EventFeatures::of(&[Sampling::new(trace.rate, trace.end() - trace.start).clip(&[trace])]));
    };
    for describe in [|_: &Trace| {}, papers, views] {
        let mut least = f64::INFINITY;
        for _ in 0..3 {
            let start = Instant::now();
            entries.par_iter().try_for_each(|entry| {
                read_recording(&entry.path, &ReadOptions::default())?.traces.iter().for_each(describe);
                Ok::<_, ReadError>(())
            })?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        println!("{least}");
    }
    Ok(())
}
