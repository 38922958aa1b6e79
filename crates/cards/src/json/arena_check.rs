//! Holds a cards.json of TCG Arena to that program's manual. Real files often stray from it, so most faults are warnings.

use crate::native::Row;
use crate::text::{and_more, integer, mana_symbols, scalar};
use cardwright_format::{Fault, Node, Span};
use indexmap::IndexMap;

const KEYS_OF_CARD: [&str; 4] = ["id", "name", "type", "cost"];
const KEYS_OF_FACE: [&str; 4] = ["name", "type", "cost", "image"];

/// For each way of straying and its remedy: the first card that does, its place, and how many others do.
type Strays = IndexMap<(String, &'static str), (String, Span, usize)>;

pub fn check(rows: &[Row], faults: &mut Vec<Fault>) {
    let front = |row: &'_ Row| row.fields.get("face").and_then(|face| face.get("front")).is_some();
    if !rows.iter().any(front) {
        return;
    }
    let mut strays = Strays::new();
    for row in rows {
        let id =
            row.key.as_ref().map(|key| key.value.clone()).or_else(|| scalar(row.fields.get("id")?)).unwrap_or_default();
        let mut stray = |fault: String, hint, span| {
            strays
                .entry((fault, hint))
                .and_modify(|(.., others)| *others += 1)
                .or_insert_with(|| (id.clone(), span, 0));
        };
        const REQUIRED: &str = "give it one: TCG Arena requires it";
        let given = |key: &str| row.fields.get(key).filter(|value| !value.is_null());
        for key in
            KEYS_OF_CARD.into_iter().filter(|key| given(key).is_none()).chain((!front(row)).then_some("face.front"))
        {
            stray(format!("no `{key}`"), REQUIRED, row.span);
        }
        if let Some(cost) = given("cost").filter(|cost| integer(cost).is_none()) {
            stray(
                "a `cost` that is no number".to_owned(),
                "write a number: only a face's cost may be in symbols",
                cost.span,
            );
        }
        if let Some(mana) = given("_mana") {
            stray("`_mana` outside its faces".to_owned(), "move it to `face.front`", mana.span);
        }
        for side in ["front", "back"] {
            let Some(face) = given("face").and_then(|faces| faces.get(side)).filter(|face| !face.is_null()) else {
                continue;
            };
            for key in KEYS_OF_FACE.into_iter().filter(|key| face.get(key).is_none_or(Node::is_null)) {
                stray(format!("no `face.{side}.{key}`"), REQUIRED, face.span);
            }
            match face.get("cost").filter(|cost| !cost.is_null() && integer(cost).is_none()) {
                Some(cost) if cost.as_str().is_some_and(|text| text.contains('{') || text.contains('}')) => {
                    let is_sound = cost.as_str().and_then(mana_symbols).is_some();
                    faults.extend((!is_sound).then(|| malformed(&id, "cost", cost, "{2}{W}{U/R}")));
                }
                Some(cost) => stray(
                    format!("a `face.{side}.cost` that is no cost"),
                    "write a number, or symbols such as `{2}{W}`",
                    cost.span,
                ),
                None => {}
            }
            let abilities = face.get("_mana").filter(|list| !list.is_null());
            let abilities = abilities.into_iter().flat_map(|list| list.items().unwrap_or(std::slice::from_ref(list)));
            let unsound = abilities.filter(|ability| !ability.as_str().is_some_and(is_mana_ability));
            faults.extend(unsound.map(|ability| malformed(&id, "mana ability", ability, "{1}:{U}{U}")));
        }
    }
    for ((fault, hint), (id, span, others)) in strays {
        let message =
            format!("the card `{id}`{} {} {fault}", and_more(others), if others == 0 { "has" } else { "have" });
        faults.push(Fault::warning("nonstandard-card", span, message).hint(hint));
    }
}

fn is_mana_ability(text: &str) -> bool {
    let makes_mana = |alternative| mana_symbols(alternative).is_some_and(|symbols| !symbols.is_empty());
    text.split_once(':').is_some_and(|(cost, mana)| mana_symbols(cost).is_some() && mana.split('|').all(makes_mana))
}

fn malformed(id: &str, what: &str, value: &Node, example: &str) -> Fault {
    let message = format!("the card `{id}` has the malformed {what} {}", value.to_json());
    Fault::error("bad-mana", value.span, message).hint(format!("write it like `{example}`"))
}
