//! Logging in to NATS with a `.creds` file, on a server that trusts an operator of the test's own.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::{
    brokers::Nats,
    support::{Desk, eventually, plant},
};

/// A token in which `issuer` vouches for `subject`, with no limits but those in `claims`.
fn token(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = 2.into();
    let body = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "iat": 1, "nats": claims});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), body];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

/// A new user of `account`, who may use these subjects. The file is as Windows would save it, and has no last line end.
fn credentials(account: &KeyPair, subjects: &[&str]) -> String {
    let (user, allowed) = (KeyPair::new_user(), json!({"allow": subjects}));
    let claims =
        json!({"type": "user", "pub": allowed, "sub": allowed, "subs": -1, "data": -1, "payload": -1});
    let part =
        |name: &str, text: String| format!("-----BEGIN {name}-----\r\n{text}\r\n------END {name}------");
    let (token, seed) = (token(account, &user, claims), user.seed().unwrap());
    format!("\u{feff}{}\r\n\r\n{}", part("NATS USER JWT", token), part("USER NKEY SEED", seed))
}

#[test]
fn a_credentials_file_works_with_the_documented_permissions_and_what_is_wrong_with_one_is_named() {
    let (desk, operator) = (Desk::new(), KeyPair::new_operator());
    let [system, plant_account, plain, stranger] = [(); 4].map(|()| KeyPair::new_account());
    let accounts = [(&system, 0), (&plant_account, -1), (&plain, 0)].map(|(account, storage)| {
        let limits = json!({
            "subs": -1, "data": -1, "payload": -1, "conn": -1, "imports": -1, "exports": -1, "wildcards": true,
            "mem_storage": 0, "disk_storage": storage, "streams": storage, "consumer": storage,
        });
        let token = token(&operator, account, json!({"type": "account", "limits": limits}));
        format!("{}: \"{token}\"\n", account.public_key())
    });
    let (trusted, system) = (token(&operator, &operator, json!({"type": "operator"})), system.public_key());
    let settings = format!("operator: \"{trusted}\"\nsystem_account: {system}\nresolver: MEMORY");
    desk.write("nats.conf", format!("{settings}\nresolver_preload: {{\n{}}}\n", accounts.concat()));
    let nats = Nats::start(&desk, 1, "-c nats.conf");

    let subjects = ["sensemble.>", "$JS.API.>", "$KV.sensemble.>", "_INBOX.>"];
    let right = credentials(&plant_account, &subjects);
    desk.write("right", &right);
    desk.write("cut", &right[..right.len() - 40]);
    desk.write("plain", credentials(&plain, &subjects));
    desk.write("stranger", credentials(&stranger, &subjects));
    desk.write("narrow", credentials(&plant_account, &["sensemble.>", "_INBOX.>"]));
    desk.write("plant.csv", plant(0..50));
    let replay = |file: &str| format!("sensemble replay plant.csv --nats {} --credentials {file}", nats.url);

    let mut worker = desk.serve(&format!("--nats {} --credentials right", nats.url));
    desk.call(&replay("right"));
    worker.await_row(49);
    worker.process.stop();
    let log = worker.process.log();
    assert!(log.contains("Gave back") && !log.contains("The server says") && !log.contains("stay"), "{log}");

    let seed = right.lines().find(|line| line.starts_with("SU")).unwrap();
    assert!(!desk.refuses(&replay("cut"), "lacks a user's JWT or NKey seed").contains(&seed[..12]));
    desk.refuses(&replay("missing"), "cannot use missing: No such file");
    desk.refuses(&replay("stranger"), "authorization violation");
    desk.refuses(&replay("plain"), "it is off for this account");
    let narrow = desk.start(&replay("narrow"));
    eventually("the reason", || narrow.log().to_lowercase().contains("permissions violation"));
}
