//! One tree of nested contexts: each may have two children, which divide its ranges between them.

use bytemuck::{Pod, Zeroable};
use sensemble_core::{Random, packed, simd::flat};
use serde::{Deserialize, Serialize};

use super::cut::{self, RowRef};
use crate::models::replay::ReplayBuffer;

/// A context whose labels conflict gives birth once it has this many.
const BIRTH_ROWS: usize = 6;
/// Bounds the work per row when a trend keeps pushing rows past the last cut.
const MAX_DEPTH: u16 = 28;
/// How many labels a childless context keeps.
const KEPT: usize = 15;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Context {
    /// Rows whose `column` is above `cut` belong to the second child. Nothing is above a childless context's.
    cut: f32,
    column: u16,
    depth: u16,
    /// The first of its two children, or itself.
    next: u32,
    /// Where its labels are, if it is childless.
    labels: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct Labels {
    len: u32,
    /// Oldest first.
    row_refs: [RowRef; KEPT],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Population {
    /// The root, then pairs of siblings.
    #[serde(with = "packed")]
    contexts: Vec<Context>,
    #[serde(with = "packed")]
    labels: Vec<Labels>,
}

impl Context {
    fn childless(at: usize, depth: u16, labels: u32) -> Self {
        Self { cut: f32::INFINITY, column: 0, depth, next: at as u32, labels }
    }
}

impl Default for Population {
    fn default() -> Self {
        Self { contexts: vec![Context::childless(0, 0, 0)], labels: vec![Labels::default()] }
    }
}

impl Population {
    /// The child of `at` that holds `row`, or `at` if it has none.
    #[inline(always)]
    pub fn descend(&self, at: u32, row: &[f32]) -> u32 {
        let context = &self.contexts[at as usize];
        context.next + u32::from(row[usize::from(context.column)] > context.cut)
    }

    /// Adds one vote, shared among the labels of the childless context `at`.
    pub fn vote(&self, at: u32, votes: &mut [f32]) {
        let labels = &self.labels[self.contexts[at as usize].labels as usize];
        let share = 1.0 / labels.len as f32;
        labels.row_refs[..labels.len as usize].iter().for_each(|row_ref| votes[row_ref.class()] += share);
    }

    /// Gives the latest row of the history to the childless context `at`. It may grow to `room` bytes.
    pub fn gather(&mut self, at: u32, history: &ReplayBuffer, room: usize, random: &mut Random) {
        let labels = &mut self.labels[self.contexts[at as usize].labels as usize];
        if labels.len as usize == KEPT {
            labels.row_refs.copy_within(1.., 0);
            labels.len -= 1;
        }
        labels.row_refs[labels.len as usize] = RowRef::of(history, history.count() - 1);
        labels.len += 1;
        let (mut row_refs, len) = (labels.row_refs, labels.len as usize);
        let row_refs = &mut row_refs[..len];
        if in_conflict(row_refs) {
            let forgotten = row_refs.iter().take_while(|row_ref| !row_ref.is_in(history)).count();
            self.grow(
                at as usize,
                &mut row_refs[forgotten..],
                &mut [RowRef::default(); KEPT],
                history,
                room,
                random,
            );
        }
    }

    /// Starts again from the latest `rows` of the history.
    pub fn regrow(&mut self, history: &ReplayBuffer, rows: usize, room: usize, random: &mut Random) {
        self.contexts.clear();
        self.contexts.push(Context::childless(0, 0, 0));
        self.labels.truncate(1);
        let serials = history.count() - rows as u64..history.count();
        let mut row_refs: Vec<_> = serials.map(|serial| RowRef::of(history, serial)).collect();
        self.grow(0, &mut row_refs, &mut vec![RowRef::default(); rows], history, room, random);
    }

    /// Gives `row_refs` to the childless context `at`, which divides until they no longer conflict.
    fn grow(
        &mut self,
        at: usize,
        row_refs: &mut [RowRef],
        spare: &mut [RowRef],
        history: &ReplayBuffer,
        room: usize,
        random: &mut Random,
    ) {
        let Context { depth, labels, .. } = self.contexts[at];
        let may_divide = depth < MAX_DEPTH && self.footprint() + 2 * size_of::<Labels>() <= room;
        let Some((column, cut)) =
            (may_divide && in_conflict(row_refs)).then(|| cut::choose(row_refs, history, random)).flatten()
        else {
            let (kept, latest) =
                (&mut self.labels[labels as usize], &row_refs[row_refs.len().saturating_sub(KEPT)..]);
            kept.row_refs[..latest.len()].copy_from_slice(latest);
            kept.len = latest.len() as u32;
            return;
        };
        // Each row is written to both sides and counted on one, as a branch here would be a coin toss.
        let (mut below, mut above) = (0, 0);
        for index in 0..row_refs.len() {
            let row_ref = row_refs[index];
            let is_above = usize::from(flat(history.row(row_ref.serial()))[column] > cut);
            (row_refs[below], spare[above]) = (row_ref, row_ref);
            (below, above) = (below + 1 - is_above, above + is_above);
        }
        row_refs[below..].copy_from_slice(&spare[..above]);
        let first = self.contexts.len();
        self.contexts[at] = Context { cut, column: column as u16, next: first as u32, ..self.contexts[at] };
        self.contexts.push(Context::childless(first, depth + 1, labels));
        self.contexts.push(Context::childless(first + 1, depth + 1, self.labels.len() as u32));
        self.labels.push(Labels::default());
        let (lower, upper) = row_refs.split_at_mut(below);
        self.grow(first, lower, spare, history, room, random);
        self.grow(first + 1, upper, spare, history, room, random);
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.contexts[..]) + size_of_val(&self.labels[..])
    }
}

fn in_conflict(row_refs: &[RowRef]) -> bool {
    row_refs.len() >= BIRTH_ROWS && row_refs.iter().any(|row_ref| row_ref.class() != row_refs[0].class())
}
