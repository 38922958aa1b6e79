//! A list as a loop over its members, so that a chain of filters and maps makes no list between them.

use super::orders::Subsets;
use super::sets::WIDEST_IN_REGISTERS;
use super::{Env, Set, Spot, is_set, starts};
use crate::generator::Generator;
use crate::interface::Fault;
use crate::memory::{each_member, heap, len_of, make_list};
use crate::wasm::{Label, Val, Var, block, for_bits, for_range, when};
use cardwright_ir::expr::{Expr, Op, Temp};
use cardwright_ir::ids::DomainId;
use cardwright_ir::value::Tag;

const SMALL_TEST: usize = 6;

/// A list whose source has been worked out, and whose members are yet to be visited.
pub struct Stream<'p> {
    source: Source,
    steps: Vec<Step<'p>>,
    /// No fewer than its members, unless they are subsets, which pay for themselves and are never listed from here.
    pub most: Val,
}

enum Source {
    Heap(Val),
    /// One of the program's lists, by its number, from a position on.
    Constant(Val, Val),
    Range {
        from: Val,
        step: Val,
    },
    Symbols(DomainId, Val),
    /// Bit 0 is the first seat's.
    Seats {
        first: Val,
        seats: Val,
    },
    Set(Set),
    Subsets(Subsets),
    /// The same place of some instances in a row, or only those of its cards that are in a set.
    Zones {
        place: Spot,
        count: Val,
        only: Option<Set>,
    },
}

