//! From bytes to text, a stretch at a time.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, UTF_8};

use super::Page;
use super::input::{Bytes, Input};
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::limits::LINE_BYTES;

/// How much is read at a time: little at first, for small files, and then what stays in the cache,
/// unless the lines are so long that a page would hold only a few.
const FIRST_STRETCH: usize = 64 << 10;
const LONGEST_STRETCH: usize = 256 << 10;

/// The lines or records that are enough to judge a layout by.
const FIRST_RECORDS: usize = 128;

/// Where a record lies in a page's source, and the line on which it begins.
pub(super) type Record = (Range<usize>, u64);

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
            let fix = "give CSV or other delimited text, gzip, zip, xls, xlsx, Parquet, JSON Lines or line protocol";
            return Err(
                ReadError::new("this is neither text nor a known container", fix).of_kind(Refusal::NoTable)
            );
        }
        let lines = |text: &str| {
            text.split(['\n', '\r']).filter(|line| has_content(line)).take(FIRST_RECORDS).count()
        };
        while !text.ended && text.pending.len() <= LINE_BYTES.most && lines(&text.pending) < FIRST_RECORDS {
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

    /// Refuses if a pending line is too long, before its cells can give a less telling reason.
    pub fn check_lines(&self) -> Result<()> {
        if self.pending.len() > LINE_BYTES.most {
            for (text, line) in self.pending.split('\n').zip(self.line..) {
                let longest = text.split('\r').map(str::len).max().unwrap_or(0);
                LINE_BYTES.check(longest).map_err(|error| error.on_line(line))?;
            }
        }
        Ok(())
    }

    /// Refuses if the unfinished record that is pending has grown too long, and else reads on.
    pub fn refill(&mut self) -> Result<bool> {
        LINE_BYTES.check(self.pending.len()).map_err(|error| error.on_line(self.line))?;
        self.read_more()?;
        Ok(!self.pending.is_empty())
    }

    /// Makes the first `length` bytes the source of `page`.
    pub fn hand_over(&mut self, length: usize, page: &mut Page) {
        std::mem::swap(&mut self.pending, &mut page.source);
        self.pending.push_str(&page.source[length..]);
        page.source.truncate(length);
    }

    /// Hands over whole records. `find` gives them and their length, and counts their lines.
    pub fn take_records(
        &mut self,
        page: &mut Page,
        find: impl Fn(&str, bool, &mut u64) -> (Vec<Record>, usize),
    ) -> Result<Vec<Record>> {
        loop {
            let mut line = self.line;
            let (records, length) = find(&self.pending, self.ended, &mut line);
            if self.ended || records.len() >= FIRST_RECORDS || self.pending.len() > LINE_BYTES.most {
                self.line = line;
                self.hand_over(length, page);
                return Ok(records);
            }
            self.read_more()?;
        }
    }

    /// Hands over whole lines. Each that is neither blank nor a comment is a record.
    pub fn take_lines(&mut self, page: &mut Page) -> Result<Vec<Record>> {
        self.check_lines()?;
        self.take_records(page, |text, ended, line| {
            let (mut records, mut start) = (Vec::new(), 0);
            // A carriage return at the very end may be half of a line end.
            let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| {
                text.as_bytes()[at] == b'\n' || text.as_bytes().get(at + 1).is_some_and(|&next| next != b'\n')
            });
            for end in ends.chain(ended.then_some(text.len())) {
                records.extend(has_content(text[start..end].trim_start()).then_some((start..end, *line)));
                (start, *line) = (text.len().min(end + 1), *line + 1);
            }
            (records, start)
        })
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
