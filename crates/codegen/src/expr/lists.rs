//! What is asked of lists.

use super::{Env, Stream, is_set};
use crate::generator::Generator;
use crate::interface::{ABSENT, Fault, Query};
use crate::memory::{copy_words, each_member, heap, len_of, make_list, members_of, part, pile_at, place_of};
use crate::state::NO_CARD;
use crate::wasm::{Val, Var, both, choose, for_range, when};
use cardwright_ir::expr::{Arithmetic, Expr, Extreme, Op, Temp, Type};
use cardwright_ir::program::Storage;
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag, Value};

/// A constant list of no more members than this is searched with no loop.
const LONGEST_UNROLLED: usize = 8;

impl<'p> Generator<'p> {
    pub fn list_contains(&self, list: Val, wanted: Val) -> Val {
        self.finds(|found| each_member(list, |member, end| found(member.eq(wanted), end)))
    }

    /// Whether a loop comes to a member for which it says so, at which it ends.
    pub fn finds(&self, search: impl FnOnce(&dyn Fn(Val, crate::wasm::Label))) -> Val {
        let is_found = Var::new(0);
        search(&|holds, end| {
            when(holds, || {
                is_found.set(1);
                end.jump();
            });
        });
        is_found.get()
    }

    pub fn count(&self, list: &'p Expr, env: &Env) -> Val {
        match list.op {
            Op::Cards => return self.at(list.span, || self.count_in(self.place(&list.args[0], env))),
            Op::Distinct | Op::AnyOrder if !list.ty.is_cards() => return len_of(self.value(list, env)),
            Op::GroupBy(temp) if let Some(count) = self.count_groups(&list.args[0], temp, &list.args[1], env) => {
                return count;
            }
            _ => {}
        }
        let stream = self.unordered(list, env);
        if stream.is_counted() {
            return stream.most;
        }
        let count = Var::new(0);
        self.each_marked(stream, |_, is_kept| count.add(is_kept));
        count.get()
    }

    pub fn has_any(&self, list: &'p Expr, env: &Env) -> Val {
        match list.op {
            Op::Cards => self.count(list, env).ne(0),
            Op::Filter(temp) => self.any(&list.args[0], temp, &list.args[1], env),
            _ if is_set(list) => self.set_has_any(&self.set(list, env)),
            Op::Distinct | Op::AnyOrder | Op::Reversed => self.has_any(&list.args[0], env),
            Op::Map(_) if self.lists_a_full_field(list) => self.has_any(&list.args[0], env),
            _ => self.count(list, env).ne(0),
        }
    }

    /// Whether a list is plainly free of none.
    pub fn never_holds_none(&self, list: &Expr) -> bool {
        match list.op {
            _ if is_set(list) || list.ty == Type::Integer.list() => true,
            Op::Distinct | Op::AnyOrder | Op::Reversed | Op::Filter(_) => self.never_holds_none(&list.args[0]),
            _ => self.lists_a_full_field(list),
        }
    }

    /// Whether it is what some cards have in a field that every card has.
    fn lists_a_full_field(&self, list: &Expr) -> bool {
        let (Op::Map(temp), [cards, read]) = (list.op, &list.args[..]) else { return false };
        let Op::Read(field) = read.op else { return false };
        let is_full = |column: usize| !self.program.fields[column].contains(&NONE);
        is_set(cards)
            && self.is_printed(read)
            && read.args[0].op == Op::Temp(temp)
            && matches!(self.program.properties[field].storage, Storage::Field(column) if is_full(column))
    }

    pub(super) fn any(&self, list: &'p Expr, temp: Temp, test: &'p Expr, env: &Env) -> Val {
        if is_set(list) && self.can_sift(temp, test) {
            return self.set_has_any(&self.sift(&self.set(list, env), temp, test, env));
        }
        if !test.reads_temp(temp) {
            return both(self.has_any(list, env), || self.value(test, env));
        }
        let passing = self.unordered(list, env).filter(temp, test, env);
        self.finds(|found| self.each(passing, |_, end| found(Val::ONE, end)))
    }

