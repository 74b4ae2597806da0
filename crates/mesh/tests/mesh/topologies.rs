use sensemble_core::Random;
use sensemble_mesh::{Config, Tier, Topology};

use crate::support::{all, mesh};

#[test]
fn a_regular_layout_becomes_its_own_grid_in_any_order_and_unit() {
    for (width, height) in [(8, 8), (15, 12), (29, 1), (1, 7), (2, 20)] {
        let cells: Vec<_> = (0..width * height).rev().map(|node| [node / height, node % height]).collect();
        let positions: Vec<_> = cells.iter().map(|cell| Some(cell.map(|at| 0.3 * at as f64 - 1e3))).collect();
        let topology = Topology::new(&positions);
        assert_eq!(topology.nodes().map(|node| topology.cell(node)).collect::<Vec<_>>(), cells);
    }
}

#[test]
fn scattered_nodes_are_linked_to_nodes_nearby() {
    let mut random = Random::new(3);
    let positions: Vec<_> = (0..400).map(|_| [20.0 * random.uniform(), 20.0 * random.uniform()]).collect();
    let topology = Topology::new(&positions.iter().copied().map(Some).collect::<Vec<_>>());
    let length = |from: u32, to: u32| {
        let (from, to) = (positions[from as usize], positions[to as usize]);
        (from[0] - to[0]).hypot(from[1] - to[1])
    };
    let lengths: Vec<f64> = topology
        .nodes()
        .flat_map(|from| topology.neighbours(from).iter().map(move |&to| length(from, to)))
        .collect();
    // The nodes are one apart on average, and two at random are ten apart.
    assert!(lengths.iter().sum::<f64>() / (lengths.len() as f64) < 1.5);
}

#[test]
fn without_a_layout_all_nodes_form_one_cluster() {
    let topology = Topology::new(&[None; 200]);
    assert_eq!(topology.succession(Tier::Cluster, 0).len(), 200);
    let run = mesh(topology, Config::default(), 0).classify(all(200, |_| 1));
    assert_eq!(run.decision.unwrap().tally.voters.len(), 200);
}

#[test]
fn odd_layouts_still_let_every_node_vote() {
    let layouts: [&[Option<[f64; 2]>]; 4] = [
        &[Some([1.0, 1.0]); 7],
        &[Some([f64::NAN, 0.0]), Some([0.0, f64::INFINITY]), Some([1.0, 1.0])],
        &[Some([f64::MIN, 0.0]), Some([f64::MAX, 0.0]), None],
        &[Some([0.0, 0.0]), Some([0.0, 1.0]), None, None, None, None, None, None, None],
    ];
    for layout in layouts {
        let run = mesh(Topology::new(layout), Config::default(), 0).classify(all(layout.len() as u32, |_| 1));
        assert_eq!(run.decision.unwrap().tally.voters.len(), layout.len());
    }
    assert_eq!(mesh(Topology::new(&[]), Config::default(), 0).learn(0, []).bytes, 0);
}
