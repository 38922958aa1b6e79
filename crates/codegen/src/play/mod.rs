//! The loop that runs routines and answers questions, until a player must decide or the game is over.

mod answers;
mod asking;
mod drawing;
mod instructions;
mod moves;
mod routines;
mod settle;
mod trackers;
mod trips;

pub use instructions::argument;

use crate::generator::Generator;
use crate::interface::{Hook, exit};
use crate::memory::{field, list, part, top_frame};
use crate::state::{FUEL, HANDED_BACK, MAX_FRAMES, MAX_LOCALS, STEP_BUDGET, TRACED_STEPS};
use crate::wasm::{Val, leave_if, repeat, when};

impl Generator<'_> {
    /// Gives one of `exit`.
    pub fn run(&self) -> Val {
        self.shared(("run", []), [], |this, []| {
            repeat(|again| {
                let waiting = field!(regs.waiting).get();
                when(waiting, || {
                    let is_left_alone = field!(regs.decisions).get().ge(field!(scratch.most_decisions).get());
                    leave_if(is_left_alone | waiting.eq(HANDED_BACK), exit::STOPPED);
                    let outcome = this.answer_at_random(field!(regs.question.menu).get(), waiting.lowest_bit());
                    leave_if(outcome.gt(exit::STOPPED), outcome);
                    again.jump();
                });
                leave_if(list!(frames).count().is_zero(), exit::STOPPED);
                let routine = part!(top_frame(), Frame.routine).get();
                let is_too_deep = list!(frames).count().gt(MAX_FRAMES) | list!(locals).count().gt(MAX_LOCALS);
                when(count_step() | is_too_deep, || leave_if(this.hook(Hook::Overrun, &[routine]), exit::ENDLESS_LOOP));
                let outcome = this.run_routine(routine);
                leave_if(outcome.gt(exit::STOPPED), outcome);
                again.jump();
            });
            Val::ZERO
        })
    }
}

/// Whether the budget of steps is nearly spent.
fn count_step() -> Val {
    let steps = field!(scratch.steps).get() + 1;
    field!(scratch.steps).set(steps);
    steps.ge(STEP_BUDGET - TRACED_STEPS)
}

/// The budgets are for the time between two decisions.
fn renew_budgets() {
    field!(scratch.work).add(field!(scratch.steps).get() + FUEL - field!(scratch.fuel).get());
    field!(scratch.steps).set(0);
    field!(scratch.fuel).set(FUEL);
}
