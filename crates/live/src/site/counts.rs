//! What became of a site's messages and readings.

use serde::Serialize;

/// What can happen to a message, or to a reading in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`Counter::ALL` describes each")]
pub enum Counter {
    Received,
    Other,
    Retained,
    Malformed,
    Oversized,
    Shed,
    OutOfTurn,
    Taken,
    Duplicate,
    Late,
    Aside,
    Refused,
    Restamped,
}

impl Counter {
    /// Each counter, with its name and its meaning.
    pub const ALL: [(Self, &str, &str); 13] = [
        (Self::Received, "messages", "Messages that were decoded"),
        (Self::Other, "messages_other", "Messages with no measurement, such as commands"),
        (Self::Retained, "messages_retained", "Old messages that the broker had retained"),
        (Self::Malformed, "messages_malformed", "Messages in no known form"),
        (Self::Oversized, "messages_oversized", "Messages past a limit of size"),
        (Self::Shed, "messages_shed", "QoS 0 messages dropped because the queue was full"),
        (Self::OutOfTurn, "messages_out_of_turn", "Parts of a replay that came again, or after a gap"),
        (Self::Taken, "readings", "Readings taken in, over the life of the state"),
        (Self::Duplicate, "readings_duplicate", "Readings that had been taken already"),
        (Self::Late, "readings_late", "Readings whose step had closed"),
        (Self::Aside, "readings_aside", "Text, counters, a device's health, and what --ignore names"),
        (Self::Refused, "readings_refused", "Readings of new channels or classes that there was no room for"),
        (
            Self::Restamped,
            "readings_restamped",
            "Readings timed by their arrival, as their stamp had no zone or lay ahead",
        ),
    ];
}

/// How often each [`Counter`] was met.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts([u64; Counter::ALL.len()]);

impl Counts {
    /// Counts `counter` this many times more.
    pub fn add(&mut self, counter: Counter, times: u64) {
        self.0[counter as usize] += times;
    }

    /// How often `counter` was met.
    pub fn get(&self, counter: Counter) -> u64 {
        self.0[counter as usize]
    }
}

impl Serialize for Counts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Counter::ALL.map(|(counter, name, _)| (name, self.get(counter))))
    }
}
