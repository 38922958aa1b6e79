//! A file's outline: its sections, and what each declares.

use crate::file::{File, Role};
use crate::names::{declaration, noun};
use crate::text::Bytes;
use crate::tree::{Level, children};
use cardwright_compiler::recorder::{Entity, Kind};
use cardwright_format::Node;
use lsp_types::{DocumentSymbol, Location, SymbolInformation, SymbolKind, Uri};

pub fn outline(file: &File) -> Vec<DocumentSymbol> {
    match (&file.json.root, file.role) {
        (Some(root), Role::Definition) => below(file, root, &mut Vec::new()),
        (Some(root), Role::Record) => labelled(file, root.items().unwrap_or(std::slice::from_ref(root)), "name"),
        (Some(root), Role::Strategy) => {
            labelled(file, root.get("rules").and_then(Node::items).unwrap_or_default(), "prefer")
        }
        _ => {
            let declared = file.names().iter().filter(|name| name.is_declaration);
            declared.map(|name| of_entity(file, &name.entity, name.bytes.clone(), &name.bytes, Vec::new())).collect()
        }
    }
}

fn below<'a>(file: &File, node: &'a Node, path: &mut Vec<Level<'a>>) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::new();
    for level in children(node) {
        path.push(level);
        let inner = below(file, level.value, path);
        let whole =
            level.key.map_or(level.value.span.start, |key| key.span.start) as usize..level.value.span.end as usize;
        // An entry is named by its key, or by the `id` inside it.
        let by_key = declaration(&file.text, path).filter(|name| level.is_on_key(name.bytes.start));
        let by_id = children(level.value).find(|inner| inner.key_text() == Some("id"));
        let by_id = by_id.and_then(|id| declaration(&file.text, &[&path[..], &[id]].concat()));
        match (by_key.or(by_id), level.key) {
            (Some(name), _) => symbols.push(of_entity(file, &name.entity, whole, &name.bytes, inner)),
            (None, Some(key)) if path.len() == 1 => {
                symbols.push(symbol(file, key, SymbolKind::NAMESPACE, whole, &key.span.bytes(), inner))
            }
            (None, _) => symbols.extend(inner),
        }
        path.pop();
    }
    symbols
}

fn labelled(file: &File, entries: &[Node], key: &str) -> Vec<DocumentSymbol> {
    let entry = |(entry, number): (&Node, usize)| {
        let label = entry.get(key).and_then(Node::as_str).map_or(number.to_string(), str::to_owned);
        symbol(file, &label, SymbolKind::OBJECT, entry.span.bytes(), &entry.span.bytes(), Vec::new())
    };
    entries.iter().zip(1..).map(entry).collect()
}

fn of_entity(file: &File, entity: &Entity, whole: Bytes, name: &Bytes, inner: Vec<DocumentSymbol>) -> DocumentSymbol {
    let kind = match entity.kind {
        Kind::Def | Kind::Effect => SymbolKind::FUNCTION,
        Kind::Action => SymbolKind::EVENT,
        Kind::Phase => SymbolKind::MODULE,
        Kind::Type | Kind::Subtype | Kind::Behaviour => SymbolKind::CLASS,
        Kind::Card | Kind::Deck => SymbolKind::OBJECT,
        Kind::Param | Kind::Table => SymbolKind::CONSTANT,
        Kind::Zone => SymbolKind::ARRAY,
        _ => SymbolKind::FIELD,
    };
    DocumentSymbol { detail: Some(noun(&entity.kind)), ..symbol(file, &entity.name, kind, whole, name, inner) }
}

#[expect(deprecated, reason = "the protocol's type has the field")]
fn symbol(
    file: &File,
    label: &str,
    kind: SymbolKind,
    whole: Bytes,
    name: &Bytes,
    inner: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    DocumentSymbol {
        // Editors refuse an empty name, and one that lies outside its entry.
        name: if label.trim().is_empty() { "\"\"" } else { label }.to_owned(),
        range: file.text.range(&(whole.start.min(name.start)..whole.end.max(name.end))),
        selection_range: file.text.range(name),
        kind,
        children: Some(inner),
        detail: None,
        tags: None,
        deprecated: None,
    }
}

/// The outline for an editor that cannot nest it.
#[expect(deprecated, reason = "the protocol's type has the field")]
pub fn flattened(symbols: Vec<DocumentSymbol>, uri: &Uri, container: Option<&str>) -> Vec<SymbolInformation> {
    let with_inner = |DocumentSymbol { name, kind, range, children, .. }| {
        let inner = flattened(children.unwrap_or_default(), uri, Some(&name));
        let (location, container_name) = (Location::new(uri.clone(), range), container.map(str::to_owned));
        std::iter::once(SymbolInformation { name, kind, location, container_name, tags: None, deprecated: None })
            .chain(inner)
    };
    symbols.into_iter().flat_map(with_inner).collect()
}
