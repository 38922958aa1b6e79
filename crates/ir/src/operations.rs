//! The operations of expressions, each declared once: its word, what it reads of a state and, if it is a function of one
//! value, its types. The compiler, the analyses and `explain` all go by this.

use crate::expr::{Arithmetic, Comparison, Extreme, PaymentQuery, Temp, Type};
use crate::ids::{DomainId, PropertyId, ZoneId};
use crate::program::KINDS;
use crate::value::{Tag, Value};

/// What an operation itself reads of a state, besides its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    /// Where a card is, if one is given in place of a cell.
    Cell,
    /// The same, to name a part of a zone.
    Spot,
    /// Which zones and decks there are, which never changes in a game.
    Layout,
    /// A slot of the frame.
    Slot,
    /// A tracker or a field, and all that its modifiers read.
    Property,
    /// Which card a card is, or shows.
    Face,
    /// Where a card is.
    Place,
    /// That, and who owns it.
    Controller,
    /// Who is still in.
    Seats,
    /// Which cards are in the zone that is its first argument. That may be a secret.
    Cards,
    /// How many are.
    Count,
    /// That, and all else that the zone's limits depend on.
    Admission,
    Anything,
}

/// An operation that an author writes as `value.word`.
pub struct Function {
    pub op: Op,
    /// Whether a value has this function.
    pub takes: fn(&Type) -> bool,
    pub gives: Type,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(($($field:ty),*))? $word:literal reads $reads:ident $(, of $of:ident -> $gives:expr)?;)*) => {
        /// An operation. The comments give its arguments; a `Temp` is bound, in the last of them, to each member.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Op {
            $($(#[$doc])* $name $(($($field),*))?,)*
        }

        impl Op {
            /// Empty for one that is not written as a function of its first argument.
            pub fn word(self) -> &'static str {
                match self {
                    $(Op::$name { .. } => $word,)*
                }
            }

            pub fn reads(self) -> Reads {
                match self {
                    $(Op::$name { .. } => Reads::$reads,)*
                }
            }

            pub fn functions() -> Vec<Function> {
                vec![$($(Function { op: Op::$name, takes: |ty| matches!(ty, Type::$of { .. }), gives: $gives },)?)*]
            }
        }
    };
}

