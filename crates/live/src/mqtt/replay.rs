//! Publishes a replay no faster than the site that listens can learn it.

use std::{collections::VecDeque, io, time::Duration};

use rumqttc::{Packet, PubAck, QoS};
use sensemble::Time;
use tokio::time::{Instant, interval, sleep, timeout, timeout_at};

use super::{
    STATUS, STEP,
    wire::{Broker, Incoming, KEEP_ALIVE, Wire, next_number, publish},
};
use crate::{
    Access, Error, Result, SiteName,
    replay::{Parcel, Replay},
    runtime,
};

/// Brokers drop what a slow subscriber has not taken, Mosquitto past 1,000 messages, so no more than this many wait.
const WINDOW: usize = 100;
/// A site that closes no step for this long is not waited for until it does.
const PATIENCE: Duration = Duration::from_secs(5);
const MOST_FAILURES: u32 = 9;

/// Sends `replay` to the site `name`, and tells `progress` the share that is done.
pub fn replay(
    replay: &mut Replay,
    access: &Access,
    name: &SiteName,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let broker = Broker::new(access)?;
    let mut sender = Sender {
        root: name.root(),
        parcel: None,
        number: 0,
        is_heard: false,
        unlearned: VecDeque::new(),
        failures: None,
    };
    runtime::block_on(async {
        loop {
            let Err(cause) = sender.send(replay, &broker, progress).await else { return Ok(()) };
            let Some(failures) = sender.failures.filter(|&failures| failures < MOST_FAILURES) else {
                return Err(Error::Refused(format!("cannot use {broker}: {cause}")));
            };
            sender.failures = Some(failures + 1);
            sleep(runtime::back_off(failures)).await;
        }
    })
}

struct Sender {
    root: String,
    /// The message that the broker has not acknowledged yet.
    parcel: Option<Parcel>,
    number: u16,
    /// Whether a site is listening, as far as is known.
    is_heard: bool,
    /// The last row of each message that the site has not reached.
    unlearned: VecDeque<Time>,
    /// Failures since the last acknowledgement, once there has been one.
    failures: Option<u32>,
}

#[derive(serde::Deserialize)]
struct Reached {
    micros: Time,
}

impl Sender {
    async fn send(
        &mut self,
        replay: &mut Replay,
        broker: &Broker,
        progress: &mut dyn FnMut(f64),
    ) -> io::Result<()> {
        let (mut wire, _) = broker.connect(None, None).await?;
        wire.subscribe(&[STATUS, STEP].map(|topic| self.root.clone() + topic), QoS::AtMostOnce)?;
        let mut ping = interval(KEEP_ALIVE / 2);
        loop {
            while self.parcel.is_none() {
                tokio::select! {
                    parcel = replay.next() => match parcel {
                        Some(parcel) => self.parcel = Some(parcel),
                        None => {
                            wire.close().await;
                            return Ok(());
                        }
                    },
                    heard = self.hear(&mut wire) => heard?,
                    _ = ping.tick() => wire.send(&Packet::PingReq)?,
                }
            }
            self.deliver(&mut wire).await?;
            progress(replay.done());
            let deadline = Instant::now() + PATIENCE;
            while self.unlearned.len() > WINDOW {
                match timeout_at(deadline, self.hear(&mut wire)).await {
                    Ok(heard) => heard?,
                    Err(_) => (self.is_heard, self.unlearned) = (false, VecDeque::new()),
                }
            }
        }
    }

    async fn deliver(&mut self, wire: &mut Wire) -> io::Result<()> {
        let Some(Parcel { topic, payload, until }) = &self.parcel else { return Ok(()) };
        self.number = next_number(self.number);
        wire.send(&publish(self.root.clone() + topic, payload.clone(), Some(self.number), false))?;
        self.unlearned.extend(until.filter(|_| self.is_heard));
        while self.parcel.is_some() {
            timeout(KEEP_ALIVE, self.hear(wire)).await??;
        }
        Ok(())
    }

    async fn hear(&mut self, wire: &mut Wire) -> io::Result<()> {
        match wire.receive().await? {
            Incoming::Packet(Packet::PubAck(PubAck { pkid })) if pkid == self.number => {
                (self.parcel, self.failures) = (None, Some(0));
            }
            Incoming::Packet(Packet::Publish(message)) => match serde_json::from_slice(&message.payload) {
                Ok(Reached { micros }) => {
                    self.is_heard = true;
                    self.unlearned.retain(|&until| until > micros);
                }
                Err(_) => self.is_heard |= message.payload == "online",
            },
            _ => {}
        }
        Ok(())
    }
}
