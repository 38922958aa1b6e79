//! The pages of `tune` and `metagame`.

use super::{page, table};
use crate::balance::words::{capitalised, percent};
use crate::balance::{Conditions, Metagame, Tuning};
use maud::{Markup, html};

fn played_by(conditions: &Conditions) -> Markup {
    html! {
        p { "Played by " b { (conditions.players_in_words()) } "." }
        p.faint { (conditions.settings_in_words()) }
    }
}

pub fn tuning(tuning: &Tuning) -> String {
    let body = html! {
        @if !tuning.changes.is_empty() {
            h2 { "Changes" }
            (table(&["What", "From", "To"], html! {
                @for change in &tuning.changes { tr { th { (change.name) } td { (change.from) } td { (change.to) } } }
            }))
        }
        h2 { "Goals" }
        (table(&["Before", "After"], html! {
            @for (before, after) in tuning.before.iter().zip(&tuning.after) {
                tr.marked[!after.is_met()] { th { (capitalised(&before.in_words())) } td { (capitalised(&after.in_words())) } }
            }
        }))
    };
    page(&format!("{}: tuning", tuning.conditions.game), played_by(&tuning.conditions), &tuning.findings, body)
}

pub fn metagame(found: &Metagame) -> String {
    let names = || found.decks.iter().map(|deck| deck.name.as_str());
    let cards: indexmap::IndexSet<&String> = found.decks.iter().rev().flat_map(|deck| deck.cards.keys()).collect();
    let body = html! {
        h2 { "Match-ups" }
        p.faint { "How often the deck of each row wins a decided game against that of each column." }
        (table(&Vec::from_iter(["Deck", "In the best mix"].into_iter().chain(names())), html! {
            @for (deck, row) in found.decks.iter().zip(&found.matchups) {
                tr.marked[deck.share >= 0.01] {
                    th { (deck.name) } td { (percent(deck.share)) }
                    @for rate in row { td { (percent(rate.value)) " " span.faint { (format!("± {:.1}", 100.0 * rate.margin())) } } }
                }
            }
        }))
        h2 { "Decks" }
        (table(&Vec::from_iter(["Card"].into_iter().chain(names())), html! {
            @for card in cards {
                tr.marked[found.staples.contains(card)] {
                    th { (card) }
                    @for deck in &found.decks { td { @if let Some(copies) = deck.cards.get(card) { (copies) } } }
                }
            }
        }))
    };
    page(&format!("{}: metagame", found.conditions.game), played_by(&found.conditions), &found.findings, body)
}
