//! Seismic stations with three components. An earthquake is a P and an S wave, each a burst of noise that dies away.

use sensemble_learn::{
    Random,
    signal::{code_levels, envelope_code},
};
use sensemble_mesh::Sample;

use super::world::{Samples, Signal, World, lattice};

/// The paper's 180 stations.
const SIZE: [usize; 2] = [15, 12];
/// Kilometres between stations.
const SPACING: f64 = 10.0;
/// The sources lie on a ring of this radius about the middle, and their earthquakes scatter about them by this
/// much and at this depth, in kilometres. Neighbouring sources overlap, so that no network is always right.
const SOURCES: usize = 8;
const RING: f64 = 20.0;
const SCATTER: f64 = 4.0;
const DEPTH: f64 = 8.0;
/// For the P and the S wave: kilometres a second, the seconds in which it fades, and its size on the east, north
/// and vertical components.
const WAVES: [(f64, f64, [f64; 3]); 2] = [(6.0, 1.5, [0.2, 0.2, 0.5]), (3.5, 3.0, [1.0, 1.0, 0.5])];
/// The amplitude at one kilometre, where the background's is 1.
const LOUDNESS: f64 = 4000.0;
/// A station wakes at this many times the background.
const TRIGGER: f64 = 4.0;
const RATE: f64 = 12.5;
const SECONDS: f64 = 48.0;
/// Seconds of background before the earthquake.
const LEAD: f64 = 8.0;
/// The symbols that are kept of each component's code.
const SYMBOLS: usize = 24;

pub struct Basin {
    stations: Vec<[f64; 2]>,
    middle: [f64; 2],
}

impl Basin {
    pub fn new(size: Option<[usize; 2]>) -> Self {
        let size = size.unwrap_or(SIZE);
        Self {
            stations: lattice(size, [SPACING; 2], 0.3),
            middle: size.map(|side| side as f64 * SPACING / 2.0),
        }
    }
}

impl World for Basin {
    fn positions(&self) -> Vec<[f64; 2]> {
        self.stations.clone()
    }

    fn labels(&self) -> Vec<String> {
        (1..=SOURCES).map(|source| format!("source {source}")).collect()
    }

    fn sense(&self, label: Option<usize>, _: bool, random: &mut Random) -> Samples {
        let (sin, cos) = (std::f64::consts::TAU * label.unwrap_or(0) as f64 / SOURCES as f64).sin_cos();
        let x = self.middle[0] + RING * cos + SCATTER * random.normal();
        let y = self.middle[1] + RING * sin + SCATTER * random.normal();
        let loudness = label.map_or(0.0, |_| LOUDNESS * (1.0 + random.uniform()));
        let sample = |at: &[f64; 2]| {
            let distance = (at[0] - x).hypot(at[1] - y).hypot(DEPTH);
            let traces = [0, 1, 2].map(|component| trace(distance, loudness / distance, component, random));
            let peak = traces.iter().flatten().fold(0.0, |peak, sample| sample.abs().max(peak));
            let levels =
                traces.iter().flat_map(|trace| code_levels(&envelope_code(trace, RATE, None), SYMBOLS));
            let features = Signal::Levels(levels.map(|level| level as u8).collect());
            Sample { strength: (peak / TRIGGER) as f32, features }
        };
        (0..).zip(self.stations.iter().map(sample)).collect()
    }

    fn margin(&self) -> f64 {
        4.0
    }
}

fn trace(distance: f64, amplitude: f64, component: usize, random: &mut Random) -> Vec<f64> {
    let mut envelope = vec![1.0; (SECONDS * RATE) as usize];
    for (speed, fading, sizes) in WAVES {
        let (mut size, kept) = (amplitude * sizes[component], (-1.0 / (fading * RATE)).exp());
        for level in envelope.iter_mut().skip(((LEAD + distance / speed) * RATE) as usize) {
            *level += size;
            size *= kept;
        }
    }
    envelope.into_iter().map(|level| level * (2.0 * random.uniform() - 1.0)).collect()
}
