//! A compiled game: immutable, shared, and specialised for one player count and one set of params.

mod actions;
mod content;
mod properties;
mod rules;
mod zones;

pub use actions::*;
pub use content::*;
pub use properties::*;
pub use rules::*;
pub use zones::*;

use crate::Scalar;
use crate::expr::{Expr, Op};
use crate::ids::{ActionId, DomainId, EventId, ExprId, MenuId, PropertyId, RoutineId, RuleId, TiVec, ZoneId};
use crate::instr::{Instr, Operand, Routine, Sight};
use crate::script::Script;
use crate::value::{NONE, Place, Tag, Value, coordinates, index};
use std::any::Any;
use std::sync::OnceLock;

pub const MAX_PLAYERS: usize = 16;
pub const MAX_CARDS: usize = 4096;

/// The properties that every program begins with, in this order. The game's are also its first variables.
pub const ACTIVE: PropertyId = PropertyId::new(0);
pub const ROUND: PropertyId = PropertyId::new(1);
pub const TURN: PropertyId = PropertyId::new(2);
pub const PHASE: PropertyId = PropertyId::new(3);
pub const NEXT_PLAYER: PropertyId = PropertyId::new(4);
/// The first variable of each card.
pub const OWNER: PropertyId = PropertyId::new(5);
pub const TYPE: PropertyId = PropertyId::new(6);
pub const BEHAVIOURS: PropertyId = PropertyId::new(7);

/// Where the game's own properties are among its variables.
pub mod var {
    pub const ACTIVE: usize = super::ACTIVE.index();
    pub const ROUND: usize = super::ROUND.index();
    pub const TURN: usize = super::TURN.index();
    pub const PHASE: usize = super::PHASE.index();
    pub const NEXT_PLAYER: usize = super::NEXT_PLAYER.index();
}

/// The domain of card ids. A kind's number is also its id's symbol.
pub const KINDS: DomainId = DomainId::new(0);

/// What has changed since state triggers were last tested. Bits are shared, which only costs a needless test.
pub mod dirty {
    use super::{PropertyId, ZoneId};

    pub const ALL: u64 = !0;
    pub const ZONES: u64 = 0xffff_ffff;

    pub const fn zone(zone: ZoneId) -> u64 {
        1 << (zone.index() % 32)
    }

    pub const fn property(property: PropertyId) -> u64 {
        1 << (32 + property.index() % 32)
    }
}

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub goal: Option<String>,
    pub players: usize,
    /// Seat n is on side n modulo this.
    pub sides: usize,
    pub has_teams: bool,
    /// For sides that form in play: what `me` has in common with the others on its side, or none.
    pub side_of: Option<ExprId>,
    /// The reason for the draw that an endless loop is, unless that is a fault.
    pub loop_draws: Option<Value>,
    /// Asks a player which of their triggers runs next. With none, they run as queued.
    pub trigger_ordering: Option<RoutineId>,
    /// The tracker of cards that is false while one has lost its abilities.
    pub has_abilities: Option<PropertyId>,
    /// 1 if turns go up the seats, or -1.
    pub direction: i64,
    pub params: Vec<(String, Scalar)>,
    pub grid: (usize, usize),

    pub symbols: Vec<String>,
    pub domains: TiVec<DomainId, Domain>,
    pub kinds: Vec<Kind>,
    pub decks: Vec<Deck>,
    pub reads_chosen_deck: bool,
    /// The parts of a seat's deck that the rules read besides its main one, such as "extra".
    pub deck_parts: Vec<String>,
    pub lists: Vec<Vec<Value>>,
    pub tables: Vec<Table>,

    pub properties: TiVec<PropertyId, Property>,
    /// By column, then by kind.
    pub fields: Vec<Vec<Value>>,
    pub initial_vars: Vec<Value>,
    pub initial_card_vars: Vec<Value>,
    /// The card variables that go back to their first value on a change of zone.
    pub fleeting_card_vars: Vec<usize>,
    /// The trackers that can refer to a card.
    pub card_trackers: Vec<PropertyId>,
    /// The trackers that forget a card when it changes zone.
    pub stale_trackers: Vec<PropertyId>,
    /// What a "move" event records of the card as it was.
    pub last_known: Vec<PropertyId>,
    /// The tracker of the cards that were created as tokens.
    pub token_flag: Option<PropertyId>,
    pub mana: crate::mana::Mana,

    pub zones: TiVec<ZoneId, Zone>,
    pub instances: Vec<Instance>,
    /// The number of card sets that zones take. The masks come after them.
    pub zone_sets: usize,
    /// Tests of temp 0 that depend only on what is printed on the card.
    pub masks: Vec<ExprId>,

    pub exprs: TiVec<ExprId, Expr>,
    pub routines: TiVec<RoutineId, Routine>,
    pub main: RoutineId,
    pub actions: TiVec<ActionId, Action>,
    pub menus: TiVec<MenuId, Menu>,
    /// By slot, then by kind.
    pub abilities: Vec<Vec<Option<MenuId>>>,
    pub rules: TiVec<RuleId, Rule>,
    pub events: TiVec<EventId, Event>,
    pub move_event: Option<EventId>,
    /// The trackers that list this turn's events.
    pub histories: Vec<PropertyId>,
    pub watchers: Vec<Watcher>,
    /// The watchers that are rules with `on_state`.
    pub state_rules: std::ops::Range<usize>,
    /// All that any watcher reads.
    pub watched: u64,
    pub scripts: Vec<Script>,
    pub payoff: Option<ExprId>,
    pub invariants: Vec<(String, ExprId)>,
    pub probes: Vec<Probe>,
    pub advice: crate::advice::Advice,
    pub goals: Vec<String>,
    pub outline: crate::explain::Outline,
    pub doubts: crate::doubts::Doubts,

    pub hints: crate::hints::Hints,
    /// The machine code that the engine has made of it so far.
    pub code: OnceLock<Box<dyn Any + Send + Sync>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ProbeId(pub usize);

