//! Shows the bytecode of Lovecasim's compiled cards as rows. It is never run.

use crate::card::Card;
use crate::document::{self, Content, refuse};
use crate::text::integer;
use cardwright_format::{Document, Node, Report};
use std::collections::HashMap;

const RETURN: i64 = 1;
/// The one opcode that Lovecasim's own guide names.
const LOOK_AND_CHOOSE: i64 = 41;
/// The bits of an attribute that the guide explains.
const KNOWN_BITS: u64 = 0xff_fff3;
/// Added to a condition's opcode to negate it.
const NEGATED: i64 = 1000;

/// One ability's code.
pub struct Listing {
    pub trigger: Option<String>,
    pub steps: Vec<Step>,
    /// The words at the end that make no whole row.
    pub left_over: Vec<i64>,
}

pub struct Step {
    /// The opcode's name, or else its number.
    pub name: String,
    pub opcode: i64,
    pub value: i64,
    /// In a row of five words, two of them.
    pub attribute: u64,
    pub slot: i64,
    /// The attribute in words, where its bits are known.
    pub notes: Vec<String>,
}

pub struct Disassembler {
    /// The words in a row: 4 or 5.
    pub width: usize,
    opcodes: HashMap<i64, String>,
    triggers: HashMap<i64, String>,
}

fn abilities(card: &Card) -> impl Iterator<Item = (&Node, Vec<i64>)> {
    let all = card.get("abilities").and_then(Node::items).unwrap_or_default();
    all.iter().filter_map(|ability| {
        Some((ability, ability.get("bytecode")?.items()?.iter().map(integer).collect::<Option<_>>()?))
    })
}

impl Disassembler {
    /// Nothing in a file states its width, and one ability may suit both. So all of them vote, by whether they end in a
    /// whole row that returns. `None` if no card has bytecode.
    pub fn for_cards(cards: &[Card]) -> Option<Self> {
        let codes: Vec<Vec<i64>> = cards.iter().flat_map(abilities).map(|(_, code)| code).collect();
        let votes = |&width: &usize| {
            let whole = codes.iter().filter(|code| !code.is_empty() && code.len() % width == 0);
            whole.map(|code| 1 + usize::from(code[code.len() - width] == RETURN)).sum::<usize>()
        };
        let width = [5, 4].into_iter().max_by_key(votes).filter(|_| !codes.is_empty())?;
        Some(Disassembler { width, opcodes: HashMap::new(), triggers: HashMap::new() })
    }

    /// Takes the names of opcodes, conditions and triggers from a metadata file. `None` after a fault.
    pub fn read_names(&mut self, metadata: &Document, report: &mut Report<'_>) -> Option<()> {
        let root = match document::open(metadata, report)? {
            Content::Json(root) if root.get("opcodes").and_then(Node::members).is_some() => root,
            _ => {
                let hint = "give a JSON file such as `{ \"opcodes\": { \"RETURN\": 1 } }`";
                return refuse(&metadata.name, "unknown-format", "this file names no opcodes", hint, report);
            }
        };
        let learn = |names: &mut HashMap<i64, String>, section| {
            for (name, number) in root.get(section).and_then(Node::members).into_iter().flatten() {
                integer(number).map(|number| names.entry(number).or_insert_with(|| name.value.clone()));
            }
        };
        learn(&mut self.opcodes, "opcodes");
        learn(&mut self.opcodes, "conditions");
        learn(&mut self.triggers, "triggers");
        Some(())
    }

    pub fn listings(&self, card: &Card) -> Vec<Listing> {
        let listing = |(ability, code): (&Node, Vec<i64>)| {
            let (rows, trigger) = (code.chunks_exact(self.width), ability.get("trigger").and_then(integer));
            Listing {
                trigger: trigger
                    .map(|number| self.triggers.get(&number).cloned().unwrap_or_else(|| number.to_string())),
                left_over: rows.remainder().to_vec(),
                steps: rows.map(|row| self.step(row)).collect(),
            }
        };
        abilities(card).map(listing).collect()
    }

    fn step(&self, row: &[i64]) -> Step {
        let (opcode, slot) = (row[0], row[self.width - 1]);
        let attribute = row[2..self.width - 1].iter().rev().fold(0, |high, &word| high << 32 | u64::from(word as u32));
        let negated = || Some(format!("NOT {}", self.opcodes.get(&opcode.checked_sub(NEGATED)?)?));
        let known = || (opcode == LOOK_AND_CHOOSE).then(|| "LOOK_AND_CHOOSE".to_owned());
        let name =
            self.opcodes.get(&opcode).cloned().or_else(negated).or_else(known).unwrap_or_else(|| opcode.to_string());
        // The wider rows, and the opcodes that set other bits, use an attribute in other ways.
        let is_known = self.width == 4 && (opcode == LOOK_AND_CHOOSE || attribute & !KNOWN_BITS == 0);
        let notes = if is_known { notes(attribute) } else { Vec::new() };
        Step { name, opcode, value: row[1], attribute, slot, notes }
    }
}

fn notes(attribute: u64) -> Vec<String> {
    let when = |bit: u64, note: String| (attribute & bit != 0).then_some(note);
    let zone =
        [(6, "hand"), (7, "discard"), (8, "deck")].into_iter().find(|&(number, _)| number == attribute >> 12 & 0xf);
    let notes = [
        zone.map(|(_, zone)| format!("from {zone}")),
        when(0x1, "to discard".to_owned()),
        when(0x2, "optional".to_owned()),
        when(0x10, format!("group {}", attribute >> 5 & 0x7f)),
        when(0x1_0000, format!("unit {}", attribute >> 17 & 0x7f)),
    ];
    notes.into_iter().flatten().collect()
}
