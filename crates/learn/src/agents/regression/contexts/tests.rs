//! Each of the paper's mechanisms, seen at work.

use super::*;

const PLENTY: usize = 50_000_000;

fn contexts(bytes: usize) -> Contexts {
    let mut contexts = Contexts::new(1, 64, 65_536, bytes, 7);
    contexts.widen(3);
    contexts
}

/// Teaches `rows` of two inputs, uniform over a unit square at `corner`.
fn teach(contexts: &mut Contexts, rows: usize, corner: f32, mut label: impl FnMut(f32, f32) -> f32) {
    let mut random = Random::new(contexts.history.count());
    for _ in 0..rows {
        let [x, y] = [(); 2].map(|()| corner + random.uniform() as f32);
        contexts.learn(&[Lanes::starting_with(&[label(x, y), x, y])]);
    }
}

fn ask(contexts: &Contexts, x: f32, y: f32) -> f32 {
    contexts.propose(&[Lanes::starting_with(&[0.0, x, y])])
}

fn alive(contexts: &Contexts) -> usize {
    let population = &contexts.populations[0];
    population.contexts.len() - 2 * population.vacant.len()
}

fn wave(x: f32, y: f32) -> f32 {
    (6.0 * x).sin() * (4.0 * y).cos()
}

#[test]
fn births_let_lines_follow_a_curved_surface() {
    let mut contexts = contexts(PLENTY);
    teach(&mut contexts, 63, 0.0, wave);
    assert_eq!(alive(&contexts), 1);
    teach(&mut contexts, 1, 0.0, wave);
    assert_eq!(alive(&contexts), 3);
    teach(&mut contexts, 8000, 0.0, wave);
    for (x, y) in [(0.25, 0.05), (0.8, 0.75), (0.5, 0.5), (0.3, 0.8)] {
        assert!((ask(&contexts, x, y) - wave(x, y)).abs() < 0.08, "at {x}, {y}");
    }
}

#[test]
fn a_short_span_follows_a_changed_relation() {
    let mut contexts = Contexts::new(1, 64, 512, PLENTY, 7);
    contexts.widen(3);
    teach(&mut contexts, 300, 0.0, |x, _| x);
    assert!((ask(&contexts, 0.9, 0.5) - 0.9).abs() < 0.02);
    teach(&mut contexts, 12_000, 0.0, |x, _| -x);
    assert!((ask(&contexts, 0.9, 0.5) + 0.9).abs() < 0.1, "{}", ask(&contexts, 0.9, 0.5));
}

#[test]
fn one_context_shrinks_and_its_sibling_grows_until_they_meet_at_a_step() {
    let step = |x: f32, _| f32::from(x > 0.5);
    for start in [0.42, 0.58] {
        let mut contexts = contexts(PLENTY);
        contexts.populations[0].capacity = 3;
        teach(&mut contexts, 64, 0.0, step);
        assert_eq!(contexts.populations[0].contexts[0].column, 1);
        contexts.populations[0].contexts[0].cut = start;
        teach(&mut contexts, 30_000, 0.0, step);
        let cut = contexts.populations[0].contexts[0].cut;
        assert!((cut - 0.5).abs() < 0.03, "from {start} to {cut}");
    }
}

#[test]
fn useless_siblings_die_with_room_to_spare() {
    let (mut contexts, mut noise, mut deaths) = (contexts(PLENTY), Random::new(3), 0);
    for _ in 0..20_000 {
        let before = alive(&contexts);
        teach(&mut contexts, 1, 0.0, |_, _| noise.normal() as f32);
        deaths += usize::from(alive(&contexts) < before);
    }
    assert!(alive(&contexts) + 2 < contexts.populations[0].capacity);
    assert!(deaths > 0);
}

#[test]
fn a_full_population_makes_room_for_a_new_region() {
    const BUDGET: usize = 300_000;
    let mut contexts = contexts(BUDGET);
    teach(&mut contexts, 30_000, 0.0, wave);
    assert!(contexts.populations[0].contexts.len() + 2 > contexts.populations[0].capacity);
    teach(&mut contexts, 30_000, 2.0, wave);
    assert!(contexts.footprint() <= BUDGET);
    for (x, y) in [(2.35, 2.35), (2.85, 2.4), (2.6, 2.75)] {
        assert!((ask(&contexts, x, y) - wave(x, y)).abs() < 0.15, "at {x}, {y}");
    }
}

#[test]
fn a_holder_has_the_row_within_its_ranges() {
    let mut contexts = contexts(PLENTY);
    teach(&mut contexts, 3000, 0.0, wave);
    let row = Lanes::starting_with(&[0.0, 0.3, 0.6]);
    let active = contexts.active_contexts(&row).next().unwrap();
    let mut area = 1.0;
    for column in [1, 2] {
        let (low, high) = active.ranges[column];
        assert!(low < row.0[column] && row.0[column] <= high);
        area *= high.min(1.0) - low.max(0.0);
    }
    assert!(area < 0.05, "{area}");
    assert_eq!(active.proposal, ask(&contexts, 0.3, 0.6));
}

#[test]
fn a_forgotten_column_has_no_say() {
    let mut contexts = contexts(PLENTY);
    teach(&mut contexts, 3000, 0.0, wave);
    contexts.forget(2);
    assert_eq!(ask(&contexts, 0.3, 0.0), ask(&contexts, 0.3, 0.9));
}
