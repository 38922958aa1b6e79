//! Plays a script's call to its end while the script stands still, which saves replaying the script after each call.

use super::host::Arguments;
use crate::core::Core;
use crate::failure::Fallible;
use crate::instr::RoutineId;
use crate::machine::{HANDED_BACK, Machine, Pilot};
use crate::{Chance, Program, Rng, World};
use std::sync::Arc;

/// Past this much work with no decision, calls go back to the main loop, whose budgets then apply.
const MOST_WORK: usize = 100_000;

/// What play needs besides the state. rhai's callbacks cannot borrow, so it is moved here and back.
pub(super) struct Rollout {
    world: World,
    rng: Rng,
    most_decisions: u64,
    /// Since the last decision.
    pub work: usize,
}

impl Rollout {
    pub fn borrow(world: &mut World, pilot: &Pilot<'_>) -> Rollout {
        let world = std::mem::replace(world, World::new(Chance::seeded(0)));
        Rollout { world, rng: pilot.rng.clone(), most_decisions: pilot.most_decisions, work: 0 }
    }

    pub fn give_back(self, world: &mut World, pilot: &mut Pilot<'_>) {
        (*world, *pilot.rng) = (self.world, self.rng);
    }

    pub fn has_room(&self) -> bool {
        self.work < MOST_WORK
    }

    /// True if the call has returned, with its result in the journal. Otherwise play has stopped somewhere else.
    pub fn play(
        &mut self,
        program: &Arc<Program>,
        core: &mut Core,
        routine: RoutineId,
        args: Arguments,
    ) -> Fallible<bool> {
        let (depth, decisions) = (core.frames.len(), core.regs.decisions);
        let pilot = &mut Pilot { rng: &mut self.rng, most_decisions: self.most_decisions };
        let mut machine = Machine::new(program, core, None, &mut self.world);
        machine.is_in_script = true;
        machine.call_from_script(routine, args);
        machine.run_with(Some(pilot))?;
        machine.play_out(pilot)?;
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
