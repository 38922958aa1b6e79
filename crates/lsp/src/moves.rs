//! The moves of records and strategies.

use crate::file::{File, Role};
use crate::names::Occurrence;
use crate::text::place_in;
use crate::tree::{Level, inside_quotes, last_key};
use cardwright_compiler::recorder::{Entity, Index, Kind};
use cardwright_format::Document;
use cardwright_playtest::{RecordFile, play_back};
use serde_json::{Value, json};

const MOST_MOVES: usize = 500;

/// Whether a path ends in a move.
pub fn is_move(role: Role, path: &[Level<'_>]) -> bool {
    match (role, last_key(path)) {
        (Role::Record, Some("move" | "legal" | "allowed" | "illegal")) => step_of(path).is_some_and(|(step, _)| {
            path.iter().rfind(|level| level.key.is_some()).is_some_and(|level| std::ptr::eq(level.parent, step.value))
        }),
        (Role::Strategy, Some("prefer")) => true,
        _ => false,
    }
}

/// The levels of the step that a path leads through, and of its record's `steps`.
fn step_of<'a>(path: &[Level<'a>]) -> Option<(Level<'a>, Level<'a>)> {
    path.windows(2).take(2).find(|pair| pair[0].key_text() == Some("steps")).map(|pair| (pair[1], pair[0]))
}

/// The names in a record or a strategy that are looked up in play, and so not by the compiler.
pub fn names_in(file: &File, path: &[Level<'_>], index: &Index) -> Vec<Occurrence> {
    let is_carried_game = path.iter().take(2).any(|level| level.key_text() == Some("game"));
    let Some((last, above)) = path.split_last().filter(|_| file.stands_apart() && !is_carried_game) else {
        return Vec::new();
    };
    let known = |word: &str, kinds: &[Kind]| {
        kinds.iter().map(|kind| Entity::new(kind.clone(), word)).find(|entity| index.declared.contains_key(entity))
    };
    if let (Some("params"), Some(key)) = (last_key(above), last.key) {
        let bytes = inside_quotes(&file.text, key.span.bytes());
        return Vec::from_iter(known(key, &[Kind::Param]).map(|entity| Occurrence::new(bytes, entity)));
    }
    let Some(value) = last.value.as_str() else { return Vec::new() };
    let inside = inside_quotes(&file.text, last.value.span.bytes());
    if matches!(last_key(path), Some("chance" | "decks")) {
        let is_whole_deck = above.last().is_some_and(|level| level.key_text() == Some("decks"));
        let entity = known(value, &[if is_whole_deck { Kind::Deck } else { Kind::Card }]);
        return Vec::from_iter(entity.map(|entity| Occurrence::new(inside, entity)));
    }
    let Some(written) = file.text.get(inside.clone()).filter(|_| is_move(file.role, path)) else { return Vec::new() };
    let name = |word: &str| {
        let bytes = place_in(&file.text, word);
        let entity =
            known(word, if bytes.start == inside.start { &[Kind::Action] } else { &[Kind::Card, Kind::Zone] })?;
        Some(Occurrence::new(bytes, entity))
    };
    written.split([' ', '@', '#', '.']).filter_map(name).collect()
}

/// The moves that are legal at the step that a path leads through. None if the record does not get so far.
pub fn legal_at(file: &File, path: &[Level<'_>]) -> Option<Vec<String>> {
    let (rulebook, (step, steps)) = (file.game.as_ref()?.rulebook()?, step_of(path)?);
    let only = |step: &cardwright_format::Node, keys: &[&str]| -> Value {
        let kept = keys.iter().filter_map(|&key| Some((key.to_owned(), step.get(key)?.to_json())));
        Value::Object(kept.collect())
    };
    let earlier = steps.value.items()?.iter().take_while(|other| !std::ptr::eq(*other, step.value));
    let mut record = only(steps.parent, &["players", "params", "decks", "chance", "seed"]);
    let played = earlier.map(|earlier| only(earlier, &["seat", "arrange", "move"]));
    record["steps"] = json!(Vec::from_iter(played.chain([only(step.value, &["seat", "arrange"])])));

    let records =
        RecordFile::read(&Document { name: file.path.clone(), bytes: record.to_string().into_bytes() }).ok()?;
    let session = play_back(rulebook, &records, records.records.first()?.as_ref().ok()?, false).into_session().ok()?;
    let (state, named) = (session.state(), step.value.get("seat").and_then(|seat| seat.to_json().as_u64()));
    let seat = named.map(|seat| seat as usize).or(state.deciders().next())?;
    Some(state.legal_moves(seat).ok()?.iter().take(MOST_MOVES).map(|legal| state.write_move(seat, legal)).collect())
}
