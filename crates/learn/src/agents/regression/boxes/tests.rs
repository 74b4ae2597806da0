//! Each of the paper's mechanisms, seen at work.

use super::*;

fn teach(boxes: &mut Boxes, x: f32, label: f32) {
    boxes.learn(&[Lanes::starting_with(&[label, x])]);
}

/// One context, which reaches about one either side of zero and has seen labels of ±0.1 there.
fn settled() -> Boxes {
    let mut boxes = Boxes::new(1.0, 1_000_000);
    boxes.widen(2);
    boxes.spreads[1].centre = RunningMean { mean: 0.001, count: SPREAD_MEMORY };
    boxes.error = RunningMean { mean: 0.1, count: ERROR_MEMORY };
    (0..20).for_each(|row| teach(&mut boxes, 0.0, [0.1, -0.1][row % 2]));
    assert_eq!(spans(&boxes), [(-1.0, 1.0)]);
    boxes
}

fn spans(boxes: &Boxes) -> Vec<(f32, f32)> {
    let tenths = |edge: Lanes| (10.0 * edge.0[1]).round() / 10.0;
    boxes.summaries().map(|summary| (tenths(summary.ranges.low), tenths(summary.ranges.high))).collect()
}

#[test]
fn a_small_error_refits_the_model_and_leaves_the_range() {
    let mut boxes = settled();
    (0..100).for_each(|_| teach(&mut boxes, 0.8, 0.2));
    assert_eq!(spans(&boxes), [(-1.0, 1.0)]);
    assert!((boxes.propose(&[Lanes::starting_with(&[0.0, 0.8])]) - 0.2).abs() < 0.02);
}

#[test]
fn a_large_error_shrinks_the_range_and_another_context_is_born() {
    let mut boxes = settled();
    teach(&mut boxes, 0.7, 5.0);
    assert_eq!(spans(&boxes), [(-1.0, 0.6), (-0.3, 1.7)]);
    assert_eq!(boxes.propose(&[Lanes::starting_with(&[0.0, 0.7])]), 5.0);
}

#[test]
fn only_a_near_miss_that_would_have_been_right_grows() {
    let after = |x, label| {
        let mut boxes = settled();
        teach(&mut boxes, x, label);
        spans(&boxes)
    };
    assert_eq!(after(1.3, 0.0), [(-1.0, 1.3)]);
    assert_eq!(after(1.3, 5.0), [(-1.0, 1.0), (0.3, 2.3)]);
    assert_eq!(after(3.0, 0.0), [(-1.0, 1.0), (2.0, 4.0)]);
}

#[test]
fn a_context_that_has_shrunk_too_far_destroys_itself() {
    let mut boxes = settled();
    for x in [0.2, -0.7, -0.3, -0.1] {
        assert!(boxes.summaries().any(|summary| summary.proposal < 1.0));
        teach(&mut boxes, x, 5.0);
    }
    assert!(boxes.summaries().all(|summary| summary.proposal == 5.0), "{:?}", spans(&boxes));
}

#[test]
fn in_a_full_population_the_stalest_makes_room() {
    let mut boxes = settled();
    boxes.capacity = 2;
    [4.0, 0.0, -4.0].into_iter().for_each(|x| teach(&mut boxes, x, 0.0));
    assert_eq!(spans(&boxes), [(-1.0, 1.0), (-5.0, -3.0)]);
    assert_eq!(boxes.summaries().map(|summary| summary.staleness).collect::<Vec<_>>(), [1, 0]);
}
