//! The graph of rules that set each other off, and the circles in it that nothing is seen to stop.
//!
//! Its nodes are the things that rules do, since it is by what happened that the next rule's `when` decides.

use super::Linter;
use super::survey::{
    AMOUNT, AbstractValue, Changes, DESTINATION, Effect, Evaluator, Fact, MOVED, Movement, SiteId, Survey, Trend,
};
use super::survey::{Values, Way, Zones, is_about_self};
use super::zones::{Place, card_graph};
use crate::context::source_span;
use cardwright_ir::expr::{Arithmetic, Expr, Op, Type};
use cardwright_ir::ids::{EventId, PropertyId, RoutineId, RuleId};
use cardwright_ir::instr::{EVENT, Instr, Operand, SELF};
use cardwright_ir::program::{Source, Watcher};
use cardwright_ir::value::MAX_INTEGER;
use cardwright_ir::value::{NONE, Value, index};
use indexmap::IndexMap;
use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use std::collections::{BTreeMap, BTreeSet};

/// Past this many pairs of an event and a rule, the rest are not looked at.
const MOST_PAIRS: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Ear<'s> {
    /// With `on` or `instead_of`.
    Event(RuleId, EventId),
    /// With `on_state`, or a phase's `trigger`.
    State(&'s Watcher),
}

pub struct Listener<'s> {
    pub ear: Ear<'s>,
    pub routine: RoutineId,
    pub site: SiteId,
    /// All that it can do.
    pub facts: Vec<&'s Fact>,
}

/// A listener, and which of its facts.
type Step = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Done(Step),
    /// Many rules raise the same event, and many hear it: this node saves an edge for each pair.
    Raised(usize),
}

pub struct Triggers<'s> {
    survey: &'s Survey<'s>,
    pub listeners: Vec<Listener<'s>>,
    /// By event, and by the only kind of card that it can be about.
    hearing: BTreeMap<(EventId, Option<usize>), Vec<usize>>,
}

