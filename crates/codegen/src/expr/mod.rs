//! Expressions. Every operation has its one arm in [`Generator::operation`].

mod cards;
mod env;
mod lists;
mod near;
mod orders;
mod places;
mod players;
mod scalars;
mod sets;
mod streams;

pub use env::Env;
pub use places::Spot;
pub use scalars::starts;
pub use sets::{Set, is_set};
pub use streams::Stream;

use crate::generator::Generator;
use crate::interface::Query;
use crate::memory::{field, kind_of, len_of, list, make_list, part, stamp_of};
use crate::wasm::{self, Val, both, choose, either, for_range, when};
use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::ids::ExprId;
use cardwright_ir::instr::Operand;
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag};

/// An expression of no more parts than this is written out wherever it is used.
const LARGEST_INLINED: usize = 30;
/// Smaller pieces of an expression than this are not worth paying for.
const PAID_SIZE: usize = 64;

impl<'p> Generator<'p> {
    pub fn operand(&self, operand: Operand, env: &Env) -> Val {
        match operand {
            Operand::Const(value) => value.into(),
            Operand::Local(slot) => env.slot(slot),
            Operand::Expr(id) => self.expression(id, env),
        }
    }

    /// One of the program's expressions. A large one is a function of the variables that it reads.
    pub fn expression(&self, id: ExprId, env: &Env) -> Val {
        let expr = &self.program.exprs[id];
        if expr.size() <= LARGEST_INLINED {
            return self.whole_value(expr, env);
        }
        let free = env::free_variables(self.program, expr);
        let args = Vec::from_iter(free.iter().map(|&variable| env.get(variable)));
        let function = self.declare(("expression", [id.index(), 0, 0, 0]), args.len(), move |this, params| {
            this.whole_value(expr, &Env::of(free.into_iter().zip(params.iter().copied())))
        });
        if !matches!(expr.ty, Type::Integer | Type::Bool) {
            self.note_allocation();
        }
        wasm::call(function, &args)
    }

    pub fn all_hold(&self, conditions: &[ExprId], env: &Env) -> Val {
        let Some((&first, rest)) = conditions.split_first() else { return Val::ONE };
        both(self.expression(first, env), || self.all_hold(rest, env))
    }

    pub fn value(&self, expr: &'p Expr, env: &Env) -> Val {
        if let Some(cache) = env.cache_of(expr) {
            when(cache.value.get().eq(crate::interface::ABSENT), || {
                cache.value.set(self.fresh_value(expr, env));
                cache.kept.into_iter().for_each(|kept| kept.set(crate::memory::heap().count()));
            });
            return cache.value.get();
        }
        self.fresh_value(expr, env)
    }

    /// Emits a part of an expression, and then frees the lists that it made and that nothing remembers.
    fn scratch_in<T>(&self, env: &Env, emit: impl FnOnce() -> T) -> T {
        self.scratch_but(|mark| env.kept_heap(mark), emit)
    }

    /// The body of a `let` or a loop, for one value of its temp.
    fn apply(&self, body: &'p Expr, temp: Temp, value: Val, env: &Env) -> Val {
        self.whole_value(body, &env.with_temp(temp, value))
    }

    /// Leaves at the first part of an `&&` that fails, with fewer jumps than working out its value takes. The parts of a test
    /// with loops are kept together, as they may share some.
    pub fn jump_unless(&self, test: &'p Expr, env: &Env, label: wasm::Label) {
        if test.op == Op::And && env.cache_of(test).is_none() && !env::loops(test) {
            return test.args.iter().for_each(|part| self.jump_unless(part, env, label));
        }
        label.jump_if(self.whole_value(test, env).is_zero());
    }

    /// As `value`, working out once what is written twice.
    pub fn whole_value(&self, expr: &'p Expr, env: &Env) -> Val {
        let shared = env.clone().sharing(expr);
        match expr.ty {
            Type::Integer | Type::Bool => self.scratch_in(env, || self.value(expr, &shared)),
            _ => self.value(expr, &shared),
        }
    }

