//! The sites on show, and the troubles of the process.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use super::view::{View, lock};
use crate::SiteName;

/// A part of the process that can be in trouble.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Broker,
    Journal,
    State,
    /// Serving one of a worker's sites.
    Site(SiteName),
}

/// What drivers tell the dashboard.
pub struct Monitor {
    pub source: String,
    pub sites: Mutex<BTreeMap<SiteName, Arc<View>>>,
    pub troubles: Mutex<BTreeMap<Part, String>>,
}

impl Monitor {
    /// Shows a site, in place of any of that name.
    pub fn show(&self, name: &SiteName) -> Arc<View> {
        let view = Arc::new(View::new(name.clone()));
        lock(&self.sites).insert(name.clone(), view.clone());
        view
    }

    /// Stops showing a site.
    pub fn hide(&self, name: &SiteName) {
        lock(&self.sites).remove(name);
    }

    /// Says what is wrong with `part`, or that nothing is. A change is logged.
    pub fn report(&self, part: Part, trouble: Option<String>) {
        let mut troubles = lock(&self.troubles);
        match trouble {
            Some(trouble) if troubles.get(&part) == Some(&trouble) => {}
            Some(trouble) => {
                log::warn!("{trouble}");
                troubles.insert(part, trouble);
            }
            None if troubles.remove(&part).is_some() && matches!(part, Part::Journal | Part::State) => {
                log::info!("The disk takes writes again");
            }
            None => {}
        }
    }

    /// Notes that there is no connection yet, which is no trouble to log but is not health either.
    pub fn await_broker(&self) {
        lock(&self.troubles).insert(Part::Broker, "Connecting to the broker".into());
    }

    pub fn troubles(&self) -> Vec<String> {
        lock(&self.troubles).values().cloned().collect()
    }

    pub fn views(&self) -> Vec<Arc<View>> {
        lock(&self.sites).values().cloned().collect()
    }
}