impl<'s> Triggers<'s> {
    pub fn of(survey: &'s Survey<'s>) -> Triggers<'s> {
        let program = survey.program;
        let mut done: BTreeMap<RoutineId, Vec<&Fact>> = BTreeMap::new();
        survey
            .facts
            .all
            .iter()
            .filter(|it| it.is_possible())
            .for_each(|it| done.entry(it.routine).or_default().push(it));
        let events = program.events.iter_enumerated();
        let rules = events
            .flat_map(|(id, event)| event.triggers.iter().chain(&event.replacements).map(move |&rule| (rule, id)));
        let ears = rules.map(|(rule, event)| (Ear::Event(rule, event), program.rules[rule].routine));
        let ears =
            ears.chain(program.watchers.iter().filter(|it| it.latch.is_some()).map(|it| (Ear::State(it), it.routine)));
        let listener = |(ear, routine)| {
            let mut facts = done.get(&routine).cloned().unwrap_or_default();
            // The abilities of cards that are known are part of the rule that runs them.
            let runs = facts.iter().filter_map(|it| {
                if let Effect::RunAbility(slot, card) = &it.deed { Some((*slot, card.values.listed()?)) } else { None }
            });
            let menus = runs.flat_map(|(slot, cards)| {
                cards.iter().filter_map(move |&card| *program.abilities[slot].get(index(card))?)
            });
            let abilities: Vec<RoutineId> =
                menus.filter_map(|menu| program.actions[program.menus[menu].actions[0]].routine).collect();
            facts.extend(abilities.iter().filter_map(|routine| done.get(routine)).flatten());
            Some(Listener { ear, routine, site: *survey.facts.entered.get(&routine)?, facts })
        };
        let mut triggers =
            Triggers { survey, listeners: ears.filter_map(listener).collect(), hearing: BTreeMap::new() };
        for (number, listener) in triggers.listeners.iter().enumerate() {
            let Ear::Event(rule, event) = listener.ear else { continue };
            let own = triggers.holders(rule).filter(|_| is_about_self(program, rule)).map(|holders| &holders.args[1]);
            let kind = own.and_then(|own| if let Op::ActsAs(kind) = own.args.last()?.op { Some(kind) } else { None });
            triggers.hearing.entry((event, kind)).or_default().push(number);
        }
        triggers
    }

    fn holders(&self, rule: RuleId) -> Option<&'s Expr> {
        let program = self.survey.program;
        if let Source::Cards(holders) = program.rules[rule].source { Some(&program.exprs[holders]) } else { None }
    }

    /// The event that a deed is, if any rule listens for it.
    pub fn raised(&self, deed: &Effect) -> Option<(EventId, AbstractValue)> {
        let program = self.survey.program;
        let event = |parts: Vec<(usize, AbstractValue)>| {
            let mut details = AbstractValue {
                parts: vec![AbstractValue::any(&Type::Nothing); DESTINATION + 1],
                ..AbstractValue::any(&Type::Nothing)
            };
            parts.into_iter().for_each(|(position, part)| details.parts[position] = part.impersonal());
            details
        };
        match deed {
            Effect::Announce(event, details) => Some((*event, details.clone())),
            Effect::Add(tracker, amount) => {
                Some((program.properties[*tracker].event?, event(vec![(AMOUNT, amount.clone().into())])))
            }
            Effect::Set(tracker, _, Some(_)) => Some((program.properties[*tracker].event?, event(Vec::new()))),
            Effect::Move(movement) if !matches!(movement.way, Way::Remove | Way::Redirect) => {
                let zone = |zones: &Zones| AbstractValue {
                    zones: zones.clone(),
                    ..Values::between(Value::MIN, NONE - 1).into()
                };
                let from = if movement.way == Way::Create {
                    self.survey.evaluator().constant(NONE)
                } else {
                    zone(movement.from())
                };
                let card = AbstractValue { zones: movement.to.clone(), source: None, ..movement.cards.member() };
                Some((
                    program.move_event?,
                    event(vec![(MOVED, card), (MOVED + 1, from), (DESTINATION, zone(&movement.to))]),
                ))
            }
            _ => None,
        }
    }

    /// The listeners that an event may be for.
    pub fn audience(&self, event: EventId, details: &AbstractValue) -> Vec<usize> {
        let kinds = details.parts.get(MOVED).and_then(|card| card.values.listed());
        let all = self.hearing.range((event, None)..=(event, Some(usize::MAX)));
        match kinds {
            None => all.flat_map(|(_, listeners)| listeners).copied().collect(),
            Some(kinds) => {
                let keys = kinds.iter().map(|&card| Some(index(card))).chain([None]);
                keys.filter_map(|kind| self.hearing.get(&(event, kind))).flatten().copied().collect()
            }
        }
    }

    /// If a listener may answer an event, an evaluator for its effects.
    pub fn hears(&self, listener: usize, details: &AbstractValue) -> Option<Evaluator<'s>> {
        let (Ear::Event(rule, _), mut evaluator) = (self.listeners[listener].ear, self.survey.evaluator()) else {
            return None;
        };
        evaluator.set(EVENT, Some(details.clone()));
        if let Some(holders) = self.holders(rule) {
            let card = Some(evaluator.guess(holders)).filter(|cards| cards.size.most > 0)?.member();
            evaluator.set(SELF, Some(card));
        }
        let program = self.survey.program;
        program.rules[rule]
            .condition
            .is_none_or(|when| evaluator.guess(&program.exprs[when]).values.may_hold())
            .then_some(evaluator)
    }

    /// Whether a change of a tracker, made by one rule, makes another's `on_state` true.
    fn wakes(&self, from: &Listener<'s>, fact: &Fact, watcher: &Watcher) -> bool {
        let (program, mut evaluator) = (self.survey.program, self.survey.evaluator());
        let condition = &program.exprs[watcher.condition];
        let is_about = |condition: &Expr, tracker: PropertyId| {
            condition.any(&|part| part.op == Op::Read(tracker))
                && !condition
                    .any(&|part| matches!(part.op, Op::Read(other) if other != tracker) || part.op == Op::Cards)
        };
        let (tracker, after, is_sure) = match (&fact.deed, from.ear) {
            (Effect::Set(tracker, value, _), _) => (*tracker, value.values.clone(), true),
            (Effect::Add(tracker, amount), Ear::State(own)) if is_about(&program.exprs[own.condition], *tracker) => {
                evaluator.assume(&program.exprs[own.condition]);
                let Some((_, before)) = evaluator.assumed.drain(..).next_back() else { return false };
                (*tracker, before.apply(Arithmetic::Add, amount), false)
            }
            _ => return false,
        };
        evaluator.fixed.push((tracker, after));
        let truth = is_about(condition, tracker).then(|| evaluator.guess(condition).values);
        truth.is_some_and(|truth| if is_sure { !truth.may_fail() } else { truth.may_hold() })
    }

    fn graph(&self) -> DiGraphMap<Node, ()> {
        let (program, mut graph, mut raised) = (self.survey.program, DiGraphMap::new(), IndexMap::new());
        let mut raising: Vec<Vec<usize>> = vec![Vec::new(); self.listeners.len()];
        let watchers: Vec<_> = self
            .listeners
            .iter()
            .enumerate()
            .filter_map(|(id, it)| if let Ear::State(watcher) = it.ear { Some((id, watcher)) } else { None })
            .collect();
        let mut budget = MOST_PAIRS;
        for (number, listener) in self.listeners.iter().enumerate() {
            // A replacement does not apply to the same kind of event in its own effect.
            let replaces = program.routines[listener.routine].replaces;
            for (position, fact) in listener.facts.iter().enumerate() {
                let node = Node::Done((number, position));
                if let Some((event, details)) = self.raised(&fact.deed) {
                    let id = raised.insert_full((event, details, replaces == Some(event)), ()).0;
                    graph.add_edge(node, Node::Raised(id), ());
                    raising[number].push(position);
                }
                let is_change = matches!(fact.deed, Effect::Set(tracker, ..) | Effect::Add(tracker, _) if self.survey.starts.contains_key(&tracker));
                for &(other, watcher) in watchers.iter().filter(|(other, _)| is_change && *other != number).take(budget)
                {
                    budget -= 1;
                    if self.wakes(listener, fact, watcher) {
                        graph.extend(
                            (0..self.listeners[other].facts.len()).map(|next| (node, Node::Done((other, next)))),
                        );
                    }
                }
                if is_change && !watchers.is_empty() && raising[number].last() != Some(&position) {
                    raising[number].push(position);
                }
            }
        }
        for (id, (event, details, is_replacing)) in raised.keys().enumerate() {
            let is_barred =
                |listener: &Listener<'_>| *is_replacing && program.routines[listener.routine].replaces.is_some();
            let audience = self.audience(*event, details).into_iter();
            for number in audience.filter(|&it| !raising[it].is_empty() && !is_barred(&self.listeners[it])).take(budget)
            {
                budget -= 1;
                let (Some(mut evaluator), listener) = (self.hears(number, details), &self.listeners[number]) else {
                    continue;
                };
                for &position in &raising[number] {
                    let may_pass = |guard: &super::survey::Guard| {
                        let truth =
                            guard.test.map_or(Values::EITHER, |test| evaluator.operand(test, &Type::Bool).values);
                        if guard.holds { truth.may_hold() } else { truth.may_fail() }
                    };
                    if listener.facts[position].guards.iter().all(may_pass) {
                        graph.add_edge(Node::Raised(id), Node::Done((number, position)), ());
                    }
                }
            }
        }
        graph
    }

    /// The groups of listeners that may set each other off without end.
    pub fn circles(&self) -> BTreeSet<Vec<usize>> {
        let (mut graph, mut circles) = (self.graph(), BTreeSet::new());
        loop {
            let mut stopped = Vec::new();
            for group in tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1) {
                let deeds: Vec<Step> =
                    group.iter().filter_map(|it| if let Node::Done(deed) = it { Some(*deed) } else { None }).collect();
                let members = BTreeSet::from_iter(deeds.iter().map(|deed| deed.0));
                let brakes = self.brakes(&deeds, &members);
                if brakes.is_empty() {
                    circles.insert(members.into_iter().collect());
                }
                stopped.extend(brakes);
            }
            if stopped.is_empty() {
                return circles;
            }
            stopped.into_iter().for_each(|deed| _ = graph.remove_node(Node::Done(deed)));
        }
    }

    /// Those of a circle's deeds that may cease as it goes round.
    fn brakes(&self, deeds: &[Step], members: &BTreeSet<usize>) -> Vec<Step> {
        let (program, fact) = (self.survey.program, |deed: &Step| self.listeners[deed.0].facts[deed.1]);
        let all = || members.iter().flat_map(|&member| &self.listeners[member].facts).copied();
        let mut changes = Changes::of(program, all());
        changes.trackers.extend(program.token_flag.map(|flag| (flag, Trend::EITHER)));
        let movements: Vec<&Movement> = deeds
            .iter()
            .filter_map(|it| if let Effect::Move(movement) = &fact(it).deed { Some(movement) } else { None })
            .collect();
        let supply = card_graph(program, movements.iter().copied().filter(|it| *it.from() != Zones::Any));
        let has_cards = supply.neighbors(Place::Nowhere).next().is_some() || is_cyclic_directed(&supply);
        let is_brake = |deed: &&Step| {
            let (listener, done) = (&self.listeners[deed.0], fact(deed));
            let ceases = match &done.deed {
                // Cards run out, though a rule that draws in answer to its own draw takes the whole deck first.
                Effect::Move(movement) => {
                    !(has_cards || movement.way == Way::Draw && members.len() == 1 && !self.is_own_move(listener))
                }
                // Setting the value that a tracker has is no change.
                Effect::Set(tracker, _, value) => {
                    let differs = |other: &Fact| match &other.deed {
                        Effect::Set(same, _, other) => same == tracker && other != value,
                        Effect::Add(same, _) => same == tracker,
                        _ => false,
                    };
                    let counts = matches!(value, Some(Operand::Expr(it)) if matches!(program.exprs[*it].op, Op::Not | Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract)) && program.exprs[*it].any(&|part| part.op == Op::Read(*tracker)));
                    !counts && !deeds.iter().map(fact).any(differs)
                }
                // Nor is adding to one that is at its limit.
                Effect::Add(tracker, _) => match (changes.trackers[tracker], &program.properties[*tracker]) {
                    (Trend { rises: true, falls: false }, limits) => limits.max < MAX_INTEGER,
                    (Trend { rises: false, falls: true }, limits) => limits.min > -MAX_INTEGER,
                    _ => false,
                },
                _ => false,
            };
            let may_fail = |guard: &super::survey::Guard| match guard.test {
                _ if guard.is_certain => false,
                None => !guard.is_loop,
                Some(Operand::Expr(test)) if is_uncancelled(&program.exprs[test]) => false,
                Some(Operand::Expr(test)) => {
                    let trend = changes.trend(&program.exprs[test]);
                    if guard.holds { trend.falls } else { trend.rises }
                }
                Some(_) => true,
            };
            ceases || done.guards.iter().any(may_fail) || self.may_tire(listener, &changes)
        };
        deeds.iter().filter(is_brake).copied().collect()
    }

    fn is_own_move(&self, listener: &Listener<'_>) -> bool {
        matches!(listener.ear, Ear::Event(rule, _) if is_about_self(self.survey.program, rule))
    }

    /// Whether a rule may stop applying while these things change.
    fn may_tire(&self, listener: &Listener<'_>, changes: &Changes<'_>) -> bool {
        let (program, Ear::Event(rule, _)) = (self.survey.program, listener.ear) else { return false };
        let condition = program.rules[rule].condition.map(|when| &program.exprs[when]);
        let holders = self.holders(rule).filter(|_| !is_about_self(program, rule));
        let is_once =
            |instr: &Instr| matches!(instr, Instr::Attach { rule: attached, once: true, .. } if *attached == rule);
        let is_attached = matches!(program.rules[rule].source, Source::Attached);
        condition.into_iter().chain(holders).any(|test| changes.trend(test).falls)
            || self.survey.facts.shrinking.contains(&listener.routine)
            || is_attached && program.routines.iter().any(|routine| routine.code.iter().any(is_once))
    }
}

