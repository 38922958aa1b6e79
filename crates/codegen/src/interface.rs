//! What the engine and the generated code ask of each other. The comments give the arguments.

use cardwright_ir::Span;
use cardwright_ir::expr::PaymentQuery;
use cardwright_ir::ids::{ActionId, EventId, ExprId, PropertyId, RoutineId, RuleId};
use cardwright_ir::instr::Manner;
use cardwright_ir::program::Layer;
use cardwright_ir::value::{Tag, Value};

pub const MEMORY: &str = "memory";
/// It takes the number of a site, and the arguments.
pub const HOST: &str = "host";
pub const HOST_ARGUMENTS: usize = 4;
/// It takes the number of an entry, and as many arguments as the host.
pub const ENTRY: &str = "entry";

/// Stands for no value at all, where none would be one.
pub const ABSENT: Value = Tag::Marker.of(2);
/// Stands for no action, and for a zone's refusal of a card.
pub const NOTHING: Value = -1;
pub const EXPRESSIONS_IN_A_PART: usize = 256;

/// What a family of functions is for, and which such family it is.
pub type Family = (&'static str, [usize; 3]);
/// A family, and the id of a member: that of a routine, an action, a menu or a rule.
pub type Member = (Family, usize);

/// One module of a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// All that changes a game. The watched variant tells the engine what the log, knowledge and coverage need.
    Play {
        is_watched: bool,
    },
    Following,
    Listing,
    Drawing,
    Masks,
    Reading {
        is_watched: bool,
    },
    Explaining,
    /// A run of the program's expressions.
    Expressions {
        run: usize,
        is_watched: bool,
    },
    /// Any one expression, by its address.
    Lone(usize),
    /// A function that another module has left out.
    Late {
        member: Member,
        is_watched: bool,
    },
}

impl Part {
    pub const NUMBERED: usize = 24;

    /// A small number for each of the parts that are called often.
    #[inline]
    pub fn number(self) -> Option<usize> {
        match self {
            Part::Play { is_watched } => Some(is_watched.into()),
            Part::Reading { is_watched } => Some(2 + usize::from(is_watched)),
            Part::Following => Some(4),
            Part::Listing => Some(5),
            Part::Drawing => Some(6),
            Part::Masks => Some(7),
            Part::Expressions { run, is_watched } => {
                Some(8 + 2 * run + usize::from(is_watched)).filter(|&number| number < Part::NUMBERED)
            }
            Part::Explaining | Part::Lone(_) | Part::Late { .. } => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// Plays until somebody must decide, and gives an `Exit`.
    Run,
    /// seat, action: makes the move in `picked`, and gives an `Exit`
    Answer,
    /// seat, action, and the extent of the locals and the heap: starts a move that is bound, as one of several
    Commit,
    /// card, place, whether on top, `Passage`
    Relocate,
    /// place, kind, type: the spot that a new card would go to, or `NOTHING`
    Admit,
    /// place, card: the same for a card that exists
    AdmitCard,
    /// cards
    AnnounceCreated,
    /// event
    TellOfMove,
    AddAllWitnesses,
    /// seats that have won: a list of the payoffs
    Payoffs,

    /// seat, action, extent of the locals, base: whether the picks in `picked` can be made. It leaves `position`.
    Follow,
    /// As `Follow`, from `position`.
    Resume,
    /// Whether the move at `position` can be completed.
    CanComplete,
    /// action: adds the ways on from `position` to `next_picks`
    NextPicks,
    /// seat, extent of the locals, base: adds the ways to begin a move to `next_picks`
    FirstPicks,
    /// A list of the offered actions, less some of those that belong to cards which are not there.
    LikelyActions,
    /// seat, extent of the locals, base: whether `Listed` stopped it
    ListMoves,
    /// seat, extent of the locals, base: the action, with its picks in `picked`
    DrawMove,

    /// card: works out which masks it is in
    PutInMasks,
    /// property, subject
    Read,
    /// property, subject: asks for a `Contribution` for each modifier that applies
    Explain,
    /// expression, base
    Evaluate,
    /// test, base, flags, card: from that card on, clears the flag of each that fails. Temp 0 is the card being tested.
    TestCards,
}

/// Why play has returned to the engine.
pub mod exit {
    /// Only among the generated functions: a routine has come to its end, and its caller's frame is on top.
    pub(crate) const RETURNED: i64 = -1;
    pub const STOPPED: i64 = 0;
    /// The instruction before the top frame's next is one that may need another module.
    pub const EXECUTE: i64 = 1;
    /// A planner's move is bound. `arguments` are as for `Entry::Commit`.
    pub const PLAN: i64 = 2;
    pub const ENDLESS_LOOP: i64 = 3;
    pub const ILLEGAL: i64 = 4;
}

/// How a card moves, for those who watch.
#[derive(Debug, Clone, Copy)]
pub struct Passage {
    pub manner: Manner,
    pub logged: bool,
}

impl Passage {
    pub fn value(self) -> Value {
        (self.manner as Value) << 1 | Value::from(self.logged)
    }

    pub fn from_value(value: Value) -> Passage {
        let manner = [Manner::ByPosition, Manner::Whole, Manner::Selected][value as usize >> 1];
        Passage { manner, logged: value & 1 != 0 }
    }
}

/// One place at which a module calls the engine.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub call: Call,
    pub span: Option<Span>,
}

#[derive(Debug, Clone, Copy)]
pub enum Call {
    Fail(Fault),
    Query(Query),
    Hook(Hook),
    /// id: calls that member of the family which has this position among the module's
    Late(usize),
}

/// A fault of the game's rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// value
    Mismatch(Tag),
    Overflow,
    DivisionByZero,
    TooCostly,
    /// A fault of the generator.
    NoSuchFunction,
    /// table, key
    MissingKey,
    /// step
    BadStep,
    /// length, position
    NoPosition,
    EmptyList,
    /// id
    UnknownCard,
    /// instance, spot
    NoPlace,
    /// instance
    NoCell,
    /// instance and cards dealt, in the low and the high half; cards needed
    ShortDeal,
    TooManyCandidates,
    /// most
    TooManyPicked,
    /// seat
    Stuck,
}

