//! A compiled game: immutable, shared, and specialised for one player count and one set of params.

use crate::expr::{DomainId, Expr, MAX_TEMPS, Op, PropertyId, Temp, Type, ZoneId};
use crate::instr::{
    ActionId, EventId, ExprId, Instr, MenuId, Operand, Routine, RoutineId, RuleId, Sight, Slot, Template,
};
use crate::script::Script;
use crate::value::{NONE, Place, Tag, Value, coordinates, index};
use crate::{Scalar, Span};
use std::any::Any;
use std::sync::OnceLock;

pub const MAX_PLAYERS: usize = 16;
pub const MAX_CARDS: usize = 4096;

/// The properties that every program begins with, in this order. The game's are also its first variables.
pub const ACTIVE: PropertyId = 0;
pub const ROUND: PropertyId = 1;
pub const TURN: PropertyId = 2;
pub const PHASE: PropertyId = 3;
pub const NEXT_PLAYER: PropertyId = 4;
/// The first variable of each card.
pub const OWNER: PropertyId = 5;
pub const TYPE: PropertyId = 6;
pub const BEHAVIOURS: PropertyId = 7;

/// The domain of card ids. A kind's number is also its id's symbol.
pub const KINDS: DomainId = 0;

/// What has changed since state triggers were last tested. Bits are shared, which only costs a needless test.
pub mod dirty {
    pub const ALL: u64 = !0;
    pub const ZONES: u64 = 0xffff_ffff;

    pub const fn zone(zone: usize) -> u64 {
        1 << (zone % 32)
    }

    pub const fn property(property: usize) -> u64 {
        1 << (32 + property % 32)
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
    pub domains: Vec<Domain>,
    pub kinds: Vec<Kind>,
    pub decks: Vec<Deck>,
    pub reads_chosen_deck: bool,
    /// The parts of a seat's deck that the rules read besides its main one, such as "extra".
    pub deck_parts: Vec<String>,
    pub lists: Vec<Vec<Value>>,
    pub tables: Vec<Table>,

    pub properties: Vec<Property>,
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

    pub zones: Vec<Zone>,
    pub instances: Vec<Instance>,
    /// The number of card sets that zones take. The masks come after them.
    pub zone_sets: usize,
    /// Tests of temp 0 that depend only on what is printed on the card.
    pub masks: Vec<ExprId>,

    pub exprs: Vec<Expr>,
    pub routines: Vec<Routine>,
    pub main: RoutineId,
    pub actions: Vec<Action>,
    pub menus: Vec<Menu>,
    /// By slot, then by kind.
    pub abilities: Vec<Vec<Option<MenuId>>>,
    pub rules: Vec<Rule>,
    pub events: Vec<Event>,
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

/// An ordered list of symbols.
#[derive(Debug, Clone, Default)]
pub struct Domain {
    pub name: String,
    pub values: Vec<usize>,
    positions: Vec<Option<u32>>,
}

impl Domain {
    pub fn named(name: &str) -> Domain {
        Domain { name: name.to_owned(), ..Domain::default() }
    }

    pub fn add(&mut self, symbol: usize) {
        if self.positions.len() <= symbol {
            self.positions.resize(symbol + 1, None);
        }
        if self.positions[symbol].is_none() {
            self.positions[symbol] = Some(self.values.len() as u32);
            self.values.push(symbol);
        }
    }

    #[inline]
    pub fn position(&self, value: Value) -> Option<usize> {
        let position = self.positions.get(index(value)).filter(|_| Tag::Symbol.is(value))?;
        position.map(|position| position as usize)
    }
}

/// Text by language code.
#[derive(Debug, Clone, Default)]
pub struct Localised(pub Vec<(String, String)>);

impl Localised {
    /// "pt-BR" falls back to "pt", and then to English.
    pub fn get(&self, language: &str) -> Option<&str> {
        let exact = |code: &str| self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(code));
        let found = exact(language).or_else(|| exact(language.split(['-', '_']).next()?)).or_else(|| exact("en"));
        found.map(|(_, text)| text.as_str())
    }
}

/// One entry of `content.cards`, of which a game may hold several copies.
#[derive(Debug, Clone, Default)]
pub struct Kind {
    pub name: Localised,
    pub text: Localised,
    /// Its text as it is written, if that has `{field}`s in it. In `text` they are filled in as printed.
    pub live_text: Option<Localised>,
    pub token: bool,
    /// Whether it is among some card's `tokens`, so that a copy which is created in play is a token.
    pub is_listed_token: bool,
    /// The kind that is its other face.
    pub back: Option<u16>,
    pub shown_fields: Vec<PropertyId>,
}

#[derive(Debug, Clone)]
pub struct Deck {
    pub id: String,
    pub list: usize,
    /// The lists of the cards that are kept apart, by the part's name.
    pub parts: Vec<(String, usize)>,
    pub selectable: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub name: String,
    /// Sorted by key.
    pub entries: Vec<(Value, Value)>,
    pub otherwise: Option<Value>,
}

/// Where a property's values are: a column of `fields`, an offset in the state's variables, or one in each card's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Field(usize),
    Game(usize),
    Player(usize),
    Team(usize),
    Cell(usize),
    Card(usize),
}

