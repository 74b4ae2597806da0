//! Why a scenario cannot be played.

use std::path::PathBuf;

use sensemble_mesh::Millis;

/// Why a scenario cannot be played. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ScenarioError {
    #[error("{path}: {cause}. Name a TOML file in UTF-8, or an example: {}", examples.join(", "))]
    Unreadable { path: PathBuf, cause: std::io::Error, examples: Vec<&'static str> },
    #[error("{path}: {cause}")]
    Syntax { path: PathBuf, cause: Box<toml::de::Error> },
    #[error("the field always has 18 microphones. Leave out `size`")]
    SizeOfField,
    #[error("`recordings` are for `world = \"microphones\"`")]
    RecordingsWithoutField,
    #[error(
        "radio.delay is over {0} times mesh.hop, which sets every timeout. Raise mesh.hop towards the longest delay"
    )]
    SlowRadio(Millis),
    #[error("a fault's `heads` must be \"cluster\" or \"region\"")]
    HeadlessTier,
    #[error("a fault needs `nodes`, `share` or `heads`")]
    FaultWithoutNodes,
    #[error("a fault with `after` needs an `event`")]
    DelayWithoutEvent,
    #[error("a sensor fails for whole events. Leave out `after`")]
    DelayedSensorFault,
    #[error("{catalog}: the event `{event}` has no label. Give every recording one")]
    Unlabelled { catalog: PathBuf, event: String },
    #[error("{catalog}: the event `{event}` is shorter than one frame of 512 samples. Leave it out")]
    ShortRecording { catalog: PathBuf, event: String },
    #[error(
        "{catalog}: the event `{event}` has another sampling rate than the first. Resample all to one rate"
    )]
    MixedRates { catalog: PathBuf, event: String },
    #[error("{catalog}: `{label}` has one recording. Give two, to teach and to test")]
    SingleRecording { catalog: PathBuf, label: String },
}
