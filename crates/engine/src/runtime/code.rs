//! A program's machine code. A game starts on code that is quick to make, one function at a time. Once it has done about as
//! much work as optimising takes, the functions that it has called are optimised together; and again, whenever calling
//! those that were left out has cost as much. All of it plays alike, so nothing depends on when that happens.

use super::engines::Tier;
use crate::failure::{Failure, Fallible, failure};
use cardwright_codegen::interface::Site;
use cardwright_codegen::state::Constants;
use cardwright_codegen::{Included, Late, Member, Part, Pool, Request, Tables, generate};
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use wasmtime::Module;

const MOST_SHARED_BYTES: usize = 8 << 20;
const MOST_SHARED_MODULES: usize = 3_000;
const MAX_MEGABYTES: usize = 64;
/// Optimising a function takes time that grows faster than its size.
const LARGEST_OPTIMISED: usize = 300_000;
/// A program with no more instructions and parts of expressions than this is generated whole from the start.
const LARGEST_WHOLE: usize = 1_000;
/// Optimising a byte of WebAssembly takes about as long as it saves in this many steps of play.
const STEPS_TO_OPTIMISE: u64 = 40;

/// How many times a program's code has been optimised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Generation(u32);

impl Generation {
    pub fn tier(self) -> Tier {
        if self.0 == 0 { Tier::Baseline } else { Tier::Optimised }
    }
}

pub(super) struct Code {
    generated: Mutex<Generated>,
    pub pool: Arc<Pool>,
    generation: AtomicU32,
    size: usize,
}

#[derive(Default)]
struct Generated {
    tables: RefCell<Tables>,
    units: BTreeMap<(Part, usize, Tier), Arc<Unit>>,
    /// By whether they are watched, and by width: the functions that have been called for.
    called: BTreeMap<(bool, usize), BTreeSet<Member>>,
    /// The bytes of this generation's code, and the steps of play in it that optimising would have made quicker.
    bytes: u64,
    work: u64,
    is_too_large_to_optimise: bool,
}

/// What a part is made from.
#[derive(Clone, Copy)]
pub(super) struct Source<'s> {
    pub program: &'s Program,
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
    tier: Tier,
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
            Arc::new(Compiled { tier, wasm: wasm.clone(), module: OnceLock::new() })
        };
        self.modules.entry((tier, wasm.clone())).or_insert_with(new).clone()
    }
}

fn too_large(what: String) -> Box<Failure> {
    failure("too-large", what, "use fewer or shorter rules, or a smaller pool of cards")
}

impl Code {
    pub fn of(program: &Program) -> &Arc<Code> {
        let code = program.code.get_or_init(|| {
            let instructions: usize = program.routines.iter().map(|routine| routine.code.len()).sum();
            let size = instructions + program.exprs.iter().map(Expr::size).sum::<usize>();
            let pool = Shared::lock().pool.clone();
            let generated = Generated { tables: Tables::in_pool(pool.clone()).into(), ..Generated::default() };
            Box::new(Arc::new(Code { generated: generated.into(), pool, generation: 0.into(), size }))
        });
        code.downcast_ref().expect("only the engine keeps anything there")
    }

    fn lock(&self) -> MutexGuard<'_, Generated> {
        self.generated.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn generation(&self) -> Generation {
        Generation(self.generation.load(Relaxed))
    }

    pub fn note_work(&self, generation: Generation, work: u64) {
        let mut generated = self.lock();
        if generation == self.generation() {
            generated.work += work;
            self.optimise_for(generated.work, &mut generated);
        }
    }

    fn optimise_for(&self, work: u64, generated: &mut Generated) {
        if work > generated.bytes * STEPS_TO_OPTIMISE && generated.bytes > 0 {
            self.optimise(generated);
        }
    }

    fn optimise(&self, generated: &mut Generated) {
        if !generated.is_too_large_to_optimise {
            generated.units.retain(|&(part, _, tier), _| tier == Tier::Optimised && matches!(part, Part::Late { .. }));
            (generated.bytes, generated.work) = (0, 0);
            self.generation.fetch_add(1, Relaxed);
        }
    }

    /// Also adds to `tables` what they lack of the program's.
    pub fn unit(
        &self,
        (part, width): (Part, usize),
        generation: Generation,
        Source { program, lone, late }: Source<'_>,
        tables: &mut Constants,
    ) -> Fallible<Arc<Unit>> {
        let (generated, tier) = (&mut *self.lock(), generation.tier());
        let unit = generated.units.entry((part, width, tier)).or_insert_with(|| {
            let (called, is_watched) = (&mut generated.called, part.is_watched());
            let included = match (part, tier) {
                (Part::Late { member, .. }, _) => {
                    called.entry((is_watched, width)).or_default().insert(member);
                    Included::Only([member].into())
                }
                _ if self.size <= LARGEST_WHOLE => Included::All,
                (_, Tier::Baseline) => Included::Only(BTreeSet::new()),
                // A game that has widened goes on to do what it did before.
                (_, Tier::Optimised) => Included::Only(
                    called.range((is_watched, 0)..=(is_watched, width)).flat_map(|it| it.1).copied().collect(),
                ),
            };
            let request =
                Request { part, width, lone, late, included: &included, is_for_speed: tier == Tier::Optimised };
            let module = generate(program, &request, &generated.tables);
            generated.bytes += module.bytes.len() as u64;
            generated.is_too_large_to_optimise |= module.largest > LARGEST_OPTIMISED;
            let compiled = Shared::lock().compiled(tier, module.bytes.into());
            Arc::new(Unit { sites: module.sites, lates: module.lates, compiled })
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
    pub fn module(&self) -> Fallible<&Module> {
        let Compiled { tier, wasm, module } = &*self.compiled;
        let compile = || match wasm.len() >> 20 {
            ..MAX_MEGABYTES => Module::from_binary(tier.engine()?, wasm)
                .map_err(|error| too_large(format!("the game's code cannot be compiled: {error:#}"))),
            _ => Err(too_large(format!("the game's code comes to more than {MAX_MEGABYTES} MB"))),
        };
        module.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

/// Has the code that a program has called so far optimised at once, for work that is known to be long.
pub fn optimise_code(program: &Program) {
    let code = Code::of(program);
    code.optimise(&mut code.lock());
}

/// Says that this game is one of so many that a program is to play. Once a few have shown what the rest will cost, its code
/// is optimised if that will pay, without waiting until it would have.
pub fn foresee_games(program: &Program, number: u64, games: u64) {
    const TRIAL_GAMES: u64 = 12;
    if number == TRIAL_GAMES
        && let code = Code::of(program)
        && let generated = &mut *code.lock()
        && code.generation().tier() == Tier::Baseline
    {
        code.optimise_for(generated.work.saturating_mul(games / TRIAL_GAMES), generated);
    }
}
