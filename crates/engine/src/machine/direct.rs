//! The commonest decision is one card for one action that only moves it. In a rollout it is made on the spot, with no
//! frame, list or cursor. It must draw the same card and leave the same state as the long way.

use super::Machine;
use crate::chance::Rng;
use crate::core::Question;
use crate::failure::Fallible;
use crate::instr::{Instr, ME, MenuId, Operand};
use crate::shortcuts::Direct;
use crate::value::{NONE, Place, Tag, bits};
use smallvec::SmallVec;

/// Makes every seat's moves at random.
pub(crate) struct Pilot<'r> {
    pub rng: &'r mut Rng,
    pub most_decisions: u64,
}

/// The position of a random set bit.
#[inline(always)]
fn draw_bit(mut word: u64, rng: &mut Rng) -> usize {
    if word & word.wrapping_sub(1) != 0 {
        for _ in 0..rng.below(word.count_ones() as usize) {
            word &= word - 1;
        }
    }
    word.trailing_zeros() as usize
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn direct(&self, menu: MenuId) -> Option<&'a Direct> {
        let (direct, regs) = (self.program.shortcuts.direct_menus.get(menu)?.as_ref()?, &self.core.regs);
        (regs.width == 1 && !regs.has_copies && regs.out == 0 && self.moves_are_bare()).then_some(direct)
    }

    #[inline(always)]
    fn play_directly(&mut self, direct: &Direct, card: usize) -> Fallible<()> {
        let to = Place::from_value(self.get(direct.to)?);
        if let (Some(from), Some(to)) =
            (self.plain_zone(self.core.cards[card].place.instance), self.plain_zone(to.instance))
        {
            self.eval.core.shift(self.eval.program, card, from, to, direct.end);
        }
        self.core.regs.decisions += 1;
        Ok(())
    }

    /// False if the question must be asked the long way.
    #[inline(always)]
    fn answer_directly(&mut self, direct: &Direct, pilot: &mut Pilot<'_>) -> Fallible<bool> {
        if self.core.regs.decisions >= pilot.most_decisions {
            return Ok(false);
        }
        let candidates = self.eval.eval(direct.candidates)? as u64;
        if candidates != 0 {
            self.play_directly(direct, draw_bit(candidates, pilot.rng))?;
        }
        Ok(candidates != 0)
    }

    /// Answers the `Ask` before `next`. If that is all there is to a turn, it goes on round the table until something
    /// else is due. False if the `Ask` is still to be answered, the long way.
    #[inline(always)]
    pub(super) fn take_turns_directly(
        &mut self,
        menu: MenuId,
        code: &[Instr],
        next: &mut usize,
        pilot: &mut Pilot<'_>,
    ) -> Fallible<bool> {
        let Some(direct) = self.direct(menu) else { return Ok(false) };
        let resumed = self.turns(menu, direct, code, *next, pilot)?;
        *next = resumed.unwrap_or(*next);
        Ok(resumed.is_some())
    }

    /// Gives the position at which to go on.
    #[inline(never)]
    fn turns(
        &mut self,
        menu: MenuId,
        direct: &Direct,
        code: &[Instr],
        next: usize,
        pilot: &mut Pilot<'_>,
    ) -> Fallible<Option<usize>> {
        self.core.regs.question = Question { menu, source: NONE, event: NONE, sealed: false };
        let round_the_table = match code.get(next.wrapping_sub(3)..next + 3) {
            Some(
                &[
                    Instr::JumpUnless { condition, to: exit },
                    Instr::BeginTurn { .. },
                    _,
                    Instr::Settle,
                    Instr::Advance(places),
                    Instr::Jump(start),
                ],
            ) if start == next - 3 => Some((condition, exit, places)),
            _ => None,
        };
        loop {
            self.refuel();
            if !self.answer_directly(direct, pilot)? {
                return Ok(None);
            }
            let Some((condition, exit, places)) = round_the_table else { return Ok(Some(next)) };
            if !self.is_quiet() && !self.settles_quietly() {
                return Ok(Some(next));
            }
            self.advance(places)?;
            if self.get(condition)? == 0 {
                return Ok(Some(exit));
            }
            self.begin_turn(false);
        }
    }

    #[inline(never)]
    pub(super) fn answer_all_directly(
        &mut self,
        menu: MenuId,
        players: Operand,
        pilot: &mut Pilot<'_>,
    ) -> Fallible<bool> {
        let most = self.core.regs.decisions + self.program.players as u64;
        let Some(direct) = self.direct(menu).filter(|_| most <= pilot.most_decisions) else { return Ok(false) };
        self.refuel();
        let (me, mark, players) = (self.local(ME), self.core.heap.len(), self.get(players)?);
        let (mut answers, mut all) = (SmallVec::<[(usize, u64); 16]>::new(), 0);
        let mut are_apart = true;
        for seat in bits(self.seats_of(players)?.into()) {
            self.store(ME, Tag::Player.of(seat));
            let candidates = self.eval.eval(direct.candidates)? as u64;
            // Two seats that pick one card would move it twice.
            are_apart &= candidates != 0 && candidates & all == 0;
            all |= candidates;
            answers.push((seat, candidates));
        }
        self.core.heap.truncate(mark);
        if are_apart {
            self.core.regs.question = Question { menu, source: NONE, event: NONE, sealed: true };
            for (seat, candidates) in answers {
                self.store(ME, Tag::Player.of(seat));
                self.play_directly(direct, draw_bit(candidates, pilot.rng))?;
            }
        }
        self.store(ME, me);
        Ok(are_apart)
    }
}
