//! What could be written at the cursor. The word there gives way to a marker, and the schema and the compiler are asked
//! what they would have wanted in its place.

use crate::file::{File, Json, Role};
use crate::hover::describe;
use crate::names::noun;
use crate::project::Snapshot;
use crate::schema::{Described, Shape};
use crate::text::{Bytes, Text};
use crate::tree::{Level, inside_quotes, last_key, path_to, verb_of};
use crate::{Manual, moves};
use cardwright_compiler::recorder::{CURSOR, Entity, Index, Kind};
use indexmap::IndexMap;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, Documentation, MarkupContent, MarkupKind, TextEdit,
};
use std::sync::Arc;

pub fn complete(snapshot: &Snapshot, file: &File, offset: usize, manual: &Manual) -> Vec<CompletionItem> {
    let mut list =
        List { snapshot, file, manual, replaced: file.text.word_at(offset), quote: "", items: IndexMap::new() };
    if file.json.root.is_some() {
        list.in_json(offset);
    } else if file.path.ends_with(".rhai") {
        list.in_script();
    } else if let Some((name, (index, _))) = file.name_at(offset).zip(file.index()) {
        // In a sheet or a deck list, the others of its kind.
        list.add_declared(index, |kind| *kind == name.entity.kind);
    }
    list.items.into_values().collect()
}

struct List<'a> {
    snapshot: &'a Snapshot,
    file: &'a File,
    manual: &'a Manual,
    replaced: Bytes,
    /// What to put round a word, where the cursor is in no string yet.
    quote: &'static str,
    items: IndexMap<String, CompletionItem>,
}

