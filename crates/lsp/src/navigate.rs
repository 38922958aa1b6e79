//! Where a name is declared, and where it is used.

use crate::file::{File, companions_with, parts_with, with_variants};
use crate::names::Occurrence;
use crate::project::Snapshot;
use crate::text::{Bytes, Text};
use crate::uri::split;
use cardwright_compiler::recorder::Kind;
use std::sync::Arc;

/// A place in any file. A catalog's path is its name.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    pub text: Arc<Text>,
    pub bytes: Bytes,
    pub is_declaration: bool,
}

fn places_in(file: &File, name: &Occurrence) -> Vec<Place> {
    let same = file.names().iter().filter(|other| other.entity == name.entity && other.binder == name.binder);
    let place = |same: &Occurrence| Place {
        path: file.path.clone(),
        text: Arc::clone(&file.text),
        bytes: same.bytes.clone(),
        is_declaration: same.is_declaration,
    };
    same.map(place).collect()
}

pub fn definitions(file: &File, offset: usize) -> Option<Vec<Place>> {
    let game = file.game.as_ref()?;
    let whole = |path: &str, bytes| {
        Some(vec![Place { path: path.to_owned(), text: game.text(path)?, bytes, is_declaration: true }])
    };
    let Some(name) = file.name_at(offset) else {
        // The name of an include, a script, a card file or a mechanic.
        let written = file.path_to(offset).last()?.value.as_str()?.trim_start_matches("./");
        let paths = [written.to_owned(), format!("{}{written}", split(&file.path).0), format!("std:{written}")];
        return paths.iter().find_map(|path| whole(path, 0..0).filter(|_| game.number_of(path).is_some()));
    };
    let mut places = match name.entity.kind {
        Kind::Local => places_in(file, name),
        _ => parts_with(game, &name.entity.name).iter().flat_map(|part| places_in(part, name)).collect(),
    };
    places.retain(|place| place.is_declaration);
    if !places.is_empty() {
        return Some(places);
    }
    // A card of a family, or a role, is written nowhere as it is spelt.
    let span = game.index().declared.get(&name.entity).filter(|_| name.entity.kind != Kind::Action)?.span;
    let span = game.sources.real(span);
    whole(game.text_files().find(|(number, _)| *number == span.file)?.1, span.bytes())
}

/// In the game, its variants, its records and its strategies, with the declarations. They are in order, each once.
pub fn references(snapshot: &Snapshot, file: &File, name: &Occurrence) -> Vec<Place> {
    let mut places = places_in(file, name);
    if let Some(game) = file.game.as_ref().filter(|_| name.entity.kind != Kind::Local) {
        let word = &name.entity.name;
        let parts = with_variants(snapshot, game).into_iter().flat_map(|game| parts_with(&game, word)).map(Arc::new);
        places.extend(parts.chain(companions_with(snapshot, game, word)).flat_map(|other| places_in(&other, name)));
    }
    places.sort_by(|a, b| (&a.path, a.bytes.start).cmp(&(&b.path, b.bytes.start)));
    places.dedup_by(|a, b| (&a.path, a.bytes.start) == (&b.path, b.bytes.start));
    places
}
