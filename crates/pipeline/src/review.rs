//! The user's last word on readings: notes and limits, and which readings give way to estimates.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
    str::FromStr,
};

use sensemble_core::{Calendar, Channel, Flag, Limits, Time};
use sensemble_engine::{
    Block,
    network::{Checked, Episode},
    rows_within,
};
use serde::Serialize;

use crate::{
    Decisions,
    notes::{Action, Note, Verdicts},
    round_within,
    sheet::stands_for,
};

/// Which readings give way to estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Replace {
    /// Those flagged 4.
    #[default]
    Failed,
    /// Those flagged 3 as well.
    Suspect,
    /// None.
    None,
}

/// Which gaps are filled, be they missing readings or ones that gave way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fill {
    /// Those for which an estimate has skill.
    #[default]
    Skilful,
    /// Every one.
    All,
    /// None.
    None,
}

impl FromStr for Replace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "failed" => Ok(Self::Failed),
            "suspect" => Ok(Self::Suspect),
            "none" => Ok(Self::None),
            _ => Err("use failed, suspect or none"),
        }
    }
}

impl FromStr for Fill {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "skilful" | "skillful" => Ok(Self::Skilful),
            "all" => Ok(Self::All),
            "none" => Ok(Self::None),
            _ => Err("use skilful, all or none"),
        }
    }
}

/// What goes into the cleaned table in place of readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cleaning {
    /// The readings that give way.
    pub replace: Replace,
    /// The gaps that are filled.
    pub fill: Fill,
}

impl Cleaning {
    /// Whether a cell with this `flag` has its reading.
    #[inline]
    pub fn keeps(self, flag: Flag) -> bool {
        match flag {
            Flag::Missing => false,
            Flag::Failed => self.replace == Replace::None,
            Flag::Suspect => self.replace != Replace::Suspect,
            Flag::Good | Flag::NotJudged => true,
        }
    }
}

/// The notes and the declared limits, by channel.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// The user's choice.
    pub cleaning: Cleaning,
    channels: BTreeMap<usize, Reviewed>,
}

#[derive(Clone, Debug, Default)]
struct Reviewed {
    limits: Limits,
    verdicts: Verdicts,
    /// The first and last time, and the error at the last.
    drifts: Vec<(Time, Time, f64)>,
}

impl Review {
    pub(crate) fn new(
        cleaning: Cleaning,
        notes: &[Note],
        channels: &[Channel],
        decisions: &Decisions,
        calendar: &Calendar,
    ) -> Self {
        let mut review = Self { cleaning, channels: BTreeMap::new() };
        for (position, channel) in channels.iter().enumerate() {
            let limits = decisions.declared.of(&channel.name).limits;
            review.channels.extend(
                (limits != Limits::NONE).then(|| (position, Reviewed { limits, ..Default::default() })),
            );
        }
        let mut named = BTreeMap::new();
        for note in notes {
            let (start, end) = note.span(decisions.clock(), calendar);
            let pattern = decisions.declared.name_of(&note.channel);
            let find =
                || Vec::from_iter((0..channels.len()).filter(|&at| stands_for(pattern, &channels[at].name)));
            for &position in named.entry(pattern).or_insert_with(find).iter().filter(|_| start <= end) {
                let reviewed = review.channels.entry(position).or_default();
                // A step of several readings is bad if any of them is.
                let is_combined =
                    note.start.is_some() && decisions.unfinished.contains_key(&channels[position].name);
                let step = decisions
                    .grid
                    .filter(|_| is_combined)
                    .map_or(start, |grid| grid.step_of(start, 0, calendar));
                match note.action {
                    Action::Keep => reviewed.verdicts.add(start, end, true),
                    Action::Remove => reviewed.verdicts.add(step, end, false),
                    Action::Calibrated(error) => reviewed.drifts.push((start, end, error)),
                }
            }
        }
        review
    }

    /// Each channel that has notes to keep or remove readings, with those.
    pub fn verdicts(&self) -> impl Iterator<Item = (usize, &Verdicts)> {
        self.channels.iter().map(|(&position, reviewed)| (position, &reviewed.verdicts))
    }

