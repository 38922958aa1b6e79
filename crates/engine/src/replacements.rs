//! Rules that change or cancel an event before it happens.

use crate::core::StoredCall;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{EVENT_CANCELLED, EventId, ME, RuleId, SELF};
use crate::value::{EMPTY_LIST, NONE, Value, index};
use smallvec::SmallVec;

/// Each holder's use of a rule, as one number.
fn use_of(rule: RuleId, stamp: u32) -> Value {
    (rule as Value) << 32 | Value::from(stamp)
}

pub(crate) type Uses = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Happens,
    Cancelled,
    /// A player must first put its replacements in order, in a call that then concludes it.
    PutOff,
}

impl Eval<'_> {
    /// Lets each replacement alter an event once, until one cancels it. What is left to do is added to `calls`.
    /// `particulars` is whatever else is needed to conclude the event later.
    pub fn replace(
        &mut self,
        event: EventId,
        details: Value,
        particulars: Value,
        calls: &mut Vec<StoredCall>,
    ) -> Fallible<Fate> {
        let declared = &self.program.events[event];
        if let Some(routine) = declared.ordering {
            let mut applied = Uses::new();
            if !self.apply_until_rivals(event, details, &mut applied, calls)?.is_empty() {
                let applied = if applied.is_empty() { EMPTY_LIST } else { self.core.new_list(applied) };
                let slots = [self.local(ME), NONE, details, applied, particulars];
                calls.push(StoredCall { routine, slots: self.core.new_list(slots), stamp: 0 });
                return Ok(Fate::PutOff);
            }
        } else {
            for &rule in &declared.replacements {
                if !self.is_cancelled(details) {
                    self.for_each_holder(rule, details, &mut |eval, stamp| {
                        Ok(eval.is_own_event(event, rule) || eval.apply(rule, stamp, details, calls)?)
                    })?;
                }
            }
        }
        Ok(if self.is_cancelled(details) { Fate::Cancelled } else { Fate::Happens })
    }

    pub fn is_cancelled(&self, details: Value) -> bool {
        self.core.heap[index(details) + EVENT_CANCELLED] != 0
    }

    /// Applies replacements for as long as only one rule could be next. Gives the rules that then compete, if any.
    pub fn apply_until_rivals(
        &mut self,
        event: EventId,
        details: Value,
        applied: &mut Uses,
        calls: &mut Vec<StoredCall>,
    ) -> Fallible<SmallVec<[RuleId; 4]>> {
        loop {
            let mut rivals = SmallVec::<[RuleId; 4]>::new();
            if self.is_cancelled(details) {
                return Ok(rivals);
            }
            for &rule in &self.program.events[event].replacements {
                self.for_each_holder(rule, details, &mut |eval, stamp| {
                    let is_due = !applied.contains(&use_of(rule, stamp)) && !eval.is_own_event(event, rule);
                    rivals.extend(is_due.then_some(rule));
                    Ok(!is_due)
                })?;
            }
            let [only] = rivals[..] else { return Ok(rivals) };
            self.spend(applied.len())?;
            self.apply_once(event, only, details, applied, calls)?;
        }
    }

    /// Applies a rule for the first of its holders that has not yet had its turn.
    pub fn apply_once(
        &mut self,
        event: EventId,
        rule: RuleId,
        details: Value,
        applied: &mut Uses,
        calls: &mut Vec<StoredCall>,
    ) -> Fallible<()> {
        self.for_each_holder(rule, details, &mut |eval, stamp| {
            if applied.contains(&use_of(rule, stamp)) || eval.is_own_event(event, rule) {
                return Ok(true);
            }
            applied.push(use_of(rule, stamp));
            eval.apply(rule, stamp, details, calls).map(|_| false)
        })
    }

    /// In the frame of one holder. True if the event still happens.
    fn apply(&mut self, id: RuleId, stamp: u32, details: Value, calls: &mut Vec<StoredCall>) -> Fallible<bool> {
        let (rule, start) = (&self.program.rules[id], index(details));
        let changed: Fallible<SmallVec<[Value; 4]>> = rule.changes.iter().map(|&(_, value)| self.eval(value)).collect();
        for (&(position, _), value) in rule.changes.iter().zip(changed?) {
            self.core.heap[start + position] = value;
        }
        self.core.heap[start + EVENT_CANCELLED] = Value::from(rule.changes.is_empty());
        // A routine that only returns has nothing to do.
        if self.program.routines[rule.routine].code.len() > 1 {
            calls.push(self.stored_call(id, 0)?);
        }
        self.use_up(id, stamp);
        Ok(!rule.changes.is_empty())
    }

    /// Whether the event is the holder's own doing: "draw two instead" does not apply to the two. That holds through
    /// other replacements of the same event. One of another event makes it new, so that replacements can feed each other.
    fn is_own_event(&self, event: EventId, rule: RuleId) -> bool {
        let (routine, holder) = (self.program.rules[rule].routine, self.local(SELF));
        // A frame that has yet to begin is waiting its turn, and has caused nothing.
        let begun = self.core.frames.iter().rev().filter(|frame| frame.next > 0 || frame.repeats);
        let replacing = begun.filter_map(|frame| Some((frame, self.program.routines[frame.routine].replaces?)));
        replacing
            .take_while(|&(_, replaced)| replaced == event)
            .any(|(frame, _)| frame.routine == routine && self.core.locals[frame.base + SELF] == holder)
    }
}
