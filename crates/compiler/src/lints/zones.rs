//! Zones that something needs cards in, and that no card ever enters.

use super::Linter;
use super::survey::{Fact, Movement, SiteKind, Way, Zones, reached};
use crate::context::source_span;
use cardwright_format::Span;
use cardwright_ir::Program;
use cardwright_ir::ids::ZoneId;
use cardwright_ir::program::Ownership;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use std::collections::BTreeSet;

/// Where cards come from, or go to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Nowhere,
    Zone(ZoneId),
    /// A zone that is known only in play.
    Unknown,
}

fn places(zones: &Zones) -> Vec<Place> {
    match zones {
        Zones::Any => vec![Place::Unknown],
        Zones::Among(zones) => zones.iter().copied().map(Place::Zone).collect(),
    }
}

/// Each way that a movement can take.
pub fn routes(movement: &Movement) -> Vec<(Place, Place)> {
    let from = if movement.way == Way::Create { vec![Place::Nowhere] } else { places(movement.from()) };
    let to = if movement.way == Way::Remove { vec![Place::Nowhere] } else { places(&movement.to) };
    from.into_iter().flat_map(|from| to.iter().map(move |&to| (from, to))).collect()
}

/// The graph of some movements. An unknown zone may be any, and so it joins them all.
pub fn card_graph<'m>(program: &Program, movements: impl IntoIterator<Item = &'m Movement>) -> DiGraphMap<Place, ()> {
    let mut graph = DiGraphMap::new();
    program
        .zones
        .keys()
        .map(Place::Zone)
        .chain([Place::Nowhere, Place::Unknown])
        .for_each(|place| _ = graph.add_node(place));
    let known: BTreeSet<(Place, Place)> = movements.into_iter().flat_map(routes).collect();
    let or_all = |place: Place| {
        if place == Place::Unknown { program.zones.keys().map(Place::Zone).collect() } else { vec![place] }
    };
    for (from, to) in known {
        match (from, to) {
            // Through one node, so that many zones do not make very many edges.
            (Place::Unknown, Place::Unknown) => {
                graph.extend(or_all(from).into_iter().flat_map(|zone| [(zone, from), (from, zone)]));
            }
            _ => {
                graph.extend(or_all(from).into_iter().flat_map(|from| or_all(to).into_iter().map(move |to| (from, to))))
            }
        }
    }
    graph
}

impl Linter<'_> {
    /// Gives the places that cards can get to.
    pub(super) fn unfilled_zones(&mut self) -> BTreeSet<Place> {
        let (facts, zones) = (&self.survey.facts, &self.survey.program.zones);
        let graph = card_graph(self.survey.program, facts.movements().map(|(_, movement)| movement));
        let filled = reached(&graph, [Place::Nowhere]);
        // A zone that is empty only because the one before it is gets no warning of its own.
        let mut explained = filled.clone();
        for mut group in tarjan_scc(&graph).into_iter().rev() {
            group.sort();
            let zones = group.iter().filter(|place| !explained.contains(place));
            let zones = zones.filter_map(|place| if let Place::Zone(zone) = place { Some(*zone) } else { None });
            let needed = zones.filter_map(|zone| Some((zone, self.need_of(zone)?)));
            let Some((zone, (rank, span))) = needed.min_by_key(|(_, (rank, _))| *rank) else { continue };
            let (id, verb) = (self.zone(zone).clone(), ["drawn from", "taken from", "read"][rank]);
            let message =
                format!("the zone `{id}` is {verb}{}, but nothing ever puts a card in it", self.cite(span, id.span));
            let remedy = format!("`create` cards in it in `flow.setup`, or give an action or effect \"to\": \"{id}\"");
            self.warn("unfilled-zone", [id.span, span], message, remedy);
            explained.extend(reached(&graph, [Place::Zone(zone)]));
        }
        zones.keys().for_each(|zone| self.filled_for_one(zone));
        filled
    }

    /// How plainly the game expects cards in a zone, the plainest being 0, and where.
    fn need_of(&self, zone: ZoneId) -> Option<(usize, Span)> {
        let (facts, declared) = (&self.survey.facts, self.survey.compiler.declared_zones());
        let need = |(fact, movement): (&Fact, &Movement)| match (movement.way, facts.kind(fact.site)) {
            (Way::Gather, _) => None,
            (Way::Reshuffle, _) => {
                let key = declared[*movement.to.named().first()?].reshuffle_from.as_ref()?.span;
                self.is_own(key).then_some((1, key))
            }
            // A catalog's market is no concern of a game that does not use it.
            (_, SiteKind::Refill) if !self.is_written(fact.span) => {
                movement.to.named().iter().find_map(|&refilled| self.need_of(refilled))
            }
            (Way::Draw | Way::Deal, _) => Some((0, source_span(fact.span))),
            _ => Some((1, source_span(fact.span))),
        };
        let takings = facts.movements().filter(|(_, movement)| movement.from().named().contains(&zone));
        let is_read = || self.zones_read().contains(&zone);
        let read = || is_read().then(|| self.mention_of_zone(zone)).flatten().map(|span| (2, span));
        takings.filter_map(need).min_by_key(|(rank, _)| *rank).or_else(read)
    }

    /// Without `for`, an effect of the setup is about the first player alone.
    fn filled_for_one(&mut self, zone: ZoneId) {
        let (survey, facts) = (self.survey, &self.survey.facts);
        if survey.program.zones[zone].ownership == Ownership::Shared || survey.bounds.seats.most < 2 {
            return;
        }
        let is_draw =
            |(_, it): (&Fact, &Movement)| matches!(it.way, Way::Draw | Way::Deal) && it.from().named() == [zone];
        let mut filling =
            facts.movements().filter(|(_, movement)| movement.to.may_be(zone) && movement.way != Way::Reshuffle);
        // A card that a later effect puts back makes no deck.
        let is_start = |(fact, it): &(&Fact, &Movement)| {
            facts.kind(fact.site) == SiteKind::Setup || it.is_whole || it.way != Way::Move
        };
        let Some((first, _)) = filling.clone().find(|(_, movement)| movement.is_for_first) else { return };
        if filling.all(|filling| filling.1.is_for_first || !is_start(&filling))
            && facts.movements().any(is_draw)
            && survey.program.sides > 1
        {
            let message =
                format!("this fills only the first player's `{}`, and the others draw from theirs", self.zone(zone));
            self.warn("unfilled-zone", [source_span(first.span)], message, "add \"for\": \"players\"");
        }
    }
}
