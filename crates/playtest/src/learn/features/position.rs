//! The features of a position.

use super::cards::{MOST_SUITS, Number, Printed, SUMMED};
use super::layout::{Group, Layout, OF_A_SPOT, RECENT_MOVES, Tracker};
use super::{Feature, Scale, squash};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{Spots, Storage};
use cardwright_engine::search::{SeenCard, Sight};
use cardwright_engine::value::{MAX_INTEGER, NONE, Place, Tag, Value, bits, coordinates, index};
use std::ops::Range;

/// A zone with more cards than this is told only by its sums, which are scaled as if it held this many.
const MOST_LISTED: usize = 20;

/// Some cards, by suit and rank.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    pub counts: [u8; MOST_SUITS],
    pub ranks: [u32; MOST_SUITS],
}

impl Spread {
    #[inline]
    pub fn add(&mut self, card: &Printed) {
        let suit = usize::from(card.suit) % MOST_SUITS;
        self.counts[suit] = self.counts[suit].saturating_add(1);
        self.ranks[suit] |= 1 << card.rank;
    }
}

/// A zone in which the seat knows some cards.
pub(super) struct Known {
    pub instance: usize,
    /// Its entry in the layout.
    pub zone: usize,
    pub cards: Range<usize>,
    pub spread: Spread,
    /// Where its cells or slots begin in `Reader::spots`.
    pub spots: usize,
}

/// Reads one position after another, in the same buffers. It keeps what the features of options need of the last.
#[derive(Default)]
pub struct Reader {
    pub(super) cards: Vec<SeenCard>,
    pub(super) known: Vec<Known>,
    /// The sums of each cell or slot, by party.
    pub(super) spots: Vec<[[f32; OF_A_SPOT]; 3]>,
    /// The cards on grids, each with its cell and party.
    pub(super) on_grid: Vec<((usize, usize), usize, usize)>,
    pub(super) unseen: Spread,
    /// The suits that trackers name, such as trump, each with its tracker's key.
    pub(super) named_suits: Vec<(u64, u8)>,
    tally: Tally,
    owned: Vec<Tally>,
}

/// Counts cards by kind.
#[derive(Default)]
struct Tally {
    counts: Vec<u16>,
    kinds: Vec<u32>,
}

impl Tally {
    #[inline]
    fn add(&mut self, kind: usize) {
        if self.counts[kind] == 0 {
            self.kinds.push(kind as u32);
        }
        self.counts[kind] += 1;
    }

    /// Gives the features of the cards, and forgets them.
    fn drain(&mut self, layout: &Layout, group: Group, lists_kinds: bool, features: &mut Vec<Feature>) {
        let (mut sums, mut total) = ([0.0; SUMMED], 0.0);
        for kind in self.kinds.drain(..).map(|kind| kind as usize) {
            let count = f32::from(std::mem::take(&mut self.counts[kind]));
            let values = &layout.cards.kinds[kind].summed;
            (0..SUMMED).for_each(|place| sums[place] += count * values[place]);
            total += count;
            if lists_kinds {
                push(features, group.kinds + kind, squash(count));
            }
        }
        let share = 0.5 * (MOST_LISTED as f32 / total.max(1.0)).min(1.0);
        let nonzero = (0..SUMMED).fold(0, |nonzero, place| nonzero | u64::from(sums[place] != 0.0) << place);
        // All at once, as a division costs no more for several numbers than for one.
        sums.iter_mut().for_each(|sum| *sum = squash(*sum * share));
        bits(nonzero).for_each(|place| push(features, group.sums + place, sums[place]));
    }
}

#[inline]
fn push(features: &mut Vec<Feature>, place: usize, value: f32) {
    features.push(Feature { id: place as u32, value });
}

#[inline]
fn push_number(features: &mut Vec<Feature>, start: usize, scale: Scale, value: Value) {
    if value != 0 && value.abs() <= MAX_INTEGER {
        push(features, start, scale.apply(value));
        push(features, start + 1 + scale.bucket(value), 1.0);
    }
}

impl Number {
    /// Its value on a card as the seat sees it, or 0. A card that it refers to counts as 1.
    #[inline]
    pub(super) fn of(&self, sight: &mut Sight<'_>, card: &SeenCard) -> Value {
        let printed = self.column.map(|column| sight.program().fields[column][card.face]);
        match self.varies.then(|| sight.read(self.property, card.value)).flatten().or(printed) {
            None | Some(NONE) => 0,
            Some(value) if value.abs() <= MAX_INTEGER => value,
            Some(_) => 1,
        }
    }
}