operations! {
    Const(Value) "" reads Nothing;
    /// One of the program's constant lists.
    ConstList(usize) "" reads Nothing;
    /// number: the constant list of that number
    NumberedList "" reads Nothing;
    Local(usize) "" reads Slot;
    Temp(Temp) "" reads Nothing;
    /// value, body
    Let(Temp) "" reads Nothing;
    /// condition, then, else
    If "" reads Nothing;
    Not "" reads Nothing;
    And "" reads Nothing;
    Or "" reads Nothing;
    Arithmetic(Arithmetic) "" reads Nothing;
    Compare(Comparison) "" reads Nothing;
    HasTag(Tag) "" reads Nothing;
    /// table, key
    Lookup "" reads Nothing;

    /// subject
    Read(PropertyId) "" reads Property;
    /// card id: the field as printed
    Printed(PropertyId) "" reads Nothing;
    /// card: its id
    Kind "id" reads Face, of Card -> Type::Symbol(Some(KINDS));
    /// card: the id of the card that it shows, which differs while it is flipped or a copy
    Face "face" reads Face;
    /// card: whether it has changed zone since the effect that is resolving went on the stack
    HasMoved "has_moved" reads Anything, of Card -> Type::Bool;
    StackSize "stack_size" reads Anything;
    /// The cards whose effects wait on the stack, the next to resolve first.
    StackSources "stack_sources" reads Anything;
    /// player, cards: whether the player knows them all. Only a record can ask.
    Knows "knows" reads Anything;
    /// cards that cannot be used, bill, cards chosen by hand: see `payment.rs`
    Payment(PaymentQuery) "" reads Anything;
    /// card: whether it is, or copies, this kind
    ActsAs(usize) "" reads Face;
    Controller "controller" reads Controller, of Card -> Type::Player;
    CardZone "zone" reads Place, of Card -> Type::Zone(None);
    CardCell "cell" reads Place, of Card -> Type::Cell;
    CardSlot "slot" reads Place, of Card -> Type::Integer;
    /// card: whether it is in one of the state's precomputed sets
    InMask(usize) "" reads Face;
    /// card, symbol: the same for a run of sets, one for each value of the domain and a last one for none
    InMaskOf(usize, DomainId) "" reads Face;

    /// symbol
    Position(DomainId) "index" reads Nothing;
    /// symbol: the set of just that
    SymbolBit(DomainId) "" reads Nothing;
    /// symbol set: its symbols
    SetMembers(DomainId) "" reads Nothing;

    /// The players who are still in.
    Players "players" reads Seats;
    /// number
    Seat "" reads Nothing;
    /// player or team
    SeatNumber "seat" reads Nothing, of Player -> Type::Integer;
    /// player, places
    Left "left" reads Seats;
    TeamOf "team" reads Nothing, of Player -> Type::Team;
    Members "members" reads Nothing, of Team -> Type::Player.list();
    IsOut "is_out" reads Seats, of Player -> Type::Bool;
    Opponents "opponents" reads Seats;
    Opponent "opponent" reads Seats;
    ChosenDeck "chosen_deck" reads Layout;

    /// player or team
    ZoneOf(ZoneId) "" reads Layout;
    /// zone, player or team
    ZoneFor "of" reads Layout;
    /// zone, cell or slot or card id
    At "at" reads Spot;
    ZoneName "id" reads Layout;
    /// zone: its cards, top first
    Cards "" reads Cards;
    Every "every" reads Cards, of Zone -> Type::Card.list();
    Oldest "oldest" reads Cards, of Zone -> Type::Card;
    Newest "newest" reads Cards, of Zone -> Type::Card;
    IsFull "is_full" reads Count, of Zone -> Type::Bool;
    EmptyPiles "empty_piles" reads Count, of Zone -> Type::Integer;
    /// zone, card or cards
    Accepts "accepts" reads Admission;
    /// card, player: whether `access` and `phase_scope` let the player pick it
    Accessible "is_open_to" reads Anything;

    /// x, y
    Cell "" reads Nothing;
    CellX "x" reads Cell, of Cell -> Type::Integer;
    CellY "y" reads Cell, of Cell -> Type::Integer;
    Distance "" reads Cell;
    /// from, steps, test
    Reach(Temp) "reach" reads Cell;

    ListOf "" reads Nothing;
    /// value: a list of it, or an empty one for none
    AsList "" reads Nothing;
    /// from, below, step
    Range "" reads Nothing;
    Concat "" reads Nothing;
    Without "without" reads Nothing;
    Reversed "reversed" reads Nothing;
    Distinct "distinct" reads Nothing;
    /// cards: each once, in whatever order is fastest
    AnyOrder "" reads Nothing;
    Len "len" reads Nothing;
    IsEmpty "is_empty" reads Nothing;
    /// list, list: -1, 0 or 1, by the order of a dictionary
    CompareLists "compared_with" reads Nothing;
    /// list, value
    Contains "" reads Nothing;
    Index "" reads Nothing;
    IndexOf "index_of" reads Nothing;
    First "first" reads Nothing;
    Last "last" reads Nothing;
    /// list, count
    TakeFirst "first" reads Nothing;
    TakeLast "last" reads Nothing;
    Skip "skip" reads Nothing;
    /// list, least, most
    Subsets "subsets" reads Nothing;
    Filter(Temp) "filter" reads Nothing;
    /// list, test: as `Filter`, unless that would leave nothing
    Prefer(Temp) "prefer" reads Nothing;
    Map(Temp) "map" reads Nothing;
    FlatMap(Temp) "flat_map" reads Nothing;
    Any(Temp) "any" reads Nothing;
    Sum(Temp) "sum" reads Nothing;
    SortBy(Temp) "sort_by" reads Nothing;
    Least(Temp, Extreme) "min" reads Nothing;
    Greatest(Temp, Extreme) "max" reads Nothing;
    GroupBy(Temp) "group_by" reads Nothing;
    /// list, least, value
    Runs(Temp) "runs" reads Nothing;
    BestCover(Temp) "best_cover" reads Nothing;
    AllBestCovers(Temp) "all_best_covers" reads Nothing;
}

impl Op {
    /// Whether it reads nothing of a state, given arguments that do not.
    pub fn is_stateless(self) -> bool {
        matches!(self.reads(), Reads::Nothing | Reads::Cell)
    }

    /// The variable that it binds in its last argument.
    pub fn binds(self) -> Option<Temp> {
        use Op::*;
        match self {
            Let(temp)
            | Reach(temp)
            | Filter(temp)
            | Prefer(temp)
            | Map(temp)
            | FlatMap(temp)
            | Any(temp)
            | Sum(temp)
            | SortBy(temp)
            | Least(temp, _)
            | Greatest(temp, _)
            | GroupBy(temp)
            | Runs(temp)
            | BestCover(temp)
            | AllBestCovers(temp) => Some(temp),
            _ => None,
        }
    }
}
