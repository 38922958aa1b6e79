//! Runs a game's generated code. This is the only module that names wasmtime.
//!
//! Each thread keeps a few memories. A game is copied into one to be played or asked anything, and out again if it has
//! changed. While it is there it is a [`Live`], through which Rust reads the same bytes as the generated code.

mod calls;
mod code;
mod engines;

pub(crate) use calls::{Request, Stop};
pub use code::{foresee_games, optimise_code};

use crate::failure::Fallible;
use crate::memos::Memos;
use crate::snapshot::{Rest, Snapshot};
use calls::Links;
use cardwright_codegen::state::{Constants, StateData};
use cardwright_ir::Program;
use code::Code;
use engines::{Tier, cannot_run, new_memory};
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use wasmtime::{AsContext, AsContextMut, Memory, Store, StoreContext, StoreContextMut};
use zerocopy::FromBytes;

/// A store frees nothing until it is dropped, so one that has had more programs or modules than this is not used again.
const MOST_PROGRAMS: usize = 12;
const MOST_MODULES: usize = 4_000;
const MOST_IDLE: usize = 3;
/// How many steps of play a thread reports at once.
const WORK_REPORTED: u64 = 20_000;

/// What a store holds besides its memory.
#[derive(Default)]
pub(crate) struct Host {
    pub rest: Rest,
    pub memos: Memos,
    /// None only while the store is being made.
    memory: Option<Memory>,
    tier: Tier,
    links: Links,
    /// That of the snapshot that the memory holds, or 0.
    version: u128,
    last_version: u128,
    /// If the game is only being looked at: its version, and the extent of its locals and its heap.
    unchanged: Option<(u128, usize, usize)>,
    unreported_work: u64,
}

thread_local! {
    static IDLE: RefCell<Vec<Store<Host>>> = const { RefCell::new(Vec::new()) };
}

/// A game in a module's memory. It is moved about at every call, so it is kept to two words. Each look at the state
/// through it takes wasmtime a few nanoseconds: code that is run often looks once.
pub(crate) struct Live<'a>(Access<'a>);

enum Access<'a> {
    Owned(Store<Host>),
    /// From inside a call that the generated code has made.
    Called(StoreContextMut<'a, Host>),
    /// A machine or a script has it.
    Lent,
}

#[inline(always)]
fn memory_of(host: &Host) -> Memory {
    host.memory.expect("a store is given its memory as it is made")
}

impl Deref for Live<'_> {
    type Target = StateData;

    #[inline]
    fn deref(&self) -> &StateData {
        let bytes = memory_of(self.host()).data(self.context());
        StateData::ref_from_bytes(&bytes[..size_of::<StateData>()])
            .unwrap_or_else(|_| unreachable!("a memory begins on a page"))
    }
}

impl DerefMut for Live<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut StateData {
        self.parts().0
    }
}

impl Drop for Live<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if matches!(self.0, Access::Owned(_)) {
            self.put_away();
        }
    }
}

#[cold]
fn new_store(tier: Tier) -> Fallible<Store<Host>> {
    static STORES: AtomicU64 = AtomicU64::new(0);
    // Their addresses may be needed for the new one.
    IDLE.with_borrow_mut(Vec::clear);
    let last_version = u128::from(STORES.fetch_add(1, Ordering::Relaxed)) << 64;
    let mut store = Store::new(tier.engine()?, Host { tier, last_version, ..Host::default() });
    store.data_mut().memory = Some(new_memory(&mut store).map_err(|error| cannot_run(&error))?);
    Ok(store)
}

impl Host {
    /// Copies a game into the memory, unless it is there already.
    #[inline]
    pub fn load(&mut self, state: &mut StateData, snapshot: &Snapshot) {
        self.unchanged = None;
        if std::mem::take(&mut self.version) != snapshot.version || snapshot.version == 0 {
            state.load(&snapshot.image);
            self.rest.copy_from(&snapshot.rest);
        }
    }

    #[inline]
    pub fn save(&mut self, state: &StateData, snapshot: &mut Snapshot) {
        state.save(&mut snapshot.image);
        snapshot.rest.copy_from(&self.rest);
        self.last_version += 1;
        snapshot.version = self.last_version;
    }

    /// Promises that from now on only scratch space above the locals and the heap is written.
    #[inline]
    pub fn leave_as(&mut self, state: &StateData, snapshot: &Snapshot) {
        self.unchanged = Some((snapshot.version, state.locals.len(), state.heap.len()));
    }

