//! The ways in which a node looks at a signal.
//!
//! No one of them suits earthquakes, trucks and sounds alike, so a node keeps them all and learns which to
//! trust. None depends on where in the recording the event lies, and only the first two on its units.

mod course;
mod template;
mod timbre;

use sensemble_core::packed;
use serde::{Deserialize, Serialize};

use super::sampling::Clip;
use super::series::{baseline, peak, scaled, squared_distance};
use template::Template;

/// One way to compare two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// How strong it is.
    Level,
    /// Where the signal rests, which a standing load changes.
    Rest,
    /// How long it lasts.
    Duration,
    /// The power in broad bands.
    Spectrum,
    /// The narrow peaks that stand out of the spectrum.
    Resonance,
    /// How much each band fluctuates.
    Texture,
    /// How much of each band is base tones rather than noise.
    Tone,
    /// The spectrum of the envelope.
    Rhythm,
    /// How the bands rise and fall, with the event stretched to a fixed length.
    Course,
    /// The signal itself, stretched likewise.
    Shape,
    /// The envelopes of three bands, slid along until they match best.
    Envelope,
    /// The slower part of the waveform, slid likewise.
    Waveform,
    /// Its level beside the neighbours' levels.
    Share,
    /// Its time beside the neighbours' times.
    Arrival,
}

impl View {
    /// Every view, in order.
    pub const ALL: [Self; 14] = {
        use View::*;
        [
            Level, Rest, Duration, Spectrum, Resonance, Texture, Tone, Rhythm, Course, Shape, Envelope,
            Waveform, Share, Arrival,
        ]
    };
    /// The first so many need no neighbour.
    pub(super) const OWN: usize = Self::Share as usize;
    /// The first so many are lists of numbers.
    const LISTS: usize = Self::Envelope as usize;

    /// Its name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// One channel of one event, in every view that needs no neighbour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ChannelFeatures {
    lists: [List; View::LISTS],
    envelope: Template,
    waveform: Template,
    /// The logarithms of its amplitude while it is active, and while it is quiet.
    pub level: f32,
    pub background: f32,
    /// How many times the amplitude rises above its background.
    pub rise: f32,
    /// Seconds from the start of the recording until its energy comes.
    pub arrival: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct List(#[serde(with = "packed")] Vec<f32>);

impl ChannelFeatures {
    pub fn of(clip: &Clip) -> Self {
        let Clip { sampling, start, samples } = clip;
        let baseline = baseline(samples);
        let peak = peak(samples, baseline).max(f64::MIN_POSITIVE);
        let signal = scaled(samples, baseline, peak);
        let peak = peak.ln() as f32;

        let activity = course::Activity::of(&signal, sampling.length);
        let bands = timbre::Bands::of(&signal, sampling.length);
        let (resonance, tone) = timbre::narrow(&signal, sampling.length);
        let (envelopes, waveform) = template::filtered(&signal, sampling.length);
        let level = peak + activity.level();
        Self {
            lists: [
                vec![peak, level],
                vec![baseline.clamp(-1e15, 1e15) as f32],
                activity.duration(),
                bands.spectrum(),
                resonance,
                bands.texture(),
                tone,
                timbre::rhythm(&signal, sampling.length),
                bands.course(activity.span()),
                activity.shape(&signal),
            ]
            .map(List),
            level,
            background: peak + activity.background(),
            rise: activity.rise(&signal),
            arrival: (start + f64::from(activity.arrival(&envelopes[1..])) / sampling.rate) as f32,
            envelope: Template::of_envelopes(envelopes, sampling.length),
            waveform: Template::of_waveform(waveform, sampling.length),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.envelope.is_sound() && self.waveform.is_sound()
    }

    /// How far apart two events are in each view, given the features of the channels that both have.
    pub fn distances(pairs: &[(&Self, &Self)]) -> [f32; View::OWN] {
        std::array::from_fn(|view| match View::ALL[view] {
            _ if pairs.is_empty() => f32::NAN,
            View::Envelope => Template::mismatch(pairs.iter().map(|(a, b)| (&a.envelope, &b.envelope))),
            View::Waveform => Template::mismatch(pairs.iter().map(|(a, b)| (&a.waveform, &b.waveform))),
            _ => {
                let squares = pairs.iter().map(|(a, b)| squared_distance(&a.lists[view].0, &b.lists[view].0));
                (squares.sum::<f32>() / pairs.len() as f32).sqrt()
            }
        })
    }
}
