//! Keeps each seat's stories up to date: see `guesses.rs`. Before a stretch of code that a secret can reach, it is played on
//! a twin of the state for every story. Once the real game has played it too, each story is what its twin made differently.

use super::Machine;
use crate::World;
use crate::chance::{Chance, Rng};
use crate::dealer::Dealer;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::guesses::{Guess, Holder, STORIES, Story};
use cardwright_codegen::state::HANDED_BACK;
use cardwright_ir::doubts::Stretch;
use cardwright_ir::expr::Op;
use cardwright_ir::ids::{ActionId, PropertyId, RoutineId};
use cardwright_ir::instr::{Instr, ME, Slot};
use cardwright_ir::program::{Action, Pick, Size, Storage};
use cardwright_ir::value::{NONE, Tag, Value, index, members};
use std::ops::Range;

/// Between two decisions. Only a loop that is all but endless has more, and it must not take a hundred times as long.
const MOST_STRETCHES: usize = 1_000;
/// How many guesses at the other seats' decks a seat's stories share. Each takes far longer than a stretch.
const DECK_GUESSES: usize = 4;
/// How often a secret pick is drawn again because its conditions fail.
const PICK_TRIES: usize = 8;

/// Positions in the frame at one depth of the call stack, with all that they call.
#[derive(Clone)]
struct Bounds {
    depth: usize,
    code: Range<usize>,
}

impl Bounds {
    fn holds(&self, depth: usize, position: usize) -> bool {
        depth > self.depth || depth == self.depth && self.code.contains(&position)
    }
}

/// What came of a stretch in one story.
struct Outcome {
    /// The depth and position at which it stopped. Slots mean the same only where the real game stops there too.
    stop: (usize, usize),
    /// What the seat could see by then, before any trigger was run ahead.
    in_sight: Vec<Value>,
    values: Story,
}

/// A stretch that the real game is playing.
pub(crate) struct Pending {
    bounds: Bounds,
    outcomes: Vec<(usize, Vec<Outcome>)>,
}

#[derive(Default)]
pub(crate) struct Imagining {
    pub pending: Option<Box<Pending>>,
    /// In a twin: what it is to play.
    bounds: Option<Bounds>,
    stretches: usize,
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn keeps_guesses(&self) -> bool {
        !self.program.doubts.stretches.is_empty()
            && (self.may_be_sampled() && !self.outside.is_in_script || self.outside.imagining.bounds.is_some())
    }

    /// Whether stories are kept, and any instruction may change them.
    #[inline]
    pub(super) fn has_open_guesses(&self) -> bool {
        let Imagining { pending, bounds, .. } = &self.outside.imagining;
        let holds_locals = || self.outside.knowledge.as_ref().is_some_and(|known| known.guesses.may_hold_locals);
        self.keeps_guesses() && (pending.is_some() || bounds.is_some() || holds_locals())
    }

    #[inline(always)]
    fn may_be_sampled(&self) -> bool {
        self.outside.knowledge.as_ref().is_some_and(|known| !known.is_for_sight_only)
    }

    /// Comes before each instruction. False if this is a twin that has played its stretch.
    pub(super) fn update_guesses(&mut self, position: usize, instr: &Instr) -> bool {
        let depth = self.core.frames.len();
        if let Some(bounds) = &self.outside.imagining.bounds {
            let goes_on = bounds.holds(depth, position);
            if !goes_on {
                self.jump(position);
                self.core.regs.waiting = HANDED_BACK;
            }
            return goes_on;
        }
        if self.outside.imagining.pending.as_ref().is_some_and(|pending| pending.bounds.holds(depth, position)) {
            return true;
        }
        self.finish_guesses(position);
        let routine = self.core.frames[depth - 1].routine;
        match &self.program.doubts.stretches[routine].get(position) {
            Some(Some(stretch)) if self.outside.imagining.stretches < MOST_STRETCHES => self.imagine(position, stretch),
            _ => self.drop_guesses(instr),
        }
        true
    }

