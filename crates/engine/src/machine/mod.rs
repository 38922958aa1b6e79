//! Runs instructions until a player must decide or the game is over.

mod arrange;
mod asking;
mod bulk;
mod cards;
mod creation;
mod direct;
mod exchange;
mod imagining;
mod moving;
mod plans;
mod settle;
mod showing;
mod shuffling;
mod stack;
mod state_rules;
mod trackers;

pub(crate) use direct::Pilot;
pub(crate) use plans::Plans;

use crate::core::{Attachment, Core, Frame, StoredCall};
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::{Duration, EVENT, FIXED_SLOTS, Instr, ME, Movement, RoutineId, SELF};
use crate::knowledge::Knowledge;
use crate::program::{ACTIVE, NEXT_PLAYER, PHASE, Program, Storage, TURN, dirty};
use crate::value::{self, NONE, Tag, Value, index};
use crate::{LogKind, World};
use smallvec::SmallVec;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// How many jumps, calls and effects there may be between two decisions.
const STEP_BUDGET: usize = 500_000;
/// The last steps of the budget are traced, to name the rules in a loop.
const TRACED_STEPS: usize = 5_000;
const MAX_FRAMES: usize = 50_000;
/// In place of the seats that are waited for, it stops a machine that a script has started.
pub(crate) const HANDED_BACK: u32 = 1 << 31;

pub(crate) struct Machine<'a> {
    pub eval: Eval<'a>,
    pub shared: &'a Arc<Program>,
    pub knowledge: Option<&'a mut Knowledge>,
    pub world: &'a mut World,
    /// The log's lines for the moves that are being carried out.
    pub move_lines: std::ops::Range<usize>,
    /// What the current instruction has left to do once it has finished: see `wrap_up`.
    pub movements: Vec<Movement>,
    deferred: Vec<StoredCall>,
    unshuffled: SmallVec<[u16; 4]>,
    /// The cards whose move is put off, which a draw must look past.
    put_off: SmallVec<[usize; 4]>,
    /// Whether it is playing a call for a script that stands still, and whether such a machine has placed the failure.
    pub is_in_script: bool,
    pub is_explained: bool,
    imagining: imagining::Imagining,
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

