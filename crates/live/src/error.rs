//! Why serving stopped.

use std::{io, net::SocketAddr, path::PathBuf};

use sensemble::pipeline::time::{Notation, duration_text};

use crate::limits;

/// The error of a client library or a server, which only its message tells apart.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A value, or why serving stopped.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why serving stopped. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Job(sensemble::Error),
    #[error("cannot start: {0}")]
    Runtime(io::Error),
    #[error("cannot use {path}: {cause}. Check the file and its permissions")]
    File { path: PathBuf, cause: Cause },

    #[error(
        "the address holds credentials, which other users and logs would see. \
             Give --username, and --password-file or SENSEMBLE_PASSWORD"
    )]
    CredentialsInAddress,
    #[error("`{text}` is no address. Write {plain}://HOST:PORT, or {secure}:// for TLS")]
    Address { text: String, plain: &'static str, secure: &'static str },
    #[error("certificates are given, but {url} has no TLS. Write {secure}://")]
    CertificatesWithoutTls { url: String, secure: &'static str },
    #[error("cannot use {url}: {cause}")]
    Broker { url: String, cause: Cause },

    #[error("--mqtt takes one address")]
    SeveralBrokers,
    #[error("MQTT takes no password without a user. Give --username")]
    PasswordWithoutUser,
    #[error(
        "--topic '{0}' is no filter. `+` must be a whole level, and `#` the last one, as in home/+/air/#"
    )]
    TopicFilter(String),
    #[error("cannot use {path}: {cause}. Give --state another file, in a writable folder")]
    Journal { path: PathBuf, cause: io::Error },
    #[error("cannot use {path}: {cause}")]
    DamagedJournal { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}. Nothing is acknowledged until there is room")]
    JournalFull { path: PathBuf, cause: io::Error },

    #[error("cannot use JetStream on {url}: {cause}")]
    JetStream { url: String, cause: Cause },
    #[error("cannot join the workers: {0}")]
    Workers(Cause),
    #[error("a state file starts one site. Name that with --site")]
    StateForSeveralSites,

    #[error("the state was learned from a table with no dates. Name a new file with --state")]
    UndatedState,
    #[error("--step differs from the state's, which is {}. Name a new file with --state", duration_text(*.0))]
    OtherStep(i64),
    #[error("the state is from another version of Sensemble ({0}). Name a new file with --state")]
    ForeignState(Cause),
    #[error("the state ends at {}, with no zone, and in UTC that is still to come. Make it again with `run --time-zone`", Notation::Local.text(*.0))]
    StateInFuture(i64),

    #[error("the table has no dates, which a stream needs. Name their column with --time-column")]
    UndatedTable,
    #[error("the table ends in the future, at {0}. Correct its clock with --shift")]
    TableInFuture(String),
    #[error("the name '{0:.60}…' passes {most} bytes. Shorten it", most = limits::NAME)]
    LongName(String),
    #[error("cannot replay to {url}: {cause}")]
    MqttReplay { url: String, cause: io::Error },
    #[error(
        "JetStream stores no more: {0}. Check the servers and their disks, and replay again: no row is learned twice"
    )]
    NatsReplay(Cause),

    #[error(
        "other machines could read the dashboard on {0}. Give --token-file or SENSEMBLE_TOKEN, or listen on 127.0.0.1"
    )]
    OpenDashboard(SocketAddr),
    #[error("a token needs {0} or more ASCII characters and no space. `openssl rand -hex 16` makes one")]
    WeakToken(usize),
    #[error("cannot listen on {address}: {cause}. Give --listen another address")]
    Listen { address: SocketAddr, cause: io::Error },

    #[error("NATS failed: {0}. Check the server, and the permissions on sensemble.mesh.>")]
    Mesh(Cause),
    #[error("no node has the event `{0}`. Name one of their catalogs'")]
    UnknownEvent(String),
    #[error("the state has no node `{name}`. Name one such as {}", known.join(", "))]
    UnknownNode { name: String, known: Vec<String> },
    #[error(
        "no node answers. Start `sensemble events node` on the same server, with a copy of the same state file"
    )]
    NoNodeAnswers,
    #[error("the node `{name}`: {cause}")]
    Node { name: String, cause: Cause },
}

impl<E: Into<sensemble::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Job(error.into())
    }
}
