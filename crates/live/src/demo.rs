//! The demo's simulated network, served with no broker.

use std::path::Path;

use sensemble::io::read::ReadOptions;

use crate::{
    Message, Result, Site, SiteName, SiteOptions,
    dashboard::{self, DashboardOptions},
    replay::Replay,
    runtime,
};

/// The share of the simulation that has passed when the page opens, which is a little before a fault.
const HEAD_START: f64 = 0.28;
/// Four steps a second.
const SPEED: f64 = 3600.0;

/// Writes the simulated readings under `out`, and serves them again and again until a signal comes.
pub fn demo(out: &Path, seed: u64, dashboard: &DashboardOptions) -> Result<()> {
    let run = sensemble::demo::prepare(out, seed)?;
    let options = SiteOptions { learning: run.learning, ..SiteOptions::default() };
    let name: SiteName = "simulated".parse().expect("the name is plain");
    runtime::block_on(async {
        let stop = runtime::stop_signal()?;
        let monitor = dashboard::open(dashboard, "Simulated data, an hour each second".into()).await?;
        let simulate = async {
            loop {
                let mut replay = Replay::read(&run.files, &ReadOptions::default(), None)?;
                let (mut site, view) = (Site::new(name.root(), &options, None)?, monitor.show(&name));
                let mut is_paced = false;
                while let Some(chunk) = replay.next().await {
                    let topic = name.root() + chunk.topic;
                    let message =
                        Message { received: runtime::now(), topic: &topic, payload: &chunk.payload };
                    site.take(message, &mut |step| view.record(step))?;
                    view.refresh(&site);
                    if !is_paced && replay.done() > HEAD_START {
                        is_paced = true;
                        replay.set_speed(Some(SPEED));
                    }
                }
            }
        };
        tokio::select! {
            failure = simulate => failure,
            () = stop => Ok(()),
        }
    })
}
