//! Expressions and effects that come from outside the game, such as a record's, and are compiled into its program.

use crate::Viewer;
use crate::eval::Eval;
use crate::failure::{Failure, failure};
use crate::state::State;
use crate::world::World;
use cardwright_ir::program::{Probe, ProbeId};
use cardwright_ir::value::{NONE, Tag};

impl State {
    /// Tests a record's `expect`. If it does not hold, says why.
    pub fn holds(&self, probe: ProbeId, seat: usize) -> Result<Result<(), String>, Failure> {
        let Some(&Probe::Expect(condition, sides)) = self.program.probes.get(probe.0) else {
            return Ok(Err("it is not a condition".into()));
        };
        let test = |eval: &mut Eval<'_>| {
            if eval.test(condition)? {
                return Ok(Ok(()));
            }
            let mut shown = Vec::new();
            for side in sides.into_iter().flatten() {
                let value = eval.eval(side)?;
                shown.push(eval.in_words(None, value, &eval.program.exprs[side].ty, Viewer::Omniscient, "en"));
            }
            Ok(Err(if let [left, right] = &shown[..] {
                format!("left is {left}, right is {right}")
            } else {
                "it is false".into()
            }))
        };
        let me = Tag::Player.of(seat % self.program.players);
        self.look(|eval| {
            self.known().clone_into(&mut eval.core.host_mut().memos.known);
            eval.in_frame([me, NONE, NONE], test)
        })
    }

    /// Runs a record's `arrange` at the current decision, which is then asked again.
    pub fn arrange(&mut self, probes: &[ProbeId], seat: usize, world: &mut World) -> Result<(), Failure> {
        if self.core.image.regs.waiting == 0 {
            return Err(*failure(
                "game-over",
                "the game is over, so nothing can be arranged",
                "arrange at an earlier step",
            ));
        }
        self.drive(world, |machine| {
            let unconserved = machine.core.rest().unconserved;
            // Secret turns are planned afresh, as secret answers are given afresh.
            if machine.core.rest().plans.is_open() {
                machine.roll_back();
                machine.core.rest_mut().plans = Default::default();
                machine.outside.knowledge.iter_mut().for_each(|knowledge| knowledge.roll_back(true));
            }
            machine.core.regs.waiting = 0;
            machine.core.sealed.clear();
            machine.repeat_step();
            for probe in probes.iter().rev() {
                if let Some(&Probe::Arrange(routine)) = machine.program.probes.get(probe.0) {
                    machine.call_routine(routine, [Tag::Player.of(seat % machine.program.players), NONE, NONE]);
                }
            }
            machine.run().map(|()| machine.core.rest_mut().unconserved = unconserved)
        })
    }
}
