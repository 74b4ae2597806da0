//! Where and how tables are written.

use sensemble_io::{
    read::Notation,
    results::{Folder, Format, Kind, TableWriter, WriteError},
};

pub(super) struct Destination {
    pub folder: Folder,
    pub format: Format,
    pub notation: Notation,
}

impl Destination {
    pub fn table<'a>(
        &mut self,
        stem: &str,
        fields: impl IntoIterator<Item = (&'a str, Kind)>,
    ) -> Result<TableWriter, WriteError> {
        TableWriter::create(&mut self.folder, stem, self.format, self.notation, fields)
    }

    /// A table of `time` and then a column per channel.
    pub fn wide<'a>(
        &mut self,
        stem: &str,
        channels: impl Iterator<Item = (&'a String, Kind)>,
    ) -> Result<TableWriter, WriteError> {
        let names = channels.map(|(name, kind)| (name.as_str(), kind));
        self.table(stem, [("time", Kind::Time)].into_iter().chain(names))
    }
}
