//! Finding who has a rule. Triggers, replacements and modifiers all apply through this.

use crate::core::StoredCall;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{EVENT, EVENT_PLAYER, EventId, ExprId, ME, MOVED_CARD, MOVED_FROM, MOVED_TO, RuleId, SELF};
use crate::moment::Witness;
use crate::program::{Crossing, Source};
use crate::value::{self, NONE, Place, Tag, Value, index};
use smallvec::{SmallVec, smallvec};

/// Marks an attachment that goes once its rule's holders have all been visited.
const USED_UP: RuleId = RuleId::MAX;

/// Is given the holder's age, and says whether to go on to the next holder.
pub(crate) type Visitor<'v, 'a> = dyn FnMut(&mut Eval<'a>, u32) -> Fallible<bool> + 'v;

impl<'a> Eval<'a> {
    /// Calls `visit` in a frame of each holder for which the rule's condition holds. A modifier has no event.
    pub fn for_each_holder(&mut self, id: RuleId, event: Value, visit: &mut Visitor<'_, 'a>) -> Fallible<()> {
        let rule = &self.program.rules[id];
        if matches!(rule.source, Source::Attached) && self.core.attachments.is_empty() && self.witnesses(event) == 0 {
            return Ok(());
        }
        let player = if event == NONE { self.active() } else { self.core.members(event)[EVENT_PLAYER] };
        let apply: &mut Visitor<'_, 'a> = &mut |eval, stamp| {
            if let Some(condition) = rule.condition
                && !eval.test(condition)?
            {
                return Ok(true);
            }
            if let (Some(reached), Some(goal)) = (&mut eval.reached, rule.goal) {
                reached.push(goal);
            }
            visit(eval, stamp)
        };
        self.in_frame([player, NONE, event], |eval| match rule.source {
            Source::Game => apply(eval, 0).map(drop),
            Source::Cards(cards) => eval.visit_cards(id, cards, event, apply),
            Source::Attached => eval.visit_attachments(id, event, apply),
        })
    }

    /// How many witnesses could hear of an event.
    #[inline]
    fn witnesses(&self, event: Value) -> usize {
        if event == NONE { 0 } else { self.core.moment.witnesses.len() }
    }

    fn visit_cards(&mut self, id: RuleId, cards: ExprId, event: Value, apply: &mut Visitor<'_, 'a>) -> Fallible<()> {
        if let Some(&Some(test)) = self.program.shortcuts.event_tests.get(id)
            && matches!(self.test(test), Ok(false))
        {
            return Ok(());
        }
        let player = self.local(ME);
        let mut visit = |eval: &mut Self, card: Value, controller: Value, stamp: u32| {
            if eval.is_silenced(controller) && !(event == NONE && eval.modifies_own(controller)?) {
                return Ok(true);
            }
            eval.store(ME, if controller == NONE { player } else { controller });
            eval.store(SELF, card);
            apply(eval, stamp)
        };
        let leaves = matches!(self.program.rules[id].crossing, Some(Crossing::Leaves(_)));
        let left = leaves.then(|| self.crossing(event));
        let witnesses = self.witnesses(event);
        let mut visited: SmallVec<[u64; 8]> = smallvec![0; if witnesses == 0 { 0 } else { self.core.regs.width }];
        let mut is_new = |card: Value| {
            let bit = 1 << (index(card) % 64);
            visited.get_mut(index(card) / 64).is_none_or(|word| std::mem::replace(word, *word | bit) & bit == 0)
        };
        let is_in = |eval: &Self, card: Value, instance: u16| eval.core.cards[index(card)].place.instance == instance;
        let acting = self.core.moment.batch.and(self.core.moment.acting).map_or(NONE, |acting| acting.firing.subject);
        self.spend_time(witnesses / 16)?;
        for position in 0..witnesses {
            let Witness { rule, holder, controller, instance, stamp, .. } = self.core.moment.witnesses[position];
            // What a card's own state rule does after it has left is no more its business than if it were alone.
            let hears = rule == id
                && (holder != acting || is_in(self, holder, instance))
                && left.is_none_or(|(card, from, to)| (holder, instance) == (card, from) && from != to);
            if hears && is_new(holder) && !visit(self, holder, controller, stamp)? {
                return Ok(());
            }
        }
        // Once a card has left, only a witness knows what rules it had.
        if left.is_some_and(|(card, from, _)| !is_in(self, card, from)) {
            return Ok(());
        }
        for position in value::members(self.eval(cards)?) {
            let card = self.core.heap[position];
            if is_new(card)
                && let controller = self.controller(index(card))?
                && !visit(self, card, controller, self.core.cards[index(card)].stamp)?
            {
                break;
            }
        }
        Ok(())
    }

    /// The card of a "move" event, and the zones that it goes from and to.
    fn crossing(&self, event: Value) -> (Value, u16, u16) {
        let parts = self.core.members(event);
        let instance = |zone: Value| if zone == NONE { Place::NOWHERE } else { Place::from_value(zone) }.instance;
        (parts[MOVED_CARD], instance(parts[MOVED_FROM]), instance(parts[MOVED_TO]))
    }

    /// Whether this is a player who has left a game that goes on.
    #[inline]
    pub fn is_silenced(&self, player: Value) -> bool {
        self.core.regs.silenced != 0 && Tag::Player.is(player) && self.core.regs.silenced >> index(player) & 1 != 0
    }

    /// Whether the subject of a modifier is this player or their card.
    fn modifies_own(&mut self, player: Value) -> Fallible<bool> {
        let subject = self.temps[0];
        Ok(subject == player || Tag::Card.is(subject) && self.controller(index(subject))? == player)
    }

    fn visit_attachments(&mut self, id: RuleId, event: Value, apply: &mut Visitor<'_, 'a>) -> Fallible<()> {
        let mut visit = |eval: &mut Self, slots: Value, stamp: u32| {
            eval.spend(1)?;
            eval.core.locals.truncate(eval.base);
            eval.core.locals.extend_from_slice(&eval.core.heap[value::members(slots)]);
            if event != NONE {
                eval.store(EVENT, event);
            }
            apply(eval, stamp)
        };
        let (mut position, mut goes_on) = (0, true);
        while let Some(&attached) = self.core.attachments.get(position).filter(|_| goes_on) {
            position += 1;
            if attached.rule == id {
                goes_on = visit(self, attached.slots, attached.stamp)?;
            }
        }
        for position in 0..self.witnesses(event) {
            let Witness { rule, holder, stamp, .. } = self.core.moment.witnesses[position];
            if goes_on && rule == id && self.core.attachments.iter().all(|attached| attached.stamp != stamp) {
                goes_on = visit(self, holder, stamp)?;
            }
        }
        self.core.attachments.retain(|attached| attached.rule != USED_UP);
        Ok(())
    }

    /// Notes who has a trigger or a replacement now, for when they have left.
    pub fn add_witnesses(&mut self, id: RuleId) -> Fallible<()> {
        let rule = &self.program.rules[id];
        let cards = match (rule.source, rule.crossing) {
            (Source::Game, _) | (_, Some(Crossing::Enters)) => return Ok(()),
            (_, Some(Crossing::Leaves(cards))) | (Source::Cards(cards), None) => cards,
            (Source::Attached, None) => {
                let core = &mut *self.core;
                for attached in core.attachments.iter().filter(|one| one.rule == id && Tag::Card.is(one.host)) {
                    let (stamp, holder, once) = (attached.stamp, attached.slots, attached.once);
                    if core.moment.witnesses.iter().all(|witness| witness.stamp != stamp) {
                        let witness = Witness { rule: id, stamp, holder, controller: NONE, instance: 0, once };
                        core.moment.witnesses.push(witness);
                    }
                }
                return Ok(());
            }
        };
        self.scratch(|eval| {
            let cards = eval.in_frame([eval.active(), NONE, NONE], |eval| eval.eval(cards))?;
            for position in value::members(cards) {
                let holder = eval.core.heap[position];
                let (controller, card) = (eval.controller(index(holder))?, eval.core.cards[index(holder)]);
                let (stamp, instance) = (card.stamp, card.place.instance);
                eval.core.moment.witnesses.push(Witness { rule: id, stamp, holder, controller, instance, once: false });
            }
            eval.spend(eval.core.moment.witnesses.len() / 64)
        })
    }

    /// Ends the attached rule that is being visited, if it lasts for one use.
    pub fn use_up(&mut self, rule: RuleId, stamp: u32) {
        let used = self.core.attachments.iter_mut().filter(|attached| attached.once && attached.stamp == stamp);
        used.for_each(|attached| attached.rule = USED_UP);
        if let Source::Attached = self.program.rules[rule].source {
            let used = self.core.moment.witnesses.iter_mut().filter(|witness| witness.once && witness.stamp == stamp);
            used.for_each(|witness| witness.rule = USED_UP);
        }
    }

    pub fn stored_call(&mut self, rule: RuleId, stamp: u32) -> Fallible<StoredCall> {
        let slots = self.base..self.core.locals.len();
        self.spend(slots.len())?;
        Ok(StoredCall { routine: self.program.rules[rule].routine, slots: self.core.capture(slots), stamp })
    }

    /// An event's triggers that may have a holder now, in order. `moving` are the cards that it moves.
    pub fn likely_triggers(&self, event: EventId, moving: impl IntoIterator<Item = Value>) -> SmallVec<[RuleId; 16]> {
        let triggers = &self.program.events[event].triggers;
        let Some(Some(roster)) = self.program.shortcuts.trigger_rosters.get(event) else { return triggers[..].into() };
        let positions = moving.into_iter().flat_map(|card| roster.due(self.core, card));
        let mut rules: SmallVec<_> = positions.map(|position| triggers[position as usize]).collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    pub fn queue_triggers(&mut self, event: EventId, details: Value) -> Fallible<()> {
        let declared = &self.program.events[event];
        if let Some(history) = declared.history {
            let storage = self.program.properties[history].storage;
            let (earlier, start) = (value::members(self.stored(storage, NONE)?), self.core.heap.len());
            self.spend(earlier.len())?;
            self.core.heap.extend_from_within(earlier);
            self.core.heap.push(details);
            *self.variable(storage, NONE)? = self.core.list_from(start);
            self.core.regs.dirty |= crate::program::dirty::property(history);
        }
        let moving = if self.program.move_event == Some(event) { self.core.members(details)[MOVED_CARD] } else { NONE };
        let mut rules = self.likely_triggers(event, [moving]);
        for witnesses in self.core.moment.witnesses.chunk_by(|a, b| a.rule == b.rule) {
            if let (Ok(_), Err(place)) =
                (declared.triggers.binary_search(&witnesses[0].rule), rules.binary_search(&witnesses[0].rule))
            {
                rules.insert(place, witnesses[0].rule);
            }
        }
        let mut now = None;
        rules.into_iter().try_for_each(|rule| {
            self.for_each_holder(rule, details, &mut |eval, stamp| {
                if !(Tag::Card.is(eval.local(SELF)) && eval.is_silenced(eval.local(ME))) {
                    eval.use_up(rule, stamp);
                    let stamp = match eval.program.rules[rule].source {
                        Source::Attached => stamp,
                        _ => *now.get_or_insert_with(|| eval.core.tick()),
                    };
                    let call = eval.stored_call(rule, stamp)?;
                    eval.core.queue.push(call);
                }
                Ok(true)
            })
        })
    }
}