    /// Every stretch of a channel that a note is about.
    pub fn stretches(&self) -> impl Iterator<Item = (usize, RangeInclusive<Time>)> {
        self.channels.iter().flat_map(|(&position, reviewed)| {
            let verdicts = reviewed.verdicts.within(Time::MIN, Time::MAX).map(|(start, end, _)| start..=end);
            let drifts = reviewed.drifts.iter().map(|&(start, end, _)| start..=end);
            verdicts.chain(drifts).map(move |times| (position, times))
        })
    }

    /// Whether any of a channel's readings are corrected for drift.
    pub fn corrects(&self, channel: usize) -> bool {
        self.channels.get(&channel).is_some_and(|reviewed| !reviewed.drifts.is_empty())
    }

    /// A reading without the drift that calibrations have shown. Where they overlap, the later note counts.
    pub fn corrected(&self, channel: usize, time: Time, reading: f64) -> f64 {
        let drifts = self.channels.get(&channel).map_or(&[][..], |reviewed| &reviewed.drifts);
        // At a visit that ends one stretch and begins the next, the sensor still had the old error.
        let drift = drifts.iter().rfind(|&&(start, end, _)| start < time && time <= end);
        drift.map_or(reading, |&(start, end, error)| {
            round_within(reading - error * time.abs_diff(start) as f64 / end.abs_diff(start) as f64, f64::NAN)
        })
    }

    /// The columns as the engine is to see them: corrected, and without the readings that were removed.
    pub fn amended<'a>(&self, block: &Block<'a>) -> Vec<Cow<'a, [f64]>> {
        let mut columns = Vec::from_iter(block.columns.iter().map(|&column| Cow::Borrowed(column)));
        for (&channel, reviewed) in self.channels.range(..columns.len()) {
            if columns[channel].len() != block.times.len() {
                continue;
            }
            if !reviewed.drifts.is_empty() {
                let readings = columns[channel].to_mut().iter_mut().zip(block.times);
                readings.for_each(|(reading, &time)| *reading = self.corrected(channel, time, *reading));
            }
            for (rows, _) in reviewed.stretches(block.times).filter(|&(_, is_sound)| !is_sound) {
                columns[channel].to_mut()[rows].fill(f64::NAN);
            }
        }
        columns
    }

    /// Whether notes cover both ends of an episode, and so have settled it one way or the other.
    pub fn settles(&self, episode: &Episode) -> bool {
        self.channels.get(&episode.channel).is_some_and(|reviewed| {
            let ends = [episode.start, episode.end.unwrap_or(episode.detected)];
            ends.iter().all(|&time| reviewed.verdicts.within(time, time).next().is_some())
        })
    }

    /// Makes the engine's verdicts on a `block` obey it.
    pub fn impose(&self, block: &Block, checked: &mut Checked) {
        for (&channel, reviewed) in &self.channels {
            let (readings, flags) = (block.columns[channel], &mut checked.channels[channel].flags);
            let mut flag =
                |row: usize, flag| flags[row] = if readings[row].is_nan() { Flag::Missing } else { flag };
            let is_beyond = |&row: &usize| {
                !reviewed.limits.contains(self.corrected(channel, block.times[row], readings[row]))
            };
            if reviewed.limits != Limits::NONE {
                (0..readings.len()).filter(is_beyond).for_each(|row| flag(row, Flag::Failed));
            }
            for (rows, is_sound) in reviewed.stretches(block.times) {
                rows.for_each(|row| flag(row, if is_sound { Flag::Good } else { Flag::Failed }));
            }
        }
        checked.episodes.retain(|episode| !self.settles(episode));
        if self.cleaning.fill == Fill::None || self.cleaning.replace == Replace::None {
            let is_withheld = |flag: Flag| match self.cleaning.keeps(flag) {
                true => !flag.is_usable(),
                false => self.cleaning.fill == Fill::None,
            };
            for channel in &mut checked.channels {
                let cells = channel.estimates.iter_mut().zip(&channel.flags);
                cells.filter(|&(_, &flag)| is_withheld(flag)).for_each(|(estimate, _)| *estimate = f64::NAN);
            }
        }
    }
}

impl Reviewed {
    /// The rows that each verdict covers, and whether they are sound.
    fn stretches(&self, times: &[Time]) -> impl Iterator<Item = (Range<usize>, bool)> {
        let (first, last) = (times.first().map_or(0, |&time| time), times.last().map_or(0, |&time| time));
        self.verdicts
            .within(first, last)
            .map(move |(start, end, is_sound)| (rows_within(times, (start, end)), is_sound))
    }
}
