//! The paper's morph agent: a line fitted to the three observations that it fits worst.

/// How far each cycle moves the line towards the best one. The paper allows 0.1 to 0.9.
const OMEGA: f64 = 0.5;

#[derive(Clone)]
pub struct Morph {
    /// The datum that it converts to.
    pub objective: usize,
    pub gain: f64,
    pub offset: f64,
    /// The largest error, as a share of the objective's range.
    pub criticality: f64,
    worst: [[f64; 2]; 3],
    seen: usize,
}

impl Morph {
    pub fn new(objective: usize) -> Self {
        Self { objective, gain: 1.0, offset: 0.0, criticality: 1.0, worst: [[0.0; 2]; 3], seen: 0 }
    }

    /// Takes in its creator's and its objective's values.
    pub fn observe(&mut self, observation: [f64; 2], range: f64) {
        if !(observation[0] + observation[1]).is_finite() {
            return;
        }
        self.seen += 1;
        let mildest = (0..3).min_by(|&a, &b| self.error(self.worst[a]).total_cmp(&self.error(self.worst[b])));
        match mildest {
            _ if self.seen <= 3 => self.worst[self.seen - 1] = observation,
            Some(at) if self.error(observation) > self.error(self.worst[at]) => self.worst[at] = observation,
            _ => {}
        }
        if self.seen < 3 {
            return;
        }

        // The line with the smallest largest error is parallel to the outer two, and half way to the third.
        self.worst.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let [left, middle, right] = self.worst;
        let gain = (right[1] - left[1]) / (right[0] - left[0]);
        if gain.is_finite() {
            let offset = (left[1] + middle[1] - gain * (left[0] + middle[0])) / 2.0;
            let omega = if self.seen == 3 { 1.0 } else { OMEGA };
            self.gain += omega * (gain - self.gain);
            self.offset += omega * (offset - self.offset);
        }
        self.criticality =
            (self.worst.iter().map(|&worst| self.error(worst)).fold(0.0, f64::max) / range).min(1.0);
    }

    fn error(&self, [from, to]: [f64; 2]) -> f64 {
        (self.gain * from + self.offset - to).abs()
    }
}
