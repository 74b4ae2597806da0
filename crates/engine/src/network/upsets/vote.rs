//! A k-out-of-n vote on whether the channels that are out of control stand for the process.

use sensemble_core::{Kind, Quantity};

use crate::network::{groups::Links, identity::Identity};

/// The departure, in limits, at which a channel votes for an upset.
pub const VOTE: f32 = 1.4;
/// The same for a channel that is the only witness.
pub const LONE_VOTE: f32 = 1.5;
/// An upset takes the vote of one in this many channels.
const CHANNELS_PER_VOTE: usize = 50;

/// What the monitor is told of the channels.
#[derive(Clone, Copy)]
pub struct Voters<'a> {
    pub identities: &'a [Identity],
    pub links: &'a Links,
}

impl Voters<'_> {
    /// Totals, showers and angles have no usual level, and a set-point is no sensor.
    pub fn is_watched(&self, channel: usize) -> bool {
        let Identity { channel, testifies, .. } = &self.identities[channel];
        *testifies
            && channel.quantity != Some(Quantity::Precipitation)
            && matches!(channel.kind, Kind::Level | Kind::Maximum | Kind::Minimum | Kind::Switch)
    }

    /// Whether the channels that are beyond their limits, `out`, stand for the process, of which `ready` are watched.
    ///
    /// One alone does so only in a small network, where no other sensor could have seen the same, and no test doubts it.
    pub fn agree(&self, out: &[usize], ready: usize, may_stand_alone: impl Fn(usize) -> bool) -> bool {
        let is_copy = |channel: usize| {
            let copies = self.links.of(channel).iter().filter(|link| link.copy);
            copies
                .map(|link| link.other as usize)
                .any(|other| other < channel && out.binary_search(&other).is_ok())
        };
        let votes = out.iter().filter(|&&channel| !is_copy(channel)).count();
        let is_sole_witness = |&channel: &usize| {
            let own = &self.identities[channel];
            let namesakes = self.identities.iter().filter(|other| own.is_namesake_of(other));
            may_stand_alone(channel) && self.links.peers(channel).is_empty() && namesakes.count() <= 1
        };
        votes * CHANNELS_PER_VOTE >= ready && (votes > 1 || ready > 1 && out.iter().any(is_sole_witness))
    }
}
