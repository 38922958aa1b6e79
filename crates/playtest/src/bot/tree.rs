//! The statistics of a search. A node is one pick, found by a key made of all the picks that lead to it, so that one
//! tree serves every sample.

use cardwright_engine::search::Step;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// The weight of the policy's advice against the results so far, in standard deviations of the payoff.
const EXPLORATION: f64 = 2.0;
/// The tree stops growing here, at about 100 MB.
const MOST_NODES: usize = 1_500_000;

#[derive(Default)]
pub struct Node {
    pub visits: u32,
    /// The sum of the results of the lines through it.
    total: f64,
}

impl Node {
    pub fn add(&mut self, reward: f64) {
        (self.visits, self.total) = (self.visits.saturating_add(1), self.total + reward);
    }

    fn mean(&self) -> f64 {
        self.total / f64::from(self.visits)
    }
}

#[derive(Default)]
pub struct Tree {
    positions: HashMap<u64, u32, BuildHasherDefault<Unhashed>>,
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn find(&self, key: u64) -> Option<&Node> {
        self.positions.get(&key).map(|&position| &self.nodes[position as usize]).filter(|node| node.visits > 0)
    }

    /// The position of a node, which is made if there is room.
    pub fn node(&mut self, key: u64) -> Option<u32> {
        if self.nodes.len() >= MOST_NODES {
            return self.positions.get(&key).copied();
        }
        Some(*self.positions.entry(key).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.nodes.len() as u32 - 1
        }))
    }

    /// The position of the step to follow, by the rule PUCT. A step that has not been tried counts as the others' mean.
    pub fn select(&self, parent: u64, steps: &[Step], chances: &[f32], spread: f32) -> usize {
        let children = || steps.iter().map(|step| self.find(Step::mix(parent, step.key)));
        let (visits, total) =
            children().flatten().fold((0.0, 0.0), |sums, node| (sums.0 + f64::from(node.visits), sums.1 + node.total));
        let weight = EXPLORATION * f64::from(spread.max(0.25)) * (visits + 1.0).sqrt();
        let bounds = children().zip(chances).map(|(node, &chance)| match node {
            Some(node) => node.mean() + weight * f64::from(chance) / f64::from(1 + node.visits),
            None => total / visits.max(1.0) + weight * f64::from(chance),
        });
        bounds.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position)
    }
}

/// Keys are already well mixed.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |key, &byte| Step::mix(key, byte.into()));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}
