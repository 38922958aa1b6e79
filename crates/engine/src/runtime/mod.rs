//! Runs a game's generated code. This is the only module that names wasmtime.
//!
//! Each thread keeps a few memories. A game is copied into one to be played or asked anything, and out again if it has
//! changed. While it is there it is a [`Live`], through which Rust reads the same bytes as the generated code.

mod code;

pub use code::optimise_code;

use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::machine::Outside;
use crate::queries::Memos;
use crate::snapshot::{Rest, Snapshot};
use cardwright_codegen::interface::{ENTRY, Fault};
use cardwright_codegen::state::{Constants, StateData};
use cardwright_codegen::{Call, Entry, Part};
use cardwright_ir::expr::Expr;
use cardwright_ir::value::Value;
use cardwright_ir::{Program, Span};
use code::{Code, Source, Tier, Unit, cannot_run, new_memory};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use wasmtime::{
    AsContext, AsContextMut, Caller, Func, Instance, Memory, Store, StoreContext, StoreContextMut, Trap, TypedFunc,
};
use zerocopy::FromBytes;

/// A store frees nothing until it is dropped, so one that has had more programs or modules than this is not used again.
const MOST_PROGRAMS: usize = 12;
const MOST_MODULES: usize = 4_000;
const MOST_IDLE: usize = 3;
/// What a call into a module counts as, in steps of play, and how many of those a thread reports at once.
const WORK_OF_A_CALL: u64 = 4;
const WORK_REPORTED: u64 = 20_000;

type EntryFunction = TypedFunc<(Value, Value, Value, Value, Value), Value>;

/// What a store holds besides its memory.
#[derive(Default)]
pub(crate) struct Host {
    pub rest: Rest,
    pub memos: Memos,
    /// Here while the generated code runs, and with the `Machine` otherwise.
    pub outside: Option<Box<Outside>>,
    trap: Option<Stop>,
    /// The first is the one whose tables are in the memory.
    programs: Vec<Linked>,
    modules: usize,
    /// That of the snapshot that the memory holds, or 0.
    version: u64,
    unreported_work: u64,
}

struct Linked {
    program: Arc<Program>,
    /// By part and width. Those that the engine calls often are few.
    entries: Vec<((Part, usize), Rc<EntryFunction>)>,
    others: BTreeMap<(Part, usize), Rc<EntryFunction>>,
}

/// Why the generated code was stopped.
enum Stop {
    Fault(Fault, Option<Span>, [Value; 2]),
    Failure(Box<Failure>),
}

struct Workspace {
    store: Store<Host>,
    memory: Memory,
    tier: Tier,
}

thread_local! {
    static IDLE: RefCell<Vec<Workspace>> = const { RefCell::new(Vec::new()) };
    static LAST_VERSION: Cell<u64> = {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        Cell::new(THREADS.fetch_add(1, Ordering::Relaxed) << 44)
    };
}

enum Access<'a> {
    Owned(Store<Host>),
    /// From inside a call that the generated code has made.
    Called(StoreContextMut<'a, Host>),
    /// A script has it.
    Lent,
}

/// A game in a module's memory.
pub(crate) struct Live<'a> {
    access: Access<'a>,
    memory: Memory,
    tier: Tier,
    /// If it is only being looked at: its version, and the extent of its locals and its heap.
    unchanged: Option<(u64, usize, usize)>,
}

impl Deref for Live<'_> {
    type Target = StateData;

    #[inline]
    fn deref(&self) -> &StateData {
        let bytes = self.memory.data(self.context());
        StateData::ref_from_bytes(&bytes[..size_of::<StateData>()]).expect("a memory begins on a page")
    }
}

impl DerefMut for Live<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut StateData {
        let memory = self.memory;
        as_state(memory.data_mut(self.context_mut()))
    }
}

#[inline(always)]
fn as_state(bytes: &mut [u8]) -> &mut StateData {
    StateData::mut_from_bytes(&mut bytes[..size_of::<StateData>()])
        .unwrap_or_else(|_| unreachable!("a memory begins on a page"))
}

impl Drop for Live<'_> {
    #[inline]
    fn drop(&mut self) {
        if matches!(self.access, Access::Owned(_)) {
            self.put_away();
        }
    }
}

impl Workspace {
    #[cold]
    fn new(tier: Tier) -> Fallible<Workspace> {
        // Its addresses may be needed for the new one.
        IDLE.with_borrow_mut(Vec::clear);
        let mut store = Store::new(tier.engine()?, Host::default());
        let memory = new_memory(&mut store).map_err(|error| cannot_run(&error))?;
        Ok(Workspace { store, memory, tier })
    }
}

