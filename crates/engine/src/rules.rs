//! Finding who has a rule. Triggers, replacements and modifiers all apply through this.

use crate::core::StoredCall;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{EVENT, EVENT_CANCELLED, EVENT_PLAYER, EventId, ME, RuleId, SELF};
use crate::program::Source;
use crate::value::{self, NONE, Value, index};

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
                    let applied = apply(eval, attached.stamp)?;
                    if attached.once && applied.is_some() {
                        position -= 1;
                        eval.core.attachments.remove(position);
                    }
                    if applied == Some(false) {
                        break;
                    }
                }
                Ok(())
            }
        })
    }

    fn stored_call(&mut self, rule: RuleId) -> Fallible<StoredCall> {
        let slots = self.base..self.core.locals.len();
        self.spend(slots.len())?;
        Ok(StoredCall { routine: self.program.rules[rule].routine, slots: self.core.capture(slots) })
    }

    pub fn queue_triggers(&mut self, event: EventId, details: Value) -> Fallible<()> {
        for &rule in &self.program.events[event].triggers {
            self.for_each_holder(rule, details, &mut |eval, _| {
                let call = eval.stored_call(rule)?;
                eval.core.queue.push(call);
                Ok(true)
            })?;
        }
        Ok(())
    }

    /// Lets each replacement alter an event once, until one cancels it. Their effects are added to `calls`.
    /// True if the event still happens.
    pub fn replace(&mut self, event: EventId, details: Value, calls: &mut Vec<StoredCall>) -> Fallible<bool> {
        let start = index(details);
        for &id in &self.program.events[event].replacements {
            let rule = &self.program.rules[id];
            self.for_each_holder(id, details, &mut |eval, _| {
                let holder = eval.local(SELF);
                let is_own_event = (eval.core.frames.iter())
                    .any(|frame| frame.routine == rule.routine && eval.core.locals[frame.base + SELF] == holder);
                if is_own_event {
                    return Ok(true);
                }
                let changed: Fallible<smallvec::SmallVec<[Value; 4]>> =
                    rule.changes.iter().map(|&(_, value)| eval.eval(value)).collect();
                for (&(position, _), value) in rule.changes.iter().zip(changed?) {
                    eval.core.heap[start + position] = value;
                }
                eval.core.heap[start + EVENT_CANCELLED] = Value::from(rule.changes.is_empty());
                // A routine that only returns has nothing to do.
                if eval.program.routines[rule.routine].code.len() > 1 {
                    calls.push(eval.stored_call(id)?);
                }
                Ok(!rule.changes.is_empty())
            })?;
            if self.core.heap[start + EVENT_CANCELLED] != 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
