//! Who may read the dashboard: bearer tokens, and checks against cross-site requests and DNS rebinding.
//!
//! There are no cookies and no CORS headers, so another site's page has no way to a reader's token or to an answer.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use crate::{Error, Result, Secret};

const SHORTEST_TOKEN: usize = 16;
/// These hold nothing about a site.
const PUBLIC: [&str; 4] = ["/", "/live.js", "/live.css", "/healthz"];
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

/// Where the dashboard is, and who may see it.
#[derive(Clone, Debug)]
pub struct DashboardOptions {
    /// The address to listen on.
    pub listen: SocketAddr,
    /// What a reader has to show. Any address but a loopback one needs it.
    pub token: Option<Secret>,
}

pub fn check(DashboardOptions { listen, token }: &DashboardOptions) -> Result<()> {
    let is_sound =
        |token: &str| token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic());
    match token {
        None if !listen.ip().is_loopback() => Err(Error::OpenDashboard(*listen)),
        Some(token) if !is_sound(token.reveal()) => Err(Error::WeakToken(SHORTEST_TOKEN)),
        _ => Ok(()),
    }
}

pub async fn guard(State(token): State<Option<Secret>>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&request, token.as_ref()) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(request: &Request, token: Option<&Secret>) -> Option<Response> {
    let given = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    let (host, path) = (given("host").unwrap_or_default(), request.uri().path());
    let is_foreign = given("origin")
        .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host))
        || given("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    let is_bearer = |token: &Secret| {
        let shown = given("authorization").and_then(|value| value.split_once(' '));
        shown.is_some_and(|(scheme, shown)| {
            scheme.eq_ignore_ascii_case("bearer")
                && bool::from(shown.as_bytes().ct_eq(token.reveal().as_bytes()))
        })
    };
    let forbid = |why: &'static str| Some((StatusCode::FORBIDDEN, why).into_response());
    match token {
        // A link from elsewhere may open the page, which its opener cannot read.
        _ if is_foreign && path != "/" => forbid("Pages of other sites may not read this\n"),
        // Another site can point its own name at this machine, and then counts as the same origin.
        None if !is_loopback(host) => forbid("Use localhost or 127.0.0.1, or give the server a token\n"),
        Some(token) if !PUBLIC.contains(&path) && !is_bearer(token) => {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            Some((StatusCode::UNAUTHORIZED, challenge, "Send Authorization: Bearer TOKEN\n").into_response())
        }
        _ => None,
    }
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}
