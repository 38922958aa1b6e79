//! The one path by which a card goes from one place to another, and whether a place takes it.

use crate::expr::Spot;
use crate::generator::Generator;
use crate::interface::{Fault, Hook, NOTHING};
use crate::memory::{card_at, field, kind_of, list, part, pile_at, place_of, tick};
use crate::state::NO_CARD;
use crate::wasm::{Field, Val, Var, both, choose, either, for_range, leave_if, when, while_true};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::instr::End;
use cardwright_ir::program::{Order, Spots, TYPE, Zone, dirty};
use cardwright_ir::value::{NONE, Place, Tag, Value};

/// As a place's payload.
pub const NOWHERE: u32 = u32::MAX;
/// A card with no more variables than this to forget is given their first values without a look at whether it has them.
const FEW_FLEETING: usize = 4;

/// Where in a zone a card is put: 1 on top, 0 at the bottom, or none where the zone puts it.
pub fn end_value(end: Option<End>) -> Val {
    end.map_or(NONE, |end| (end == End::Top).into()).into()
}

/// The link that leads down to a card: that of the card above it, or the top of its pile.
fn link_from_above(pile: Field, above: Val) -> Field {
    let address =
        above.eq(NO_CARD).select(part!(pile, Pile.top).address(), part!(card_at(above), Card.below).address());
    Field { base: address, offset: 0, size: 2 }
}

fn link_from_below(pile: Field, below: Val) -> Field {
    let address =
        below.eq(NO_CARD).select(part!(pile, Pile.bottom).address(), part!(card_at(below), Card.above).address());
    Field { base: address, offset: 0, size: 2 }
}