/// A printed field or a tracker.
#[derive(Debug, Clone)]
pub struct Property {
    pub id: String,
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    pub initial: Value,
    pub min: Value,
    pub max: Value,
    pub shown: bool,
    pub logged: bool,
    pub tally: Tally,
    pub visibility: Sight,
    /// Whether it is a tracker that some seat may be unable to work out.
    pub is_secret: bool,
    pub span: Span,
    pub modifiers: Vec<Modifier>,
    /// Its "tracker_change", if any rule listens.
    pub event: Option<EventId>,
}

impl Property {
    pub fn has_layer(&self, layer: Layer) -> bool {
        self.modifiers.iter().flat_map(|modifier| &modifier.steps).any(|step| step.0 == layer)
    }
}

/// What a number counts, which chooses the log's words for its changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tally {
    Score,
    Resource,
    Other,
}

/// The order in which modifiers apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Set,
    Add,
    Without,
    Multiply,
    AtLeast,
    AtMost,
}

/// In the rule's condition and in the amounts, temp 0 is the subject.
#[derive(Debug, Clone)]
pub struct Modifier {
    pub rule: RuleId,
    pub steps: Vec<(Layer, ExprId)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Shared,
    Player,
    Team,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    Stack,
    Queue,
    Random,
    /// By each kind's rank.
    Sorted(Vec<u16>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spots {
    None,
    Grid(usize, usize),
    Slots(usize),
    /// One for each kind. The offset is that of the variables which say which piles have ever held a card.
    Piles(usize),
}

#[derive(Debug, Clone)]
pub struct Zone {
    pub id: String,
    pub symbol: Value,
    pub name: String,
    pub display: Option<String>,
    pub span: Span,
    pub ownership: Ownership,
    pub instances: std::ops::Range<usize>,
    pub order: Order,
    pub spots: Spots,
    /// Whether a player who knows a card in it also knows where it lies.
    pub positional: bool,
    pub accepts: Option<Vec<Value>>,
    pub capacity: Option<usize>,
    pub phases: Option<Vec<Value>>,
    pub reshuffle_from: Option<ZoneId>,
    pub keeps_owner: bool,
    pub keeps_face: bool,
    /// Whether it is sorted just by the order of `content.cards`.
    pub in_kind_order: bool,
    /// Whether a trigger may care that a card enters or leaves it.
    pub announces: bool,
}

impl Zone {
    pub fn takes_anything(&self) -> bool {
        self.accepts.is_none() && self.capacity.is_none() && self.phases.is_none() && self.spots == Spots::None
    }
}

/// One owner's zone. Its number is also that of its card set.
#[derive(Debug, Clone)]
pub struct Instance {
    pub zone: ZoneId,
    pub holder: Value,
    /// A bit for each seat that sees it as the game begins, and one more for spectators.
    pub viewers: u32,
    /// The variable that holds its viewers, if they can change.
    pub sight: Option<usize>,
    pub pickers: u32,
    pub first_spot_set: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Size {
    One { optional: bool },
    Many { least: Operand, most: Operand },
}

/// In a pick's outlook: the members of the set so far, and those with all that could still be added, in the candidates' order.
pub const SO_FAR: Temp = MAX_TEMPS - 2;
pub const AT_MOST: Temp = MAX_TEMPS - 3;

#[derive(Debug, Clone)]
pub struct Pick {
    pub name: String,
    pub slot: Slot,
    pub ty: Type,
    pub span: Span,
    pub candidates: ExprId,
    pub size: Size,
    /// The action's conditions that can first be tested once this is picked.
    pub conditions: Vec<ExprId>,
    /// For a set that is begun, a test that fails only if no way to finish it passes those conditions.
    pub outlook: Option<ExprId>,
    /// What onlookers can infer from the pick: see `Knowledge::learn_voids`.
    pub evidence: Option<Evidence>,
    /// The lists that a set must be one of. Its candidates are then their members.
    pub combinations: Option<ExprId>,
    pub prompt: Option<Template>,
    /// Whether only its picker is told of it. None until the compiler has worked it out.
    pub is_secret: Option<bool>,
}

/// The filters of a pick from one zone, as tests of temp 0.
#[derive(Debug, Clone)]
pub struct Evidence {
    pub destination: ExprId,
    pub filter: Option<ExprId>,
    pub preferences: Vec<ExprId>,
}

/// The ability whose picks follow an action's own.
#[derive(Debug, Clone, Copy)]
pub struct AbilityLink {
    pub ability: usize,
    pub card: Slot,
    pub picks: Slot,
    /// Whether any card's ability in that slot has a pick or a condition.
    pub may_refuse: bool,
    pub of_back: bool,
    /// Whether it waits on the stack, so that its targets are checked again.
    pub waits: bool,
}

/// Anything that a player can be asked for: an action, an ability's targets, or a choice in an effect.
#[derive(Debug, Clone, Default)]
pub struct Action {
    pub name: String,
    pub description: Option<String>,
    pub log: Option<Template>,
    /// Whether it answers a question in the middle of an effect.
    pub is_choice: bool,
    /// None for a choice, whose pick goes into the frame that asks.
    pub routine: Option<RoutineId>,
    pub conditions: Vec<ExprId>,
    pub picks: Vec<Pick>,
    pub ability: Option<AbilityLink>,
    /// For an ability with targets: drops those that are gone, and then calls `routine` if any is left.
    pub rechecked: Option<RoutineId>,
    /// For an answer to a poll: the slot that takes this value, in the frame that asks.
    pub answer: Option<(Slot, Value)>,
}

impl Action {
    /// Whether it is always legal, and is whole as soon as it is named.
    pub fn is_plain(&self) -> bool {
        self.picks.is_empty() && self.conditions.is_empty() && self.ability.is_none()
    }

    pub fn log_may_fail(&self, program: &Program) -> bool {
        self.log.as_ref().is_some_and(|text| text.may_fail(program))
    }

    pub fn picks_sets(&self) -> bool {
        self.picks.iter().any(|pick| matches!(pick.size, Size::Many { .. }))
    }

    /// How many of its frame's slots a move fills.
    pub fn bound_slots(&self) -> usize {
        self.picks.iter().map(|pick| pick.slot + 1).fold(crate::instr::FIXED_SLOTS, usize::max)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Menu {
    pub actions: Vec<ActionId>,
    pub prompt: Option<Template>,
    pub span: Span,
}

/// Who has a rule.
#[derive(Debug, Clone, Copy)]
pub enum Source {
    Game,
    Cards(ExprId),
    Attached,
}

/// A rule about its own card's coming or going.
#[derive(Debug, Clone, Copy)]
pub enum Crossing {
    Enters,
    /// With the cards that have it while they are still there.
    Leaves(ExprId),
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub source: Source,
    pub crossing: Option<Crossing>,
    /// Those in which a card has it.
    pub zones: Vec<ZoneId>,
    pub condition: Option<ExprId>,
    pub routine: RoutineId,
    pub goal: Option<usize>,
    /// The symbol by which a player chooses among replacements.
    pub label: Value,
    /// A replacement's new values, by position in the event. With none, it cancels the event.
    pub changes: Vec<(usize, ExprId)>,
}

#[derive(Debug, Clone, Default)]
pub struct Event {
    /// In rising order.
    pub triggers: Vec<RuleId>,
    pub replacements: Vec<RuleId>,
    /// Asks the affected player which replacement comes next. With none, they apply as declared.
    pub ordering: Option<RoutineId>,
    /// The tracker that lists its occurrences in this turn.
    pub history: Option<PropertyId>,
    /// Whether it is a named effect that moves or removes cards.
    pub moves_cards: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Watched {
    Game,
    Players,
    Cards(ExprId),
}

/// Something tested at settle points: a refill, a state trigger, a loss or a win.
#[derive(Debug, Clone)]
pub struct Watcher {
    pub subjects: Watched,
    pub condition: ExprId,
    pub reads: u64,
    /// Remembers that the condition held, so that it fires only on becoming true.
    pub latch: Option<PropertyId>,
    pub routine: RoutineId,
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
            Some(value(self.properties.iter().position(is_named)?) + rest)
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
