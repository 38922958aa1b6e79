//! The settle point, and the ends of scopes and of the game.

use super::Machine;
use crate::failure::Fallible;
use crate::instr::{ExprId, FIXED_SLOTS, ME, SELF, TURN_SCOPE};
use crate::program::{ACTIVE, Watched, Watcher, dirty};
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
        let changed = self.core.regs.dirty;
        let watchers = self.program.watchers.iter().enumerate();
        for (number, watcher) in watchers.filter(|(_, watcher)| watcher.reads & changed != 0) {
            let fired = if watcher.is_impersonal {
                let holds = self.test(watcher.condition)?;
                self.becomes_true(watcher, NONE, holds)?.then(|| [self.active(), NONE, NONE])
            } else {
                self.poll(watcher, number)?
            };
            if let Some(slots) = fired {
                self.repeat_step();
                self.call(watcher.routine, slots);
                return Ok(true);
            }
        }
        self.core.regs.dirty = 0;
        if self.is_quiet() { Ok(false) } else { self.drain().map(|()| true) }
    }

    /// Passes a settle point if the only watchers that are due count cards, and their counts tell them nothing new.
    #[inline(always)]
    pub(super) fn settles_quietly(&mut self) -> bool {
        let shortcuts = &self.eval.program.shortcuts;
        if self.core.regs.dirty & shortcuts.uncounted != 0 || shortcuts.thresholds.is_empty() {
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
            let call = self.core.queue.remove(due);
            self.repeat_step();
            self.call_stored(call);
        } else if self.core.regs.out >> active & 1 != 0 {
            self.end_scope(TURN_SCOPE);
        }
        Ok(())
    }

    /// The frame in which a watcher fires, if it does.
    #[inline(never)]
    fn poll(&mut self, watcher: &Watcher, number: usize) -> Fallible<Option<[Value; FIXED_SLOTS]>> {
        let active = self.active();
        match watcher.subjects {
            Watched::Game => self.fires(watcher, NONE, [active, NONE, NONE]),
            Watched::Players => {
                for seat in (0..self.program.players).map(|n| (index(active) + n) % self.eval.program.players) {
                    let player = Tag::Player.of(seat);
                    if self.core.regs.out >> seat & 1 == 0
                        && let Some(slots) = self.fires(watcher, player, [player, NONE, NONE])?
                    {
                        return Ok(Some(slots));
                    }
                }
                Ok(None)
            }
            Watched::Cards(cards) => {
                let mark = self.eval.mark();
                self.base = mark.locals;
                self.core.locals.extend_from_slice(&[active, NONE, NONE]);
                let alarm = self.program.shortcuts.alarms.get(number).copied().flatten();
                let is_calm = alarm.is_some_and(|alarm| matches!(self.test(alarm), Ok(false)));
                let fired = if is_calm { Ok(None) } else { self.first_card_to_fire(watcher, cards) };
                self.release(mark);
                fired
            }
        }
    }

    /// All the cards take their turns in the current frame.
    #[inline(always)]
    fn first_card_to_fire(&mut self, watcher: &Watcher, cards: ExprId) -> Fallible<Option<[Value; FIXED_SLOTS]>> {
        let controller = |this: &mut Self, card| {
            this.controller(index(card)).map(|player| if player == NONE { this.active() } else { player })
        };
        for position in members(self.eval.eval(cards)?) {
            let card = self.core.heap[position];
            // A condition that reads `me` is said to read the active player.
            if watcher.reads & dirty::property(ACTIVE) != 0 {
                let me = controller(self, card)?;
                self.store(ME, me);
            }
            self.store(SELF, card);
            let holds = self.test(watcher.condition)?;
            if self.becomes_true(watcher, card, holds)? {
                return Ok(Some([controller(self, card)?, card, NONE]));
            }
        }
        Ok(None)
    }

    #[inline]
    fn fires(
        &mut self,
        watcher: &Watcher,
        subject: Value,
        slots: [Value; FIXED_SLOTS],
    ) -> Fallible<Option<[Value; FIXED_SLOTS]>> {
        let holds = self.in_frame(slots, |eval| eval.test(watcher.condition))?;
        Ok(self.becomes_true(watcher, subject, holds)?.then_some(slots))
    }

    #[inline(always)]
    fn becomes_true(&mut self, watcher: &Watcher, subject: Value, holds: bool) -> Fallible<bool> {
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
        let sides = (0..self.program.sides).map(|side| self.program.side(side));
        let mut standing = sides.filter(|side| side & !self.core.regs.out != 0);
        match (standing.next(), standing.next()) {
            (None, _) => self.end_game(0, reason, false),
            (Some(last), None) if self.program.sides > 1 => self.end_game(last, reason, false),
            _ => Ok(()),
        }
    }

    /// A side wins together, so one winner brings in their team.
    pub(super) fn end_game(&mut self, winning: u32, reason: Value, capped: bool) -> Fallible<()> {
        let program = self.program;
        let has_won = |seat: usize| program.side(seat % program.sides) & winning != 0;
        let blank = || Ending { winners: Vec::new(), payoffs: Vec::new(), capped, reason: String::new() };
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
        if self.world.log.is_some() {
            self.log_text(LogKind::End, ending.announcement(program.sides));
        }
        self.core.ending = Some(ending);
        self.core.frames.clear();
        self.core.queue.clear();
        self.core.stack.clear();
        Ok(())
    }
}