/// Work that is the same in every game, and that changes nothing but the heap.
#[derive(Debug, Clone, Copy)]
pub enum Query {
    /// list, keys, room on the heap: puts there the members in the order of their keys, and then the keys
    Sort,
    /// list, keys
    BestCover {
        all: bool,
    },
    /// list, keys, least
    Runs,
    /// keys that are lists: for each, its place among them in the order of a dictionary
    RankKeys,
    /// list, list
    CompareLists,
    /// sources, bill, cards chosen by hand
    Payment(PaymentQuery),
    /// position among the chosen lists
    ChosenDeck,
    /// seat, cards
    Knows,
    /// cards: whether any is in a zone that is not public
    HoldsSecret,

    /// subject, stored value: its value as the acting state rules were judged, or `ABSENT`
    EarlierReading(PropertyId),
    /// subject: what it was earlier in the same read of another value, or `ABSENT`
    Recall(PropertyId),
    /// subject, value
    Remember(PropertyId),
    /// holder, stamp, amount
    Contribution(Layer, ExprId),
    /// Whether the current holder's own effect has caused the event. holder
    IsOwnEvent(EventId, RuleId),

    /// pool
    SortCopies,
    /// card, card
    AreCopies,
    /// start on the heap: orders the candidates after it, and leaves one of each card's copies
    MergeCopies,
    /// start on the heap: the same, keeping their order
    DropCopies,
    /// Whether every pile holds only copies of one card.
    PilesAreEven,
    /// instance: puts one card of each of its piles on the heap
    ListPiles,
    /// card: the one that stands for its pile
    OldestInPile,
    /// lists, least, whether it is a choice in an effect: whether any will do. These three work on `position`.
    PrepareCombinations,
    /// value
    NarrowCombinations,
    /// floor
    HasPassedEveryCombination,
    /// base, so far, at most: false only if this test is
    TryOutlook(ExprId),
    /// Notes the move in `picked`, whose action is the first of `arguments`, and says whether to stop.
    Listed,
    /// pool: fails if the seat whose moves are being listed cannot see all of it
    CheckPool(ActionId, usize),
    RefillRandomWords,
}

/// Steps of play that are rare or heavy, and what only those who watch need.
#[derive(Debug, Clone, Copy)]
pub enum Hook {
    /// The instruction at a position of a routine, given its `host_operands`.
    Execute(RoutineId, usize),
    /// Whether to go on with the instruction at this position.
    TakeCare(RoutineId, usize),
    /// routine: whether the budget of steps is spent
    Overrun,
    WrapUp,
    /// routine, slots: a call that is to be made once the instruction is done
    Defer,
    /// stamp
    UseUp,
    DropUsedUp,
    /// event
    NoteRemoval,
    /// card: all that it forgets on changing zone, but for its variables
    StartAfresh,
    /// place, the place that its cards have just come from
    Reshuffle,
    /// Whether the stack has changed.
    NextStateRule,
    BeginStateRules,
    Drain,
    RetryThwarted,

    /// card, place, `Passage`: who knew it until now
    CardLeaves,
    /// card, the place that it left, who knew it, `Passage`
    CardArrived,
    /// cards, seat
    Look,
    /// whether it is a deal
    LogDraw,
    LogTurn,
    /// subject
    NoteMark(PropertyId),
    /// subject, old, new, the reason of an addition or 0
    LogTracker(PropertyId),
    /// seat, action
    Accepted,
    /// seat, base, whether it is not one of several
    MoveBegins(ActionId),
    /// seat
    MoveBound(ActionId),
    /// seat
    ChoiceMade(ActionId),
    /// routine, the list of its slots or `ABSENT`
    AbilityBegins,
    /// number of lines: gives the length of the log, after reversing what follows that many
    ReverseLog,
}
