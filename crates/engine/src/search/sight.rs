//! One seat's cheap look at a state. Whatever is built from this alone holds no secret.

use super::Step;
use crate::eval::Eval;
use crate::failure::{Failure, failure};
use crate::knowledge::Knowledge;
use crate::moves::Move;
use crate::reader::Reader;
use crate::state::State;
use cardwright_ir::ids::{ActionId, MenuId, PropertyId};
use cardwright_ir::program::{Pick, Program, Storage};
use cardwright_ir::value::{NONE, Place, Tag, Value, index};
use smallvec::SmallVec;

pub struct Sight<'a> {
    eval: Eval<'a>,
    /// On the game's image, which costs less to look at than its memory does.
    reader: Reader<'a>,
    knowledge: &'a Knowledge,
    pub seat: usize,
}

/// A card that the seat sees or remembers.
#[derive(Debug, Clone, Copy)]
pub struct SeenCard {
    /// Names it to `Sight::read`.
    pub value: Value,
    /// The kind whose fields it has.
    pub face: usize,
    pub place: Place,
    /// A player, or none.
    pub owner: Value,
}

impl State {
    /// The state must track knowledge.
    pub fn sight(&self, seat: usize) -> Result<Sight<'_>, Failure> {
        let Some(knowledge) = self.knowledge.as_deref().filter(|_| seat < self.program.players) else {
            let message = format!("nothing is tracked of what seat {seat} knows");
            return Err(*failure("no-knowledge", message, "start the game so that it tracks knowledge"));
        };
        let eval = Eval::look(&self.program, &self.core).map_err(|failure| *failure)?;
        Ok(Sight { eval, reader: Reader { program: &self.program, board: self.core.image.board() }, knowledge, seat })
    }

    /// While another seat tries out a secret turn, the state from which this seat's sight must be taken.
    pub fn without_others_plans(&self, seat: usize) -> Option<State> {
        (self.core.rest.plans.is_open() && self.core.rest.plans.planner != seat).then(|| {
            let (mut eval, knowledge) = self.as_seen_by(crate::Viewer::Seat(seat));
            State {
                program: self.program.clone(),
                core: eval.core.snapshot(),
                knowledge: knowledge.cloned().map(Box::new),
            }
        })
    }
}

