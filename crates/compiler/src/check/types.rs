//! Which types may stand for which.

use crate::context::{Compiler, source_span};
use crate::emit::{cards, member_type};
use cardwright_format::Name;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::DomainId;
use cardwright_ir::value::{EMPTY_LIST, Tag, index};

/// Whether a value of one type is already a value of the other. A target is checked in play.
fn fits(found: &Type, wanted: &Type) -> bool {
    use Type::*;
    match (found, wanted) {
        (Nothing, Symbol(_) | Card | Player | Team | Cell | Target | Zone(_)) => true,
        (Card | Player, Target) | (Target, Card | Player) | (Symbol(_), Symbol(_)) | (Zone(_), Zone(_)) => true,
        (List(found), List(wanted)) => **found == Nothing && wanted.blank() != EMPTY_LIST || fits(found, wanted),
        _ => found == wanted,
    }
}

/// The type that holds values of both.
fn common(a: &Type, b: &Type) -> Option<Type> {
    use Type::*;
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Nothing, other) | (other, Nothing) if other.blank() != 0 => other.clone(),
        (Card | Player | Target, Card | Player | Target) => Target,
        (Symbol(None), Symbol(domain)) | (Symbol(domain), Symbol(None)) => Symbol(*domain),
        (Symbol(_), Symbol(_)) => Symbol(None),
        (Zone(_), Zone(_)) => Zone(None),
        (List(a), List(b)) if **a == Nothing || **b == Nothing => List(if **a == Nothing { b } else { a }.clone()),
        (List(a), List(b)) => common(a, b).filter(|both| fits(a, both) && fits(b, both))?.list(),
        (Zone(_), List(_)) => common(&Card.list(), b)?,
        (List(_), Zone(_)) => common(a, &Card.list())?,
        (SymbolSet(_), List(member)) if matches!(**member, Symbol(_) | Nothing) => a.clone(),
        (List(member), SymbolSet(_)) if matches!(**member, Symbol(_) | Nothing) => b.clone(),
        _ => return None,
    })
}

