//! Loads a game: reads its files, merges them over its catalogs and decodes the result.

mod catalogs;
mod imports;
mod old_zones;
mod overrides;
mod reader;
mod scripts;
#[cfg(test)]
mod tests;
mod version;

use crate::decode::TOO_MANY;
use crate::definition::{Definition, Mechanic};
use crate::logic::{self, Derived};
use crate::{Fault, Files, Node, Sources, decode};
use catalogs::Catalogs;
use indexmap::IndexSet;
use reader::Reader;
use serde_json::{Map, Value};
use std::collections::BTreeSet;

pub use catalogs::catalogs;
pub use imports::{ColumnReading, Importer, Imports, Report, SheetReading};

/// The most faults that one load reports.
const MOST_FAULTS: usize = 2000;

/// A game as its files describe it, before its names and expressions are checked.
#[derive(Debug)]
pub struct Loaded {
    /// What could be read, without the faulty values. `None` after a fault that leaves nothing sound to check, such as
    /// a syntax error or a missing include.
    pub definition: Option<Definition>,
    pub sources: Sources,
    /// Errors and warnings, in the order of their places.
    pub faults: Vec<Fault>,
    /// Where each card's logic came from.
    pub logic: Derived,
    /// What was made of its card files.
    pub imports: Imports,
    merged: Option<Node>,
}

impl Loaded {
    /// The merged files that the definition was decoded from.
    pub fn tree(&self) -> Option<&Node> {
        self.merged.as_ref()
    }

    /// The game as one file that needs no other, nor any catalog, and loads to the same definition.
    pub fn to_standalone_json(&self) -> Value {
        let mut game = Map::new();
        game.insert("schema_version".to_owned(), version::CURRENT.into());
        game.insert("standalone".to_owned(), true.into());
        for (key, value) in self.merged.iter().filter_map(Node::members).flatten() {
            game.entry(key.as_str()).or_insert_with(|| value.to_json());
        }
        game.into()
    }
}

/// Loads the game whose main file is at `path`. Its other files must be in that file's folder, or below it.
pub fn load(files: &dyn Files, path: &str) -> Loaded {
    load_over(&catalogs::BUILT_IN, None, files, path)
}

/// As [`load`], for a game that may name card files and deck lists.
pub fn load_with(importer: &dyn Importer, files: &dyn Files, path: &str) -> Loaded {
    load_over(&catalogs::BUILT_IN, Some(importer), files, path)
}

fn load_over(catalogs: &Catalogs, importer: Option<&dyn Importer>, files: &dyn Files, path: &str) -> Loaded {
    let mut reader = Reader::new(catalogs, files, path);
    reader.importer = importer;
    let main = reader.main();
    if let Some(fault) = reader.too_new {
        let (faults, logic) = (vec![fault], Derived::default());
        return Loaded {
            definition: None,
            sources: reader.sources,
            faults,
            logic,
            imports: reader.imports,
            merged: None,
        };
    }
    let mut merged = None;
    for index in main.map(|main| layers(&mut reader, main)).unwrap_or_default() {
        let Some(tree) = reader.parts[index].tree.take() else { continue };
        reader.merger.standalone = is_standalone(&tree) == Some(true);
        merged = reader.merger.file(merged, tree);
    }

    // The main file was merged last. If it is standalone, it was completed before it was written.
    if let Some(game) = merged.as_mut().filter(|_| !reader.incomplete && !reader.merger.standalone) {
        reader.complete(game);
    }

    let game = merged.as_mut().filter(|_| !reader.incomplete);
    let logic = game.map(|game| logic::derive(game, &mut reader.sources, &mut reader.faults)).unwrap_or_default();

    let mut faults = reader.merger.faults;
    let mut definition = merged.as_ref().and_then(|tree| decode::<Definition>(tree, &mut faults));
    faults.retain(|fault| !(fault.code == "wrong-type" && reader.merger.guessed.contains(&fault.span)));
    if reader.incomplete || faults.iter().any(|fault| fault.code == TOO_MANY) {
        // What seems to be lacking may well be in the file that could not be read.
        faults.retain(|fault| !matches!(fault.code, "missing-key" | "unknown-id"));
        definition = None;
    }
    if let (Some(definition), Some(main)) = (&mut definition, main) {
        definition.include = std::mem::take(&mut reader.parts[main].include);
    }
    faults.append(&mut reader.faults);
    Loaded { definition, sources: reader.sources, faults: in_order(faults), logic, imports: reader.imports, merged }
}

