//! A worker: it holds its share of the sites, and takes over those whose leases lapse.

use std::{
    collections::BTreeMap,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use async_nats::Subscriber;
use futures_util::{FutureExt, StreamExt, future::join_all};
use sensemble::{Pipeline, io::state};
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep},
};

use super::{
    cluster::Cluster,
    connect::Fallible,
    holder::{WorkerContext, hold},
    lease::Lease,
    options::NatsOptions,
    sites::Sites,
};
use crate::{
    Error, Result, Site, SiteName,
    access::unusable,
    dashboard::{self, Part},
    replay::json,
    runtime,
    site::check_clock,
};

/// Works until SIGTERM or SIGINT, and then saves its sites and gives them back.
pub fn serve(options: &NatsOptions) -> Result<()> {
    options.access.urls("nats", "tls")?;
    let seed = seed(options)?;
    runtime::block_on(async {
        let mut stop = pin!(runtime::stop_signal()?);
        let monitor =
            dashboard::open(&options.dashboard, format!("Live from {}", options.access.url)).await?;
        monitor.await_broker();
        let join = || Cluster::join(&options.access, options.replicas);
        let (cluster, reader) = tokio::select! {
            both = async { Ok::<_, Error>((join().await?, join().await?)) } => both?,
            () = &mut stop => return Ok(()),
        };
        let (worker, options) = (runtime::unique_name(), options.clone());
        let shared = WorkerContext { worker, cluster, reader, options, seed, monitor };
        log::info!("Working as {}", shared.worker);
        let mut worker = Worker::new(shared).await.map_err(Error::Workers)?;
        tokio::select! {
            () = worker.work() => {}
            () = stop => {}
        }
        worker.leave().await;
        Ok(())
    })
}

/// Checks the options before any lease is taken, and reads the state file if there is one.
fn seed(options: &NatsOptions) -> Result<Option<Vec<u8>>> {
    let Some(path) = &options.state else {
        return Site::new(String::new(), &options.site, None).map(|_| None);
    };
    if options.sites.len() != 1 {
        return Err(Error::StateForSeveralSites);
    }
    let bytes = std::fs::read(path).map_err(|cause| unusable(path, cause))?;
    let model = state::decode(&bytes[..], Pipeline::KIND)
        .map_err(|problem| state::StateError { path: path.clone(), problem })?;
    check_clock(&model, runtime::now())?;
    Site::new(String::new(), &options.site, Some(model)).map(|_| Some(bytes))
}

struct Worker {
    shared: Arc<WorkerContext>,
    began: Instant,
    /// Where the workers with the same sites say that they are there, and when each last did.
    subject: String,
    greetings: Subscriber,
    peers: BTreeMap<Vec<u8>, Instant>,
    sites: Sites,
    /// The leases of others, as first seen at their present revision.
    watched: BTreeMap<SiteName, Lease>,
    held: BTreeMap<SiteName, HeldLease>,
    /// For sites whose holders have failed: how often in a row, and when to try again.
    retries: BTreeMap<SiteName, (u32, Instant)>,
}

struct HeldLease {
    task: JoinHandle<Fallible<()>>,
    is_leaving: Arc<AtomicBool>,
    since: Instant,
}

impl Worker {
    async fn new(shared: WorkerContext) -> Fallible<Self> {
        let sites = Sites::new(&shared.options.sites);
        let subject = format!("sensemble.workers.{:08x}", crc32fast::hash(json(&sites.names).as_bytes()));
        let greetings = shared.cluster.context.client().subscribe(subject.clone()).await?;
        let (peers, watched, held, retries) = Default::default();
        let (shared, began) = (shared.into(), Instant::now());
        Ok(Self { shared, began, subject, greetings, peers, sites, watched, held, retries })
    }

    /// In each round a worker says that it is there, and looks at the leases.
    fn round_length(&self) -> Duration {
        (self.shared.options.lease / 16).min(Duration::from_millis(400))
    }

