//! Runs a game until a player must decide or it is over. The generated code does that, and leaves to this module the steps
//! that are rare or the same in every game, and all that only the log and knowledge need.

mod answers;
mod arrange;
mod cards;
mod clues;
mod creation;
mod endings;
mod hooks;
mod imagining;
mod logging;
mod plans;
mod showing;
mod shuffling;
mod stack;
mod state_rules;
mod tracker_lines;
mod triggers;

use crate::eval::Eval;
use crate::failure::{Failure, Fallible, MoveError, failure, illegal};
use crate::knowledge::Knowledge;
use crate::log::Movement;
use crate::moves::Move;
use crate::{Chance, Rng, World};
use cardwright_codegen::interface::exit;
use cardwright_codegen::state::{FUEL, Flag, Frame, MAX_FRAMES, MAX_LOCALS, STEP_BUDGET, StoredCall};
use cardwright_codegen::{Entry, Part};
use cardwright_ir::ids::RoutineId;
use cardwright_ir::instr::{FIXED_SLOTS, SELF};
use cardwright_ir::program::var;
use cardwright_ir::value::{self, NONE, Tag, Value, bits};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::mem::swap;
use std::ops::{Deref, DerefMut};

pub(crate) struct Machine<'a> {
    pub eval: Eval<'a>,
    pub outside: Held,
}

/// What play needs besides the state. The generated code's calls cannot borrow, so it is put aside while they run.
pub(crate) struct Outside {
    pub world: World,
    pub knowledge: Option<Box<Knowledge>>,
    /// The log's lines for the moves that are being carried out.
    pub move_lines: std::ops::Range<usize>,
    /// What the current instruction has left to do once it has finished: see `wrap_up`.
    pub movements: Vec<Movement>,
    deferred: Vec<StoredCall>,
    unshuffled: SmallVec<[u16; 4]>,
    /// The routines of the last steps of the budget.
    trace: Vec<RoutineId>,
    /// Whether it is playing a call for a script that stands still, and whether that call has placed its failure.
    pub is_in_script: bool,
    pub is_explained: bool,
    pub imagining: imagining::Imagining,
}

/// It is empty only while the generated code or a script runs.
#[derive(Default)]
pub(crate) struct Held(Option<Box<Outside>>);

thread_local! {
    /// Spare ones, and after them that of the machine whose generated code is running.
    static ASIDE: RefCell<Vec<Held>> = const { RefCell::new(Vec::new()) };
}

impl Held {
    #[inline]
    fn take_back() -> Held {
        ASIDE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Held(Some(Outside::new())))
    }

    #[inline]
    fn put_aside(&mut self) {
        ASIDE.with_borrow_mut(|aside| aside.push(std::mem::take(self)));
    }
}

impl Deref for Held {
    type Target = Outside;

    #[inline]
    fn deref(&self) -> &Outside {
        self.0.as_deref().expect("a machine stands still while it has lent this")
    }
}

impl DerefMut for Held {
    #[inline]
    fn deref_mut(&mut self) -> &mut Outside {
        self.0.as_deref_mut().expect("a machine stands still while it has lent this")
    }
}

impl<'a> Deref for Machine<'a> {
    type Target = Eval<'a>;

    #[inline]
    fn deref(&self) -> &Eval<'a> {
        &self.eval
    }
}

impl DerefMut for Machine<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.eval
    }
}

impl Outside {
    #[cold]
    fn new() -> Box<Outside> {
        Box::new(Outside {
            world: World::new(Chance::seeded(0)),
            knowledge: None,
            move_lines: 0..0,
            movements: Vec::new(),
            deferred: Vec::new(),
            unshuffled: SmallVec::new(),
            trace: Vec::new(),
            is_in_script: false,
            is_explained: false,
            imagining: Default::default(),
        })
    }
}

