//! Deals the cards that a seat does not know afresh, each among those that the seat could confuse it with.
//!
//! Nothing here may depend on which unknown card is where: positions are listed in an order that the seat can see,
//! and cards in the order of their kinds.

use crate::chance::Rng;
use crate::core::Core;
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::Instr;
use crate::knowledge::Knowledge;
use crate::program::Program;
use crate::state::State;
use crate::value::{Place, Tag, index};

/// Random swaps for each card, to even out the bias left by making a deal fit the known voids.
const MIXING_SWAPS: usize = 12;
/// The same, to get from one deal that fits to the next.
const FURTHER_SWAPS: usize = 3;
/// Swaps alone may not reach every deal that fits, so after this many a group is dealt from scratch.
const DEALS_BY_SWAPPING: usize = 16;

pub(crate) fn resample(
    program: &Program,
    core: &mut Core,
    knowledge: &mut Knowledge,
    seat: usize,
    rng: &mut Rng,
) -> Fallible<()> {
    // A script will be replayed from its journal, so the cards that it has looked at must stay what they are.
    let pinned: Vec<usize> = paused_scripts(program, core).flat_map(|(_, cards)| cards).collect();
    let mut dealer = Dealer::new(program, core, knowledge, seat, &pinned);
    dealer.deal(program, &core.clone(), core, rng);
    knowledge.permute(&knowledge.clone(), &dealer.successor);

    for position in 0..core.sealed.len() {
        let other = core.sealed[position].0;
        if other != seat {
            core.sealed[position].1 = Eval::new(program, core).random_move(other, rng)?;
        }
    }
    Ok(())
}

/// Makes many samples for a seat that must decide, to look ahead in. They differ from those of `State::sample` in that
/// they track no knowledge, other seats have yet to give their secret answers, and a paused script that has read a
/// card which the seat does not know ends with its present call. So no card stays where it really is.
pub struct Sampler {
    before: State,
    dealer: Dealer,
}

impl Sampler {
    pub fn new(state: &State, seat: usize) -> Result<Sampler, Failure> {
        let program = &state.program;
        let Some(knowledge) = state.knowledge.as_deref().filter(|_| seat < program.players) else {
            let message = format!("nothing is tracked of what seat {seat} knows");
            return Err(*failure("no-knowledge", message, "sample for a seat of a game that tracks knowledge"));
        };
        let mut core = state.core.clone();
        for (depth, mut cards) in paused_scripts(program, &state.core) {
            if cards.any(|card| !knowledge.knows(seat, card)) {
                let frame = &mut core.frames[depth];
                (frame.next, frame.repeats) = (program.routines[frame.routine].code.len() - 1, false);
            }
        }
        for (answered, _) in core.sealed.drain(..) {
            core.regs.waiting |= 1 << answered;
            core.regs.decisions -= 1;
        }
        let dealer = Dealer::new(program, &core, knowledge, seat, &[]);
        Ok(Sampler { before: State { program: program.clone(), core, knowledge: None }, dealer })
    }

    pub fn sample(&mut self, rng: &mut Rng) -> State {
        let mut sample = self.before.clone();
        self.dealer.deal(&self.before.program, &self.before.core, &mut sample.core, rng);
        sample
    }

    /// As `sample`, in the buffers of an earlier one.
    pub fn sample_into(&mut self, sample: &mut State, rng: &mut Rng) {
        sample.clone_from(&self.before);
        self.dealer.deal(&self.before.program, &self.before.core, &mut sample.core, rng);
    }
}

/// What one seat does not know of one state.
struct Dealer {
    /// The cards of each zone that hides something, in the order that the seat sees, with the age that goes there.
    layout: Vec<(usize, u32)>,
    groups: Vec<Group>,
    /// The card that takes each card's place.
    successor: Vec<usize>,
}

