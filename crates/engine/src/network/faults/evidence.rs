//! What a test says, and how much it is believed.

use serde::{Deserialize, Serialize};

/// A test that can call a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    /// Beyond what the quantity can be.
    GrossRange,
    /// One value, for far longer than the channel's pace and habit allow.
    FlatLine,
    /// A level at which a sensor only trembles.
    AttenuatedSignal,
    /// Equal steps, as a logger makes when it bridges an outage.
    StraightLine,
    /// A few readings that leap away and return.
    Spike,
    /// A leap far out of all that the channel does, of any length.
    Excursion,
    /// Far more zigzag than the channel has.
    Noise,
    /// A lasting departure from what the peers expect.
    #[default]
    Residual,
    /// A sharp step against close peers, and the level that follows it.
    LevelShift,
    /// The station's other channels froze or failed at the same time.
    Station,
    /// No readings.
    Silence,
}

impl Test {
    /// Every test.
    pub const ALL: [Self; 11] = [
        Self::GrossRange,
        Self::FlatLine,
        Self::AttenuatedSignal,
        Self::StraightLine,
        Self::Spike,
        Self::Excursion,
        Self::Noise,
        Self::Residual,
        Self::LevelShift,
        Self::Station,
        Self::Silence,
    ];

    /// Its name in result files.
    pub fn name(self) -> &'static str {
        match self {
            Self::GrossRange => "gross-range",
            Self::FlatLine => "flat-line",
            Self::AttenuatedSignal => "attenuated-signal",
            Self::StraightLine => "straight-line",
            Self::Spike => "spike",
            Self::Excursion => "excursion",
            Self::Noise => "noise",
            Self::Residual => "residual",
            Self::LevelShift => "level-shift",
            Self::Station => "station",
            Self::Silence => "silence",
        }
    }

    /// Evidence from this test that can raise a doubt, but not fail a reading.
    pub(in crate::network) fn doubts(self, strength: f32) -> Evidence {
        self.finds(strength, false)
    }

    pub(in crate::network) fn finds(self, strength: f32, conclusive: bool) -> Evidence {
        Evidence { test: self, strength: strength.max(0.0), conclusive }
    }
}

/// What one test makes of some readings.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub test: Test,
    /// In multiples of the test's threshold.
    pub strength: f32,
    /// Whether the process itself could not have done it. Only then may a reading be replaced.
    pub conclusive: bool,
}

/// How much each test's evidence counts on one channel. Untaught, each counts once.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trust([f32; Test::ALL.len()]);

impl Default for Trust {
    fn default() -> Self {
        Self([1.0; _])
    }
}

impl Trust {
    #[inline(always)]
    pub fn of(&self, test: Test) -> f32 {
        self.0[test as usize]
    }

    pub fn set(&mut self, test: Test, trust: f32) {
        self.0[test as usize] = trust.max(0.0);
    }
}
