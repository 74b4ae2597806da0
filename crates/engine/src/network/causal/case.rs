//! One fault in progress.

use serde::{Deserialize, Serialize};

use super::{model::ChannelModel, trails::Trail, watch::Observation};
use crate::{
    Time,
    network::{
        Episode, Fault, Flag,
        faults::{ABSURD, GROSS, LONGEST_SPIKE, SETTLING, Standing, Symptom, Tally, support},
    },
};

/// The evidence of sound readings that closes a case.
const RECOVERED: f32 = 5.0;
/// The error, in tolerances, at which close peers prove a reading wrong.
const PROVEN: f32 = 3.0;

/// What one reading says about each symptom.
pub struct Signs {
    /// The errors behind [`Symptom::GRADUAL`], in tolerances.
    pub ratios: [f32; 3],
    /// Whether it repeats the last one, and the verdict if it has done so for too long.
    pub repeats: bool,
    pub stuck: Option<Flag>,
    /// How far off the peers are themselves.
    pub unrest: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub symptom: Symptom,
    pub trail: Trail,
    detected: Time,
    /// The last step that spoke for the fault.
    last: Time,
    readings: usize,
    /// The evidence that it is over.
    calm: f32,
    /// Whether it began with a jump. The world drifts apart smoothly.
    pub abrupt: bool,
    /// The last error and the recent ones, in tolerances.
    error: f32,
    severity: f32,
    /// Whether each of a spike's readings so far was proved wrong.
    proven: bool,
    tally: Tally,
}

impl Case {
    /// `tally` has the readings along the trail.
    pub fn open(symptom: Symptom, trail: Trail, tally: Tally, now: Time, abrupt: bool) -> Self {
        Self {
            symptom,
            trail,
            detected: now,
            last: now,
            readings: 0,
            calm: 0.0,
            abrupt,
            severity: PROVEN,
            error: 0.0,
            proven: true,
            tally,
        }
    }

    /// Whether the channel's readings are kept from its neighbours, whatever each one looks like.
    pub fn withholds(&self, standing: Standing) -> bool {
        // Partners who disagree must go on seeing each other, or they would never agree again.
        self.symptom != Symptom::Spike && !(standing == Standing::Paired && self.symptom.is_departure())
    }

    /// Whether one more jump would still be part of a spike.
    pub fn admits_jump(&self, standing: Standing) -> bool {
        // With peers to ask, a long jump is kept from them until the evidence can decide.
        let most = if matches!(standing, Standing::Alone | Standing::Paired) { LONGEST_SPIKE } else { 16 };
        self.symptom == Symptom::Spike && self.readings < most
    }

    /// Weighs a reading, and says whether the fault is over.
    pub fn is_ended_by(&mut self, seen: &Observation, signs: &Signs) -> bool {
        let ratio = if self.symptom == Symptom::Rough { signs.ratios[2] } else { signs.ratios[0].abs() };
        let snapped_back = std::mem::replace(&mut self.error, ratio) > 4.0 && ratio < 1.0;
        self.severity += 0.125 * (ratio.min(20.0) - self.severity);
        match self.symptom {
            Symptom::Spike => seen.jump == 0.0,
            Symptom::Flat => !signs.repeats,
            // The world may pass by the value that a sensor is stuck at.
            _ if signs.repeats && self.tally.diagnose(self.symptom).0 == Fault::Stuck => {
                self.calm = 0.0;
                false
            }
            Symptom::High | Symptom::Low if snapped_back => true,
            _ => {
                // A little less keeps a case open than it took to open it.
                self.calm = (self.calm - support(1.25 * ratio)).max(0.0);
                self.calm > RECOVERED
            }
        }
    }

    /// Whether a case that `seen` ends was a fault. A jump that never came back was a change of level.
    pub fn was_real(&self, seen: &Observation, signs: &Signs, model: &ChannelModel) -> bool {
        let left =
            (seen.reading - model.profile.reading(seen.expected)) / self.tally.diagnose(self.symptom).1;
        self.symptom != Symptom::Spike || (left < 0.5 && !signs.repeats && self.readings <= 16)
    }

    /// Counts a reading in, and gives its flag.
    pub fn judge(&mut self, seen: &Observation, signs: &Signs, model: &ChannelModel) -> Flag {
        self.readings += 1;
        if self.calm == 0.0 {
            self.last = seen.time;
            self.tally.add(seen.reading, model.profile.reading(seen.expected));
        }
        // While peers are off themselves, or where the model has hardly seen them, they prove only a gross error.
        let familiar = signs.unrest < 2.5 && seen.expected.abs() < 3.0;
        let vouched = model.standing == Standing::Vouched && (familiar || signs.ratios[0].abs() > GROSS);
        let proven = if self.symptom == Symptom::Spike {
            self.proven &= vouched && seen.jump > PROVEN;
            // Without peers, a jump may be a machine that starts or stops, unless it is beyond all reason.
            let absurd = seen.jump > ABSURD && !model.profile.may_switch_to(seen.reading);
            self.proven || (vouched && seen.jump > GROSS) || absurd
        } else {
            let large = self.severity.min(signs.ratios[0].abs()) >= PROVEN;
            // What has settled only waits for the next refit to be accepted.
            vouched && self.abrupt && large && !self.has_settled(model.standing)
        };
        if proven || signs.stuck == Some(Flag::Failed) { Flag::Failed } else { Flag::Suspect }
    }

    /// Whether it has lasted long enough to be the sensor's new normal.
    pub fn has_settled(&self, standing: Standing) -> bool {
        match self.tally.diagnose(self.symptom).0 {
            Fault::Stuck => false,
            // A drift is given longer, to show whether it goes on.
            Fault::Drift if standing == Standing::Vouched => self.readings >= 4 * SETTLING,
            _ => self.readings >= SETTLING,
        }
    }

    pub fn episode(&self, channel: usize, model: &ChannelModel, ended: bool) -> Episode {
        let (kind, size) = self.tally.diagnose_for(self.symptom, model.standing);
        let witnesses = model.peers.iter().map(|&(peer, _)| peer as usize).collect();
        let (start, end) = (self.trail.start, ended.then_some(self.last));
        Episode { channel, kind, start, end, detected: self.detected, size, witnesses }
    }
}