impl<'a> Live<'a> {
    /// A memory with the program's tables in it, and whatever game was last there.
    #[inline]
    pub fn new(program: &Arc<Program>) -> Fallible<Live<'a>> {
        let tier = Code::of(program).tier();
        let idle =
            IDLE.with_borrow_mut(|idle| idle.iter().rposition(|it| it.tier == tier).map(|found| idle.remove(found)));
        let Workspace { store, memory, .. } = idle.map_or_else(|| Workspace::new(tier), Ok)?;
        let mut live = Live { access: Access::Owned(store), memory, tier, unchanged: None };
        if !live.host().programs.first().is_some_and(|linked| Arc::ptr_eq(&linked.program, program)) {
            live.switch_to(program);
        }
        live.scratch.reset();
        Ok(live)
    }

    #[cold]
    fn switch_to(&mut self, program: &Arc<Program>) {
        let (state, host) = self.parts();
        let position =
            host.programs.iter().position(|linked| Arc::ptr_eq(&linked.program, program)).unwrap_or_else(|| {
                host.programs.push(Linked { program: program.clone(), entries: Vec::new(), others: BTreeMap::new() });
                host.programs.len() - 1
            });
        let pool = &Code::of(program).pool;
        if host.programs.len() == 1 || !Arc::ptr_eq(&Code::of(&host.programs[0].program).pool, pool) {
            pool.with_bytes(|tables| state.scratch.constants.assign(&tables[..tables.len().min(Constants::CAPACITY)]));
        }
        host.programs.swap(0, position);
    }

    fn put_away(&mut self) {
        let unchanged = self.unchanged;
        let (state, host) = self.parts();
        host.version = unchanged.map_or(0, |(version, locals, heap)| {
            state.locals.truncate(locals);
            state.heap.truncate(heap);
            version
        });
        if host.unreported_work > WORK_REPORTED {
            Code::of(&host.programs[0].program).note_work(std::mem::take(&mut host.unreported_work));
        }
        let is_worn = host.programs.len() > MOST_PROGRAMS || host.modules > MOST_MODULES || std::thread::panicking();
        if let (Access::Owned(store), false) = (std::mem::replace(&mut self.access, Access::Lent), is_worn) {
            let workspace = Workspace { store, memory: self.memory, tier: self.tier };
            // A thread that is ending has no more use for it.
            _ = IDLE.try_with(|idle| {
                let mut idle = idle.borrow_mut();
                if idle.len() < MOST_IDLE {
                    idle.push(workspace);
                }
            });
        }
    }

    #[inline(always)]
    fn context(&self) -> StoreContext<'_, Host> {
        match &self.access {
            Access::Owned(store) => store.as_context(),
            Access::Called(context) => context.as_context(),
            Access::Lent => unreachable!("nothing runs while a script has the state"),
        }
    }

    #[inline(always)]
    fn context_mut(&mut self) -> StoreContextMut<'_, Host> {
        match &mut self.access {
            Access::Owned(store) => store.as_context_mut(),
            Access::Called(context) => context.as_context_mut(),
            Access::Lent => unreachable!("nothing runs while a script has the state"),
        }
    }

    #[inline]
    pub fn host(&self) -> &Host {
        self.context().data()
    }

    #[inline]
    pub fn host_mut(&mut self) -> &mut Host {
        match &mut self.access {
            Access::Owned(store) => store.data_mut(),
            Access::Called(context) => context.data_mut(),
            Access::Lent => unreachable!("nothing runs while a script has the state"),
        }
    }

    #[inline]
    pub fn rest(&self) -> &Rest {
        &self.host().rest
    }

    #[inline]
    pub fn rest_mut(&mut self) -> &mut Rest {
        &mut self.host_mut().rest
    }

    #[inline]
    pub fn parts(&mut self) -> (&mut StateData, &mut Host) {
        let memory = self.memory;
        let (bytes, host) = memory.data_and_store_mut(self.context_mut());
        (as_state(bytes), host)
    }

    /// Takes it out of whatever borrows the program, since rhai's callbacks cannot borrow.
    pub fn lend<'b>(&mut self) -> Live<'b> {
        let access = match std::mem::replace(&mut self.access, Access::Lent) {
            Access::Owned(store) => Access::Owned(store),
            _ => unreachable!("the generated code returns before a script runs"),
        };
        Live { access, memory: self.memory, tier: self.tier, unchanged: None }
    }

    #[inline]
    pub fn load(&mut self, snapshot: &Snapshot) {
        self.unchanged = None;
        let (state, host) = self.parts();
        if std::mem::take(&mut host.version) != snapshot.version || snapshot.version == 0 {
            state.load(&snapshot.image);
            host.rest.copy_from(&snapshot.rest);
        }
    }

    /// Promises that from now on only scratch space above the locals and the heap is written.
    #[inline]
    pub fn leave_as(&mut self, snapshot: &Snapshot) {
        let state = &**self;
        self.unchanged = Some((snapshot.version, state.locals.len(), state.heap.len()));
    }

    #[inline]
    pub fn save(&mut self, snapshot: &mut Snapshot) {
        let (state, host) = self.parts();
        state.save(&mut snapshot.image);
        snapshot.rest.copy_from(&host.rest);
        snapshot.version = LAST_VERSION.with(|last| last.replace(last.get() + 1) + 1);
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.save(&mut snapshot);
        snapshot
    }

    /// Counts towards optimising the program's code.
    #[inline]
    pub fn note_work(&mut self, work: u64) {
        if self.tier == Tier::Baseline {
            self.host_mut().unreported_work += work;
        }
    }
}

