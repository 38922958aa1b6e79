//! Turns typed expressions into closures. Only those that handle card sets depend on the sets' width.

mod chains;
mod entities;
mod filters;
mod lists;
mod places;
mod sets;
mod stored;

use crate::eval::{Eval, arithmetic};
use crate::failure::{Fallible, failure};
use crate::instr::ME;
use crate::ir::{Arithmetic, Comparison, Expr, MAX_TEMPS, Op, Temp};
use crate::program::{Ownership, Program, Storage};
use crate::value::{Place, Tag, Value, bits};

/// The widths of a card set, in words. A state starts narrow and widens as cards are created.
pub(crate) const WIDTHS: [usize; 4] = [1, 2, 8, crate::program::MAX_CARDS / 64];

pub(crate) type Closure = Box<dyn Fn(&mut Eval<'_>) -> Fallible<Value> + Send + Sync>;

pub(crate) fn lower(program: &Program, width: usize, expr: &Expr) -> Closure {
    Lowering { program, width }.closure(expr)
}

/// An argument, with leaves inlined to save a call.
enum Arg {
    Const(Value),
    Local(usize),
    Temp(Temp),
    /// A tracker of the game that nothing modifies.
    Variable(usize),
    /// The zone of `me`, by the first of its instances.
    OwnZone(usize),
    /// The number of cards in a fixed zone, or whether that is 0.
    Count(usize),
    IsEmpty(usize),
    /// A tracker of `me` that nothing modifies.
    OwnVariable(usize),
    Closure(Closure),
}

impl Arg {
    #[inline(always)]
    fn get(&self, eval: &mut Eval<'_>) -> Fallible<Value> {
        match self {
            Arg::Closure(closure) => closure(eval),
            Arg::Const(value) => Ok(*value),
            Arg::Local(slot) => Ok(eval.local(*slot)),
            Arg::Temp(temp) => Ok(eval.temps[*temp % MAX_TEMPS]),
            Arg::Variable(offset) => Ok(eval.core.vars[*offset]),
            Arg::Count(instance) => Ok(eval.core.piles[*instance].len.into()),
            Arg::IsEmpty(instance) => Ok((eval.core.piles[*instance].len == 0).into()),
            Arg::OwnVariable(offset) => Ok(eval.core.vars[offset + eval.me()?]),
            Arg::OwnZone(first) => Ok(Place::whole(first + eval.me()?).value()),
        }
    }

    #[inline(always)]
    fn of(&self, eval: &mut Eval<'_>, temp: Temp, member: Value) -> Fallible<Value> {
        eval.with_temp(temp, member, |eval| self.get(eval))
    }
}

#[derive(Clone, Copy)]
struct Lowering<'a> {
    program: &'a Program,
    width: usize,
}

/// An expression of this many parts pays for them each time that it runs. Smaller ones are not worth the counting.
const PAID_SIZE: usize = 64;

/// The number of an expression's parts, less those that pay for themselves.
fn unpaid_size(expr: &Expr) -> usize {
    1 + expr.args.iter().map(unpaid_size).filter(|&size| size < PAID_SIZE).sum::<usize>()
}

