//! Takes out the settle points that can have nothing to do.

use cardwright_engine::instr::{Instr, Routine};
use cardwright_engine::program::{ACTIVE, TURN, dirty};

pub fn target(instr: &mut Instr) -> Option<&mut usize> {
    match instr {
        Instr::Jump(to)
        | Instr::JumpUnless { to, .. }
        | Instr::Next { done: to, .. }
        | Instr::Ask { skipped: to, .. } => Some(to),
        _ => None,
    }
}

/// Whether a game that was settled still is after this. `watched` is all that watchers read.
fn keeps_settled(instr: &Instr, watched: u64) -> bool {
    match *instr {
        Instr::Store { .. } | Instr::JumpUnless { .. } | Instr::Reach(_) | Instr::Log(..) => true,
        // An active player who is out ends the turn at the next settle point.
        Instr::Set { property, silent: true, .. } => property != ACTIVE && dirty::property(property) & watched == 0,
        Instr::Reset { property, .. } => dirty::property(property) & watched == 0,
        Instr::BeginTurn { .. } => (dirty::property(ACTIVE) | dirty::property(TURN)) & watched == 0,
        _ => false,
    }
}

pub fn drop_idle_settles(routine: &mut Routine, watched: u64) {
    let mut is_target = vec![false; routine.code.len() + 1];
    let jumps: Vec<usize> = routine.code.iter_mut().filter_map(target).map(|to| *to).collect();
    jumps.into_iter().chain(routine.scopes.iter().map(|scope| scope.end)).for_each(|to| is_target[to] = true);

    let (code, spans) = (std::mem::take(&mut routine.code), std::mem::take(&mut routine.spans));
    let (mut is_settled, mut positions) = (false, Vec::with_capacity(code.len()));
    for ((instr, span), is_target) in code.into_iter().zip(spans).zip(is_target) {
        positions.push(routine.code.len());
        is_settled &= !is_target;
        let settles = matches!(instr, Instr::Settle);
        if !(settles && is_settled) {
            is_settled = settles || is_settled && keeps_settled(&instr, watched);
            routine.code.push(instr);
            routine.spans.push(span);
        }
    }
    routine.code.iter_mut().filter_map(target).for_each(|to| *to = positions[*to]);
    routine
        .scopes
        .iter_mut()
        .for_each(|scope| (scope.start, scope.end) = (positions[scope.start], positions[scope.end]));
}