impl Reader {
    /// Adds the position's features, each by its place in the layout. A place may come more than once.
    pub fn read(&mut self, layout: &Layout, sight: &mut Sight<'_>, features: &mut Vec<Feature>) {
        let (seat, players) = (sight.seat, layout.program.players);
        let relative = |other: usize| layout.relative(Tag::Player.of(other), seat);
        push(features, layout.seats + seat, 1.0);
        (0..players)
            .filter(|&other| sight.is_out(other))
            .for_each(|out| push(features, layout.out + relative(out), 1.0));
        sight.question().into_iter().for_each(|menu| push(features, layout.questions + menu.index(), 1.0));
        for card in sight.occasion().filter_map(|card| sight.card(card)) {
            push(features, layout.occasion + card.face, 1.0);
        }
        for (age, (mover, action)) in sight.recent_moves().take(RECENT_MOVES).enumerate() {
            let turn = age * players + relative(mover);
            push(features, layout.recent + turn * layout.action_names + layout.actions[action].0, 1.0);
        }
        self.named_suits.clear();
        layout.trackers.iter().for_each(|tracker| self.read_tracker(layout, tracker, sight, features));

        self.owned.resize_with(layout.owned.len(), Tally::default);
        self.owned
            .iter_mut()
            .chain([&mut self.tally])
            .for_each(|tally| tally.counts.resize(layout.cards.kinds.len(), 0));
        self.cards.clear();
        self.known.clear();
        self.spots.clear();
        self.on_grid.clear();
        (0..layout.zones.len()).for_each(|instance| self.read_zone(layout, instance, sight, features));
        self.read_unseen(layout, sight, features);
    }

    fn read_tracker(&mut self, layout: &Layout, tracker: &Tracker, sight: &mut Sight<'_>, features: &mut Vec<Feature>) {
        let (program, seat) = (&*layout.program, sight.seat);
        let declared = &program.properties[tracker.property];
        let (holders, tag) = match declared.storage {
            Storage::Player(_) => (program.players, Some(Tag::Player)),
            Storage::Team(_) => (program.sides, Some(Tag::Team)),
            _ => (1, None),
        };
        for holder in (0..holders).map(|number| tag.map_or(NONE, |tag| tag.of(number))) {
            let Some(value) = sight.read(tracker.property, holder).filter(|&value| value != NONE) else { continue };
            let start = tracker.start + tracker.size * if holder == NONE { 0 } else { layout.relative(holder, seat) };
            match declared.ty {
                Type::Integer => push_number(features, start, tracker.scale, value),
                Type::List(_) => push_number(features, start, Scale::COUNT, sight.members(value).len() as Value),
                Type::Bool | Type::Cell if value != 0 => push(features, start, 1.0),
                Type::Player | Type::Team | Type::Target if !Tag::Card.is(value) => {
                    push(features, start + layout.relative(value, seat), 1.0);
                }
                Type::Card => {
                    push(features, start + SUMMED, 1.0);
                    let sums = sight.card(value).into_iter().flat_map(|card| layout.cards.kinds[card.face].summed);
                    sums.enumerate()
                        .filter(|(_, sum)| *sum != 0.0)
                        .for_each(|(at, sum)| push(features, start + at, sum));
                }
                Type::Symbol(domain) => {
                    let position = domain.and_then(|domain| program.domains[domain].position(value));
                    push(features, start + position.unwrap_or(index(value)) % tracker.size, 1.0);
                    let suits = layout.cards.families.iter().flat_map(|families| &families.suits);
                    let suit = suits.zip(0..).find(|(suit, _)| **suit == value).filter(|_| start == tracker.start);
                    self.named_suits.extend(suit.map(|(_, suit)| (tracker.key, suit)));
                }
                Type::SymbolSet(_) => {
                    bits(value as u64).for_each(|bit| push(features, start + bit % tracker.size, 1.0))
                }
                Type::Zone(_) => push(features, start + index(value) % 61, 1.0),
                _ => {}
            }
        }
    }

