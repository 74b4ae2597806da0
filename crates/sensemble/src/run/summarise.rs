//! Gathers a [`Summary`] from the pipeline, the table and the record of the pass.

use sensemble_engine::{
    Engine,
    network::{self, Group, Member},
    targets::{Score, Target},
};
use sensemble_io::read::Table;
use sensemble_pipeline::{
    Pipeline,
    notes::{Action, Note},
};
use sensemble_report::plural;

use super::{
    ChannelSummary, ClassErrors, Errors, FusedSummary, GroupSummary, Learning, MemberSummary, NoteSummary,
    Record, SelfTest, Summary, TargetSummary, group_names::named,
};

pub(super) fn summarise(pipeline: &Pipeline, table: &Table, record: &Record, causal: bool) -> Summary {
    let engine = pipeline.engine();
    let name = |channel: usize| engine.channels()[channel].name.clone();
    let channel = |(at, channel): (usize, &sensemble_engine::Channel)| ChannelSummary {
        name: channel.name.clone(),
        source: Some(channel.source.clone()).filter(|source| !source.is_empty()),
        unit: channel.unit.clone(),
        kind: channel.kind.name(),
        quantity: channel.quantity,
        place: channel.place,
        classes: channel.classes().map(Vec::from),
        tally: record.tallies[at],
        self_test: None,
        between_samples: record.spacings[at].between_samples(record.steps - record.tallies[at].missing),
    };
    let mut channels: Vec<_> = engine.channels().iter().enumerate().map(channel).collect();
    for &network::SelfTest { channel, hidden, error, interpolation_error, coverage } in &record.self_tests {
        channels[channel].self_test = Some(SelfTest { hidden, error, interpolation_error, coverage });
    }
    let fused = record.fused.iter().map(|(&first, weights)| FusedSummary {
        column: name(first),
        weights: weights.iter().map(|&(member, weight)| (name(member), weight)).collect(),
    });
    let target = |(at, target): (usize, &Target)| {
        let explained = record.explained.iter().chain([&record.explained_last]);
        let mut explanations: Vec<_> = explained.filter_map(|targets| targets.get(at)?.clone()).collect();
        explanations.dedup_by(|a, b| a.time == b.time);
        let specialists = record.regimes.get(at).cloned().flatten();
        TargetSummary { explanations, specialists, ..record_of(engine, target) }
    };
    let (memory, seed) = (Some(pipeline.learning().memory()), pipeline.learning().seed.or(Some(0)));
    Summary {
        version: env!("CARGO_PKG_VERSION"),
        options: Learning { memory, seed, ..pipeline.learning().clone() },
        causal,
        cleaning: pipeline.review().cleaning,
        reviews: pipeline.notes().iter().map(|note| note_summary(note, pipeline, table)).collect(),
        start: record.span.map(|(first, _)| table.notation.text(first)),
        end: record.span.map(|(_, last)| table.notation.text(last)),
        steps: record.steps,
        skipped: record.skipped,
        revised: record.revised,
        channels,
        groups: groups(engine),
        fused: fused.collect(),
        faults: record.faults.counts.clone(),
        upsets: record.upsets.count,
        targets: engine.targets().iter().enumerate().map(target).collect(),
        reading: table.account.clone(),
        notes: table
            .account
            .brief()
            .into_iter()
            .chain(overlap_note(pipeline, table, record))
            .chain(state_notes(table, record))
            .collect(),
        clock_offsets: Vec::new(),
        files: Vec::new(),
    }
}

/// A target's errors so far, with nothing explained.
pub fn record_of(engine: &Engine, target: &Target) -> TargetSummary {
    TargetSummary {
        target: engine.channels()[target.channel()].name.clone(),
        errors: target.score().map(errors),
        class_errors: target.class_score().map(|score| {
            let names = engine.channels()[target.channel()].classes().into_iter().flatten();
            ClassErrors {
                classes: names.take(score.confusion.len()).cloned().collect(),
                beats_naive: score.beats_naive(),
                score,
            }
        }),
        explanations: Vec::new(),
        specialists: None,
    }
}

/// The engine's groups as they stand, by name. This compares channels afresh.
pub fn groups(engine: &Engine) -> Vec<GroupSummary> {
    let name = |channel: usize| engine.channels()[channel].name.clone();
    named(engine.network().groups().iter().map(|group| members(group, name)).collect())
}

fn members(group: &Group, name: impl Fn(usize) -> String) -> Vec<MemberSummary> {
    let member = |member: &Member| MemberSummary {
        channel: name(member.channel),
        gain: member.gain,
        offset: member.offset,
        correlation: member.correlation,
        noise: member.noise,
        copy_of: member.copy_of.map(&name),
        conversion: member.conversion,
        curve: member.curve,
    };
    group.members.iter().map(member).collect()
}

fn errors(score: Score) -> Errors {
    Errors { score, beats_naive: score.beats_naive() }
}

fn note_summary(note: &Note, pipeline: &Pipeline, table: &Table) -> NoteSummary {
    let (start, end) = note.span(pipeline.clock(), pipeline.calendar());
    let (action, value) = match note.action {
        Action::Keep => ("keep", None),
        Action::Remove => ("remove", None),
        Action::Calibrated(error) => ("calibrated", Some(error)),
    };
    NoteSummary {
        channel: note.channel.clone(),
        start: note.start.map(|_| table.notation.text(start)),
        end: note.end.map(|_| table.notation.text(end)),
        action,
        value,
        comment: note.comment.clone(),
    }
}

fn state_notes(table: &Table, record: &Record) -> impl Iterator<Item = String> {
    let (first, last) = record.span.unwrap_or_default();
    let revised = (record.revised > 0).then(|| {
        format!(
            "The input or the notes add or correct readings in {} that the state had passed, from {}. They are checked and \
             in the results, where their cells replace the earlier ones, but the model does not go back to learn them",
            plural(record.revised, "step"),
            table.notation.text(first)
        )
    });
    let strays = (record.strays > 0).then(|| {
        format!(
            "The state does not keep the last {}, up to {}, long after all the others. Check the date there",
            plural(record.strays, "step"),
            table.notation.text(last)
        )
    });
    revised.into_iter().chain(strays)
}

fn overlap_note(pipeline: &Pipeline, table: &Table, record: &Record) -> Option<String> {
    let last = table.notation.text(pipeline.last_time()?);
    let late = match record.late_labels {
        0 => String::new(),
        labels => format!(", apart from {} that it has now taken", plural(labels, "late label")),
    };
    match (record.skipped, record.steps) {
        (0, _) => None,
        (_, 0) => Some(format!(
            "Nothing new: the state had already learned up to {last}{late}. No results were written. \
             To analyse this period again, leave out --state"
        )),
        (skipped, _) => {
            Some(format!("Skipped {} that the state had already learned{late}", plural(skipped, "step")))
        }
    }
}
