//! Which features a game's positions have, and where each stands among them.

use super::cards::{Cards, Number, SUMMED};
use super::{BUCKETS, Scale, key_of, mix};
use cardwright_engine::ids::{ActionId, PropertyId, TiVec, ti_vec};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{NEXT_PLAYER, OWNER, Order, Ownership, Spots, Storage};
use cardwright_engine::value::{MAX_INTEGER, NONE, Tag, Value};
use cardwright_engine::{Chance, Program, Rng, State, World};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The usual sizes of trackers are taken from this many random games, of at most this many decisions.
const PILOT_GAMES: u64 = 6;
const PILOT_DECISIONS: u64 = 400;
const MOST_CARD_TRACKERS: usize = 10;
/// A symbol with more values than this shares its features.
const MOST_SYMBOLS: usize = 64;
pub const MOST_SPOTS: usize = 128;
pub const RECENT_MOVES: usize = 4;
/// The features of one spot: its cards, and the sums of their first numbers.
pub const OF_A_SPOT: usize = 4;

/// A tracker of the game, of players or of teams.
pub struct Tracker {
    pub property: PropertyId,
    pub key: u64,
    pub(super) scale: Scale,
    /// Where the features of the first holder begin, and how many each holder has.
    pub start: usize,
    pub size: usize,
}

/// Where the features of some cards begin.
#[derive(Clone, Copy)]
pub struct Group {
    pub sums: usize,
    pub kinds: usize,
}

/// One holder's zone. The first holder is the seat that looks.
pub struct Zone {
    pub key: u64,
    pub count: usize,
    /// One group, or in an open shared zone three: nobody's cards, the seat's side's, and the others'.
    pub groups: Vec<Group>,
    /// The kind of the card on top.
    pub top: Option<usize>,
    /// Where its cells or slots begin, and their number.
    pub spots: Option<(usize, usize)>,
}

pub struct Layout {
    pub(crate) program: Arc<Program>,
    /// By position among the features.
    pub(crate) keys: Vec<u32>,
    pub(super) cards: Cards,
    pub(super) card_trackers: Vec<Number>,
    pub(super) cell_trackers: Vec<PropertyId>,
    pub(super) trackers: Vec<Tracker>,
    pub(super) zones: Vec<Zone>,
    /// For each seat, all the cards in its zones. Empty unless a player's cards come round again.
    pub(super) owned: Vec<Group>,
    pub(super) unseen: Group,
    pub(super) seats: usize,
    pub(super) out: usize,
    pub(super) questions: usize,
    pub(super) occasion: usize,
    pub(super) recent: usize,
    /// An action's place among the distinct names, and the key of that name.
    pub(super) actions: TiVec<ActionId, (usize, u64)>,
    pub(super) action_names: usize,
    pub(super) symbols: Vec<u64>,
    scales: BTreeMap<u64, Scale>,
}

struct Keys(Vec<u32>);

impl Keys {
    fn add(&mut self, key: u64, members: impl IntoIterator<Item = u64>) -> usize {
        let start = self.0.len();
        self.0.extend(members.into_iter().map(|member| mix(key, member as usize) as u32));
        start
    }

    fn numbered(&mut self, key: u64, count: usize) -> usize {
        self.add(key, 0..count as u64)
    }

    fn kinds(&mut self, key: u64, cards: &Cards) -> usize {
        self.add(key, cards.kinds.iter().map(|kind| kind.key))
    }

    fn group(&mut self, key: u64, cards: &Cards, trackers: &[Number]) -> Group {
        let summed = (0..SUMMED).map(|place| cards.summed_keys.get(place).copied().unwrap_or(0));
        let sums = self.add(mix(key, 1), summed.chain(trackers.iter().map(|tracker| tracker.key)));
        Group { sums, kinds: self.kinds(mix(key, 2), cards) }
    }
}

impl Layout {
    pub fn new(program: &Arc<Program>) -> Self {
        Self::with_scales(program, &BTreeMap::new())
    }

    /// For another version of the game, with numbers measured as they are here.
    pub(crate) fn for_version(&self, program: &Arc<Program>) -> Self {
        Self::with_scales(program, &self.scales)
    }

    /// How its numbers are measured, for `scaled`.
    pub(crate) fn scales(&self) -> Vec<(u64, u32)> {
        self.scales.iter().map(|(&key, scale)| (key, scale.0)).collect()
    }

