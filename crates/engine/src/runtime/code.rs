//! A program's machine code. A game starts on code that is quick to make, and moves to code that is quick to run once it
//! has done about as much work as making that takes. Both play alike, so nothing depends on when that happens.

use crate::failure::{Fallible, failure};
use cardwright_codegen::interface::Site;
use cardwright_codegen::state::{Constants, PAGES};
use cardwright_codegen::{Included, Late, Member, Part, Pool, Request, Tables, generate};
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use wasmtime::{Config, Engine, Memory, MemoryType, Module, Store, Strategy};

const MOST_SHARED_BYTES: usize = 8 << 20;
const MOST_SHARED_MODULES: usize = 3_000;
const MAX_MEGABYTES: usize = 64;
/// Optimising a function takes time that grows faster than its size.
const LARGEST_OPTIMISED: usize = 300_000;
/// A program's size is the number of its instructions and of its expressions' parts. One that is no larger than the first
/// of these is generated whole from the start, and one no larger than the second once it is optimised.
const LARGEST_WHOLE: [u64; 2] = [1_000, 40_000];
/// Optimising takes about as long, for each unit of size, as it saves in this many steps of play.
const STEPS_TO_OPTIMISE: u64 = 3_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Baseline,
    Optimised,
}

#[derive(Default)]
pub(super) struct Code {
    generated: Mutex<Generated>,
    pub pool: Arc<Pool>,
    /// The work that the baseline code has done, and how much of that is worth optimising for.
    work: AtomicU64,
    worth: AtomicU64,
    size: u64,
}

#[derive(Default)]
struct Generated {
    tables: RefCell<Tables>,
    units: BTreeMap<(Part, usize, Tier), Arc<Unit>>,
    /// The functions that have been called for, which are what the optimised code of a very large program includes.
    called: BTreeSet<Member>,
}

/// What a part is made from, where the program alone does not say.
#[derive(Clone, Copy, Default)]
pub(super) struct Source<'s> {
    pub lone: Option<&'s Expr>,
    pub late: Option<&'s Late>,
}

/// One part of a program, for one width of card set.
pub(super) struct Unit {
    pub sites: Vec<Site>,
    pub lates: Vec<Late>,
    compiled: Arc<Compiled>,
}

struct Compiled {
    wasm: Arc<[u8]>,
    module: OnceLock<Fallible<Module>>,
}

/// What the process's programs share. A game is compiled again for each record, each point of a sweep and each edit, and
/// most of its code is then the same.
#[derive(Default)]
struct Shared {
    pool: Arc<Pool>,
    modules: BTreeMap<(Tier, Arc<[u8]>), Arc<Compiled>>,
    bytes: usize,
}

static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

impl Shared {
    /// It starts afresh once it holds too much.
    fn lock() -> MutexGuard<'static, Shared> {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if shared.bytes > MOST_SHARED_BYTES
            || shared.modules.len() > MOST_SHARED_MODULES
            || shared.pool.with_bytes(<[u8]>::len) > Constants::CAPACITY / 8
        {
            *shared = Shared::default();
        }
        shared
    }

    fn compiled(&mut self, tier: Tier, wasm: Arc<[u8]>) -> Arc<Compiled> {
        let new = || {
            self.bytes += wasm.len();
            Arc::new(Compiled { wasm: wasm.clone(), module: OnceLock::new() })
        };
        self.modules.entry((tier, wasm.clone())).or_insert_with(new).clone()
    }
}

impl Tier {
    pub fn engine(self) -> Fallible<&'static Engine> {
        static ENGINES: [LazyLock<wasmtime::Result<Engine>>; 2] =
            [LazyLock::new(|| new_engine(Strategy::Winch)), LazyLock::new(|| new_engine(Strategy::Cranelift))];
        ENGINES[self as usize].as_ref().map_err(cannot_run)
    }
}

fn new_engine(strategy: Strategy) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .strategy(strategy)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(cfg!(windows));
    config.memory_may_move(false).memory_reservation_for_growth(0).max_wasm_stack(1 << 20);
    if std::env::var_os("CARDWRIGHT_PERF_MAP").is_some() {
        config.profiler(wasmtime::ProfilingStrategy::PerfMap);
    }
    // With 4 GB of addresses set aside for a memory, no access needs a check. A cap on address space may not allow that.
    let guarded = Engine::new(config.memory_guard_size(PAGES << 16))?;
    let mut store = Store::new(&guarded, ());
    if strategy == Strategy::Cranelift && (0..ROOM_FOR).all(|_| new_memory(&mut store).is_ok()) {
        return Ok(guarded);
    }
    Engine::new(config.memory_reservation(PAGES << 16).memory_guard_size(1 << 16))
}

