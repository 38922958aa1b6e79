//! Pictures of a game for its designer: the flow, the movement of cards, and the triggers.

mod cards;
mod flow;
mod text;
mod triggers;

pub use text::{to_dot, to_mermaid};

use crate::lints::survey::{Subject, Survey};
use cardwright_format::Loaded;
use serde::Serialize;

/// The most characters in a line of a label, and in one item of it.
const WIDTH: usize = 36;
const LONGEST: usize = 110;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Flow,
    Cards,
    Triggers,
}

#[derive(Debug, Clone, Serialize)]
pub struct Graph {
    pub of: Topic,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Node {
    pub kind: Kind,
    pub name: String,
    pub notes: Vec<String>,
    /// The position of the phase that this one is inside.
    pub inside: Option<usize>,
    /// Whether it is a phase that never begins, or a rule that may loop.
    pub is_suspect: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The setup, the end of a turn, or where new cards come from.
    Mark,
    Phase,
    AutomaticPhase,
    Ending,
    PublicZone,
    PrivateZone,
    HiddenZone,
    Event,
    Rule,
    /// What raises an event, other than a rule.
    Cause,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edge {
    /// Positions in `nodes`.
    pub from: usize,
    pub to: usize,
    pub labels: Vec<String>,
    /// Whether it is outside the ordinary run of play.
    pub is_occasional: bool,
}

/// None if the game has errors.
pub fn graphs(loaded: &Loaded, topics: &[Topic]) -> Option<Vec<Graph>> {
    let subject = Subject::compile(loaded)?;
    let survey = Survey::of(&subject);
    let draw = |&of: &Topic| {
        let mut graph = Graph { of, nodes: Vec::new(), edges: Vec::new() };
        match of {
            Topic::Flow => flow::draw(&survey, &mut graph),
            Topic::Cards => cards::draw(&survey, &mut graph),
            Topic::Triggers => triggers::draw(&survey, &mut graph),
        }
        graph
    };
    Some(topics.iter().map(draw).collect())
}

impl Graph {
    fn add(&mut self, kind: Kind, name: &str, notes: Vec<String>) -> usize {
        self.nodes.push(Node { kind, name: name.to_owned(), notes, inside: None, is_suspect: false });
        self.nodes.len() - 1
    }

    /// The node of this kind and name, which is added if it is new.
    fn named(&mut self, kind: Kind, name: &str) -> usize {
        let known = self.nodes.iter().position(|node| node.kind == kind && node.name == name);
        known.unwrap_or_else(|| self.add(kind, name, Vec::new()))
    }

    fn link(&mut self, from: usize, to: usize, label: &str) -> &mut Edge {
        let labels = Vec::from_iter((!label.is_empty()).then(|| label.to_owned()));
        self.edges.push_mut(Edge { from, to, labels, is_occasional: false })
    }
}

/// The first few names, and how many more there are.
fn some_of<'n>(names: impl IntoIterator<Item = &'n str>, most: usize) -> String {
    let names = indexmap::IndexSet::<&str>::from_iter(names);
    let shown = if names.len() > most + 1 { most } else { names.len() };
    let list = Vec::from_iter(names.iter().take(shown).copied()).join(", ");
    if shown < names.len() { format!("{list} and {} more", names.len() - shown) } else { list }
}

/// Printable lines of a fit length.
fn wrapped(text: &str) -> Vec<String> {
    let text = cardwright_format::printable(&text.replace(['\n', '\t'], " ")).into_owned();
    let text = text.char_indices().nth(LONGEST).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]));
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