    /// Counts steps of play towards optimising the program's code.
    #[inline]
    pub fn note_work(&mut self, work: u64) {
        self.unreported_work += if self.tier == Tier::Baseline { work } else { 0 };
    }
}

impl<'a> Live<'a> {
    /// A memory with the program's tables in it, and whatever game was last there.
    #[inline]
    pub fn new(program: &Arc<Program>) -> Fallible<Live<'a>> {
        let last = IDLE.with_borrow_mut(|idle| idle.pop_if(|store| store.data().links.are_current_for(program)));
        last.map_or_else(|| Live::ready_store(program), Ok).map(|store| Live(Access::Owned(store)))
    }

    #[cold]
    fn ready_store(program: &Arc<Program>) -> Fallible<Store<Host>> {
        let code = Code::of(program);
        let (generation, is_of_tier) = (code.generation(), |store: &Store<Host>, tier| store.data().tier == tier);
        let idle = IDLE.with_borrow_mut(|idle| {
            idle.iter().rposition(|store| is_of_tier(store, generation.tier())).map(|found| idle.remove(found))
        });
        let mut store = idle.map_or_else(|| new_store(generation.tier()), Ok)?;
        let (state, host) = Live::split(store.as_context_mut());
        if !host.links.code().is_some_and(|last| Arc::ptr_eq(&last.pool, &code.pool)) {
            let constants = &mut state.scratch.constants;
            code.pool.with_bytes(|tables| constants.assign(&tables[..tables.len().min(Constants::CAPACITY)]));
        }
        host.report_work();
        host.links.switch_to(program, generation);
        Ok(store)
    }

    fn put_away(&mut self) {
        let (state, host) = self.parts();
        host.version = host.unchanged.take().map_or(0, |(version, locals, heap)| {
            state.locals.truncate(locals);
            state.heap.truncate(heap);
            version
        });
        if host.unreported_work > WORK_REPORTED {
            host.report_work();
        }
        let (programs, modules) = host.links.counts();
        let is_worn = programs > MOST_PROGRAMS || modules > MOST_MODULES || std::thread::panicking();
        if let (Access::Owned(store), false) = (std::mem::replace(&mut self.0, Access::Lent), is_worn) {
            // A thread that is ending has no more use for it.
            _ = IDLE.try_with(|idle| {
                let mut idle = idle.borrow_mut();
                if idle.len() < MOST_IDLE {
                    idle.push(store);
                }
            });
        }
    }

    #[inline(always)]
    fn context(&self) -> StoreContext<'_, Host> {
        match &self.0 {
            Access::Owned(store) => store.as_context(),
            Access::Called(context) => context.as_context(),
            Access::Lent => unreachable!("nothing runs while the state is lent"),
        }
    }

    #[inline(always)]
    fn context_mut(&mut self) -> StoreContextMut<'_, Host> {
        match &mut self.0 {
            Access::Owned(store) => store.as_context_mut(),
            Access::Called(context) => context.as_context_mut(),
            Access::Lent => unreachable!("nothing runs while the state is lent"),
        }
    }

    #[inline(always)]
    pub fn host(&self) -> &Host {
        self.context().data()
    }

    #[inline(always)]
    pub fn host_mut(&mut self) -> &mut Host {
        match &mut self.0 {
            Access::Owned(store) => store.data_mut(),
            Access::Called(context) => context.data_mut(),
            Access::Lent => unreachable!("nothing runs while the state is lent"),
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
        Live::split(self.context_mut())
    }

    #[inline(always)]
    fn split(context: StoreContextMut<'_, Host>) -> (&mut StateData, &mut Host) {
        let (bytes, host) = memory_of(context.data()).data_and_store_mut(context);
        let state = StateData::mut_from_bytes(&mut bytes[..size_of::<StateData>()]);
        (state.unwrap_or_else(|_| unreachable!("a memory begins on a page")), host)
    }

    /// Takes it out of whatever borrows the program, since rhai's callbacks cannot borrow.
    #[inline]
    pub fn lend<'b>(&mut self) -> Live<'b> {
        match std::mem::replace(&mut self.0, Access::Lent) {
            Access::Owned(store) => Live(Access::Owned(store)),
            _ => unreachable!("the generated code returns before a script runs"),
        }
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let ((state, host), mut snapshot) = (self.parts(), Snapshot::default());
        host.save(state, &mut snapshot);
        snapshot
    }
}

impl Host {
    fn report_work(&mut self) {
        self.links.note_work(std::mem::take(&mut self.unreported_work));
    }
}
