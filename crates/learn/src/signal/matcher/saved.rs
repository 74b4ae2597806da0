//! A matcher as it is saved: its examples are stable, and a fit of another revision is made again from them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};

use super::{Example, Fit, Matcher};
use crate::saved::{MATCHER, Sealed, Unsound, require};
use crate::signal::views::View;

/// Tables are made with a place for each label.
const MOST_LABELS: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct SavedMatcher<'a> {
    examples: Cow<'a, [Example]>,
    weights: Sealed,
}

impl Serialize for Matcher {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedMatcher { examples: Cow::Borrowed(&self.examples), weights: Sealed::new(MATCHER, &self.fit) }
            .serialize(serializer)
    }
}

impl TryFrom<SavedMatcher<'_>> for Matcher {
    type Error = Unsound;

    fn try_from(SavedMatcher { examples, weights }: SavedMatcher) -> Result<Self, Unsound> {
        let is_sound = |example: &Example| example.observation.own.is_sound() && example.class < MOST_LABELS;
        require(examples.iter().all(is_sound), "an example of an event is not whole")?;
        let mut matcher = Self { examples: examples.into_owned(), fit: None };
        match weights.open::<Option<Fit>>(MATCHER)? {
            None => matcher.refit(),
            Some(None) => {}
            Some(Some(fit)) => {
                require(fit.examples() <= matcher.examples.len(), "its matcher is of other examples")?;
                // It is tried on an event that is equally far from all.
                fit.classify(&vec![[1.0; View::ALL.len()]; matcher.examples.len()], &matcher.examples, 0);
                matcher.fit = Some(fit);
            }
        }
        Ok(matcher)
    }
}
