//! The tables of names and functions: each expression has the value beside it, in the position that the page describes.

use super::checks::fixture;
use super::page::Page;
use super::{assert_none, assert_one};
use crate::end_to_end::support::Desk;
use serde_json::json;

fn wrong_values(pages: &[Page]) -> Vec<String> {
    let rows = pages.iter().flat_map(Page::rows).filter(|row| row.cell("Card text").is_some());
    let rows: Vec<_> = rows.filter_map(|row| Some((row.cell("Value")?, row.cell("Expression").unwrap()))).collect();
    let logs: Vec<_> =
        rows.iter().map(|(_, shown)| json!({ "do": "log", "text": format!("= {{{}}}", shown.text) })).collect();
    let scout = json!({ "id": "scout", "abilities": { "on_play": logs } });
    let desk = Desk::new();
    desk.write("position.json", fixture("position.json").unwrap());
    desk.write("game.json", format!("{:#}", json!({ "include": ["position.json"], "content": { "cards": [scout] } })));
    let log = desk.run(&["run", "game.json"]).exits(0).stdout;
    let values: Vec<_> = log.lines().filter_map(|line| line.trim().strip_prefix("= ")).collect();
    assert_eq!(values.len(), rows.len(), "{log}");
    let wrong = rows.iter().zip(values).filter(|((shown, _), value)| shown.text != *value);
    wrong.map(|((shown, expression), value)| format!("`{}` is {value}, not {}", expression.text, shown.text)).collect()
}

#[test]
fn every_expression_has_the_value_beside_it() {
    assert_none(&wrong_values(&Page::all()));
}

#[test]
fn a_wrong_value_is_a_fault() {
    let table = "| Card text | Expression | Value |\n|-|-|-|\n| a | `hand.len` | 5 |\n| b | `pile.len` | 4 |";
    assert_one(&wrong_values(&[Page::parse("docs/trial.md", table)]), "`pile.len` is 3, not 4");
}
