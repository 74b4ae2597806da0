//! The scenario file.

use std::path::{Path, PathBuf};

use sensemble_mesh::{Config, ConfigError, Energy, Millis, NodeId, Radio, Tier};
use serde::{Deserialize, Serialize};

use crate::error::{Error, ScenarioError};

macro_rules! examples {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*] };
}

/// The scenarios that come with Sensemble: each one's name and text.
pub const EXAMPLES: [(&str, &str); 5] = examples!("plate", "storm", "auction", "liars", "wide");

/// The least side and the most nodes of a plate, and of seismic stations, whose models are far larger.
const PLATES: [f64; 2] = [8.0, 100_000.0];
const STATIONS: [f64; 2] = [1.0, 2500.0];
const SLOWEST_LINK: Millis = 100;

/// A simulated world, a mesh in it, and what goes wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// The report's heading.
    pub title: String,
    /// Sets the events and every accident.
    pub seed: u64,
    /// What the nodes sense.
    pub world: WorldKind,
    /// The columns and rows of nodes, for a plate or for earthquakes.
    pub size: Option<[usize; 2]>,
    /// For microphones: a catalog of labelled recordings to play in place of simulated engines.
    pub recordings: Option<PathBuf>,
    /// The model on each node.
    pub learner: LearnerKind,
    /// The events of each label that are taught first.
    pub examples: usize,
    /// The events that are classified after that.
    pub events: usize,
    /// The share of those in which nothing happens.
    pub quiet: f64,
    /// Whether each true label is announced after its event.
    pub confirm: bool,
    /// The protocols.
    pub mesh: Config,
    /// The links.
    pub radio: Radio,
    /// The batteries, which are full when classification starts.
    pub energy: Energy,
    /// What goes wrong.
    #[serde(rename = "fault")]
    pub faults: Vec<FaultSpec>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            title: "A simulated mesh".into(),
            seed: 0,
            world: WorldKind::Plate,
            size: None,
            recordings: None,
            learner: LearnerKind::I2nn,
            examples: 5,
            events: 100,
            quiet: 0.0,
            confirm: false,
            mesh: Config::default(),
            radio: Radio::default(),
            energy: Energy::default(),
            faults: Vec::new(),
        }
    }
}

/// The simulated worlds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorldKind {
    /// Strain gauges on a plate under eight loads.
    Plate,
    /// Seismic stations that all feel earthquakes from eight sources.
    Earthquakes,
    /// A field of microphones that hear passing vehicles.
    Microphones,
}

/// The models that a simulated node can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LearnerKind {
    /// The interval tree, rebuilt after every example.
    Inn,
    /// The incremental interval tree.
    I2nn,
    /// The interval tree as published, voting for one label.
    PaperInn,
    /// The incremental tree as published, voting for one label.
    PaperI2nn,
    /// A Gaussian process on principal components.
    Gaussian,
}

/// One `[[fault]]` of a scenario. It strikes `nodes`, a random `share` of all nodes, and the `heads` of a tier.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FaultSpec {
    /// What happens.
    pub kind: FaultKind,
    /// Nodes by number.
    #[serde(default)]
    pub nodes: Vec<NodeId>,
    /// A share of the nodes, or for `cut` of the links.
    #[serde(default)]
    pub share: f64,
    /// The heads of all clusters or of all regions.
    pub heads: Option<Tier>,
    /// The classified event at which it strikes, from 1. With none it is there from before the teaching.
    pub event: Option<usize>,
    /// The milliseconds from that event's stimulus.
    #[serde(default)]
    pub after: Millis,
}

/// What can go wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// The nodes stop.
    #[default]
    Crash,
    /// They start again.
    Restart,
    /// The links among the nodes die.
    Cut,
    /// The nodes lose their links to all others.
    Partition,
    /// Cuts and partitions are mended.
    Heal,
    /// The nodes lie in auctions.
    Lie,
    /// Their sensors give nothing.
    Deaf,
    /// Their sensors repeat one loud signal.
    Stuck,
    /// Their sensors give a loud signal that has nothing to do with the event.
    Noisy,
}