    /// Before an instruction that no secret reaches: what it writes or tells is then known to all, and so is nothing in
    /// a frame that is gone.
    fn drop_guesses(&mut self, instr: &Instr) {
        let (eval, Some(knowledge)) = (&mut self.eval, &mut self.outside.knowledge) else { return };
        if !knowledge.guesses.may_hold_locals && !matches!(instr, Instr::Log(..) | Instr::Reset { .. }) {
            return;
        }
        let (program, base) = (eval.program, eval.base);
        let mut known: Vec<Holder> = instr.written_slots(program).map(|slot| Holder::Local(base + slot)).collect();
        if let Instr::Log(_, text) = instr {
            known.extend(text.values().filter_map(|value| match program.exprs[value].op {
                Op::Local(slot) => Some(Holder::Local(base + slot)),
                Op::Read(tracker) => match program.exprs[value].args[0].op {
                    Op::Local(slot) => Some(eval.tracker_of(tracker, eval.local(slot))),
                    _ => Some(Holder::Tracker(tracker, NONE)),
                },
                _ => None,
            }));
        }
        let end = if let Instr::Return(_) = instr { base } else { eval.core.locals.len() };
        knowledge.guesses.forget(!0, |holder| match (holder, instr) {
            (Holder::Local(position), _) if position >= end => true,
            (Holder::Tracker(tracker, _), Instr::Reset { property, .. }) => tracker == *property,
            _ => known.contains(&holder),
        });
    }

    pub(super) fn stop_guessing(&mut self, tracker: PropertyId, subject: Value, seats: u32) {
        let shown = self.tracker_of(tracker, subject);
        self.outside
            .knowledge
            .iter_mut()
            .for_each(|knowledge| knowledge.guesses.forget(seats, |holder| holder == shown));
        let outcomes = self.outside.imagining.pending.iter_mut().flat_map(|pending| &mut pending.outcomes);
        for outcome in outcomes.filter(|(seat, _)| seats >> *seat & 1 != 0).flat_map(|(_, outcomes)| outcomes) {
            outcome.values.retain(|(holder, _)| *holder != shown);
        }
    }

