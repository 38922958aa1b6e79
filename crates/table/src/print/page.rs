//! The page on which cards are drawn. It carries the client's renderer, its styles and every picture, and fetches nothing.

use super::edition::data_address;
use super::inventory::Inventory;
use super::options::Sheets;
use super::{Order, stylesheet};
use crate::routes::Client;
use cardwright_playtest::Error;
use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Map, Value, json};

const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:; font-src data:";
const ENTRY: &str = "print/main.js";
const STYLES: [&str; 4] = ["styles/base.css", "styles/cards.css", "styles/card-kinds.css", "print/paper.css"];

pub fn write(order: &Order<'_>, inventory: &Inventory, sheets: Option<&Sheets<'_>>) -> Result<String, Error> {
    let sides = inventory.cards.iter().flat_map(|card| [&card.front].into_iter().chain(&card.back));
    let job = json!({
        "layout": inventory.layout,
        "faces": inventory.faces,
        "images": inventory.images,
        "ids": sides.map(|side| &side.id).collect::<Vec<_>>(),
        "size": order.layout.size,
        "bleed": order.layout.bleed,
        "low_ink": order.layout.low_ink,
        "style": stylesheet::read(order.game)?,
        "sheets": sheets,
        "flip": sheets.filter(|_| order.layout.backs).map(Sheets::flip),
    });
    let mut modules = Map::new();
    add_module(ENTRY, &mut modules);
    let page = html! {
        (DOCTYPE)
        html lang=(order.language.replace('_', "-")) {
            head {
                meta charset="UTF-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (order.game.rulebook.name()) }
                @for path in STYLES { style { (PreEscaped(client_text(path))) } }
                script type="application/json" id="job" { (script_text(&job)) }
                script type="importmap" { (script_text(&json!({ "imports": modules }))) }
                script type="module" { (PreEscaped(format!("import {ENTRY:?};"))) }
            }
            body { noscript { "The cards are drawn with JavaScript." } }
        }
    };
    Ok(page.into_string())
}

/// JSON that cannot end its element.
fn script_text(value: &Value) -> PreEscaped<String> {
    PreEscaped(value.to_string().replace('<', "\\u003c"))
}

pub(super) fn client_text(path: &str) -> String {
    let file = Client::get(path).expect("the client's files are part of the program");
    String::from_utf8_lossy(&file.data).into_owned()
}

/// Adds a module and those that it imports. A `data:` module has no folder, so each names the others by their whole paths.
fn add_module(path: &str, modules: &mut Map<String, Value>) {
    if modules.contains_key(path) {
        return;
    }
    modules.insert(path.to_owned(), Value::Null);
    let mut text = String::new();
    for line in client_text(path).lines() {
        match line.strip_suffix(".js\";").and_then(|line| line.rsplit_once(" from \"")) {
            Some((names, relative)) => {
                let mut parts: Vec<&str> = path.split('/').collect();
                parts.truncate(parts.len() - 1 - relative.matches("../").count());
                parts.push(relative.trim_start_matches(['.', '/']));
                let imported = parts.join("/") + ".js";
                text.push_str(&format!("{names} from {imported:?};"));
                add_module(&imported, modules);
            }
            None => text.push_str(line),
        }
        text.push('\n');
    }
    modules[path] = json!(data_address("text/javascript", text.as_bytes()));
}
