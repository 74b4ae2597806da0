//! Why a table does not suit the options or the state.

use sensemble_learn::MOST_CLASSES;

/// A run's own refusals.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RunError {
    #[error(
        "the state was learned with {saved}, but this input has {now}. Read it as before, or name a new file with --state"
    )]
    OtherClock { saved: String, now: String },
    #[error(
        "the input has none of the state's channels, such as '{saved}', but others, such as '{now}'. Check the files, or name a new file with --state"
    )]
    OtherChannels { saved: String, now: String },
    #[error(
        "the target '{target}' now comes in another unit, as '{now}'. Convert it, or name a new file with --state"
    )]
    TargetUnit { target: String, now: String },
    #[error(
        "a note on '{channel}' has another kind of time than the input. Write it as in the results, such as {example}"
    )]
    NoteTimes { channel: String, example: String },
    #[error("--ignore leaves no channel. Ignore fewer")]
    AllIgnored,
    #[error(
        "'{0}' has {1} different values, and a target may have {MOST_CLASSES} classes. If it is a quantity, use --task regression"
    )]
    TooManyClasses(String, usize),
    #[error("'{0}' holds text, which regression cannot predict. Use --task classification")]
    TextTarget(String),
    #[error(
        "'{0}' holds text, but the state knows it as numbers. Check the files, or name a new file with --state"
    )]
    TextForNumbers(String),
    #[error(
        "'{0}' holds numbers, and another target holds text. Predict them in separate runs, or add --task classification"
    )]
    NumbersForText(String),
    #[error("--explain needs a prediction to explain. Add --target")]
    NothingToExplain,
    #[error("--explain '{text}' is no time. Write it as in the results, such as {example}")]
    ExplainNoTime { text: String, example: String },
    #[error("--explain {text} is {place}, {step}. Give a time at which the model predicts")]
    ExplainOutside { text: String, place: &'static str, step: String },
}
