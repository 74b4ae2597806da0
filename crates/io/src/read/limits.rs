//! Sizes far above real use, beyond which reading refuses rather than exhaust the machine.

use super::error::{ReadError, Result};

/// One limit, with the words to refuse in.
pub(super) struct Limit {
    pub most: usize,
    what: &'static str,
    fix: &'static str,
}

impl Limit {
    pub fn check(&self, found: usize) -> Result<()> {
        if found <= self.most {
            return Ok(());
        }
        Err(ReadError::new(format!("more than {} {}, which is the limit", self.most, self.what), self.fix))
    }
}

pub(super) const LINE_BYTES: Limit =
    Limit { most: 16 << 20, what: "bytes in one line", fix: "check that this is a table with line ends" };

pub(super) const COLUMNS: Limit =
    Limit { most: 100_000, what: "columns", fix: "put time down the rows and sensors across the columns" };

pub(super) const CHANNELS: Limit = Limit {
    most: 100_000,
    what: "distinct channels",
    fix: "read fewer sensors at once, or name the column that tells them apart with --station-column",
};

pub(super) const CLASSES: Limit =
    Limit { most: 10_000, what: "classes in one column", fix: "name a column of labels, not of free text" };

pub(super) const EXPANSION: Limit = Limit {
    most: 300,
    what: "unpacked bytes for each packed one",
    fix: "unpack the file first if it is sound",
};

/// Up to this many unpacked bytes, [`EXPANSION`] does not apply.
pub(super) const FREE_EXPANSION: usize = 128 << 20;

pub(super) const ARCHIVED: Limit =
    Limit { most: 100_000, what: "files in one archive", fix: "unpack it first" };

pub(super) const HEADERS: Limit =
    Limit { most: 100, what: "different headers in one file", fix: "export fewer tables at once" };

pub(super) const WORKBOOK_BYTES: Limit =
    Limit { most: 2 << 30, what: "unpacked bytes in a workbook", fix: "save the sheet as CSV" };

pub(super) const STEPS: Limit =
    Limit { most: 200_000_000, what: "steps in the time grid", fix: "choose a longer --step" };

pub(super) const VALUES: Limit = Limit {
    most: 1_000_000_000,
    what: "values in memory",
    fix: "choose a longer --step, read fewer files at once, or stream one time-sorted file with --causal",
};

pub(super) const EMPTINESS: Limit = Limit {
    most: 30,
    what: "cells in the table for each reading",
    fix: "choose a longer --step, or read together only sensors that ran at the same time",
};

/// Up to this many cells, [`EMPTINESS`] does not apply.
pub(super) const FREE_CELLS: usize = 1 << 25;

pub(super) const DECLARATIONS: Limit = Limit {
    most: 20_000,
    what: "rows in a table of channels",
    fix: "let a glob such as *.temp stand for many",
};

pub(super) const WAVE_BYTES: Limit =
    Limit { most: 1 << 30, what: "bytes in one recording", fix: "split it, for instance by day" };

pub(super) const XML_BYTES: Limit = Limit {
    most: 256 << 20,
    what: "bytes of StationXML",
    fix: "request it with level=station, without responses",
};

pub(super) const LISTED: Limit =
    Limit { most: 1_000_000, what: "rows in a list", fix: "split it into several" };
