//! Why events cannot be learned or classified.

use std::path::PathBuf;

/// Why events cannot be learned or classified.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum EventsError {
    #[error("`{given}` is none of {}", choices.join(", "))]
    UnknownChoice { given: String, choices: Vec<String> },
    #[error("a waveform keeps its own sampling. Leave out --step, --shift and --on-change")]
    Resampling,
    #[error("there is no state file {0}. Make it with `events learn`")]
    NoState(PathBuf),
    #[error(
        "the state's nodes use {saved}, not {given}. Leave out --features and --learner, or name a new state"
    )]
    OtherDesign { saved: String, given: String },
    #[error("{catalog}: the event `{event}` has no label. Give each one in a column `label`")]
    Unlabelled { catalog: PathBuf, event: String },
    #[error(
        "a recording that was learned as `{earlier}` is now labelled `{label}`, and the papers' learners \
             cannot unlearn. Correct the label, or start a new state"
    )]
    Relabelled { earlier: String, label: String },
    #[error("no sensor moves in any of these recordings. Give waveforms of four samples or more")]
    NoMovement,
    #[error(
        "the node `{node}` has the rate {rate} and the start {start}. \
             Give samples a second, above zero, and a start in seconds"
    )]
    BadTrace { node: String, rate: f64, start: f64 },
    #[error("the network knows no event yet. Teach it with `events learn` first")]
    Untaught,
    #[error(
        "the event `{event}` has none of the network's nodes: it has such as `{has}`, and they are such as \
             `{knows}`. Name its stations, columns or WAV files as in the examples"
    )]
    OtherNodes { event: String, has: String, knows: String },
}