    pub(super) fn contains(&self, list: &'p Expr, wanted: &'p Expr, env: &Env) -> Val {
        self.has_member(list, self.value(wanted, env), env)
    }

    pub fn has_member(&self, list: &'p Expr, wanted: Val, env: &Env) -> Val {
        let among =
            |members: &mut dyn Iterator<Item = Val>| members.fold(Val::ZERO, |found, member| found | member.eq(wanted));
        let among_seats = |seats: Val| wanted.is(Tag::Player) & seats.bit(wanted);
        self.at(list.span, || match list.op {
            Op::ListOf => among(&mut list.args.iter().map(|member| self.value(member, env))),
            Op::AsList => wanted.ne(NONE) & self.value(&list.args[0], env).eq(wanted),
            Op::ConstList(number)
                if let members = &self.program.lists[number]
                    && members.len() <= LONGEST_UNROLLED =>
            {
                among(&mut members.iter().map(|&member| member.into()))
            }
            Op::Players => among_seats(self.still_in()),
            Op::Opponents => among_seats(self.opponents(self.expect(Tag::Player, self.value(&list.args[0], env)))),
            Op::Cards => {
                let place = self.place(&list.args[0], env);
                let mask = place.is_whole().select(0xffff, u32::MAX);
                both(wanted.is(Tag::Card), || ((place_of(wanted.index()) ^ place.payload()) & mask).is_zero())
            }
            Op::Filter(temp) if is_set(list) => both(self.has_member(&list.args[0], wanted, env), || {
                self.value(&list.args[1], &env.with_temp(temp, wanted.index().tagged(Tag::Card)))
            }),
            Op::AnyOrder | Op::Distinct | Op::Reversed if is_set(&list.args[0]) => {
                self.has_member(&list.args[0], wanted, env)
            }
            _ if is_set(list) => {
                let cards = self.set(list, env);
                both(wanted.is(Tag::Card), || self.set_contains(&cards, wanted.index()))
            }
            _ => {
                let stream = self.stream(list, env);
                self.spend(if stream.is_counted() { stream.most >> 4 } else { stream.most });
                self.finds(|found| self.each_unpaid(stream, |member, end| found(member.eq(wanted), end)))
            }
        })
    }

    pub(super) fn position_in(&self, list: &'p Expr, wanted: &'p Expr, env: &Env) -> Val {
        let (stream, wanted, position) = (self.stream(list, env), self.value(wanted, env), Var::new(0));
        self.spend(if stream.is_counted() { stream.most >> 4 } else { stream.most });
        let is_found = self.finds(|found| {
            self.each_unpaid(stream, |member, end| {
                found(member.eq(wanted), end);
                position.add(1);
            });
        });
        is_found.select(position.get(), -1)
    }

    pub(super) fn member_at(&self, list: &'p Expr, position: &'p Expr, env: &Env) -> Val {
        let within = |len: Val| {
            let position = self.value(position, env);
            when(position.is_below(len).is_zero(), || self.fail(Fault::NoPosition, [len, position]));
            position
        };
        if let Op::ConstList(number) = list.op {
            return self.constant_member(number.into(), within(self.program.lists[number].len().into()));
        }
        let list = self.value(list, env);
        members_of(list).at(within(len_of(list))).get()
    }

    /// For a list that has no member to give: none if the type has it, else a failure.
    fn or_nothing(&self, expr: &Expr, is_missing: Val, member: Val) -> Val {
        if expr.ty.blank() != 0 {
            return is_missing.select(expr.ty.blank(), member);
        }
        self.fail_if(is_missing, Fault::EmptyList);
        member
    }

