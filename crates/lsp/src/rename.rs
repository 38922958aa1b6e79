//! Renaming. The game is checked with the edits made, so that a rename which would break it is refused.

use crate::diagnostics::faults;
use crate::file::{File, Role, companions_with, with_variants};
use crate::names::{Occurrence, noun};
use crate::navigate::{Place, references};
use crate::project::{Game, Snapshot, is_catalog};
use crate::text::{Bytes, Text, shifted, whole_words};
use cardwright_compiler::recorder::{Entity, Kind};
use cardwright_compiler::{built_in_names, is_name};
use cardwright_format::{Diagnostic, Document};
use cardwright_playtest::fare_alike;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How often the checks may point to further places that have the old name.
const MOST_ROUNDS: usize = 30;

/// The places of a name by path, each list in order.
pub type Edits = BTreeMap<String, (Arc<Text>, Vec<Bytes>)>;

/// All the places of the name, or why it cannot be renamed.
pub fn places(snapshot: &Snapshot, file: &File, name: &Occurrence) -> Result<Vec<Place>, String> {
    let (places, Entity { kind, name: old }) = (references(snapshot, file, name), &name.entity);
    match places.iter().find(|place| is_catalog(&place.path)) {
        Some(place) => Err(format!("`{old}` comes from {}: declare your own with \"replaces\": \"{old}\"", place.path)),
        None if matches!(kind, Kind::Value(_)) => {
            Err(format!("`{old}` is a value, which card ids and tables may hold too"))
        }
        None if places.iter().any(|place| place.is_declaration) => Ok(places),
        None => Err(format!("`{old}` is not declared by that name in the game's own files")),
    }
}

pub fn rename(snapshot: &Snapshot, file: &File, name: &Occurrence, new: &str) -> Result<Edits, String> {
    let game = file.game.as_ref().filter(|game| game.rulebook().is_some()).ok_or("mend the game's errors first")?;
    let (places, old) = (places(snapshot, file, name)?, name.entity.name.as_str());
    check_new_name(game, file, name, new)?;
    let mut edits = Edits::new();
    for Place { path, text, bytes, .. } in places {
        edits.entry(path).or_insert((text, Vec::new())).1.push(bytes);
    }
    let mains = Vec::from_iter(with_variants(snapshot, game).iter().map(|game| game.main.clone()));
    let companions = companions_with(snapshot, game, old);
    let (records, strategies): (Vec<_>, Vec<_>) = companions.iter().partition(|file| file.role == Role::Record);
    let of_games =
        |snapshot: &Snapshot| Vec::from_iter(mains.iter().flat_map(|main| snapshot.game(main).diagnostics().to_vec()));
    let of_files = |snapshot: &Snapshot, files: &[&Arc<File>]| {
        Vec::from_iter(files.iter().filter_map(|file| snapshot.file(&file.path)).flat_map(|file| faults(&file)))
    };
    for _ in 0..MOST_ROUNDS {
        let edited = snapshot.with(edits.iter().map(|(path, (text, places))| {
            (path.clone(), text.replaced(places.iter().map(|bytes| (bytes.clone(), new))))
        }));
        // Playing the records takes far longer than all else, so it comes last, and only if it could tell anything.
        let mut after = new_faults(snapshot, &edited, |it| [of_games(it), of_files(it, &strategies)].concat());
        if after.is_empty() && !are_unaffected(&records, game, &edited) {
            after = new_faults(snapshot, &edited, |it| of_files(it, &records));
        }
        let Some(first) = after.first() else {
            let is_lost =
                name.entity.kind == Kind::Field && cards_with(game, old) != cards_with(&edited.game(&game.main), new);
            return if is_lost {
                Err(format!("a card file fills `{old}`: map it in `columns` first"))
            } else {
                Ok(edits)
            };
        };
        let missed =
            Vec::from_iter(after.iter().filter_map(|fault| missed_place(snapshot, &edited, &edits, fault, [old, new])));
        if missed.is_empty() {
            return Err(refusal(&name.entity, first));
        }
        for Place { path, text, bytes, .. } in missed {
            let places = &mut edits.entry(path).or_insert((text, Vec::new())).1;
            if let Err(position) = places.binary_search_by_key(&bytes.start, |known| known.start) {
                places.insert(position, bytes);
            }
        }
    }
    Err(format!("`{old}` is used in too many ways that cannot be traced"))
}

/// Those that only the edited files have.
fn new_faults(snapshot: &Snapshot, edited: &Snapshot, find: impl Fn(&Snapshot) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    // Most renames leave no fault to compare.
    let (before, mut after) = (std::cell::LazyCell::new(|| find(snapshot)), find(edited));
    after.retain(|fault| {
        !before.iter().any(|known| (&known.file, known.line, &known.code) == (&fault.file, fault.line, &fault.code))
    });
    after
}

