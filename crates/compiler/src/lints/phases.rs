//! Phases that never begin, and phases that never end.

use super::flow_graph::Stage;
use super::survey::{Effect, SiteKind};
use super::{FlowGraph, Linter};
use cardwright_format::definition::{Check, Repeat};
use cardwright_ir::instr::Instr;

impl Linter<'_> {
    pub(super) fn phases(&mut self, course: &FlowGraph<'_>) {
        // An action is impossible if its cost cannot be paid, and that has been said.
        let is_explained = self.warnings.iter().any(|warning| warning.code == "unpayable-cost");
        for (number, stage) in course.stages.iter().enumerate() {
            let (phase, id) = (stage.phase, &stage.phase.id);
            if course.is_stuck(stage) {
                if !is_explained {
                    let remedy =
                        "check the `when`, `from` and `where` of its actions, or give it \"skip_if_no_action\": true";
                    self.warn(
                        "endless-phase",
                        [id.span],
                        format!("the phase `{id}` has no way out: none of its actions can ever be taken"),
                        remedy,
                    );
                }
            } else if course.is_endless(stage) {
                self.endless(course, stage);
            } else if course.enters(stage) {
                continue;
            } else if let Some(when) = phase.when.as_ref().filter(|_| course.comes_to(stage)) {
                let remedy = "correct its `when`, or make something change what that reads";
                self.warn(
                    "unreachable-phase",
                    [when.span(), id.span],
                    format!("the phase `{id}` never begins: its `when` is never true"),
                    remedy,
                );
            } else if let Some(trigger) = &phase.trigger {
                let remedy = "correct its `trigger`, or make something change what that reads";
                self.warn(
                    "unreachable-phase",
                    [trigger.span, id.span],
                    format!("the phase `{id}` never begins: its `trigger` is never true"),
                    remedy,
                );
            } else {
                self.cut_off(course, stage, &course.stages[..number]);
            }
        }
    }

    /// Only the first phase that is cut off is reported, and none behind a phase that never ends.
    fn cut_off(&mut self, course: &FlowGraph<'_>, stage: &Stage<'_>, earlier: &[Stage<'_>]) {
        let (id, earlier) = (&stage.phase.id, earlier.iter().filter(|other| other.routine == stage.routine));
        let (outer, ended): (Vec<_>, Vec<_>) = earlier.partition(|other| other.code.contains(&stage.code.start));
        let before =
            ended.iter().filter(|other| outer.last().is_none_or(|outer| outer.code.contains(&other.code.start)));
        let (cause, remedy) = match before.max_by_key(|other| other.code.end).or(outer.last()) {
            _ if ended.iter().any(|other| course.is_endless(other)) => return,
            Some(blocker) if !course.enters(blocker) => return,
            Some(Stage { phase, .. }) => (
                format!("play always leaves `{}` by a way that skips it", phase.id),
                format!(
                    "look at what `{}` ends: ending the turn, the round or the game skips all later phases",
                    phase.id
                ),
            ),
            None => ("the game always ends before it".into(), "give the `end` in `flow.setup` a `when`".into()),
        };
        self.warn("unreachable-phase", [id.span], format!("the phase `{id}` never begins: {cause}"), remedy);
    }

    fn endless(&mut self, course: &FlowGraph<'_>, stage: &Stage<'_>) {
        let (phase, id) = (stage.phase, &stage.phase.id);
        let is_later = |other: &&Stage<'_>| other.routine == stage.routine && other.code.start >= stage.code.end;
        let stranded = course.stages.iter().find(is_later).filter(|next| !course.comes_to(next));
        if stranded.is_none() && self.may_last_to_the_end(course, stage) {
            return;
        }
        let (cause, remedy) = match (phase.repeat.as_deref(), &phase.until) {
            (_, Some(_)) => (
                "nothing in it can make its `until` true",
                "correct its `until`, or have one of its actions or effects change what that reads",
            ),
            (Some(Repeat::UntilHandsEmpty), _) => (
                "nothing in it takes a card out of a hand",
                "give one of its actions a `to`, or choose another `repeat`",
            ),
            (Some(Repeat::UntilEndedByPlayer), _) => (
                "no action that can be taken ends it",
                "check the `when` of the action that has `ends`, and what it ends",
            ),
            _ => ("it repeats, and nothing ends it", "give it an `until`, or an action with \"ends\": \"phase\""),
        };
        let so = stranded.map_or(String::new(), |next| format!(", so `{}` never begins", next.phase.id));
        let places = [Some(id.span), phase.until.as_ref().map(|until| until.span())];
        self.warn(
            "endless-phase",
            places.into_iter().flatten(),
            format!("the phase `{id}` has no way out: {cause}{so}"),
            remedy,
        );
    }

    /// Many games are one phase that goes round the table until someone wins.
    fn may_last_to_the_end(&self, course: &FlowGraph<'_>, stage: &Stage<'_>) -> bool {
        let (survey, flow) = (self.survey, &self.survey.compiler.definition.flow);
        let asks = course.repeats_any(stage, |instr| matches!(instr, Instr::Ask { .. }));
        let shuts_others_out = asks && !course.goes_round(stage) && survey.bounds.seats.most > 1;
        let mut conditions = flow.win_conditions.iter().chain(&flow.loss_conditions);
        let awaits_round_end = conditions.any(|it| it.check == Some(Check::EndOfRound) && self.is_own(it.id.span));
        let is_meant_to_end = stage.phase.until.is_some()
            || !stage.phase.on_end.is_empty()
            || matches!(stage.phase.repeat.as_deref(), Some(Repeat::UntilHandsEmpty | Repeat::UntilEndedByPlayer));
        if shuts_others_out || is_meant_to_end || awaits_round_end && !course.repeats() {
            return false;
        }
        let phases: Vec<_> = course.inside(stage).into_iter().chain([stage]).map(|stage| stage.site).collect();
        let is_tested = |site| survey.facts.kind(site) == SiteKind::Rule || phases.contains(&site);
        let is_capped = flow.game_length_cap.as_ref().is_some_and(|cap| cap.turns.is_some());
        survey.facts.endings.iter().any(|ending| ending.sites.iter().copied().any(is_tested))
            || course.during(stage).iter().any(|fact| matches!(fact.deed, Effect::EndGame | Effect::Eliminate))
            || is_capped && course.repeats_any(stage, |instr| matches!(instr, Instr::BeginTurn { .. }))
    }
}
