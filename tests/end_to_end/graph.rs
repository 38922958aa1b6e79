//! `graph`. `.ci/checks/graphs` gives its output to Graphviz.

use super::support::Desk;
use serde_json::{Value, json};

/// Each edge as "from > to: labels".
fn edges(game: &str, of: &str) -> Vec<String> {
    let report = Desk::new().json(&["graph", game, "--of", of], 0);
    let graph = &report["graphs"][0];
    let name = |end: &Value| graph["nodes"][end.as_u64().unwrap() as usize]["name"].as_str().unwrap();
    let labels = |edge: &Value| {
        Vec::from_iter(edge["labels"].as_array().unwrap().iter().map(|it| it.as_str().unwrap())).join("; ")
    };
    let edge = |edge: &Value| format!("{} > {}: {}", name(&edge["from"]), name(&edge["to"]), labels(edge));
    graph["edges"].as_array().unwrap().iter().map(edge).collect()
}

#[test]
fn the_flow_has_the_phases_in_order_and_the_endings() {
    let expected = [
        "setup > main: ",
        "main > cleanup: ",
        "cleanup > end of turn: ",
        "end of turn > main: next player",
        "end of turn > end of round: ",
        "end of round > main: next round",
        "at any time > win: authority_zero: ",
        "end of turn > stop, with no winner: ",
    ];
    assert_eq!(edges("starforge", "flow"), expected);
}

#[test]
fn cards_go_where_the_rules_send_them() {
    let expected = [
        "new cards > deck: setup",
        "won_tricks > deck: deal",
        "deck > hand: deal",
        "current_trick > won_tricks: resolve_trick",
        "hand > current_trick: play_card",
    ];
    assert_eq!(edges("skybid", "cards"), expected);
}

#[test]
fn triggers_lead_from_events_to_rules() {
    assert!(
        edges("starforge", "triggers")
            .contains(&"when prospector_pile.is_empty > rule restock_prospectors: ".to_owned())
    );
    assert!(edges("kuhn_poker", "triggers").is_empty());
}

#[test]
fn names_stay_text() {
    let (desk, name) = (Desk::new(), "a\"]\nend <i>é</i> \\N *b*");
    let phase = json!({ "id": name, "allowed_actions": [{ "id": "end" }] });
    let setup = json!([{ "do": "create", "cards": "all_cards", "to": "deck" }]);
    let game = json!({ "topology": { "zones": [{ "id": "deck" }] }, "content": { "cards": [{ "id": "a" }] }, "flow": { "setup": setup, "phases": [phase] } });
    desk.write("game.json", game);
    desk.run(&["graph", "game.json"]).exits(0).prints("<b>a#34;#93; end #60;i#62;é#60;/i#62; #92;N #42;b#42;</b>");
    desk.run(&["graph", "game.json", "--format", "dot"])
        .exits(0)
        .prints("<b>a&#34;&#93; end &#60;i&#62;é&#60;/i&#62; \\\\N *b*</b>");
}

#[test]
fn a_file_takes_its_format_from_its_name_and_is_not_replaced_unasked() {
    let desk = Desk::new();
    desk.run(&["graph", "hearts", "--out", "a.dot"]).exits(0);
    assert!(desk.read("a.dot").starts_with("digraph"));
    desk.run(&["graph", "hearts", "--out", "a.dot", "--format", "mermaid"]).exits(2).complains("--force");
    desk.run(&["graph", "hearts", "--out", "a.dot", "--format", "mermaid", "--force"]).exits(0);
    assert!(desk.read("a.dot").starts_with("flowchart"));
    desk.run(&["graph", "hearts", "--out", "a.svg"]).exits(2).complains("dot -Tsvg");
    desk.write("bad.json", "{");
    assert_eq!(desk.json(&["graph", "bad.json"], 1)["graphs"], json!([]));
}