/// The parts to merge, each winning over those before it.
fn layers(reader: &mut Reader<'_>, main: usize) -> IndexSet<usize> {
    let own = reader.closure([main]);
    let tree = |index: usize| reader.parts[index].tree.as_ref();
    if own.iter().rev().find_map(|&index| is_standalone(tree(index)?)) == Some(true) {
        return own;
    }
    // The decoder reports a faulty mechanic later, with the rest.
    let mechanic = |&index: &usize| {
        let written = tree(index)?.get("briefing")?.get("mechanic")?;
        Some((index, decode::<Option<Mechanic>>(written, &mut Vec::new())))
    };
    let choices: Vec<_> = own.iter().filter_map(mechanic).collect();
    let chosen = choices.last().map_or(Some(None), |&(_, choice)| choice);
    // An includer that only repeats the mechanic does not take the default zones from the file that relies on them.
    let chooser = choices.iter().find(|&&(_, choice)| choice == chosen).map(|&(index, _)| index);
    let has_zones =
        reader.closure(chooser).iter().any(|&index| tree(index).is_some_and(|t| t.get("topology").is_some()));

    reader.incomplete |= chosen.is_none();
    let core = reader.core();
    let catalog = chosen.flatten().and_then(|mechanic| reader.catalog(mechanic));
    if let Some(catalog) = catalog.filter(|_| has_zones) {
        let renamed = renamed_default_zones(own.iter().filter_map(|&index| reader.parts[index].tree.as_ref()));
        let topology = reader.parts[catalog].tree.as_mut().and_then(|tree| tree.get_mut("topology"));
        if let Some(zones) = topology.and_then(|topology| topology.get_mut("zones")).and_then(Node::items_mut) {
            zones.retain(|zone| zone.get("id").and_then(Node::as_str).is_some_and(|id| renamed.contains(id)));
        }
    }
    reader.closure([core, catalog, Some(main)].into_iter().flatten())
}

/// The zones that these files rename without having declared them. A game with its own topology gets no default zones,
/// but it can still ask for one with `replaces`, which is how it tells the catalog's effects what its `deck` is called.
fn renamed_default_zones<'a>(files: impl Iterator<Item = &'a Node>) -> BTreeSet<String> {
    let (mut declared, mut renamed) = (BTreeSet::new(), BTreeSet::new());
    for zones in files.filter_map(|file| file.get("topology")?.get("zones")?.items()) {
        let values = |key| zones.iter().filter_map(move |zone| zone.get(key)?.as_str());
        renamed.extend(values("replaces").filter(|id| !declared.contains(id)).map(str::to_owned));
        declared.extend(values("id"));
    }
    renamed
}

fn is_standalone(tree: &Node) -> Option<bool> {
    decode(tree.get("standalone")?, &mut Vec::new())
}

/// The faults by place, each once, and no more than anyone would read.
pub fn in_order(faults: Vec<Fault>) -> Vec<Fault> {
    let mut faults: Vec<Fault> = faults.into_iter().collect::<IndexSet<_>>().into_iter().collect();
    if faults.len() > MOST_FAULTS {
        faults.sort_by_key(|fault| (fault.severity, fault.span));
        let rest = faults.split_off(MOST_FAULTS);
        let message = format!("{} more faults are not shown", rest.len());
        let summary = Fault::error(Fault::TOO_MANY, rest[0].span, message).hint("fix these and try again");
        faults.push(Fault { severity: rest[0].severity, ..summary });
    }
    faults.sort_by_key(|fault| fault.span);
    faults
}
