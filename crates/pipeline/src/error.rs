//! Why a pipeline refuses.

use sensemble_engine::EngineError;

/// Options or readings that a pipeline cannot take. Each message names the cause and the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PipelineError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(
        "`{0}` is no time zone; give --time-zone a name like Europe/Paris, or UTC, or an offset like -05:00"
    )]
    Zone(String),
    #[error("the step is not between a microsecond and ten years; give --step a duration like 10min")]
    Step,
    #[error("{0} shapes predictions, but nothing is to be predicted. Add --target, or leave {0} out")]
    NoTarget(&'static str),
    #[error("--label-delay {0} is longer than any record. Give fewer rows")]
    DelayTooLong(u32),
    #[error("--label-delay {0} is a duration, but the table has no time column. Give a number of rows")]
    DelayWithoutTime(String),
    #[error(
        "{option} is {given}, but the state was learned with {}. \
         Leave {option} out to go on with the state, or name a new file with --state",
        saved.as_ref().map_or(format!("no {option}"), |saved| format!("{option} {saved}"))
    )]
    DiffersFromState { option: &'static str, given: String, saved: Option<String> },
    #[error(
        "'{name}' has been learned as a {learned}, and cannot become a {declared}. Name a new file with --state"
    )]
    Retyped { name: String, learned: &'static str, declared: &'static str },
    #[error("{option} '{name}' fits several channels. Name one of {}", quoted(fitting))]
    Ambiguous { option: &'static str, name: String, fitting: Vec<String> },
    #[error(
        "{option} '{name}' matches no channel. The closest are {}; `sensemble inspect` lists them all",
        quoted(closest)
    )]
    Unknown { option: &'static str, name: String, closest: Vec<String> },
}

/// Names for a message.
pub fn quoted(names: &[impl AsRef<str>]) -> String {
    const MOST_SHOWN: usize = 12;
    some_of(names.iter().map(|name| format!("'{}'", name.as_ref())), MOST_SHOWN)
}

/// A list for a sentence, cut off after `most` items.
pub fn some_of(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
