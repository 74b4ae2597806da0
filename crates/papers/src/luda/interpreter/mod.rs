//! Cross-understanding for one agent among others, as Marcillaud and colleagues set it out (LUDA, 2021).

mod assembly;
mod contributor;
mod morph;

use self::{assembly::Assembly, contributor::Contributor};
use sensemble_core::Channel;
use sensemble_engine::{
    Block, Clock, Time,
    network::{Group, Network, consensus, weighted_mean},
};

/// The black box that acts on the interpreted values.
pub trait DecisionProcess {
    /// Acts on one value per principal datum, NaN where there is none.
    ///
    /// Where it then learns what a value should have been, it writes that to `ideal`, which starts as NaN.
    fn decide(&mut self, values: &[f64], ideal: &mut [f64]);
}

impl<F: FnMut(&[f64], &mut [f64])> DecisionProcess for F {
    fn decide(&mut self, values: &[f64], ideal: &mut [f64]) {
        self(values, ideal);
    }
}

/// How links, groups and weights are learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// As in a [`Network`], with each member weighted by its noise.
    Default,
    /// The paper's: a link for every pair, fitted to its three worst observations, and weights that move in steps.
    WorstThree,
}

enum Learner {
    Network(Box<Network>),
    Assembly(Assembly),
}

/// Turns an agent's own and its neighbours' data into inputs for its decisions.
///
/// The agent has sensors of its own, its *principal* data, and hears its neighbours' *extero* data in units it
/// does not know. An interpreter finds which of those say the same as its own, and hands the agent's
/// [`DecisionProcess`] one value per principal datum, in the agent's own unit, even when its own sensor is silent.
///
/// Data are numbered with the principal ones first.
///
/// ```
/// use sensemble_papers::luda::{Interpreter, Rule};
///
/// // Our speed in km/h, and a neighbour's in mph.
/// let mut interpreter = Interpreter::new(Rule::Default, 1, 1, 0);
/// let mut drive = |_speed: &[f64], _ideal: &mut [f64]| {};
/// for cycle in 0..60 {
///     let speed = f64::from(cycle * 37 % 90);
///     interpreter.cycle(&[speed], &[speed / 1.609], &mut drive);
/// }
/// let understood = interpreter.cycle(&[f64::NAN], &[31.0], &mut drive);
/// assert!((understood[0] - 49.9).abs() < 0.1);
/// ```
pub struct Interpreter {
    learner: Learner,
    /// For each principal datum, the data that say the same, itself included.
    contributors: Vec<Vec<Contributor>>,
    groups: Vec<Group>,
    data: usize,
    cycles: Time,
    /// The cycle after which the groups are next renewed.
    due: Time,
}

impl Interpreter {
    /// An interpreter for so many data of each kind.
    pub fn new(rule: Rule, principal: usize, extero: usize, seed: u64) -> Self {
        let data = principal + extero;
        let learner = match rule {
            Rule::WorstThree => Learner::Assembly(Assembly::new(data)),
            Rule::Default => {
                let mut network = Network::new(Clock::Rows, seed);
                (0..data).for_each(|_| _ = network.add_channel(&Channel::named("", None), true));
                Learner::Network(Box::new(network))
            }
        };
        let contributors = (0..principal).map(|datum| vec![Contributor::new(datum)]).collect();
        Self { learner, contributors, groups: Vec::new(), data, cycles: 0, due: 0 }
    }

    /// Interprets one cycle's data, lets `process` decide, learns, and returns the values it was given.
    ///
    /// NaN is a missing datum. Without ideal values, the default rule weights each datum by how well it agrees
    /// with the rest of its group, and the paper's weights all alike.
    ///
    /// # Panics
    /// If there are not as many data of each kind as [`Self::new`] was told.
    pub fn cycle(
        &mut self,
        principal: &[f64],
        extero: &[f64],
        process: &mut impl DecisionProcess,
    ) -> Vec<f64> {
        let data = [principal, extero].concat();
        assert!(
            principal.len() == self.contributors.len() && data.len() == self.data,
            "the number of data must not change"
        );
        let by_steps = matches!(self.learner, Learner::Assembly(_));
        let fuse = |contributors: &Vec<Contributor>| {
            let heard = contributors.iter().map(|contributor| contributor.proposal(&data, by_steps));
            let mut heard: Vec<(f64, f64)> = heard.filter(|(value, _)| value.is_finite()).collect();
            if by_steps { weighted_mean(&heard) } else { consensus(&mut heard) }
        };
        let values: Vec<f64> = self.contributors.iter().map(fuse).collect();

        let mut ideal = vec![f64::NAN; values.len()];
        process.decide(&values, &mut ideal);
        for ((contributors, &value), ideal) in self.contributors.iter_mut().zip(&values).zip(ideal) {
            contributors.iter_mut().for_each(|contributor| contributor.learn(&data, value, ideal));
        }
        self.learn(&data);
        values
    }

    /// The groups that the values come from.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The value of a `principal` datum as one other `datum` in its group would have it.
    pub fn translate(&self, datum: usize, value: f64, principal: usize) -> Option<f64> {
        let group = self.contributors.get(principal)?;
        Some(group.iter().find(|contributor| contributor.datum == datum)?.convert(value))
    }

    fn learn(&mut self, data: &[f64]) {
        self.cycles += 1;
        self.groups = match &mut self.learner {
            Learner::Assembly(assembly) => assembly.learn(data),
            Learner::Network(network) => {
                network.advance(&Block { times: &[self.cycles], columns: data.chunks(1).collect() });
                if self.cycles < self.due {
                    return;
                }
                // The more is known, the less one more cycle changes.
                self.due = self.cycles + (self.cycles / 16).min(256);
                network.groups()
            }
        };

        let mut memberships = vec![None; self.contributors.len()];
        for group in &self.groups {
            for member in group.members.iter().filter(|member| member.channel < self.contributors.len()) {
                memberships[member.channel] = Some((group, member));
            }
        }
        for ((principal, contributors), membership) in
            self.contributors.iter_mut().enumerate().zip(memberships)
        {
            let known = |datum: usize| {
                let found = contributors.iter().find(|contributor| contributor.datum == datum);
                found.cloned().unwrap_or(Contributor::new(datum))
            };
            *contributors = match membership {
                Some((group, own)) => {
                    group.members.iter().map(|member| known(member.channel).between(member, own)).collect()
                }
                None => vec![Contributor::new(principal)],
            };
        }
    }
}
