//! Drives the engine from code, with no file: `cargo run --example soft_sensor`.
//!
//! A simulated reactor's purity is known only from a laboratory, 30 steps late. The engine predicts it
//! at each step from the temperature and the flow.

use sensemble::{Block, Clock, Engine, Error, Settings, TargetSettings, learn::Random};

fn main() -> Result<(), Error> {
    let mut engine = Engine::new(Settings {
        memory: 16_000_000,
        targets: vec![TargetSettings { channel: "purity".into(), delay: 30 }],
        ..Settings::new(Clock::Rows)
    })?;
    for (name, unit) in [("temperature", "°C"), ("flow", "l/min"), ("purity", "%")] {
        engine.add_channel(name, Some(unit), true);
    }

    let mut random = Random::new(1);
    for time in 0..5000 {
        let temperature = 80.0 + 6.0 * (time as f64 / 37.0).sin() + 0.3 * random.normal();
        let flow = 12.0 + 2.0 * (time as f64 / 91.0).cos() + 0.2 * random.normal();
        let purity = 95.0 - 0.1 * (temperature - 82.0).powi(2) - 0.4 * flow + 0.1 * random.normal();

        // The label goes in with its own step. The engine holds it back until the delay has passed.
        let block = Block {
            times: &[time],
            columns: [&temperature, &flow, &purity].map(std::slice::from_ref).into(),
        };
        let prediction = engine.advance(&block)?.predictions[0][0].number().expect("the task is regression");
        if time % 1000 == 999 {
            let (value, low, high) = (prediction.value, prediction.low, prediction.high);
            println!("step {time}: {value:.2} (90% within {low:.2} to {high:.2}); the truth is {purity:.2}");
        }
    }

    if let Some(score) = engine.targets()[0].score() {
        println!("RMSE {:.3}, against {:.3} for repeating the last label", score.rmse, score.naive_rmse);
    }
    Ok(())
}
