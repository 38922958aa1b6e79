//! Reads a game's files, following their includes.

use super::catalogs::{CORE, Catalogs};
use super::imports::{Importer, Imports};
use super::old_zones;
use super::version::{self, Version};
use crate::decode::{OBJECT, wrong_type};
use crate::definition::Mechanic;
use crate::merge::{Merger, Struct};
use crate::read::{Limits, add_text, count_values, parse, too_many_values};
use crate::sources::SourceKind;
use crate::{Document, Fault, Files, Name, Node, Sources, Span, decode};
use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::io;

const DEEPEST_INCLUDE: usize = 16;
const MOST_PARTS: usize = 256;
/// For all of a game's files together. A script counts each time that it is used.
const MOST_MEGABYTES: usize = 16;

/// One JSON file of a game.
pub(super) struct Part {
    /// Its value, without `include`. It is taken when it is merged.
    pub tree: Option<Node>,
    /// Its includes as they are written.
    pub include: Vec<Name>,
    pub included: Vec<usize>,
}

pub(super) struct Reader<'a> {
    catalogs: &'a Catalogs,
    pub files: &'a dyn Files,
    pub importer: Option<&'a dyn Importer>,
    pub imports: Imports,
    /// They are read once all the cards are known.
    pub deck_files: Vec<Document>,
    /// The main file's folder, with its final `/`. All other paths are relative to it.
    folder: &'a str,
    main: &'a str,
    /// The part at each path that was read, unless it was faulty.
    by_path: BTreeMap<String, Option<usize>>,
    /// The paths of the files whose includes are being read, outermost first.
    open: Vec<String>,
    bytes: usize,
    values: usize,
    /// Those of a record if the game is the one that it carries.
    limits: Limits,
    /// The file number of each script that was read, unless it was faulty.
    pub scripts: BTreeMap<String, Option<u32>>,
    pub parts: Vec<Part>,
    pub sources: Sources,
    pub faults: Vec<Fault>,
    pub merger: Merger,
    /// True if some part of the game could not be read.
    pub incomplete: bool,
    pub too_new: Option<Fault>,
}

impl<'a> Reader<'a> {
    pub fn new(catalogs: &'a Catalogs, files: &'a dyn Files, path: &'a str) -> Self {
        let (folder, main) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        Reader {
            catalogs,
            files,
            importer: None,
            imports: Imports::default(),
            deck_files: Vec::new(),
            folder,
            main,
            by_path: BTreeMap::new(),
            open: Vec::new(),
            bytes: 0,
            values: 0,
            limits: Limits::GAME,
            scripts: BTreeMap::new(),
            parts: Vec::new(),
            sources: Sources::new(files.are_being_typed()),
            faults: Vec::new(),
            merger: Merger::default(),
            incomplete: false,
            too_new: None,
        }
    }

    pub fn main(&mut self) -> Option<usize> {
        let file = self.text(self.main, SourceKind::Json, Span::default());
        if file.is_none() {
            // If the file could not be read, its fault still needs a file 0 to name.
            self.sources.add(&format!("{}{}", self.folder, self.main), String::new(), SourceKind::Json);
        }
        self.part(self.main, file)
    }

    pub fn core(&mut self) -> Option<usize> {
        self.include("", &Name::new(CORE.to_owned(), Span::default()))
    }

    pub fn catalog(&mut self, mechanic: Mechanic) -> Option<usize> {
        let &(_, name, text) = self.catalogs.mechanics.iter().find(|entry| entry.0 == mechanic)?;
        self.builtin(name, text)
    }

    /// These parts and all that they include, each once, and each after its own includes.
    pub fn closure(&self, roots: impl IntoIterator<Item = usize>) -> IndexSet<usize> {
        fn visit(parts: &[Part], index: usize, order: &mut IndexSet<usize>) {
            if !order.contains(&index) {
                parts[index].included.iter().for_each(|&included| visit(parts, included, order));
                order.insert(index);
            }
        }
        let mut order = IndexSet::new();
        roots.into_iter().for_each(|root| visit(&self.parts, root, &mut order));
        order
    }

    fn builtin(&mut self, name: &str, text: &str) -> Option<usize> {
        let file = self.sources.add(name, text.to_owned(), SourceKind::Builtin);
        self.part(name, Some(file))
    }

