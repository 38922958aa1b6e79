//! The ends of scopes, of players and of the game.

use super::Machine;
use crate::ending::Ending;
use crate::failure::Fallible;
use crate::log::and_list;
use cardwright_codegen::Entry;
use cardwright_ir::instr::{LogKind, ME, SELF};
use cardwright_ir::program::{Program, dirty};
use cardwright_ir::value::{Tag, Value, bits, index, members};

impl Machine<'_> {
    /// Leaves the innermost scope, and tells it to go on leaving unless it is the one wanted. Outside the wanted
    /// scope it does nothing.
    pub(super) fn end_scope(&mut self, wanted: Value) {
        let routines = &self.eval.program.routines;
        let mut open = self.core.frames.iter().enumerate().rev().flat_map(|(depth, frame)| {
            let position = frame.next.saturating_sub(usize::from(!frame.repeats.get()));
            let scopes = routines[frame.routine].scopes.iter();
            scopes.filter(move |scope| (scope.start..scope.end).contains(&position)).map(move |scope| (depth, scope))
        });
        let is_wanted = |scope: &crate::instr::Scope| scope.kind == wanted || scope.name == wanted;
        let Some((depth, innermost)) = open.next() else { return };
        let goes_on = !is_wanted(innermost);
        if goes_on && !open.any(|(_, scope)| is_wanted(scope)) {
            return;
        }
        drop(open);
        let core = &mut *self.eval.core;
        let frame = core.frames[depth];
        core.frames.truncate(depth + 1);
        core.locals.truncate(frame.base + routines[frame.routine].slots);
        core.locals[frame.base + innermost.pending] = if goes_on { wanted } else { 0 };
        self.base = frame.base;
        self.jump(innermost.end);
    }

    pub(super) fn eliminate(&mut self, seats: u32, reason: Value) -> Fallible<()> {
        let regs = &mut self.eval.core.regs;
        let leaving = seats & !regs.out;
        (regs.out, regs.dirty) = (regs.out | leaving, dirty::ALL);
        let is_lost_together = self.eval.program.sides == 1 && regs.out == self.eval.program.everyone();
        if self.outside.world.log.is_some() && !is_lost_together {
            bits(leaving.into()).for_each(|seat| self.log_text(LogKind::Effect, format!("Seat {seat} is out")));
        }
        let batch = &mut self.core.regs.batch;
        if !batch.is_open.get() {
            return self.go_on_without_losers(reason);
        }
        if batch.elimination == 0 {
            batch.elimination = reason;
        }
        Ok(())
    }

    /// Ends the game if at most one side is left. Otherwise the cards of those who are out fall silent.
    pub(super) fn go_on_without_losers(&mut self, reason: Value) -> Fallible<()> {
        let (sides, out) = (self.sides()?, self.core.regs.out);
        let mut standing = sides.iter().map(|&(_, seats)| seats).filter(|side| side & !out != 0);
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
        let winners = (0..program.sides).map(|side| program.side(side)).filter(|side| side & winning != 0).sum::<u32>();
        let mark = self.core.heap.len();
        let payoffs = self.call_rules(Entry::Payoffs, [winners.into(), 0, 0, 0])?;
        let (state, host) = self.core.parts();
        let mut ending = host.rest.take_spare_ending();
        state.members(payoffs).clone_into(&mut ending.payoffs);
        state.heap.truncate(mark);
        ending.winners.clear();
        ending.winners.extend(bits(winners.into()));
        ending.reason.clone_from(&program.symbols[index(reason)]);
        ending.capped = capped;
        match program.side_of {
            Some(_) => self.name_sides(&mut ending.sides)?,
            None => ending.sides.clear(),
        }
        if self.outside.world.log.is_some() {
            self.log_text(LogKind::End, ending.announcement(program));
        }
        let (state, host) = self.core.parts();
        host.rest.ending = Some(ending);
        host.rest.plans.moves.clear();
        state.frames.clear();
        state.queue.clear();
        state.stack.clear();
        state.clear_moment();
        Ok(())
    }
}

impl Ending {
    fn announcement(&self, program: &Program) -> String {
        let winners = and_list(self.winners.iter().map(|seat| format!("Seat {seat}")).collect());
        // "out_of_hp" is "out of HP" in a game that names its tracker so.
        let tracker = |word: &str| program.properties.iter().find(|it| it.shown && it.id == word);
        let words = self.reason.split('_').map(|word| tracker(word).map_or(word, |it| it.name.as_str()));
        let reason = words.collect::<Vec<_>>().join(" ");
        match self.winners.len() {
            _ if self.capped => "The game reaches its length cap, and is a draw".into(),
            0 if program.sides == 1 => format!("The game is lost ({reason})"),
            0 => format!("The game ends with no winner ({reason})"),
            1 => format!("{winners} wins ({reason})"),
            _ => format!("{winners} win ({reason})"),
        }
    }
}
