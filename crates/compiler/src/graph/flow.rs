//! The phases in their order, what interrupts them, and how the game ends.

use super::{Graph, Kind, some_of};
use crate::lints::FlowGraph;
use crate::lints::survey::{Effect, SiteId, SiteKind, Survey};
use cardwright_format::Expression;
use cardwright_format::definition::{Check, Comparator, Condition, Phase, Repeat, Target};
use cardwright_ir::instr::{Instr, PHASE_SCOPE, ROUND_SCOPE, TURN_SCOPE};
use cardwright_ir::value::index;
use indexmap::IndexMap;

struct Drawing<'d> {
    survey: &'d Survey<'d>,
    course: FlowGraph<'d>,
    graph: &'d mut Graph,
    /// By phase id: its node, and the node that follows it.
    phases: IndexMap<&'d str, (usize, Option<usize>)>,
}

fn written(expression: &Expression) -> String {
    expression.0.as_str().map_or_else(|| expression.0.to_json().to_string(), str::to_owned)
}

pub fn draw<'d>(survey: &'d Survey<'d>, graph: &'d mut Graph) {
    let (flow, course) = (&survey.compiler.definition.flow, FlowGraph::of(survey));
    let main = &survey.program.routines[survey.program.main].code;
    let opening = course.stages.iter().find(|stage| stage.routine == survey.program.main).map_or(0, |it| it.code.start);
    let has_turns = main[..opening].iter().any(|instr| matches!(instr, Instr::BeginTurn { .. }));
    let mut drawing = Drawing { survey, course, graph, phases: IndexMap::new() };

    let setup = drawing.graph.add(Kind::Mark, "setup", Vec::new());
    let mut last = drawing.sequence(&flow.phases, None, (setup, Vec::new()));
    let first = setup + 1;
    let turn_end = has_turns.then(|| {
        let end = drawing.graph.add(Kind::Mark, "end of turn", Vec::new());
        drawing.follow(std::mem::replace(&mut last, (end, Vec::new())), end);
        drawing.graph.link(end, first, "next player");
        end
    });
    let round_end = drawing.graph.add(Kind::Mark, "end of round", Vec::new());
    drawing.follow(last, round_end);
    if drawing.course.repeats() {
        drawing.graph.link(round_end, first, "next round");
    }
    drawing.triggered();
    drawing.shortcuts(turn_end, round_end);
    drawing.endings(round_end);
}

/// The node that play has come to, and the phases that end there.
type Tail<'d> = (usize, Vec<&'d str>);

impl<'d> Drawing<'d> {
    fn follow(&mut self, (from, ended): Tail<'d>, to: usize) {
        let leaves_loop = self.graph.edges.iter().any(|edge| edge.to == from && edge.labels == ["again"]);
        self.graph.link(from, to, if leaves_loop { "then" } else { "" });
        ended.into_iter().for_each(|phase| self.phases[phase].1 = Some(to));
    }

