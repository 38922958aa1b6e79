//! Telling, without playing them, that records fare the same after a change of names.

use super::prepare::{probes_of, settings_of};
use super::read::{Record, RecordFile, Step};
use super::spelling::misspelling;
use crate::{Document, Rulebook};
use cardwright_compiler::{Names, Shape};
use cardwright_engine::{DeckChoice, Outcome, Program, Scalar, split_move};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fmt::Write;

/// A game, and files of records for it.
pub type Version<'a> = (&'a Rulebook, &'a [Document]);

/// Whether each record is sure to fare the same in two versions whose texts differ only in some names. It is if both
/// compile to the same [`Shape`] and its moves name the same things. Otherwise only playing it can tell.
///
/// To play compiles the game to machine code for each record. This only lowers it, once for each choice of settings.
pub fn fare_alike(before: Version<'_>, after: Version<'_>) -> bool {
    let read =
        |documents: &[Document]| documents.iter().map(|it| RecordFile::read(it).ok()).collect::<Option<Vec<_>>>();
    let (Some(old), Some(new)) = rayon::join(|| read(before.1), || read(after.1)) else { return false };
    let (Some(old), Some(new)) = (records_of(&old), records_of(&new)) else { return false };
    if old.len() != new.len() {
        return false;
    }
    let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (old, new) in old.into_iter().zip(new) {
        let key = [old.1, new.1].map(settings_of).map(|settings| (settings.players, settings.params));
        let group = groups.entry(key).or_default();
        group.0.push(old);
        group.1.push(new);
    }
    groups.par_iter().all(|(_, (old, new))| {
        let (old, new) = rayon::join(|| shape_of(before.0, old), || shape_of(after.0, new));
        old.is_some() && old == new
    })
}

/// None if one cannot be read.
fn records_of(files: &[RecordFile]) -> Option<Vec<(&RecordFile, &Record)>> {
    files.iter().flat_map(|file| file.records.iter().map(move |record| Some((file, record.as_ref().ok()?)))).collect()
}

/// For records that have the same settings: the game with their probes, and what else they name.
fn shape_of(rulebook: &Rulebook, records: &[(&RecordFile, &Record)]) -> Option<(Shape, String)> {
    let probes =
        records.iter().map(|(file, record)| (record.steps.iter().flat_map(probes_of).collect(), &file.sources));
    let shape = Shape::of(&rulebook.loaded, &settings_of(records.first()?.1), &Vec::from_iter(probes))?;
    let named = names_in(&shape.program, records.iter().map(|(_, record)| *record))?;
    Some((shape, named))
}

/// The moves, chance and decks of some records, with numbers for names. None if a move cannot be read.
fn names_in<'a>(program: &Program, records: impl Iterator<Item = &'a Record>) -> Option<String> {
    let (symbols, mut text) = (Names::of(&program.symbols), String::new());
    let actions = Names::of(program.actions.iter().map(|action| &action.name));
    let decks = Names::of(program.decks.iter().map(|deck| &deck.id));
    for record in records {
        for Step { legal, illegal, allowed, chosen, .. } in &record.steps {
            for written in legal.iter().flat_map(|legal| legal.iter()).chain(illegal).chain(allowed).chain(chosen) {
                let words = split_move(written).ok()?;
                let (action, picks) = words.split_first()?;
                actions.write(action, &mut text);
                picks.iter().for_each(|pick| symbols.write(pick, &mut text));
            }
        }
        for outcome in &record.chance {
            match &outcome.value {
                Outcome::Shuffle(cards) => cards.iter().for_each(|card| symbols.write(card, &mut text)),
                Outcome::Value(Scalar::Text(value)) => symbols.write(value, &mut text),
                Outcome::Value(value) => _ = writeln!(text, "{value}"),
            }
        }
        for deck in record.decks.iter().flat_map(|decks| decks.iter()) {
            match deck {
                DeckChoice::Named(id) => decks.write(id, &mut text),
                DeckChoice::Cards(cards) => cards.iter().for_each(|card| symbols.write(card, &mut text)),
            }
        }
        // Whether an unknown action is an error depends on how like it is to a known one.
        let misspelt = misspelling(program, record).map(|(step, fault)| (step, fault.is_error()));
        _ = writeln!(text, "{misspelt:?}");
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use cardwright_format::MemoryFiles;

    const GAME: &str = r#"{
        "params": { "rich": { "default": false } },
        "economy": { "trackers": [{ "id": "gold", "starts_at": "if rich { 9 } else { 0 }" }, { "id": "luck" }] },
        "topology": { "zones": [{ "id": "yard", "visibility": "public" }, { "id": "heap" }] },
        "content": { "cards": [{ "id": "imp" }, { "id": "orc" }], "decks": [{ "id": "horde", "cards": { "imp": 1 } }] },
        "flow": { "setup": { "do": "create", "cards": "all_cards", "to": "yard" },
                  "phases": [{ "id": "main", "allowed_actions": [{ "id": "take", "from": "yard", "to": "heap",
                               "effect": { "do": "increment_tracker", "tracker": "gold" } }] }] } }"#;
    const RECORD: &str = r#"{ "params": { "rich": true }, "chance": [["imp", "orc"]], "decks": ["horde"],
        "steps": [{ "move": "take imp@yard", "expect": "gold == 10" }] }"#;

    /// After a replacement in the game, and one in the record.
    fn is_alike([old, new]: [&str; 2], [old_in_record, new_in_record]: [&str; 2]) -> bool {
        let load = |text: &str| Rulebook::load(&MemoryFiles::from_iter([("game.json", text)]), "game.json").unwrap();
        let file = |text: &str| [Document { name: "record.json".into(), bytes: text.into() }];
        let (game, record) = (GAME.replace(old, new), RECORD.replace(old_in_record, new_in_record));
        assert!(game != GAME || record != RECORD);
        fare_alike((&load(GAME), &file(RECORD)), (&load(&game), &file(&record)))
    }

    const UNCHANGED: [&str; 2] = ["", ""];

    #[test]
    fn a_name_must_change_in_the_game_and_in_the_record() {
        for old in ["rich", "gold", "yard", "imp", "horde", "take"] {
            let rename = [old, "a_longer_name"];
            assert!(is_alike(rename, rename), "{old}");
            assert!(!is_alike(rename, UNCHANGED) && !is_alike(UNCHANGED, rename), "{old}");
        }
    }

    #[test]
    fn any_change_of_meaning_is_noticed() {
        for change in [[r#""tracker": "gold""#, r#""tracker": "luck""#], ["{ 9 }", "{ 8 }"]] {
            assert!(!is_alike(change, UNCHANGED), "{change:?}");
        }
        for change in [["gold ==", "luck =="], ["take imp", "take orc"], [r#"["imp","#, r#"["orc","#]] {
            assert!(!is_alike(UNCHANGED, change), "{change:?}");
        }
        for ambiguous in ["yes", "seat1", "2", "heap"] {
            assert!(!is_alike(["imp", ambiguous], ["imp", ambiguous]), "{ambiguous}");
        }
    }
}
