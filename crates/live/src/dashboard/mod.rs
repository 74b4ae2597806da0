//! What the sites are doing, over HTTP: a page, a JSON API, metrics and a health check. Nothing here changes a site.

mod guard;
mod metrics;
mod monitor;
mod page;
mod view;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, State},
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{Html, IntoResponse, Response},
    routing::get,
};
pub use guard::DashboardOptions;
pub(crate) use monitor::{Monitor, Part};
use sensemble::report::{SCRIPT, STYLE};
use serde_json::json;
pub(crate) use view::View;

use self::view::lock;
use crate::{Error, Result, SiteName};

/// Begins to serve the dashboard. `source` says where the readings come from.
pub(crate) async fn open(options: &DashboardOptions, source: String) -> Result<Arc<Monitor>> {
    guard::check(options)?;
    let refuse = |cause| Error::Listen { address: options.listen, cause };
    let listener = tokio::net::TcpListener::bind(options.listen).await.map_err(refuse)?;
    log::info!("The dashboard is at http://{}/", listener.local_addr().map_err(refuse)?);
    let monitor = Arc::new(Monitor { source, sites: <_>::default(), troubles: <_>::default() });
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
