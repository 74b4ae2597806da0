//! A sensor's averages, and their blocked cross-validation folds.

use sensemble_io::read::ChannelData;

/// Neighbouring hours resemble each other, so time is held out in this many unbroken stretches.
pub(super) const FOLDS: usize = 5;

/// A sensor and its companions, on one time axis.
pub(super) struct Data<'a> {
    pub sensor: &'a ChannelData,
    /// The sensor's first.
    pub names: Vec<String>,
    /// One for each name; a later export may lack a companion.
    pub channels: Vec<Option<&'a ChannelData>>,
}

impl<'a> Data<'a> {
    pub fn new(sensor: &'a ChannelData, companions: Vec<&'a ChannelData>) -> Self {
        let all = || [sensor].into_iter().chain(companions.iter().copied());
        Self {
            sensor,
            names: all().map(|channel| channel.name.clone()).collect(),
            channels: all().map(Some).collect(),
        }
    }

    pub fn values(&self, at: usize) -> &'a [f64] {
        self.channels[at].map_or(&[], |channel| &channel.values)
    }

    pub fn values_of(&self, name: &str) -> &'a [f64] {
        self.names.iter().position(|own| own == name).map_or(&[], |at| self.values(at))
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        (0..self.channels.len()).map(|at| self.values(at).get(row).copied().unwrap_or(f64::NAN)).collect()
    }

    /// The rows where both the sensor and the reference have an average.
    pub fn paired(&self, truth: &[f64]) -> Vec<usize> {
        (0..truth.len()).filter(|&row| !(truth[row] + self.sensor.values[row]).is_nan()).collect()
    }
}

/// Each stretch of `rows`, after the rows outside it.
pub(super) fn folds(rows: &[usize]) -> impl Iterator<Item = (Vec<usize>, &[usize])> {
    (0..FOLDS).map(|fold| {
        let (start, end) = (rows.len() * fold / FOLDS, rows.len() * (fold + 1) / FOLDS);
        ([&rows[..start], &rows[end..]].concat(), &rows[start..end])
    })
}
