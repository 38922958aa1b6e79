//! What `--deck` names: one of the game's decks, a deck list's file, or `FILE#DECK` for one of several in a file.

use crate::console::note;
use crate::files::Findings;
use cardwright_cards::{Catalog, DeckList, read_decks};
use cardwright_engine::DeckChoice;
use cardwright_engine::program::MAX_CARDS;
use cardwright_format::Fault;
use cardwright_playtest::{Error, Rulebook};
use std::path::Path;

pub fn choose(names: &[String], rulebook: &Rulebook) -> Result<Vec<DeckChoice>, Error> {
    let choose_one = |name: &String| {
        let is_the_games = rulebook.definition().content.decks.iter().any(|deck| *deck.id == *name);
        let in_file = name.match_indices('#').map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
        let mut readings = [(name.as_str(), None)].into_iter().chain(in_file);
        match readings.find(|(path, _)| Path::new(path).is_file()) {
            _ if is_the_games => Ok(DeckChoice::Named(name.clone())),
            Some((path, title)) => from_file(path, title, rulebook),
            // The error for a path says that it cannot be read, and the one for an id lists the game's decks.
            None if name.contains(['.', '/', '\\']) => from_file(name, None, rulebook),
            None => Ok(DeckChoice::Named(name.clone())),
        }
    };
    names.iter().map(choose_one).collect()
}

fn from_file(path: &str, title: Option<&str>, rulebook: &Rulebook) -> Result<DeckChoice, Error> {
    let (mut findings, catalog) = (Findings::default(), Catalog::new(rulebook.cards()));
    let document = findings.read(Path::new(path), "a deck list, or the id of one of the game's decks")?;
    let decks = read_decks(&document, Some(&catalog), &mut findings.report()).ok_or_else(|| findings.failure())?;
    let deck = pick(&decks, path, title)?;
    let rules = rulebook.definition().content.deck_rules.clone().unwrap_or_default();
    let mut cards = catalog.check(deck, &rules, &mut findings.faults);
    if deck.size() + deck.sideboard_size() > MAX_CARDS as u64 {
        let message = format!("the deck `{}` has more than {MAX_CARDS} cards", deck.name);
        findings.faults.push(Fault::error("too-many-cards", deck.name.span, message).hint("use fewer"));
    }
    if findings.has_errors() {
        return Err(findings.failure());
    }
    findings.diagnostics().iter().for_each(|warning| note(format_args!("{}\n", warning.render(true))));
    let placed = rulebook.prepare(&Default::default())?.deck_parts.clone();
    cards.parts.retain(|part, _| part != "sideboard" || placed.contains(part));
    Ok(DeckChoice::Cards(cards.into_ids()))
}

/// `title` is a deck's name or its number from 1.
fn pick<'a>(decks: &'a [DeckList], path: &str, title: Option<&str>) -> Result<&'a DeckList, Error> {
    match (decks, title) {
        ([], _) => Err(Error::call(format!("`{path}` holds no decks"), "give another file")),
        ([only], None) => Ok(only),
        ([first, ..], None) => Err(Error::call(
            format!("`{path}` holds {} decks", decks.len()),
            format!("pick one by number or by name, as in `{path}#1` or `{path}#{}`", first.name),
        )),
        (_, Some(title)) => {
            let named = decks.iter().find(|deck| deck.name.to_lowercase() == title.to_lowercase());
            let numbered = || decks.get(title.parse::<usize>().ok()?.checked_sub(1)?);
            named.or_else(numbered).ok_or_else(|| Error::unknown("deck", title, decks.iter().map(|deck| &deck.name)))
        }
    }
}
