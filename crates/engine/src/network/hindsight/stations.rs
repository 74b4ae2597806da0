//! The station test, over the whole record.

use sensemble_core::Quantity;

use super::record::Record;
use crate::network::{
    Flag,
    faults::{Finding, POLICY, agents::station, spans},
};

impl Record<'_> {
    /// The stretches in which none of these channels changed.
    pub(super) fn freezes(&self, members: &[usize]) -> Vec<(usize, Finding)> {
        let mut changed = vec![false; self.columns.first().map_or(0, |column| column.len())];
        for &member in members {
            let mut last = f64::NAN;
            for (changed, &reading) in changed.iter_mut().zip(&self.columns[member][..]) {
                *changed |= (reading - last).abs() > 0.0;
                last = if reading.is_nan() { last } else { reading };
            }
        }
        let mut findings = Vec::new();
        for rows in
            spans(&changed, |changed| !changed).filter(|rows| rows.len() >= POLICY.shortest_flat as usize)
        {
            let line = |&member: &usize| {
                let lines = &self.channels[member].flat_lines;
                let line = lines.get(lines.partition_point(|line| line.0.end <= rows.start))?;
                let readings =
                    self.columns[member][rows.clone()].iter().filter(|v| !v.is_nan()).count() as u32;
                (line.0.start < rows.end).then_some((member, line.1, readings))
            };
            let lines: Vec<_> = members.iter().filter_map(line).collect();
            let evidence = station::freeze(lines.iter().map(|line| (line.1, line.2)));
            if evidence.strength >= POLICY.faintest {
                findings.extend(lines.iter().map(|line| (line.0, Finding::growing(rows.clone(), evidence))));
            }
        }
        findings
    }

    /// The stretches in which so much of a station is flagged that the rest is in doubt.
    pub(super) fn associations(&self, members: &[usize]) -> Vec<(usize, Finding)> {
        let quantity = |member: usize| self.network.identities[member].nature.quantity;
        let thermometers = members.iter().filter(|&&m| quantity(m) == Some(Quantity::Temperature)).count();
        // For each step: the channels that are flagged, and the thermometers that have failed.
        let mut counts = vec![[0usize; 2]; self.columns[members[0]].len()];
        for &member in members {
            for (rows, flag, _) in self.flagged(member) {
                let is_lost = flag == Flag::Failed && quantity(member) == Some(Quantity::Temperature);
                counts[rows]
                    .iter_mut()
                    .for_each(|count| *count = [count[0] + 1, count[1] + usize::from(is_lost)]);
            }
        }
        let mut findings = Vec::new();
        for &member in members.iter().filter(|&&member| self.baseline(member).is_some()) {
            let is_corrected = thermometers > 0 && quantity(member).is_some_and(Quantity::needs_temperature);
            let evidence = |&[flagged, lost]: &[usize; 2]| {
                station::association(flagged, members.len(), is_corrected && lost == thermometers)
            };
            for rows in spans(&counts, |count| count[0] > 0 && evidence(count).strength >= 1.0) {
                findings.push((member, Finding::new(rows.clone(), evidence(&counts[rows.start]))));
            }
        }
        findings
    }
}
