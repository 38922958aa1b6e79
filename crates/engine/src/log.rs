//! The log of a game. A line remembers who could see each card in it, and is put into words for one viewer at a time.

use crate::eval::Eval;
use crate::failure::Fallible;
use crate::knowledge::Knowledge;
use crate::picks::Cursor;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::ExprId;
use cardwright_ir::instr::{LogKind, Template, TemplatePart};
use cardwright_ir::program::{Program, Spots};
use cardwright_ir::value::{NONE, Place, Tag, Value, bits, index};
use std::sync::Arc;

/// Past this many names, cards are counted and not named.
pub(crate) const MOST_NAMED: usize = 13;
/// Past this many parts of a line, the rest of a list is left out.
const MOST_PARTS: usize = 200;

/// Whose eyes a view or a log is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Seat(usize),
    Spectator,
    Omniscient,
}

impl Viewer {
    /// Whether it is among these viewers. A seat that does not exist sees what a spectator does.
    pub(crate) fn is_in(self, viewers: u32, program: &Program) -> bool {
        match self {
            Viewer::Seat(seat) => viewers >> seat.min(program.players) & 1 != 0,
            Viewer::Spectator => viewers >> program.players & 1 != 0,
            Viewer::Omniscient => true,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Mention {
    /// None for a card id, which is no secret.
    pub card: Option<usize>,
    pub kind: u16,
    pub seen_by: u32,
}

/// The cards that one instruction moved between two places, for the log.
pub(crate) struct Movement {
    pub from: Place,
    pub to: Place,
    pub cards: Vec<Mention>,
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    Text(String),
    Cards(Vec<Mention>),
    /// What only these viewers read. The others read "in secret".
    Secret(u32, Vec<Part>),
}

pub(crate) fn text(text: impl Into<String>) -> Part {
    Part::Text(text.into())
}

/// Something that happened, as data that a table can animate. `Scene::motions` gives a viewer their share of it.
#[derive(Debug, Clone)]
pub enum Trace {
    Named { card: usize, seen_by: u32 },
    Moved { card: usize, kind: u16, seen_by: u32, from: Place, to: Place },
    Added { tracker: String, subject: Value, amount: Value, readers: u32 },
}

#[derive(Debug, Clone)]
pub struct LogLine {
    pub kind: LogKind,
    /// What happened from this line up to the next, secrets included.
    pub traces: Vec<Trace>,
    pub(crate) parts: Vec<Part>,
    /// The viewers who may know that it happened at all.
    pub(crate) audience: u32,
    pub(crate) program: Arc<Program>,
}

impl LogLine {
    /// A line that is not for a viewer must be left out for them, since even a gap would tell.
    pub fn is_for(&self, viewer: Viewer) -> bool {
        viewer.is_in(self.audience, &self.program)
    }

    pub fn text(&self, viewer: Viewer, language: &str) -> String {
        if !self.is_for(viewer) {
            return String::new();
        }
        let line = words(&self.program, &self.parts, viewer, language);
        // "a card" may begin a line, but a card's name is left as its author wrote it.
        line.strip_prefix("a card").map_or(line.clone(), |rest| format!("A card{rest}"))
    }

    /// The ids of the cards that its text names to a viewer, in the game's order.
    pub fn cards(&self, viewer: Viewer) -> Vec<&str> {
        let groups =
            self.parts.iter().filter_map(|part| if let Part::Cards(cards) = part { Some(cards) } else { None });
        let seen = groups.flatten().filter(|card| viewer.is_in(card.seen_by, &self.program));
        let mut kinds: Vec<usize> = seen.map(|card| card.kind.into()).collect();
        kinds.sort_unstable();
        kinds.iter().filter(|_| kinds.len() <= MOST_NAMED).map(|&kind| self.program.symbols[kind].as_str()).collect()
    }
}

pub(crate) fn words(program: &Program, parts: &[Part], viewer: Viewer, language: &str) -> String {
    let name_cards = |cards: &[Mention]| {
        let seen = cards.iter().filter(|card| viewer.is_in(card.seen_by, program));
        let mut kinds: Vec<(u16, usize)> = Vec::new();
        for card in seen {
            match kinds.iter_mut().find(|(kind, _)| *kind == card.kind) {
                Some((_, copies)) => *copies += 1,
                None => kinds.push((card.kind, 1)),
            }
        }
        if kinds.len() > MOST_NAMED {
            kinds.clear();
        }
        // The order in which they were handled may be a secret.
        kinds.sort_unstable();
        let unseen = cards.len() - kinds.iter().map(|(_, copies)| copies).sum::<usize>();
        let mut names: Vec<String> = (kinds.iter())
            .map(|&(kind, copies)| {
                let name = program.kinds[kind as usize].name.get(language).unwrap_or(&program.symbols[kind as usize]);
                if copies == 1 { name.to_owned() } else { format!("{name} ×{copies}") }
            })
            .collect();
        names.extend(match unseen {
            0 => None,
            1 => Some("a card".to_owned()),
            _ => Some(format!("{unseen} cards")),
        });
        and_list(names)
    };
    let word = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Cards(cards) => name_cards(cards),
        Part::Secret(readers, parts) if viewer.is_in(*readers, program) => words(program, parts, viewer, language),
        Part::Secret(..) => "in secret".into(),
    };
    parts.iter().map(word).collect()
}

pub(crate) fn and_list(mut names: Vec<String>) -> String {
    match names.pop() {
        None => "nothing".into(),
        Some(only) if names.is_empty() => only,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}

/// Puts in words a value that is no card, zone or list, and so needs no game.
pub(crate) fn plain_words(program: &Program, value: Value, ty: &Type, language: &str) -> String {
    match describe_plain(program, value, ty) {
        Part::Text(text) => text,
        card => words(program, &[card], Viewer::Spectator, language),
    }
}

fn describe_plain(program: &Program, value: Value, ty: &Type) -> Part {
    let is_card_id = Tag::Symbol.is(value) && *ty == Type::Symbol(Some(crate::program::KINDS));
    match ty {
        _ if value == NONE => text("none"),
        _ if is_card_id && index(value) < program.kinds.len() => {
            Part::Cards(vec![Mention { card: None, kind: index(value) as u16, seen_by: !0 }])
        }
        _ if Tag::Player.is(value) => text(format!("Seat {}", index(value))),
        _ if Tag::Team.is(value) => text(format!("Team {}", index(value))),
        Type::Bool => text(if value == 0 { "no" } else { "yes" }),
        Type::SymbolSet(domain) => {
            let name = |position: usize| program.symbols[program.domains[*domain].values[position]].as_str();
            text(if value == 0 { "none".into() } else { bits(value as u64).map(name).collect::<Vec<_>>().join(", ") })
        }
        _ => text(crate::notation::simple_name(program, value)),
    }
}

impl Eval<'_> {
    /// The viewers who see or remember a card.
    pub fn viewers_of(&self, knowledge: Option<&Knowledge>, card: usize) -> u32 {
        let in_sight = || self.core.viewers(self.program, self.core.cards[card].place.instance.into());
        knowledge.map_or_else(in_sight, |knowledge| knowledge.known[card])
    }

    pub fn mention(&self, knowledge: Option<&Knowledge>, card: usize) -> Mention {
        Mention {
            card: Some(card),
            kind: self.core.cards[card].named_kind(self.program),
            seen_by: self.viewers_of(knowledge, card),
        }
    }

    pub fn describe(&self, knowledge: Option<&Knowledge>, value: Value, ty: &Type, parts: &mut Vec<Part>) {
        let part = match ty {
            _ if Tag::Card.is(value) => Part::Cards(vec![self.mention(knowledge, index(value))]),
            _ if Tag::Zone.is(value) => text(self.place_in_words(Place::from_value(value))),
            Type::List(member) if value != NONE => {
                let members = self.core.members(value);
                if members.iter().all(|&card| Tag::Card.is(card)) {
                    Part::Cards(members.iter().map(|&card| self.mention(knowledge, index(card))).collect())
                } else {
                    for (position, &one) in members.iter().enumerate() {
                        if parts.len() > MOST_PARTS {
                            return parts.push(text("…"));
                        }
                        parts.extend((position > 0).then(|| text(", ")));
                        self.describe(knowledge, one, member, parts);
                    }
                    return;
                }
            }
            _ if Tag::List.is(value) => text(self.plain_name(value)),
            _ => describe_plain(self.program, value, ty),
        };
        parts.push(part);
    }

    /// A value as one viewer reads it.
    pub fn in_words(
        &self,
        knowledge: Option<&Knowledge>,
        value: Value,
        ty: &Type,
        viewer: Viewer,
        language: &str,
    ) -> String {
        if ![Tag::Card, Tag::Zone, Tag::List].iter().any(|tag| tag.is(value)) {
            return plain_words(self.program, value, ty, language);
        }
        let mut parts = Vec::new();
        self.describe(knowledge, value, ty, &mut parts);
        words(self.program, &parts, viewer, language)
    }

    /// As `describe`, for a sentence: an id is written as words, or as the name of the card that has it.
    pub fn tell(&self, knowledge: Option<&Knowledge>, value: Value, ty: &Type, parts: &mut Vec<Part>) {
        if !Tag::Symbol.is(value) || *ty == Type::Symbol(Some(crate::program::KINDS)) {
            return self.describe(knowledge, value, ty, parts);
        }
        let symbol = &self.program.symbols[index(value)];
        let has_name = |kind: &crate::program::Kind| !kind.name.0.is_empty();
        parts.push(match ty {
            Type::Symbol(None) if self.program.kinds.get(index(value)).is_some_and(has_name) => {
                Part::Cards(vec![Mention { card: None, kind: index(value) as u16, seen_by: !0 }])
            }
            _ if symbol.contains([' ', '{']) => text(symbol),
            _ => text(symbol.replace('_', " ")),
        });
    }

    pub fn fill_in(
        &mut self,
        knowledge: Option<&Knowledge>,
        template: &Template,
        parts: &mut Vec<Part>,
    ) -> Fallible<()> {
        for part in &template.0 {
            match part {
                TemplatePart::Text(words) => parts.push(text(words)),
                TemplatePart::Value(expr) => self.scratch(|eval| {
                    let value = eval.value_in_text(*expr)?;
                    eval.tell(knowledge, value, &eval.program.exprs[*expr].ty, parts);
                    Fallible::Ok(())
                })?,
            }
        }
        Ok(())
    }

    /// The question of the pick that a cursor is at.
    pub fn pick_prompt(
        &mut self,
        knowledge: Option<&Knowledge>,
        cursor: &Cursor<'_>,
        seat: usize,
    ) -> Fallible<Option<String>> {
        let Some(prompt) = &cursor.action.picks[cursor.level].prompt else { return Ok(None) };
        let mut parts = Vec::new();
        self.base = cursor.base;
        self.fill_in(knowledge, prompt, &mut parts)?;
        Ok(Some(words(self.program, &parts, Viewer::Seat(seat), "en")))
    }
    fn value_in_text(&mut self, expr: ExprId) -> Fallible<Value> {
        self.eval(expr).map_err(|failure| failure.at(self.program.exprs[expr].span))
    }

    /// Fails where `fill_in` would, at a fraction of the cost.
    pub fn check_template(&mut self, template: &Template) -> Fallible<()> {
        template.values().try_for_each(|expr| self.scratch(|eval| eval.value_in_text(expr).map(drop)))
    }

    pub fn place_in_words(&self, place: Place) -> String {
        let zone = self.program.zone_at(place);
        let whole = match self.program.instances[place.instance as usize].holder {
            NONE => format!("the {}", zone.name),
            team if Tag::Team.is(team) => format!("Team {}'s {}", index(team), zone.name),
            player => format!("Seat {}'s {}", index(player), zone.name),
        };
        match zone.spots {
            _ if place.spot == Place::WHOLE => whole,
            Spots::Grid(..) => format!("{whole} at {}", self.plain_name(Tag::Cell.of(place.spot.into()))),
            Spots::Slots(_) => format!("{whole}, slot {}", place.spot),
            Spots::Piles(_) | Spots::None => whole,
        }
    }
}
