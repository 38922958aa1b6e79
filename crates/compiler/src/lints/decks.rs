//! Decks that are drawn from again and again, with nothing to fill them or to notice that they are empty.

use super::survey::{Changes, Effect, Fact, Movement, SiteKind, Values, Way, Zones, reached};
use super::zones::{Place, card_graph};
use super::{FlowGraph, Linter};
use crate::context::source_span;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{PropertyId, ZoneId};
use cardwright_ir::instr::Operand;
use cardwright_ir::program::{Ownership, ROUND, Storage, TURN};
use cardwright_ir::value::MAX_INTEGER;
use std::collections::BTreeSet;

/// Over more rounds than this, even a draw that players may decline is taken to happen in each.
const LONG_GAME: i64 = 50;

type Moving<'f> = (&'f Fact, &'f Movement);

impl<'s> Linter<'s> {
    pub(super) fn draining_decks(&mut self, course: &FlowGraph<'_>, filled: &BTreeSet<Place>) {
        for deck in self.survey.program.zones.keys().filter(|&zone| filled.contains(&Place::Zone(zone))) {
            let draws: Vec<Moving<'_>> =
                self.in_play().filter(|&draw| self.is_regular_draw(course, deck, draw)).collect();
            let Some(&(first, _)) = draws.first() else { continue };
            let is_provided_for = self.has_way_back(deck) || self.is_watched(deck, &draws) || self.has_clock(deck);
            if is_provided_for || self.ends_on_cards_laid(deck) || self.lasts(course, deck, &draws) {
                continue;
            }
            let (id, span) = (self.zone(deck).clone(), source_span(first.span));
            let message = format!(
                "the zone `{id}` can run out: it is drawn from again and again{}, and cards never go back",
                self.cite(span, id.span)
            );
            let remedy = match draws.iter().any(|(_, draw)| draw.way == Way::Deal) {
                true => format!(
                    "put {{ \"do\": \"gather\", \"to\": \"{id}\" }} before each deal, or end the game when `{id}.is_empty`"
                ),
                false => format!(
                    "give it `reshuffle_from` with the zone where cards end up, or say what happens when `{id}.is_empty`"
                ),
            };
            self.warn("draining-deck", [id.span, span], message, remedy);
        }
    }

    fn in_play(&self) -> impl Iterator<Item = Moving<'s>> + use<'s> {
        let facts = &self.survey.facts;
        facts.movements().filter(|(fact, _)| facts.kind(fact.site) != SiteKind::Setup)
    }

    /// A market's supply is meant to run out, and what one card draws is too rare to count.
    fn is_regular_draw(&self, course: &FlowGraph<'_>, deck: ZoneId, (fact, movement): Moving<'_>) -> bool {
        let zone = &self.survey.program.zones[deck];
        let is_deck = zone.display.as_deref().map_or(zone.positional, |display| display == "deck");
        let is_draw =
            matches!(movement.way, Way::Draw | Way::Deal) || movement.way == Way::Move && is_deck && !movement.is_whole;
        let is_reached = || course.stages.iter().all(|stage| stage.site != fact.site || course.enters(stage));
        is_draw
            && movement.from().named() == [deck]
            && movement.to != Zones::one(deck)
            && !matches!(self.survey.facts.kind(fact.site), SiteKind::Card | SiteKind::Refill)
            && is_reached()
            && !fact
                .guards
                .iter()
                .any(|guard| !guard.is_loop && guard.test.is_some_and(|test| self.may_be_once(test, guard.holds)))
    }

    /// Whether a test may pass only early in the game, as `round == 1` and `!has_dealt` do.
    fn may_be_once(&self, test: Operand, holds: bool) -> bool {
        let (survey, Operand::Expr(test)) = (self.survey, test) else { return false };
        let (test, mut evaluator) = (&survey.program.exprs[test], survey.by_default());
        evaluator.fixed.extend([ROUND, TURN].map(|counter| (counter, Values::between(1000, MAX_INTEGER))));
        let is_progress = |part: &Expr| matches!(part.op, Op::Read(it) if it == ROUND || it == TURN || survey.starts.contains_key(&it) && !matches!(survey.program.properties[it].storage, Storage::Card(_)));
        evaluator.guess(test).values.single().map_or(test.any(&is_progress), |truth| (truth == 1) != holds)
    }

