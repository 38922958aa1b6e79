//! What is particular to TCG Arena's cards.json: faces.

use crate::native::Row;
use crate::text::{is_blank, listed, put, scalar};
use cardwright_format::{Fault, Node};
use serde_json::{Value, json};

/// Lists the required keys that the card did not have, and that were filled in when it was written.
pub const FILLED: &str = "_filled";

/// Gives, for the keys of the front that were written from other fields, the names of those fields.
pub const MOVED: &str = "_moved";

/// The keys that a front face must have besides its name, each with what is written for a card that lacks it.
pub fn fillers() -> [(&'static str, Value); 3] {
    [("type", json!("Card")), ("cost", json!(0)), ("image", json!(""))]
}

/// The fault of giving one of TCG Arena's other files as a card file.
pub fn misplaced(root: &Node) -> Option<Fault> {
    if let Some(building) = root.get("deckBuilding") {
        let formats = building.get("formats").and_then(Node::items).unwrap_or_default();
        let titles = listed(formats.iter().filter_map(|format| format.get("title")?.as_str()));
        let message = format!("this is a game file of TCG Arena, which holds no cards but the formats {titles}");
        let hint = "give its cards.json; to check decks by this file, give it to `deck` with `--rules`";
        return Some(Fault::error("not-cards", building.span, message).hint(hint));
    }
    let list = root.items()?.first()?.get("deckList")?;
    Some(
        Fault::error("not-cards", list.span, "this file holds decks, not cards").hint("read it with `cardwright deck`"),
    )
}

/// Moves the front's picture up to the card, and leaves under `front` only what differs from the card. The other face
/// becomes `back`. False for a card without faces.
pub fn lift_faces(row: &mut Row, faults: &mut Vec<Fault>) -> bool {
    let fields = &mut row.fields;
    let is_free = !fields.contains_key("front") && !fields.contains_key("back");
    let Some(face) =
        fields.get_mut("face").filter(|face| is_free && face.get("front").and_then(Node::members).is_some())
    else {
        return false;
    };
    let (Some(mut front), mut back) = (face.take("front"), face.take("back")) else { return false };
    if face.members().is_some_and(|rest| rest.is_empty()) {
        fields.shift_remove("face");
    }
    let names = [fields.get_mut("name"), front.get_mut("name"), back.as_mut().and_then(|back| back.get_mut("name"))];
    for name in names.into_iter().flatten() {
        if let Some(inner) = name.get("name").filter(|_| name.members().is_some_and(|only| only.len() == 1)) {
            *name = inner.clone();
        }
    }
    for (key, field) in fields.shift_remove(MOVED).iter().filter_map(Node::members).flatten() {
        field.as_str().zip(front.take(key)).into_iter().for_each(|(field, value)| put(fields, field, value));
    }
    let filled = fields.shift_remove(FILLED).map(|list| list.to_json()).unwrap_or_default();
    for (key, filler) in
        fillers().iter().filter(|(key, _)| filled.as_array().is_some_and(|all| all.contains(&json!(key))))
    {
        fields.shift_remove(*key);
        if front.get(key).is_some_and(|value| value.to_json() == *filler) {
            front.take(key);
        }
    }
    for key in ["name", "type", "cost", "image"] {
        let Some(value) = front.get(key) else { continue };
        let own = fields.get(key).filter(|own| key != "name" || !is_blank(own));
        let is_missing = own.is_none();
        if own.is_none_or(|own| own.to_json() == value.to_json())
            && let Some(value) = front.take(key)
            && is_missing
        {
            put(fields, key, value);
        }
    }
    if front.members().is_some_and(|rest| !rest.is_empty()) {
        put(fields, "front", front);
    }
    back.into_iter().for_each(|back| put(fields, "back", back));
    if let (Some(key), Some(id)) = (&row.key, fields.get("id"))
        && scalar(id).is_some_and(|id| id != **key)
    {
        let fault = Fault::warning("id-differs", id.span, format!("this id differs from the card's key, `{key}`"));
        faults.push(fault.hint("make them the same; until then the key is the card's id"));
    }
    true
}
