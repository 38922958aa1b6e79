//! Takes out the settle points that can have nothing to do, and the scopes that nothing can leave early.

use cardwright_ir::Program;
use cardwright_ir::ids::{MenuId, RoutineId};
use cardwright_ir::instr::{Instr, ME, Operand, Routine, TURN_SCOPE};
use cardwright_ir::program::{ACTIVE, TURN, dirty};
use std::collections::BTreeSet;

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
    let is_needed = |(instr, is_unsettled): (&Instr, bool)| is_unsettled || !matches!(instr, Instr::Settle);
    let needed: Vec<bool> = routine.code.iter().zip(unsettled).map(is_needed).collect();
    retain(routine, &needed);
}

pub fn retain(routine: &mut Routine, needed: &[bool]) {
    let (code, spans) = (std::mem::take(&mut routine.code), std::mem::take(&mut routine.spans));
    let mut positions = Vec::with_capacity(code.len());
    for ((instr, span), &is_needed) in code.into_iter().zip(spans).zip(needed) {
        positions.push(routine.code.len());
        if is_needed {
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

/// The menus with an action that leaves a scope early, if only the main flow asks them and nothing else can do that.
fn menus_that_end(program: &Program) -> Option<Vec<MenuId>> {
    let instrs = || {
        program.routines.iter_enumerated().flat_map(|(id, routine)| routine.code.iter().map(move |instr| (id, instr)))
    };
    let mut ending: BTreeSet<RoutineId> = BTreeSet::new();
    for (routine, instr) in instrs() {
        match instr {
            Instr::Eliminate { .. } => return None,
            Instr::End(_) if routine != program.main => ending.extend([routine]),
            _ => {}
        }
    }
    let routines_of =
        |menu: MenuId| program.menus[menu].actions.iter().filter_map(|&action| program.actions[action].routine);
    let menus: Vec<MenuId> =
        program.menus.keys().filter(|&menu| routines_of(menu).any(|routine| ending.contains(&routine))).collect();
    let asked_by =
        |wanted: MenuId| instrs().filter(move |(_, instr)| asked(instr) == Some(wanted)).map(|(routine, _)| routine);
    let is_asked_by_flow =
        |&menu: &MenuId| asked_by(menu).next().is_some() && asked_by(menu).all(|by| by == program.main);
    let offered: BTreeSet<RoutineId> = menus.iter().flat_map(|&menu| routines_of(menu)).collect();
    (ending.is_subset(&offered) && menus.iter().all(is_asked_by_flow)).then_some(menus)
}

fn asked(instr: &Instr) -> Option<MenuId> {
    match *instr {
        Instr::Ask { menu, .. }
        | Instr::AskAll { menu, .. }
        | Instr::AskPlans { menu, .. }
        | Instr::FollowPlan { menu, .. }
        | Instr::AskReaction { menu, .. } => Some(menu),
        _ => None,
    }
}

/// Takes out what lets a scope be left early, where nothing in it can ask for that.
pub fn drop_idle_scopes(program: &mut Program) {
    let Some(menus) = menus_that_end(program) else { return };
    let can_end =
        |instr: &Instr| matches!(instr, Instr::End(_)) || asked(instr).is_some_and(|menu| menus.contains(&menu));
    for routine in &mut program.routines {
        let (code, mut needed) = (&routine.code, vec![true; routine.code.len()]);
        routine.scopes.retain(|scope| {
            let resumes = |instr: &Instr| matches!(*instr, Instr::ResumeEnd(slot) if slot == scope.pending);
            let resume = code[scope.end..].iter().position(resumes);
            let Some(resume) = resume.filter(|_| !code[scope.start..scope.end].iter().any(can_end)) else {
                return true;
            };
            (needed[scope.start - 1], needed[scope.end + resume]) = (false, false);
            // A turn that runs its course gives `me` back by itself.
            if let (TURN_SCOPE, Some(&Instr::Store { slot: held, .. }), &Instr::Store { slot: ME, value }) =
                (scope.kind, code.get(scope.start.wrapping_sub(2)), &code[scope.end])
                && value == Operand::Local(held)
            {
                (needed[scope.start - 2], needed[scope.end]) = (false, false);
            }
            false
        });
        retain(routine, &needed);
    }
}
