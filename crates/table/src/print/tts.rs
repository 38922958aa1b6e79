//! Sheets of cards, and the saved object that makes a deck of them in Tabletop Simulator.
//!
//! A card's number there is 100 times its sheet's, plus its place on the sheet, counted in reading order from 0.

use super::browser::Browser;
use super::inventory::Entry;
use super::{File, Order};
use cardwright_playtest::Error;
use serde_json::{Map, Value, json};
use std::iter::repeat_n;

const MOST_PIXELS: u32 = 4096;
const MOST_COLUMNS: u32 = 10;
const MOST_ROWS: u32 = 7;
/// Of a card's longer side: five rows fill a sheet, and small print can still be read.
const CARD_PIXELS: f64 = 816.0;

pub fn files(order: &Order<'_>, cards: &[Entry], stem: &str, browser: &mut Browser) -> Result<Vec<File>, Error> {
    let size = order.layout.size;
    let scale = CARD_PIXELS / size.width.max(size.height);
    let (width, height) = ((size.width * scale).round() as u32, (size.height * scale).round() as u32);
    let most_columns = (MOST_PIXELS / width).min(MOST_COLUMNS) as usize;
    // The last place on a sheet is kept for the picture of a hidden card.
    let capacity = most_columns * (MOST_PIXELS / height).min(MOST_ROWS) as usize - 1;

    let mut files = Vec::new();
    let mut draw = |part: &str, ids: Vec<Option<&str>>, (columns, rows): (usize, usize)| {
        let name = format!("{stem}-{part}.png");
        let pose = json!({ "ids": ids, "columns": columns, "turns": true });
        files.push((name.clone(), browser.picture(&pose, (width * columns as u32, height * rows as u32))?));
        Ok::<_, Error>(address(order.sheets_at, &name))
    };
    let common_back = draw("back", vec![None], (1, 1))?;
    let (two_faced, plain): (Vec<&Entry>, Vec<&Entry>) = cards.iter().partition(|card| card.back.is_some());
    let (mut sheets, mut objects) = (Map::new(), Vec::new());
    for (number, cards) in (1..).zip(plain.chunks(capacity).chain(two_faced.chunks(capacity))) {
        let columns = (cards.len() + 1).min(most_columns);
        let grid = (columns, (cards.len() + 1).div_ceil(columns).max(2));
        let fronts = cards.iter().map(|card| Some(card.front.id.as_str()));
        let fronts = fronts.chain(std::iter::repeat(None)).take(grid.0 * grid.1).collect();
        let backs: Vec<_> = cards.iter().filter_map(|card| Some(Some(card.back.as_ref()?.id.as_str()))).collect();
        let has_own_backs = !backs.is_empty();
        let sheet = json!({
            "FaceURL": draw(&number.to_string(), fronts, grid)?,
            "BackURL": if has_own_backs { draw(&format!("{number}-backs"), backs, grid)? } else { common_back.clone() },
            "NumWidth": grid.0,
            "NumHeight": grid.1,
            // Else a hand shows others the sheet's last place, which here is the common back.
            "BackIsHidden": !has_own_backs,
            "UniqueBack": has_own_backs,
            "Type": 0,
        });
        for (place, card) in cards.iter().enumerate() {
            let mut object = object("Card", &card.front.name);
            object["Description"] = json!(card.front.text);
            object["CardID"] = json!(number * 100 + place);
            object["SidewaysCard"] = json!(card.front.is_horizontal);
            object["Hands"] = json!(true);
            object["CustomDeck"] = json!({ number.to_string(): sheet });
            objects.extend(repeat_n(object, card.copies));
        }
        sheets.insert(number.to_string(), sheet);
    }

    let name = order.game.rulebook.name();
    // A deck must hold at least two cards.
    if objects.len() > 1 {
        let mut deck = object("Deck", name);
        deck["DeckIDs"] = objects.iter().map(|card| card["CardID"].clone()).collect();
        deck["CustomDeck"] = sheets.into();
        deck["ContainedObjects"] = objects.into();
        objects = vec![deck];
    }
    let saved =
        json!({ "SaveName": name, "GameMode": "", "Table": "", "Sky": "", "Note": "", "ObjectStates": objects });
    files.push((format!("{stem}.json"), format!("{saved:#}\n").into_bytes()));
    Ok(files)
}

/// An object that lies face down in the middle of the table.
fn object(kind: &str, name: &str) -> Value {
    json!({
        "Name": kind,
        "Nickname": name,
        "Transform": {
            "posX": 0.0, "posY": 1.0, "posZ": 0.0,
            "rotX": 0.0, "rotY": 180.0, "rotZ": 180.0,
            "scaleX": 1.0, "scaleY": 1.0, "scaleZ": 1.0,
        },
        "ColorDiffuse": { "r": 0.713, "g": 0.713, "b": 0.713 },
        "HideWhenFaceDown": true,
    })
}

/// Tabletop Simulator writes a local file as `file:///` and its plain path, with nothing escaped.
fn address(folder: &str, name: &str) -> String {
    let folder = folder.trim_end_matches(['/', '\\']);
    match folder.contains("://") {
        true => format!("{folder}/{name}"),
        false => format!("file:///{}/{name}", folder.trim_start_matches('/')),
    }
}
