//! Reads off a game's endings the numbers that its players want high or low.

use crate::check::Origin;
use crate::context::Compiler;
use crate::emit::{len, member_type};
use cardwright_engine::search::Aim;
use cardwright_format::Name;
use cardwright_format::definition::{Comparator, Condition, Role, Target};
use cardwright_ir::expr::{Comparison, Expr, Op, Temp, Type};
use cardwright_ir::instr::ME;

/// The points for the whole way from the start to a win. A shorter way counts a point for each unit.
const WHOLE_WAY: f64 = 30.0;

/// A number about `me`.
struct Measure {
    expr: Expr,
    wants_more: bool,
    /// The value at which the game is won or lost, if that is known.
    threshold: Option<i64>,
}

impl Compiler<'_> {
    pub(super) fn aims(&mut self) -> Vec<Aim> {
        let flow = &self.definition.flow;
        let mut measures = Vec::new();
        let payoff = self.quietly(|this| this.optional(&flow.payoff, &Type::Integer)).flatten();
        for (conditions, is_win) in [(&flow.win_conditions, true), (&flow.loss_conditions, false)] {
            for condition in conditions {
                self.quietly(|this| this.scoped(|this| this.measures_of(condition, is_win, &mut measures)));
            }
        }
        // A payoff that is made of the same numbers adds nothing, and one that picks a winner is flat until the end.
        if let Some(payoff) = payoff.filter(is_about_me) {
            measures.retain(|measure| !payoff.any(&|part| *part == measure.expr) || is_verdict(&payoff));
            measures.push(Measure { expr: payoff, wants_more: true, threshold: None });
        }
        for tracker in &self.definition.economy.trackers {
            let Some(&property) = self.trackers.get(tracker.id.as_str()) else { continue };
            let is_read = |measure: &Measure| {
                !is_verdict(&measure.expr) && measure.expr.any(&|part| part.op == Op::Read(property))
            };
            if matches!(tracker.role, Some(Role::Life | Role::Score))
                && self.is_number_of_a_side(property)
                && !measures.iter().any(is_read)
            {
                let threshold = (tracker.role == Some(Role::Life)).then_some(0);
                measures.push(Measure { expr: self.read(property, self.me()), wants_more: true, threshold });
            }
        }
        let mut distinct: Vec<Measure> = Vec::new();
        for measure in measures {
            match distinct.iter_mut().find(|known| known.expr == measure.expr) {
                Some(known) => known.threshold = known.threshold.or(measure.threshold),
                None => distinct.push(measure),
            }
        }
        distinct.into_iter().map(|measure| self.aim(measure)).collect()
    }

    fn aim(&mut self, measure: Measure) -> Aim {
        let start = if let Op::Read(tracker) = measure.expr.op { self.program.properties[tracker].initial } else { 0 };
        let way = measure.threshold.map_or(0.0, |threshold| threshold.abs_diff(start) as f64);
        let weight = if way > WHOLE_WAY / 10.0 { WHOLE_WAY / way } else { 1.0 };
        Aim { measure: self.expr_id(measure.expr), weight: if measure.wants_more { weight } else { -weight } }
    }

    fn measures_of(&mut self, condition: &Condition, is_win: bool, measures: &mut Vec<Measure>) -> Option<()> {
        let mut is_good = is_win;
        if let Some(winner) = &condition.winner {
            let winner = self.sides(winner)?;
            let known = measures.len();
            self.rankings(&winner, measures);
            // The condition then says only when the game ends, unless the winner is named from `me`.
            if measures.len() > known || !self.concerns_me(&winner) {
                return Some(());
            }
            is_good = !winner.any(&|part| matches!(part.op, Op::Opponent | Op::Opponents));
        }
        if let Some(when) = self.optional(&condition.when, &Type::Bool)? {
            self.margins(&when, is_good, measures);
        }
        let (metric, threshold) = condition.metric.as_ref().zip(condition.threshold.as_ref())?;
        let threshold = self.typed(threshold, &Type::Integer)?;
        let threshold = self.known_at_load(&threshold);
        let is_met_by_more = match condition.comparator.unwrap_or(Comparator::AtLeast) {
            Comparator::AtLeast | Comparator::More => true,
            Comparator::AtMost | Comparator::Less => false,
            Comparator::Equal => threshold != Some(0),
            Comparator::Unequal => return Some(()),
        };
        let is_good = is_good != (condition.target == Some(Target::Opponent));
        let expr = self.measured(metric).filter(|expr| self.concerns_me(expr))?;
        measures.push(Measure { expr, wants_more: is_met_by_more == is_good, threshold });
        Some(())
    }

    fn measured(&mut self, metric: &Name) -> Option<Expr> {
        let part = |name: &str| Name::new(name.trim().to_owned(), metric.span);
        if let Some(tracker) = metric.strip_prefix("tracker:") {
            self.number_tracker(&part(tracker)).map(|tracker| self.read(tracker, self.me()))
        } else if let Some(zone) = metric.strip_prefix("zone:") {
            self.zone(&part(zone)).map(|zone| len(self.own_cards(zone)))
        } else {
            let measured = self.text(metric, Origin { string: metric.span, offset: 0 })?;
            self.coerce(measured, &Type::Integer)
        }
    }

    /// The keys of any `players.all_max(…)` and the like.
    fn rankings(&self, expr: &Expr, measures: &mut Vec<Measure>) {
        if let Op::Greatest(temp, _) | Op::Least(temp, _) = expr.op
            && matches!(member_type(&expr.args[0]), Type::Player | Type::Team)
        {
            // The inner ranking comes first, as in `players.all_max(it.points).all_min(it.turns)`, and the outer only
            // breaks its ties.
            let known = measures.len();
            self.rankings(&expr.args[0], measures);
            let mut key = expr.args[1].clone();
            replace_temp(&mut key, temp, &self.me_as(&member_type(&expr.args[0])));
            if measures.len() == known && key.ty == Type::Integer && !(0..temp).any(|outer| key.reads_temp(outer)) {
                measures.push(Measure { expr: key, wants_more: matches!(expr.op, Op::Greatest(..)), threshold: None });
            }
        } else {
            expr.args.iter().for_each(|arg| self.rankings(arg, measures));
        }
    }

    fn me_as(&self, ty: &Type) -> Expr {
        if *ty == Type::Team { self.me().then(Op::TeamOf, [], Type::Team) } else { self.me() }
    }

    /// The numbers that a condition compares.
    fn margins(&self, test: &Expr, is_good: bool, measures: &mut Vec<Measure>) {
        let mut add = |expr: Expr, is_met_by_more: bool, threshold: Option<i64>| {
            if expr.ty == Type::Integer && self.concerns_me(&expr) {
                // What is bad for an opponent is counted once, as that opponent's own aim.
                let (mut expr, is_theirs) = (expr.clone(), expr.any(&|part| part.op == Op::Opponent));
                replace_opponent(&mut expr);
                measures.push(Measure { expr, wants_more: (is_met_by_more == is_good) != is_theirs, threshold });
            }
        };
        match test.op {
            Op::And | Op::Or => test.args.iter().for_each(|part| self.margins(part, is_good, measures)),
            Op::Not => self.margins(&test.args[0], !is_good, measures),
            Op::IsEmpty => add(len(test.args[0].clone()), false, None),
            Op::Compare(comparison) => {
                let [left, right] = [0, 1].map(|side| self.known_at_load(&test.args[side]));
                let left_is_more = match comparison {
                    Comparison::AtLeast | Comparison::More => true,
                    Comparison::AtMost | Comparison::Less => false,
                    Comparison::Equal if right.is_some() => right != Some(0),
                    Comparison::Equal | Comparison::Unequal => return,
                };
                add(test.args[0].clone(), left_is_more, right);
                add(test.args[1].clone(), !left_is_more, left);
            }
            _ => {}
        }
    }

    /// With only one side, all that can change is its concern.
    fn concerns_me(&self, expr: &Expr) -> bool {
        is_about_me(expr) || self.program.sides == 1 && self.known_at_load(expr).is_none()
    }

    fn known_at_load(&self, expr: &Expr) -> Option<i64> {
        let is_fixed = expr.ty == Type::Integer && !expr.any(&|part| !part.op.is_stateless());
        is_fixed.then(|| cardwright_engine::evaluate_constant(&self.program, expr).ok()).flatten()
    }
}

fn is_about_me(expr: &Expr) -> bool {
    expr.any(&|part| part.op == Op::Local(ME))
}

/// Whether it only chooses among fixed numbers, as `if score > opponent.score { 1 } else { -1 }` does.
fn is_verdict(expr: &Expr) -> bool {
    let is_fixed = |arm: &Expr| !is_about_me(arm) || is_verdict(arm);
    expr.op == Op::If && expr.args[1..].iter().all(is_fixed)
}

fn replace_temp(expr: &mut Expr, temp: Temp, with: &Expr) {
    if expr.op == Op::Temp(temp) {
        *expr = with.clone();
    } else {
        expr.args.iter_mut().for_each(|arg| replace_temp(arg, temp, with));
    }
}

fn replace_opponent(expr: &mut Expr) {
    if expr.op == Op::Opponent {
        *expr = expr.args.swap_remove(0);
    }
    expr.args.iter_mut().for_each(replace_opponent);
}
