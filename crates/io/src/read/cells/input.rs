//! From paths to bytes: folders, standard input, zip archives and gzip.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use tempfile::{NamedTempFile, TempPath};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::Frame;
use crate::read::error::{ReadError, Refusal, Result};
use crate::read::limits::{ARCHIVED, EXPANSION, FREE_EXPANSION};

/// How a zip archive begins, and so an xlsx or ods workbook.
pub const ZIP: &[u8] = b"PK\x03\x04";

/// One file, which can be opened any number of times.
#[derive(Clone, Default)]
pub struct Input {
    /// As messages show it.
    pub name: String,
    /// Whether it was found in a folder, where it may well be no table.
    pub found: bool,
    /// Whether it is a small file beside a far larger one in an archive, and so likely to describe that.
    pub is_minor: bool,
    /// The only lines to read, of a file that holds several tables.
    pub lines: Option<Arc<[Range<u64>]>>,
    path: PathBuf,
    /// Its content, if it is a table in memory and no file.
    pub frame: Option<Arc<Frame>>,
    /// A pipe can be read only once, so it is copied to a file that lives as long as this.
    _copy: Option<Arc<TempPath>>,
}

impl Input {
    /// The files that `paths` stand for, and then the `frames`.
    pub fn tables(paths: &[PathBuf], frames: &[Arc<Frame>]) -> Result<Vec<Self>> {
        let files = if paths.is_empty() && !frames.is_empty() { Vec::new() } else { Self::list(paths)? };
        let input = |frame: &Arc<Frame>| Self {
            name: frame.name.clone(),
            frame: Some(frame.clone()),
            ..Self::default()
        };
        let mut tables = Vec::new();
        for file in files {
            match file.members().map_err(|error| error.in_file(&file.name))? {
                Some(members) => tables.extend(members),
                None => tables.push(file),
            }
        }
        Ok(tables.into_iter().chain(frames.iter().map(input)).collect())
    }

    /// The files in it, unpacked, if it is a zip archive and no workbook.
    fn members(&self) -> Result<Option<Vec<Self>>> {
        /// How many times smaller than the largest member a minor one is.
        const MINOR: u64 = 20;
        let file = self.file()?;
        let packed = file.metadata().map_err(unreadable)?.len() as usize;
        let archive = (self.magic()? == ZIP).then(|| ZipArchive::new(file).ok()).flatten();
        let is_workbook = |archive: &ZipArchive<File>| {
            ["[Content_Types].xml", "xl/workbook.xml", "mimetype"]
                .iter()
                .any(|name| archive.index_for_name(name).is_some())
        };
        let Some(mut archive) = archive.filter(|archive| !is_workbook(archive)) else { return Ok(None) };
        ARCHIVED.check(archive.len())?;
        let (mut members, mut unpacked) = (Vec::new(), 0);
        for index in 0..archive.len() {
            let member =
                archive.by_index(index).map_err(|error| ReadError::damaged("a zip archive", error))?;
            let (name, size) = (String::from_utf8_lossy(member.name_raw()).into_owned(), member.size());
            if member.is_file() && !name.rsplit('/').next().is_some_and(is_hidden) {
                unpacked = (size as usize).saturating_add(unpacked);
                check_expansion(packed, unpacked)?;
                // One byte more lets the archive reach its end, where it checks its sum.
                let copy = Self::copy_of(&format!("{}/{name}", self.name), member.take(size + 1));
                members.push((copy.map_err(|error| ReadError::damaged("a zip archive", error))?, size));
            }
        }
        members.sort_by_cached_key(|member| in_counting_order(&member.0.name));
        let found = self.found || members.len() > 1;
        let largest = members.iter().map(|member| member.1).max();
        let member = |(copy, size)| Self { found, is_minor: largest > Some(size * MINOR), ..copy };
        Ok(largest.map(|_| members.into_iter().map(member).collect()))
    }

