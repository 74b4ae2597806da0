//! The document around the sections.

use rayon::prelude::*;
use serde::Serialize;

use crate::{Axis, Section, Trace, encode::Encoded};

/// The style sheet of every page, uPlot's included.
pub const STYLE: &str =
    concat!(include_str!("../assets/uplot/uPlot.min.css"), include_str!("../assets/page.css"));

/// The script of every page, uPlot included. `render(page)` draws the result of [`Page::into_json`].
pub const SCRIPT: &str = concat!(
    "/*! uPlot\n",
    include_str!("../assets/uplot/LICENSE"),
    "*/\n",
    include_str!("../assets/uplot/uPlot.iife.min.js"),
    include_str!("../assets/dom.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/chart.js"),
    include_str!("../assets/graph.js"),
    include_str!("../assets/trace.js"),
    include_str!("../assets/explorer.js"),
    include_str!("../assets/plan.js"),
    include_str!("../assets/map.js"),
    include_str!("../assets/page.js"),
);

/// Traces are thinned to keep the data within this, and so the page small enough to mail.
const MOST_BYTES: usize = 9_000_000;

/// One report.
#[derive(Clone, Debug)]
pub struct Page {
    text: Text,
    traces: Vec<Trace>,
}

#[derive(Clone, Debug, Serialize)]
struct Text {
    title: String,
    subtitle: String,
    version: &'static str,
    sections: Vec<Section>,
    axis: Option<Axis>,
}

impl Page {
    /// A page with no sections yet.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        let (title, subtitle, version) = (title.into(), subtitle.into(), env!("CARGO_PKG_VERSION"));
        Self { text: Text { title, subtitle, version, sections: Vec::new(), axis: None }, traces: Vec::new() }
    }

    /// Adds a section, which the menu links to.
    pub fn with(mut self, section: Section) -> Self {
        self.text.sections.push(section);
        self
    }

    /// Sets the traces that blocks and cells name by position, and the axis that they share.
    pub fn with_traces(mut self, axis: Axis, traces: Vec<Trace>) -> Self {
        (self.text.axis, self.traces) = (Some(axis), traces);
        self
    }

    /// The page as the data that [`SCRIPT`] draws.
    pub fn into_json(self) -> String {
        let text = json(&self.text);
        let taken = text.len() + self.traces.par_iter().map(Trace::overhead).sum::<usize>();
        let points = self.traces.iter().map(|trace| trace.points.len()).sum::<usize>();
        let bytes_per_point = MOST_BYTES.saturating_sub(taken) as f64 / points.max(1) as f64;
        let encode = |trace: Trace| {
            let bytes = bytes_per_point * trace.points.len() as f64;
            trace.encode(bytes as usize)
        };
        let traces: Vec<Encoded> = self.traces.into_par_iter().map(encode).collect();
        format!(r#"{{"text":{text},"traces":{}}}"#, json(&traces))
    }

    /// The page as one file that needs no other.
    pub fn into_html(self) -> String {
        // With no "<" in it, nothing in the data can close its element.
        let data = self.into_json().replace('<', "\\u003c");
        format!(include_str!("../assets/page.html"), style = STYLE, script = SCRIPT, data = data)
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a page has no map, so it always serialises")
}

#[cfg(test)]
mod tests {
    use sensemble_core::Flag;

    use super::*;
    use crate::Point;

    #[test]
    fn names_cannot_become_markup() {
        let name = "</script><!--<img src=x>";
        let page = Page::new(name, name).with(Section::new(name).text(name));
        let html = page.with_traces(Axis::number("row"), vec![Trace::new(name, 1, 1)]).into_html();
        assert!(!html.contains("<img src=x") && !html.contains("<!--"));
    }

    #[test]
    fn ten_million_readings_stay_under_ten_megabytes() {
        for (channels, rows) in [(10_000, 1000), (20, 500_000)] {
            let trace = |channel: usize| {
                let mut trace = Trace::new(format!("a station with a long name.{channel}"), 1, channels);
                let point = |row: usize| {
                    let noise = (row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f64;
                    let flag = if row.is_multiple_of(3) { Flag::Failed } else { Flag::Good };
                    Point { time: row as i64, reading: noise, estimate: -noise, below: 1.0, above: 9e6, flag }
                };
                trace.extend(rows, point);
                // As many close-ups as a run lists faults, each of noise that packs badly.
                for first in (channel..1400).step_by(channels).map(|fault| fault * 331 % (rows - 160)) {
                    let wild = |row| Point { reading: 1e6 * point(row).reading, ..point(row) };
                    trace.add_close_up(&Vec::from_iter((first..first + 160).map(wild)));
                }
                trace
            };
            let traces = (0..channels).map(trace).collect();
            let size = Page::new("", "").with_traces(Axis::number("row"), traces).into_html().len();
            assert!((4_000_000..10_000_000).contains(&size), "{size} bytes for {channels} channels");
        }
    }
}
