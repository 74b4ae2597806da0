//! What the sites are doing, over HTTP: a page, a JSON API, metrics and a health check. Nothing here changes a site.

mod guard;
mod metrics;
mod page;
mod view;

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{
    Router,
    extract::{Path, State},
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::get,
};
use sensemble::report::{SCRIPT, STYLE};
use serde_json::json;
pub(crate) use view::View;

use crate::{Error, Result, Secret, SiteName};

/// Where the dashboard is, and who may see it.
#[derive(Clone, Debug)]
pub struct DashboardOptions {
    /// The address to listen on.
    pub listen: SocketAddr,
    /// What a reader has to show. Any address but a loopback one needs it.
    pub token: Option<Secret>,
}

/// A part of the process that can be in trouble.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Broker,
    Journal,
    State,
    /// Serving one of a worker's sites.
    Site(SiteName),
}

/// What drivers tell the dashboard.
pub(crate) struct Monitor {
    source: String,
    sites: Mutex<BTreeMap<SiteName, Arc<View>>>,
    troubles: Mutex<BTreeMap<Part, String>>,
}

impl Monitor {
    /// Begins to serve the dashboard. `source` says where the readings come from.
    pub async fn open(options: &DashboardOptions, source: String) -> Result<Arc<Self>> {
        guard::check(options)?;
        let refuse = |cause| Error::Listen { address: options.listen, cause };
        let listener = tokio::net::TcpListener::bind(options.listen).await.map_err(refuse)?;
        log::info!("The dashboard is at http://{}/", listener.local_addr().map_err(refuse)?);
        let monitor = Arc::new(Self { source, sites: Mutex::default(), troubles: Mutex::default() });
        let script = [SCRIPT, include_str!("../../assets/live.js")].concat();
        let style = [STYLE, include_str!("../../assets/live.css")].concat();
        let router = Router::new()
            .route("/", get(Html(include_str!("../../assets/live.html"))))
            .route("/live.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
            .route("/live.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], style)))
            .route("/healthz", get(health))
            .route("/metrics", get(metrics::metrics))
            .route("/api/sites", get(sites))
            .route("/api/sites/{site}", get(|monitor, site| about(monitor, site, |view, _| view.latest())))
            .route("/api/sites/{site}/page", get(|monitor, site| about(monitor, site, page::page)))
            .route("/api/sites/{site}/channels/{*channel}", get(history))
            .layer(middleware::from_fn_with_state(options.token.clone(), guard::guard))
            .with_state(monitor.clone());
        tokio::spawn(async { axum::serve(listener, router).await });
        Ok(monitor)
    }

    /// Shows a site, in place of any of that name.
    pub fn show(&self, name: &SiteName) -> Arc<View> {
        let view = Arc::new(View::new(name.clone()));
        lock(&self.sites).insert(name.clone(), view.clone());
        view
    }

    /// Stops showing a site.
    pub fn hide(&self, name: &SiteName) {
        lock(&self.sites).remove(name);
    }

    /// Says what is wrong with `part`, or that nothing is. A change is logged.
    pub fn report(&self, part: Part, trouble: Option<String>) {
        let mut troubles = lock(&self.troubles);
        match trouble {
            Some(trouble) if troubles.get(&part) == Some(&trouble) => {}
            Some(trouble) => {
                log::warn!("{trouble}");
                troubles.insert(part, trouble);
            }
            None if troubles.remove(&part).is_some() && matches!(part, Part::Journal | Part::State) => {
                log::info!("The disk takes writes again");
            }
            None => {}
        }
    }

    /// Notes that there is no connection yet, which is no trouble to log but is not health either.
    pub fn await_broker(&self) {
        lock(&self.troubles).insert(Part::Broker, "Connecting to the broker".into());
    }

    fn troubles(&self) -> Vec<String> {
        lock(&self.troubles).values().cloned().collect()
    }

    fn views(&self) -> Vec<Arc<View>> {
        lock(&self.sites).values().cloned().collect()
    }
}

/// What is behind these locks is only shown, so it is still of use after a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It needs no token, so it names no cause.
async fn health(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    if monitor.troubles().is_empty() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "in trouble\n")
    }
}

async fn sites(State(monitor): State<Arc<Monitor>>) -> Response {
    let names = Vec::from_iter(lock(&monitor.sites).keys().cloned());
    as_json(Some(
        json!({"source": monitor.source, "sites": names, "troubles": monitor.troubles()}).to_string(),
    ))
}

async fn history(monitor: State<Arc<Monitor>>, Path((site, channel)): Path<(String, String)>) -> Response {
    about(monitor, Path(site), move |view, _| view.history(&channel)).await
}

/// Answers with what `describe` says of a site, off the thread that talks to the broker.
async fn about<T: Into<Option<String>>>(
    State(monitor): State<Arc<Monitor>>,
    Path(site): Path<String>,
    describe: impl FnOnce(&View, &Monitor) -> T + Send + 'static,
) -> Response {
    // One at a time, so that many readers cannot take the machine from the engine.
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let turn = TURN.lock().await;
    let view = site.parse().ok().and_then(|name: SiteName| lock(&monitor.sites).get(&name).cloned());
    let describe = move || {
        let _turn = turn;
        describe(&*view?, &monitor).into()
    };
    tokio::task::spawn_blocking(describe)
        .await
        .map_or(StatusCode::INTERNAL_SERVER_ERROR.into_response(), as_json)
}

fn as_json(text: Option<String>) -> Response {
    let missing = (StatusCode::NOT_FOUND, "No such site or channel here\n").into_response();
    text.map_or(missing, |text| ([(CONTENT_TYPE, "application/json")], text).into_response())
}
