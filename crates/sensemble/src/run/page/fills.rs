//! The fills of each channel, and their self-test.

use sensemble_report::{Cell, Section, Table, Tone};

use crate::run::{ChannelSummary, SelfTest, Summary};

pub(super) fn section(summary: &Summary) -> Section {
    let section = Section::new("Fills").text(
        "In the cleaned table, a missing or failed reading gives way to its estimate. \
         Where no estimate has skill, the cell stays empty. The steps between the samples of a channel that is \
         read more rarely are not counted.",
    );
    let ratio = summary.fill_ratio();
    let section = match ratio {
        Some(ratio) => section.note(
            if ratio < 1.0 { Tone::Good } else { Tone::Warning },
            format!(
                "Self-test: good readings were hidden on purpose and filled in again. Our mean absolute error was \
                 typically {ratio:.2} times that of a straight line across each gap."
            ),
        ),
        None if summary.causal => section.text("There was no self-test: it needs hindsight, which --causal turns off."),
        None => section.text("There was no self-test: too few readings could be hidden and filled in again."),
    };
    let mut channels: Vec<_> = summary.channels.iter().enumerate().collect();
    channels.retain(|(_, channel)| channel.self_test.is_some() || channel.gaps() > 0);
    channels.sort_by_key(|(_, channel)| std::cmp::Reverse(channel.fills()));
    let header =
        ["Channel", "To fill", "Filled", "Hidden", "Our error", "Interpolation's", "Ratio", "In 90% band"];
    let columns = if ratio.is_some() { header.len() } else { UNTESTED_COLUMNS };
    let rows = channels.iter().map(|&(at, channel)| row(at, channel).into_iter().take(columns).collect());
    if channels.is_empty() {
        section
    } else {
        section.table(Table::new(header.into_iter().take(columns)).with(rows))
    }
}

/// The columns of a row that need no self-test.
const UNTESTED_COLUMNS: usize = 3;

fn row(at: usize, channel: &ChannelSummary) -> [Cell; 8] {
    let untested = SelfTest { hidden: 0, error: f64::NAN, interpolation_error: f64::NAN, coverage: f64::NAN };
    let test = channel.self_test.unwrap_or(untested);
    [
        Cell::trace(at),
        channel.gaps().into(),
        channel.fills().into(),
        test.hidden.into(),
        test.error.into(),
        test.interpolation_error.into(),
        ((100.0 * test.error / test.interpolation_error).round() / 100.0).into(),
        Cell::percent(test.coverage),
    ]
}
