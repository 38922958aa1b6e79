//! The features of one way to go on with a move. Each is tied to the action and the pick that it is for.

use super::cards::{MOST_NUMBERS, MOST_SUITS, Printed};
use super::layout::{Layout, OF_A_SPOT};
use super::position::{Reader, Spread};
use super::{Feature, Scale, key_of, mix, squash};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{Order, Pick, Spots, Storage};
use cardwright_engine::search::{SeenCard, Sight, Step};
use cardwright_engine::value::{DONE, MAX_INTEGER, NONE, Place, Tag, Value, coordinates, index};

/// A shared zone with no more cards than this may be a trick, whose first and last cards matter.
const LARGEST_TRICK: usize = 8;

/// What a feature is about. It keeps the keys of different features apart.
#[derive(Clone, Copy)]
#[repr(usize)]
enum About {
    Itself = 1,
    Kind,
    Zone,
    Suit,
    Run,
    First,
    Last,
    Extreme,
    Contest,
    Player,
    Number,
    Symbol,
    Spot,
    Lead,
    Cell,
    Enemy,
    Friend,
    Step,
    Closing,
    Offered,
    Earlier,
}

/// What the earlier picks of a move mean for the next.
#[derive(Default, Clone)]
pub struct Earlier {
    picks: usize,
    spread: Spread,
    /// The last card, with its numbers.
    card: Option<(SeenCard, [Value; MOST_NUMBERS])>,
}

/// Writes the features of one option.
struct Writer<'a> {
    layout: &'a Layout,
    reader: &'a Reader,
    earlier: &'a Earlier,
    context: u64,
    features: &'a mut Vec<Feature>,
}

/// The least and the greatest among the options of one action: of the picks themselves, of ranks, and of each number.
type Extremes = [(Value, Value); 2 + MOST_NUMBERS];

impl Earlier {
    /// Takes in a pick, whose features become part of what the next is judged by.
    pub fn add(
        &mut self,
        layout: &Layout,
        sight: &mut Sight<'_>,
        step: &Step,
        own: &[Feature],
        context: &mut Vec<Feature>,
    ) {
        self.picks += 1;
        context.extend(
            own.iter()
                .map(|feature| Feature { id: mix(feature.id.into(), About::Earlier as usize) as u32, ..*feature }),
        );
        if let Some(card) = step.pick.and_then(|pick| sight.card(pick)) {
            self.spread.add(&layout.cards.kinds[card.face]);
            let mut numbers = [0; MOST_NUMBERS];
            numbers.iter_mut().zip(&layout.cards.numbers).for_each(|(value, number)| *value = number.of(sight, &card));
            self.card = Some((card, numbers));
        }
    }
}

impl Layout {
    /// Adds a feature for each action that is on offer.
    pub fn offers(&self, steps: &[Step], context: &mut Vec<Feature>) {
        let actions = steps.chunk_by(|a, b| a.action_id() == b.action_id());
        let key = |offers: &[Step]| mix(self.actions[offers[0].action_id()].1, About::Offered as usize) as u32;
        context.extend(actions.map(|offers| Feature { id: key(offers), value: 1.0 }));
    }

    fn measures(&self, sight: &Sight<'_>, pick: Value) -> [Value; 2 + MOST_NUMBERS] {
        let mut measures = [0; 2 + MOST_NUMBERS];
        measures[0] = if pick.abs() <= MAX_INTEGER { pick } else { 0 };
        if let Some(card) = sight.card(pick) {
            measures[1] = self.cards.kinds[card.face].rank.into();
            let columns = self.cards.numbers.iter().filter_map(|number| number.column);
            measures[2..]
                .iter_mut()
                .zip(columns)
                .for_each(|(measure, column)| *measure = self.program.fields[column][card.face]);
        }
        measures
    }
}

