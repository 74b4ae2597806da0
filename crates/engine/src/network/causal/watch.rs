//! Watches one channel beside its peers: CUSUM statistics build up until they declare a departure.

use serde::{Deserialize, Serialize};

use super::{
    case::Case,
    departure::{Departure, Signs},
    model::ChannelModel,
};
use crate::network::faults::{
    Evidence, Moment, POLICY, Standing, Tally, Test,
    agents::residual::{Cusum, FAMILIAR},
    process::SHARED,
};

/// A departure began with a jump if there was one within this many steps.
const ABRUPT: u64 = 2;

/// One reading beside what was expected of it.
pub struct Observation {
    pub now: Moment,
    pub reading: f64,
    pub score: f32,
    /// The score that the witnesses expect.
    pub expected: f32,
    /// How far it jumped from both its witnesses and its own past, in multiples of the limit; zero if it did not.
    pub jump: f32,
    /// Whether it equals the last reading, and whether it does so where a sound sensor rests or clips.
    pub repeats: bool,
    pub rests: bool,
}

/// What the other channels can tell. They are asked only when a reading is in doubt.
pub trait Neighbours {
    /// How far off the peers are themselves, on average.
    fn unrest(&self) -> f32;
    /// How far the reading is above its peers' own scores.
    fn lead(&self) -> f32;
    /// Whether a witness with about this CUSUM `statistic` is behind the channel's departure.
    fn explain(&self, statistic: f32) -> bool;
    /// Whether at least two peers, and all that are there, read within `distance` of `reading`.
    fn read_near(&self, reading: f64, distance: f64) -> bool;
}

/// What a reading changed.
#[derive(Default)]
pub struct Outcome {
    /// `None` for a reading to learn from.
    pub evidence: Option<Evidence>,
    /// How many earlier steps have turned out to be faulty.
    pub retracted: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    pub departure: Option<Box<Departure>>,
    pub cusum: Cusum,
    /// The readings since the statistics left zero.
    tally: Tally,
    last_jump: Option<u64>,
    /// The offset that was last accepted as the sensor's new normal. To undo it is a recovery.
    pub accepted: f64,
}

impl Watch {
    /// Notes that a departure is over.
    pub fn close(&mut self, departure: &Departure) {
        self.cusum.restart(departure.case.test, departure.abrupt);
        if self.cusum.is_zero() {
            self.tally = Tally::default();
        }
    }

    /// Leaves the readings from `since` on to another test. Gives the case of a departure that began well before.
    pub fn hand_over(&mut self, since: Moment) -> Option<Case> {
        self.cusum.clear();
        let departure = self.departure.take()?;
        let is_earlier = departure.case.since.step + ABRUPT < since.step && departure.is_reported();
        is_earlier.then(|| Case { last: departure.case.last.min(since.time), ..departure.case })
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
        let (errors, judged) =
            (self.cusum.measure(seen.score, seen.expected), model.standing != Standing::Alone);
        // Nearly every reading ends here.
        let idle = self.departure.is_none() & self.cusum.is_zero();
        if idle & (seen.jump == 0.0) & (errors.are_quiet(&model.norms) | !judged) {
            return Outcome::default();
        }
        if idle {
            self.tally = Tally::default();
        }
        let mut signs = Signs::default();
        if judged {
            signs.unrest = neighbours.unrest();
            let errors = errors.within(neighbours.lead());
            signs.ratios =
                self.cusum.ratios(errors, signs.unrest, &model.norms, model.youth, self.may_open());
            // A clipped sensor parts from its witnesses for good reason. Only the flat line test can tell.
            if seen.rests && self.may_open() && seen.score.abs() < FAMILIAR {
                signs.ratios = [0.0; 2];
            }
        }
        self.weigh(seen, &signs, model, neighbours, ended)
    }

    /// Whether a lasting departure could still be declared. A spike may turn out to be the start of one.
    fn may_open(&self) -> bool {
        self.departure.as_ref().is_none_or(|departure| departure.is_spike())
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
        self.last_jump = if seen.jump > 0.0 { Some(seen.now.step) } else { self.last_jump };
        if let Some(departure) = self.departure.take_if(|departure| departure.is_ended_by(seen, signs)) {
            if departure.was_real(seen, model) {
                ended(&departure.case);
            }
            if departure.was_real(seen, model) || !departure.is_spike() {
                self.close(&departure);
            }
        }

        let (mut retracted, expected) = (0, model.profile.reading(seen.expected));
        if self.may_open() {
            let error = seen.reading - expected;
            let is_repair = |accepted: f64| {
                let near = SHARED * error.abs();
                (error + accepted).abs() < near || neighbours.read_near(seen.reading, near)
            };
            if let Some((test, since)) = self.declare(seen, signs, model, neighbours) {
                let abrupt = self.last_jump.is_some_and(|step| step + ABRUPT >= since.step);
                let case = Case { tally: self.tally, ..Case::open(test, since, seen.now) };
                let is_repair = test == Test::Residual && is_repair(self.accepted);
                self.departure = Some(Box::new(Departure::new(case, abrupt, is_repair)));
                self.cusum.clear();
                retracted = (seen.now.step - since.step) as usize;
            } else if seen.jump > 0.0 && self.departure.is_none() {
                let spike = Case::open(Test::Spike, seen.now, seen.now);
                self.departure = Some(Box::new(Departure::new(spike, true, is_repair(self.accepted))));
            }
            self.tally.add(seen.reading, expected);
        }
        let weigh = |departure: &mut Departure| {
            let evidence = departure.weigh(seen, signs, model);
            if departure.is_excused { evidence.test.doubts(0.0) } else { evidence }
        };
        Outcome { evidence: self.departure.as_deref_mut().map(weigh), retracted }
    }

    /// Adds a step to the statistics, and gives the test that one of them now decides, and since when.
    fn declare(
        &mut self,
        seen: &Observation,
        signs: &Signs,
        model: &ChannelModel,
        neighbours: &impl Neighbours,
    ) -> Option<(Test, Moment)> {
        let (test, statistic) = self.cusum.add(seen.now, signs.ratios)?;
        if test == Test::Residual && model.standing != Standing::Paired && neighbours.explain(statistic.sum) {
            // Once that witness is withheld, what is left of the statistic will fade.
            statistic.sum = POLICY.decision_threshold / 2.0;
            return None;
        }
        Some((test, statistic.since))
    }
}
