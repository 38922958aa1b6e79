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
        Instr::Store { .. } | Instr::Reach(_) | Instr::Log(..) | Instr::Advance(_) => true,
        Instr::Jump(_) | Instr::JumpUnless { .. } | Instr::Next { .. } => true,
        // An active player who is out ends the turn at the next settle point.
        Instr::Set { property, silent: true, .. } => property != ACTIVE && dirty::property(property) & watched == 0,
        Instr::Reset { property, .. } => dirty::property(property) & watched == 0,
        Instr::BeginTurn { .. } => (dirty::property(ACTIVE) | dirty::property(TURN)) & watched == 0,
        _ => false,
    }
}

/// For each instruction, whether the game may be unsettled on reaching it.
fn unsettled_before(routine: &mut Routine, watched: u64) -> Vec<bool> {
    let mut unsettled = vec![false; routine.code.len() + 1];
    // Whatever is not known to keep the game settled unsettles it, also if it jumps; so does leaving a scope early.
    let mut unvisited: Vec<usize> = routine.scopes.iter().map(|scope| scope.end).chain([0]).collect();
    for (position, instr) in routine.code.iter_mut().enumerate() {
        if !matches!(instr, Instr::Settle) && !keeps_settled(instr, watched) {
            unvisited.extend([position + 1].into_iter().chain(target(instr).copied()));
        }
    }
    while let Some(position) = unvisited.pop() {
        match routine.code.get_mut(position) {
            _ if std::mem::replace(&mut unsettled[position], true) => {}
            None | Some(Instr::Settle) => {}
            Some(Instr::Jump(to)) => unvisited.push(*to),
            Some(instr) => unvisited.extend([position + 1].into_iter().chain(target(instr).copied())),
        }
    }
    unsettled
}

pub fn drop_idle_settles(routine: &mut Routine, watched: u64) {
    let unsettled = unsettled_before(routine, watched);
    let (code, spans) = (std::mem::take(&mut routine.code), std::mem::take(&mut routine.spans));
    let mut positions = Vec::with_capacity(code.len());
    for ((instr, span), is_unsettled) in code.into_iter().zip(spans).zip(unsettled) {
        positions.push(routine.code.len());
        if is_unsettled || !matches!(instr, Instr::Settle) {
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
