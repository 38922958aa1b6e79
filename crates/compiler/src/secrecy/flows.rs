//! Follows one value through the rest of its routine, to see what comes of it.

use super::holds_cards;
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{PropertyId, RoutineId};
use cardwright_ir::instr::{Instr, Operand, Sight, Slot};

use std::ops::ControlFlow;

/// Whether any part of an operand passes a test. A slot on its own is tested as an expression of no type.
pub(super) fn has_part(program: &Program, operand: Operand, test: &impl Fn(&Expr) -> bool) -> bool {
    match operand {
        Operand::Const(_) => false,
        Operand::Local(slot) => test(&Expr::leaf(Op::Local(slot), Type::Nothing, Default::default())),
        Operand::Expr(expr) => program.exprs[expr].any(test),
    }
}

pub(super) fn is_hidden_zone(program: &Program, zone: &Type) -> bool {
    !matches!(*zone, Type::Zone(Some(zone)) if program.is_always_public(zone))
}

/// Whether a destination may be a zone that someone cannot see.
pub(super) fn may_hide(program: &Program, zone: Operand) -> bool {
    match zone {
        Operand::Const(zone) => {
            let instance = program.instances.get(usize::from(cardwright_ir::value::Place::from_value(zone).instance));
            instance.is_none_or(|instance| !program.is_always_public(instance.zone))
        }
        Operand::Local(_) => true,
        Operand::Expr(zone) => is_hidden_zone(program, &program.exprs[zone].ty),
    }
}

/// Whether play may stop at it for a decision.
pub(super) fn may_pause(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::Choose { by: Some(_), .. }
            | Instr::Poll { .. }
            | Instr::AskReaction { .. }
            | Instr::RunAbility { .. }
            | Instr::Script(_)
    )
}

/// Where the code ends that a branch or a loop governs, with its `else`.
pub(super) fn end_of_branch(code: &[Instr], position: usize) -> Option<usize> {
    match code[position] {
        Instr::JumpUnless { to, .. } if to > position => {
            Some(if let Instr::Jump(end) = code[to - 1] { end.max(to) } else { to })
        }
        Instr::Next { done, .. } => Some(done),
        _ => None,
    }
}

/// One instruction that a value may have a part in.
pub(super) struct Use<'p> {
    pub instr: &'p Instr,
    /// For each of its `operands`, whether the value has a part in it.
    pub reads: Vec<bool>,
    /// Whether the value has a part in whether it runs.
    pub governs: bool,
    /// The slots that still hold the value, or one that came of it.
    pub slots: &'p [Slot],
    pub has_paused: bool,
}

impl Use<'_> {
    pub fn is_read(&self) -> bool {
        self.reads.contains(&true)
    }

    /// Whether a copy of the frame's first slots holds the value.
    pub fn is_among(&self, captured: usize) -> bool {
        self.slots.iter().any(|&slot| slot < captured)
    }
}

