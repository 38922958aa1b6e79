//! Zones, and their cells, slots and piles.

use super::Env;
use crate::generator::Generator;
use crate::interface::{Fault, NOTHING};
use crate::memory::{
    card_at, field, instance_of, kind_of, list, part, pile_at, place_of, stamp_of, variable, zero_words,
};
use crate::state::NO_CARD;
use crate::wasm::{
    Field, Label, Val, Var, both, choose, for_bits, for_range, repeat_while, stack_words, switch_value, when,
};
use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::instr::Operand;
use cardwright_ir::program::{Instance, Order, Ownership, Spots, Zone, var};
use cardwright_ir::value::{NONE, Place, Tag, Value};

/// A place, with its zone if that is known at generation.
#[derive(Clone, Copy)]
pub struct Spot {
    pub instance: Val,
    pub spot: Val,
    pub zone: Option<ZoneId>,
}

impl Spot {
    pub fn payload(self) -> Val {
        self.instance | (self.spot << 16)
    }

    pub fn value(self) -> Val {
        self.payload().tagged(Tag::Zone)
    }

    pub fn whole(self) -> Spot {
        Spot { spot: Place::WHOLE.into(), ..self }
    }

    pub fn is_whole(self) -> Val {
        self.spot.eq(Place::WHOLE)
    }
}

impl<'p> Generator<'p> {
    pub fn spot(&self, payload: Val, zone: Option<ZoneId>) -> Spot {
        let instance = payload & 0xffff;
        let of_known = || self.program.instances.get(instance.known()? as usize).map(|instance| instance.zone);
        let zone = zone.or_else(of_known);
        let declared = zone.map(|zone| &self.program.zones[zone]);
        let has_spots = declared.map_or(self.facts.has_spots, |zone| zone.spots != Spots::None);
        Spot {
            instance: declared
                .filter(|zone| zone.instances.len() == 1)
                .map_or(instance, |zone| zone.instances.start.into()),
            spot: if has_spots { (payload >> 16) & 0xffff } else { Place::WHOLE.into() },
            zone,
        }
    }

    /// The zone that an operand names, or that all its members do.
    pub fn zone_in(&self, operand: Operand) -> Option<ZoneId> {
        match operand {
            Operand::Const(value) if Tag::Zone.is(value) => self.spot(value.into(), None).zone,
            Operand::Expr(id) => match &self.program.exprs[id].ty {
                Type::List(member) if let Type::Zone(zone) = **member => zone,
                Type::Zone(zone) => *zone,
                _ => None,
            },
            _ => None,
        }
    }

    pub fn place_in(&self, operand: Operand, env: &Env) -> Spot {
        match operand {
            Operand::Expr(id) => self.place(&self.program.exprs[id], env),
            _ => self.spot(self.expect(Tag::Zone, self.operand(operand, env)), None),
        }
    }

    pub fn place(&self, expr: &'p Expr, env: &Env) -> Spot {
        let arg = |position: usize| self.value(&expr.args[position], env);
        match expr.op {
            Op::ZoneOf(zone) => self.at(expr.span, || self.zone_of(zone, arg(0))),
            Op::ZoneFor => self.at(expr.span, || {
                let (place, holder) = (self.place(&expr.args[0], env), arg(1));
                Spot { instance: self.by_zone(place, |zone| self.zone_of(zone, holder).instance), ..place }
            }),
            Op::At => self.at(expr.span, || {
                let (place, spot) = (self.place(&expr.args[0], env), arg(1));
                Spot { spot: self.by_zone(place, |zone| self.spot_named(place, zone, spot)), ..place }
            }),
            _ => {
                let zone = if let Type::Zone(zone) = expr.ty { zone } else { None };
                self.spot(self.expect(Tag::Zone, self.value(expr, env)), zone)
            }
        }
    }

    /// Emits something for the place's zone or, if that is not known, for each.
    pub fn by_zone(&self, place: Spot, emit: impl FnMut(ZoneId) -> Val) -> Val {
        let mut emit = emit;
        match place.zone {
            Some(zone) => emit(zone),
            None => {
                let zone = self.about_instance(place, "zones", |instance| instance.zone.value());
                switch_value(zone, self.program.zones.keys(), emit)
            }
        }
    }

