//! The columns of a card file that stay on the author's machine, such as a designer's notes or artists' fees.
//!
//! They are still fields of the author's own game, so that tests and strategies can read them.

use cardwright_compiler::check;
use cardwright_format::definition::{Definition, Field};
use cardwright_format::{Fault, Loaded, MemoryFiles, Mentions, hinted_fields};
use serde_json::Value;
use std::collections::BTreeSet;

/// The fields by which the table draws a card, with no hint.
const DRAWN: [&str; 4] = ["cost", "is_horizontal", "rank", "suit"];

/// Takes the fields that nothing uses off the cards' faces, and gives their ids.
pub fn hide_unused_columns(loaded: &mut Loaded) -> Vec<String> {
    let private = unused_columns(loaded);
    let types = loaded.definition.iter_mut().flat_map(|definition| &mut definition.schema.types);
    for field in types.flat_map(|card_type| &mut card_type.fields).filter(|field| private.contains(&field.id)) {
        field.show = Some(false);
    }
    private
}

fn unused_columns(loaded: &Loaded) -> Vec<String> {
    let (Some(definition), Some(game)) = (&loaded.definition, loaded.tree()) else { return Vec::new() };
    if game.entries("content", "cards").iter().all(|card| card.get("data").is_none()) {
        return Vec::new();
    }
    let fields = || definition.schema.types.iter().flat_map(|card_type| &card_type.fields);
    // To declare a field and not hide it is to ask that it be shown.
    let is_shown = |field: &&Field| field.show != Some(false) && !loaded.imports.inferred_fields.contains(&field.id);
    let mut wanted = BTreeSet::from_iter(fields().filter(is_shown).map(|field| field.id.as_str()));
    wanted.extend(hinted_fields(game).into_iter().chain(DRAWN).chain(copies_by(definition)));

    let mentions = Mentions::of_game(game, &|_| true);
    let is_used = |id: &str| {
        let has_namesake = definition.topology.zones.iter().any(|zone| *zone.id == id)
            || definition.economy.trackers.iter().any(|tracker| *tracker.id == id);
        // A script's values have no types until it runs.
        let is_scripted = mentions.scripts.iter().any(|script| script.contains(&format!(".{id}")));
        // Words cannot tell `me.score` from `card.score`, nor the key `owner` from a column, but the compiler can.
        is_scripted || mentions.reads(id) && !has_namesake || mentions.has(id) && !compiles_without(loaded, id)
    };
    let ids = BTreeSet::from_iter(fields().map(|field| field.id.as_str()));
    ids.difference(&wanted).filter(|id| !is_used(id)).map(|&id| id.to_owned()).collect()
}

fn copies_by(definition: &Definition) -> Option<&str> {
    Some(definition.content.deck_rules.as_ref()?.copies_by.as_ref()?.as_str())
}

fn compiles_without(loaded: &Loaded, field: &str) -> bool {
    let files = MemoryFiles::from_iter([("game.json", without(loaded, &[field.to_owned()]).to_string())]);
    !check(&cardwright_format::load(&files, "game.json")).iter().any(Fault::is_error)
}

/// The entries of a list of a game, such as `/content/cards`.
pub fn entries_mut<'a>(game: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    game.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

/// The game as one file, without these fields and without the rows that its cards came from.
pub fn without(loaded: &Loaded, fields: &[String]) -> Value {
    let mut game = loaded.to_standalone_json();
    let is_private = |id: &str| fields.iter().any(|field| field == id);
    // Deck rules may count copies by a column that is no field.
    let counted = loaded.definition.as_ref().and_then(copies_by);
    let originals = loaded.tree().map(|tree| tree.entries("content", "cards"));
    for (card, original) in entries_mut(&mut game, "/content/cards").zip(originals.unwrap_or_default()) {
        let Some(card) = card.as_object_mut() else { continue };
        if card.shift_remove("data").is_some()
            && let Some((key, value)) = counted.and_then(|key| Some((key, cardwright_cards::data_of(original, key)?)))
        {
            card.insert("data".to_owned(), Value::from_iter([(key, value.to_json())]));
        }
    }
    for pointer in ["/content/cards", "/schema/subtypes"] {
        for holder in entries_mut(&mut game, pointer) {
            for key in ["attributes", "computed_attributes"] {
                let values = holder.get_mut(key).and_then(Value::as_object_mut);
                values.into_iter().for_each(|values| values.retain(|id, _| !is_private(id)));
            }
        }
    }
    for pointer in ["/schema/types", "/schema/types_enabled"] {
        for declared in entries_mut(&mut game, pointer).filter_map(|of| of.get_mut("fields")?.as_array_mut()) {
            declared.retain(|field| !field["id"].as_str().is_some_and(is_private));
        }
    }
    game
}
