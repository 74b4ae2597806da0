//! What the network says about readings. Channels are named by their position.

use sensemble_core::Flag;
use serde::{Deserialize, Serialize};

use crate::Time;

/// Verdicts and estimates for a block.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// One entry per column of the block.
    pub channels: Vec<CheckedChannel>,
    /// The faults that ended within the block.
    pub episodes: Vec<Episode>,
    /// One series per set of interchangeable channels.
    pub fused: Vec<Fused>,
    /// The upsets that ended within the block.
    pub upsets: Vec<Upset>,
}

impl Checked {
    pub(super) fn blank(channels: usize, rows: usize) -> Self {
        Self { channels: (0..channels).map(|_| CheckedChannel::blank(rows)).collect(), ..Self::default() }
    }
}

/// The joint reading of interchangeable channels, each weighted by its own noise.
#[derive(Clone, Debug)]
pub struct Fused {
    /// The channels. The series is in the unit of the first.
    pub members: Vec<usize>,
    /// Each member's share at the end of the block. They sum to one.
    pub weights: Vec<f64>,
    /// An entry per step; NaN where no member had a usable reading, or before they were known to agree.
    pub values: Vec<f64>,
}

/// How well one channel's readings were filled in when they were hidden on purpose.
#[derive(Clone, Debug, PartialEq)]
pub struct SelfTest {
    /// The channel.
    pub channel: usize,
    /// How many readings were hidden and then filled.
    pub hidden: usize,
    /// The mean absolute error of our fills, in the channel's unit.
    pub error: f64,
    /// The same for a straight line across each gap.
    pub interpolation_error: f64,
    /// The share of hidden readings inside their 90% interval.
    pub coverage: f64,
}

/// Verdicts and estimates for one channel, an entry per step.
#[derive(Clone, Debug, Default)]
pub struct CheckedChannel {
    /// The verdicts.
    pub flags: Vec<Flag>,
    /// The test that called each suspect or failed reading.
    pub tests: Vec<Option<Test>>,
    /// What the channel should read, made without the reading itself. NaN where there is no skill.
    pub estimates: Vec<f64>,
    /// How far the 90% interval reaches below the estimate.
    pub below: Vec<f32>,
    /// How far it reaches above.
    pub above: Vec<f32>,
}

impl CheckedChannel {
    pub(super) fn blank(rows: usize) -> Self {
        let (below, above) = (vec![0.0; rows], vec![0.0; rows]);
        Self {
            flags: vec![Flag::Missing; rows],
            tests: vec![None; rows],
            estimates: vec![0.0; rows],
            below,
            above,
        }
    }

    /// The reading of step `row` where it is usable, and otherwise the estimate.
    pub fn cleaned(&self, row: usize, reading: f64) -> f64 {
        if self.flags[row].is_usable() { reading } else { self.estimates[row] }
    }
}

/// A way for a sensor to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// It repeats one value while the world moves.
    Stuck,
    /// It reads a constant amount too high or too low.
    Offset,
    /// Its gain or unit changed.
    Gain,
    /// Its error grows with time.
    Drift,
    /// It scatters more than it used to.
    Noise,
    /// One wild reading, or a very few.
    Spike,
    /// Two sensors part ways, and no third can say which is right.
    Disagreement,
    /// It reads what its quantity cannot be.
    Impossible,
    /// Its logger drew a straight line through an outage.
    Interpolated,
    /// Much of its station failed, and it may have too.
    Station,
    /// It stopped reporting.
    Silent,
}

impl Fault {
    /// Its name in result files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stuck => "stuck",
            Self::Offset => "offset",
            Self::Gain => "gain",
            Self::Drift => "drift",
            Self::Noise => "noise",
            Self::Spike => "spike",
            Self::Disagreement => "disagreement",
            Self::Impossible => "impossible",
            Self::Interpolated => "interpolated",
            Self::Station => "station",
            Self::Silent => "silent",
        }
    }
}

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
}

/// One fault of one channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// The faulty channel.
    pub channel: usize,
    /// What went wrong.
    pub kind: Fault,
    /// The test that called it.
    #[serde(default)]
    pub test: Test,
    /// The first faulty step.
    pub start: Time,
    /// The last faulty step, or `None` while the fault lasts.
    pub end: Option<Time>,
    /// When the evidence was enough.
    pub detected: Time,
    /// The typical error, in the channel's unit; for a change of gain, the factor.
    pub size: f64,
    /// The channels that showed it.
    pub witnesses: Vec<usize>,
}

/// A change of the process itself, seen by sensors that are sound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upset {
    /// The first step that was out of the usual.
    pub start: Time,
    /// The last, or `None` while it lasts.
    pub end: Option<Time>,
    /// When the evidence was enough.
    pub detected: Time,
    /// The channels that showed it, in the order in which they did.
    pub channels: Vec<usize>,
}

/// Channels that measure the same kind of quantity.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// At least two. Conversions lead to the first.
    pub members: Vec<Member>,
}

/// A channel's place in its group: `first member = gain * channel + offset`.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The channel.
    pub channel: usize,
    /// The conversion's slope.
    pub gain: f64,
    /// The conversion's intercept.
    pub offset: f64,
    /// Its correlation with the first member.
    pub correlation: f64,
    /// The standard deviation of its own noise, in the first member's unit.
    pub noise: f64,
    /// The member of which it is an exact function.
    pub copy_of: Option<usize>,
    /// The conversion's name, when it is a known one such as "°F to °C".
    pub conversion: Option<&'static str>,
    /// Where a straight line will not do: `first member = c[0] + c[1] * x + c[2] * x² + c[3] * x³`.
    pub curve: Option<[f64; 4]>,
}
