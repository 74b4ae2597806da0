//! Groups and their conversions.

use std::collections::HashMap;

use sensemble_report::{Cell, Section, Table, number, percent, plural};

use crate::run::{FusedSummary, GroupSummary, MemberSummary};

/// The section on `groups`, for a page whose traces have these `names`.
pub fn section<'a>(
    groups: &[GroupSummary],
    fused: &[FusedSummary],
    names: impl Iterator<Item = &'a String>,
) -> Section {
    let section = Section::new("Groups");
    if groups.is_empty() {
        return section.text("No two channels were found to measure the same kind of quantity.");
    }
    let positions: HashMap<_, _> = names.zip(0..).collect();
    let weights: HashMap<_, _> = fused.iter().flat_map(|fused| &fused.weights).collect();
    let row = |(at, member): (usize, &MemberSummary)| {
        let copy = member.copy_of.as_ref().map(|original| format!("a copy of {original}"));
        let fused =
            weights.get(&member.channel).map(|&&weight| format!("fused with weight {}", percent(weight)));
        let remarks: Vec<_> =
            member.conversion.map(String::from).into_iter().chain(copy).chain(fused).collect();
        let conversion = if at == 0 { "x".into() } else { equation(&polynomial(member)) };
        vec![
            Cell::trace(positions[&member.channel]),
            conversion.into(),
            remarks.join("; ").into(),
            member.noise.into(),
            member.correlation.into(),
        ]
    };
    let fold = |group: &GroupSummary| {
        let header = ["Channel (x)", "As the first member", "Remarks", "Noise", "Correlation"];
        Section::new(format!("{} · {}", group.name, plural(group.members.len() as u64, "channel")))
            .table(Table::new(header).with(group.members.iter().enumerate().map(row)))
            .overlay(group.members.iter().map(|member| (positions[&member.channel], polynomial(member))))
    };
    section
        .text("Channels that measure the same kind of quantity, each with its conversion to the group's first member, \
             and its own noise in that member's unit.")
        .folds(groups.iter().map(fold))
}

fn polynomial(member: &MemberSummary) -> Vec<f64> {
    member.curve.map_or(vec![member.offset, member.gain], Vec::from)
}

/// A polynomial as people write it, the highest power first.
fn equation(coefficients: &[f64]) -> String {
    let terms = coefficients.iter().zip(["", " x", " x²", " x³"]).rev().filter(|(factor, _)| **factor != 0.0);
    let term = |(factor, power): (&f64, &str)| {
        format!(" {} {}{power}", if *factor < 0.0 { '−' } else { '+' }, number(factor.abs()))
    };
    terms.map(term).collect::<String>().trim_start_matches([' ', '+']).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn equations_read_naturally() {
        assert_eq!(super::equation(&[-17.777_8, 0.555_56]), "0.5556 x − 17.78");
        assert_eq!(super::equation(&[0.0, 2.0, 0.0, -0.5]), "− 0.5 x³ + 2 x");
    }
}