    /// A fact about a place, which is known at generation if all that the place could be agree on it.
    pub fn about_instance(&self, place: Spot, name: &'static str, fact: impl Fn(&Instance) -> Value) -> Val {
        let instances = &self.program.instances;
        if let Some(own) = place.zone.map(|zone| &instances[self.program.zones[zone].instances.clone()])
            && own.iter().all(|instance| fact(instance) == fact(&own[0]))
        {
            return fact(&own[0]).into();
        }
        self.lookup((name, 0), instances.len(), place.instance, |instance| fact(&instances[instance]))
    }

    pub fn about_zone(&self, place: Spot, name: &'static str, fact: impl Fn(&Zone) -> Value) -> Val {
        self.about_instance(place, name, |instance| fact(&self.program.zones[instance.zone]))
    }

    pub fn holder(&self, place: Spot) -> Val {
        self.about_instance(place, "holders", |instance| instance.holder)
    }

    pub fn zone_of(&self, zone: ZoneId, holder: Val) -> Spot {
        let declared = &self.program.zones[zone];
        let offset = match declared.ownership {
            Ownership::Shared => Val::ZERO,
            Ownership::Player => self.expect(Tag::Player, holder),
            Ownership::Team => self.team(holder),
        };
        Spot { instance: offset + declared.instances.start, spot: Place::WHOLE.into(), zone: Some(zone) }
    }

    fn spot_named(&self, place: Spot, zone: ZoneId, name: Val) -> Val {
        let (exists, spot) = match self.program.zones[zone].spots {
            Spots::Grid(width, height) => {
                let (x, y) = self.coordinates(name);
                ((x.lt(width) & y.lt(height)) | ((width, height) == self.program.grid), x | (y << 8))
            }
            Spots::Slots(slots) => (name.is_below(slots), name),
            Spots::Piles(_) => (Val::ONE, choose(name.is(Tag::Card), || kind_of(name.index()), || self.kind(name))),
            Spots::None => (Val::ZERO, Val::ZERO),
        };
        when(exists.is_zero(), || self.fail(Fault::NoPlace, [place.instance, name]));
        spot
    }

    /// The number of the set of the cards in a place.
    pub fn set_of(&self, place: Spot) -> Val {
        if place.spot.known() == Some(Place::WHOLE.into()) {
            return place.instance;
        }
        // A cell's payload has its row in the high byte.
        let row =
            self.about_zone(
                place,
                "rows",
                |zone| if let Spots::Grid(width, _) = zone.spots { width as Value } else { 256 },
            );
        let offset = if row.known() == Some(256) { place.spot } else { (place.spot >> 8) * row + (place.spot & 0xff) };
        let first = self.about_instance(place, "first spot sets", |instance| instance.first_spot_set as Value);
        place.is_whole().select(place.instance, first + offset)
    }

    pub fn count_in(&self, place: Spot) -> Val {
        let of_spot = || self.set_len(&self.stored_set(self.set_of(place)));
        choose(place.is_whole(), || part!(pile_at(place.instance), Pile.len).get(), of_spot)
    }

    /// Visits the cards in a place, top first. The body may move the card that it is given.
    pub fn each_card_in(&self, place: Spot, body: impl FnOnce(Val, Label)) {
        let next = Var::new(part!(pile_at(place.instance), Pile.top).get());
        repeat_while(
            || next.get().ne(NO_CARD),
            next.get().ne(NO_CARD),
            |end| {
                let card = next.get() & 0xffff;
                next.set(part!(card_at(card), Card.below).get());
                when(place.is_whole() | part!(card_at(card), Card.place.spot).get().eq(place.spot), || body(card, end));
            },
        );
    }

    /// The card that entered a place first or last, or none.
    pub(super) fn by_age(&self, place: Spot, newest: bool) -> Val {
        let is_queue = place.zone.is_some_and(|zone| self.is_plain_queue(zone));
        let at_an_end = || {
            let pile = pile_at(place.instance);
            let card = if newest { part!(pile, Pile.bottom) } else { part!(pile, Pile.top) }.get();
            card.eq(NO_CARD).select(NONE, card.tagged(Tag::Card))
        };
        let is_in_order = field!(regs.has_jumped_a_queue).get().is_zero() & is_queue;
        choose(is_in_order, at_an_end, || self.search_by_age(place, newest))
    }

