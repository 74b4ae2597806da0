//! Turns a window's findings and models for one channel into estimates, and testimony.

use super::{detect::Comparison, fill::Smoothed, track::Track};
use crate::{
    Time,
    network::{
        CheckedChannel,
        estimate::{RandomWalk, gaps},
        faults::{Finding, Standing, Tally, Testimony},
    },
};

/// One channel's results over a whole window.
pub struct Verdicts {
    /// Only its estimates are set.
    pub checked: CheckedChannel,
    /// What the peers have against it.
    pub findings: Vec<Finding>,
}

pub struct Hearing<'a> {
    pub times: &'a [Time],
    pub track: &'a Track,
    pub comparison: &'a Comparison,
}

impl Hearing<'_> {
    pub fn verdicts(&self, smoothed: Option<&Smoothed>) -> Verdicts {
        let checked = smoothed.map_or_else(|| self.walk_estimates(), |smoothed| self.estimates(smoothed));
        Verdicts {
            checked,
            findings: self.track.findings.iter().map(|finding| self.testified(finding)).collect(),
        }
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

    fn testified(&self, finding: &Finding) -> Finding {
        let (Track { readings, profile, standing, .. }, mut tally) = (self.track, Tally::default());
        finding
            .rows
            .clone()
            .for_each(|row| tally.add(readings[row], profile.reading(self.comparison.expected[row])));
        let witnesses = self.comparison.peers().collect();
        let testimony = Testimony { witnesses, is_paired: *standing == Standing::Paired, tally: Some(tally) };
        Finding { testimony: Some(Box::new(testimony)), ..finding.clone() }
    }
}
