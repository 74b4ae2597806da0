//! Times a site with no broker: `time_steps CHANNELS STEPS TARGETS` prints microseconds per step for the engine in one
//! block, the engine a row at a time, and the site from JSON messages to JSON outputs.

use std::time::Instant;

use sensemble::{
    Block, Channel, Pipeline,
    learn::Random,
    pipeline::{
        Decisions, Learning,
        time::{Grid, Notation},
    },
};
use sensemble_live::{Message, Site, SiteOptions};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STEP: i64 = 60_000_000;
const START: i64 = 1_700_002_800_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sizes: Vec<usize> = std::env::args().skip(1).map(|size| size.parse()).collect::<Result<_, _>>()?;
    let [channels, steps, targets] = sizes[..] else { return Err("give channels, steps and targets".into()) };
    let (mut random, mut level) = (Random::new(0), 0.0);
    let mut wander = |_| {
        level = 0.98 * level + random.normal();
        level
    };
    let levels = [(); 4].map(|()| Vec::from_iter((0..steps).map(&mut wander)));
    let column = |channel: usize| {
        levels[channel % 4]
            .iter()
            .map(|level| (100.0 * level + 30.0 * random.normal()).round() / 100.0)
            .collect()
    };
    let columns: Vec<Vec<f64>> = (0..channels).map(column).collect();
    let times = Vec::from_iter((0..steps as i64).map(|step| START + step * STEP));
    let names = Vec::from_iter((0..channels).map(|channel| format!("s{channel}.v")));
    let learning = Learning { targets: names[..targets].into(), ..Learning::default() };
    let per_step = |began: Instant| began.elapsed().as_secs_f64() * 1e6 / steps as f64;

    let block = Block { times: &times, columns: columns.iter().map(Vec::as_slice).collect() };
    for rows in [steps, 1] {
        let grid = Some(Grid::choose(&[], Notation::Local, &Default::default(), Some(STEP), None)?);
        let mut pipeline = Pipeline::new(learning.clone(), Decisions { grid, ..Decisions::default() })?;
        names.iter().for_each(|name| _ = pipeline.add_channel(Channel::named(name, None), true));
        let began = Instant::now();
        for first in (0..steps).step_by(rows) {
            pipeline.push(&block.rows(first..first + rows))?;
        }
        print!("{:.1} ", per_step(began));
    }

    let message = |row: usize| {
        let fields = names.iter().zip(&columns).map(|(name, column)| format!(r#","{name}":{}"#, column[row]));
        format!(r#"{{"ts":{}{}}}"#, times[row], String::from_iter(fields))
    };
    let messages = Vec::from_iter((0..steps).map(message));
    let learning =
        Learning { targets: learning.targets.iter().map(|name| format!("t.{name}")).collect(), ..learning };
    let mut site =
        Site::new(String::new(), &SiteOptions { learning, step: Some(STEP), ..Default::default() }, None)?;
    let (began, mut output) = (Instant::now(), Vec::new());
    for (payload, &received) in messages.iter().zip(&times) {
        site.take(Message { received, topic: "t", payload: payload.as_bytes() }, &mut |step| {
            output.clear();
            serde_json::to_writer(&mut output, &step).expect("every key is a string");
        })?;
    }
    println!("{:.1}", per_step(began));
    Ok(())
}
