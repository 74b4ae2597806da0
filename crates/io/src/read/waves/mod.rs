//! Reads what `events` takes: recordings, the catalog that lists them, and the layout of the nodes.

mod catalog;
mod layout;
pub mod mseed;
mod pieces;
mod samples;
mod table;
pub mod wav;

use std::path::Path;

pub use catalog::{Entry, read_catalog};
pub use layout::{Layout, read_layout};
use pieces::Piece;
use rayon::prelude::*;
use sensemble_learn::signal::Recording;

use super::ReadOptions;
use super::cells::input::Input;
use super::error::{ReadError, Refusal, Result};
use super::limits::WAVE_BYTES;

/// The node of a WAV file that is not in a folder.
pub const LONE_NODE: &str = "sensor";

/// Reads a miniSEED file, a WAV file or a table, or a folder of them. Each is told by its content.
///
/// A node is a miniSEED station, a table's column, or a WAV file in a folder.
pub fn read_recording(path: &Path, options: &ReadOptions) -> Result<Recording> {
    let inputs = Input::list(&[path.into()])?;
    let read = |input: &Input| match read_file(input, options) {
        // A folder may hold notes beside its recordings.
        Err(error) if input.found && error.kind == Refusal::NoTable => Ok(Vec::new()),
        outcome => outcome.map_err(|error| error.in_file(&input.name)),
    };
    let mut files: Vec<Vec<Piece>> =
        inputs.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    pieces::tell_apart(&mut files, |file| stem(&inputs[file]));
    let recording = pieces::join(files.into_iter().flatten().collect());
    if recording.traces.is_empty() {
        let fix = "give a miniSEED, WAV or CSV file with samples in it";
        return Err(ReadError::new("there are no samples", fix).in_file(&path.display().to_string()));
    }
    Ok(recording)
}

fn read_file(input: &Input, options: &ReadOptions) -> Result<Vec<Piece>> {
    let (mut source, mut bytes) = (input.bytes()?, Vec::new());
    source.read(64, &mut bytes)?;
    let is_wav = wav::fits(&bytes);
    if let Some(name) = unread_format(&bytes) {
        return Err(ReadError::new(
            format!("this is {name}, which is not read"),
            "convert it to WAV or miniSEED",
        ));
    }
    if !is_wav && !mseed::fits(&bytes) {
        return table::read(input, options);
    }
    let mut more = Vec::new();
    loop {
        source.read(1 << 20, &mut more)?;
        if more.is_empty() {
            break;
        }
        bytes.extend_from_slice(&more);
        WAVE_BYTES.check(bytes.len())?;
    }
    if !is_wav {
        return Ok(pieces::of_records(mseed::records(&bytes)?));
    }
    let wav::Sound { rate, channels } = wav::decode(&bytes)?;
    let node = if input.found { stem(input) } else { LONE_NODE.into() };
    let piece = |(samples, number): (_, usize)| Piece {
        node: node.clone(),
        channel: number.to_string(),
        rate,
        samples,
        ..Piece::default()
    };
    Ok(channels.into_iter().zip(1..).map(piece).collect())
}

fn unread_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'f', b'L', b'a', b'C', ..] => Some("FLAC"),
        [b'O', b'g', b'g', b'S', ..] => Some("Ogg"),
        [b'I', b'D', b'3', 2..=4, ..] | [0xff, 0xfb | 0xf3, ..] => Some("MP3"),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => Some("MP4"),
        [b'0', b'0', b'0', b'0', b'0', b'1', b'V', b' ', ..] => Some("a full SEED volume"),
        _ => None,
    }
}

/// A file's name without its folder and extension.
fn stem(input: &Input) -> String {
    let name = Path::new(input.name.strip_suffix(".gz").unwrap_or(&input.name));
    name.file_stem().unwrap_or_default().to_string_lossy().into()
}