impl Dealer {
    fn new(program: &Program, core: &Core, knowledge: &Knowledge, seat: usize, pinned: &[usize]) -> Dealer {
        let cards = hidden_layout(program, core, knowledge, seat);
        let mut groups: Vec<(u32, Vec<usize>)> = Vec::new();
        for &card in cards.iter().filter(|card| !pinned.contains(card)) {
            let Some(group) = knowledge.group(seat, card) else { continue };
            match groups.iter_mut().find(|(known, _)| *known == group) {
                Some((_, positions)) => positions.push(card),
                None => groups.push((group, vec![card])),
            }
        }
        let mut stamps: Vec<u32> = Vec::with_capacity(cards.len());
        for zone in cards.chunk_by(|&a, &b| core.cards[a].place.instance == core.cards[b].place.instance) {
            let (start, place) = (stamps.len(), core.cards[zone[0]].place);
            stamps.extend(zone.iter().map(|&card| core.cards[card].stamp));
            // Age must not give away an order that the seat cannot see.
            if place != Place::NOWHERE && !program.zone_at(place).positional {
                stamps[start..].sort_unstable();
            }
        }
        Dealer {
            layout: cards.into_iter().zip(stamps).collect(),
            groups: groups.into_iter().map(|(_, cards)| Group::new(program, core, knowledge, seat, cards)).collect(),
            successor: (0..core.cards.len()).collect(),
        }
    }

    /// Puts each card's successor in its place, with its trackers, and makes all that referred to it refer to that.
    /// `core` begins as a copy of `before`.
    fn deal(&mut self, program: &Program, before: &Core, core: &mut Core, rng: &mut Rng) {
        for group in &mut self.groups {
            if group.deal(rng) {
                let dealt = group.positions.iter().zip(&group.dealt);
                dealt.for_each(|(&old, &new)| self.successor[old] = group.cards[new]);
            }
        }
        let stride = program.initial_card_vars.len();
        self.layout.iter().for_each(|&(card, _)| core.unlink(program, card));
        for &(old, stamp) in &self.layout {
            let new = self.successor[old];
            core.cards[new].stamp = stamp;
            core.card_vars[new * stride..][..stride].copy_from_slice(before.vars_of(program, old));
            if before.cards[old].place != Place::NOWHERE {
                core.link(program, new, before.cards[old].place, false);
            }
        }
        let rename = |value: &mut i64| {
            if Tag::Card.is(*value) {
                *value = Tag::Card.of(self.successor[index(*value)]);
            }
        };
        core.visit_roots(|root, _| rename(root));
        core.heap.iter_mut().for_each(rename);
    }
}

/// Cards that the seat could confuse with each other.
struct Group {
    /// The cards that are really there, as names for their places.
    positions: Vec<usize>,
    /// The same cards, in the order of their kinds.
    cards: Vec<usize>,
    /// None if any card fits anywhere.
    limits: Option<Limits>,
    /// For each position, one of `cards`.
    dealt: Vec<usize>,
    deals: usize,
}

struct Limits {
    /// For each position, where its row of `allowed` starts. Positions in one place, with one clue, share a row.
    rows: Vec<usize>,
    allowed: Vec<bool>,
}

impl Limits {
    #[inline]
    fn fits(&self, position: usize, card: usize) -> bool {
        self.allowed[self.rows[position] + card]
    }
}

impl Group {
    fn new(program: &Program, core: &Core, knowledge: &Knowledge, seat: usize, positions: Vec<usize>) -> Group {
        let mut cards = positions.clone();
        cards.sort_by_key(|&card| core.cards[card].kind);
        let mut limits = Limits { rows: Vec::with_capacity(cards.len()), allowed: Vec::new() };
        let told = |position: usize| (core.cards[position].place, knowledge.clue(seat, position));
        for together in positions.chunk_by(|&a, &b| told(a) == told(b)) {
            let (place, clue) = told(together[0]);
            limits.rows.extend(together.iter().map(|_| limits.allowed.len()));
            limits.allowed.extend(cards.iter().map(|&card| core.cards[card].kind).map(|kind| {
                knowledge.voids.binary_search(&(place.instance, kind)).is_err()
                    && could_hold(program, place, kind)
                    && clue.is_none_or(|clue| clue.could_be[usize::from(kind)])
            }));
        }
        let limits = limits.allowed.contains(&false).then_some(limits);
        Group { dealt: (0..cards.len()).collect(), positions, cards, limits, deals: 0 }
    }

    /// Gives each position a random card that fits it. False if there is no such deal.
    fn deal(&mut self, rng: &mut Rng) -> bool {
        let Some(limits) = &self.limits else {
            rng.shuffle(&mut self.dealt);
            return true;
        };
        let mut swaps = FURTHER_SWAPS;
        if self.deals.is_multiple_of(DEALS_BY_SWAPPING) {
            rng.shuffle(&mut self.dealt);
            let Some(fitting) = make_fit(&self.dealt, limits) else { return false };
            swaps = if fitting == self.dealt { 0 } else { MIXING_SWAPS };
            self.dealt = fitting;
        }
        self.deals += 1;
        let count = self.dealt.len();
        for _ in 0..swaps * count {
            let (a, b) = (rng.below(count), rng.below(count));
            if limits.fits(a, self.dealt[b]) && limits.fits(b, self.dealt[a]) {
                self.dealt.swap(a, b);
            }
        }
        true
    }
}

