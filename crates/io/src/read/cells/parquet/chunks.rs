//! One column's stored values, read on from row group to row group.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

/// A place in a file that several threads read. Clones of a `File` would share one place.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    length: u64,
    place: u64,
}

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self { length: file.len(), file: Arc::new(file.into()), place: 0 }
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.place))?;
        file.read(buffer).inspect(|&count| self.place += count as u64)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, place: u64) -> Result<Self::T> {
        Ok(BufReader::new(Self { place, ..self.clone() }))
    }

    fn get_bytes(&self, place: u64, length: usize) -> Result<Bytes> {
        if length as u64 > self.length.saturating_sub(place) {
            return Err(ParquetError::General("a page runs past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        Self { place, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// Where a column lies.
pub(super) struct Chunks {
    file: Arc<SharedFile>,
    metadata: Arc<ParquetMetaData>,
    index: usize,
    pub column: ColumnDescPtr,
}

/// The values of some rows, without their nulls.
pub(super) struct Batch<T> {
    present: Vec<T>,
    /// For each row, how much of its path is defined. Empty if the column has no nulls.
    levels: Vec<i16>,
    full_level: i16,
}

impl<T> Batch<T> {
    pub fn present(&self) -> &[T] {
        &self.present
    }

    /// A cell for each row.
    pub fn cells<'a, C: Clone>(&'a self, null: C, convert: impl Fn(&'a T) -> C) -> Vec<C> {
        if self.levels.len() <= self.present.len() {
            return self.present.iter().map(convert).collect();
        }
        // Nulls are few, so the runs between them are converted whole.
        let (mut cells, mut present) = (Vec::with_capacity(self.levels.len() + 1), &self.present[..]);
        for run in self.levels.split(|&level| level != self.full_level) {
            cells.extend(present.split_off(..run.len()).unwrap_or_default().iter().map(&convert));
            cells.push(null.clone());
        }
        cells.resize(self.levels.len(), null);
        cells
    }
}

impl Chunks {
    pub fn new(file: &SharedFile, metadata: &Arc<ParquetMetaData>, index: usize) -> Self {
        let column = metadata.file_metadata().schema_descr().column(index);
        Self { file: file.clone().into(), metadata: metadata.clone(), index, column }
    }

    /// Gives the next so many rows at each call.
    pub fn batches<T: DataType>(self) -> impl FnMut(usize) -> Result<Batch<T::T>> + Send {
        let Self { file, metadata, index, column } = self;
        let (mut reader, mut next_group, mut left_in_group) = (None::<ColumnReaderImpl<T>>, 0, 0);
        move |mut rows| {
            let (mut levels, mut present) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
            while rows > 0 {
                let Some(reader) = reader.as_mut().filter(|_| left_in_group > 0) else {
                    let group = metadata.row_group(next_group);
                    (next_group, left_in_group) = (next_group + 1, group.num_rows().max(0) as usize);
                    let pages =
                        SerializedPageReader::new(file.clone(), group.column(index), left_in_group, None)?;
                    reader = Some(ColumnReaderImpl::new(column.clone(), Box::new(pages)));
                    continue;
                };
                let count = rows.min(left_in_group);
                if reader.read_records(count, Some(&mut levels), None, &mut present)?.0 < count {
                    return Err(ParquetError::General(format!("column {} ends early", column.name())));
                }
                (rows, left_in_group) = (rows - count, left_in_group - count);
            }
            Ok(Batch { present, levels, full_level: column.max_def_level() })
        }
    }
}