    /// The card at one end of a whole zone, if that is what is asked for.
    fn end_of_zone(&self, expr: &'p Expr, env: &Env) -> Option<Val> {
        let cards = Some(&expr.args[0]).filter(|cards| cards.op == Op::Cards)?;
        let Type::Zone(Some(zone)) = cards.args[0].ty else { return None };
        if self.program.zones[zone].spots != cardwright_ir::program::Spots::None {
            return None;
        }
        let pile = pile_at(self.at(cards.span, || self.place(&cards.args[0], env)).instance);
        let card = if expr.op == Op::First { part!(pile, Pile.top) } else { part!(pile, Pile.bottom) }.get();
        Some(card.eq(NO_CARD).select(NONE, card.tagged(Tag::Card)))
    }

    pub(super) fn first(&self, expr: &'p Expr, env: &Env) -> Val {
        self.end_of_zone(expr, env).unwrap_or_else(|| {
            let (stream, first) = (self.stream(&expr.args[0], env), Var::new(ABSENT));
            if !stream.is_counted() {
                self.spend(stream.most);
            }
            self.each_unpaid(stream, |member, end| {
                first.set(member);
                end.jump();
            });
            self.or_nothing(expr, first.get().eq(ABSENT), first.get())
        })
    }

    pub(super) fn last(&self, expr: &'p Expr, env: &Env) -> Val {
        self.end_of_zone(expr, env).unwrap_or_else(|| {
            let list = self.value(&expr.args[0], env);
            self.or_nothing(expr, len_of(list).is_zero(), members_of(list).at((len_of(list) - 1).max(0)).get())
        })
    }

    pub(super) fn first_few(&self, list: &'p Expr, count: &'p Expr, env: &Env) -> Val {
        if list.op != Op::Cards {
            let all = self.value(list, env);
            return make_list(all.index(), self.value(count, env).max(0).min(len_of(all)));
        }
        let stream = self.stream(list, env);
        let count = self.value(count, env).max(0).min(stream.most);
        let left = Var::new(count);
        self.spend(count);
        self.collect(count, |add| {
            self.each_unpaid(stream, |card, end| {
                end.jump_if(left.get().is_zero());
                left.add(-1);
                add(card);
            });
        })
    }

    pub(super) fn filtered(&self, list: Val, temp: Temp, test: &'p Expr, env: &Env) -> Val {
        self.listed(Stream::of_list(list).filter(temp, test, env))
    }

    /// A list of what an expression gives for each member of another.
    pub(super) fn keys(&self, list: Val, temp: Temp, key: &'p Expr, env: &Env) -> Val {
        self.listed(Stream::of_list(list).map(temp, key, env))
    }

    /// As `keys`. Where each is a list, its place among them in the order of a dictionary stands for it.
    pub(super) fn ranks(&self, list: Val, temp: Temp, key: &'p Expr, env: &Env) -> Val {
        let keys = self.keys(list, temp, key, env);
        if key.ty.is_list() { self.query(Query::RankKeys, &[keys]) } else { keys }
    }

    pub(super) fn best_covers(&self, groups: Val, temp: Temp, weight: &'p Expr, all: bool, env: &Env) -> Val {
        let search = || self.query(Query::BestCover { all }, &[groups, self.keys(groups, temp, weight, env)]);
        // No cover at all is still one best cover.
        choose(len_of(groups).is_zero() & !all, || EMPTY_LIST.into(), search)
    }

    pub(super) fn concatenated(&self, lists: &'p [Expr], env: &Env) -> Val {
        let streams = Vec::from_iter(lists.iter().map(|list| self.stream(list, env)));
        let most = streams.iter().fold(Val::ZERO, |most, stream| most + stream.most);
        self.collect(most, |add| streams.into_iter().for_each(|stream| self.each(stream, |member, _| add(member))))
    }

    pub(super) fn flattened(&self, lists: Val) -> Val {
        self.shared(("flatten", []), [lists], |this, [lists]| {
            let start = heap().count();
            each_member(lists, |list, _| {
                this.spend(len_of(list));
                copy_words(heap().at(this.reserve(len_of(list))), members_of(list), len_of(list));
            });
            make_list(start, heap().count() - start)
        })
    }