impl Reader {
    /// Adds the features of some options of the position that was last read. After each it calls `end`, with the key of
    /// the option's action and pick.
    pub fn options(
        &self,
        layout: &Layout,
        sight: &mut Sight<'_>,
        (steps, pick, earlier): (&[Step], Option<&Pick>, &Earlier),
        features: &mut Vec<Feature>,
        mut end: impl FnMut(u32, usize),
    ) {
        for offers in steps.chunk_by(|a, b| a.action_id() == b.action_id()) {
            let action = offers[0].action_id();
            let pick = pick.or(layout.program.actions[action].picks.first());
            let context = mix(layout.actions[action].1, pick.map_or(0, |pick| key_of(&pick.name) as usize));
            let mut extremes: Extremes = [(Value::MAX, Value::MIN); 2 + MOST_NUMBERS];
            for pick in offers.iter().filter_map(|step| step.pick).filter(|&pick| pick != NONE && pick != DONE) {
                for (range, measure) in extremes.iter_mut().zip(layout.measures(sight, pick)) {
                    *range = (range.0.min(measure), range.1.max(measure));
                }
            }
            for step in offers {
                let mut writer = Writer { layout, reader: self, earlier, context, features };
                writer.flag(About::Itself, 0, 0);
                step.pick.into_iter().for_each(|pick| writer.pick(sight, pick, &extremes));
                end(context as u32, features.len());
            }
        }
    }
}

