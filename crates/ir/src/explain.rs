//! A program in words, for `explain`. Positions in the [`Outline`] are those of a program that is not optimised.

mod expressions;
mod instructions;
mod names;
mod outline;
mod words;

pub use outline::{Holder, Notes, Outline, Section, Topic, Variable};

use crate::expr::Type;
use crate::ids::{ActionId, PropertyId, RoutineId, TiVec};
use crate::program::{Source, Storage};
use crate::value::{Tag, index};
use crate::{Program, Span};
use instructions::Writer;
use names::Names;
use serde::Serialize;
use std::ops::Range;

/// An action, ability, rule or phase, as it was compiled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listing {
    /// Such as "the action `attack`".
    pub title: String,
    pub span: Span,
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Line {
    pub depth: usize,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum FieldValue {
    Number(i64),
    Bool(bool),
    Text(String),
    Set(Vec<String>),
}

/// A card's printed fields that are set, by id.
pub fn fields(program: &Program, kind: usize) -> Vec<(String, FieldValue)> {
    let names = Names::outside(program);
    let printed = |(id, property): (PropertyId, &crate::program::Property)| {
        let Storage::Field(column) = property.storage else { return None };
        let value = program.fields[column][kind];
        let is_shown = program.kinds[kind].shown_fields.contains(&id);
        // The compiler's own `tokens` holds the number of a list.
        let is_internal =
            program.outline.ability_flags.iter().any(|&(_, flag)| flag == id) || property.id == "tokens" && !is_shown;
        let is_set = value != property.ty.blank() || property.ty == Type::Integer && is_shown;
        let value = match property.ty {
            _ if is_internal || !is_set => return None,
            Type::Integer => FieldValue::Number(value),
            Type::Bool => FieldValue::Bool(value != 0),
            Type::SymbolSet(domain) => FieldValue::Set(names.members(value, domain).map(str::to_owned).collect()),
            _ if Tag::Symbol.is(value) => FieldValue::Text(program.symbols[index(value)].clone()),
            _ => FieldValue::Text(names.value(value, &property.ty)),
        };
        Some((property.id.clone(), value))
    };
    program.properties.iter_enumerated().filter_map(printed).collect()
}

/// A card's abilities, and then its own rules.
pub fn card(program: &Program, kind: usize) -> Vec<Listing> {
    let abilities = program.abilities.iter().filter_map(|by_kind| Some(program.menus[by_kind[kind]?].actions[0]));
    let mut listings: Vec<Listing> = abilities.filter_map(|ability| of_action(program, ability)).collect();
    listings.extend(rules(program, Holder::Card, &program.symbols[kind]));
    listings
}

/// The rules that a card, type, behaviour or zone declares.
pub fn rules(program: &Program, holder: Holder, id: &str) -> Vec<Listing> {
    let held = program.outline.rules.iter().filter(|(kind, name, _)| *kind == holder && name == id);
    held.filter_map(|(.., routines)| of_rule(program, routines.clone())).collect()
}

/// Every action with this id. One that several phases offer is given once.
pub fn actions(program: &Program, id: &str) -> Vec<Listing> {
    let mut listings = Vec::new();
    for action in taken_actions(program).filter(|&action| program.actions[action].name == id) {
        let new = of_action(program, action).filter(|listing| !listings.contains(listing));
        listings.extend(new);
    }
    listings
}

pub fn action_ids(program: &Program) -> impl Iterator<Item = &str> {
    taken_actions(program).map(|action| program.actions[action].name.as_str())
}

/// The phase with this id, with the phases inside it.
pub fn phase(program: &Program, id: &str) -> Option<Listing> {
    let (routine, section) = phases(program).find(|(_, section)| section.id == id)?;
    let mut writer = Writer::new(program);
    if let Some(watcher) = program.watchers.iter().find(|it| it.routine == routine && section.code.start == 0) {
        writer.watcher(watcher);
    }
    writer.section(routine, section);
    let span = program.routines[routine].spans[section.code.start];
    Some(Listing { title: format!("the phase `{id}`"), span, lines: writer.lines })
}

pub fn phase_ids(program: &Program) -> impl Iterator<Item = &str> {
    phases(program).map(|(_, section)| section.id.as_str())
}

fn phases(program: &Program) -> impl Iterator<Item = (RoutineId, &Section)> {
    let notes = program.outline.routines.iter_enumerated();
    let sections = notes.flat_map(|(routine, notes)| notes.sections.iter().map(move |section| (routine, section)));
    sections.filter(|(_, section)| section.topic == Topic::Phase)
}

/// The actions that are neither abilities nor the answers to a choice.
fn taken_actions(program: &Program) -> impl Iterator<Item = ActionId> {
    let mut is_taken: TiVec<ActionId, bool> = program.actions.iter().map(|action| action.routine.is_some()).collect();
    for menu in program.abilities.iter().flatten().flatten() {
        is_taken[program.menus[*menu].actions[0]] = false;
    }
    is_taken.keys().filter(move |&action| is_taken[action])
}

fn listing(program: &Program, routine: RoutineId, write: impl FnOnce(&mut Writer)) -> Listing {
    let mut writer = Writer::new(program);
    write(&mut writer);
    let routine = &program.routines[routine];
    Listing { title: routine.name.clone(), span: routine.spans[0], lines: writer.lines }
}

fn of_action(program: &Program, id: ActionId) -> Option<Listing> {
    let (action, routine) = (&program.actions[id], program.actions[id].routine?);
    Some(listing(program, routine, |writer| writer.action(action, routine)))
}

/// The rule that was compiled to these routines, of which the others are its parts.
fn of_rule(program: &Program, routines: Range<RoutineId>) -> Option<Listing> {
    if let Some(action) = program.actions.rposition(|it| it.routine.is_some_and(|it| routines.contains(&it))) {
        return of_action(program, action);
    }
    if let Some(watcher) = program.watchers.iter().find(|watcher| routines.contains(&watcher.routine)) {
        return Some(listing(program, watcher.routine, |writer| {
            writer.watcher(watcher);
            writer.routine(watcher.routine);
        }));
    }
    let rule = program.rules.position(|it| routines.contains(&it.routine) && !matches!(it.source, Source::Attached))?;
    Some(listing(program, program.rules[rule].routine, |writer| writer.rule(rule)))
}
