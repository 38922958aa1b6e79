//! Writes cards as a native file, as TCG Arena's cards.json and as CSV. Each reads back as the same cards.

use crate::card::Card;
use crate::json::arena::{FILLED, MOVED, fillers};
use crate::roles::{Role, split_list};
use crate::table::{JSON_COLUMN, needs_apostrophe};
use crate::text::{exact_integer, key_of, mana_value};
use cardwright_format::Node;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use std::collections::{HashMap, HashSet};
use std::io;

/// A file that a game can name in `include` or in `card_files`, with a card on each line.
pub fn to_native(cards: &[Card]) -> String {
    let lines: Vec<String> = cards.iter().map(|card| format!("\n    {}", card.node().to_json())).collect();
    format!("{{\n  \"content\": {{ \"cards\": [{}\n  ] }}\n}}\n", lines.join(","))
}

/// A card's fields side by side, with a field for each translation, such as `name (fr)`.
fn flat(card: &Card) -> Map<String, Value> {
    let mut fields = Map::new();
    for (key, value) in card.fields() {
        match (key.strip_suffix("_localised"), value.members()) {
            (Some(base @ ("name" | "rules_text")), Some(texts)) => {
                fields.extend(texts.iter().map(|(code, text)| (format!("{base} ({code})"), text.to_json())));
            }
            // In a game, the face that a card came with has become the card that `back` names.
            (None, Some(_)) if **key == "back" && card.text("back").is_some() => {}
            _ if fields.contains_key(key.as_str()) => drop(fields.insert(format!("source_{key}"), value.to_json())),
            _ => drop(fields.insert(key.value.clone(), value.to_json())),
        }
    }
    fields
}

pub fn to_arena(cards: &[Card]) -> String {
    let by_id: HashMap<&str, &Card> = cards.iter().map(|card| (card.id(), card)).collect();
    let back_of = |card: &Card| by_id.get(card.text("back")?).copied();
    let is_only_back = |back: &&Card| {
        back.node().get("count").is_some_and(|count| count.to_json() == 0) && back.text("back").is_none()
    };
    let faces: HashSet<&str> = cards.iter().filter_map(back_of).filter(is_only_back).map(Card::id).collect();
    let entries = cards.iter().filter(|card| !faces.contains(card.id()));
    let entries: Map<String, Value> =
        entries.map(|card| (card.id().to_owned(), arena_card(card, back_of(card)))).collect();
    format!("{:#}\n", Value::Object(entries))
}

/// The keys that only a face may have, each with the fields that a card keeps it in.
const OF_FACES: [(&str, &str); 3] = [("cost", "mana_cost"), ("_mana", "mana_abilities"), ("_mana", "_mana")];

/// Takes such keys out of a card's fields. Each comes with the name of its field.
fn take_mana(fields: &mut Map<String, Value>) -> Vec<(&'static str, String, Value)> {
    let take = |(key, wanted): (&'static str, &str)| {
        let suits = |value: &Value| {
            if key == "cost" { value.as_str().and_then(mana_value).is_some() } else { value.is_array() }
        };
        let field = fields
            .iter()
            .find(|(field, value)| {
                key_of(field) == key_of(wanted) && (wanted != "_mana" || *field == wanted) && suits(value)
            })?
            .0
            .clone();
        Some((key, field.clone(), fields.shift_remove(&field)?))
    };
    OF_FACES.into_iter().filter_map(take).collect()
}

/// A card that is another's back, as a face.
fn back_face(card: &Card) -> Value {
    let mut fields = flat(card);
    let mana = take_mana(&mut fields);
    fields.retain(|key, _| !["id", "count", "front", "back", "token", "legality"].contains(&key.as_str()));
    let mut face = Map::from_iter(fillers().map(|(key, filler)| (key.to_owned(), filler)));
    face.extend(fields);
    face.insert("name".to_owned(), card.name().into());
    face.extend(mana.into_iter().map(|(key, _, value)| (key.to_owned(), value)));
    face.into()
}