    /// The files that `paths` stand for, each once.
    pub fn list(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            let name = path.display().to_string();
            if name == "-" {
                inputs.push(Self::copy_of("stdin", io::stdin()).map_err(unreadable)?);
            } else {
                inputs.extend(Self::at(path, &name).map_err(|error| unreadable(error).in_file(&name))?);
            }
        }
        let mut seen = std::collections::HashSet::new();
        inputs.retain(|input| seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone())));
        if inputs.is_empty() {
            return Err(ReadError::new(
                "there is no file to read",
                "name a file, or a folder that holds some",
            ));
        }
        Ok(inputs)
    }

    fn at(path: &Path, name: &str) -> io::Result<Vec<Self>> {
        let file =
            |path: PathBuf, found| Self { name: path.display().to_string(), found, path, ..Self::default() };
        let metadata = path.metadata()?;
        if metadata.is_file() {
            return Ok(vec![file(path.into(), false)]);
        }
        if !metadata.is_dir() {
            return Ok(vec![Self::copy_of(name, File::open(path)?)?]);
        }
        let entries = WalkDir::new(path)
            .follow_links(true)
            .sort_by_key(|entry| in_counting_order(&entry.file_name().to_string_lossy()))
            .into_iter()
            .filter_entry(|entry| {
                let results = entry.path().join(crate::results::MANIFEST).exists();
                entry.depth() == 0 || !(results || is_hidden(&entry.file_name().to_string_lossy()))
            })
            .collect::<Result<Vec<_>, _>>()?;
        let files = entries.into_iter().filter(|entry| entry.file_type().is_file());
        Ok(files.map(|entry| file(entry.into_path(), true)).collect())
    }

    fn copy_of(name: &str, mut pipe: impl Read) -> io::Result<Self> {
        let mut copy = NamedTempFile::new()?;
        io::copy(&mut pipe, &mut copy)?;
        let copy = copy.into_temp_path();
        Ok(Self { name: name.into(), path: copy.to_path_buf(), _copy: Some(copy.into()), ..Self::default() })
    }

    /// The same file, of which only `lines` are read.
    pub fn only(&self, lines: Vec<Range<u64>>) -> Self {
        Self { lines: Some(lines.into()), ..self.clone() }
    }

    /// The file as it lies on disk.
    pub fn file(&self) -> Result<File> {
        File::open(&self.path).map_err(unreadable)
    }

    /// Its first bytes, which tell the container.
    pub fn magic(&self) -> Result<Vec<u8>> {
        let mut magic = Vec::new();
        self.file()?.take(4).read_to_end(&mut magic).map_err(unreadable)?;
        Ok(magic)
    }

    /// Its bytes, unpacked if need be.
    pub fn bytes(&self) -> Result<Bytes> {
        let file = self.file()?;
        if !self.magic()?.starts_with(&[0x1f, 0x8b]) {
            return Ok(Bytes { stream: Box::new(file), packed: None, given: 0 });
        }
        let packed = Some(file.metadata().map_err(unreadable)?.len() as usize);
        Ok(Bytes { stream: Box::new(MultiGzDecoder::new(file)), packed, given: 0 })
    }
}

/// A file's content.
pub struct Bytes {
    stream: Box<dyn Read + Send>,
    /// The size of the gzip file that it comes from.
    pub packed: Option<usize>,
    /// The bytes read so far.
    pub given: usize,
}

impl Bytes {
    /// Replaces `buffer` with the next `count` bytes, or with fewer at the end.
    pub fn read(&mut self, count: usize, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.clear();
        buffer.reserve(count);
        let read = self.stream.by_ref().take(count as u64).read_to_end(buffer);
        let Some(packed) = self.packed else {
            return read.map(|count| self.given += count).map_err(unreadable);
        };
        self.given += read.map_err(|error| ReadError::damaged("gzip", error))?;
        check_expansion(packed, self.given)
    }
}

pub fn check_expansion(packed: usize, unpacked: usize) -> Result<()> {
    if unpacked > FREE_EXPANSION { EXPANSION.check(unpacked / packed.max(1)) } else { Ok(()) }
}

pub fn unreadable(error: io::Error) -> ReadError {
    let error = ReadError::new(format!("cannot be opened: {error}"), "check the path and its permissions");
    ReadError { kind: Refusal::Unreadable, ..error }
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$")
}

/// Sorts `part2` before `part10`.
fn in_counting_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}
