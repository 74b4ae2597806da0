//! Brings the clocks of the sensors and of the reference into line.

use sensemble_io::read::{ChannelData, ClockOffset, ReadOptions, Readings, Table, clock_offset};
use serde::Serialize;

use super::choose::Collocation;
use crate::Error;

/// An offset between two clocks, and what was done about it.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The evidence and the correction.
    #[serde(flatten)]
    pub offset: ClockOffset,
    /// Whether the correction was made.
    pub corrected: bool,
}

impl Finding {
    pub(super) fn sentence(&self) -> String {
        match self.corrected {
            true => format!("{}. This was corrected; --keep-clocks leaves it", self.offset.evidence()),
            false => self.offset.to_string(),
        }
    }
}

/// Adds the shifts that are sure to `reading`. A clock that the user has set is left alone.
pub(super) fn align(
    readings: &Readings,
    reading: &mut ReadOptions,
    Collocation { table, reference }: Collocation,
    sensors: &[&ChannelData],
    keep_clocks: bool,
) -> Result<Vec<Finding>, Error> {
    let others =
        sensors.chunk_by(|a, b| a.source == b.source).filter(|same| same[0].source != reference.source);
    let sources: Vec<Vec<&str>> = others.map(|same| same.iter().map(|one| &*one.name).collect()).collect();
    let offsets = |table: &Table, of_reference: bool| -> Vec<ClockOffset> {
        let named = |names: &[&str]| {
            table.channels.iter().filter(|channel| names.contains(&channel.name.as_str())).collect::<Vec<_>>()
        };
        let (reference, sources) = (named(&[&reference.name]), sources.iter().map(|names| named(names)));
        sources
            .filter_map(|own| {
                if of_reference {
                    clock_offset(table, &reference, &own)
                } else {
                    clock_offset(table, &own, &reference)
                }
            })
            .collect()
    };
    let may_correct = !keep_clocks && reading.shifts.is_empty();
    let finding = |offset: ClockOffset| Finding { corrected: offset.sure && may_correct, offset };

    // The reference is the odd one out if most sensors say so, unless only it knows its zone.
    let votes = offsets(table, true);
    let support = |offset: &&ClockOffset| votes.iter().filter(|other| other.shift == offset.shift).count();
    let is_suspect = if reference.zoned {
        sources.len() > 1 && sensors.iter().all(|sensor| sensor.zoned)
    } else {
        sources.len() > 1 || sensors[0].zoned
    };
    let verdict = votes
        .iter()
        .rev()
        .max_by_key(|offset| (support(offset), offset.sure))
        .filter(|offset| is_suspect && support(offset) * 2 > sources.len());
    let mut findings: Vec<Finding> = verdict.cloned().map(finding).into_iter().collect();
    let rest = match findings.first() {
        None => offsets(table, false),
        Some(Finding { offset, corrected: true }) => {
            reading.shifts.push(offset.shift.clone());
            offsets(&readings.clone().into_table(reading)?, false)
        }
        Some(_) => Vec::new(),
    };
    for finding in rest.into_iter().map(finding) {
        reading.shifts.extend(finding.corrected.then(|| finding.offset.shift.clone()));
        findings.push(finding);
    }
    Ok(findings)
}