impl Generator<'_> {
    /// The place that a card of this kind goes to if the zone takes it with `others` arriving too, or `NOTHING`.
    pub fn admit(&self, place: Spot, kind: Val, card_type: Val, others: Val) -> Val {
        self.by_zone(place, |zone| match self.program.zones[zone].takes_anything() {
            true => place.payload(),
            false => self.shared(("admit", [zone]), [place.payload(), kind, card_type, others], move |this, args| {
                this.admit_to(zone, args)
            }),
        })
    }

    fn admit_to(&self, zone: ZoneId, [place, kind, card_type, others]: [Val; 4]) -> Val {
        let (declared, mut place) = (&self.program.zones[zone], self.spot(place, Some(zone)));
        if let Some(types) = &declared.accepts {
            leave_if(types.iter().fold(Val::ONE, |is_other, &known| is_other & card_type.ne(known)), NOTHING);
        }
        leave_if(self.in_phase_scope(zone).is_zero(), NOTHING);
        match declared.spots {
            Spots::Piles(_) => place.spot = kind,
            Spots::Slots(slots) => when(place.is_whole(), || {
                let others = Var::new(others);
                for_range(0, slots, |spot, _| {
                    let slot = Spot { spot, ..place };
                    let room = (Val::from(declared.capacity.unwrap_or(1)) - self.count_in(slot)).max(0);
                    leave_if(others.get().lt(room), slot.payload());
                    others.add(Val::ZERO - room);
                });
                crate::wasm::leave(NOTHING);
            }),
            Spots::Grid(..) => when(place.is_whole(), || self.fail(Fault::NoCell, [place.instance, Val::ZERO])),
            Spots::None => {}
        }
        let has_room = declared.capacity.map_or(Val::ONE, |most| (self.count_in(place) + others).lt(most));
        has_room.select(place.payload(), NOTHING)
    }

    /// As `admit`, for a card that exists. A place always takes back a card that is already there.
    pub fn admit_card(&self, place: Spot, card: Val, others: Val) -> Val {
        let is_open = self.about_zone(place, "open zones", |zone| zone.takes_anything().into());
        let admitted = || {
            let is_picky = self.about_zone(place, "picky zones", |zone| zone.accepts.is_some().into());
            let card_type = choose(is_picky, || self.read(TYPE, card.tagged(Tag::Card)), || NONE.into());
            self.admit(place, kind_of(card), card_type, others)
        };
        choose(either(is_open, || place_of(card).eq(place.payload())), || place.payload(), admitted)
    }

    /// Moves a card that is in the game, if the place takes it. No rule is asked or told.
    pub(super) fn shift(&self, card: Val, to: Spot, end: Val, passage: Val) -> Val {
        let zone = to.zone;
        let key =
            ("shift", [zone.map_or(0, |zone| 1 + zone.index()), end.known().map_or(3, |end| end.min(2) as usize)]);
        let known_end = end.known();
        self.late(key, [card, to.payload(), end, passage], move |this, [card, to, end, passage]| {
            let (to, end) = (this.spot(to, zone), known_end.map_or(end, Val::from));
            let is_open = this.about_zone(to, "open zones", |zone| zone.takes_anything().into()).known() == Some(1);
            let admitted = this.admit_card(to, card, Val::ZERO);
            leave_if(admitted.eq(NOTHING) & !is_open, 0);
            let to = if is_open { to } else { this.spot(admitted, zone) };
            let on_top = end.eq(NONE).select(this.fills_from_top(to), end);
            this.relocate(card, [Val::ONE; 2], to, on_top, passage);
            Val::ONE
        })
    }

    /// Whether new cards go on top of a place, unless an effect says otherwise.
    pub(super) fn fills_from_top(&self, place: Spot) -> Val {
        self.about_zone(place, "stacks", |zone| (zone.order != Order::Queue).into())
    }

    /// Moves a card with no questions asked. It may come from nowhere, or go there.
    pub fn relocate_anywhere(&self, card: Val, to: Val, on_top: Val, passage: Val) -> Val {
        self.late(("relocate", []), [card, to, on_top, passage], |this, [card, to, on_top, passage]| {
            this.relocate(card, [place_of(card).ne(NOWHERE), to.ne(NOWHERE)], this.spot(to, None), on_top, passage);
            Val::ZERO
        })
    }

    fn relocate(&self, card: Val, [was_in_game, stays_in_game]: [Val; 2], to: Spot, on_top: Val, passage: Val) {
        let (record, origin) = (card_at(card), place_of(card));
        let from = self.spot(origin, None);
        let seen_before = self.watch(Hook::CardLeaves, &[card, to.payload(), passage]);
        when(was_in_game, || {
            let (pile, above, below) =
                (pile_at(from.instance), part!(record, Card.above).get(), part!(record, Card.below).get());
            link_from_above(pile, above).set(below);
            link_from_below(pile, below).set(above);
            self.toggle(card, from, -1);
        });
        when(stays_in_game, || {
            let (pile, above) = (pile_at(to.instance), self.card_above(card, to, on_top));
            let link = link_from_above(pile, above);
            let below = link.get();
            link.set(card);
            link_from_below(pile, below).set(card);
            part!(record, Card.above).set(above);
            part!(record, Card.below).set(below);
            self.toggle(card, to, 1);
            let is_queue = self.about_instance(to, "plain queues", |it| self.is_plain_queue(it.zone).into());
            when(is_queue & (on_top.ne(0) | from.instance.eq(to.instance)), || field!(regs.has_jumped_a_queue).set(1));
        });
        part!(record, Card.place).set(stays_in_game.select(to.payload(), NOWHERE));
        when((origin & 0xffff).ne(stays_in_game.select(to.instance, 0xffff)), || {
            when(stays_in_game, || self.change_hands(card, to));
            part!(record, Card.stamp).set(tick());
            self.start_afresh(card, stays_in_game, to);
        });
        when(self.keeps_log(), || _ = self.hook(Hook::CardArrived, &[card, origin, seen_before, passage]));
    }

    /// Adds a card to a place's count and sets, or takes it out of them. Its links stay as they are.
    pub(super) fn toggle(&self, card: Val, place: Spot, change: i64) {
        part!(pile_at(place.instance), Pile.len).add(change);
        let flip = |set: Val| {
            let word = self.set_words(set).at(self.word_of(card));
            word.set(word.get() ^ (Val::ONE << card));
        };
        flip(place.instance);
        when(place.is_whole().is_zero(), || flip(self.set_of(place)));
        let watched = self.program.watched;
        field!(regs.dirty)
            .set_bits(self.about_instance(place, "dirty bits", |it| (dirty::zone(it.zone) & watched) as Value));
    }

    /// The card that an unlinked one goes under in a place, or `NO_CARD`.
    fn card_above(&self, card: Val, place: Spot, on_top: Val) -> Val {
        let bottom = part!(pile_at(place.instance), Pile.bottom).get();
        let is_sorted = self.about_zone(place, "sorted zones", |zone| matches!(zone.order, Order::Sorted(_)).into());
        let by_rank = |zone: ZoneId| {
            let Zone { order: Order::Sorted(ranks), in_kind_order, .. } = &self.program.zones[zone] else {
                return bottom;
            };
            let rank = |card: Val| self.lookup(("ranks", zone), ranks.len(), kind_of(card), |kind| ranks[kind].into());
            let by_walking = || {
                let (above, own) = (Var::new(bottom), rank(card));
                let is_higher = || both(above.get().ne(NO_CARD), || rank(above.get()).gt(own));
                while_true(is_higher, |_| above.set(part!(card_at(above.get()), Card.above).get()));
                above.get()
            };
            // While cards are numbered in the zone's order, its set says which comes before.
            let by_number = || (self.set_words(place.instance).get() & ((Val::ONE << card) - 1)).highest_bit() & 0xffff;
            let is_numbered = field!(regs.ids_out_of_kind_order).get().is_zero() & (*in_kind_order && self.width == 1);
            choose(is_numbered, by_number, by_walking)
        };
        choose(is_sorted, || self.by_zone(place, by_rank), || on_top.select(NO_CARD, bottom))
    }

    fn change_hands(&self, card: Val, to: Spot) {
        let (holder, owner) = (self.holder(to), self.card_variable(card, 0));
        let keeps_owner = self.about_zone(to, "zones that keep owners", |zone| zone.keeps_owner.into());
        let is_a_players = self.about_instance(to, "players' zones", |instance| Tag::Player.is(instance.holder).into());
        when(is_a_players & either(keeps_owner.is_zero(), || owner.get().eq(NONE)), || owner.set(holder));
    }

    /// A card that changes zone forgets what happened to it.
    fn start_afresh(&self, card: Val, stays_in_game: Val, to: Spot) {
        let (program, fleeting) = (self.program, &self.program.fleeting_card_vars);
        let any_of = fleeting.iter().fold(0u64, |all, offset| all | 1 << (offset % 64));
        if fleeting.len() <= FEW_FLEETING {
            fleeting.iter().for_each(|&offset| self.card_variable(card, offset).set(program.initial_card_vars[offset]));
        } else {
            when(field!(regs.written_card_vars).get() & any_of, || {
                self.shared(("forget", []), [card], move |this, [card]| {
                    fleeting
                        .iter()
                        .for_each(|&offset| this.card_variable(card, offset).set(program.initial_card_vars[offset]));
                    Val::ZERO
                });
            });
        }
        let is_special = |zone: &Zone| (zone.order == Order::Random || matches!(zone.spots, Spots::Piles(_))).into();
        let mut has_more = both(stays_in_game, || self.about_zone(to, "special zones", is_special));
        has_more = has_more | !program.stale_trackers.is_empty();
        if self.facts.changes_faces {
            has_more = has_more | self.face_of(card).ne(kind_of(card));
        }
        let is_host = || {
            let is_its = |attached: Field| part!(attached, Attachment.host).get().eq(card.tagged(Tag::Card));
            self.finds(|found| list!(attachments).each(|attached, end| found(is_its(attached), end)))
        };
        when(if self.facts.attaches { either(has_more, is_host) } else { has_more }, || {
            _ = self.hook(Hook::StartAfresh, &[card])
        });
    }

    pub fn whole_place_of(&self, payload: Val) -> Val {
        ((payload & 0xffff) | (u32::from(Place::WHOLE) << 16)).tagged(Tag::Zone)
    }
}
