//! What every emitter shares: the module's functions, its tables, its calls to the engine, and the budgets.

use crate::facts::Facts;
use crate::interface::{Call, Family, Fault, HOST_ARGUMENTS, Hook, Member, Query, Site};
use crate::memory::{List, field, heap, make_list, stack_top};
use crate::state::{MAX_HEAP, STACK_END};
use crate::tables::{TableKey, Tables};
use crate::wasm::{self, Field, Function, Label, Val, Var, block, when};
use cardwright_ir::ids::{Id, TiSlice};
use cardwright_ir::value::{Tag, Value};
use cardwright_ir::{Program, Span};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// What a function is for, and which one of those it is.
pub type FunctionKey = (&'static str, [usize; 4]);

/// The ids that tell apart the functions of one name.
pub trait KeyIds {
    /// With zeros after them.
    fn padded<const N: usize>(self) -> [usize; N];
}

// Each length has its own, so that `[]` need not name a type.
impl KeyIds for [usize; 0] {
    fn padded<const N: usize>(self) -> [usize; N] {
        [0; N]
    }
}

macro_rules! key_ids {
    ($($len:literal),*) => {$(
        impl<I: Id> KeyIds for [I; $len] {
            fn padded<const N: usize>(self) -> [usize; N] {
                std::array::from_fn(|position| self.get(position).map_or(0, |&id| id.into()))
            }
        }
    )*};
}
key_ids!(1, 2, 3, 4);

type Body<'p> = Box<dyn FnOnce(&Generator<'p>, &[Val]) -> Val + 'p>;

/// The late functions that a module has itself: see `late.rs`.
pub enum Included {
    All,
    Only(BTreeSet<Member>),
}