    /// Whether a zone's cards lie in the order of their ages, unless one has jumped the queue. No sample deals them afresh.
    pub fn is_plain_queue(&self, zone: ZoneId) -> bool {
        let Zone { order, spots, .. } = &self.program.zones[zone];
        *order == Order::Queue && *spots == Spots::None && self.program.is_always_public(zone)
    }

    fn search_by_age(&self, place: Spot, newest: bool) -> Val {
        // An age above a card's number makes one word to compare, with no branch to guess.
        let best = Var::new(Value::MAX);
        self.each_card_in(place, |card, _| {
            let age = if newest { stamp_of(card) ^ u32::MAX } else { stamp_of(card) };
            best.set(best.get().min((age << 16) | card));
        });
        best.get().eq(Value::MAX).select(NONE, (best.get() & 0xffff).tagged(Tag::Card))
    }

    pub(super) fn zone_of_card(&self, card: Val) -> Val {
        let instance = instance_of(card);
        instance.eq(Place::NOWHERE.instance).select(NONE, self.spot(instance, None).whole().value())
    }

    /// A card's spot if its zone has spots of this sort, and else `otherwise`.
    fn spot_of_card(
        &self,
        card: Val,
        name: &'static str,
        sort: fn(Spots) -> bool,
        tag: Value,
        otherwise: Value,
    ) -> Val {
        let place = self.spot(place_of(card), None);
        let is_only_sort = self.program.zones.iter().all(|zone| zone.spots == Spots::None || sort(zone.spots));
        let fits =
            || if is_only_sort { Val::ONE } else { self.about_zone(place, name, |zone| sort(zone.spots).into()) };
        both(place.is_whole().is_zero(), fits).select(place.spot | tag, otherwise)
    }

    pub fn cell_of(&self, card: Val) -> Val {
        self.spot_of_card(card, "grids", |spots| matches!(spots, Spots::Grid(..)), Tag::Cell.of(0), NONE)
    }

    pub(super) fn slot_of(&self, card: Val) -> Val {
        self.spot_of_card(card, "rows of slots", |spots| matches!(spots, Spots::Slots(_)), 0, -1)
    }

    /// Of a cell, or of the cell that a card is on.
    pub fn coordinates(&self, value: Val) -> (Val, Val) {
        self.of_cell(choose(value.is(Tag::Card), || self.cell_of(value.index()), || value))
    }

    fn of_cell(&self, cell: Val) -> (Val, Val) {
        let payload = self.expect(Tag::Cell, cell);
        (payload & 0xff, (payload >> 8) & 0xff)
    }

    pub(super) fn cell(&self, expr: &'p Expr, env: &Env) -> (Val, Val) {
        let value = self.value(expr, env);
        if expr.ty == Type::Cell { self.of_cell(value) } else { self.coordinates(value) }
    }

    pub(super) fn is_full(&self, place: Spot) -> Val {
        let of_spot = |zone: &Zone| zone.capacity.map_or(u32::MAX.into(), |most| most as Value);
        let of_whole = |zone: &Zone| match zone.spots {
            Spots::Grid(width, height) => of_spot(zone).saturating_mul((width * height) as Value),
            Spots::Slots(slots) => (zone.capacity.unwrap_or(1) * slots) as Value,
            Spots::Piles(_) => u32::MAX.into(),
            Spots::None => of_spot(zone),
        };
        let [whole, one] =
            [self.about_zone(place, "capacities", of_whole), self.about_zone(place, "spot capacities", of_spot)];
        self.count_in(place).ge(place.is_whole().select(whole, one))
    }

    /// The piles that have held a card and now hold none.
    pub(super) fn empty_piles(&self, place: Spot) -> Val {
        self.by_zone(place, |zone| {
            let (declared, kinds) = (&self.program.zones[zone], self.program.kinds.len());
            let Spots::Piles(first) = declared.spots else { return Val::ZERO };
            let (flags, count) = (variable(first).at((place.instance - declared.instances.start) * kinds), Var::new(0));
            for_range(0, kinds, |kind, _| {
                when(flags.at(kind).get(), || {
                    let pile = self.stored_set(self.set_of(Spot { spot: kind, zone: Some(zone), ..place }));
                    count.add(self.set_has_any(&pile).is_zero());
                });
            });
            count.get()
        })
    }

