//! A scratch folder, processes that end with their test, and a small simulated plant.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    ops::Range,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Mutex,
    thread::sleep,
    time::{Duration, Instant},
};

use sensemble::{io::read::Notation, learn::Random};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sensemble");
/// The plant's first row, in seconds since 1970. Its rows are a minute apart.
pub const START: i64 = 1_700_002_800;

/// Waits for `test` to hold. The limit only ends a test that has failed.
#[track_caller]
pub fn eventually(what: &str, mut test: impl FnMut() -> bool) {
    let began = Instant::now();
    while !test() {
        assert!(began.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        sleep(Duration::from_millis(25));
    }
}

/// A port that nothing listens on, below those that the system gives to outgoing connections.
pub fn free_port() -> u16 {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let mut random = Random::new(std::process::id().into());
    let ports = std::iter::repeat_with(|| 12_000 + random.below(18_000) as u16);
    let mut ports = ports.filter(|&port| GIVEN.lock().unwrap().insert(port));
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command line, split at spaces, to run in this folder.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace().map(|word| if word == "sensemble" { BINARY } else { word });
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.0.path());
        // Debian keeps its servers where only root looks.
        command.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin");
        for secret in ["SENSEMBLE_USERNAME", "SENSEMBLE_PASSWORD", "SENSEMBLE_TOKEN"] {
            command.env_remove(secret);
        }
        command
    }

    pub fn call(&self, line: &str) {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Checks that a call fails and says `words`, and gives all that it said.
    pub fn refuses(&self, line: &str, words: &str) -> String {
        let mut process = self.start(line);
        assert!(!process.succeeds() && process.log().contains(words), "{line}: {}", process.log());
        process.log()
    }

    pub fn start(&self, line: &str) -> Process {
        self.spawn(self.command(line))
    }

    pub fn spawn(&self, mut command: Command) -> Process {
        let (file, log) = tempfile::NamedTempFile::new_in(self.0.path()).unwrap().keep().unwrap();
        command.stdin(Stdio::piped()).stdout(file.try_clone().unwrap()).stderr(file);
        let child =
            command.spawn().unwrap_or_else(|cause| panic!("{command:?}: {cause}. scripts/test installs it"));
        Process { child, reader: File::open(log).unwrap().into(), text: String::new().into() }
    }

    /// `sensemble serve` with these options, after `prefix`.
    pub fn serve_under(&self, prefix: &str, options: &str) -> Server {
        let port = free_port();
        Server { process: self.start(&format!("{prefix} sensemble serve --listen {port} {options}")), port }
    }

    /// `sensemble serve`, once it is connected.
    pub fn serve(&self, options: &str) -> Server {
        let server = self.serve_under("", options);
        server.await_health(200);
        server
    }
}

pub struct Process {
    pub child: Child,
    reader: Mutex<File>,
    text: Mutex<String>,
}

impl Process {
    /// All that it has printed.
    pub fn log(&self) -> String {
        let (mut text, mut bytes) = (self.text.lock().unwrap(), Vec::new());
        self.reader.lock().unwrap().read_to_end(&mut bytes).unwrap();
        *text += &String::from_utf8_lossy(&bytes);
        text.clone()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn succeeds(&mut self) -> bool {
        eventually("a process to end", || self.has_ended());
        self.child.wait().unwrap().success()
    }

    pub fn stop(&mut self) {
        self.signal("TERM");
        assert!(self.succeeds(), "{}", self.log());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let last: Vec<_> = log.lines().rev().take(12).collect();
            last.iter().rev().for_each(|line| eprintln!("[{}] {line:.200}", self.child.id()));
        }
    }
}

pub struct Server {
    pub process: Process,
    pub port: u16,
}

impl Server {
    /// The status and the whole answer.
    pub fn request(&self, start: &str, headers: &str) -> Option<(u16, String)> {
        let (mut socket, mut answer) = (TcpStream::connect(("127.0.0.1", self.port)).ok()?, String::new());
        write!(socket, "{start} HTTP/1.0\r\n{headers}\r\n\r\n").ok()?;
        socket.read_to_string(&mut answer).ok()?;
        Some((answer.get(9..12)?.parse().ok()?, answer))
    }

    pub fn get(&self, path: &str) -> Option<(u16, String)> {
        let (status, answer) = self.request(&format!("GET {path}"), "Host: localhost")?;
        Some((status, answer.split_once("\r\n\r\n")?.1.into()))
    }

    pub fn json(&self, path: &str) -> Value {
        self.get(path).and_then(|(_, body)| serde_json::from_str(&body).ok()).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_health(&self, status: u16) {
        eventually("the health check", || {
            assert!(!self.process.log().contains("\nerror: "), "it has stopped");
            self.get("/healthz").is_some_and(|answer| answer.0 == status)
        });
    }

    /// A metric of the first site.
    pub fn metric(&self, name: &str) -> i64 {
        let (text, start) = (self.get("/metrics").unwrap_or_default().1, format!("sensemble_{name}{{"));
        let line = text.lines().find(|line| line.starts_with(&start));
        line.map_or(0, |line| line.rsplit(' ').next().unwrap().parse().unwrap())
    }

    #[track_caller]
    pub fn await_row(&self, row: usize) {
        eventually("a step", || self.metric("last_step_timestamp_seconds") >= START + 60 * row as i64);
    }

    /// The most memory that it has held, in megabytes.
    pub fn peak_memory(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1000
    }
}

pub const CHANNELS: [&str; 7] = ["north", "south", "east", "west", "flow", "yield", "wind_dir"];

/// Four thermometers, a flow, a yield that depends on both, and a wind vane. `east` reads high for a while, `south`
/// has a gap, and `west` comes late.
pub fn readings(rows: usize) -> Vec<[f64; 7]> {
    let (mut random, mut heat) = (Random::new(7), 0.0);
    let row = |row: usize| {
        heat = 0.97 * heat + random.normal();
        let [north, south, east, west] = [(); 4].map(|()| 20.0 + heat + 0.1 * random.normal());
        let (flow, vane) = (5.0 + random.normal(), (20.0 * heat).rem_euclid(360.0).floor());
        let east = east + if (500..560).contains(&row) { 4.0 } else { 0.0 };
        let south = if (400..410).contains(&row) { f64::NAN } else { south };
        [north, south, east, if row < 30 { f64::NAN } else { west }, flow, 2.0 * heat + 3.0 * flow, vane]
    };
    (0..rows).map(row).collect()
}

/// The plant as a table, with a column of labels.
pub fn plant(rows: Range<usize>) -> String {
    let line = |(row, values): (usize, &[f64; 7])| {
        let time = Notation::Zoned { offset: 0 }.text((START + 60 * row as i64) * 1_000_000);
        let grade = ["poor", "fair", "good"][usize::from(values[5] > 10.0) + usize::from(values[5] > 20.0)];
        format!("{time},{},{grade}\n", values.map(|value| value.to_string()).join(","))
    };
    let lines: String = readings(rows.end).iter().enumerate().skip(rows.start).map(line).collect();
    format!("time,{},grade\n{lines}", CHANNELS.join(","))
}
