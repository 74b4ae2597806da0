//! Turns a window's findings and estimates for one channel into flags, fills and episodes.

use std::ops::Range;

use super::{detect::Comparison, fill::Smoothed, scan::Finding, track::Track};
use crate::{
    Time,
    network::{
        CheckedChannel, Episode, Fault, Flag,
        estimate::{RandomWalk, gaps},
        faults::{SETTLING, Standing, Symptom, Tally},
    },
};

/// A departure needs this many sound readings beside it to count as one that began or ended.
const SOUND_SIDE: usize = 12;
/// A level that a sensor kept for this long from the very start was its calibration, not a fault.
const FIRST_CALIBRATION: usize = 96;

/// One channel's results over a whole window.
pub struct Verdicts {
    pub checked: CheckedChannel,
    pub episodes: Vec<(Range<usize>, Episode)>,
    /// Rows under another calibration than the window's, where the causal estimates are the better ones.
    pub recalibrated: Vec<Range<usize>>,
}

pub struct Hearing<'a> {
    pub channel: usize,
    pub times: &'a [Time],
    /// The first row that this window settles.
    pub settles_from: usize,
    pub track: &'a Track,
    pub comparison: &'a Comparison,
}

impl Hearing<'_> {
    pub fn verdicts(&self, smoothed: Option<&Smoothed>) -> Verdicts {
        let mut checked = smoothed.map_or_else(|| self.walk_estimates(), |smoothed| self.estimates(smoothed));
        let flag = |(score, &blind): (&f32, &f32)| match (score.is_nan(), blind < 0.99) {
            (true, _) => Flag::Missing,
            (false, true) => Flag::Good,
            (false, false) => Flag::NotJudged,
        };
        checked.flags = self.track.scores.iter().zip(&self.comparison.blind).map(flag).collect();
        let mut verdicts = Verdicts { checked, episodes: Vec::new(), recalibrated: Vec::new() };
        self.track.findings.iter().for_each(|finding| self.record(finding, &mut verdicts));
        verdicts.episodes.sort_by_key(|(rows, _)| rows.start);
        verdicts
    }

    fn estimates(&self, smoothed: &Smoothed) -> CheckedChannel {
        let mut checked = CheckedChannel::blank(self.times.len());
        self.track.profile.write_estimates(&smoothed.scores, &smoothed.half_widths, &mut checked, 0);
        checked
    }

    fn walk_estimates(&self) -> CheckedChannel {
        let (readings, shape) = (&self.track.readings, self.track.profile.shape);
        let (mut checked, mut walk) =
            (CheckedChannel::blank(readings.len()), RandomWalk::on(self.track.profile.circle));
        let mut gaps = gaps(readings).peekable();
        for (row, &reading) in readings.iter().enumerate() {
            gaps.next_if(|gap| gap.end <= row + 1);
            let next = gaps.peek().filter(|gap| gap.start <= row + 1).map_or(row + 1, |gap| gap.end);
            let estimate =
                readings.get(next).map_or(walk.ahead(shape), |&value| walk.between(shape, value, next - row));
            estimate.write(&mut checked, row);
            walk.observe(shape, reading);
        }
        checked
    }

    fn record(&self, finding: &Finding, verdicts: &mut Verdicts) {
        let (Track { readings, profile, standing, .. }, end) = (self.track, self.times.len());
        let few = |side: &[f64]| side.iter().filter(|reading| !reading.is_nan()).nth(SOUND_SIDE).is_none();
        let (mut rows, mut flag, departs) =
            (finding.rows.clone(), finding.flag, finding.symptom.is_departure());
        let from_the_start = departs && rows.len() > FIRST_CALIBRATION && few(&readings[..rows.start]);
        let mut tally = Tally::default();
        for row in rows.clone() {
            let pair = (readings[row], profile.reading(self.comparison.expected[row]));
            if from_the_start { tally.add(pair.1, pair.0) } else { tally.add(pair.0, pair.1) }
        }
        let (kind, size) = tally.diagnose_for(finding.symptom, *standing);
        let mut set = |rows: Range<usize>, flag: Flag| {
            verdicts.checked.flags[rows].iter_mut().filter(|f| **f != Flag::Missing).for_each(|f| *f = flag);
        };

        let settles = departs && !matches!(kind, Fault::Drift | Fault::Stuck);
        if from_the_start && settles {
            // The sensor changed where this finding ends, and most of the window has its later calibration.
            set(rows.clone(), Flag::NotJudged);
            verdicts.recalibrated.push(0..rows.end);
            // Unless the causal pass saw a change there too, it may be the end of a fault from before the window.
            let confirmed =
                self.track.changes.iter().any(|change| change.abs_diff(rows.end) <= 2 * SOUND_SIDE);
            if rows.end < self.settles_from || rows.end == end || !confirmed {
                return;
            }
            let next = self.track.findings.iter().map(|f| f.rows.start).find(|&start| start > rows.start);
            (rows, flag) = (rows.end..next.unwrap_or(end).min(rows.end + SETTLING), Flag::Suspect);
            verdicts.recalibrated.push(rows.clone());
        } else if settles && rows.len() > SETTLING && few(&readings[rows.end..]) {
            set(rows.clone(), Flag::NotJudged);
            rows.end = rows.start + SETTLING;
            verdicts.recalibrated.push(rows.end..end);
        }
        if rows.is_empty() {
            return;
        }
        set(rows.clone(), flag);
        let lasts = finding.symptom != Symptom::Spike
            && readings[rows.end..].iter().filter(|r| !r.is_nan()).nth(2).is_none();
        let episode = Episode {
            channel: self.channel,
            kind,
            start: self.times[rows.start],
            end: (!lasts).then(|| self.times[rows.end - 1]),
            detected: self.times[finding.detected.clamp(rows.start, rows.end - 1)],
            size,
            witnesses: self.comparison.peers().filter(|_| *standing != Standing::Alone).collect(),
        };
        verdicts.episodes.push((rows, episode));
    }
}