fn could_hold(program: &Program, place: Place, kind: u16) -> bool {
    use crate::program::{Spots, Storage, TYPE};
    if place == Place::NOWHERE {
        return true;
    }
    let (zone, card_type) = (program.zone_at(place), &program.properties[TYPE]);
    let is_accepted = match (&zone.accepts, card_type.storage) {
        (Some(types), Storage::Field(column)) if card_type.modifiers.is_empty() => {
            types.contains(&program.fields[column][kind as usize])
        }
        _ => true,
    };
    is_accepted && (!matches!(zone.spots, Spots::Piles(_)) || place.spot == kind)
}

/// The cards of the zones that the seat does not see, zone by zone and top first. Where the seat cannot follow the
/// order, the cards that it knows come first.
fn hidden_layout(program: &Program, core: &Core, knowledge: &Knowledge, seat: usize) -> Vec<usize> {
    let mut layout = Vec::with_capacity(core.cards.len());
    let unordered = |card: &usize| {
        let group = knowledge.group(seat, *card);
        (
            core.cards[*card].place.spot,
            group,
            group.is_none().then_some(core.cards[*card].kind),
            knowledge.clue(seat, *card),
        )
    };
    for (number, instance) in program.instances.iter().enumerate().filter(|(_, at)| at.viewers >> seat & 1 == 0) {
        let start = layout.len();
        layout.extend(core.cards_in(Place::whole(number)));
        if !program.zones[instance.zone].positional {
            layout[start..].sort_by_key(unordered);
        }
    }
    let start = layout.len();
    layout.extend((0..core.cards.len()).filter(|&card| core.cards[card].place == Place::NOWHERE));
    layout[start..].sort_by_key(unordered);
    layout
}

/// The depth of each paused script's frame, with the cards in its journal.
fn paused_scripts<'a>(
    program: &'a Program,
    core: &'a Core,
) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> + 'a {
    let ends = core.frames.iter().skip(1).map(|frame| frame.base).chain([core.locals.len()]);
    core.frames.iter().zip(ends).enumerate().filter_map(|(depth, (frame, end))| {
        let routine = &program.routines[frame.routine];
        let journal =
            matches!(routine.code[0], Instr::Script(_)).then(|| &core.locals[frame.base + routine.slots..end])?;
        Some((depth, journal.iter().filter(|&&value| Tag::Card.is(value)).map(|&card| index(card))))
    })
}

/// A deal like this one in which every card fits its position. None if there is no such deal.
fn make_fit(cards: &[usize], limits: &Limits) -> Option<Vec<usize>> {
    let fits = |position, card| limits.fits(position, card);
    let mut dealt: Vec<Option<usize>> =
        (0..).zip(cards).map(|(position, &card)| fits(position, card).then_some(card)).collect();
    for (_, &card) in (0..).zip(cards).filter(|&(position, &card)| !fits(position, card)) {
        find_place(card, &mut dealt, &fits)?;
    }
    Some(dealt.into_iter().flatten().collect())
}

/// Places a card by the shortest chain of others that make way for it: an augmenting path.
fn find_place(card: usize, dealt: &mut [Option<usize>], fits: &impl Fn(usize, usize) -> bool) -> Option<()> {
    // Each card that could move, with the position that it leaves and the entry of the card that would take that.
    let mut movers: Vec<(usize, Option<(usize, usize)>)> = vec![(card, None)];
    let mut visited = vec![false; dealt.len()];
    for entry in 0.. {
        let &(mover, _) = movers.get(entry)?;
        for position in (0..dealt.len()).filter(|&position| fits(position, mover)) {
            match dealt[position] {
                _ if std::mem::replace(&mut visited[position], true) => {}
                Some(occupant) => movers.push((occupant, Some((position, entry)))),
                None => {
                    let mut link = Some((position, entry));
                    while let Some((position, entry)) = link {
                        dealt[position] = Some(movers[entry].0);
                        link = movers[entry].1;
                    }
                    return Some(());
                }
            }
        }
    }
    None
}
