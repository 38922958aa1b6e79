//! Win and loss conditions that can never be met, or that rest on a tracker which nothing changes.

use super::Linter;
use super::survey::Ending;
use crate::context::source_span;
use cardwright_format::definition::Condition;
use cardwright_format::{Name, Span};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::value::{MAX_INTEGER, index};
use std::collections::BTreeSet;

impl<'s> Linter<'s> {
    pub(super) fn endings(&mut self) {
        let (survey, flow) = (self.survey, &self.survey.compiler.definition.flow);
        let wins = flow.win_conditions.iter().map(|condition| (condition, true));
        let all: Vec<(&Condition, bool)> =
            wins.chain(flow.loss_conditions.iter().map(|condition| (condition, false))).collect();
        // A catalog's condition is a fallback, which a game with an ending of its own may ignore.
        let has_own = all.iter().any(|(condition, _)| self.is_own(condition.id.span))
            || survey.facts.all.iter().any(|fact| matches!(fact.deed, super::survey::Effect::EndGame));
        let can_end = has_own
            || !all.is_empty()
            || flow.game_length_cap.is_some()
            || survey.facts.all.iter().any(|fact| matches!(fact.deed, super::survey::Effect::Eliminate));
        if !can_end {
            let places = flow.phases.last().map(|phase| phase.id.span);
            self.warn("no-ending", places, "nothing ever ends the game".into(), "add one of `flow.win_conditions`");
        }
        let mut blamed = BTreeSet::new();
        for (condition, is_win) in all {
            let id = &condition.id;
            if has_own && !self.is_own(id.span) {
                continue;
            }
            let name = format!("the {} condition `{id}`", if is_win { "win" } else { "loss" });
            let is_it =
                |ending: &&Ending<'_>| ending.is_win == is_win && survey.program.symbols[index(ending.id)] == **id;
            let Some(ending) = survey.facts.endings.iter().find(is_it) else {
                let remedy = "give it \"check\": \"end_of_round\", or make a phase go round the table";
                self.warn(
                    "unreachable-ending",
                    [id.span],
                    format!("{name} is never tested, since the game has no turns"),
                    remedy,
                );
                continue;
            };
            match self.frozen_test(ending.is_met).or_else(|| self.frozen_test(ending.players)) {
                Some((tracker, _)) if !blamed.insert(tracker) => {}
                Some((tracker, span)) => self.unchanged(&name, tracker, [span, id.span]),
                None if survey.evaluator().guess(ending.is_met).values.may_hold() => {}
                None => self.never_met(&name, id, ending),
            }
        }
        if let Some((payoff, written)) =
            survey.program.payoff.zip(flow.payoff.as_ref()).filter(|(_, it)| self.is_own(it.span()))
            && let Some(Some(tracker)) = self.frozen(&survey.program.exprs[payoff])
            && !blamed.contains(&tracker)
        {
            self.unchanged("the payoff", tracker, [written.span(); 2]);
        }
    }

    fn unchanged(&mut self, name: &str, tracker: PropertyId, places: [Span; 2]) {
        let (id, declared) = self.tracker(tracker);
        let message = format!("{name} depends on the tracker `{id}`, which nothing ever changes");
        let remedy = format!(
            "add an effect that changes it, such as {{ \"do\": \"{}\", \"tracker\": \"{id}\", … }}",
            match self.survey.program.properties[tracker].ty {
                Type::Integer if self.survey.starts[&tracker].values.most > 0 => "reduce_tracker",
                Type::Integer => "increment_tracker",
                _ => "set_tracker",
            }
        );
        self.warn("unchanged-tracker", places.into_iter().chain([declared]), message, remedy);
    }

    fn never_met(&mut self, name: &str, id: &Name, ending: &Ending<'_>) {
        let survey = self.survey;
        let is_counted =
            |tracker: PropertyId| survey.starts.contains_key(&tracker) || tracker == cardwright_ir::program::ROUND;
        let numbers = survey
            .program
            .properties
            .keys()
            .filter(|&it| is_counted(it) && survey.program.properties[it].ty == Type::Integer);
        let limit = |tracker: PropertyId| {
            let (values, id) = (&survey.bounds.properties[tracker].values, self.tracker(tracker).0);
            match (values.least > -MAX_INTEGER, values.most < MAX_INTEGER) {
                (true, true) => Some(format!(": `{id}` stays between {} and {}", values.least, values.most)),
                (true, false) => Some(format!(": `{id}` never goes below {}", values.least)),
                (false, true) => Some(format!(": `{id}` never goes above {}", values.most)),
                (false, false) => None,
            }
        };
        let why = numbers
            .filter(|&it| ending.is_met.any(&|part| part.op == Op::Read(it)))
            .find_map(limit)
            .unwrap_or_default();
        let remedy =
            "check its numbers and its comparison against the limits of what it reads, and which way that is changed";
        self.warn("unreachable-ending", [id.span], format!("{name} can never be met{why}"), remedy);
    }

    /// A test, or a ranking, that reads a tracker and nothing that can change.
    fn frozen_test(&self, expr: &Expr) -> Option<(PropertyId, Span)> {
        let decisive = match expr.op {
            Op::Least(..) | Op::Greatest(..) => expr.args.last(),
            Op::Compare(_) => Some(expr),
            // A flag that starts at a param is a setting.
            Op::Read(flag)
                if expr.ty == Type::Bool
                    && self.survey.starts.get(&flag).is_some_and(|it| it.values.single().is_some()) =>
            {
                Some(expr)
            }
            _ => None,
        };
        let own = decisive.and_then(|decisive| Some((self.frozen(decisive)??, source_span(decisive.span))));
        own.or_else(|| expr.args.iter().find_map(|arg| self.frozen_test(arg)))
    }

    /// None if the value can change. Otherwise, the first tracker that it reads, if any.
    fn frozen(&self, expr: &Expr) -> Option<Option<PropertyId>> {
        let own = match expr.op {
            Op::Read(param) if self.survey.is_param(param) => return Some(None),
            // Whoever has it, it is the same.
            Op::Read(tracker) if self.survey.starts.contains_key(&tracker) => {
                return (!self.survey.changing.contains(&tracker)).then_some(Some(tracker));
            }
            Op::Sum(_) | Op::Least(..) | Op::Greatest(..)
                if expr.ty == Type::Integer && !expr.args[0].ty.is_cards() =>
            {
                return self.frozen(expr.args.last()?);
            }
            Op::Const(_) | Op::Arithmetic(_) | Op::Compare(_) | Op::Not | Op::Lookup => None,
            Op::Len if matches!(expr.args[0].op, Op::ConstList(_) | Op::Players) => return Some(None),
            _ => return None,
        };
        expr.args.iter().try_fold(own, |first, arg| Some(first.or(self.frozen(arg)?)))
    }
}