/// The test that stands round the body of every effect that rules can cancel.
fn is_uncancelled(test: &Expr) -> bool {
    test.op == Op::Not
        && test.args[0].op == Op::Index
        && test.args[0].args[1].constant() == Some(0)
        && test.args[0].args[0].ty == Type::Target.list()
}

impl Linter<'_> {
    pub(super) fn trigger_loops(&mut self) {
        const MOST_NAMED: usize = 4;
        let (program, triggers) = (self.survey.program, Triggers::of(self.survey));
        for circle in triggers.circles() {
            let routines: Vec<_> =
                circle.iter().map(|&member| &program.routines[triggers.listeners[member].routine]).collect();
            let places: Vec<_> =
                routines.iter().filter_map(|routine| routine.spans.last().copied().map(source_span)).collect();
            let first = places.iter().position(|&span| self.is_own(span)).unwrap_or(0);
            let others = (0..circle.len()).filter(|&other| other != first);
            let mut names: Vec<String> = others
                .take(MOST_NAMED)
                .map(|it| match routines[it].name.contains(" at line ") {
                    true => routines[it].name.clone(),
                    false => format!("{}{}", routines[it].name, self.cite(places[it], places[first])),
                })
                .collect();
            names.extend((circle.len() > MOST_NAMED + 1).then(|| format!("{} more", circle.len() - MOST_NAMED - 1)));
            let message = match names.is_empty() {
                true => format!("{} may set itself off without end", routines[first].name),
                false => {
                    format!("{} and {} may set each other off without end", routines[first].name, names.join(" and "))
                }
            };
            let remedy =
                "add a `when` that the rule's own effect makes false, such as a test of a tracker that it sets";
            self.warn("trigger-loop", places, message, remedy);
        }
    }
}
