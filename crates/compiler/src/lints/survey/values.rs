//! Sets of values, kept as bounds, and as a list while that is short.

use cardwright_ir::expr::{Arithmetic, Comparison, Type};
use cardwright_ir::value::{MAX_INTEGER, NONE, Tag, Value};

const MOST_LISTED: usize = 12;

/// Every value that something can have, and perhaps more.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Values {
    /// The bounds leave `none` out. They cross if there is nothing else.
    pub least: Value,
    pub most: Value,
    pub none: bool,
    /// In order. It is empty if the bounds say all that is known.
    listed: Vec<Value>,
}

impl Values {
    pub const EMPTY: Values = Values::between(Value::MAX, Value::MIN);
    pub const EITHER: Values = Values::between(0, 1);
    pub const NUMBER: Values = Values::between(-MAX_INTEGER, MAX_INTEGER);
    pub const COUNT: Values = Values::between(0, MAX_INTEGER);

    pub const fn between(least: Value, most: Value) -> Values {
        Values { least, most, none: false, listed: Vec::new() }
    }

    pub fn one(value: Value) -> Values {
        if value == NONE { Values::EMPTY.or_none() } else { Values::between(value, value) }
    }

    pub fn of(values: impl IntoIterator<Item = Value>) -> Values {
        values.into_iter().fold(Values::EMPTY, |all, value| all.join(&Values::one(value)))
    }

    /// A condition that may hold, may fail, or both.
    pub fn truth(may_hold: bool, may_fail: bool) -> Values {
        if may_hold == may_fail { Values::EITHER } else { Values::one(may_hold.into()) }
    }

    /// All of a type, or of a list's members.
    pub fn any(ty: &Type) -> Values {
        let tagged = |first: Tag, last: Tag| Values::between(first.of(0), last.of(u32::MAX as usize)).or_none();
        match ty {
            Type::Bool => Values::EITHER,
            Type::Integer => Values::NUMBER,
            Type::SymbolSet(_) => Values::COUNT,
            Type::Card => tagged(Tag::Card, Tag::Card),
            Type::Player => tagged(Tag::Player, Tag::Player),
            Type::Target => tagged(Tag::Card, Tag::Player),
            Type::List(member) => Values::any(member),
            _ => Values::between(Value::MIN, Value::MAX).or_none(),
        }
    }

    pub fn or_none(self) -> Values {
        Values { none: true, ..self }
    }

    fn is_bare(&self) -> bool {
        self.least > self.most
    }

    /// Its values but `none`, if they are known one by one.
    pub fn listed(&self) -> Option<&[Value]> {
        match self.least == self.most {
            true => Some(std::slice::from_ref(&self.least)),
            false => (self.is_bare() || !self.listed.is_empty()).then_some(&self.listed),
        }
    }

    pub fn single(&self) -> Option<Value> {
        match self.none {
            true => self.is_bare().then_some(NONE),
            false => (self.least == self.most).then_some(self.least),
        }
    }

    pub fn contains(&self, value: Value) -> bool {
        self.listed().map_or((self.least..=self.most).contains(&value), |listed| listed.contains(&value))
    }

    pub fn may_hold(&self) -> bool {
        self.single() != Some(0)
    }

    pub fn may_fail(&self) -> bool {
        self.single() != Some(1)
    }

    pub fn join(&self, other: &Values) -> Values {
        let mut listed = self.listed().zip(other.listed()).map(|(a, b)| [a, b].concat()).unwrap_or_default();
        listed.sort_unstable();
        listed.dedup();
        if !(2..=MOST_LISTED).contains(&listed.len()) {
            listed = Vec::new();
        }
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        Values { least, most, none: self.none || other.none, listed }
    }

    /// A function of each value, if they are listed.
    pub fn map(&self, function: impl FnMut(Value) -> Value) -> Option<Values> {
        self.listed().filter(|listed| !listed.is_empty()).map(|listed| Values::of(listed.iter().copied().map(function)))
    }

    /// Numbers, once they have been stopped at these limits.
    pub fn clamp(&self, least: Value, most: Value) -> Values {
        let clamp = |value: Value| value.min(most).max(least);
        self.map(clamp).unwrap_or(Values::between(clamp(self.least), clamp(self.most)))
    }

    /// Those numbers that can stand in this relation to one of the others.
    pub fn such_that(&self, comparison: Comparison, other: &Values) -> Values {
        let (least, most) = match comparison {
            Comparison::Equal => (other.least, other.most),
            Comparison::Unequal => return self.clone(),
            Comparison::Less => (Value::MIN, other.most.saturating_sub(1)),
            Comparison::AtMost => (Value::MIN, other.most),
            Comparison::More => (other.least.saturating_add(1), Value::MAX),
            Comparison::AtLeast => (other.least, Value::MAX),
        };
        match self.listed() {
            Some(listed) => Values::of(listed.iter().copied().filter(|value| (least..=most).contains(value))),
            None => Values::between(self.least.max(least), self.most.min(most)),
        }
    }

