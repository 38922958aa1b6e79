//! Every name in a file: those that the compiler looked up, and those that only their place in the JSON explains.

use crate::file::{File, Role};
use crate::moves;
use crate::text::{Bytes, place_in, shifted, whole_words};
use crate::tree::{self, Level, inside_quotes, verb_of};
use cardwright_cards::key_of;
use cardwright_compiler::recorder::{Entity, Index, Kind};
use cardwright_format::{Node, Span};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Occurrence {
    pub bytes: Bytes,
    pub entity: Entity,
    /// The type of its value here, in words.
    pub ty: Option<String>,
    pub is_declaration: bool,
    /// For a local name: where in this file it is set. The format sets some, such as `it`.
    pub binder: Option<Bytes>,
}

impl Occurrence {
    pub fn new(bytes: Bytes, entity: Entity) -> Self {
        Self { bytes, entity, ty: None, is_declaration: false, binder: None }
    }
}

pub fn in_file(file: &File) -> Vec<Occurrence> {
    let mut found = BTreeMap::<usize, Occurrence>::new();
    let mut add = |name: Occurrence| {
        let is_declaration = name.is_declaration;
        found.entry(name.bytes.start).or_insert(name).is_declaration |= is_declaration;
    };
    let index = file.index();
    if let Some((index, number)) = index {
        for (span, reference) in index.references.range(Span::new(number, 0..0)..Span::new(number + 1, 0..0)) {
            let mut name =
                Occurrence { ty: reference.ty.clone(), ..Occurrence::new(span.bytes(), reference.entity.clone()) };
            let declared =
                index.declared.get(&name.entity).map(|declared| declared.span).filter(|_| !file.stands_apart());
            name.is_declaration =
                declared.is_some_and(|at| at.file == number && at.bytes().contains(&name.bytes.start));
            if name.entity.kind == Kind::Local {
                bind(file, &mut name);
                name.binder
                    .iter()
                    .for_each(|at| add(Occurrence { bytes: at.clone(), is_declaration: true, ..name.clone() }));
            }
            add(name);
        }
    }
    if let Some((index, number)) = index.filter(|_| file.role == Role::Data) {
        columns(file, index, number).into_iter().for_each(&mut add);
    }
    if let Some(root) = &file.json.root {
        tree::walk(root, &mut |path| {
            if file.role == Role::Definition {
                declaration(&file.text, path).into_iter().for_each(&mut add);
            }
            if let Some((index, _)) = index {
                argument(&file.text, path, index)
                    .into_iter()
                    .chain(moves::names_in(file, path, index))
                    .for_each(&mut add);
            }
        });
    }
    found.into_values().filter(|name| file.text.get(name.bytes.clone()).is_some()).collect()
}

/// What the entries of a list declare, by its key.
fn kind_of_entries(key: &str) -> Option<Kind> {
    Some(match key {
        "zones" => Kind::Zone,
        "trackers" => Kind::Tracker,
        "types" | "types_enabled" => Kind::Type,
        "subtypes" => Kind::Subtype,
        "behaviours" => Kind::Behaviour,
        "fields" => Kind::Field,
        "effects" => Kind::Effect,
        "phases" => Kind::Phase,
        "cards" => Kind::Card,
        "decks" => Kind::Deck,
        "actions" | "allowed_actions" | "action" => Kind::Action,
        _ => return None,
    })
}

