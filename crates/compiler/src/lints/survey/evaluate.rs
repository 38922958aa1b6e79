//! Works out what an expression can come to, in any state.

use super::{AbstractValue, Bounds, Values, Who, Zones};
use cardwright_engine::{Program, Span};
use cardwright_format::definition::Visibility;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Extreme, Op, Type};
use cardwright_ir::ids::{DomainId, PropertyId, ZoneId};
use cardwright_ir::instr::{EVENT, ME, Operand};
use cardwright_ir::program::{Ownership, Storage};
use cardwright_ir::value::{EMPTY_LIST, MAX_INTEGER, NONE, Place, Tag, Value, index};

/// What an expression was seen to do, besides giving a value.
pub enum Sight {
    /// It reads what is printed on a card that `me` cannot see. True if the zone is their own.
    Peeks(ZoneId, bool, Span),
    /// It asks how many cards a zone has, or whether it has any.
    Counts(ZoneId),
    /// It asks whether a tracker has at least this much.
    Needs(PropertyId, Values, Span),
    /// It divides a number of the event, or takes from it.
    Shrinks,
}

pub struct Evaluator<'p> {
    program: &'p Program,
    bounds: &'p Bounds,
    pub slots: Vec<Option<AbstractValue>>,
    temps: Vec<AbstractValue>,
    /// Numbers that are known more closely here, the latest last.
    pub assumed: Vec<(&'p Expr, Values)>,
    /// The same for trackers, whoever has them.
    pub fixed: Vec<(PropertyId, Values)>,
    pub sights: Vec<Sight>,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, bounds: &'p Bounds) -> Evaluator<'p> {
        let (slots, temps, assumed, fixed, sights) = Default::default();
        Evaluator { program, bounds, slots, temps, assumed, fixed, sights }
    }

    pub fn set(&mut self, slot: usize, guess: Option<AbstractValue>) {
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots[slot] = guess;
    }

    pub fn bind(&mut self, temp: usize, guess: AbstractValue) {
        self.temps.resize(self.temps.len().max(temp + 1), AbstractValue::any(&Type::Nothing));
        self.temps[temp] = guess;
    }

    /// `ty` is for a slot of which nothing is known.
    pub fn operand(&mut self, operand: Operand, ty: &Type) -> AbstractValue {
        match operand {
            Operand::Const(value) => self.constant(value),
            Operand::Local(slot) => self.local(slot, ty),
            Operand::Expr(expr) => self.guess(&self.program.exprs[expr]),
        }
    }

    fn local(&self, slot: usize, ty: &Type) -> AbstractValue {
        let guess = self.slots.get(slot).cloned().flatten().unwrap_or_else(|| AbstractValue::any(ty));
        if slot == ME { AbstractValue { who: Who::Me, ..guess } } else { guess }
    }

    pub fn constant(&self, value: Value) -> AbstractValue {
        match value {
            NONE => AbstractValue { values: Values::one(NONE), ..AbstractValue::nothing() }.sized(0, 0),
            EMPTY_LIST => AbstractValue::nothing().sized(0, 0),
            _ if Tag::Zone.is(value) => {
                self.zone(self.program.instances[usize::from(Place::from_value(value).instance)].zone, Who::Unknown)
            }
            _ => Values::one(value).into(),
        }
    }

    fn zone(&self, zone: ZoneId, owner: Who) -> AbstractValue {
        let is_unseen = match (self.bounds.visibility[zone], owner) {
            (Visibility::Hidden, _) | (Visibility::Others, Who::Me) => true,
            (Visibility::Owner, Who::Opponent) => true,
            (Visibility::Owner, Who::Another | Who::Everyone) => match self.program.zones[zone].ownership {
                Ownership::Team => owner == Who::Everyone && self.program.sides > 1,
                _ => self.bounds.seats.most > 1,
            },
            _ => false,
        };
        AbstractValue { who: owner, unseen: is_unseen.then_some(zone), ..AbstractValue::any(&Type::Zone(Some(zone))) }
    }

    /// The same zones, of another owner.
    fn zones_of(&self, zones: &Zones, owner: Who) -> AbstractValue {
        let each = zones.named().iter().map(|&zone| self.zone(zone, owner));
        each.reduce(|a, b| a.join(&b)).unwrap_or(AbstractValue::any(&Type::Zone(None)))
    }

    /// Takes a condition to hold from here on.
    pub fn assume(&mut self, condition: &'p Expr) {
        match (condition.op, &condition.args[..]) {
            (Op::And, parts) => parts.iter().for_each(|part| self.assume(part)),
            (Op::Compare(comparison), [a, b]) if a.ty == Type::Integer && b.args.is_empty() && is_assumable(a) => {
                let narrowed = self.guess(a).values.such_that(comparison, &self.guess(b).values);
                self.assumed.push((a, narrowed));
            }
            (Op::Read(_), _) if is_assumable(condition) => self.assumed.push((condition, Values::one(1))),
            (Op::Not, [flag]) if is_assumable(flag) => self.assumed.push((flag, Values::one(0))),
            _ => {}
        }
    }

    pub fn guess(&mut self, expr: &'p Expr) -> AbstractValue {
        if let Some((_, values)) = self.assumed.iter().rfind(|(known, _)| *known == expr) {
            return values.clone().into();
        }
        if let Some(temp) = expr.op.binds() {
            return self.binding(expr, temp);
        }
        if expr.op == Op::And {
            let (first, known) = (self.guess(&expr.args[0]).values, self.assumed.len());
            self.assume(&expr.args[0]);
            let second = self.guess(&expr.args[1]).values;
            self.assumed.truncate(known);
            return Values::truth(first.may_hold() && second.may_hold(), first.may_fail() || second.may_fail()).into();
        }
        let args: Vec<AbstractValue> = expr.args.iter().map(|arg| self.guess(arg)).collect();
        self.observe(expr, &args);
        let known = self.plain(expr, &args).map(AbstractValue::from);
        known
            .or_else(|| self.entity(expr, &args))
            .or_else(|| list(expr, &args))
            .unwrap_or_else(|| AbstractValue::any(&expr.ty))
    }

    fn observe(&mut self, expr: &Expr, args: &[AbstractValue]) {
        let is_field = |property: PropertyId| matches!(self.program.properties[property].storage, Storage::Field(_));
        let peek = |card: &AbstractValue| card.unseen.map(|zone| Sight::Peeks(zone, card.who == Who::Me, expr.span));
        let needs = |side: usize, more: i64| match expr.args[side].op {
            Op::Read(tracker) => {
                Some(Sight::Needs(tracker, args[1 - side].values.apply(Arithmetic::Add, &Values::one(more)), expr.span))
            }
            _ => None,
        };
        let sight = match (expr.op, args) {
            (Op::Read(property), [card]) if is_field(property) => peek(card),
            (Op::Kind | Op::Face | Op::ActsAs(_), [card]) => peek(card),
            (Op::Arithmetic(Arithmetic::Subtract | Arithmetic::Divide), _) => {
                expr.args[0].any(&|part| part.op == Op::Local(EVENT)).then_some(Sight::Shrinks)
            }
            (Op::Len | Op::IsEmpty, [cards]) => cards.source.map(Sight::Counts),
            (Op::Compare(Comparison::Equal | Comparison::Unequal), [a, b]) => a.source.or(b.source).map(Sight::Counts),
            (Op::Compare(Comparison::AtLeast), _) => needs(0, 0),
            (Op::Compare(Comparison::More), _) => needs(0, 1),
            (Op::Compare(Comparison::AtMost), _) => needs(1, 0),
            (Op::Compare(Comparison::Less), _) => needs(1, 1),
            _ => None,
        };
        self.sights.extend(sight);
    }

    /// Numbers, truths and symbols.
    fn plain(&self, expr: &Expr, args: &[AbstractValue]) -> Option<Values> {
        let program = self.program;
        let position = |domain: DomainId, symbol: Value| program.domains[domain].position(symbol);
        Some(match (expr.op, args) {
            (Op::Not, [a]) => Values::truth(a.values.may_fail(), a.values.may_hold()),
            (Op::Or, [a, b]) => {
                Values::truth(a.values.may_hold() || b.values.may_hold(), a.values.may_fail() && b.values.may_fail())
            }
            (Op::Arithmetic(operation), [a, b]) => a.values.apply(operation, &b.values),
            (Op::Compare(comparison @ (Comparison::Equal | Comparison::Unequal)), [a, b])
                if matches!(expr.args[0].ty, Type::Zone(_))
                    && !(a.zones.overlaps(&b.zones) || a.values.none && b.values.none) =>
            {
                Values::one((comparison == Comparison::Unequal).into())
            }
            (Op::Compare(comparison), [a, b]) => a.values.compare(comparison, &b.values),
            (Op::HasTag(tag), [a]) => {
                let (least, most) = (tag.of(0), tag.of(u32::MAX as usize));
                let is_other = a.values.none || a.values.least < least || a.values.most > most;
                Values::truth(a.values.overlaps(&Values::between(least, most)), is_other)
            }
            (Op::Lookup, [table, _]) => {
                let tables = table.values.listed()?.iter().filter_map(|&table| program.tables.get(table as usize));
                Values::of(tables.flat_map(|table| table.entries.iter().map(|entry| entry.1).chain(table.otherwise)))
            }
            (Op::Printed(field), [id]) => self.printed(field, &id.values)?,
            (Op::Kind, [card]) => card.values.map(|card| Tag::Symbol.of(index(card)))?,
            (Op::ActsAs(kind), [card]) => Values::truth(
                card.values.contains(Tag::Card.of(kind)),
                card.values.listed() != Some(&[Tag::Card.of(kind)]),
            ),
            (Op::SymbolBit(domain), [symbol]) if !symbol.values.none => {
                symbol.values.map(|symbol| position(domain, symbol).map_or(0, |bit| 1 << bit))?
            }
            (Op::ZoneName, [zone]) if !zone.zones.named().is_empty() => {
                Values::of(zone.zones.named().iter().map(|&zone| program.zones[zone].symbol))
            }
            (Op::SeatNumber, _) => Values::between(0, self.bounds.seats.most - 1),
            (Op::StackSize | Op::EmptyPiles | Op::Distance | Op::CellX | Op::CellY, _) => Values::COUNT,
            (Op::Len, [list]) => list.size.clone(),
            (Op::IsEmpty, [list]) => Values::truth(list.size.least <= 0, list.size.most > 0),
            (Op::Contains, [list, member]) => Values::truth(list.values.overlaps(&member.values), true),
            _ => return None,
        })
    }

    /// A field of some kinds of card.
    fn printed(&self, field: PropertyId, kinds: &Values) -> Option<Values> {
        let Storage::Field(column) = self.program.properties[field].storage else { return None };
        let column = &self.program.fields[column];
        kinds.map(|kind| column.get(index(kind)).copied().unwrap_or(NONE))
    }

    /// Names, cards, players and zones.
    fn entity(&self, expr: &Expr, args: &[AbstractValue]) -> Option<AbstractValue> {
        let any = || AbstractValue::any(&expr.ty);
        let of_me = |player: &AbstractValue, who: Who| AbstractValue {
            who: if player.who == Who::Me { who } else { Who::Unknown },
            ..any()
        };
        Some(match (expr.op, args) {
            (Op::Const(value), _) => self.constant(value),
            (Op::ConstList(list), _) => self.bounds.lists[list].clone(),
            (Op::Local(slot), _) => self.local(slot, &expr.ty),
            (Op::Temp(temp), _) => self.temps.get(temp)?.clone(),
            (Op::If, [condition, then, otherwise]) => match condition.values.single() {
                Some(0) => otherwise.clone(),
                Some(_) => then.clone(),
                None => then.join(otherwise),
            },
            (Op::Read(property), [subject]) => {
                let fixed = self.fixed.iter().rfind(|(known, _)| *known == property).map(|(_, values)| values.clone());
                let is_modified = !self.program.properties[property].modifiers.is_empty();
                let known = fixed.or_else(|| self.printed(property, &subject.values)).filter(|_| !is_modified);
                known.map_or_else(|| self.bounds.properties[property].clone(), AbstractValue::from)
            }
            (Op::Players, _) => {
                AbstractValue { who: Who::Everyone, ..any() }.sized(self.bounds.fewest_left, self.bounds.seats.most)
            }
            (Op::Opponent | Op::Opponents, [player]) => of_me(player, Who::Opponent).sized(0, self.bounds.seats.most),
            (Op::Left, [player, _]) => of_me(player, Who::Another),
            (Op::TeamOf, [player]) if player.who != Who::Another => AbstractValue { who: player.who, ..any() },
            (Op::Members, [team]) if team.who == Who::Opponent => AbstractValue { who: team.who, ..any() },
            (Op::ChosenDeck, _) => any().sized(0, self.bounds.largest_deck),
            (Op::ZoneOf(zone), [owner]) => self.zone(zone, owner.who),
            (Op::ZoneFor, [zone, owner]) => self.zones_of(&zone.zones, owner.who),
            (Op::At, [zone, _]) => zone.clone(),
            (Op::CardZone, [card]) if expr.args[0].op == Op::Temp(0) => {
                AbstractValue { zones: card.zones.clone(), ..any() }
            }
            (Op::Cards | Op::Oldest | Op::Newest | Op::Every, [zone]) => {
                let zone = if expr.op == Op::Every { self.zones_of(&zone.zones, Who::Everyone) } else { zone.clone() };
                let source = if let [only] = zone.zones.named() { Some(*only) } else { None };
                let room = source.filter(|_| expr.op == Op::Cards).and_then(|zone| self.bounds.capacity[zone]);
                AbstractValue { values: Values::any(&Type::Card), source, ..zone }.sized(0, room.unwrap_or(MAX_INTEGER))
            }
            (Op::Payment(_), _) if expr.ty != Type::Bool => {
                AbstractValue { zones: self.bounds.mana_zones.clone(), ..any() }
            }
            _ => return None,
        })
    }

    /// An operation that works its last argument out for each member of its first.
    fn binding(&mut self, expr: &'p Expr, temp: usize) -> AbstractValue {
        let Some((body, given)) = expr.args.split_last() else { return AbstractValue::any(&expr.ty) };
        let mut list =
            given.iter().map(|arg| self.guess(arg)).reduce(|first, _| first).unwrap_or(AbstractValue::nothing());
        let is_me = |side: &Expr| side.op == Op::Local(ME);
        if matches!(expr.op, Op::Filter(_) | Op::Any(_))
            && body.any(&|part| part.op == Op::Compare(Comparison::Equal) && part.args.iter().any(is_me))
            && list.who == Who::Everyone
        {
            // The test may leave only what is the player's own.
            list = list.impersonal();
        }
        self.bind(
            temp,
            match expr.op {
                Op::Let(_) => list.clone(),
                Op::Reach(_) => AbstractValue::any(&Type::Cell),
                _ => list.member(),
            },
        );
        let (each, (least, most)) = (self.guess(body), (list.size.least, list.size.most));
        match expr.op {
            Op::Let(_) => each,
            Op::Filter(_) => {
                let values = if let Op::ActsAs(kind) = body.op { Values::one(Tag::Card.of(kind)) } else { list.values };
                let (may_hold, may_fail) = (each.values.may_hold(), each.values.may_fail());
                AbstractValue { values, ..list }
                    .sized(if may_fail { 0 } else { least }, if may_hold { most } else { 0 })
            }
            Op::Any(_) => {
                Values::truth(most > 0 && each.values.may_hold(), least <= 0 || each.values.may_fail()).into()
            }
            Op::Map(_) => each.member().sized(least, most),
            Op::FlatMap(_) => each.member(),
            Op::Sum(_) => {
                let each = Values::between(each.values.least, each.values.most);
                each.apply(Arithmetic::Multiply, &Values::between(least, most)).into()
            }
            Op::Least(_, Extreme::Value) | Op::Greatest(_, Extreme::Value) => each,
            Op::Least(_, Extreme::Member) | Op::Greatest(_, Extreme::Member) => one_of(&list, &expr.ty),
            Op::Prefer(_) | Op::Least(..) | Op::Greatest(..) => list.sized(least.min(1), most),
            Op::SortBy(_) => list,
            Op::Reach(_) => AbstractValue::any(&expr.ty),
            _ => list.member(),
        }
    }
}

