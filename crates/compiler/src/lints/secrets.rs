//! Legality tests that depend on cards which the player cannot see.

use super::Linter;
use super::survey::{Effect, Fact, Peek, SiteKind, Way};
use crate::context::source_span;
use cardwright_format::definition::Visibility;
use cardwright_ir::ids::ZoneId;
use cardwright_ir::program::Order;
use std::collections::{BTreeMap, BTreeSet};

impl Linter<'_> {
    pub(super) fn peeks(&mut self) {
        let facts = &self.survey.facts;
        let reveals: Vec<&Fact> = facts.all.iter().filter(|fact| matches!(fact.deed, Effect::Reveal(_))).collect();
        let (mut reported, mut secret) = (BTreeSet::new(), BTreeMap::new());
        for peek in &facts.peeks {
            let is_secret =
                *secret.entry((peek.zone, peek.is_own)).or_insert_with(|| self.is_secret(peek.zone, peek.is_own));
            if !is_secret
                || reveals.iter().any(|reveal| self.may_show(reveal, peek))
                || !reported.insert((peek.site, peek.zone))
            {
                continue;
            }
            let zone = self.zone(peek.zone).clone();
            let is_hidden = self.survey.bounds.visibility[peek.zone] == Visibility::Hidden;
            let place = match (is_hidden, peek.is_own) {
                (true, _) => format!("`{zone}`"),
                (false, true) => format!("the player's own `{zone}`"),
                (false, false) => format!("another player's `{zone}`"),
            };
            let (message, remedy) = match peek.is_offered {
                true if is_hidden && peek.is_own => (
                    format!("the player picks from {place}, whose cards they cannot see"),
                    "give the zone \"visibility\": \"owner\", or show the cards first with a `choose` that has \"look\": true",
                ),
                true => (
                    format!("the player picks from {place}, whose cards they cannot see"),
                    "show the cards first, with a `choose` that has \"look\": true; or let \"by\": \"chance\" pick, or take the top card",
                ),
                false => (
                    format!("what is legal here depends on cards in {place}, which the player cannot see"),
                    "the list of moves would give them away: allow the move, and test the cards in its `effect`; or `reveal` them first",
                ),
            };
            self.warn("hidden-information", [source_span(peek.span), zone.span], message, remedy);
        }
    }

    /// Players remember the cards that they saw go into a zone, until it is shuffled.
    fn is_secret(&self, zone: ZoneId, is_own: bool) -> bool {
        let (facts, visibility) = (&self.survey.facts, &self.survey.bounds.visibility);
        let is_seen = |from: &ZoneId| {
            *from == zone || visibility[*from] == Visibility::Public || is_own && visibility[*from] == Visibility::Owner
        };
        let program = self.survey.program;
        if program.instances[program.zones[zone].instances.start].sight.is_some() {
            return false;
        }
        let hides = |fact: &Fact| match &fact.deed {
            Effect::Shuffle(zones) => zones.named().contains(&zone),
            Effect::Move(movement) if movement.to.named().contains(&zone) => {
                matches!(movement.way, Way::Create | Way::Reshuffle) || !movement.from().named().iter().all(is_seen)
            }
            _ => false,
        };
        self.survey.program.zones[zone].order == Order::Random || facts.all.iter().any(hides)
    }

    /// Whether this showing of cards may be what the test relies on. What one card shows serves only that card.
    fn may_show(&self, reveal: &Fact, peek: &Peek) -> bool {
        let facts = &self.survey.facts;
        if !matches!(&reveal.deed, Effect::Reveal(zones) if zones.may_be(peek.zone)) {
            return false;
        }
        if reveal.routine == peek.routine {
            return peek.position.is_some_and(|position| reveal.position <= position);
        }
        match (facts.kind(reveal.site), facts.last_offered.get(&peek.site)) {
            (SiteKind::Card, _) => facts.sites[reveal.site].label == facts.sites[peek.site].label,
            // Hands that are shown for scoring are no help to the play before it.
            (SiteKind::Phase, Some(&(routine, asked))) if routine == reveal.routine => reveal.position < asked,
            _ => true,
        }
    }
}
