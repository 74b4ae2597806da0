//! miniSEED 2 (the data records of SEED 2.4) and miniSEED 3.

mod header;
mod steim;

use std::sync::Arc;

use header::Header;

use super::samples::Fields;
use crate::read::error::{ReadError, Result};

/// One decoded record.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// The network, station, location and channel codes.
    pub codes: Arc<[String; 4]>,
    /// The time of the first sample, in nanoseconds since 1970 UTC.
    pub start: i128,
    /// Samples a second.
    pub rate: f64,
    /// A record of text, or of headers alone, has none.
    pub samples: Vec<f64>,
}

/// Why a record cannot be read.
enum Fault {
    CutShort,
    Damaged(&'static str),
    Encoding(u8),
}

pub(super) fn fits(head: &[u8]) -> bool {
    header::is_third(head) || header::is_second(head)
}

/// Decodes every record of a file. One that is cut short or damaged refuses the whole file.
pub fn records(bytes: &[u8]) -> Result<Vec<Record>> {
    let (mut records, mut at, mut previous) = (Vec::<Record>::new(), 0, None);
    while at < bytes.len() {
        if let Some(blank) = header::blank(&bytes[at..]) {
            at += blank;
            continue;
        }
        let decoded = Header::read(&bytes[at..]).and_then(|header| Ok((samples(&header)?, header)));
        let (samples, Header { name, start, rate, length, .. }) = decoded.map_err(|fault| {
            let place = format!("record {}, at byte {at},", records.len() + 1);
            match fault {
                Fault::CutShort => ReadError::damaged("miniSEED", format!("{place} is cut short")),
                Fault::Damaged(how) => ReadError::damaged("miniSEED", format!("{place} {how}")),
                Fault::Encoding(code) => ReadError::new(
                    format!("{place} has the {} encoding ({code}), which is not read", encoding_name(code)),
                    "write it again as Steim-2, integers or floats",
                ),
            }
        })?;
        // Records mostly come channel by channel, so a name is seldom spelled out again.
        let same = records.last().filter(|_| previous == Some(name));
        let codes = same.map_or_else(|| name.codes().into(), |record| record.codes.clone());
        records.push(Record { codes, start, rate, samples });
        previous = Some(name);
        at += length;
    }
    Ok(records)
}

fn samples(&Header { count, encoding, data, .. }: &Header) -> Result<Vec<f64>, Fault> {
    let first = |width: usize| {
        let bytes = count.checked_mul(width).and_then(|size| data.bytes.get(..size));
        bytes.map(|bytes| Fields { bytes, ..data }).ok_or(Fault::Damaged("has fewer samples than it says"))
    };
    Ok(match encoding {
        _ if count == 0 => Vec::new(),
        // Text and opaque bytes.
        0 | 100 => Vec::new(),
        1 | 32 => first(2)?.integers(2),
        2 => first(3)?.integers(3),
        3 => first(4)?.integers(4),
        4 => first(4)?.floats(4),
        5 => first(8)?.floats(8),
        10 | 11 => steim::decode(data, count, encoding == 11)?,
        _ => return Err(Fault::Encoding(encoding)),
    })
}

fn encoding_name(code: u8) -> &'static str {
    match code {
        12..=14 => "legacy GEOSCOPE",
        15 => "legacy US National Network",
        16 => "legacy CDSN",
        17 => "legacy Graefenberg",
        18 => "legacy IPG Strasbourg",
        19 => "Steim-3",
        30 => "legacy SRO",
        31 => "legacy HGLP",
        33 => "legacy RSTN",
        _ => "unknown",
    }
}
