//! The channels that tell the process what to do.

use super::process::SHARED;
use crate::network::identity::Identity;

/// How a control bears on a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Setpoint,
    /// It is zero while the channel is idle.
    Status,
    /// A switch or code, of which only the changes say anything.
    Other,
}

impl Role {
    /// Whether a control at `value` accounts for a channel that is at `level`, and `usual`ly elsewhere.
    pub fn explains(self, value: f64, level: f64, usual: f64) -> bool {
        match self {
            Self::Setpoint => level == value || (level - value).abs() < SHARED * (usual - value).abs(),
            Self::Status => value == 0.0,
            Self::Other => false,
        }
    }
}

/// The set-points, switches and codes, and those that the user has declared for a channel.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    typed: Vec<(usize, Role)>,
    /// In the order of the channels that they control.
    declared: Vec<(usize, (usize, Role))>,
}

impl Controls {
    pub fn among(identities: &[Identity]) -> Self {
        let mut controls = Self::default();
        for (position, Identity { channel, nature, testifies, .. }) in identities.iter().enumerate() {
            let role = if nature.is_setpoint { Role::Setpoint } else { Role::Other };
            controls.typed.extend((nature.is_control && *testifies).then_some((position, role)));
            for (name, role) in [(&channel.setpoint, Role::Setpoint), (&channel.runs_with, Role::Status)] {
                let find =
                    |name: &String| identities.iter().position(|i| i.testifies && i.channel.name == *name);
                controls
                    .declared
                    .extend(name.as_ref().and_then(find).map(|control| (position, (control, role))));
            }
        }
        controls
    }

    pub fn are_none(&self) -> bool {
        self.typed.is_empty() && self.declared.is_empty()
    }

    /// Those declared for a channel, those of its own source, and those of none.
    pub fn of<'a>(
        &'a self,
        channel: usize,
        identities: &'a [Identity],
    ) -> impl Iterator<Item = (usize, Role)> + 'a {
        let source = |channel: usize| &identities[channel].channel.source;
        let applies = move |&(control, _): &(usize, Role)| {
            source(control).is_empty() || source(control) == source(channel)
        };
        let declared = self.declared[self.declared.partition_point(|declared| declared.0 < channel)..].iter();
        let declared = declared.take_while(move |declared| declared.0 == channel).map(|declared| declared.1);
        declared.chain(self.typed.iter().copied().filter(applies))
    }
}