pub(crate) type LateBody = dyn Fn(&Generator<'_>, usize, &[Val]) -> Val + Send + Sync;

/// How to generate any member of a family.
#[derive(Clone)]
pub struct Late {
    pub family: Family,
    pub(crate) params: usize,
    pub(crate) body: Arc<LateBody>,
}

pub struct Generator<'p> {
    pub program: &'p Program,
    pub facts: &'p Facts,
    pub included: &'p Included,
    /// Words in a card set.
    pub width: usize,
    pub is_watched: bool,
    /// The place in the source of what is being emitted.
    span: Cell<Option<Span>>,
    /// Counts the emitted code that may leave lists on the heap, so that whoever is done with them knows to free them.
    allocations: Cell<usize>,
    /// The parts of expressions that the current function has emitted and not yet paid for.
    pub unpaid: Cell<usize>,
    /// While a table by kind is worked out, a card's number stands for its face.
    pub is_tabulating: Cell<bool>,
    /// Where a fault leads while a test is only being tried.
    on_fault: Cell<Option<Label>>,
    tables: &'p RefCell<Tables>,
    sites: RefCell<Vec<Site>>,
    lates: RefCell<Vec<Late>>,
    numbers: RefCell<BTreeMap<FunctionKey, u32>>,
    unwritten: RefCell<VecDeque<(FunctionKey, usize, Body<'p>)>>,
}

impl<'p> Generator<'p> {
    pub fn new(
        program: &'p Program,
        facts: &'p Facts,
        included: &'p Included,
        width: usize,
        is_watched: bool,
        tables: &'p RefCell<Tables>,
    ) -> Self {
        Generator {
            program,
            facts,
            included,
            lates: RefCell::default(),
            width,
            is_watched,
            span: Cell::new(None),
            allocations: Cell::new(0),
            unpaid: Cell::new(0),
            is_tabulating: Cell::new(false),
            on_fault: Cell::new(None),
            tables,
            // The first is `wasm::NO_CASE`.
            sites: vec![Site { call: Call::Fail(Fault::NoSuchFunction), span: None }].into(),
            numbers: RefCell::default(),
            unwritten: RefCell::default(),
        }
    }

    /// The number of a function, which is written later if it is new.
    pub fn declare(&self, key: FunctionKey, params: usize, body: impl FnOnce(&Self, &[Val]) -> Val + 'p) -> u32 {
        let mut numbers = self.numbers.borrow_mut();
        let next = 1 + numbers.len() as u32;
        *numbers.entry(key).or_insert_with(|| {
            self.unwritten.borrow_mut().push_back((key, params, Box::new(body)));
            next
        })
    }

    /// Calls a function, which has one body for each name and ids. That body may depend on nothing else.
    pub fn shared<const N: usize>(
        &self,
        (name, ids): (&'static str, impl KeyIds),
        args: [Val; N],
        body: impl FnOnce(&Self, [Val; N]) -> Val + 'p,
    ) -> Val {
        let key = (name, ids.padded());
        wasm::call(self.declare(key, N, |this, params| body(this, std::array::from_fn(|n| params[n]))), &args)
    }

    /// Writes the next function that has been declared, and gives it with a name for profilers.
    pub fn next_function(&self) -> Option<(String, Function)> {
        let ((name, [a, b, c, _]), params, body) = self.unwritten.borrow_mut().pop_front()?;
        self.span.set(None);
        self.unpaid.set(0);
        Some((format!("{name} {a} {b} {c}"), wasm::function(params, |params| body(self, params))))
    }

    pub fn take_sites(&self) -> (Vec<Site>, Vec<Late>) {
        (self.sites.take(), self.lates.take())
    }

    pub fn add_late(&self, late: Late) -> usize {
        let mut lates = self.lates.borrow_mut();
        lates.push(late);
        lates.len() - 1
    }

    /// Gives the failures of some code this place, unless they have a more exact one.
    pub fn at<T>(&self, span: Span, emit: impl FnOnce() -> T) -> T {
        let outer = self.span.replace(Some(span));
        let result = emit();
        self.span.set(outer);
        result
    }

    /// An entry of a table of `len` values. Only the one is worked out if its position is known.
    pub fn lookup(
        &self,
        key: (&'static str, impl Id),
        len: usize,
        position: Val,
        entry: impl Fn(usize) -> Value,
    ) -> Val {
        match position.known() {
            Some(known) if (known as usize) < len => entry(known as usize).into(),
            // Only code that cannot be reached asks for this.
            Some(_) => Val::ZERO,
            None => self.lookup_in(key, position, || (0..len).map(entry).collect()),
        }
    }

    /// As `lookup`, in a table with an entry for each item of a list.
    pub fn lookup_by_id<I: Id, T>(
        &self,
        key: (&'static str, usize),
        items: &TiSlice<I, T>,
        id: Val,
        entry: impl Fn(I) -> Value,
    ) -> Val {
        self.lookup(key, items.len(), id, |id| entry(id.into()))
    }

    pub fn lookup_in(
        &self,
        (name, id): (&'static str, impl Id),
        position: Val,
        entries: impl FnOnce() -> Vec<Value>,
    ) -> Val {
        let key = (name, id.into());
        let known = self.tables.borrow().find(key);
        let table = known.unwrap_or_else(|| {
            let entries = entries();
            self.tables.borrow_mut().add(key, &entries)
        });
        table.at(position)
    }

    pub fn has_table(&self, key: TableKey) -> bool {
        self.tables.borrow().find(key).is_some()
    }

    fn site(&self, call: Call) -> u32 {
        let mut sites = self.sites.borrow_mut();
        sites.push(Site { call, span: self.span.get() });
        sites.len() as u32 - 1
    }

    pub fn host(&self, call: Call, args: &[Val]) -> Val {
        let mut all = [Val::ZERO; 1 + HOST_ARGUMENTS];
        all[0] = self.site(call).into();
        all[1..=args.len()].copy_from_slice(args);
        wasm::call(0, &all)
    }

    pub fn query(&self, query: Query, args: &[Val]) -> Val {
        self.note_allocation();
        self.host(Call::Query(query), args)
    }

    pub fn hook(&self, hook: Hook, args: &[Val]) -> Val {
        self.host(Call::Hook(hook), args)
    }

    /// A hook that only the watched variant has.
    pub fn watch(&self, hook: Hook, args: &[Val]) -> Val {
        if self.is_watched { self.hook(hook, args) } else { Val::ZERO }
    }

    /// Whether the texts of the log are worked out, for the log or only to see that they can be.
    pub fn needs_texts(&self) -> Val {
        field!(scratch.checks_texts).get()
    }

    pub fn keeps_log(&self) -> Val {
        if self.is_watched { field!(scratch.keeps_log).get() } else { Val::ZERO }
    }

    /// As `needs_texts`. One that cannot fail is of use only to the log.
    pub fn needs_text(&self, may_fail: bool) -> Val {
        if may_fail { self.needs_texts() } else { self.keeps_log() }
    }

    pub fn reach_goal(&self, goal: usize) {
        if self.is_watched {
            let reached = field!(scratch.reached);
            Field { size: 1, ..reached }
                .at(goal / 8 % reached.size)
                .set_bits(field!(scratch.notes_goals).get() << (goal % 8));
        }
    }

    pub fn fail(&self, fault: Fault, values: [Val; 2]) {
        match self.on_fault.get().filter(|_| fault != Fault::TooCostly) {
            Some(label) => label.jump(),
            None => wasm::fail(self.site(Call::Fail(fault)), values),
        }
    }

    /// Whether a test holds or meets a fault. It must call no function that can meet one, but for being too costly.
    pub fn holds_or_faults(&self, test: impl FnOnce() -> Val) -> Val {
        let (result, mark) = (Var::new(1), heap().count());
        block(|end| {
            let outer = self.on_fault.replace(Some(end));
            result.set(test());
            self.on_fault.set(outer);
        });
        heap().len.set(mark);
        result.get()
    }

    pub fn fail_if(&self, condition: Val, fault: Fault) {
        when(condition, || self.fail(fault, [Val::ZERO; 2]));
    }

    /// The payload of a value that must have this tag.
    pub fn expect(&self, tag: Tag, value: Val) -> Val {
        when(value.is(tag).is_zero(), || self.fail(Fault::Mismatch(tag), [value, Val::ZERO]));
        value.index()
    }

    /// Pays for work that is about to be done.
    pub fn spend(&self, work: impl Into<Val>) {
        let left = field!(scratch.fuel).get() - work;
        field!(scratch.fuel).set(left);
        self.fail_if(left.lt(0), Fault::TooCostly);
    }

    /// Takes room on the heap, and gives where it starts.
    pub fn reserve(&self, words: impl Into<Val>) -> Val {
        self.note_allocation();
        let start = heap().count();
        let end = start + words;
        self.fail_if(end.gt(MAX_HEAP), Fault::TooCostly);
        heap().len.set(end);
        start
    }

    pub fn new_list(&self, members: &[Val]) -> Val {
        let start = self.reserve(members.len());
        let first = heap().at(start);
        members.iter().enumerate().for_each(|(position, &value)| crate::memory::word_after(first, position).set(value));
        make_list(start, members.len().into())
    }

    /// A new item at the end of one of the state's lists.
    pub fn push(&self, list: List) -> Field {
        self.fail_if(list.count().ge(list.capacity()), Fault::TooCostly);
        list.grow()
    }

    pub fn note_allocation(&self) {
        self.allocations.set(self.allocations.get() + 1);
    }

    /// Emits something and then frees the lists that it made.
    pub fn scratch<T>(&self, emit: impl FnOnce() -> T) -> T {
        self.scratch_but(|mark| mark, emit)
    }

    /// As `scratch`. `kept` is given the heap's extent before, and says what it is to be.
    pub fn scratch_but<T>(&self, kept: impl FnOnce(Val) -> Val, emit: impl FnOnce() -> T) -> T {
        let (before, mark) = (self.allocations.get(), heap().count());
        let result = emit();
        if self.allocations.replace(before) != before {
            heap().len.set(kept(mark));
        }
        result
    }

    /// Room on the scratch stack whose size is known only in play. It lasts until the function returns.
    pub fn stack_room(&self, words: Val) -> Field {
        wasm::stack_words(0);
        let start = stack_top().get();
        let end = start + words * 8;
        self.fail_if(end.gt(STACK_END), Fault::TooCostly);
        stack_top().set(end);
        Field::word(start, 0)
    }

    /// Marks what watchers must look at again.
    pub fn touch(&self, bits: u64) {
        field!(regs.dirty).set_bits(bits & self.program.watched);
    }
}
