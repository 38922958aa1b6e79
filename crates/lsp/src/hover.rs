//! What a name, a key or a card's text means.

use crate::Manual;
use crate::file::File;
use crate::names::noun;
use crate::schema::{Shape, describe_verb};
use crate::text::{Bytes, touches};
use crate::tree::children;
use cardwright_compiler::recorder::{Entity, Index, Kind};
use cardwright_format::Node;
use cardwright_format::logic::Origin;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

pub fn hover(file: &File, offset: usize, manual: &Manual) -> Option<Hover> {
    let (bytes, value) =
        of_card_text(file, offset).or_else(|| of_name(file, offset, manual)).or_else(|| of_key(file, offset))?;
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
    Some(Hover { contents, range: Some(file.text.range(&bytes)) })
}

fn of_name(file: &File, offset: usize, manual: &Manual) -> Option<(Bytes, String)> {
    let (name, (index, _)) = (file.name_at(offset)?, file.index()?);
    let Entity { kind, name: word } = &name.entity;
    let mut heading = format!("{} {word}", noun(kind));
    match (kind, index.declared.get(&name.entity).and_then(|declared| declared.detail.as_ref()), &name.ty) {
        (Kind::Def, Some(detail), Some(ty)) => heading += &format!("{detail}\nIt gives {ty}."),
        (Kind::Def | Kind::Effect, Some(detail), _) => heading += detail,
        (Kind::Zone, ..) | (_, None, None) => {}
        (_, Some(detail), _) | (_, _, Some(detail)) => heading += &format!(": {detail}"),
    }
    let logic = file.game.as_ref().and_then(|game| game.loaded().logic.cards.get(word)).filter(|_| *kind == Kind::Card);
    let parts = [Some(fenced("text", &heading)), describe(&name.entity, index, manual), logic.and_then(logic_of)];
    Some((name.bytes.clone(), Vec::from_iter(parts.into_iter().flatten()).join("\n\n")))
}

/// The author's words for something, or else ours, as Markdown.
pub fn describe(entity: &Entity, index: &Index, manual: &Manual) -> Option<String> {
    let own = index.declared.get(entity).and_then(|declared| declared.description.as_deref()).map(as_text);
    own.or_else(|| match entity.kind {
        Kind::Verb => describe_verb(&entity.name).map(str::to_owned),
        Kind::BuiltIn => manual.describe(&entity.name),
        Kind::Field if !index.declared.contains_key(entity) => manual.describe(&entity.name),
        _ => None,
    })
}

/// An author's words must not become links or pictures.
fn as_text(words: &str) -> String {
    let escaped = |letter: char| "\\`*_[]<>#&!|~".contains(letter).then_some('\\').into_iter().chain([letter]);
    words.chars().flat_map(escaped).collect()
}

fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn of_card_text(file: &File, offset: usize) -> Option<(Bytes, String)> {
    let game = file.game.as_ref().filter(|_| !file.stands_apart())?;
    let (number, tree) = (game.number_of(&file.path)?, game.loaded().tree()?);
    let is_here = |text: &&Node| text.span.file == number && touches(&text.span.bytes(), offset);
    tree.get("content")?.get("cards")?.items()?.iter().find_map(|card| {
        let translations = card.get("rules_text_localised").into_iter().flat_map(children).map(|level| level.value);
        let text = card.get("rules_text").into_iter().chain(translations).find(is_here)?;
        Some((text.span.bytes(), logic_of(game.loaded().logic.cards.get(card.get("id")?.as_str()?)?)?))
    })
}

fn logic_of(origin: &Origin) -> Option<String> {
    let gaps = Vec::from_iter(origin.gaps.iter().map(|gap| as_text(&gap.fault.message)));
    match &origin.generated {
        Some(logic) => Some(format!(
            "Its logic, from {}:\n\n{}",
            origin.tier.words(),
            fenced("json", &format!("{:#}", logic.to_json()))
        )),
        None if !gaps.is_empty() => Some(format!("It gets no logic: {}", gaps.join("; "))),
        None => None,
    }
}

/// What the schema says of a key, or of a word from a closed set.
fn of_key(file: &File, offset: usize) -> Option<(Bytes, String)> {
    let path = file.path_to(offset);
    let (last, shape) = (path.last()?, Shape::at(file.role, file.json.root.as_ref()?, &path));
    match last.key.filter(|_| last.is_on_key(offset)) {
        Some(key) => Some((key.span.bytes(), shape.description()?.to_owned())),
        None => Some((last.value.span.bytes(), (*shape.values().get(last.value.as_str()?)?)?.to_owned())),
    }
}
