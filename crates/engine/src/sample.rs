//! Full states that a seat cannot tell from the real one.

use crate::chance::Rng;
use crate::dealer::Dealer;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, failure};
use crate::guesses::STORIES;
use crate::knowledge::Knowledge;
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::{Chance, Move, World};
use cardwright_codegen::state::{Flag, StateData};
use cardwright_ir::instr::Instr;
use cardwright_ir::program::Program;
use cardwright_ir::value::{Tag, Value, index};
use std::sync::Arc;

impl State {
    /// A full state that the seat cannot tell from this one.
    pub fn sample(&self, seat: usize, rng: &mut Rng) -> Result<State, Failure> {
        let mut sample = self.clone();
        if !self.knowledge.as_ref().is_some_and(|known| known.can_sample(seat)) {
            let message = format!("nothing is tracked of what seat {seat} knows");
            return Err(*failure("no-knowledge", message, "sample for a seat of a game that tracks knowledge"));
        }
        let mut eval = Eval::new(&self.program, &self.core).map_err(|failure| *failure)?;
        resample(&mut eval, &mut sample.knowledge, seat, rng).map_err(|failure| *failure)?;
        eval.save(&mut sample.core);
        Ok(sample)
    }
}

fn resample(eval: &mut Eval<'_>, known: &mut Option<Box<Knowledge>>, seat: usize, rng: &mut Rng) -> Fallible<()> {
    let (program, Some(knowledge)) = (eval.program, known.as_deref_mut()) else { return Ok(()) };
    let planned = eval.take_back_plans(seat);
    knowledge.roll_back(true);
    end_scripts_that_know(program, &mut eval.core, knowledge, seat);
    if knowledge.guesses.has_doubts(seat) {
        let story = rng.below(STORIES);
        knowledge.guesses.rebase(eval, seat, story);
        knowledge.guesses.guess_decks(eval, seat, rng);
        knowledge.guesses.follow(eval, seat, story);
    }
    let mut dealer = Dealer::new(program, &eval.core, knowledge, seat);
    dealer.deal(eval, rng);
    knowledge.permute(&knowledge.clone(), &dealer.successor);
    retry_plan(eval, known, &planned);

    for position in 0..eval.core.sealed.len() {
        let other = eval.core.sealed[position].seat;
        if other != seat {
            let drawn = eval.random_move(other, rng)?;
            let (picks, answer) = (eval.core.new_list(drawn.picks), &mut eval.core.sealed[position]);
            (answer.action, answer.picks) = (drawn.action.unwrap_or_default(), picks);
        }
    }
    Ok(())
}

fn retry_plan(eval: &mut Eval<'_>, knowledge: &mut Option<Box<Knowledge>>, planned: &[Move]) {
    if eval.core.rest().plans.is_open() {
        eval.drive(knowledge, &mut World::new(Chance::seeded(0)), |machine| machine.retry_plan(planned));
    }
}

/// A script is replayed from its journal, which cannot be dealt afresh. So one that may hold a secret there ends with
/// its present call.
fn end_scripts_that_know(program: &Program, core: &mut StateData, knowledge: &Knowledge, seat: usize) {
    for depth in 0..core.frames.len() {
        let (frame, end) = (core.frames[depth], core.frames.get(depth + 1).map_or(core.locals.len(), |next| next.base));
        let routine = &program.routines[frame.routine];
        let Instr::Script(script) = routine.code[0] else { continue };
        let journal = frame.base + routine.slots..end;
        let is_unknown = |&value: &Value| Tag::Card.is(value) && !knowledge.knows(seat, index(value));
        if program.doubts.secret_scripts.contains(&script) || core.locals[journal].iter().any(is_unknown) {
            (core.frames[depth].next, core.frames[depth].repeats) = (routine.code.len() - 1, Flag::NO);
        }
    }
}

/// Makes many samples for a seat that must decide, to look ahead in. They differ from those of `State::sample` in that
/// they track no knowledge, and other seats have yet to give their secret answers.
pub struct Sampler {
    seat: usize,
    before: State,
    knowledge: Knowledge,
    /// Whether the samples are to have sights.
    has_sights: bool,
    /// The moves of the secret turn that the seat is planning.
    planned: Vec<Move>,
    /// For each of the seat's stories that has been needed, the state in it.
    stories: Vec<Option<(Snapshot, Dealer)>>,
}

impl Sampler {
    pub fn new(state: &State, seat: usize) -> Result<Sampler, Failure> {
        let program = &state.program;
        let Some(knowledge) = state.knowledge.as_deref().filter(|known| known.can_sample(seat)) else {
            let message = format!("nothing is tracked of what seat {seat} knows");
            return Err(*failure("no-knowledge", message, "sample for a seat of a game that tracks knowledge"));
        };
        let (mut eval, knowledge) =
            (Eval::new(program, &state.core).map_err(|it| *it)?, knowledge.before_plans().clone());
        let (planned, core) = (eval.take_back_plans(seat), &mut *eval.core);
        end_scripts_that_know(program, core, &knowledge, seat);
        while let Some(answer) = core.sealed.pop() {
            core.regs.waiting |= 1 << answer.seat;
            core.regs.decisions -= 1;
        }
        let core = eval.core.snapshot();
        let stories = (0..if knowledge.guesses.has_doubts(seat) { STORIES } else { 1 }).map(|_| None).collect();
        Ok(Sampler {
            seat,
            before: State { program: program.clone(), core, knowledge: None },
            knowledge,
            has_sights: false,
            planned,
            stories,
        })
    }

    /// As `new`, for samples in which every seat knows what it would, so that bots can play them on.
    pub fn with_knowledge(state: &State, seat: usize) -> Result<Sampler, Failure> {
        Ok(Sampler { has_sights: true, ..Sampler::new(state, seat)? })
    }

    pub fn sample(&mut self, rng: &mut Rng) -> Result<State, Failure> {
        let mut sample = State { program: self.before.program.clone(), core: Snapshot::default(), knowledge: None };
        self.sample_into(&mut sample, rng).map(|()| sample)
    }

    /// As `sample`, in the buffers of an earlier one.
    pub fn sample_into(&mut self, sample: &mut State, rng: &mut Rng) -> Result<(), Failure> {
        let (program, story) = (&self.before.program, rng.below(self.stories.len()));
        let start = self.stories[story].as_ref().map_or(&self.before.core, |(start, _)| start);
        let mut eval = Eval::new(program, start).map_err(|failure| *failure)?;
        let (_, dealer) = self.stories[story].get_or_insert_with(|| {
            self.knowledge.guesses.guess_decks(&mut eval, self.seat, rng);
            self.knowledge.guesses.follow(&mut eval, self.seat, story);
            (eval.core.snapshot(), Dealer::new(program, &eval.core, &self.knowledge, self.seat))
        });
        if !Arc::ptr_eq(&sample.program, program) {
            sample.program = program.clone();
        }
        dealer.deal(&mut eval, rng);
        sample.knowledge = self.has_sights.then(|| {
            let mut knowledge = self.knowledge.for_sight_only();
            knowledge.permute(&self.knowledge, &dealer.successor);
            Box::new(knowledge)
        });
        retry_plan(&mut eval, &mut sample.knowledge, &self.planned);
        eval.save(&mut sample.core);
        Ok(())
    }
}
