//! Zones, each owner's instance of them, and the refills that keep them full.

use super::all_phases;
use crate::context::{Compiler, Scope, names};
use crate::emit::{and, arithmetic, cards, choice, compare, is_empty, len, not};
use cardwright_format::Name;
use cardwright_format::definition::{Access, Ordering, Visibility, Zone, ZoneOwner};
use cardwright_ir::expr::{Arithmetic, Comparison, Op, Type};
use cardwright_ir::ids::{TiSlice, ZoneId};
use cardwright_ir::instr::Instr;
use cardwright_ir::program::{self, Instance, MAX_CARDS, Order, Ownership, Spots, Watched, Watcher};
use cardwright_ir::value::{NONE, Tag, Value};
use petgraph::graphmap::DiGraphMap;

const MAX_GRID_SIDE: i64 = 64;
/// Counting each owner's zone and each cell, slot and pile. Every one takes room in every state.
const MAX_PLACES: usize = 20_000;

impl<'a> Compiler<'a> {
    pub fn declared_zones(&self) -> &'a TiSlice<ZoneId, Zone> {
        TiSlice::from_ref(&self.definition.topology.zones)
    }

    pub(super) fn declare_zones(&mut self) {
        let zones = self.declared_zones();
        zones.iter().for_each(|zone| self.scoped(|this| this.declare_zone(zone)));
        self.zones = zones.iter_enumerated().map(|(number, zone)| (zone.id.value.clone(), number)).collect();
        for (number, old) in
            zones.iter_enumerated().filter_map(|(number, zone)| Some((number, zone.replaces.as_ref()?)))
        {
            self.zones.entry(old.value.clone()).or_insert(number);
        }
        self.program.zone_sets = self.program.instances.len();
        for instance in &mut self.program.instances {
            instance.first_spot_set = self.program.zone_sets;
            self.program.zone_sets += match self.program.zones[instance.zone].spots {
                Spots::None => 0,
                Spots::Grid(width, height) => width * height,
                Spots::Slots(slots) => slots,
                Spots::Piles(_) => self.cards.len(),
            };
        }
        if self.program.zone_sets > MAX_PLACES {
            let message = format!("there are more than {MAX_PLACES} zones, cells, slots and piles");
            self.complain("too-many-zones", self.game_span(), message, "use fewer or smaller ones");
        }
        for (number, zone) in zones.iter_enumerated() {
            self.program.zones[number].reshuffle_from =
                zone.reshuffle_from.as_ref().and_then(|source| self.zone_near(zone, source));
        }
        self.declare_cells();
    }

    /// A zone that another names. A default zone may name one that the game has removed.
    pub fn zone_near(&mut self, zone: &Zone, other: &Name) -> Option<ZoneId> {
        if *other == zone.id {
            return self.error(
                "contradiction",
                other.span,
                format!("the zone `{other}` names itself"),
                "name another zone",
            );
        }
        if self.is_authored(other.span) { self.zone(other) } else { self.zones.get(other.as_str()).copied() }
    }

    fn declare_zone(&mut self, zone: &Zone) {
        self.visit(zone.id.span);
        let (everyone, onlookers) = ((1u32 << self.program.players) - 1, (2u32 << self.program.players) - 1);
        let (ownership, holders): (_, Vec<_>) = match zone.owner.map_or(ZoneOwner::Shared, |owner| *owner) {
            ZoneOwner::Shared => (Ownership::Shared, vec![(NONE, 0)]),
            ZoneOwner::PerPlayer => {
                (Ownership::Player, (0..self.program.players).map(|seat| (Tag::Player.of(seat), 1 << seat)).collect())
            }
            ZoneOwner::PerTeam => (
                Ownership::Team,
                (0..self.program.sides).map(|team| (Tag::Team.of(team), self.program.side(team))).collect(),
            ),
        };
        let visibility = zone.visibility.map_or(Visibility::Hidden, |visibility| *visibility);
        let for_owner = zone
            .visibility
            .filter(|seen| matches!(**seen, Visibility::Owner | Visibility::Others))
            .map(|seen| seen.span);
        if let Some(span) =
            for_owner.or(zone.access.filter(|access| **access == Access::Owner).map(|access| access.span))
            && ownership == Ownership::Shared
        {
            let hint = "give it \"owner\": \"per_player\", or choose another value here";
            self.complain("contradiction", span, format!("the zone `{}` is shared, so it has no owner", zone.id), hint);
        }
        let first = self.program.instances.len();
        for (holder, owners) in holders {
            let viewers = match visibility {
                Visibility::Public => onlookers,
                Visibility::Owner => owners,
                Visibility::Others => everyone & !owners,
                Visibility::Hidden => 0,
            };
            let pickers = match zone.access.map_or(Access::All, |access| *access) {
                Access::All => everyone,
                Access::Owner => owners,
                Access::None => 0,
            };
            self.program.instances.push(Instance {
                zone: self.program.zones.next_key(),
                holder,
                viewers,
                sight: None,
                pickers,
                first_spot_set: 0,
            });
        }
        let instances = first..self.program.instances.len();
        let order = self.order(zone);
        let limit = zone.max_cards.as_ref().and_then(|most| self.bounded(most, "`max_cards`", 0..=MAX_CARDS as i64));
        let accepts = zone.accepts.as_ref().map(|types| {
            let types: Vec<_> = types.iter().filter_map(|name| self.card_type(name)).collect();
            types.into_iter().map(|of| self.symbol(&of.id)).collect()
        });
        let declared = program::Zone {
            id: zone.id.value.clone(),
            symbol: self.symbol(&zone.id),
            name: zone.name.clone().unwrap_or_else(|| zone.id.replace('_', " ")),
            display: zone.display.map(|display| format!("{display:?}").to_lowercase()),
            span: self.here(),
            ownership,
            positional: visibility == Visibility::Hidden && !matches!(order, Order::Sorted(_)),
            order,
            spots: self.spots(zone, instances.len()),
            instances,
            accepts,
            capacity: limit.or(zone.slots.as_ref().map(|_| 1)).filter(|_| zone.discard_down_to.is_none()),
            phases: zone.phase_scope.as_ref().map(|phases| self.phases_within(phases)),
            reshuffle_from: None,
            keeps_owner: zone.keeps_owner,
            keeps_face: zone.keeps_face,
            in_kind_order: zone.sort_by.is_none()
                && matches!(zone.ordering.as_deref(), Some(Ordering::None | Ordering::Sorted)),
            announces: false,
        };
        self.program.zones.push(declared);
    }

    /// Gives a variable to each zone whose visibility an effect may set: those that it names, or if it names none, all.
    pub fn let_visibility_change(&mut self) {
        let named = |text: &String| {
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').chain([text.as_str()]);
            let zones: Vec<ZoneId> = words.filter_map(|word| self.zones.get(word).copied()).collect();
            if zones.is_empty() { self.program.zones.keys().collect() } else { zones }
        };
        let zones: Vec<ZoneId> = self.resighted.iter().flat_map(named).collect();
        for instance in self.program.instances.iter_mut().filter(|instance| zones.contains(&instance.zone)) {
            instance.sight = Some(self.program.initial_vars.len());
            self.program.initial_vars.push(instance.viewers.into());
        }
    }
    /// These phases and those inside them.
    pub fn phases_within(&mut self, names: &[Name]) -> Vec<Value> {
        for name in names {
            self.member_of(self.phase_domain, name);
        }
        let named = all_phases(&self.definition.flow.phases).into_iter().filter(|phase| names.contains(&phase.id));
        named.flat_map(|phase| all_phases(std::slice::from_ref(phase))).map(|phase| self.symbol(&phase.id)).collect()
    }

    fn order(&mut self, zone: &Zone) -> Order {
        let ordering = zone
            .ordering
            .map_or(if zone.sort_by.is_some() { Ordering::Sorted } else { Ordering::Stack }, |ordering| *ordering);
        if let Some(field) =
            zone.sort_by.as_ref().and_then(|fields| fields.first()).filter(|_| ordering != Ordering::Sorted)
        {
            self.complain(
                "contradiction",
                field.span,
                "only a sorted zone has `sort_by`",
                "give it \"ordering\": \"sorted\"",
            );
        }
        match ordering {
            Ordering::Stack => Order::Stack,
            Ordering::Queue => Order::Queue,
            Ordering::Random => Order::Random,
            Ordering::Sorted | Ordering::None => {
                let mut keys: Vec<(Vec<i64>, usize)> = (0..self.cards.len()).map(|kind| (Vec::new(), kind)).collect();
                for name in zone.sort_by.iter().flat_map(|fields| fields.iter()) {
                    let Some(&field) = self.fields.get(name.as_str()) else {
                        self.unknown::<()>(
                            "unknown-field",
                            "field",
                            name,
                            names(self.fields.keys()),
                            "declare it in a type's `fields`",
                        );
                        continue;
                    };
                    for (key, kind) in &mut keys {
                        let value = *self.field_value(field, *kind);
                        key.push(match self.program.properties[field].ty {
                            Type::Symbol(Some(domain)) => {
                                self.program.domains[domain].position(value).map_or(-1, |n| n as i64)
                            }
                            _ => value,
                        });
                    }
                }
                keys.sort_unstable();
                let mut ranks = vec![0; keys.len()];
                keys.iter().enumerate().for_each(|(rank, (_, kind))| ranks[*kind] = rank as u16);
                Order::Sorted(ranks)
            }
        }
    }

    fn spots(&mut self, zone: &Zone, instances: usize) -> Spots {
        if usize::from(zone.grid.is_some()) + usize::from(zone.slots.is_some()) + usize::from(zone.piles_by_card) > 1 {
            let message = format!("the zone `{}` has more than one of `grid`, `slots` and `piles_by_card`", zone.id);
            self.complain("contradiction", zone.id.span, message, "keep only one");
        }
        if let Some(grid) = &zone.grid {
            let width = self.bounded(&grid.width, "a grid's width", 1..=MAX_GRID_SIDE).unwrap_or(1);
            let height = self.bounded(&grid.height, "a grid's height", 1..=MAX_GRID_SIDE).unwrap_or(1);
            self.program.grid = (self.program.grid.0.max(width), self.program.grid.1.max(height));
            Spots::Grid(width, height)
        } else if let Some(slots) = &zone.slots {
            Spots::Slots(self.bounded(slots, "the number of slots", 1..=MAX_CARDS as i64).unwrap_or(1))
        } else if zone.piles_by_card {
            let first = self.program.initial_vars.len();
            self.program.initial_vars.resize(first + (instances * self.cards.len()).min(MAX_PLACES), 0);
            Spots::Piles(first)
        } else {
            Spots::None
        }
    }

    pub fn refills(&mut self) {
        let mut supplies = DiGraphMap::<ZoneId, ()>::new();
        for (number, zone) in self.declared_zones().iter_enumerated() {
            match (&zone.auto_refill_from, &zone.auto_refill_to) {
                (Some(source), _) => {
                    let Some(from) = self.zone_near(zone, source) else { continue };
                    supplies.add_edge(from, number, ());
                    if petgraph::algo::has_path_connecting(&supplies, number, from, None) {
                        let message = format!("`{}` and `{source}` would refill each other without end", zone.id);
                        self.complain(
                            "refill-cycle",
                            source.span,
                            message,
                            "refill from a zone that is not refilled in turn",
                        );
                    }
                    self.in_scope(Scope::new(self.place(source.span)), |this| this.refill(zone, number, from));
                }
                (None, Some(count)) => self.complain(
                    "missing-key",
                    count.span(),
                    "there is nothing to refill from",
                    "add `auto_refill_from`",
                ),
                (None, None) => {}
            }
        }
    }

    fn refill(&mut self, zone: &Zone, number: ZoneId, source: ZoneId) -> Option<()> {
        let Some(level) = zone.auto_refill_to.as_ref().or(zone.slots.as_ref()).or(zone.max_cards.as_ref()) else {
            return self.error(
                "missing-key",
                self.scope.site,
                format!("`{}` has no size to refill to", zone.id),
                "add `auto_refill_to`",
            );
        };
        let (to, from) = (self.zone_of(number, self.me()), self.zone_of(source, self.me()));
        let lack = arithmetic(Arithmetic::Subtract, self.typed(level, &Type::Integer)?, len(cards(to.clone())));
        let top = cards(from.clone()).then(Op::First, [], Type::Card);
        let takes_top =
            if self.is_picky(&to.ty) { to.clone().then(Op::Accepts, [top], Type::Bool) } else { self.truth(true) };
        let reserve = self.program.zones[source]
            .reshuffle_from
            .map(|reserve| not(is_empty(cards(self.zone_of(reserve, self.me())))));
        let can_draw = choice(is_empty(cards(from.clone())), reserve.unwrap_or(self.truth(false)), takes_top);
        let condition = self.expr_id(and(compare(Comparison::More, lack.clone(), self.integer(0)), can_draw));
        let (routine, ()) = self.routine(format!("the refill of `{}`", zone.id), 0, |this| {
            let (from, to, count) = (this.operand(from), this.operand(to), this.operand(lack));
            this.emit(Instr::Draw { from, to, count, deal: false, moved: None });
        });
        let subjects =
            if self.program.zones[number].ownership == Ownership::Shared { Watched::Game } else { Watched::Players };
        self.program.watchers.push(Watcher { subjects, condition, reads: 0, latch: None, routine });
        Some(())
    }

    /// Whether a zone of this type may refuse a card.
    pub fn is_picky(&self, zone: &Type) -> bool {
        let is_picky = |zone: &program::Zone| {
            zone.accepts.is_some()
                || zone.capacity.is_some()
                || zone.phases.is_some()
                || matches!(zone.spots, Spots::Slots(_))
        };
        if let Type::Zone(Some(zone)) = zone {
            is_picky(&self.program.zones[*zone])
        } else {
            self.program.zones.iter().any(is_picky)
        }
    }
}
