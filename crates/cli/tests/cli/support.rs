//! A scratch folder to call the binary in, and a small simulated plant to feed it.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
    process::Command,
};

use sensemble::{io::read::Notation, learn::Random};

pub struct Desk(tempfile::TempDir);

impl Desk {
    /// A folder with the first 600 rows of the plant in `plant.csv`.
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("plant.csv", plant(0..600, true));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The lines of a table, without its header.
    pub fn rows(&self, name: &str) -> Vec<String> {
        self.read(name).lines().skip(1).map(String::from).collect()
    }

    pub fn summary(&self, out: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{out}/summary.json"))).unwrap()
    }

    /// The binary, with these space-separated arguments.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sensemble"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    /// Standard output of a call that must succeed.
    pub fn call(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that a call fails, says all of `words`, and changes no file.
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let before = self.files();
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {:?} {message}", output.status);
        assert!(words.iter().all(|word| message.contains(word)), "{arguments}: {message}");
        assert!(self.files() == before, "{arguments} changed a file");
    }

    /// Every file's content.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| walk(&entry.unwrap().path())).collect(),
                Err(_) => vec![(path.into(), fs::read(path).unwrap())],
            }
        }
        walk(self.0.path()).into_iter().collect()
    }
}

/// Hourly rows of three thermometers, a flow, and a yield that depends on both. `south` has a gap.
pub fn plant(rows: Range<usize>, timed: bool) -> String {
    let mut random = Random::new(7);
    let mut text = String::from(if timed { "time," } else { "" }) + "north,south,east,flow,yield\n";
    let mut heat = 0.0;
    for row in 0..rows.end {
        heat = 0.97 * heat + random.normal();
        let [north, south, east] = [(); 3].map(|()| 20.0 + heat + 0.1 * random.normal());
        let flow = 5.0 + random.normal();
        let product = 2.0 * heat + 3.0 * flow + 0.1 * random.normal();
        let south = if (400..410).contains(&row) { String::new() } else { format!("{south:.2}") };
        let time = Notation::Local.text(1_700_002_800_000_000 + row as i64 * 3_600_000_000) + ",";
        if rows.contains(&row) {
            let time = if timed { &time } else { "" };
            text += &format!("{time}{north:.2},{south},{east:.2},{flow},{product:.3}\n");
        }
    }
    text
}