/// `back_card` is the card that its `back` names.
fn arena_card(card: &Card, back_card: Option<&Card>) -> Value {
    let mut fields = flat(card);
    let mut take_face =
        |key| if fields.get(key).is_some_and(Value::is_object) { fields.shift_remove(key) } else { None };
    let (mut own_front, mut back, other_faces) = (take_face("front"), take_face("back"), take_face("face"));
    let (mana, mut moved) = (take_mana(&mut fields), Map::new());
    if let Some(back_card) = back_card {
        fields.shift_remove("back");
        back = Some(back_face(back_card));
        // What is beside the faces would belong to both.
        for field in card.node().get("attributes").and_then(Node::members).into_iter().flat_map(|all| all.keys()) {
            fields
                .shift_remove(field.as_str())
                .into_iter()
                .for_each(|value| own_front.get_or_insert(json!({}))[field.as_str()] = value);
        }
    }
    let has_own_cost = own_front.as_ref().is_some_and(|front| front.get("cost").is_some());
    let mut name = json!(card.name());
    if let Some(others) =
        card.node().get("name_localised").and_then(|all| all.members()).filter(|all| !all.contains_key("en"))
    {
        name = json!({ "en": name });
        for code in others.keys() {
            name[code.as_str()] = fields.shift_remove(&format!("name ({code})")).unwrap_or_default();
        }
    }
    fields.insert("name".to_owned(), name.clone());

    let (mut front, mut filled) = (json!({ "name": name }), Vec::new());
    for (key, filler) in fillers() {
        let own = if key == "image" { fields.shift_remove(key) } else { fields.get(key).cloned() };
        // Only a face may have a cost in symbols. The card itself has the number that they come to.
        let total = own.as_ref().and_then(Value::as_str).filter(|_| key == "cost").and_then(mana_value);
        let is_no_number = key == "cost" && !has_own_cost && own.as_ref().is_some_and(|cost| !cost.is_i64());
        if own.is_none() || is_no_number {
            filled.push(key);
            fields.extend((key != "image").then(|| (key.to_owned(), total.map_or(filler.clone(), Value::from))));
        }
        front[key] = own.unwrap_or(filler);
    }
    for (key, value) in own_front.iter().filter_map(Value::as_object).flatten() {
        let replaced = std::mem::replace(&mut front[key], value.clone());
        fields.extend((key == "image" && !filled.contains(&"image")).then(|| (key.clone(), replaced)));
    }
    for (key, field, value) in mana {
        if key == "cost" && filled.contains(&key) {
            fields.insert(key.to_owned(), value.as_str().and_then(mana_value).into());
        }
        front[key] = value;
        moved.insert(key.to_owned(), field.into());
    }
    let mut faces = other_faces.unwrap_or(json!({}));
    for (side, mut face) in [("front", front)].into_iter().chain(back.map(|back| ("back", back))) {
        if let Some(name) = face.get_mut("name").filter(|name| name.is_string()) {
            *name = json!({ "name": name });
        }
        faces[side] = face;
    }

    let mut entry = json!({ "id": card.id(), "face": faces });
    for (key, value) in fields {
        let is_own = card.node().get(&key).is_some();
        entry[match key.as_str() {
            "token" if is_own => "isToken",
            "legality" if is_own => "_legal",
            other => other,
        }] = value;
    }
    if !moved.is_empty() {
        entry[MOVED] = moved.into();
    }
    if !filled.is_empty() {
        entry[FILLED] = json!(filled);
    }
    entry
}

/// With a byte order mark, without which Excel does not take a file as UTF-8.
pub fn to_csv(cards: &[Card]) -> io::Result<Vec<u8>> {
    let rows: Vec<Map<String, Value>> = cards.iter().map(flat).collect();
    // For each column, whether some value in it needs JSON to be read back the same.
    let mut columns: IndexMap<&str, bool> = IndexMap::from([("id", false), ("name", false)]);
    for (key, value) in rows.iter().flatten() {
        *columns.entry(key).or_default() |= plain_cell(key, value).is_none();
    }
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    writer.write_record(columns.iter().map(|(key, &is_json)| guarded(key) + if is_json { JSON_COLUMN } else { "" }))?;
    for row in &rows {
        writer.write_record(columns.iter().map(|(&key, &is_json)| {
            let Some(value) = row.get(key) else { return String::new() };
            let is_misread = |cell: &String| is_json && serde_json::from_str::<Value>(cell).is_ok();
            plain_cell(key, value).filter(|cell| !is_misread(cell)).unwrap_or_else(|| value.to_string())
        }))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// The cell for a value that reads back the same without JSON.
fn plain_cell(key: &str, value: &Value) -> Option<String> {
    let is_always_text = matches!(Role::of_field(key), Some(Role::Id | Role::Name));
    match value {
        Value::Number(number) if number.is_i64() => Some(number.to_string()),
        Value::String(text) if text.is_empty() || text.trim() != text || text.contains('\r') => None,
        Value::Array(items) if key == Role::Behaviours.key() && !items.is_empty() => {
            let words: Vec<&str> = items.iter().map(Value::as_str).collect::<Option<_>>()?;
            Some(words.join(", ")).filter(|cell| split_list(cell).eq(words)).map(|cell| guarded(&cell))
        }
        Value::String(text) if is_always_text || exact_integer(text).is_none() => Some(guarded(text)),
        _ => None,
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula. The reader takes it off.
fn guarded(text: &str) -> String {
    if needs_apostrophe(text) { format!("'{text}") } else { text.to_owned() }
}
