//! wasmtime's two compilers, and the memories that their code runs on.

use crate::failure::{Failure, Fallible, failure};
use cardwright_codegen::state::PAGES;
use std::sync::LazyLock;
use wasmtime::{Config, Engine, Memory, MemoryType, OptLevel, RegallocAlgorithm, Store, Strategy};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    #[default]
    Baseline,
    Optimised,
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
    if strategy == Strategy::Winch {
        // Cranelift still compiles the ways into and out of each module, which is half the time that a small one takes.
        config.cranelift_opt_level(OptLevel::None).cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
    }
    let is_profiled = std::env::var_os("CARDWRIGHT_PERF_MAP").is_some();
    config.debug_symbols(is_profiled);
    if is_profiled {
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

pub(super) fn cannot_run(error: &wasmtime::Error) -> Box<Failure> {
    let hint = "if the system limits memory, raise that or use fewer threads; otherwise please report this";
    failure("cannot-run", format!("the game's code cannot be run: {error:#}"), hint)
}
