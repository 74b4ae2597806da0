//! The journal writer, with group commit: it owns the site, and syncs before anything is acknowledged.

use std::{
    sync::{
        Arc,
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use sensemble::{Time, io::state::StateFile};

use super::{
    handover::{Batch, PendingAcks, Shared},
    journal::{Journal, Unsaved},
    outbox::Outbox,
};
use crate::{Error, Message, Result, Site, dashboard::Part};

/// Messages that nobody waits to have acknowledged are synced this often, or at this size.
const SYNC_EVERY: Duration = Duration::from_secs(1);
const SYNC_BYTES: usize = 4 << 20;
/// A journal longer than this, and than the model, brings the checkpoint forward.
const JOURNAL_BYTES: usize = 32 << 20;
const RETRY: Duration = Duration::from_millis(500);

pub struct JournalWriter {
    pub site: Site,
    pub state: StateFile,
    pub journal: Journal,
    pub outbox: Outbox,
    pub checkpoint: Duration,
    pub shared: Arc<Shared>,
}

impl JournalWriter {
    /// Catches up with the journal, and then takes batches until there are no more.
    pub fn run(mut self, unsaved: Unsaved, inbox: Receiver<Batch>) -> Result<()> {
        let Unsaved { records, confirmed } = unsaved;
        self.shared.confirmed.fetch_max(confirmed, Relaxed);
        records.iter().try_for_each(|message| self.take(message, confirmed).map(drop))?;
        drop(records);
        let (mut synced, mut saved, mut is_saving_hard) = (Instant::now(), Instant::now(), false);
        loop {
            self.outbox.flush();
            self.shared.view.refresh(&self.site);
            let first = match inbox.recv_timeout(SYNC_EVERY / 4) {
                Err(RecvTimeoutError::Disconnected) => break,
                first => first.ok(),
            };
            let awaited = self.take_batches(first.into_iter().chain(inbox.try_iter()))?;
            if !awaited.packets.is_empty()
                || self.journal.pending.len() >= SYNC_BYTES
                || synced.elapsed() >= SYNC_EVERY
            {
                self.sync()?;
                synced = Instant::now();
                self.outbox.acknowledge(awaited);
                self.site.receipts().into_iter().for_each(|receipts| self.outbox.answer(receipts));
            }
            let is_long =
                self.journal.length as usize > JOURNAL_BYTES && !is_saving_hard && self.is_journal_larger();
            if !self.journal.is_empty() && (is_long || saved.elapsed() >= self.checkpoint) {
                self.await_confirmation();
                let failure =
                    self.save().err().map(|cause| format!("No checkpoint, so the journal grows: {cause}"));
                (saved, is_saving_hard) = (Instant::now(), failure.is_some());
                self.shared.monitor.report(Part::State, failure);
            }
        }
        self.sync()?;
        self.outbox.flush();
        self.save().map(drop)
    }

    /// Takes the batches that are there, as far as one sync should cover.
    fn take_batches(&mut self, batches: impl Iterator<Item = Batch>) -> Result<PendingAcks> {
        let (mut awaited, began) = (PendingAcks::default(), Instant::now());
        for batch in batches {
            for message in batch.records.iter() {
                if self.take(message, Time::MIN)? {
                    self.journal.pending.push(message);
                }
            }
            self.shared.queued.fetch_sub(batch.footprint(), Relaxed);
            if batch.announce {
                self.outbox.announce_again();
            }
            if batch.awaited.connection != awaited.connection {
                awaited = PendingAcks { connection: batch.awaited.connection, packets: Vec::new() };
            }
            awaited.packets.extend(batch.awaited.packets);
            if self.journal.pending.len() >= SYNC_BYTES || began.elapsed() >= SYNC_EVERY / 10 {
                break;
            }
        }
        Ok(awaited)
    }

    /// Takes a message, and publishes the steps after `confirmed` that it closes.
    fn take(&mut self, message: Message, confirmed: Time) -> Result<bool> {
        self.site.take(message, &mut |step| {
            if step.time > confirmed {
                self.outbox.publish(&step);
            }
            self.shared.view.record(step);
        })
    }

    /// Makes all that was taken durable, however long the disk stays full. A checkpoint will do as well, and
    /// frees the journal's room.
    fn sync(&mut self) -> Result<()> {
        while let Err(cause) = self.journal.commit(self.shared.confirmed.load(Relaxed)) {
            if matches!(self.save(), Ok(true)) {
                break;
            }
            let problem = Error::JournalFull { path: self.journal.path.clone(), cause };
            if self.shared.is_stopping.load(Relaxed) {
                return Err(problem);
            }
            self.shared.monitor.report(Part::Journal, Some(format!("Waiting: {problem}")));
            self.shared.view.refresh(&self.site);
            sleep(RETRY);
        }
        self.shared.monitor.report(Part::Journal, None);
        Ok(())
    }

    fn is_journal_larger(&self) -> bool {
        self.site
            .pipeline()
            .is_some_and(|pipeline| self.journal.length as usize > pipeline.engine().footprint())
    }

    /// Only the journal can make a step's outputs again, so they get a moment to reach the broker before it goes.
    fn await_confirmation(&mut self) {
        self.outbox.flush();
        let began = Instant::now();
        while self.shared.confirmed.load(Relaxed) < self.outbox.until && began.elapsed() < 4 * RETRY {
            sleep(Duration::from_millis(2));
        }
    }

    /// Saves the state and empties the journal. Says whether there was a state to save.
    fn save(&mut self) -> Result<bool> {
        let Some(model) = self.site.checkpoint(self.journal.position) else { return Ok(false) };
        self.state.save(model)?;
        let cleared = self.journal.clear();
        cleared.map(|()| true).map_err(|cause| crate::access::unusable(&self.journal.path, cause))
    }
}
