//! The steps that the generated code leaves to the engine.

use super::{Held, Machine};
use crate::eval::Eval;
use crate::failure::{Fallible, too_costly};
use crate::runtime::Live;
use cardwright_codegen::interface::{ABSENT, Call, Hook, Passage};
use cardwright_codegen::state::{Flag, Frame, STEP_BUDGET, StoredCall, TRACED_STEPS, USED_UP};
use cardwright_ir::ids::{ActionId, PropertyId, RoutineId};
use cardwright_ir::instr::{Instr, LogKind, ME};
use cardwright_ir::program::{Program, var};
use cardwright_ir::value::{Place, Value, index};
use std::sync::Arc;

impl Eval<'_> {
    /// Answers a call that the generated code makes.
    #[inline]
    pub fn serve(program: &Arc<Program>, core: Live<'_>, call: &Call, args: [Value; 4]) -> Fallible<Value> {
        let mut eval = Eval::over(program, core);
        let hook = match *call {
            Call::Hook(hook) => hook,
            Call::Query(query) => return eval.answer_query(query, args),
            Call::Fail(_) | Call::Late(_) => unreachable!("the runtime sees to these"),
        };
        let outside = Held::take_back();
        eval.base = eval.core.frames.last().map_or(0, |frame| frame.base);
        eval.is_watched = outside.world.reached.is_some();
        let mut machine = Machine { eval, outside };
        let result = machine.hook(hook, args);
        if machine.keeps_guesses() {
            let (has_open_guesses, scratch) = (machine.has_open_guesses(), &mut machine.core.scratch);
            scratch.needs_care = (scratch.is_planning.get() || has_open_guesses).into();
        }
        machine.outside.put_aside();
        result
    }
}

