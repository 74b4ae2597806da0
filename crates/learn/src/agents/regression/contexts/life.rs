//! Growing and pruning a tree of contexts: their birth and death.

use sensemble_core::{simd::Lanes, vectorised};

use super::context::{Context, Moments};
use super::cut::{self, MAX_BIRTH_ROWS};
use super::population::Population;
use crate::models::{replay::ReplayBuffer, reserve};

/// Bounds the work per row when a trend keeps pushing rows past the last cut.
const MAX_DEPTH: usize = 20;
/// Siblings whose mean trust has fallen below this are of no use.
const MIN_TRUST: f32 = 0.25;
/// Children contest rows within this many of their parent's deviations from the cut.
const MARGIN: f32 = 0.2;
/// How many contexts are looked at to find a pair that can make room.
const EVICTION_CANDIDATES: usize = 48;

impl Population {
    /// Notes that the row `serial` went to the childless context `at`.
    #[inline(always)]
    pub(super) fn gather(&mut self, at: usize, serial: u64, history: &ReplayBuffer) {
        let (context, slot) = (&mut self.contexts[at], history.slot(serial));
        if slot == self.gaps.len() {
            reserve(&mut self.gaps, 1, history.capacity());
            self.gaps.push(0);
        }
        self.gaps[slot] = u32::try_from(serial - context.latest).unwrap_or(u32::MAX);
        (context.latest, context.gathered) = (serial, context.gathered + 1);
    }

    /// A context that has gathered `birth_rows` rows gives birth, unless it has proved useless and dies.
    pub(super) fn split_or_die(&mut self, at: usize, parent: usize, depth: usize, history: &ReplayBuffer) {
        if at != 0 && self.leaf_children(parent).is_some_and(|[a, b]| a.trust + b.trust < 2.0 * MIN_TRUST) {
            return self.prune(parent);
        }
        let (mut serials, mut rows) = ([0; MAX_BIRTH_ROWS], [Lanes::ZERO; MAX_BIRTH_ROWS]);
        let count = self.recall(at, history, &mut serials);
        self.contexts[at].gathered = 0;
        if depth == MAX_DEPTH || count < self.birth_rows / 2 {
            return;
        }
        let (serials, rows) = (&mut serials[..count], &mut rows[..count]);
        serials.reverse();
        for (row, &serial) in rows.iter_mut().zip(&*serials) {
            *row = history.row(serial)[0];
        }
        let Some((column, cut)) = cut::choose(&self.contexts[at], rows, &mut self.gains, &mut self.random)
        else {
            return;
        };
        let Some(children) = self.room(parent, history) else { return };
        let context = &mut self.contexts[at];
        (context.children, context.column, context.cut) = (children as u32, column as u32, cut);
        context.margin = MARGIN * self.moments[at].variance.0[column].sqrt();
        for child in children..children + 2 {
            self.contexts[child] = self.contexts[at].newborn();
            self.moments[child] = Moments::default();
        }
        vectorised!(simd => {
            for index in 0..count {
                let child = self.contexts[at].child(&rows[index]);
                self.contexts[child].add(simd, &mut self.moments[child], self.width, &rows[index]);
                self.gather(child, serials[index], history);
            }
            for child in children..children + 2 {
                self.refit(simd, child, at);
            }
        });
    }

    /// Writes the serial numbers of the gathered rows that the history still holds, latest first.
    fn recall(&self, at: usize, history: &ReplayBuffer, serials: &mut [u64]) -> usize {
        let oldest = history.count() - history.len() as u64;
        let mut serial = self.contexts[at].latest;
        for (count, slot) in serials[..self.birth_rows].iter_mut().enumerate() {
            *slot = serial;
            match serial.checked_sub(self.gaps[history.slot(serial)].into()) {
                Some(earlier) if earlier >= oldest => serial = earlier,
                _ => return count + 1,
            }
        }
        self.birth_rows
    }

    /// The children of `parent`, if they have none of their own.
    fn leaf_children(&self, parent: usize) -> Option<&[Context; 2]> {
        let first = self.contexts[parent].children as usize;
        let leaf_children = self.contexts[first..].first_chunk::<2>()?;
        (first != 0 && leaf_children.iter().all(|leaf| leaf.children == 0)).then_some(leaf_children)
    }

    /// A place for two more contexts. In a full population the pair that is least worth keeping, of a few
    /// at random, dies for it: distrusted, long unvisited, or squeezed into a range that no row falls in.
    fn room(&mut self, spared: usize, history: &ReplayBuffer) -> Option<usize> {
        let end = self.contexts.len();
        if self.vacant.is_empty() && end + 2 <= self.capacity {
            reserve(&mut self.contexts, 2, self.capacity);
            reserve(&mut self.moments, 2, self.capacity);
            self.contexts.resize(end + 2, Context::default());
            self.moments.resize(end + 2, Moments::default());
            return Some(end);
        }
        if self.vacant.is_empty() {
            let candidates = [(); EVICTION_CANDIDATES].map(|()| self.random.below(end));
            let worth = |leaf: &Context| {
                leaf.trust / (1.0 + (history.count() - leaf.latest) as f32 / history.len() as f32)
            };
            let (parent, _) = (candidates.into_iter().filter(|&parent| parent != spared))
                .filter_map(|parent| {
                    Some((parent, self.leaf_children(parent)?.iter().map(worth).sum::<f32>()))
                })
                .min_by(|a, b| a.1.total_cmp(&b.1))?;
            self.prune(parent);
        }
        self.vacant.pop().map(|place| place as usize)
    }

    /// All descendants of `at` die, and it starts gathering rows again.
    pub(super) fn prune(&mut self, at: usize) {
        let children = std::mem::take(&mut self.contexts[at].children);
        if children != 0 {
            self.vacant.push(children);
            self.prune(children as usize);
            self.prune(children as usize + 1);
        }
    }
}
