//! Names for groups, from their members' names.

use std::collections::HashMap;

use super::{GroupSummary, MemberSummary};

/// Names each group by the words that its members share or, if that tells it from no other, by its first member.
pub(super) fn named(groups: Vec<Vec<MemberSummary>>) -> Vec<GroupSummary> {
    let shared =
        |members: &Vec<MemberSummary>| shared_words(&Vec::from_iter(members.iter().map(|m| &*m.channel)));
    let names: Vec<_> = groups.iter().map(shared).collect();
    let mut uses = HashMap::new();
    names.iter().flatten().for_each(|name| *uses.entry(name).or_insert(0) += 1);
    let group = |(members, name): (Vec<MemberSummary>, &Option<String>)| {
        let name = name.as_ref().filter(|name| uses[name] == 1).unwrap_or(&members[0].channel);
        GroupSummary { name: name.clone(), members }
    };
    groups.into_iter().zip(&names).map(group).collect()
}

/// The words of the first name that most of the names have. Those of a source count only if there are no others.
fn shared_words(names: &[&str]) -> Option<String> {
    let shared = |names: Vec<Vec<&str>>| {
        let is_shared =
            |word: &&str| 2 * names.iter().filter(|name| name.contains(word)).count() > names.len();
        let shared = names[0].iter().copied().filter(is_shared).collect::<Vec<_>>().join(" ");
        shared.contains(char::is_alphabetic).then_some(shared)
    };
    shared(names.iter().map(|name| words(without_source(name))).collect())
        .or_else(|| shared(names.iter().map(|name| words(name)).collect()))
}

fn without_source(name: &str) -> &str {
    name.split_once('.')
        .map(|pair| pair.1)
        .filter(|rest| rest.starts_with(char::is_alphabetic))
        .unwrap_or(name)
}

/// A name's words, up to any bracket, which usually holds a unit. "PM2.5" is one word.
fn words(name: &str) -> Vec<&str> {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    let is_digit = |at: usize| name.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let breaks = name.match_indices([' ', '_', '-', '/', ',', '.']);
    let breaks =
        breaks.filter(|&(at, mark)| !(mark == "." && is_digit(at.wrapping_sub(1)) && is_digit(at + 1)));
    let mut start = 0;
    let word = |end: usize| &name[std::mem::replace(&mut start, end + 1)..end];
    breaks.map(|(at, _)| at).chain([name.len()]).map(word).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::shared_words;

    #[test]
    fn a_group_is_named_by_what_its_members_share() {
        assert_eq!(shared_words(&["north.PM2.5", "south.PM2.5"]).unwrap(), "PM2.5");
        assert_eq!(shared_words(&["a.air_temp (°C)", "b.air_temp (°C)", "display"]).unwrap(), "air temp");
        assert_eq!(shared_words(&["sensor.hall_heat", "sensor.loft_heat"]).unwrap(), "heat");
        assert_eq!(shared_words(&["roof.t1", "roof.t2"]).unwrap(), "roof");
        assert_eq!(shared_words(&["1_a", "1_b"]), None);
    }
}
