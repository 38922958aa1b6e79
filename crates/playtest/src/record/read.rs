//! Reading records, with the place of everything in them.

use super::{Concession, People, VERSION};
use crate::{Document, Error, Rulebook};
use cardwright_engine::{DeckChoice, Outcome, Scalar};
use cardwright_format::definition::Effects;
use cardwright_format::{
    Diagnostic, Expression, Fault, Files, Name, Node, NodeKind, OneOrMany, Severity, Sources, Span, Spanned, decode,
    read_json,
};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::io;

/// In one file.
const MOST_RECORDS: usize = 10_000;

/// One game, or the start of one, written down: a test, a saved game or a bug report.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Record")]
pub(super) struct RecordKeys {
    /// The version of the format that the record is written in. Default: "1".
    record_version: Option<Node>,
    /// What the record shows. Default: its number in the file.
    name: Option<String>,
    /// The number of players. Default: the game's.
    players: Option<Spanned<usize>>,
    /// The game's params, by name. Default: each one's own.
    params: IndexMap<Name, Node>,
    /// One deck for all seats, or one for each: a deck's id, or a list of card ids. Default: the game's first deck.
    #[schemars(with = "Option<Vec<OneOrMany<String>>>")]
    decks: Option<Spanned<Vec<Node>>>,
    /// The outcomes of chance, in order. That of a shuffle is the zone's card ids, top first.
    chance: Vec<Node>,
    /// Decides chance once `chance` has run out. Default: 0.
    seed: u64,
    /// What happens, in order.
    #[schemars(with = "Vec<Step>")]
    steps: Vec<Node>,
    /// How the game has ended after the last step. Default: it may go on.
    result: Option<Spanned<Expected>>,
    /// In a saved game: the seat of the person who saved it. Default: 0.
    human_seat: Option<usize>,
    /// In a saved game: its bots, each a name, or the `name` and the whole `strategy` of a strategy file.
    bots: Vec<Node>,
    /// In a game from the table: each seat's player.
    names: Vec<String>,
    /// In a game that ended so: who conceded, and who won.
    concession: Option<Concession>,
    /// In a record that `smoke` saved: the `code` and `message` of what went wrong.
    failure: Option<Node>,
    /// The whole definition, in a record that the program wrote.
    game: Option<Node>,
}

/// One decision. Its keys act in the order in which they are listed here.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Step {
    /// Whose step it is, from 0. Default: the first seat that must decide.
    pub seat: Option<Spanned<usize>>,
    /// Puts cards and tracker values in place.
    pub arrange: Option<Spanned<Arrange>>,
    /// All the seat's legal moves, in any order.
    pub legal: Option<Spanned<Vec<Name>>>,
    /// Moves that must be refused.
    pub illegal: Vec<Name>,
    /// Moves that must be legal. There may be others.
    pub allowed: Vec<Name>,
    /// The move that the seat makes: an action's id, then its picks.
    #[serde(rename = "move")]
    pub chosen: Option<Name>,
    /// What must hold after the move. `me` is the step's seat.
    pub expect: OneOrMany<Expression>,
    #[serde(skip)]
    pub span: Span,
    /// `arrange` as it was written, for saving a game that was resumed from this record.
    #[serde(skip)]
    pub arrange_json: serde_json::Value,
}

/// A position to put the game in.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arrange {
    /// By zone: exactly the cards that it is to hold, the first on top.
    pub zones: IndexMap<Name, Vec<Name>>,
    /// By zone: cards to put on top of what it holds.
    pub add: IndexMap<Name, Vec<Name>>,
    /// By tracker, such as "seat(0).gold": its value, which is set with no events.
    pub trackers: IndexMap<Name, Expression>,
    /// Ordinary effects, with their events.
    pub effects: Effects,
}

/// How the game must have ended.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expected {
    /// Each seat's payoff.
    pub payoffs: Option<Spanned<Vec<i64>>>,
    /// The seats that won.
    pub winners: Option<Spanned<Vec<usize>>>,
}

