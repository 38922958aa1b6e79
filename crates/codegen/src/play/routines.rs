//! A routine is a function that goes on from its frame's next instruction, and returns whenever the call stack changes.

use super::count_step;
use crate::expr::Env;
use crate::generator::Generator;
use crate::interface::{Hook, exit};
use crate::memory::{field, list, part, slots_at, top_frame, zero_words};
use crate::wasm::{Field, Label, Val, Var, enter_at, leave, leave_if, repeat, scope, when};
use cardwright_ir::ids::RoutineId;
use cardwright_ir::instr::{Instr, Routine};

/// The instruction that is being emitted.
pub struct Step<'s> {
    pub routine: RoutineId,
    pub position: usize,
    pub frame: Field,
    pub base: Val,
    pub env: &'s Env,
    entries: &'s [usize],
    labels: &'s [Label],
    /// A jump backwards puts its target here, and enters the routine's code afresh.
    target: Var,
    again: Label,
}

impl Step<'_> {
    pub fn jump(&self, to: usize) {
        if to > self.position {
            return self.labels[self.entries.partition_point(|&entry| entry < to)].jump();
        }
        when(count_step(), || {
            part!(self.frame, Frame.next).set(to);
            leave(exit::STOPPED);
        });
        self.target.set(to);
        self.again.jump();
    }

    pub fn jump_if(&self, condition: Val, to: usize) {
        when(condition, || self.jump(to));
    }

    /// Makes it run again, after whatever it calls.
    pub fn repeat(frame: Field) {
        part!(frame, Frame.next).add(-1);
        part!(frame, Frame.repeats).set(1);
    }
}

impl Generator<'_> {
    pub(super) fn run_routine(&self, id: Val) -> Val {
        self.late_one_of(("routine", []), id, self.program.routines.keys(), [], |this, id, []| this.routine(id))
    }

    /// As `run_routine`, for one that is sure to be run whenever its caller is, and so is best made with that.
    pub(super) fn run_own_routine(&self, id: RoutineId) -> Val {
        self.shared(("routine", [id]), [], move |this, []| this.routine(id))
    }

    fn routine(&self, id: RoutineId) -> Val {
        let (routine, frame) = (&self.program.routines[id], top_frame());
        let (entries, base) = (self.entries(routine), part!(frame, Frame.base).get());
        let (target, env) = (Var::new(part!(frame, Frame.next).get()), Env::in_frame(base));
        part!(frame, Frame.repeats).set(0);
        repeat(|again| {
            enter_at(target.get(), &entries, |entry, labels| {
                let end = entries.get(entries.partition_point(|&other| other <= entry)).copied();
                for position in entry..end.unwrap_or(routine.code.len()) {
                    let step = Step {
                        routine: id,
                        position,
                        frame,
                        base,
                        env: &env,
                        entries: &entries,
                        labels,
                        target,
                        again,
                    };
                    scope(|| self.step(&step));
                }
            });
        });
        exit::STOPPED.into()
    }

    /// Whether the engine may want to look at each instruction first, for a secret turn or a seat's stories.
    fn may_need_care(&self) -> bool {
        self.facts.plans || self.is_watched && !self.program.doubts.stretches.is_empty()
    }

    /// The positions that play can come to other than from the one before.
    fn entries(&self, routine: &Routine) -> Vec<usize> {
        let mut entries = Vec::from_iter(routine.scopes.iter().map(|scope| scope.end).chain([0]));
        for (position, instr) in routine.code.iter().enumerate() {
            entries.extend(instr.target());
            if self.may_need_care() || self.may_pause(instr) {
                entries.extend([position, position + 1]);
            }
        }
        entries.retain(|&entry| entry < routine.code.len());
        entries.sort_unstable();
        entries.dedup();
        if entries.is_empty() { vec![0] } else { entries }
    }

    /// Whether the routine may return in the middle of it, and come back to it or to the next.
    fn may_pause(&self, instr: &Instr) -> bool {
        match instr {
            Instr::Store { .. } | Instr::StoreInEvent { .. } | Instr::Reset { .. } | Instr::Emit { .. } => false,
            Instr::Jump(_) | Instr::JumpUnless { .. } | Instr::Next { .. } | Instr::Return(_) => false,
            Instr::BeginTurn { .. } | Instr::Advance(_) | Instr::Log(..) | Instr::Reach(_) => false,
            Instr::Set { .. } | Instr::Add { .. } | Instr::Move(_) | Instr::Draw { .. } => self.facts.defers,
            _ => true,
        }
    }

    fn step(&self, step: &Step<'_>) {
        let instr = &self.program.routines[step.routine].code[step.position];
        if self.may_need_care() {
            let stretch = self.program.doubts.stretches.get(step.routine).and_then(|all| all.get(step.position));
            let is_telling = matches!(stretch, Some(Some(_))) || matches!(instr, Instr::Log(..) | Instr::Reset { .. });
            let for_guesses = if is_telling { field!(scratch.keeps_guesses).get() } else { Val::ZERO };
            when(field!(scratch.needs_care).get() | for_guesses, || {
                leave_if(self.hook(Hook::TakeCare(step.routine, step.position), &[]).is_zero(), exit::STOPPED);
            });
        }
        // A failure is placed by this, and the engine's own steps look at it.
        if !matches!(instr, Instr::Jump(_) | Instr::Next { .. } | Instr::Return(None) | Instr::Reach(_)) {
            part!(step.frame, Frame.next).set(step.position + 1);
        }
        self.instruction(instr, step);
    }

    /// Pushes a frame, of which so many slots have been filled.
    pub fn enter(&self, routine: Val, base: Val, filled: Val) {
        let routines = &self.program.routines;
        let slots = self.lookup_by_id(("slots", 0), routines, routine, |routine| routines[routine].slots as i64);
        zero_words(slots_at(base).at(filled), slots - filled);
        list!(locals).len.set(base + slots);
        let frame = list!(frames).grow();
        part!(frame, Frame.routine).set(routine);
        part!(frame, Frame.next).set(0);
        part!(frame, Frame.base).set(base);
        part!(frame, Frame.repeats).set(0);
    }

    pub fn call(&self, routine: Val, slots: &[Val]) {
        let base = list!(locals).count();
        let env = Env::in_frame(base);
        slots.iter().enumerate().for_each(|(slot, &value)| env.slot_field(slot).set(value));
        self.enter(routine, base, slots.len().into());
    }

    /// Has the engine do what had to wait until an instruction had moved all its cards. Returns if that made calls.
    pub fn wrap_up(&self) {
        if self.facts.defers || self.is_watched {
            when(field!(scratch.must_wrap_up).get(), || leave_if(self.hook(Hook::WrapUp, &[]), exit::STOPPED));
        }
    }
}
