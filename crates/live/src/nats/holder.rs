//! The holder of one site's lease, from taking it to losing it or giving it back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;
use sensemble::{Pipeline, io::state};
use tokio::{runtime::Handle, sync::Mutex, task::spawn_blocking, time::sleep};

use super::{
    checkpoint::Checkpoints,
    cluster::Cluster,
    connect::Fallible,
    consumer::Cursor,
    input::{Input, subject},
    lease::Lease,
    options::NatsOptions,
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

/// What all of a worker's lease holders share.
pub struct WorkerContext {
    pub worker: String,
    pub cluster: Cluster,
    /// A second connection, for the input: a message that the client cannot parse breaks the one that it comes on.
    pub reader: Cluster,
    pub options: NatsOptions,
    /// The state to start from where there is no checkpoint.
    pub seed: Option<Vec<u8>>,
    pub monitor: Arc<Monitor>,
}

impl WorkerContext {
    fn seed(&self) -> Result<Option<Pipeline>, state::Problem> {
        self.seed.as_deref().map(|bytes| state::decode(bytes, Pipeline::KIND)).transpose()
    }
}

/// Takes `lease`, and serves its site until `is_leaving` is set. Nothing is written after an error.
pub async fn hold(
    shared: Arc<WorkerContext>,
    name: SiteName,
    mut lease: Lease,
    is_leaving: Arc<AtomicBool>,
) -> Fallible<()> {
    let mut output = Output::find(&shared.cluster, &name, &shared.worker).await?;
    if lease.take(&shared.worker, shared.options.lease).await.is_err() {
        // Most likely another worker was quicker. If not, the next reading of the lease tells.
        return Ok(());
    }
    output.claim().await?;
    log::info!("Took the site {name}");
    let checkpoints = lease.record.checkpoints.clone();
    let (lease, is_lost) = (Arc::new(Mutex::new(lease)), Arc::new(AtomicBool::new(false)));
    let holder = LeaseHolder {
        shared: shared.clone(),
        name,
        lease: lease.clone(),
        checkpoints,
        output,
        is_leaving,
        is_lost: is_lost.clone(),
        runtime: Handle::current(),
    };
    let mut served = spawn_blocking(move || holder.serve());
    let lost = loop {
        tokio::select! {
            outcome = &mut served => {
                outcome??;
                return lease.lock().await.give_back().await;
            }
            () = sleep(shared.options.lease / 4) => if let Err(cause) = lease.lock().await.renew().await {
                break cause;
            },
        }
    };
    is_lost.store(true, Relaxed);
    let _ = served.await;
    Err(format!("the lease was not renewed: {lost}").into())
}

/// The part that computes, on a thread of its own.
struct LeaseHolder {
    shared: Arc<WorkerContext>,
    name: SiteName,
    lease: Arc<Mutex<Lease>>,
    checkpoints: Checkpoints,
    output: Output,
    is_leaving: Arc<AtomicBool>,
    is_lost: Arc<AtomicBool>,
    runtime: Handle,
}

impl LeaseHolder {
    fn serve(mut self) -> Fallible<()> {
        let (shared, runtime) = (self.shared.clone(), self.runtime.clone());
        let (model, cursor) = match runtime.block_on(self.checkpoints.load(&shared.cluster, &self.name))? {
            Some((model, cursor)) => (Some(model), cursor),
            None => (shared.seed()?, Cursor::default()),
        };
        let mut site = Site::new("sensemble/".into(), &shared.options.site, model)?;
        let mut input = runtime.block_on(Input::open(&shared.reader, &self.name, cursor))?;
        let view = shared.monitor.show(&self.name);
        shared.monitor.report(Part::Site(self.name.clone()), None);

        let (mut saved, mut ticked, mut work, mut allowed) =
            (Instant::now(), Instant::now(), Duration::ZERO, MOST_WORK);
        while !self.is_leaving.load(Relaxed) {
            self.check_lease()?;
            let batch = runtime.block_on(input.read())?;
            let began = Instant::now();
            for logged in &batch {
                let mut written = Ok(());
                site.take(logged.message(), &mut |step| {
                    if written.is_ok() && self.output.add(&step) {
                        written = self.flush();
                    }
                    view.record(step);
                })?;
                written?;
            }
            if self.output.close() {
                self.flush()?;
            } else if batch.is_empty() {
                runtime.block_on(self.output.settle())?;
            }
            view.refresh(&site);
            work += if batch.is_empty() { Duration::ZERO } else { began.elapsed() };
            // A tick goes through the log, so that a successor closes the same steps at the same place.
            if ticked.elapsed() > Duration::from_millis(250)
                && site.due().is_some_and(|due| due <= runtime::now())
            {
                ticked = Instant::now();
                self.check_lease()?;
                runtime.block_on(async {
                    shared.cluster.context.publish(subject(&self.name, TICK), Bytes::new()).await?.await
                })?;
            }
            if work >= allowed || (!work.is_zero() && saved.elapsed() >= shared.options.checkpoint) {
                let began = Instant::now();
                self.save(&mut site, input.cursor())?;
                (saved, work, allowed) = (Instant::now(), Duration::ZERO, MOST_WORK.max(5 * began.elapsed()));
            }
        }
        if work.is_zero() { Ok(()) } else { self.save(&mut site, input.cursor()) }
    }

    /// The server is what keeps a former holder out. This only spares it the attempt.
    fn check_lease(&self) -> Fallible<()> {
        let has_lapsed = self.is_lost.load(Relaxed) || self.lease.blocking_lock().has_lapsed();
        if has_lapsed { Err("the lease has lapsed".into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> Fallible<()> {
        self.check_lease()?;
        self.runtime.block_on(self.output.write())
    }

    fn save(&mut self, site: &mut Site, cursor: Cursor) -> Fallible<()> {
        let Some(model) = site.checkpoint(cursor.position) else { return Ok(()) };
        self.check_lease()?;
        let (cluster, name) = (&self.shared.cluster, &self.name);
        self.runtime.block_on(async {
            // Every step so far must have been written, as a successor will not make it again.
            self.output.settle().await?;
            self.checkpoints.add(cluster, name, model, cursor).await?;
            self.lease.lock().await.set_checkpoints(self.checkpoints.clone()).await?;
            if let Err(cause) = self.checkpoints.sweep(cluster, name).await {
                log::warn!("Old checkpoints of {name} stay until the next one: {cause}");
            }
            Ok(())
        })
    }
}
