//! Addresses, credentials and TLS, for both kinds of broker.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use tokio_rustls::rustls::{
    ClientConfig, RootCertStore,
    crypto::ring,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use url::Url;

use crate::{Error, Result, error::Cause};

/// A password or token. It cannot be printed by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// The content of `file` without its line end or, with no file, the environment `variable`.
    pub fn find(file: Option<&Path>, variable: &str) -> Result<Option<Self>> {
        let Some(file) = file else {
            return Ok(std::env::var(variable).ok().filter(|text| !text.is_empty()).map(Self));
        };
        let text = fs::read_to_string(file).map_err(|cause| unusable(file, cause))?;
        match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
            "" => Err(unusable(file, "it is empty")),
            secret => Ok(Some(Self(secret.into()))),
        }
    }

    pub(crate) fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

/// How to reach a broker.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Its address. NATS takes several, with commas between.
    pub url: String,
    /// Who to log in as.
    pub username: Option<String>,
    /// The password or, for NATS with no user name, the token.
    pub password: Option<Secret>,
    /// A NATS `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The authorities to trust in place of the system's.
    pub authorities: Option<PathBuf>,
    /// A client certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl Access {
    /// The addresses, each with one of two schemes: the `plain` one, which may be left out, or the `secure` one.
    pub(crate) fn urls(&self, plain: &'static str, secure: &'static str) -> Result<Vec<Url>> {
        if self.url.contains('@') {
            return Err(Error::CredentialsInAddress);
        }
        let parse = |text: &str| {
            let whole = if text.contains("://") { text.into() } else { format!("{plain}://{text}") };
            let is_sound = |url: &Url| [plain, secure].contains(&url.scheme()) && url.has_host();
            let url = Url::parse(&whole).ok().filter(is_sound);
            let url = url.ok_or_else(|| Error::Address { text: text.into(), plain, secure })?;
            if url.scheme() == plain && (self.authorities.is_some() || self.identity.is_some()) {
                return Err(Error::CertificatesWithoutTls { url: url.into(), secure });
            }
            Ok(url)
        };
        self.url.split(',').map(str::trim).map(parse).collect()
    }

    /// TLS that always verifies the server's certificate and name.
    pub(crate) fn tls(&self) -> Result<ClientConfig> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.authorities {
            Some(file) => certificates(file)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        #[allow(deprecated, reason = "it only lacks post-quantum exchange, and the other is a long C build")]
        let builder = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_root_certificates(roots);
        let Some((certificate, key)) = &self.identity else { return Ok(builder.with_no_client_auth()) };
        // The parser's own message could quote a line of the key.
        let private =
            PrivateKeyDer::from_pem_file(key).map_err(|_| unusable(key, "no private key in PEM was read"))?;
        builder
            .with_client_auth_cert(certificates(certificate)?, private)
            .map_err(|cause| unusable(key, cause))
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    Some(all.map_err(|cause| unusable(file, cause))?)
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unusable(file, "it holds no certificate in PEM"))
}

pub(crate) fn unusable(file: &Path, cause: impl Into<Cause>) -> Error {
    Error::File { path: file.into(), cause: cause.into() }
}
