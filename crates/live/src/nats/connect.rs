//! The connection, and the streams that every worker and replay expects.

use std::time::Duration;

use async_nats::{
    Client, ConnectOptions, ServerAddr,
    jetstream::{self, Context, kv, stream},
};

use super::Fallible;
use crate::{Access, Error, Result, access::unusable, runtime};

/// A request that a server has not answered by now went to one that is gone.
pub(super) const TIMEOUT: Duration = Duration::from_secs(2);
/// How long messages and steps are kept, unless the operator changes the stream.
const KEPT: Duration = Duration::from_secs(7 * 86_400);
/// How long a cluster that has just started may take to choose its leaders.
const STARTING: Duration = Duration::from_secs(30);
const BUCKET: &str = "sensemble";

/// Connects to one of the servers. The client then reconnects by itself, for ever.
pub async fn connect(access: &Access) -> Result<Client> {
    let urls = access.urls("nats", "tls")?;
    let refuse = |cause: String| Error::Refused(format!("cannot use {}: {cause}", access.url));
    let servers = urls.iter().cloned().map(ServerAddr::from_url).collect::<Result<Vec<_>, _>>();
    let mut options = ConnectOptions::new()
        .name("sensemble")
        .ping_interval(TIMEOUT)
        .connection_timeout(TIMEOUT)
        .reconnect_delay_callback(|tries| runtime::back_off(tries.min(4) as u32) * u32::from(tries > 1));
    if urls.iter().any(|url| url.scheme() == "tls") {
        options = options.require_tls(true).tls_client_config(access.tls()?);
    }
    options = match (&access.credentials, &access.username, &access.password) {
        (Some(file), ..) => {
            options.credentials_file(file).await.map_err(|cause| unusable(file, cause.kind()))?
        }
        (_, Some(user), Some(password)) => options.user_and_password(user.clone(), password.reveal().into()),
        (_, None, Some(token)) => options.token(token.reveal().into()),
        (_, Some(_), None) => {
            return Err(refuse("--username needs --password-file or SENSEMBLE_PASSWORD".into()));
        }
        (None, None, None) => options,
    };
    let servers = servers.map_err(|cause| refuse(cause.to_string()))?;
    let connected = options.connect(servers).await;
    connected.map_err(|cause| refuse(format!("{cause}. Check the address, the credentials and --ca-file")))
}

/// Everything of ours in JetStream.
#[derive(Clone)]
pub(super) struct Cluster {
    pub context: Context,
    pub input: stream::Stream,
    pub output: stream::Stream,
    pub states: stream::Stream,
    pub leases: kv::Store,
}

impl Cluster {
    /// Connects, and creates whatever is missing. What exists keeps its settings.
    pub async fn join(access: &Access, replicas: Option<usize>) -> Result<Self> {
        let client = connect(access).await?;
        let server = client.server_info();
        let refuse = |cause: &str| Error::Refused(format!("cannot use JetStream on {}: {cause}", access.url));
        if !server.jetstream {
            return Err(refuse("it is off. Start nats-server with --jetstream"));
        }
        let replicas = replicas.unwrap_or(if server.cluster.is_some() { 3 } else { 1 });
        let mut context = jetstream::new(client);
        context.set_timeout(TIMEOUT);
        let began = tokio::time::Instant::now();
        loop {
            match Self::create(context.clone(), replicas).await {
                Ok(cluster) => return Ok(cluster),
                Err(cause) if began.elapsed() > STARTING => {
                    return Err(refuse(&format!(
                        "{cause}. Check that {replicas} servers are up, or give --replicas"
                    )));
                }
                Err(_) => tokio::time::sleep(runtime::back_off(2)).await,
            }
        }
    }

    async fn create(context: Context, num_replicas: usize) -> Fallible<Self> {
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
        Ok(Self { context, input, output, states, leases })
    }
}
