//! The connection to the broker: made, kept, made again, and closed.

use std::{
    collections::VecDeque,
    io,
    pin::{Pin, pin},
    sync::{atomic::Ordering::Relaxed, mpsc::Sender},
    time::Duration,
};

use futures_util::{FutureExt, future::FusedFuture};
use rumqttc::{LastWill, Packet, PubAck, Publish, QoS, SubscribeReasonCode};
use sensemble::Time;
use tokio::{
    sync::mpsc::Receiver,
    time::{Instant, MissedTickBehavior, interval, sleep, sleep_until},
};

use super::{
    handover::{Batch, Command, Outputs, Shared},
    options::{MqttOptions, STATUS},
    subscription::{HOME_ASSISTANT, Subscription},
    wire::{Broker, Incoming, KEEP_ALIVE, Wire, denied, publish},
};
use crate::{Error, Message, Result, dashboard::Part, decode::TICK, limits, runtime, site::Counter};

/// How often the site is told the time.
const BEAT: Duration = Duration::from_millis(250);
/// After a break, the broker's backlog is taken to have come once a beat is quiet, or after this long.
const CATCH_UP: Duration = Duration::from_secs(10);
/// Bytes of outputs that are kept, to be sent again after a break.
const UNCONFIRMED: usize = 8 << 20;

struct Session<'a> {
    options: &'a MqttOptions,
    broker: &'a Broker,
    subscription: Subscription,
    /// None once stopping, which is how the writer learns of it.
    batches: Option<Sender<Batch>>,
    commands: Receiver<Command>,
    unconfirmed: VecDeque<Outputs>,
    /// How many connections have been made.
    connection: u64,
    has_subscribed: bool,
    shared: &'a Shared,
}

/// Runs until `stop` comes and the writer has finished, or until the writer fails.
pub async fn run(
    options: &MqttOptions,
    broker: &Broker,
    client_id: String,
    (batches, commands): (Sender<Batch>, Receiver<Command>),
    shared: &Shared,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let (subscription, batches, unconfirmed) = (Subscription::new(options), Some(batches), VecDeque::new());
    let mut session = Session {
        options,
        broker,
        subscription,
        batches,
        commands,
        unconfirmed,
        connection: 0,
        has_subscribed: false,
        shared,
    };
    let (mut stop, mut failures) = (pin!(stop.fuse()), 0);
    let outcome = loop {
        let will = LastWill::new(options.name.root() + STATUS, "offline", QoS::AtLeastOnce, true);
        let connect = async {
            sleep(if failures == 0 { Duration::ZERO } else { runtime::back_off(failures - 1) }).await;
            broker.connect(Some(&client_id), (!options.dry_run).then_some(will)).await
        };
        let connected = tokio::select! {
            connected = connect => connected,
            () = &mut stop => break Ok(()),
        };
        let began = Instant::now();
        let cause = match connected {
            Ok((wire, has_session)) => {
                match session.exchange_until_closed(wire, has_session, stop.as_mut()).await {
                    Err(cause) if session.batches.is_some() => cause,
                    _ => break Ok(()),
                }
            }
            Err(cause) => cause,
        };
        // Later, a refusal is more likely a broker in the middle of a change than a mistake of ours.
        if cause.kind() == io::ErrorKind::PermissionDenied && !session.has_subscribed {
            break Err(Error::Broker { url: broker.to_string(), cause: cause.into() });
        }
        shared
            .monitor
            .report(Part::Broker, Some(format!("No connection to {broker}: {cause}. Trying again")));
        failures = if began.elapsed() > CATCH_UP { 1 } else { failures + 1 };
    };
    shared.is_stopping.store(true, Relaxed);
    outcome
}

