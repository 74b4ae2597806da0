//! One channel's faults as they unfold: evidence builds up, a case opens, and the sensor recovers or settles.

use serde::{Deserialize, Serialize};

use super::agent::Model;
use crate::{
    Time,
    network::{
        Episode, Fault, Flag,
        faults::{ENOUGH, FlatRun, LONGEST_SPIKE, SETTLING, Standing, Symptom, Tally, support},
    },
};

/// The evidence of sound readings that closes a case.
const RECOVERED: f32 = 6.0;

/// One reading beside what was expected of it.
pub struct Observation {
    pub time: Time,
    /// The number of the step.
    pub step: u64,
    pub reading: f64,
    pub score: f32,
    /// The score that the witnesses expect.
    pub expected: f32,
    /// How far it jumped from both its witnesses and its own past, in multiples of the limit; zero if it did not.
    pub jump: f32,
}

/// Steps that speak for a fault.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Trail {
    start: Time,
    first_step: u64,
    evidence: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Case {
    symptom: Symptom,
    trail: Trail,
    detected: Time,
    /// The last step that spoke for the fault.
    last: Time,
    readings: usize,
    /// The evidence that it is over.
    calm: f32,
    /// Whether it began with a jump. The world drifts apart smoothly.
    abrupt: bool,
    /// The recent error, in tolerances.
    severity: f32,
}

/// What a reading changed.
#[derive(Default)]
pub struct Outcome {
    /// `None` for a sound reading.
    pub flag: Option<Flag>,
    /// How many earlier steps have turned out to be faulty.
    pub retracted: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    trails: [Trail; Symptom::GRADUAL.len()],
    run: FlatRun,
    run_trail: Trail,
    last_jump: Option<u64>,
    last_score: f32,
    last_residual: f32,
    case: Option<Case>,
    tally: Tally,
}

impl Watch {
    /// Whether the channel's readings are kept from its neighbours.
    #[inline(always)]
    pub fn withholds(&self, model: &Model) -> bool {
        // Partners who disagree must go on seeing each other, or they would never agree again.
        self.case.as_ref().is_some_and(|case| {
            case.symptom != Symptom::Spike
                && !(model.standing == Standing::Paired && case.symptom.is_departure())
        })
    }

    /// Whether a jump now would be a spike, not the latest of too many in a row.
    #[inline(always)]
    pub fn admits_jump(&self, model: &Model) -> bool {
        // With peers to ask, a long jump is kept from them until the evidence can decide.
        let most =
            if matches!(model.standing, Standing::Alone | Standing::Paired) { LONGEST_SPIKE } else { 16 };
        self.case.as_ref().is_none_or(|case| case.symptom == Symptom::Spike && case.readings < most)
    }

    /// The evidence for a departure from the witnesses.
    pub fn departure(&self) -> f32 {
        self.trails[0].evidence.max(self.trails[1].evidence)
    }

    /// Takes in a reading. `unrest` asks the peers how far off they are themselves, and `to_blame` whether
    /// this channel, not one of its witnesses, is behind a departure with so much evidence.
    #[inline(always)]
    pub fn observe(
        &mut self,
        seen: &Observation,
        model: &Model,
        unrest: impl FnOnce() -> f32,
        to_blame: impl FnOnce(f32) -> bool,
        mut report: impl FnMut(Episode),
    ) -> Outcome {
        let here = Trail { start: seen.time, first_step: seen.step, evidence: 0.0 };
        let residual = seen.score - seen.expected;
        let roughness = (residual - self.last_residual).abs().min((seen.score - self.last_score).abs());
        (self.last_score, self.last_residual) = (seen.score, residual);

        if seen.reading != self.run.value {
            self.run = FlatRun { value: seen.reading, length: 0, expected: [seen.expected; 2] };
            self.run_trail = here;
        }
        self.run.length = self.run.length.saturating_add(1);
        self.run.expected =
            [self.run.expected[0].min(seen.expected), self.run.expected[1].max(seen.expected)];
        let judged = model.standing != Standing::Alone;
        let stuck = model.habit.judge(&self.run, &model.profile, judged.then_some(&model.norms));

        let ratios = |unrest: f32| {
            let offset = residual / model.norms.tolerance(unrest, seen.expected);
            [offset, -offset, roughness / model.norms.step_tolerance(unrest, seen.expected)]
        };
        let idle = self.case.is_none() && self.trails.iter().all(|trail| trail.evidence == 0.0);
        let quiet = || {
            residual.abs() < model.norms.tolerance(1.0, 0.0)
                && roughness < model.norms.step_tolerance(1.0, 0.0)
        };
        if idle && stuck.is_none() && seen.jump == 0.0 && (!judged || quiet()) {
            return Outcome::default();
        }
        if idle {
            self.tally = Tally::default();
        }
        // Without the steps that follow to check against, a verdict needs a wider margin.
        let ratios = if judged { ratios(unrest()).map(|ratio| ratio / 1.7) } else { [0.0; 3] };
        self.proceed(seen, model, here, ratios, stuck, to_blame, &mut report)
    }

