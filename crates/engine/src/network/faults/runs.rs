//! Run-length encoding of readings, so that a held value counts once and a gap hides nothing.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How many runs on each side are a stretch's surroundings.
const AROUND: usize = 8;

/// A step of the causal pass: its time and its number.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Moment {
    pub time: crate::Time,
    pub step: u64,
}

/// Equal readings in a row. Missing ones neither end nor lengthen it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub value: f64,
    /// The step of its first reading, and the one after its last. They wrap around in an endless stream.
    pub start: u32,
    pub end: u32,
    pub count: u32,
}

impl Run {
    pub const AROUND: usize = AROUND;

    #[inline(always)]
    pub fn at(step: u32, value: f64) -> Self {
        Self { value, start: step, end: step.wrapping_add(1), count: 1 }
    }

    /// The runs of `readings`, in order.
    pub fn encode(readings: &[f64]) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::with_capacity(readings.len());
        for (step, &value) in (0..).zip(readings).filter(|(_, value)| value.is_finite()) {
            match runs.last_mut() {
                Some(run) if run.value == value => (run.end, run.count) = (step + 1, run.count + 1),
                _ => runs.push(Self::at(step, value)),
            }
        }
        runs
    }

    /// The steps without a reading between this run and the `next`.
    pub fn gap_to(&self, next: &Self) -> u32 {
        next.start.wrapping_sub(self.end)
    }
}

/// Runs under test, with their surroundings. The causal pass has nothing `after` them.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub before: &'a [Run],
    pub inside: &'a [Run],
    pub after: &'a [Run],
}

impl<'a> Stretch<'a> {
    pub fn of(runs: &'a [Run], Range { start, end }: Range<usize>) -> Self {
        Self {
            before: &runs[start.saturating_sub(AROUND)..start],
            inside: &runs[start..end],
            after: &runs[end..runs.len().min(end + AROUND)],
        }
    }

    pub fn first(&self) -> &Run {
        &self.inside[0]
    }

    pub fn last(&self) -> &Run {
        &self.inside[self.inside.len() - 1]
    }

    pub fn rows(&self) -> Range<usize> {
        self.first().start as usize..self.last().end as usize
    }

    pub fn readings(&self) -> u32 {
        self.inside.iter().map(|run| run.count).sum()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.inside.iter().map(|run| run.value)
    }

    /// The values just before and just after it.
    pub fn sides(&self) -> [Option<f64>; 2] {
        [self.before.last(), self.after.first()].map(|run| run.map(|run| run.value))
    }

    /// The sizes of the steps into it and out of it.
    pub fn edges(&self) -> [Option<f64>; 2] {
        let [before, after] = self.sides();
        [before.map(|v| (self.first().value - v).abs()), after.map(|v| (self.last().value - v).abs())]
    }

    /// The longer of the gaps at its ends.
    pub fn gap(&self) -> u32 {
        let before = self.before.last().map_or(0, |run| run.gap_to(self.first()));
        before.max(self.after.first().map_or(0, |run| self.last().gap_to(run)))
    }

    /// The median size of the steps around it; zero if there are none.
    pub fn roughness(&self) -> f64 {
        let (mut steps, mut count) = ([0.0; 2 * AROUND], 0);
        for (step, pair) in steps.iter_mut().zip(self.before.windows(2).chain(self.after.windows(2))) {
            (*step, count) = ((pair[1].value - pair[0].value).abs(), count + 1);
        }
        *steps[..count.max(1)].select_nth_unstable_by(count / 2, f64::total_cmp).1
    }
}

/// The ranges of consecutive `items` that pass `test`.
pub fn spans<T>(items: &[T], test: impl Fn(&T) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + items[from..].iter().position(&test)?;
        from = start + items[start..].iter().take_while(|item| test(item)).count();
        Some(start..from)
    })
}
