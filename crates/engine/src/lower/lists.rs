//! Closures over lists in order. A list is a range of the state's heap, so that none of them allocates.

use super::{Arg, Closure, Lowering, located};
use crate::eval::{Eval, arithmetic};
use crate::failure::{Fallible, failure};
use crate::ir::{Arithmetic, Expr, Extreme, Op, Temp, Type};
use crate::program::{Ownership, Storage};
use crate::value::{self, EMPTY_LIST, NONE, Tag, Value, members};
use smallvec::SmallVec;

type Buffer<T> = SmallVec<[T; 64]>;

/// A function's argument that is worked out for each member.
struct Lambda {
    temp: Temp,
    body: Arg,
}

impl Lambda {
    /// Calls `visit` with each member and its result, until that returns false.
    #[inline]
    fn each(
        &self,
        eval: &mut Eval<'_>,
        list: Value,
        mut visit: impl FnMut(&mut Eval<'_>, Value, Value) -> Fallible<bool>,
    ) -> Fallible<()> {
        eval.spend(members(list).len())?;
        for position in members(list) {
            let member = eval.core.heap[position];
            let result = self.body.of(eval, self.temp, member)?;
            if !visit(eval, member, result)? {
                break;
            }
        }
        Ok(())
    }

    fn pairs(&self, eval: &mut Eval<'_>, list: Value) -> Fallible<Buffer<(Value, Value)>> {
        let mut pairs = Buffer::new();
        self.each(eval, list, |_, member, result| {
            pairs.push((member, result));
            Ok(true)
        })?;
        Ok(pairs)
    }

    /// As `pairs`, where each result is a list. Its place among them in the order of a dictionary stands for it.
    fn ranked_pairs(&self, eval: &mut Eval<'_>, list: Value) -> Fallible<Buffer<(Value, Value)>> {
        let mut pairs = self.pairs(eval, list)?;
        eval.spend_time(8 * pairs.iter().map(|pair| members(pair.1).len()).sum::<usize>())?;
        let mut keys: Buffer<Value> = pairs.iter().map(|pair| pair.1).collect();
        keys.sort_by(|&a, &b| eval.core.compare(a, b));
        for (_, key) in &mut pairs {
            *key = keys.partition_point(|&other| eval.core.compare(other, *key).is_lt()) as Value;
        }
        Ok(pairs)
    }
    #[inline]
    fn filter(&self, eval: &mut Eval<'_>, list: Value) -> Fallible<Value> {
        let start = eval.core.heap.len();
        let mut end = start;
        self.each(eval, list, |eval, member, keep| {
            // Whatever lists the test made are done with.
            eval.core.heap.truncate(end);
            if keep != 0 {
                eval.core.heap.push(member);
                end += 1;
            }
            Ok(true)
        })?;
        Ok(eval.core.list_from(start))
    }
}

impl Lowering<'_> {
    /// A closure over a list. If its result is no list, the lists made on the way are freed.
    fn over(
        self,
        expr: &Expr,
        run: impl Fn(&mut Eval<'_>, Value) -> Fallible<Value> + Send + Sync + 'static,
    ) -> Closure {
        let [list] = self.args(expr);
        let frees = !expr.ty.is_list();
        located(expr, move |eval| {
            let mark = eval.core.heap.len();
            let list = list.get(eval)?;
            let result = run(eval, list)?;
            if frees {
                eval.core.heap.truncate(mark);
            }
            Ok(result)
        })
    }

    fn over_with(
        self,
        expr: &Expr,
        run: impl Fn(&mut Eval<'_>, Value, Value) -> Fallible<Value> + Send + Sync + 'static,
    ) -> Closure {
        let second = self.arg(&expr.args[1]);
        self.over(expr, move |eval, list| {
            let second = second.get(eval)?;
            run(eval, list, second)
        })
    }

    pub(super) fn list(self, expr: &Expr) -> Closure {
        if let Some(temp) = expr.op.binds() {
            return self.with_lambda(expr, Lambda { temp, body: self.arg(&expr.args[expr.args.len() - 1]) });
        }
        let nothing = or_nothing(&expr.ty);
        match expr.op {
            Op::ConstList(list) => located(expr, move |eval| {
                eval.spend(eval.program.lists[list].len())?;
                Ok(eval.core.new_list(eval.program.lists[list].iter().copied()))
            }),
            Op::NumberedList => self.unary(expr, |eval, list| {
                eval.spend(eval.program.lists[list as usize].len())?;
                Ok(eval.core.new_list(eval.program.lists[list as usize].iter().copied()))
            }),
            Op::ListOf => {
                let items: Vec<Arg> = expr.args.iter().map(|item| self.arg(item)).collect();
                located(expr, move |eval| {
                    // An item may make lists of its own, which come after the room that is kept here.
                    let start = eval.core.heap.len();
                    eval.core.heap.extend(items.iter().map(|_| 0));
                    for (position, item) in (start..).zip(&items) {
                        eval.core.heap[position] = item.get(eval)?;
                    }
                    Ok(value::list(start, items.len()))
                })
            }
            Op::AsList => {
                self.unary(expr, |eval, one| Ok(if one == NONE { EMPTY_LIST } else { eval.core.new_list([one]) }))
            }
            Op::Range => {
                let [from, below, step] = self.args(expr);
                located(expr, move |eval| {
                    let (from, below, step) = (from.get(eval)?, below.get(eval)?, step.get(eval)?);
                    if step < 1 {
                        return Err(failure("out-of-range", format!("a range has the step {step}"), "use 1 or more"));
                    }
                    eval.spend(((below - from).max(0) / step) as usize)?;
                    Ok(eval.core.new_list((from..below).step_by(step as usize)))
                })
            }
            Op::Subsets => {
                let [list, least, most] = self.args(expr);
                located(expr, move |eval| {
                    let (list, least, most) = (list.get(eval)?, least.get(eval)?, most.get(eval)?);
                    eval.subsets(list, least, most)
                })
            }
            Op::Concat => self.over_with(expr, |eval, a, b| concatenate(eval, &[a, b])),
            Op::CompareLists => self.over_with(expr, |eval, a, b| {
                eval.spend_time(members(a).len())?;
                Ok(eval.core.compare(a, b) as Value)
            }),
            Op::Without => self.over_with(expr, |eval, list, others| {
                eval.spend(members(list).len() * (1 + members(others).len() / 16))?;
                let start = eval.core.heap.len();
                for position in members(list) {
                    if !eval.core.members(others).contains(&eval.core.heap[position]) {
                        eval.core.heap.push(eval.core.heap[position]);
                    }
                }
                Ok(eval.core.list_from(start))
            }),
            Op::Reversed => self.over(expr, |eval, list| {
                let copy = concatenate(eval, &[list])?;
                eval.core.heap[members(copy)].reverse();
                Ok(copy)
            }),
            Op::Distinct | Op::AnyOrder => self.over(expr, |eval, list| {
                let start = eval.core.heap.len();
                for position in members(list) {
                    eval.spend((eval.core.heap.len() - start) / 16)?;
                    if !eval.core.heap[start..].contains(&eval.core.heap[position]) {
                        eval.core.heap.push(eval.core.heap[position]);
                    }
                }
                Ok(eval.core.list_from(start))
            }),
            Op::Len => self.over(expr, |_, list| Ok(members(list).len() as Value)),
            Op::IsEmpty => self.over(expr, |_, list| Ok(members(list).is_empty().into())),
            Op::Contains => self.over_with(expr, |eval, list, one| {
                eval.spend_time(members(list).len() / 16)?;
                Ok(eval.core.members(list).contains(&one).into())
            }),
            Op::IndexOf => self.over_with(expr, |eval, list, one| {
                eval.spend_time(members(list).len() / 16)?;
                Ok(eval.core.members(list).iter().position(|&member| member == one).map_or(-1, |found| found as Value))
            }),
            Op::Index => self.over_with(expr, |eval, list, position| {
                let list = eval.core.members(list);
                usize::try_from(position).ok().and_then(|position| list.get(position).copied()).ok_or_else(|| {
                    let message = format!("a list of {} has no position {position}", list.len());
                    failure("out-of-range", message, "positions count from 0; test the list's `len` first")
                })
            }),
            Op::First => self.over(expr, move |eval, list| nothing(eval.core.members(list).first().copied())),
            Op::Last => self.over(expr, move |eval, list| nothing(eval.core.members(list).last().copied())),
            op => self.over_with(expr, move |_, list, count| {
                let all = members(list);
                let count = count.clamp(0, all.len() as i64) as usize;
                Ok(match op {
                    Op::TakeFirst => value::list(all.start, count),
                    Op::TakeLast => value::list(all.end - count, count),
                    _ => value::list(all.start + count, all.len() - count),
                })
            }),
        }
    }

    /// The zone's first instance, if this asks whether any player's is empty.
    fn empty_zone_of_a_player(self, any: &Expr, player: Temp) -> Option<usize> {
        let cards = Some(&any.args[1]).filter(|test| test.op == Op::IsEmpty && any.args[0].op == Op::Players)?;
        let zone = &cards.args.first().filter(|cards| cards.op == Op::Cards)?.args[0];
        let Op::ZoneOf(id) = zone.op else { return None };
        let is_theirs = zone.args[0].op == Op::Temp(player) && self.program.zones[id].ownership == Ownership::Player;
        is_theirs.then_some(self.program.zones[id].instances.start)
    }

    /// The closure, if this asks whether any player's tracker compares so with a number.
    fn any_player_reaches(self, any: &Expr, player: Temp) -> Option<Closure> {
        let (Op::Players, Op::Compare(comparison), [read, bound]) =
            (any.args[0].op, any.args[1].op, &any.args[1].args[..])
        else {
            return None;
        };
        let (offset, holders) = match self.unmodified(read).filter(|_| read.args[0].op == Op::Temp(player))? {
            Storage::Player(offset) => (offset, self.program.players),
            Storage::Team(offset) => (offset, self.program.sides),
            _ => return None,
        };
        let holds = comparison.against(bound.constant()?);
        let variables: Vec<usize> = (0..self.program.players).map(|seat| offset + seat % holders).collect();
        Some(Box::new(move |eval| {
            let passes = |(seat, &variable): (usize, &usize)| {
                holds(eval.core.vars[variable]) && eval.core.regs.out >> seat & 1 == 0
            };
            Ok(variables.iter().enumerate().any(passes).into())
        }))
    }

    fn with_lambda(self, expr: &Expr, lambda: Lambda) -> Closure {
        let has_list_keys = expr.args[1].ty.is_list();
        match expr.op {
            Op::Any(temp) if let Some(first) = self.empty_zone_of_a_player(expr, temp) => Box::new(move |eval| {
                let mut piles = eval.core.piles[first..][..eval.program.players].iter().enumerate();
                Ok(piles.any(|(seat, pile)| pile.len == 0 && eval.core.regs.out >> seat & 1 == 0).into())
            }),
            Op::Any(temp) if let Some(closure) = self.any_player_reaches(expr, temp) => closure,
            Op::Any(temp) if expr.args[0].op == Op::Players && !expr.args[1].reads_temp(temp) => {
                Box::new(move |eval| {
                    if eval.core.regs.out == eval.program.everyone() {
                        Ok(0)
                    } else {
                        eval.scratch(|eval| lambda.body.get(eval))
                    }
                })
            }
            Op::Any(_) if expr.args[0].op == Op::Players => located(expr, move |eval| {
                eval.spend(eval.program.players)?;
                for seat in value::bits((eval.program.everyone() & !eval.core.regs.out).into()) {
                    if eval.scratch(|eval| lambda.body.of(eval, lambda.temp, Tag::Player.of(seat)))? != 0 {
                        return Ok(1);
                    }
                }
                Ok(0)
            }),
            Op::Filter(_) => self.over(expr, move |eval, list| lambda.filter(eval, list)),
            Op::Prefer(_) => self.over(expr, move |eval, list| {
                let preferred = lambda.filter(eval, list)?;
                Ok(if preferred == EMPTY_LIST { list } else { preferred })
            }),
            Op::Map(_) => self.over(expr, move |eval, list| {
                let pairs = lambda.pairs(eval, list)?;
                Ok(eval.core.new_list(pairs.iter().map(|pair| pair.1)))
            }),
            Op::FlatMap(_) => self.over(expr, move |eval, list| {
                let lists: Buffer<Value> = lambda.pairs(eval, list)?.iter().map(|pair| pair.1).collect();
                concatenate(eval, &lists)
            }),
            Op::Any(_) => self.over(expr, move |eval, list| {
                let mut found = 0;
                lambda.each(eval, list, |_, _, passes| {
                    found = passes;
                    Ok(passes == 0)
                })?;
                Ok(found)
            }),
            Op::Sum(_) => self.over(expr, move |eval, list| {
                let mut total = 0;
                lambda.each(eval, list, |_, _, amount| {
                    total = arithmetic(Arithmetic::Add, total, amount)?;
                    Ok(true)
                })?;
                Ok(total)
            }),
            Op::Least(_, wanted) | Op::Greatest(_, wanted) if has_list_keys => {
                let (sign, nothing) = (if let Op::Least(..) = expr.op { 1 } else { -1 }, or_nothing(&expr.ty));
                self.over(expr, move |eval, list| {
                    let pairs = lambda.ranked_pairs(eval, list)?;
                    let best = pairs.iter().map(|pair| sign * pair.1).min();
                    let mut tied = pairs.iter().filter(|pair| Some(sign * pair.1) == best).map(|pair| pair.0);
                    if wanted == Extreme::Members { Ok(eval.core.new_list(tied)) } else { nothing(tied.next()) }
                })
            }
            Op::SortBy(_) => self.over(expr, move |eval, list| {
                let mut pairs = if has_list_keys { lambda.ranked_pairs(eval, list) } else { lambda.pairs(eval, list) }?;
                pairs.sort_by_key(|pair| pair.1);
                Ok(eval.core.new_list(pairs.iter().map(|pair| pair.0)))
            }),
            Op::Least(_, wanted) | Op::Greatest(_, wanted) => {
                let sign = if let Op::Least(..) = expr.op { 1 } else { -1 };
                let nothing = or_nothing(&expr.ty);
                self.over(expr, move |eval, list| {
                    let (mut best, mut tied) = (None::<(Value, Value)>, Buffer::new());
                    lambda.each(eval, list, |_, member, value| {
                        if best.is_none_or(|(_, best)| sign * value < sign * best) {
                            best = Some((member, value));
                            tied.clear();
                        }
                        if wanted == Extreme::Members && best.is_some_and(|(_, best)| best == value) {
                            tied.push(member);
                        }
                        Ok(true)
                    })?;
                    match wanted {
                        Extreme::Value => nothing(best.map(|(_, value)| value)),
                        Extreme::Member => nothing(best.map(|(member, _)| member)),
                        Extreme::Members => Ok(eval.core.new_list(tied)),
                    }
                })
            }
            Op::GroupBy(_) => self.over(expr, move |eval, list| {
                let mut keyed = lambda.pairs(eval, list)?;
                Ok(eval.groups(&mut keyed))
            }),
            Op::Runs(_) => self.over_with(expr, move |eval, list, least| {
                let mut keyed = lambda.pairs(eval, list)?;
                eval.runs(&mut keyed, least)
            }),
            op => self.over(expr, move |eval, groups| {
                let weighted = lambda.pairs(eval, groups)?;
                eval.best_covers(&weighted, matches!(op, Op::AllBestCovers(_)))
            }),
        }
    }
}

fn concatenate(eval: &mut Eval<'_>, lists: &[Value]) -> Fallible<Value> {
    let start = eval.core.heap.len();
    for &list in lists {
        eval.spend(members(list).len())?;
        eval.core.heap.extend_from_within(members(list));
    }
    Ok(eval.core.list_from(start))
}

/// What to give when a list has no member to give: none if the type has it, else a failure.
fn or_nothing(ty: &Type) -> impl Fn(Option<Value>) -> Fallible<Value> + Send + Sync + use<> {
    let blank = Some(ty.blank()).filter(|&blank| blank != 0);
    move |member| {
        member.or(blank).ok_or_else(|| {
            failure("empty-list", "this needs a member of a list that is empty", "test the list with `is_empty` first")
        })
    }
}