    #[expect(clippy::too_many_arguments)]
    fn proceed(
        &mut self,
        seen: &Observation,
        model: &Model,
        here: Trail,
        ratios: [f32; 3],
        stuck: Option<Flag>,
        to_blame: impl FnOnce(f32) -> bool,
        report: &mut impl FnMut(Episode),
    ) -> Outcome {
        let mut outcome = Outcome::default();
        self.last_jump = if seen.jump > 0.0 { Some(seen.step) } else { self.last_jump };
        if let Some(case) = &mut self.case {
            let ratio = if case.symptom == Symptom::Rough { ratios[2] } else { ratios[0].abs() };
            case.severity += 0.125 * (ratio.min(20.0) - case.severity);
            case.calm = match case.symptom {
                Symptom::Spike => {
                    if seen.jump > 0.0 {
                        0.0
                    } else {
                        f32::MAX
                    }
                }
                Symptom::Flat => {
                    if self.run.length > 1 {
                        0.0
                    } else {
                        f32::MAX
                    }
                }
                _ => (case.calm - support(1.25 * ratio)).max(0.0),
            };
            if case.calm > RECOVERED {
                // A jump that never came back was a change of level, which is for the trails to judge.
                let brief = case.symptom != Symptom::Spike || self.returned(seen, model);
                self.close(model).filter(|_| brief).into_iter().for_each(&mut *report);
            }
        }
        if self.case.as_ref().is_none_or(|case| case.symptom == Symptom::Spike) {
            for (trail, ratio) in self.trails.iter_mut().zip(ratios) {
                let from = if trail.evidence == 0.0 { here } else { *trail };
                *trail = Trail { evidence: (from.evidence + support(ratio)).max(0.0), ..from };
            }
            let worst =
                (0..3).fold(0, |w, k| if self.trails[k].evidence > self.trails[w].evidence { k } else { w });
            let (symptom, trail) = (Symptom::GRADUAL[worst], self.trails[worst]);
            let opened = if stuck.is_some() {
                Some((Symptom::Flat, self.run_trail))
            } else if trail.evidence >= ENOUGH {
                let blamed =
                    !symptom.is_departure() || model.standing == Standing::Paired || to_blame(trail.evidence);
                self.trails[worst].evidence = ENOUGH / 2.0;
                blamed.then_some((symptom, trail))
            } else {
                (seen.jump > 0.0 && self.case.is_none()).then_some((Symptom::Spike, here))
            };
            if let Some((symptom, trail)) = opened {
                if symptom == Symptom::Spike {
                    self.tally = Tally::default();
                } else {
                    self.trails = Default::default();
                }
                outcome.retracted = (seen.step - trail.first_step) as usize;
                let (detected, last) = (seen.time, seen.time);
                let abrupt = self.last_jump.is_some_and(|step| step + 2 >= trail.first_step);
                self.case = Some(Case {
                    symptom,
                    trail,
                    detected,
                    last,
                    readings: 0,
                    calm: 0.0,
                    abrupt,
                    severity: 1.0,
                });
            }
        }
        let calm = self.case.as_ref().map_or(0.0, |case| case.calm);
        if calm == 0.0 {
            self.tally.add(seen.reading, model.profile.reading(seen.expected));
        }
        outcome.flag = self.case.as_mut().map(|case| {
            case.readings += 1;
            case.last = if calm == 0.0 { seen.time } else { case.last };
            let proven = model.standing == Standing::Vouched
                && case.abrupt
                && case.severity.min(ratios[0].abs()) >= 3.0;
            match case.symptom {
                Symptom::Spike
                    if seen.jump > if model.standing == Standing::Vouched { 3.0 } else { 20.0 } =>
                {
                    Flag::Failed
                }
                Symptom::Spike => Flag::Suspect,
                Symptom::Flat => stuck.unwrap_or(Flag::Suspect),
                _ if proven => Flag::Failed,
                _ => Flag::Suspect,
            }
        });
        outcome
    }

    /// Whether this reading is nearer the expected one than the spike before it was.
    fn returned(&self, seen: &Observation, model: &Model) -> bool {
        let error = seen.reading - model.profile.reading(seen.expected);
        error / self.tally.diagnose(Symptom::Spike).1 < 0.5
    }

    /// Closes a case that has lasted long enough to be the sensor's new normal.
    pub fn settle(&mut self, model: &Model) -> Option<Episode> {
        let case = self.case.as_ref()?;
        let kind = self.tally.diagnose(case.symptom).0;
        // A drift is given longer, to show whether it goes on; a stuck sensor is never believed.
        let patience = if kind == Fault::Drift { 4 * SETTLING } else { SETTLING };
        (case.readings >= patience && kind != Fault::Stuck).then(|| self.close(model))?
    }

    fn close(&mut self, model: &Model) -> Option<Episode> {
        let episode = self.episode(0, model);
        let last = self.case.take()?.last;
        episode.map(|episode| Episode { end: Some(last), ..episode })
    }

    /// The open case.
    pub fn episode(&self, channel: usize, model: &Model) -> Option<Episode> {
        let case = self.case.as_ref()?;
        let (kind, size) = self.tally.diagnose_for(case.symptom, model.standing);
        let witnesses = model.peers.iter().map(|&peer| peer as usize).collect();
        Some(Episode {
            channel,
            kind,
            start: case.trail.start,
            end: None,
            detected: case.detected,
            size,
            witnesses,
        })
    }
}
