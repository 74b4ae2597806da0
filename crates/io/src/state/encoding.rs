//! A state as bytes: a line of text, `sensemble-state FORMAT KIND CRC32`, and then the value in CBOR, in the
//! [saved format](sensemble_pipeline::saved).

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use sensemble_pipeline::saved::{self, FIRST_FORMAT, FORMAT, Unsound};
use serde::{Serialize, de::DeserializeOwned};

use super::error::Problem;
use crate::guard::caught;

const MAGIC: &str = "sensemble-state";
const LONGEST_HEADER: u64 = 100;
const BUFFER: usize = 1 << 16;

/// Takes the CRC-32 of what passes through it, so that a state never has to be whole in memory.
struct Summed<T>(T, crc32fast::Hasher);

impl<T> Summed<T> {
    fn checksum(&self) -> String {
        format!("{:08x}", self.1.clone().finalize())
    }
}

impl<T: Read> Read for Summed<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).inspect(|&length| self.1.update(&bytes[..length]))
    }
}

impl<T: Write> Write for Summed<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&length| self.1.update(&bytes[..length]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Makes `bytes` a state file of the command `kind`, which holds `value`.
pub fn encode(value: &impl Serialize, kind: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    write_state(value, kind, io::Cursor::new(bytes))
}

pub(super) fn write_state(value: &impl Serialize, kind: &str, mut file: impl Write + Seek) -> io::Result<()> {
    let header = |checksum: &str| format!("{MAGIC} {FORMAT} {kind} {checksum}\n");
    file.write_all(header("unsummed").as_bytes())?;
    let mut body = BufWriter::with_capacity(BUFFER, Summed(&mut file, Default::default()));
    ciborium::into_writer(value, &mut body).map_err(|cause| match cause {
        ciborium::ser::Error::Io(cause) => cause,
        other => io::Error::other(other),
    })?;
    let checksum = body.into_inner().map_err(io::IntoInnerError::into_error)?.checksum();
    file.rewind()?;
    file.write_all(header(&checksum).as_bytes())
}

/// Reads back what [`encode`] wrote, in this or an earlier format, and checks that its parts fit together.
pub fn decode<T: DeserializeOwned>(file: impl Read, expected_kind: &str) -> Result<T, Problem> {
    let (mut file, mut header) = (BufReader::new(file), Vec::new());
    if file.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut header)? == 0 {
        return Err(Problem::Damaged("it is empty"));
    }
    let header = String::from_utf8_lossy(&header);
    let words: Vec<_> = header.trim_end_matches('\n').split(' ').collect();
    let [MAGIC, version, rest @ ..] = &words[..] else { return Err(Problem::Foreign) };
    let (format, kind, checksum) = match (version.parse(), rest) {
        (Ok(format), _) if format > FORMAT => return Err(Problem::Newer(format)),
        (Ok(format), _) if format < FIRST_FORMAT => return Err(Problem::Older(format)),
        (Ok(format), &[kind, checksum]) => (format, kind, checksum),
        _ => return Err(Problem::Damaged("its first line is garbled")),
    };
    let mut body = BufReader::with_capacity(BUFFER, Summed(file, Default::default()));
    // Loading tries each learner, which forged weights may not survive.
    let loaded = (kind == expected_kind).then(|| caught(|| saved::read(format, kind, &mut body)));
    io::copy(&mut body, &mut io::sink())?;
    if checksum != body.get_ref().checksum() {
        return Err(Problem::Damaged("it was cut short or changed, and its checksum no longer matches"));
    }
    match loaded {
        None => Err(Problem::OtherKind(kind.escape_debug().to_string())),
        Some(Err(panic)) => Err(Problem::Unsound(format!("it breaks down when it is tried: {panic}"))),
        Some(Ok(loaded)) => loaded.map_err(|Unsound(cause)| Problem::Unsound(cause)),
    }
}