/// A record of the right shape. Whether it suits a game shows when it is played back.
pub struct Record {
    pub name: String,
    /// The seat of the person who saved the game.
    pub human_seat: Option<usize>,
    /// Their opponents, for `Lineup::saved_bots`.
    pub bots: Vec<serde_json::Value>,
    pub people: People,
    pub(super) span: Span,
    pub(super) players: Option<Spanned<usize>>,
    pub(super) params: Vec<(Name, String)>,
    pub(super) decks: Option<Spanned<Vec<DeckChoice>>>,
    pub(super) chance: Vec<Spanned<Outcome>>,
    pub(super) seed: u64,
    pub(super) steps: Vec<Step>,
    pub(super) result: Option<Spanned<Expected>>,
    game: Option<Span>,
    notes_a_failure: bool,
}

impl Record {
    /// Gives it those of the params that it lacks.
    pub(super) fn add_params(&mut self, params: &[(String, String)]) {
        for (name, value) in params {
            if !self.params.iter().any(|(own, _)| own.value == *name) {
                self.params.push((Name::new(name.clone(), self.span), value.clone()));
            }
        }
    }

    /// Whether it keeps a game that was played, where other records test something.
    pub(super) fn is_saved_game(&self) -> bool {
        self.game.is_some() && !self.notes_a_failure
    }

    /// A record that the program wrote checks at least that the game starts, which it once may not have.
    pub(super) fn checks_something(&self) -> bool {
        let checks = |step: &Step| {
            let listed = step.illegal.len() + step.allowed.len() + step.expect.len();
            step.chosen.is_some() || step.legal.is_some() || listed > 0
        };
        self.game.is_some() || self.notes_a_failure || self.result.is_some() || self.steps.iter().any(checks)
    }
}

/// A file of records. One faulty record does not keep the others from being read.
pub struct RecordFile {
    pub name: String,
    pub records: Vec<Result<Record, Vec<Diagnostic>>>,
    pub(super) sources: Sources,
}

impl RecordFile {
    /// The error is for a file that is not JSON, or that holds no record.
    pub fn read(document: &Document) -> Result<Self, Vec<Diagnostic>> {
        let (root, sources, faults) = read_json(&document.name, &document.bytes);
        let locate = |faults: Vec<Fault>| faults.iter().map(|fault| sources.locate(fault)).collect::<Vec<_>>();
        let Some(root) = root.filter(|_| !has_error(&faults)) else { return Err(locate(faults)) };
        let nodes = match &root.kind {
            NodeKind::Array(nodes) => nodes.as_slice(),
            _ => std::slice::from_ref(&root),
        };
        if nodes.is_empty() {
            let fault = Fault::error("no-records", root.span, "the file holds no record");
            return Err(locate(vec![fault.hint("add a record, such as {\"steps\": [{\"move\": \"pass\"}]}")]));
        }
        if nodes.len() > MOST_RECORDS {
            let message = format!("the file has {} records, and may have {MOST_RECORDS}", nodes.len());
            return Err(locate(vec![Fault::error("too-many-entries", root.span, message).hint("split it")]));
        }
        let records = nodes.iter().zip(1..).map(|(node, number)| read_record(node, number).map_err(locate)).collect();
        Ok(Self { name: document.name.clone(), records, sources })
    }

    pub(super) fn locate(&self, fault: &Fault) -> Diagnostic {
        self.sources.locate(fault)
    }

    /// Loads the game that a record of this file carries.
    pub fn carried_game(&self, record: &Record) -> Result<Rulebook, Error> {
        let Some(span) = record.game else {
            let fault = Fault::error("no-game", record.span, "this record does not carry its game")
                .hint("name the game too: `replay FILE --game GAME`, `play GAME --resume FILE` or `test GAME FILE`");
            return Err(self.locate(&fault).into());
        };
        // The padding keeps the game at its line and column, so that its diagnostics point into the record's file.
        let start = self.locate(&Fault::error("no-game", span, ""));
        let text = [&"\n".repeat(start.line - 1), &" ".repeat(start.column - 1), self.sources.written(span)].concat();
        Rulebook::load(&OneFile(Cell::new(Some(text))), &self.name)
    }
}

/// Gives its text to the first read and nothing after, so a carried game cannot include files from the disk.
struct OneFile(Cell<Option<String>>);

impl Files for OneFile {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        self.0.take().map(String::into_bytes).ok_or_else(|| io::Error::other("a record must carry its whole game"))
    }
}

