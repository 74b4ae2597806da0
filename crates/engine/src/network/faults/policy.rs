//! The one policy that turns evidence into flags, with every threshold that the tests use.

use super::{Evidence, Trust};
use crate::network::Flag;

/// A *width* is that of the bulk of a channel's readings, and a *score* about a fifth of it.
pub struct Policy {
    /// Conclusive evidence of this many thresholds fails a reading. One threshold makes it suspect.
    pub failing: f32,
    /// Weaker evidence than this is not gathered, however much its test is trusted.
    pub faintest: f32,

    /// A sound sensor may pass the ends of a closed scale, such as 0 to 100%, by this share of it.
    pub scale_error: f64,
    /// It may pass a lone limit, such as zero, by this share of its large readings.
    pub zero_error: f64,

    /// A flat line has missed this many of the changes that the channel was making around it...
    pub missed_changes: f32,
    /// ...and is this many times as long as the channel's habit.
    pub habit_multiple: f32,
    /// A shorter run is no flat line.
    pub shortest_flat: u32,
    /// A quantity of nature that has never moved is suspect after this many readings.
    pub never_moved: f32,
    /// A sensor that only trembles at a level is suspect after this many values.
    pub shortest_tremble: f32,
    /// The shortest straight line, and how far its neighbours must bend, in resolutions.
    pub shortest_line: f32,
    pub neighbours_bend: f64,

    /// A spike's height in widths, times its height in the steps around it.
    pub prominence: f64,
    /// More values in a row than this are no spike.
    pub longest_spike: usize,

    /// An excursion begins this many widths beyond the bulk.
    pub outside: f64,
    /// How far real events reach beyond the bulk, in widths: on a short tail, on a long one, and in bursts like rain.
    pub reach: f64,
    pub long_tail_reach: f64,
    pub burst_reach: f64,
    /// With one sharp edge instead of two, it must go this many times as far.
    pub one_edge: f64,
    /// An edge is sharp if one step makes this share of the way.
    pub sharp: f64,
    /// No process goes this many widths beyond the bulk, unless a machine starts or stops.
    pub absurd: f64,
    /// The same for the state of air, water or soil.
    pub inert_reach: f64,
    /// This many steps from a failure, any reading outside the bulk is part of it.
    pub aftermath: usize,

    /// A zigzag is noise at this many times the channel's large ones, and this many widths.
    pub zigzag_multiple: f64,
    pub zigzag_widths: f64,
    /// Zigzags speak for noise while they are more than this share of the readings.
    pub zigzag_share: f32,
    /// It takes this many more than that share.
    pub zigzags: f32,

    /// The CUSUM statistic at which a departure or noise is declared.
    pub decision_threshold: f32,
    /// The statistic for sound readings at which it is over.
    pub recovery_threshold: f32,
    /// An error of this many scores is not worth an alarm, however precise the sensor.
    pub negligible: f32,
    /// The same where only other quantities show it.
    pub negligible_to_others: f32,
    /// The correlations of a close peer, and of a partner that needs no third.
    pub close: f32,
    pub partner: f32,
    /// In hindsight, a departure counts from so many times the channel's other large ones: with two sharp edges,
    /// with one, and with none.
    pub boxed_departure: f32,
    pub sharp_departure: f32,
    pub smooth_departure: f32,
    /// A departure is at least this many widths of the whole record, and a spike against peers this many.
    pub least_departure: f64,
    pub least_spike: f64,
    /// Fewer rough readings than this are a gust or a shower.
    pub shortest_noise: usize,
    /// An error of this many tolerances is severe: close peers can fail it. Live, it takes this much more.
    pub severe: f32,
    pub live_margin: f32,
    /// An error of this many tolerances is proof even while the peers are restless.
    pub gross: f32,
    /// A spike against peers exceeds this many scores, plus so many usual steps of the residual.
    pub least_jump: f32,
    pub jump_steps: f32,
    /// And it stands out from the channel's large steps by this factor.
    pub jump_rarity: f32,
    /// A departure that is not proved is the sensor's new normal after this many readings.
    pub settling: usize,

    /// A level shift is this many widths, and this many times the usual shift against the peers.
    pub shift_widths: f64,
    pub shift_multiple: f64,

    /// The channels of a station that must fail together for the rest to be suspect, and their least share.
    pub failing_channels: usize,
    pub failing_share: f32,
    /// So many leaps of one size are the process: if it switches on or off, and otherwise.
    pub switchings: usize,
    pub recurrences: usize,
    /// A process follows its set-point or switch within this many steps.
    pub response: usize,

    /// A silence lasts at least this many steps.
    pub shortest_silence: f32,

    /// In teaching: what a false flag costs, where a missed fault of its length costs one.
    pub false_flag_cost: f32,
    /// What it must gain to double or halve a trust, in faults of one reading.
    pub lesson_cost: f32,
    /// How much the marks on channels of the same quantity count, and those on the rest.
    pub lesson_from_likes: f32,
    pub lesson_from_others: f32,
}

pub const POLICY: Policy = Policy {
    failing: 2.0,
    faintest: 0.5,
    scale_error: 0.05,
    zero_error: 0.25,
    missed_changes: 25.0,
    habit_multiple: 5.0,
    shortest_flat: 6,
    never_moved: 512.0,
    shortest_tremble: 64.0,
    shortest_line: 32.0,
    neighbours_bend: 3.0,
    prominence: 25.0,
    longest_spike: 4,
    outside: 0.1,
    reach: 0.3,
    long_tail_reach: 0.8,
    burst_reach: 8.0,
    one_edge: 5.0,
    sharp: 0.5,
    absurd: 20.0,
    inert_reach: 3.0,
    aftermath: 192,
    zigzag_multiple: 4.0,
    zigzag_widths: 0.03,
    zigzag_share: 0.15,
    zigzags: 12.0,
    decision_threshold: 24.0,
    recovery_threshold: 5.0,
    negligible: 0.2,
    negligible_to_others: 1.0,
    close: 0.85,
    partner: 0.9,
    boxed_departure: 1.0,
    sharp_departure: 1.8,
    smooth_departure: 4.0,
    least_departure: 0.1,
    least_spike: 0.2,
    shortest_noise: 48,
    live_margin: 1.2,
    severe: 2.5,
    gross: 20.0,
    least_jump: 0.6,
    jump_steps: 5.0,
    jump_rarity: 1.5,
    settling: 512,
    shift_widths: 0.1,
    shift_multiple: 8.0,
    failing_channels: 3,
    failing_share: 0.33,
    switchings: 3,
    recurrences: 24,
    response: 3,
    shortest_silence: 24.0,
    false_flag_cost: 0.5,
    lesson_cost: 0.5,
    lesson_from_likes: 0.3,
    lesson_from_others: 0.05,
};

impl Policy {
    /// The flag for `evidence`, on a channel with this `trust` in the tests; `None` if it is too weak.
    #[inline]
    pub fn verdict(&self, evidence: Evidence, trust: &Trust) -> Option<Flag> {
        let weight = evidence.strength * trust.of(evidence.test);
        let fails = evidence.conclusive && weight >= self.failing;
        (weight >= 1.0 && evidence.strength >= self.faintest).then_some(if fails {
            Flag::Failed
        } else {
            Flag::Suspect
        })
    }
}
