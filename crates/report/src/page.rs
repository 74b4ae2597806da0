//! The document around the sections.

use sensemble_core::Calendar;
use serde::Serialize;

use crate::{Axis, Packed, Section, Trace, budget};

/// The style sheet of every page, uPlot's included.
pub const STYLE: &str = concat!(
    include_str!("../assets/uplot/uPlot.min.css"),
    include_str!("../assets/page.css"),
    include_str!("../assets/media.css")
);

/// The script of every page, uPlot included. `render(page)` draws the result of [`Page::into_json`].
pub const SCRIPT: &str = concat!(
    "/*! uPlot\n",
    include_str!("../assets/uplot/LICENSE"),
    "*/\n",
    include_str!("../assets/uplot/uPlot.iife.min.js"),
    include_str!("../assets/dom.js"),
    include_str!("../assets/time.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/gestures.js"),
    include_str!("../assets/chart.js"),
    include_str!("../assets/graph.js"),
    include_str!("../assets/unpack.js"),
    include_str!("../assets/trace.js"),
    include_str!("../assets/overlay.js"),
    include_str!("../assets/explorer.js"),
    include_str!("../assets/notes.js"),
    include_str!("../assets/marker.js"),
    include_str!("../assets/witnesses.js"),
    include_str!("../assets/desk.js"),
    include_str!("../assets/stations.js"),
    include_str!("../assets/print.js"),
    include_str!("../assets/plan.js"),
    include_str!("../assets/map.js"),
    include_str!("../assets/page.js"),
);

/// One report.
#[derive(Clone, Debug)]
pub struct Page {
    text: Text,
    traces: Vec<Trace>,
    close_ups: Vec<(usize, Packed)>,
}

#[derive(Clone, Debug, Serialize)]
struct Text {
    title: String,
    subtitle: String,
    version: &'static str,
    sections: Vec<Section>,
    axis: Option<Axis>,
    zone: Option<(String, Calendar)>,
}

impl Page {
    /// A page with no sections yet.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        let (title, subtitle, version) = (title.into(), subtitle.into(), env!("CARGO_PKG_VERSION"));
        let text = Text { title, subtitle, version, sections: Vec::new(), axis: None, zone: None };
        Self { text, traces: Vec::new(), close_ups: Vec::new() }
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

    /// Adds stretches that are shown step by step however far their traces are thinned, the most wanted first.
    pub fn with_close_ups(mut self, close_ups: impl IntoIterator<Item = (usize, Packed)>) -> Self {
        self.close_ups.extend(close_ups);
        self
    }

    /// Shows dates and times by the clocks of a zone, given by its name and its calendar.
    pub fn in_zone(mut self, zone: Option<(String, Calendar)>) -> Self {
        self.text.zone = zone;
        self
    }

    /// The page as the data that [`SCRIPT`] draws.
    pub fn into_json(self) -> String {
        let text = json(&self.text);
        let traces = budget::encode(self.traces, self.close_ups, text.len());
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
    serde_json::to_string(value).expect("every key is a string")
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
            let point = |row: usize| {
                let noise = (row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f64;
                let flag = if row.is_multiple_of(3) { Flag::Failed } else { Flag::Good };
                Point { time: row as i64, reading: noise, estimate: -noise, below: 1.0, above: 9e6, flag }
            };
            let mut trace = Trace::new("a station with a long name.and a channel", 1, channels);
            trace.extend(rows, point);
            let mut close_up = Packed::default();
            close_up.extend(700, point, true);
            let page = Page::new("", "")
                .with_traces(Axis::number("row"), vec![trace; channels])
                .with_close_ups((0..2000).map(|fault| (fault % channels, close_up.clone())));
            let size = page.into_html().len();
            assert!((4_000_000..10_000_000).contains(&size), "{size} bytes for {channels} channels");
        }
    }
}
