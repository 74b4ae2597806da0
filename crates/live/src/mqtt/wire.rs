//! MQTT 3.1.1 packets over TCP or TLS.
//!
//! This uses rumqttc's codec and not its client, which hangs up on a packet above its limit. A broker sends such
//! a packet again on every reconnection, so here it is skipped as it streams by, and acknowledged.

use std::{fmt, io, sync::Arc, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use rumqttc::{
    ConnAck, Connect, ConnectReturnCode, LastWill, Packet, Publish, QoS, Subscribe, SubscribeFilter,
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
};
use tokio_rustls::{
    TlsConnector,
    rustls::{self, pki_types::ServerName},
};
use url::{Host, Url};

use crate::{Access, Error, Result, limits};

/// The broker hangs up after one and a half times this long without a packet.
pub const KEEP_ALIVE: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The greatest payload, after the longest topic and a packet number.
const LARGEST_PACKET: usize = limits::PAYLOAD + u16::MAX as usize + 4;
const READ_BYTES: usize = 64 << 10;

/// Where to connect, and as whom.
pub struct Broker {
    url: Url,
    access: Access,
    tls: Option<TlsConnector>,
}

impl Broker {
    pub fn new(access: &Access) -> Result<Self> {
        let [url] = access.urls("mqtt", "mqtts")?.try_into().map_err(|_| Error::SeveralBrokers)?;
        if access.password.is_some() && access.username.is_none() {
            return Err(Error::PasswordWithoutUser);
        }
        let tls = (url.scheme() == "mqtts").then(|| access.tls()).transpose()?;
        Ok(Self { url, access: access.clone(), tls: tls.map(|tls| Arc::new(tls).into()) })
    }

    /// Connects, and says whether the broker still had the session. With no `client_id`, it keeps none.
    /// Trying again is of no use after an error of the kind [`io::ErrorKind::PermissionDenied`].
    pub async fn connect(
        &self,
        client_id: Option<&str>,
        last_will: Option<LastWill>,
    ) -> io::Result<(Wire, bool)> {
        let mut hello = Connect::new(client_id.map_or_else(crate::runtime::unique_name, Into::into));
        (hello.clean_session, hello.last_will) = (client_id.is_none(), last_will);
        hello.keep_alive = KEEP_ALIVE.as_secs() as u16;
        match (&self.access.username, &self.access.password) {
            (Some(user), Some(password)) => _ = hello.set_credentials(user, password.reveal().to_owned()),
            (Some(user), None) => _ = hello.set_username(user),
            (None, _) => {}
        }
        let greet = async {
            let mut wire = self.open().await?;
            wire.send(&Packet::Connect(hello))?;
            match wire.receive().await? {
                Incoming::Packet(Packet::ConnAck(ConnAck { code, session_present })) => match code {
                    ConnectReturnCode::Success => Ok((wire, session_present)),
                    ConnectReturnCode::ServiceUnavailable => Err(io::Error::other("it is unavailable")),
                    code => Err(denied(format!(
                        "it refused ({code:?}). Check --username, the password and --client-id"
                    ))),
                },
                _ => Err(io::Error::other("it did not answer as an MQTT broker")),
            }
        };
        tokio::time::timeout(CONNECT_TIMEOUT, greet).await?.map_err(|cause| {
            match cause.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()) {
                Some(tls) => denied(format!(
                    "TLS failed: {tls}. Check the host's name, the port, --ca-file and --cert-file"
                )),
                None => cause,
            }
        })
    }

    async fn open(&self) -> io::Result<Wire> {
        let host = match self.url.host() {
            Some(Host::Ipv6(address)) => address.to_string(),
            _ => self.url.host_str().unwrap_or_default().into(),
        };
        let port = self.url.port().unwrap_or(if self.tls.is_some() { 8883 } else { 1883 });
        let socket = TcpStream::connect((host.as_str(), port)).await?;
        socket.set_nodelay(true)?;
        let Some(tls) = &self.tls else { return Ok(Wire::new(socket.into_split())) };
        let stream = tls.connect(ServerName::try_from(host).map_err(denied)?, socket).await?;
        Ok(Wire::new(tokio::io::split(stream)))
    }
}

impl fmt::Display for Broker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(f)
    }
}

pub fn denied(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, cause.to_string())
}

/// What comes from a broker.
pub enum Incoming {
    Packet(Packet),
    /// A message that is too large, with its number if it has to be acknowledged.
    Oversized(Option<u16>),
}

/// One connection.
pub struct Wire {
    reader: Box<dyn AsyncRead + Send + Unpin>,
    writer: Box<dyn AsyncWrite + Send + Unpin>,
    input: BytesMut,
    /// Bytes of an oversized packet that are still to be thrown away.
    skipping: usize,
    /// What waits to be written.
    pub output: BytesMut,
    is_flushed: bool,
}

