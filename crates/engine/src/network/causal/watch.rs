//! Watches one channel: evidence builds up along trails until it is enough to open a case.

use serde::{Deserialize, Serialize};

use super::{
    case::{Case, Signs},
    model::ChannelModel,
    trails::{Trail, Trails},
};
use crate::{
    Time,
    network::{
        Flag,
        faults::{ENOUGH, FlatRun, Standing, Symptom, Tally},
    },
};

/// After this many steps, half of what a channel has done is forgotten.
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
    /// How far the reading is above its peers' own scores.
    fn lead(&self) -> f32;
    /// Whether a witness with about this much evidence against it is behind the channel's departure.
    fn explain(&self, evidence: f32) -> bool;
}

/// What a reading changed.
#[derive(Default)]
pub struct Outcome {
    /// `None` for a reading to learn from.
    pub flag: Option<Flag>,
    /// How many earlier steps have turned out to be faulty.
    pub retracted: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    pub case: Option<Box<Case>>,
    pub trails: Trails,
    /// The readings since the trails began.
    tally: Tally,
    run: FlatRun,
    run_trail: Trail,
    last_jump: Option<u64>,
    /// The largest recent jumps that no peer could check, as scores, the smallest first.
    leaps: [f32; 3],
    /// Whether the last such jump was one more of those.
    habitual: bool,
}

impl Watch {
    /// Notes that a case is over.
    pub fn close(&mut self, case: &Case) {
        self.trails.restart(case);
        if self.trails.are_empty() {
            self.tally = Tally::default();
        }
    }

    pub fn forgive(&mut self, steps: usize) {
        let kept = (-(steps as f32) / FORGIVEN).exp2();
        self.trails.forgive(kept);
        self.leaps = self.leaps.map(|leap| leap * kept);
    }

    /// Notes a jump of this `size`, which `may_be_habit` if it is moderate and no peer could check it.
    pub fn note_jump(&mut self, size: f32, may_be_habit: bool) {
        if self.case.is_none() {
            self.habitual = may_be_habit && size < 1.5 * self.leaps[0];
            self.leaps[0] = self.leaps[0].max(if may_be_habit { size } else { 0.0 });
            self.leaps.sort_unstable_by(f32::total_cmp);
        }
    }

    /// Whether a case is worth reporting. A channel that keeps leaping alike, as a switched load does, is built so.
    pub fn reports(&self, case: &Case) -> bool {
        !(self.habitual && case.symptom == Symptom::Spike)
    }

    /// Takes in a reading. A case that it ends goes to `ended`.
    #[inline(always)]
    pub fn observe(
        &mut self,
        seen: &Observation,
        model: &ChannelModel,
        neighbours: &impl Neighbours,
        ended: impl FnOnce(&Case),
    ) -> Outcome {
        let errors = self.trails.measure(seen);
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
        let idle = self.case.is_none() & self.trails.are_empty();
        if idle & stuck.is_none() & (seen.jump == 0.0) & (errors.are_quiet(model) | !judged) {
            return Outcome::default();
        }
        if idle {
            self.tally = Tally::default();
        }
        let mut signs = Signs { ratios: [0.0; 3], repeats, stuck, unrest: 0.0 };
        if judged {
            signs.unrest = neighbours.unrest();
            let errors = errors.within(neighbours.lead());
            signs.ratios = self.trails.ratios(errors, seen.expected, signs.unrest, model, self.may_open());
            // A clipped sensor parts from its witnesses for good reason. Only the rule for flat runs can tell.
            if repeats && self.may_open() && seen.score.abs() < 3.0 && model.profile.may_rest_at(seen.reading)
            {
                signs.ratios = [0.0; 3];
            }
        }
        self.weigh(seen, &signs, model, neighbours, ended)
    }

    /// Whether a lasting symptom could still open a case. A spike may turn out to be the start of one.
    fn may_open(&self) -> bool {
        self.case.as_ref().is_none_or(|case| case.symptom == Symptom::Spike)
    }

    #[inline(never)]
    fn weigh(
        &mut self,
        seen: &Observation,
        signs: &Signs,
        model: &ChannelModel,
        neighbours: &impl Neighbours,
        ended: impl FnOnce(&Case),
    ) -> Outcome {
        self.last_jump = if seen.jump > 0.0 { Some(seen.step) } else { self.last_jump };
        let closed = self.case.take_if(|case| case.is_ended_by(seen, signs));
        if let Some(case) = closed.filter(|case| case.was_real(seen, signs, model)) {
            if self.reports(&case) {
                ended(&case);
            }
            self.close(&case);
        }

        let mut retracted = 0;
        if self.may_open() {
            if let Some((symptom, trail)) = self.accuse(seen, signs, model, neighbours) {
                let abrupt = self.last_jump.is_some_and(|step| step + 2 >= trail.first_step);
                self.case = Some(Box::new(Case::open(symptom, trail, self.tally, seen.time, abrupt)));
                self.trails.clear();
                retracted = (seen.step - trail.first_step) as usize;
            } else if seen.jump > 0.0 && self.case.is_none() {
                let spike = Case::open(Symptom::Spike, Trail::at(seen), Tally::default(), seen.time, true);
                self.case = Some(Box::new(spike));
            }
            self.tally.add(seen.reading, model.profile.reading(seen.expected));
        }
        let silent = self.case.as_ref().is_some_and(|case| !self.reports(case));
        let flag = self.case.as_mut().map(|case| case.judge(seen, signs, model));
        Outcome { flag: if silent { Some(Flag::NotJudged) } else { flag }, retracted }
    }

    /// Extends the trails, and gives the lasting symptom that there is now enough evidence for.
    fn accuse(
        &mut self,
        seen: &Observation,
        signs: &Signs,
        model: &ChannelModel,
        neighbours: &impl Neighbours,
    ) -> Option<(Symptom, Trail)> {
        if signs.stuck.is_some() {
            return Some((Symptom::Flat, self.run_trail));
        }
        let (symptom, trail) = self.trails.extend(seen, signs.ratios)?;
        if symptom.is_departure() && model.standing != Standing::Paired && neighbours.explain(trail.evidence)
        {
            // Once that witness is withheld, what is left of the evidence will fade.
            trail.evidence = ENOUGH / 2.0;
            return None;
        }
        Some((symptom, *trail))
    }
}
