//! Seals format 1's learners. They had no stable part, so their options are worked out from their weights.

use ciborium::Value;
use sensemble_learn::REGISTRY;
use sensemble_learn::saved::{Revision, Sealed};

use super::names::{LEARNERS, each_map, rename};
use super::{Fields, Result, map};

/// What the release set aside of a committee's memory, and of a controller's for each choice, before sharing it out.
const COMMITTEE_RESERVE: u64 = 1_000_000;
const CHOICE_RESERVE: u64 = 200_000;

fn seal(learner: &'static str, mut weights: Value) -> Result {
    rename(&mut weights, LEARNERS);
    Ok(Value::serialized(&Sealed::new(Revision { learner, number: 1 }, &weights))?)
}

fn no_rows() -> Value {
    map([("columns", 0.into()), ("cells", Value::Bytes(Vec::new()))])
}

/// A committee of either task.
pub fn model(mut model: Value) -> Result {
    let (name, weights) = model.variant()?;
    committee(
        std::mem::replace(weights, Value::Null),
        if name == "Numbers" { "regression" } else { "classification" },
    )
}

pub fn committee(mut weights: Value, task: &str) -> Result {
    let is_numbers = task == "regression";
    let share: u64 =
        if is_numbers { weights.field("lasting")? } else { &mut weights }.field("held")?.read("room")?;
    let has_last_label =
        if is_numbers { !weights.field("rhythm")?.is_null() } else { weights.read("hears_labels")? };
    let (names, shares) = members(&mut weights, is_numbers);
    let learners = REGISTRY.iter().filter(|entry| match entry.name {
        "last-label" => has_last_label,
        _ => entry.members().any(|member| names.iter().any(|name| name == member)),
    });
    let options = map([
        ("learners", Value::Array(learners.map(|entry| entry.name.into()).collect())),
        ("memory", budget(COMMITTEE_RESERVE, share, shares + 1).into()),
        ("seed", 0.into()),
    ]);
    Ok(map([
        ("task", task.into()),
        ("options", options),
        (
            "rows",
            map([("steps", weights.field("step")?.clone()), ("recent", no_rows()), ("earlier", no_rows())]),
        ),
        ("weights", seal(if is_numbers { "regressor" } else { "classifier" }, weights)?),
        ("reissued", Value::Array(Vec::new())),
    ]))
}

/// The memory that gave so many `shares` of this size. The least that was allowed was twice the `reserve`.
fn budget(reserve: u64, share: u64, shares: u64) -> u64 {
    reserve.saturating_add(share.saturating_mul(shares).max(reserve))
}

/// The names of the members within `weights`, and how many shares of the memory they have together.
fn members(weights: &mut Value, is_numbers: bool) -> (Vec<String>, u64) {
    let (mut names, mut shares) = (Vec::new(), 0);
    each_map(weights, &mut |entries| {
        let [(_, Value::Text(name)), (key, member), ..] = &mut entries[..] else { return };
        if key.as_text() == Some("member") {
            names.push(name.clone());
            shares += shares_of(member, is_numbers).unwrap_or(0);
        }
    });
    (names, shares)
}

fn shares_of(member: &mut Value, is_numbers: bool) -> Result<u64> {
    let (kind, agent) = if is_numbers { member } else { member.field("agent")? }.variant()?;
    Ok(match kind {
        "Neighbours" if !agent.read::<bool>("held")? => 1,
        _ if !is_numbers => 4,
        "Contexts" => 2 * agent.items("populations")?.len() as u64,
        "Specialists" => 2,
        "Boxes" | "Neural" => 1,
        _ => 0,
    })
}

pub fn ticket(mut ticket: Value) -> Result {
    let (name, record) = ticket.variant()?;
    let learner = if name == "Number" { "regressor" } else { "classifier" };
    Ok(map([("step", record.field("step")?.clone()), ("weights", seal(learner, record.clone())?)]))
}

pub fn controller(mut weights: Value) -> Result {
    let mut memory = 0u64;
    for adviser in weights.items("advisers")? {
        // The network had a single share.
        let neural = adviser
            .items("seats")?
            .iter_mut()
            .find_map(|seat| seat.field("member").ok()?.field("Neural").ok());
        let share = neural.map_or(Ok(0), |neural| neural.read("bytes"))?;
        memory = memory.saturating_add(budget(CHOICE_RESERVE, share, members(adviser, true).1));
    }
    Ok(map([
        ("actions", weights.field("actions")?.clone()),
        ("options", map([("memory", memory.into()), ("seed", 0.into())])),
        ("trials", no_rows()),
        ("weights", seal("controller", weights)?),
    ]))
}

pub fn control_ticket(record: Value) -> Result {
    Ok(map([("trial", Value::Bytes(Vec::new())), ("weights", seal("controller", record)?)]))
}

/// The nodes of a `network` that recognises events.
pub fn nodes(network: &mut Value) -> Result<()> {
    let design = network.field("design")?.items("Paper").cloned().unwrap_or_default();
    for member in network.items("members")? {
        let (name, model) = member.field("model")?.variant()?;
        let weights = if name == "Views" {
            rename(model.field("examples")?, LEARNERS);
            seal("matcher", model.take("fit")?)?
        } else {
            model.set("learner", design.get(1).cloned().unwrap_or(Value::Null));
            seal(
                "paper node",
                Value::Array(vec![model.take("model")?, model.take("pca")?, model.take("unfitted")?]),
            )?
        };
        model.set("weights", weights);
    }
    Ok(())
}
