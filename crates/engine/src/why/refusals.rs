//! "Why can't I do this?" It retraces a move's picks, and then the failed condition's tree down to the part at fault.

use crate::eval::Eval;
use crate::failure::Fallible;
use crate::moves::Move;
use crate::picks::Cursor;
use crate::view::scene::{Handle, Scene};
use crate::{Failure, Span, State};
use cardwright_ir::expr::{Comparison, Expr, Op, Type};
use cardwright_ir::ids::{ActionId, ExprId};
use cardwright_ir::program::Size;
use cardwright_ir::value::{NONE, Tag, Value};

/// Why an action, or a pick in it, is not on offer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub action: String,
    pub reason: String,
    /// The condition that fails.
    pub span: Span,
    /// Whether the thing is not even among what the action picks from, which is seldom the answer that is wanted.
    pub is_unrelated: bool,
}

impl State {
    /// Why `target` cannot be the next pick of a partial move; from the empty one, of each action. With no target, why
    /// each action that is not on offer is not. `scene` is of this state.
    pub fn refusals(
        &self,
        seat: usize,
        so_far: &Move,
        scene: &Scene,
        target: Option<Handle>,
    ) -> Result<Vec<Refusal>, Failure> {
        if self.must_decide(seat).is_err() {
            return Ok(Vec::new());
        }
        let target = target.and_then(|handle| scene.value(&self.program, handle));
        let ask = |eval: &mut Eval<'_>| {
            let actions = so_far.action.map_or_else(|| eval.offered_actions().to_vec(), |action| vec![action]);
            let mut refusals = Vec::new();
            for action in actions {
                let so_far = if so_far.action.is_some() { so_far.clone() } else { Move::of(action) };
                let refusal = eval.walk(|eval, _| Inquiry { eval, action }.of_move(seat, &so_far, target))?;
                refusals.extend(refusal.filter(|refusal| !refusals.contains(refusal)));
            }
            Fallible::Ok(refusals)
        };
        self.look(ask)
    }
}

struct Inquiry<'e, 'a> {
    eval: &'e mut Eval<'a>,
    action: ActionId,
}