fn has_error(faults: &[Fault]) -> bool {
    faults.iter().any(|fault| fault.severity == Severity::Error)
}

fn member<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    match &node.kind {
        NodeKind::Object(members) => members.get(key),
        _ => None,
    }
}

fn read_record(node: &Node, number: usize) -> Result<Record, Vec<Fault>> {
    // The version comes first: a newer record's unknown keys would only bury the real reason.
    if let Some(version) = member(node, "record_version") {
        check_version(version).map_err(|fault| vec![fault])?;
    }
    let mut faults = Vec::new();
    let Some(keys) = decode::<RecordKeys>(node, &mut faults) else { return Err(faults) };
    let params = keys.params.into_iter().filter_map(|(name, value)| {
        let value = read_scalar(&value, "a param", &mut faults)?;
        Some((name, value.to_string()))
    });
    let params = params.collect();
    let decks = keys.decks.map(|decks| Spanned {
        value: decks.iter().filter_map(|deck| read_deck(deck, &mut faults)).collect(),
        span: decks.span,
    });
    let record = Record {
        name: keys.name.unwrap_or_else(|| format!("record {number}")),
        human_seat: keys.human_seat,
        bots: keys.bots.iter().map(Node::to_json).collect(),
        people: People { names: keys.names, concession: keys.concession },
        span: node.span,
        players: keys.players,
        params,
        decks,
        chance: keys.chance.iter().filter_map(|outcome| read_outcome(outcome, &mut faults)).collect(),
        seed: keys.seed,
        steps: keys.steps.iter().filter_map(|step| read_step(step, &mut faults)).collect(),
        result: keys.result,
        game: keys.game.map(|game| game.span),
        notes_a_failure: keys.failure.is_some(),
    };
    if has_error(&faults) { Err(faults) } else { Ok(record) }
}

fn check_version(version: &Node) -> Result<(), Fault> {
    let text = match &version.kind {
        NodeKind::String(text) => text.clone(),
        _ => version.to_json().to_string(),
    };
    let fault = |message: String| Fault::error("record-version", version.span, message);
    match text.parse::<f64>() {
        Ok(number) if number == VERSION as f64 => Ok(()),
        Ok(number) if number > VERSION as f64 => {
            Err(fault(format!("record version {text} is newer than this program, which reads version {VERSION}"))
                .hint("use a newer cardwright"))
        }
        _ => Err(fault(format!("unknown record version `{text}`")).hint(format!("write \"{VERSION}\""))),
    }
}

fn read_step(node: &Node, faults: &mut Vec<Fault>) -> Option<Step> {
    let arrange_json = member(node, "arrange").map(Node::to_json).unwrap_or_default();
    Some(Step { span: node.span, arrange_json, ..decode(node, faults)? })
}

fn read_deck(node: &Node, faults: &mut Vec<Fault>) -> Option<DeckChoice> {
    match &node.kind {
        NodeKind::String(id) => Some(DeckChoice::Named(id.clone())),
        _ => read_as(node, faults, DeckChoice::Cards),
    }
}

fn read_outcome(node: &Node, faults: &mut Vec<Fault>) -> Option<Spanned<Outcome>> {
    let value = match &node.kind {
        NodeKind::Array(_) => read_as(node, faults, Outcome::Shuffle)?,
        _ => Outcome::Value(read_scalar(node, "an outcome of chance", faults)?),
    };
    Some(Spanned { value, span: node.span })
}

fn read_as<T: DeserializeOwned, U>(node: &Node, faults: &mut Vec<Fault>, wrap: fn(T) -> U) -> Option<U> {
    decode(node, faults).map(wrap)
}

fn read_scalar(node: &Node, what: &str, faults: &mut Vec<Fault>) -> Option<Scalar> {
    match &node.kind {
        NodeKind::Integer(number) => Some(Scalar::Integer(*number)),
        NodeKind::Bool(truth) => Some(Scalar::Bool(*truth)),
        NodeKind::String(text) => Some(Scalar::Text(text.clone())),
        _ => {
            let fault = Fault::error("wrong-type", node.span, format!("{what} cannot be {}", node.describe()));
            faults.push(fault.hint("give a whole number, true, false or a name"));
            None
        }
    }
}
