//! Values, variables and memory, with all that is known at generation folded away.

use super::{FUNCTION, Statement, record};
use cardwright_ir::ids::{ActionId, EventId, ExprId, MenuId, PropertyId, RoutineId, RuleId, ZoneId};
use cardwright_ir::value::{TAG_SHIFT, Tag};

/// A number that is known at generation, or one that the function works out.
#[derive(Debug, Clone, Copy)]
pub enum Val {
    Known(i64),
    Node(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Unequal,
    Less,
    AtMost,
    Below,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        matches!(self, Operator::Equal | Operator::Unequal | Operator::Less | Operator::AtMost | Operator::Below)
    }

    fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract => a.wrapping_sub(b),
            Operator::Multiply => a.wrapping_mul(b),
            Operator::Divide => a.checked_div(b).unwrap_or(0),
            Operator::Remainder => a.checked_rem(b).unwrap_or(0),
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::ShiftLeft => a.wrapping_shl(b as u32),
            Operator::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Operator::Equal => (a == b).into(),
            Operator::Unequal => (a != b).into(),
            Operator::Less => (a < b).into(),
            Operator::AtMost => (a <= b).into(),
            Operator::Below => ((a as u64) < b as u64).into(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Node {
    Param(u32),
    /// Where the function's room on the scratch stack begins.
    Frame,
    Result,
    Read(Var),
    Load(Field),
    Binary(Operator, Val, Val),
    /// A payload with its tag, so that asking for either costs nothing.
    Tagged(Tag, Val),

    Select(Val, Val, Val),
    CountOnes(Val),
    TrailingZeros(Val),
    LeadingZeros(Val),
}

impl Node {
    pub fn number(self) -> u32 {
        FUNCTION.with_borrow_mut(|function| {
            function.nodes.push(self);
            function.nodes.len() as u32 - 1
        })
    }

    pub fn define(self) -> Val {
        let number = self.number();
        record(Statement::Define(number));
        Val::Node(number)
    }

    pub fn operands(self) -> [Val; 3] {
        match self {
            Node::Param(_) | Node::Frame | Node::Result | Node::Read(_) => [Val::ZERO; 3],
            Node::Load(Field { base: a, .. })
            | Node::Tagged(_, a)
            | Node::CountOnes(a)
            | Node::TrailingZeros(a)
            | Node::LeadingZeros(a) => [a, Val::ZERO, Val::ZERO],
            Node::Binary(_, a, b) => [a, b, Val::ZERO],
            Node::Select(a, b, c) => [a, b, c],
        }
    }

    /// Whether it cannot trap, even where a test that guards it has failed.
    pub fn is_harmless(self, nodes: &[Node]) -> bool {
        match self {
            Node::Load(Field { base, offset, size }) => {
                base.greatest(nodes).is_some_and(|base| base + (offset + size) as u64 <= crate::state::PAGES << 16)
            }
            Node::Binary(operator, ..) => !matches!(operator, Operator::Divide | Operator::Remainder),
            _ => true,
        }
    }
}

macro_rules! known_from {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Val {
            fn from(number: $ty) -> Val {
                Val::Known(number as i64)
            }
        }
    )*};
}
known_from!(i64, i32, u64, u32, u16, usize, bool);

macro_rules! known_from_ids {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Val {
            fn from(id: $ty) -> Val {
                Val::Known(id.value())
            }
        }
    )*};
}
known_from_ids!(ActionId, EventId, ExprId, MenuId, PropertyId, RoutineId, RuleId, ZoneId);

macro_rules! operators {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl<T: Into<Val>> std::ops::$trait<T> for Val {
            type Output = Val;

            fn $method(self, other: T) -> Val {
                self.binary(Operator::$operator, other.into())
            }
        }
    )*};
}
// A shift to the right brings in zeros.
operators!(
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder, BitAnd bitand And, BitOr bitor Or,
    BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight
);

/// Flips every bit. For a condition, use `is_zero`.
impl std::ops::Not for Val {
    type Output = Val;

    fn not(self) -> Val {
        self ^ -1
    }
}

impl Val {
    pub const ZERO: Val = Val::Known(0);
    pub const ONE: Val = Val::Known(1);

    pub fn known(self) -> Option<i64> {
        if let Val::Known(number) = self { Some(number) } else { None }
    }

    fn node(self) -> Option<Node> {
        let Val::Node(number) = self else { return None };
        Some(FUNCTION.with_borrow(|function| function.nodes[number as usize]))
    }

