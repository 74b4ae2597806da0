//! Feeds a mesh node and the interface mutated datagrams, each after a byte that gives its length. Any refusal is
//! fine; a panic, a hang, a broken quota or anything left behind is not.
#![no_main]

use std::sync::{Arc, LazyLock};

use sensemble_mesh::{
    Ballot, Config, Endpoint, Expert, Finding, Interface, Label, Method, Node, Quotas, Sample, Topology,
    wire::Frame,
};

static TOPOLOGY: LazyLock<Arc<Topology>> = LazyLock::new(|| Topology::grid(6, 3).into());
const QUOTAS: Quotas = Quotas { hops: 30, agents: 16, tuples: 16 };

struct Constant;

impl Expert for Constant {
    type Features = ();

    fn digest(&self, _: &()) -> Vec<u8> {
        vec![1]
    }

    fn learn(&mut self, _: &(), _: &[Finding], _: Label) {}

    fn judge(&self, _: &(), _: &[Finding]) -> Option<Ballot> {
        Some(Ballot { scores: vec![(1, 1.0)], weight: 1.0, novelty: 0.0 })
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let method = [Method::Election, Method::Auction][bytes.len() % 2];
    let config = Arc::new(Config { method, quotas: QUOTAS, ..Config::default() });
    let mut node = Node::new(7, TOPOLOGY.clone(), config.clone(), Constant, 0);
    let mut interface = Interface::new(TOPOLOGY.clone(), config.clone(), Constant::conclude);
    node.handle_sample(0, 0, Sample { strength: 2.0, features: () });

    let (mut rest, mut now) = (bytes, 0);
    while let Some((&length, tail)) = rest.split_first() {
        let (datagram, tail) = tail.split_at(tail.len().min(length.into()));
        (rest, now) = (tail, now + 45);
        let is_sound = Frame::decode(datagram, TOPOLOGY.interface()).is_ok();
        for endpoint in [&mut node as &mut dyn Endpoint, &mut interface] {
            endpoint.handle_timeout(now);
            assert_eq!(endpoint.handle_datagram(now, datagram).is_ok(), is_sound);
        }
        assert!(node.agents() <= QUOTAS.agents && node.tuples() <= QUOTAS.tuples);
    }
    for endpoint in [&mut node as &mut dyn Endpoint, &mut interface] {
        while let Some(due) = endpoint.poll_timeout() {
            assert!(due <= now + 4 * config.lifetime());
            endpoint.handle_timeout(due);
        }
    }
    assert_eq!(node.agents() + node.tuples() + interface.agents(), 0);
});
