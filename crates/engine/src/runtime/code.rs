//! A program's machine code. A game starts on code that is quick to make, and moves to code that is quick to run once it
//! has done about as much work as making that takes. Both play alike, so nothing depends on when that happens.

use crate::failure::{Fallible, failure};
use cardwright_codegen::interface::Site;
use cardwright_codegen::state::{Constants, PAGES};
use cardwright_codegen::{Part, Tables, generate};
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use wasmtime::{Config, Engine, Memory, MemoryType, Module, Store, Strategy};

const MAX_MEGABYTES: usize = 64;
/// Optimising a function takes time that grows faster than its size.
const LARGEST_OPTIMISED: usize = 300_000;
/// Optimising takes about as long, for each byte of WebAssembly, as it saves in this many steps of play.
const STEPS_FOR_A_BYTE: u64 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    Baseline,
    Optimised,
}

#[derive(Default)]
pub(super) struct Code {
    generated: Mutex<Generated>,
    /// The work that the baseline code has done, and how much of that is worth optimising for.
    work: AtomicU64,
    worth: AtomicU64,
}

#[derive(Default)]
struct Generated {
    tables: RefCell<Tables>,
    units: BTreeMap<(Part, usize), Arc<Unit>>,
}

/// One part of a program, for one width of card set.
pub(super) struct Unit {
    pub wasm: Vec<u8>,
    pub sites: Vec<Site>,
    /// By tier.
    compiled: [OnceLock<Fallible<Module>>; 2],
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
    if std::env::var_os("CW_INLINE").is_some() && strategy == Strategy::Cranelift { config.compiler_inlining(wasmtime::Inlining::Yes); } // TEMP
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
        let code =
            program.code.get_or_init(|| Box::new(Code { worth: (STEPS_FOR_A_BYTE << 12).into(), ..Code::default() }));
        code.downcast_ref().expect("only the engine keeps anything there")
    }

    #[inline]
    pub fn tier(&self) -> Tier {
        if self.work.load(Relaxed) > self.worth.load(Relaxed) { Tier::Optimised } else { Tier::Baseline }
    }

    pub fn note_work(&self, work: u64) {
        self.work.fetch_add(work, Relaxed);
    }

    /// Also gives the program's tables, from the first byte that the caller lacks.
    pub fn unit(
        &self,
        program: &Program,
        key: (Part, usize),
        lone: Option<&Expr>,
        tables: &mut Constants,
    ) -> Fallible<Arc<Unit>> {
        let mut generated = self.generated.lock().unwrap_or_else(PoisonError::into_inner);
        let Generated { tables: all, units } = &mut *generated;
        let unit = units.entry(key).or_insert_with(|| {
            let module = generate(program, key.0, lone, key.1, all);
            if module.largest > LARGEST_OPTIMISED {
                self.worth.store(u64::MAX >> 1, Relaxed);
            } else if self.tier() == Tier::Baseline {
                self.worth.fetch_add(STEPS_FOR_A_BYTE * module.bytes.len() as u64, Relaxed);
            }
            Arc::new(Unit { wasm: module.bytes, sites: module.sites, compiled: Default::default() })
        });
        let all = all.borrow();
        if all.bytes().len() > Constants::CAPACITY {
            return Err(too_large(format!(
                "the game's tables come to more than {} MB",
                Constants::CAPACITY / 1_000_000
            )));
        }
        tables.extend_from_slice(&all.bytes()[tables.len()..]);
        Ok(unit.clone())
    }

    pub fn copy_tables(&self, tables: &mut Constants) {
        tables.assign(self.generated.lock().unwrap_or_else(PoisonError::into_inner).tables.borrow().bytes());
    }
}

impl Unit {
    pub fn module(&self, tier: Tier) -> Fallible<&Module> {
        let compile = || match self.wasm.len() >> 20 {
            ..MAX_MEGABYTES => Module::from_binary(tier.engine()?, &self.wasm)
                .map_err(|error| too_large(format!("the game's code cannot be compiled: {error:#}"))),
            _ => Err(too_large(format!("the game's code comes to more than {MAX_MEGABYTES} MB"))),
        };
        self.compiled[tier as usize].get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

/// Has a program's code optimised at once, for work that is known to be long.
pub fn optimise_code(program: &Program) {
    let code = Code::of(program);
    if code.tier() == Tier::Baseline {
        code.note_work(u64::MAX >> 3);
    }
}
