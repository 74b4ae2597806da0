//! What silence means depends on the sensor's habit.

use sensemble::learn::Random;

use crate::support::Bench;

/// Plays `sensor` on a simulated room temperature for 600 minutes, and then lets it fall silent. Gives the steps
/// with no reading among the last 300 of those minutes, and the steps with one afterwards.
fn play(topic: &str, mut sensor: impl FnMut(f64, &mut Random) -> Option<String>) -> (usize, usize) {
    let (mut bench, mut random, mut heat) = (Bench::new(), Random::new(3), 20.0);
    for minute in 0..900 {
        heat += 0.04 * random.normal();
        if let Some(payload) = sensor(heat, &mut random).filter(|_| minute < 600) {
            bench.send(topic, payload);
        }
        bench.send("timer", "1");
        bench.wait(60);
    }
    let has_reading = |step: &&serde_json::Value| {
        let mut channels = step["channels"].as_array().unwrap().iter();
        channels.any(|channel| channel["channel"] != "timer" && !channel["reading"].is_null())
    };
    let count = |steps: &[_]| steps.iter().filter(has_reading).count();
    (300 - count(&bench.steps[300..600]), count(&bench.steps[600..]))
}

fn on_change(write: fn(f64) -> String) -> impl FnMut(f64, &mut Random) -> Option<String> {
    let mut sent = f64::INFINITY;
    move |heat, _| {
        ((heat - sent).abs() >= 0.1).then(|| {
            sent = heat;
            write(heat)
        })
    }
}

#[test]
fn a_value_that_is_sent_on_change_holds_until_the_silence_is_unusual() {
    let played = [
        play("hall", on_change(|heat| format!("{heat:.2}"))),
        play("zigbee2mqtt/hall", on_change(|heat| format!(r#"{{"temperature":{heat}}}"#))),
    ];
    for (missing, after_death) in played {
        assert!(missing == 0 && (1..90).contains(&after_death), "{played:?}");
    }
}

#[test]
fn the_lost_messages_of_a_sensor_on_a_timer_are_missing() {
    for (digits, loss) in [(1, 0.1), (1, 0.4), (2, 0.4), (6, 0.4)] {
        let mut lost = Vec::new();
        let (missing, after_death) = play("hall", |heat, random| {
            lost.push(random.uniform() < loss);
            (lost.last() == Some(&false)).then(|| format!("{heat:.digits$}"))
        });
        assert_eq!((missing, after_death), (lost[300..600].iter().filter(|&&lost| lost).count(), 0));
    }
}
