//! A write-ahead log of the messages that changed the site since its last checkpoint.
//!
//! The file is a line of text, `sensemble-journal 1 CLIENT`, and then frames. A frame is its length and checksum,
//! its number, the latest step whose outputs the broker had confirmed, and records. All numbers are little-endian.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use bytes::{Buf, BufMut};
use sensemble::{Time, io::state::sync_name};

use crate::{Error, Message, Result, runtime};

const MAGIC: &str = "sensemble-journal 1 ";

/// Messages in one buffer: each is its arrival, the lengths of its topic and payload, and those two.
#[derive(Default)]
pub struct Records(Vec<u8>);

impl Records {
    pub fn push(&mut self, Message { received, topic, payload }: Message) {
        self.0.put_i64_le(received);
        self.0.put_u16_le(topic.len() as u16);
        self.0.put_u32_le(payload.len() as u32);
        self.0.put_slice(topic.as_bytes());
        self.0.put_slice(payload);
    }

    pub fn iter(&self) -> impl Iterator<Item = Message<'_>> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let received = rest.try_get_i64_le().ok()?;
            let lengths = (rest.try_get_u16_le().ok()?, rest.try_get_u32_le().ok()?);
            let topic = str::from_utf8(rest.split_off(..usize::from(lengths.0))?).ok()?;
            Some(Message { received, topic, payload: rest.split_off(..lengths.1 as usize)? })
        })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn footprint(&self) -> usize {
        self.0.capacity()
    }
}

/// What a journal holds beyond its state.
pub struct Unsaved {
    pub records: Records,
    /// The outputs up to this step need not be published again.
    pub confirmed: Time,
}

pub struct Journal {
    pub path: PathBuf,
    file: File,
    header: String,
    /// The bytes that are whole and on disk.
    pub length: u64,
    /// The number of the latest frame.
    pub position: u64,
    /// What the next frame will hold.
    pub pending: Records,
}

impl Journal {
    /// Opens or begins the journal of the file `state`, which reaches the frame `position`.
    pub fn open(state: &Path, position: u64) -> Result<(Self, Unsaved)> {
        let path = state.canonicalize().unwrap_or_else(|_| state.into()).with_added_extension("journal");
        Self::read(&path, position).map_err(|cause| match cause.kind() {
            io::ErrorKind::InvalidData => Error::DamagedJournal { path, cause },
            _ => Error::Journal { path, cause },
        })
    }

    fn read(path: &Path, mut position: u64) -> io::Result<(Self, Unsaved)> {
        let (mut file, mut bytes) =
            (File::options().read(true).write(true).create(true).truncate(false).open(path)?, Vec::new());
        if file.read_to_end(&mut bytes)? == 0 {
            bytes = format!("{MAGIC}sensemble{}\n", runtime::unique_name()).into();
            file.write_all(&bytes).inspect_err(|_| _ = file.set_len(0))?;
        }
        let line =
            bytes.split_inclusive(|&byte| byte == b'\n').next().and_then(|line| str::from_utf8(line).ok());
        let header = line.filter(|line| line.starts_with(MAGIC) && line.ends_with('\n'));
        let header =
            header.ok_or_else(|| io::Error::other("it is no journal of this version of Sensemble"))?;

        let mut rest = &bytes[header.len()..];
        let mut unsaved = Unsaved { records: Records::default(), confirmed: Time::MIN };
        while let Some(mut frame) = take_frame(&mut rest) {
            let (number, confirmed) = (frame.get_u64_le(), frame.get_i64_le());
            // A crash between saving the state and emptying the journal leaves frames that the state has.
            if number > position {
                (position, unsaved.confirmed) = (number, confirmed.max(unsaved.confirmed));
                unsaved.records.0.extend(frame);
            }
        }
        let length = (bytes.len() - rest.len()) as u64;
        // A crash can tear only the last frame, which nobody was told had been kept. Any other was acknowledged.
        if (1..rest.len()).any(|skipped| is_frame(&rest[skipped..], position + bytes.len() as u64)) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!(
                    "it is damaged after byte {length}, with whole frames beyond. Restore it, or give those up with `truncate -s {length}`"
                ),
            ));
        }
        if !rest.is_empty() {
            log::warn!(
                "The last {} bytes of {} were never completed, and are dropped",
                rest.len(),
                path.display()
            );
        }
        // The last frame may have been written and never synced, and its repeats are about to be acknowledged.
        file.set_len(length).and_then(|()| file.sync_all()).and_then(|()| sync_name(path))?;
        let (path, header, pending) = (path.into(), header.into(), Records::default());
        Ok((Self { path, file, header, length, position, pending }, unsaved))
    }

    /// A name for the broker's session that lasts as long as the journal, and that no copy of the state shares.
    pub fn client_id(&self) -> &str {
        self.header[MAGIC.len()..].trim_end()
    }

    /// Whether there is nothing that the state lacks.
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty() && self.length == self.header.len() as u64
    }

    /// Puts the pending records on disk. After an error they are still pending, and the next try writes over
    /// whatever this one left.
    pub fn commit(&mut self, confirmed: Time) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let body =
            [&(self.position + 1).to_le_bytes()[..], &confirmed.to_le_bytes(), &self.pending.0].concat();
        let head = [body.len() as u32, crc32fast::hash(&body)].map(u32::to_le_bytes);
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(head.as_flattened())?;
        self.file.write_all(&body)?;
        self.file.sync_data()?;
        self.length += 8 + body.len() as u64;
        self.position += 1;
        self.pending.0.clear();
        Ok(())
    }

    /// Drops every record, pending ones too, now that the state has them.
    pub fn clear(&mut self) -> io::Result<()> {
        self.pending.0.clear();
        self.file.set_len(self.header.len() as u64)?;
        self.length = self.header.len() as u64;
        self.file.sync_all()
    }
}

