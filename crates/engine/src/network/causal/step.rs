//! One step of the whole network.

use super::{Agent, watch::Observation};
use crate::{
    Time,
    network::{
        Episode, Flag, Network,
        estimate::{DAILY_TERMS, Estimate, Shape, daily_terms, robust_weight},
        faults::{ABSENT, Standing, spike_limit},
    },
};

/// What one agent shows the others during a step.
#[derive(Clone, Copy, Default)]
struct Seat {
    /// The reading, or a twin's in its place.
    reading: f64,
    /// Its score; NaN if there is none.
    own: f32,
    /// What the witnesses expect.
    expected: f32,
    /// The size of a jump, in multiples of the limit; zero for none.
    jump: f32,
    /// The evidence, before this step, that it has departed from its witnesses.
    departure: f32,
    /// How far off it is, as its peers hear it.
    unrest: f32,
    /// Whether an estimate is shown in place of the reading.
    absent: bool,
}

/// The working memory of a step. Nothing in it outlives the step.
#[derive(Default)]
pub struct Table {
    seats: Vec<Seat>,
    /// Each channel's score now and one step ago, as its witnesses see it.
    scores: Vec<[f32; 2]>,
    daily: [f32; DAILY_TERMS],
    absent: Vec<(usize, f32)>,
    jumped: Vec<usize>,
}

impl Network {
    /// Judges, estimates and learns one step. `said` receives each channel's verdict and estimate.
    pub(in crate::network) fn step(
        &mut self,
        time: Time,
        readings: &[f64],
        table: &mut Table,
        episodes: &mut Vec<Episode>,
        mut said: impl FnMut(usize, Flag, Estimate),
    ) {
        table.daily = daily_terms(self.clock, time);
        table.lay(&mut self.agents, readings);
        table.complete(&self.agents);
        if table.withhold_jumps(&self.agents).any(|channel| self.identities[channel].testifies) {
            table.complete(&self.agents);
        }
        for (channel, (agent, &reading)) in self.agents.iter_mut().zip(readings).enumerate() {
            if agent.born.is_none() && !reading.is_nan() {
                agent.born = Some(self.schedule.steps());
                if self.identities[channel].testifies {
                    self.schedule.hasten();
                }
            }
            let report = |episode| episodes.push(Episode { channel, ..episode });
            let (flag, estimate) = if agent.model.profile.shape.is_linear() {
                agent.conclude(table, channel, (time, self.schedule.steps()), reading, report)
            } else {
                agent.conclude_alone(reading)
            };
            said(channel, flag, estimate);
        }
        self.times.push(time);
        if self.schedule.tick() {
            self.refit(episodes);
        }
    }
}

impl Table {
    fn lay(&mut self, agents: &mut [Agent], readings: &[f64]) {
        self.seats.clear();
        self.scores.clear();
        self.absent.clear();
        for (channel, (agent, &(mut reading))) in agents.iter_mut().zip(readings).enumerate() {
            let model = &agent.model;
            if reading.is_nan() {
                let mut twins =
                    model.twins.iter().map(|(twin, conversion)| conversion.apply(readings[*twin as usize]));
                reading = twins.find(|value| value.is_finite()).unwrap_or(reading);
            }
            model.wander.advance(&mut agent.belief);
            let own = model.profile.score(reading);
            let absent = reading.is_nan() || agent.watch.withholds(model) || !model.profile.shape.is_linear();
            if absent {
                self.absent.push((channel, 0.0));
            }
            self.scores.push([if absent { agent.score } else { own }, agent.score]);
            self.seats.push(Seat {
                reading,
                own,
                absent,
                departure: agent.watch.departure(),
                ..Seat::default()
            });
        }
    }

    #[inline(always)]
    fn expect(&self, agent: &Agent) -> f32 {
        let regression = &agent.model.regression;
        let daily: f32 = regression.daily.iter().zip(&self.daily).map(|(a, b)| a * b).sum();
        let [now, before] = regression.terms.iter().fold([daily, 0.0], |sums, &(witness, factors)| {
            let scores = self.scores[witness as usize];
            [sums[0] + factors[0] * scores[0], sums[1] + factors[1] * scores[1]]
        });
        now + before
    }

    /// Estimates the absent channels, who may be each other's witnesses, and then what all should read.
    fn complete(&mut self, agents: &[Agent]) {
        self.absent.iter().for_each(|&(channel, _)| self.scores[channel][0] = agents[channel].score);
        for _ in 0..2 {
            for at in 0..self.absent.len() {
                let agent = &agents[self.absent[at].0];
                self.absent[at].1 = self.expect(agent) + agent.model.wander.expect(&agent.belief).0;
            }
            // Estimates that rest only on each other must not run away.
            for &(channel, score) in &self.absent {
                let limit = agents[channel].score.abs().max(4.0);
                self.scores[channel][0] = score.clamp(-limit, limit);
            }
        }
        for (channel, agent) in agents.iter().enumerate() {
            let expected = self.expect(agent);
            let seat = &mut self.seats[channel];
            seat.expected = expected;
            seat.unrest = if seat.absent { ABSENT } else { agent.model.norms.unrest(seat.own - expected) };
        }
    }

