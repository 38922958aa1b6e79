//! Plays a script's call to its end while the script stands still, which saves replaying the script after each call.

use super::host::Arguments;
use super::printing::Piece;
use crate::core::Core;
use crate::failure::Fallible;
use crate::instr::RoutineId;
use crate::knowledge::Knowledge;
use crate::machine::{HANDED_BACK, Machine, Pilot};
use crate::{Chance, Program, Rng, World};
use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

/// Past this much work with no decision, calls go back to the main loop, whose budgets then apply.
const MOST_WORK: usize = 100_000;

/// What play needs besides the state. rhai's callbacks cannot borrow, so it is moved here and back.
pub(super) struct Loan {
    world: World,
    knowledge: Option<Knowledge>,
    move_lines: Range<usize>,
    /// A random player's generator, and its limit on decisions.
    pilot: Option<(Rng, u64)>,
    /// Since the last decision.
    pub work: usize,
}

impl Loan {
    pub fn borrow(machine: &mut Machine<'_>, pilot: Option<&Pilot<'_>>) -> Loan {
        Loan {
            world: replace(machine.world, World::new(Chance::seeded(0))),
            knowledge: machine.knowledge.as_deref_mut().map(take),
            move_lines: machine.move_lines.clone(),
            pilot: pilot.map(|pilot| (pilot.rng.clone(), pilot.most_decisions)),
            work: 0,
        }
    }

    pub fn give_back(self, machine: &mut Machine<'_>, pilot: Option<&mut Pilot<'_>>) {
        *machine.world = self.world;
        machine.knowledge.as_deref_mut().into_iter().zip(self.knowledge).for_each(|(own, lent)| *own = lent);
        pilot.into_iter().zip(self.pilot).for_each(|(pilot, (rng, _))| *pilot.rng = rng);
    }

    pub fn keeps_log(&self) -> bool {
        self.world.log.is_some()
    }

    pub fn has_room(&self) -> bool {
        self.work < MOST_WORK
    }

    /// True if the call has returned, with its result in the journal. Otherwise play has stopped somewhere else.
    /// What the script has `printed` so far goes in the log first.
    pub fn play(
        &mut self,
        program: &Arc<Program>,
        core: &mut Core,
        routine: RoutineId,
        args: Arguments,
        printed: Vec<Vec<Piece>>,
    ) -> Fallible<bool> {
        let (depth, decisions) = (core.frames.len(), core.regs.decisions);
        let mut pilot = self.pilot.as_mut().map(|(rng, most)| Pilot { rng, most_decisions: *most });
        let mut machine = Machine::new(program, core, self.knowledge.as_mut(), &mut self.world);
        (machine.is_in_script, machine.move_lines) = (true, self.move_lines.clone());
        printed.into_iter().for_each(|line| machine.log_printed(line));
        machine.call_from_script(routine, args);
        machine.run_with(pilot.as_mut())?;
        pilot.iter_mut().try_for_each(|pilot| machine.play_out(pilot))?;
        let spent = machine.fuel_spent();
        self.work = spent + if core.regs.decisions == decisions { self.work } else { 0 };

        if core.regs.waiting != HANDED_BACK {
            return Ok(false);
        }
        core.regs.waiting = 0;
        // If the call ended the script's phase or turn, another script may be here by now. That one has no journal.
        let is_as_deep = core.frames.len() == depth;
        let top = core.frames.last_mut().filter(|_| is_as_deep);
        let caller = top.filter(|frame| core.locals.len() > frame.base + program.routines[frame.routine].slots);
        Ok(caller.map(|frame| (frame.next, frame.repeats) = (frame.next + 1, false)).is_some())
    }
}

impl Machine<'_> {
    /// Stops at a script's step, since another script is standing still.
    pub(super) fn hand_back(&mut self) {
        self.repeat_step();
        self.core.regs.waiting = HANDED_BACK;
    }
}