impl<'a> Inquiry<'_, 'a> {
    fn refusal(&self, span: Span, reason: String) -> Refusal {
        Refusal { action: self.eval.program.actions[self.action].name.clone(), reason, span, is_unrelated: false }
    }

    fn value(&mut self, expr: &Expr) -> Fallible<Value> {
        self.eval.eval_part(expr)
    }

    fn members(&mut self, list: &Expr) -> Fallible<Vec<Value>> {
        let list = self.value(list)?;
        Ok(self.eval.core.members(list).to_vec())
    }

    fn with_temp<T>(&mut self, temp: usize, value: Value, run: impl FnOnce(&mut Inquiry<'_, 'a>) -> T) -> T {
        let action = self.action;
        self.eval.with_temp(temp, value, |eval| run(&mut Inquiry { eval, action }))
    }

    fn of_move(&mut self, seat: usize, so_far: &Move, target: Option<Value>) -> Fallible<Option<Refusal>> {
        let (mark, action) = (self.eval.mark(), &self.eval.program.actions[self.action]);
        let Some(cursor) = self.eval.follow(seat, so_far, mark)? else {
            let refusal = match self.first_false(&action.conditions)? {
                None => action.picks.first().map(|pick| self.too_few(pick.span, &pick.name)),
                refusal => refusal,
            };
            let is_unrelated = target.is_some_and(|it| action.picks.first().is_none_or(|pick| !suits(&pick.ty, it)));
            return Ok(refusal.map(|refusal| Refusal { is_unrelated, ..refusal }));
        };
        match target {
            _ if cursor.is_complete() => Ok(None),
            Some(target) if suits(&cursor.action.picks[cursor.level].ty, target) => self.of_pick(&cursor, target),
            Some(_) => Ok(None),
            None => self.of_dead_end(&cursor),
        }
    }

    fn too_few(&self, span: Span, pick: &str) -> Refusal {
        self.refusal(span, format!("there are too few to pick for `{pick}`"))
    }

    fn of_pick(&mut self, cursor: &Cursor<'a>, target: Value) -> Fallible<Option<Refusal>> {
        let (program, pick) = (self.eval.program, &cursor.action.picks[cursor.level]);
        self.eval.base = cursor.base;
        if !self.eval.core.members(cursor.pool).contains(&target) {
            return self.of_absence(&program.exprs[pick.candidates], target, &pick.name).map(Some);
        }
        if let Some(next) = self.eval.take(cursor, target)? {
            return self.of_dead_end(&next);
        }
        // `take` has stored the pick, and has left the frame at the action or the ability that refused.
        let (mut action, mut level, mut conditions) = (cursor.action, cursor.level + 1, &pick.conditions);
        if let Some(link) = action.ability.filter(|_| self.eval.base != cursor.base)
            && let card = self.eval.core.cards[crate::value::index(self.eval.core.locals[cursor.base + link.card])]
            && let Some(face) = if link.of_back { program.kinds[usize::from(card.kind)].back } else { Some(card.face) }
            && let Some(menu) = program.abilities[link.ability][usize::from(face)]
        {
            action = &program.actions[program.menus[menu].actions[0]];
            (level, conditions) = (0, &action.conditions);
        }
        let refusal = self.first_false(conditions)?;
        Ok(refusal.or_else(|| action.picks.get(level).map(|next| self.too_few(next.span, &next.name))))
    }

    /// Why a move cannot be completed from here, by the example of one candidate.
    fn of_dead_end(&mut self, cursor: &Cursor<'a>) -> Fallible<Option<Refusal>> {
        if self.eval.can_complete(cursor)? {
            return Ok(None);
        }
        let pick = &cursor.action.picks[cursor.level];
        self.eval.base = cursor.base;
        let chosen = self.eval.core.members(cursor.chosen);
        let is_fresh = |candidate: &&Value| **candidate != NONE && !chosen.contains(candidate);
        let mut example = self.eval.core.members(cursor.pool).iter().find(is_fresh).copied();
        // With no candidate, the best example is the one that passed the most filters.
        let mut list = &self.eval.program.exprs[pick.candidates];
        while example.is_none() && matches!(list.op, Op::AnyOrder | Op::Filter(_) | Op::Prefer(_)) {
            list = &list.args[0];
            example = self.members(list)?.first().copied().filter(|_| matches!(pick.size, Size::One { .. }));
        }
        let Some(example) = example else {
            return Ok(Some(self.refusal(pick.span, format!("there is nothing to pick for `{}`", pick.name))));
        };
        let name = self.eval.openly(example, &pick.ty);
        Ok(self.of_pick(cursor, example)?.map(|refusal| Refusal {
            reason: format!("no `{}` will do; with {name}, {}", pick.name, refusal.reason),
            is_unrelated: false,
            ..refusal
        }))
    }

    fn of_absence(&mut self, list: &Expr, target: Value, pick: &str) -> Fallible<Refusal> {
        match list.op {
            Op::Filter(temp) | Op::Prefer(temp) if self.members(&list.args[0])?.contains(&target) => {
                let refusal = self.with_temp(temp, target, |this| this.blame(&list.args[1]))?;
                let others = if list.op == Op::Prefer(temp) { ", and others that pass are preferred" } else { "" };
                return Ok(Refusal { reason: refusal.reason.clone() + others, ..refusal });
            }
            Op::AnyOrder | Op::Distinct | Op::Filter(_) | Op::Prefer(_) => {
                return self.of_absence(&list.args[0], target, pick);
            }
            Op::Concat => {
                for part in &list.args {
                    let refusal = self.of_absence(part, target, pick)?;
                    if !refusal.is_unrelated {
                        return Ok(refusal);
                    }
                }
            }
            _ => {}
        }
        let name = self.eval.openly(target, &Type::Target);
        let refusal = self.refusal(list.span, format!("{name} is not among what `{pick}` is picked from"));
        Ok(Refusal { is_unrelated: true, ..refusal })
    }

    fn first_false(&mut self, conditions: &[ExprId]) -> Fallible<Option<Refusal>> {
        for &condition in conditions {
            if !self.eval.test(condition)? {
                return self.blame(&self.eval.program.exprs[condition]).map(Some);
            }
        }
        Ok(None)
    }

    /// The smallest part of a false condition that makes it so.
    fn blame(&mut self, condition: &Expr) -> Fallible<Refusal> {
        let (program, args) = (self.eval.program, &condition.args);
        let reason = match condition.op {
            Op::And => {
                let part = usize::from(self.value(&args[0])? != 0);
                return self.blame(&args[part]);
            }
            Op::If => {
                let branch = &args[if self.value(&args[0])? != 0 { 1 } else { 2 }];
                if branch.constant().is_none() {
                    return self.blame(branch);
                }
                "this condition is false".to_owned()
            }
            Op::Let(temp) => {
                let value = self.value(&args[0])?;
                return self.with_temp(temp, value, |this| this.blame(&args[1]));
            }
            Op::InMask(mask) => {
                let card = self.value(&args[0])?;
                return self.with_temp(0, card, |this| this.blame(&program.exprs[program.masks[mask]]));
            }
            Op::Compare(comparison) => self.comparison(comparison, &args[0], &args[1])?,
            Op::Payment(_) => "the mana cannot be paid".to_owned(),
            Op::Accepts => "the zone that it would go to does not take it".to_owned(),
            Op::Accessible => "its zone's `access` or `phase_scope` keeps it from being picked".to_owned(),
            Op::Read(property) => format!("`{}` is false or missing", program.properties[property].id),
            _ => "this condition is false".to_owned(),
        };
        Ok(self.refusal(condition.span, reason))
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Fallible<String> {
        let (found, wanted) = (self.value(left)?, self.value(right)?);
        let (found, wanted) = (self.eval.openly(found, &left.ty), self.eval.openly(wanted, &right.ty));
        let action = &self.eval.program.actions[self.action];
        let subject = match left.op {
            Op::Read(property) => match &self.eval.program.properties[property] {
                counter if !counter.shown && counter.id == action.name && comparison == Comparison::Less => {
                    return Ok(format!("its limit of {wanted} is used up"));
                }
                property => format!("`{}`", property.id),
            },
            Op::Distance => "the distance".to_owned(),
            _ => "the left side".to_owned(),
        };
        let relation = match comparison {
            Comparison::Equal => "be",
            Comparison::Unequal => "not be",
            Comparison::Less => "be less than",
            Comparison::AtMost => "be at most",
            Comparison::More => "be more than",
            Comparison::AtLeast => "be at least",
        };
        Ok(format!("{subject} is {found}, but must {relation} {wanted}"))
    }
}

fn suits(ty: &Type, value: Value) -> bool {
    match ty {
        Type::Card => Tag::Card.is(value),
        Type::Player => Tag::Player.is(value),
        Type::Team => Tag::Team.is(value),
        Type::Cell => Tag::Cell.is(value),
        Type::Target => Tag::Card.is(value) || Tag::Player.is(value),
        _ => false,
    }
}