impl Wire {
    fn new<R: AsyncRead + Send + Unpin + 'static, W: AsyncWrite + Send + Unpin + 'static>(
        halves: (R, W),
    ) -> Self {
        let (reader, writer, (input, output)) = (Box::new(halves.0), Box::new(halves.1), Default::default());
        Self { reader, writer, input, skipping: 0, output, is_flushed: true }
    }

    pub fn send(&mut self, packet: &Packet) -> io::Result<()> {
        packet.write(&mut self.output, usize::MAX).map(drop).map_err(denied)
    }

    /// Sends encoded messages once more. Those at QoS 1 must say so.
    pub fn send_again(&mut self, packets: &[u8]) -> io::Result<()> {
        let mut packets = BytesMut::from(packets);
        while let Ok(Packet::Publish(message)) = Packet::read(&mut packets, usize::MAX) {
            self.send(&Packet::Publish(Publish { dup: message.qos != QoS::AtMostOnce, ..message }))?;
        }
        Ok(())
    }

    pub fn subscribe(&mut self, filters: &[String], qos: QoS) -> io::Result<()> {
        let filters = filters.iter().map(|filter| SubscribeFilter::new(filter.clone(), qos)).collect();
        // Publishing leaves this number free.
        self.send(&Packet::Subscribe(Subscribe { pkid: u16::MAX, filters }))
    }

    /// Writes some of the output or, if `reads`, reads some input, and gives the bytes read.
    /// Nothing is lost if it is given up.
    pub async fn exchange(&mut self, reads: bool) -> io::Result<usize> {
        self.input.reserve(READ_BYTES);
        let writes = !(self.output.is_empty() && self.is_flushed);
        let write = async {
            self.is_flushed = false;
            self.writer.write_all_buf(&mut self.output).await?;
            self.writer.flush().await.map(|()| self.is_flushed = true)
        };
        tokio::select! {
            biased;
            written = write, if writes => written.map(|()| 0),
            read = self.reader.read_buf(&mut self.input), if reads => match read? {
                0 => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it closed the connection")),
                read => Ok(read),
            },
            else => std::future::pending().await,
        }
    }

    /// The next packet that has been read whole, if any.
    pub fn next(&mut self) -> io::Result<Option<Incoming>> {
        let skipped = self.skipping.min(self.input.len());
        self.input.advance(skipped);
        self.skipping -= skipped;
        match Packet::read(&mut self.input, LARGEST_PACKET) {
            Ok(packet) => Ok(Some(Incoming::Packet(packet))),
            Err(rumqttc::Error::InsufficientBytes(_)) => Ok(None),
            Err(rumqttc::Error::PayloadSizeLimitExceeded(length)) => Ok(self.skip(length)),
            Err(cause) => Err(io::Error::other(cause)),
        }
    }

    /// Begins to skip a PUBLISH with `length` bytes after its fixed header, once its packet number has come.
    fn skip(&mut self, length: usize) -> Option<Incoming> {
        let header = 2 + self.input[1..].iter().take_while(|&&byte| byte >= 0x80).count();
        let word = |at: usize| Some(u16::from_be_bytes(*self.input.get(at..)?.first_chunk()?));
        let number = word(header + 2 + usize::from(word(header)?))?;
        self.skipping = header + length;
        Some(Incoming::Oversized((self.input[0] & 0b110 != 0).then_some(number)))
    }

    /// Waits for the next packet, and writes meanwhile.
    pub async fn receive(&mut self) -> io::Result<Incoming> {
        loop {
            if let Some(incoming) = self.next()? {
                return Ok(incoming);
            }
            self.exchange(true).await?;
        }
    }

    /// Says goodbye, and waits a moment for the broker to hang up: closing with input unread would reset the
    /// connection, and could take the last acknowledgements with it.
    pub async fn close(mut self) {
        let _ = self.send(&Packet::Disconnect);
        let drain = async { while self.receive().await.is_ok() {} };
        let _ = tokio::time::timeout(Duration::from_secs(2), drain).await;
    }
}

/// A message to publish, at QoS 1 if it has a packet `number`.
pub fn publish(topic: String, payload: impl Into<Bytes>, number: Option<u16>, retain: bool) -> Packet {
    let qos = if number.is_some() { QoS::AtLeastOnce } else { QoS::AtMostOnce };
    Packet::Publish(Publish {
        pkid: number.unwrap_or(0),
        retain,
        ..Publish::from_bytes(topic, qos, payload.into())
    })
}

/// The packet number after `number`. Zero is none, and the highest is the subscription's.
pub fn next_number(number: u16) -> u16 {
    number % (u16::MAX - 1) + 1
}
