//! Recordings, catalogs and layouts.

mod lists;
mod mseed;
mod recordings;
mod wav;

use sensemble_io::read::{ReadError, ReadOptions, waves::read_recording};
use sensemble_learn::signal::Recording;

use crate::support::write;

fn file(content: impl AsRef<[u8]>) -> Result<Recording, ReadError> {
    let (_folder, paths) = write(&[("event", content)]);
    read_recording(&paths[0], &ReadOptions::default())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, ReadError>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// The lowest `width` bytes of a number.
fn field(number: u64, width: usize, big_endian: bool) -> Vec<u8> {
    let mut bytes = number.to_le_bytes()[..width].to_vec();
    if big_endian {
        bytes.reverse();
    }
    bytes
}
