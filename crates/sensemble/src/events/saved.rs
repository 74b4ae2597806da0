//! Checks a network as it is loaded. Its nodes' examples are stable, and what they fitted to them is sealed.

use std::collections::BTreeMap;

use sensemble_learn::saved::{Unsound, require};
use sensemble_mesh::Label;
use serde::Deserialize;

use super::{Design, Layout, Member, Network};

#[derive(Deserialize)]
pub struct Unchecked {
    design: Design,
    layout: Layout,
    members: Vec<Member>,
    labels: Vec<String>,
    usual: f64,
    longest: f64,
    known: BTreeMap<u64, Label>,
}

impl TryFrom<Unchecked> for Network {
    type Error = Unsound;

    fn try_from(
        Unchecked { design, layout, members, labels, usual, longest, known }: Unchecked,
    ) -> Result<Self, Unsound> {
        let are_named = known.values().all(|&label| (label as usize) < labels.len());
        require(
            are_named && (known.is_empty() || !members.is_empty()),
            "a recording has no label or no node",
        )?;
        require(
            members.iter().all(|member| member.is_sound(design, labels.len())),
            "a node is not of its network",
        )?;
        require(
            (0.0..=longest).contains(&usual) && longest.is_finite(),
            "its events last an impossible time",
        )?;
        require(layout.places.values().flatten().all(|at| at.is_finite()), "a node has an impossible place")?;
        Ok(Self { design, layout, members, labels, usual, longest, known })
    }
}
