//! A game in progress, as the rest of the project uses it.

use crate::chance::Rng;
use crate::ending::{Ending, Side};
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, MoveError, failure, illegal};
use crate::knowledge::Knowledge;
use crate::machine::Machine;
use crate::moves::Move;
use crate::snapshot::Snapshot;
use crate::world::World;
use cardwright_codegen::state::{NextPick, StateData};
use cardwright_ir::ids::ActionId;
use cardwright_ir::program::{Program, var};
use cardwright_ir::value::{NONE, Tag, Value, bits};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The most complete moves that are ever listed.
const MAX_LISTED_MOVES: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeckChoice {
    Named(String),
    /// Card ids, repeated for copies.
    Cards(Vec<String>),
}

/// One way to go on from a partial move.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MoveOption {
    /// The move with this pick added.
    pub so_far: Move,
    pub complete: bool,
    pub action: String,
    pub description: Option<String>,
    /// The notation of the new pick.
    pub pick: Option<String>,
    pub pick_name: Option<String>,
    /// The question that the pick answers, if the game gives one.
    pub prompt: Option<String>,
    /// The picked card's id.
    pub card: Option<String>,
}

#[derive(Debug)]
pub struct State {
    pub(crate) program: Arc<Program>,
    pub(crate) core: Snapshot,
    pub(crate) knowledge: Option<Box<Knowledge>>,
}

impl Clone for State {
    fn clone(&self) -> State {
        State { program: self.program.clone(), core: self.core.clone(), knowledge: self.knowledge.clone() }
    }

    fn clone_from(&mut self, source: &State) {
        // Threads share the program, and would contend for its count of references.
        if !Arc::ptr_eq(&self.program, &source.program) {
            self.program = source.program.clone();
        }
        self.core.clone_from(&source.core);
        self.knowledge.clone_from(&source.knowledge);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &State) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.core == other.core && self.knowledge == other.knowledge
    }
}

impl State {
    /// Runs setup, up to the first decision. There may be no decks, one for all, or one for each seat. Views, samples
    /// and audits need `knowledge`.
    pub fn start(
        program: &Arc<Program>,
        decks: &[DeckChoice],
        knowledge: bool,
        world: &mut World,
    ) -> Result<State, Failure> {
        Self::begin(program, decks, knowledge.then(|| Knowledge::new(program)), world)
    }

    /// As `start`, with the knowledge that views and sights need. It gives no samples, and is faster for that.
    pub fn start_for_sight(program: &Arc<Program>, decks: &[DeckChoice], world: &mut World) -> Result<State, Failure> {
        let mut knowledge = Knowledge::new(program);
        knowledge.is_for_sight_only = true;
        Self::begin(program, decks, Some(knowledge), world)
    }

    fn begin(
        program: &Arc<Program>,
        decks: &[DeckChoice],
        knowledge: Option<Knowledge>,
        world: &mut World,
    ) -> Result<State, Failure> {
        let mut state =
            State { program: program.clone(), core: Snapshot::default(), knowledge: knowledge.map(Box::new) };
        state.core.rest.decks = chosen_decks(program, decks).map_err(|failure| *failure)?;
        if !StateData::has_room_for(program, 1) {
            let hint = "use fewer zones with piles, or fewer trackers of cells and cards";
            return Err(*failure("too-large", "the game has more places and trackers than a state has room for", hint));
        }
        state.drive(world, |machine| {
            let chosen = machine.core.rest().decks.iter().flat_map(|decks| decks.iter()).map(Vec::len).sum();
            machine.core.reset(program);
            // Each width of card set has its own code, so a game begins with the one that it is known to need.
            machine.core.widen(program, program.cards_in_setup().max(chosen));
            machine.call_routine(program.main, [Tag::Player.of(0), NONE, NONE]);
            machine.run()
        })?;
        Ok(state)
    }