impl Scenario {
    /// The text of a file, or where there is none of the example of that name.
    pub fn text(path: &Path) -> Result<String, Error> {
        let example = EXAMPLES.iter().find(|example| Path::new(example.0) == path && !path.is_file());
        let text = example.map_or_else(|| std::fs::read_to_string(path), |example| Ok(example.1.into()));
        let examples = EXAMPLES.map(|example| example.0).into();
        Ok(text.map_err(|cause| ScenarioError::Unreadable { path: path.into(), cause, examples })?)
    }

    /// Reads that text.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut scenario: Self = toml::from_str(&Self::text(path)?)
            .map_err(|cause| ScenarioError::Syntax { path: path.into(), cause: cause.into() })?;
        scenario.recordings = scenario.recordings.map(|catalog| path.with_file_name("").join(catalog));
        Ok(scenario)
    }

    /// The same events, with sound nodes and links.
    pub(super) fn without_faults(&self) -> Self {
        Self { radio: Radio::default(), faults: Vec::new(), ..self.clone() }
    }

    /// Checks what must be right before the world is made.
    pub(super) fn check_world(&self) -> Result<(), Error> {
        if self.world == WorldKind::Microphones && self.size.is_some() {
            return Err(ScenarioError::SizeOfField.into());
        }
        if self.world != WorldKind::Microphones && self.recordings.is_some() {
            return Err(ScenarioError::RecordingsWithoutField.into());
        }
        if let Some([width, height]) = self.size.map(|size| size.map(|side| side as f64)) {
            let [least, most] = if self.world == WorldKind::Plate { PLATES } else { STATIONS };
            ConfigError::check("the shorter side of size", width.min(height), least, most)?;
            ConfigError::check("the number of nodes", width * height, 1.0, most)?;
        }
        Ok(())
    }

    /// Checks the rest, for a world of `nodes`.
    pub(super) fn check(&self, nodes: usize) -> Result<(), Error> {
        let check = ConfigError::check;
        check("examples", self.examples as f64, 1.0, 1000.0)?;
        check("events", self.events as f64, 1.0, 100_000.0)?;
        check("quiet", self.quiet, 0.0, 1.0)?;
        self.mesh.check(nodes).and(self.radio.check()).and(self.energy.check())?;
        // Any slower, and a flood would come round again after the nodes had forgotten it.
        if self.radio.delay[1] > SLOWEST_LINK * self.mesh.hop {
            return Err(ScenarioError::SlowRadio(SLOWEST_LINK).into());
        }
        for fault in &self.faults {
            check("a fault's share", fault.share, 0.0, 1.0)?;
            check("a fault's event", fault.event.unwrap_or(1) as f64, 1.0, self.events as f64)?;
            check("a fault's after", fault.after as f64, 0.0, 3_600_000.0)?;
            for &node in &fault.nodes {
                check("a fault's node", node.into(), 0.0, nodes as f64 - 1.0)?;
            }
            let aimed = !fault.nodes.is_empty() || fault.share > 0.0 || fault.heads.is_some();
            let sensor = matches!(fault.kind, FaultKind::Deaf | FaultKind::Stuck | FaultKind::Noisy);
            let problem = match fault.heads {
                Some(Tier::Node | Tier::Interface) => ScenarioError::HeadlessTier,
                _ if !aimed && fault.kind != FaultKind::Heal => ScenarioError::FaultWithoutNodes,
                _ if fault.after > 0 && fault.event.is_none() => ScenarioError::DelayWithoutEvent,
                _ if fault.after > 0 && sensor => ScenarioError::DelayedSensorFault,
                _ => continue,
            };
            return Err(problem.into());
        }
        Ok(())
    }
}
