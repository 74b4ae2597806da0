//! `sensemble inspect`.

use std::path::PathBuf;

use clap::Args;
use sensemble::{
    Inspection,
    io::read::{ChannelData, Kind},
    report::number,
};

use crate::{reading::Reading, terminal, terminal::Outcome};

#[derive(Args)]
pub struct Inspect {
    /// Sensor exports or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write what was inferred of each channel to this new file, to edit for --channels
    #[arg(long, value_name = "FILE")]
    write_channels: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn call(self) -> Outcome {
        let inspection = sensemble::inspect(&self.files, &self.reading.into())?;
        self.write_channels.iter().try_for_each(|path| inspection.write_channels(path))?;
        Ok(if self.json { inspection.to_json() } else { text(&inspection) })
    }
}

fn text(Inspection { account, clock_offsets, channels, .. }: &Inspection) -> String {
    let files = account.files.iter().map(|file| {
        let facts = file.facts().into_iter().map(|(label, fact)| [label.to_owned(), fact]);
        format!("{}\n{}", file.path, terminal::table(facts))
    });
    let span =
        format!("{} steps of {}, from {} to {}", account.steps, account.step, account.start, account.end);
    let notes = account.notes.iter().map(|note| note.text.clone());
    let joined: Vec<String> =
        [span].into_iter().chain(notes).chain(clock_offsets.iter().map(ToString::to_string)).collect();
    let heading = ["channel", "kind", "unit", "readings", "min", "mean", "max"].map(String::from);
    let channels = terminal::table([heading].into_iter().chain(channels.iter().map(row)));
    files.chain([joined.join("\n"), channels]).collect::<Vec<_>>().join("\n\n")
}

fn row(ChannelData { typed, raw, .. }: &ChannelData) -> [String; 7] {
    let (unit, figures) = match &typed.kind {
        // The mean of 359 and 1 is not 180.
        Kind::Direction => {
            (typed.unit.clone().unwrap_or_default(), [number(raw.min), String::new(), number(raw.max)])
        }
        Kind::Classes(classes) => (format!("{} classes", classes.len()), Default::default()),
        _ => (typed.unit.clone().unwrap_or_default(), [raw.min, raw.mean, raw.max].map(number)),
    };
    let [min, mean, max] = figures;
    [typed.name.clone(), typed.kind.name().into(), unit, raw.count.to_string(), min, mean, max]
}
