//! From bytes to text, a stretch at a time.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, UTF_8};

use super::Page;
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::input::{Bytes, Input};
use crate::read::limits::LINE_BYTES;

/// How much is read at a time: little at first, for small files, and then what stays in the cache,
/// unless the lines are so long that a page would hold only a few.
const FIRST_STRETCH: usize = 64 << 10;
const LONGEST_STRETCH: usize = 256 << 10;

/// Decoded text, of which the caller takes whole records from the front.
pub(super) struct Text {
    /// Read and not yet taken.
    pub pending: String,
    /// Whether `pending` reaches the end of the file.
    pub ended: bool,
    /// The line on which `pending` begins.
    pub line: u64,
    stretch: usize,
    bytes: Bytes,
    raw: Vec<u8>,
    decoder: Decoder,
}

impl Text {
    /// Reads far enough to judge the layout, however long the lines are.
    pub fn open(input: &Input) -> Result<Self> {
        const FIRST_LINES: usize = 128;
        let (mut bytes, mut raw) = (input.bytes()?, Vec::new());
        bytes.read(FIRST_STRETCH, &mut raw)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let telling = if raw.is_ascii() { &[][..] } else { &raw };
        for line in telling.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(64) {
            detector.feed(line, false);
        }
        let decoder = detector.guess(None, Utf8Detection::Allow).new_decoder();
        let mut text = Self {
            pending: String::new(),
            ended: false,
            line: 1,
            stretch: FIRST_STRETCH,
            bytes,
            raw,
            decoder,
        };
        text.decode();
        let head = text.pending.bytes().take(1024);
        if head.clone().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count() * 16
            > head.len()
        {
            let fix =
                "give CSV or other delimited text, gzip, xls, xlsx, Parquet, JSON Lines or line protocol";
            return Err(
                ReadError::new("this is neither text nor a known container", fix).of_kind(Refusal::NoTable)
            );
        }
        let lines =
            |text: &str| text.split(['\n', '\r']).filter(|line| has_content(line)).take(FIRST_LINES).count();
        while !text.ended && text.pending.len() <= LINE_BYTES.most && lines(&text.pending) < FIRST_LINES {
            text.read_more()?;
        }
        text.stretch = text.pending.len().clamp(FIRST_STRETCH, 16 * LONGEST_STRETCH);
        Ok(text)
    }

    /// At least doubles what is pending, so that a very long record is not scanned over and over.
    pub fn read_more(&mut self) -> Result<()> {
        if !self.ended {
            if self.bytes.given > 16 * self.stretch && self.stretch < LONGEST_STRETCH {
                self.stretch *= 2;
            }
            self.bytes.read(self.stretch.max(self.pending.len()), &mut self.raw)?;
            self.decode();
        }
        Ok(())
    }

    fn decode(&mut self) {
        self.ended = self.raw.len() < self.stretch.max(self.pending.len());
        self.pending.reserve(self.decoder.max_utf8_buffer_length(self.raw.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(&self.raw, &mut self.pending, self.ended);
    }

    /// Refuses if the unfinished record that is pending has grown too long, and else reads on.
    pub fn refill(&mut self) -> Result<bool> {
        LINE_BYTES.check(self.pending.len()).map_err(|error| error.on_line(self.line))?;
        self.read_more()?;
        Ok(!self.pending.is_empty())
    }

    /// Passes each whole line that is neither blank nor a comment to `parse`, which pushes rows and
    /// says whether the line was sound.
    pub fn take_lines(
        &mut self,
        page: &mut Page,
        mut parse: impl FnMut(&str, u64, &mut Page) -> Result<bool>,
    ) -> Result<bool> {
        let end =
            if self.ended { self.pending.len() } else { self.pending.rfind('\n').map_or(0, |at| at + 1) };
        for line in self.pending[..end].lines().map(str::trim) {
            if has_content(line) && !parse(line, self.line, page)? {
                page.abandon_row();
                page.broken.push(self.line);
            }
            self.line += 1;
        }
        self.pending.drain(..end);
        self.refill()
    }

    /// What to add to the format's description.
    pub fn remark(&self) -> String {
        let encoding = self.decoder.encoding();
        let encoding = if encoding == UTF_8 { String::new() } else { format!(", in {}", encoding.name()) };
        encoding + if self.bytes.packed.is_some() { ", packed with gzip" } else { "" }
    }
}

/// Whether a line is neither blank, nor a remark, nor a code fence.
pub(super) fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}
