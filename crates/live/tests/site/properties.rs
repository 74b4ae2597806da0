//! What makes a checkpoint and a log enough.

use proptest::{prelude::*, test_runner::RngSeed};
use sensemble::learn::Random;
use sensemble_live::site::Counter;

use crate::support::{Bench, NOW, SECOND};

/// Topics, with payloads that are sound, repeated, late, early or junk.
fn message(random: &mut Random, now: i64) -> (String, String) {
    let (device, value) = (random.below(4), random.below(3));
    let stamp = now + [0, 0, -20, -70, -400, 30, 9000][random.below(7)];
    match random.below(8) {
        0 => (format!("bare/{device}"), ["1", "nan", "-127", "word"][random.below(4)].into()),
        1 => (format!("zigbee2mqtt/{device}"), format!(r#"{{"a":{value},"b":{}}}"#, random.below(2))),
        2 => ("sensemble/labels/lab".into(), format!(r#"{{"time":{stamp},"value":{value}}}"#)),
        3 => ("sensemble/tick".into(), String::new()),
        4 => (format!("once/{}", random.below(40)), "1".into()),
        _ => (format!("json/{device}"), format!(r#"{{"ts":{stamp},"v":{value}}}"#)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

    #[test]
    fn restarts_and_a_log_of_only_what_mattered_change_nothing(seed: u64, is_step_given: bool) {
        let bench = || Bench::with(|options| {
            options.step = options.step.filter(|_| is_step_given);
            (options.learning.targets, options.learning.memory) = (vec!["lab".into()], Some(4_000_000));
        });
        let (mut unbroken, mut rebuilt, mut random) = (bench(), bench(), Random::new(seed));
        for _ in 0..600 {
            unbroken.now += random.below(12) as i64;
            rebuilt.now = unbroken.now;
            let (topic, payload) = message(&mut random, unbroken.now);
            if unbroken.send(&topic, &payload) {
                prop_assert!(rebuilt.send(&topic, &payload));
            }
            if random.below(100) == 0 {
                rebuilt.restart();
            }
        }
        prop_assert!(unbroken.steps.len() > 5 && unbroken.steps == rebuilt.steps);
        prop_assert!(unbroken.save() == rebuilt.save());
    }

    #[test]
    fn order_and_repeats_within_the_lateness_change_nothing(seed: u64) {
        let mut random = Random::new(seed);
        let readings = (0..100).flat_map(|minute| ["a", "b", "c"].map(|name| (name, 60 * minute, (minute % 17) as f64)));
        let ordered = Vec::from_iter(readings);
        let mut shuffled = ordered.clone();
        shuffled.extend((0..100).map(|_| ordered[random.below(300)]));
        shuffled.sort_by_cached_key(|&(_, time, _)| time + if time == 0 { 0 } else { random.below(300) as i64 });
        let [ordered, shuffled] = [ordered, shuffled].map(|readings| {
            let mut bench = Bench::with(|options| options.lateness = Some(300 * SECOND));
            bench.now = NOW + 86_400;
            readings.into_iter().for_each(|(name, time, value)| bench.stamped(name, time, value));
            bench.readings();
            (bench.count(Counter::Taken), bench.steps)
        });
        prop_assert!(ordered.0 == 300 && ordered == shuffled);
    }
}
