//! The counter of readings that are late, early, repeated or out of order.

use sensemble::{
    core::Kind,
    pipeline::sheet::{Declaration, Sheet},
};
use sensemble_live::site::Counter;

use crate::support::{Bench, SECOND};

#[test]
fn a_step_waits_for_its_lateness_and_no_longer() {
    let mut bench = Bench::new();
    bench.now += 3600;
    bench.stamped("a", 0, 1.0);
    bench.stamped("a", 89, 2.0);
    bench.stamped("b", 0, 3.0);
    assert!(bench.steps.is_empty());
    bench.stamped("c", 90, 4.0);
    assert_eq!(bench.steps.len(), 1);
    bench.stamped("b", 10, 5.0);
    assert_eq!(bench.count(Counter::Late), 1);
    assert_eq!(bench.readings(), ["10:00 a.v=1.0", "10:00 b.v=3.0", "10:01 a.v=2.0", "10:02 c.v=4.0"]);
}

#[test]
fn readings_are_summed_only_if_the_channel_is_declared_an_amount() {
    for (kind, value) in [(None, "1.0"), (Some(Kind::Amount), "3.0")] {
        let declared = Sheet(vec![Declaration { channel: "*.rain".into(), kind, ..Declaration::default() }]);
        let mut bench = Bench::with(|options| options.declared = Some(declared));
        for reading in [0, 1, 2] {
            bench.send("roof", format!(r#"{{"rain":{reading}}}"#));
            bench.wait(10);
        }
        bench.wait(300);
        assert_eq!(bench.readings()[0], format!("10:00 roof.rain={value}"));
    }
}

#[test]
fn a_wrong_clock_makes_nobody_else_late() {
    let mut bench = Bench::new();
    for minute in 0..3 {
        bench.stamped("ahead", 86_400 * 365 + 60 * minute, 1.0);
        bench.send("unset", r#"{"time":"1970-01-01T00:00:05Z","v":2}"#);
        bench.stamped("right", 60 * minute, 3.0);
        bench.wait(60);
    }
    assert_eq!(
        (bench.readings().len(), bench.count(Counter::Late), bench.count(Counter::Restamped)),
        (9, 0, 3)
    );
}

#[test]
fn a_bare_number_in_a_backlog_does_not_close_the_steps_behind_it() {
    let mut bench = Bench::new();
    bench.now += 3600;
    for minute in 0..30 {
        bench.send("bare", "1");
        bench.stamped("stamped", 60 * minute, 2.0);
    }
    assert_eq!((bench.readings().len(), bench.count(Counter::Late)), (31, 0));
}

#[test]
fn a_silence_is_told_step_by_step_unless_it_is_very_long() {
    let mut bench = Bench::new();
    for minutes in [0, 5, 5000] {
        bench.wait(60 * minutes);
        bench.send("a", "1");
    }
    bench.readings();
    assert_eq!(
        Vec::from_iter(bench.steps.iter().map(|step| step["channels"][0]["flag"] == 9)),
        [false, true, true, true, true, false, false]
    );
}

#[test]
fn the_step_is_that_of_the_middle_channel() {
    let mut bench = Bench::with(|options| options.step = None);
    for second in 0..400 {
        for (topic, every) in [("fast", 1), ("a", 10), ("b", 10), ("slow", 300)] {
            if second % every == 0 {
                bench.send(topic, "1");
            }
        }
        bench.wait(1);
    }
    assert_eq!(bench.site.pipeline().unwrap().clock().step(), 10 * SECOND);
    assert_eq!((bench.count(Counter::Taken), bench.count(Counter::Late)), (482, 0));
    assert_eq!(bench.steps[0]["time"], "2024-01-31T10:00:00Z");
}

#[test]
fn more_repeats_than_are_remembered_are_still_not_learned_twice() {
    let mut bench = Bench::with(|options| options.step = Some(86_400 * SECOND));
    bench.now += 5000;
    for _ in 0..2 {
        (0..5000).for_each(|second| bench.stamped("a", second, second as f64));
        bench.restart();
    }
    assert_eq!(bench.count(Counter::Taken), 5000);
    bench.wait(86_400);
    assert_eq!(bench.readings(), ["00:00 a.v=2499.5"]);
}
