//! A network that learns and recognises events. Its state is that of `sensemble events`.

use std::{collections::BTreeMap, path::PathBuf};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use sensemble::{
    Error,
    events::{self, Design, Layout, Recording, Trace},
    io::{
        Stop,
        read::{
            ReadOptions,
            waves::{read_layout, read_recording},
        },
    },
};
use serde::{Deserialize, Serialize};

use crate::{
    errors::{exception, refusal},
    jobs::json,
    threads::job,
};

#[pyclass(module = "sensemble._native")]
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Network(events::Network);

/// A recording: each trace's node, channel, rate and samples, or else a file or folder.
#[derive(FromPyObject)]
enum Given<'py> {
    File(PathBuf),
    Traces(Vec<(String, String, f64, PyReadonlyArray1<'py, f64>)>),
}

/// A name, and a recording or where to read it.
type Named = (String, Result<Recording, PathBuf>);

fn owned(given: Vec<(String, Given)>) -> Vec<Named> {
    let trace = |(node, channel, rate, samples): (String, String, f64, PyReadonlyArray1<f64>)| {
        let samples =
            samples.as_array().into_iter().map(|&sample| if sample.is_finite() { sample } else { f64::NAN });
        Trace { channel, ..Trace::new(node, rate, samples.collect()) }
    };
    let own = |(name, given)| match given {
        Given::File(path) => (name, Err(path)),
        Given::Traces(traces) => (name, Ok(Vec::from_iter(traces.into_iter().map(trace)).into())),
    };
    given.into_iter().map(own).collect()
}

/// Feeds `work` the recordings. Ctrl-C or a bad file ends them early, so that the network is left whole.
fn feed<T: Send>(
    py: Python,
    recordings: Vec<Named>,
    work: impl FnOnce(&mut dyn Iterator<Item = (String, Recording)>) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let stop = Stop::default();
    let reading = ReadOptions { stop: stop.clone(), ..ReadOptions::default() };
    job(py, &stop, None, |_| {
        let mut fault = None;
        let done = work(&mut recordings.into_iter().map_while(|(name, recording)| {
            let read = stop.check().and_then(|()| recording.or_else(|path| read_recording(&path, &reading)));
            Some((name, read.map_err(|error| fault = Some(error)).ok()?))
        }));
        fault.map_or(done, |fault| Err(fault.into()))
    })
}

#[pymethods]
impl Network {
    #[new]
    fn new(features: Option<&str>, learner: Option<&str>) -> PyResult<Self> {
        let features = features.map(str::parse).transpose().map_err(refusal)?;
        let design = Design::named(features, learner.map(str::parse).transpose().map_err(refusal)?);
        Ok(Self(events::Network::new(design.unwrap_or_default())))
    }

    fn place(&mut self, places: BTreeMap<String, [f64; 2]>) -> PyResult<()> {
        if let Some((node, place)) =
            places.iter().find(|(_, place)| !place.iter().all(|value| value.is_finite()))
        {
            return Err(refusal(format!(
                "the node `{node}` is at {place:?}. Give it a finite x and y, or leave it out"
            )));
        }
        self.0.place(Layout { places, geographic: false });
        Ok(())
    }

    fn place_from(&mut self, path: PathBuf) -> PyResult<()> {
        self.0.place(read_layout(&path).map_err(exception)?);
        Ok(())
    }

    fn nodes(&self) -> Vec<&str> {
        self.0.members().iter().map(|member| member.name()).collect()
    }

    fn labels(&self) -> Vec<String> {
        self.0.labels().to_vec()
    }

    /// What came of the examples, as JSON, and any doubt about the layout.
    fn learn(&mut self, py: Python, examples: Vec<(String, Given)>) -> PyResult<(String, Option<String>)> {
        let learned = feed(py, owned(examples), |examples| self.0.learn(examples))?;
        Ok((json(&learned), self.0.doubts()))
    }

    /// The events, as JSON.
    fn classify(
        &mut self,
        py: Python,
        recordings: Vec<(String, Given)>,
        words: Vec<String>,
    ) -> PyResult<String> {
        let deciding = sensemble_cli::options::deciding(&words).map_err(refusal)?;
        Ok(json(&feed(py, owned(recordings), |named| self.0.classify(named, &deciding))?))
    }
}
