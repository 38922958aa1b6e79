//! The card files and deck lists that a game's `content` names. Reading them is another crate's job.

use super::reader::{Part, Reader};
use crate::definition::{CardFile, CardFileEntry};
use crate::{Document, Fault, Files, Members, Name, Node, Sources, decode};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Where a reader puts the text that it read, and the faults that it found.
pub struct Report<'a> {
    pub sources: &'a mut Sources,
    pub faults: &'a mut Vec<Fault>,
}

/// What was made of a game's card files.
#[derive(Debug, Default)]
pub struct Imports {
    /// The ids of the fields that the game does not declare, and that were declared for its columns.
    pub inferred_fields: Vec<String>,
    pub sheets: Vec<SheetReading>,
}

/// How a table, a workbook's sheet or a JSON file's list was taken.
#[derive(Debug, Default, Clone, Serialize)]
pub struct SheetReading {
    pub file: String,
    /// Empty for a file's only table.
    pub sheet: String,
    /// The number of its text in the sources.
    #[serde(skip)]
    pub source: u32,
    pub cards: usize,
    pub columns: Vec<ColumnReading>,
    /// What was not read, and why.
    pub left_out: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ColumnReading {
    pub column: String,
    /// The card's key, such as `cost`, or the id of the field.
    pub key: String,
    pub is_field: bool,
    /// True of a field that its game neither declares nor uses.
    pub is_unused: bool,
}

/// Reads files that are not in the game's own format.
pub trait Importer {
    /// The entries of `content.cards` that these files hold. `None` if one of them could not be read.
    fn cards(&self, files: &[(CardFile, Document)], report: &mut Report<'_>) -> Option<Vec<Node>>;

    /// Turns the `data` of the merged game's cards into attributes, adds the decks of the lists, and checks them.
    fn complete(&self, game: &mut Node, decks: &[Document], files: &dyn Files, report: &mut Report<'_>) -> Imports;
}

impl Reader<'_> {
    /// Takes the names of such files out of the tree of the file at `path`. Gives a part that holds their cards.
    pub(super) fn import(&mut self, path: &str, tree: &mut Node) -> Option<usize> {
        let content = tree.get_mut("content")?;
        self.merger.respell(content, crate::merge::Struct::Content.keys());
        for (key, remedy) in [("cards", "card_files"), ("decks", "deck_files")] {
            if let Some(name) = content.get(key).and_then(Node::to_name) {
                content.take(key);
                let fault = Fault::error("wrong-type", name.span, format!("`{key}` is a list, not the name of a file"));
                self.faults.push(fault.hint(format!("write \"{remedy}\": [\"{name}\"]")));
                self.incomplete = true;
            }
        }
        for name in self.entries::<Name>(content.take("deck_files")) {
            let document = self.named_file(path, &name);
            self.deck_files.extend(document);
        }

        let list = content.take("card_files")?;
        let span = list.span;
        let mut files = Vec::new();
        for entry in self.entries(Some(list)) {
            let settings = match entry {
                CardFileEntry::Path(file) => CardFile { file, ..CardFile::default() },
                CardFileEntry::Settings(settings) => *settings,
            };
            files.extend(self.named_file(path, &settings.file).map(|document| (settings, document)));
        }
        let importer = self.importer?;
        let cards = self.spend_values(0, span).and_then(|()| {
            let cards = importer.cards(&files, &mut Report { sources: &mut self.sources, faults: &mut self.faults })?;
            self.spend_values(cards.iter().map(Node::count_values).sum(), span).map(|()| cards)
        });
        self.incomplete |= cards.is_none();
        let holding = |key: &str, value| Node::object(Members::from([(Name::new(key.to_owned(), span), value)]), span);
        let tree = holding("content", holding("cards", Node::array(cards?, span)));
        self.parts.push(Part { tree: Some(tree), include: Vec::new(), included: Vec::new() });
        Some(self.parts.len() - 1)
    }

    pub(super) fn complete(&mut self, game: &mut Node) {
        if let Some(importer) = self.importer {
            let report = &mut Report { sources: &mut self.sources, faults: &mut self.faults };
            self.imports = importer.complete(game, &self.deck_files, self.files, report);
        }
    }

    fn entries<T: DeserializeOwned>(&mut self, list: Option<Node>) -> Vec<T> {
        let Some(list) = list else { return Vec::new() };
        let before = self.faults.len();
        let entries = decode(&list, &mut self.faults).unwrap_or_default();
        self.incomplete |= self.faults.len() > before;
        entries
    }

    fn named_file(&mut self, from: &str, name: &Name) -> Option<Document> {
        if self.importer.is_none() {
            let fault = Fault::error("unreadable-file", name.span, format!("cannot read `{name}` without an importer"));
            self.faults.push(fault.hint("load the game with `cardwright_cards::load`"));
        }
        let document = self.resolve(from, name).and_then(|path| self.document(&path, name.span));
        let document = document.filter(|document| self.spend(document.bytes.len(), name.span).is_some());
        self.incomplete |= document.is_none();
        document
    }
}
