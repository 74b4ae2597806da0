//! A step as the messages that are published for it.

use bytes::BytesMut;
use sensemble::Time;
use serde_json::json;
use tokio::sync::mpsc::Sender;

use super::{
    handover::{Command, Outputs, PendingAcks},
    home_assistant::Announcements,
    options::{MqttOptions, RECEIPTS, STEP},
    wire::{next_number, publish},
};
use crate::{Step, decode::escape, replay::json, site::Receipts};

const FLUSH_BYTES: usize = 256 << 10;

pub struct Outbox {
    commands: Sender<Command>,
    root: String,
    dry_run: bool,
    announcements: Option<Announcements>,
    packets: BytesMut,
    number: u16,
    /// The latest step that was published, and its stamp until that has been flushed.
    pub until: Time,
    stamp: Option<String>,
}

impl Outbox {
    pub fn new(options: &MqttOptions, commands: Sender<Command>) -> Self {
        Self {
            commands,
            root: options.name.root(),
            dry_run: options.dry_run,
            announcements: options.home_assistant.then(|| Announcements::new(options.name.clone())),
            packets: BytesMut::new(),
            number: 0,
            until: Time::MIN,
            stamp: None,
        }
    }

    /// Values go at QoS 0. A client that subscribes to everything gets its own messages back, and at QoS 1 they
    /// would crowd the sensors' out of the broker's queue.
    pub fn publish(&mut self, step: &Step) {
        if self.dry_run {
            return;
        }
        step.cleaned().for_each(|cleaned| self.value(step, "channels", cleaned.channel, json(&cleaned)));
        step.fused().for_each(|fused| self.value(step, "fused", fused.channel, json(&fused)));
        step.predictions()
            .for_each(|predicted| self.value(step, "predictions", predicted.target, json(&predicted)));
        step.episodes().for_each(|fault| self.reliably("episodes", json(&fault)));
        step.upsets().for_each(|upset| self.reliably("upsets", json(&upset)));
        (self.until, self.stamp) = (step.time, Some(step.stamp.clone()));
        if self.packets.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    pub fn answer(&mut self, receipts: &Receipts) {
        if !self.dry_run {
            self.write(self.root.clone() + RECEIPTS, json(receipts), None, false);
        }
    }

    fn value(&mut self, step: &Step, family: &str, channel: &str, payload: String) {
        let topic = [&self.root, family, "/", &escape(channel)].concat();
        if let Some((config, text)) =
            self.announcements.as_mut().and_then(|all| all.add(step, family, channel, &topic))
        {
            self.write(config, text, None, true);
        }
        // Home Assistant shows a retained value as soon as it starts.
        self.write(topic, payload, None, self.announcements.is_some());
    }

    fn reliably(&mut self, topic: &str, payload: String) {
        self.number = next_number(self.number);
        self.write(self.root.clone() + topic, payload, Some(self.number), false);
    }

    fn write(&mut self, topic: String, payload: String, number: Option<u16>, retain: bool) {
        let packet = publish(topic, payload, number, retain);
        packet.write(&mut self.packets, usize::MAX).expect("the topic is escaped, and names are short");
    }

    pub fn announce_again(&mut self) {
        for (config, text) in Vec::from_iter(self.announcements.iter().flat_map(Announcements::all)) {
            self.write(config, text, None, true);
        }
    }

    /// Hands what was published to the session, and waits if that is behind.
    pub fn flush(&mut self) {
        let last_packet = self.stamp.take().map(|stamp| {
            self.reliably(STEP, json!({"time": stamp, "micros": self.until}).to_string());
            self.number
        });
        if !self.packets.is_empty() {
            let packets = std::mem::take(&mut self.packets).freeze();
            self.command(Command::Publish(Outputs { packets, last_packet, until: self.until }));
        }
    }

    pub fn acknowledge(&self, awaited: PendingAcks) {
        if !awaited.packets.is_empty() {
            self.command(Command::Acknowledge(awaited));
        }
    }

    /// A session that has ended takes no commands, and the writer still has to save.
    fn command(&self, command: Command) {
        let _ = self.commands.blocking_send(command);
    }
}
