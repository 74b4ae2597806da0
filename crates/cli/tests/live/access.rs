//! TLS, credentials, and who may read the dashboard.

use crate::{
    brokers::{Mosquitto, Nats},
    support::{Desk, eventually, plant},
};

const PASSWORD: &str = "correct-horse-battery";

/// Two authorities, and from the first a certificate for 127.0.0.1 that serves a client too.
fn desk_with_secrets() -> Desk {
    let desk = Desk::new();
    let request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    for name in ["ours", "theirs"] {
        desk.call(&format!("{request} -subj /CN={name} -keyout {name}.key -out {name}.pem"));
    }
    let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    desk.call(&format!(
        "{request} -subj /CN=host -keyout host.key -out host.pem -CA ours.pem -CAkey ours.key {extensions}"
    ));
    desk.write("right", format!("{PASSWORD}\r\n"));
    desk.write("wrong", format!("{PASSWORD}x"));
    desk.write("plant.csv", plant(0..20));
    desk
}

/// Tries wrong ways in to the broker that `flag` and `url` name, and then the right one.
fn only_the_right_way_in_works(desk: &Desk, flag: &str, url: &str) {
    let login = |url: &str, authority: &str, password: &str| {
        format!(
            "{flag} {url} --ca-file {authority}.pem --cert-file host.pem --key-file host.key --username ada --password-file {password}"
        )
    };
    let refuses =
        |options: String, words| desk.refuses(&format!("sensemble serve --listen 0 {options}"), words);
    let mut said = refuses(login(url, "theirs", "right"), "certificate");
    said += &refuses(login(&url.replace("127.0.0.1", "localhost"), "ours", "right"), "cannot use");
    said += &refuses(login(url, "ours", "wrong"), "Check");
    said += &refuses(
        login(&url.replace("//", &format!("//ada:{PASSWORD}@")), "ours", "right"),
        "holds credentials",
    );

    let server = desk.serve(&login(url, "ours", "right"));
    let mut replay = desk.command(&format!(
        "sensemble replay plant.csv {flag} {url} --ca-file ours.pem --cert-file host.pem --key-file host.key"
    ));
    replay.env("SENSEMBLE_USERNAME", "ada").env("SENSEMBLE_PASSWORD", PASSWORD);
    assert!(desk.spawn(replay).succeeds());
    server.await_row(19);
    said += &(server.process.log() + &server.get("/api/sites").unwrap().1);
    assert!(!said.contains(PASSWORD), "{said}");
}

#[test]
fn mqtt_verifies_its_broker_and_keeps_its_password() {
    let desk = desk_with_secrets();
    desk.call(&format!("mosquitto_passwd -c -b users ada {PASSWORD}"));
    let broker = Mosquitto::with(
        &desk,
        "password_file users\ncafile ours.pem\ncertfile host.pem\nkeyfile host.key\nrequire_certificate true",
    );
    only_the_right_way_in_works(&desk, "--mqtt", &broker.url.replace("mqtt:", "mqtts:"));
}

#[test]
fn nats_verifies_its_server_and_keeps_its_password() {
    let desk = desk_with_secrets();
    let tls = "--tlsverify --tlscacert ours.pem --tlscert host.pem --tlskey host.key";
    let nats = Nats::start(&desk, 1, &format!("{tls} --user ada --pass {PASSWORD}"));
    only_the_right_way_in_works(&desk, "--nats", &nats.url.replace("nats:", "tls:"));
}

#[test]
fn other_sites_and_strangers_cannot_read_the_dashboard() {
    let desk = Desk::new();
    let broker = Mosquitto::start(&desk);
    desk.refuses(&format!("sensemble serve --mqtt {} --listen 0.0.0.0:0", broker.url), "SENSEMBLE_TOKEN");
    desk.write("short", "1234");
    desk.refuses(
        &format!("sensemble serve --mqtt {} --listen 0 --token-file short", broker.url),
        "16 or more",
    );

    let open = desk.serve(&format!("--mqtt {}", broker.url));
    for (start, headers, status) in [
        (
            "GET /api/sites/default",
            "Host: 127.0.0.1:1\r\nOrigin: http://127.0.0.1:1\r\nSec-Fetch-Site: same-origin",
            200,
        ),
        ("GET /api/sites/default", "Host: [::1]:1", 200),
        ("GET /api/sites/default", "Host: rebound.example", 403),
        ("GET /api/sites/default", "Host: localhost.rebound.example", 403),
        ("GET /api/sites/default", "Host: localhost:1\r\nOrigin: http://localhost:2", 403),
        ("GET /metrics", "Host: localhost\r\nSec-Fetch-Site: cross-site", 403),
        ("GET /api/sites/other", "Host: localhost", 404),
        ("POST /api/sites/default", "Host: localhost\r\nContent-Length: 0", 405),
    ] {
        let (given, answer) = open.request(start, headers).unwrap();
        assert_eq!(given, status, "{start} {headers}");
        assert!(answer.contains("frame-ancestors 'none'") && !answer.contains("access-control"));
    }

    desk.write("token", PASSWORD);
    let guarded = desk.serve(&format!("--mqtt {} --state other --token-file token", broker.url));
    for path in ["/metrics", "/api/sites", "/api/sites/default", "/api/sites/default/page"] {
        let status = |token: &str| {
            guarded
                .request(
                    &format!("GET {path}"),
                    &format!("Host: sensors.example\r\nAuthorization: Bearer {token}"),
                )
                .unwrap()
                .0
        };
        assert_eq!(
            [status(PASSWORD), status(&PASSWORD[1..]), status(""), guarded.get(path).unwrap().0],
            [200, 401, 401, 401]
        );
    }
    eventually("the page", || guarded.get("/").unwrap().0 == 200);
}