    fn fresh_value(&self, expr: &'p Expr, env: &Env) -> Val {
        let unpaid_beside = self.unpaid.take();
        let value = self.at(expr.span, || match expr.op {
            _ if let Some(printed) = self.tabulated(expr, env) => printed,
            // An event is a list that its type does not call one.
            Op::If | Op::Let(_) | Op::ListOf if !matches!(expr.ty, Type::Integer | Type::Bool) => {
                self.operation(expr, env)
            }
            _ if expr.ty.is_list() || !expr.args.iter().any(|arg| arg.ty.is_list()) => self.operation(expr, env),
            _ => self.scratch_in(env, || self.operation(expr, env)),
        });
        self.unpaid.set(self.unpaid.get() + 1);
        if self.unpaid.get() >= PAID_SIZE && value.known().is_none() {
            self.at(expr.span, || self.spend(self.unpaid.take()));
        }
        self.unpaid.set(self.unpaid.get() + unpaid_beside);
        value
    }

    fn operation(&self, expr: &'p Expr, env: &Env) -> Val {
        let (program, args) = (self.program, &expr.args[..]);
        let arg = |position: usize| self.value(&args[position], env);
        let card = |position: usize| self.expect(Tag::Card, arg(position));
        let seat = |position: usize| self.expect(Tag::Player, arg(position));
        match expr.op {
            Op::Const(value) => value.into(),
            Op::Local(_) | Op::Temp(_) => env.get(expr.op),
            Op::Let(temp) => self.apply(&args[1], temp, arg(0), env),
            Op::If => choose(arg(0), || arg(1), || arg(2)),
            Op::Not => arg(0).is_zero(),
            Op::And => both(arg(0), || arg(1)),
            Op::Or => either(arg(0), || arg(1)),
            Op::Arithmetic(operation) => self.arithmetic(operation, arg(0), arg(1)),
            Op::Compare(comparison) => scalars::compare(comparison, arg(0), arg(1)),
            Op::HasTag(tag) => arg(0).is(tag),
            Op::Lookup => self.look_up(arg(0), arg(1), &args[1].ty),
            Op::Position(domain) => self.position_of(domain, &args[0], env),
            Op::SymbolBit(domain) => self.symbol_bits(domain, &args[0], env),

            Op::Read(property) => self.read(property, arg(0)),
            Op::Printed(property) => self.printed(property, self.kind(arg(0))),
            Op::Kind => kind_of(card(0)).tagged(Tag::Symbol),
            Op::Face => self.face_of(card(0)).tagged(Tag::Symbol),
            Op::ActsAs(kind) => self.acts_as(card(0), kind),
            Op::HasMoved => {
                let target = arg(0);
                both(target.is(Tag::Card), || stamp_of(target.index()).gt(field!(regs.resolving_since).get()))
            }
            Op::StackSize => list!(stack).count(),
            Op::StackSources => {
                let count = list!(stack).count();
                self.collect(count, |add| {
                    for_range(0, count, |position, _| {
                        let source = part!(list!(stack).at(count - 1 - position), Stacked.card).get();
                        when(source.ne(NONE), || add(source));
                    });
                })
            }
            Op::Knows => self.query(Query::Knows, &[seat(0), arg(1)]),
            Op::Payment(query) => {
                let (unusable, bill, chosen) = (arg(0), arg(1), arg(2));
                self.query(Query::Payment(query), &[self.mana_sources(unusable, env), bill, chosen])
            }
            Op::Controller => self.controller(card(0)),
            Op::CardZone => self.zone_of_card(card(0)),
            Op::CardCell => self.cell_of(card(0)),
            Op::CardSlot => self.slot_of(card(0)),
            Op::InMask(mask) => self.is_in_set((program.zone_sets + mask).into(), card(0)),
            Op::InMaskOf(first, domain) => {
                let (card, set) = (card(0), self.mask_of(first.into(), domain, &args[1], env));
                both(set.ge(0), || self.is_in_set(set, card))
            }
            Op::Accessible => self.is_accessible(arg(0), arg(1)),

            Op::Seat => self.seat_numbered(arg(0)).tagged(Tag::Player),
            Op::SeatNumber => seat(0),
            Op::Left => self.left(seat(0), arg(1)).tagged(Tag::Player),
            Op::TeamOf => self.team(arg(0)).tagged(Tag::Team),
            Op::IsOut => self.out().bit(seat(0)),
            Op::Opponent => self.opponent(seat(0)),
            Op::ChosenDeck => self.chosen_deck(seat(0), args.get(1)),

            Op::ZoneOf(_) | Op::ZoneFor | Op::At => self.place(expr, env).value(),
            Op::ZoneName => self.about_zone(self.place(&args[0], env), "zone name", |zone| zone.symbol),
            Op::Oldest | Op::Newest => self.by_age(self.place(&args[0], env), expr.op == Op::Newest),
            Op::IsFull => self.is_full(self.place(&args[0], env)),
            Op::EmptyPiles => self.empty_piles(self.place(&args[0], env)),
            Op::Accepts => self.accepts(self.place(&args[0], env), &args[1], env),

            Op::Cell => {
                let (x, y) = (arg(0), arg(1));
                (x.is_below(program.grid.0) & y.is_below(program.grid.1)).select((x | (y << 8)).tagged(Tag::Cell), NONE)
            }
            Op::CellX => self.cell(&args[0], env).0,
            Op::CellY => self.cell(&args[0], env).1,
            Op::Distance => {
                let (a, b) = (self.cell(&args[0], env), self.cell(&args[1], env));
                (a.0 - b.0).abs() + (a.1 - b.1).abs()
            }
            Op::Reach(temp) => self.reach(self.cell(&args[0], env), arg(1), temp, &args[2], env),

            Op::ListOf => self.new_list(&Vec::from_iter((0..args.len()).map(arg))),
            Op::AsList => {
                let one = arg(0);
                choose(one.eq(NONE), || EMPTY_LIST.into(), || self.new_list(&[one]))
            }
            Op::AnyOrder if expr.ty.is_cards() => self.gather(expr, env),
            Op::Prefer(_) if streams::is_of_zones(expr) => self.gather(expr, env),
            Op::ConstList(_)
            | Op::NumberedList
            | Op::SetMembers(_)
            | Op::Players
            | Op::Members
            | Op::Opponents
            | Op::Cards
            | Op::Every
            | Op::Range
            | Op::Without
            | Op::Filter(_)
            | Op::Map(_) => self.gather(expr, env),
            Op::Prefer(temp) => {
                let all = arg(0);
                let preferred = self.filtered(all, temp, &args[1], env);
                preferred.eq(EMPTY_LIST).select(all, preferred)
            }
            Op::Concat => self.concatenated(args, env),
            Op::FlatMap(temp) => self.flattened(self.keys(arg(0), temp, &args[1], env)),
            Op::Reversed => self.reversed(&args[0], env),
            Op::Distinct | Op::AnyOrder => self.distinct(&args[0], env),
            Op::Len => self.count(&args[0], env),
            Op::IsEmpty => self.has_any(&args[0], env).is_zero(),
            Op::CompareLists => self.query(Query::CompareLists, &[arg(0), arg(1)]),
            Op::Contains => self.contains(&args[0], &args[1], env),
            Op::Index => self.member_at(&args[0], &args[1], env),
            Op::IndexOf => self.position_in(&args[0], &args[1], env),
            Op::First => self.first(expr, env),
            Op::Last => self.last(expr, env),
            Op::TakeFirst => self.first_few(&args[0], &args[1], env),
            Op::TakeLast | Op::Skip => {
                let all = arg(0);
                let (len, count) = (len_of(all), arg(1).max(0).min(len_of(all)));
                let skipped = if expr.op == Op::Skip { count } else { len - count };
                make_list(all.index() + skipped, len - skipped)
            }
            Op::Any(temp) => self.any(&args[0], temp, &args[1], env),
            Op::Sum(temp) => self.sum(&args[0], temp, &args[1], env),
            Op::Least(temp, wanted) | Op::Greatest(temp, wanted) => self.extreme(expr, temp, wanted, env),
            Op::Subsets => self.listed_subsets(arg(0), arg(1), arg(2)),
            Op::SortBy(temp) => self.sorted(arg(0), temp, &args[1], env),
            Op::GroupBy(temp) => self.groups(arg(0), temp, &args[1], env),
            Op::Runs(temp) => self.runs(arg(0), arg(1), temp, &args[2], env),
            Op::BestCover(temp) => self.best_covers(arg(0), temp, &args[1], false, env),
            Op::AllBestCovers(temp) => self.best_covers(arg(0), temp, &args[1], true, env),
        }
    }
}
