//! Finding who has a rule. Triggers, replacements and modifiers all apply through this.

use crate::core::StoredCall;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{EVENT, EVENT_PLAYER, EventId, ME, RuleId, SELF};
use crate::program::Source;
use crate::value::{self, NONE, Value, index};

/// Marks an attachment that goes once its rule's holders have all been visited.
const USED_UP: RuleId = RuleId::MAX;

/// Is given the holder's age, and says whether to go on to the next holder.
pub(crate) type Visitor<'v, 'a> = dyn FnMut(&mut Eval<'a>, u32) -> Fallible<bool> + 'v;

impl<'a> Eval<'a> {
    /// Calls `visit` in a frame of each holder for which the rule's condition holds.
    pub fn for_each_holder(&mut self, id: RuleId, event: Value, visit: &mut Visitor<'_, 'a>) -> Fallible<()> {
        let rule = &self.program.rules[id];
        if matches!(rule.source, Source::Attached) && self.core.attachments.is_empty() {
            return Ok(());
        }
        let player = if event == NONE { self.active() } else { self.core.members(event)[EVENT_PLAYER] };
        // None if the rule does not apply.
        let mut apply = |eval: &mut Self, stamp: u32| -> Fallible<Option<bool>> {
            if let Some(condition) = rule.condition
                && !eval.test(condition)?
            {
                return Ok(None);
            }
            if let (Some(reached), Some(goal)) = (&mut eval.reached, rule.goal) {
                reached.push(goal);
            }
            visit(eval, stamp).map(Some)
        };
        self.in_frame([player, NONE, event], |eval| match rule.source {
            Source::Game => apply(eval, 0).map(drop),
            Source::Cards(cards) => {
                if let Some(&Some(test)) = eval.program.shortcuts.event_tests.get(id)
                    && matches!(eval.test(test), Ok(false))
                {
                    return Ok(());
                }
                for position in value::members(eval.eval(cards)?) {
                    let card = eval.core.heap[position];
                    let controller = eval.controller(index(card))?;
                    eval.store(ME, if controller == NONE { player } else { controller });
                    eval.store(SELF, card);
                    if apply(eval, eval.core.cards[index(card)].stamp)? == Some(false) {
                        break;
                    }
                }
                Ok(())
            }
            Source::Attached => {
                let mut position = 0;
                while let Some(&attached) = eval.core.attachments.get(position) {
                    position += 1;
                    if attached.rule != id {
                        continue;
                    }
                    eval.spend(1)?;
                    eval.core.locals.truncate(eval.base);
                    eval.core.locals.extend_from_slice(&eval.core.heap[value::members(attached.slots)]);
                    if event != NONE {
                        eval.store(EVENT, event);
                    }
                    if apply(eval, attached.stamp)? == Some(false) {
                        break;
                    }
                }
                eval.core.attachments.retain(|attached| attached.rule != USED_UP);
                Ok(())
            }
        })
    }

    /// Ends the attached rule that is being visited, if it lasts for one use.
    pub fn use_up(&mut self, stamp: u32) {
        let used = self.core.attachments.iter_mut().filter(|attached| attached.once && attached.stamp == stamp);
        used.for_each(|attached| attached.rule = USED_UP);
    }

    pub fn stored_call(&mut self, rule: RuleId) -> Fallible<StoredCall> {
        let slots = self.base..self.core.locals.len();
        self.spend(slots.len())?;
        Ok(StoredCall { routine: self.program.rules[rule].routine, slots: self.core.capture(slots) })
    }

    pub fn queue_triggers(&mut self, event: EventId, details: Value) -> Fallible<()> {
        if let Some(history) = self.program.events[event].history {
            let storage = self.program.properties[history].storage;
            let (earlier, start) = (value::members(self.stored(storage, NONE)?), self.core.heap.len());
            self.spend(earlier.len())?;
            self.core.heap.extend_from_within(earlier);
            self.core.heap.push(details);
            *self.variable(storage, NONE)? = self.core.list_from(start);
            self.core.regs.dirty |= crate::program::dirty::property(history);
        }
        let moving =
            if self.program.move_event == Some(event) { self.core.members(details)[EVENT_PLAYER + 1] } else { NONE };
        let roster = self.program.shortcuts.trigger_rosters.get(event);
        crate::shortcuts::each_due(self, &self.program.events[event].triggers, roster, moving, |eval, &rule| {
            eval.for_each_holder(rule, details, &mut |eval, stamp| {
                eval.use_up(stamp);
                let call = eval.stored_call(rule)?;
                eval.core.queue.push(call);
                Ok(true)
            })
        })
    }
}