impl<'a> Sight<'a> {
    pub fn program(&self) -> &'a Program {
        self.eval.program
    }

    /// The list work that has been done for this look, which is the same on every machine.
    pub fn work(&self) -> u64 {
        self.eval.fuel_spent() as u64
    }

    /// What the seat is asked, if it must decide.
    pub fn question(&self) -> Option<MenuId> {
        let regs = &self.eval.core.regs;
        (regs.waiting >> self.seat & 1 != 0).then_some(regs.question.menu)
    }

    /// The card whose ability asks, and the card of the effect that is next to resolve.
    pub fn occasion(&self) -> impl Iterator<Item = Value> {
        let question = &self.eval.core.regs.question;
        let source = (self.question().is_some() && Tag::Card.is(question.source)).then_some(question.source);
        let waiting = self.eval.core.stack.last().map(|item| item.card).filter(|&card| Tag::Card.is(card));
        source.into_iter().chain(waiting)
    }

    pub fn is_out(&self, seat: usize) -> bool {
        self.eval.core.regs.out >> seat & 1 != 0
    }

    /// The latest open moves, newest first, each as its seat and action.
    pub fn recent_moves(&self) -> impl Iterator<Item = (usize, ActionId)> {
        self.knowledge
            .recent_moves
            .iter()
            .flatten()
            .map(|&(seat, action)| (seat.into(), ActionId::new(action as usize)))
    }

    /// As `State::steps`. For a move that is begun it gives the pick that they make, which may be an ability's.
    pub fn steps(&mut self, so_far: &Move, steps: &mut Vec<Step>) -> Result<Option<&'a Pick>, Failure> {
        self.eval.list_steps(self.seat, so_far, steps).map_err(|failure| *failure)
    }

    #[inline]
    pub fn count(&self, instance: usize) -> usize {
        self.reader.board.piles[instance].len as usize
    }

    #[inline]
    pub fn sees(&self, instance: usize) -> bool {
        self.reader.board.sees(self.eval.program, self.seat, instance)
    }

    #[inline]
    fn seen(&self, card: usize, is_in_sight: bool) -> SeenCard {
        let found = &self.reader.board.cards[card];
        let owner = if is_in_sight { self.reader.board.vars_of(self.eval.program, card)[0] } else { NONE };
        let face = if is_in_sight { found.face } else { found.kind };
        let place = if is_in_sight { found.place } else { Place::whole(found.place.instance.into()) };
        SeenCard { value: Tag::Card.of(card), face: face.into(), place, owner }
    }

    #[inline]
    fn is_in_sight(&self, card: usize) -> bool {
        let place = self.reader.board.cards[card].place;
        place != Place::NOWHERE && self.sees(place.instance.into())
    }

    /// None unless it is a card that the seat knows.
    #[inline]
    pub fn card(&self, value: Value) -> Option<SeenCard> {
        let is_known = Tag::Card.is(value) && self.knowledge.knows(self.seat, index(value));
        is_known.then(|| self.seen(index(value), self.is_in_sight(index(value))))
    }

    /// Adds the cards that the seat knows in a zone: top first if it sees the zone, and else by kind.
    #[inline]
    pub fn known_cards(&self, instance: usize, cards: &mut Vec<SeenCard>) {
        let all = self.reader.board.cards_in(Place::whole(instance));
        if self.sees(instance) {
            return cards.extend(all.map(|card| self.seen(card, true)));
        }
        let first = cards.len();
        cards.extend(all.filter(|&card| self.knowledge.knows(self.seat, card)).map(|card| self.seen(card, false)));
        cards[first..].sort_unstable_by_key(|card| card.face);
    }

    /// Visits the kind of each card that the seat knows to be in the game, but not where. With it comes the player or
    /// team whose zones must hold it, or none. The order is a secret, so the visitor must only count.
    pub fn each_unseen(&self, mut visit: impl FnMut(usize, Value)) {
        let (board, program) = (self.reader.board, self.reader.program);
        let unknown = || {
            (board.cards.iter().enumerate()).filter_map(|(number, card)| {
                let group = self.knowledge.group(self.seat, number)?;
                let holder = program.instances.get(card.place.instance as usize).map_or(NONE, |at| at.holder);
                Some((number, (group, card.kind, holder)))
            })
        };
        let mut holders: SmallVec<[(u32, Value); 8]> = SmallVec::new();
        for (_, (group, _, holder)) in unknown() {
            match holders.iter_mut().find(|known| known.0 == group) {
                Some(known) if known.1 != holder => known.1 = NONE,
                Some(_) => {}
                None => holders.push((group, holder)),
            }
        }
        // What the seat has never seen, such as the rest of another's chosen deck, is not known to be in the game.
        let has_seen = |number: usize| self.knowledge.guesses.cards[number].seen_by >> self.seat & 1 != 0;
        for (group, kind, _) in unknown().filter_map(|(number, found)| has_seen(number).then_some(found)) {
            visit(kind.into(), holders.iter().find(|known| known.0 == group).map_or(NONE, |known| known.1));
        }
    }

    #[inline]
    fn may_read(&self, property: PropertyId, subject: Value) -> bool {
        let declared = &self.eval.program.properties[property];
        match declared.storage {
            Storage::Field(_) | Storage::Card(_) if !Tag::Card.is(subject) => false,
            Storage::Field(_) => self.is_in_sight(index(subject)),
            Storage::Card(_) if !self.is_in_sight(index(subject)) => false,
            _ => self.reader.may_read(self.seat, property, subject),
        }
    }

    /// A tracker before modifiers. None if it is hidden from the seat.
    #[inline]
    pub fn stored(&self, property: PropertyId, subject: Value) -> Option<Value> {
        let storage = self.eval.program.properties[property].storage;
        self.may_read(property, subject).then(|| self.reader.stored(storage, subject).ok())?
    }

    /// Of a tracker of some cards, before modifiers, the values that the seat sees and that are not as they began.
    #[inline]
    pub fn changes(&self, tracker: PropertyId, cards: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
        let (program, board) = (self.reader.program, self.reader.board);
        let declared = &program.properties[tracker];
        let offset = if let Storage::Card(offset) = declared.storage { Some(offset) } else { None };
        cards.filter_map(move |card| {
            let value = board.vars_of(program, index(card))[offset?];
            (value != declared.initial && self.may_read(tracker, card)).then_some(value)
        })
    }

    /// A tracker or a field as a view shows it. None if it is hidden from the seat.
    #[inline]
    pub fn read(&mut self, property: PropertyId, subject: Value) -> Option<Value> {
        if self.eval.program.properties[property].modifiers.is_empty() || !self.may_read(property, subject) {
            return self.stored(property, subject);
        }
        let read = self.eval.scratch(|eval| eval.read(property, subject));
        read.ok().filter(|&value| !Tag::List.is(value)).or_else(|| self.stored(property, subject))
    }

    /// The members of a list that `stored` gave.
    pub fn members(&self, list: Value) -> &[Value] {
        self.eval.core.members(list)
    }
}
