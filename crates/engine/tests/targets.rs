//! Targets, through the engine.

use sensemble_engine::{Block, Clock, Engine, EngineError, Settings, TargetSettings, Time};
use sensemble_learn::Random;

const HOUR: i64 = Clock::DAY / 24;

/// Three thermometers, a flow, and two laboratory values that depend on both.
struct Plant {
    times: Vec<Time>,
    columns: Vec<Vec<f64>>,
}

const NAMES: [&str; 6] = ["north", "south", "east", "flow", "yield", "purity"];
const YIELD: usize = 4;

impl Plant {
    fn new(rows: usize) -> Self {
        let (mut random, mut heat, mut columns) = (Random::new(1), 0.0, vec![Vec::new(); NAMES.len()]);
        for _ in 0..rows {
            heat = 0.97 * heat + random.normal();
            let flow = 5.0 + random.normal();
            for (column, truth) in
                columns.iter_mut().zip([heat, heat, heat, flow, 2.0 * heat + 3.0 * flow, heat - flow])
            {
                column.push(truth + 0.1 * random.normal());
            }
        }
        Self { times: (0..rows as i64).map(|row| row * HOUR).collect(), columns }
    }

    fn block(&self) -> Block<'_> {
        Block { times: &self.times, columns: self.columns.iter().map(Vec::as_slice).collect() }
    }
}

fn engine_with(delay: i64, memory: usize) -> Result<Engine, EngineError> {
    let targets = NAMES[YIELD..]
        .iter()
        .map(|&name| TargetSettings { channel: name.into(), delay: delay * HOUR })
        .collect();
    let mut engine =
        Engine::new(Settings { targets, memory, ..Settings::new(Clock::Micros { step: HOUR }) })?;
    for name in NAMES {
        engine.add_channel(name, None, true);
    }
    Ok(engine)
}

fn engine(delay: i64) -> Engine {
    engine_with(delay, Settings::MEMORY).unwrap()
}

/// The first target's predictions, as bits.
fn predict(engine: &mut Engine, block: &Block) -> Vec<u64> {
    engine.advance(block).unwrap().predictions[0].iter().map(|said| said.value().to_bits()).collect()
}

#[test]
fn a_label_shows_exactly_after_its_delay_and_never_in_another_target() {
    let mut plant = Plant::new(700);
    let clean = predict(&mut engine(24), &plant.block());
    plant.columns[YIELD + 1][300..].fill(50.0);
    assert_eq!(predict(&mut engine(24), &plant.block()), clean);
    plant.columns[YIELD][600] += 5.0;
    let changed = predict(&mut engine(24), &plant.block());
    assert_eq!(clean.iter().zip(&changed).position(|(a, b)| a != b), Some(625));
}

#[test]
fn blocks_and_saving_change_no_bit() {
    let (plant, mut cut, mut said) = (Plant::new(900), engine(24), Vec::new());
    for rows in [0..1, 1..40, 40..41, 41..555, 555..900] {
        said.extend(predict(&mut cut, &plant.block().rows(rows)));
        let mut bytes = Vec::new();
        ciborium::into_writer(&cut, &mut bytes).unwrap();
        cut = ciborium::from_reader(&bytes[..]).unwrap();
    }
    assert_eq!(said, predict(&mut engine(24), &plant.block()));
}

#[test]
fn a_label_that_comes_with_a_later_export_is_learned_as_if_it_had_been_there() {
    let (whole, mut partial) = (Plant::new(600), Plant::new(600));
    partial.columns[YIELD][480..500].fill(f64::NAN);
    let mut late = engine(24);
    predict(&mut late, &partial.block().rows(0..500));
    for row in (480..500).rev() {
        assert!(late.late_label(YIELD, whole.times[row], whole.columns[YIELD][row]));
    }
    assert!(!late.late_label(YIELD, whole.times[490], 1.0) && !late.late_label(0, whole.times[490], 1.0));
    assert_eq!(
        predict(&mut late, &whole.block().rows(500..600)),
        predict(&mut engine(24), &whole.block())[500..]
    );
}

#[test]
fn a_stuck_or_dead_input_gives_way_to_its_witnesses() {
    for reading in [f64::NAN, 30.0] {
        let mut plant = Plant::new(1500);
        plant.columns[0][1200..].fill(reading);
        let said = predict(&mut engine(400), &plant.block());
        let squares = (1250..1500).map(|row| (f64::from_bits(said[row]) - plant.columns[YIELD][row]).powi(2));
        let rmse = (squares.sum::<f64>() / 250.0).sqrt();
        assert!(rmse < 0.7, "{rmse} with readings of {reading}");
    }
}

#[test]
fn the_score_says_when_the_last_label_is_as_good() {
    let (mut plant, mut random, mut walk) = (Plant::new(3000), Random::new(2), 0.0);
    plant.columns[YIELD + 1].fill_with(|| {
        walk += random.normal();
        walk
    });
    let mut engine = engine(0);
    engine.advance(&plant.block()).unwrap();
    let [related, unrelated] = [0, 1].map(|target| engine.targets()[target].score().unwrap());
    assert!(
        related.beats_naive() && related.count == 2998 && (related.coverage - 0.9).abs() < 0.03,
        "{related:?}"
    );
    assert!(!unrelated.beats_naive() && unrelated.rmse < 1.1 * unrelated.naive_rmse, "{unrelated:?}");
}

#[test]
fn bad_blocks_are_refused_and_change_nothing() {
    let (plant, mut engine) = (Plant::new(100), engine(0));
    engine.advance(&plant.block().rows(0..50)).unwrap();
    let repeated = engine.advance(&plant.block().rows(49..60)).unwrap_err();
    assert_eq!(repeated, EngineError::Order { time: 49 * HOUR, before: 49 * HOUR });
    let narrow = engine.advance(&Block { times: &plant.times[50..], columns: vec![] }).unwrap_err();
    assert_eq!(narrow, EngineError::Shape { channels: 6, steps: 50 });
    assert_eq!(engine.last_time(), Some(49 * HOUR));
}

#[test]
fn a_budget_that_is_too_small_is_refused_with_one_that_will_do() {
    let plant = Plant::new(9000);
    let attempt = |memory| engine_with(8000, memory)?.advance(&plant.block());
    let mut memory = 1000;
    for _models_then_labels in 0..2 {
        let Err(EngineError::Memory { needed, .. }) = attempt(memory) else {
            panic!("{memory} is too small")
        };
        memory = needed;
    }
    assert!(attempt(memory).is_ok());
}
