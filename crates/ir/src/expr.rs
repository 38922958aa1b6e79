//! Typed expressions with their places in the source. Optimisations rewrite these, and `codegen` turns them into WebAssembly.

pub use crate::operations::{Op, Reads};

use crate::Span;
use crate::ids::{DomainId, EventId, PropertyId, ZoneId};
use crate::value::{EMPTY_LIST, MAX_INTEGER, NONE, Value};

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
    Event(EventId),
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
