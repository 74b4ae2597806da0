//! The servers, and Mosquitto's own clients as the sensors and the audience.

use std::{io::Write, net::TcpStream};

use crate::support::{Desk, Process, eventually, free_port};

fn await_port(port: u16) {
    eventually("a server to listen", || TcpStream::connect(("127.0.0.1", port)).is_ok());
}

pub struct Mosquitto<'a> {
    desk: &'a Desk,
    pub port: u16,
    pub url: String,
    pub process: Process,
}

impl<'a> Mosquitto<'a> {
    /// It drops nothing for a slow client, and keeps sessions across a restart.
    pub fn start(desk: &'a Desk) -> Self {
        Self::with(desk, "allow_anonymous true\nmax_queued_messages 1000000")
    }

    pub fn with(desk: &'a Desk, settings: &str) -> Self {
        let port = free_port();
        // `user` matters only to root, whom it would otherwise leave for a user who cannot see the folder.
        let common = "user root\npersistence true\nset_tcp_nodelay true";
        desk.write("mosquitto.conf", format!("{common}\nlistener {port} 127.0.0.1\n{settings}\n"));
        let process = desk.start("mosquitto -c mosquitto.conf");
        await_port(port);
        Self { desk, port, url: format!("mqtt://127.0.0.1:{port}"), process }
    }

    pub fn start_again(&mut self) {
        self.process = self.desk.start("mosquitto -c mosquitto.conf");
        await_port(self.port);
    }

    /// A client that publishes each line of its input. `options` hold the topic.
    pub fn publisher(&self, options: &str) -> Process {
        self.desk.start(&format!("mosquitto_pub -h 127.0.0.1 -p {} -l {options}", self.port))
    }

    /// Publishes each of `lines`, and waits until the broker has them.
    pub fn publish_lines(&self, options: &str, lines: &str) {
        let mut publisher = self.publisher(options);
        publisher.child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        assert!(publisher.succeeds());
    }

    pub fn publish(&self, options: &str, payload: impl AsRef<[u8]>) {
        self.desk.write("payload", payload);
        self.desk.call(&format!("mosquitto_pub -h 127.0.0.1 -p {} -q 1 -f payload {options}", self.port));
    }

    /// A subscriber whose log has a line for each message: its topic, a space and its payload.
    pub fn listen(&self, filter: &str) -> Process {
        self.publish("-r -t $ready", "yes");
        let listener = self
            .desk
            .start(&format!("mosquitto_sub -h 127.0.0.1 -p {} -v -q 1 -t {filter} -t $ready", self.port));
        eventually("the subscriber", || listener.log().contains("$ready"));
        listener
    }

    /// Waits for a retained message, given as a listener's line.
    pub fn await_retained(&self, line: &str) {
        let listener = self.listen(line.split(' ').next().unwrap());
        eventually("a retained message", || listener.log().contains(line));
    }
}

pub struct Nats {
    pub servers: Vec<Process>,
    pub url: String,
    pub ports: Vec<u16>,
    commands: Vec<String>,
}

impl Nats {
    pub fn start(desk: &Desk, servers: usize, options: &str) -> Self {
        let [ports, routes] = [(); 2].map(|()| Vec::from_iter((0..servers).map(|_| free_port())));
        let urls = |ports: &[u16]| {
            Vec::from_iter(ports.iter().map(|port| format!("nats://127.0.0.1:{port}"))).join(",")
        };
        let command = |at: usize| {
            let cluster = format!(
                "--cluster_name test --cluster {} --routes {}",
                urls(&routes[at..=at]),
                urls(&routes)
            );
            let (port, cluster) = (ports[at], if servers > 1 { &cluster } else { "" });
            format!("nats-server -a 127.0.0.1 -p {port} -n n{at} -js -sd nats{at} {cluster} {options}")
        };
        let commands = (0..servers).map(command).collect();
        let mut nats = Self { servers: Vec::new(), url: urls(&ports), ports, commands };
        nats.restart(desk);
        nats
    }

    /// Kills every server, and starts them all.
    pub fn restart(&mut self, desk: &Desk) {
        self.servers.clear();
        self.servers.extend(self.commands.iter().map(|command| desk.start(command)));
        self.ports.iter().copied().for_each(await_port);
    }
}