impl Compiler<'_> {
    pub fn coerce(&mut self, expr: Expr, wanted: &Type) -> Option<Expr> {
        let found = expr.ty.clone();
        let is_empty_literal = expr.op == Op::ListOf && expr.args.is_empty() && wanted.is_list();
        // `[none]` is a list of cards or players, but never of numbers.
        let holds_none = found == Type::Nothing.list() && matches!(wanted, Type::List(member) if member.blank() == 0);
        if is_empty_literal || fits(&found, wanted) && !holds_none {
            if let Type::Symbol(Some(domain)) = member_type(&Expr::leaf(Op::ListOf, wanted.clone(), expr.span)) {
                self.check_literals(&expr, domain)?;
                self.check_overlap(&expr, domain)?;
            }
            // What is known of a zone or a symbol stays known.
            let keeps_type =
                matches!((&found, wanted), (Type::Zone(_), _) | (Type::Symbol(Some(_)), Type::Symbol(None)));
            return Some(if keeps_type { expr } else { Expr { ty: wanted.clone(), ..expr } });
        }
        let converted = match (&found, wanted) {
            (Type::Player, Type::Team) => expr.then(Op::TeamOf, [], Type::Team),
            (Type::Card | Type::Target, Type::Cell) => expr.then(Op::CardCell, [], Type::Cell),
            (Type::Nothing, Type::List(_)) => Expr::leaf(Op::Const(EMPTY_LIST), wanted.clone(), expr.span),
            (Type::Zone(_) | Type::SymbolSet(_), Type::List(member)) if !matches!(**member, Type::Zone(_)) => {
                self.as_list(expr)?
            }
            (Type::Team, Type::List(member)) if **member == Type::Player => expr.then(Op::Members, [], wanted.clone()),
            (Type::List(teams), Type::List(players)) if (&**teams, &**players) == (&Type::Team, &Type::Player) => {
                let (temp, members) =
                    self.with_temp(Type::Team, |_, team| Some(team.then(Op::Members, [], wanted.clone())))?;
                expr.then(Op::FlatMap(temp), [members], wanted.clone())
            }
            (Type::List(zones), Type::List(_)) if matches!(**zones, Type::Zone(_)) && wanted.is_cards() => {
                let (temp, held) = self.with_temp((**zones).clone(), |_, zone| Some(cards(zone)))?;
                expr.then(Op::FlatMap(temp), [held], wanted.clone())
            }
            (_, Type::List(member)) if fits(&found, member) => expr.then(Op::AsList, [], found.clone().list()),
            (Type::Symbol(_) | Type::List(_) | Type::SymbolSet(_) | Type::Nothing, Type::SymbolSet(domain)) => {
                let one = Type::Symbol(Some(*domain));
                let symbols = self.coerce(expr, &if let Type::Symbol(_) = found { one } else { one.list() })?;
                symbols.then(Op::SymbolBit(*domain), [], wanted.clone())
            }
            _ => return self.mismatch(&expr, &wanted.describe()),
        };
        if !fits(&converted.ty, wanted) {
            return self.mismatch(&Expr { ty: found, ..converted }, &wanted.describe());
        }
        self.coerce(converted, wanted)
    }

    pub fn mismatch<T>(&mut self, expr: &Expr, wanted: &str) -> Option<T> {
        let is_several = matches!(expr.ty, Type::List(_) | Type::Zone(_));
        let hint = match (wanted, &expr.ty) {
            ("a number", _) if is_several => "for how many there are, add `.len`",
            ("true or false", _) if is_several => "test it with `.is_empty` or `.any(…)`",
            ("true or false", Type::Integer) => "compare it with something, as in `> 0`",
            ("true or false", _) => "compare it with something, as in `!= none`",
            ("a number", Type::Symbol(_)) => {
                "for a symbol's position in its list, add `.index`; for another value, use a table"
            }
            ("a number", Type::Bool) => "use `to_int(…)`, or `if … { 1 } else { 0 }`",
            ("a number", Type::Card) => "name one of its fields, as in `.cost`",
            ("a number", Type::Player) => "name one of their trackers, or `.seat`",
            ("a player", Type::Integer) => "for the player in a seat, write `seat(…)`",
            ("a player", Type::Card) => "for the card's player, add `.owner`",
            ("a card", Type::Symbol(_)) => "to test which card it is, compare its `.id`",
            ("a zone", _) => "name a zone, as in `hand` or `opponent.discard`",
            ("a symbol", _) => "write a symbol in quotes, as in '10'",
            (_, Type::Symbol(_)) => "without quotes, a name is looked up",
            _ if is_several => "take one member with `.first` or `.find(…)`, or have a player `choose`",
            _ => "use a value of the expected kind",
        };
        self.error(
            "wrong-type",
            source_span(expr.span),
            format!("expected {wanted}, but this is {}", expr.ty.describe()),
            hint,
        )
    }

    /// Every symbol that is written out must be one of the domain's.
    fn check_literals(&mut self, expr: &Expr, domain: DomainId) -> Option<()> {
        let parts = match expr.op {
            Op::Const(symbol) if Tag::Symbol.is(symbol) && expr.ty == Type::Symbol(None) => {
                let name = Name::new(self.program.symbols[index(symbol)].clone(), source_span(expr.span));
                return self.member_of(domain, &name).map(drop);
            }
            Op::If | Op::Let(_) => &expr.args[1..],
            Op::ListOf | Op::AsList | Op::Concat => &expr.args[..],
            _ => &[],
        };
        parts.iter().filter(|part| self.check_literals(part, domain).is_none()).count().eq(&0).then_some(())
    }

    /// A rank is never a suit.
    pub(super) fn check_overlap(&mut self, expr: &Expr, wanted: DomainId) -> Option<()> {
        let Type::Symbol(Some(found)) = member_type(expr) else { return Some(()) };
        let (found, wanted) = (&self.program.domains[found], &self.program.domains[wanted]);
        let is_shared = |&symbol: &usize| wanted.position(Tag::Symbol.of(symbol)).is_some();
        if found.values.is_empty() || wanted.values.is_empty() || found.values.iter().any(is_shared) {
            return Some(());
        }
        let message = format!("expected a `{}`, but this is a `{}`", wanted.name, found.name);
        self.error(
            "wrong-type",
            source_span(expr.span),
            message,
            "the two have no value in common: name the other field",
        )
    }

    /// Gives values one type.
    pub fn unify(&mut self, values: Vec<Expr>) -> Option<(Vec<Expr>, Type)> {
        let mut ty = values.first().map_or(Type::Nothing, |first| first.ty.clone());
        for value in &values {
            match common(&ty, &value.ty) {
                Some(both) => ty = both,
                None => return self.mismatch(value, &ty.describe()),
            }
        }
        let values: Vec<Option<Expr>> = values.into_iter().map(|value| self.coerce(value, &ty)).collect();
        let values = values.into_iter().map(|value| Some(Expr { ty: ty.clone(), ..value? })).collect::<Option<_>>()?;
        Some((values, ty))
    }

    /// A list, a zone's cards or a set's symbols.
    pub fn as_list(&mut self, expr: Expr) -> Option<Expr> {
        match expr.ty {
            Type::List(_) => Some(expr),
            Type::Zone(_) => Some(cards(expr)),
            Type::SymbolSet(domain) => Some(expr.then(Op::SetMembers(domain), [], Type::Symbol(Some(domain)).list())),
            _ => self.mismatch(&expr, "a list"),
        }
    }

    /// As `as_list`, but one value is a list of one.
    pub fn listed(&mut self, expr: Expr) -> Option<Expr> {
        match expr.ty.clone() {
            Type::List(_) | Type::Zone(_) | Type::SymbolSet(_) => self.as_list(expr),
            one => Some(expr.then(Op::AsList, [], one.list())),
        }
    }

    /// One value of a type, or a list of them if that is what it is.
    pub fn one_or_list(&mut self, expression: &cardwright_format::Expression, one: Type) -> Option<Expr> {
        let expr = self.node(&expression.0, Some(&one.clone().list()))?;
        let is_several =
            matches!(expr.ty, Type::List(_) | Type::Zone(_)) || (&expr.ty, &one) == (&Type::Team, &Type::Player);
        match &expr.ty {
            Type::List(member) if (&**member, &one) == (&Type::Player, &Type::Team) => {
                let teams = self.map(expr, |this, player| this.coerce(player, &Type::Team))?;
                Some(teams.then(Op::Distinct, [], Type::Team.list()))
            }
            Type::Target if one == Type::Team => Some(expr.then(Op::TeamOf, [], Type::Team)),
            _ => self.coerce(expr, &if is_several { one.list() } else { one }),
        }
    }

    /// As `ordinal`, but a list gives a list of such numbers, which is in the order of a dictionary.
    pub fn sort_key(&mut self, expr: Expr) -> Option<Expr> {
        let mut innermost = &expr.ty;
        while let Type::List(member) = innermost {
            innermost = member;
        }
        match innermost {
            _ if !expr.ty.is_list() => self.ordinal(expr),
            Type::Integer | Type::Bool | Type::Nothing => Some(expr),
            _ => self.map(expr, Self::sort_key),
        }
    }
    /// A number by which values can be put in order.
    pub fn ordinal(&mut self, expr: Expr) -> Option<Expr> {
        match expr.ty {
            Type::Integer | Type::Bool => Some(expr),
            Type::Symbol(Some(domain)) => Some(expr.then(Op::Position(domain), [], Type::Integer)),
            _ => self.mismatch(&expr, "a number"),
        }
    }
}
