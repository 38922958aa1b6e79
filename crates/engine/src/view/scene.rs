//! A view for a table that draws the game: values keep their types, and whatever can be pointed at has a handle.

use super::links::{Lasting, Link};
use super::{Holder, UnseenView, ViewBuilder, holder};
use crate::{Ending, State, Viewer};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::SELF;
use cardwright_ir::program::{BEHAVIOURS, KINDS, OWNER, Program, Spots, Storage, TYPE, var};
use cardwright_ir::value::{self, NONE, Tag, Value, bits, index};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Something that a player can point at. A card's handle is its place in one scene, so it tells nothing of its past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handle {
    /// The position of its zone among the scene's, and its own among that zone's pieces.
    Card(usize, usize),
    Cell(usize, usize),
    Seat(usize),
    Team(usize),
    Game,
}

impl From<Holder> for Handle {
    fn from(holder: Holder) -> Handle {
        match holder {
            Holder::Game => Handle::Game,
            Holder::Seat(seat) => Handle::Seat(seat),
            Holder::Team(team) => Handle::Team(team),
            Holder::Cell { x, y } => Handle::Cell(x, y),
        }
    }
}

/// The value of a field or a tracker.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Nothing,
    Number(i64),
    Truth(bool),
    Symbols(Vec<String>),
    Player { seat: usize },
    Words(String),
}

/// A game as one viewer sees it.
#[derive(Debug, Clone, Serialize)]
pub struct Scene {
    pub round: u32,
    pub turn: u32,
    pub phase: Option<String>,
    pub active: usize,
    pub deciders: Vec<usize>,
    pub eliminated: Vec<usize>,
    pub prompt: Option<String>,
    /// The card whose effect asks the viewer something, if the scene shows it.
    pub asker: Option<Handle>,
    pub ending: Option<Ending>,
    pub trackers: Vec<Reading>,
    /// In the order of the program's instances.
    pub zones: Vec<SceneZone>,
    /// The next to resolve comes first.
    pub stack: Vec<Pending>,
    pub links: Vec<Link>,
    pub lasting: Vec<Lasting>,
    #[serde(skip)]
    pub(super) viewer: Viewer,
    /// The handles of the cards that are shown, by their numbers in the state, which must stay secret.
    #[serde(skip)]
    pub(super) handles: BTreeMap<usize, Handle>,
}

/// An effect that waits on the stack.
#[derive(Debug, Clone, Serialize)]
pub struct Pending {
    pub card: Option<Handle>,
    pub targets: Vec<Handle>,
    pub text: String,
}

/// One holder's tracker.
#[derive(Debug, Clone, Serialize)]
pub struct Reading {
    pub id: String,
    pub holder: Handle,
    pub value: Shown,
    /// If it holds cards and the viewer knows them all: their ids, in the game's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<String>,
}

/// One holder's zone.
#[derive(Debug, Clone, Serialize)]
pub struct SceneZone {
    pub id: String,
    pub holder: Handle,
    pub count: usize,
    /// Otherwise its pieces are only remembered.
    pub in_sight: bool,
    /// Top first.
    pub pieces: Vec<SceneCard>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<UnseenView>,
}

/// A card that the viewer sees or remembers.
#[derive(Debug, Clone, Default, Serialize)]
pub struct SceneCard {
    pub id: String,
    /// The card whose fields and text it has for now, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acts_as: Option<String>,
    /// Whether it was created as a token, whatever its print says.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub token: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<(usize, usize)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<usize>,
    /// How many cards lie above it, if it is remembered in a hidden stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// By id: the fields that differ from its print, `type` and `behaviours` among them, and its changed trackers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changed: BTreeMap<String, Shown>,
    /// Its rules text, if that shows a value which is not as printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Scene {
    /// The handle of a value. A card that the scene does not show has none.
    pub(crate) fn handle(&self, value: Value) -> Option<Handle> {
        match holder(value) {
            _ if Tag::Card.is(value) => self.handles.get(&index(value)).copied(),
            Holder::Game => None,
            holder => Some(holder.into()),
        }
    }

