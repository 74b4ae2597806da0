//! The streams that every worker and replay expects.

use std::time::Duration;

use async_nats::jetstream::{self, Context, ErrorCode, kv, response::Response, stream};
use serde::de::IgnoredAny;

use super::{
    connect::Fallible,
    connect::{TIMEOUT, connect},
};
use crate::{Access, Error, Result, runtime};

/// How long messages and steps are kept, unless the operator changes the stream.
const KEPT: Duration = Duration::from_secs(7 * 86_400);
/// How long a cluster that has just started may take to choose its leaders.
const STARTING: Duration = Duration::from_secs(30);
pub const BUCKET: &str = "sensemble";
/// The `max_payload` that a replay's largest message needs, and the default, of which no more is used.
const PAYLOADS: [usize; 2] = [256 << 10, 1 << 20];

/// Everything of ours in JetStream.
#[derive(Clone)]
pub struct Cluster {
    pub context: Context,
    pub input: stream::Stream,
    pub output: stream::Stream,
    pub states: stream::Stream,
    pub leases: kv::Store,
    /// The size of a large message: half of what the server takes, so that it fits as base64 in an answer too.
    pub message_bytes: usize,
}

impl Cluster {
    /// Connects, and creates whatever is missing. What exists keeps its settings.
    pub async fn join(access: &Access, replicas: Option<usize>) -> Result<Self> {
        let mut context = jetstream::new(connect(access).await?);
        context.set_timeout(TIMEOUT);
        let server = context.client().server_info();
        let refuse = |cause: &str| Error::JetStream { url: access.url.clone(), cause: cause.into() };
        if !server.jetstream {
            return Err(refuse("it is off. Start nats-server with --jetstream"));
        }
        if server.max_payload < PAYLOADS[0] {
            return Err(refuse(&format!("max_payload is {}. Raise it to 256KB or more", server.max_payload)));
        }
        if let Ok(Response::<IgnoredAny>::Err { error }) = context.request("INFO", &()).await
            && error.error_code() == ErrorCode::JETSTREAM_NOT_ENABLED_FOR_ACCOUNT
        {
            return Err(refuse("it is off for this account. Give the account JetStream storage on disk"));
        }
        let replicas = replicas.unwrap_or(if server.cluster.is_some() { 3 } else { 1 });
        let (began, message_bytes) = (tokio::time::Instant::now(), server.max_payload.min(PAYLOADS[1]) / 2);
        loop {
            match Self::create(context.clone(), replicas, message_bytes).await {
                Ok(cluster) => return Ok(cluster),
                Err(cause) if began.elapsed() > STARTING => {
                    let servers = format!("that {replicas} servers are up, or give --replicas");
                    return Err(refuse(&format!(
                        "{cause}. Check the user's permissions and limits, and {servers}"
                    )));
                }
                Err(_) => tokio::time::sleep(runtime::back_off(2)).await,
            }
        }
    }

    async fn create(context: Context, num_replicas: usize, message_bytes: usize) -> Fallible<Self> {
        let stream = |name: &str, max_age| {
            context.get_or_create_stream(stream::Config {
                name: format!("SENSEMBLE_{}", name.to_uppercase()),
                subjects: vec![format!("sensemble.{name}.>")],
                max_age,
                num_replicas,
                ..Default::default()
            })
        };
        let (input, output) = (stream("in", KEPT).await?, stream("out", KEPT).await?);
        let states = stream("state", Duration::ZERO).await?;
        // A bucket is such a stream. The client's own way to make one asks for facts that a 2.9 server does not give,
        // and lets a replica that is behind answer reads.
        let bucket = stream::Config {
            name: format!("KV_{BUCKET}"),
            subjects: vec![format!("$KV.{BUCKET}.>")],
            max_messages_per_subject: 1,
            discard: stream::DiscardPolicy::New,
            allow_rollup: true,
            deny_delete: true,
            num_replicas,
            ..Default::default()
        };
        context.get_or_create_stream(bucket).await?;
        let leases = context.get_key_value(BUCKET).await?;
        Ok(Self { context, input, output, states, leases, message_bytes })
    }
}