impl<'a> Machine<'a> {
    pub fn new(
        shared: &'a Arc<Program>,
        core: &'a mut Core,
        knowledge: Option<&'a mut Knowledge>,
        world: &'a mut World,
    ) -> Machine<'a> {
        let mut eval = Eval::new(shared, core);
        eval.reached = world.reached.as_ref().map(|_| Vec::new());
        Machine {
            eval,
            shared,
            knowledge,

            world,
            move_lines: 0..0,
            movements: Vec::new(),
            deferred: Vec::new(),
            unshuffled: SmallVec::new(),
            put_off: SmallVec::new(),
            is_in_script: false,
            is_explained: false,
            imagining: Default::default(),
        }
    }

    /// Pushes a frame whose first slots are all the locals from `base` on.
    #[inline]
    pub fn enter(&mut self, routine: RoutineId, base: usize) {
        let slots = self.program.routines[routine].slots;
        self.eval.core.locals.resize(base + slots, 0);
        self.eval.core.frames.push(Frame { routine, next: 0, base, repeats: false });
        self.base = base;
    }

    #[inline(always)]
    pub fn call(&mut self, routine: RoutineId, slots: [Value; FIXED_SLOTS]) {
        // Writing a block of fixed size and cutting it short is faster than filling a length that is not known.
        let (base, mut block) = (self.core.locals.len(), [0; 8]);
        block[..FIXED_SLOTS].copy_from_slice(&slots);
        self.core.locals.extend(block);
        self.enter(routine, base);
    }

    pub fn call_stored(&mut self, call: StoredCall) {
        let core = &mut *self.eval.core;
        let base = core.locals.len();
        core.locals.extend_from_slice(&core.heap[value::members(call.slots)]);
        self.enter(call.routine, base);
        if let Some(knowledge) = &mut self.knowledge {
            knowledge.guesses.call_begins(&self.eval, call);
        }
    }

    #[inline]
    fn jump(&mut self, to: usize) {
        if let Some(frame) = self.core.frames.last_mut() {
            (frame.next, frame.repeats) = (to, false);
        }
    }

    /// Makes the current step run again, after whatever it calls.
    pub fn repeat_step(&mut self) {
        if let Some(frame) = self.core.frames.last_mut() {
            (frame.next, frame.repeats) = (frame.next - 1, true);
        }
    }

    pub fn run(&mut self) -> Fallible<()> {
        self.run_with(None)
    }

    /// A pilot answers the simplest questions on the way.
    pub fn run_with(&mut self, pilot: Option<&mut Pilot<'_>>) -> Fallible<()> {
        let mut pilot = pilot.filter(|_| self.is_unwatched() && self.world.reached.is_none());
        self.refuel();
        let (mut steps, mut trace, mut outcome) = (0, Vec::new(), Ok(()));
        while let Some(&Frame { routine: id, mut next, base, .. }) =
            self.core.frames.last().filter(|_| self.core.regs.waiting == 0)
        {
            self.base = base;
            steps += 1;
            let routine = &self.program.routines[id];
            let is_too_deep = self.core.frames.len() > MAX_FRAMES;
            if steps >= STEP_BUDGET - TRACED_STEPS || is_too_deep {
                trace.push(id);
                if steps >= STEP_BUDGET || is_too_deep {
                    outcome = self.end_loop(trace).map_err(|failure| failure.at(routine.spans[next]));
                    break;
                }
            }
            let ran = match self.core.plans.is_open() || self.keeps_guesses() {
                false => self.run_frame::<false>(&routine.code, &mut next, &mut steps, &mut pilot),
                true => self.run_frame_with_care(&routine.code, &mut next, &mut steps),
            };
            if let Err(failure) = ran {
                if self.is_explained {
                    return Err(failure);
                }
                // A loop that also makes lists runs out of fuel before it runs out of steps.
                let is_loop = failure.code == "too-costly" && steps > STEP_BUDGET / 50;
                let stack = self.core.frames.iter().map(|frame| frame.routine).collect();
                let ended = if is_loop { self.end_loop(stack) } else { Err(self.in_context(failure, id, base)) };
                outcome = ended.map_err(|failure| failure.at(routine.spans[next - 1]));
                break;
            }
        }
        if self.imagining.pending.is_some() {
            self.finish_guesses(self.core.frames.last().map_or(0, |frame| frame.next));
        }
        while let Some(goal) = self.eval.reached.as_mut().and_then(Vec::pop) {
            self.world.reach(goal);
        }
        self.world.work += (steps + self.fuel_spent()) as u64;
        if self.is_in_script { outcome.and_then(|()| self.spend_time(steps)) } else { outcome }
    }

    #[inline(never)]
    fn run_frame_with_care(&mut self, code: &'a [Instr], next: &mut usize, steps: &mut usize) -> Fallible<()> {
        self.run_frame::<true>(code, next, steps, &mut None)
    }
    /// Runs the top frame up to and including the first instruction that may touch the call stack. Until then its
    /// position stays in a register. With `CARE`, plans and guesses are looked after at each instruction.
    #[inline(always)]
    fn run_frame<const CARE: bool>(
        &mut self,
        code: &'a [Instr],

        next: &mut usize,
        steps: &mut usize,
        pilot: &mut Option<&mut Pilot<'_>>,
    ) -> Fallible<()> {
        loop {
            let instr = &code[*next];
            if CARE && self.core.plans.is_open() {
                if self.is_uncertain(instr) {
                    self.stop_trying();
                    return Ok(());
                }
            } else if CARE && !self.update_guesses(*next, instr) {
                return Ok(());
            }
            *next += 1;
            match *instr {
                Instr::Store { slot, value } => {
                    let value = self.get(value)?;
                    self.store(slot, value);
                }
                // Every loop has one of these, so only they need to look at the budget.
                Instr::Jump(to) if *steps < STEP_BUDGET - TRACED_STEPS => (*next, *steps) = (to, *steps + 1),
                Instr::JumpUnless { condition, to } => {
                    if self.get(condition)? == 0 {
                        *next = to;
                    }
                }
                Instr::Next { list, member, done } => {
                    let rest = value::members(self.local(list));
                    if rest.is_empty() {
                        *next = done;
                    } else {
                        let first = self.core.heap[rest.start];
                        self.store(member, first);
                        self.store(list, value::list(rest.start + 1, rest.len() - 1));
                    }
                }
                Instr::Set { property, value, silent: true, .. }
                    if let Storage::Game(offset) = self.program.properties[property].storage =>
                {
                    self.core.vars[offset] = self.get(value)?;
                    self.core.regs.dirty |= dirty::property(property);
                }
                Instr::Reset { property, value } => self.reset_tracker(property, value)?,
                Instr::Set { property, subject, value, silent: true } => {
                    let (subject, value) = (self.get(subject)?, self.get(value)?);
                    self.set_tracker(property, subject, value, true)?;
                }
                Instr::Set { property, subject, value, silent: false }
                    if self.program.properties[property].event.is_none() =>
                {
                    let (subject, value) = (self.get(subject)?, self.get(value)?);
                    self.set_tracker(property, subject, value, false)?;
                }
                Instr::Ask { menu, .. }
                    if let Some(pilot) = pilot
                        && self.take_turns_directly(menu, code, next, pilot)? =>
                {
                    *steps = 0
                }
                Instr::AskAll { menu, players, .. }
                    if let Some(pilot) = pilot
                        && self.answer_all_directly(menu, players, pilot)? =>
                {
                    *steps = 0
                }
                Instr::Add { property, subject, amount, reason }
                    if self.program.properties[property].event.is_none() =>
                {
                    let (subject, amount) = (self.get(subject)?, self.get(amount)?);
                    self.add_to_tracker(property, subject, amount, reason)?;
                }

                Instr::Settle if self.is_quiet() || self.settles_quietly() => {}
                Instr::Settle => {
                    self.jump(*next);
                    if self.settle()? {
                        return Ok(());
                    }
                }
                Instr::Move(ref movement) if self.program.move_event.is_none() => self.move_cards(movement)?,
                Instr::BeginTurn { logged } => self.begin_turn(logged),
                Instr::Advance(places) => {
                    self.advance(places)?;
                    // It nearly always closes a loop, and a plain test is cheaper than another dispatch.
                    if let (Instr::Jump(to), true) = (&code[*next], *steps < STEP_BUDGET - TRACED_STEPS) {
                        (*next, *steps) = (*to, *steps + 1);
                    }
                }

                Instr::ResumeEnd(slot) if self.local(slot) == 0 => {}
                Instr::Expire(_) if self.core.attachments.is_empty() => {}
                Instr::Reach(goal) => self.world.reach(goal),
                Instr::Log(..) if self.world.log.is_none() && !self.world.checks_texts => {}
                Instr::Script(script) => {
                    let decisions = self.core.regs.decisions;
                    self.jump(*next);
                    self.run_script(script, pilot.as_deref_mut())?;
                    *steps *= usize::from(self.core.regs.decisions == decisions);
                    return Ok(());
                }
                _ => {
                    self.jump(*next);
                    return self.execute(instr);
                }
            }
        }
    }

    #[inline(always)]
    fn begin_turn(&mut self, logged: bool) {
        let (me, core) = (self.local(ME), &mut *self.eval.core);
        core.vars[TURN] += 1;
        core.vars[ACTIVE] = me;
        core.regs.dirty |= dirty::property(ACTIVE) | dirty::property(TURN);
        for &history in &self.eval.program.histories {
            if let Storage::Game(offset) = self.eval.program.properties[history].storage {
                core.vars[offset] = value::EMPTY_LIST;
            }
            core.regs.dirty |= dirty::property(history);
        }
        if logged && self.world.log.is_some() {
            let heading = format!("Turn {}: Seat {}", self.core.vars[TURN], index(me));
            self.log_text(LogKind::Turn, heading);
        }
    }

    #[inline(always)]
    fn advance(&mut self, places: i64) -> Fallible<usize> {
        let named = std::mem::replace(&mut self.core.vars[NEXT_PLAYER], NONE);
        let next = match index(named) {
            _ if named == NONE => self.left(self.me()?, places),
            seat if self.core.regs.out >> seat & 1 != 0 => self.left(seat, places),
            seat => seat,
        };
        self.store(ME, Tag::Player.of(next));
        Ok(next)
    }

    #[cold]
    fn in_context(&self, mut failure: Box<Failure>, routine: RoutineId, base: usize) -> Box<Failure> {
        let name = &self.program.routines[routine].name;
        let card = self.core.locals.get(base + SELF).filter(|&&card| Tag::Card.is(card));
        let card = card.map(|&card| format!("`{}`", self.plain_name(card))).filter(|id| !name.contains(id));
        match card {
            _ if routine == self.program.main => {}
            Some(card) => failure.message += &format!(" (in {name}, for the card {card})"),
            None => failure.message += &format!(" (in {name})"),
        }
        failure
    }

    /// An endless loop is a fault, unless the game makes it a draw.
    #[cold]
    fn end_loop(&mut self, routines: Vec<RoutineId>) -> Fallible<()> {
        let Some(reason) = self.program.loop_draws.filter(|_| !self.core.plans.is_open()) else {
            return Err(self.endless_loop(routines));
        };
        self.core.collect_garbage();
        self.refuel();
        self.end_game(0, reason, false)
    }
    #[cold]
    fn endless_loop(&self, mut routines: Vec<RoutineId>) -> Box<Failure> {
        if self.core.frames.len() > MAX_FRAMES {
            routines = self.core.frames[MAX_FRAMES / 2..].iter().map(|frame| frame.routine).collect();
        }
        routines.retain(|&routine| routine != self.program.main);
        routines.sort_unstable();
        routines.dedup();
        let names: Vec<&str> = routines.iter().map(|&routine| self.program.routines[routine].name.as_str()).collect();
        let culprits = match self.core.vars[PHASE] {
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

    #[inline(always)]
    fn execute(&mut self, instr: &'a Instr) -> Fallible<()> {
        match *instr {
            Instr::Return(None) => {
                let core = &mut *self.eval.core;
                core.frames.pop();
                core.locals.truncate(self.eval.base);
            }
            Instr::Ask { menu, may_skip, skipped, by } => {
                let seat = self.me()?;
                if !self.ask(menu, seat, [NONE, NONE], may_skip)? {
                    self.jump(skipped);
                } else if let Some(by) = by {
                    self.delegate(by)?;
                }
            }
            _ => self.execute_rarer(instr)?,
        }
        Ok(())
    }

    /// Kept out of line so that the main loop stays small.
    #[inline(never)]
    fn execute_rarer(&mut self, instr: &'a Instr) -> Fallible<()> {
        match *instr {
            Instr::Jump(to) => self.jump(to),
            Instr::Move(ref movement) => self.move_cards(movement)?,
            Instr::Return(Some(result)) => {
                let (result, base) = (self.get(result)?, self.base);
                self.core.frames.pop();
                self.core.locals.truncate(base);
                self.core.locals.push(result);
            }
            Instr::Set { property, subject, value, silent } => {
                let (subject, value) = (self.get(subject)?, self.get(value)?);
                self.set_tracker(property, subject, value, silent)?;
            }
            Instr::Add { property, subject, amount, reason } => {
                let (subject, amount) = (self.get(subject)?, self.get(amount)?);
                self.add_to_tracker(property, subject, amount, reason)?;
            }
            Instr::ResumeEnd(slot) => {
                let scope = self.local(slot);
                self.store(slot, 0);
                self.end_scope(scope);
            }
            Instr::Log(kind, ref template) => self.log_template(kind, template)?,
            Instr::StoreInEvent { event, position, value } => {
                let (value, details) = (self.get(value)?, value::members(self.local(event)));
                if position < details.len() {
                    self.core.heap[details.start + position] = value;
                }
            }
            Instr::Call { routine, copied } => {
                let (from, base) = (self.base, self.core.locals.len());
                self.core.locals.extend_from_within(from..from + copied);
                self.enter(routine, base);
                self.guess_picks_of_ability(routine)?;
            }
            Instr::AskAll { menu, players, may_skip } => self.ask_all(menu, players, may_skip)?,
            Instr::AskPlans { menu, players } => self.ask_for_plans(menu, players)?,
            Instr::FollowPlan { menu, found } => self.follow_plan(menu, found)?,
            Instr::Poll { menu, by, .. } => {
                let by = self.get(by)?;
                self.ask(menu, self.seat(by)?, [NONE, NONE], true)?;
            }
            Instr::RunTrigger(name) => self.run_trigger(name),
            Instr::AskReaction { menu, event, ref hidden_zones } => self.ask_reaction(menu, event, hidden_zones)?,
            Instr::Choose { menu, by, look, pretext } => self.choose(menu, by, look, pretext)?,
            Instr::RunAbility { card, slot, picks } => self.run_ability(card, slot, picks)?,
            Instr::Replace { event, slot } => {
                let details = self.local(slot);
                if self.program.events[event].moves_cards {
                    self.note_removal(details);
                }
                self.eval.replace(event, details, NONE, &mut self.deferred)?;
                self.wrap_up()?;
            }
            Instr::Push { .. }
            | Instr::Counter(_)
            | Instr::Resolve
            | Instr::Resolved
            | Instr::Compete { .. }
            | Instr::Conclude(_) => self.execute_on_stack(instr)?,
            Instr::Emit { event, details } => {
                let details = self.get(details)?;
                self.queue_triggers(event, details)?;
            }
            Instr::Attach { rule, captured, host, until, once } => {
                let (host, base) = (self.get(host)?, self.base);
                self.eval.spend(captured + self.eval.core.attachments.len())?;
                let (slots, stamp) = (self.core.capture(base..base + captured), self.core.tick());
                let (phase, last_turn) = (self.core.vars[PHASE], index(self.active()) as u8);
                self.core.attachments.push(Attachment { rule, slots, host, until, phase, last_turn, once, stamp });
                // What a rule itself changes, it must then read as changed.
                self.core.moment.readings.retain(|reading| Tag::Card.is(host) && reading.card != host);
                self.core.regs.dirty = dirty::ALL;
            }
            Instr::Expire(duration) => self.expire(duration)?,
            Instr::End(scope) => {
                self.end_scope(scope);
            }
            Instr::Eliminate { players, reason } => {
                let (players, reason) = (self.get(players)?, self.get(reason)?);
                self.eliminate(players, reason)?;
            }
            Instr::EndGame { winners, reason, capped } => {
                let (winners, reason) = (self.get(winners)?, self.get(reason)?);
                self.declare_winners(self.seats_of(winners)?, reason, capped)?;
            }
            _ => {
                self.execute_on_cards(instr)?;
                self.wrap_up()?;
            }
        }
        Ok(())
    }

    /// Does what must wait until an instruction has moved all its cards.
    #[inline(always)]
    fn wrap_up(&mut self) -> Fallible<()> {
        let is_done = self.movements.is_empty() && self.unshuffled.is_empty() && self.deferred.is_empty();
        if is_done { Ok(()) } else { self.do_what_waited() }
    }

    #[inline(never)]
    fn do_what_waited(&mut self) -> Fallible<()> {
        if !self.movements.is_empty() {
            self.log_movements(None);
        }
        while let Some(instance) = self.unshuffled.pop() {
            self.shuffle(value::Place::whole(instance.into()), None)?;
        }
        self.put_off.clear();
        while let Some(call) = self.deferred.pop() {
            self.call_stored(call);
        }
        Ok(())
    }

    fn expire(&mut self, ended: Duration) -> Fallible<()> {
        let (me, phase, program) = (index(self.local(ME)), self.core.vars[PHASE], self.program);
        let core = &mut *self.eval.core;
        let before = core.attachments.len();
        core.attachments.retain_mut(|attached| match (attached.until, ended) {
            (Duration::OwnNextTurn, Duration::OwnNextTurn) => {
                let (owner, last) = (index(core.heap[index(attached.slots) + ME]), attached.last_turn);
                attached.last_turn = me as u8;
                let seats_on = |seat: usize| {
                    ((seat as i64 - i64::from(last)) * program.direction).rem_euclid(program.players as i64)
                };
                // The turn of a player who is out would have begun when play passes their seat.
                let is_passed = core.regs.out >> owner & 1 != 0 && (1..seats_on(me)).contains(&seats_on(owner));
                owner != me && !is_passed
            }
            (Duration::Phase, Duration::Phase) => attached.phase != phase,
            (until, Duration::Turn | Duration::Round) => {
                until > ended || until == Duration::Phase && attached.phase == phase && phase != NONE
            }
            _ => true,
        });
        if core.attachments.len() == before {
            return Ok(());
        }
        core.regs.dirty = dirty::ALL;
        self.retry_thwarted()
    }

    /// The seats of a list of players or teams, as bits.
    fn seats_of(&self, list: Value) -> Fallible<u32> {
        self.core.members(list).iter().try_fold(0, |seats, &member| {
            Ok(seats | if Tag::Team.is(member) { self.program.side(index(member)) } else { 1 << self.seat(member)? })
        })
    }

    /// `self` and `event` of the current frame.
    fn context(&self) -> [Value; 2] {
        [self.local(SELF), self.local(EVENT)]
    }
}
