//! From a layout to series: each file's readings as numbers at their own stamps, by source.

mod builder;
mod data;
mod extract;
mod files;
mod finish;
mod hourly_means;
mod moments;
mod parsed;
mod reader;
mod skipped;
mod sources;
mod spelling;
mod summary;
mod values;

pub use data::{Censored, Column, File, Rows, Series, stamps};
pub use extract::Extractor;
pub use files::read_files;
pub use reader::{Reader, read_file, read_whole};
pub use sources::name_sources;
pub use summary::Summary;
