//! Deals the cards that a seat does not know afresh, each among those that the seat could confuse it with.
//!
//! Nothing here may depend on which unknown card is where: positions are listed in an order that the seat can see,
//! and cards in the order of their kinds.

use crate::chance::Rng;
use crate::eval::Eval;
use crate::knowledge::{Clue, Knowledge};
use cardwright_codegen::state::StateData;
use cardwright_ir::program::Program;
use cardwright_ir::value::{Place, Tag, Value, index};

/// Random swaps for each card, to even out the bias left by making a deal fit the known voids.
const MIXING_SWAPS: usize = 12;
/// The same, to get from one deal that fits to the next.
const FURTHER_SWAPS: usize = 3;
/// Swaps alone may not reach every deal that fits, so after this many a group is dealt from scratch.
const DEALS_BY_SWAPPING: usize = 16;

/// What one seat does not know of one state.
pub(crate) struct Dealer {
    /// The cards of each zone that hides something, in the order that the seat sees, with their places and the age that
    /// goes there.
    layout: Vec<(usize, Place, u32)>,
    groups: Vec<Group>,
    /// The card that takes each card's place.
    pub successor: Vec<usize>,
    /// The variables of the cards before the deal.
    card_vars: Vec<Value>,
    /// Unknown cards that lie together in a deck and differ in their variables, whose depths those would give away.
    uneven: Vec<Vec<usize>>,
    /// The cards whose lasting trackers the seat knows, and which so keep them wherever they are dealt.
    marked: Vec<usize>,
}

impl Dealer {
    pub fn new(program: &Program, core: &StateData, knowledge: &Knowledge, seat: usize) -> Dealer {
        let cards = hidden_layout(program, core, knowledge, seat);
        let mut groups: Vec<(u32, Vec<usize>)> = Vec::new();
        for &card in &cards {
            let Some(group) = knowledge.group(seat, card) else { continue };
            match groups.iter_mut().find(|(known, _)| *known == group) {
                Some((_, positions)) => positions.push(card),
                None => groups.push((group, vec![card])),
            }
        }
        let groups: Vec<Vec<usize>> = groups.into_iter().map(|(_, cards)| cards).collect();
        let place = |card: usize| core.cards[card].place;
        let is_deck = |card: usize| place(card) != Place::NOWHERE && program.zone_at(place(card)).positional;
        let mut stamps: Vec<u32> = Vec::with_capacity(cards.len());
        for zone in cards.chunk_by(|&a, &b| place(a).instance == place(b).instance) {
            let start = stamps.len();
            stamps.extend(zone.iter().map(|&card| core.cards[card].stamp));
            // Age must not give away an order that the seat cannot see.
            if place(zone[0]) != Place::NOWHERE && !is_deck(zone[0]) {
                stamps[start..].sort_unstable();
            }
        }
        let vars = |card: usize| core.vars_of(program, card);
        let together = groups.iter().flat_map(|group| group.chunk_by(|&a, &b| place(a) == place(b)));
        let uneven =
            together.filter(|cards| is_deck(cards[0]) && cards.iter().any(|&card| vars(card) != vars(cards[0])));
        let saw_marks = |group: &&Vec<usize>| {
            lasting_offsets(program).any(|at| group.iter().any(|&card| vars(card)[at] != vars(group[0])[at]))
                && group.iter().all(|&card| knowledge.guesses.cards[card].marked_unseen_by >> seat & 1 == 0)
        };
        let held = places_for_holdings(program, core, knowledge, seat, &groups);
        Dealer {
            layout: cards.into_iter().zip(stamps).map(|(card, stamp)| (card, place(card), stamp)).collect(),
            successor: (0..core.cards.len()).collect(),
            card_vars: Vec::new(),
            uneven: uneven.map(<[usize]>::to_vec).collect(),
            marked: groups.iter().filter(saw_marks).flatten().copied().collect(),
            groups: groups.into_iter().map(|cards| Group::new(program, core, knowledge, seat, cards, &held)).collect(),
        }
    }

    /// Each place keeps its card's trackers, so that they can be found again after the deal.
    pub fn with_trackers_in_place(self) -> Dealer {
        Dealer { uneven: Vec::new(), marked: Vec::new(), ..self }
    }

    pub fn successors(&self) -> &[usize] {
        &self.successor
    }