    fn read_zone(&mut self, layout: &Layout, instance: usize, sight: &mut Sight<'_>, features: &mut Vec<Feature>) {
        let (program, seat, count) = (&*layout.program, sight.seat, sight.count(instance));
        if count == 0 {
            return;
        }
        let (entry, first) = (layout.zone_seen_from(instance, seat), self.cards.len());
        let (zone, holder) = (&layout.zones[entry], program.instances[instance].holder);
        push_number(features, zone.count, Scale::COUNT, count as Value);
        sight.known_cards(instance, &mut self.cards);
        let cards = &self.cards[first..];
        let Some(top) = cards.first() else { return };
        zone.top.filter(|_| sight.sees(instance)).into_iter().for_each(|start| push(features, start + top.face, 1.0));

        let mut spread = Spread::default();
        cards.iter().for_each(|card| spread.add(&layout.cards.kinds[card.face]));
        if let Some(owned) = self.owned.get_mut(layout.relative(holder, seat)).filter(|_| Tag::Player.is(holder)) {
            cards.iter().for_each(|card| owned.add(card.face));
        }
        let declared = &program.zones[program.instances[instance].zone];
        let is_few = cards.len() <= MOST_LISTED;
        let part_of = |card: &SeenCard| if zone.groups.len() == 1 { 0 } else { layout.party(card.owner, seat) };
        for (part, &group) in zone.groups.iter().enumerate() {
            let members = || cards.iter().filter(|card| part_of(card) == part);
            members().for_each(|card| self.tally.add(card.face));
            if self.tally.kinds.is_empty() {
                continue;
            }
            let is_in_sight = sight.sees(instance);
            let lists_kinds = self.tally.kinds.len() <= MOST_LISTED && (is_in_sight || layout.owned.is_empty());
            self.tally.drain(layout, group, lists_kinds, features);
            for (place, tracker) in layout.card_trackers.iter().enumerate().filter(|_| is_few && is_in_sight) {
                let initial = program.properties[tracker.property].initial;
                let changes = sight.changes(tracker.property, members().map(|card| card.value));
                let sum: f32 = changes
                    .map(|value| if value.abs() <= MAX_INTEGER { tracker.scale.apply(value - initial) } else { 0.5 })
                    .sum();
                if sum != 0.0 {
                    push(features, group.sums + SUMMED + place, squash(sum));
                }
            }
        }

        let first_spot = self.spots.len();
        if let Some((start, spots)) = zone.spots.filter(|_| sight.sees(instance)) {
            self.spots.resize(first_spot + spots, Default::default());
            for card in cards.iter().filter(|card| card.place.spot != Place::WHOLE) {
                let (x, y) = coordinates(card.place.spot.into());
                let Spots::Grid(width, _) = declared.spots else {
                    let sums = &mut self.spots[first_spot + usize::from(card.place.spot)][part_of(card)];
                    sums[0] += 0.5;
                    for (sum, number) in sums[1..].iter_mut().zip(&layout.cards.numbers) {
                        *sum += number.scale.apply(number.of(sight, card));
                    }
                    continue;
                };
                self.spots[first_spot + y * width + x][part_of(card)][0] += 1.0;
                let party = layout.party(if holder == NONE { card.owner } else { holder }, seat);
                self.on_grid.push(((x, y), party, card.face));
            }
            let end = if matches!(declared.spots, Spots::Grid(..)) { seat % 2 } else { 0 };
            for (spot, parties) in self.spots[first_spot..].iter().enumerate() {
                let start = start + (end * spots + spot) * zone.groups.len() * OF_A_SPOT;
                for (place, &sum) in parties.as_flattened().iter().enumerate().filter(|(_, sum)| **sum != 0.0) {
                    push(features, start + place, squash(sum));
                }
            }
        }
        self.known.push(Known { instance, zone: entry, cards: first..self.cards.len(), spread, spots: first_spot });
    }

    fn read_unseen(&mut self, layout: &Layout, sight: &Sight<'_>, features: &mut Vec<Feature>) {
        self.unseen = Spread::default();
        let is_deck = layout.cards.families.as_ref().is_some_and(|families| families.is_deck);
        if !is_deck && self.owned.is_empty() {
            return;
        }
        sight.each_unseen(|kind, holder| match self.owned.get_mut(layout.relative(holder, sight.seat)) {
            Some(owned) if Tag::Player.is(holder) => owned.add(kind),
            _ if is_deck => {
                self.unseen.add(&layout.cards.kinds[kind]);
                self.tally.add(kind);
            }
            _ => {}
        });
        self.tally.drain(layout, layout.unseen, false, features);
        for (owned, &group) in self.owned.iter_mut().zip(&layout.owned) {
            // The order in which they were found is a secret.
            owned.kinds.sort_unstable();
            owned.drain(layout, group, true, features);
        }
    }
}
