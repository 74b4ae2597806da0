//! Simulated earthquakes, trucks and machines, whose classes differ in quite different ways.

use std::f64::consts::TAU;

use sensemble::events::{Layout, Recording, Trace};
use sensemble::learn::Random;

pub const RATE: f64 = 50.0;

/// Stations `s0`, `s1` and so on in a grid.
pub fn grid(columns: usize, rows: usize) -> Layout {
    let place = |at: usize| (format!("s{at}"), [at % columns, at / columns].map(|cell| cell as f64));
    Layout { places: (0..columns * rows).map(place).collect(), geographic: false }
}

/// Twenty seconds of a quake of any size, at any time. The path from each source to each station has its own ring.
pub fn quake(layout: &Layout, source: usize, random: &mut Random) -> Recording {
    let (size, origin) = (40.0 * (2.0 * random.uniform()).exp(), 3.0 + 4.0 * random.uniform());
    let trace = |(path, (name, [x, y])): (u64, (&String, &[f64; 2]))| {
        let distance = (x - (source % 3) as f64).hypot(y - (source / 3) as f64).min(5.0);
        let mut ground = Random::new(1000 * source as u64 + path);
        let modes = [(); 4].map(|()| (1.0 + 7.0 * ground.uniform(), ground.uniform()));
        let sample = |at: u32| {
            let time = (f64::from(at) / RATE - origin - 0.5 * distance).max(0.0);
            let ring: f64 = modes.iter().map(|(hertz, phase)| (TAU * (hertz * time + phase)).sin()).sum();
            size / (1.0 + distance) * time * (1.0 - 1.5 * time).exp() * ring + random.normal()
        };
        Trace::new(name, RATE, (0..1000).map(sample).collect())
    };
    (0..).zip(&layout.places).map(trace).collect::<Vec<_>>().into()
}

/// A truck of any weight in one of two lanes, at one of two speeds or a third, over four gauges.
pub fn truck(class: usize, random: &mut Random) -> Recording {
    let (lane, seconds) =
        ((class % 2 * 3) as f64, [2.0, 1.2, 0.3][class / 2] * (1.0 + 0.03 * random.normal()));
    let (weight, middle) = (20.0 * random.uniform().exp(), 7.0 + 6.0 * random.uniform());
    let gauge = |gauge: u32| {
        let peak = weight / (1.0 + (f64::from(gauge) - lane).abs());
        let sample = |at: u32| {
            peak * (-((f64::from(at) / RATE - middle) / seconds).powi(2)).exp() + 0.1 * random.normal()
        };
        Trace::new(format!("s{gauge}"), RATE, (0..1000).map(sample).collect())
    };
    (0..4).map(gauge).collect::<Vec<_>>().into()
}

/// A truck with two unequal axles that comes from either end, in one of three lanes at one of two speeds, over
/// gauges in two rows.
pub fn lorry(class: usize, random: &mut Random) -> Recording {
    let (lane, seconds) = (0.5 + (class % 3) as f64, [1.5, 0.9][class / 3] * (1.0 + 0.03 * random.normal()));
    let (weight, middle) = (20.0 * (0.3 * random.uniform()).exp(), 7.0 + 6.0 * random.uniform());
    let way = [-1.0, 1.0][random.below(2)];
    let gauge = |gauge: u32| {
        let (peak, row) = (weight / (2.0 + (f64::from(gauge % 4) - lane).powi(2)), f64::from(gauge / 4));
        // A gauge feels an axle from further on one side.
        let feel = |at: f64| (-(at / if at > 0.0 { 0.9 } else { 0.3 }).powi(2)).exp();
        let sample = |at: u32| {
            let front = (f64::from(at) / RATE - middle) / seconds;
            let axle = |behind: f64| feel(way * (front - behind) - row);
            peak * (axle(0.0) + 2.0 * axle(0.8)) + 0.05 * random.normal()
        };
        Trace::new(format!("s{gauge}"), RATE, (0..1000).map(sample).collect())
    };
    (0..8).map(gauge).collect::<Vec<_>>().into()
}

/// A second of a machine that knocks at its class's pace, through a microphone of any gain and dullness.
pub fn machine(class: usize, random: &mut Random) -> Recording {
    let (gain, dullness, phase, mut heard) =
        (random.normal().exp(), 0.8 * random.uniform(), random.uniform(), 0.0);
    let sample = |at: u32| {
        let knock = (-6.0 * (f64::from(at) / 4000.0 * [17.0, 29.0, 47.0][class] + phase).fract()).exp();
        heard = dullness * heard + (0.5 + knock) * random.normal();
        gain * heard
    };
    vec![Trace::new("sensor", 4000.0, (0..4000).map(sample).collect())].into()
}

/// So many rounds of one labelled event of each class.
pub fn rounds(
    rounds: usize,
    classes: usize,
    seed: u64,
    event: impl Fn(usize, &mut Random) -> Recording,
) -> Vec<(String, Recording)> {
    let mut random = Random::new(seed);
    (0..rounds * classes).map(|at| ((at % classes).to_string(), event(at % classes, &mut random))).collect()
}

/// The recordings one after another, each followed by as much noise.
pub fn continuous(events: &[(String, Recording)]) -> Recording {
    let (mut whole, mut random) = (events[0].1.clone(), Random::new(9));
    for (at, trace) in whole.traces.iter_mut().enumerate() {
        let with_noise = |event: &(String, Recording)| {
            let samples = &event.1.traces[at].samples;
            [samples.clone(), samples.iter().map(|_| random.normal()).collect()].concat()
        };
        trace.samples = events.iter().flat_map(with_noise).collect();
    }
    whole
}
