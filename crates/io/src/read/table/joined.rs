//! Makes one series of those that continue one another.

use std::collections::HashMap;

use crate::read::account::distinct;
use crate::read::series::Series;

/// Series from all files, in which those that continue one another have become one.
#[derive(Default)]
pub(super) struct Joined {
    pub series: Vec<Series>,
    /// For a source and quantity: the series that have it, and the last file that added to each.
    homes: HashMap<(String, String), Vec<usize>>,
    last_file: Vec<usize>,
}

impl Joined {
    pub fn add(&mut self, series: Series, file: usize) {
        let keys: Vec<(String, String)> =
            series.channels().map(|column| (series.source.clone(), column.quantity.clone())).collect();
        let homes = keys.iter().filter_map(|key| self.homes.get(key)).flatten().copied();
        let home = distinct(homes)
            .into_iter()
            .find(|&home| self.last_file[home] != file && self.series[home].can_take(&series));
        let index = home.unwrap_or(self.series.len());
        if home.is_some() {
            self.series[index].append(series);
            self.last_file[index] = file;
        } else {
            self.series.push(series);
            self.last_file.push(file);
        }
        for key in keys {
            let homes = self.homes.entry(key).or_default();
            homes.extend((!homes.contains(&index)).then_some(index));
        }
    }
}
