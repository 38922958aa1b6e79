//! Typed expressions with their places in the source. Optimisations rewrite these, and `codegen` turns them into WebAssembly.

use crate::Span;
use crate::value::{EMPTY_LIST, MAX_INTEGER, NONE, Tag, Value};

pub type DomainId = usize;
pub type PropertyId = usize;
pub type ZoneId = usize;
/// A variable of an expression, numbered by how deeply it is nested.
pub type Temp = usize;

pub const MAX_TEMPS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type {
    Integer,
    Bool,
    /// With the values that it may have, if they are known.
    Symbol(Option<DomainId>),
    /// One bit for each value of the domain.
    SymbolSet(DomainId),
    Card,
    Player,
    Team,
    Cell,
    /// A card or a player.
    Target,
    /// With its id, if that is known.
    Zone(Option<ZoneId>),
    List(Box<Type>),
    /// One occurrence of the event with this id: a list that rules read by the names of its parts.
    Event(usize),
    /// A lookup table that gives this type.
    Table(Box<Type>),
    /// The type of `none`, and of the members of `[]`.
    Nothing,
}

impl Type {
    pub fn list(self) -> Type {
        Type::List(Box::new(self))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Type::List(_))
    }

    pub fn is_cards(&self) -> bool {
        matches!(self, Type::List(member) if **member == Type::Card)
    }

    /// In a designer's words, such as "a list of cards".
    pub fn describe(&self) -> String {
        match self {
            Type::Bool => "true or false".into(),
            Type::Nothing => "none".into(),
            Type::Event(_) => "an event".into(),
            Type::Target => "a card or a player".into(),
            Type::List(member) if **member == Type::Nothing => "a list".into(),
            Type::List(member) => format!("a list of {}s", member.noun()),
            _ => format!("a {}", self.noun()),
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Type::Integer => "number",
            Type::Bool => "condition",
            Type::Symbol(_) => "symbol",
            Type::SymbolSet(_) => "symbol set",
            Type::Card => "card",
            Type::Player => "player",
            Type::Team => "team",
            Type::Cell => "cell",
            Type::Target => "target",
            Type::Zone(_) => "zone",
            Type::List(_) => "list",
            Type::Table(_) => "table",
            Type::Event(_) => "event",
            Type::Nothing => "none",
        }
    }

    /// The value of something that has not been set.
    pub fn blank(&self) -> Value {
        match self {
            Type::Integer | Type::Bool | Type::SymbolSet(_) | Type::Table(_) => 0,
            Type::List(_) => EMPTY_LIST,
            _ => NONE,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    BitOr,
    BitAnd,
}

impl Arithmetic {
    /// `None` on overflow or division by zero.
    #[inline]
    pub fn apply(self, a: Value, b: Value) -> Option<Value> {
        let result = match self {
            Arithmetic::Add => a.checked_add(b)?,
            Arithmetic::Subtract => a.checked_sub(b)?,
            Arithmetic::Multiply => a.checked_mul(b)?,
            Arithmetic::Divide => a.checked_div(b)?,
            Arithmetic::Remainder => a.checked_rem(b)?,
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
            Arithmetic::BitOr => a | b,
            Arithmetic::BitAnd => a & b,
        };
        (-MAX_INTEGER..=MAX_INTEGER).contains(&result).then_some(result)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    More,
    AtLeast,
}

impl Comparison {
    pub fn negated(self) -> Comparison {
        match self {
            Comparison::Equal => Comparison::Unequal,
            Comparison::Unequal => Comparison::Equal,
            Comparison::Less => Comparison::AtLeast,
            Comparison::AtMost => Comparison::More,
            Comparison::More => Comparison::AtMost,
            Comparison::AtLeast => Comparison::Less,
        }
    }

    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Equal | Comparison::Unequal => self,
            Comparison::Less => Comparison::More,
            Comparison::AtMost => Comparison::AtLeast,
            Comparison::More => Comparison::Less,
            Comparison::AtLeast => Comparison::AtMost,
        }
    }
}

/// What a search for the least or greatest gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Value,
    Member,
    Members,
}

