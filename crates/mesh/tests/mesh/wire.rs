use std::sync::Arc;

use sensemble_core::Random;
use sensemble_mesh::{
    Config, Delivery, Endpoint, Expert, Interface, Method, Node, Quotas, Topology,
    wire::{Frame, MAX_BYTES, WireError},
};

use crate::support::{Parrot, all, grid, sample};

/// Datagrams of every kind, from a mesh of 16 nodes.
fn datagrams() -> Vec<Vec<u8>> {
    let traffic = |method| {
        let mut mesh = grid(4, 4, Config { method, deliver: Some(Delivery::Sink(0)), ..Config::default() });
        mesh.tracing = true;
        mesh.classify_then_learn(1, all(14, |node| node % 3)).hops
    };
    let hops = [Method::Election, Method::Auction].into_iter().flat_map(traffic);
    hops.zip(0..)
        .map(|(hop, serial)| Frame { from: hop.from, serial, agent: Some(hop.agent) }.encode())
        .collect()
}

#[test]
fn a_datagram_reads_back_and_no_part_of_one_does() {
    for bytes in datagrams() {
        assert_eq!(Frame::decode(&bytes, 16).unwrap().encode(), bytes);
        assert!(
            (0..bytes.len()).all(|length| Frame::decode(&bytes[..length], 16) == Err(WireError::Damaged))
        );
    }
}

#[test]
fn refusals_name_their_cause() {
    let acknowledgement = Frame { from: 20, serial: 3, agent: None }.encode();
    assert_eq!(acknowledgement, [1, 20, 3, 0]);
    assert_eq!(Frame::decode(&acknowledgement, 16), Err(WireError::OutOfRange));
    assert_eq!(Frame::decode(&[2, 0, 3, 0], 16), Err(WireError::Version(2)));
    assert_eq!(Frame::decode(&[1, 0, 3, 0, 0], 16), Err(WireError::Damaged));
    assert_eq!(Frame::decode(&vec![1; MAX_BYTES + 1], 16), Err(WireError::TooLong(MAX_BYTES + 1)));
}

#[test]
fn a_flood_of_damaged_datagrams_stays_within_the_quotas_and_leaves_nothing() {
    let (datagrams, mut random) = (datagrams(), Random::new(1));
    let quotas = Quotas { agents: 40, tuples: 30, ..Quotas::default() };
    let (topology, config) =
        (Arc::new(Topology::grid(4, 4)), Arc::new(Config { quotas, ..Config::default() }));
    let mut node = Node::new(5, topology.clone(), config.clone(), Parrot::default(), 0);
    let mut interface = Interface::new(topology, config, Parrot::conclude);
    let mut fullest = (0, 0);
    for step in 0..100_000 {
        let mut bytes = datagrams[random.below(datagrams.len())].clone();
        let place = random.below(bytes.len());
        bytes[place] = (random.bits() >> random.below(8) as u8 >> 56) as u8;
        let now = step / 2;
        node.handle_sample(now, (step / 500) as u32, sample(2.0, 1));
        for endpoint in [&mut node as &mut dyn Endpoint, &mut interface] {
            _ = endpoint.handle_datagram(now, &bytes);
            endpoint.handle_timeout(now);
            while endpoint.poll_transmit().is_some() {}
        }
        fullest = (fullest.0.max(node.agents()), fullest.1.max(node.tuples()));
    }
    assert_eq!(fullest, (40, 30));
    for endpoint in [&mut node as &mut dyn Endpoint, &mut interface] {
        while let Some(due) = endpoint.poll_timeout() {
            assert!(due < 100_000);
            endpoint.handle_timeout(due);
        }
    }
    assert_eq!(node.agents() + node.tuples() + interface.agents(), 0);
}
