//! Joins stretches of samples, from any files and in any order, into a recording.

use std::collections::{BTreeMap, BTreeSet};

use sensemble_learn::signal::{Recording, Trace};

use super::mseed::Record;

/// Samples without a gap.
#[derive(Default)]
pub(super) struct Piece {
    pub node: String,
    pub channel: String,
    pub rate: f64,
    /// Nanoseconds since 1970 or, without a date, since the recording began.
    pub start: i128,
    pub dated: bool,
    /// Whether its node is only the name of a column, which other files may use for other sensors.
    pub column: bool,
    pub samples: Vec<f64>,
}

impl Piece {
    fn end(&self) -> i128 {
        self.start.saturating_add((self.samples.len() as f64 / self.rate * 1e9) as i128)
    }
}

/// A node is a station. Where two networks use one code, it is `NETWORK.STATION`.
pub(super) fn of_records(mut records: Vec<Record>) -> Vec<Piece> {
    records.retain(|record| !record.samples.is_empty());
    // Records that continue one another to within a tenth of a sample are one piece.
    let continues = |next: &Record, record: &Record| {
        let late = (next.start - record.start) as f64 / 1e9 * record.rate - record.samples.len() as f64;
        next.codes == record.codes && next.rate == record.rate && late.abs() < 0.1
    };
    records.dedup_by(|next, record| {
        continues(next, record).then(|| record.samples.append(&mut next.samples)).is_some()
    });
    let stations: BTreeSet<[&str; 2]> = records.iter().map(|r| [r.codes[1].as_str(), &r.codes[0]]).collect();
    let pairs = stations.iter().zip(stations.iter().skip(1));
    let shared: BTreeSet<String> = pairs.filter(|(a, b)| a[0] == b[0]).map(|pair| pair.0[0].into()).collect();
    let piece = |Record { codes, start, rate, samples }| {
        let [network, station, location, channel] = &*codes;
        Piece {
            node: if shared.contains(station) { format!("{network}.{station}") } else { station.clone() },
            channel: if location.is_empty() { channel.clone() } else { format!("{location}.{channel}") },
            rate,
            start,
            dated: true,
            column: false,
            samples,
        }
    };
    records.into_iter().map(piece).collect()
}

/// Tables that use one column name at the same time are a node each, whose channels are their columns.
pub(super) fn tell_apart(files: &mut [Vec<Piece>], name: impl Fn(usize) -> String) {
    let mut spans: BTreeMap<&str, Vec<(i128, i128, usize)>> = BTreeMap::new();
    for (file, pieces) in files.iter().enumerate() {
        for piece in pieces.iter().filter(|piece| piece.column) {
            spans.entry(&piece.node).or_default().push((piece.start, piece.end(), file));
        }
    }
    let clash = spans.into_values().any(|mut spans| {
        spans.sort_unstable();
        // Files that follow one another may share a few rows at the seam.
        spans.windows(2).any(|pair| pair[0].2 != pair[1].2 && pair[1].0 < pair[0].0.midpoint(pair[0].1))
    });
    for (file, pieces) in files.iter_mut().enumerate().filter(|_| clash) {
        for piece in pieces.iter_mut().filter(|piece| piece.column) {
            piece.channel = std::mem::replace(&mut piece.node, name(file));
        }
    }
}

/// Pieces that continue one another become one trace. Where two overlap, the earlier one counts.
pub(super) fn join(mut pieces: Vec<Piece>) -> Recording {
    pieces.retain(|piece| piece.rate.is_normal() && piece.rate > 0.0 && !piece.samples.is_empty());
    pieces.sort_by(|a, b| (&a.node, &a.channel, a.start).cmp(&(&b.node, &b.channel, b.start)));
    let [elapsed, date] =
        [false, true].map(|dated| pieces.iter().filter(|p| p.dated == dated).map(|p| p.start).min());
    let (mut traces, mut end) = (Vec::<Trace>::new(), 0);
    for piece in pieces {
        // Measuring from the previous piece, not from the trace's start, forgives a drifting clock.
        let early = ((end - piece.start) as f64 / 1e9 * piece.rate).round();
        let continues = |trace: &&mut Trace| {
            (&trace.node, &trace.channel) == (&piece.node, &piece.channel)
                && (trace.rate / piece.rate - 1.0).abs() < 1e-4
                && early >= 0.0
        };
        if let Some(trace) = traces.last_mut().filter(continues) {
            trace.samples.extend_from_slice(piece.samples.get(early as usize..).unwrap_or_default());
            end = end.max(piece.end());
        } else {
            end = piece.end();
            let Piece { node, channel, rate, start, dated, samples, .. } = piece;
            let origin = if dated { date } else { elapsed }.unwrap_or(start);
            traces.push(Trace { node, channel, rate, start: (start - origin) as f64 / 1e9, samples });
        }
    }
    Recording { traces, origin: date.map(|nanoseconds| nanoseconds.div_euclid(1000) as i64) }
}
