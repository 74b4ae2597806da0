//! Signals in memory.

/// Evenly spaced samples of one sensor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// The node that the sensor belongs to.
    pub node: String,
    /// Which of the node's sensors it is. A node's only sensor needs no name.
    pub channel: String,
    /// Samples a second.
    pub rate: f64,
    /// Seconds from the start of the recording to the first sample.
    pub start: f64,
    /// NaN is missing.
    pub samples: Vec<f64>,
}

impl Trace {
    /// A node's only sensor, which starts with the recording.
    pub fn new(node: impl Into<String>, rate: f64, samples: Vec<f64>) -> Self {
        Self { node: node.into(), rate, samples, ..Self::default() }
    }

    /// Seconds from the start of the recording to just past the last sample.
    pub fn end(&self) -> f64 {
        self.start + self.samples.len() as f64 / self.rate
    }
}

/// What a network recorded over one stretch of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// One for each sensor, or several if it has long gaps.
    pub traces: Vec<Trace>,
    /// When it starts, in microseconds since 1970 UTC, if that is known.
    pub origin: Option<i64>,
}

impl Recording {
    /// Seconds to the end of its last trace.
    pub fn duration(&self) -> f64 {
        self.traces.iter().map(Trace::end).fold(0.0, f64::max)
    }

    /// The part between two times, in seconds from its start.
    pub fn cut(&self, from: f64, to: f64) -> Self {
        let cut = |trace: &Trace| {
            let index =
                |time: f64| (((time - trace.start) * trace.rate).round() as usize).min(trace.samples.len());
            let (first, last) = (index(from), index(to));
            (first < last).then(|| Trace {
                node: trace.node.clone(),
                channel: trace.channel.clone(),
                rate: trace.rate,
                start: trace.start + first as f64 / trace.rate - from,
                samples: trace.samples[first..last].to_vec(),
            })
        };
        Self {
            traces: self.traces.iter().filter_map(cut).collect(),
            origin: self.origin.map(|origin| origin.saturating_add((from * 1e6) as i64)),
        }
    }
}

impl From<Vec<Trace>> for Recording {
    fn from(traces: Vec<Trace>) -> Self {
        Self { traces, origin: None }
    }
}