/// What is asked about a bill of mana.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaymentQuery {
    Possible,
    /// Whether the chosen cards pay it alone.
    Covered,
    /// How much more mana they need for that, of the best colours.
    Owed,
    /// The other cards that could be of use.
    Candidates,
    /// The cards of the best payment, as a list for each entry of the sources.
    Best,
}

/// An operation. The comments give its arguments; a `Temp` is bound, in the last of them, to each member.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Const(Value),
    /// One of the program's constant lists.
    ConstList(usize),
    /// number: the constant list of that number
    NumberedList,
    Local(usize),
    Temp(Temp),
    /// value, body
    Let(Temp),
    /// condition, then, else
    If,
    Not,
    And,
    Or,
    Arithmetic(Arithmetic),
    Compare(Comparison),
    HasTag(Tag),
    /// table, key
    Lookup,

    /// subject
    Read(PropertyId),
    /// card id: the field as printed
    Printed(PropertyId),
    /// card: its id
    Kind,
    /// card: the id of the card that it shows, which differs while it is flipped or a copy
    Face,
    /// card: whether it has changed zone since the effect that is resolving went on the stack
    HasMoved,
    StackSize,
    /// The cards whose effects wait on the stack, the next to resolve first.
    StackSources,
    /// player, cards: whether the player knows them all. Only a record can ask.
    Knows,
    /// cards that cannot be used, bill, cards chosen by hand: see `payment.rs`
    Payment(PaymentQuery),
    /// card: whether it is, or copies, this kind
    ActsAs(usize),
    Controller,
    CardZone,
    CardCell,
    CardSlot,
    /// card: whether it is in one of the state's precomputed sets
    InMask(usize),
    /// card, symbol: the same for a run of sets, one for each value of the domain and a last one for none
    InMaskOf(usize, DomainId),

    /// symbol
    Position(DomainId),
    /// symbol: the set of just that
    SymbolBit(DomainId),
    /// symbol set: its symbols
    SetMembers(DomainId),

    /// The players who are still in.
    Players,
    /// number
    Seat,
    /// player or team
    SeatNumber,
    /// player, places
    Left,
    TeamOf,
    Members,
    IsOut,
    Opponents,
    Opponent,
    ChosenDeck,

    /// player or team
    ZoneOf(ZoneId),
    /// zone, player or team
    ZoneFor,
    /// zone, cell or slot or card id
    At,
    ZoneName,
    /// zone: its cards, top first
    Cards,
    Every,
    Oldest,
    Newest,
    IsFull,
    EmptyPiles,
    /// zone, card or cards
    Accepts,
    /// card, player: whether `access` and `phase_scope` let the player pick it
    Accessible,

    /// x, y
    Cell,
    CellX,
    CellY,
    Distance,
    /// from, steps, test
    Reach(Temp),

    ListOf,
    /// value: a list of it, or an empty one for none
    AsList,
    /// from, below, step
    Range,
    Concat,
    Without,
    Reversed,
    Distinct,
    /// cards: each once, in whatever order is fastest
    AnyOrder,
    Len,
    IsEmpty,
    /// list, list: -1, 0 or 1, by the order of a dictionary
    CompareLists,
    /// list, value
    Contains,
    Index,
    IndexOf,
    First,
    Last,
    /// list, count
    TakeFirst,
    TakeLast,
    Skip,
    /// list, least, most
    Subsets,
    Filter(Temp),
    /// list, test: as `Filter`, unless that would leave nothing
    Prefer(Temp),
    Map(Temp),
    FlatMap(Temp),
    Any(Temp),
    Sum(Temp),
    SortBy(Temp),
    Least(Temp, Extreme),
    Greatest(Temp, Extreme),
    GroupBy(Temp),
    /// list, least, value
    Runs(Temp),
    BestCover(Temp),
    AllBestCovers(Temp),
}