    fn imagine(&mut self, position: usize, stretch: &Stretch) {
        self.outside.imagining.stretches += 1;
        let (bounds, me) = (Bounds { depth: self.core.frames.len(), code: position..stretch.end }, self.local(ME));
        let mut outcomes = Vec::new();
        for seat in 0..self.program.players {
            let Some(knowledge) = self.outside.knowledge.as_deref() else { return };
            let is_unknown =
                |slot: &Slot| self.core.cards_of(&self.local(*slot)).any(|card| !knowledge.knows(seat, index(card)));
            let deals = stretch.is_blind || stretch.sources.iter().any(is_unknown);
            let look_alikes = if me == Tag::Player.of(seat) { &[][..] } else { &stretch.look_alikes };
            if deals || !look_alikes.is_empty() || !knowledge.guesses.of(seat).is_empty() {
                let play = |twin: &mut Machine<'_>, rng: &mut Rng| {
                    twin.jump(position);
                    twin.play_stretch(bounds.clone(), look_alikes, rng)
                };
                outcomes.push((seat, self.in_each_story(seat, deals, &stretch.results, play)));
            }
        }
        self.outside.imagining.pending = Some(Box::new(Pending { bounds, outcomes }));
    }

    fn play_stretch(&mut self, mut bounds: Bounds, look_alikes: &[ActionId], rng: &mut Rng) -> Fallible<()> {
        let program = self.program;
        let is_possible =
            |id: &ActionId| program.actions[*id].conditions.iter().all(|&it| matches!(self.test(it), Ok(true)));
        let possible: Vec<ActionId> = look_alikes.iter().copied().filter(is_possible).collect();
        if let Some(routine) = possible.get(rng.below(possible.len())).and_then(|&other| program.actions[other].routine)
        {
            self.core.frames.pop();
            self.enter(routine, self.base);
            bounds.code = 0..program.routines[routine].code.len() - 1;
        }
        self.outside.imagining.bounds = Some(bounds);
        self.run()
    }

    /// The first of the queued triggers that a secret has set off.
    fn secret_trigger(&self) -> Option<usize> {
        self.core.queue.iter().position(|call| self.program.doubts.secret_triggers.contains(&call.routine))
    }

    /// A twin ends with its stretch, so it cannot leave these to the next settle point.
    fn run_secret_triggers(&mut self) -> Fallible<()> {
        for _ in 0..MOST_STRETCHES {
            let Some(due) = self.secret_trigger().filter(|_| self.core.regs.waiting == HANDED_BACK) else { break };
            let call = self.core.queue.remove(due);
            self.core.regs.waiting = 0;
            self.call_stored(call);
            self.run()?;
        }
        Ok(())
    }

    /// As `guess_picks`, for an ability whose routine has just been called.
    pub(super) fn guess_picks_of_ability(&mut self, routine: RoutineId) -> Fallible<()> {
        if self.keeps_guesses()
            && let Some(ability) = self.program.actions.position(|it| it.routine == Some(routine))
        {
            self.guess_picks(self.me()?, ability);
        }
        Ok(())
    }

    /// As `guess_picks`, for an ability that has yet to run, and whose picks are in this slot until it does.
    #[inline]
    pub(super) fn guess_waiting_picks(&mut self, picker: usize, slot: Slot) {
        let Some(call) = self.picked_ability(slot).filter(|_| self.keeps_guesses()) else { return };
        let is_called = |it: &Action| [it.routine, it.rechecked].contains(&Some(call.routine));
        let Some(ability) = self.program.actions.position(is_called) else { return };
        self.guess_with(picker, ability, Some(slot), |twin, picks, rng| {
            let (Some(call), base) = (twin.picked_ability(slot), twin.base) else { return Ok(()) };
            twin.call_stored(call);
            let drawn = twin.draw_picks_afresh(picks, rng);
            let (start, frame) = (twin.core.heap.len(), twin.base);
            twin.core.heap.push(call.routine.value());
            twin.core.capture(frame..frame + members(call.slots).len());
            twin.core.frames.pop();
            twin.core.locals.truncate(frame);
            twin.base = base;
            let list = twin.core.list_from(start);
            twin.store(slot, list);
            drawn
        });
    }

    /// Comes after a move's picks have been put in the top frame. In the other seats' stories, the secret ones are drawn afresh.
    #[inline]
    pub(super) fn guess_picks(&mut self, picker: usize, action: ActionId) {
        self.guess_with(picker, action, None, |twin, picks, rng| twin.draw_picks_afresh(picks, rng));
    }

    /// `draw` leaves the secret picks in their own slots, or all in `list`.
    #[inline]
    fn guess_with(
        &mut self,
        picker: usize,
        action: ActionId,
        list: Option<Slot>,
        draw: impl Fn(&mut Machine<'_>, &[&Pick], &mut Rng) -> Fallible<()>,
    ) {
        let program = self.program;
        let Some(secret) = program.doubts.secret_picks.get(action).filter(|secret| !secret.is_empty()) else { return };
        // In a stretch, each story has made picks of its own.
        if !self.may_be_sampled() || self.core.rest().plans.is_open() || self.outside.imagining.pending.is_some() {
            return;
        }
        let picks: Vec<&Pick> = secret.iter().map(|&pick| &program.actions[action].picks[pick]).collect();
        let slots = list.map_or_else(|| picks.iter().map(|pick| pick.slot).collect(), |list| vec![list]);
        let draw = |twin: &mut Machine<'_>, rng: &mut Rng| draw(twin, &picks, rng);
        let others = (0..program.players).filter(|&seat| seat != picker);
        let outcomes = others.map(|seat| (seat, self.in_each_story(seat, true, &slots, draw))).collect();
        let stop = self.core.frames.last().map_or(0, |frame| frame.next);
        self.keep_outcomes(outcomes, stop);
    }

    fn draw_picks_afresh(&mut self, picks: &[&Pick], rng: &mut Rng) -> Fallible<()> {
        picks.iter().try_for_each(|pick| self.draw_pick_afresh(pick, rng))
    }

    fn draw_pick_afresh(&mut self, pick: &Pick, rng: &mut Rng) -> Fallible<()> {
        let pool = self.eval.eval(pick.combinations.unwrap_or(pick.candidates))?;
        for _ in 0..PICK_TRIES {
            rng.shuffle(&mut self.core.heap[members(pool)]);
            let (start, available) = (index(pool), members(pool).len());
            let value = match pick.size {
                Size::Many { .. } if pick.combinations.is_some() => self.core.members(pool).first().copied(),
                Size::One { optional: true } if rng.below(available + 1) == 0 => Some(NONE),
                Size::One { .. } => self.core.members(pool).first().copied(),
                Size::Many { least, most } => {
                    let [least, most] =
                        [self.get(least)?, self.get(most)?].map(|it| it.clamp(0, available as i64) as usize);
                    Some(crate::value::list(start, least + rng.below(most.saturating_sub(least) + 1)))
                }
            };
            value.into_iter().for_each(|value| self.store(pick.slot, value));
            if pick.conditions.iter().all(|&condition| matches!(self.test(condition), Ok(true))) {
                break;
            }
        }
        Ok(())
    }

    /// Does something to a twin for each of a seat's stories. With `deals`, the cards that it does not know are dealt afresh.
    fn in_each_story(
        &mut self,
        seat: usize,
        deals: bool,
        results: &[Slot],
        act: impl Fn(&mut Machine<'_>, &mut Rng) -> Fallible<()>,
    ) -> Vec<Outcome> {
        let Some(knowledge) = self.outside.knowledge.as_deref_mut() else { return Vec::new() };
        knowledge.guesses.played += 1;
        let waited = Vec::from_iter(self.eval.waiting_values().map(|(holder, _)| holder));
        let (program, real, knowledge) = (self.eval.program, self.eval.core.snapshot(), &*knowledge);
        let Ok(mut twin) = Eval::new(self.eval.shared, &real) else { return Vec::new() };
        let mut rng = Rng::new(knowledge.guesses.played, seat as u64);
        let mut world = World::new(Chance::seeded(rng.next_word()));
        let guesses = &knowledge.guesses;
        let has_own_kinds = guesses.of(seat).iter().flatten().any(|(holder, _)| matches!(holder, Holder::Kind(_)));
        let starts = if has_own_kinds {
            STORIES
        } else if guesses.doubts_decks(seat) {
            DECK_GUESSES
        } else {
            1
        };
        let mut starts = Vec::from_iter((0..starts).filter(|_| deals).map(|story| {
            twin.load(&real);
            guesses.guess_decks(&mut twin, seat, &mut rng);
            if has_own_kinds {
                guesses.follow(&mut twin, seat, story);
            }
            (twin.core.snapshot(), Dealer::new(program, &twin.core, knowledge, seat).with_trackers_in_place())
        }));
        let mut outcomes = Vec::with_capacity(STORIES);
        for story in 0..STORIES {
            let count = starts.len().max(1);
            let (start, mut dealer) =
                starts.get_mut(story % count).map_or((&real, None), |(start, dealer)| (&*start, Some(dealer)));
            twin.load(start);
            twin.core.scratch.reset();
            twin.core.regs.waiting = 0;
            guesses.follow(&mut twin, seat, story);
            dealer.iter_mut().for_each(|dealer| dealer.deal(&mut twin, &mut rng));
            // A story in which the rules fail goes on from what it had come to.
            let in_sight = twin.drive(&mut None, &mut world, |machine| {
                let acted = act(machine, &mut rng);
                let in_sight = machine.in_sight_of(seat);
                let _ = acted.and_then(|()| machine.run_secret_triggers());
                in_sight
            });
            let (stop, eval) = ((twin.core.frames.len(), twin.core.frames.last().map_or(0, |it| it.next)), &twin);
            let earlier = knowledge.guesses.of(seat).get(story).into_iter().flatten().map(|(holder, _)| *holder);
            let written = results.iter().map(|slot| Holder::Local(self.eval.base + slot));
            let mut holders = eval.secret_holders(real.image.cards().len());
            let stored = eval.waiting_values().map(|(holder, _)| holder).filter(|holder| !waited.contains(holder));
            for holder in earlier.filter(|holder| !matches!(holder, Holder::Tracker(..))).chain(written).chain(stored) {
                holders.extend((!holders.contains(&holder)).then_some(holder));
            }
            let values =
                holders.into_iter().filter_map(|holder| Some((holder, harvest(eval, dealer.as_deref(), holder)?)));
            outcomes.push(Outcome { stop, in_sight, values: values.collect() });
        }
        outcomes
    }

    /// Comes when the real game has left the stretch that was imagined, or has stopped in it, at this position.
    pub(super) fn finish_guesses(&mut self, position: usize) {
        if let Some(pending) = self.outside.imagining.pending.take() {
            self.keep_outcomes(pending.outcomes, position);
        }
    }

    fn keep_outcomes(&mut self, outcomes: Vec<(usize, Vec<Outcome>)>, position: usize) {
        // The stories have run such a trigger already, so even a value that is the same for now must be kept.
        let is_ahead = self.secret_trigger().is_some();
        let (eval, Some(knowledge)) = (&self.eval, &mut self.outside.knowledge) else { return };
        let (stop, cards) = ((eval.core.frames.len(), position), eval.core.cards.len());
        let is_local = |(holder, _): &&(Holder, Guess)| matches!(holder, Holder::Local(_));
        for (seat, outcomes) in &outcomes {
            // A story that has come to something else than the seat sees is replaced, unless all have.
            let (seat, in_sight) = (*seat, eval.in_sight_of(*seat));
            let fits = |outcome: &&Outcome| outcome.in_sight == in_sight;
            let mut fitting = outcomes.iter().filter(fits).cycle();
            let outcomes =
                Vec::from_iter(outcomes.iter().map(|own| if fits(&own) { own } else { fitting.next().unwrap_or(own) }));
            let in_step: Vec<&Outcome> = outcomes.iter().copied().filter(|outcome| outcome.stop == stop).collect();
            let differs = |(holder, guess): &(Holder, Guess)| {
                let is_kept = is_ahead && matches!(holder, Holder::Tracker(..));
                eval.guess_at(*holder).is_some_and(|real| is_kept || real != *guess)
                    && !knowledge.guesses.is_plain_to(eval, seat, *holder)
                    && guess.is_within(cards)
            };
            let stories = outcomes.iter().enumerate().map(|(number, own)| {
                let with_slots = if own.stop == stop { Some(own) } else { in_step.get(number % in_step.len().max(1)) };
                let slots = with_slots.into_iter().flat_map(|outcome| outcome.values.iter().filter(is_local));
                own.values.iter().filter(|it| !is_local(it)).chain(slots).filter(|it| differs(it)).cloned().collect()
            });
            let stories = stories.collect();
            knowledge.guesses.set(seat, stories);
        }
    }
}

/// A twin's value, with each card by the number of the real one in whose place it was dealt.
fn harvest(twin: &Eval<'_>, dealer: Option<&Dealer>, holder: Holder) -> Option<Guess> {
    let Some(dealer) = dealer else { return twin.guess_at(holder) };
    let mut guess = twin.guess_at(match holder {
        Holder::Tracker(tracker, card) if Tag::Card.is(card) => {
            Holder::Tracker(tracker, Tag::Card.of(dealer.successors()[index(card)]))
        }
        _ => holder,
    })?;
    guess.rename_cards(&|card| dealer.successors().iter().position(|&new| new == card).unwrap_or(card));
    Some(guess)
}

impl Eval<'_> {
    /// Who is asked, the sizes of the zones, and the plain values of the trackers that a seat reads.
    fn in_sight_of(&self, seat: usize) -> Vec<Value> {
        let mut seen = vec![Value::from(self.core.regs.waiting & !HANDED_BACK)];
        seen.extend(self.core.piles.iter().map(|pile| Value::from(pile.len)));
        for (id, tracker) in self.program.properties.iter_enumerated().filter(|(_, tracker)| tracker.shown) {
            let subjects =
                self.program.holders(tracker.storage).filter(|&subject| self.reader().may_read(seat, id, subject));
            let values = subjects.filter_map(|subject| self.stored(tracker.storage, subject).ok());
            seen.extend(values.filter(|&value| !Tag::Card.is(value) && !Tag::List.is(value)));
        }
        seen
    }
    /// A player stands for their team, and a card for its cell.
    fn tracker_of(&self, tracker: PropertyId, subject: Value) -> Holder {
        let subject = match self.program.properties[tracker].storage {
            Storage::Game(_) => NONE,
            Storage::Team(_) => self.reader().team(subject).map_or(subject, |team| Tag::Team.of(team)),
            Storage::Cell(_) => self.reader().cell(subject).map_or(subject, |(x, y)| crate::value::cell(x, y)),
            _ => subject,
        };
        Holder::Tracker(tracker, subject)
    }
}