/// Visits the instructions from a position on, for as long as anything is left of the value in a slot.
pub(super) fn follow<T>(
    program: &Program,
    (routine, start): (RoutineId, usize),
    slot: Slot,
    mut visit: impl FnMut(&Use<'_>) -> ControlFlow<T>,
) -> Option<T> {
    let code = &program.routines[routine].code;
    let (mut slots, mut governed_until, mut branch_until, mut has_paused) = (vec![slot], 0, 0, false);
    for (position, instr) in code.iter().enumerate().skip(start) {
        let governs = position < governed_until;
        let holds_it = |part: &Expr| matches!(part.op, Op::Local(slot) if slots.contains(&slot));
        let reads = instr.operands(program).into_iter().map(|operand| has_part(program, operand, &holds_it)).collect();
        let used = Use { instr, reads, governs, slots: &slots, has_paused };
        if let ControlFlow::Break(found) = visit(&used) {
            return Some(found);
        }
        let is_read = used.is_read();
        for written in instr.written_slots(program) {
            // A name that is set in one branch only, or blanked where its effect was skipped, may still hold the value.
            let is_blanked = matches!(code[position.saturating_sub(1)], Instr::Jump(_));
            if is_read || governs {
                slots.push(written);
            } else if position >= branch_until && !is_blanked {
                slots.retain(|&slot| slot != written);
            }
        }
        let end = end_of_branch(code, position).unwrap_or(0);
        branch_until = branch_until.max(end);
        governed_until = governed_until.max(if is_read { end } else { 0 });
        has_paused |= may_pause(instr);
        if slots.is_empty() && position + 1 >= governed_until {
            break;
        }
    }
    None
}

/// Whether a routine, or an effect that it leaves for later, reads what a slot holds as it begins.
pub(super) fn is_ever_read(program: &Program, routine: RoutineId, slot: Slot) -> bool {
    let visit = |used: &Use<'_>| {
        if used.is_read() || is_left_waiting(program, used) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    follow(program, (routine, 0), slot, visit).is_some()
}

/// Whether the value goes on the stack, or into an attached rule.
pub(super) fn is_left_waiting(program: &Program, used: &Use<'_>) -> bool {
    match *used.instr {
        Instr::Attach { captured, .. } => used.is_among(captured),
        Instr::Push { routine, captured, .. } => {
            used.slots.iter().any(|&slot| slot < captured && is_ever_read(program, routine, slot))
        }
        _ => false,
    }
}

/// Says of each pick that does not say so itself whether the log must keep it secret. A player's is if it goes into a
/// tracker with a `visibility`. A number that chance draws is, unless it is plainly used in the open.
pub fn hide_picks(program: &mut Program, concealed: &[PropertyId]) {
    let mut picks = Vec::new();
    for (id, action) in program.actions.iter_enumerated() {
        picks.extend(
            action
                .routine
                .into_iter()
                .flat_map(|it| (0..action.picks.len()).map(move |pick| (id, pick, (it, 0), false))),
        );
    }
    for (id, routine) in program.routines.iter_enumerated() {
        for (position, instr) in routine.code.iter().enumerate() {
            if let Instr::Choose { menu, by, .. } = *instr {
                picks.push((program.menus[menu].actions[0], 0, (id, position + 1), by.is_none()));
            }
        }
    }
    let has_visibility = program.properties.iter().any(|tracker| tracker.visibility != Sight::Public);
    for (action, number, start, is_chance) in picks {
        let pick = &program.actions[action].picks[number];
        let is_secret = match pick.is_secret {
            None if is_chance && pick.ty == Type::Integer => Some(is_secret_roll(program, start, pick.slot, concealed)),
            None if !is_chance && has_visibility => is_sealed(program, start, pick.slot, holds_cards(&pick.ty)),
            stated => stated,
        };
        program.actions[action].picks[number].is_secret = is_secret;
    }
}

fn is_sealed(program: &Program, start: (RoutineId, usize), slot: Slot, is_card: bool) -> Option<bool> {
    follow(program, start, slot, |used| {
        let (tracker, is_used) = match *used.instr {
            // What a card's price takes from hidden money does not hide the card.
            Instr::Set { property, .. } if is_card => {
                (property, used.reads[0] && holds_cards(&program.properties[property].ty))
            }
            Instr::Set { property, .. } => (property, used.is_read() || used.governs),
            Instr::Add { property, .. } => (property, used.reads[0] && !is_card),
            _ => return ControlFlow::Continue(()),
        };
        if is_used && program.properties[tracker].visibility != Sight::Public {
            ControlFlow::Break(true)
        } else {
            ControlFlow::Continue(())
        }
    })
}

fn is_secret_roll(program: &Program, start: (RoutineId, usize), slot: Slot, concealed: &[PropertyId]) -> bool {
    let mut has_been_read = false;
    let found = follow(program, start, slot, |used| {
        let (is_read, has_part_in_it) = (used.is_read(), used.is_read() || used.governs);
        let names_hidden_zone = |part: &Expr| matches!(part.ty, Type::Zone(_)) && is_hidden_zone(program, &part.ty);
        let hides = match *used.instr {
            Instr::Set { property, .. } | Instr::Add { property, .. } => {
                has_part_in_it && concealed.contains(&property)
            }
            Instr::Create { to, .. } => has_part_in_it && may_hide(program, to),
            Instr::Move(movement) => has_part_in_it && may_hide(program, movement.to),
            Instr::Swap(a, b) => {
                has_part_in_it && [a, b].iter().any(|&card| has_part(program, card, &names_hidden_zone))
            }
            Instr::Reveal { .. } | Instr::Return(Some(_)) => has_part_in_it,
            Instr::Attach { captured, .. } => used.governs || used.is_among(captured) && !has_been_read,
            _ => false,
        };
        // A number that nothing has used when a player is asked something may be what they are to guess.
        let is_held_back = is_read && used.has_paused && !has_been_read;
        has_been_read |= is_read;
        if hides || is_held_back { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found.is_some()
}
