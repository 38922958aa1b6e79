//! The records that a state is made of. Each is plain bytes with no padding, so that Rust and the generated code share it.

use cardwright_ir::Program;
use cardwright_ir::ids::{ActionId, MenuId, PropertyId, RoutineId, RuleId};
use cardwright_ir::value::{Place, Value};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

macro_rules! records {
    ($($record:item)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
        #[repr(C)]
        $record
    )*};
}

pub const NO_CARD: u16 = u16::MAX;
/// In place of the seats that are waited for, it stops a machine that a script or a story has started.
pub const HANDED_BACK: u32 = 1 << 31;
/// In place of its rule, it marks an attachment that goes once that rule's holders have all been visited.
pub const USED_UP: RuleId = RuleId::new(usize::MAX);

/// A reading of the state's clock.
pub type Stamp = u64;

records! {
    /// A bool that any bytes are a value of.
    pub struct Flag(u64);

    pub struct Card {
        pub kind: u16,
        /// The kind whose fields and abilities it has, which differs while it copies another.
        pub face: u16,
        pub place: Place,
        pub above: u16,
        pub below: u16,
        /// When it entered its zone.
        pub stamp: u32,
    }

    /// The ends of a zone's linked list of cards.
    pub struct Pile {
        pub top: u16,
        pub bottom: u16,
        pub len: u32,
    }

    pub struct Frame {
        pub routine: RoutineId,
        pub next: usize,
        pub base: usize,
        /// Whether `next` is a step that has begun and will run again, rather than the one after it.
        pub repeats: Flag,
    }

    /// A call that waits its turn, with the list of its first slots.
    pub struct StoredCall {
        pub routine: RoutineId,
        pub slots: Value,
        /// The clock as it was queued or put on the stack, or as its rule was attached.
        pub stamp: Stamp,
    }

    /// An effect that waits on the stack.
    pub struct Stacked {
        pub call: StoredCall,
        /// What players see of it: its card or none, and a list of its targets.
        pub card: Value,
        pub targets: Value,
    }

    pub struct Attachment {
        pub rule: RuleId,
        pub slots: Value,
        pub host: Value,
        /// The number of a `Duration`.
        pub until: usize,
        /// The phase in which it was attached.
        pub phase: Value,
        /// The seat that has had the latest turn.
        pub last_turn: usize,
        pub once: Flag,
        pub stamp: Stamp,
    }

    /// An answer that is kept secret until all have been given.
    pub struct Sealed {
        pub seat: usize,
        pub action: ActionId,
        pub picks: Value,
    }

    /// What the deciders are being asked, and what `self` and `event` are in the answer.
    pub struct Question {
        pub menu: MenuId,
        pub source: Value,
        pub event: Value,
        pub sealed: Flag,
        /// The player who is `me` in the answer, if another decides for them. Otherwise it is 0.
        pub acts_for: Value,
    }

    pub struct Registers {
        pub question: Question,
        /// The seats that must answer, as bits.
        pub waiting: u32,
        /// The seats that are out, as bits.
        pub out: u32,
        /// Those of them whose cards have lost their rules, which is all unless their going ended the game.
        pub silenced: u32,
        pub clock: u32,
        pub dirty: u64,
        /// When the effect that is resolving went on the stack, or `u32::MAX`.
        pub resolving_since: Stamp,
        pub decisions: u64,
        /// Words in a card set.
        pub width: usize,
        /// Whether any two cards have ever been of one kind.
        pub has_copies: Flag,
        /// Whether any card was created after one of the same or a later kind.
        pub ids_out_of_kind_order: Flag,
        /// Whether any card has ever copied another.
        pub has_changed_faces: Flag,
        /// Whether the cards of one pile may ever have differed in their variables.
        pub has_uneven_piles: Flag,
        /// Whether a card has ever gone into a queue other than from elsewhere to its end.
        pub has_jumped_a_queue: Flag,
        /// The active player for whom the queued triggers are in order, or 0.
        pub queue_ordered_for: Value,
        /// A bit for each offset at which some card's variable may not have its first value. Offsets may share one.
        pub written_card_vars: u64,
        /// Cards created, less cards removed.
        pub cards_in_game: usize,
        pub collect_at: usize,
        pub acting: Acting,
        pub batch: Batch,
    }

    /// A state rule whose condition has become true for one card or player, or for the game.
    pub struct Firing {
        pub watcher: usize,
        pub subject: Value,
        pub me: Value,
        /// The zone in which a card was judged.
        pub instance: usize,
    }

    /// The state rule that is being carried out. It is all zeros if there is none.
    pub struct Acting {
        pub firing: Firing,
        /// The position of its frame.
        pub depth: usize,
        /// Its card, if an earlier rule has already taken that away. A card can leave only once.
        pub gone: Value,
    }

    /// What several state rules that are due together have put off until the last has acted. What is absent is 0.
    pub struct Batch {
        pub is_open: Flag,
        /// The clock as they were judged.
        pub since: u32,
        pub winners: u32,
        /// Why the game is to end, and why a player was put out.
        pub ending: Value,
        pub elimination: Value,
    }

    /// One who had a trigger or a replacement just before, and so still hears of what happens together with its leaving.
    pub struct Witness {
        pub rule: RuleId,
        pub stamp: Stamp,
        /// The card that had the rule or, if that was attached, the list of its slots.
        pub holder: Value,
        pub controller: Value,
        pub instance: usize,
        pub once: Flag,
    }

    /// What modifiers made of a card's property.
    pub struct Reading {
        pub card: Value,
        pub instance: usize,
        pub property: PropertyId,
        pub stored: Value,
        pub modified: Value,
    }

    /// How far a move has come. Its picks are bound in a frame above the call stack.
    pub struct Position {
        /// The move's action, or once its picks are made, the ability that it uses.
        pub action: ActionId,
        pub level: usize,
        pub base: usize,
        /// The candidates of this pick, identical copies being neighbours.
        pub pool: Value,
        /// The members of a set so far; once complete, the last pick's value.
        pub chosen: Value,
        /// For a pick among lists: those that hold all of `chosen`.
        pub combinations: Value,
        pub least: usize,
        pub most: usize,
    }

    /// One way to go on from a partial move.
    pub struct NextPick {
        pub action: ActionId,
        /// `ABSENT` for an action that has no picks.
        pub pick: Value,
        pub is_last: Flag,
    }
}

impl Flag {
    pub const NO: Flag = Flag(0);
    pub const YES: Flag = Flag(1);

    #[inline]
    pub fn get(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub fn raise_if(&mut self, condition: bool) {
        self.0 |= u64::from(condition);
    }
}

impl From<bool> for Flag {
    #[inline]
    fn from(truth: bool) -> Flag {
        Flag(truth.into())
    }
}

impl Pile {
    pub const EMPTY: Pile = Pile { top: NO_CARD, bottom: NO_CARD, len: 0 };
}

impl Acting {
    #[inline]
    pub fn get(self) -> Option<Acting> {
        (self.depth != 0).then_some(self)
    }
}

impl Card {
    /// Equal for cards that only their variables could tell apart.
    #[inline(always)]
    pub fn looks(&self) -> [u16; 4] {
        [self.kind, self.face, self.place.instance, self.place.spot]
    }

    #[inline]
    pub fn is_flipped(&self, program: &Program) -> bool {
        program.kinds[self.kind as usize].back == Some(self.face)
    }

    /// The kind whose name it goes by. A copy keeps its own.
    #[inline]
    pub fn named_kind(&self, program: &Program) -> u16 {
        if self.is_flipped(program) { self.face } else { self.kind }
    }
}