/// A record's `expect` or `arrange`.
#[derive(Debug, Clone)]
pub enum Probe {
    /// With the two sides of a comparison, to say why it fails.
    Expect(ExprId, Option<[ExprId; 2]>),
    Arrange(RoutineId),
}

impl Program {
    pub fn deck_ids(&self) -> Vec<&str> {
        let selectable = self.decks.iter().filter(|deck| deck.selectable && self.reads_chosen_deck);
        selectable.map(|deck| deck.id.as_str()).collect()
    }

    pub fn card_ids(&self) -> Vec<&str> {
        self.kinds.iter().zip(&self.symbols).filter(|(kind, _)| !kind.token).map(|(_, id)| id.as_str()).collect()
    }

    /// How many cards the main flow plainly creates. Those that depend on the players or on play are not counted.
    pub fn cards_in_setup(&self) -> usize {
        let listed = |instr: &Instr| match *instr {
            Instr::Create { kinds: Operand::Expr(kinds), count: Operand::Const(count), .. } => {
                match self.exprs[kinds].op {
                    Op::ConstList(list) => self.lists[list].len().saturating_mul(count.max(0) as usize),
                    _ => 0,
                }
            }
            _ => 0,
        };
        self.routines[self.main].code.iter().map(listed).fold(0, usize::saturating_add)
    }

    pub fn goals(&self) -> &[String] {
        &self.goals
    }

    /// Puts a value in place of each `{id}` of a card's text that names a field or a tracker of cards.
    pub fn fill_in_text(&self, text: &str, mut value: impl FnMut(PropertyId) -> String) -> String {
        let mut filled = |part: &str| {
            let (id, rest) = part.split_once('}')?;
            let is_named = |it: &Property| it.id == id && matches!(it.storage, Storage::Field(_) | Storage::Card(_));
            Some(value(self.properties.position(is_named)?) + rest)
        };
        let mut parts = text.split('{');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + filled(part).unwrap_or_else(|| format!("{{{part}")).as_str())
    }

    /// The seats that a player or a team stands for, as bits.
    pub fn seats_of_holder(&self, holder: Value) -> u32 {
        match holder {
            NONE => 0,
            team if Tag::Team.is(team) => self.side(index(team)),
            player => 1 << index(player),
        }
    }

    #[inline]
    pub fn zone_at(&self, place: Place) -> &Zone {
        &self.zones[self.instances[place.instance as usize].zone]
    }

    /// The instance of a zone that is a seat's own, its team's, or shared.
    pub fn instance_of(&self, zone: ZoneId, seat: usize) -> usize {
        let instances = &self.zones[zone].instances;
        instances.start + seat % instances.len()
    }

    /// The number of the set of the cards in a place.
    #[inline]
    pub fn set_of(&self, place: Place) -> usize {
        if place.spot == Place::WHOLE {
            return place.instance as usize;
        }
        let offset = match self.zone_at(place).spots {
            Spots::Grid(width, _) => {
                let (x, y) = coordinates(Value::from(place.spot));
                y * width + x
            }
            _ => place.spot as usize,
        };
        self.instances[place.instance as usize].first_spot_set + offset
    }

    /// Whether all see a zone's cards throughout the game.
    pub fn is_always_public(&self, zone: ZoneId) -> bool {
        self.is_public(zone) && self.instances[self.zones[zone].instances.start].sight.is_none()
    }

    /// Whether spectators, and so all players, see a zone's cards as the game begins.
    pub fn is_public(&self, zone: ZoneId) -> bool {
        self.instances[self.zones[zone].instances.start].viewers >> self.players != 0
    }

    #[inline]
    pub fn everyone(&self) -> u32 {
        (1 << self.players) - 1
    }

    /// The viewers whom a visibility lets see what belongs to a player, a team or nobody.
    #[inline]
    pub fn audience(&self, sight: Sight, holder: Value) -> u32 {
        match sight {
            Sight::Public => (2 << self.players) - 1,
            Sight::Owner => self.seats_of_holder(holder),
            Sight::Others => self.everyone() & !self.seats_of_holder(holder),
            Sight::Hidden | Sight::Players(_) => 0,
        }
    }
    /// The seats on a side, as bits.
    pub fn side(&self, side: usize) -> u32 {
        (side..self.players).step_by(self.sides).fold(0, |seats, seat| seats | 1 << seat)
    }

    /// Everyone who has a tracker of the game, players, teams or cells, in the order of their variables.
    #[inline]
    pub fn holders(&self, storage: Storage) -> impl Iterator<Item = Value> + use<> {
        let (width, height) = self.grid;
        let count = match storage {
            Storage::Game(_) => 1,
            Storage::Player(_) => self.players,
            Storage::Team(_) => self.sides,
            Storage::Cell(_) => width * height,
            Storage::Field(_) | Storage::Card(_) => 0,
        };
        (0..count).map(move |number| match storage {
            Storage::Player(_) => Tag::Player.of(number),
            Storage::Team(_) => Tag::Team.of(number),
            Storage::Cell(_) => crate::value::cell(number % width, number / width),
            _ => NONE,
        })
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("name", &self.name).field("players", &self.players).finish_non_exhaustive()
    }
}