    fn part(&mut self, path: &str, file: Option<u32>) -> Option<usize> {
        let part = file.and_then(|file| self.tree(file)).map(|mut tree| {
            old_zones::upgrade(&mut tree, &mut self.faults);
            self.inline_scripts(path, &mut tree);
            self.inline_overrides(path, &mut tree);
            let list = tree.take("include");
            let wanted = list.as_ref().map_or(0, |list| list.items().map_or(1, <[Node]>::len));
            let include: Vec<Name> = list.and_then(|list| decode(&list, &mut self.faults)).unwrap_or_default();
            self.open.push(path.to_owned());
            let mut included: Vec<usize> = include.iter().filter_map(|name| self.include(path, name)).collect();
            self.open.pop();
            self.incomplete |= included.len() < wanted;
            included.extend(self.import(path, &mut tree));
            self.parts.push(Part { tree: Some(tree), include, included });
            self.parts.len() - 1
        });
        self.by_path.insert(path.to_owned(), part);
        part
    }

    /// Parses one of the game's JSON files.
    pub fn parse(&mut self, file: u32) -> Option<Node> {
        self.spend_values(count_values(self.sources.text(file)), Span::new(file, 0..0))?;
        parse(&self.sources, file, Limits { depth: Limits::GAME.depth, ..self.limits }, &mut self.faults)
    }

    /// Counts values towards those of the whole game. `None` once they are too many.
    pub fn spend_values(&mut self, values: usize, span: Span) -> Option<()> {
        let (most, before) = (self.limits.values, self.values);
        self.values += values;
        if before <= most && self.values > most {
            self.faults.push(too_many_values(span, "the game's files", self.limits));
        }
        (self.values <= most).then_some(())
    }

    /// Parses a file, and corrects the keys that decide what else is read.
    fn tree(&mut self, file: u32) -> Option<Node> {
        let mut tree = self.parse(file)?;
        if tree.members().is_none() {
            self.faults
                .push(wrong_type(&tree, OBJECT).hint("a game is one object: `{ \"briefing\": …, \"flow\": … }`"));
            return None;
        }
        self.merger.respell(&mut tree, Struct::Definition.keys());
        if let Some(briefing) = tree.get_mut("briefing") {
            self.merger.respell(briefing, Struct::Briefing.keys());
        }
        match version::check(&tree) {
            Version::Known => {}
            Version::Unknown(fault) => self.faults.push(fault),
            Version::Newer(fault) => {
                self.too_new.get_or_insert(fault);
                return None;
            }
        }
        Some(tree)
    }

    fn include(&mut self, includer: &str, name: &Name) -> Option<usize> {
        let is_builtin = name.starts_with("std:");
        let path = if is_builtin { name.value.clone() } else { self.resolve(includer, name)? };
        if let Some(&part) = self.by_path.get(&path) {
            return part;
        }
        let fault = if let Some(first) = self.open.iter().position(|open| *open == path) {
            let message = format!("these files include each other: {} -> {path}", self.open[first..].join(" -> "));
            Fault::error("include-cycle", name.span, message).hint("remove one of the includes")
        } else if is_builtin {
            if let Some(&(_, text)) = self.catalogs.parts.iter().find(|part| part.0 == path) {
                return self.builtin(&path, text);
            }
            let fault = Fault::error("unknown-part", name.span, format!("there is no built-in part `{name}`"));
            if self.catalogs.mechanics.iter().any(|catalog| catalog.1 == path) {
                fault.hint("a mechanic's catalog is chosen with `briefing.mechanic`")
            } else {
                fault.suggest(name, self.catalogs.parts.iter().map(|part| part.0))
            }
        } else if self.open.len() > DEEPEST_INCLUDE {
            Fault::error("too-deep", name.span, format!("includes are nested more than {DEEPEST_INCLUDE} deep"))
                .hint("include the files side by side, from the main file")
        } else if self.parts.len() >= MOST_PARTS {
            Fault::error("too-large", name.span, format!("the game has more than {MOST_PARTS} files"))
                .hint("join some of them")
        } else {
            let file = self.text(&path, SourceKind::Json, name.span);
            return self.part(&path, file);
        };
        self.faults.push(fault);
        None
    }

