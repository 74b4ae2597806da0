//! The blocks that a page is made of.

use serde::Serialize;

use crate::{Chart, Desk, Graph, Map, Plan, Station, Table, Tone, desk::Note};

/// A heading and the blocks under it, in the order they were added.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Block {
    Heading(String),
    Text(String),
    Note { tone: Tone, text: String },
    Tiles(Vec<Tile>),
    Tables(Vec<Table>),
    Charts(Vec<Chart>),
    Graph(Graph),
    Map(Map),
    Folds(Vec<Section>),
    Plans(Vec<Plan>),
    Explorer(Vec<usize>),
    Desk(Desk),
    Notes(Vec<Note>),
    Stations(Vec<Station>),
    Forecast(usize),
    Overlay(Vec<(usize, Vec<f64>)>),
}

/// A headline figure.
#[derive(Clone, Debug, Serialize)]
pub struct Tile {
    label: String,
    value: String,
    detail: String,
}

impl Tile {
    /// A large `value` under its `label`, with a line of `detail` below.
    pub fn new(label: impl Into<String>, value: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), detail: detail.into() }
    }
}

impl Section {
    /// An empty section.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Adds a lesser heading.
    pub fn heading(self, text: impl Into<String>) -> Self {
        self.with(Block::Heading(text.into()))
    }

    /// Adds a paragraph.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    /// Adds a paragraph that stands out.
    pub fn note(self, tone: Tone, text: impl Into<String>) -> Self {
        self.with(Block::Note { tone, text: text.into() })
    }

    /// Adds a row of headline figures.
    pub fn tiles(self, tiles: impl IntoIterator<Item = Tile>) -> Self {
        self.with(Block::Tiles(tiles.into_iter().collect()))
    }

    /// Adds a table.
    pub fn table(self, table: Table) -> Self {
        self.tables([table])
    }

    /// Adds tables, side by side where there is room.
    pub fn tables(self, tables: impl IntoIterator<Item = Table>) -> Self {
        self.with(Block::Tables(tables.into_iter().collect()))
    }

    /// Adds charts, side by side where there is room.
    pub fn charts(self, charts: impl IntoIterator<Item = Chart>) -> Self {
        self.with(Block::Charts(charts.into_iter().map(Chart::thinned).collect()))
    }

    /// Adds a drawing of a small network.
    pub fn graph(self, graph: Graph) -> Self {
        self.with(Block::Graph(graph))
    }

    /// Adds a map of a mesh and its votes.
    pub fn map(self, map: Map) -> Self {
        self.with(Block::Map(map))
    }

    /// Adds sections that open on a click. The first starts open.
    pub fn folds(self, folds: impl IntoIterator<Item = Section>) -> Self {
        self.with(Block::Folds(folds.into_iter().collect()))
    }

    /// Adds floor plans, side by side where there is room.
    pub fn plans(self, plans: impl IntoIterator<Item = Plan>) -> Self {
        self.with(Block::Plans(plans.into_iter().collect()))
    }

    /// Adds a list of these traces of the page, beside a chart of the chosen one. Links lead here.
    pub fn explorer(self, traces: impl IntoIterator<Item = usize>) -> Self {
        self.with(Block::Explorer(traces.into_iter().collect()))
    }

    /// Adds faults to step through and give verdicts on. The page needs [notes](Self::notes).
    pub fn desk(self, desk: Desk) -> Self {
        self.with(Block::Desk(desk))
    }

    /// Adds a list of notes. With it, the reader can add to them on any channel's chart, and save them all.
    pub fn notes(self, notes: impl IntoIterator<Item = Note>) -> Self {
        self.with(Block::Notes(notes.into_iter().collect()))
    }

    /// Adds a map of stations.
    pub fn stations(self, stations: impl IntoIterator<Item = Station>) -> Self {
        self.with(Block::Stations(stations.into_iter().collect()))
    }

    /// Adds a chart of a trace whose estimates are predictions and whose readings are the truth.
    pub fn forecast(self, trace: usize) -> Self {
        self.with(Block::Forecast(trace))
    }

    /// Adds one chart of several traces' usable readings, each through a polynomial (constant first).
    pub fn overlay(self, traces: impl IntoIterator<Item = (usize, Vec<f64>)>) -> Self {
        self.with(Block::Overlay(traces.into_iter().collect()))
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }
}
