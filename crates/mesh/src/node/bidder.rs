//! The contract net's contractor: a node's side of an auction.

use super::{Desire, Intention, Node, Note};
use crate::{
    Event, Expert, NodeId, Payload, Refusal, Route,
    auction::Bid,
    space::{Key, Tuple},
};

impl<E: Expert> Node<E> {
    pub(super) fn hear_call(&mut self, event: Event, auctioneer: NodeId, round: u8) {
        self.out(event, Key::Call, Tuple::Call { auctioneer, round });
        // A node that is still checking its stimulus answers when it knows.
        if !matches!(self.intention(event), Some(Intention::Settle | Intention::Explore)) {
            self.answer_call(event);
        }
    }

    /// Bids or refuses, if there is a call to answer.
    pub(super) fn answer_call(&mut self, event: Event) {
        let Some(Tuple::Call { auctioneer, round }) = self.space.take(event, Key::Call) else { return };
        let refuse = |reason| Payload::Refuse { round, reason };
        let answer = match (self.intention(event), self.space.sample(event)) {
            _ if self.desire(event) == Desire::Rest => refuse(Refusal::Spent),
            (Some(Intention::Bid(earlier)), _) if earlier >= round => refuse(Refusal::Busy),
            (Some(_), Some(sample)) => {
                let (accuracy, energy) = (self.beliefs.record.accuracy(), self.beliefs.energy);
                let bid = Bid { accuracy, energy, strength: sample.strength };
                self.intend(event, Intention::Bid(round), self.config.patience());
                self.note(event, Note::Bid);
                Payload::Bid { round, bid }
            }
            _ => refuse(Refusal::Idle),
        };
        self.launch(event, Route::peer(auctioneer), answer);
    }

    /// Its bid has won, so it classifies.
    pub(super) fn serve(&mut self, event: Event, auctioneer: NodeId, round: u8) {
        let answer = match self.ballot(event) {
            Some(tally) => Payload::Ballot { round, tally },
            None => {
                self.stand_down(event);
                Payload::Refuse { round, reason: Refusal::Untaught }
            }
        };
        self.launch(event, Route::peer(auctioneer), answer);
    }
}
