//! A replay's chunks, as a broker may drop and repeat them.

use proptest::{prelude::*, test_runner::RngSeed};
use sensemble::learn::Random;
use sensemble_live::site::{Counter, Place};

use crate::support::{Bench, NOW};

/// Each chunk holds half of a row.
fn send(bench: &mut Bench, chunk: u64) -> u64 {
    let topic = Place { replay: 7, span: chunk..chunk + 1 }.add_to("sensemble/replay/rows");
    let (time, name) = (NOW + 60 * (chunk as i64 / 2 - 100), ["a", "b"][chunk as usize % 2]);
    bench.send(&topic, format!(r#"[{{"t":{time},"n":"{name}","v":{chunk}}}]"#));
    bench.site.receipts().unwrap()[&7].reached
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, ..ProptestConfig::default() })]

    #[test]
    fn losses_repeats_pauses_and_restarts_change_nothing(seed: u64) {
        let (mut smooth, mut rough, mut random) = (Bench::new(), Bench::new(), Random::new(seed));
        (0..60).for_each(|chunk| assert_eq!(send(&mut smooth, chunk), chunk + 1));
        let mut reached: u64 = 0;
        while reached < 60 {
            reached = send(&mut rough, (reached + random.below(5) as u64).saturating_sub(2));
            rough.wait(600);
            if random.below(40) == 0 {
                rough.restart();
            }
        }
        prop_assert!(smooth.steps.len() == 29 && smooth.steps == rough.steps);
        prop_assert_eq!(rough.count(Counter::Taken), 60);
    }
}