    /// Keeps from the others each reading that jumped further than any of its witnesses did.
    fn withhold_jumps(&mut self, agents: &[Agent]) -> impl Iterator<Item = usize> {
        self.jumped.clear();
        for (channel, (seat, agent)) in self.seats.iter_mut().zip(agents).enumerate() {
            let (residual, variance) = agent.model.wander.expect(&agent.belief);
            let (moved, error) =
                ((seat.own - agent.score).abs(), (seat.own - seat.expected - residual).abs());
            if moved.min(error) < spike_limit(agent.surprise) || seat.absent {
                continue;
            }
            let usual = agent
                .surprise
                .max(agent.model.profile.resolution)
                .max(0.7 * (variance + agent.blindness).sqrt());
            // When the witnesses jump too, only the size of the event is in doubt.
            let expected_move = (seat.expected + residual - agent.score).abs();
            let jump = moved.min(error) / (spike_limit(usual) + 2.0 * expected_move);
            if jump > 1.0
                && agent.model.profile.shape == Shape::Level
                && agent.watch.admits_jump(&agent.model)
            {
                seat.jump = jump;
                self.jumped.push(channel);
            }
        }
        for &channel in &self.jumped {
            // A jump that a peer made as well is news, not a fault.
            let moved = |c: usize| self.scores[c][0] - self.scores[c][1];
            let shares_it = |&&peer: &&u32| (moved(peer as usize) / moved(channel)).abs() > 0.4;
            let peers = &agents[channel].model.peers;
            if 2 * peers.iter().filter(shares_it).count() >= peers.len().max(1) {
                self.seats[channel].jump = 0.0;
            } else {
                self.seats[channel].absent = true;
                self.absent.push((channel, 0.0));
            }
        }
        self.jumped.iter().copied().filter(|&channel| self.seats[channel].absent)
    }

    /// Whether a witness with more against it accounts for much of this channel's residual.
    fn explains(&self, agent_terms: &[(u32, [f32; 2])], residual: f32, evidence: f32) -> bool {
        agent_terms.iter().any(|&(witness, [now, before])| {
            let seat = &self.seats[witness as usize];
            let passed_on = -(now + before) * (seat.own - seat.expected) / residual;
            !seat.absent
                && seat.departure > 0.8 * evidence
                && passed_on > 0.5
                && passed_on.abs() > (now + before).abs()
        })
    }
}

impl Agent {
    #[inline(always)]
    fn conclude(
        &mut self,
        table: &Table,
        channel: usize,
        (time, step): (Time, u64),
        reading: f64,
        report: impl FnMut(Episode),
    ) -> (Flag, Estimate) {
        let (seat, model) = (&table.seats[channel], &self.model);
        if seat.absent {
            let absent = model.regression.shares().filter(|&(witness, _)| table.seats[witness].absent);
            let (blind, most) = (absent.map(|(_, share)| share).sum::<f32>().powi(2), model.profile.variance);
            self.blindness = (self.blindness + blind * model.step_variance * (1.0 - self.blindness / most))
                .min(blind * most);
        }
        let (wander, variance) = model.wander.expect(&self.belief);
        let variance = variance + self.blindness;
        let limit = self.score.abs().max(if self.blindness > 0.3 * variance { 4.0 } else { f32::MAX });
        let (score, reach) = ((seat.expected + wander).clamp(-limit, limit), self.stretch * variance.sqrt());
        let mut estimate = model.profile.estimate(score, variance, reach);

        let peers = || model.peers.iter().map(|&peer| &table.seats[peer as usize]);
        let residual = seat.own - seat.expected;
        let outcome = if seat.reading.is_nan() {
            Default::default()
        } else {
            let absurd = seat.jump > if model.standing == Standing::Vouched { 3.0 } else { 20.0 };
            let jump = (seat.jump > 0.0).then_some(if absurd { Flag::Failed } else { Flag::Suspect });
            let seen = Observation {
                time,
                step,
                reading: seat.reading,
                score: seat.own,
                expected: seat.expected,
                jump,
            };
            let unrest = || peers().map(|peer| peer.unrest).sum::<f32>() / model.peers.len() as f32;
            let to_blame = |evidence| !table.explains(&model.regression.terms, residual, evidence);
            self.watch.observe(&seen, model, unrest, to_blame, report)
        };
        self.history.retract(outcome.retracted);

        let sound = !seat.reading.is_nan() && outcome.flag.is_none();
        if sound {
            let error = (residual - wander).abs();
            self.surprise += 0.0625 * (error.min(3.0 * self.surprise + 0.1) - self.surprise);
            self.stretch = (self.stretch * if error > reach { 1.018 } else { 0.998 }).clamp(0.3, 10.0);
            (self.score, self.blindness) = (seat.own, 0.0);
            model.wander.observe(&mut self.belief, residual);
            let trust = robust_weight(residual, 1.5 * model.norms.residual);
            self.history.push(seat.reading, (254.0 * trust) as u8 + 1);
        } else {
            self.score = if seat.absent { score } else { seat.own };
            self.history.push(model.profile.reading(score), 0);
        }

        if reading.is_nan() {
            if sound {
                estimate = Estimate { value: seat.reading, below: 0.0, above: 0.0 };
            }
            return (Flag::Missing, estimate);
        }
        let judged = model.standing != Standing::Alone && peers().any(|peer| !peer.absent);
        (outcome.flag.unwrap_or(if judged { Flag::Good } else { Flag::NotJudged }), estimate)
    }

    fn conclude_alone(&mut self, reading: f64) -> (Flag, Estimate) {
        let shape = self.model.profile.shape;
        let estimate = self.solo.ahead(shape);
        self.solo.observe(shape, reading);
        self.history.push(reading, if reading.is_nan() { 0 } else { u8::MAX });
        (if reading.is_nan() { Flag::Missing } else { Flag::NotJudged }, estimate)
    }
}
