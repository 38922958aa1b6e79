//! The zones, and each way in which cards go from one to another.

use super::{Graph, Kind, some_of};
use crate::lints::survey::{SiteKind, Survey, Way};
use crate::lints::{Place, routes};
use cardwright_format::definition::Visibility;
use cardwright_ir::ids::ZoneId;
use cardwright_ir::program::Ownership;
use indexmap::{IndexMap, IndexSet};

/// What moves cards along one edge.
#[derive(Default)]
struct Movers<'s> {
    rules: IndexSet<&'s str>,
    cards: IndexSet<&'s str>,
}

pub fn draw(survey: &Survey<'_>, graph: &mut Graph) {
    let (facts, mut edges) = (&survey.facts, IndexMap::<(Place, Place), Movers<'_>>::new());
    let mut movements: Vec<_> = facts.movements().filter(|(fact, _)| fact.is_possible()).collect();
    // Both layouts put first what is named first.
    movements.sort_by_key(|(fact, _)| (facts.kind(fact.site), fact.routine != survey.program.main));
    for (fact, movement) in movements {
        let site = &facts.sites[fact.site];
        for (from, to) in routes(movement) {
            let from = if movement.way == Way::Gather { Place::Unknown } else { from };
            let movers = edges.entry((from, to)).or_default();
            match (movement.way, site.kind) {
                (Way::Reshuffle, _) => movers.rules.insert("reshuffle"),
                (Way::Gather, kind) if kind != SiteKind::Card => movers.rules.insert("gather"),
                (_, SiteKind::Card) => movers.cards.insert(&site.label),
                _ => movers.rules.insert(&site.label),
            };
        }
    }
    // A zone of the author's that no card enters is worth seeing, but not a catalog's.
    let declared = survey.compiler.declared_zones().iter_enumerated();
    let own = declared.filter(|(_, zone)| !survey.compiler.loaded.sources.is_builtin(zone.id.span));
    let places = edges.keys().flat_map(|&(from, to)| [from, to]).chain(own.map(|(zone, _)| Place::Zone(zone)));
    let zones = places.filter_map(|place| if let Place::Zone(zone) = place { Some(zone) } else { None });
    let nodes: IndexMap<ZoneId, usize> =
        IndexSet::<ZoneId>::from_iter(zones).into_iter().map(|zone| (zone, add_zone(survey, graph, zone))).collect();
    for ((from, to), movers) in edges {
        let [from, to] = [(from, "new cards"), (to, "out of the game")].map(|(place, nowhere)| match place {
            Place::Zone(zone) => nodes[&zone],
            Place::Nowhere => graph.named(Kind::Mark, nowhere),
            Place::Unknown => graph.named(Kind::Mark, "any zone"),
        });
        let cards = match movers.cards.len() {
            0 => String::new(),
            1 => format!("the card {}", movers.cards[0]),
            count => format!("rules of {count} cards"),
        };
        let edge = graph.link(from, to, &some_of(movers.rules.iter().copied(), 2));
        edge.labels.extend(Some(cards).filter(|cards| !cards.is_empty()));
        edge.is_occasional = movers.rules.is_empty();
    }
}

fn add_zone(survey: &Survey<'_>, graph: &mut Graph, zone: ZoneId) -> usize {
    let (kind, seen) = match survey.bounds.visibility[zone] {
        Visibility::Public => (Kind::PublicZone, "public"),
        Visibility::Owner => (Kind::PrivateZone, "private"),
        Visibility::Others => (Kind::PrivateZone, "seen by the others"),
        Visibility::Hidden => (Kind::HiddenZone, "hidden"),
    };
    let zone = &survey.program.zones[zone];
    let owner = match zone.ownership {
        Ownership::Shared => "shared",
        Ownership::Player => "each player",
        Ownership::Team => "each team",
    };
    graph.add(kind, &zone.id, vec![format!("{owner}, {seen}")])
}
