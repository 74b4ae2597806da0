//! An STA/LTA trigger, which finds where a signal rises above its own background.

use std::ops::Range;

/// Compares the power of the last few samples with that of the background (STA/LTA).
///
/// The background is not updated during a burst, so that a long event does not end itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trigger {
    /// The samples that the present is averaged over.
    pub short: usize,
    /// The samples that the background is averaged over. No burst is longer: by then it is the new background.
    pub long: usize,
    /// The ratio of powers at which a burst begins.
    pub on: f64,
    /// The ratio at which it ends.
    pub off: f64,
}

/// A stretch of a signal that stands out.
#[derive(Clone, Debug, PartialEq)]
pub struct Burst {
    /// Where it lies.
    pub samples: Range<usize>,
    /// Its highest power, over the background's.
    pub strength: f64,
}

impl Trigger {
    /// A trigger that needs three times the background's amplitude.
    pub fn new(short: usize, long: usize) -> Self {
        Self { short: short.max(1), long: long.max(1), on: 9.0, off: 2.0 }
    }

    /// The bursts in `samples`, in order. Missing samples are skipped.
    pub fn bursts(&self, samples: &[f64]) -> Vec<Burst> {
        let (mut bursts, mut open) = (Vec::new(), None::<Burst>);
        let (mut level, mut background, mut present, mut seen) = (0.0, 0.0, 0.0, 0);
        for (at, &sample) in samples.iter().enumerate().filter(|pair| pair.1.is_finite()) {
            let power = if seen == 0 { 0.0 } else { (sample - level).powi(2) };
            present += (power - present) / self.short as f64;
            // The first samples only measure the background.
            let threshold = if open.is_some() { self.off } else { self.on };
            if seen >= 4 * self.short && present > threshold * background {
                let burst = open.get_or_insert(Burst { samples: at..at, strength: 0.0 });
                burst.samples.end = at + 1;
                burst.strength = burst.strength.max(present / background);
                if burst.samples.len() >= self.long {
                    (seen, present) = (0, 0.0);
                    bursts.extend(open.take());
                }
            } else {
                bursts.extend(open.take());
                seen += 1;
                let share = 1.0 / seen.min(self.long) as f64;
                level += (sample - level) * share;
                background += (power - background) * share;
            }
        }
        bursts.extend(open);
        bursts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sensemble_core::Random;

    fn noise(length: usize, loudness: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut random = Random::new(1);
        (0..length).map(|at| 500.0 + loudness(at) * random.normal()).collect()
    }

    #[test]
    fn finds_each_burst_and_nothing_in_noise() {
        let trigger = Trigger::new(20, 2000);
        assert_eq!(trigger.bursts(&noise(50_000, |_| 1.0)), []);
        let bursts = trigger.bursts(&noise(9000, |at| if at % 3000 >= 2500 { 10.0 } else { 1.0 }));
        assert_eq!(bursts.len(), 3);
        for (burst, start) in bursts.iter().zip([2500, 5500, 8500]) {
            assert!((start..start + 20).contains(&burst.samples.start), "{burst:?}");
            assert!(burst.samples.len() > 480 && burst.strength > 50.0, "{burst:?}");
        }
    }

    #[test]
    fn a_lasting_change_becomes_the_background() {
        let bursts = Trigger::new(20, 1000).bursts(&noise(9000, |at| if at >= 2000 { 10.0 } else { 1.0 }));
        assert_eq!(bursts.iter().map(|burst| burst.samples.len()).collect::<Vec<_>>(), [1000]);
    }
}