impl Op {
    /// Whether it reads nothing of a state. The match is exhaustive, so that a new operation must be thought about.
    pub fn is_stateless(self) -> bool {
        use Op::*;
        match self {
            Local(_) | Read(_) | Kind | ActsAs(_) | Face | HasMoved | StackSize | StackSources | Knows | Payment(_) => {
                false
            }
            Controller | CardZone | CardCell | CardSlot | InMask(_) | InMaskOf(..) | Accessible => false,
            Players | Left | IsOut | Opponents | Opponent | ChosenDeck => false,
            ZoneOf(_) | ZoneFor | At | ZoneName | Cards | Every | Oldest | Newest | IsFull | EmptyPiles | Accepts => {
                false
            }
            Const(_) | ConstList(_) | NumberedList | Temp(_) | Let(_) | If | Not | And | Or | Arithmetic(_) => true,
            Compare(_) | HasTag(_) | Lookup | Printed(_) | Position(_) | SymbolBit(_) | SetMembers(_) => true,
            Seat | SeatNumber | TeamOf | Members | Cell | CellX | CellY | Distance | Reach(_) => true,
            ListOf | AsList | Range | Concat | Without | Reversed | Distinct | AnyOrder | Len | IsEmpty => true,
            CompareLists | Contains | Index | IndexOf | First | Last | TakeFirst | TakeLast | Skip | Subsets => true,
            Filter(_) | Prefer(_) | Map(_) | FlatMap(_) | Any(_) | Sum(_) | SortBy(_) | Least(..) | Greatest(..) => {
                true
            }
            GroupBy(_) | Runs(_) | BestCover(_) | AllBestCovers(_) => true,
        }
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

#[derive(Debug, Clone)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
}

/// Equal in meaning, wherever they stand.
impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.op == other.op && self.args == other.args
    }
}

impl Expr {
    pub fn new(op: Op, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr { op, args, ty, span }
    }

    pub fn leaf(op: Op, ty: Type, span: Span) -> Expr {
        Expr::new(op, Vec::new(), ty, span)
    }

    /// An operation whose first argument is this.
    pub fn then(self, op: Op, rest: impl IntoIterator<Item = Expr>, ty: Type) -> Expr {
        let span = self.span;
        Expr::new(op, std::iter::once(self).chain(rest).collect(), ty, span)
    }

    pub fn constant(&self) -> Option<Value> {
        if let Op::Const(value) = self.op { Some(value) } else { None }
    }

    /// The number of its parts.
    pub fn size(&self) -> usize {
        1 + self.args.iter().map(Expr::size).sum::<usize>()
    }

    /// Whether this or any part of it passes the test.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Whether it is plainly a list in which no member can be twice.
    pub fn has_no_repeats(&self, program: &crate::Program) -> bool {
        match self.op {
            Op::ConstList(list) => {
                let mut members = program.lists[list].clone();
                members.sort_unstable();
                members.windows(2).all(|pair| pair[0] != pair[1])
            }
            Op::Filter(_) => self.args[0].has_no_repeats(program),
            Op::ListOf => self.args.len() == 1,
            Op::Concat if let [cards, others] = &self.args[..] => {
                cards.lists_only(&Type::Card)
                    && others.lists_only(&Type::Player)
                    && self.args.iter().all(|part| part.has_no_repeats(program))
            }
            op => matches!(op, Op::Cards | Op::Distinct | Op::Range | Op::Reach(_) | Op::Players | Op::Opponents),
        }
    }

    /// A part of a list of targets has that type too, whatever it holds.
    fn lists_only(&self, member: &Type) -> bool {
        match self.op {
            Op::Filter(_) => self.args[0].lists_only(member),
            Op::ListOf => self.args.iter().all(|item| item.ty == *member),
            _ => matches!(&self.ty, Type::List(own) if **own == *member),
        }
    }

    /// Whether working it out may run a modifier, a zone's own tests or one of the engine's searches.
    pub fn calls_rules(&self, program: &crate::Program) -> bool {
        let is_modified = |property: PropertyId| !program.properties[property].modifiers.is_empty();
        self.any(&|part| match part.op {
            Op::Read(property) => is_modified(property),
            Op::Controller => is_modified(crate::program::OWNER),
            op => matches!(op, Op::Accepts | Op::Payment(_) | Op::BestCover(_) | Op::AllBestCovers(_)),
        })
    }

    /// Whether it reads a variable that is bound outside it.
    pub fn reads_temp(&self, temp: Temp) -> bool {
        let free = self.args.len() - usize::from(self.op.binds() == Some(temp));
        self.op == Op::Temp(temp) || self.args[..free].iter().any(|arg| arg.reads_temp(temp))
    }
}
