//! The options of every command that talks to a broker or shows the dashboard, and their log.

use std::{io::Write, net::SocketAddr, path::PathBuf};

use clap::{ArgGroup, Args};
use log::{Level, LevelFilter, Log, Metadata, Record};
use sensemble_live::{Access, Result, Secret, dashboard::DashboardOptions};

use crate::terminal::printable;

#[derive(Args)]
#[command(next_help_heading = "Broker", group = ArgGroup::new("transport").required(true))]
pub struct Broker {
    /// An MQTT broker, as mqtt://HOST:PORT, or mqtts:// for TLS
    #[arg(long, value_name = "URL", group = "transport", conflicts_with = "credentials")]
    mqtt: Option<String>,
    /// NATS servers with JetStream, as nats://HOST:PORT,... or tls:// for TLS
    #[arg(long, value_name = "URL,...", group = "transport")]
    nats: Option<String>,
    #[command(flatten)]
    login: Login,
    /// Copies of each NATS stream that has to be created [default: 3 in a cluster, otherwise 1]
    #[arg(long, value_name = "N", conflicts_with = "mqtt", value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: Option<u8>,
}

#[derive(Args)]
pub struct Login {
    /// Who to log in as [default: SENSEMBLE_USERNAME]
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// A file with the password, or with a NATS token [default: SENSEMBLE_PASSWORD holds it]
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// A NATS .creds file
    #[arg(long, value_name = "FILE")]
    credentials: Option<PathBuf>,
    /// Trust these authorities, in PEM, and not the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// A client certificate, in PEM
    #[arg(long, value_name = "FILE", requires = "key_file")]
    cert_file: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "FILE", requires = "cert_file")]
    key_file: Option<PathBuf>,
}

pub enum Transport {
    Mqtt,
    Nats { replicas: Option<usize> },
}

impl Broker {
    pub fn resolve(self) -> Result<(Transport, Access)> {
        let nats = Transport::Nats { replicas: self.replicas.map(Into::into) };
        let transport = if self.mqtt.is_some() { Transport::Mqtt } else { nats };
        Ok((transport, self.login.access(self.mqtt.or(self.nats).unwrap_or_default())?))
    }
}

impl Login {
    pub fn access(self, url: String) -> Result<Access> {
        Ok(Access {
            url,
            username: self
                .username
                .or(std::env::var("SENSEMBLE_USERNAME").ok().filter(|name| !name.is_empty())),
            password: Secret::find(self.password_file.as_deref(), "SENSEMBLE_PASSWORD")?,
            credentials: self.credentials,
            authorities: self.ca_file,
            identity: self.cert_file.zip(self.key_file),
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Dashboard")]
pub struct Dashboard {
    /// The address of the dashboard, its API and its metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8750", value_parser = address)]
    listen: SocketAddr,
    /// A file with the token that readers must show, which any address but loopback needs
    /// [default: SENSEMBLE_TOKEN holds it]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl Dashboard {
    pub fn resolve(self) -> Result<DashboardOptions> {
        Ok(DashboardOptions {
            listen: self.listen,
            token: Secret::find(self.token_file.as_deref(), "SENSEMBLE_TOKEN")?,
        })
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse()
        .map(|port: u16| ([127, 0, 0, 1], port).into());
    port.or(text.parse()).map_err(|_| "give a port, or an address and a port such as 0.0.0.0:8750")
}

/// Writes our own log to standard error. The clients' logs stay out, as nothing vouches that they hold no secret.
pub fn log_to_terminal() {
    struct Terminal;

    impl Log for Terminal {
        fn enabled(&self, metadata: &Metadata) -> bool {
            metadata.target().starts_with("sensemble")
        }

        fn log(&self, record: &Record) {
            if self.enabled(record.metadata()) {
                let level = if record.level() == Level::Info { "" } else { "warning: " };
                let line = printable(&record.args().to_string()).replace('\n', " ");
                let _ = std::io::stderr().write_all(format!("{level}{line}\n").as_bytes());
            }
        }

        fn flush(&self) {}
    }

    let _ = log::set_logger(&Terminal);
    log::set_max_level(LevelFilter::Info);
}