    async fn work(&mut self) {
        let (shared, subject) = (self.shared.clone(), self.subject.clone());
        let round = self.round_length();
        let greet = async {
            loop {
                let _ = shared
                    .cluster
                    .context
                    .client()
                    .publish(subject.clone(), shared.worker.clone().into())
                    .await;
                sleep(round).await;
            }
        };
        let look = async {
            loop {
                let trouble =
                    self.round().await.err().map(|cause| format!("JetStream does not answer: {cause}"));
                shared.monitor.report(Part::Broker, trouble);
                sleep(round).await;
            }
        };
        tokio::join!(greet, look);
    }

    async fn round(&mut self) -> Fallible<()> {
        let shared = self.shared.clone();
        for (name, held) in Vec::from_iter(self.held.extract_if(.., |_, held| held.task.is_finished())) {
            self.conclude(name, held).await;
        }
        let listed = self.sites.refresh(&shared.cluster).await;
        self.sites.names.extend(self.held.keys().cloned());
        let share = self.sites.names.len().div_ceil(self.count_peers());
        for held in self.held.values().skip(share) {
            held.is_leaving.store(true, Relaxed);
        }
        let others =
            Vec::from_iter(self.sites.names.iter().filter(|site| !self.held.contains_key(site)).cloned());
        let leases = join_all(others.iter().map(|site| Lease::read(&shared.cluster, site))).await;
        // A worker that has just started does not know its share yet.
        let is_ready = self.began.elapsed() > 2 * self.round_length();
        for (name, lease) in others.into_iter().zip(leases) {
            let lease = lease?;
            let watched = self.watched.entry(name.clone()).or_insert_with(|| lease.clone());
            if watched.revision != lease.revision {
                *watched = lease;
            }
            let is_free = watched.has_lapsed() || watched.record.worker.as_ref() == Some(&shared.worker);
            let is_rested = self.retries.get(&name).is_none_or(|&(_, again)| again <= Instant::now());
            if !is_free {
                shared.monitor.report(Part::Site(name), None);
            } else if is_ready && is_rested && self.held.len() < share {
                let is_leaving = Arc::new(AtomicBool::new(false));
                let task =
                    tokio::spawn(hold(shared.clone(), name.clone(), watched.clone(), is_leaving.clone()));
                self.held.insert(name, HeldLease { task, is_leaving, since: Instant::now() });
            }
        }
        listed
    }

    /// This worker, and those heard within most of a lease: one that has died is forgotten before its leases lapse.
    fn count_peers(&mut self) -> usize {
        self.peers.insert(self.shared.worker.clone().into(), Instant::now());
        while let Some(Some(greeting)) = self.greetings.next().now_or_never() {
            self.peers.insert(greeting.payload.into(), Instant::now());
        }
        self.peers.retain(|_, heard| heard.elapsed() < self.shared.options.lease * 3 / 4);
        self.peers.len().max(1)
    }

    async fn conclude(&mut self, name: SiteName, HeldLease { task, is_leaving, since }: HeldLease) {
        let outcome = task.await.unwrap_or_else(|panic| Err(panic.into()));
        self.shared.monitor.hide(&name);
        let earlier = self.retries.remove(&name).filter(|_| since.elapsed() < self.shared.options.lease);
        match outcome {
            Ok(()) if is_leaving.load(Relaxed) => log::info!("Gave back the site {name}"),
            Ok(()) => {}
            Err(cause) => {
                let failures = earlier.map_or(0, |(failures, _)| failures + 1);
                self.retries.insert(name.clone(), (failures, Instant::now() + runtime::back_off(failures)));
                let trouble = format!("Left the site {name}: {cause}");
                self.shared.monitor.report(Part::Site(name), Some(trouble));
            }
        }
    }

    async fn leave(mut self) {
        let held = std::mem::take(&mut self.held);
        held.values().for_each(|held| held.is_leaving.store(true, Relaxed));
        for (name, held) in held {
            self.conclude(name, held).await;
        }
    }
}