/// So many guarded memories must fit, since each thread has its own.
const ROOM_FOR: usize = 64;

pub(super) fn new_memory<T>(store: &mut Store<T>) -> wasmtime::Result<Memory> {
    Memory::new(store, MemoryType::new(PAGES as u32, Some(PAGES as u32)))
}

pub(super) fn cannot_run(error: &wasmtime::Error) -> Box<crate::Failure> {
    let hint = "if the system limits memory, raise that or use fewer threads; otherwise please report this";
    failure("cannot-run", format!("the game's code cannot be run: {error:#}"), hint)
}

fn too_large(what: String) -> Box<crate::Failure> {
    failure("too-large", what, "use fewer or shorter rules, or a smaller pool of cards")
}

impl Code {
    pub fn of(program: &Program) -> &Code {
        let code = program.code.get_or_init(|| {
            let instructions: usize = program.routines.iter().map(|routine| routine.code.len()).sum();
            let size = (instructions + program.exprs.iter().map(Expr::size).sum::<usize>()) as u64;
            let pool = Shared::lock().pool.clone();
            let generated =
                Mutex::new(Generated { tables: Tables::in_pool(pool.clone()).into(), ..Generated::default() });
            Box::new(Code {
                generated,
                pool,
                size,
                worth: (STEPS_TO_OPTIMISE * size.min(LARGEST_WHOLE[1])).into(),
                ..Code::default()
            })
        });
        code.downcast_ref().expect("only the engine keeps anything there")
    }

    #[inline]
    pub fn tier(&self) -> Tier {
        if self.work.load(Relaxed) > self.worth.load(Relaxed) { Tier::Optimised } else { Tier::Baseline }
    }

    pub fn note_work(&self, work: u64) {
        self.work.fetch_add(work, Relaxed);
    }

    /// Also adds to `tables` what they lack of the program's.
    pub fn unit(
        &self,
        program: &Program,
        key @ (part, width, tier): (Part, usize, Tier),
        source: Source<'_>,
        tables: &mut Constants,
    ) -> Fallible<Arc<Unit>> {
        let mut generated = self.generated.lock().unwrap_or_else(PoisonError::into_inner);
        let Generated { tables: all, units, called } = &mut *generated;
        let unit = units.entry(key).or_insert_with(|| {
            let included = match (part, tier) {
                (Part::Late { member, .. }, _) => {
                    called.insert(member);
                    Included::Only([member].into())
                }
                _ if self.size <= LARGEST_WHOLE[tier as usize] => Included::All,
                (_, Tier::Optimised) => Included::Only(called.clone()),
                (_, Tier::Baseline) => Included::Only(BTreeSet::new()),
            };
            let module = generate(
                program,
                &Request {
                    part,
                    width,
                    lone: source.lone,
                    late: source.late,
                    included: &included,
                    is_for_speed: tier == Tier::Optimised,
                },
                all,
            );
            if module.largest > LARGEST_OPTIMISED && tier == Tier::Baseline {
                self.worth.store(u64::MAX, Relaxed);
            }
            Arc::new(Unit {
                sites: module.sites,
                lates: module.lates,
                compiled: Shared::lock().compiled(tier, module.bytes.into()),
            })
        });
        let has_room = self.pool.with_bytes(|all| {
            tables.extend_from_slice(&all[tables.len()..]);
            all.len() <= Constants::CAPACITY
        });
        let refusal =
            || too_large(format!("the game's tables come to more than {} MB", Constants::CAPACITY / 1_000_000));
        has_room.then(|| unit.clone()).ok_or_else(refusal)
    }
}

impl Unit {
    pub fn module(&self, tier: Tier) -> Fallible<&Module> {
        let compile = || match self.compiled.wasm.len() >> 20 {
            ..MAX_MEGABYTES => Module::from_binary(tier.engine()?, &self.compiled.wasm)
                .map_err(|error| too_large(format!("the game's code cannot be compiled: {error:#}"))),
            _ => Err(too_large(format!("the game's code comes to more than {MAX_MEGABYTES} MB"))),
        };
        self.compiled.module.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

/// Has a program's code optimised at once, for work that is known to be long.
pub fn optimise_code(program: &Program) {
    let code = Code::of(program);
    if code.tier() == Tier::Baseline {
        code.note_work(u64::MAX >> 3);
    }
}
