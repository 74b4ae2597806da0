//! The grid: who is next to whom, and who heads each cluster and region.

mod placing;

use serde::{Deserialize, Serialize};

use crate::NodeId;

/// The longest side of a cluster, in cells.
const CLUSTER_SIDE: usize = 5;
/// The longest side of a region, in clusters.
const REGION_SIDE: usize = 3;

/// The levels of the hierarchy, from the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// One sensor.
    Node,
    /// Up to 5 by 5 nodes.
    Cluster,
    /// Up to 3 by 3 clusters.
    Region,
    /// The user's end, which is off the grid. Whoever acts for a region reaches it by an uplink.
    Interface,
}

/// Nodes on a grid, each linked to the four beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    size: [usize; 2],
    sites: Vec<Site>,
    /// The members of each cluster and of each region, in the order of succession.
    clusters: Vec<Vec<NodeId>>,
    regions: Vec<Vec<NodeId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Site {
    cell: [usize; 2],
    placed: bool,
    neighbours: Vec<NodeId>,
    cluster: usize,
    region: usize,
}

impl Topology {
    /// Maps positions on a plane onto a grid, so that near nodes get near cells. Nodes with no position take
    /// the last cells, and when no node has one they all form one cluster.
    pub fn new(positions: &[Option<[f64; 2]>]) -> Self {
        let positions: Vec<_> =
            positions.iter().map(|at| at.filter(|at| at.iter().all(|v| v.is_finite()))).collect();
        let (width, cells) = placing::cells(&positions);
        let size = [width, cells.len().div_ceil(width)];
        let mut grid = vec![None; size[0] * size[1]];
        for (node, [x, y]) in cells.iter().enumerate() {
            grid[y * width + x] = Some(node as NodeId);
        }
        let at = |x: usize, y: usize| if x < size[0] && y < size[1] { grid[y * width + x] } else { None };

        let laid_out = positions.iter().any(Option::is_some);
        let clusters = size.map(|side| if laid_out { side.div_ceil(CLUSTER_SIDE) } else { 1 });
        let regions = clusters.map(|side| side.div_ceil(REGION_SIDE));
        let site = |(&[x, y], position): (&[usize; 2], &Option<_>)| {
            let cluster = [x * clusters[0] / size[0], y * clusters[1] / size[1]];
            let region = [0, 1].map(|axis| cluster[axis] * regions[axis] / clusters[axis]);
            let beside = [at(x + 1, y), at(x.wrapping_sub(1), y), at(x, y + 1), at(x, y.wrapping_sub(1))];
            Site {
                cell: [x, y],
                placed: position.is_some(),
                neighbours: beside.into_iter().flatten().collect(),
                cluster: cluster[1] * clusters[0] + cluster[0],
                region: region[1] * regions[0] + region[0],
            }
        };
        let sites: Vec<Site> = cells.iter().zip(&positions).map(site).collect();
        Self {
            size,
            clusters: successions(&sites, |site| site.cluster),
            regions: successions(&sites, |site| site.region),
            sites,
        }
    }

    /// A full grid, numbered row by row.
    pub fn grid(width: usize, height: usize) -> Self {
        let position = |node| Some([(node % width) as f64, (node / width) as f64]);
        Self::new(&(0..width * height).map(position).collect::<Vec<_>>())
    }

    /// Every node.
    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.interface()
    }

    /// The address of the interface, which follows the last node's.
    pub fn interface(&self) -> NodeId {
        self.sites.len() as NodeId
    }

    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The column and row of `node`.
    pub fn cell(&self, node: NodeId) -> [usize; 2] {
        self.site(node).cell
    }

    /// Whether `node` has a position, so that its neighbours on the grid are neighbours in the world.
    pub fn is_placed(&self, node: NodeId) -> bool {
        self.site(node).placed
    }

    /// The nodes that `node` has links to: those of its row, then those of its column.
    pub fn neighbours(&self, node: NodeId) -> &[NodeId] {
        &self.site(node).neighbours
    }

    /// Every link, once.
    pub fn links(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        let both_ways = self.nodes().flat_map(|from| self.neighbours(from).iter().map(move |&to| (from, to)));
        both_ways.filter(|(from, to)| from < to)
    }

    /// The columns and rows between two nodes.
    pub fn offset(&self, from: NodeId, to: NodeId) -> [usize; 2] {
        [0, 1].map(|axis| self.cell(from)[axis].abs_diff(self.cell(to)[axis]))
    }

    /// The fewest links between two nodes.
    pub fn distance(&self, from: NodeId, to: NodeId) -> usize {
        self.offset(from, to).iter().sum()
    }

    /// The nodes of the cluster, or else the region, that `node` is in. The first holds its office, the second
    /// replaces the first, and so on.
    pub fn succession(&self, tier: Tier, node: NodeId) -> &[NodeId] {
        let site = self.site(node);
        if tier == Tier::Cluster { &self.clusters[site.cluster] } else { &self.regions[site.region] }
    }

    /// The node that holds the office of `node`'s cluster or region while all is well.
    pub fn head(&self, tier: Tier, node: NodeId) -> NodeId {
        self.succession(tier, node)[0]
    }

    /// The head of each region.
    pub fn region_heads(&self) -> impl Iterator<Item = NodeId> {
        self.regions.iter().filter_map(|members| members.first().copied())
    }

    fn site(&self, node: NodeId) -> &Site {
        &self.sites[node as usize]
    }
}

/// The members of each area, from its middle outwards.
fn successions(sites: &[Site], area: impl Fn(&Site) -> usize) -> Vec<Vec<NodeId>> {
    let mut areas = vec![Vec::new(); sites.iter().map(|site| area(site) + 1).max().unwrap_or(0)];
    for (node, site) in sites.iter().enumerate() {
        areas[area(site)].push(node as NodeId);
    }
    for members in &mut areas {
        let along = |node: NodeId, axis: usize| sites[node as usize].cell[axis];
        let sums = [0, 1].map(|axis| members.iter().map(|&node| along(node, axis)).sum::<usize>());
        let count = members.len();
        let off_middle = |node, axis: usize| (along(node, axis) * count).abs_diff(sums[axis]);
        members.sort_by_key(|&node| off_middle(node, 0) + off_middle(node, 1));
    }
    areas
}
