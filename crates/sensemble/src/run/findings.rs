//! A summary in plain words, for the terminal and the report alike.

use sensemble_pipeline::some_of;
use sensemble_report::{count, number, percent, plural};

use super::{ChannelSummary, ClassErrors, Explained, Summary, Tally, TargetSummary};

pub(super) const NAMES_SHOWN: usize = 6;

impl Summary {
    /// The main findings, each with its label.
    pub fn findings(&self) -> Vec<(String, String)> {
        let mut findings = vec![
            ("Channels".into(), self.channels_found()),
            ("Groups".into(), self.groups_found()),
            ("Faults".into(), self.faults_found()),
            ("Upsets".into(), self.upsets_found()),
            ("Fills".into(), self.fills_made()),
        ];
        findings.extend(self.clock_offsets.iter().map(|offset| ("Clock".into(), offset.clone())));
        for target in &self.targets {
            findings.push((target.target.clone(), target.verdict()));
            let adoptions = target.specialists.iter().flat_map(|specialists| &specialists.adoptions);
            findings.extend(
                adoptions
                    .rev()
                    .take(NAMES_SHOWN)
                    .map(|adoption| (String::new(), crate::regimes::in_words(adoption))),
            );
            let asked = target.explanations.iter().filter(|explained| explained.asked);
            findings.extend(asked.map(|explained| (String::new(), explained.in_brief())));
        }
        findings
    }

    /// One count of the channels' tallies, summed.
    pub fn total(&self, count: impl Fn(&Tally) -> u64) -> u64 {
        self.channels.iter().map(|channel| count(&channel.tally)).sum()
    }

    /// Steps that had a reading, over all channels.
    pub fn readings(&self) -> u64 {
        self.total(|tally| self.steps - tally.missing)
    }

    /// The share of readings that are suspect or failed.
    pub fn flagged(&self) -> f64 {
        self.total(|tally| tally.suspect + tally.failed) as f64 / self.readings().max(1) as f64
    }

    /// Our fills' error as a share of interpolation's: the median of the channels tested that have fills or, if none
    /// has, of all that were tested.
    pub fn fill_ratio(&self) -> Option<f64> {
        let tested =
            || self.channels.iter().filter_map(|channel| Some((channel.self_test?, channel.fills() > 0)));
        let has_fills = tested().any(|(_, is_filled)| is_filled);
        let tests = tested().filter(|&(_, is_filled)| is_filled == has_fills);
        let mut ratios: Vec<_> = tests.map(|(test, _)| test.error / test.interpolation_error).collect();
        ratios.retain(|ratio| ratio.is_finite());
        ratios.sort_by(f64::total_cmp);
        ratios.get(ratios.len() / 2).copied()
    }

    fn channels_found(&self) -> String {
        format!("{}, with {}", count(self.channels.len() as u64), plural(self.readings(), "reading"))
    }

    fn groups_found(&self) -> String {
        let groups = self.groups.iter().map(|group| format!("{} ({})", group.name, group.members.len()));
        match self.groups.len() {
            0 => "none".into(),
            found => format!("{}: {}", count(found as u64), some_of(groups, NAMES_SHOWN)),
        }
    }

    fn faults_found(&self) -> String {
        let mut kinds: Vec<_> = self.faults.iter().collect();
        kinds.sort_by_key(|&(_, found)| std::cmp::Reverse(found));
        let kinds: Vec<_> =
            kinds.into_iter().map(|(kind, &found)| format!("{} {kind}", count(found))).collect();
        match (self.faults.values().sum(), self.total(|tally| tally.good)) {
            (0, 0) => "none, but no test could judge these readings".into(),
            (0, _) => "none".into(),
            (found, _) => {
                format!("{}: {}; {} of readings", count(found), kinds.join(", "), percent(self.flagged()))
            }
        }
    }

    fn upsets_found(&self) -> String {
        match self.upsets {
            0 => "none".into(),
            found => format!("{} of the process itself", plural(found, "change")),
        }
    }

    fn fills_made(&self) -> String {
        let test = self.fill_ratio().map(|ratio| format!("; self-test error {ratio:.2}x interpolation's"));
        let total = |count: fn(&ChannelSummary) -> u64| self.channels.iter().map(count).sum::<u64>();
        match (total(ChannelSummary::fills), total(ChannelSummary::gaps)) {
            (_, 0) => "nothing to fill".into(),
            (filled, gaps) => {
                format!("{} of {} missing or failed{}", count(filled), count(gaps), test.unwrap_or_default())
            }
        }
    }
}

impl TargetSummary {
    /// How the predictions did, beside repeating the last known label.
    pub fn verdict(&self) -> String {
        if let Some(ClassErrors { score, beats_naive, .. }) = &self.class_errors {
            let (ours, naive) = (percent(score.accuracy), percent(score.naive_accuracy));
            return match beats_naive {
                true => format!("{ours} right, against {naive} for repeating the last label"),
                false => format!("No better than repeating the last label ({ours} right against {naive})"),
            };
        }
        let Some(errors) = self.errors else {
            return "Not scored yet: no prediction has met its label".into();
        };
        let (ours, naive) = (number(errors.score.rmse), number(errors.score.naive_rmse));
        if errors.beats_naive {
            let coverage = percent(errors.score.coverage);
            format!(
                "RMSE {ours}, against {naive} for repeating the last label; the 90% intervals held {coverage}"
            )
        } else {
            format!(
                "No better than repeating the last label (RMSE {ours} against {naive}): \
                 so far the inputs add nothing to it"
            )
        }
    }
}

impl Explained {
    /// The prediction and the inputs that moved it most.
    pub fn in_brief(&self) -> String {
        let effects =
            self.parts.inputs.iter().map(|input| format!("{} ({})", input.input, number(input.effect)));
        let effects =
            if self.parts.inputs.is_empty() { "no input".into() } else { some_of(effects, NAMES_SHOWN) };
        format!("At {}: {}, moved by {effects}", self.time, self.answer())
    }

    /// The number, or the class with its probability.
    pub fn answer(&self) -> String {
        match &self.class {
            Some(class) => format!("{class} ({})", percent(self.prediction)),
            None => number(self.prediction),
        }
    }
}
