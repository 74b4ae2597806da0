//! Line and scatter charts.

use serde::Serialize;

use crate::thin::{Mark, extremes};

/// More points than this make a page heavy and show nothing more.
const MOST_POINTS: usize = 4000;

/// What runs along the bottom of a chart.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Plain numbers, with this label.
    Number(String),
    /// Microseconds, shown as seconds under this label.
    Seconds(String),
    /// Microseconds since 1970.
    Time {
        /// Seconds east of UTC. `None` is for stamps that have no zone.
        offset: Option<i32>,
    },
}

impl Axis {
    /// Plain numbers.
    pub fn number(label: impl Into<String>) -> Self {
        Self::Number(label.into())
    }
}

/// Series over one pair of axes.
#[derive(Clone, Debug, Serialize)]
pub struct Chart {
    title: String,
    x: Axis,
    y: String,
    series: Vec<Series>,
}

impl Chart {
    /// A chart with no series yet. `y` labels the vertical axis.
    pub fn new(title: impl Into<String>, x: Axis, y: impl Into<String>) -> Self {
        Self { title: title.into(), x, y: y.into(), series: Vec::new() }
    }

    /// Adds a series.
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Thins long lines. All keep the same `x`, so that the legend can give each one's value there.
    pub(crate) fn thinned(mut self) -> Self {
        let is_long = |series: &Series| series.style != "dots" && series.x.len() > MOST_POINTS;
        let buckets =
            MOST_POINTS.div_ceil(2 * self.series.iter().filter(|series| is_long(series)).count().max(1));
        let mut kept = Vec::new();
        for Series { x, y, .. } in self.series.iter().filter(|series| is_long(series)) {
            let mark = |at: usize| Mark::of(y[at].into(), false, f64::NAN);
            let peaks = extremes(x.len(), x.len().div_ceil(buckets) as i64, |at| at as i64, mark);
            kept.extend(peaks.into_iter().map(|at| x[at]));
        }
        kept.sort_by(f64::total_cmp);
        for series in self.series.iter_mut().filter(|series| is_long(series)) {
            let mut coming = kept.iter().peekable();
            let is_kept = |&(x, _): &(f64, f32)| {
                while coming.next_if(|&&kept| kept < x).is_some() {}
                coming.peek() == Some(&&x)
            };
            (series.x, series.y) =
                series.x.iter().copied().zip(series.y.iter().copied()).filter(is_kept).unzip();
        }
        self
    }
}

/// Named `(x, y)` points. A long series is thinned.
#[derive(Clone, Debug, Serialize)]
pub struct Series {
    name: String,
    style: &'static str,
    x: Vec<f64>,
    y: Vec<f32>,
}

impl Series {
    /// A line through points in order of `x`, broken where `y` is NaN. Thinning keeps its peaks.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, "line", points.into_iter())
    }

    /// A dashed grey line to compare against, such as `y = x`.
    pub fn guide(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { style: "guide", ..Self::line(name, points) }
    }

    /// Separate dots, in any order. Thinning keeps an even sample.
    pub fn dots(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut sample = Sample::default();
        sample.extend(points);
        Self::new(name, "dots", sample.points.into_iter())
    }

    fn new(name: impl Into<String>, style: &'static str, points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (x, y) = points.map(|(x, y)| (x, y as f32)).unzip();
        Self { name: name.into(), style, x, y }
    }
}

/// An even sample of a stream of finite points, in bounded memory.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    points: Vec<(f64, f64)>,
    seen: u64,
    halvings: u32,
}

impl Sample {
    /// The points kept.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }
}

impl Extend<(f64, f64)> for Sample {
    fn extend<I: IntoIterator<Item = (f64, f64)>>(&mut self, points: I) {
        for point in points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()) {
            if self.seen.is_multiple_of(1 << self.halvings) {
                self.points.push(point);
            }
            self.seen += 1;
            if self.points.len() > MOST_POINTS {
                self.points = self.points.iter().copied().step_by(2).collect();
                self.halvings += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_spike_and_long_dots_keep_their_spread() {
        let points = || (0..100_000).map(|x| (f64::from(x), if x == 54_321 { 9.0 } else { 1.0 }));
        let other = Series::line("", points().map(|(x, _)| (x, x.sin())));
        let chart =
            Chart::new("", Axis::number(""), "").with(Series::line("", points())).with(other).thinned();
        let line = &chart.series[0];
        assert!(line.x.len() <= MOST_POINTS && line.x.contains(&54_321.0));
        assert_eq!(line.x, chart.series[1].x);
        let dots = Series::dots("", points());
        assert_eq!(dots.x.len(), 3125);
        assert!(dots.x.windows(2).all(|pair| pair[1] - pair[0] == 32.0));
    }
}
