//! What the log and knowledge make of an answer, and the answers that chance gives.

use super::Machine;
use crate::failure::Fallible;
use cardwright_codegen::state::StoredCall;
use cardwright_ir::ids::{ActionId, ExprId, MenuId, RoutineId};
use cardwright_ir::instr::Slot;
use cardwright_ir::program::{Evidence, Size};
use cardwright_ir::value::{self, Tag, Value, index, members};

impl Machine<'_> {
    pub(super) fn choose_by_chance(&mut self, menu: MenuId, pool: Value, count: usize) -> Fallible<()> {
        let pick = &self.program.actions[self.program.menus[menu].actions[0]].picks[0];
        let drawn = self.draw_by_chance(pool, count)?;
        let chosen = if let Size::Many { .. } = pick.size { drawn } else { self.core.members(drawn)[0] };
        self.store(pick.slot, chosen);
        if pick.is_secret == Some(false) && self.outside.world.log.is_some() {
            self.log_roll(drawn, &pick.ty.clone().list());
        }
        self.check_log_size()
    }

    /// The ability whose routine and picks an action keeps as a list in this slot.
    pub(super) fn picked_ability(&self, picks: Slot) -> Option<StoredCall> {
        let stored = members(self.local(picks));
        let routine = RoutineId::from_value(self.core.heap[stored.clone().next()?]);
        Some(StoredCall { routine, slots: value::list(stored.start + 1, stored.len() - 1), stamp: 0 })
    }

    /// Whether the question comes from an effect, and not from a phase.
    #[inline]
    pub(super) fn is_mid_effect(&self) -> bool {
        self.core.frames.last().is_some_and(|frame| !self.program.routines[frame.routine].is_flow)
    }

    /// Comes when the move in `picked` has been found legal.
    pub(super) fn note_answer(&mut self, seat: usize, action: ActionId) {
        self.outside.move_lines = 0..0;
        let (is_mid_effect, core) = (self.is_mid_effect(), &self.eval.core);
        let Some(knowledge) = &mut self.outside.knowledge else { return };
        let mut cards =
            core.scratch.picked.iter().filter(|&&pick| Tag::Card.is(pick)).map(|&card| index(card)).peekable();
        if !is_mid_effect || cards.peek().is_some() {
            knowledge.chosen_afresh(cards, 1 << seat);
        }
        let question = core.regs.question;
        if !question.sealed.get() && !core.rest().plans.is_open() {
            knowledge.open_move(self.eval.program, question.menu, seat, action);
        }
    }

    /// Comes when a move's picks are bound in the frame at `base`, before that is called.
    pub(super) fn watch_move(&mut self, action: ActionId, seat: usize, base: usize, is_alone: bool) -> Fallible<()> {
        let (action, cursor) = (&self.program.actions[action], self.cursor());
        self.base = base;
        self.log_move(seat, action, &cursor)?;
        if is_alone
            && self.outside.knowledge.is_some()
            && let Some(pick) = action.picks.first()
            && let Some(evidence) = &pick.evidence
        {
            let mark = self.core.heap.len();
            self.infer_voids(evidence, self.local(pick.slot));
            self.core.heap.truncate(mark);
        }
        Ok(())
    }

    /// A card played openly that fails a `prefer` filter shows that its zone held none that passes.
    fn infer_voids(&mut self, evidence: &Evidence, card: Value) {
        let Ok(to) = self.eval.eval(evidence.destination).and_then(|to| self.place(to)) else { return };
        if !Tag::Card.is(card) || !self.core.sees(self.program, self.program.players, to.instance.into()) {
            return;
        }
        let mut applied: Vec<ExprId> = Vec::new();
        let mut absent = Vec::new();
        for &preference in &evidence.preferences {
            if self.scratch(|eval| eval.with_temp(0, card, |eval| eval.test(preference))).unwrap_or(false) {
                applied.push(preference);
                continue;
            }
            // A card for which a test cannot be worked out is not known to be absent.
            let (flags, tests) = (self.flag_for_each_card(), [&preference].into_iter().chain(&evidence.filter));
            tests.chain(&applied).for_each(|&test| _ = self.test_cards(test, flags));
            let core = &*self.core;
            let flagged = core.cards.iter().zip(core.members(flags)).filter(|(_, flag)| **flag != 0);
            absent.extend(flagged.map(|(card, _)| card.kind));
        }
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.learn_voids(self.eval.core.cards[index(card)].place.instance, &absent);
        }
    }
}