/// Boxes a closure, giving its failures the expression's place.
fn located(expr: &Expr, run: impl Fn(&mut Eval<'_>) -> Fallible<Value> + Send + Sync + 'static) -> Closure {
    let span = expr.span;
    Box::new(move |eval| run(eval).map_err(|failure| failure.at(span)))
}

impl Lowering<'_> {
    fn arg(self, expr: &Expr) -> Arg {
        match expr.op {
            Op::Const(value) => Arg::Const(value),
            Op::Local(slot) => Arg::Local(slot),
            Op::Temp(temp) => Arg::Temp(temp),
            Op::ZoneOf(zone)
                if expr.args[0].op == Op::Local(ME) && self.program.zones[zone].ownership == Ownership::Player =>
            {
                Arg::OwnZone(self.program.zones[zone].instances.start)
            }
            Op::Len | Op::IsEmpty if expr.args[0].op == Op::Cards => {
                match expr.args[0].args[0].constant().filter(|&zone| Tag::Zone.is(zone)).map(Place::from_value) {
                    Some(Place { instance, spot: Place::WHOLE }) if expr.op == Op::Len => Arg::Count(instance.into()),
                    Some(Place { instance, spot: Place::WHOLE }) => Arg::IsEmpty(instance.into()),
                    _ => Arg::Closure(self.closure(expr)),
                }
            }
            Op::Read(_) => match self.unmodified(expr) {
                Some(Storage::Game(offset)) => Arg::Variable(offset),
                Some(Storage::Player(offset)) if expr.args[0].op == Op::Local(ME) => Arg::OwnVariable(offset),
                _ => Arg::Closure(self.closure(expr)),
            },
            _ => Arg::Closure(self.closure(expr)),
        }
    }

    /// Where the property that an expression reads is, if nothing modifies it.
    fn unmodified(self, expr: &Expr) -> Option<Storage> {
        let Op::Read(property) = expr.op else { return None };
        Some(&self.program.properties[property]).filter(|read| read.modifiers.is_empty()).map(|read| read.storage)
    }

    fn printed_column(self, expr: &Expr) -> Option<usize> {
        if let Storage::Field(column) = self.unmodified(expr)? { Some(column) } else { None }
    }

    fn game_variable(self, expr: &Expr) -> Option<usize> {
        if let Storage::Game(offset) = self.unmodified(expr)? { Some(offset) } else { None }
    }

    /// A number for each kind, if an expression is a printed field of the card in a temp, or its position.
    fn by_kind(self, expr: &Expr, card: Temp) -> Option<Vec<Value>> {
        let (field, domain) = if let Op::Position(domain) = expr.op {
            (&expr.args[0], Some(&self.program.domains[domain]))
        } else {
            (expr, None)
        };
        let column = self.printed_column(field).filter(|_| field.args[0].op == Op::Temp(card))?;
        let number = |&value: &Value| {
            domain.map_or(value, |domain| domain.position(value).map_or(-1, |position| position as Value))
        };
        Some(self.program.fields[column].iter().map(number).collect())
    }

    fn args<const N: usize>(self, expr: &Expr) -> [Arg; N] {
        std::array::from_fn(|position| self.arg(&expr.args[position]))
    }

    fn unary(
        self,
        expr: &Expr,
        run: impl Fn(&mut Eval<'_>, Value) -> Fallible<Value> + Send + Sync + 'static,
    ) -> Closure {
        // A closure that calls no other needs no registers saved.
        match self.arg(&expr.args[0]) {
            Arg::Temp(temp) => located(expr, move |eval| run(eval, eval.temps[temp % MAX_TEMPS])),
            Arg::Local(slot) => located(expr, move |eval| run(eval, eval.local(slot))),
            Arg::Closure(a) => located(expr, move |eval| {
                let a = a(eval)?;
                run(eval, a)
            }),
            a => located(expr, move |eval| {
                let a = a.get(eval)?;
                run(eval, a)
            }),
        }
    }

    fn binary(
        self,
        expr: &Expr,
        run: impl Fn(&mut Eval<'_>, Value, Value) -> Fallible<Value> + Send + Sync + 'static,
    ) -> Closure {
        let [a, b] = self.args(expr);
        located(expr, move |eval| {
            let (a, b) = (a.get(eval)?, b.get(eval)?);
            run(eval, a, b)
        })
    }

    fn closure(self, expr: &Expr) -> Closure {
        let by_sets = match self.width {
            1 => sets::lower::<1>(self, expr),
            2 => sets::lower::<2>(self, expr),
            8 => sets::lower::<8>(self, expr),
            _ => sets::lower::<{ WIDTHS[3] }>(self, expr),
        };
        let run =
            by_sets.or_else(|| self.scalar(expr)).or_else(|| self.entity(expr)).unwrap_or_else(|| self.list(expr));
        match unpaid_size(expr) {
            ..PAID_SIZE => run,
            size => located(expr, move |eval| eval.spend_time(size).and_then(|()| run(eval))),
        }
    }

    /// As `arg`, but lowers nothing that is not a leaf, since the result may go unused.
    fn zone_leaf(self, zone: &Expr) -> Arg {
        if zone.args.iter().all(|arg| arg.args.is_empty()) { self.arg(zone) } else { Arg::Const(crate::value::NONE) }
    }

    fn against(self, expr: &Expr, comparison: Comparison, bound: Value) -> Closure {
        let is_within = comparison.against(bound);
        let holds = move |value: Value| Ok(is_within(value).into());
        if let Some(Storage::Card(offset)) = self.unmodified(&expr.args[0]) {
            return self.unary(&expr.args[0], move |eval, card| holds(eval.stored(Storage::Card(offset), card)?));
        }
        let left = &expr.args[0];
        match left.op {
            Op::SeatNumber => return self.unary(left, move |eval, player| holds(eval.seat(player)? as Value)),
            Op::CellX => return self.unary(left, move |eval, cell| holds(eval.cell(cell)?.0 as Value)),
            Op::CellY => return self.unary(left, move |eval, cell| holds(eval.cell(cell)?.1 as Value)),
            // Whether a card has a behaviour.
            Op::Arithmetic(Arithmetic::BitAnd)
                if let (Some(column), Some(bits)) = (self.printed_column(&left.args[0]), left.args[1].constant()) =>
            {
                return self
                    .unary(&left.args[0], move |eval, card| holds(eval.stored(Storage::Field(column), card)? & bits));
            }
            _ => {}
        }
        match self.arg(left) {
            Arg::Count(instance) => Box::new(move |eval| holds(eval.core.piles[instance].len.into())),
            Arg::Variable(offset) => Box::new(move |eval| holds(eval.core.vars[offset])),
            Arg::Closure(value) => Box::new(move |eval| holds(value(eval)?)),
            value => located(expr, move |eval| holds(value.get(eval)?)),
        }
    }

    fn scalar(self, expr: &Expr) -> Option<Closure> {
        Some(match expr.op {
            Op::Const(value) => Box::new(move |_| Ok(value)),
            Op::Local(slot) => Box::new(move |eval| Ok(eval.local(slot))),
            Op::Temp(temp) => Box::new(move |eval| Ok(eval.temps[temp])),
            Op::Read(_) if let Some(offset) = self.game_variable(expr) => {
                Box::new(move |eval| Ok(eval.core.vars[offset]))
            }
            Op::Compare(comparison) if let Some(bound) = expr.args[1].constant() => {
                self.against(expr, comparison, bound)
            }
            Op::Not
                if expr.args[0].op == Op::IsEmpty
                    && expr.args[0].args[0].op == Op::Cards
                    && let Arg::OwnZone(first) = self.zone_leaf(&expr.args[0].args[0].args[0]) =>
            {
                located(expr, move |eval| Ok((eval.core.piles[first + eval.me()?].len > 0).into()))
            }
            Op::Let(temp) => {
                let [value, body] = self.args(expr);
                Box::new(move |eval| {
                    let value = value.get(eval)?;
                    body.of(eval, temp, value)
                })
            }
            Op::If => {
                let [condition, then, otherwise] = self.args(expr);
                Box::new(move |eval| if condition.get(eval)? != 0 { then.get(eval) } else { otherwise.get(eval) })
            }
            Op::Not if expr.args[0].op == Op::IsEmpty && expr.args[0].args[0].op == Op::Cards => self
                .unary(&expr.args[0].args[0], |eval, zone| {
                    Ok((eval.core.count(eval.program, eval.place(zone)?) > 0).into())
                }),
            Op::Not => self.unary(expr, |_, a| Ok(a ^ 1)),
            Op::And => {
                let [a, b] = [0, 1].map(|position| self.closure(&expr.args[position]));
                Box::new(move |eval| if a(eval)? != 0 { b(eval) } else { Ok(0) })
            }
            Op::Or => {
                let [a, b] = [0, 1].map(|position| self.closure(&expr.args[position]));
                Box::new(move |eval| if a(eval)? != 0 { Ok(1) } else { b(eval) })
            }
            // Whether a card has taken as much as it can.
            Op::Compare(comparison)
                if let (Some(column), Some(Storage::Card(offset))) =
                    (self.printed_column(&expr.args[0]), self.unmodified(&expr.args[1]))
                    && expr.args[0].args == expr.args[1].args =>
            {
                self.unary(&expr.args[0], move |eval, card| {
                    let holds = comparison.against(eval.stored(Storage::Card(offset), card)?);
                    Ok(holds(eval.stored(Storage::Field(column), card)?).into())
                })
            }
            // Whether a card's printed cost is within a player's means.
            Op::Compare(comparison)
                if let Some(column) = self.printed_column(&expr.args[1])
                    && let Some(Storage::Player(offset)) = self.unmodified(&expr.args[0])
                    && expr.args[0].args[0].op == Op::Local(ME) =>
            {
                self.unary(&expr.args[1], move |eval, card| {
                    let held = eval.core.vars[offset + eval.me()?];
                    Ok(comparison.against(eval.stored(Storage::Field(column), card)?)(held).into())
                })
            }
            Op::Arithmetic(Arithmetic::Add) => self.binary(expr, |_, a, b| arithmetic(Arithmetic::Add, a, b)),
            Op::Arithmetic(Arithmetic::Subtract) if expr.args[0].constant() == Some(0) => {
                let negated = self.arg(&expr.args[1]);
                located(expr, move |eval| arithmetic(Arithmetic::Subtract, 0, negated.get(eval)?))
            }
            Op::Arithmetic(Arithmetic::Subtract) => self.binary(expr, |_, a, b| arithmetic(Arithmetic::Subtract, a, b)),
            Op::Arithmetic(operation) => self.binary(expr, move |_, a, b| arithmetic(operation, a, b)),
            Op::Compare(Comparison::Equal) => self.binary(expr, |_, a, b| Ok((a == b).into())),
            Op::Compare(Comparison::Unequal) => self.binary(expr, |_, a, b| Ok((a != b).into())),
            Op::Compare(Comparison::Less) => self.binary(expr, |_, a, b| Ok((a < b).into())),
            Op::Compare(Comparison::AtMost) => self.binary(expr, |_, a, b| Ok((a <= b).into())),
            Op::Compare(Comparison::More) => self.binary(expr, |_, a, b| Ok((a > b).into())),
            Op::Compare(Comparison::AtLeast) => self.binary(expr, |_, a, b| Ok((a >= b).into())),
            Op::HasTag(tag) => self.unary(expr, move |_, a| Ok(tag.is(a).into())),
            Op::Lookup => self.binary(expr, |eval, table, key| {
                let table = &eval.program.tables[table as usize];
                let found = table.entries.binary_search_by_key(&key, |entry| entry.0);
                found.ok().map(|position| table.entries[position].1).or(table.otherwise).ok_or_else(|| {
                    let message = format!("the table `{}` has no key `{}`", table.name, eval.plain_name(key));
                    failure("missing-key", message, "add that key, or the key \"*\" for all others")
                })
            }),
            Op::Position(domain) if let Some(column) = self.printed_column(&expr.args[0]) => {
                let positions =
                    self.program.fields[column].iter().map(|&symbol| self.program.domains[domain].position(symbol));
                let positions: Vec<Value> =
                    positions.map(|position| position.map_or(-1, |position| position as Value)).collect();
                self.unary(&expr.args[0], move |eval, card| {
                    Ok(positions[eval.core.cards[eval.card(card)?].face as usize])
                })
            }
            Op::Position(domain) => self.unary(expr, move |eval, symbol| {
                Ok(eval.program.domains[domain].position(symbol).map_or(-1, |position| position as Value))
            }),
            Op::SymbolBit(domain) => self.unary(expr, move |eval, symbols| {
                let bit =
                    |symbol| eval.program.domains[domain].position(symbol).map_or(0, |position| 1 << position.min(52));
                let all = |symbols: &[Value]| symbols.iter().fold(0, |set, &symbol| set | bit(symbol));
                Ok(if Tag::List.is(symbols) { all(eval.core.members(symbols)) } else { bit(symbols) })
            }),
            Op::SetMembers(domain) => self.unary(expr, move |eval, set| {
                let values = &eval.program.domains[domain].values;
                Ok(eval.core.new_list(bits(set as u64).map(|position| Tag::Symbol.of(values[position]))))
            }),
            _ => return None,
        })
    }
}