    /// Puts each card's successor in its place, with its trackers, and makes all that referred to it refer to that.
    /// The game begins with its cards as in the state that the dealer was made for.
    pub fn deal(&mut self, eval: &mut Eval<'_>, rng: &mut Rng) {
        let (program, (core, host)) = (eval.program, eval.core.parts());
        for group in &mut self.groups {
            group.deal(rng);
            let dealt = group.positions.iter().zip(&group.dealt);
            dealt.for_each(|(&old, &new)| self.successor[old] = group.cards[new]);
        }
        let stride = program.initial_card_vars.len();
        core.card_vars[..].clone_into(&mut self.card_vars);
        let pass_on = |core: &mut StateData, old: usize, new: usize| {
            core.card_vars[new * stride..][..stride].copy_from_slice(&self.card_vars[old * stride..][..stride]);
        };
        self.layout.iter().for_each(|&(card, ..)| core.unlink(program, card));
        for &(old, place, stamp) in &self.layout {
            let new = self.successor[old];
            core.cards[new].stamp = stamp;
            pass_on(core, old, new);
            if place != Place::NOWHERE {
                core.link(program, new, place, false);
            }
        }
        for cards in &self.uneven {
            let mut shuffled = cards.clone();
            shuffled.sort_by_key(|&card| &self.card_vars[card * stride..][..stride]);
            rng.shuffle(&mut shuffled);
            cards.iter().zip(shuffled).for_each(|(&position, old)| pass_on(core, old, self.successor[position]));
        }
        for &card in &self.marked {
            lasting_offsets(program)
                .map(|at| card * stride + at)
                .for_each(|at| core.card_vars[at] = self.card_vars[at]);
        }
        let rename = |value: &mut i64| {
            if Tag::Card.is(*value) {
                *value = self.successor.get(index(*value)).map_or(*value, |&new| Tag::Card.of(new));
            }
        };
        core.visit_roots(|root, _| rename(root));
        core.heap.iter_mut().chain(host.rest.plans.roots()).for_each(rename);
    }
}

/// Where the trackers are that a card keeps from zone to zone. The first variable is its owner, which a zone may set.
fn lasting_offsets(program: &Program) -> impl Iterator<Item = usize> {
    (1..program.initial_card_vars.len()).filter(|offset| !program.fleeting_card_vars.contains(offset))
}

/// For each thing that the seat knows a zone to hold at least one of: a position there that is to be dealt one.
fn places_for_holdings<'k>(
    program: &Program,
    core: &'k StateData,
    knowledge: &'k Knowledge,
    seat: usize,
    groups: &[Vec<usize>],
) -> Vec<(usize, &'k Clue)> {
    let mut held: Vec<(usize, &Clue)> = Vec::new();
    for instance in 0..program.instances.len() {
        for clue in knowledge.holdings(core, seat, instance) {
            let has_one =
                |group: &&Vec<usize>| group.iter().any(|&card| clue.could_be[usize::from(core.cards[card].kind)]);
            let is_free = |&&position: &&usize| {
                usize::from(core.cards[position].place.instance) == instance
                    && held.iter().all(|(taken, _)| *taken != position)
            };
            let position = groups.iter().filter(has_one).flatten().find(is_free);
            held.extend(position.map(|&position| (position, clue)));
        }
    }
    held
}

/// Cards that the seat could confuse with each other.
struct Group {
    /// The cards that are really there, as names for their places.
    positions: Vec<usize>,
    /// The same cards, in the order of their kinds and marks.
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
    fn new(
        program: &Program,
        core: &StateData,
        knowledge: &Knowledge,
        seat: usize,
        positions: Vec<usize>,
        held: &[(usize, &Clue)],
    ) -> Group {
        let mut cards = positions.clone();
        // Copies that differ in a mark would otherwise stay in the order in which they really lie.
        let kind = |card: usize| core.cards[card].kind;
        let marks = |card: usize| lasting_offsets(program).map(move |at| core.vars_of(program, card)[at]);
        cards.sort_by(|&a, &b| kind(a).cmp(&kind(b)).then_with(|| marks(a).cmp(marks(b))));
        let mut limits = Limits { rows: Vec::with_capacity(cards.len()), allowed: Vec::new() };
        let holding = |position: usize| held.iter().find(|(taken, _)| *taken == position).map(|(_, clue)| *clue);
        let told = |position: usize| (core.cards[position].place, [knowledge.clue(seat, position), holding(position)]);
        for together in positions.chunk_by(|&a, &b| told(a) == told(b)) {
            let (place, clues) = told(together[0]);
            limits.rows.extend(together.iter().map(|_| limits.allowed.len()));
            limits.allowed.extend(cards.iter().map(|&card| core.cards[card].kind).map(|kind| {
                knowledge.voids.binary_search(&(place.instance, kind)).is_err()
                    && could_hold(program, place, kind)
                    && clues.iter().flatten().all(|clue| clue.could_be[usize::from(kind)])
            }));
        }
        let limits = limits.allowed.contains(&false).then_some(limits);
        Group { dealt: (0..cards.len()).collect(), positions, cards, limits, deals: 0 }
    }

    /// Gives each position a random card that fits it, or if there is no such deal, any.
    fn deal(&mut self, rng: &mut Rng) {
        let Some(limits) = &self.limits else { return rng.shuffle(&mut self.dealt) };
        let mut swaps = FURTHER_SWAPS;
        if self.deals.is_multiple_of(DEALS_BY_SWAPPING) {
            rng.shuffle(&mut self.dealt);
            let Some(fitting) = make_fit(&self.dealt, limits) else {
                self.limits = None;
                return;
            };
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
    }
}

fn could_hold(program: &Program, place: Place, kind: u16) -> bool {
    use cardwright_ir::program::{Spots, Storage, TYPE};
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
fn hidden_layout(program: &Program, core: &StateData, knowledge: &Knowledge, seat: usize) -> Vec<usize> {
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
    for (number, instance) in
        program.instances.iter().enumerate().filter(|(number, _)| !core.sees(program, seat, *number))
    {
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