impl Machine<'_> {
    #[inline]
    fn hook(&mut self, hook: Hook, args @ [a, b, c, d]: [Value; 4]) -> Fallible<Value> {
        let program = self.program;
        match hook {
            Hook::Execute(routine, position) => {
                let place = |frames: &[Frame]| (frames.len(), frames.last().copied());
                let before = place(&self.core.frames);
                self.execute(&program.routines[routine].code[position], args)?;
                return Ok((place(&self.core.frames) != before).into());
            }
            Hook::TakeCare(routine, position) => return Ok(self.take_care(routine, position).into()),
            Hook::Overrun => return Ok(self.is_overrun(RoutineId::from_value(a)).into()),
            Hook::WrapUp => return self.wrap_up().map(Value::from),
            Hook::Defer => {
                self.outside.deferred.push(StoredCall { routine: RoutineId::from_value(a), slots: b, stamp: 0 });
                (self.core.scratch.must_wrap_up, self.core.scratch.has_deferred) = (Flag::YES, Flag::YES);
            }
            Hook::UseUp => self.use_up(a as u64),
            Hook::DropUsedUp => {
                self.core.attachments.retain(|attached| attached.rule != USED_UP);
                self.core.scratch.has_used_up = Flag::NO;
            }
            Hook::NoteRemoval => self.note_removal(a),
            Hook::StartAfresh => self.start_afresh(a as usize)?,
            Hook::Reshuffle => self.shuffle(Place::from_value(a), Some(Place::from_value(b)))?,
            Hook::NextStateRule => return self.next_state_rule().map(Value::from),
            Hook::BeginStateRules => self.begin_state_rules()?,
            Hook::Drain => return self.drain().map(|()| 1),
            Hook::RetryThwarted if self.is_mid_effect() => {}
            Hook::RetryThwarted => self.retry_thwarted()?,

            Hook::CardLeaves => {
                return Ok(self
                    .watch_card_leave(a as usize, Place::from_value(b), Passage::from_value(c).manner)
                    .into());
            }
            Hook::CardArrived => {
                let (from, to) = (Place::from_value(b), self.core.cards[a as usize].place);
                self.note_movement(a as usize, from, to, c as u32, Passage::from_value(d).logged);
                self.core.scratch.must_wrap_up = Flag::YES;
                self.check_log_size()?;
            }
            Hook::Look => self.reveal(a, 1 << b, None)?,
            Hook::LogDraw => self.log_movements(Some(if a != 0 { "is dealt" } else { "draws" })),
            Hook::LogTurn => self
                .log_text(LogKind::Turn, format!("Turn {}: Seat {}", self.core.vars[var::TURN], index(self.local(ME)))),
            Hook::NoteMark(tracker) => self.note_mark(tracker, a),
            Hook::LogTracker(tracker) => self.log_change(tracker, a, [b, c], d)?,
            Hook::Accepted => self.note_answer(a as usize, ActionId::from_value(b)),
            Hook::MoveBegins(action) => self.watch_move(action, a as usize, b as usize, c != 0)?,
            Hook::MoveBound(action) => {
                program.actions[action]
                    .ability
                    .into_iter()
                    .for_each(|link| self.guess_waiting_picks(a as usize, link.picks));
                self.guess_picks(a as usize, action);
            }
            Hook::ChoiceMade(action) => {
                let cursor = self.cursor();
                self.guess_picks(a as usize, action);
                self.log_move(a as usize, &program.actions[action], &cursor)?;
            }
            Hook::AbilityBegins => {
                if let Some(knowledge) = self.outside.knowledge.as_mut().filter(|_| b != ABSENT) {
                    knowledge
                        .guesses
                        .call_begins(&self.eval, StoredCall { routine: RoutineId::from_value(a), slots: b, stamp: 0 });
                }
                self.guess_picks_of_ability(RoutineId::from_value(a))?;
            }
            Hook::ReverseLog => {
                let Some(log) = &mut self.outside.world.log else { return Ok(0) };
                log.get_mut(a as usize..).into_iter().for_each(<[_]>::reverse);
                return Ok(log.len() as Value);
            }
        }
        Ok(0)
    }

    /// Carries out an instruction that the generated code has returned for.
    pub(super) fn execute_handed_over(&mut self) -> Fallible<()> {
        let Some(&frame) = self.core.frames.last() else { return Ok(()) };
        self.base = frame.base;
        let instr = &self.program.routines[frame.routine].code[frame.next - 1];
        self.execute(instr, self.core.scratch.arguments).or_else(|failure| self.place_failure(failure, Some(frame)))
    }

    /// `args` are the operands that `codegen`'s `instruction` works out for it.
    fn execute(&mut self, instr: &Instr, args @ [a, b, ..]: [Value; 4]) -> Fallible<()> {
        match *instr {
            Instr::Log(kind, ref template) => self.log_template(kind, template),
            Instr::Script(script) => self.run_script(script),
            Instr::AskPlans { menu, players } => self.ask_for_plans(menu, players),
            Instr::FollowPlan { menu, found } => self.follow_plan(menu, found),
            Instr::Choose { menu, .. } => self.choose_by_chance(menu, a, b as usize),
            Instr::RunTrigger(name) => {
                self.run_trigger(name);
                Ok(())
            }
            Instr::Attach { rule, captured, until, once, .. } => self.attach(rule, captured, a, until, once),
            Instr::Expire(duration) => self.expire(duration),
            Instr::End(scope) => {
                self.end_scope(scope);
                Ok(())
            }
            Instr::ResumeEnd(slot) => {
                let scope = self.local(slot);
                self.store(slot, 0);
                self.end_scope(scope);
                Ok(())
            }
            Instr::Eliminate { .. } => self.eliminate(a as u32, b),
            Instr::EndGame { capped, .. } => self.declare_winners(a as u32, b, capped),
            Instr::Push { .. } | Instr::Counter(_) | Instr::Resolve | Instr::Resolved => {
                self.execute_on_stack(instr, args)
            }
            _ => self.execute_on_cards(instr, args).and_then(|()| self.wrap_up()).map(drop),
        }
    }

    /// Whether to go on with an instruction, in a secret turn or where a seat's stories are kept.
    fn take_care(&mut self, routine: RoutineId, position: usize) -> bool {
        let instr = &self.program.routines[routine].code[position];
        if !self.core.rest().plans.is_open() {
            return self.update_guesses(position, instr);
        }
        let is_uncertain = self.is_uncertain(instr);
        if is_uncertain {
            self.stop_trying();
        }
        !is_uncertain
    }

    fn is_overrun(&mut self, routine: RoutineId) -> bool {
        let steps = self.core.scratch.steps;
        if steps <= STEP_BUDGET - TRACED_STEPS + 1 {
            self.outside.trace.clear();
        }
        self.outside.trace.push(routine);
        steps >= STEP_BUDGET || self.is_too_deep()
    }

    /// Does what must wait until an instruction has moved all its cards. True if that has made calls.
    fn wrap_up(&mut self) -> Fallible<bool> {
        if !self.core.scratch.must_wrap_up.get() {
            return Ok(false);
        }
        if !self.outside.movements.is_empty() {
            self.log_movements(None);
        }
        while let Some(instance) = self.outside.unshuffled.pop() {
            self.shuffle(Place::whole(instance.into()), None)?;
        }
        let scratch = &mut self.core.scratch;
        (scratch.must_wrap_up, scratch.has_deferred) = (Flag::NO, Flag::NO);
        scratch.put_off.clear();
        let has_calls = !self.outside.deferred.is_empty();
        while let Some(call) = self.outside.deferred.pop() {
            if self.is_too_deep() {
                return Err(too_costly());
            }
            self.call_stored(call);
        }
        Ok(has_calls)
    }

    /// Ends the attached rule that is being visited, if it lasts for one use.
    fn use_up(&mut self, stamp: u64) {
        let core = &mut *self.core;
        for attached in core.attachments.iter_mut().filter(|attached| attached.once.get() && attached.stamp == stamp) {
            (attached.rule, core.scratch.has_used_up) = (USED_UP, Flag::YES);
        }
        let used = core.moment.witnesses.iter_mut().filter(|witness| witness.once.get() && witness.stamp == stamp);
        used.for_each(|witness| witness.rule = USED_UP);
    }

    /// `reason` is that of an addition, which may be none, or 0 for a value that is set.
    fn log_change(
        &mut self,
        tracker: PropertyId,
        subject: Value,
        [old, new]: [Value; 2],
        reason: Value,
    ) -> Fallible<()> {
        let added = (reason != 0).then(|| (new - old, reason));
        self.log_tracker(
            self.reader().readers(tracker, subject),
            &self.program.properties[tracker],
            subject,
            added,
            new,
        )
    }
}
