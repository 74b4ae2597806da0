//! Prometheus's text format. The only label is a site's name, which needs no escaping.

use std::sync::Arc;

use axum::{extract::State, http::header::CONTENT_TYPE, response::IntoResponse};

use super::{
    Monitor,
    view::{Snapshot, lock},
};
use crate::site::Counter;

pub async fn metrics(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let views = monitor.views();
    let head = |name: &str, kind: &str, help: &str| {
        format!("# HELP sensemble_{name} {help}.\n# TYPE sensemble_{name} {kind}\n")
    };
    let mut text = head("healthy", "gauge", "Whether the broker, the disk and every site are in order");
    text += &format!("sensemble_healthy {}\n", u8::from(monitor.troubles().is_empty()));
    let mut family = |name: &str, kind: &str, help: &str, value: &dyn Fn(&Snapshot) -> Option<f64>| {
        text += &head(name, kind, help);
        for view in &views {
            text.extend(
                value(&lock(&view.seen))
                    .map(|value| format!("sensemble_{name}{{site=\"{}\"}} {value}\n", view.name)),
            );
        }
    };
    for (counter, name, help) in Counter::ALL {
        family(&format!("{name}_total"), "counter", help, &|seen| Some(seen.counts().get(counter) as f64));
    }
    family("steps_total", "counter", "Steps judged", &|seen| Some(seen.steps as f64));
    family("channels", "gauge", "Channels known", &|seen| Some(seen.late.len() as f64));
    family("open_faults", "gauge", "Faults that have not ended", &|seen| {
        Some(seen.latest.as_ref()?.open.len() as f64)
    });
    family("open_upsets", "gauge", "Whether the process is out of its usual ways", &|seen| {
        Some(u8::from(seen.latest.as_ref()?.open_upset.is_some()).into())
    });
    family("ended_upsets_total", "counter", "Upsets that have ended", &|seen| Some(seen.upsets.count as f64));
    family("last_step_timestamp_seconds", "gauge", "The time of the latest step", &|seen| {
        Some(seen.latest.as_ref()?.time as f64 / 1e6)
    });
    family("model_bytes", "gauge", "The size of what has been learned", &|seen| Some(seen.footprint as f64));
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
