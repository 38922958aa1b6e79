//! Expressions and effects that come from outside the game, such as a record's, and are compiled into its program.

use crate::Viewer;
use crate::eval::Eval;
use crate::failure::{Failure, failure};
use crate::instr::{ExprId, RoutineId};
use crate::log::words;
use crate::state::{State, World};
use crate::value::{NONE, Tag};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ProbeId(pub usize);

/// A record's `expect` or `arrange`.
#[derive(Debug, Clone)]
pub enum Probe {
    /// With the two sides of a comparison, to say why it fails.
    Expect(ExprId, Option<[ExprId; 2]>),
    Arrange(RoutineId),
}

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
                let (value, mut parts) = (eval.eval(side)?, Vec::new());
                eval.describe(None, value, &eval.program.exprs[side].ty, &mut parts);
                shown.push(words(eval.program, &parts, Viewer::Omniscient, "en"));
            }
            Ok(Err(if let [left, right] = &shown[..] {
                format!("left is {left}, right is {right}")
            } else {
                "it is false".into()
            }))
        };
        let me = Tag::Player.of(seat % self.program.players);
        self.query(|eval| eval.in_frame([me, NONE, NONE], test)).map_err(|failure: Box<Failure>| *failure)
    }

    /// Runs a record's `arrange` at the current decision, which is then asked again.
    pub fn arrange(&mut self, probes: &[ProbeId], seat: usize, world: &mut World) -> Result<(), Failure> {
        if self.core.regs.waiting == 0 {
            return Err(*failure(
                "game-over",
                "the game is over, so nothing can be arranged",
                "arrange at an earlier step",
            ));
        }
        let unconserved = self.core.regs.unconserved;
        // Secret turns are planned afresh, as secret answers are given afresh.
        if self.core.plans.is_open() {
            self.core.roll_back();
            self.core.plans = Default::default();
            self.knowledge.iter_mut().for_each(|knowledge| knowledge.roll_back(true));
        }
        self.drive(world, |machine| {
            machine.core.regs.waiting = 0;
            machine.core.sealed.clear();
            machine.repeat_step();
            for probe in probes.iter().rev() {
                if let Some(&Probe::Arrange(routine)) = machine.program.probes.get(probe.0) {
                    machine.call(routine, [Tag::Player.of(seat % machine.program.players), NONE, NONE]);
                }
            }
            machine.run()
        })?;
        self.core.regs.unconserved = unconserved;
        Ok(())
    }
}