    /// As `for_version` of a layout with these scales, or with none, as `new`.
    pub(crate) fn scaled(program: &Arc<Program>, scales: &[(u64, u32)]) -> Self {
        Self::with_scales(program, &scales.iter().map(|&(key, scale)| (key, Scale(scale))).collect())
    }

    /// How many features a position has.
    pub fn size(&self) -> usize {
        self.keys.len()
    }

    fn with_scales(program: &Arc<Program>, known: &BTreeMap<u64, Scale>) -> Self {
        let cards = Cards::new(program, &|key, own| known.get(&key).copied().unwrap_or(own));
        let mut scales: BTreeMap<u64, Scale> = cards.numbers.iter().map(|number| (number.key, number.scale)).collect();
        let readings =
            if known.is_empty() { pilot_readings(program) } else { ti_vec![Vec::new(); program.properties.len()] };
        let (mut keys, players) = (Keys(Vec::new()), program.players);
        let (mut trackers, mut card_trackers, mut cell_trackers) = (Vec::new(), Vec::new(), Vec::new());
        for (property, declared) in
            program.properties.iter_enumerated().filter(|&(id, _)| id != NEXT_PLAYER && id != OWNER)
        {
            let key = mix(key_of(&declared.id), 0);
            let own = || Scale::of(readings[property].iter().copied());
            let scale = *scales.entry(key).or_insert_with(|| known.get(&key).copied().unwrap_or_else(own));
            let holders = match declared.storage {
                Storage::Game(_) => 1,
                Storage::Player(_) => players,
                Storage::Team(_) => program.sides,
                Storage::Card(_) if matches!(declared.ty, Type::Integer | Type::Bool | Type::Card) => {
                    card_trackers.push((
                        readings[property].is_empty(),
                        Number { property, key, scale, column: None, varies: true },
                    ));
                    continue;
                }
                Storage::Cell(_) => {
                    cell_trackers.push(property);
                    continue;
                }
                Storage::Card(_) | Storage::Field(_) => continue,
            };
            let size = match declared.ty {
                Type::Bool | Type::Cell => 1,
                Type::Integer | Type::List(_) => 1 + BUCKETS,
                Type::Player | Type::Team | Type::Target => players,
                Type::Card => SUMMED + 1,
                Type::Symbol(Some(domain)) | Type::SymbolSet(domain) => {
                    program.domains[domain].values.len().clamp(1, MOST_SYMBOLS)
                }
                Type::Symbol(None) | Type::Zone(_) => MOST_SYMBOLS,
                Type::Event(_) | Type::Table(_) | Type::Nothing => continue,
            };
            trackers.push(Tracker { property, key, scale, start: keys.numbered(key, holders * size), size });
        }
        // Where there are too many, those that random play has been seen to change come first.
        card_trackers.sort_by_key(|(is_idle, _)| *is_idle);
        let card_trackers: Vec<_> =
            card_trackers.into_iter().map(|(_, number)| number).take(MOST_CARD_TRACKERS).collect();

        let zone = |(number, instance): (usize, &cardwright_engine::program::Instance)| {
            let declared = &program.zones[instance.zone];
            let key = mix(key_of(&declared.id), number - declared.instances.start + 1);
            let is_open = program.is_public(instance.zone);
            let parts = if declared.ownership == Ownership::Shared && is_open { 3 } else { 1 };
            let spots = match declared.spots {
                Spots::Grid(width, height) => Some(width * height),
                Spots::Slots(slots) => Some(slots),
                Spots::None | Spots::Piles(_) => None,
            };
            let has_top = matches!(declared.order, Order::Stack | Order::Queue) && declared.spots == Spots::None;
            Zone {
                key,
                count: keys.numbered(key, 1 + BUCKETS),
                groups: (0..parts).map(|part| keys.group(mix(key, 100 + part), &cards, &card_trackers)).collect(),
                top: (has_top && parts == 3).then(|| keys.kinds(mix(key, 200), &cards)),
                // A grid looks different from each end, so even and odd seats each have their own.
                spots: (spots.filter(|&spots| spots <= MOST_SPOTS))
                    .map(|spots| (keys.numbered(mix(key, 201), 2 * parts * spots * OF_A_SPOT), spots)),
            }
        };
        let zones = program.instances.iter().enumerate().map(zone).collect();
        let cycles =
            program.zones.iter().any(|zone| zone.ownership != Ownership::Shared && zone.reshuffle_from.is_some());
        let owned =
            (0..players).filter(|_| cycles).map(|seat| keys.group(mix(key_of("owned"), seat), &cards, &[])).collect();

        let mut names = indexmap::IndexSet::new();
        let name = |action: &cardwright_engine::program::Action| {
            let key = key_of(&action.name);
            (names.insert_full(key).0, key)
        };
        let actions: TiVec<_, _> = program.actions.iter().map(name).collect();
        let recent = keys.0.len();
        for turn in 0..RECENT_MOVES * players {
            keys.add(mix(key_of("recent"), turn), names.iter().copied());
        }
        Self {
            seats: keys.numbered(key_of("seat"), players),
            out: keys.numbered(key_of("out"), players),
            questions: keys.numbered(key_of("question"), program.menus.len()),
            occasion: keys.kinds(key_of("occasion"), &cards),
            unseen: keys.group(key_of("unseen"), &cards, &[]),
            symbols: program.symbols.iter().map(|symbol| key_of(symbol)).collect(),
            program: Arc::clone(program),
            action_names: names.len(),
            keys: keys.0,
            cards,
            card_trackers,
            cell_trackers,
            trackers,
            zones,
            owned,
            recent,
            actions,
            scales,
        }
    }

