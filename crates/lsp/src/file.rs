//! What a file is, and which game it belongs to.

use crate::names::{self, Occurrence};
use crate::project::{Game, Snapshot, is_catalog};
use crate::text::Text;
use crate::uri::{folders, split};
use crate::{schema, tree};
use cardwright_compiler::recorder::Index;
use cardwright_format::{Fault, Node, Sources, read_draft};
use cardwright_playtest::{RecordFolder, index_records, index_strategy, is_record_file};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// How the name of a catalog's copy begins. It is there to be read, and is no game by itself.
pub const CATALOG_COPY: &str = "std.";
const MAIN_FILE: &str = "game.json";
/// How many files of a folder, and how large, are searched for one that includes another.
const MOST_NEIGHBOURS: usize = 100;
const LARGEST_NEIGHBOUR: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A main file, an include or a catalog.
    Definition,
    Record,
    Strategy,
    /// A script, a card file, a deck list or an override file.
    Data,
}

pub struct File {
    pub path: String,
    pub text: Arc<Text>,
    pub role: Role,
    pub game: Option<Arc<Game>>,
    pub json: Json,
    index: OnceLock<Index>,
    names: OnceLock<Vec<Occurrence>>,
}

/// A file read alone, as far as its syntax allows. It is empty if the file is not JSON.
#[derive(Default)]
pub struct Json {
    pub root: Option<Node>,
    pub sources: Sources,
    pub faults: Vec<Fault>,
}

impl Json {
    pub fn read(path: &str, text: &str) -> Self {
        if !is_json(path, text) {
            return Self::default();
        }
        let (root, sources, faults) = read_draft(path, text.as_bytes());
        Self { root, sources, faults }
    }

    fn has(&self, keys: &[&str]) -> bool {
        self.root.as_ref().is_some_and(|root| keys.iter().any(|key| root.get(key).is_some()))
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Node> {
        let holders = self.root.iter().flat_map(|root| root.items().unwrap_or(std::slice::from_ref(root)));
        holders.filter_map(move |holder| holder.get(key)?.items()).flatten()
    }

    /// Other tools' files have an `include` too, but of folders and patterns.
    fn is_game(&self) -> bool {
        let is_part = |name: &str| is_catalog(name) || is_record_file(Path::new(name)) && !name.contains('*');
        self.has(&["briefing", "flow", "topology", "economy"])
            || self.list("include").filter_map(Node::as_str).any(is_part)
    }

    fn is_record(&self) -> bool {
        let is_step =
            |step: &Node| ["move", "expect", "arrange", "legal", "illegal"].iter().any(|key| step.get(key).is_some());
        self.has(&["record_version"]) || self.list("steps").any(is_step)
    }

    fn is_strategy(&self) -> bool {
        self.list("rules").any(|rule| rule.get("prefer").is_some())
    }
}

/// A buffer that has not been saved yet may have no extension.
fn is_json(path: &str, text: &str) -> bool {
    let has_extension = split(path).1.contains('.');
    is_record_file(Path::new(path)) || is_catalog(path) || !has_extension && text.trim_start().starts_with(['{', '/'])
}

impl File {
    pub fn find(snapshot: &Snapshot, path: &str) -> Option<Self> {
        let text = snapshot.text(path).filter(|_| !split(path).1.starts_with(CATALOG_COPY))?;
        let json = Json::read(path, &text);
        let nearest = folders(path).map(|folder| format!("{folder}{MAIN_FILE}")).find(|main| snapshot.exists(main));
        let is_under = |inner: &str| {
            let is_json = is_record_file(Path::new(path));
            is_json && nearest.as_ref().is_some_and(|main| path.starts_with(&format!("{}{inner}/", split(main).0)))
        };
        let (nearest_game, own) = (nearest.as_ref().map(|main| snapshot.game(main)), || snapshot.game(path));
        let (role, game) = match nearest_game {
            Some(game) if game.reads(path) => return Some(Self::part_of(path, text, json, &game)),
            game if json.is_record() || is_under("tests") && !json.is_game() => (Role::Record, game),
            game if json.is_strategy() || is_under("strategies") => (Role::Strategy, game),
            _ if json.is_game() && own().rulebook().is_some() => (Role::Definition, Some(own())),
            _ if let Some(game) = includer(snapshot, path, 0) => return Some(Self::part_of(path, text, json, &game)),
            _ if json.is_game() => (Role::Definition, Some(own())),
            _ => return None,
        };
        Some(Self::new(path, text, json, role, game))
    }

    pub fn new(path: &str, text: Arc<Text>, json: Json, role: Role, game: Option<Arc<Game>>) -> Self {
        Self { path: path.to_owned(), text, role, game, json, index: OnceLock::new(), names: OnceLock::new() }
    }