impl Eval<'_> {
    #[inline]
    pub fn call(&mut self, part: Part, entry: Entry, args: [Value; 4]) -> Fallible<Value> {
        let (state, host) = self.core.parts();
        let key = (part, state.regs.width);
        let function = match host.programs[0].entries.iter().find(|(known, _)| *known == key) {
            Some((_, function)) => function.clone(),
            None => {
                let function = self.link(key, Source::default())?;
                self.core.host_mut().programs[0].entries.push((key, function.clone()));
                function
            }
        };
        self.call_function(&function, entry, args)
    }

    /// Works out a part of one of the program's expressions.
    pub fn eval_part(&mut self, expr: &Expr) -> Fallible<Value> {
        self.call_other(Part::Lone(std::ptr::from_ref(expr).addr()), Source { lone: Some(expr), late: None })
    }

    fn call_other(&mut self, part: Part, source: Source<'_>) -> Fallible<Value> {
        let (state, host) = self.core.parts();
        let key = (part, state.regs.width);
        let function = match host.programs[0].others.get(&key) {
            Some(function) => function.clone(),
            None => {
                let function = self.link(key, source)?;
                self.core.host_mut().programs[0].others.insert(key, function.clone());
                function
            }
        };
        self.core.note_work(4 * WORK_OF_A_CALL);
        self.call_function(&function, Entry::Evaluate, [0, self.base as Value, 0, 0])
    }

    #[inline]
    fn call_function(&mut self, function: &EntryFunction, entry: Entry, [a, b, c, d]: [Value; 4]) -> Fallible<Value> {
        let scratch = &self.core.scratch;
        let before = (scratch.stack_top, scratch.modifying.len());
        self.core.note_work(WORK_OF_A_CALL);
        function
            .call(self.core.context_mut(), (entry as Value, a, b, c, d))
            .map_err(|error| self.recover(&error, before))
    }

    /// Puts back what the generated code would have on its way out, and says why it stopped.
    #[cold]
    fn recover(&mut self, error: &wasmtime::Error, (stack_top, modifying): (usize, usize)) -> Box<Failure> {
        let (state, host) = self.core.parts();
        state.scratch.stack_top = stack_top;
        state.scratch.modifying.truncate(modifying);
        match (host.trap.take(), error.downcast_ref::<Trap>()) {
            (Some(Stop::Failure(failure)), _) => failure,
            (Some(Stop::Fault(fault, span, values)), _) => placed(self.describe_fault(fault, values), span),
            (None, Some(Trap::StackOverflow | Trap::UnreachableCodeReached)) => {
                self.describe_fault(Fault::TooCostly, [0; 2])
            }
            (None, _) => cannot_run(error),
        }
    }

    #[cold]
    fn link(&mut self, key: (Part, usize), source: Source<'_>) -> Fallible<Rc<EntryFunction>> {
        let unit = Code::of(self.shared).unit(
            self.program,
            (key.0, key.1, self.core.tier),
            source,
            &mut self.core.scratch.constants,
        )?;
        let (memory, tier, program) = (self.core.memory, self.core.tier, self.shared.clone());
        let module = unit.module(tier)?.clone();
        let host = move |mut caller: Caller<'_, Host>, site: Value, a: Value, b: Value, c: Value, d: Value| {
            let live = Live { access: Access::Called(caller.as_context_mut()), memory, tier, unchanged: None };
            let served = serve(Eval::over(&program, live), (key.0, &unit), site as usize, [a, b, c, d]);
            served.map_err(|stop| {
                caller.data_mut().trap = Some(stop);
                wasmtime::Error::from(Trap::Interrupt)
            })
        };
        let mut context = self.core.context_mut();
        let imports = [Func::wrap(&mut context, host).into(), memory.into()];
        let function =
            Instance::new(&mut context, &module, &imports).and_then(|it| it.get_typed_func(&mut context, ENTRY));
        let function = Rc::new(function.map_err(|error| cannot_run(&error))?);
        context.data_mut().modules += 1;
        Ok(function)
    }
}

fn placed(failure: Box<Failure>, span: Option<Span>) -> Box<Failure> {
    span.into_iter().fold(failure, Failure::at)
}

#[inline]
fn serve(mut eval: Eval<'_>, (part, unit): (Part, &Unit), site: usize, args: [Value; 4]) -> Result<Value, Stop> {
    let site = unit.sites[site];
    let result = match site.call {
        Call::Fail(fault) => return Err(Stop::Fault(fault, site.span, [args[0], args[1]])),
        Call::Query(query) => eval.answer_query(query, args),
        Call::Late(late) => {
            let (late, is_watched) = (&unit.lates[late], part.is_watched());
            eval.call_other(
                Part::Late { member: (late.family, args[0] as usize), is_watched },
                Source { lone: None, late: Some(late) },
            )
        }
        Call::Hook(hook) => crate::machine::Machine::serve(eval, hook, args),
    };
    result.map_err(|failure| Stop::Failure(placed(failure, site.span)))
}
