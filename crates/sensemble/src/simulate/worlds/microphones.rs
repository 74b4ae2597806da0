//! Eighteen microphones in a field, which hear one frame of a vehicle at a random place.

use std::{collections::BTreeMap, f64::consts::TAU, path::Path};

use sensemble_io::read::{
    ReadOptions,
    waves::{read_catalog, read_recording},
};
use sensemble_learn::{
    Random,
    signal::{FRAME, band_powers},
};
use sensemble_mesh::Sample;

use super::world::{Samples, Signal, World, lattice};
use crate::error::{Error, ScenarioError};

/// Metres.
const FIELD: [f64; 2] = [250.0, 150.0];
const MICROPHONES: [usize; 2] = [6, 3];
/// The metres at which a vehicle is as loud as the noise.
const EVEN: f64 = 50.0;
/// The paper's samples a second, at which engines are simulated.
const RATE: f64 = 4960.0;
/// Each simulated vehicle's name, the firing rate of its engine, and the resonance that colours it, in hertz.
const ENGINES: [(&str, f64, f64); 2] = [("tracked", 55.0, 700.0), ("wheeled", 75.0, 450.0)];

/// Each label, and the samples of its recordings.
type Recordings = Vec<(String, Vec<Vec<f64>>)>;

pub struct Field {
    microphones: Vec<[f64; 2]>,
    /// With none, engines are simulated.
    recordings: Recordings,
}

impl Field {
    pub fn new(catalog: Option<&Path>) -> Result<Self, Error> {
        let spacing = [0, 1].map(|axis| FIELD[axis] / MICROPHONES[axis] as f64);
        let recordings = catalog.map_or(Ok(Vec::new()), read)?;
        Ok(Self { microphones: lattice(MICROPHONES, spacing, 0.25), recordings })
    }

    /// One frame at a power of one. As in the paper, a third of the recordings are for teaching.
    fn sound(&self, label: usize, teaching: bool, random: &mut Random) -> Vec<f64> {
        let frame = self.recordings.get(label).map(|(_, recordings)| {
            let part: Vec<_> =
                recordings.iter().enumerate().filter(|one| (one.0 % 3 == 0) == teaching).collect();
            let recording = part[random.below(part.len())].1;
            recording[random.below(recording.len() - FRAME + 1)..][..FRAME].to_vec()
        });
        let frame = frame.unwrap_or_else(|| engine(label, random));
        let mean = frame.iter().sum::<f64>() / FRAME as f64;
        let power = frame.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / FRAME as f64;
        frame.iter().map(|sample| (sample - mean) / power.sqrt().max(f64::MIN_POSITIVE)).collect()
    }
}

impl World for Field {
    fn positions(&self) -> Vec<[f64; 2]> {
        self.microphones.clone()
    }

    fn labels(&self) -> Vec<String> {
        match &self.recordings[..] {
            [] => ENGINES.map(|engine| engine.0.into()).into(),
            recordings => recordings.iter().map(|label| label.0.clone()).collect(),
        }
    }

    fn sense(&self, label: Option<usize>, teaching: bool, random: &mut Random) -> Samples {
        let sound = self.sound(label.unwrap_or(0), teaching, random);
        let [x, y] = FIELD.map(|side| side * random.uniform());
        let sample = |at: &[f64; 2]| {
            let gain = label.map_or(0.0, |_| EVEN / (at[0] - x).hypot(at[1] - y).max(1.0));
            let heard: Vec<f64> = sound.iter().map(|sample| gain * sample + random.normal()).collect();
            // The paper leaves detection aside: when there is a vehicle, every node is told of it.
            let strength = label.map_or(0.0, |_| heard.iter().map(|sample| sample * sample).sum::<f64>());
            Sample { strength: strength as f32, features: Signal::Private(band_powers(&heard).into()) }
        };
        (0..).zip(self.microphones.iter().map(sample)).collect()
    }

    fn margin(&self) -> f64 {
        0.25
    }
}

/// The harmonics of an engine. Its speed and its resonance vary from one pass to the next.
fn engine(label: usize, random: &mut Random) -> Vec<f64> {
    let (_, firing, resonance) = ENGINES[label];
    let [firing, resonance] = [firing, resonance].map(|hertz| hertz * (0.15 * random.normal()).exp());
    let mut frame = vec![0.0; FRAME];
    for hertz in (1..).map(|harmonic| f64::from(harmonic) * firing).take_while(|&hertz| hertz < RATE / 2.0) {
        let size = (0.3 * random.normal()).exp() / (1.0 + (3.0 * (hertz / resonance).ln()).powi(2));
        let phase = TAU * random.uniform();
        for (at, sample) in frame.iter_mut().enumerate() {
            *sample += size * (phase + TAU * hertz * at as f64 / RATE).sin();
        }
    }
    frame
}

fn read(catalog: &Path) -> Result<Recordings, Error> {
    let mut labels: BTreeMap<String, Vec<Vec<f64>>> = BTreeMap::new();
    let mut rate = None;
    for entry in read_catalog(catalog)? {
        let (catalog, event) = (catalog.into(), entry.event);
        let Some(label) = entry.label else {
            return Err(ScenarioError::Unlabelled { catalog, event }.into());
        };
        let trace = read_recording(&entry.path, &ReadOptions::default())?.traces.into_iter().next();
        let mut trace = trace.unwrap_or_default();
        trace.samples.retain(|sample| sample.is_finite());
        if trace.samples.len() < FRAME {
            return Err(ScenarioError::ShortRecording { catalog, event }.into());
        }
        if *rate.get_or_insert(trace.rate) != trace.rate {
            return Err(ScenarioError::MixedRates { catalog, event }.into());
        }
        labels.entry(label).or_default().push(trace.samples);
    }
    match labels.iter().find(|label| label.1.len() < 2) {
        Some((label, _)) => {
            Err(ScenarioError::SingleRecording { catalog: catalog.into(), label: label.clone() }.into())
        }
        None => Ok(labels.into_iter().collect()),
    }
}
