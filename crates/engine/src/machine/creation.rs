//! Cards that enter the game, or leave it.

use super::Machine;
use crate::failure::{Fallible, failure};
use cardwright_codegen::Entry;
use cardwright_codegen::state::{Card, MAX_CARD_VALUES, NO_CARD};
use cardwright_ir::expr::{Expr, Op};
use cardwright_ir::instr::{Instr, ME, Manner, Operand};
use cardwright_ir::program::{OWNER, Storage, TYPE};
use cardwright_ir::value::{NONE, Place, Tag, Value, index};

impl Machine<'_> {
    pub(super) fn note_unconserved(&mut self, kind: usize) {
        if !self.program.kinds[kind].token && !self.in_setup() {
            let span = self.core.frames.last().map(|frame| self.program.routines[frame.routine].spans[frame.next - 1]);
            self.core.rest_mut().unconserved.get_or_insert((kind as u16, span.unwrap_or_default()));
        }
    }

    /// The spot of a place that a card goes to, if it takes the card. The entry says what the arguments are.
    pub(super) fn admit(&mut self, entry: Entry, place: Place, [a, b]: [Value; 2]) -> Fallible<Option<Place>> {
        let spot = self.call_rules(entry, [index(place.value()) as Value, a, b, 0])?;
        Ok((spot >= 0).then(|| Place::from_value(spot)))
    }

    /// `knowers` can tell which card it is without seeing it.
    pub(super) fn create_in(
        &mut self,
        kind: usize,
        to: Place,
        as_token: bool,
        is_owned: bool,
        knowers: u32,
    ) -> Fallible<Option<usize>> {
        let card_type = match self.program.properties[TYPE].storage {
            Storage::Field(column) => self.program.fields[column][kind],
            _ => NONE,
        };
        let Some(place) = self.admit(Entry::Admit, to, [kind as Value, card_type])? else {
            if !self.in_setup() {
                return Ok(None);
            }
            let message =
                format!("`{}` refuses the new card `{}`", self.program.zone_at(to).id, self.program.symbols[kind]);
            return Err(failure("zone-refuses", message, "check the zone's `accepts` and `max_cards`"));
        };
        let card = self.create(kind, knowers)?;
        let is_listed = self.program.kinds[kind].is_listed_token && !self.in_setup();
        match self.program.token_flag.filter(|_| as_token || is_listed) {
            Some(flag) => self.set_silently(flag, Tag::Card.of(card), 1)?,
            None => self.note_unconserved(kind),
        }
        if (is_owned || !self.in_setup()) && !Tag::Player.is(self.program.instances[place.instance as usize].holder) {
            self.set_silently(OWNER, Tag::Card.of(card), self.local(ME))?;
        }
        self.relocate(card, place, false, Manner::Whole, true)?;
        Ok(Some(card))
    }

    /// Notes which deck list the cards of a `create` came from, if that is a secret.
    pub(super) fn note_origin(&mut self, cards: &[Value], create: &Instr) {
        fn part(list: &Expr) -> Option<Value> {
            if list.op == Op::ChosenDeck { list.args.get(1)?.constant() } else { list.args.iter().find_map(part) }
        }
        let (Some(knowledge), Instr::Create { kinds, secrecy, .. }) = (&mut self.outside.knowledge, create) else {
            return;
        };
        let Some(owner) = secrecy.deck_owner.map(|slot| self.eval.local(slot)).filter(|&it| Tag::Player.is(it)) else {
            return;
        };
        let program = self.eval.program;
        let part = if let Operand::Expr(kinds) = *kinds { part(&program.exprs[kinds]) } else { None };
        let part =
            part.and_then(|part| program.deck_parts.iter().position(|known| *known == program.symbols[index(part)]));
        let list = part.map_or(0, |part| 1 + part) * program.players + index(owner);
        cards.iter().for_each(|&card| knowledge.guesses.cards[index(card)].deck_list = Some(list as u16));
    }
    /// A new card, in no zone yet. It takes the number of a removed one only when there is no other, since a rule may
    /// still refer to that.
    pub(super) fn create(&mut self, kind: usize, knowers: u32) -> Fallible<usize> {
        let (program, kind) = (self.program, kind as u16);
        self.eval.spend(self.eval.core.cards.len() / 16)?;
        let core = &mut *self.eval.core;
        if core.card_vars.len() > MAX_CARD_VALUES {
            let message = format!("the cards would hold more than {MAX_CARD_VALUES} values");
            return Err(failure("too-many-cards", message, "create fewer, or give cards fewer trackers and limits"));
        }
        core.regs.has_copies = (core.regs.has_copies.get() || core.cards.iter().any(|card| card.kind == kind)).into();
        core.regs.ids_out_of_kind_order.raise_if(core.cards.last().is_some_and(|last| last.kind >= kind));
        core.widen(program, core.cards.len() + 1);
        let fresh = Card { kind, face: kind, place: Place::NOWHERE, above: NO_CARD, below: NO_CARD, stamp: 0 };
        let card = if core.cards.len() < 64 * core.regs.width {
            core.cards.push(fresh);
            core.card_vars.extend_from_slice(&program.initial_card_vars);
            core.cards.len() - 1
        } else {
            let card = core.cards.iter().position(|card| card.place == Place::NOWHERE).ok_or_else(|| {
                let message = format!("the game would hold more than {} cards", core.cards.len());
                failure("too-many-cards", message, "create fewer, or `remove` tokens that are done with")
            })?;
            core.cards[card] = fresh;
            let vars = &program.initial_card_vars;
            core.card_vars[card * vars.len()..][..vars.len()].copy_from_slice(vars);
            card
        };
        core.regs.cards_in_game += 1;
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.card_created(card, knowers);
        }
        self.change_face(card, kind)?;
        Ok(card)
    }

    pub(super) fn remove(&mut self, card: usize) -> Fallible<()> {
        if self.core.cards[card].place != Place::NOWHERE {
            self.core.regs.cards_in_game -= 1;
            self.relocate(card, Place::NOWHERE, false, Manner::Selected, true)?;
        }
        Ok(())
    }
}
