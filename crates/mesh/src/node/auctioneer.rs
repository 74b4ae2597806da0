//! The contract net's manager, a cluster agent: one call, one round of bids, and a committee of the winners.

use super::{Node, Note};
use crate::{
    Event, Expert, Label, Millis, NodeId, Payload, Route, Tally, Tier,
    auction::{Bid, Rules},
    election::Election,
    space::{Key, Tuple},
};

#[derive(Debug, Default)]
pub(super) struct Auction {
    pub deadline: Millis,
    closed: bool,
    /// Once it is closed, those that have not won, with the best first.
    bids: Vec<(NodeId, Bid)>,
    /// Bidders that came late or were barred.
    excluded: Vec<NodeId>,
    /// Winners that have yet to answer.
    serving: Vec<(NodeId, Bid)>,
    ballots: Vec<(NodeId, Tally)>,
}

impl Auction {
    /// The best label of each member.
    fn answers(&self) -> Vec<(NodeId, Label)> {
        self.ballots.iter().filter_map(|(member, ballot)| Some((*member, ballot.leader()?.0))).collect()
    }
}

impl<E: Expert> Node<E> {
    pub(super) fn open_auction(&mut self, event: Event, round: u8) {
        let called = self.space.read(event, Key::Called(round)).is_some();
        if !called && !self.auctions.contains_key(&(event, round)) && self.admits(event) {
            self.take_office(event, Tier::Cluster);
            let deadline = self.now + self.config.auction.window;
            self.auctions.insert((event, round), Auction { deadline, ..Auction::default() });
            self.launch(event, Route::Cluster, Payload::Call { round });
        }
    }

    pub(super) fn take_bid(&mut self, event: Event, round: u8, bidder: NodeId, bid: Bid) {
        let Some(auction) = self.auctions.get_mut(&(event, round)) else {
            // With no committee it hears nothing, and so asks for another auction.
            if self.space.read(event, Key::Committee).is_some() {
                self.launch(event, Route::peer(bidder), Payload::Reject);
            }
            return;
        };
        let mut known = (auction.bids.iter().chain(&auction.serving).map(|bid| bid.0))
            .chain(auction.ballots.iter().map(|ballot| ballot.0))
            .chain(auction.excluded.iter().copied());
        if known.any(|node| node == bidder) {
            return;
        }
        if auction.closed {
            return auction.excluded.push(bidder);
        }
        let granted = match self.beliefs.bidders.get_mut(&bidder) {
            Some(record) if self.config.auction.vet => record.vet(bid.accuracy),
            _ => Some(bid.accuracy),
        };
        match granted {
            Some(accuracy) => auction.bids.push((bidder, Bid { accuracy, ..bid })),
            None => {
                auction.excluded.push(bidder);
                self.note(event, Note::Barred(bidder));
            }
        }
    }

    /// A winner gives its ballot, or has none.
    pub(super) fn take_answer(&mut self, event: Event, round: u8, member: NodeId, ballot: Option<Tally>) {
        let Some(auction) = self.auctions.get_mut(&(event, round)) else { return };
        let Some(place) = auction.serving.iter().position(|serving| serving.0 == member) else { return };
        let (_, bid) = auction.serving.remove(place);
        if let Some(ballot) = ballot.filter(|ballot| ballot.voters == [member]) {
            // The bid alone sets the weight, as it is what the auctioneer can check.
            let ballot = Tally { log_weight: 0.0, ..ballot };
            auction.ballots.push((member, self.config.auction.weigh(&bid, ballot)));
        }
        if auction.serving.is_empty() {
            auction.deadline = self.now;
        }
    }

    /// Closes the bidding, or the wait for the winners. The next best bids take the seats of those that failed,
    /// and reinforce a committee that is split.
    pub(super) fn advance_auction(&mut self, event: Event, round: u8) {
        let Some(mut auction) = self.auctions.remove(&(event, round)) else { return };
        if !std::mem::replace(&mut auction.closed, true) {
            Rules::rank(&mut auction.bids);
            // The auctioneer has work enough, and serves only when it is short of bids.
            auction.bids.sort_by_key(|bid| bid.0 == self.id);
        }
        let (rules, answers) = (&self.config.auction, auction.answers());
        let split = answers.windows(2).any(|pair| pair[0].1 != pair[1].1);
        let seats = rules.winners + if split { rules.reinforcements } else { 0 };
        let seats = seats.saturating_sub(auction.ballots.len()).min(auction.bids.len());
        if seats == 0 {
            return self.conclude_auction(event, round, auction);
        }
        let winners: Vec<_> = auction.bids.drain(..seats).collect();
        auction.serving.clone_from(&winners);
        auction.deadline = self.now + self.config.window();
        self.auctions.insert((event, round), auction);
        for (winner, _) in winners {
            self.launch(event, Route::peer(winner), Payload::Accept { round });
        }
    }

    /// The true label shows who in the committee was right.
    pub(super) fn check_committee(&mut self, event: Event, label: Label) {
        if let Some(Tuple::Answers(answers)) = self.space.take(event, Key::Committee) {
            for (member, answer) in answers {
                self.beliefs.bidders.entry(member).or_default().enter(answer == label);
            }
        }
    }

    fn conclude_auction(&mut self, event: Event, round: u8, auction: Auction) {
        if auction.ballots.is_empty() {
            return;
        }
        let answers = auction.answers();
        for loser in auction.bids.iter().map(|bid| bid.0).chain(auction.excluded) {
            self.launch(event, Route::peer(loser), Payload::Reject);
        }
        self.compare(&answers);
        self.out(event, Key::Committee, Tuple::Answers(answers));

        let mut committee = Election::default();
        for (member, ballot) in auction.ballots {
            // A member of a later committee may have sat on an earlier one.
            committee.add(member, ballot, round > 0);
        }
        self.pass_up(event, Tier::Cluster, committee);
    }

    /// Without a true label, a member is judged by a majority of the others. The committee's own result would
    /// not do, as the member has a part in it.
    fn compare(&mut self, answers: &[(NodeId, Label)]) {
        for &(member, answer) in answers {
            let others = || answers.iter().filter(|other| other.0 != member).map(|other| other.1);
            let backers = |label| others().filter(|&other| other == label).count();
            if let Some(agreed) =
                others().find(|&label| backers(label) >= 2 && 2 * backers(label) >= answers.len())
            {
                self.beliefs.bidders.entry(member).or_default().enter(answer == agreed);
            }
        }
    }
}
