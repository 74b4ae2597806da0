//! What the tests ask of JetStream themselves.

use futures_util::StreamExt;
use sensemble_live::{
    Access,
    nats::{
        async_nats::{
            self,
            jetstream::{self, consumer::pull::OrderedConfig},
        },
        connect,
    },
    runtime::block_on,
};
use serde_json::Value;

use crate::{
    brokers::Nats,
    outputs::{Lines, add},
    support::eventually,
};

pub fn with_jetstream<T>(
    nats: &Nats,
    job: impl AsyncFn(jetstream::Context) -> Result<T, async_nats::Error>,
) -> T {
    let mut outcome = None;
    eventually("JetStream", || {
        let attempt = async {
            let client = connect(&Access { url: nats.url.clone(), ..Access::default() }).await?;
            Ok(tokio::time::timeout(std::time::Duration::from_secs(3), job(jetstream::new(client))).await)
        };
        outcome = block_on(attempt).ok().and_then(Result::ok).and_then(Result::ok);
        outcome.is_some()
    });
    outcome.unwrap()
}

/// The messages of a site's output: who wrote each, and its steps.
pub fn written(nats: &Nats, site: &str) -> Vec<(String, Vec<Value>)> {
    with_jetstream(nats, async |context| {
        let config = OrderedConfig { filter_subject: format!("sensemble.out.{site}"), ..Default::default() };
        let consumer = context.get_stream("SENSEMBLE_OUT").await?.create_consumer(config).await?;
        let count = consumer.cached_info().num_pending as usize;
        let (mut messages, mut all) = (consumer.messages().await?.take(count), Vec::new());
        while let Some(message) = messages.next().await.transpose()? {
            let worker = message.headers.as_ref().unwrap().get("Sensemble-Worker").unwrap().to_string();
            all.push((
                worker,
                str::from_utf8(&message.payload)?.lines().map(|line| line.parse().unwrap()).collect(),
            ));
        }
        Ok(all)
    })
}

/// Checks that a site's output is `rows` steps in order, each from the worker that last claimed it, and gives them.
pub fn outputs(nats: &Nats, site: &str, rows: usize) -> Lines {
    let mut messages = Vec::new();
    eventually("the output", || {
        messages = written(nats, site);
        messages.iter().map(|(_, steps)| steps.len()).sum::<usize>() >= rows
    });
    let (mut lines, mut times, mut holder) = (Lines::new(), Vec::new(), "");
    for (worker, steps) in &messages {
        holder = if steps.is_empty() { worker } else { holder };
        assert_eq!(worker, holder);
        for step in steps {
            times.push(step["time"].as_str().unwrap());
            for family in ["channels", "fused", "episodes", "upsets", "predictions"] {
                step[family].as_array().unwrap().iter().for_each(|record| add(&mut lines, family, record));
            }
        }
    }
    assert!(times.len() == rows && times.is_sorted_by(|a, b| a < b));
    lines
}