/// Whether a game's records are sure to fare as they did before the edits.
fn are_unaffected(records: &[&Arc<File>], game: &Game, edited: &Snapshot) -> bool {
    let document = |path: &str, text: &Text| Document { name: path.to_owned(), bytes: text.as_bytes().to_vec() };
    let before = Vec::from_iter(records.iter().map(|file| document(&file.path, &file.text)));
    let after = Vec::from_iter(records.iter().filter_map(|it| Some(document(&it.path, &*edited.text(&it.path)?))));
    let renamed = edited.game(&game.main);
    game.rulebook().zip(renamed.rulebook()).is_some_and(|(old, new)| fare_alike((old, &before), (new, &after)))
}

/// Words a new fault at which the old name is not written.
fn refusal(Entity { kind, name: old }: &Entity, Diagnostic { file, line, code, message, .. }: &Diagnostic) -> String {
    let users = match old.as_str() {
        "deck" => "give each `draw` and `deal` a `from`, and each `gather` a `to`",
        "hand" => "give each `draw` and `deal` a `to`, and use `until` in place of `until_hands_empty`",
        _ => "",
    };
    if *kind != Kind::Zone || code != "unknown-zone" || users.is_empty() {
        return format!("this would break {file} line {line}: {message}");
    }
    // No key can be added to an effect that is written in a catalog.
    let first = if message.contains("(in the built-in ") { "write your own effect in its place" } else { users };
    format!(
        "`{old}` is a default zone, which {file} line {line} uses without naming it: first {first}. \
         Or keep the id, and give the zone a `name` for players to see"
    )
}

/// How many cards are given a field. One that a card file no longer fills is blank, which is no fault.
fn cards_with(game: &Game, field: &str) -> usize {
    let cards = game.loaded().tree().and_then(|tree| tree.get("content")?.get("cards")?.items());
    cards.into_iter().flatten().filter_map(|card| card.get("attributes")?.get(field)).count()
}

/// A name that is taken could change what an expression means, and give no error.
fn check_new_name(game: &Game, file: &File, name: &Occurrence, new: &str) -> Result<(), String> {
    let is_in_expressions = |kind: &Kind| {
        use Kind::*;
        matches!(kind, Zone | Tracker | Field | Param | Table | Def | EffectParam(_) | Local)
    };
    let kind = &name.entity.kind;
    if !is_name(new) && (is_in_expressions(kind) || !is_name(&format!("_{}", new.replace('-', "_"))) || new.is_empty())
    {
        return Err(format!("`{new}` cannot be a name: use letters, digits and `_`"));
    }
    let is_parameter =
        |other: &Kind| matches!(other, Kind::EffectParam(_)) && matches!(kind, Kind::Field | Kind::EffectParam(_));
    let clashes = |other: &&Entity| {
        let shares_scope = is_in_expressions(kind) && is_in_expressions(&other.kind) && !is_parameter(&other.kind);
        other.name == new && (other.kind == *kind || shares_scope)
    };
    let in_use = game.index().references.values().map(|reference| &reference.entity);
    let mut taken = game.index().declared.keys().chain(in_use).chain(file.names().iter().map(|name| &name.entity));
    match taken.find(clashes) {
        Some(other) => Err(format!("there is already a {} `{new}`", noun(&other.kind))),
        None if is_in_expressions(kind) && built_in_names().contains(&new) => {
            Err(format!("`{new}` is a built-in name"))
        }
        None => Ok(()),
    }
}

/// The place in the unedited text at which a new fault says that the old name is unknown.
fn missed_place(
    snapshot: &Snapshot,
    edited: &Snapshot,
    edits: &Edits,
    fault: &Diagnostic,
    [old, new]: [&str; 2],
) -> Option<Place> {
    let text = edited
        .text(&fault.file)
        .filter(|_| fault.message.contains(&format!("`{old}`")) && fault.code.starts_with("un"))?;
    let mut start = shifted(whole_words(text.get(fault.bytes.clone())?, old).next()?, fault.bytes.start).start;
    for made in edits.get(&fault.file).into_iter().flat_map(|(_, places)| places) {
        if made.start < start {
            start = (start + made.len()).checked_sub(new.len())?;
        }
    }
    let (text, bytes) = (snapshot.text(&fault.file)?, start..start + old.len());
    (text.get(bytes.clone()) == Some(old)).then(|| Place {
        path: fault.file.clone(),
        text,
        bytes,
        is_declaration: false,
    })
}