/// Whether this reads a value that is the same wherever the same words stand.
fn is_assumable(expr: &Expr) -> bool {
    matches!(expr.op, Op::Read(_) | Op::Len | Op::Index) && !expr.any(&|part| matches!(part.op, Op::Temp(_)))
        || matches!(expr.op, Op::Read(_)) && expr.args[0].args.is_empty()
}

fn one_of(list: &AbstractValue, ty: &Type) -> AbstractValue {
    let who = if list.who == Who::Everyone { Who::Unknown } else { list.who };
    let values = if ty.blank() == NONE { list.values.clone().or_none() } else { list.values.clone() };
    AbstractValue { values, who, ..list.member() }
}

fn list(expr: &Expr, args: &[AbstractValue]) -> Option<AbstractValue> {
    Some(match (expr.op, args) {
        (Op::ListOf, _) => {
            let members = args.iter().fold(AbstractValue::nothing(), |all, member| all.join(&member.member()));
            let parts = if expr.ty == Type::Target.list() { args.to_vec() } else { Vec::new() };
            AbstractValue { parts, ..members }.sized(args.len() as i64, args.len() as i64)
        }
        (Op::AsList, [one]) => one.member().sized((!one.values.none).into(), 1),
        (Op::Range, [from, below, step]) if step.values.least > 0 => {
            let most = below.values.most.saturating_sub(from.values.least);
            AbstractValue::from(Values::between(from.values.least, below.values.most.saturating_sub(1))).sized(0, most)
        }
        (Op::Concat, [a, b]) => {
            let size = a.size.apply(Arithmetic::Add, &b.size);
            a.member().join(&b.member()).sized(size.least, size.most)
        }
        (Op::Reversed, [list]) => AbstractValue { size: list.size.clone(), ..list.member() },
        (Op::Distinct | Op::AnyOrder, [list]) => list.member().sized(list.size.least.min(1), list.size.most),
        (Op::Without | Op::Skip, [list, _]) => list.member().sized(0, list.size.most),
        (Op::TakeFirst | Op::TakeLast, [list, count]) => list.member().sized(0, list.size.most.min(count.values.most)),
        (Op::Subsets, [list, ..]) => list.member(),
        (Op::First | Op::Last, [list]) => one_of(list, &expr.ty),
        (Op::Index, [list, position]) => match position.values.single().and_then(|at| list.parts.get(at as usize)) {
            Some(part) => part.clone(),
            // An event's entries are of many types.
            None if expr.args[0].ty == Type::Target.list() || !expr.args[0].ty.is_list() => return None,
            None => one_of(list, &expr.ty),
        },
        _ => return None,
    })
}
