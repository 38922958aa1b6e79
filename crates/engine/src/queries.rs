//! What the generated code asks of the engine in the middle of an expression or a pick.

use crate::algorithms;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::memos::{Contribution, NestedRead};
use crate::moves::Move;
use cardwright_codegen::interface::{ABSENT, Query};
use cardwright_codegen::state::Flag;
use cardwright_ir::ids::{ActionId, EventId, PropertyId, RuleId};
use cardwright_ir::instr::SELF;
use cardwright_ir::program::{AT_MOST, SO_FAR};
use cardwright_ir::value::{NONE, Tag, Value, index, members};
use rand_chacha::rand_core::block::Generator;
use smallvec::SmallVec;

impl Eval<'_> {
    #[inline]
    pub fn answer_query(&mut self, query: Query, [a, b, c, _]: [Value; 4]) -> Fallible<Value> {
        let answer = match query {
            Query::Sort => self.with_keys(a, b, |state, keyed| Ok(algorithms::sort(state, keyed, c as usize)))?,
            Query::Runs => self.with_keys(a, b, |state, keyed| algorithms::runs(state, keyed, c))?,
            Query::BestCover { all } => {
                self.with_keys(a, b, |state, keyed| algorithms::best_covers(state, keyed, all))?
            }
            Query::RankKeys => self.rank_keys(a)?,
            Query::CompareLists => self.spend_time(members(a).len()).map(|()| self.core.compare(a, b) as Value)?,
            Query::Payment(query) => self.payment(query, a, b, c)?,
            Query::ChosenDeck => {
                let (state, host) = self.core.parts();
                let deck = state.new_list(host.rest.decks.iter().flat_map(|decks| &decks[a as usize]).copied());
                self.spend_time(members(deck).len()).map(|()| deck)?
            }
            Query::Knows => {
                let knows = |&card: &Value| {
                    self.core.host().memos.known.get(index(card)).is_some_and(|known| known >> a & 1 != 0)
                };
                self.core.members(b).iter().all(knows).into()
            }
            Query::HoldsSecret => self.holds_secret(a).into(),

            Query::EarlierReading(property) => self.earlier_reading(property, a, b).unwrap_or(ABSENT),
            Query::Recall(property) => self.recall((property, a))?,
            Query::Remember(property) => {
                let (state, host) = self.core.parts();
                host.memos.nested_reads.push(NestedRead {
                    without: state.scratch.modifying[..].into(),
                    of: (property, a),
                    value: b,
                });
                0
            }
            Query::Contribution(layer, expr) => {
                self.core.host_mut().memos.contributions.push(Contribution {
                    layer,
                    expr,
                    holder: a,
                    stamp: b,
                    amount: c,
                });
                0
            }
            Query::IsOwnEvent(event, rule) => self.is_own_event(event, rule, a).into(),

            Query::SortCopies => self.sort_copies_together(a),
            Query::AreCopies => self.are_copies(a, b).into(),
            Query::MergeCopies => self.merge_copies(a as usize)?,
            Query::DropCopies => self.drop_copies(a as usize)?,
            Query::PilesAreEven => self.piles_are_even().into(),
            Query::ListPiles => self.list_piles(a as usize),
            Query::OldestInPile => self.oldest_in_pile(a),
            Query::PrepareCombinations => self.prepare_combinations(a, b as usize, c != 0)?.into(),
            Query::NarrowCombinations => self.narrow_combinations(a)?.into(),
            Query::HasPassedEveryCombination => self.has_passed_every_combination(a as usize).into(),
            Query::TryOutlook(test) => {
                self.base = a as usize;
                let tested = self.with_temp(SO_FAR, b, |eval| eval.with_temp(AT_MOST, c, |eval| eval.test(test)));
                (!matches!(tested, Ok(false))).into()
            }
            Query::Listed => {
                let (state, host) = self.core.parts();
                let action = Some(ActionId::from_value(state.scratch.arguments[0]));
                host.memos.moves.push(Move { action, picks: SmallVec::from_slice(&state.scratch.picked) });
                (host.memos.moves.len() > host.memos.most_moves).into()
            }
            Query::CheckPool(action, level) => {
                let (memos, pick) = (&self.core.host().memos, &self.program.actions[action].picks[level]);
                memos.must_see.map_or(Ok(()), |seat| self.must_see(&memos.known, seat, pick, a))?;
                0
            }
            Query::RefillRandomWords => {
                let (state, host) = self.core.parts();
                host.memos.rng.iter_mut().for_each(|rng| rng.generate(&mut state.scratch.random_words));
                state.scratch.random_words_used = 0;
                0
            }
        };
        // What does not fit on the heap is dropped, so the answer would be wrong.
        if Tag::List.is(answer) { self.spend(0).map(|()| answer) } else { Ok(answer) }
    }

    fn holds_secret(&self, cards: Value) -> bool {
        let is_secret = |card: Value| {
            let instance = self.core.cards[index(card)].place.instance.into();
            instance < self.program.instances.len() && !self.core.sees(self.program, self.program.players, instance)
        };
        cards != NONE && self.core.cards_of(&cards).any(is_secret)
    }

    /// The value that a card had as the state rules that are acting were judged, unless it has itself changed or moved.
    fn earlier_reading(&self, property: PropertyId, subject: Value, stored: Value) -> Option<Value> {
        let mut readings = self.core.moment.readings.iter();
        let reading = readings.find(|reading| (reading.card, reading.property) == (subject, property))?;
        let instance = self.core.cards[index(subject)].place.instance.into();
        ((reading.stored, reading.instance) == (stored, instance)).then_some(reading.modified)
    }

    fn recall(&mut self, of: (PropertyId, Value)) -> Fallible<Value> {
        let (state, host) = self.core.parts();
        let reads = &mut host.memos.nested_reads;
        if !std::mem::replace(&mut state.scratch.knows_nested_reads, Flag::YES).get() {
            reads.clear();
        }
        let earlier = reads.iter().rfind(|read| read.of == of && read.without[..] == state.scratch.modifying[..]);
        let (value, work) = (earlier.map_or(ABSENT, |read| read.value), reads.len() / 16);
        self.spend_time(work).map(|()| value)
    }

    /// Whether the event is the holder's own doing: "draw two instead" does not apply to the two. That holds through
    /// other replacements of the same event. One of another event makes it new, so that replacements can feed each other.
    fn is_own_event(&self, event: EventId, rule: RuleId, holder: Value) -> bool {
        let (routine, core) = (self.program.rules[rule].routine, &*self.core);
        // A frame that has yet to begin is waiting its turn, and has caused nothing.
        let begun = core.frames.iter().rev().filter(|frame| frame.next > 0 || frame.repeats.get());
        let replacing = begun.filter_map(|frame| Some((frame, self.program.routines[frame.routine].replaces?)));
        replacing
            .take_while(|&(_, replaced)| replaced == event)
            .any(|(frame, _)| frame.routine == routine && core.locals[frame.base + SELF] == holder)
    }
}
