//! What a regressor's specialists have found, in the user's units.

use serde::Serialize;

use super::Regressor;
use crate::agents::regression::{NumberAgent, specialists::FIRST_INPUT};
use crate::features::Lag;
use crate::overmind::{Adoption, Regime, SimilarityGraph};

/// The regimes of a target, and what became of inputs that came late. `I` names an input.
#[derive(Clone, Debug, Serialize)]
pub struct Regimes<I = usize> {
    /// Whether the specialists have a say at present. If not, these are the ones that would wake now.
    pub awake: bool,
    /// The inputs that each regime's centre and importances are of.
    pub inputs: Vec<I>,
    /// The regimes of a sample of the history.
    pub regimes: Vec<Regime>,
    /// Their specialists' network.
    pub web: SimilarityGraph,
    /// The latest inputs that came after learning began. Specialists are numbered as they were then.
    pub adoptions: Vec<Adoption<I>>,
}

impl<I> Regimes<I> {
    /// The same with other names for the inputs.
    pub fn named<J>(self, name: impl Fn(I) -> J) -> Regimes<J> {
        let Self { awake, inputs, regimes, web, adoptions } = self;
        let adoptions = adoptions.into_iter().map(|adoption| adoption.named(&name)).collect();
        Regimes { awake, inputs: inputs.into_iter().map(name).collect(), regimes, web, adoptions }
    }
}

impl Regressor {
    /// Its specialists' regimes, once they have enough labels. Asking changes nothing, and takes a few milliseconds.
    pub fn regimes(&self) -> Option<Regimes> {
        let (member, specialists) =
            self.base.refining.members.iter().find_map(|member| match &member.agent {
                NumberAgent::Specialists(specialists) => Some((member, specialists)),
                _ => None,
            })?;
        let seen = member.view().filter(|&(column, ..)| column >= FIRST_INPUT);
        let mut inputs: Vec<usize> = seen.filter_map(|(_, feature, _)| Some(Lag::at(feature)?.0)).collect();
        let (overmind, unit) = (specialists.overmind()?, self.labels.scaler.unit()?);

        let in_units = |adoption: &Adoption| {
            let (error_without, error_with) = (adoption.error_without * unit, adoption.error_with * unit);
            Adoption { input: inputs[adoption.input], error_without, error_with, ..adoption.clone() }
        };
        let adoptions = specialists.adoptions.iter().map(in_units).collect();
        let mut regimes = overmind.regimes();
        inputs.truncate(overmind.history().width());
        for regime in &mut regimes {
            regime.label = self.labels.scaler.unscale(regime.label as f32);
            for (centre, &input) in regime.centre.iter_mut().zip(&inputs) {
                *centre = self.inputs.scaler(input).unscale(*centre as f32);
            }
        }
        Some(Regimes { awake: specialists.is_awake(), inputs, regimes, web: overmind.web(), adoptions })
    }
}