    fn binary(self, operator: Operator, other: Val) -> Val {
        use Operator::*;
        match (operator, self.known(), other.known()) {
            (_, Some(a), Some(b)) => Val::Known(operator.apply(a, b)),
            (Add | Multiply | And | Or | Xor | Equal | Unequal, Some(_), None) => other.binary(operator, self),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _, Some(0)) => self,
            (Multiply | Divide, _, Some(1)) | (And, _, Some(-1)) => self,
            (And, _, Some(1)) if self.is_condition() => self,
            (Unequal, _, Some(0)) if self.is_condition() => self,
            (Multiply | And | Below, _, Some(0)) | (Remainder, _, Some(1)) | (ShiftLeft | ShiftRight, Some(0), _) => {
                Val::ZERO
            }
            (Less, _, Some(0)) if self.is_natural() => Val::ZERO,
            (AtMost, Some(0), _) if other.is_natural() => Val::ONE,
            (Or, _, Some(1)) if self.is_condition() => Val::ONE,
            (Multiply, _, Some(b @ 2..)) if b.count_ones() == 1 => self << b.trailing_zeros(),
            (Equal | Unequal, _, Some(b)) if let Some(Node::Tagged(tag, payload)) = self.node() => match tag.is(b) {
                true => payload.binary(operator, Val::Known(b - tag.of(0))),
                false => Val::from(operator == Unequal),
            },
            _ => Node::Binary(operator, self, other).define(),
        }
    }

    /// The most that it can be, if it is plainly from 0 to 2^32.
    fn greatest(self, nodes: &[Node]) -> Option<u64> {
        let of = |operand: Val| operand.greatest(nodes);
        let greatest = match self {
            Val::Known(known) => u64::try_from(known).ok()?,
            Val::Node(number) => match nodes[number as usize] {
                Node::Load(Field { size: size @ ..=2, .. }) => (1 << (8 * size)) - 1,
                Node::CountOnes(_) | Node::TrailingZeros(_) => 64,
                Node::Binary(Operator::And, _, mask @ Val::Known(_)) => of(mask)?,
                Node::Binary(Operator::Add, a, b) => of(a)? + of(b)?,
                Node::Binary(Operator::Multiply, a, b) => of(a)?.checked_mul(of(b)?)?,
                Node::Binary(Operator::ShiftLeft, a, Val::Known(places @ 0..32)) => of(a)? << places,
                _ => return None,
            },
        };
        (greatest <= u32::MAX.into()).then_some(greatest)
    }

    /// Whether it is plainly not negative.
    fn is_natural(self) -> bool {
        match self.node() {
            Some(Node::Load(field)) => field.size < 8,
            Some(Node::Binary(Operator::Add, part, Val::Known(0..0x1_0000_0000))) => part.is_natural(),
            _ => false,
        }
    }

    /// Whether it is plainly so near to 0 that no sum of such can overflow within a budget of work.
    pub fn is_small(self) -> bool {
        match self.node() {
            Some(Node::Load(field)) => field.size <= 2,
            Some(Node::CountOnes(_)) => true,
            Some(Node::Binary(Operator::Add, part, bias @ Val::Known(_))) => {
                bias.is_small() && matches!(part.node(), Some(Node::Load(_))) && part.is_small()
            }
            _ => self.is_condition() || self.known().is_some_and(|known| known.unsigned_abs() <= 0xffff),
        }
    }

    /// Whether it is plainly 0 or 1.
    fn is_condition(self) -> bool {
        match self.node() {
            Some(Node::Binary(Operator::And, _, Val::Known(1))) => true,
            Some(Node::Binary(operator, ..)) => operator.is_comparison(),
            _ => matches!(self.known(), Some(0 | 1)),
        }
    }

    pub fn eq(self, other: impl Into<Val>) -> Val {
        self.binary(Operator::Equal, other.into())
    }

    pub fn ne(self, other: impl Into<Val>) -> Val {
        self.binary(Operator::Unequal, other.into())
    }

    pub fn lt(self, other: impl Into<Val>) -> Val {
        self.binary(Operator::Less, other.into())
    }

    pub fn le(self, other: impl Into<Val>) -> Val {
        self.binary(Operator::AtMost, other.into())
    }

    pub fn gt(self, other: impl Into<Val>) -> Val {
        other.into().lt(self)
    }

    pub fn ge(self, other: impl Into<Val>) -> Val {
        other.into().le(self)
    }

    /// Whether it is from 0 up to just below the bound.
    pub fn is_below(self, bound: impl Into<Val>) -> Val {
        self.binary(Operator::Below, bound.into())
    }

    /// Also the opposite of a condition.
    pub fn is_zero(self) -> Val {
        match self.node() {
            Some(Node::Binary(Operator::Equal, a, b)) => a.ne(b),
            Some(Node::Binary(Operator::Unequal, a, b)) => a.eq(b),
            Some(Node::Binary(Operator::Less, a, b)) => a.ge(b),
            Some(Node::Binary(Operator::AtMost, a, b)) => a.gt(b),
            _ => self.eq(0),
        }
    }

    /// Both sides have been worked out.
    pub fn select(self, then: impl Into<Val>, otherwise: impl Into<Val>) -> Val {
        let (then, otherwise) = (then.into(), otherwise.into());
        match (self.known(), then.known(), otherwise.known()) {
            (Some(0), ..) => otherwise,
            (Some(_), ..) => then,
            (_, Some(a), Some(b)) if a == b => then,
            (_, _, Some(0)) if self.is_condition() && then.is_condition() => self & then,
            (_, Some(1), _) if self.is_condition() && otherwise.is_condition() => self | otherwise,
            _ => Node::Select(self, then, otherwise).define(),
        }
    }

    pub fn min(self, other: impl Into<Val>) -> Val {
        let other = other.into();
        if other.known() == Some(i64::MAX) { self } else { self.lt(other).select(self, other) }
    }

    pub fn max(self, other: impl Into<Val>) -> Val {
        let other = other.into();
        if other.known() == Some(i64::MIN) || other.known() == Some(0) && self.is_natural() {
            self
        } else {
            self.gt(other).select(self, other)
        }
    }

    pub fn abs(self) -> Val {
        self.max(Val::ZERO - self)
    }

    pub fn bit(self, position: impl Into<Val>) -> Val {
        (self >> position) & 1
    }

    pub fn count_ones(self) -> Val {
        self.known().map_or_else(|| Node::CountOnes(self).define(), |word| word.count_ones().into())
    }

    /// 64 if no bit is set.
    pub fn lowest_bit(self) -> Val {
        self.known().map_or_else(|| Node::TrailingZeros(self).define(), |word| word.trailing_zeros().into())
    }

    /// -1 if no bit is set.
    pub fn highest_bit(self) -> Val {
        let zeros = self.known().map_or_else(|| Node::LeadingZeros(self).define(), |word| word.leading_zeros().into());
        Val::Known(63) - zeros
    }

    pub fn tagged(self, tag: Tag) -> Val {
        self.known().map_or_else(|| Node::Tagged(tag, self).define(), |payload| tag.of(payload as usize).into())
    }

    pub fn is(self, tag: Tag) -> Val {
        match self.node() {
            Some(Node::Tagged(own, _)) => (own == tag).into(),
            _ => (self >> TAG_SHIFT).eq(tag as i64),
        }
    }

    /// The number of a card, player, team or symbol.
    pub fn index(self) -> Val {
        match self.node() {
            Some(Node::Tagged(_, payload)) => payload,
            _ => self & u32::MAX,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Var(pub(super) u32);

impl Var {
    pub fn new(value: impl Into<Val>) -> Var {
        let variable = FUNCTION.with_borrow_mut(|function| {
            function.variables += 1;
            Var(function.variables - 1)
        });
        record(Statement::Declare(variable));
        variable.set(value);
        variable
    }

    pub fn get(self) -> Val {
        Node::Read(self).define()
    }

    pub fn set(self, value: impl Into<Val>) {
        record(Statement::Assign(self, value.into()));
    }

    pub fn add(self, amount: impl Into<Val>) {
        self.set(self.get() + amount);
    }
}

/// A number in memory. One of fewer than eight bytes is never negative.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub base: Val,
    pub offset: usize,
    pub size: usize,
}

impl Field {
    pub fn word(address: Val, position: usize) -> Field {
        Field { base: address, offset: 8 * position, size: 8 }
    }

    /// The same field, some bytes further on.
    pub fn plus(self, bytes: Val) -> Field {
        match bytes.known().and_then(|bytes| u32::try_from(bytes).ok()).filter(|&bytes| bytes < 1 << 28) {
            Some(bytes) => Field { offset: self.offset + bytes as usize, ..self },
            None => Field { base: self.base + bytes, ..self },
        }
    }

    /// The field of the same size at a position of an array that begins with this one.
    pub fn at(self, position: impl Into<Val>) -> Field {
        self.plus(position.into() * self.size)
    }

    pub fn address(self) -> Val {
        self.base + self.offset
    }

    pub fn get(self) -> Val {
        Node::Load(self).define()
    }

    pub fn set(self, value: impl Into<Val>) {
        record(Statement::Store(self, value.into()));
    }

    pub fn add(self, amount: impl Into<Val>) {
        self.set(self.get() + amount);
    }

    pub fn set_bits(self, bits: impl Into<Val>) {
        let bits = bits.into();
        if bits.known() != Some(0) {
            self.set(self.get() | bits);
        }
    }
}
