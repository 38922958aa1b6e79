//! A game in memory, and what the engine asks of it: its variables, and the values of its expressions.

use crate::failure::{Failure, Fallible, failure, too_costly};
use crate::reader::{Reader, expect};
use crate::runtime::{Live, Request, Stop};
use crate::snapshot::Snapshot;
use cardwright_codegen::interface::EXPRESSIONS_IN_A_PART;
use cardwright_codegen::state::{FUEL, MAX_HEAP, StateData};
use cardwright_codegen::{Entry, Part};
use cardwright_ir::expr::{Expr, Temp};
use cardwright_ir::ids::{ExprId, PropertyId};
use cardwright_ir::instr::{FIXED_SLOTS, ME, Operand, Slot};
use cardwright_ir::program::{Program, Spots, Storage, var};
use cardwright_ir::value::{NONE, Place, Tag, Value, index};
use std::sync::Arc;

pub(crate) struct Eval<'a> {
    pub program: &'a Program,
    /// The program that keeps the code, which is the same one but while a game is being compiled.
    pub shared: &'a Arc<Program>,
    pub core: Live<'a>,
    /// Where the current frame's slots begin.
    pub base: usize,
    /// Whether the modifiers that apply are noted as reached.
    pub is_watched: bool,
}

impl<'a> Eval<'a> {
    #[inline]
    pub fn over(shared: &'a Arc<Program>, core: Live<'a>) -> Eval<'a> {
        Eval { program: shared, shared, core, base: 0, is_watched: false }
    }

    /// On a copy of a game, which may be changed and saved.
    #[inline(always)]
    pub fn new(program: &'a Arc<Program>, snapshot: &Snapshot) -> Fallible<Eval<'a>> {
        Eval::open_on(program, snapshot, false)
    }

    /// As `new`, for work that writes only above the game's locals and heap. The next look then needs no copy.
    #[inline(always)]
    pub fn look(program: &'a Arc<Program>, snapshot: &Snapshot) -> Fallible<Eval<'a>> {
        Eval::open_on(program, snapshot, true)
    }

    #[inline(always)]
    fn open_on(program: &'a Arc<Program>, snapshot: &Snapshot, is_only_read: bool) -> Fallible<Eval<'a>> {
        let mut core = Live::new(program)?;
        let (state, host) = core.parts();
        state.scratch.reset();
        host.load(state, snapshot);
        if is_only_read {
            host.leave_as(state, snapshot);
        }
        let base = state.frames.last().map_or(0, |frame| frame.base);
        Ok(Eval { base, ..Eval::over(program, core) })
    }

    pub fn without_a_game(program: &'a Program, keeper: &'a Arc<Program>) -> Fallible<Eval<'a>> {
        let mut eval = Eval { program, ..Eval::new(keeper, &Snapshot::default())? };
        eval.core.regs.width = 1;
        Ok(eval)
    }

    #[inline]
    pub fn load(&mut self, snapshot: &Snapshot) {
        let (state, host) = self.core.parts();
        host.load(state, snapshot);
        self.base = state.frames.last().map_or(0, |frame| frame.base);
    }

    #[inline]
    pub fn save(mut self, snapshot: &mut Snapshot) {
        let (state, host) = self.core.parts();
        host.save(state, snapshot);
        host.leave_as(state, snapshot);
    }

    #[inline(always)]
    pub fn call(&mut self, part: Part, entry: Entry, args: [Value; 4]) -> Fallible<Value> {
        self.request(&Request { program: self.program, keeper: self.shared, part, lone: None, entry, args })
    }

    /// Works out a part of one of the program's expressions.
    pub fn eval_part(&mut self, expr: &Expr) -> Fallible<Value> {
        let (part, args) = (Part::Lone(std::ptr::from_ref(expr).addr()), [0, self.base as Value, 0, 0]);
        let (program, keeper) = (self.program, self.shared);
        self.request(&Request { program, keeper, part, lone: Some(expr), entry: Entry::Evaluate, args })
    }

    fn request(&mut self, request: &Request<'_>) -> Fallible<Value> {
        self.core.call(request, Eval::serve).map_err(|stop| match *stop {
            Stop::Failure(failure) => failure,
            Stop::Fault(fault, span, values) => span.into_iter().fold(self.describe_fault(fault, values), Failure::at),
        })
    }

    #[inline]
    pub fn eval(&mut self, expr: ExprId) -> Fallible<Value> {
        self.call(self.part_with(expr), Entry::Evaluate, [expr.value(), self.base as Value, 0, 0])
    }

    #[inline]
    fn part_with(&self, expr: ExprId) -> Part {
        Part::Expressions { run: expr.index() / EXPRESSIONS_IN_A_PART, is_watched: self.is_watched }
    }

    pub fn flag_for_each_card(&mut self) -> Value {
        let core = &mut *self.core;
        core.new_list(std::iter::repeat_n(1, core.cards.len()))
    }

    /// Clears the flags of the cards that fail a test of temp 0, or for which it cannot be worked out. The error is that of
    /// the first of those.
    pub fn test_cards(&mut self, test: ExprId, flags: Value) -> Fallible<()> {
        self.with_temp(0, NONE, |eval| {
            let (mut first, mut outcome) = (0, Ok(()));
            loop {
                let args = [test.value(), eval.base as Value, flags, first];
                let tested = eval.scratch(|eval| eval.call(eval.part_with(test), Entry::TestCards, args));
                let stopped_at = std::mem::replace(&mut eval.core.scratch.temps[0], NONE);
                let is_done = tested.is_ok() || stopped_at == NONE;
                outcome = outcome.and(tested.map(drop));
                if is_done {
                    return outcome;
                }
                first = index(stopped_at) as Value + 1;
            }
        })
    }

    #[inline]
    pub fn test(&mut self, expr: ExprId) -> Fallible<bool> {
        Ok(self.eval(expr)? != 0)
    }

    #[inline(always)]
    pub fn get(&mut self, operand: Operand) -> Fallible<Value> {
        match operand {
            Operand::Const(value) => Ok(value),
            Operand::Local(slot) => Ok(self.local(slot)),
            Operand::Expr(expr) => self.eval(expr),
        }
    }

    #[inline]
    pub fn local(&self, slot: Slot) -> Value {
        self.core.locals[self.base + slot]
    }

    #[inline]
    pub fn store(&mut self, slot: Slot, value: Value) {
        let position = self.base + slot;
        self.core.locals[position] = value;
    }

    /// Binds a temp for a while.
    #[inline(always)]
    pub fn with_temp<T>(&mut self, temp: Temp, value: Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.core.scratch.temps[temp], value);
        let result = run(self);
        self.core.scratch.temps[temp] = outer;
        result
    }

    /// Runs something in a frame that is not on the call stack.
    #[inline(always)]
    pub fn in_frame<T>(&mut self, slots: [Value; FIXED_SLOTS], run: impl FnOnce(&mut Self) -> T) -> T {
        let base = self.core.locals.len();
        let outer = std::mem::replace(&mut self.base, base);
        self.core.locals.extend_from_slice(&slots);
        let result = run(self);
        self.core.locals.truncate(base);
        self.base = outer;
        result
    }

    /// Runs something and then frees the lists that it made.
    #[inline]
    pub fn scratch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.core.heap.len();
        let result = run(self);
        self.core.heap.truncate(mark);
        result
    }

    #[inline]
    pub fn refuel(&mut self) {
        self.core.scratch.fuel = FUEL;
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Fallible<()> {
        spend(&mut self.core, work)
    }

    /// Pays for work that takes time but no room.
    #[inline]
    pub fn spend_time(&mut self, work: usize) -> Fallible<()> {
        let fuel = &mut self.core.scratch.fuel;
        *fuel -= work as i64;
        if *fuel < 0 { Err(too_costly()) } else { Ok(()) }
    }

    pub fn fuel_spent(&self) -> usize {
        (FUEL - self.core.scratch.fuel) as usize
    }

    pub fn collect_garbage(&mut self) -> Fallible<()> {
        let (state, host) = self.core.parts();
        if state.collect_garbage(host.rest.plans.roots(), &mut host.memos.values) { Ok(()) } else { Err(too_costly()) }
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { program: self.program, board: self.core.board() }
    }

    #[inline(always)]
    pub fn stored(&self, storage: Storage, subject: Value) -> Fallible<Value> {
        self.reader().stored(storage, subject)
    }

    #[inline]
    pub fn card(&self, value: Value) -> Fallible<usize> {
        expect(Tag::Card, value)
    }

    #[inline]
    pub fn seat(&self, value: Value) -> Fallible<usize> {
        expect(Tag::Player, value)
    }

    #[inline]
    pub fn place(&self, value: Value) -> Fallible<Place> {
        expect(Tag::Zone, value).map(|_| Place::from_value(value))
    }

    #[inline]
    pub fn me(&self) -> Fallible<usize> {
        self.seat(self.local(ME))
    }

    #[inline]
    pub fn active(&self) -> Value {
        self.core.vars[var::ACTIVE]
    }

    pub fn in_setup(&self) -> bool {
        self.core.vars[var::ROUND] == 0
    }

    /// The kind that a card id names.
    pub fn kind(&self, id: Value) -> Fallible<usize> {
        let kind = expect(Tag::Symbol, id)?;
        if kind < self.program.kinds.len() {
            return Ok(kind);
        }
        let message = format!("`{}` is not the id of a card", self.plain_name(id));
        Err(failure("unknown-card", message, "use an id from `content.cards`"))
    }

    /// The variable that says whether a pile has ever held a card.
    pub fn pile_flag(&self, pile: Place) -> Option<usize> {
        let zone = self.program.zone_at(pile);
        let Spots::Piles(first) = zone.spots else { return None };
        Some(first + (pile.instance as usize - zone.instances.start) * self.program.kinds.len() + pile.spot as usize)
    }

    #[inline(always)]
    pub fn variable(&mut self, storage: Storage, subject: Value) -> Fallible<&mut Value> {
        let address = self.reader().address(storage, subject)?;
        Ok(if let Storage::Card(offset) = storage {
            let core = &mut *self.core;
            core.regs.written_card_vars |= 1 << (offset % 64);
            core.regs.has_uneven_piles.raise_if(core.cards[index(subject)].place.spot != Place::WHOLE);
            &mut core.card_vars[address]
        } else {
            &mut self.core.vars[address]
        })
    }

    /// Reads a property as the rules see it.
    #[inline]
    pub fn read(&mut self, property: PropertyId, subject: Value) -> Fallible<Value> {
        let declared = &self.program.properties[property];
        if declared.modifiers.is_empty() {
            return self.stored(declared.storage, subject);
        }
        self.call(Part::Reading { is_watched: self.is_watched }, Entry::Read, [property.value(), subject, 0, 0])
    }

    /// Gives a card a face, and works out again which masks it is in.
    pub fn show_face(&mut self, card: usize, face: u16) -> Fallible<()> {
        self.core.cards[card].face = face;
        if self.program.masks.is_empty() {
            Ok(())
        } else {
            self.call(Part::Masks, Entry::PutInMasks, [card as Value, 0, 0, 0]).map(drop)
        }
    }
}

/// Pays for work that is about to be done, which bounds both time and memory.
#[inline(always)]
pub(crate) fn spend(state: &mut StateData, work: usize) -> Fallible<()> {
    state.scratch.fuel -= work.min(FUEL as usize) as i64 + 1;
    if state.scratch.fuel < 0 || state.heap.len().saturating_add(work) > MAX_HEAP { Err(too_costly()) } else { Ok(()) }
}
