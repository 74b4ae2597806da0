//! A new pipeline for a table.

use sensemble_io::read::{ChannelData, Table};
use sensemble_learn::Task;
use sensemble_pipeline::{
    Learning, Pipeline, PipelineError,
    select::{one_of, require_matches, unknown},
};

/// Finds the channels that the options name, and the task that the targets call for.
pub(super) fn start(learning: &Learning, table: &Table) -> Result<Pipeline, PipelineError> {
    let names: Vec<_> = table.channels.iter().map(|channel| channel.name.as_str()).collect();
    // Only a full name has had the reader take a column of numbers for classes.
    let can_be_target = |channel: &&ChannelData| {
        learning.task != Some(Task::Classification)
            || channel.classes().is_some()
            || learning.targets.contains(&channel.name)
    };
    let candidates =
        Vec::from_iter(table.channels.iter().filter(can_be_target).map(|channel| &*channel.name));
    let in_full = |name: &String| {
        one_of("--target", name, &candidates)?
            .map(String::from)
            .ok_or_else(|| unknown("--target", name, &names))
    };
    let targets: Vec<String> = learning.targets.iter().map(in_full).collect::<Result<_, _>>()?;
    require_matches("--inputs", &learning.inputs, &names)?;
    require_matches("--ignore", &learning.ignore, &names)?;
    let holds_text = |channel: &ChannelData| targets.contains(&channel.name) && channel.classes().is_some();
    let task = learning.task.or(table.channels.iter().any(holds_text).then_some(Task::Classification));
    Pipeline::new(Learning { task, targets, ..learning.clone() }, table.decisions.clone())
}
