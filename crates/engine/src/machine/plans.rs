//! Secret turns. The players plan one after another, each on the game as the phase found it: their moves are tried out as
//! far as nothing hidden has a part in them, and then the state is rolled back. Afterwards the moves are made in earnest.

use super::Machine;
use crate::LogKind;
use crate::core::Core;
use crate::failure::Fallible;
use crate::instr::{Instr, MenuId, Operand, Slot};
use crate::picks::{Cursor, Mark, Move};
use crate::value::{NONE, Value, index};
use std::sync::Arc;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Plans {
    /// While players plan: the state with no plan tried out.
    pub base: Option<Arc<Core>>,
    pub planner: usize,
    /// The seats that have yet to finish, and all that take part, as bits.
    pub left: u32,
    pub all: u32,
    /// The moves that have yet to be made, in order.
    pub moves: Vec<(usize, Move)>,
}

impl Plans {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.base.is_some()
    }
}

impl Core {
    /// Takes back what the planner has tried out. They are still the one who is asked.
    pub fn roll_back(&mut self) {
        let Some(base) = self.plans.base.clone() else { return };
        let (plans, regs) = (std::mem::take(&mut self.plans), self.regs);
        self.clone_from(&base);
        self.plans = plans;
        (self.regs.decisions, self.regs.waiting, self.regs.question) = (regs.decisions, regs.waiting, regs.question);
    }

    /// Forgets the plans that a seat cannot know; while there is time, the others will plan again. If the seat is itself
    /// planning, its moves are taken back too, and given for `retry_plan`.
    pub fn take_back_plans(&mut self, seat: usize) -> Vec<Move> {
        self.roll_back();
        let plans = &mut self.plans;
        plans.moves.retain(|(planner, _)| *planner == seat);
        if !plans.is_open() {
            return Vec::new();
        }
        plans.left |= plans.all & !(1 << seat);
        plans.moves.extract_if(.., |_| plans.planner == seat).map(|(_, planned)| planned).collect()
    }
}

impl<'a> Machine<'a> {
    pub(super) fn ask_for_plans(&mut self, menu: MenuId, players: Operand) -> Fallible<()> {
        if !self.core.plans.is_open() {
            let players = self.get(players)?;
            let all = self.seats_of(players)? & !self.core.regs.out;
            self.core.plans = Plans::default();
            if all == 0 {
                return Ok(());
            }
            let base = Some(Arc::new(self.core.clone()));
            self.core.plans = Plans { base, planner: all.trailing_zeros() as usize, left: all, all, moves: Vec::new() };
            self.knowledge.iter_mut().for_each(|knowledge| knowledge.begin_plans());
        }
        self.ask(menu, self.core.plans.planner, [NONE, NONE], false).map(drop)
    }

    /// Makes this state the one that plans begin from, and tries the planner's moves out on it again.
    pub fn retry_plan(&mut self, moves: &[Move]) {
        let (plans, regs) = (std::mem::take(&mut self.core.plans), self.core.regs);
        self.core.plans = Plans { base: Some(Arc::new(self.core.clone())), ..plans };
        self.knowledge.iter_mut().for_each(|knowledge| knowledge.begin_plans());
        let planner = self.core.plans.planner;
        // A move that was legal only for what is hidden is left out.
        moves.iter().for_each(|planned| _ = self.answer(planner, planned));
        self.core.regs.decisions = regs.decisions;
    }
    /// Takes a planner's legal move, whose frame is bound.
    pub(super) fn plan(&mut self, seat: usize, answer: &Move, cursor: Cursor<'a>, mark: Mark) -> Fallible<()> {
        if answer.action != self.offered_actions().last().copied() {
            self.core.plans.moves.push((seat, answer.clone()));
            self.repeat_step();
            return self.commit(seat, answer.action.unwrap_or_default(), cursor, mark, false);
        }
        self.core.roll_back();
        (self.eval.closures, self.eval.base) = (self.program.closures(self.core.regs.width), mark.base);
        let plans = &mut self.eval.core.plans;
        plans.left &= !(1 << seat);
        plans.planner = plans.left.trailing_zeros() as usize;
        let (base, is_last) = (plans.base.take(), plans.left == 0);
        self.knowledge.iter_mut().for_each(|knowledge| knowledge.roll_back(is_last));
        self.log_text(LogKind::Move, format!("Seat {seat} is ready"));
        if !is_last {
            self.core.plans.base = base;
            self.repeat_step();
        }
        Ok(())
    }

    /// Whether trying out a planned move must stop before this, since it could tell the planner something or ask a question.
    pub(super) fn is_uncertain(&mut self, instr: &Instr) -> bool {
        let is_hidden = |this: &mut Self, cards: Operand| {
            this.scratch(|eval| {
                let is_unseen = |eval: &crate::eval::Eval<'_>, card: Value| {
                    let instance = eval.core.cards[index(card)].place.instance.into();
                    !eval.core.sees(eval.program, eval.core.plans.planner, instance)
                };
                eval.get(cards).map_or(true, |cards| eval.core.cards_of(&cards).any(|card| is_unseen(eval, card)))
            })
        };
        match *instr {
            Instr::Store { .. } | Instr::StoreInEvent { .. } | Instr::Set { .. } | Instr::Add { .. } => false,
            Instr::Jump(_) | Instr::JumpUnless { .. } | Instr::Next { .. } | Instr::Call { .. } | Instr::Return(_) => {
                false
            }
            Instr::Replace { .. } | Instr::Emit { .. } | Instr::Attach { .. } | Instr::Create { .. } => false,
            Instr::Log(..) | Instr::Reach(_) | Instr::AskPlans { .. } => false,
            Instr::Move(ref movement) => is_hidden(self, movement.cards),
            Instr::Flip(cards) | Instr::Remove(cards) => is_hidden(self, cards),
            Instr::Swap(a, b) => is_hidden(self, a) || is_hidden(self, b),
            _ => true,
        }
    }

    /// Leaves the rest of a planned move untried.
    pub(super) fn stop_trying(&mut self) {
        let core = &mut *self.eval.core;
        if let Some(base) = &core.plans.base {
            core.frames.truncate(base.frames.len());
            core.locals.truncate(base.locals.len());
        }
    }

    pub(super) fn follow_plan(&mut self, menu: MenuId, found: Slot) -> Fallible<()> {
        let seat = self.me()?;
        let next = self.core.plans.moves.iter().position(|(planner, _)| *planner == seat);
        self.store(found, next.is_some().into());
        let Some((_, planned)) = next.map(|position| self.core.plans.moves.remove(position)) else { return Ok(()) };
        let (action, mark) = (planned.action.unwrap_or_default(), self.mark());
        let is_in = self.ask(menu, seat, [NONE, NONE], false)?;
        (self.core.regs.waiting, self.move_lines) = (0, 0..0);
        // A token that was made in trying the plan out may not have been made this time.
        let exists = |&pick: &Value| self.core.cards_of(&pick).all(|card| index(card) < self.core.cards.len());
        let cursor = if is_in && planned.picks.iter().all(exists) { self.follow(seat, &planned, mark)? } else { None };
        if let Some(cursor) = cursor.filter(Cursor::is_complete) {
            return self.commit(seat, action, cursor, mark, false);
        }
        self.release(mark);
        if self.world.log.is_some() {
            let action = self.program.actions[action].name.replace('_', " ");
            self.log_text(LogKind::Effect, format!("Seat {seat}'s planned move ({action}) is no longer possible"));
        }
        Ok(())
    }
}
