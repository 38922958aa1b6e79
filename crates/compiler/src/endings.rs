//! How a game ends: losses, wins, the length cap and payoffs.

use crate::context::Compiler;
use crate::emit::{and, choice, compare, concat, is_empty, len, not, or};
use cardwright_format::Name;
use cardwright_format::definition::{Check, Comparator, Condition, EndlessLoop, Period, Target};
use cardwright_ir::expr::{Comparison, Expr, Op, Type};
use cardwright_ir::instr::Instr;
use cardwright_ir::program::{ROUND, TURN, Watched, Watcher};

impl Compiler<'_> {
    pub fn endings(&mut self) {
        let flow = &self.definition.flow;
        for (conditions, are_wins) in [(&flow.loss_conditions, false), (&flow.win_conditions, true)] {
            let Some((is_met, ending)) = self.ending(conditions, Check::Always, are_wins) else { continue };
            let (routine, ()) =
                self.routine(format!("the {} conditions", if are_wins { "win" } else { "loss" }), 0, |this| {
                    this.emit(ending)
                });
            let condition = self.expr_id(is_met);
            self.program.watchers.push(Watcher { subjects: Watched::Game, condition, reads: 0, latch: None, routine });
        }
        for check in [Check::EndOfTurn, Check::EndOfRound] {
            // A game may have no turns, and these must be checked all the same.
            self.ending(&flow.loss_conditions, check, false);
            self.ending(&flow.win_conditions, check, true);
        }
        self.declare_sides();
        self.program.loop_draws = (flow.endless_loop == Some(EndlessLoop::Draw)).then(|| self.symbol("endless_loop"));
        self.program.payoff = self.optional(&flow.payoff, &Type::Integer).flatten().map(|payoff| self.expr_id(payoff));
        for invariant in &flow.invariants {
            if let Some(holds) = self.typed(&invariant.holds, &Type::Bool) {
                let holds = self.expr_id(holds);
                self.program.invariants.push((invariant.id.value.clone(), holds));
            }
        }
        if let Some(cap) = flow.game_length_cap.as_ref().filter(|cap| cap.turns.is_none() && cap.rounds.is_none()) {
            self.complain("missing-key", cap.span, "the cap has no length", "give it `turns` or `rounds`");
        }
    }

    pub fn check_endings(&mut self, check: Check) {
        let flow = &self.definition.flow;
        for (conditions, are_wins) in [(&flow.loss_conditions, false), (&flow.win_conditions, true)] {
            if let Some((is_met, ending)) = self.ending(conditions, check, are_wins) {
                self.only_if(Some(is_met), |this| this.emit(ending));
            }
        }
    }

    /// A test of whether any of these conditions is met, and the instruction for when one is.
    fn ending(&mut self, conditions: &[Condition], check: Check, are_wins: bool) -> Option<(Expr, Instr)> {
        let due = conditions.iter().filter(|condition| condition.check.unwrap_or(Check::Always) == check);
        let compiled: Vec<(Expr, Expr, Expr)> =
            due.filter_map(|condition| self.scoped(|this| this.condition_met(condition, are_wins))).collect();
        let is_met = compiled.iter().map(|(is_met, ..)| is_met.clone()).reduce(or)?;
        let players = compiled.iter().map(|(_, players, _)| players.clone()).reduce(concat)?;
        let reason = compiled.into_iter().rev().fold(self.none(), |later, (is_met, _, id)| choice(is_met, id, later));
        let (players, reason) = (self.operand(players), self.operand(reason));
        Some((
            is_met,
            if are_wins {
                Instr::EndGame { winners: players, reason, capped: false }
            } else {
                Instr::Eliminate { players, reason }
            },
        ))
    }

    /// Whether it is met, who then wins or loses, and its id.
    fn condition_met(&mut self, condition: &Condition, is_win: bool) -> Option<(Expr, Expr, Expr)> {
        self.visit(condition.id.span);
        if condition.metric.is_some() != condition.threshold.is_some()
            || condition.metric.is_none() && condition.when.is_none()
        {
            let hint = "give it a `metric` with a `threshold`, a `when`, or both";
            return self.error(
                "missing-key",
                condition.id.span,
                format!("it is not clear when `{}` is met", condition.id),
                hint,
            );
        }
        if condition.target == Some(Target::Opponent) && condition.metric.is_none() {
            let hint = "`when` is about `me`: remove `target`, and write it about `opponent`";
            return self.error(
                "contradiction",
                condition.id.span,
                "`target` says whose `metric` counts, and there is no `metric`",
                hint,
            );
        }
        let meeting = self.filter(self.players(), |this, player| {
            this.with_me(player.clone(), |this| {
                let when = this.optional(&condition.when, &Type::Bool);
                let reaches = match &condition.metric {
                    None => None,
                    Some(metric) if condition.target == Some(Target::Opponent) => {
                        let against = this.filter(this.lists["seats"].clone(), |this, other| {
                            this.on_one_side(player, other).map(not)
                        })?;
                        let falls_short = this.any(against.clone(), |this, other| {
                            this.with_me(other, |this| this.reaches(metric, condition)).map(not)
                        })?;
                        Some(and(not(falls_short), not(is_empty(against))))
                    }
                    Some(metric) => Some(this.reaches(metric, condition)?),
                };
                reaches.into_iter().chain(when?).reduce(and)
            })
        })?;
        let (is_met, id) = (not(is_empty(meeting.clone())), self.word(&condition.id));
        let players = match &condition.winner {
            None => meeting,
            Some(winner) if !is_win => {
                return self.error(
                    "contradiction",
                    winner.span(),
                    "a way to lose has no `winner`",
                    "make it a way to win",
                );
            }
            Some(winner) => {
                let first = meeting.then(Op::First, [], Type::Player);
                let winners = self.with_value(first, |this, first| this.with_me(first, |this| this.sides(winner)))?;
                choice(is_met.clone(), winners, self.list_of(Vec::new(), Type::Player))
            }
        };
        let players = if is_win { self.with_their_sides(players, condition.winner.as_ref())? } else { players };
        Some((is_met, players, id))
    }

    fn reaches(&mut self, metric: &Name, condition: &Condition) -> Option<Expr> {
        let part = |name: &str| Name::new(name.trim().to_owned(), metric.span);
        let measured = if let Some(tracker) = metric.strip_prefix("tracker:") {
            let tracker = self.number_tracker(&part(tracker))?;
            if let Some(Type::Card | Type::Cell) = self.holder_type(tracker) {
                return self.error(
                    "wrong-type",
                    metric.span,
                    "this tracker belongs to cards or cells",
                    "write an expression about `me` instead",
                );
            }
            self.read(tracker, self.me())
        } else if let Some(zone) = metric.strip_prefix("zone:") {
            self.zone(&part(zone)).map(|zone| len(self.own_cards(zone)))?
        } else {
            let measured = self.text(metric, crate::check::Origin { string: metric.span, offset: 0 })?;
            self.coerce(measured, &Type::Integer)?
        };
        let comparison = match condition.comparator.unwrap_or(Comparator::AtLeast) {
            Comparator::Less => Comparison::Less,
            Comparator::AtMost => Comparison::AtMost,
            Comparator::Equal => Comparison::Equal,
            Comparator::Unequal => Comparison::Unequal,
            Comparator::AtLeast => Comparison::AtLeast,
            Comparator::More => Comparison::More,
        };
        Some(compare(comparison, measured, self.typed(condition.threshold.as_ref()?, &Type::Integer)?))
    }

    /// Ends the game as a draw if another turn or round would pass the cap.
    pub fn stop_at_cap(&mut self, next: Period) {
        let Some(cap) = &self.definition.flow.game_length_cap else { return };
        let (limit, counter) = if next == Period::Turn { (&cap.turns, TURN) } else { (&cap.rounds, ROUND) };
        let Some(limit) = limit.as_ref().and_then(|limit| self.bounded(limit, "a length cap", 1..=i64::from(i32::MAX)))
        else {
            return;
        };
        self.only_if(Some(compare(Comparison::AtLeast, self.global(counter), self.integer(limit as i64))), |this| {
            let (nobody, reason) = (this.list_of(Vec::new(), Type::Player), this.word("game_length_cap"));
            let (winners, reason) = (this.operand(nobody), this.operand(reason));
            this.emit(Instr::EndGame { winners, reason, capped: true });
        });
    }
}