    /// The path, absolute or relative to the game's folder, of a file that the file at `from` names.
    pub fn resolve(&mut self, from: &str, name: &Name) -> Option<String> {
        let written = name.replace('\\', "/");
        let folder = if is_absolute(&written) { "" } else { &from[..from.rfind('/').map_or(0, |slash| slash + 1)] };
        let joined = format!("{folder}{written}");
        let mut parts = Vec::new();
        for part in joined.split('/') {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        let path = if joined.starts_with('/') { "/" } else { "" }.to_owned() + &parts.join("/");
        let is_inside = !is_absolute(&path) && parts.first() != Some(&"..");
        if is_inside || self.files.is_allowed(&self.locate(&path)) {
            return Some(path);
        }
        self.faults.push(outside_folder(name.span, format!("`{name}` is outside the game's folder")));
        None
    }

    /// A resolved path as `files` knows it.
    fn locate(&self, path: &str) -> String {
        if is_absolute(path) { path.to_owned() } else { format!("{}{path}", self.folder) }
    }

    /// Reads the file at `path`, which is named at `span`, into the sources.
    pub fn text(&mut self, path: &str, kind: SourceKind, span: Span) -> Option<u32> {
        let Document { name, bytes } = self.document(path, span)?;
        if path == self.main && is_carried(&bytes) {
            self.limits = Limits::RECORD;
            return add_text(&mut self.sources, &name, &bytes, kind, Limits::RECORD, &mut self.faults);
        }
        // A file that is too large by itself gets a plainer message from `add_text`, and is not kept.
        if bytes.len() <= Limits::GAME.megabytes << 20 {
            self.spend(bytes.len(), span)?;
        }
        add_text(&mut self.sources, &name, &bytes, kind, Limits::GAME, &mut self.faults)
    }

    pub fn document(&mut self, path: &str, span: Span) -> Option<Document> {
        let name = self.locate(path);
        let bytes =
            self.files.read(&name).map_err(|error| self.faults.push(self.unreadable(path, span, &error))).ok()?;
        Some(Document { name, bytes })
    }

    /// Counts bytes towards the size of the whole game. `None` once that is too large.
    pub fn spend(&mut self, bytes: usize, span: Span) -> Option<()> {
        let had_room = self.bytes <= MOST_MEGABYTES << 20;
        self.bytes = self.bytes.saturating_add(bytes);
        let has_room = self.bytes <= MOST_MEGABYTES << 20;
        if had_room && !has_room {
            let message = format!("the game's files come to more than {MOST_MEGABYTES} MB");
            self.faults.push(Fault::error("too-large", span, message).hint("leave out what the game does not use"));
        }
        has_room.then_some(())
    }

    fn unreadable(&self, path: &str, span: Span, error: &io::Error) -> Fault {
        let name = self.locate(path);
        if error.kind() == io::ErrorKind::CrossesDevices {
            return outside_folder(span, format!("a link leads `{name}` outside the game's folder"));
        }
        if error.kind() == io::ErrorKind::FileTooLarge {
            return Fault::error("too-large", span, format!("cannot read `{name}`: {error}"))
                .hint("check that it is the right file, or split it");
        }
        if error.kind() != io::ErrorKind::NotFound {
            return Fault::error("unreadable-file", span, format!("cannot read `{name}`: {error}"))
                .hint("check that it is a file, and that you may read it");
        }
        let fault = Fault::error("missing-file", span, format!("there is no file `{name}`"));
        match self.catalogs.parts.iter().find(|part| part.0.strip_prefix("std:") == Some(path)) {
            _ if path == self.main => fault.hint("check the spelling of the path"),
            Some((part, _)) => fault.hint(format!("did you mean `{part}`?")),
            None if path.contains(char::is_control) => {
                fault.hint("write `/` between folders; in JSON, `\\` begins an escape")
            }
            None => fault.hint("check the spelling; a path is relative to the file that names it"),
        }
    }
}

/// A colon would make it a drive or an address.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.contains(':')
}

fn outside_folder(span: Span, message: String) -> Fault {
    Fault::error("outside-folder", span, message).hint(
        "put it in the main file's folder and give a relative path, or if you trust the game, add `--allow-read FOLDER`",
    )
}

/// Whether this begins as a record's game does. That holds all of a game's files, so it may be larger than any one.
fn is_carried(bytes: &[u8]) -> bool {
    let head: Vec<u8> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(60).collect();
    String::from_utf8_lossy(&head).contains(r#""standalone":true"#)
}
