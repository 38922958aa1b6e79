//! Where an expression finds its variables.

use crate::interface::ABSENT;
use crate::memory::{field, slots_at, word_after};
use crate::wasm::{Field, Val, Var};
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::instr::{EVENT, ME, SELF, Slot};
use cardwright_ir::value::NONE;

/// A part of a loop's body that is smaller than this costs less to work out again than to remember.
const SMALLEST_HOISTED: usize = 5;
/// How many parts of an expression are compared with each other, to find those that are written twice.
const MOST_COMPARED: usize = 100;

#[derive(Clone)]
pub struct Env {
    /// The first of the slots that are not in `bound`.
    slots: Field,
    /// The slots and temps that are in the function's own values, innermost last.
    bound: Vec<(Op, Val)>,
    /// By address, the expressions that are written twice, or are the same in every round of a loop. Each is worked out when it is first needed.
    caches: Vec<(*const Expr, Cache)>,
}

#[derive(Clone, Copy)]
pub struct Cache {
    /// `ABSENT` until it has been worked out.
    pub value: Var,
    /// For a list: the extent of the heap that must be kept for it.
    pub kept: Option<Var>,
}

impl Cache {
    fn new(expr: &Expr) -> Cache {
        Cache { value: Var::new(ABSENT), kept: expr.ty.is_list().then(|| Var::new(0)) }
    }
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

    pub fn cache_of(&self, expr: &Expr) -> Option<Cache> {
        self.caches.iter().find(|(known, _)| std::ptr::eq(*known, expr)).map(|&(_, cache)| cache)
    }

    /// The extent of the heap that the lists which are remembered need, or `least` if that is more.
    pub fn kept_heap(&self, least: Val) -> Val {
        self.caches.iter().filter_map(|(_, cache)| cache.kept).fold(least, |extent, kept| extent.max(kept.get()))
    }

    /// For working out an expression in which costly parts are written more than once, as a def's are.
    pub fn sharing(mut self, expr: &Expr) -> Env {
        let mut parts = Vec::new();
        self.costly_parts(expr, &mut Vec::new(), &mut parts);
        parts.truncate(MOST_COMPARED);
        for (position, &part) in parts.iter().enumerate() {
            let is_twin = |other: &&&Expr| is_same(part, other, &mut Vec::new());
            let twins = Vec::from_iter(parts[position + 1..].iter().filter(is_twin));
            // What is inside a shared part is worked out once in any case.
            let is_inside_shared = |inner: &Expr| {
                parts.iter().any(|outer| self.cache_of(outer).is_some() && outer.any(&|it| std::ptr::eq(it, inner)))
            };
            if !twins.is_empty() && !is_inside_shared(part) {
                let cache = Cache::new(part);
                self.caches.extend(twins.into_iter().chain([&part]).map(|&part| (std::ptr::from_ref(part), cache)));
            }
        }
        self
    }

    /// Adds the parts that loop and that read none of the temps which are bound within, outer ones first.
    fn costly_parts<'e>(&self, expr: &'e Expr, bound: &mut Vec<Temp>, parts: &mut Vec<&'e Expr>) {
        if self.cache_of(expr).is_some() || !loops(expr) {
            return;
        }
        if is_worth_keeping(expr) && !bound.iter().any(|&temp| expr.reads_temp(temp)) {
            parts.push(expr);
        }
        for (position, arg) in expr.args.iter().enumerate() {
            let binds = expr.op.binds().filter(|_| position + 1 == expr.args.len());
            bound.extend(binds);
            self.costly_parts(arg, bound, parts);
            bound.truncate(bound.len() - usize::from(binds.is_some()));
        }
    }

    /// For a loop that works out `body` for each value of a variable. It must be made before the loop.
    pub fn hoisting(&self, body: &Expr, varying: &[Op]) -> Env {
        let mut inner = self.clone();
        inner.hoist(body, &mut varying.to_vec());
        inner
    }

    fn hoist(&mut self, expr: &Expr, varying: &mut Vec<Op>) {
        if self.cache_of(expr).is_some() {
            return;
        }
        // A cost in mana reads slots that it does not name.
        let varies = |expr: &Expr| {
            varying.iter().any(|variable| match *variable {
                Op::Temp(temp) => expr.reads_temp(temp),
                _ => expr.any(&|part| part.op == *variable || matches!(part.op, Op::Payment(_))),
            })
        };
        if expr.size() >= SMALLEST_HOISTED && is_worth_keeping(expr) && !varies(expr) {
            return self.caches.push((expr, Cache::new(expr)));
        }
        // All of a zone is listed in order to take one card by its position.
        if let (Op::Index, [cards, _]) = (expr.op, &expr.args[..])
            && cards.op == Op::Cards
            && self.cache_of(cards).is_none()
            && !varies(cards)
        {
            self.caches.push((cards, Cache::new(cards)));
        }
        for (position, arg) in expr.args.iter().enumerate() {
            let bound = expr.op.binds().filter(|_| position + 1 == expr.args.len());
            varying.extend(bound.map(Op::Temp));
            self.hoist(arg, varying);
            varying.truncate(varying.len() - usize::from(bound.is_some()));
        }
    }
}

pub(super) fn loops(expr: &Expr) -> bool {
    expr.any(&|part| {
        part.op.binds().is_some() && !matches!(part.op, Op::Let(_)) || matches!(part.op, Op::Subsets | Op::Distinct)
    })
}

/// A list is kept only if it would be made in any case, and not visited or used as a set.
fn is_worth_keeping(expr: &Expr) -> bool {
    use Op::*;
    match expr.ty {
        Type::List(_) => {
            matches!(
                expr.op,
                Least(..) | Greatest(..) | SortBy(_) | GroupBy(_) | Runs(_) | BestCover(_) | AllBestCovers(_) | Subsets
            )
        }
        Type::Event(_) | Type::Nothing | Type::Zone(_) => false,
        _ => true,
    }
}

/// Whether two expressions differ only in the numbers of the temps that they bind. `renamed` pairs those.
fn is_same(a: &Expr, b: &Expr, renamed: &mut Vec<(Temp, Temp)>) -> bool {
    let binds = a.op.binds().zip(b.op.binds());
    let is_same_op = match (a.op, b.op) {
        (Op::Temp(own), Op::Temp(other)) => renamed
            .iter()
            .rfind(|pair| pair.0 == own || pair.1 == other)
            .map_or(own == other, |&pair| pair == (own, other)),
        (Op::Least(_, own), Op::Least(_, other)) | (Op::Greatest(_, own), Op::Greatest(_, other)) => own == other,
        (own, other) if binds.is_some() => std::mem::discriminant(&own) == std::mem::discriminant(&other),
        (own, other) => own == other,
    };
    let last = a.args.len().wrapping_sub(1);
    let is_same_arg = |(position, (a, b)): (usize, (&Expr, &Expr))| {
        let before = renamed.len();
        renamed.extend(binds.filter(|_| position == last));
        let is_same = is_same(a, b, renamed);
        renamed.truncate(before);
        is_same
    };
    is_same_op
        && a.ty == b.ty
        && a.args.len() == b.args.len()
        && a.args.iter().zip(&b.args).enumerate().all(is_same_arg)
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