    pub fn part_of(path: &str, text: Arc<Text>, json: Json, game: &Arc<Game>) -> Self {
        let keys = json.root.as_ref().and_then(Node::members);
        let is_definition =
            keys.is_some_and(|keys| keys.is_empty() || keys.keys().any(|key| schema::is_key_of_a_game(key)));
        let role = if is_definition || path == game.main { Role::Definition } else { Role::Data };
        Self::new(path, text, json, role, Some(Arc::clone(game)))
    }

    /// Whether the game does not read it, so that it is compiled apart.
    pub fn stands_apart(&self) -> bool {
        matches!(self.role, Role::Record | Role::Strategy)
    }

    /// The compiler's index that covers this file, and the file's number in it.
    pub fn index(&self) -> Option<(&Index, u32)> {
        let game = self.game.as_ref()?;
        let index = match self.role {
            Role::Record => index_records,
            Role::Strategy => index_strategy,
            Role::Definition | Role::Data => return Some((game.index(), game.number_of(&self.path)?)),
        };
        let root = self.json.root.as_ref()?;
        Some((self.index.get_or_init(|| index(game.loaded(), root, &self.json.sources)), 0))
    }

    /// In the order of the text.
    pub fn names(&self) -> &[Occurrence] {
        self.names.get_or_init(|| names::in_file(self))
    }

    pub fn name_at(&self, offset: usize) -> Option<&Occurrence> {
        let begun = self.names().partition_point(|name| name.bytes.start <= offset);
        self.names()[..begun].last().filter(|name| offset <= name.bytes.end)
    }

    pub fn path_to(&self, offset: usize) -> Vec<tree::Level<'_>> {
        self.json.root.as_ref().map_or(Vec::new(), |root| tree::path_to(root, offset))
    }
}

/// The outermost game that reads a file, where that is not a `game.json`.
fn includer(snapshot: &Snapshot, path: &str, depth: usize) -> Option<Arc<Game>> {
    const DEEPEST: usize = 4;
    let game = folders(path)
        .take(3)
        .flat_map(|folder| games_that_name(snapshot, folder, path))
        .find(|game| game.reads(path))?;
    let is_incomplete = depth < DEEPEST && game.rulebook().is_none();
    is_incomplete.then(|| includer(snapshot, &game.main, depth + 1)).flatten().or(Some(game))
}

/// The games in a folder whose main files mention another file.
fn games_that_name<'a>(
    snapshot: &'a Snapshot,
    folder: &str,
    path: &'a str,
) -> impl Iterator<Item = Arc<Game>> + use<'a> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(10 * MOST_NEIGHBOURS);
    let small = entries.filter(|entry| entry.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_NEIGHBOUR));
    let on_disk = small.map(|entry| format!("{folder}{}", entry.file_name().to_string_lossy()));
    let open = snapshot.open.keys().filter(|open| split(open).0 == folder).cloned();
    let all =
        std::collections::BTreeSet::from_iter(on_disk.chain(open).filter(|other| is_record_file(Path::new(other))));
    let names_it = move |other: &String| {
        let is_game = |text: Arc<Text>| text.contains(split(path).1) && Json::read(other, &text).is_game();
        other != path && snapshot.text(other).is_some_and(is_game)
    };
    all.into_iter().take(MOST_NEIGHBOURS).filter(names_it).map(|main| snapshot.game(&main))
}

/// A game, and the variants beside it that include it.
pub fn with_variants(snapshot: &Snapshot, game: &Arc<Game>) -> Vec<Arc<Game>> {
    let variants = games_that_name(snapshot, split(&game.main).0, &game.main).filter(|other| other.reads(&game.main));
    std::iter::once(Arc::clone(game)).chain(variants).collect()
}

/// The game's own files and catalogs that may hold a name. Escapes can hide one.
pub fn parts_with(game: &Arc<Game>, name: &str) -> Vec<File> {
    let part = |(_, path)| {
        let text = game.text(path).filter(|text| text.contains(name) || text.contains("\\u"))?;
        let json = Json::read(path, &text);
        Some(File::part_of(path, text, json, game))
    };
    game.text_files().filter_map(part).collect()
}

/// The game's records and strategies that hold a name.
pub fn companions_with(snapshot: &Snapshot, game: &Game, name: &str) -> Vec<Arc<File>> {
    let folders = ["tests/", "strategies/"].map(|inner| format!("{}{inner}", split(&game.main).0));
    let listed =
        folders.iter().filter_map(|folder| RecordFolder::list(Path::new(folder)).ok()).flat_map(|it| it.records);
    let on_disk = listed.map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    let paths = std::collections::BTreeSet::from_iter(on_disk.chain(snapshot.open.keys().cloned()));
    let files = paths.iter().filter(|path| snapshot.text(path).is_some_and(|text| text.contains(name)));
    let is_companion =
        |file: &Arc<File>| file.stands_apart() && file.game.as_ref().is_some_and(|its| its.main == game.main);
    files.filter_map(|path| snapshot.file(path)).filter(is_companion).collect()
}
