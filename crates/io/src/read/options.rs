//! What the caller can say about the files.

use std::{path::PathBuf, sync::Arc};

use sensemble_core::Channel;
use sensemble_pipeline::{
    decisions::{DateOrder, Decisions, Shift},
    sheet::Declaration,
};

use crate::{Frame, Stop};

/// How to read. The default asks nothing of the user.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The zone of stamps that name none: `Europe/Paris`, `UTC` or `-05:00`.
    pub time_zone: Option<String>,
    /// The order of day, month and year, where the files cannot settle it.
    pub date_order: Option<DateOrder>,
    /// More words and numbers that mean "no reading".
    pub missing: Vec<String>,
    /// Take numbers such as -9999 as readings, however far they lie from the rest.
    pub keep_sentinels: bool,
    /// Whether `1,234` is a little over one, where the files cannot settle it.
    pub decimal_comma: Option<bool>,
    /// The column that holds the time, or `none` to number the rows.
    pub time_column: Option<String>,
    /// Columns that say which station or sensor a row belongs to.
    pub station_columns: Vec<String>,
    /// The sheet of a workbook. By default it is the one with the most numbers.
    pub sheet: Option<String>,
    /// Rows were written only on change, so a value holds until the next one.
    pub on_change: bool,
    /// Microseconds between the table's rows. By default it is inferred.
    pub step: Option<i64>,
    /// The share of its readings that a step needs to have an average, which is then of all of them, as the
    /// evaluation of a sensor calls for. By default gross errors are left out, and an incomplete step is marked.
    pub completeness: Option<f64>,
    /// Names or globs that the user gave. They are never set aside as non-sensors,
    /// and a text column named in full becomes a channel of classes.
    pub keep: Vec<String>,
    /// Names of columns whose values are classes, even if they look like numbers. Put them in `keep` too.
    pub classes: Vec<String>,
    /// A table of what the user declares of channels.
    pub channels: Option<PathBuf>,
    /// Corrections to the clocks of sources.
    pub shifts: Vec<Shift>,
    /// Tables in memory, which are read as further files would be.
    pub frames: Vec<Arc<Frame>>,
    /// What they say of their channels' limits and places.
    pub described: Vec<Declaration>,
    /// What an earlier reading settled, so that a later export is read the same way.
    pub earlier: Option<Decisions>,
    /// The channels that it gave. Their namesakes keep their kinds and units.
    pub known: Vec<Channel>,
    /// The files continue none of its sources, even if they have the same columns.
    pub is_another_source: bool,
    /// Ends the reading, and the job that it is for, once another thread requests it.
    pub stop: Stop,
}

impl ReadOptions {
    /// Notes those that a later reading must keep to.
    pub(super) fn remember_in(&self, decisions: &mut Decisions) {
        decisions.time_zone.clone_from(&self.time_zone);
        decisions.missing.clone_from(&self.missing);
        decisions.time_column.clone_from(&self.time_column);
        decisions.sheet.clone_from(&self.sheet);
        (decisions.keep_sentinels, decisions.on_change) = (self.keep_sentinels, self.on_change);
    }

    /// These options, and those of the earlier reading that they do not replace.
    pub(super) fn with_earlier(&self) -> Self {
        let Some(earlier) = &self.earlier else { return self.clone() };
        Self {
            time_zone: self.time_zone.clone().or(earlier.time_zone.clone()),
            missing: super::account::distinct(earlier.missing.iter().chain(&self.missing).cloned()),
            time_column: self.time_column.clone().or(earlier.time_column.clone()),
            sheet: self.sheet.clone().or(earlier.sheet.clone()),
            keep_sentinels: self.keep_sentinels || earlier.keep_sentinels,
            on_change: self.on_change || earlier.on_change,
            ..self.clone()
        }
    }
}
