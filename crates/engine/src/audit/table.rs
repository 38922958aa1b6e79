//! Checks of what only a game with a person in it works out: prompts, the values on show, menus and the CPU's evaluation.

use super::Auditor;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::{Move, State};
use cardwright_ir::program::{BEHAVIOURS, OWNER, Storage, TYPE};
use cardwright_ir::value::{NONE, Place, Tag};

impl Auditor {
    /// Works out the prompt, every modified value that some view shows, and the game's own evaluation.
    pub fn inspect_table(&mut self, state: &State) -> Result<(), Failure> {
        state.look(|eval| check_question(eval).and_then(|()| check_shown_values(eval)))
    }

    /// Lists the options before each pick of a move, as a person is offered them.
    pub fn inspect_menus(state: &State, seat: usize, complete: &Move) -> Result<(), Failure> {
        state.options(seat, &Move::default())?;
        (1..complete.picks.len()).try_for_each(|made| {
            let so_far = Move { action: complete.action, picks: complete.picks[..made].into() };
            state.options(seat, &so_far).map(drop)
        })
    }
}

fn check_question(eval: &mut Eval<'_>) -> Fallible<()> {
    let (program, regs) = (eval.program, eval.core.regs);
    if regs.waiting == 0 {
        return Ok(());
    }
    program.menus[regs.question.menu].prompt.iter().try_for_each(|prompt| eval.check_template(prompt))?;
    let Some(evaluation) = program.advice.evaluation else { return Ok(()) };
    (0..program.players).try_for_each(|seat| {
        let value = eval.in_frame([Tag::Player.of(seat), NONE, NONE], |eval| eval.eval(evaluation));
        value.map(drop).map_err(|failure| failure.at(program.exprs[evaluation].span))
    })
}

fn check_shown_values(eval: &mut Eval<'_>) -> Fallible<()> {
    let program = eval.program;
    let mut subjects = Vec::new();
    for (id, property) in program.properties.iter_enumerated().filter(|(_, it)| !it.modifiers.is_empty()) {
        let is_shown_on = |card: &usize| match property.storage {
            _ if [OWNER, TYPE, BEHAVIOURS].contains(&id) => true,
            Storage::Field(_) => program.kinds[usize::from(eval.core.cards[*card].face)].shown_fields.contains(&id),
            Storage::Card(_) => property.shown,
            _ => false,
        };
        let in_sight = program.instances.iter().enumerate().filter(|(_, instance)| instance.viewers != 0);
        let cards = in_sight.flat_map(|(number, _)| eval.core.cards_in(Place::whole(number)));
        subjects.extend(cards.filter(is_shown_on).map(|card| Tag::Card.of(card)));
        subjects.extend(program.holders(property.storage).filter(|_| property.shown));
        for subject in subjects.drain(..) {
            eval.refuel();
            eval.scratch(|eval| eval.read(id, subject)).map_err(|mut failure| {
                failure.message += &format!(" (in showing `{}`)", property.id);
                failure.at(property.span)
            })?;
        }
    }
    Ok(())
}