/// What the end of a path declares. The merged game has one entry for an id, where its files may have several.
pub fn declaration(text: &str, path: &[Level<'_>]) -> Option<Occurrence> {
    let (last, above) = path.split_last()?;
    let is_data = |level: &Level<'_>| matches!(level.key_text(), Some("data" | "display"));
    if above.iter().any(is_data) || above.len() > 1 && above[0].key_text() == Some("tables") {
        return None;
    }
    let owner = || Some(above.last()?.parent.get("id")?.as_str()?.to_owned());
    let (kind, name, span) = match (tree::last_key(above)?, last.key) {
        ("params", Some(key)) if above.len() == 1 => (Kind::Param, key.as_str(), key.span),
        ("tables", Some(key)) if above.len() == 1 => (Kind::Table, key.as_str(), key.span),
        ("defs", Some(key)) if above.len() == 1 => (Kind::Def, key.split('(').next()?.trim(), key.span),
        ("params", Some(key)) => (Kind::EffectParam(owner()?), key.as_str(), key.span),
        ("values", None) => (Kind::Value(owner()?), last.value.as_str()?, last.value.span),
        (list, Some(key)) if matches!(key.as_str(), "id" | "replaces") => {
            (kind_of_entries(list)?, last.value.as_str()?, last.value.span)
        }
        _ => return None,
    };
    let mut bytes = inside_quotes(text, span.bytes());
    if kind == Kind::Def && text.get(bytes.clone())?.starts_with(name) {
        bytes.end = bytes.start + name.len();
    }
    Some(Occurrence { is_declaration: true, ..Occurrence::new(bytes, Entity::new(kind, name)) })
}

/// The headings of a sheet, or the keys of a JSON card file, that fill fields. They may be spelt loosely.
fn columns(file: &File, index: &Index, number: u32) -> Vec<Occurrence> {
    const LOWEST_HEADER: usize = 20;
    let fields = index.declared.iter().filter(|(entity, _)| entity.kind == Kind::Field);
    let fields = BTreeMap::from_iter(fields.map(|field| (key_of(&field.0.name), field)));
    let column = |bytes: Bytes| {
        let (entity, declared) = fields.get(&key_of(file.text.get(bytes.clone())?))?;
        Some(Occurrence { is_declaration: declared.span.file == number, ..Occurrence::new(bytes, (*entity).clone()) })
    };
    let mut found = Vec::new();
    if let Some(root) = &file.json.root {
        let key = |path: &[Level<'_>]| column(inside_quotes(&file.text, path.last()?.key?.span.bytes()));
        tree::walk(root, &mut |path| found.extend(key(path)));
    } else if !file.path.ends_with(".rhai") {
        let in_line = |line: &str| {
            let cells = line.split([',', ';', '\t']).map(|cell| cell.trim_matches([' ', '"']));
            Vec::from_iter(cells.filter_map(|cell| column(place_in(&file.text, cell))))
        };
        found
            .extend(file.text.lines().take(LOWEST_HEADER).map(in_line).find(|it| !it.is_empty()).into_iter().flatten());
    }
    found
}

/// A key that gives a named effect one of its parameters, or that says how a card file fills a field.
fn argument(text: &str, path: &[Level<'_>], index: &Index) -> Option<Occurrence> {
    let (level, key) = path.last().and_then(|level| Some((level, level.key?)))?;
    let kind = match tree::last_key(&path[..path.len() - 1]) {
        Some("columns" | "values") if path.iter().any(|level| level.key_text() == Some("card_files")) => Kind::Field,
        _ => Kind::EffectParam(level.parent.get("do")?.as_str()?.to_owned()),
    };
    let entity = Entity::new(kind, key);
    index.declared.contains_key(&entity).then(|| Occurrence::new(inside_quotes(text, key.span.bytes()), entity))
}

/// Finds what sets a local name, going outwards from its use. The compiler has said that something does.
fn bind(file: &File, name: &mut Occurrence) {
    let (text, word) = (&**file.text, name.entity.name.clone());
    let path = file.path_to(name.bytes.start);
    let set_by = |node: &Node| {
        let set = node.get("as").filter(|set| set.as_str() == Some(&word))?;
        Some(inside_quotes(text, set.span.bytes()))
    };
    let picked_in = |node: &Node| {
        let costs = node.get("costs").and_then(Node::items).into_iter().flatten();
        let holders = [node].into_iter().chain(node.get("action")).chain(costs);
        holders.filter_map(|holder| holder.get("choose")?.items()).flatten().find_map(set_by)
    };
    name.binder = path
        .last()
        .and_then(|level| bound_in_expression(text, level.value.span.start as usize..name.bytes.start, &word));
    for (depth, level) in path.iter().enumerate().rev() {
        if name.binder.is_some() {
            return;
        }
        let is_effect =
            level.key_text().is_some_and(|key| key != "id") && tree::last_key(&path[..depth]) == Some("effects");
        name.binder = match (level.key, level.parent.items()) {
            (_, Some(items)) => {
                items.iter().rev().filter(|item| item.span.end <= level.value.span.start).find_map(set_by)
            }
            (Some(head), _) if depth == 1 && path[0].key_text() == Some("defs") => {
                let written = text.get(head.span.bytes()).unwrap_or_default();
                whole_words(written, &word).last().map(|at| shifted(at, head.span.start as usize))
            }
            _ if is_effect && level.parent.get("params").is_some_and(|params| params.get(&word).is_some()) => {
                name.entity.kind = Kind::EffectParam(verb_of(level.parent).unwrap_or_default().to_owned());
                return;
            }
            _ => {
                set_by(level.parent).filter(|_| level.key_text() == Some("effect")).or_else(|| picked_in(level.parent))
            }
        };
    }
}

/// The last `let NAME` or `|NAME|` in the text before a use.
fn bound_in_expression(text: &str, before: Bytes, word: &str) -> Option<Bytes> {
    let written = text.get(before.clone())?;
    let binds = |at: &Bytes| {
        let (lead, rest) = (written[..at.start].trim_end(), written[at.end..].trim_start());
        lead.ends_with("let") || lead.ends_with('|') && !lead.ends_with("||") && rest.starts_with('|')
    };
    whole_words(written, word).filter(binds).last().map(|at| shifted(at, before.start))
}

/// What to call a kind of thing.
pub fn noun(kind: &Kind) -> String {
    match kind {
        Kind::EffectParam(effect) => format!("parameter of {effect}"),
        Kind::Value(field) => format!("value of {field}"),
        Kind::Local => "name".to_owned(),
        Kind::BuiltIn => "built-in".to_owned(),
        Kind::Verb => "built-in effect".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    }
}