    fn has_way_back(&self, deck: ZoneId) -> bool {
        let facts = &self.survey.facts;
        let is_regular = |(fact, it): &Moving<'_>| facts.kind(fact.site) != SiteKind::Card && it.to.named().len() == 1;
        let returns = || self.in_play().filter(|(_, it)| it.to.may_be(deck) && it.from().named() != [deck]);
        if returns().any(|moving| is_regular(&moving) || moving.1.is_whole || moving.1.to == Zones::Any) {
            return true;
        }
        // A card that goes back now and then is no help if the rest pile up somewhere.
        let graph = card_graph(self.survey.program, self.in_play().filter(is_regular).map(|(_, it)| it));
        let is_swept = |zone: ZoneId| {
            self.in_play().any(|moving| is_regular(&moving) && moving.1.is_whole && moving.1.to.may_be(zone))
        };
        let piles_up = |place: Place| matches!(place, Place::Zone(zone) if zone != deck && graph.neighbors(place).next().is_none() && is_swept(zone));
        returns().next().is_some() && !reached(&graph, [Place::Zone(deck)]).into_iter().any(piles_up)
    }

    /// Whether some rule says what happens when it is empty.
    fn is_watched(&self, deck: ZoneId, draws: &[Moving<'_>]) -> bool {
        let (program, facts) = (self.survey.program, &self.survey.facts);
        // A deal that runs short is an error, so a test in some action or card cannot save it.
        let is_dealt = |(fact, draw): &Moving<'_>| draw.way == Way::Deal && facts.kind(fact.site) == SiteKind::Phase;
        let helps =
            |site| !draws.iter().any(is_dealt) || !matches!(facts.kind(site), SiteKind::Action | SiteKind::Card);
        if facts.counted.iter().any(|&(zone, site)| zone == deck && helps(site)) {
            return true;
        }
        // If hands are topped up from it, they run out only after it has, and the game may end on that.
        let hands = draws.iter().fold(Zones::NOWHERE, |all, (_, draw)| all.join(&draw.to));
        let plays = |site| facts.movements().any(|(fact, it)| fact.site == site && it.from().overlaps(&hands));
        let is_top_up = |(fact, _): &Moving<'_>| facts.kind(fact.site) != SiteKind::Action || plays(fact.site);
        let mut emptying = Changes::of(program, []);
        emptying.losing = hands.clone();
        draws.iter().any(is_top_up) && facts.endings.iter().any(|ending| emptying.trend(ending.is_met).rises)
    }

    /// Whether the game ends on what has come out of the deck, or on a count that the flow keeps of its own accord.
    fn has_clock(&self, deck: ZoneId) -> bool {
        let (program, facts) = (self.survey.program, &self.survey.facts);
        let graph = card_graph(program, self.in_play().map(|(_, it)| it));
        let mut ticking = Changes::of(program, []);
        for place in reached(&graph, [Place::Zone(deck)]) {
            if let Place::Zone(zone) = place
                && program.zones[zone].ownership == Ownership::Shared
            {
                ticking.gaining = ticking.gaining.join(&Zones::one(zone));
            }
        }
        let reads_pile = |part: &Expr| part.op == Op::Cards && ticking.trend(part).rises;
        let is_tick = |fact: &Fact, tracker: PropertyId| {
            matches!(fact.deed, Effect::Add(counted, _) if counted == tracker)
                && matches!(program.properties[tracker].storage, Storage::Game(_))
                && matches!(facts.kind(fact.site), SiteKind::Phase | SiteKind::Upkeep)
                && fact.is_certain()
        };
        let reads_count =
            |part: &Expr| matches!(part.op, Op::Read(tracker) if facts.all.iter().any(|fact| is_tick(fact, tracker)));
        let is_last_card = |fact: &Fact| {
            matches!(fact.deed, Effect::EndGame) && facts.kind(fact.site) == SiteKind::Card && fact.is_certain()
        };
        facts.endings.iter().any(|ending| ending.is_met.any(&|part| reads_pile(part) || reads_count(part)))
            || facts.all.iter().any(is_last_card)
    }

    /// Whether the game ends on how many of its cards all the players together have laid down for good. That is a shared
    /// pile in all but name. One player's count is a score, which may never be reached.
    fn ends_on_cards_laid(&self, deck: ZoneId) -> bool {
        let (program, facts) = (self.survey.program, &self.survey.facts);
        let graph = card_graph(program, self.in_play().map(|(_, it)| it));
        let downstream = reached(&graph, [Place::Zone(deck)]);
        let is_final = |zone: ZoneId| {
            downstream.contains(&Place::Zone(zone)) && graph.neighbors(Place::Zone(zone)).next().is_none()
        };
        let lays_cards = |fact: &Fact| {
            let tests = |fact: &Fact| Vec::from_iter(fact.guards.iter().map(|guard| (guard.test, guard.holds)));
            let is_beside = |it: &Fact| (it.site, it.routine) == (fact.site, fact.routine) && tests(it) == tests(fact);
            facts.movements().any(|(other, it)| is_beside(other) && matches!(it.to.named()[..], [to] if is_final(to)))
        };
        // It goes up by one whenever it changes, and only as cards are laid.
        let counts_them = |tracker: PropertyId| {
            let changes = facts.all.iter().filter_map(|fact| match &fact.deed {
                Effect::Add(it, amount) if *it == tracker => Some(amount.single() == Some(1) && lays_cards(fact)),
                Effect::Set(it, ..) if *it == tracker => Some(false),
                _ => None,
            });
            changes.reduce(|all, next| all && next) == Some(true)
        };
        let is_pile = |zone: &Expr| matches!(zone.ty, Type::Zone(Some(zone)) if is_final(zone));
        let is_total = |part: &Expr| match (part.op, &part.args[..]) {
            (Op::Len, [cards]) => cards.op == Op::Every && is_pile(&cards.args[0]),
            (Op::Sum(_), [Expr { op: Op::Players, .. }, each]) => match (each.op, &each.args[..]) {
                (Op::Read(tracker), _) => counts_them(tracker),
                (Op::Len, [cards]) => cards.op == Op::Cards && is_pile(&cards.args[0]),
                _ => false,
            },
            _ => false,
        };
        facts.endings.iter().any(|ending| ending.is_met.any(&is_total))
    }

    /// Whether the game is too short to use it up.
    fn lasts(&self, course: &FlowGraph<'_>, deck: ZoneId, draws: &[Moving<'_>]) -> bool {
        let (survey, facts) = (self.survey, &self.survey.facts);
        let [rounds, turns] = survey.length(survey.by_default());
        let by_turns = if turns == MAX_INTEGER { turns } else { (turns / survey.bounds.seats.most).max(1) };
        let endless = course.stages.iter().filter(|stage| course.is_endless(stage));
        let for_ever: Vec<&Fact> = endless.flat_map(|stage| course.during(stage)).collect();
        let times = |fact: &Fact| match for_ever.iter().any(|other| std::ptr::eq(*other, fact)) {
            true => by_turns,
            false => by_turns.min(if course.repeats() { rounds } else { 1 }),
        };
        if draws.iter().any(|(fact, _)| times(fact) == MAX_INTEGER) {
            return false;
        }
        let is_shared = survey.program.zones[deck].ownership == Ownership::Shared;
        let taken = |(fact, draw): &Moving<'_>| {
            let count = if draw.way == Way::Move { draw.cards.size.most.min(1) } else { draw.cards.size.least };
            let is_sure =
                facts.kind(fact.site) == SiteKind::Phase && fact.guards.iter().all(|it| it.is_loop || it.is_certain);
            (count * i64::from(is_sure || times(fact) > LONG_GAME))
                .saturating_mul(times(fact))
                .saturating_mul(if is_shared { draw.hands } else { 1 })
        };
        let made = |(fact, made): Moving<'_>| match fact.guards.iter().any(|guard| guard.is_loop) && is_shared {
            true => made.cards.size.most.saturating_mul(survey.bounds.seats.most),
            false => made.cards.size.most,
        };
        let supply = facts.movements().filter(|(_, it)| it.way == Way::Create).map(made).fold(0, i64::saturating_add);
        draws.iter().map(taken).fold(0, i64::saturating_add) <= supply
    }
}