impl<'a> Eval<'a> {
    /// Does something that changes the game.
    #[inline]
    pub fn drive<T>(
        &mut self,
        knowledge: &mut Option<Box<Knowledge>>,
        world: &mut World,
        run: impl FnOnce(&mut Machine<'a>) -> T,
    ) -> T {
        let mut outside = Held::take_back();
        // A failure may have left these.
        outside.movements.clear();
        outside.deferred.clear();
        outside.unshuffled.clear();
        (outside.move_lines, outside.is_explained, outside.imagining) = (0..0, false, Default::default());
        swap(&mut outside.world, world);
        swap(&mut outside.knowledge, knowledge);
        let scratch = &mut self.core.scratch;
        scratch.checks_texts = (outside.world.checks_texts || outside.world.log.is_some()).into();
        scratch.keeps_log = outside.world.log.is_some().into();
        scratch.notes_goals = outside.world.reached.is_some().into();
        let mut machine = Machine { eval: Eval::over(self.shared, self.core.lend()), outside };
        (machine.eval.base, machine.eval.is_watched) = (self.base, machine.outside.world.reached.is_some());
        let result = run(&mut machine);
        let Machine { mut eval, mut outside } = machine;
        eval.note_reached(&mut outside.world);
        swap(&mut outside.world, world);
        swap(&mut outside.knowledge, knowledge);
        outside.put_aside();
        (self.core, self.base) = (eval.core, eval.base);
        result
    }

    #[inline]
    fn note_reached(&mut self, world: &mut World) {
        if world.reached.is_some() {
            let scratch = &mut self.core.scratch;
            for (position, word) in scratch.reached.iter_mut().take(self.program.goals.len().div_ceil(64)).enumerate() {
                bits(std::mem::take(word)).for_each(|bit| world.reach(64 * position + bit));
            }
            scratch.notes_goals = Flag::NO;
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub fn is_unwatched(&self) -> bool {
        self.outside.knowledge.is_none() && self.outside.world.log.is_none()
    }

    /// Calls the generated code that may change the game.
    #[inline]
    fn call_rules(&mut self, entry: Entry, args: [Value; 4]) -> Fallible<Value> {
        let is_watched = !self.is_unwatched() || self.outside.world.reached.is_some() || self.keeps_guesses();
        self.outside.put_aside();
        let result = self.eval.call(Part::Play { is_watched }, entry, args);
        self.outside = Held::take_back();
        result
    }

    /// Pushes a frame whose first slots are all the locals from `base` on.
    #[inline]
    pub fn enter(&mut self, routine: RoutineId, base: usize) {
        let (slots, core) = (self.eval.program.routines[routine].slots, &mut *self.eval.core);
        core.locals.resize(base + slots, 0);
        core.frames.push(Frame { routine, next: 0, base, repeats: Flag::NO });
        self.base = base;
    }

    #[inline]
    pub fn call_routine(&mut self, routine: RoutineId, slots: [Value; FIXED_SLOTS]) {
        let locals = &mut self.core.locals;
        let base = locals.len();
        locals.extend_from_slice(&slots);
        self.enter(routine, base);
    }

    pub fn call_stored(&mut self, call: StoredCall) {
        let core = &mut *self.eval.core;
        let base = core.locals.len();
        core.locals.extend_from_slice(&core.heap[value::members(call.slots)]);
        self.enter(call.routine, base);
        if let Some(knowledge) = &mut self.outside.knowledge {
            knowledge.guesses.call_begins(&self.eval, call);
        }
    }

    #[inline]
    fn jump(&mut self, to: usize) {
        if let Some(frame) = self.core.frames.last_mut() {
            (frame.next, frame.repeats) = (to, Flag::NO);
        }
    }

    /// Makes the current step run again, after whatever it calls.
    pub fn repeat_step(&mut self) {
        if let Some(frame) = self.core.frames.last_mut() {
            (frame.next, frame.repeats) = (frame.next - 1, Flag::YES);
        }
    }

    pub fn run(&mut self) -> Fallible<()> {
        self.play(Entry::Run, [0; 4]).map(drop)
    }

    pub fn answer(&mut self, seat: usize, answer: &Move) -> Result<(), MoveError> {
        match self.offer(answer) {
            Some(action) if self.play(Entry::Answer, [seat as Value, action.value(), 0, 0])? => Ok(()),
            _ => Err(illegal("that move is not legal now")),
        }
    }

    /// Makes random moves, lowest deciding seat first, until the end or until there have been so many decisions.
    #[inline]
    pub fn play_out(&mut self, rng: &mut Rng, most_decisions: u64) -> Fallible<()> {
        self.eval.lend_rng(rng);
        let mut outcome = Ok(());
        // Stories are brought up to date whenever play stops.
        let stride = if self.keeps_guesses() { 1 } else { u64::MAX };
        while let core = &mut *self.eval.core
            && outcome.is_ok()
            && core.regs.waiting != 0
            && core.regs.decisions < most_decisions
        {
            core.scratch.most_decisions =
                most_decisions.min(core.regs.decisions.saturating_add(stride)).min(Value::MAX as u64);
            outcome = self.run();
        }
        self.core.scratch.most_decisions = 0;
        self.eval.take_back_rng(rng);
        outcome
    }

    /// False if the move of an `Entry::Answer` is not legal.
    #[inline]
    fn play(&mut self, mut entry: Entry, args: [Value; 4]) -> Fallible<bool> {
        let mut is_first = true;
        let outcome = loop {
            let (keeps_guesses, has_open_guesses) = (self.keeps_guesses(), self.has_open_guesses());
            let (state, host) = self.core.parts();
            if std::mem::take(&mut is_first) {
                (state.scratch.fuel, state.scratch.steps, state.scratch.work) = (FUEL, 0, 0);
            }
            let is_planning = host.rest.plans.is_open();
            (state.scratch.is_planning, state.scratch.needs_care) =
                (is_planning.into(), (is_planning || has_open_guesses).into());
            state.scratch.keeps_guesses = keeps_guesses.into();
            state.scratch.is_answering = Flag::NO;
            let stepped = match self.call_rules(std::mem::replace(&mut entry, Entry::Run), args) {
                Ok(exit::STOPPED) => break Ok(()),
                Ok(exit::ILLEGAL) => return Ok(false),
                Ok(exit::PLAN) => self.plan(),
                Ok(exit::EXECUTE) => self.execute_handed_over(),
                Ok(_) => break self.stop_loop(),
                Err(failure) if self.core.scratch.is_answering.get() => Err(failure),
                Err(failure) => self.place_failure(failure, self.core.frames.last().copied()),
            };
            if stepped.is_err() {
                break stepped;
            }
        };
        let core = &*self.eval.core;
        let (top, scratch) = (core.frames.last().copied(), &core.scratch);
        let work = scratch.work + scratch.steps as u64 + (FUEL - scratch.fuel) as u64;
        self.eval.base = top.map_or(0, |frame| frame.base);
        self.outside.world.work += work;
        self.core.host_mut().note_work(work);
        if self.outside.imagining.pending.is_some() {
            self.finish_guesses(top.map_or(0, |frame| frame.next));
        }
        outcome.map(|()| true)
    }

    /// Says in which rule a failure happened. A loop that also makes lists runs out of fuel before it runs out of steps.
    #[cold]
    fn place_failure(&mut self, mut failure: Box<Failure>, frame: Option<Frame>) -> Fallible<()> {
        let Some(frame) = frame.filter(|_| !self.outside.is_explained) else { return Err(failure) };
        let routine = &self.program.routines[frame.routine];
        let span = routine.spans[frame.next.saturating_sub(1)];
        if failure.code == "too-costly" && self.core.scratch.steps > STEP_BUDGET / 50 {
            return self
                .end_loop(self.core.frames.iter().map(|frame| frame.routine).collect())
                .map_err(|it| it.at(span));
        }
        let card = self.core.locals.get(frame.base + SELF).filter(|&&card| Tag::Card.is(card));
        let card = card.map(|&card| format!("`{}`", self.plain_name(card))).filter(|id| !routine.name.contains(id));
        match card {
            _ if frame.routine == self.program.main => {}
            Some(card) => failure.message += &format!(" (in {}, for the card {card})", routine.name),
            None => failure.message += &format!(" (in {})", routine.name),
        }
        Err(failure.at(span))
    }

    fn is_too_deep(&self) -> bool {
        self.core.frames.len() > MAX_FRAMES || self.core.locals.len() > MAX_LOCALS
    }

    #[cold]
    fn stop_loop(&mut self) -> Fallible<()> {
        let span = self.core.frames.last().map(|frame| self.program.routines[frame.routine].spans[frame.next]);
        let routines = std::mem::take(&mut self.outside.trace);
        self.end_loop(routines).map_err(|failure| failure.at(span.unwrap_or_default()))
    }

    /// An endless loop is a fault, unless the game makes it a draw.
    #[cold]
    fn end_loop(&mut self, routines: Vec<RoutineId>) -> Fallible<()> {
        let Some(reason) = self.program.loop_draws.filter(|_| !self.core.rest().plans.is_open()) else {
            return Err(self.endless_loop(routines));
        };
        self.core.frames.clear();
        self.core.locals.clear();
        self.core.queue.clear();
        self.collect_garbage()?;
        self.refuel();
        self.end_game(0, reason, false)
    }

    #[cold]
    fn endless_loop(&self, mut routines: Vec<RoutineId>) -> Box<Failure> {
        if self.is_too_deep() {
            routines = self.core.frames[self.core.frames.len() / 2..].iter().map(|frame| frame.routine).collect();
        }
        routines.retain(|&routine| routine != self.program.main);
        routines.sort_unstable();
        routines.dedup();
        let names: Vec<&str> = routines.iter().map(|&routine| self.program.routines[routine].name.as_str()).collect();
        let culprits = match self.core.vars[var::PHASE] {
            _ if !names.is_empty() => names.join(" and "),
            NONE => "the flow".to_owned(),
            phase => format!("the phase `{}`", self.plain_name(phase)),
        };
        failure(
            "endless-loop",
            format!("play goes on without end and without a decision, in {culprits}"),
            "give the loop a way to stop, such as a `when` that its own effect makes false",
        )
    }
}
