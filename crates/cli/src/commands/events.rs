//! `sensemble events`.

use std::path::{Path, PathBuf};

use clap::Args;
use sensemble::{
    events::{
        self, Classified, ClassifyOptions, Deciding, Design, Features, LearnOptions, Learner, Recognition,
        Search,
    },
    io::results::Format,
    mesh::{Config, Method, Weighting, auction::Rules},
    report::{count, percent, plural},
};

use super::out::Out;
use crate::{reading::Reading, terminal, terminal::Outcome};

/// The events that are listed in the terminal.
const SHOWN: usize = 20;

#[derive(Args)]
pub struct Learn {
    /// A CSV of event,path,label. A path is a miniSEED, WAV or CSV file, or a folder of them
    catalog: PathBuf,
    /// The nodes' places: node,x,y or node,latitude,longitude, or StationXML [default: one cluster]
    #[arg(long, value_name = "FILE")]
    layout: Option<PathBuf>,
    /// Where what is learned is kept
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// Give the nodes a paper's features [default: many views, trusted as they earn it]
    #[arg(long, value_name = "code|bands")]
    features: Option<Features>,
    /// Give the nodes a paper's learner
    #[arg(long, value_name = "i2nn|inn|id3|c45|gp")]
    learner: Option<Learner>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Classify {
    /// A CSV of event,path
    catalog: PathBuf,
    /// What `events learn` saved
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    voting: Voting,
    /// How to store the table of results
    #[arg(long, value_name = "csv|parquet", default_value = "csv")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Voting {
    #[command(flatten)]
    voters: Voters,
    /// Learn the winner as a new example, if it is not novel and has this confidence [default: 0.95]
    #[arg(long, value_name = "CONFIDENCE", num_args = 0..=1, default_missing_value = "0.95", require_equals = true)]
    feedback: Option<f32>,
    /// Which recordings to search for events; auto is those over twice as long as any example
    #[arg(long, value_name = "auto|always|never", default_value = "auto")]
    search: Search,
}

#[derive(Args)]
pub struct Voters {
    /// Let only the winners of an auction vote, this many in each cluster and two more if they disagree [default: 3]
    #[arg(long, value_name = "WINNERS", num_args = 0..=1, default_missing_value = "3", require_equals = true)]
    auction: Option<usize>,
    /// Weigh each vote by the strength of its node's stimulus
    #[arg(long, conflicts_with = "auction")]
    weighted: bool,
}

impl From<Voting> for Deciding {
    fn from(Voting { voters, feedback, search }: Voting) -> Self {
        Self { mesh: Config { feedback, ..voters.into() }, search }
    }
}

impl From<Voters> for Config {
    fn from(Voters { auction, weighted }: Voters) -> Self {
        Self {
            method: if auction.is_some() { Method::Auction } else { Method::Election },
            auction: auction.map_or_else(Rules::default, |winners| Rules { winners, ..Rules::default() }),
            weighting: if weighted { Weighting::Stimulus } else { Weighting::Plain },
            ..Self::default()
        }
    }
}

impl Learn {
    pub fn call(self) -> Outcome {
        let Self { catalog, layout, state, features, learner, reading } = self;
        let design = Design::named(features, learner);
        let options = LearnOptions { catalog, layout, state, design, reading: reading.into() };
        let (learned, network) = events::learn(&options, &mut terminal::progress_bar())?;
        let some = |number: usize, noun| plural(number as u64, noun);
        let mut lines = vec![format!(
            "Learned {}, for {} bytes of messages",
            some(learned.new, "event"),
            count(learned.bytes)
        )];
        let others = [
            (learned.corrected, "Corrected the label of", ""),
            (learned.repeated, "Skipped", " learned before"),
            (learned.still, "Skipped", " in which no sensor moves"),
        ];
        let others = others.into_iter().filter(|other| other.0 > 0);
        lines.extend(others.map(|(number, did, why)| format!("{did} {}{why}", some(number, "event"))));
        lines.extend(network.doubts());
        let (nodes, labels) = (some(network.members().len(), "node"), some(network.labels().len(), "label"));
        lines.push(format!("The network has {nodes} and {labels}, with {}", network.design()));
        let trust = network.trust();
        let views =
            trust.iter().take(4).map(|(view, share)| format!("{} {}", view.name(), percent((*share).into())));
        lines.extend(
            (!trust.is_empty()).then(|| format!("Most trusted: {}", views.collect::<Vec<_>>().join(", "))),
        );
        let state = options.state.display();
        Ok(format!(
            "{}\n\nClassify others with `sensemble events classify CATALOG --state {state}`",
            lines.join("\n")
        ))
    }
}

impl Classify {
    pub fn call(self) -> Outcome {
        let Self { catalog, state, out: Out { out }, voting, format, reading } = self;
        let options =
            ClassifyOptions { catalog, state, out, deciding: voting.into(), reading: reading.into(), format };
        Ok(findings(events::classify(&options, &mut terminal::progress_bar())?, &options.out))
    }
}

/// The first events in a table, and where the rest are.
pub(super) fn findings(found: Classified, out: &Path) -> String {
    let heading = ["event", "label", "confidence", "voters", "bytes", ""].map(String::from);
    let row = |event: &Recognition| {
        let remark = if event.novel {
            "novel"
        } else if event.fed_back {
            "fed back"
        } else {
            ""
        };
        let (confidence, voters) = (percent(event.confidence.into()), event.voters.to_string());
        [event.event.clone(), event.label.clone(), confidence, voters, count(event.bytes), remark.into()]
    };
    let mut lines =
        vec![terminal::table([heading].into_iter().chain(found.events.iter().take(SHOWN).map(row)))];
    lines.extend((found.events.len() > SHOWN).then(|| format!(" and {} more", found.events.len() - SHOWN)));
    lines.extend(found.notes);
    let report = out.join("report.html");
    format!("{}\n\nWrote {}\nOpen {}", lines.join("\n"), found.files.join(", "), report.display())
}
