//! Tables of results, in either format.

use std::{
    fs::File,
    path::{Path, PathBuf},
    str::FromStr,
};

use sensemble_engine::Time;

use super::{Folder, Units, WriteError, csv::CsvWriter, parquet::ParquetWriter};
use crate::read::Notation;

/// How result tables are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// UTF-8 text with commas.
    #[default]
    Csv,
    /// Apache Parquet, compressed with Snappy.
    Parquet,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "csv" => Ok(Self::Csv),
            "parquet" => Ok(Self::Parquet),
            _ => Err("the formats are csv and parquet"),
        }
    }
}

/// What a column holds: one for each variant of [`Column`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Moments.
    Time,
    /// Measurements.
    Number,
    /// Single digits, such as flags.
    Code,
    /// Names.
    Text,
}

/// One column's part of a block of rows.
#[derive(Clone, Debug)]
pub enum Column {
    /// Moments, where `None` is an empty cell.
    Time(Vec<Option<Time>>),
    /// Measurements, written so that they read back exactly. NaN and infinities are empty cells.
    Number(Vec<f64>),
    /// Single digits.
    Code(Vec<u8>),
    /// Names. In CSV, one that a spreadsheet would run as a formula gets a leading apostrophe.
    Text(Vec<String>),
}

impl Column {
    /// A column of moments with no empty cell.
    pub fn of_times(times: &[Time]) -> Self {
        Self::Time(times.iter().copied().map(Some).collect())
    }

    /// Its number of cells.
    #[expect(clippy::len_without_is_empty, reason = "nothing asks that")]
    pub fn len(&self) -> usize {
        match self {
            Self::Time(times) => times.len(),
            Self::Number(numbers) => numbers.len(),
            Self::Code(codes) => codes.len(),
            Self::Text(texts) => texts.len(),
        }
    }
}

/// Writes a table block by block.
pub struct TableWriter {
    path: PathBuf,
    writer: Writer,
}

enum Writer {
    Csv(CsvWriter<File>),
    Parquet(Box<ParquetWriter>),
}

impl TableWriter {
    /// Starts `stem.csv` or `stem.parquet` in `folder`, with these column names and kinds.
    pub fn create<'a>(
        folder: &mut Folder,
        stem: &str,
        format: Format,
        times: Notation,
        fields: impl IntoIterator<Item = (&'a str, Kind)>,
    ) -> Result<Self, WriteError> {
        let name = format!("{stem}.{}", if format == Format::Csv { "csv" } else { "parquet" });
        let (path, file) = (folder.path().join(&name), folder.create(&name)?);
        let fields: Vec<_> = fields.into_iter().collect();
        let writer = match format {
            Format::Csv => CsvWriter::new(file, &fields, times).map(Writer::Csv),
            Format::Parquet => {
                ParquetWriter::new(file, &fields, times).map(|writer| Writer::Parquet(writer.into()))
            }
        };
        Ok(Self { writer: writer.map_err(WriteError::at(&path))?, path })
    }

    /// Starts a CSV file with no times, outside any folder of results. One that exists is left alone.
    pub fn create_new<'a>(
        path: &Path,
        fields: impl IntoIterator<Item = (&'a str, Kind)>,
    ) -> Result<Self, WriteError> {
        let writer = File::create_new(path)
            .and_then(|file| CsvWriter::new(file, &Vec::from_iter(fields), Notation::Rows));
        let writer = writer.map_err(|cause| WriteError::NewFile { path: path.into(), cause })?;
        Ok(Self { writer: Writer::Csv(writer), path: path.into() })
    }

    /// Notes the units of columns. Only Parquet has a place for them.
    pub fn with_column_units(self, units: &Units) -> Self {
        self.with_units(units, true)
    }

    /// The same for the channels that its rows name.
    pub fn with_row_units(self, units: &Units) -> Self {
        self.with_units(units, false)
    }

    fn with_units(mut self, units: &Units, are_of_columns: bool) -> Self {
        if let (Writer::Parquet(writer), false) = (&mut self.writer, units.is_empty()) {
            writer.note(units, are_of_columns);
        }
        self
    }

    /// Adds `rows` rows. `cells(column, range)` gives a column's part of them.
    ///
    /// The writer asks for small parts, from several threads, so no copy of the whole block is made.
    pub fn write(&mut self, rows: usize, cells: impl Cells) -> Result<(), WriteError> {
        match &mut self.writer {
            Writer::Csv(writer) => writer.write(rows, &cells),
            Writer::Parquet(writer) => writer.write(rows, &cells),
        }
        .map_err(WriteError::at(&self.path))
    }

    /// Completes the file.
    pub fn finish(self) -> Result<(), WriteError> {
        match self.writer {
            Writer::Csv(_) => Ok(()),
            Writer::Parquet(writer) => writer.finish().map_err(WriteError::at(&self.path)),
        }
    }
}

/// Gives some rows of one column.
pub trait Cells: Fn(usize, std::ops::Range<usize>) -> Column + Sync {}

impl<F: Fn(usize, std::ops::Range<usize>) -> Column + Sync> Cells for F {}
