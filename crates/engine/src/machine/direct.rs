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

/// For each byte, the positions of its set bits.
static SET_BITS: [[u8; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut rest, mut rank) = (byte, 0);
        while rest != 0 {
            table[byte][rank] = rest.trailing_zeros() as u8;
            (rest, rank) = (rest & (rest - 1), rank + 1);
        }
        byte += 1;
    }
    table
};

/// The position of a random set bit. It works on all bytes at once, since no processor could guess the end of a loop.
#[inline(always)]
fn draw_bit(word: u64, rng: &mut Rng) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let pairs = word - (word >> 1 & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + (pairs >> 2 & (0x33 * ONES));
    // Each byte counts the bits up to its own end.
    let totals = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
    let rank = rng.below((totals >> 56) as usize) as u64;
    let bytes_before = ((((rank * ONES) | (0x80 * ONES)) - totals) >> 7 & ONES).wrapping_mul(ONES) >> 56;
    let (start, bits_before) = (8 * bytes_before % 64, totals << 8 >> (8 * bytes_before % 64) & 0xff);
    start as usize + usize::from(SET_BITS[(word >> start & 0xff) as usize][(rank - bits_before) as usize % 8])
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn direct(&self, menu: MenuId) -> Option<&'a Direct> {
        let (direct, regs) = (self.program.shortcuts.direct_menus.get(menu)?.as_ref()?, &self.core.regs);
        (regs.width == 1 && !regs.has_copies && regs.out == 0 && self.moves_are_bare())
            .then_some(direct)
            .filter(|_| self.core.moment.thwarted.is_empty())
    }

    #[inline(always)]
    fn play_directly(&mut self, direct: &Direct, card: usize) -> Fallible<()> {
        let to = Place::from_value(self.get(direct.to)?);
        // Saying again what `direct` has checked lets the compiler leave out the code for wider sets.
        if let (Some(from), Some(to), 1, ..64) = (
            self.plain_zone(self.core.cards[card].place.instance),
            self.plain_zone(to.instance),
            self.core.regs.width,
            card,
        ) {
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
        self.core.regs.question = Question { menu, source: NONE, event: NONE, ..Question::default() };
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
        let own_zone = match round_the_table {
            Some((Operand::Expr(condition), ..)) => {
                self.program.shortcuts.own_zone_tests.get(condition).copied().flatten()
            }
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
            let seat = self.advance(places)?;
            let goes_on = match own_zone {
                Some(first) => self.core.piles[first + seat].len > 0,
                None => self.get(condition)? != 0,
            };
            if !goes_on {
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
            self.core.regs.question = Question { menu, source: NONE, event: NONE, sealed: true, acts_for: None };
            for (seat, candidates) in answers {
                self.store(ME, Tag::Player.of(seat));
                self.play_directly(direct, draw_bit(candidates, pilot.rng))?;
            }
        }
        self.store(ME, me);
        Ok(are_apart)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bit_that_is_drawn_is_the_one_that_a_list_would_give() {
        let mut words = Rng::new(0, 0);
        let sparse = (0..500).map(|_| words.next_word() & words.next_word() | 1 << words.below(64));
        for (seed, word) in (0..).zip(sparse.chain([1, 1 << 63, u64::MAX])) {
            let listed: Vec<_> = bits(word).collect();
            assert_eq!(draw_bit(word, &mut Rng::new(seed, 0)), listed[Rng::new(seed, 0).below(listed.len())]);
        }
    }
}