    pub(super) fn reversed(&self, list: &'p Expr, env: &Env) -> Val {
        let list = self.value(list, env);
        let len = len_of(list);
        self.spend(len);
        self.collect(len, |add| for_range(0, len, |position, _| add(members_of(list).at(len - 1 - position).get())))
    }

    pub(super) fn distinct(&self, list: &'p Expr, env: &Env) -> Val {
        let stream = self.stream(list, env);
        if list.has_no_repeats(self.program) {
            return self.listed(stream);
        }
        if let Type::List(member) = &list.ty
            && let Type::Symbol(Some(domain)) = **member
            && self.program.domains[domain].values.len() < 63
            && let Some(field) =
                list.args.get(1).filter(|field| matches!((list.op, field.op), (Op::Map(_), Op::Read(_))))
            && self.is_printed(field)
        {
            // A printed value is none or in its domain.
            let seen = Var::new(0);
            return self.collect_marked(stream.most, |add| {
                self.each(stream, |member, _| {
                    let bit = Val::ONE << self.position(domain, member);
                    add(member, (seen.get() & bit).is_zero());
                    seen.set(seen.get() | bit);
                });
            });
        }
        let (start, count) = (heap().count(), Var::new(0));
        self.collect(stream.most, |add| {
            self.each(stream, |member, _| {
                self.spend(count.get() >> 4);
                when(self.list_contains(make_list(start, count.get()), member).is_zero(), || {
                    add(member);
                    count.add(1);
                });
            });
        })
    }

    pub(super) fn sum(&self, list: &'p Expr, temp: Temp, amount: &'p Expr, env: &Env) -> Val {
        let (amounts, total) = (self.unordered(list, env).map(temp, amount, env), Var::new(0));
        self.each(amounts, |amount, _| {
            total.set(if amount.is_small() {
                total.get() + amount
            } else {
                self.arithmetic(Arithmetic::Add, total.get(), amount)
            });
        });
        total.get()
    }

    /// Of members that tie, the first is given.
    pub(super) fn extreme(&self, expr: &'p Expr, temp: Temp, wanted: Extreme, env: &Env) -> Val {
        let (list, key, is_least) = (&expr.args[0], &expr.args[1], matches!(expr.op, Op::Least(..)));
        let worst = if is_least { Value::MAX } else { Value::MIN };
        let (best, best_key) = (Var::new(NONE), Var::new(worst));
        let compare = |member: Val, key: Val| {
            let is_better = if is_least { key.lt(best_key.get()) } else { key.gt(best_key.get()) };
            best.set(is_better.select(member, best.get()));
            best_key.set(is_better.select(key, best_key.get()));
        };
        if wanted == Extreme::Members || key.ty.is_list() {
            let list = self.value(list, env);
            let keys = self.ranks(list, temp, key, env);
            let each_pair = |visit: &dyn Fn(Val, Val)| {
                for_range(0, len_of(list), |at, _| visit(members_of(list).at(at).get(), members_of(keys).at(at).get()));
            };
            each_pair(&compare);
            if wanted == Extreme::Members {
                return self
                    .collect_marked(len_of(list), |add| each_pair(&|member, key| add(member, key.eq(best_key.get()))));
            }
        } else {
            let stream = if wanted == Extreme::Value { self.unordered(list, env) } else { self.stream(list, env) };
            let env = env.hoisting(key, &[Op::Temp(temp)]);
            let key_of = |member| self.apply(key, temp, member, &env);
            let field = if let Op::Position(_) = key.op { &key.args[0] } else { key };
            // What is printed on a card can be read whether or not the card counts.
            if is_set(list) && self.is_printed(field) && field.args[0].op == Op::Temp(temp) {
                self.each_marked(stream, |card, is_kept| compare(card, is_kept.select(key_of(card), worst)));
            } else {
                self.each(stream, |member, _| compare(member, key_of(member)));
            }
        }
        let found = if wanted == Extreme::Value && !key.ty.is_list() { best_key } else { best };
        self.or_nothing(expr, best_key.get().eq(worst), found.get())
    }
}
