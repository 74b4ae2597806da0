//! Takes the chunks of a replay in their order and once each, whatever a broker drops or repeats.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Counter, Site};
use crate::Result;

/// The latest replays are remembered, as their chunks may still be on the way.
const MOST_REPLAYS: usize = 16;

/// Where a chunk belongs. It ends the chunk's topic, as `/REPLAY/START/END`.
#[derive(Debug, PartialEq)]
pub struct Place {
    /// The replay's random number.
    pub replay: u32,
    /// The part of the replay that the chunk holds.
    pub span: Range<u64>,
}

impl Place {
    /// `topic`, with this place.
    pub fn add_to(&self, topic: &str) -> String {
        format!("{topic}/{}/{}/{}", self.replay, self.span.start, self.span.end)
    }

    /// A replay's topic and the place that was added to it.
    pub(super) fn split<'a>(topic: &'a str, root: &str) -> Option<(&'a str, Self)> {
        topic.strip_prefix(root)?.strip_prefix("replay/")?;
        let mut levels = topic.rsplitn(4, '/');
        let [end, start, replay, topic] = [levels.next()?, levels.next()?, levels.next()?, levels.next()?];
        Some((topic, Self { replay: replay.parse().ok()?, span: start.parse().ok()?..end.parse().ok()? }))
    }
}

/// How far a site has come with one replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// It has everything before this position.
    pub reached: u64,
    /// Readings that it could not learn: their step had closed, or their channel had no room.
    pub unlearned: u64,
}

/// The receipt of each recent replay, by its number.
pub type Receipts = IndexMap<u32, Receipt, RandomState>;

impl Site {
    /// Has `take` take the chunk at `place`, if it is the next one.
    pub(super) fn take_in_turn(
        &mut self,
        place: Place,
        take: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.owes_receipts = true;
        let replays = &mut self.intake.replays;
        if !replays.contains_key(&place.replay) {
            replays.drain(..(replays.len() + 1).saturating_sub(MOST_REPLAYS));
            self.changed = true;
        }
        let reached = replays.entry(place.replay).or_default().reached;
        if place.span.start != reached {
            if self.count_rarely(Counter::OutOfTurn) && place.span.start > reached {
                log::warn!(
                    "The broker dropped part of a replay, so the rest waits until that comes again. \
                     A --dry-run cannot ask for it: replay again, with a lower --speed"
                );
            }
            return Ok(());
        }
        let unlearned = |site: &Self| site.counts.get(Counter::Late) + site.counts.get(Counter::Refused);
        let before = unlearned(self);
        take(self)?;
        let unlearned = unlearned(self) - before;
        let receipt = &mut self.intake.replays[&place.replay];
        (receipt.reached, self.changed) = (place.span.end, true);
        receipt.unlearned += unlearned;
        Ok(())
    }

    /// What to tell the replays, if one has been heard since this was last asked.
    pub fn receipts(&mut self) -> Option<&Receipts> {
        std::mem::take(&mut self.owes_receipts).then_some(&self.intake.replays)
    }
}
