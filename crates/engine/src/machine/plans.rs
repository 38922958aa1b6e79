//! Secret turns. The players plan one after another, each on the game as the phase found it: their moves are tried out as
//! far as nothing hidden has a part in them, and then the state is rolled back. Afterwards the moves are made in earnest.

use super::Machine;
use crate::LogKind;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::moves::Move;
use crate::picks::Cursor;
use cardwright_codegen::Entry;
use cardwright_codegen::state::{Flag, Question};
use cardwright_ir::expr::{Expr, Op, Reads, Type};
use cardwright_ir::ids::{ActionId, MenuId};
use cardwright_ir::instr::{Instr, ME, Operand, Sight, Slot};
use cardwright_ir::value::{NONE, Tag, Value, index};
use std::sync::Arc;

impl Eval<'_> {
    /// Makes this the state that plans begin from.
    fn open_plans(&mut self) {
        let mut plans = std::mem::take(&mut self.core.rest_mut().plans);
        plans.base = Some(Arc::new(self.core.snapshot()));
        self.core.rest_mut().plans = plans;
    }

    /// Takes back what the planner has tried out. They are still the one who is asked.
    pub fn roll_back(&mut self) {
        let Some(base) = self.core.rest().plans.base.clone() else { return };
        let (plans, kept) = (std::mem::take(&mut self.core.rest_mut().plans), self.core.regs);
        self.load(&base);
        self.core.rest_mut().plans = plans;
        let regs = &mut self.core.regs;
        (regs.decisions, regs.waiting, regs.question) = (kept.decisions, kept.waiting, kept.question);
    }

    /// Forgets the plans that a seat cannot know; while there is time, the others will plan again. If the seat is itself
    /// planning, its moves are taken back too, and given for `retry_plan`.
    pub fn take_back_plans(&mut self, seat: usize) -> Vec<Move> {
        self.roll_back();
        let plans = &mut self.core.rest_mut().plans;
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
        if !self.core.rest().plans.is_open() {
            let players = self.get(players)?;
            let all = self.seats_of(players)? & !self.core.regs.out;
            if all == 0 {
                return Ok(());
            }
            let plans = &mut self.core.rest_mut().plans;
            (plans.planner, plans.left, plans.all) = (all.trailing_zeros() as usize, all, all);
            plans.moves.clear();
            self.open_plans();
            self.outside.knowledge.iter_mut().for_each(|knowledge| knowledge.begin_plans());
        }
        self.ask(menu, self.core.rest().plans.planner);
        Ok(())
    }

    /// False, and nobody is asked, if the seat is out.
    fn ask(&mut self, menu: MenuId, seat: usize) -> bool {
        let regs = &mut self.core.regs;
        regs.question = Question { menu, source: NONE, event: NONE, sealed: Flag::NO, acts_for: 0 };
        regs.waiting = 1 << seat & !regs.out;
        regs.waiting != 0
    }

    /// Makes this state the one that plans begin from, and tries the planner's moves out on it again.
    pub fn retry_plan(&mut self, moves: &[Move]) {
        let regs = self.core.regs;
        self.open_plans();
        self.outside.knowledge.iter_mut().for_each(|knowledge| knowledge.begin_plans());
        let planner = self.core.rest().plans.planner;
        // A move that was legal only for what is hidden is left out.
        moves.iter().for_each(|planned| _ = self.answer(planner, planned));
        self.core.regs.decisions = regs.decisions;
    }

    /// Takes a planner's legal move, whose frame is bound.
    pub(super) fn plan(&mut self) -> Fallible<()> {
        let args @ [seat, action, ..] = self.core.scratch.arguments;
        let (seat, action) = (seat as usize, Some(ActionId::from_value(action)));
        if action != self.offered_actions().last().copied() {
            let planned = Move { action, picks: self.core.scratch.picked[..].into() };
            self.core.rest_mut().plans.moves.push((seat, planned));
            self.repeat_step();
            return self.call_rules(Entry::Commit, args).map(drop);
        }
        self.roll_back();
        let plans = &mut self.eval.core.rest_mut().plans;
        plans.left &= !(1 << seat);
        plans.planner = plans.left.trailing_zeros() as usize;
        let (base, is_last) = (plans.base.take(), plans.left == 0);
        self.outside.knowledge.iter_mut().for_each(|knowledge| knowledge.roll_back(is_last));
        self.log_text(LogKind::Move, format!("Seat {seat} is ready"));
        if !is_last {
            self.core.rest_mut().plans.base = base;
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
                    !eval.core.sees(eval.program, eval.core.rest().plans.planner, instance)
                };
                eval.get(cards).map_or(true, |cards| eval.core.cards_of(&cards).any(|card| is_unseen(eval, card)))
            })
        };
        let reads_secret =
            |operand: &Operand| matches!(*operand, Operand::Expr(id) if self.may_tell(&self.program.exprs[id]));
        if !matches!(instr, Instr::AskPlans { .. } | Instr::Log(..))
            && instr.operands(self.program).iter().any(reads_secret)
        {
            return true;
        }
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

    /// Whether an expression may read a card or a tracker that the planner does not see.
    fn may_tell(&self, expr: &Expr) -> bool {
        let (program, planner) = (self.program, self.core.rest().plans.planner);
        let is_own = |holder: &Expr| holder.op == Op::Local(ME) && self.local(ME) == Tag::Player.of(planner);
        let is_seen = |place: &Expr| {
            let mut zone = place;
            while zone.op == Op::At {
                zone = &zone.args[0];
            }
            let Type::Zone(Some(id)) = zone.ty else { return false };
            let sees = |instance: usize| self.core.sees(program, planner, instance);
            let is_one_of_own = expr.op != Op::Every && zone.op == Op::ZoneOf(id) && is_own(&zone.args[0]);
            program.zones[id].instances.clone().all(sees) || is_one_of_own && sees(program.instance_of(id, planner))
        };
        match (expr.op, &expr.args[..]) {
            (Op::Len | Op::IsEmpty, [cards]) if matches!(cards.op, Op::Cards | Op::Every) => {
                self.may_tell(&cards.args[0])
            }
            (op, [zone, ..]) if op.reads() == Reads::Cards && !is_seen(zone) => true,
            (Op::Read(id), [subject])
                if let tracker = &program.properties[id]
                    && (tracker.is_secret || tracker.visibility != Sight::Public) =>
            {
                !(is_own(subject) && self.reader().may_read(planner, id, self.local(ME)))
            }
            (_, args) => args.iter().any(|arg| self.may_tell(arg)),
        }
    }
    /// Leaves the rest of a planned move untried.
    pub(super) fn stop_trying(&mut self) {
        let (state, host) = self.core.parts();
        if let Some((frames, locals)) = host.rest.plans.base.as_ref().map(|base| base.image.call_stack_extent()) {
            state.frames.truncate(frames);
            state.locals.truncate(locals);
        }
    }

    pub(super) fn follow_plan(&mut self, menu: MenuId, found: Slot) -> Fallible<()> {
        let seat = self.me()?;
        let next = self.core.rest().plans.moves.iter().position(|(planner, _)| *planner == seat);
        self.store(found, next.is_some().into());
        let Some((_, planned)) = next.map(|position| self.core.rest_mut().plans.moves.remove(position)) else {
            return Ok(());
        };
        let (action, mark) = (planned.action.unwrap_or_default(), self.mark());
        let is_in = self.ask(menu, seat);
        (self.core.regs.waiting, self.outside.move_lines) = (0, 0..0);
        // A token that was made in trying the plan out may not have been made this time.
        let exists = |&pick: &Value| self.core.cards_of(&pick).all(|card| index(card) < self.core.cards.len());
        let cursor = if is_in && planned.picks.iter().all(exists) { self.follow(seat, &planned, mark)? } else { None };
        if cursor.as_ref().is_some_and(Cursor::is_complete) {
            return self
                .call_rules(Entry::Commit, [seat, action.index(), mark.locals, mark.heap].map(|it| it as Value))
                .map(drop);
        }
        self.release(mark);
        if self.outside.world.log.is_some() {
            let action = self.program.actions[action].name.replace('_', " ");
            self.log_text(LogKind::Effect, format!("Seat {seat}'s planned move ({action}) is no longer possible"));
        }
        Ok(())
    }
}