    fn sequence(&mut self, phases: &'d [Phase], inside: Option<usize>, mut tail: Tail<'d>) -> Tail<'d> {
        for phase in phases.iter().filter(|phase| phase.trigger.is_none()) {
            let node = self.node(phase, inside);
            self.follow(tail, node);
            tail = self.inner_phases(phase, node);
        }
        tail
    }

    fn inner_phases(&mut self, phase: &'d Phase, node: usize) -> Tail<'d> {
        let (mut last, mut ended) = self.sequence(&phase.phases, Some(node), (node, Vec::new()));
        if last != node && phase.repeat.is_some_and(|repeat| *repeat != Repeat::Once) {
            self.graph.link(last, node, "again");
            ended.drain(..).for_each(|inner| self.phases[inner].1 = Some(node));
            last = node;
        }
        ended.push(&phase.id);
        (last, ended)
    }

    /// The actions that a phase offers.
    fn actions(&self, phase: &Phase) -> Vec<SiteId> {
        let facts = &self.survey.facts;
        let Some(&site) = facts.phases.get(phase.id.as_str()) else { return Vec::new() };
        let is_action = |site: &SiteId| facts.last_offered.contains_key(site);
        let mut sites: Vec<SiteId> = facts.sites.neighbors(site).filter(is_action).collect();
        sites.sort_by_key(|&site| (facts.kind(site), site));
        sites
    }

    fn node(&mut self, phase: &'d Phase, inside: Option<usize>) -> usize {
        let (facts, actions) = (&self.survey.facts, self.actions(phase));
        let stage = self.course.stages.iter().find(|stage| stage.phase.id == phase.id);
        let own =
            |at: &usize| stage.is_some_and(|it| !self.course.inside(it).iter().any(|inner| inner.code.contains(at)));
        let asks_all = |stage: &crate::lints::Stage<'_>| {
            let code = &self.survey.program.routines[stage.routine].code;
            stage.code.clone().any(|at| matches!(code[at], Instr::AskAll { .. }) && own(&at))
        };
        let repeat = phase.repeat.and_then(|repeat| match *repeat {
            Repeat::Once => None,
            Repeat::UntilEndedByPlayer => Some("until the player ends it"),
            Repeat::OncePerPlayer => Some("once for each player"),
            Repeat::UntilHandsEmpty => Some("in turns, until hands are empty"),
            Repeat::InTurns => Some("in turns"),
            Repeat::Loop => Some("repeats"),
            Repeat::Priority => Some("until all pass priority"),
        });
        let name = |site: &SiteId| {
            if facts.kind(*site) == SiteKind::Card { "cards' own" } else { facts.sites[*site].label.as_str() }
        };
        let notes = [
            phase.when.as_ref().map(|when| format!("only if {}", written(when))),
            phase.one_time_per_round.then(|| "once a round".into()),
            stage.is_some_and(asks_all).then(|| "all at once".into()),
            repeat.map(str::to_owned),
            phase.until.as_ref().map(|until| format!("until {}", written(until))),
            (!actions.is_empty()).then(|| format!("actions: {}", some_of(actions.iter().map(name), 6))),
        ];
        let kind = if actions.is_empty() { Kind::AutomaticPhase } else { Kind::Phase };
        let node = self.graph.add(kind, &phase.id, notes.into_iter().flatten().collect());
        self.graph.nodes[node].inside = inside;
        self.graph.nodes[node].is_suspect = stage.is_some_and(|stage| !self.course.enters(stage));
        self.phases.insert(&phase.id, (node, None));
        node
    }

    fn triggered(&mut self) {
        for phase in crate::declare::all_phases(&self.survey.compiler.definition.flow.phases) {
            let Some(trigger) = &phase.trigger else { continue };
            let condition = match trigger.strip_suffix("_has_N_cards").zip(phase.card_count.as_ref()) {
                Some((zone, count)) => format!("{zone} has {} cards", written(count)),
                None => trigger.value.clone(),
            };
            let (anytime, node) = (self.graph.named(Kind::Mark, "at any time"), self.node(phase, None));
            self.graph.link(anytime, node, &format!("when {condition}")).is_occasional = true;
            self.inner_phases(phase, node);
        }
    }

    /// The actions and effects that end more than their own phase.
    fn shortcuts(&mut self, turn_end: Option<usize>, round_end: usize) {
        let (facts, mut labels) = (&self.survey.facts, IndexMap::<(usize, Option<usize>), Vec<&str>>::new());
        for fact in facts.all.iter().filter(|fact| fact.is_possible()) {
            let offers = |site: SiteId| site == fact.site || facts.sites.contains_edge(site, fact.site);
            let to = match fact.deed {
                Effect::End(TURN_SCOPE) if turn_end.is_some() => turn_end,
                Effect::End(ROUND_SCOPE) => Some(round_end),
                Effect::End(PHASE_SCOPE | TURN_SCOPE) => continue,
                Effect::End(phase) => match self
                    .phases
                    .get_key_value(self.survey.program.symbols[index(phase)].as_str())
                {
                    Some((id, &(_, Some(next)))) if !facts.phases.get(id).copied().is_some_and(offers) => Some(next),
                    _ => continue,
                },
                Effect::EndGame => None,
                _ => continue,
            };
            let phases = self.phases.iter().filter(|(id, _)| facts.phases.get(*id).copied().is_some_and(offers));
            let mut sources: Vec<usize> = phases.map(|(_, (node, _))| *node).collect();
            if sources.is_empty() {
                sources.push(self.graph.named(Kind::Mark, "at any time"));
            }
            sources
                .into_iter()
                .for_each(|from| labels.entry((from, to)).or_default().push(&facts.sites[fact.site].label));
        }
        for ((from, to), names) in labels {
            let to = to.unwrap_or_else(|| self.graph.named(Kind::Ending, "game over"));
            self.graph.link(from, to, &some_of(names, 2)).is_occasional = true;
        }
    }

    fn endings(&mut self, round_end: usize) {
        let flow = &self.survey.compiler.definition.flow;
        let wins = flow.win_conditions.iter().map(|condition| (condition, "win"));
        for (condition, outcome) in wins.chain(flow.loss_conditions.iter().map(|condition| (condition, "lose"))) {
            let from = match condition.check.unwrap_or(Check::Always) {
                Check::Always => self.graph.named(Kind::Mark, "at any time"),
                Check::EndOfTurn => self.graph.named(Kind::Mark, "end of turn"),
                Check::EndOfRound => round_end,
            };
            let node = self.graph.add(Kind::Ending, &format!("{outcome}: {}", condition.id), terms(condition));
            self.graph.link(from, node, "").is_occasional = true;
        }
        if let Some(cap) = &flow.game_length_cap {
            let limits = [(&cap.rounds, "rounds"), (&cap.turns, "turns")];
            let notes = limits
                .into_iter()
                .filter_map(|(limit, unit)| Some(format!("after {} {unit}", written(limit.as_ref()?))));
            let node = self.graph.add(Kind::Ending, "stop, with no winner", notes.collect());
            let from = if cap.turns.is_some() { self.graph.named(Kind::Mark, "end of turn") } else { round_end };
            self.graph.link(from, node, "").is_occasional = true;
        }
    }
}

fn terms(condition: &Condition) -> Vec<String> {
    let comparator = match condition.comparator.unwrap_or(Comparator::AtLeast) {
        Comparator::Less => "<",
        Comparator::AtMost => "<=",
        Comparator::Equal => "==",
        Comparator::Unequal => "!=",
        Comparator::AtLeast => ">=",
        Comparator::More => ">",
    };
    let whose = if condition.target == Some(Target::Opponent) { "opponent's " } else { "" };
    let metric = condition.metric.as_ref().zip(condition.threshold.as_ref()).map(|(metric, threshold)| {
        let counted = metric.strip_prefix("zone:").map(|zone| format!("{zone}.len"));
        let measured = counted.as_deref().or(metric.strip_prefix("tracker:")).unwrap_or(metric);
        format!("{whose}{measured} {comparator} {}", written(threshold))
    });
    metric.into_iter().chain(condition.when.as_ref().map(written)).collect()
}
