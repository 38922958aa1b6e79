//! Runs instructions until a player must decide or the game is over.

mod arrange;
mod asking;
mod cards;
mod settle;
mod trackers;

use crate::core::{Attachment, Core, Frame, StoredCall};
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::{Duration, EVENT, FIXED_SLOTS, Instr, ME, Movement, RoutineId, SELF};
use crate::knowledge::Knowledge;
use crate::program::{ACTIVE, NEXT_PLAYER, PHASE, Program, TURN, dirty};
use crate::value::{self, NONE, Tag, Value, index};
use crate::{LogKind, World};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// How many instructions may run between two decisions.
const STEP_BUDGET: usize = 1_000_000;
/// The last steps of the budget are traced, to name the rules in a loop.
const TRACED_STEPS: usize = 5_000;
const MAX_FRAMES: usize = 1_000;

pub(crate) struct Machine<'a> {
    pub eval: Eval<'a>,
    pub shared: &'a Arc<Program>,
    pub knowledge: Option<&'a mut Knowledge>,
    pub world: &'a mut World,
    /// What the current instruction has left to do once it has finished: see `wrap_up`.
    pub movements: Vec<Movement>,
    deferred: Vec<StoredCall>,
    unshuffled: Vec<u16>,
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
        Machine { eval, shared, knowledge, world, movements: Vec::new(), deferred: Vec::new(), unshuffled: Vec::new() }
    }

    /// Pushes a frame whose first slots are all the locals from `base` on.
    #[inline]
    pub fn enter(&mut self, routine: RoutineId, base: usize) {
        let slots = self.program.routines[routine].slots;
        self.eval.core.locals.resize(base + slots, 0);
        self.eval.core.frames.push(Frame { routine, next: 0, base, repeats: false });
        self.base = base;
    }

    pub fn call(&mut self, routine: RoutineId, slots: [Value; FIXED_SLOTS]) {
        let base = self.core.locals.len();
        self.core.locals.extend_from_slice(&slots);
        self.enter(routine, base);
    }

    pub fn call_stored(&mut self, call: StoredCall) {
        let core = &mut *self.eval.core;
        let base = core.locals.len();
        core.locals.extend_from_slice(&core.heap[value::members(call.slots)]);
        self.enter(call.routine, base);
    }

    #[inline]
    fn jump(&mut self, to: usize) {
        if let Some(frame) = self.core.frames.last_mut() {
            frame.next = to;
        }
    }

    /// Makes the current step run again, after whatever it calls.
    pub fn repeat_step(&mut self) {
        if let Some(frame) = self.core.frames.last_mut() {
            (frame.next, frame.repeats) = (frame.next - 1, true);
        }
    }

    pub fn run(&mut self) -> Fallible<()> {
        self.refuel();
        let mut trace = Vec::new();
        let mut outcome = Ok(());
        for step in 0.. {
            let depth = self.core.frames.len();
            if self.core.regs.waiting != 0 {
                break;
            }
            let Some(frame) = self.eval.core.frames.last_mut() else { break };
            let Frame { routine: id, next, base, .. } = *frame;
            (frame.next, frame.repeats) = (next + 1, false);
            self.base = base;
            let routine = &self.program.routines[id];
            if step >= STEP_BUDGET - TRACED_STEPS || depth > MAX_FRAMES {
                trace.push(id);
                if step == STEP_BUDGET || depth > MAX_FRAMES {
                    outcome = Err(self.endless_loop(trace).at(routine.spans[next]));
                    break;
                }
            }
            if let Err(failure) = self.execute(&routine.code[next]) {
                outcome = Err(self.in_context(failure, id, base).at(routine.spans[next]));
                break;
            }
        }
        while let Some(goal) = self.eval.reached.as_mut().and_then(Vec::pop) {
            self.world.reach(goal);
        }
        outcome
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
            Instr::Store { slot, value } => {
                let value = self.get(value)?;
                self.store(slot, value);
            }
            Instr::Jump(to) => self.jump(to),
            Instr::JumpUnless { condition, to } => {
                if self.get(condition)? == 0 {
                    self.jump(to);
                }
            }
            Instr::Next { list, member, done } => {
                let rest = value::members(self.local(list));
                if rest.is_empty() {
                    self.jump(done);
                } else {
                    let first = self.core.heap[rest.start];
                    self.store(member, first);
                    self.store(list, value::list(rest.start + 1, rest.len() - 1));
                }
            }
            Instr::Return(result) => {
                let result = result.map(|result| self.get(result)).transpose()?;
                let base = self.base;
                self.core.frames.pop();
                self.core.locals.truncate(base);
                self.core.locals.extend(result);
            }
            Instr::Set { property, subject, value, silent } => {
                let (subject, value) = (self.get(subject)?, self.get(value)?);
                self.set_tracker(property, subject, value, silent)?;
            }
            Instr::Add { property, subject, amount } => {
                let (subject, amount) = (self.get(subject)?, self.get(amount)?);
                self.add_to_tracker(property, subject, amount)?;
            }
            Instr::Move { cards, to, end, manner, moved, logged } => {
                let cards = self.get(cards)?;
                self.move_cards(cards, to, end, manner, moved, logged)?;
            }
            Instr::Ask { menu, may_skip, skipped } => {
                let seat = self.me()?;
                if !self.ask(menu, seat, [NONE, NONE], may_skip)? {
                    self.jump(skipped);
                }
            }
            Instr::Settle => {
                if self.core.regs.dirty != 0 || !self.core.queue.is_empty() || self.core.regs.out != 0 {
                    self.settle()?;
                }
                if self.core.heap.len() > self.core.regs.collect_at {
                    self.core.collect_garbage();
                }
            }
            Instr::BeginTurn { logged } => {
                let me = self.local(ME);
                self.core.vars[ACTIVE] = me;
                self.core.vars[TURN] += 1;
                self.core.regs.dirty |= dirty::property(ACTIVE) | dirty::property(TURN);
                if logged && self.world.log.is_some() {
                    let heading = format!("Turn {}: Seat {}", self.core.vars[TURN], index(me));
                    self.log_text(LogKind::Turn, heading);
                }
            }
            Instr::Advance(places) => {
                let named = std::mem::replace(&mut self.core.vars[NEXT_PLAYER], NONE);
                let next = match index(named) {
                    _ if named == NONE => self.left(self.me()?, places),
                    seat if self.core.regs.out >> seat & 1 != 0 => self.left(seat, places),
                    seat => seat,
                };
                self.store(ME, Tag::Player.of(next));
            }
            Instr::ResumeEnd(slot) => {
                let scope = self.local(slot);
                if scope != 0 {
                    self.store(slot, 0);
                    self.end_scope(scope);
                }
            }
            Instr::Reach(goal) => self.world.reach(goal),
            Instr::Log(kind, ref template) => {
                if self.world.log.is_some() {
                    self.log_template(kind, template)?;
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
            }
            Instr::Script(script) => self.run_script(script)?,
            Instr::Reset { property, value } => self.reset_tracker(property, value)?,
            Instr::AskAll { menu, players, may_skip } => self.ask_all(menu, players, may_skip)?,
            Instr::AskReaction { menu, event, ref hidden_zones } => self.ask_reaction(menu, event, hidden_zones)?,
            Instr::Choose { menu, by, look } => self.choose(menu, by, look)?,
            Instr::RunAbility { card, slot, picks } => self.run_ability(card, slot, picks)?,
            Instr::Replace { event, slot } => {
                let details = self.local(slot);
                self.eval.replace(event, details, &mut self.deferred)?;
                self.wrap_up()?;
            }
            Instr::Emit { event, details } => {
                let details = self.get(details)?;
                self.queue_triggers(event, details)?;
            }
            Instr::Attach { rule, captured, host, until, once } => {
                let (host, base) = (self.get(host)?, self.base);
                self.eval.spend(captured + self.eval.core.attachments.len())?;
                let (slots, stamp) = (self.core.capture(base..base + captured), self.core.tick());
                let phase = self.core.vars[PHASE];
                self.core.attachments.push(Attachment { rule, slots, host, until, phase, once, stamp });
                self.core.regs.dirty = dirty::ALL;
            }
            Instr::Expire(duration) => self.expire(duration),
            Instr::End(scope) => {
                self.end_scope(scope);
            }
            Instr::Eliminate { players, reason } => {
                let (players, reason) = (self.get(players)?, self.get(reason)?);
                self.eliminate(players, reason)?;
            }
            Instr::EndGame { winners, reason, capped } => {
                let (winners, reason) = (self.get(winners)?, self.get(reason)?);
                self.end_game(self.seats_of(winners)?, reason, capped)?;
            }
            _ => {
                self.execute_on_cards(instr)?;
                self.wrap_up()?;
            }
        }
        Ok(())
    }

    /// Does what must wait until an instruction has moved all its cards.
    #[inline]
    fn wrap_up(&mut self) -> Fallible<()> {
        if !self.movements.is_empty() {
            self.log_movements(None);
        }
        while let Some(instance) = self.unshuffled.pop() {
            self.shuffle(value::Place::whole(instance.into()))?;
        }
        while let Some(call) = self.deferred.pop() {
            self.call_stored(call);
        }
        Ok(())
    }

    fn expire(&mut self, ended: Duration) {
        let (me, phase) = (self.local(ME), self.core.vars[PHASE]);
        let core = &mut *self.eval.core;
        let before = core.attachments.len();
        core.attachments.retain(|attached| match (attached.until, ended) {
            (Duration::OwnNextTurn, Duration::OwnNextTurn) => core.heap[index(attached.slots) + ME] != me,
            (Duration::Phase, Duration::Phase) => attached.phase != phase,
            (until, Duration::Turn | Duration::Round) => {
                until > ended || until == Duration::Phase && attached.phase == phase && phase != NONE
            }
            _ => true,
        });
        if core.attachments.len() != before {
            core.regs.dirty = dirty::ALL;
        }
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
