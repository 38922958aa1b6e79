//! Plays a script's call to its end while the script stands still, which saves replaying the script after each call.

use super::host::Arguments;
use super::printing::Piece;
use crate::Program;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::machine::{Held, Machine};
use crate::runtime::Live;
use cardwright_codegen::state::{Flag, HANDED_BACK};
use cardwright_ir::ids::RoutineId;
use std::mem::take;
use std::sync::Arc;

/// Past this much work with no decision, calls go back to the main loop, whose budgets then apply.
const MOST_WORK: usize = 100_000;

/// A machine's parts. rhai's callbacks cannot borrow, so they are moved here and back.
pub(super) struct Loan {
    pub core: Live<'static>,
    outside: Held,
    /// Since the last decision.
    pub work: usize,
}

impl Loan {
    pub fn borrow(machine: &mut Machine<'_>) -> Loan {
        Loan { core: machine.core.lend(), outside: take(&mut machine.outside), work: 0 }
    }

    pub fn give_back(mut self, machine: &mut Machine<'_>) {
        (machine.eval.core, machine.outside) = (self.core.lend(), self.outside);
    }

    /// Puts the machine together for a while, with a full budget.
    pub fn with_machine<T>(&mut self, program: &Arc<Program>, run: impl FnOnce(&mut Machine<'_>) -> T) -> T {
        let mut machine = Machine { eval: Eval::over(program, self.core.lend()), outside: take(&mut self.outside) };
        machine.base = machine.core.frames.last().map_or(0, |frame| frame.base);
        machine.refuel();
        let result = run(&mut machine);
        (self.core, self.outside) = (machine.core.lend(), machine.outside);
        result
    }

    pub fn keeps_log(&self) -> bool {
        self.outside.world.log.is_some()
    }

    pub fn has_room(&self) -> bool {
        self.work < MOST_WORK
    }

    /// True if the call has returned, with its result in the journal. Otherwise play has stopped somewhere else.
    /// What the script has `printed` so far goes in the log first.
    pub fn play(
        &mut self,
        program: &Arc<Program>,
        routine: RoutineId,
        args: Arguments,
        printed: Vec<Vec<Piece>>,
    ) -> Fallible<bool> {
        let (depth, decisions) = (self.core.frames.len(), self.core.regs.decisions);
        let spent = self.with_machine(program, |machine| {
            // The script as a whole is what a seat's stories play again.
            let imagining = take(&mut machine.outside.imagining);
            machine.outside.is_in_script = true;
            printed.into_iter().for_each(|line| machine.log_printed(line));
            machine.call_from_script(routine, args);
            let outcome = machine.run();
            (machine.outside.is_in_script, machine.outside.imagining) = (false, imagining);
            outcome.map(|()| machine.fuel_spent() + machine.core.scratch.steps)
        })?;
        let core = &mut *self.core;
        self.work = spent + if core.regs.decisions == decisions { self.work } else { 0 };

        if core.regs.waiting != HANDED_BACK {
            return Ok(false);
        }
        core.regs.waiting = 0;
        // If the call ended the script's phase or turn, another script may be here by now. That one has no journal.
        let is_as_deep = core.frames.len() == depth;
        let top = core.frames.last_mut().filter(|_| is_as_deep);
        let caller = top.filter(|frame| core.locals.len() > frame.base + program.routines[frame.routine].slots);
        Ok(caller.map(|frame| (frame.next, frame.repeats) = (frame.next + 1, Flag::NO)).is_some())
    }
}

impl Machine<'_> {
    /// Stops at a script's step, since another script is standing still.
    pub(super) fn hand_back(&mut self) {
        self.repeat_step();
        self.core.regs.waiting = HANDED_BACK;
    }
}
