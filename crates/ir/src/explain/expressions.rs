//! Expressions and values, written as a game's author would write them wherever that is possible.

use super::names::{Names, list};
use crate::expr::{Arithmetic, Comparison, Expr, Extreme, Op, PaymentQuery, Temp, Type};
use crate::ids::{ExprId, PropertyId};
use crate::instr::{Operand, Template, TemplatePart};
use crate::program::{BEHAVIOURS, Storage};
use crate::value::{Place, Tag, index};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Block,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Prefix,
    Atom,
}

type Written = (String, Binding);

impl Names<'_> {
    /// Such as `me.gold`, or `round` for a tracker of the game.
    pub fn tracker(&self, property: PropertyId, subject: Operand) -> String {
        match subject {
            _ if matches!(self.program.properties[property].storage, Storage::Game(_)) => self.property(property),
            Operand::Expr(id) => {
                format!("{}.{}", self.tight(&self.program.exprs[id], Binding::Atom), self.property(property))
            }
            _ => format!("{}.{}", self.operand(subject), self.property(property)),
        }
    }

    pub fn operand(&self, operand: Operand) -> String {
        self.typed_operand(operand, &Type::Integer)
    }

    /// A constant operand has lost its type, without which a truth or a set would read as a number.
    pub fn typed_operand(&self, operand: Operand, ty: &Type) -> String {
        match operand {
            Operand::Const(value) => self.value(value, ty),
            Operand::Local(slot) => self.slot(slot),
            Operand::Expr(id) => self.by_id(id),
        }
    }

    pub fn by_id(&self, id: ExprId) -> String {
        self.expr(&self.program.exprs[id])
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.write(expr).0
    }

    pub fn negated(&self, id: ExprId) -> String {
        self.not(&self.program.exprs[id]).0
    }

    pub fn template(&self, template: &Template) -> String {
        let part = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => text.clone(),
            TemplatePart::Value(id) => format!("{{{}}}", self.by_id(*id)),
        };
        format!("\"{}\"", template.0.iter().map(part).collect::<String>())
    }

    /// `every(hand)`, given one player's hand.
    pub fn every(&self, zone: Operand) -> String {
        let known = match zone {
            Operand::Const(value) => {
                self.program.instances.get(usize::from(Place::from_value(value).instance)).map(|it| it.zone)
            }
            Operand::Expr(id) if let Type::Zone(known) = self.program.exprs[id].ty => known,
            _ => None,
        };
        format!("every({})", known.map_or_else(|| self.operand(zone), |zone| self.program.zones[zone].id.clone()))
    }

    fn tight(&self, expr: &Expr, least: Binding) -> String {
        let (text, binding) = self.write(expr);
        if binding < least { format!("({text})") } else { text }
    }

    fn infix(&self, left: &Expr, operator: &str, right: &Expr, binding: Binding) -> Written {
        let (text, own) = self.write(right);
        let is_loose = own < binding || own == binding && !matches!(operator, "&&" | "||" | "+");
        let least = if binding == Binding::Comparison { Binding::Range } else { binding };
        let right = if is_loose { format!("({text})") } else { text };
        (format!("{} {operator} {right}", self.tight(left, least)), binding)
    }

    fn compare(&self, comparison: Comparison, left: &Expr, right: &Expr) -> Written {
        let is_set = matches!(left.ty, Type::SymbolSet(_)) || left.op == Op::Arithmetic(Arithmetic::BitAnd);
        if is_set && right.constant() == Some(0) {
            let (test, holds_if) = match left.op {
                Op::Arithmetic(Arithmetic::BitAnd) => (self.shares(&left.args[0], &left.args[1]), Comparison::Unequal),
                _ => (format!("{}.is_empty", self.tight(left, Binding::Atom)), Comparison::Equal),
            };
            return if comparison == holds_if { (test, Binding::Atom) } else { (format!("!{test}"), Binding::Prefix) };
        }
        let operator = match comparison {
            Comparison::Equal => "==",
            Comparison::Unequal => "!=",
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::More => ">",
            Comparison::AtLeast => ">=",
        };
        self.infix(left, operator, right, Binding::Comparison)
    }

    fn shares(&self, set: &Expr, symbols: &Expr) -> String {
        let wanted = self.expr(symbols);
        let is_one = symbols.constant().map_or(matches!(symbols.op, Op::SymbolBit(_)), |set| set.count_ones() == 1);
        match set.op {
            Op::Read(BEHAVIOURS) if is_one => {
                format!("{}.has({})", self.tight(&set.args[0], Binding::Atom), wanted.trim_matches(['[', ']']))
            }
            _ => format!("{}.shares({wanted})", self.tight(set, Binding::Atom)),
        }
    }

    fn not(&self, expr: &Expr) -> Written {
        match (expr.op, &expr.args[..]) {
            (Op::Not, [inner]) => self.write(inner),
            (Op::Compare(comparison), [left, right]) => self.compare(comparison.negated(), left, right),
            _ => (format!("!{}", self.tight(expr, Binding::Prefix)), Binding::Prefix),
        }
    }

    /// These names, with one for a variable of `bodies`: `it`, unless an inner `it` would hide that.
    pub fn with_member<'e>(&self, temp: Temp, mut bodies: impl Iterator<Item = &'e Expr>) -> (Self, String) {
        let hides = |part: &Expr| {
            part.op.binds().is_some_and(|inner| inner != temp && !matches!(part.op, Op::Let(_)))
                && part.args.last().is_some_and(|body| body.reads_temp(temp))
        };
        let name = if bodies.any(|body| body.any(&hides)) { self.fresh_name() } else { "it".into() };
        (self.with_temp(temp, name.clone()), name)
    }

    /// `first.name(rest)`.
    fn method(&self, name: &str, expr: &Expr) -> String {
        let Some((subject, rest)) = expr.args.split_first() else { return name.into() };
        let mut rest: Vec<String> = match expr.op.binds() {
            Some(_) => rest[..rest.len() - 1].iter().map(|arg| self.expr(arg)).collect(),
            None => rest.iter().map(|arg| self.expr(arg)).collect(),
        };
        if let Some((temp, body)) = expr.op.binds().zip(expr.args.last()) {
            let (names, member) = self.with_member(temp, [body].into_iter());
            rest.push(if member == "it" { names.expr(body) } else { format!("|{member}| {}", names.expr(body)) });
        }
        let subject = self.tight(subject, Binding::Atom);
        if rest.is_empty() { format!("{subject}.{name}") } else { format!("{subject}.{name}({})", rest.join(", ")) }
    }

    fn call(&self, name: &str, args: &[Expr]) -> String {
        format!("{name}({})", args.iter().map(|arg| self.expr(arg)).collect::<Vec<_>>().join(", "))
    }

    fn index(&self, indexed: &Expr, key: &Expr) -> String {
        let event = match (&indexed.ty, indexed.op) {
            (Type::Event(event), _) => Some(*event),
            (_, Op::Local(slot)) => self.event_in(slot),
            _ => None,
        };
        match event.zip(key.constant()) {
            Some((event, position)) => {
                format!("{}.{}", self.tight(indexed, Binding::Atom), self.event_part(event, index(position)))
            }
            None => format!("{}[{}]", self.tight(indexed, Binding::Atom), self.expr(key)),
        }
    }

    fn arithmetic(&self, operation: Arithmetic, args: &[Expr]) -> Written {
        let (operator, binding) = match operation {
            Arithmetic::Subtract if args[0].constant() == Some(0) => {
                return (format!("-{}", self.tight(&args[1], Binding::Atom)), Binding::Prefix);
            }
            Arithmetic::Min => return (self.call("min", args), Binding::Atom),
            Arithmetic::Max => return (self.call("max", args), Binding::Atom),
            Arithmetic::BitAnd => return (self.call("common", args), Binding::Atom),
            Arithmetic::Add | Arithmetic::BitOr => ("+", Binding::Sum),
            Arithmetic::Subtract => ("-", Binding::Sum),
            Arithmetic::Multiply => ("*", Binding::Product),
            Arithmetic::Divide => ("/", Binding::Product),
            Arithmetic::Remainder => ("%", Binding::Product),
        };
        self.infix(&args[0], operator, &args[1], binding)
    }

    fn write(&self, expr: &Expr) -> Written {
        let (program, args) = (self.program, &expr.args[..]);
        let method = |name: &str| self.method(name, expr);
        let atom = match expr.op {
            Op::Not => return self.not(&args[0]),
            Op::And => return self.infix(&args[0], "&&", &args[1], Binding::And),
            Op::Or => return self.infix(&args[0], "||", &args[1], Binding::Or),
            Op::Arithmetic(operation) => return self.arithmetic(operation, args),
            Op::Compare(comparison) if args[0].op == Op::CompareLists => {
                return self.compare(comparison, &args[0].args[0], &args[0].args[1]);
            }
            Op::Compare(comparison) => return self.compare(comparison, &args[0], &args[1]),
            Op::Concat => return self.infix(&args[0], "+", &args[1], Binding::Sum),
            Op::Contains => return self.infix(&args[1], "in", &args[0], Binding::Comparison),
            Op::Range if args[2].constant() == Some(1) => {
                let [from, below] = [0, 1].map(|side| self.tight(&args[side], Binding::Sum));
                return (format!("{from}..{below}"), Binding::Range);
            }
            Op::If => {
                let [test, then, otherwise] = [0, 1, 2].map(|part| self.expr(&args[part]));
                let otherwise = if args[2].op == Op::If { otherwise } else { format!("{{ {otherwise} }}") };
                return (format!("if {test} {{ {then} }} else {otherwise}"), Binding::Block);
            }
            Op::Let(temp) => {
                let name = self.fresh_name();
                let body = self.with_temp(temp, name.clone()).expr(&args[1]);
                format!("{{ let {name} = {}; {body} }}", self.expr(&args[0]))
            }
            // These change only how a value is held, and an author does not write them.
            Op::Cards | Op::AnyOrder | Op::SetMembers(_) | Op::SymbolBit(_) => return self.write(&args[0]),

            Op::Const(value) => self.value(value, &expr.ty),
            Op::ConstList(id) => self.constant_list(id, &expr.ty),
            Op::Local(slot) => self.slot(slot),
            Op::Temp(temp) => self.temp(temp).into(),
            Op::ListOf | Op::AsList => list(args.iter().map(|arg| self.expr(arg))),
            Op::Index | Op::Lookup => self.index(&args[0], &args[1]),
            Op::Read(property) if matches!(program.properties[property].storage, Storage::Game(_)) => {
                self.property(property)
            }
            Op::Read(property) | Op::Printed(property) => method(&self.property(property)),
            Op::ZoneOf(zone) => method(&program.zones[zone].id),
            Op::Every if let Type::Zone(Some(zone)) = args[0].ty => format!("every({})", program.zones[zone].id),
            Op::ActsAs(kind) => format!("{}('{}')", method("is"), program.symbols[kind]),
            Op::NumberedList => return self.write(&args[0]),
            Op::InMask(mask) | Op::InMaskOf(mask, _) => method(&format!("in_mask_{mask}")),
            Op::HasTag(tag) => method(if tag == Tag::Card { "is_card" } else { "is_player" }),
            Op::Payment(query) => self.payment(query, args),
            Op::Every => self.call("every", args),
            Op::Seat => self.call("seat", args),
            Op::Cell => self.call("cell", args),
            Op::Distance => self.call("distance", args),
            Op::Range => self.call("range", args),
            op @ (Op::Least(_, Extreme::Member) | Op::Greatest(_, Extreme::Member)) => {
                method(&format!("{}_by", op.word()))
            }
            op @ (Op::Least(_, Extreme::Members) | Op::Greatest(_, Extreme::Members)) => {
                method(&format!("all_{}", op.word()))
            }
            op => method(op.word()),
        };
        (atom, Binding::Atom)
    }

    fn payment(&self, query: PaymentQuery, args: &[Expr]) -> String {
        let (bill, chosen) = (self.expr(&args[1]), self.expr(&args[2]));
        match query {
            PaymentQuery::Possible => format!("can_pay({bill})"),
            PaymentQuery::Covered => format!("is_paid({bill}, {chosen})"),
            PaymentQuery::Owed => format!("still_owed({bill}, {chosen})"),
            PaymentQuery::Candidates => format!("useful_sources({bill}, {chosen})"),
            PaymentQuery::Best => format!("autopay({bill}, {chosen})"),
        }
    }
}