    /// The value that a handle stands for, if the game has it.
    pub(crate) fn value(&self, program: &Program, handle: Handle) -> Option<Value> {
        match handle {
            Handle::Card(..) => self.handles.iter().find(|(_, known)| **known == handle).map(|x| Tag::Card.of(*x.0)),
            Handle::Cell(x, y) => (x < program.grid.0 && y < program.grid.1).then(|| value::cell(x, y)),
            Handle::Seat(seat) => (seat < program.players).then(|| Tag::Player.of(seat)),
            Handle::Team(team) => (team < program.sides).then(|| Tag::Team.of(team)),
            Handle::Game => Some(NONE),
        }
    }
}

/// What a program's cards and trackers are before any game.
pub trait Printed {
    /// The value that a tracker starts at, if it is a plain one.
    fn starting_value(&self, tracker: &crate::program::Property) -> Shown;

    /// A field of a kind of card as it is printed, or a tracker of cards as it starts, in words.
    fn printed_words(&self, property: PropertyId, kind: usize) -> String;

    /// What is printed in a field of a kind of card.
    fn printed(&self, field: PropertyId, kind: usize) -> Shown;
}

impl Printed for Program {
    fn starting_value(&self, tracker: &crate::program::Property) -> Shown {
        plainly(self, tracker.initial, &tracker.ty).unwrap_or(Shown::Nothing)
    }

    fn printed_words(&self, property: PropertyId, kind: usize) -> String {
        let declared = &self.properties[property];
        let value =
            if let Storage::Field(column) = declared.storage { self.fields[column][kind] } else { declared.initial };
        crate::log::plain_words(self, value, &declared.ty, "en")
    }

    fn printed(&self, field: PropertyId, kind: usize) -> Shown {
        let declared = &self.properties[field];
        let Storage::Field(column) = declared.storage else { return Shown::Nothing };
        let value = self.fields[column][kind];
        plainly(self, value, &declared.ty).unwrap_or_else(|| match Tag::Symbol.is(value) {
            true => Shown::Words(self.symbols[index(value)].clone()),
            false => Shown::Nothing,
        })
    }
}

/// A value that can be shown without knowing a state or a viewer.
pub(super) fn plainly(program: &Program, value: Value, ty: &Type) -> Option<Shown> {
    let wordy = [KINDS, program.mana.cost_domain, program.mana.ability_domain];
    Some(match *ty {
        _ if value == NONE => Shown::Nothing,
        _ if Tag::Player.is(value) => Shown::Player { seat: index(value) },
        Type::Integer => Shown::Number(value),
        Type::Bool => Shown::Truth(value != 0),
        Type::Symbol(Some(domain)) if !wordy.contains(&domain) && Tag::Symbol.is(value) => {
            Shown::Symbols(vec![program.symbols[index(value)].clone()])
        }
        Type::SymbolSet(domain) => {
            let symbol = |position: usize| program.symbols[program.domains[domain].values[position]].clone();
            Shown::Symbols(bits(value as u64).map(symbol).collect())
        }
        _ if value == value::EMPTY_LIST => Shown::Nothing,
        _ => return None,
    })
}

impl State {
    pub fn scene(&self, viewer: Viewer, language: &str) -> Scene {
        let (eval, knowledge) = self.as_seen_by(viewer);
        ViewBuilder { eval, knowledge, viewer, language }.scene()
    }
}

