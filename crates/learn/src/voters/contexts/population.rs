//! Contexts that nest: each may have two children, which divide its ranges between them.

use bytemuck::{Pod, Zeroable};
use sensemble_core::{Random, packed, simd::flat};
use serde::{Deserialize, Serialize};

use super::cut;
use crate::members::history::History;
use crate::voters::class;

/// A context whose labels conflict gives birth once it has this many.
const LITTER: usize = 6;
/// Bounds the work per row when a trend keeps pushing rows past the last cut.
const DEEPEST: u16 = 28;
/// How many labels a childless context keeps.
const KEPT: usize = 15;

/// The class of a remembered row in the low byte, and the low bits of its serial number above it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Note(u32);

impl Note {
    fn of(history: &History, serial: u64) -> Self {
        Self((serial as u32) << 8 | class(history.row(serial)) as u32)
    }

    #[inline(always)]
    pub fn class(self) -> usize {
        (self.0 & 0xff) as usize
    }

    /// As much of the serial number as finds the row in a history.
    #[inline(always)]
    pub fn serial(self) -> u64 {
        (self.0 >> 8).into()
    }

    fn is_in(self, history: &History) -> bool {
        (history.count().wrapping_sub(self.serial()) & 0xff_ffff) as usize <= history.len()
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Context {
    /// Rows whose `lane` is above `cut` belong to the second child. Nothing is above a childless context's.
    cut: f32,
    lane: u16,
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
    notes: [Note; KEPT],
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
        Self { cut: f32::INFINITY, lane: 0, depth, next: at as u32, labels }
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
        context.next + u32::from(row[usize::from(context.lane)] > context.cut)
    }

    /// Adds one vote, shared among the labels of the childless context `at`.
    pub fn vote(&self, at: u32, votes: &mut [f32]) {
        let labels = &self.labels[self.contexts[at as usize].labels as usize];
        let share = 1.0 / labels.len as f32;
        labels.notes[..labels.len as usize].iter().for_each(|note| votes[note.class()] += share);
    }

    /// Gives the latest row of the history to the childless context `at`. It may grow to `room` bytes.
    pub fn gather(&mut self, at: u32, history: &History, room: usize, random: &mut Random) {
        let labels = &mut self.labels[self.contexts[at as usize].labels as usize];
        if labels.len as usize == KEPT {
            labels.notes.copy_within(1.., 0);
            labels.len -= 1;
        }
        labels.notes[labels.len as usize] = Note::of(history, history.count() - 1);
        labels.len += 1;
        let (mut notes, len) = (labels.notes, labels.len as usize);
        let notes = &mut notes[..len];
        if in_conflict(notes) {
            let forgotten = notes.iter().take_while(|note| !note.is_in(history)).count();
            self.grow(
                at as usize,
                &mut notes[forgotten..],
                &mut [Note::default(); KEPT],
                history,
                room,
                random,
            );
        }
    }

    /// Starts again from the latest `rows` of the history.
    pub fn regrow(&mut self, history: &History, rows: usize, room: usize, random: &mut Random) {
        self.contexts.clear();
        self.contexts.push(Context::childless(0, 0, 0));
        self.labels.truncate(1);
        let serials = history.count() - rows as u64..history.count();
        let mut notes: Vec<_> = serials.map(|serial| Note::of(history, serial)).collect();
        self.grow(0, &mut notes, &mut vec![Note::default(); rows], history, room, random);
    }

    /// Gives `notes` to the childless context `at`, which divides until they no longer conflict.
    fn grow(
        &mut self,
        at: usize,
        notes: &mut [Note],
        spare: &mut [Note],
        history: &History,
        room: usize,
        random: &mut Random,
    ) {
        let Context { depth, labels, .. } = self.contexts[at];
        let may_divide = depth < DEEPEST && self.footprint() + 2 * size_of::<Labels>() <= room;
        let Some((lane, cut)) =
            (may_divide && in_conflict(notes)).then(|| cut::choose(notes, history, random)).flatten()
        else {
            let (kept, latest) =
                (&mut self.labels[labels as usize], &notes[notes.len().saturating_sub(KEPT)..]);
            kept.notes[..latest.len()].copy_from_slice(latest);
            kept.len = latest.len() as u32;
            return;
        };
        // Each note is written to both sides and counted on one, as a branch here would be a coin toss.
        let (mut below, mut above) = (0, 0);
        for index in 0..notes.len() {
            let note = notes[index];
            let is_above = usize::from(flat(history.row(note.serial()))[lane] > cut);
            (notes[below], spare[above]) = (note, note);
            (below, above) = (below + 1 - is_above, above + is_above);
        }
        notes[below..].copy_from_slice(&spare[..above]);
        let first = self.contexts.len();
        self.contexts[at] = Context { cut, lane: lane as u16, next: first as u32, ..self.contexts[at] };
        self.contexts.push(Context::childless(first, depth + 1, labels));
        self.contexts.push(Context::childless(first + 1, depth + 1, self.labels.len() as u32));
        self.labels.push(Labels::default());
        let (lower, upper) = notes.split_at_mut(below);
        self.grow(first, lower, spare, history, room, random);
        self.grow(first + 1, upper, spare, history, room, random);
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.contexts[..]) + size_of_val(&self.labels[..])
    }
}

fn in_conflict(notes: &[Note]) -> bool {
    notes.len() >= LITTER && notes.iter().any(|note| note.class() != notes[0].class())
}
