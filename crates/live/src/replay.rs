//! An export as the messages that make a site learn exactly what `run` would.

use std::{ops::Range, path::PathBuf, time::Duration};

use sensemble::{
    Channel, Clock, Time,
    io::read::{Kind, Notation, ReadOptions, Table, read},
};
use tokio::time::{Instant, sleep_until};

use crate::{
    Error, Result,
    decode::{BEGIN, END, Plan, ROWS},
    limits, runtime,
};

/// Rows that are due together share a message of about this size.
const PACK_BYTES: usize = 32 << 10;
const CHANNELS_PER_PLAN: usize = 64;

/// One message of a replay.
pub(crate) struct Chunk {
    /// Its topic, under the site's root.
    pub topic: &'static str,
    pub payload: Vec<u8>,
    /// The [positions](Replay::position) that it covers.
    pub span: Range<u64>,
}

/// A table on its way to a site.
pub struct Replay {
    table: Table,
    /// Each channel's name, in JSON.
    names: Vec<String>,
    speed: Option<f64>,
    /// When it was first paced, and the time of the row that was next then.
    origin: Option<(Instant, Time)>,
    position: u64,
}

impl Replay {
    /// Reads `files` as `run` does. They are sent at `speed` times real time, or else at once.
    pub fn read(files: &[PathBuf], options: &ReadOptions, speed: Option<f64>) -> Result<Self> {
        let table = read(files, options)?;
        if matches!(table.notation, Notation::Rows | Notation::Elapsed) {
            return Err(Error::UndatedTable);
        }
        if table.times.last().is_some_and(|&last| last > runtime::now() + Clock::DAY) {
            return Err(Error::TableInFuture(table.account.end));
        }
        if let Some(channel) = table.channels.iter().find(|channel| channel.name.len() > limits::NAME) {
            return Err(Error::LongName(channel.name.clone()));
        }
        let names = table.channels.iter().map(|channel| json(&channel.name)).collect();
        Ok(Self { table, names, speed, origin: None, position: 0 })
    }

    /// The table that is sent.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The share of the rows that have been given out.
    pub(crate) fn done(&self) -> f64 {
        self.position as f64 / self.end() as f64
    }

    /// How much has been given out, counting first the plan's channels, then the table's cells, and then the end.
    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    /// The position after the last chunk.
    pub(crate) fn end(&self) -> u64 {
        (1 + self.table.times.len() as u64) * self.names.len() as u64 + 1
    }

    /// Goes on from `position`.
    pub(crate) fn seek(&mut self, position: u64) {
        self.position = position.min(self.end());
    }

    /// The next row and the next channel in it, once the plan is out.
    fn cell(&self) -> Option<(usize, usize)> {
        let width = self.names.len() as u64;
        Some(((self.position / width).checked_sub(1)? as usize, (self.position % width) as usize))
    }

    /// Sends the rest at this speed.
    pub(crate) fn set_speed(&mut self, speed: Option<f64>) {
        (self.speed, self.origin) = (speed, None);
    }

    /// The next message, when it is due. Nothing is lost if the wait is given up.
    pub(crate) async fn next(&mut self) -> Option<Chunk> {
        let start = Some(self.position).filter(|&start| start < self.end())?;
        let (topic, payload) = match self.cell().map(|(row, _)| self.table.times.get(row)) {
            None => (BEGIN, json(&self.plan()).into()),
            Some(Some(&time)) => {
                let latest = self.await_turn(time).await;
                (ROWS, self.rows(latest))
            }
            Some(None) => {
                self.position += 1;
                (END, b"{}".into())
            }
        };
        Some(Chunk { topic, payload, span: start..self.position })
    }

    /// Waits until the row at `time` is due, and gives the latest time that is.
    async fn await_turn(&mut self, time: Time) -> Time {
        let Some(speed) = self.speed else { return Time::MAX };
        let (began, first) = *self.origin.get_or_insert((Instant::now(), time));
        let seconds = ((time - first) as f64 / 1e6 / speed).clamp(0.0, 1e9);
        sleep_until(began + Duration::from_secs_f64(seconds)).await;
        let reached = first.saturating_add((began.elapsed().as_secs_f64() * 1e6 * speed) as i64);
        reached.max(time)
    }

    fn plan(&mut self) -> Plan {
        let channels = self.table.channels.iter().skip(self.position as usize).take(CHANNELS_PER_PLAN);
        self.position += channels.len() as u64;
        // The rows name their classes anyway. Sent ahead, they only keep the table's order.
        let bare = |channel: &Channel| match &channel.kind {
            Kind::Classes(names) if json(names).len() > 2000 => {
                Channel { kind: Kind::Classes(Vec::new()), ..channel.clone() }
            }
            _ => channel.clone(),
        };
        let classes = self.table.channels.iter().filter(|channel| matches!(channel.kind, Kind::Classes(_)));
        Plan {
            grid: self.table.decisions.grid.expect("a table has a grid"),
            notation: self.table.notation,
            zone: self.table.decisions.zone().map(Into::into),
            classes: classes.map(|channel| channel.name.clone()).collect(),
            channels: channels.map(|channel| bare(channel)).collect(),
        }
    }

    /// A SenML pack of the next readings, no later than `latest`. A wide row may take several.
    fn rows(&mut self, latest: Time) -> Vec<u8> {
        let (Table { times, channels, .. }, mut pack, mut until) = (&self.table, Vec::new(), None);
        while let Some((row, column)) = self.cell()
            && let Some(&time) = times.get(row).filter(|&&time| time <= latest && pack.len() < PACK_BYTES)
        {
            self.position += 1;
            let value = channels[column].values[row];
            // A row with no reading at all is still a step, so its records are sent, without values.
            if value.is_nan() && channels.iter().any(|channel| !channel.values[row].is_nan()) {
                continue;
            }
            pack.extend(if pack.is_empty() { b"[{" } else { b",{" });
            if until.replace(time) != Some(time) {
                pack.extend(format!(r#""bt":{},"#, time as f64 / 1e6).bytes());
            }
            pack.extend([br#""n":"#, self.names[column].as_bytes()].concat());
            match &channels[column].kind {
                _ if value.is_nan() => {}
                Kind::Classes(names) => {
                    pack.extend(format!(r#","vs":{}"#, json(&names[value as usize])).bytes())
                }
                _ => pack.extend([br#","v":"#, json(&value).as_bytes()].concat()),
            }
            pack.push(b'}');
        }
        pack.extend(if pack.is_empty() { &b"[]"[..] } else { b"]" });
        pack
    }
}

/// `value` as JSON.
pub(crate) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
