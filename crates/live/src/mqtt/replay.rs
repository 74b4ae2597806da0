//! Go-back-N: publishes a replay until the site has all of it on disk.
//!
//! A broker drops what waits too long for a subscriber, and tells nobody. So each chunk names its place, the site
//! takes only the next one and answers with a receipt, and whatever stays unconfirmed is sent again.

use std::{collections::VecDeque, io, time::Duration};

use rumqttc::{Packet, PubAck, QoS};
use tokio::time::{Instant, interval, sleep, sleep_until};

use super::{
    options::{RECEIPTS, STATUS},
    wire::{Broker, Incoming, KEEP_ALIVE, Wire, next_number, publish},
};
use crate::{
    Access, Error, Result, SiteName,
    replay::{Chunk, Replay},
    runtime,
    site::{Place, Receipt, Receipts},
};

/// Unconfirmed chunks: fewer than Mosquitto keeps in flight by default.
const WINDOW: usize = 16;
/// They are sent again after this long, and then each time that the wait has doubled.
const RESEND: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(60);

/// Sends `replay` to the site `name`, and tells `progress` the share that is done.
///
/// Gives the site's last receipt, or none if only the broker has answered, as when the site is a dry run.
pub fn replay(
    replay: &mut Replay,
    access: &Access,
    name: &SiteName,
    progress: &mut dyn FnMut(f64),
) -> Result<Option<Receipt>> {
    let broker = Broker::new(access)?;
    let mut sender = Sender {
        replay,
        root: name.root(),
        id: fastrand::u32(..),
        number: 0,
        unconfirmed: VecDeque::new(),
        stored: 0,
        receipt: None,
        waits_since: Instant::now(),
    };
    runtime::block_on(async {
        for failures in 0.. {
            match sender.send(&broker, progress).await {
                Ok(()) => break,
                Err(_) if sender.stored > 0 && sender.waits_since.elapsed() < PATIENCE => {
                    sleep(runtime::back_off(failures.min(4))).await
                }
                Err(cause) => return Err(Error::MqttReplay { url: broker.to_string(), cause }),
            }
        }
        Ok(sender.receipt)
    })
}

struct Sender<'a> {
    replay: &'a mut Replay,
    root: String,
    id: u32,
    number: u16,
    /// Each chunk's packet number, and where it ends.
    unconfirmed: VecDeque<(u16, u64)>,
    /// How far the broker has acknowledged.
    stored: u64,
    /// Some, once a site is known to listen.
    receipt: Option<Receipt>,
    waits_since: Instant,
}

impl Sender<'_> {
    fn confirmed(&self) -> u64 {
        self.receipt.map_or(self.stored, |receipt| receipt.reached)
    }

    async fn send(&mut self, broker: &Broker, progress: &mut dyn FnMut(f64)) -> io::Result<()> {
        let (mut wire, _) = broker.connect(None, None).await?;
        wire.subscribe(&[STATUS, RECEIPTS].map(|topic| self.root.clone() + topic), QoS::AtMostOnce)?;
        self.go_back();
        let (mut ping, mut waited) = (interval(KEEP_ALIVE / 2), Duration::ZERO);
        while self.receipt.is_none_or(|receipt| receipt.reached < self.replay.end()) {
            let (confirmed, is_waiting) = (self.confirmed(), self.is_waiting());
            let has_room = self.unconfirmed.len() < WINDOW;
            tokio::select! {
                Some(chunk) = self.replay.next(), if has_room => {
                    if !is_waiting && waited.is_zero() {
                        self.waits_since = Instant::now();
                    }
                    self.post(chunk, &mut wire)?;
                }
                incoming = wire.receive() => self.hear(incoming?),
                () = sleep_until(self.waits_since + RESEND.max(2 * waited).min(PATIENCE)), if is_waiting => {
                    waited = self.waits_since.elapsed();
                    if confirmed == self.replay.end() {
                        break;
                    } else if waited >= PATIENCE {
                        return Err(self.abandoned());
                    }
                    self.go_back();
                }
                _ = ping.tick() => wire.send(&Packet::PingReq)?,
            }
            if self.confirmed() != confirmed {
                let confirmed = self.confirmed();
                self.unconfirmed.retain(|&(_, end)| end > confirmed);
                self.replay.seek(confirmed.max(self.replay.position()));
                (self.waits_since, waited) = (Instant::now(), Duration::ZERO);
                progress(confirmed as f64 / self.replay.end() as f64);
            }
        }
        wire.close().await;
        Ok(())
    }

    /// Whether an answer is due. At the end one is, even if no site has been heard.
    fn is_waiting(&self) -> bool {
        self.replay.position() > self.confirmed() || self.replay.position() == self.replay.end()
    }

    fn go_back(&mut self) {
        self.replay.seek(self.confirmed());
        self.unconfirmed.clear();
    }

    fn post(&mut self, Chunk { topic, payload, span }: Chunk, wire: &mut Wire) -> io::Result<()> {
        self.number = next_number(self.number);
        self.unconfirmed.push_back((self.number, span.end));
        let topic = Place { replay: self.id, span }.add_to(&(self.root.clone() + topic));
        wire.send(&publish(topic, payload, Some(self.number), false))
    }

    fn hear(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Packet(Packet::PubAck(PubAck { pkid })) => {
                let acknowledged = self.unconfirmed.iter().find(|(number, _)| *number == pkid);
                self.stored = acknowledged.map_or(self.stored, |&(_, end)| end);
            }
            Incoming::Packet(Packet::Publish(message)) if message.payload == "online" => {
                self.receipt.get_or_insert_default();
            }
            Incoming::Packet(Packet::Publish(message)) => {
                let receipts: Receipts = serde_json::from_slice(&message.payload).unwrap_or_default();
                self.receipt = receipts.get(&self.id).copied().or(self.receipt);
            }
            _ => {}
        }
    }

    fn abandoned(&self) -> io::Error {
        io::Error::other(format!(
            "nothing has been confirmed for {} s, after {}% of the rows. Check that `serve` runs and is healthy, \
             and replay again: no row is learned twice",
            PATIENCE.as_secs(),
            100 * self.confirmed() / self.replay.end()
        ))
    }
}
