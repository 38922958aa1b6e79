//! The settle point, and the ends of scopes and of the game.

use super::Machine;
use crate::core::StoredCall;
use crate::failure::Fallible;
use crate::instr::{DUE, ME, SELF, Slot, TURN_SCOPE};
use crate::program::{Watched, Watcher, dirty};
use crate::value::{NONE, Tag, Value, bits, index, members};
use crate::{Ending, LogKind};

impl Machine<'_> {
    /// Whether a settle point has nothing to do.
    #[inline(always)]
    pub(super) fn is_quiet(&self) -> bool {
        let core = &*self.core;
        core.regs.dirty & self.program.watched == 0
            && core.queue.is_empty()
            && core.regs.out == 0
            && core.heap.len() <= core.regs.collect_at
    }

    /// Starts the next thing that is due, to come back here afterwards, until nothing is. True if the stack changed.
    #[inline(always)]
    pub(super) fn settle(&mut self) -> Fallible<bool> {
        if self.core.moment.acting.is_some() && self.next_state_rule()? {
            return Ok(true);
        }
        let changed = self.core.regs.dirty;
        let watchers = self.program.watchers.iter().enumerate();
        for (number, watcher) in watchers.filter(|(_, watcher)| watcher.reads & changed != 0) {
            if self.program.state_rules.contains(&number) {
                self.judge(number)?;
            } else if !self.core.moment.due.is_empty() {
                self.notice_lapse(watcher)?;
            } else if let Some(me) = self.first_to_fire(watcher)? {
                self.repeat_step();
                self.call(watcher.routine, [me, NONE, NONE]);
                return Ok(true);
            }
        }
        if !self.core.moment.due.is_empty() {
            return self.begin_state_rules().map(|()| true);
        }
        self.core.regs.dirty = 0;
        if self.is_quiet() { Ok(false) } else { self.drain().map(|()| true) }
    }

    /// Passes a settle point if the only watchers that are due count cards, and their counts tell them nothing new.
    #[inline(always)]
    pub(super) fn settles_quietly(&mut self) -> bool {
        let shortcuts = &self.eval.program.shortcuts;
        let is_busy = self.core.regs.dirty & shortcuts.uncounted != 0 || self.core.moment.acting.is_some();
        if is_busy || shortcuts.thresholds.is_empty() {
            return false;
        }
        for threshold in &shortcuts.thresholds {
            let may_hold = self.core.piles[threshold.instance].len >= threshold.least;
            let latch = &mut self.eval.core.vars[threshold.latch];
            match (may_hold, threshold.test) {
                (false, _) if *latch == 0 => {}
                // With no other watcher to fire first, this is all that the long way would do.
                (false, _) if shortcuts.thresholds.len() == 1 => *latch = 0,
                (true, None) if *latch != 0 => {}
                (true, Some(test)) if *latch == 0 && matches!(self.eval.test(test), Ok(false)) => {}
                _ => return false,
            }
        }
        self.core.regs.dirty = 0;
        self.is_quiet()
    }

    #[inline(never)]
    fn drain(&mut self) -> Fallible<()> {
        if self.core.heap.len() > self.core.regs.collect_at {
            self.core.collect_garbage();
        }
        let active = index(self.active());
        if !self.core.queue.is_empty() {
            let (core, players) = (&self.core, self.program.players);
            let seats_after_active =
                |&n: &usize| (index(core.members(core.queue[n].slots)[ME]) + players - active) % players;
            let due = (0..core.queue.len()).min_by_key(seats_after_active).unwrap_or_default();
            self.eval.spend(self.eval.core.queue.len())?;
            self.repeat_step();
            if !self.ask_for_trigger_order(due)? {
                let call = self.core.queue.remove(due);
                self.call_stored(call);
            }
        } else if self.core.regs.out >> active & 1 != 0 {
            self.end_scope(TURN_SCOPE);
        }
        Ok(())
    }

    /// The player whose trigger this is, and the name by which they know it.
    fn owner_and_name(&self, call: &StoredCall) -> (Value, Value) {
        let rule = self.program.rules.iter().find(|rule| rule.routine == call.routine);
        (self.core.members(call.slots)[ME], rule.map_or(NONE, |rule| rule.label))
    }

    /// True if the owner of the trigger that is due has others to choose among, and is to be asked.
    fn ask_for_trigger_order(&mut self, due: usize) -> Fallible<bool> {
        let Some(ordering) = self.program.trigger_ordering else { return Ok(false) };
        self.eval.spend_time(self.eval.core.queue.len() * self.eval.program.rules.len() / 16)?;
        let (player, _) = self.owner_and_name(&self.core.queue[due]);
        let queued = self.core.queue.iter().map(|call| self.owner_and_name(call));
        let mut names: Vec<Value> = queued.filter(|&(owner, _)| owner == player).map(|(_, name)| name).collect();
        names.sort_unstable();
        names.dedup();
        let is_asked = names.len() > 1 && self.core.regs.out >> index(player) & 1 == 0;
        if is_asked {
            let names = self.core.new_list(names);
            self.call(ordering, [player, NONE, NONE]);
            self.store(DUE, names);
        }
        Ok(is_asked)
    }

    pub(super) fn run_trigger(&mut self, name: Slot) {
        let wanted = (self.local(ME), self.local(name));
        if let Some(position) = self.core.queue.iter().position(|call| self.owner_and_name(call) == wanted) {
            let call = self.core.queue.remove(position);
            self.call_stored(call);
        }
    }
    /// The player for whom a watcher of the game or of the players fires, if it does.
    #[inline(always)]
    pub(super) fn first_to_fire(&mut self, watcher: &Watcher) -> Fallible<Option<Value>> {
        let active = self.active();
        if let Watched::Players = watcher.subjects {
            return self.first_player_to_fire(watcher);
        }
        let holds =
            if watcher.is_impersonal { self.test(watcher.condition)? } else { self.holds_for(watcher, active)? };
        Ok(self.becomes_true(watcher, NONE, holds)?.then_some(active))
    }

    #[inline(never)]
    fn first_player_to_fire(&mut self, watcher: &Watcher) -> Fallible<Option<Value>> {
        let (active, players, out) = (index(self.active()), self.program.players, self.core.regs.out);
        for seat in (0..players).map(|n| (active + n) % players).filter(|seat| out >> seat & 1 == 0) {
            let player = Tag::Player.of(seat);
            let holds = self.holds_for(watcher, player)?;
            if self.becomes_true(watcher, player, holds)? {
                return Ok(Some(player));
            }
        }
        Ok(None)
    }

    fn holds_for(&mut self, watcher: &Watcher, me: Value) -> Fallible<bool> {
        self.in_frame([me, NONE, NONE], |eval| eval.test(watcher.condition))
    }

    /// A phase that must wait for state rules still notices that its trigger has become false, since they may make it true.
    fn notice_lapse(&mut self, watcher: &Watcher) -> Fallible<()> {
        let Some(latch) = watcher.latch else { return Ok(()) };
        let storage = self.program.properties[latch].storage;
        for subject in self.program.holders(storage) {
            let me = if subject == NONE { self.active() } else { subject };
            if self.stored(storage, subject)? != 0 && !self.holds_for(watcher, me)? {
                self.becomes_true(watcher, subject, false)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn becomes_true(&mut self, watcher: &Watcher, subject: Value, holds: bool) -> Fallible<bool> {
        let Some(latch) = watcher.latch else { return Ok(holds) };
        let storage = self.program.properties[latch].storage;
        if (self.stored(storage, subject)? != 0) == holds {
            return Ok(false);
        }
        *self.variable(storage, subject)? = holds.into();
        Ok(holds)
    }

    /// Leaves the innermost scope, and tells it to go on leaving unless it is the one wanted. Outside the wanted
    /// scope it does nothing.
    pub(super) fn end_scope(&mut self, wanted: Value) {
        let routines = &self.eval.program.routines;
        let mut open = self.core.frames.iter().enumerate().rev().flat_map(|(depth, frame)| {
            let position = frame.next.saturating_sub(usize::from(!frame.repeats));
            let scopes = routines[frame.routine].scopes.iter();
            scopes.filter(move |scope| (scope.start..scope.end).contains(&position)).map(move |scope| (depth, scope))
        });
        let is_wanted = |scope: &crate::instr::Scope| scope.kind == wanted || scope.name == wanted;
        let Some((depth, innermost)) = open.next() else { return };
        let goes_on = !is_wanted(innermost);
        if goes_on && !open.any(|(_, scope)| is_wanted(scope)) {
            return;
        }
        let frame = self.core.frames[depth];
        self.core.frames.truncate(depth + 1);
        self.core.locals.truncate(frame.base + routines[frame.routine].slots);
        self.base = frame.base;
        self.store(innermost.pending, if goes_on { wanted } else { 0 });
        self.jump(innermost.end);
    }

    pub(super) fn eliminate(&mut self, players: Value, reason: Value) -> Fallible<()> {
        let leaving = self.seats_of(players)? & !self.core.regs.out;
        self.core.regs.out |= leaving;
        self.core.regs.dirty = dirty::ALL;
        let is_lost_together = self.program.sides == 1 && self.core.regs.out == self.program.everyone();
        if self.world.log.is_some() && !is_lost_together {
            bits(leaving.into()).for_each(|seat| self.log_text(LogKind::Effect, format!("Seat {seat} is out")));
        }
        match &mut self.core.moment.batch {
            Some(batch) => _ = batch.elimination.get_or_insert(reason),
            None => return self.go_on_without_losers(reason),
        }
        Ok(())
    }

    /// Ends the game if at most one side is left. Otherwise the cards of those who are out fall silent.
    pub(super) fn go_on_without_losers(&mut self, reason: Value) -> Fallible<()> {
        let sides = self.sides()?;
        let mut standing = sides.iter().map(|&(_, seats)| seats).filter(|side| side & !self.core.regs.out != 0);
        match (standing.next(), standing.next()) {
            (None, _) => self.end_game(0, reason, false),
            (Some(last), None) if sides.len() > 1 => self.end_game(last, reason, false),
            _ => {
                let core = &mut *self.eval.core;
                core.regs.silenced = core.regs.out;
                core.queue.retain(|call| {
                    let slots = &core.heap[members(call.slots)];
                    !Tag::Card.is(slots[SELF]) || core.regs.out >> index(slots[ME]) & 1 == 0
                });
                Ok(())
            }
        }
    }

    /// A side wins together, so one winner brings in their team.
    pub(super) fn end_game(&mut self, winning: u32, reason: Value, capped: bool) -> Fallible<()> {
        let program = self.program;
        let has_won = |seat: usize| program.side(seat % program.sides) & winning != 0;
        let blank =
            || Ending { winners: Vec::new(), payoffs: Vec::new(), capped, reason: String::new(), sides: Vec::new() };
        let mut ending = self.core.spare_ending.0.take().unwrap_or_else(blank);
        ending.payoffs.clear();
        for seat in 0..program.players {
            ending.payoffs.push(match program.payoff {
                Some(payoff) => self.in_frame([Tag::Player.of(seat), NONE, NONE], |eval| eval.eval(payoff))?,
                None => has_won(seat).into(),
            });
        }
        ending.winners.clear();
        ending.winners.extend((0..program.players).filter(|&seat| has_won(seat)));
        ending.reason.clone_from(&program.symbols[index(reason)]);
        ending.capped = capped;
        match program.side_of {
            Some(_) => self.name_sides(&mut ending.sides)?,
            None => ending.sides.clear(),
        }
        if self.world.log.is_some() {
            self.log_text(LogKind::End, ending.announcement(program));
        }
        self.core.ending = Some(ending);
        self.core.frames.clear();
        self.core.queue.clear();
        self.core.stack.clear();
        self.core.moment.clear();
        self.core.plans.moves.clear();
        Ok(())
    }
}
