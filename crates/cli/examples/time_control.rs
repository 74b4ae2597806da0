//! For `bench/control.py`: plays the contextual task with the given seed, and prints the rounds, the actions
//! taken and the least time of a few games, as JSON.

use std::time::Instant;

use sensemble_papers::amoeba::contextual;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args().nth(1).ok_or("usage: time_control SEED")?.parse()?;
    let (rounds, mut actions, mut seconds) = (contextual::rounds(seed), Vec::new(), f64::MAX);
    for _ in 0..3 {
        let start = Instant::now();
        actions = contextual::play(&rounds, seed);
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    println!("{}", serde_json::json!({ "rounds": rounds, "actions": actions, "seconds": seconds }));
    Ok(())
}