enum Step<'p> {
    Filter(Temp, &'p Expr, Env),
    Map(Temp, &'p Expr, Env),
    Without(Val),
}

/// Whether it is some of the cards of a zone, or of everybody's, in their order there.
pub fn is_of_zones(expr: &Expr) -> bool {
    match expr.op {
        Op::Filter(_) | Op::Prefer(_) | Op::Without => is_of_zones(&expr.args[0]),
        op => matches!(op, Op::Cards | Op::Every),
    }
}

fn is_constant(list: &Expr) -> bool {
    matches!(list.op, Op::ConstList(_))
        || matches!(list.op, Op::TakeFirst | Op::TakeLast | Op::Skip) && is_constant(&list.args[0])
}

impl<'p> Stream<'p> {
    fn of(source: Source, most: Val) -> Stream<'p> {
        Stream { source, steps: Vec::new(), most }
    }

    pub fn of_list(list: Val) -> Stream<'p> {
        Stream::of(Source::Heap(list), len_of(list))
    }

    /// Whether it has just as many members as `most` says.
    pub fn is_counted(&self) -> bool {
        self.steps.is_empty() && !matches!(self.source, Source::Subsets(_))
    }

    pub fn filter(mut self, temp: Temp, test: &'p Expr, env: &Env) -> Stream<'p> {
        self.steps.push(Step::Filter(temp, test, env.hoisting(test, &[Op::Temp(temp)])));
        self
    }

    pub fn map(mut self, temp: Temp, body: &'p Expr, env: &Env) -> Stream<'p> {
        self.steps.push(Step::Map(temp, body, env.hoisting(body, &[Op::Temp(temp)])));
        self
    }
}

impl<'p> Generator<'p> {
    /// For a use that does not depend on the order, and that keeps no member.
    pub fn unordered(&self, expr: &'p Expr, env: &Env) -> Stream<'p> {
        match expr.op {
            _ if is_set(expr) => self.stream_of_set(self.set(expr, env)),
            Op::Filter(temp) => self.unordered(&expr.args[0], env).filter(temp, &expr.args[1], env),
            Op::Map(temp) => self.unordered(&expr.args[0], env).map(temp, &expr.args[1], env),
            Op::Subsets => {
                let [list, least, most] = [0, 1, 2].map(|position| self.value(&expr.args[position], env));
                Stream::of(Source::Subsets(self.at(expr.span, || self.subsets(list, least, most))), Val::ZERO)
            }
            _ => self.stream(expr, env),
        }
    }

    pub fn stream_of_set(&self, set: Set) -> Stream<'p> {
        let count = self.set_len(&set);
        Stream::of(Source::Set(set), count)
    }

    /// Some of the cards of a place, top first.
    pub fn stream_of_some(&self, place: Spot, cards: Set) -> Stream<'p> {
        let count = self.set_len(&cards);
        Stream::of(Source::Zones { place, count: Val::ONE, only: Some(cards) }, count)
    }

    pub fn stream(&self, expr: &'p Expr, env: &Env) -> Stream<'p> {
        let arg = |position: usize| self.value(&expr.args[position], env);
        let seats = |first: Val, seats: Val| Stream::of(Source::Seats { first, seats }, seats.count_ones());
        self.at(expr.span, || match expr.op {
            Op::AnyOrder if expr.ty.is_cards() => self.stream_of_set(self.set(expr, env)),
            // A wide set costs more to work out than a zone's few cards do to test.
            Op::Filter(temp) if self.width > WIDEST_IN_REGISTERS && expr.args[1].size() <= SMALL_TEST => {
                self.stream(&expr.args[0], env).filter(temp, &expr.args[1], env)
            }
            _ if is_of_zones(expr) => self.stream_of_zones(expr, env),
            Op::ConstList(number) => {
                Stream::of(Source::Constant(number.into(), Val::ZERO), self.program.lists[number].len().into())
            }
            Op::NumberedList => {
                let (number, lists) = (arg(0), &self.program.lists);
                let len = self.lookup(("list lengths", 0), lists.len(), number, |number| lists[number].len() as i64);
                Stream::of(Source::Constant(number, Val::ZERO), len)
            }
            Op::TakeFirst | Op::TakeLast | Op::Skip if is_constant(expr) => {
                let Stream { source: Source::Constant(number, from), most: len, .. } = self.stream(&expr.args[0], env)
                else {
                    unreachable!("a part of a constant list is one too")
                };
                let count = arg(1).max(0).min(len);
                let (skipped, len) = match expr.op {
                    Op::TakeFirst => (Val::ZERO, count),
                    Op::TakeLast => (len - count, count),
                    _ => (count, len - count),
                };
                Stream::of(Source::Constant(number, from + skipped), len)
            }
            Op::Range => {
                let (from, below, step) = (arg(0), arg(1), arg(2));
                when(step.lt(1), || self.fail(Fault::BadStep, [step, Val::ZERO]));
                let count = ((below - from).max(0) + step - 1) / step;
                self.spend(count);
                Stream::of(Source::Range { from, step }, count)
            }
            Op::SetMembers(domain) => {
                let set = arg(0);
                Stream::of(Source::Symbols(domain, set), set.count_ones())
            }
            Op::Players => seats(Val::ZERO, self.still_in()),
            Op::Members => seats(Val::ZERO, self.side(self.team(arg(0)))),
            Op::Opponents => {
                let seat = self.expect(Tag::Player, arg(0));
                seats(seat, self.seen_from(seat, self.opponents(seat)))
            }
            Op::Filter(temp) => self.stream(&expr.args[0], env).filter(temp, &expr.args[1], env),
            Op::Map(temp) => self.stream(&expr.args[0], env).map(temp, &expr.args[1], env),
            Op::Without => {
                let (mut stream, others) = (self.stream(&expr.args[0], env), arg(1));
                self.spend(stream.most * (len_of(others) >> 4));
                stream.steps.push(Step::Without(others));
                stream
            }
            _ => Stream::of_list(self.value(expr, env)),
        })
    }

    fn stream_of_zones(&self, expr: &'p Expr, env: &Env) -> Stream<'p> {
        let mut whole = expr;
        while !matches!(whole.op, Op::Cards | Op::Every) {
            whole = &whole.args[0];
        }
        let mut place = self.at(whole.span, || self.place(&whole.args[0], env));
        if expr.op == Op::Cards {
            return Stream::of(Source::Zones { place, count: Val::ONE, only: None }, self.count_in(place));
        }
        let (kept, mut count) = (self.set(expr, env), Val::ONE);
        if whole.op == Op::Every {
            (place.instance, count) = self.instances_of(place);
        }
        let most = self.set_len(&kept);
        Stream::of(Source::Zones { place, count, only: (expr.op != Op::Every).then_some(kept) }, most)
    }

    /// The body is given each member, and the label that ends the loop.
    pub fn each(&self, stream: Stream<'p>, body: impl FnOnce(Val, Label)) {
        self.spend(stream.most + 1);
        self.each_unpaid(stream, body);
    }

    /// For a loop that stops at its first member.
    pub fn each_unpaid(&self, Stream { source, steps, most }: Stream<'p>, body: impl FnOnce(Val, Label)) {
        let visit = |mut member: Val, end: Label| {
            block(|skip| {
                for step in &steps {
                    match step {
                        Step::Filter(temp, test, env) => skip.jump_if(self.apply(test, *temp, member, env).is_zero()),
                        Step::Map(temp, body, env) => member = self.apply(body, *temp, member, env),
                        Step::Without(others) => skip.jump_if(self.list_contains(*others, member)),
                    }
                }
                body(member, end);
            });
        };
        match source {
            Source::Heap(list) => each_member(list, visit),
            Source::Constant(number, from) => {
                for_range(0, most, |position, end| visit(self.constant_member(number, from + position), end))
            }
            Source::Range { from, step } => for_range(0, most, |position, end| visit(from + position * step, end)),
            Source::Symbols(domain, set) => for_bits(set, |position, end| {
                let values = &self.program.domains[domain].values;
                visit(self.lookup(("symbols", domain), values.len(), position, |it| Tag::Symbol.of(values[it])), end);
            }),
            Source::Seats { first, seats }
                if first.known() == Some(0) && seats.known() == Some(self.program.everyone().into()) =>
            {
                for_range(0, self.program.players, |seat, end| visit(seat.tagged(Tag::Player), end));
            }
            Source::Seats { first, seats } => for_bits(seats, |offset, end| {
                let seat = if first.known() == Some(0) { offset } else { self.wrapped(first + offset) };
                visit(seat.tagged(Tag::Player), end);
            }),
            Source::Set(set) => self.each_in_set(&set, |card, end| visit(card.tagged(Tag::Card), end)),
            Source::Subsets(subsets) => self.each_subset(subsets, visit),
            Source::Zones { place, count, only } => {
                self.walk_zones(place, count, only, most, |card, is_kept, end| when(is_kept, || visit(card, end)))
            }
        }
    }

    /// As `each`, for a body that costs less than a branch that is guessed wrongly. It may also be given members that a
    /// filter leaves out, and is told whether each is kept.
    pub fn each_marked(&self, mut stream: Stream<'p>, body: impl FnOnce(Val, Val)) {
        self.spend(stream.most + 1);
        let filter = stream.steps.pop_if(|step| matches!(step, Step::Filter(..)));
        match (filter, stream) {
            (Some(Step::Filter(temp, test, env)), stream) => {
                self.each_unpaid(stream, |member, _| body(member, self.apply(test, temp, member, &env)))
            }
            (_, Stream { source: Source::Zones { place, count, only }, steps, most }) if steps.is_empty() => {
                self.walk_zones(place, count, only, most, |card, is_kept, _| body(card, is_kept))
            }
            (_, stream) => self.each_unpaid(stream, |member, _| body(member, Val::ONE)),
        }
    }

    /// Visits the cards of `Source::Zones` up to the last that is kept, each with whether it is.
    fn walk_zones(&self, place: Spot, count: Val, only: Option<Set>, kept: Val, visit: impl FnOnce(Val, Val, Label)) {
        for_range(0, count, |offset, end| {
            let place = Spot { instance: place.instance + offset, ..place };
            let Some(only) = only else {
                return self.each_card_in(place, |card, _| visit(card.tagged(Tag::Card), Val::ONE, end));
            };
            let here = if count.known() == Some(1) { kept } else { self.count_in_both(&only, place) };
            let left = Var::new(here);
            when(here, || {
                self.each_card_in(place, |card, done| {
                    let is_kept = self.set_contains(&only, card);
                    visit(card.tagged(Tag::Card), is_kept, end);
                    left.set(left.get() - is_kept);
                    done.jump_if(left.get().is_zero());
                });
            });
        });
    }

    pub(super) fn constant_member(&self, number: Val, position: Val) -> Val {
        let lists = &self.program.lists;
        if let Some(number) = number.known().map(|number| number as usize).filter(|&number| number < lists.len()) {
            return self.lookup(("list", number), lists[number].len(), position, |position| lists[number][position]);
        }
        let start = self.lookup_in(("list starts", 0), number, || starts(lists.iter().map(Vec::len)));
        self.lookup_in(("lists", 0), start + position, || lists.concat())
    }

    /// A new list of what `fill` adds, which is no more than `most`.
    pub fn collect(&self, most: Val, fill: impl FnOnce(&dyn Fn(Val))) -> Val {
        self.collect_marked(most, |add| fill(&|member| add(member, Val::ONE)))
    }

    /// As `collect`. Each value comes with whether it is kept.
    pub fn collect_marked(&self, most: Val, fill: impl FnOnce(&dyn Fn(Val, Val))) -> Val {
        let most = most + 1;
        let start = self.reserve(most);
        let end = Var::new(start);
        fill(&|member, is_kept| {
            heap().at(end.get()).set(member);
            end.add(is_kept);
        });
        // Members that are lists lie after the room that was taken, and then it cannot be given back.
        let top = heap().count();
        heap().len.set(top.eq(start + most).select(end.get(), top));
        make_list(start, end.get() - start)
    }

    pub fn listed(&self, stream: Stream<'p>) -> Val {
        self.collect_marked(stream.most, |add| self.each_marked(stream, add))
    }

    pub(super) fn gather(&self, expr: &'p Expr, env: &Env) -> Val {
        self.listed(self.stream(expr, env))
    }
}