    /// A player or a team, counted from a seat.
    #[inline]
    pub(crate) fn relative(&self, holder: Value, seat: usize) -> usize {
        let count = if Tag::Team.is(holder) { self.program.sides } else { self.program.players };
        let ahead = cardwright_engine::value::index(holder) + count - seat % count;
        if ahead >= count { ahead - count } else { ahead }
    }

    /// The entry of `zones` that an instance is to a seat.
    #[inline]
    pub(crate) fn zone_seen_from(&self, instance: usize, seat: usize) -> usize {
        match &self.program.instances[instance] {
            shared if shared.holder == NONE => instance,
            held => self.program.zones[held.zone].instances.start + self.relative(held.holder, seat),
        }
    }

    /// Whose a card is to a seat: nobody's, its side's, or another's.
    #[inline]
    pub(super) fn party(&self, owner: Value, seat: usize) -> usize {
        let sides = self.program.sides;
        match cardwright_engine::value::index(owner) {
            _ if !Tag::Player.is(owner) => 0,
            own if own == seat || sides < self.program.players && own % sides == seat % sides => 1,
            _ => 2,
        }
    }
}

/// By property, the numbers other than 0 that it holds in a few random games.
fn pilot_readings(program: &Arc<Program>) -> TiVec<PropertyId, Vec<Value>> {
    let (mut readings, mut cards) = (ti_vec![Vec::new(); program.properties.len()], Vec::new());
    for seed in 0..PILOT_GAMES {
        let (mut world, mut rng) = (World::new(Chance::seeded(seed)), Rng::new(seed, 0));
        // A game that fails is reported by whoever plays it.
        let Ok(mut state) = State::start_for_sight(program, &[], &mut world) else { continue };
        while let Some(seat) = state.deciders().next().filter(|_| state.decisions() < PILOT_DECISIONS) {
            let Ok(sight) = state.sight(seat) else { break };
            cards.clear();
            (0..program.instances.len()).filter(|&at| sight.sees(at)).for_each(|at| sight.known_cards(at, &mut cards));
            for (property, readings) in readings.iter_mut_enumerated() {
                let mut note = |subject| {
                    readings.extend(
                        sight.stored(property, subject).filter(|value| (1..=MAX_INTEGER).contains(&value.abs())),
                    );
                };
                match program.properties[property].storage {
                    Storage::Card(_) => cards.iter().for_each(|card| note(card.value)),
                    Storage::Game(_) | Storage::Player(_) | Storage::Team(_) => note(Tag::Player.of(seat)),
                    Storage::Field(_) | Storage::Cell(_) => {}
                }
            }
            drop(sight);
            let limit = state.decisions() + 1 + state.decisions() / 16;
            if state.play_out(&mut rng, &mut world, limit).is_err() {
                break;
            }
        }
    }
    readings
}
