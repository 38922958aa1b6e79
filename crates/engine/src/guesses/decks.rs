//! Guessing the deck that another seat has chosen, from the cards of it that have been seen.

use super::Guesses;
use crate::chance::Rng;
use crate::eval::Eval;
use cardwright_ir::program::{Deck, Program};
use cardwright_ir::value::{Tag, Value, index};

/// A deck's main list, and then one for each part that the rules read.
fn lists_of(program: &Program, deck: &Deck) -> Vec<Vec<Value>> {
    let part = |name: &String| deck.parts.iter().find(|(known, _)| known == name).map(|&(_, list)| list);
    let lists = [Some(deck.list)].into_iter().chain(program.deck_parts.iter().map(part));
    lists.map(|list| list.map_or_else(Vec::new, |list| program.lists[list].clone())).collect()
}

/// Takes one copy of each of these out of a list, and gives how many it lacked.
fn take_out(list: &mut Vec<Value>, kinds: &[Value]) -> usize {
    kinds.iter().filter(|kind| list.iter().position(|other| other == *kind).map(|at| list.remove(at)).is_none()).count()
}

impl Guesses {
    /// Takes a seat to have one of the game's own decks that best fit what the viewer has seen of it, and its size. The
    /// cards that the viewer has never seen become the rest of that deck.
    pub(super) fn guess_deck(&self, eval: &mut Eval<'_>, viewer: usize, owner: usize, rng: &mut Rng) {
        let (program, core) = (eval.program, &eval.core);
        let Some(real) = core.rest().decks.clone() else { return };
        let positions: Vec<usize> = (owner..real.len()).step_by(program.players).collect();
        let cards_of = |list: usize, are_seen: bool| {
            let fits = move |card: &usize| {
                let history = self.cards[*card];
                history.deck_list == Some(list as u16) && (history.seen_by >> viewer & 1 != 0) == are_seen
            };
            (0..self.cards.len()).filter(fits)
        };
        if positions.iter().all(|&list| cards_of(list, false).next().is_none()) {
            return;
        }
        let kinds_seen = |list| cards_of(list, true).map(|card| Tag::Symbol.of(core.cards[card].kind.into())).collect();
        let seen: Vec<Vec<Value>> = positions.iter().map(|&list| kinds_seen(list)).collect();
        let candidates = program.decks.iter().filter(|deck| deck.selectable).map(|deck| {
            let mut rest = lists_of(program, deck);
            let misfit = rest[0].len() != real[owner].len();
            let lacking: usize = rest.iter_mut().zip(&seen).map(|(list, seen)| take_out(list, seen)).sum();
            ((lacking, misfit), deck, rest)
        });
        let mut candidates: Vec<_> = candidates.collect();
        let best = candidates.iter().map(|candidate| candidate.0).min();
        candidates.retain(|candidate| Some(candidate.0) == best);
        if candidates.is_empty() {
            return;
        }
        let (_, deck, rests) = candidates.swap_remove(rng.below(candidates.len()));
        let mut guessed = real.to_vec();
        for (((list, mut rest), whole), seen) in positions.into_iter().zip(rests).zip(lists_of(program, deck)).zip(seen)
        {
            rng.shuffle(&mut rest);
            // A deck that is too small is made up with more of its own cards.
            let spare = [whole, seen.clone(), program.lists[deck.list].clone()].into_iter().find(|it| !it.is_empty());
            guessed[list] = seen;
            for card in cards_of(list, false) {
                let Some(kind) = rest.pop().or_else(|| spare.as_ref().map(|spare| spare[rng.below(spare.len())]))
                else {
                    break;
                };
                eval.change_kind(card, index(kind) as u16);
                guessed[list].push(kind);
            }
            rest.truncate(real[list].len().saturating_sub(guessed[list].len()));
            guessed[list].append(&mut rest);
        }
        eval.core.rest_mut().decks = Some(guessed.into());
    }
}
