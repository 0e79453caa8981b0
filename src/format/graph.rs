//! Checks and makes lists of edges. Vertices are numbered from 0 here.

use fastrand::Rng;
use foldhash::HashSet;

use super::model::Graph;

pub(super) type Edge = [u64; 2];

fn undirected([from, to]: Edge) -> Edge {
    [from.min(to), from.max(to)]
}

/// The index of the first loop, or of the first edge that repeats another.
pub(super) fn first_not_simple(edges: &[Edge]) -> Option<usize> {
    let mut seen = HashSet::default();
    edges.iter().position(|&edge| edge[0] == edge[1] || !seen.insert(undirected(edge)))
}

pub(super) fn is_connected(vertices: i128, edges: &[Edge]) -> bool {
    if vertices > edges.len() as i128 + 1
        || edges.as_flattened().iter().any(|&end| i128::from(end) >= vertices)
    {
        return false;
    }
    let mut parents = Vec::from_iter(0..vertices.max(0) as usize);
    let mut parts = parents.len();
    for edge in edges {
        let [one, other] = edge.map(|end| {
            let mut at = end as usize;
            while parents[at] != at {
                parents[at] = parents[parents[at]];
                at = parents[at];
            }
            at
        });
        parts -= usize::from(one != other);
        parents[one] = other;
    }
    parts <= 1
}

impl Graph {
    /// The fewest and the most edges that it can have.
    pub(super) fn edge_bounds(&self, vertices: i128) -> [i128; 2] {
        let fewest = if self.is_connected { vertices.saturating_sub(1).max(0) } else { 0 };
        match vertices {
            ..=0 => [0, 0],
            _ if self.is_simple => [fewest, vertices.saturating_mul(vertices - 1) / 2],
            _ => [fewest, i128::MAX],
        }
    }

    /// `count` is within its `edge_bounds`. Paths and stars are as likely as random trees.
    pub(super) fn random_edges(&self, vertices: u64, count: usize, rng: &mut Rng) -> Vec<Edge> {
        let mut edges = Vec::new();
        if self.is_connected || vertices <= count as u64 + 1 && rng.bool() {
            let shape = rng.u8(..6);
            edges.extend((1..vertices).map(|child| match shape {
                0 | 1 => [child - 1, child],
                2 => [0, child],
                3 => [(child - 1) / 2, child],
                _ => [rng.u64(..child), child],
            }));
            if rng.bool() {
                let mut names = Vec::from_iter(0..vertices);
                rng.shuffle(&mut names);
                edges.as_flattened_mut().iter_mut().for_each(|end| *end = names[*end as usize]);
            }
        }
        let mut seen = HashSet::from_iter(edges.iter().map(|&edge| undirected(edge)));
        // Drawing the last few edges of a dense graph at random would take long.
        if self.is_simple && u128::from(vertices).pow(2) < 4 * count as u128 {
            let pairs = (0..vertices).flat_map(|to| (0..to).map(move |from| [from, to]));
            let mut unused = Vec::from_iter(pairs.filter(|pair| !seen.contains(pair)));
            rng.shuffle(&mut unused);
            unused.truncate(count - edges.len());
            edges.extend(unused);
        }
        while edges.len() < count {
            let edge = [rng.u64(..vertices), rng.u64(..vertices)];
            if !self.is_simple || edge[0] != edge[1] && seen.insert(undirected(edge)) {
                edges.push(edge);
            }
        }
        if rng.bool() {
            rng.shuffle(&mut edges);
            edges.iter_mut().for_each(|edge| rng.shuffle(edge));
        }
        edges
    }
}
