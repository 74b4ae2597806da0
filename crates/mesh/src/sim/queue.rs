//! The simulator's event queue, in order of time and then of scheduling.

use std::collections::{BTreeMap, VecDeque};

use crate::Millis;

#[derive(Debug)]
pub(super) struct EventQueue<T>(BTreeMap<Millis, VecDeque<T>>);

impl<T> EventQueue<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn push(&mut self, at: Millis, item: T) {
        self.0.entry(at).or_default().push_back(item);
    }

    pub fn pop(&mut self) -> Option<(Millis, T)> {
        let mut first = self.0.first_entry()?;
        let next = (*first.key(), first.get_mut().pop_front()?);
        if first.get().is_empty() {
            first.remove();
        }
        Some(next)
    }
}
