//! `sensemble replay`.

use std::path::PathBuf;

use clap::Args;
use sensemble::{Progress, io::read::ReadOptions, report::plural};
use sensemble_live::{SiteName, mqtt, nats, replay, site::Receipt};

use crate::{
    live::{Broker, Transport},
    reading::Reading,
    terminal,
    terminal::Outcome,
};

#[derive(Args)]
pub struct Replay {
    /// Sensor exports or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Times faster than the readings were taken [default: as fast as the site takes them]
    #[arg(long, value_name = "N", value_parser = speed)]
    speed: Option<f64>,
    /// The site to send them to
    #[arg(long, value_name = "NAME", default_value_t)]
    site: SiteName,
    /// Send this column's values as labels, whether text or numbers. May be repeated
    #[arg(long, value_name = "CHANNEL")]
    classes: Vec<String>,
    #[command(flatten)]
    broker: Broker,
    #[command(flatten)]
    reading: Reading,
}

impl Replay {
    pub fn call(self) -> Outcome {
        let (transport, access) = self.broker.resolve()?;
        let mut reading = ReadOptions::from(self.reading);
        reading.keep.extend(self.classes.clone());
        reading.classes = self.classes;
        let mut replay = replay::Replay::read(&self.files, &reading, self.speed)?;
        let mut bar = terminal::progress_bar();
        let mut progress = |done| bar(Progress { stage: "Sending", done: Some(done) });
        let outcome = match transport {
            Transport::Mqtt => outcome(mqtt::replay(&mut replay, &access, &self.site, &mut progress)?),
            Transport::Nats { replicas } => {
                crate::live::log_to_terminal();
                nats::replay(&mut replay, &access, replicas, &self.site, &mut progress)?;
                "JetStream has stored them".into()
            }
        };
        let table = replay.table();
        let (steps, channels) =
            (plural(table.times.len() as u64, "step"), plural(table.channels.len() as u64, "channel"));
        Ok(format!("{}\nSent {steps} of {channels}. {outcome}", table.account.brief().join("\n")))
    }
}

fn outcome(receipt: Option<Receipt>) -> String {
    match receipt.map(|receipt| receipt.unlearned) {
        Some(0) => "The site has them all".into(),
        Some(unlearned) => format!(
            "The site left out {}, as it was past their steps or had no room for their channels",
            plural(unlearned, "reading")
        ),
        None => "No site confirmed them: unless it is a --dry-run, start `serve` and replay again".into(),
    }
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed: &f64| *speed > 0.0 && speed.is_finite())
        .ok_or("give a number above zero, such as 60")
}
