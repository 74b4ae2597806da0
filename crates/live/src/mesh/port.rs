//! Drives a node or the interface by NATS and the clock.

use std::time::Duration;

use async_nats::{Client, Subscriber};
use futures_util::StreamExt;
use sensemble::mesh::{Endpoint, Millis, NodeId};
use tokio::time::{Instant, sleep_until};

use super::{control::MOST_EVENTS, failed};
use crate::Result;

pub struct Port {
    client: Client,
    session: String,
    inbox: Subscriber,
    began: Instant,
    /// The bytes that it has sent for each event.
    pub bytes: [u64; MOST_EVENTS],
}

impl Port {
    /// Listens for the datagrams to `address` in the `session` that has this subject.
    pub async fn open(client: &Client, session: &str, address: NodeId) -> Result<Self> {
        let inbox = client.subscribe(format!("{session}.{address}")).await.map_err(failed)?;
        Ok(Self {
            client: client.clone(),
            session: session.into(),
            inbox,
            began: Instant::now(),
            bytes: [0; _],
        })
    }

    pub fn now(&self) -> Millis {
        self.began.elapsed().as_millis() as Millis
    }

    /// Sends all that `endpoint` has to say. What cannot be sent is lost, as on a radio.
    pub async fn flush(&mut self, endpoint: &mut (impl Endpoint + Send)) {
        while let Some(transmit) = endpoint.poll_transmit() {
            if let Some(bytes) = self.bytes.get_mut(transmit.event as usize) {
                *bytes += transmit.bytes.len() as u64;
            }
            _ = self.client.publish(format!("{}.{}", self.session, transmit.to), transmit.bytes.into()).await;
        }
    }

    /// Gives `endpoint` the next datagram or timeout. It loses nothing if it is cancelled.
    pub async fn feed(&mut self, endpoint: &mut (impl Endpoint + Send)) {
        let due = self.began + Duration::from_millis(endpoint.poll_timeout().unwrap_or(self.now() + 60_000));
        tokio::select! {
            // After a stall, the answers that are waiting come before the timeouts that they would have met.
            biased;
            Some(message) = self.inbox.next() => drop(endpoint.handle_datagram(self.now(), &message.payload)),
            () = sleep_until(due) => endpoint.handle_timeout(self.now()),
        }
    }
}
