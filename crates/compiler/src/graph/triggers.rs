//! The events that rules listen for, what raises each, and the rules that answer.

use super::{Graph, Kind, some_of};
use crate::context::source_span;
use crate::lints::survey::{Fact, SiteKind, Survey, entered_or_left};
use crate::lints::{Ear, Listener, Triggers};
use cardwright_ir::ids::RoutineId;
use cardwright_ir::program::Source;
use indexmap::{IndexMap, IndexSet};
use std::collections::{BTreeMap, BTreeSet};

pub fn draw(survey: &Survey<'_>, graph: &mut Graph) {
    let (facts, triggers) = (&survey.facts, Triggers::of(survey));
    if triggers.listeners.is_empty() {
        graph.add(Kind::Mark, "no rule has a trigger", Vec::new());
    }
    let mut events = IndexMap::new();
    let mut event_of = |listener| {
        *events.entry(event_name(survey, listener)).or_insert_with_key(|name| graph.add(Kind::Event, name, Vec::new()))
    };
    let heard: Vec<usize> = triggers.listeners.iter().map(&mut event_of).collect();
    let mut known = IndexMap::new();
    let mut events_of = |fact: &Fact| {
        let Some(raised) = triggers.raised(&fact.deed).filter(|_| fact.is_possible()) else { return BTreeSet::new() };
        let answered = |(event, details): &_| {
            let mut nodes = BTreeSet::new();
            for listener in triggers.audience(*event, details) {
                if !nodes.contains(&heard[listener]) && triggers.hears(listener, details).is_some() {
                    nodes.insert(heard[listener]);
                }
            }
            nodes
        };
        known.entry(raised).or_insert_with_key(answered).clone()
    };

    // Cards whose rules have the same edges share a node, or a large game would be unreadable.
    let looping: BTreeSet<usize> = triggers.circles().into_iter().flatten().collect();
    let mut rules = IndexMap::<_, Vec<&str>>::new();
    for (number, listener) in triggers.listeners.iter().enumerate() {
        let raised: BTreeSet<usize> = listener.facts.iter().flat_map(|fact| events_of(fact)).collect();
        let (site, replaces) =
            (&facts.sites[listener.site], survey.program.routines[listener.routine].replaces.is_some());
        let own = (site.kind != SiteKind::Card).then_some(&site.label);
        rules.entry((heard[number], raised, own, replaces, looping.contains(&number))).or_default().push(&site.label);
    }
    for ((event, raised, _, replaces, loops), names) in rules {
        let node = graph.add(Kind::Rule, &some_of(names, 3), Vec::new());
        graph.nodes[node].is_suspect = loops;
        graph.link(event, node, if replaces { "instead" } else { "" });
        raised.into_iter().for_each(|next| graph.link(node, next, "").is_occasional = true);
    }

    let listening: BTreeSet<RoutineId> = triggers.listeners.iter().map(|listener| listener.routine).collect();
    let mut causes = BTreeMap::<usize, (IndexSet<&str>, IndexSet<&str>)>::new();
    for fact in facts.all.iter().filter(|fact| !listening.contains(&fact.routine)) {
        let site = &facts.sites[fact.site];
        for event in events_of(fact).into_iter().filter(|&event| !is_of_flow(&graph.nodes[event].name)) {
            let (rules, cards) = causes.entry(event).or_default();
            if site.kind == SiteKind::Card { cards } else { rules }.insert(&site.label);
        }
    }
    for (event, (rules, cards)) in causes {
        let cards = if cards.len() > 1 { format!("{} cards", cards.len()) } else { some_of(cards, 1) };
        let mut names = [some_of(rules, 3), cards].into_iter().filter(|names| !names.is_empty());
        let node = graph.add(
            Kind::Cause,
            &names.next().unwrap_or_default(),
            names.map(|cards| format!("and {cards}")).collect(),
        );
        graph.link(node, event, "").is_occasional = true;
    }
}

/// These need no cause to be shown.
fn is_of_flow(event: &str) -> bool {
    matches!(event.split_once('_'), Some(("turn" | "round" | "phase", "start" | "end")))
}

fn event_name(survey: &Survey<'_>, listener: &Listener<'_>) -> String {
    let (program, compiler) = (survey.program, survey.compiler);
    match listener.ear {
        Ear::Event(rule, event) => {
            let holders = if let Source::Cards(holders) = program.rules[rule].source {
                Some(&program.exprs[holders])
            } else {
                None
            };
            match holders.and_then(|holders| entered_or_left(program, holders)) {
                Some((enters, zones)) => {
                    let zones = some_of(zones.named().iter().map(|&zone| program.zones[zone].id.as_str()), 3);
                    format!("{} {zones}", if enters { "enters" } else { "leaves" })
                }
                None => program.outline.events[event].0.clone(),
            }
        }
        Ear::State(watcher) => {
            let span = source_span(program.exprs[watcher.condition].span);
            let is_own = span != compiler.game_span() && survey.facts.kind(listener.site) != SiteKind::Card;
            if is_own {
                format!("when {}", compiler.loaded.sources.written(span).trim_matches('"'))
            } else {
                "when its condition holds".into()
            }
        }
    }
}