    pub fn overlaps(&self, other: &Values) -> bool {
        self.none && other.none
            || match (self.listed(), other.listed()) {
                (Some(listed), _) => listed.iter().any(|&value| other.contains(value)),
                (_, Some(listed)) => listed.iter().any(|&value| self.contains(value)),
                _ => self.least <= other.most && other.least <= self.most,
            }
    }

    pub fn compare(&self, comparison: Comparison, other: &Values) -> Values {
        // A card's value stands for its kind, which other cards share.
        let are_one = self.single().is_some_and(|value| other.single() == Some(value) && !Tag::Card.is(value));
        match comparison {
            Comparison::Equal => Values::truth(self.overlaps(other), !are_one),
            Comparison::Unequal => Values::truth(!are_one, self.overlaps(other)),
            Comparison::Less => Values::truth(self.least < other.most, self.most >= other.least),
            Comparison::AtMost => Values::truth(self.least <= other.most, self.most > other.least),
            Comparison::More => other.compare(Comparison::Less, self),
            Comparison::AtLeast => other.compare(Comparison::AtMost, self),
        }
    }

    pub fn apply(&self, operation: Arithmetic, other: &Values) -> Values {
        if self.is_bare() || other.is_bare() {
            return Values::NUMBER;
        }
        if let Some((a, b)) = self.listed().zip(other.listed()).filter(|(a, b)| a.len() * b.len() <= MOST_LISTED) {
            let results = a.iter().flat_map(|&a| b.iter().map(move |&b| operation.apply(a, b)));
            return results.collect::<Option<Vec<_>>>().map_or(Values::NUMBER, Values::of);
        }
        let at_corners = |function: fn(Value, Value) -> Value| {
            let corners = [self.least, self.most].map(|a| [function(a, other.least), function(a, other.most)]);
            let all = Values::of(corners.as_flattened().iter().map(|value| (*value).clamp(-MAX_INTEGER, MAX_INTEGER)));
            Values::between(all.least, all.most)
        };
        match operation {
            Arithmetic::Add => at_corners(Value::saturating_add),
            Arithmetic::Subtract => at_corners(Value::saturating_sub),
            Arithmetic::Multiply => at_corners(Value::saturating_mul),
            Arithmetic::Min => at_corners(Value::min),
            Arithmetic::Max => at_corners(Value::max),
            Arithmetic::Divide if other.least > 0 => at_corners(Value::saturating_div),
            Arithmetic::Remainder if self.least >= 0 && other.least >= 0 => {
                Values::between(0, self.most.min(other.most - 1).max(0))
            }
            Arithmetic::Divide if self.least >= 0 && other.least >= 0 => Values::between(0, self.most),
            _ => Values::NUMBER,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Arithmetic::*;
    use Comparison::*;

    fn samples() -> Vec<(Values, Vec<Value>)> {
        let ranges = (-3..=3).flat_map(|least| (least..=3).map(move |most| (least, most)));
        let ranges = ranges.map(|(least, most)| (Values::between(least, most), (least..=most).collect()));
        ranges.chain([vec![-2, 3], vec![0, 1, 3]].map(|listed| (Values::of(listed.clone()), listed))).collect()
    }

    #[test]
    fn no_real_result_is_left_out() {
        for ((a, in_a), (b, in_b)) in samples().iter().flat_map(|a| samples().into_iter().map(move |b| (a, b))) {
            for (x, y) in in_a.iter().flat_map(|&x| in_b.iter().map(move |&y| (x, y))) {
                for operation in [Add, Subtract, Multiply, Divide, Remainder, Min, Max, BitOr, BitAnd] {
                    let is_kept = operation.apply(x, y).is_none_or(|result| a.apply(operation, &b).contains(result));
                    assert!(is_kept, "{x} {operation:?} {y} in {a:?} and {b:?}");
                }
                let truths = [x == y, x != y, x < y, x <= y, x > y, x >= y];
                for (comparison, holds) in [Equal, Unequal, Less, AtMost, More, AtLeast].into_iter().zip(truths) {
                    assert!(a.compare(comparison, &b).contains(holds.into()), "{x} {comparison:?} {y}");
                    assert!(!holds || a.such_that(comparison, &b).contains(x), "{x} {comparison:?} {y}");
                }
            }
        }
    }
}
