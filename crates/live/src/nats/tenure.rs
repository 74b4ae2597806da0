//! One worker's time with one site, from taking the lease to losing it or giving it back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;
use sensemble::{io::state, run::Model};
use tokio::{runtime::Handle, sync::Mutex, task::spawn_blocking, time::sleep};

use super::{
    Fallible, NatsOptions,
    checkpoint::Pieces,
    connect::Cluster,
    input::{Input, subject},
    lease::Lease,
    output::Output,
};
use crate::{
    Site, SiteName,
    dashboard::{Monitor, Part},
    decode::TICK,
    runtime,
};

/// A successor has to learn again what came after the checkpoint, so this much work brings the next one forward.
const MOST_WORK: Duration = Duration::from_secs(2);

/// What all of a worker's tenures share.
pub struct Office {
    pub worker: String,
    pub cluster: Cluster,
    pub options: NatsOptions,
    /// The state to start from where there is no checkpoint.
    pub seed: Option<Vec<u8>>,
    pub monitor: Arc<Monitor>,
}

/// Takes `lease`, and serves its site until `is_leaving` is set. Nothing is written after an error.
pub async fn hold(
    office: Arc<Office>,
    name: SiteName,
    mut lease: Lease,
    is_leaving: Arc<AtomicBool>,
) -> Fallible<()> {
    let mut output = Output::find(&office.cluster, &name, &office.worker).await?;
    if lease.take(&office.worker, office.options.lease).await.is_err() {
        // Most likely another worker was quicker. If not, the next reading of the lease tells.
        return Ok(());
    }
    output.write().await?;
    log::info!("Took the site {name}");
    let checkpoint = lease.terms.checkpoint.clone();
    let (lease, is_lost) = (Arc::new(Mutex::new(lease)), Arc::new(AtomicBool::new(false)));
    let tenure = Tenure {
        office: office.clone(),
        name,
        lease: lease.clone(),
        output,
        is_leaving,
        is_lost: is_lost.clone(),
        runtime: Handle::current(),
    };
    let mut served = spawn_blocking(move || tenure.serve(checkpoint));
    let lost = loop {
        tokio::select! {
            outcome = &mut served => {
                outcome??;
                return lease.lock().await.give_back().await;
            }
            () = sleep(office.options.lease / 4) => if let Err(cause) = lease.lock().await.renew().await {
                break cause;
            },
        }
    };
    is_lost.store(true, Relaxed);
    let _ = served.await;
    Err(format!("the lease was not renewed: {lost}").into())
}

/// The part that computes, on a thread of its own.
struct Tenure {
    office: Arc<Office>,
    name: SiteName,
    lease: Arc<Mutex<Lease>>,
    output: Output,
    is_leaving: Arc<AtomicBool>,
    is_lost: Arc<AtomicBool>,
    runtime: Handle,
}

impl Tenure {
    fn serve(mut self, checkpoint: Pieces) -> Fallible<()> {
        let (office, runtime) = (self.office.clone(), self.runtime.clone());
        let saved = runtime.block_on(checkpoint.fetch(&office.cluster))?;
        let model = saved
            .as_ref()
            .or(office.seed.as_ref())
            .map(|bytes| state::decode::<Model>(&bytes[..], Model::KIND));
        let model = model.transpose().map_err(|problem| format!("its checkpoint {problem}"))?;
        let mut site = Site::new("sensemble/".into(), &office.options.site, model)?;
        // A state file's position is in some other log.
        let mut position = saved.map_or(0, |_| site.position());
        let mut input = runtime.block_on(Input::open(&office.cluster, &self.name, position))?;
        let view = office.monitor.show(&self.name);
        office.monitor.report(Part::Site(self.name.clone()), None);

        let (mut saved, mut ticked, mut work, mut allowed) =
            (Instant::now(), Instant::now(), Duration::ZERO, MOST_WORK);
        while !self.is_leaving.load(Relaxed) {
            self.check_lease()?;
            let batch = runtime.block_on(input.read())?;
            let began = Instant::now();
            for logged in &batch {
                // A server that is behind starts from its own end.
                if logged.position <= position {
                    continue;
                }
                let mut written = Ok(());
                site.take(logged.message(), &mut |step| {
                    if written.is_ok() && self.output.add(&step) {
                        written = self.flush();
                    }
                    view.record(step);
                })?;
                written?;
                position = logged.position;
            }
            self.flush()?;
            view.refresh(&site);
            work += if batch.is_empty() { Duration::ZERO } else { began.elapsed() };
            // A tick goes through the log, so that a successor closes the same steps at the same place.
            if ticked.elapsed() > Duration::from_millis(250)
                && site.due().is_some_and(|due| due <= runtime::now())
            {
                ticked = Instant::now();
                self.check_lease()?;
                runtime.block_on(async {
                    office.cluster.context.publish(subject(&self.name, TICK), Bytes::new()).await?.await
                })?;
            }
            if work >= allowed || (!work.is_zero() && saved.elapsed() >= office.options.checkpoint) {
                let began = Instant::now();
                self.save(&mut site, position)?;
                (saved, work, allowed) = (Instant::now(), Duration::ZERO, MOST_WORK.max(5 * began.elapsed()));
            }
        }
        if work.is_zero() { Ok(()) } else { self.save(&mut site, position) }
    }

    /// The server is what keeps a former holder out. This only spares it the attempt.
    fn check_lease(&self) -> Fallible<()> {
        let has_lapsed = self.is_lost.load(Relaxed) || self.lease.blocking_lock().has_lapsed();
        if has_lapsed { Err("the lease has lapsed".into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> Fallible<()> {
        if self.output.is_written() {
            return Ok(());
        }
        self.check_lease()?;
        self.runtime.block_on(self.output.write())
    }

    /// Every step so far must have been written, as a successor will not make it again.
    fn save(&self, site: &mut Site, position: u64) -> Fallible<()> {
        let (Some(model), mut bytes) = (site.checkpoint(position), Vec::new()) else { return Ok(()) };
        state::encode(model, Model::KIND, &mut bytes)?;
        self.check_lease()?;
        self.runtime.block_on(async {
            let pieces = Pieces::store(&self.office.cluster, &self.name, &bytes).await?;
            self.lease.lock().await.set_checkpoint(pieces.clone()).await?;
            pieces.drop_earlier(&self.office.cluster, &self.name).await
        })
    }
}
