//! What holds in every state of a game, whatever its params and its number of players.

use super::{AbstractValue, Evaluator, Values, Who, Zones};
use crate::context::{Binding, Compiler};
use cardwright_format::definition::Visibility;
use cardwright_format::{Expression, NodeKind};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{EventId, PropertyId, TiVec, ZoneId, ti_vec};
use cardwright_ir::instr::{EVENT_CANCELLED, Instr};
use cardwright_ir::program::{MAX_CARDS, ROUND, Spots, Storage, TURN};
use cardwright_ir::value::{MAX_INTEGER, Tag, Value};
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct Bounds {
    pub seats: Values,
    /// The fewest players who can still be in.
    pub fewest_left: i64,
    pub largest_deck: i64,
    /// Fields and trackers.
    pub properties: TiVec<PropertyId, AbstractValue>,
    pub lists: Vec<AbstractValue>,
    pub events: TiVec<EventId, Option<AbstractValue>>,
    /// The positions in an event that a reaction can change, and that which says that it is cancelled.
    pub altered: BTreeSet<usize>,
    /// By ability slot: where the card is as the ability runs.
    pub abilities: Vec<Zones>,
    pub mana_zones: Zones,
    pub visibility: TiVec<ZoneId, Visibility>,
    pub capacity: TiVec<ZoneId, Option<i64>>,
}

/// A param, turned into a tracker whose value is not known.
pub struct OpenParam {
    pub property: PropertyId,
    pub default: Value,
    values: Values,
}

/// A declared tracker's `starts_at`, `min` and `max`, which may read params.
pub struct Declared {
    pub property: PropertyId,
    pub start: Option<Expr>,
    pub limits: [Option<Expr>; 2],
}

impl Compiler<'_> {
    /// A rule that only some settings use is no mistake, so params must not be compiled in as constants.
    pub(super) fn open_params(&mut self) -> Vec<OpenParam> {
        let definition = self.definition;
        let open = |(name, param): (&cardwright_format::Name, &cardwright_format::definition::Param)| {
            let Some(Binding::Value(Expr { op: Op::Const(default), ty, .. })) =
                self.constants.get(name.as_str()).cloned()
            else {
                return None;
            };
            let values = match ty {
                Type::Integer => Values::between(param.min.unwrap_or(-MAX_INTEGER), param.max.unwrap_or(MAX_INTEGER)),
                _ => Values::any(&ty),
            };
            let property = self.add_tracker(name, ty, Storage::Game, default);
            self.constants.insert(name.value.clone(), Binding::Value(self.global(property)));
            Some(OpenParam { property, default, values })
        };
        definition.params.iter().filter_map(open).collect()
    }

    pub(super) fn declared_trackers(&mut self) -> Vec<Declared> {
        let definition = self.definition;
        let declared = |tracker: &cardwright_format::definition::Tracker| {
            let property = *self.trackers.get(tracker.id.as_str())?;
            let ty = self.program.properties[property].ty.clone();
            let mut compile = |written: &Option<Expression>| self.optional(written, &ty).flatten();
            Some(Declared {
                property,
                start: compile(&tracker.starts_at),
                limits: [&tracker.min, &tracker.max].map(compile),
            })
        };
        definition.economy.trackers.iter().filter_map(declared).collect()
    }
}

impl Bounds {
    /// What the declarations alone say.
    pub fn declared(compiler: &Compiler<'_>, params: &[OpenParam]) -> Bounds {
        let (program, definition) = (&compiler.program, compiler.definition);
        let counts = crate::player_counts(definition);
        let seats = Values::between(counts[0] as i64, counts[counts.len() - 1] as i64);
        let property = |property: &cardwright_ir::program::Property| match property.storage {
            Storage::Field(column) if property.modifiers.is_empty() => {
                Values::of(program.fields[column].iter().copied()).into()
            }
            _ => AbstractValue::any(&property.ty),
        };
        let list = |list: &Vec<Value>| {
            AbstractValue::from(Values::of(list.iter().copied())).sized(list.len() as i64, list.len() as i64)
        };
        let capacity = |(zone, declared): (&cardwright_ir::program::Zone, &cardwright_format::definition::Zone)| {
            let is_literal =
                declared.max_cards.as_ref().is_some_and(|most| matches!(most.0.kind, NodeKind::Integer(_)));
            zone.capacity.filter(|_| is_literal && zone.spots == Spots::None).map(|most| most as i64)
        };
        let zones = &definition.topology.zones;
        let largest_deck = program.decks.iter().map(|deck| program.lists[deck.list].len()).max();
        let code = program.routines.iter().flat_map(|routine| &routine.code);
        let altered =
            |instr: &Instr| if let Instr::StoreInEvent { position, .. } = instr { Some(*position) } else { None };
        let can_lose = compiler.eliminates || !definition.flow.loss_conditions.is_empty();
        let mut bounds = Bounds {
            fewest_left: if can_lose { 1 } else { seats.least },
            largest_deck: largest_deck.unwrap_or(MAX_CARDS) as i64,
            properties: program.properties.iter().map(property).collect(),
            lists: program.lists.iter().map(list).collect(),
            events: ti_vec![None; program.events.len()],
            altered: code.filter_map(altered).chain([EVENT_CANCELLED]).collect(),
            abilities: vec![Zones::Any; program.abilities.len()],
            mana_zones: Zones::Any,
            visibility: zones.iter().map(|zone| zone.visibility.map_or(Visibility::Hidden, |seen| *seen)).collect(),
            capacity: program.zones.iter().zip(zones).map(capacity).collect(),
            seats,
        };
        // These lists were made for one number of players and one size of grid.
        for (name, list) in &compiler.lists {
            let (Op::ConstList(id), any) = (list.op, AbstractValue::any(&list.ty)) else { continue };
            let everyone = AbstractValue { who: Who::Everyone, ..any.clone() };
            bounds.lists[id] = match *name {
                "seats" => everyone.sized(bounds.seats.least, bounds.seats.most),
                "teams" => everyone.sized(1, bounds.seats.most),
                "cells" => any,
                _ => continue,
            };
        }
        for param in params {
            bounds.properties[param.property] = param.values.clone().into();
        }
        for counter in [ROUND, TURN] {
            bounds.properties[counter] = Values::COUNT.into();
        }
        let mut evaluator = Evaluator::new(program, &bounds);
        let sources = program.mana.sources.iter().map(|source| evaluator.guess(&program.exprs[source.cards]).zones);
        bounds.mana_zones = sources.fold(Zones::NOWHERE, |all, zones| all.join(&zones));
        bounds
    }
}

/// Cards of these ids.
pub fn cards_of(ids: &Values) -> Values {
    let card = |id| Tag::Card.of(cardwright_ir::value::index(id));
    ids.map(card).unwrap_or(Values::between(Tag::Card.of(0), Tag::Card.of(u32::MAX as usize)))
}
