//! What variables, properties, events and values are called.

use super::Variable;
use crate::Program;
use crate::expr::{Temp, Type};
use crate::ids::{DomainId, EventId, PropertyId};
use crate::instr::{EVENT, EVENT_CANCELLED, EVENT_PLAYER, ME, SELF, Slot};
use crate::program::{Ownership, Storage};
use crate::value::{DONE, EMPTY_LIST, NONE, Place, Tag, Value, bits, coordinates, index};

/// The most members of a constant list that are shown.
const LISTED: usize = 12;

/// What things are called at one place in a routine.
#[derive(Clone)]
pub(super) struct Names<'a> {
    pub program: &'a Program,
    pub variables: &'a [Variable],
    pub position: usize,
    /// The slots that hold events, the latest last.
    pub events: Vec<(Slot, EventId)>,
    temps: Vec<(Temp, String)>,
}

impl<'a> Names<'a> {
    pub fn outside(program: &'a Program) -> Self {
        Names { program, variables: &[], position: 0, events: Vec::new(), temps: Vec::new() }
    }

    pub fn slot(&self, slot: Slot) -> String {
        let current = self.variables.iter().rfind(|it| it.slot == slot && it.start <= self.position);
        match (slot, current.and_then(|variable| variable.name.clone())) {
            (ME, _) => "me".into(),
            (SELF, _) => "self".into(),
            (EVENT, _) => "event".into(),
            (_, Some(name)) => name,
            _ => self.event_in(slot).map_or(format!("t{}", slot - EVENT), |it| self.event(it).to_owned() + "_event"),
        }
    }

    pub fn event(&self, event: EventId) -> &'a str {
        &self.program.outline.events[event].0
    }

    pub fn event_in(&self, slot: Slot) -> Option<EventId> {
        self.events.iter().rfind(|(known, _)| *known == slot).map(|&(_, event)| event)
    }

    pub fn event_part(&self, event: EventId, position: usize) -> String {
        let parts = &self.program.outline.events[event].1;
        match position {
            EVENT_CANCELLED => "cancelled".into(),
            EVENT_PLAYER => "player".into(),
            _ => parts.get(position - 2).cloned().unwrap_or_else(|| {
                let property = self.program.last_known.get(position - 2 - parts.len());
                property.map_or(position.to_string(), |&property| format!("was.{}", self.property(property)))
            }),
        }
    }

    pub fn property(&self, id: PropertyId) -> String {
        let property = &self.program.properties[id];
        if let Some((slot, _)) = self.program.outline.ability_flags.iter().find(|&&(_, flag)| flag == id) {
            return format!("has_ability('{slot}')");
        }
        // The counter of an action's `limit` has the action's id.
        let is_counter = !property.shown && !matches!(property.storage, Storage::Field(_));
        let is_counter = is_counter && self.program.actions.iter().any(|action| action.name == property.id);
        if is_counter { format!("uses_of_{}", property.id) } else { property.id.clone() }
    }

    pub fn members(&self, set: Value, domain: DomainId) -> impl Iterator<Item = &'a str> {
        let program = self.program;
        bits(set as u64)
            .filter_map(move |bit| Some(program.symbols[*program.domains[domain].values.get(bit)?].as_str()))
    }

    pub fn value(&self, value: Value, ty: &Type) -> String {
        match (value, ty) {
            (NONE, _) => "none".into(),
            (DONE, _) => "done".into(),
            (EMPTY_LIST, _) => "[]".into(),
            _ if Tag::Symbol.is(value) => format!("'{}'", self.program.symbols[index(value)]),
            _ if Tag::Player.is(value) => format!("seat({})", index(value)),
            _ if Tag::Team.is(value) => format!("teams[{}]", index(value)),
            _ if Tag::Cell.is(value) => format!("cell({}, {})", coordinates(value).0, coordinates(value).1),
            _ if Tag::Zone.is(value) => self.place(Place::from_value(value)),
            (_, Type::Bool) => (value != 0).to_string(),
            (_, Type::SymbolSet(domain)) => list(self.members(value, *domain).map(|name| format!("'{name}'"))),
            (_, Type::Table(_)) => {
                self.program.tables.get(value as usize).map_or(value.to_string(), |it| it.name.clone())
            }
            _ => value.to_string(),
        }
    }

    fn place(&self, place: Place) -> String {
        let Some(instance) = self.program.instances.get(usize::from(place.instance)) else { return "none".into() };
        let zone = &self.program.zones[instance.zone];
        let whole = match zone.ownership {
            Ownership::Shared => zone.id.clone(),
            _ => format!("{}.{}", self.value(instance.holder, &Type::Player), zone.id),
        };
        if place.spot == Place::WHOLE { whole } else { format!("{whole}.at({})", place.spot) }
    }

    pub fn constant_list(&self, id: usize, ty: &Type) -> String {
        if let Some(deck) = self.program.decks.iter().find(|deck| deck.list == id) {
            return format!("decks.{}", deck.id);
        }
        let (members, ty) = (&self.program.lists[id], if let Type::List(member) = ty { member } else { ty });
        let more = (members.len() > LISTED).then(|| format!("and {} more", members.len() - LISTED));
        list(members.iter().take(LISTED).map(|&member| self.value(member, ty)).chain(more))
    }

    pub fn fresh_name(&self) -> String {
        let taken = self.temps.iter().filter(|(_, name)| name != "it").count();
        ["x", "y", "z"].get(taken).map_or_else(|| format!("x{taken}"), |&name| name.into())
    }

    pub fn with_temp(&self, temp: Temp, name: String) -> Self {
        let mut names = self.clone();
        names.temps.push((temp, name));
        names
    }

    pub fn temp(&self, temp: Temp) -> &str {
        self.temps.iter().rfind(|(known, _)| *known == temp).map_or("it", |(_, name)| name)
    }
}

pub(super) fn list(members: impl Iterator<Item = String>) -> String {
    format!("[{}]", members.collect::<Vec<_>>().join(", "))
}
