//! Drawing and dealing from the top of a zone.

use super::trips::passage;
use crate::expr::{Env, Spot};
use crate::generator::Generator;
use crate::interface::{Fault, Hook};
use crate::memory::{copy_words, field, heap, len_of, list, make_list, members_of, part, pile_at, stack_top, top_slot};
use crate::state::NO_CARD;
use crate::wasm::{Field, Val, Var, both, choose, for_range, leave_if, when};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::instr::{ME, Manner, Operand, Slot};
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag};

impl Generator<'_> {
    pub(super) fn draw(&self, operands: [Operand; 3], is_deal: bool, moved: Option<Slot>, env: &Env) {
        let mark = heap().count();
        let [from, to, count] = operands.map(|operand| self.operand(operand, env));
        let (zones, is_listed) = ([self.zone_in(operands[0]), self.zone_in(operands[1])], moved.is_some());
        let [source, target] = zones.map(|zone| zone.map_or(0, |zone| 1 + zone.index()));
        let key = ("draw", [source, target, 2 * usize::from(is_deal) + usize::from(is_listed)]);
        let drawn = self.late(key, [self.expect(Tag::Zone, from), to, count], move |this, [from, to, count]| {
            this.draw_cards(this.spot(from, zones[0]), (to, zones[1]), count, is_deal, is_listed)
        });
        match moved {
            Some(slot) => env.slot_field(slot).set(drawn),
            None if self.program.move_event.is_none() && self.program.stale_trackers.is_empty() => heap().len.set(mark),
            None => {}
        }
        self.wrap_up();
    }

    /// `to` is a zone, or a list of those that get a card each in turn.
    fn draw_cards(
        &self,
        from: Spot,
        (to, zone): (Val, Option<ZoneId>),
        count: Val,
        is_deal: bool,
        is_listed: bool,
    ) -> Val {
        let (is_list, drawn) = (to.is(Tag::List), is_listed.then(|| self.stack_room(Val::ZERO)));
        let zones = is_list.select(len_of(to), 1);
        let log = || when(self.keeps_log(), || _ = self.hook(Hook::LogDraw, &[is_deal.into()]));
        for_range(0, count, |round, end| {
            self.spend(zones + 1);
            for_range(0, zones, |earlier, _| {
                let top = Var::new(self.next_to_draw(from));
                when(top.get().eq(NO_CARD), || {
                    log();
                    self.by_zone(from, |zone| self.reshuffle_into(Spot { zone: Some(zone), ..from }, zone));
                    top.set(self.next_to_draw(from));
                    when(top.get().eq(NO_CARD), || match is_deal {
                        true => self
                            .fail(Fault::ShortDeal, [from.instance | ((round * zones + earlier) << 32), count * zones]),
                        false => end.jump(),
                    });
                });
                let place = self.expect(Tag::Zone, choose(is_list, || members_of(to).at(earlier).get(), || to));
                let has_moved =
                    self.move_card(top.get(), from, self.spot(place, zone), passage(Manner::ByPosition, true));
                when(has_moved & is_listed, || self.stack_room(Val::ONE).set(top.get().tagged(Tag::Card)));
                end.jump_if(has_moved.is_zero() & zones.eq(1) & field!(scratch.has_deferred).get().is_zero());
            });
        });
        log();
        drawn.map_or(EMPTY_LIST.into(), |drawn| {
            let len = (stack_top().get() - drawn.address()) >> 3;
            let start = self.reserve(len);
            copy_words(heap().at(start), drawn, len);
            make_list(start, len)
        })
    }

    /// The top card whose move is not put off, or `NO_CARD`.
    fn next_to_draw(&self, from: Spot) -> Val {
        let may_be_put_off = self.program.move_event.is_some_and(|event| self.program.events[event].ordering.is_some());
        if from.is_whole().known() == Some(1) && !may_be_put_off {
            return part!(pile_at(from.instance), Pile.top).get();
        }
        let top = Var::new(NO_CARD);
        self.each_card_in(from, |card, end| {
            let is_listed =
                || self.finds(|found| list!(scratch.put_off).each(|other, end| found(other.get().eq(card), end)));
            when(both(may_be_put_off.into(), is_listed).is_zero(), || {
                top.set(card);
                end.jump();
            });
        });
        top.get()
    }

    fn reshuffle_into(&self, empty: Spot, zone: ZoneId) -> Val {
        let Some(source) = self.program.zones[zone].reshuffle_from else { return Val::ZERO };
        self.shared(("reshuffle", [zone]), [empty.payload()], move |this, [empty]| {
            let empty = this.spot(empty, Some(zone));
            let holder = this.holder(empty);
            let source = this.zone_of(source, holder.eq(NONE).select(top_slot(ME).get(), holder));
            let (count, position) = (this.count_in(source), Var::new(0));
            leave_if(count.is_zero(), 0);
            // A replacement may send a card back, so those that are there now are noted first.
            let cards: Field = this.stack_room(count);
            this.each_card_in(source, |card, _| {
                cards.at(position.get()).set(card);
                position.add(1);
            });
            for_range(0, count, |at, _| {
                _ = this.move_card(cards.at(at).get(), source, empty, passage(Manner::Whole, false))
            });
            this.hook(Hook::Reshuffle, &[empty.payload(), source.payload()])
        })
    }
}
