use std::collections::BTreeSet;

use sensemble_mesh::{Config, Delivery, Fault, NodeId, Quotas};

use crate::support::{all, grid};

/// Who receives data when nodes 0 and 1 are stimulated, with a wall across all of the mesh but its last column.
fn receivers(deliver: Delivery, quotas: Quotas) -> BTreeSet<NodeId> {
    let mut mesh = grid(6, 6, Config { deliver: Some(deliver), quotas, ..Config::default() });
    // It goes up after a sink has laid its markings.
    (12..17).for_each(|node| mesh.inject_during(0, Fault::Cut(node, node + 6)));
    let run = mesh.classify(all(2, |node| 40 + node));
    let from_first = run.deliveries.iter().filter(|delivery| delivery.1 == 0);
    for (_, _, findings) in from_first.clone() {
        assert_eq!(findings.iter().map(|finding| finding.digest[0]).collect::<Vec<_>>(), [40, 41]);
    }
    from_first.map(|delivery| delivery.0).collect()
}

#[test]
fn distributors_find_their_way_around_dead_links() {
    assert_eq!(receivers(Delivery::Peer(30), Quotas::default()), [30].into());
    assert_eq!(receivers(Delivery::Sink(30), Quotas::default()), [30].into());
    assert_eq!(receivers(Delivery::Broadcast, Quotas::default()), (0..36).collect());
}

#[test]
fn the_quota_of_hops_bounds_a_broadcast() {
    assert_eq!(
        receivers(Delivery::Broadcast, Quotas { hops: 2, ..Quotas::default() }),
        [0, 1, 2, 6, 7, 12].into()
    );
}