impl List<'_> {
    fn marked(&self, marker: &str) -> Text {
        self.file.text.replaced([(self.replaced.clone(), marker)])
    }

    fn in_json(&mut self, offset: usize) {
        let Some(is_in_string) = is_in_string(&self.file.text[self.file.text.line_at(offset).start..offset]) else {
            return;
        };
        self.quote = if is_in_string { "" } else { "\"" };
        let text = self.marked(&format!("{0}{CURSOR}{0}", self.quote));
        let (json, at) = (Json::read(&self.file.path, &text), self.replaced.start + self.quote.len());
        let Some(root) = &json.root else { return };
        let path = path_to(root, at);
        let Some((last, above)) = path.split_last() else { return };
        let shape = |path| Shape::at(self.file.role, root, path);
        if last.is_on_key(at) {
            self.add_keys(last, &shape(above));
        } else if moves::is_move(self.file.role, &path) {
            return self.add_moves(&path, inside_quotes(&text, last.value.span.bytes()));
        } else {
            self.add_words(shape(&path).values(), CompletionItemKind::ENUM_MEMBER);
        }
        let is_verb = matches!(last.key_text(), Some("do" | "id" | "effect")) && !last.is_on_key(at);
        if self.items.is_empty() || is_verb {
            // An effect that lacks a key is not compiled at all.
            let fillers =
                Vec::from_iter((0..path.len()).flat_map(|depth| fillers(&path[depth], &shape(&path[..depth]))));
            let filled = |end: &str| {
                let fillers = fillers.iter().map(|(at, filler)| (*at..*at, filler.as_str()));
                text.replaced(fillers.chain([(at + CURSOR.len()..at + CURSOR.len(), end)]))
            };
            // The marker may be in the braces of a log text, or end a line of a script.
            let in_braces = text.get(last.value.span.start as usize..at).is_some_and(|typed| typed.contains('{'));
            let ends = [Some(""), in_braces.then_some("}"), (last_key(&path) == Some("code")).then_some(";")];
            ends.into_iter().flatten().any(|end| self.add_candidates(filled(end)));
        }
    }

    /// A script must parse, so if it does not, the marker stands for all of it.
    fn in_script(&mut self) {
        let is_member = self.file.text[..self.replaced.start].ends_with('.');
        let alone = if is_member { format!("me.{CURSOR}") } else { format!("{CURSOR}()") };
        let _is_found = self.add_candidates(self.marked(&if is_member { CURSOR.to_owned() } else { alone.clone() }))
            || self.add_candidates(Text::new(&alone));
    }

    fn add_keys(&mut self, level: &Level<'_>, object: &Shape) {
        if let Some((verb, (index, _))) =
            verb_of(level.parent).filter(|_| object.keys().contains_key("do")).zip(self.file.index())
        {
            self.add_declared(index, |kind| matches!(kind, Kind::EffectParam(effect) if effect == verb));
        }
        self.add_words(object.keys(), CompletionItemKind::PROPERTY);
        self.items.retain(|key, _| level.parent.get(key).is_none());
    }

    /// `inside` is the move's place in the marked text.
    fn add_moves(&mut self, path: &[Level<'_>], inside: Bytes) {
        let wants_legal = self.file.role == Role::Record && last_key(path) != Some("illegal");
        let legal = wants_legal.then(|| moves::legal_at(self.file, path)).flatten().unwrap_or_default();
        let is_action = inside.start == self.replaced.start + self.quote.len();
        if legal.is_empty() {
            let wanted = if is_action { Kind::Action } else { Kind::Card };
            self.file.index().into_iter().for_each(|(index, _)| self.add_declared(index, |kind| *kind == wanted));
            return;
        }
        if self.quote.is_empty() {
            let rest = inside.end.saturating_sub(self.replaced.start + CURSOR.len());
            self.replaced = inside.start..self.replaced.end + rest;
        }
        legal.iter().for_each(|legal| self.add(legal, CompletionItemKind::EVENT, Some("legal move".to_owned()), None));
    }

    /// Compiles with this text for the file. False if the compiler did not come to the marker.
    fn add_candidates(&mut self, text: Text) -> bool {
        let (file, Some(game)) = (self.file, &self.file.game) else { return false };
        let marked = if file.stands_apart() {
            let json = Json::read(&file.path, &text);
            File::new(&file.path, Arc::new(text), json, file.role, file.game.clone())
        } else {
            let game = self.snapshot.with([(file.path.clone(), text)]).game(&game.main);
            File::new(&file.path, Arc::clone(&file.text), Json::default(), file.role, Some(game))
        };
        let Some((index, _)) = marked.index() else { return false };
        index.candidates.iter().for_each(|entity| self.add_entity(entity, index));
        !index.candidates.is_empty()
    }

    fn add_declared(&mut self, index: &Index, is_wanted: impl Fn(&Kind) -> bool) {
        index
            .declared
            .keys()
            .filter(|entity| is_wanted(&entity.kind))
            .for_each(|entity| self.add_entity(entity, index));
    }

    fn add_entity(&mut self, entity: &Entity, index: &Index) {
        let detail = index.declared.get(entity).and_then(|declared| declared.detail.as_deref());
        let detail = detail.map_or(noun(&entity.kind), |detail| {
            format!("{}: {}", noun(&entity.kind), detail.trim_start_matches(" = "))
        });
        let kind = match entity.kind {
            Kind::Zone | Kind::Deck => CompletionItemKind::MODULE,
            Kind::Tracker | Kind::Field | Kind::EffectParam(_) => CompletionItemKind::FIELD,
            Kind::Param | Kind::Table => CompletionItemKind::CONSTANT,
            Kind::Def | Kind::Effect | Kind::Verb | Kind::BuiltIn => CompletionItemKind::FUNCTION,
            Kind::Action | Kind::Ability => CompletionItemKind::EVENT,
            Kind::Type | Kind::Subtype | Kind::Behaviour => CompletionItemKind::CLASS,
            Kind::Card | Kind::Phase | Kind::Value(_) => CompletionItemKind::ENUM_MEMBER,
            Kind::Local => CompletionItemKind::VARIABLE,
        };
        self.add(&entity.name, kind, Some(detail), describe(entity, index, self.manual));
    }

    fn add_words(&mut self, words: Described, kind: CompletionItemKind) {
        words.into_iter().for_each(|(word, description)| self.add(word, kind, None, description.map(str::to_owned)));
    }

    fn add(&mut self, word: &str, kind: CompletionItemKind, detail: Option<String>, markdown: Option<String>) {
        let escaped = if self.file.json.root.is_some() {
            word.replace('\\', "\\\\").replace('"', "\\\"")
        } else {
            word.to_owned()
        };
        let edit = TextEdit::new(self.file.text.range(&self.replaced), format!("{0}{escaped}{0}", self.quote));
        let item = CompletionItem {
            label: word.to_owned(),
            kind: Some(kind),
            detail,
            documentation: markdown
                .map(|value| Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value })),
            sort_text: Some(format!("{:05}", self.items.len())),
            text_edit: Some(CompletionTextEdit::Edit(edit)),
            ..CompletionItem::default()
        };
        self.items.entry(word.to_owned()).or_insert(item);
    }
}

/// Whether the end of this start of a line is in a string. None in a comment.
fn is_in_string(line: &str) -> Option<bool> {
    let (mut letters, mut is_inside) = (line.chars().peekable(), false);
    while let Some(letter) = letters.next() {
        match letter {
            '"' => is_inside = !is_inside,
            '\\' => drop(letters.next()),
            '/' if !is_inside && letters.peek() == Some(&'/') => return None,
            _ => {}
        }
    }
    Some(is_inside)
}

/// Text for the keys that a level's object must have and lacks, with the offset at which it can go.
fn fillers(level: &Level<'_>, object: &Shape) -> Vec<(usize, String)> {
    let missing = object.required_keys().filter(|key| level.key.is_some() && level.parent.get(key).is_none());
    let filler = |key| {
        let value = if object.inner(Some(key), None).allows("array") { "[]" } else { "\"unfinished\"" };
        (level.parent.span.start as usize + 1, format!("\"{key}\":{value},"))
    };
    missing.map(filler).collect()
}