    /// Runs the machine. After a failure the state is dead: nobody decides, and it has no ending.
    #[inline]
    pub(crate) fn drive(
        &mut self,
        world: &mut World,
        run: impl FnOnce(&mut Machine<'_>) -> Fallible<()>,
    ) -> Result<(), Failure> {
        let mut eval = Eval::new(&self.program, &self.core).map_err(|failure| *failure)?;
        let result = eval.drive(&mut self.knowledge, world, run);
        if result.is_err() {
            eval.core.regs.waiting = 0;
            eval.core.frames.clear();
        }
        eval.save(&mut self.core);
        result.map_err(|failure| *failure)
    }

    /// Works something out that leaves the game as it is.
    #[inline]
    pub(crate) fn look<T>(&self, run: impl FnOnce(&mut Eval<'_>) -> Fallible<T>) -> Result<T, Failure> {
        Eval::look(&self.program, &self.core).and_then(|mut eval| run(&mut eval)).map_err(|failure| *failure)
    }

    /// Who knows each card. It is empty if that is not tracked.
    pub(crate) fn known(&self) -> &[u32] {
        self.knowledge.as_ref().map_or(&[], |knowledge| &knowledge.known)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn deciders(&self) -> impl Iterator<Item = usize> + use<> {
        bits(self.core.image.regs.waiting.into())
    }

    pub(crate) fn must_decide(&self, seat: usize) -> Result<(), MoveError> {
        match self.deciders().next() {
            _ if self.deciders().any(|decider| decider == seat) => Ok(()),
            None => Err(illegal("the game is over")),
            Some(other) => Err(illegal(format!("seat {other} is to move, not seat {seat}"))),
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.core.rest.ending.as_ref()
    }

    pub fn decisions(&self) -> u64 {
        self.core.image.regs.decisions
    }

    /// The memory that a rollout's copy fills, which has no knowledge.
    pub fn bytes(&self) -> usize {
        self.core.image.bytes()
    }

    pub fn turn(&self) -> u32 {
        self.core.image.vars()[var::TURN] as u32
    }

    pub fn round(&self) -> u32 {
        self.core.image.vars()[var::ROUND] as u32
    }

    /// The ways to go on from a partial move; from the empty one, the pairs of an action and its first pick.
    pub fn options(&self, seat: usize, so_far: &Move) -> Result<Vec<MoveOption>, Failure> {
        if self.must_decide(seat).is_err() {
            return Ok(Vec::new());
        }
        let list = |eval: &mut Eval<'_>| {
            let mark = eval.mark();
            let starts = match so_far.action {
                None => eval.likely_actions()?.into_iter().map(Move::of).collect(),
                Some(_) => vec![so_far.clone()],
            };
            let mut options = Vec::new();
            for start in starts {
                let Some(cursor) = eval.follow(seat, &start, mark)? else { continue };
                let action = &eval.program.actions[start.action.unwrap_or_default()];
                let (action, description) = (action.name.clone(), action.description.clone());
                let whole = MoveOption {
                    so_far: start,
                    complete: true,
                    action,
                    description,
                    pick: None,
                    pick_name: None,
                    prompt: None,
                    card: None,
                };
                if cursor.is_complete() {
                    options.extend(so_far.action.is_none().then_some(whole));
                    continue;
                }
                eval.must_see(self.known(), seat, &cursor.action.picks[cursor.level], cursor.pool)?;
                let prompt = eval.pick_prompt(self.knowledge.as_deref(), &cursor, seat)?;
                let picks = eval.next_picks(ActionId::default(), &cursor)?.to_vec();
                options.reserve(picks.len());
                for NextPick { pick, is_last, .. } in picks {
                    options.push(MoveOption {
                        so_far: whole.so_far.with(pick),
                        complete: is_last.get() || eval.take(&cursor, pick)?.is_some_and(|next| next.is_complete()),
                        pick: Some(eval.pick_text(&cursor, seat, pick)),
                        pick_name: Some(cursor.action.picks[cursor.level].name.clone()),
                        prompt: prompt.clone(),
                        card: Tag::Card.is(pick).then(|| eval.plain_name(pick)),
                        ..whole.clone()
                    });
                }
            }
            if options.is_empty() && so_far.action.is_none() { Err(eval.stuck(seat)) } else { Ok(options) }
        };
        self.look(list)
    }

    pub fn legal_moves(&self, seat: usize) -> Result<Vec<Move>, Failure> {
        let mut moves = Vec::new();
        if self.must_decide(seat).is_ok()
            && !self.look(|eval| eval.list_moves(seat, &mut moves, MAX_LISTED_MOVES, Some(self.known())))?
        {
            let message = format!("seat {seat} has more than {MAX_LISTED_MOVES} complete moves");
            return Err(*failure("too-many-moves", message, "go through its options pick by pick"));
        }
        Ok(moves)
    }

    /// A move's notation. Ask before applying it; a move of another decision has none, and gives "?".
    pub fn write_move(&self, seat: usize, complete: &Move) -> String {
        let written =
            self.must_decide(seat).ok().and_then(|()| self.look(|eval| eval.write(seat, complete, eval.mark())).ok());
        written.flatten().unwrap_or_else(|| "?".into())
    }

    pub fn parse_move(&self, seat: usize, text: &str) -> Result<Move, MoveError> {
        self.must_decide(seat)?;
        let mut eval = Eval::look(&self.program, &self.core)?;
        eval.parse(seat, text, eval.mark(), self.known())
    }

    /// An illegal move leaves the state and the world as they were.
    pub fn apply(&mut self, seat: usize, complete: &Move, world: &mut World) -> Result<(), MoveError> {
        self.must_decide(seat)?;
        let mut refusal = Ok(());
        let result = self.drive(world, |machine| match machine.answer(seat, complete) {
            Err(MoveError::Failed(failure)) => Err(Box::new(failure)),
            answered => {
                refusal = answered;
                Ok(())
            }
        });
        result.map_err(MoveError::Failed).and(refusal)
    }

    pub fn random_move(&mut self, seat: usize, rng: &mut Rng) -> Result<Move, Failure> {
        if let Err(error) = self.must_decide(seat) {
            return Err(*failure("not-deciding", error.to_string(), "ask only the seats that must move"));
        }
        self.look(|eval| eval.random_move(seat, rng))
    }

    /// Makes random moves, lowest deciding seat first, until the end or until `decisions` reaches the limit.
    pub fn play_out(&mut self, rng: &mut Rng, world: &mut World, max_decisions: u64) -> Result<(), Failure> {
        self.drive(world, |machine| machine.play_out(rng, max_decisions))
    }

    /// The sides as they really are now, which may be a secret.
    pub fn sides(&self) -> Result<Vec<Side>, Failure> {
        let mut sides = Vec::new();
        self.look(|eval| eval.name_sides(&mut sides)).map(|()| sides)
    }

    pub fn drop_knowledge(&mut self) {
        self.knowledge = None;
    }
}

fn chosen_decks(program: &Program, choices: &[DeckChoice]) -> Fallible<Option<Arc<[Vec<Value>]>>> {
    let bad = |message: String, hint: String| failure("bad-deck", message, hint);
    if !program.reads_chosen_deck {
        let hint = "leave the decks out, or have the setup create `chosen_deck`";
        return if choices.is_empty() {
            Ok(None)
        } else {
            Err(bad("this game has no decks to choose".into(), hint.into()))
        };
    }
    if choices.len() > 1 && choices.len() != program.players {
        let message = format!("{} decks are given for {} players", choices.len(), program.players);
        return Err(bad(message, "give one for each seat, or one for all".into()));
    }
    let kind_of = |id: &str| program.symbols[..program.kinds.len()].iter().position(|known| known == id);
    let cards = |choice: Option<&DeckChoice>, part: &str| match choice {
        Some(DeckChoice::Cards(ids)) => (ids.iter())
            .map(|id| {
                let in_part = || id.split_once("::").and_then(|(part, id)| Some((part, kind_of(id)?)));
                let unknown =
                    || bad(format!("a deck holds the unknown card `{id}`"), "use the ids of `content.cards`".into());
                let (its_part, kind) = kind_of(id).map(|kind| ("", kind)).or_else(in_part).ok_or_else(unknown)?;
                Ok((its_part == part).then(|| Tag::Symbol.of(kind)))
            })
            .filter_map(Result::transpose)
            .collect(),
        named => {
            let id = if let Some(DeckChoice::Named(id)) = named { Some(id) } else { None };
            let deck = program.decks.iter().find(|deck| deck.selectable && id.is_none_or(|id| deck.id == *id));
            let list = |deck: &crate::program::Deck| match part {
                "" => Some(deck.list),
                _ => deck.parts.iter().find(|(known, _)| known == part).map(|&(_, list)| list),
            };
            deck.map(|deck| list(deck).map_or_else(Vec::new, |list| program.lists[list].clone())).ok_or_else(|| {
                let message = format!("there is no deck `{}`", id.map_or("", String::as_str));
                bad(message, format!("the decks are: {}", program.deck_ids().join(", ")))
            })
        }
    };
    // Every seat's main deck, and then every seat's cards of each part.
    let parts = [""].into_iter().chain(program.deck_parts.iter().map(String::as_str));
    let lists = parts.flat_map(|part| (0..program.players).map(move |seat| (part, seat)));
    lists.map(|(part, seat)| cards(choices.get(seat).or(choices.first()), part)).collect::<Fallible<_>>().map(Some)
}