    pub fn in_phase_scope(&self, zone: ZoneId) -> Val {
        let Some(phases) = &self.program.zones[zone].phases else { return Val::ONE };
        let phase = variable(var::PHASE).get();
        phases.iter().fold(variable(var::ROUND).get().is_zero(), |holds, &allowed| holds | phase.eq(allowed))
    }

    pub(super) fn is_accessible(&self, target: Val, player: Val) -> Val {
        let of_card = || {
            let place = self.spot(place_of(target.index()), None);
            both(place.instance.ne(Place::NOWHERE.instance), || {
                let pickers = self.about_instance(place, "pickers", |instance| instance.pickers.into());
                let may_pick = pickers.bit(self.expect(Tag::Player, player));
                let has_scopes = self.program.zones.iter().any(|zone| zone.phases.is_some());
                both(may_pick, || {
                    if has_scopes { self.by_zone(place, |zone| self.in_phase_scope(zone)) } else { Val::ONE }
                })
            })
        };
        choose(target.is(Tag::Card), of_card, || Val::ONE)
    }

    /// Whether a place would take a card, or all of a list.
    pub(super) fn accepts(&self, place: Spot, cards: &'p Expr, env: &Env) -> Val {
        let takes = |card: Val, others: Val| self.admit_card(place, self.expect(Tag::Card, card), others).ne(NOTHING);
        if !cards.ty.is_list() {
            return takes(self.value(cards, env), Val::ZERO);
        }
        let (earlier, takes_all) = (Var::new(0), Var::new(1));
        self.each(self.stream(cards, env), |card, end| {
            takes_all.set(takes(card, earlier.get()));
            end.jump_if(takes_all.get().is_zero());
            earlier.add(1);
        });
        takes_all.get()
    }

    /// The other cells within `steps`, row by row, going only through cells that are passable.
    pub(super) fn reach(&self, (x, y): (Val, Val), steps: Val, temp: Temp, passable: &'p Expr, env: &Env) -> Val {
        let ((width, height), env) = (self.program.grid, env.hoisting(passable, &[Op::Temp(temp)]));
        self.spend(width * height);
        // Each is a row of bits for each row of the grid. `edge` has an empty row before and after.
        let [tested, found, edge, next] = [0, 0, 2, 0].map(|more| Field::word(stack_words(height + more), 0));
        [(tested, 0), (found, 0), (edge, 2)]
            .into_iter()
            .for_each(|(rows, more)| zero_words(rows, (height + more).into()));
        tested.at(y).set(Val::ONE << x);
        edge.at(y + 1).set(Val::ONE << x);
        let count = Var::new(0);
        for_range(0, steps, |step, end| {
            let (before, top, bottom) = (count.get(), (y - step - 1).max(0), (y + step + 2).min(height));
            for_range(top, bottom, |row, _| {
                let beside = edge.at(row + 1).get();
                let near = (beside << 1) | (beside >> 1) | edge.at(row).get() | edge.at(row + 2).get();
                let (fresh, passed) = (near & (u64::MAX >> (64 - width.max(1))) & !tested.at(row).get(), Var::new(0));
                tested.at(row).set_bits(fresh);
                for_bits(fresh, |column, _| {
                    let cell = (column | (row << 8)).tagged(Tag::Cell);
                    passed.set(passed.get() | (self.apply(passable, temp, cell, &env) << column));
                });
                next.at(row).set(passed.get());
                found.at(row).set_bits(passed.get());
                count.add(passed.get().count_ones());
            });
            end.jump_if(count.get().eq(before) | (step + 1).ge(steps));
            for_range(top, bottom, |row, _| edge.at(row + 1).set(next.at(row).get()));
        });
        self.collect(count.get(), |add| {
            for_range(0, height, |row, _| {
                for_bits(found.at(row).get(), |column, _| add((column | (row << 8)).tagged(Tag::Cell)))
            });
        })
    }

    pub fn set_words(&self, set: Val) -> Field {
        list!(sets).at(set * self.width)
    }
}
