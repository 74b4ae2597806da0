//! Finds the channels that the user names.

use wildmatch::WildMatch;

use crate::PipelineError;

const SUGGESTIONS: usize = 6;

/// Names and globs, in which only `*` and `?` are special: `CO(GT)` and `T [°C]` are plain names.
#[derive(Clone)]
pub struct Globs(Vec<WildMatch>);

impl Globs {
    /// The patterns of these comma-separated lists.
    pub fn new(lists: &[String]) -> Self {
        Self(patterns(lists).map(WildMatch::new).collect())
    }

    /// Whether any of them matches the whole of `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }
}

/// Every pattern that comma-separated lists may mean. A name can itself hold commas, so each run of
/// neighbouring parts counts too.
pub fn patterns(lists: &[String]) -> impl Iterator<Item = &str> {
    lists.iter().flat_map(|list| runs(list)).map(|(_, pattern)| pattern)
}

/// Each run of up to four parts of a list, with the positions of its parts.
fn runs(list: &str) -> Vec<(std::ops::Range<usize>, &str)> {
    let commas: Vec<_> = list.match_indices(',').map(|(at, _)| at).chain([list.len()]).collect();
    let start = |part: usize| part.checked_sub(1).map_or(0, |before| commas[before] + 1);
    let parts = (0..commas.len())
        .flat_map(|first| (first..commas.len().min(first + 4)).map(move |last| (first, last)));
    parts.map(|(first, last)| (first..last + 1, list[start(first)..commas[last]].trim())).collect()
}

/// Refuses a list with a part that matches none of `names`, which is most likely a typing error.
pub fn require_matches(option: &'static str, lists: &[String], names: &[&str]) -> Result<(), PipelineError> {
    for list in lists {
        let mut matching = runs(list);
        matching.retain(|(_, pattern)| {
            let glob = WildMatch::new(pattern);
            names.iter().any(|name| glob.matches(name))
        });
        let unmatched = |&(at, part): &(usize, &str)| {
            !part.is_empty() && !matching.iter().any(|(run, _)| run.contains(&at))
        };
        if let Some((_, part)) = list.split(',').map(str::trim).enumerate().find(unmatched) {
            return Err(unknown(option, part, names));
        }
    }
    Ok(())
}

/// The one of `names` that is `name`, with or without a source, or else has it as whole words in any case.
pub fn one_of<'a>(
    option: &'static str,
    name: &str,
    names: &[&'a str],
) -> Result<Option<&'a str>, PipelineError> {
    let (column, words) = (format!(".{name}"), name.to_lowercase());
    let has_words = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        candidate.match_indices(&words).any(|(at, _)| {
            !candidate[..at].ends_with(char::is_alphanumeric)
                && !candidate[at + words.len()..].starts_with(char::is_alphanumeric)
        })
    };
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|other| other == name, &|other| other.ends_with(&column), &has_words];
    let fitting =
        |test: &dyn Fn(&str) -> bool| Vec::from_iter(names.iter().copied().filter(|name| test(name)));
    match tests.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => Err(PipelineError::Ambiguous {
            option,
            name: name.into(),
            fitting: several.iter().map(|&name| name.into()).collect(),
        }),
    }
}

/// The refusal for a name that is no channel's, with the names most like it.
pub fn unknown(option: &'static str, name: &str, names: &[&str]) -> PipelineError {
    let wanted = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        f64::from(u8::from(candidate.contains(&wanted))) + strsim::jaro_winkler(&wanted, &candidate)
    };
    let mut ranked: Vec<_> = names.iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let closest = ranked.iter().take(SUGGESTIONS).map(|(_, name)| name.to_string()).collect();
    PipelineError::Unknown { option, name: name.into(), closest }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 5] = ["PT08.S1(CO)", "T", "T [°C]", "Temp, °F", "RH"];

    #[test]
    fn brackets_and_commas_in_names_are_plain_text() {
        let lists = ["PT08*, T [°C],Temp, °F".to_owned()];
        require_matches("--inputs", &lists, &NAMES).unwrap();
        let globs = Globs::new(&lists);
        assert_eq!(NAMES.map(|name| globs.matches(name)), [true, false, true, true, false]);
    }

    #[test]
    fn one_channel_is_found_by_whole_words() {
        let names = ["lab.Viscosity (cP)", "a.CO", "a.CO2", "a.flow", "b.flow", "flow in", "T", "a.T"];
        let find = |name| one_of("--target", name, &names).map_err(|error| error.to_string());
        assert_eq!(
            ["viscosity", "co", "T", "visc"].map(|name| find(name).unwrap()),
            [Some(names[0]), Some("a.CO"), Some("T"), None]
        );
        assert!(find("flow").unwrap_err().ends_with("Name one of 'a.flow', 'b.flow'"));
    }

    #[test]
    fn a_typing_error_is_refused_with_the_likely_name_first() {
        let refusal = require_matches("--inputs", &["T,rh".to_owned()], &NAMES).unwrap_err().to_string();
        assert!(refusal.starts_with("--inputs 'rh' matches no channel. The closest are 'RH', "), "{refusal}");
    }
}