/// Whether `bytes` begin with a whole frame. Its number, at most `highest`, spares most places the checksum.
fn is_frame(mut bytes: &[u8], highest: u64) -> bool {
    let number = bytes.get(8..).and_then(|mut rest| rest.try_get_u64_le().ok());
    number.is_some_and(|number| (1..=highest).contains(&number)) && take_frame(&mut bytes).is_some()
}

/// The body of the frame that `bytes` begin with, if it is whole.
fn take_frame<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut rest = *bytes;
    let (length, checksum) = (rest.try_get_u32_le().ok()?, rest.try_get_u32_le().ok()?);
    let body = rest
        .split_off(..length as usize)
        .filter(|body| body.len() >= 16 && crc32fast::hash(body) == checksum)?;
    *bytes = rest;
    Some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arrivals(state: &Path, position: u64) -> Vec<Time> {
        Journal::open(state, position).unwrap().1.records.iter().map(|message| message.received).collect()
    }

    #[test]
    fn a_torn_end_is_dropped_and_a_damaged_middle_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let state = folder.path().join("model");
        let add = |journal: &mut Journal, received| {
            journal.pending.push(Message { received, topic: "a/°", payload: b"1.5" });
            journal.commit(0).unwrap();
            journal.length as usize
        };
        let (mut journal, _) = Journal::open(&state, 0).unwrap();
        let ends = [1, 2, 3].map(|received| add(&mut journal, received));
        assert_eq!(arrivals(&state, 2), [3]);
        let bytes = std::fs::read(&journal.path).unwrap();
        for cut in ends[0] - 1..=ends[2] {
            std::fs::write(&journal.path, &bytes[..cut]).unwrap();
            add(&mut Journal::open(&state, 0).unwrap().0, 9);
            let whole = ends.iter().filter(|&&end| end <= cut).count() as i64;
            assert_eq!(arrivals(&state, 0), Vec::from_iter((1..=whole).chain([9])), "cut at {cut}");
        }
        for place in ends[0]..ends[1] {
            let mut damaged = bytes.clone();
            damaged[place] ^= 4;
            std::fs::write(&journal.path, &damaged).unwrap();
            assert!(Journal::open(&state, 0).is_err_and(|error| error.to_string().contains("damaged")));
            assert_eq!(std::fs::read(&journal.path).unwrap(), damaged);
        }
    }

    #[test]
    fn another_file_of_its_name_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.journal");
        std::fs::write(&path, "notes\n").unwrap();
        assert!(Journal::open(&folder.path().join("model"), 0).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"notes\n");
    }
}