impl Session<'_> {
    async fn exchange_until_closed(
        &mut self,
        mut wire: Wire,
        has_session: bool,
        mut stop: Pin<&mut impl FusedFuture<Output = ()>>,
    ) -> io::Result<()> {
        self.connection += 1;
        // Subscribing again would only bring every retained message again.
        if has_session && self.has_subscribed {
            self.greet(&mut wire)?;
        } else {
            wire.subscribe(&self.subscription.filters, QoS::AtLeastOnce)?;
        }
        self.unconfirmed.iter().try_for_each(|outputs| wire.send_again(&outputs.packets))?;
        let (mut beat, mut ping) = (interval(BEAT), interval(KEEP_ALIVE / 2));
        beat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let [mut heard, mut beaten, mut resumes] = [Instant::now(); 3];
        let mut catching_up = Some(heard);
        loop {
            let is_resting = resumes > Instant::now();
            // Messages at QoS 1 cannot be shed, so with the queue far past its limit they wait at the broker.
            let has_room = self.shared.queued.load(Relaxed) < limits::QUEUE * 3 / 2;
            tokio::select! {
                read = wire.exchange(has_room && !is_resting) => if let read @ 1.. = read? {
                    heard = Instant::now();
                    // Waking for every small message costs more than handling it, and nobody waits for one at QoS 0.
                    if !self.take_input(&mut wire)? && read < 16 << 10 {
                        resumes = heard + Duration::from_millis(1);
                    }
                },
                () = sleep_until(resumes), if is_resting => {}
                command = self.commands.recv(), if wire.output.len() < 1 << 20 => match command {
                    Some(command) => self.execute(command, &mut wire)?,
                    None => break,
                },
                _ = beat.tick() => {
                    let now = Instant::now();
                    // A process that was suspended has a backlog too.
                    if now - std::mem::replace(&mut beaten, now) > 8 * BEAT || !has_room {
                        (catching_up, heard) = (Some(now), now);
                    }
                    catching_up = catching_up.filter(|&since| now - heard < 2 * BEAT && now - since < CATCH_UP);
                    if now - heard > KEEP_ALIVE * 3 / 2 {
                        return Err(io::Error::new(io::ErrorKind::TimedOut, "it has stopped answering"));
                    }
                    if catching_up.is_none() && has_room {
                        let mut batch = Batch::default();
                        batch.records.push(Message { received: runtime::now(), topic: TICK, payload: b"" });
                        self.pass_on(batch);
                    }
                }
                _ = ping.tick() => wire.send(&Packet::PingReq)?,
                () = &mut stop => {
                    self.shared.is_stopping.store(true, Relaxed);
                    self.batches = None;
                }
            }
        }
        self.say(&mut wire, "offline")?;
        wire.close().await;
        Ok(())
    }

    fn say(&self, wire: &mut Wire, status: &'static str) -> io::Result<()> {
        let topic = self.options.name.root() + STATUS;
        if self.options.dry_run { Ok(()) } else { wire.send(&publish(topic, status, None, true)) }
    }

    fn greet(&mut self, wire: &mut Wire) -> io::Result<()> {
        self.has_subscribed = true;
        log::info!("Connected to {}, listening on {}", self.broker, self.subscription.filters.join(" "));
        self.shared.monitor.report(Part::Broker, None);
        self.pass_on(Batch { announce: true, ..Batch::default() });
        self.say(wire, "online")
    }

    /// Handles what has been read, and says whether any of it awaits an acknowledgement.
    fn take_input(&mut self, wire: &mut Wire) -> io::Result<bool> {
        let (mut batch, now) = (Batch::default(), runtime::now());
        while let Some(incoming) = wire.next()? {
            match incoming {
                Incoming::Packet(Packet::Publish(message)) => self.take(&message, now, &mut batch),
                Incoming::Oversized(number) => {
                    self.shared.view.count(Counter::Oversized);
                    batch.awaited.packets.extend(number);
                }
                Incoming::Packet(Packet::PubAck(PubAck { pkid })) => {
                    if let Some(outputs) =
                        self.unconfirmed.pop_front_if(|outputs| outputs.last_packet == Some(pkid))
                    {
                        self.shared.confirmed.store(outputs.until, Relaxed);
                    }
                }
                Incoming::Packet(Packet::SubAck(answer)) => {
                    let answers = self.subscription.filters.iter().zip(answer.return_codes).enumerate();
                    for (at, (filter, _)) in
                        answers.filter(|(_, (_, code))| *code == SubscribeReasonCode::Failure)
                    {
                        if at < self.options.topics.len().max(1) {
                            return Err(denied(format!(
                                "it refused the subscription to {filter}. Narrow it with --topic"
                            )));
                        }
                        log::warn!("The broker refused the subscription to {filter}");
                    }
                    self.greet(wire)?;
                }
                Incoming::Packet(_) => {}
            }
        }
        let is_awaited = !batch.awaited.packets.is_empty();
        if is_awaited || batch.announce || !batch.records.is_empty() {
            self.pass_on(batch);
        }
        Ok(is_awaited)
    }

    fn take(&self, message: &Publish, received: Time, batch: &mut Batch) {
        let is_awaited = message.qos != QoS::AtMostOnce;
        batch.awaited.packets.extend(is_awaited.then_some(message.pkid));
        let topic = str::from_utf8(&message.topic).unwrap_or_default();
        match () {
            () if !self.subscription.wants(topic) => {}
            () if topic == HOME_ASSISTANT => batch.announce |= message.payload == "online",
            () if message.retain => self.shared.view.count(Counter::Retained),
            () if !is_awaited && self.shared.queued.load(Relaxed) >= limits::QUEUE => {
                self.shared.view.count(Counter::Shed)
            }
            () => batch.records.push(Message { received, topic, payload: &message.payload }),
        }
    }

    /// While stopping, messages are left unacknowledged, and the broker keeps them for the next start.
    fn pass_on(&self, mut batch: Batch) {
        let Some(batches) = &self.batches else { return };
        batch.awaited.connection = self.connection;
        self.shared.queued.fetch_add(batch.footprint(), Relaxed);
        let _ = batches.send(batch);
    }

    fn execute(&mut self, command: Command, wire: &mut Wire) -> io::Result<()> {
        match command {
            Command::Acknowledge(awaited) if awaited.connection != self.connection => Ok(()),
            Command::Acknowledge(awaited) => awaited
                .packets
                .into_iter()
                .try_for_each(|number| wire.send(&Packet::PubAck(PubAck::new(number)))),
            Command::Publish(outputs) => {
                wire.output.extend_from_slice(&outputs.packets);
                self.unconfirmed.extend(outputs.last_packet.and(Some(outputs)));
                // The oldest are with the socket already, so only a break right now would lose them.
                while self.unconfirmed.iter().map(|outputs| outputs.packets.len()).sum::<usize>()
                    > UNCONFIRMED
                {
                    self.unconfirmed.pop_front();
                }
                Ok(())
            }
        }
    }
}

impl Batch {
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.records.footprint() + 2 * self.awaited.packets.capacity()
    }
}
