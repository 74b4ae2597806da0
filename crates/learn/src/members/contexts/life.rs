//! Birth and death in a population.

use sensemble_core::{simd::Lanes, vectorised};

use super::context::{Context, Evidence};
use super::cut::{self, LARGEST_LITTER};
use super::population::Population;
use crate::members::{history::History, reserve};

/// Bounds the work per row when a trend keeps pushing rows past the last cut.
const DEEPEST: usize = 20;
/// Siblings whose mean trust has fallen below this are of no use.
const USELESS: f32 = 0.25;
/// Children contest rows within this many of their parent's deviations from the cut.
const MARGIN: f32 = 0.2;
/// How many contexts are looked at to find a pair that can make room.
const SEARCH: usize = 48;

impl Population {
    /// Notes that the row `serial` went to the childless context `at`.
    #[inline(always)]
    pub(super) fn gather(&mut self, at: usize, serial: u64, history: &History) {
        let (context, place) = (&mut self.contexts[at], history.place(serial));
        if place == self.gaps.len() {
            reserve(&mut self.gaps, 1, history.capacity());
            self.gaps.push(0);
        }
        self.gaps[place] = u32::try_from(serial - context.latest).unwrap_or(u32::MAX);
        (context.latest, context.gathered) = (serial, context.gathered + 1);
    }

    /// A context that has gathered a litter's rows gives birth, unless it has proved useless and dies.
    pub(super) fn come_of_age(&mut self, at: usize, parent: usize, depth: usize, history: &History) {
        if at != 0 && self.twins(parent).is_some_and(|[a, b]| a.trust + b.trust < 2.0 * USELESS) {
            return self.lose_children(parent);
        }
        let (mut serials, mut rows) = ([0; LARGEST_LITTER], [Lanes::ZERO; LARGEST_LITTER]);
        let count = self.recall(at, history, &mut serials);
        self.contexts[at].gathered = 0;
        if depth == DEEPEST || count < self.litter / 2 {
            return;
        }
        let (serials, rows) = (&mut serials[..count], &mut rows[..count]);
        serials.reverse();
        for (row, &serial) in rows.iter_mut().zip(&*serials) {
            *row = history.row(serial)[0];
        }
        let Some((lane, cut)) = cut::choose(&self.contexts[at], rows, &mut self.merit, &mut self.random)
        else {
            return;
        };
        let Some(children) = self.room(parent, history) else { return };
        let context = &mut self.contexts[at];
        (context.children, context.lane, context.cut) = (children as u32, lane as u32, cut);
        context.margin = MARGIN * self.evidence[at].variance.0[lane].sqrt();
        for child in children..children + 2 {
            self.contexts[child] = self.contexts[at].offspring();
            self.evidence[child] = Evidence::default();
        }
        vectorised!(simd => {
            for index in 0..count {
                let child = self.contexts[at].child(&rows[index]);
                self.contexts[child].absorb(simd, &mut self.evidence[child], self.width, &rows[index]);
                self.gather(child, serials[index], history);
            }
            for child in children..children + 2 {
                self.refit(simd, child, at);
            }
        });
    }

    /// Writes the serial numbers of the gathered rows that the history still holds, latest first.
    fn recall(&self, at: usize, history: &History, serials: &mut [u64]) -> usize {
        let oldest = history.count() - history.len() as u64;
        let mut serial = self.contexts[at].latest;
        for (count, slot) in serials[..self.litter].iter_mut().enumerate() {
            *slot = serial;
            match serial.checked_sub(self.gaps[history.place(serial)].into()) {
                Some(earlier) if earlier >= oldest => serial = earlier,
                _ => return count + 1,
            }
        }
        self.litter
    }

    /// The children of `parent`, if they have none of their own.
    fn twins(&self, parent: usize) -> Option<&[Context; 2]> {
        let first = self.contexts[parent].children as usize;
        let twins = self.contexts[first..].first_chunk::<2>()?;
        (first != 0 && twins.iter().all(|twin| twin.children == 0)).then_some(twins)
    }

    /// A place for two more contexts. In a full population the pair that is least worth keeping, of a few
    /// at random, dies for it: distrusted, long unvisited, or squeezed into a range that no row falls in.
    fn room(&mut self, spared: usize, history: &History) -> Option<usize> {
        let end = self.contexts.len();
        if self.vacant.is_empty() && end + 2 <= self.capacity {
            reserve(&mut self.contexts, 2, self.capacity);
            reserve(&mut self.evidence, 2, self.capacity);
            self.contexts.resize(end + 2, Context::default());
            self.evidence.resize(end + 2, Evidence::default());
            return Some(end);
        }
        if self.vacant.is_empty() {
            let candidates = [(); SEARCH].map(|()| self.random.below(end));
            let worth = |twin: &Context| {
                twin.trust / (1.0 + (history.count() - twin.latest) as f32 / history.len() as f32)
            };
            let (parent, _) = (candidates.into_iter().filter(|&parent| parent != spared))
                .filter_map(|parent| Some((parent, self.twins(parent)?.iter().map(worth).sum::<f32>())))
                .min_by(|a, b| a.1.total_cmp(&b.1))?;
            self.lose_children(parent);
        }
        self.vacant.pop().map(|place| place as usize)
    }

    /// All descendants of `at` die, and it starts gathering rows again.
    pub(super) fn lose_children(&mut self, at: usize) {
        let children = std::mem::take(&mut self.contexts[at].children);
        if children != 0 {
            self.vacant.push(children);
            self.lose_children(children as usize);
            self.lose_children(children as usize + 1);
        }
    }
}
