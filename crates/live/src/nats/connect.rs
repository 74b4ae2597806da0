//! The connection to a server.

use std::{path::Path, time::Duration};

use async_nats::{Client, ConnectOptions, Event, ServerAddr};

use crate::{Access, Error, Result, access::unusable, runtime};

/// A failure that may pass, such as a server that has gone.
pub type Fallible<T> = Result<T, async_nats::Error>;

/// A request that a server has not answered by now went to one that is gone.
pub(super) const TIMEOUT: Duration = Duration::from_secs(2);

/// Connects to one of the servers. The client then reconnects by itself, for ever.
pub async fn connect(access: &Access) -> Result<Client> {
    let urls = access.urls("nats", "tls")?;
    let refuse = |cause: String| Error::Broker { url: access.url.clone(), cause: cause.into() };
    let servers = urls.iter().cloned().map(ServerAddr::from_url).collect::<Result<Vec<_>, _>>();
    let mut options = ConnectOptions::new()
        .name("sensemble")
        .ping_interval(TIMEOUT)
        .connection_timeout(TIMEOUT)
        .reconnect_delay_callback(|tries| runtime::back_off(tries.min(4) as u32) * u32::from(tries > 1))
        // A request without permission only times out. This is where the server says why.
        .event_callback(async |event| {
            if let Event::ServerError(cause) = event {
                log::warn!("The server says {cause}");
            }
        });
    if urls.iter().any(|url| url.scheme() == "tls") {
        options = options.require_tls(true).tls_client_config(access.tls()?);
    }
    options = match (&access.credentials, &access.username, &access.password) {
        (Some(file), ..) => with_credentials(options, file)?,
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

fn with_credentials(options: ConnectOptions, file: &Path) -> Result<ConnectOptions> {
    let text = std::fs::read_to_string(file).map_err(|cause| unusable(file, cause))?;
    // The client needs the last line's end, which is lost in pasting. Its own message could quote the seed.
    options.credentials(&(text + "\n")).map_err(|_| unusable(file, "it lacks a user's JWT or NKey seed"))
}
