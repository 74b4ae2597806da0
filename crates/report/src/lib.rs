//! Self-contained HTML pages that work offline, in light and dark.
//!
//! A [`Page`] is a list of [`Section`]s, each a column of blocks: text, [`Tile`]s, a [`Table`], a
//! [`Chart`], or a view of the page's [`Trace`]s. The page travels as JSON, and a script builds the
//! document from it with text nodes alone, so users' names never become markup.
//!
//! ```
//! use sensemble_report::{Axis, Chart, Page, Section, Series, Table};
//!
//! let chart = Chart::new("Error by cycle", Axis::number("cycle"), "RMSE")
//!     .with(Series::line("default", [(1.0, 0.9), (2.0, 0.4)]));
//! let table = Table::new(["Rule", "RMSE"]).with([vec!["default".into(), 0.4.into()]]);
//! let page = Page::new("An experiment", "Simulated data")
//!     .with(Section::new("Errors").text("Lower is better.").charts([chart]).table(table));
//! assert!(page.into_html().contains("Error by cycle"));
//! ```

mod budget;
mod chart;
pub mod desk;
mod graph;
pub mod map;
mod numbers;
mod pack;
mod page;
mod plan;
mod section;
mod stations;
mod table;
mod thin;
mod trace;

pub use chart::{Axis, Chart, Sample, Series};
pub use desk::Desk;
pub use graph::{Graph, Node};
pub use map::Map;
pub use numbers::{count, number, percent, plural};
pub use pack::Packed;
pub use page::{Page, SCRIPT, STYLE};
pub use plan::{Plan, Rectangle};
pub use section::{Section, Tile};
pub use stations::Station;
pub use table::{Cell, Table, Tone};
pub use trace::{Point, Trace};
