//! Where an expression finds its variables.

use crate::interface::ABSENT;
use crate::memory::{field, slots_at, word_after};
use crate::wasm::{Field, Val, Var};
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::instr::{EVENT, ME, SELF, Slot};
use cardwright_ir::value::NONE;

/// A part of a loop's body that is smaller than this costs less to work out again than to remember.
const SMALLEST_HOISTED: usize = 4;

#[derive(Clone)]
pub struct Env {
    /// The first of the slots that are not in `bound`.
    slots: Field,
    /// The slots and temps that are in the function's own values, innermost last.
    bound: Vec<(Op, Val)>,
    /// By address, the expressions that are the same in every round of a loop. Each is worked out when it is first needed.
    caches: Vec<(*const Expr, Var)>,
}

impl Env {
    /// In the frame that begins at this position among the locals.
    pub fn in_frame(base: Val) -> Env {
        Env::in_slots(slots_at(base))
    }

    pub fn in_slots(slots: Field) -> Env {
        Env { slots, bound: Vec::new(), caches: Vec::new() }
    }

    pub fn of(variables: impl IntoIterator<Item = (Op, Val)>) -> Env {
        Env { bound: variables.into_iter().collect(), ..Env::in_frame(Val::ZERO) }
    }

    /// With no frame in memory, and no event.
    pub fn about(me: Val) -> Env {
        Env::of([(Op::Local(ME), me), (Op::Local(SELF), NONE.into()), (Op::Local(EVENT), NONE.into())])
    }

    fn with(&self, variable: Op, value: Val) -> Env {
        let mut inner = self.clone();
        inner.bound.push((variable, value));
        inner
    }

    pub fn with_temp(&self, temp: Temp, value: Val) -> Env {
        self.with(Op::Temp(temp), value)
    }

    pub fn with_slot(&self, slot: Slot, value: Val) -> Env {
        self.with(Op::Local(slot), value)
    }

    pub fn get(&self, variable: Op) -> Val {
        match (self.bound.iter().rfind(|(known, _)| *known == variable), variable) {
            (Some(&(_, value)), _) => value,
            (None, Op::Local(slot)) => self.slot_field(slot).get(),
            (None, Op::Temp(temp)) => word_after(Field { size: 8, ..field!(scratch.temps) }, temp).get(),
            _ => unreachable!("only slots and temps are variables"),
        }
    }

    pub fn slot(&self, slot: Slot) -> Val {
        self.get(Op::Local(slot))
    }

    pub fn slot_field(&self, slot: Slot) -> Field {
        word_after(self.slots, slot)
    }

    pub fn cache_of(&self, expr: &Expr) -> Option<Var> {
        self.caches.iter().find(|(known, _)| std::ptr::eq(*known, expr)).map(|&(_, cache)| cache)
    }

    /// For a loop that works out `body` for each value of a variable. It must be made before the loop.
    pub fn hoisting(&self, body: &Expr, varying: &[Op]) -> Env {
        let mut inner = self.clone();
        inner.hoist(body, &mut varying.to_vec());
        inner
    }

    fn hoist(&mut self, expr: &Expr, varying: &mut Vec<Op>) {
        if self.cache_of(expr).is_some() || expr.size() < SMALLEST_HOISTED {
            return;
        }
        // A list may be freed between two rounds. A cost in mana reads slots that it does not name.
        let is_scalar = !matches!(expr.ty, Type::List(_) | Type::Event(_) | Type::Nothing | Type::Zone(_));
        let reads = |variable: &Op| match *variable {
            Op::Temp(temp) => expr.reads_temp(temp),
            _ => expr.any(&|part| part.op == *variable || matches!(part.op, Op::Payment(_))),
        };
        if is_scalar && !varying.iter().any(reads) {
            return self.caches.push((expr, Var::new(ABSENT)));
        }
        for (position, arg) in expr.args.iter().enumerate() {
            let bound = expr.op.binds().filter(|_| position + 1 == expr.args.len());
            varying.extend(bound.map(Op::Temp));
            self.hoist(arg, varying);
            varying.truncate(varying.len() - usize::from(bound.is_some()));
        }
    }
}

/// The slots and temps that an expression reads and does not bind.
pub fn free_variables(program: &Program, expr: &Expr) -> Vec<Op> {
    fn add(program: &Program, expr: &Expr, bound: &mut Vec<Op>, free: &mut Vec<Op>) {
        match expr.op {
            Op::Local(_) | Op::Temp(_) if !bound.contains(&expr.op) && !free.contains(&expr.op) => free.push(expr.op),
            Op::Payment(_) => {
                let unknown = Vec::from_iter(slots_of_mana(program).into_iter().filter(|slot| !free.contains(slot)));
                free.extend(unknown);
            }
            _ => {}
        }
        for (position, arg) in expr.args.iter().enumerate() {
            let binds = expr.op.binds().filter(|_| position + 1 == expr.args.len());
            bound.extend(binds.map(Op::Temp));
            add(program, arg, bound, free);
            bound.truncate(bound.len() - usize::from(binds.is_some()));
        }
    }
    let mut free = Vec::new();
    add(program, expr, &mut Vec::new(), &mut free);
    free
}

/// The slots by which the sources of mana are found.
pub fn slots_of_mana(program: &Program) -> Vec<Op> {
    let exprs = || program.mana.sources.iter().flat_map(|sources| [sources.cards, sources.gives, sources.count]);
    let is_read = |slot: &Op| exprs().any(|id| program.exprs[id].any(&|part| part.op == *slot));
    [ME, SELF, EVENT].into_iter().map(Op::Local).filter(is_read).collect()
}
