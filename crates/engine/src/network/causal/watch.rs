//! Watches one channel: evidence builds up along trails until it is enough to open a case.

use serde::{Deserialize, Serialize};

use super::{
    case::{Case, Signs},
    model::Model,
};
use crate::{
    Time,
    network::{
        Flag,
        faults::{ENOUGH, FlatRun, Standing, Symptom, Tally, support},
    },
};

/// Without the steps that follow to check against, tolerances must be this much wider than in hindsight.
const MARGIN: f32 = 1.5;

/// What each departure adds to that, and after how many steps half of it is forgiven.
const STRIKE: f32 = 0.75;
const FORGIVEN: f32 = 4096.0;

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

/// What the other channels can tell. They are asked only when a reading is in doubt.
pub trait Neighbours {
    /// How far off the peers are themselves, on average.
    fn unrest(&self) -> f32;
    /// Whether a witness with about this much evidence against it is behind the channel's departure.
    fn explain(&self, evidence: f32) -> bool;
}

/// Steps that speak for a fault.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    pub start: Time,
    pub first_step: u64,
    evidence: f32,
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
    pub case: Option<Box<Case>>,
    trails: [Trail; Symptom::GRADUAL.len()],
    /// The readings since the trails began.
    tally: Tally,
    run: FlatRun,
    run_trail: Trail,
    /// A channel that keeps parting from its witnesses is unlike them rather than faulty, and gets a wider margin.
    strikes: f32,
    last_jump: Option<u64>,
    last_score: f32,
    last_residual: f32,
}

impl Watch {
    /// The evidence for a departure from the witnesses.
    #[inline(always)]
    pub fn departure(&self) -> f32 {
        self.trails[0].evidence + self.trails[1].evidence
    }

    /// Holds a case that is over against the channel, unless it began with a jump as true faults do.
    pub fn strike(&mut self, case: &Case) {
        self.strikes += if case.symptom.is_departure() && !case.abrupt { STRIKE } else { 0.0 };
    }

    pub fn forgive(&mut self, steps: usize) {
        self.strikes *= (-(steps as f32) / FORGIVEN).exp2();
    }

    /// Takes in a reading. A case that it ends goes to `ended`.
    #[inline(always)]
    pub fn observe(
        &mut self,
        seen: &Observation,
        model: &Model,
        neighbours: &impl Neighbours,
        ended: impl FnOnce(&Case),
    ) -> Outcome {
        let residual = seen.score - seen.expected;
        let roughness = (residual - self.last_residual).abs().min((seen.score - self.last_score).abs());
        (self.last_score, self.last_residual) = (seen.score, residual);

        let (repeats, judged) = (seen.reading == self.run.value, model.standing != Standing::Alone);
        let stuck = if repeats {
            self.run.length = self.run.length.saturating_add(1);
            self.run.expected =
                [self.run.expected[0].min(seen.expected), self.run.expected[1].max(seen.expected)];
            model.habit.judge(&self.run, &model.profile, judged.then_some(&model.norms))
        } else {
            self.run = FlatRun { value: seen.reading, length: 1, expected: [seen.expected; 2] };
            self.run_trail = Trail::at(seen);
            None
        };

        // Nearly every reading ends here.
        let margin = MARGIN + self.strikes;
        let idle = self.case.is_none() & (self.departure() + self.trails[2].evidence == 0.0);
        let quiet = (residual.abs() < margin * model.norms.tolerance(0.5, 0.0))
            & (roughness < margin * model.norms.step_tolerance(0.5, 0.0));
        if idle & stuck.is_none() & (seen.jump == 0.0) & (quiet | !judged) {
            return Outcome::default();
        }
        if idle {
            self.tally = Tally::default();
        }
        let ratios = judged.then(|| {
            let unrest = neighbours.unrest();
            let offset = residual / (margin * model.norms.tolerance(unrest, seen.expected));
            [offset, -offset, roughness / (margin * model.norms.step_tolerance(unrest, seen.expected))]
        });
        self.weigh(
            seen,
            &Signs { ratios: ratios.unwrap_or_default(), repeats, stuck },
            model,
            neighbours,
            ended,
        )
    }

    #[inline(never)]
    fn weigh(
        &mut self,
        seen: &Observation,
        signs: &Signs,
        model: &Model,
        neighbours: &impl Neighbours,
        ended: impl FnOnce(&Case),
    ) -> Outcome {
        self.last_jump = if seen.jump > 0.0 { Some(seen.step) } else { self.last_jump };
        let closed = self.case.take_if(|case| case.is_ended_by(seen, signs));
        if let Some(case) = closed.filter(|case| case.was_real(seen, signs, model)) {
            ended(&case);
            self.strike(&case);
            (self.trails, self.tally) = Default::default();
        }

        let mut retracted = 0;
        if self.case.as_ref().is_none_or(|case| case.symptom == Symptom::Spike) {
            if let Some((symptom, trail)) = self.accuse(seen, signs, model, neighbours) {
                let abrupt = self.last_jump.is_some_and(|step| step + 2 >= trail.first_step);
                self.case = Some(Box::new(Case::open(symptom, trail, self.tally, seen.time, abrupt)));
                (self.trails, retracted) = (Default::default(), (seen.step - trail.first_step) as usize);
            } else if seen.jump > 0.0 && self.case.is_none() {
                self.case = Some(Box::new(Case::open(
                    Symptom::Spike,
                    Trail::at(seen),
                    Tally::default(),
                    seen.time,
                    true,
                )));
            }
            self.tally.add(seen.reading, model.profile.reading(seen.expected));
        }
        Outcome { flag: self.case.as_mut().map(|case| case.judge(seen, signs, model)), retracted }
    }

    /// Extends the trails, and gives the lasting symptom that there is now enough evidence for.
    fn accuse(
        &mut self,
        seen: &Observation,
        signs: &Signs,
        model: &Model,
        neighbours: &impl Neighbours,
    ) -> Option<(Symptom, Trail)> {
        if signs.stuck.is_some() {
            return Some((Symptom::Flat, self.run_trail));
        }
        for (trail, ratio) in self.trails.iter_mut().zip(signs.ratios) {
            let from = if trail.evidence == 0.0 { Trail::at(seen) } else { *trail };
            *trail = Trail { evidence: (from.evidence + support(ratio)).max(0.0), ..from };
        }
        let (symptom, trail) =
            Symptom::GRADUAL.into_iter().zip(&mut self.trails).find(|(_, t)| t.evidence >= ENOUGH)?;
        if symptom.is_departure() && model.standing != Standing::Paired && neighbours.explain(trail.evidence)
        {
            // Once that witness is withheld, what is left of the evidence will fade.
            trail.evidence = ENOUGH / 2.0;
            return None;
        }
        Some((symptom, *trail))
    }
}

impl Trail {
    #[inline(always)]
    fn at(seen: &Observation) -> Self {
        Self { start: seen.time, first_step: seen.step, evidence: 0.0 }
    }
}