impl ViewBuilder<'_> {
    fn scene(&mut self) -> Scene {
        let (program, regs) = (self.eval.program, self.eval.core.regs);
        let mut handles = BTreeMap::new();
        let zones = program.instances.iter().enumerate().map(|(number, instance)| {
            let (zone, in_sight) = (&program.zones[instance.zone], self.sees(number));
            let pieces = self.known_cards(number).into_iter().enumerate().map(|(position, (depth, card))| {
                handles.insert(card, Handle::Card(number, position));
                let piece = self.piece(card, in_sight);
                SceneCard { depth: (zone.positional && !in_sight).then_some(depth), ..piece }
            });
            let pieces = pieces.collect();
            let count = self.eval.core.piles[number].len as usize;
            SceneZone {
                id: zone.id.clone(),
                holder: holder(instance.holder).into(),
                count,
                in_sight,
                pieces,
                unseen: self.unseen_cards(number),
            }
        });
        let zones = zones.collect();
        let trackers = self.readings().into_iter().map(|(property, subject, value)| Reading {
            id: program.properties[property].id.clone(),
            holder: holder(subject).into(),
            value: self.shown(property, value),
            cards: self.known_ids(value),
        });
        let trackers = trackers.collect();
        let asker = self.asker().and_then(|card| handles.get(&card).copied());
        let vars = &self.eval.core.vars;
        let mut scene = Scene {
            round: vars[var::ROUND] as u32,
            turn: vars[var::TURN] as u32,
            phase: (vars[var::PHASE] != NONE).then(|| self.eval.plain_name(vars[var::PHASE])),
            active: index(self.eval.active()),
            deciders: bits(regs.waiting.into()).collect(),
            eliminated: bits(regs.out.into()).collect(),
            ending: self.eval.core.rest().ending.clone(),
            prompt: self.prompt(),
            viewer: self.viewer,
            trackers,
            zones,
            stack: Vec::new(),
            links: Vec::new(),
            lasting: Vec::new(),
            asker,
            handles,
        };
        let stack = self.eval.core.stack.iter().rev().map(|item| Pending {
            card: scene.handle(item.card),
            targets: self.handles_in(item.targets, &scene),
            text: self.waiting(item),
        });
        scene.stack = stack.collect();
        (scene.links, scene.lasting) = (self.links(&scene), self.lasting(&scene));
        scene
    }

    fn known_ids(&self, value: Value) -> Vec<String> {
        let (program, core) = (self.eval.program, &*self.eval.core);
        let members = if Tag::List.is(value) { core.members(value) } else { std::slice::from_ref(&value) };
        let kind = |&card: &Value| {
            let is_known = |&card: &usize| self.viewer.is_in(self.eval.viewers_of(self.knowledge, card), program);
            Tag::Card.is(card).then(|| index(card)).filter(is_known).map(|card| core.cards[card].named_kind(program))
        };
        let mut kinds: Vec<u16> = members.iter().map(kind).collect::<Option<_>>().unwrap_or_default();
        kinds.sort_unstable();
        kinds.into_iter().map(|kind| program.symbols[usize::from(kind)].clone()).collect()
    }

    fn asker(&self) -> Option<usize> {
        let (program, core) = (self.eval.program, &*self.eval.core);
        let is_asked = core.regs.waiting != 0 && self.viewer.is_in(core.regs.waiting, program);
        let action = *program.menus.get(core.regs.question.menu).filter(|_| is_asked)?.actions.first()?;
        // A choice has no frame of its own, and is part of the effect that is running.
        let is_choice = program.actions[action].routine.is_none();
        let source = if is_choice { *core.locals.get(self.eval.base + SELF)? } else { core.regs.question.source };
        Tag::Card.is(source).then(|| index(source))
    }

    fn shown(&self, property: PropertyId, value: Value) -> Shown {
        let program = self.eval.program;
        plainly(program, value, &program.properties[property].ty)
            .unwrap_or_else(|| Shown::Words(self.property(property, value).value))
    }

    fn piece(&mut self, card: usize, in_sight: bool) -> SceneCard {
        let program = self.eval.program;
        let cardwright_codegen::state::Card { kind, face, place, .. } = self.eval.core.cards[card];
        let (subject, cell) = (Tag::Card.of(card), self.eval.reader().cell_of(card));
        let mut piece = SceneCard {
            id: program.symbols[kind as usize].clone(),
            cell: (cell != NONE).then_some(value::coordinates(cell)),
            slot: matches!(program.zone_at(place).spots, Spots::Slots(_)).then_some(place.spot.into()),
            ..SceneCard::default()
        };
        if !in_sight {
            return piece;
        }
        let printed = program.kinds[face as usize].text.get(self.language);
        piece.text = self.live_text(card).filter(|text| Some(text.as_str()) != printed);
        piece.acts_as = (face != kind).then(|| program.symbols[face as usize].clone());
        piece.token = program.token_flag.is_some_and(|flag| self.read(flag, subject) != 0);
        piece.owner = Some(self.read(OWNER, subject)).filter(|&owner| owner != NONE).map(index);
        for (id, property) in program.properties.iter_enumerated() {
            let is_shown = || id == TYPE || id == BEHAVIOURS || program.kinds[face as usize].shown_fields.contains(&id);
            let first = match property.storage {
                Storage::Field(column) if is_shown() => program.fields[column][face as usize],
                Storage::Card(_) if self.is_shown(id, subject) => property.initial,
                _ => continue,
            };
            let value = self.read(id, subject);
            if value != first {
                piece.changed.insert(property.id.clone(), self.shown(id, value));
            }
        }
        piece
    }
}
