//! What is stable of a saved network, and a network that is rebuilt from that by replay.

use sensemble_core::packed;
use sensemble_learn::saved::{Revision, Sealed, Unsound, require};
use serde::{Deserialize, Serialize};

use super::{Episode, Network, Upset};
use crate::{Block, Time};

/// Of all that the network has worked out from its readings.
const NETWORK: Revision = Revision { learner: "network", number: 1 };

/// The latest steps, as they were read.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedNetwork {
    /// Strictly increasing.
    #[serde(with = "packed")]
    times: Vec<Time>,
    /// For each channel, a reading at each of the times.
    readings: Vec<Readings>,
    open_episodes: Vec<Episode>,
    open_upset: Option<Upset>,
    /// They lack the readings, which would double the size.
    weights: Option<Sealed>,
}

/// In the channel's own unit. NaN is missing, or was found faulty and is no longer known.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Readings(#[serde(with = "packed")] Vec<f64>);

impl SavedNetwork {
    fn check(&self, channels: usize, last_time: Option<Time>) -> Result<(), Unsound> {
        let is_whole = |column: &Readings| column.0.len() == self.times.len();
        require(
            self.readings.len() == channels && self.readings.iter().all(is_whole),
            "its recent readings are not one for each channel and step",
        )?;
        let is_in_order = self.times.is_sorted_by(|a, b| a < b) && self.times.last().copied() == last_time;
        require(is_in_order, "its recent steps do not lead up to its last")?;
        require(self.times.first().is_none_or(|&first| is_time(first)), "its recent steps are in no era")?;
        let is_past = |time: &Time| is_time(*time) && Some(*time) <= last_time;
        let are_known = |members: &[usize]| members.iter().all(|&channel| channel < channels);
        let is_sound = |Episode { channel, start, end, detected, witnesses, .. }: &Episode| {
            *channel < channels
                && are_known(witnesses)
                && end.is_none()
                && is_past(start)
                && is_past(detected)
        };
        require(self.open_episodes.iter().all(is_sound), "an open fault has no such channel or step")?;
        let is_sound =
            |upset: &Upset| are_known(&upset.channels) && is_past(&upset.start) && is_past(&upset.detected);
        require(self.open_upset.iter().all(is_sound), "an open upset has no such channel or step")
    }
}

/// Whether sums and differences of a few such times stay within their type.
pub fn is_time(time: Time) -> bool {
    time.unsigned_abs() < 1 << 60
}

impl Network {
    pub(crate) fn save(&self) -> SavedNetwork {
        let (mut rest, steps) = (self.clone(), self.schedule.steps());
        let readings = rest.agents.iter_mut().map(|agent| Readings(agent.take_readings(steps))).collect();
        SavedNetwork {
            times: std::mem::take(&mut rest.times),
            readings,
            open_episodes: self.open_episodes(),
            open_upset: self.open_upset().cloned(),
            weights: Some(Sealed::new(NETWORK, &rest)),
        }
    }

    /// Takes a network that has its channels and no step yet to where `saved` was, at `last_time`.
    pub(crate) fn restore(
        &mut self,
        mut saved: SavedNetwork,
        last_time: Option<Time>,
    ) -> Result<(), Unsound> {
        saved.check(self.agents.len(), last_time)?;
        let Some(mut loaded) =
            saved.weights.take().map_or(Ok(None), |weights| weights.open::<Self>(NETWORK))?
        else {
            let columns = saved.readings.iter().map(|column| &column.0[..]).collect();
            self.advance(&Block { times: &saved.times, columns });
            self.inherited.adopt(saved.open_episodes, last_time);
            saved.open_upset.into_iter().for_each(|upset| self.resume_upset(upset));
            return Ok(());
        };
        let last = Vec::from_iter(saved.readings.iter().map(|column| *column.0.last().unwrap_or(&f64::NAN)));
        let fits = (loaded.clock, loaded.agents.len()) == (self.clock, self.agents.len())
            && loaded.admissible.len() == self.agents.len()
            && loaded
                .agents
                .iter_mut()
                .zip(saved.readings)
                .all(|(agent, column)| agent.put_readings(column.0));
        require(fits, "its network is not of its channels and steps")?;
        loaded.times = saved.times;
        // A copy is tried on one more step.
        let times = &[last_time.unwrap_or(0) + self.clock.step()];
        loaded.clone().advance(&Block { times, columns: last.chunks(1).collect() });
        *self = loaded;
        Ok(())
    }
}
