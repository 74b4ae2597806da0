//! Why an experiment stopped.

use sensemble_learn::overmind::OvermindError;

/// Why an experiment stopped. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Job(sensemble::Error),
    #[error(transparent)]
    Overmind(OvermindError),
    #[error(
        "the experiment needs {needed} readings of '{target}' and two other channels, and there are {rows} and \
         {inputs}. Give a larger table, or none to use simulated data"
    )]
    SmallTable { target: String, needed: usize, rows: usize, inputs: usize },
}

impl<E: Into<sensemble::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Job(error.into())
    }
}