impl Writer<'_> {
    #[inline]
    fn add(&mut self, key: u64, value: f32) {
        self.features.push(Feature { id: mix(self.context, key as usize) as u32, value });
    }

    #[inline]
    fn flag(&mut self, about: About, subject: u64, case: usize) {
        self.add(subject.wrapping_add((about as u64) << 48 | case as u64), 1.0);
    }

    fn number(&mut self, key: u64, scale: Scale, value: Value) {
        if value != 0 && value.abs() <= MAX_INTEGER {
            self.add(key.rotate_left(7), scale.apply(value));
            self.flag(About::Number, key, scale.bucket(value));
        }
    }

    fn pick(&mut self, sight: &mut Sight<'_>, pick: Value, extremes: &Extremes) {
        let (layout, seat) = (self.layout, sight.seat);
        if pick == NONE || pick == DONE {
            return self.flag(About::Closing, 0, self.earlier.picks.min(12));
        }
        for (which, (&(least, most), measure)) in extremes.iter().zip(layout.measures(sight, pick)).enumerate() {
            if least < most && (measure == least || measure == most) {
                self.flag(About::Extreme, 0, 2 * which + usize::from(measure == most));
            }
        }
        if let Some(card) = sight.card(pick) {
            self.card(sight, &card);
        } else if Tag::Player.is(pick) || Tag::Team.is(pick) {
            self.player(sight, pick);
        } else if Tag::Cell.is(pick) {
            self.cell(sight, coordinates(pick), None);
        } else if Tag::Symbol.is(pick) {
            self.symbol(sight, pick);
        } else if Tag::Zone.is(pick) {
            let place = Place::from_value(pick);
            self.flag(About::Zone, layout.zones[layout.zone_seen_from(place.instance.into(), seat)].key, 0);
            self.place(sight, place, None);
        } else if pick.abs() <= MAX_INTEGER {
            let (least, most) = extremes[0];
            self.add(About::Number as u64, (pick - least) as f32 / (most - least).max(1) as f32);
            self.flag(About::Number, 0, pick.clamp(-1, 40) as usize & 0xff);
            self.flag(About::Step, 0, Scale::COUNT.bucket(pick - least));
            self.slot(usize::try_from(pick).unwrap_or(usize::MAX));
        }
    }

    fn printed(&mut self, printed: &Printed) {
        self.flag(About::Kind, printed.key, 0);
        printed.traits.iter().for_each(|&(key, value)| self.add(key, value));
    }

    fn card(&mut self, sight: &mut Sight<'_>, card: &SeenCard) {
        let (layout, printed) = (self.layout, &self.layout.cards.kinds[card.face]);
        self.printed(printed);
        let party = layout.party(card.owner, sight.seat);
        if card.place.instance != Place::NOWHERE.instance {
            let zone = layout.zones[layout.zone_seen_from(card.place.instance.into(), sight.seat)].key;
            self.flag(About::Zone, zone, party);
            if let Some((earlier, _)) = &self.earlier.card {
                // What a card is aimed at depends on the card.
                self.flag(About::Zone, zone ^ layout.cards.kinds[earlier.face].key, party);
            }
            if card.place.spot != Place::WHOLE {
                self.place(sight, card.place, Some(card.face));
            }
        }
        for (which, number) in layout.cards.numbers.iter().enumerate() {
            let value = number.of(sight, card);
            if number.varies && value != 0 {
                self.add(number.key.rotate_left(7), number.scale.apply(value));
            }
            let Some((_, theirs)) = self.earlier.card.as_ref().filter(|_| value != 0) else { continue };
            for (rival, (other, &against)) in layout.cards.numbers.iter().zip(theirs).enumerate() {
                if against != 0 && number.scale.0.abs_diff(other.scale.0) <= 1 {
                    self.flag(
                        About::Contest,
                        0,
                        (which * MOST_NUMBERS + rival) * 3 + (against.cmp(&value) as i8 + 1) as usize,
                    );
                }
            }
        }
        for tracker in &layout.card_trackers {
            let value = tracker.of(sight, card);
            if value != 0 && value != layout.program.properties[tracker.property].initial {
                self.add(tracker.key, tracker.scale.apply(value));
            }
        }
        self.family(sight, card);
    }

    /// How the card stands to others by suit and rank.
    fn family(&mut self, sight: &mut Sight<'_>, card: &SeenCard) {
        let (layout, reader) = (self.layout, self.reader);
        let Some(families) = &layout.cards.families else { return };
        let printed = &layout.cards.kinds[card.face];
        let suit_of = |sight: &mut Sight<'_>, card: &SeenCard| {
            let is_modified = !layout.program.properties[families.suit].modifiers.is_empty();
            let now = is_modified.then(|| sight.read(families.suit, card.value)).flatten();
            let now = now.and_then(|now| families.suits.iter().position(|&suit| suit == now));
            now.map_or(layout.cards.kinds[card.face].suit, |suit| suit as u8)
        };
        let suit = suit_of(sight, card);
        let named = reader.named_suits.iter().filter(|named| named.1 == suit).fold(0, |all, named| all ^ named.0);
        if named != 0 {
            self.flag(About::Suit, named, 0);
            self.flag(About::Suit, named, 1 + usize::from(printed.rank));
        }
        if self.earlier.picks > 0 {
            self.among(About::Earlier as u64, &self.earlier.spread, printed, families.is_deck);
        }
        if families.is_deck {
            self.among(About::Enemy as u64, &reader.unseen, printed, true);
        }
        for known in &reader.known {
            let (instance, zone) = (&layout.program.instances[known.instance], &layout.zones[known.zone]);
            let declared = &layout.program.zones[instance.zone];
            let is_own_or_shared = known.zone == declared.instances.start;
            if !(is_own_or_shared && known.cards.len() <= 20 || families.is_deck && !sight.sees(known.instance)) {
                continue;
            }
            self.among(zone.key, &known.spread, printed, families.is_deck);
            let cards = &reader.cards[known.cards.clone()];
            if !families.is_deck
                || instance.holder != NONE
                || !sight.sees(known.instance)
                || declared.spots != Spots::None
            {
                continue;
            }
            let (top, bottom) = (&cards[0], &cards[cards.len() - 1]);
            let (oldest, newest) = if declared.order == Order::Stack { (bottom, top) } else { (top, bottom) };
            let last = &layout.cards.kinds[newest.face];
            let step = (i32::from(printed.rank) - i32::from(last.rank)).clamp(-3, 3) + 3;
            self.flag(About::Last, zone.key, 2 * step as usize + usize::from(last.suit == printed.suit));
            if cards.len() <= LARGEST_TRICK {
                let follows = suit_of(sight, oldest) == suit;
                let is_highest = known.spread.ranks[usize::from(printed.suit)] >> printed.rank == 0;
                let meets_named = reader.named_suits.iter().any(|named| known.spread.counts[usize::from(named.1)] > 0);
                let case = [follows, is_highest, meets_named, named != 0]
                    .into_iter()
                    .fold(0, |all, bit| 2 * all + usize::from(bit));
                self.flag(About::First, zone.key, case);
                self.flag(About::First, zone.key, case + 16 * cards.len());
            }
        }
    }

    fn among(&mut self, key: u64, spread: &Spread, card: &Printed, is_deck: bool) {
        let (count, ranks) =
            (spread.counts[usize::from(card.suit)].min(5), u64::from(spread.ranks[usize::from(card.suit)]));
        if !is_deck {
            return self.flag(About::Suit, key, count.into());
        }
        let (higher, lower) = ((ranks >> card.rank >> 1).count_ones(), (ranks & ((1 << card.rank) - 1)).count_ones());
        self.flag(About::Suit, key, (higher.min(4) * 5 + lower.min(4)) as usize);
        let of_its_rank =
            (0..MOST_SUITS).filter(|&suit| suit != usize::from(card.suit) && spread.ranks[suit] >> card.rank & 1 != 0);
        let near = ranks << 2 >> card.rank;
        let run = match (near & 0b00011, near & 0b01010, near & 0b11000) {
            (0b00011, ..) | (_, 0b01010, _) | (.., 0b11000) => 3,
            (_, 1.., _) => 2,
            (low, _, high) => usize::from(low | high != 0),
        };
        self.flag(About::Run, key, of_its_rank.count().min(3) * 4 + run);
    }

    fn player(&mut self, sight: &mut Sight<'_>, holder: Value) {
        let layout = self.layout;
        let relative = layout.relative(holder, sight.seat);
        self.flag(About::Player, 0, relative);
        if let Some((earlier, _)) = &self.earlier.card {
            self.flag(About::Player, layout.cards.kinds[earlier.face].key, layout.party(holder, sight.seat));
        }
        for tracker in layout.trackers.iter().filter(|_| Tag::Player.is(holder)) {
            let declared = &layout.program.properties[tracker.property];
            match (declared.storage, sight.stored(tracker.property, holder)) {
                (Storage::Game(_), Some(value)) if value == holder => self.flag(About::Player, tracker.key, 0),
                (Storage::Game(_), _) | (_, None | Some(NONE)) => {}
                (_, Some(value)) if matches!(declared.ty, Type::Integer | Type::Bool) => {
                    self.number(tracker.key, tracker.scale, value)
                }
                (_, Some(value)) if Tag::Symbol.is(value) => {
                    self.flag(About::Symbol, tracker.key ^ layout.symbols[index(value)], 0)
                }
                _ => {}
            }
        }
        for (number, instance) in layout.program.instances.iter().enumerate().filter(|(_, at)| at.holder == holder) {
            let key = layout.zones[layout.program.zones[instance.zone].instances.start].key;
            self.number(key, Scale::COUNT, sight.count(number) as Value);
            let known = self.reader.known.iter().filter(|known| known.instance == number && known.cards.len() <= 4);
            for card in known.flat_map(|known| &self.reader.cards[known.cards.clone()]) {
                self.flag(About::Kind, key ^ layout.cards.kinds[card.face].key, 0);
            }
        }
    }

    fn symbol(&mut self, sight: &Sight<'_>, symbol: Value) {
        let (layout, reader) = (self.layout, self.reader);
        let own = reader
            .known
            .iter()
            .filter(|known| layout.program.instances[known.instance].holder == Tag::Player.of(sight.seat));
        let Some(printed) = layout.cards.kinds.get(index(symbol)) else {
            self.flag(About::Symbol, layout.symbols[index(symbol)], 0);
            // It may be the value of a field, as when trump is named or a rank is asked for.
            for known in own {
                let cards = reader.cards[known.cards.clone()].iter().take(20);
                let having =
                    cards.filter(|card| layout.program.fields.iter().any(|column| column[card.face] == symbol));
                let ranks = having.map(|card| f32::from(layout.cards.kinds[card.face].rank) / 16.0);
                let (count, strength) = ranks.fold((0, 0.0), |(count, sum), rank| (count + 1, sum + rank));
                self.flag(About::Suit, layout.zones[known.zone].key, count.min(7));
                self.add(layout.zones[known.zone].key, strength);
            }
            return;
        };
        self.printed(printed);
        for known in own {
            let copies = reader.cards[known.cards.clone()].iter().filter(|card| card.face == index(symbol));
            self.flag(About::Suit, layout.zones[known.zone].key, copies.count().min(3));
        }
    }

    fn place(&mut self, sight: &mut Sight<'_>, place: Place, card: Option<usize>) {
        let (program, instance) = (&self.layout.program, usize::from(place.instance));
        match program.zones[program.instances[instance].zone].spots {
            _ if place.spot == Place::WHOLE => {
                self.number(About::Spot as u64, Scale::COUNT, sight.count(instance) as Value)
            }
            Spots::Grid(..) => self.cell(sight, coordinates(place.spot.into()), card),
            Spots::Slots(_) => self.slot(place.spot.into()),
            Spots::Piles(_) => {
                let known = self.reader.known.iter().filter(|known| known.instance == instance);
                let cards = known.flat_map(|known| &self.reader.cards[known.cards.clone()]);
                let left = cards.filter(|other| other.place == place).take(8).count();
                self.flag(About::Spot, 0, left);
            }
            Spots::None => {}
        }
    }

    /// What lies at this slot in every zone that has slots, as in a lane or a column.
    fn slot(&mut self, slot: usize) {
        let (layout, reader) = (self.layout, self.reader);
        let mut lead = [0.0; OF_A_SPOT];
        for known in &reader.known {
            let (zone, instance) = (&layout.zones[known.zone], &layout.program.instances[known.instance]);
            let declared = &layout.program.zones[instance.zone];
            let is_there = matches!(declared.spots, Spots::Slots(slots) if slot < slots) && zone.spots.is_some();
            let cards = &reader.cards[known.cards.clone()];
            let Some(top) = cards.iter().find(|card| is_there && usize::from(card.place.spot) == slot) else {
                continue;
            };
            let own = if known.zone == declared.instances.start { 1.0 } else { -1.0 };
            for (party, sums) in reader.spots[known.spots + slot].iter().enumerate().filter(|(_, sums)| sums[0] != 0.0)
            {
                let sign = if instance.holder == NONE { [0.0, 1.0, -1.0][party] } else { own };
                for (which, &sum) in sums.iter().enumerate().filter(|(_, sum)| **sum != 0.0) {
                    self.add(mix(zone.key, party * OF_A_SPOT + which), squash(sum));
                    lead[which] += sign * sum;
                }
            }
            self.flag(About::Spot, zone.key ^ layout.cards.kinds[top.face].key, 0);
        }
        for (which, &lead) in lead.iter().enumerate().filter(|(_, lead)| **lead != 0.0) {
            self.flag(About::Lead, 0, which * 32 + ((4.0 * lead).clamp(-10.0, 10.0) + 10.5) as usize);
        }
    }

    /// `card` is the kind of the card that is picked on the cell, if it is not the cell that is picked.
    fn cell(&mut self, sight: &Sight<'_>, (x, y): (usize, usize), card: Option<usize>) {
        let (layout, seat) = (self.layout, sight.seat);
        self.flag(About::Cell, 0, (x << 8 | y) * 2 + seat % 2);
        self.flag(About::Cell, 1 << 32, x * 2 + seat % 2);
        let (mut nearest, mut within_two) = ([6; 3], 0);
        for &((at_x, at_y), party, kind) in &self.reader.on_grid {
            match at_x.abs_diff(x) + at_y.abs_diff(y) {
                0 if Some(kind) == card => {}
                0 => self.flag(About::Spot, layout.cards.kinds[kind].key, party),
                steps => {
                    nearest[party] = nearest[party].min(steps);
                    within_two += usize::from(party == 2 && steps <= 2);
                }
            }
        }
        self.flag(About::Enemy, 0, nearest[2] * 4 + within_two.min(3));
        self.flag(About::Friend, 0, nearest[1]);
        for &tracker in &layout.cell_trackers {
            let (declared, cell) = (&layout.program.properties[tracker], cardwright_engine::value::cell(x, y));
            if let Some(value) = sight.stored(tracker, cell).filter(|&value| value != declared.initial) {
                let case = if Tag::Player.is(value) { layout.party(value, seat) } else { index(value) % 8 };
                self.flag(About::Cell, key_of(&declared.id), case);
            }
        }
        if let Some((earlier, _)) = &self.earlier.card {
            self.flag(About::Enemy, layout.cards.kinds[earlier.face].key, nearest[2].min(4));
            if earlier.place.spot != Place::WHOLE {
                let from = coordinates(earlier.place.spot.into());
                let step = |to: usize, from: usize| ((to as i64 - from as i64).clamp(-3, 3) + 3) as usize;
                self.flag(About::Step, 0, (step(x, from.0) * 7 + step(y, from.1)) * 2 + seat % 2);
            }
        }
    }
}
