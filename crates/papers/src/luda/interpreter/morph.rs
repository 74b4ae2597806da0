//! The paper's morph agent: a minimax line, by the exchange of the three observations that it fits worst.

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
        if self.seen <= 3 {
            self.worst[self.seen - 1] = observation;
        } else if self.error(observation) > self.criticality * range / 2.0 {
            // Of the four observations, keep the three that are hardest to satisfy at once.
            let exchange =
                |at: usize| std::array::from_fn(|k| if k == at { observation } else { self.worst[k] });
            let misfit = |points: &[[f64; 2]; 3]| best_line(*points).map_or(0.0, |line| line[2]);
            let choices = (0..=3).map(exchange).map(|points| (misfit(&points), points));
            self.worst = choices.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.worst, |hardest| hardest.1);
        }
        let Some([gain, offset, _]) = best_line(self.worst).filter(|_| self.seen >= 3) else { return };
        let omega = if self.seen == 3 { 1.0 } else { OMEGA };
        self.gain += omega * (gain - self.gain);
        self.offset += omega * (offset - self.offset);
        self.criticality =
            (self.worst.iter().map(|&worst| self.error(worst)).fold(0.0, f64::max) / range).min(1.0);
    }

    fn error(&self, [from, to]: [f64; 2]) -> f64 {
        (self.gain * from + self.offset - to).abs()
    }
}

/// The gain, offset and error of the line with the smallest largest error: parallel to the outer two points, and
/// half way to the third.
fn best_line(mut points: [[f64; 2]; 3]) -> Option<[f64; 3]> {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    let [left, middle, right] = points;
    let gain = (right[1] - left[1]) / (right[0] - left[0]);
    let [outer, inner] = [left, middle].map(|point| point[1] - gain * point[0]);
    gain.is_finite().then_some([gain, outer.midpoint(inner), (outer - inner).abs() / 2.0])
}
