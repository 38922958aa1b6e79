//! `print`, as far as it goes without a browser. `crates/table/browser-tests/print.test.js` reads the PDF and the pictures.

use super::support::{Desk, assert_holds};
use serde_json::{Value, json};

/// Prints to a page, and gives the report.
#[track_caller]
fn print(desk: &Desk, arguments: &[&str]) -> Value {
    desk.json(&[&["print", "--out", "cards.html", "--force"], arguments].concat(), 0)
}

fn copies(report: &Value) -> Value {
    let cards = report["cards"].as_array().unwrap().iter();
    cards.map(|card| (card["id"].as_str().unwrap().to_owned(), card["copies"].clone())).collect()
}

fn total(report: &Value) -> u64 {
    report["cards"].as_array().unwrap().iter().map(|card| card["copies"].as_u64().unwrap()).sum()
}

fn write_game(desk: &Desk, folder: &str, cards: Value, setup: Value) {
    let game = json!({
        "briefing": { "game_name": "Kites", "player_count_min": 2, "player_count_max": 4, "player_count_default": 2 },
        "topology": { "zones": [{ "id": "deck" }] },
        "content": { "cards": cards },
        "flow": {
            "setup": setup,
            "phases": [{ "id": "main", "description": "Wait for wind.", "allowed_actions": [{ "id": "pass" }] }],
            "win_conditions": [{ "id": "dusk", "description": "Last until dusk.", "when": "round == 3" }],
        },
    });
    desk.write(&format!("{folder}/game.json"), game);
}

fn write_plain_game(desk: &Desk, folder: &str, cards: Value) {
    write_game(desk, folder, cards, json!([{ "do": "create", "cards": "all_cards", "to": "deck" }]));
}

#[test]
fn copies_are_what_the_setup_uses() {
    let desk = Desk::new();
    let starforge = print(&desk, &["starforge"]);
    let counts = copies(&starforge);
    assert_eq!([&counts["skiff"], &counts["picket"], &counts["prospector"]], [16, 4, 10]);
    assert_eq!((total(&starforge), &starforge["pages"]), (110, &json!(13)));
    assert_eq!(total(&print(&desk, &["euchre"])), 24);
    assert_eq!(copies(&print(&desk, &["starforge", "--deck", "starter"])), json!({ "skiff": 8, "picket": 2 }));
}

#[test]
fn the_box_serves_every_player_count_and_holds_tokens_and_spare_cards() {
    let desk = Desk::new();
    let cards = json!([{ "id": "kite" }, { "id": "spare", "count": 3 }, { "id": "gust", "token": true }]);
    write_game(
        &desk,
        "game",
        cards,
        json!([{ "do": "create", "cards": "kite", "count": "5 * players.len", "to": "deck" }]),
    );
    assert_eq!(copies(&print(&desk, &["game"])), json!({ "kite": 20, "spare": 3, "gust": 4 }));
    assert_eq!(copies(&print(&desk, &["game", "--players", "3", "--tokens", "0"])), json!({ "kite": 15 }));
    assert_eq!(copies(&print(&desk, &["game", "--copies", "2"])), json!({ "kite": 2, "spare": 2, "gust": 2 }));
    desk.run(&["print", "game", "--copies", "9000"]).exits(2).complains("27000 cards");
}

#[test]
fn only_what_has_changed_is_printed_again() {
    let desk = Desk::new();
    let card = |id: &str, text: &str, count: u8| json!({ "id": id, "rules_text": text, "count": count });
    let pictured = json!({ "id": "art", "image": "art.svg" });
    write_plain_game(
        &desk,
        "old",
        json!([card("same", "A", 2), card("more", "A", 2), card("new_text", "A", 2), card("gone", "A", 1), pictured]),
    );
    write_plain_game(
        &desk,
        "new",
        json!([card("same", "A", 2), card("more", "A", 5), card("new_text", "B", 2), card("added", "A", 1), pictured]),
    );
    desk.write("old/art.svg", "<svg/>");
    desk.write("new/art.svg", "<svg></svg>");
    let report = print(&desk, &["new", "--changed-since", "old"]);
    assert_eq!(copies(&report), json!({ "more": 3, "new_text": 2, "added": 1, "art": 1 }));
    assert_eq!(report["removed"], json!(["gone"]));
    desk.run(&["print", "new", "--changed-since", "new", "--out", "none.pdf"]).exits(0).prints("No card has changed");
    assert!(!desk.path("none.pdf").exists());
}

#[test]
fn the_paper_lies_the_way_that_holds_more() {
    let desk = Desk::new();
    write_plain_game(&desk, "game", json!([{ "id": "kite", "count": 72 }]));
    for (flags, pages, flip) in [
        ("--paper letter", 8, Value::Null),
        ("--backs", 16, json!("long")),
        ("--backs --bleed", 18, json!("short")),
        ("--size mini", 4, Value::Null),
        ("--size 3.5x5in", 18, Value::Null),
    ] {
        let report = print(&desk, &[vec!["game"], flags.split(' ').collect()].concat());
        assert_eq!((&report["pages"], &report["flip"]), (&json!(pages), &flip), "{flags}");
    }
}

#[test]
fn a_wrong_call_is_refused_and_nothing_is_replaced() {
    let desk = Desk::new();
    desk.write("mine.pdf", "mine");
    for (flags, complaint) in [
        ("--out mine.pdf", "--force"),
        ("--out cards.docx", ".pdf or .html"),
        ("--to png --out mine.pdf", "not a folder"),
        ("--size huge", "63x88mm"),
        ("--size 250x250", "does not fit on the paper"),
        ("--bleed NaN", "0 to 10 mm"),
        ("--deck nobody", "unknown deck"),
    ] {
        desk.run(&[vec!["print", "kuhn_poker"], flags.split(' ').collect()].concat()).exits(2).complains(complaint);
    }
    assert_eq!(desk.read("mine.pdf"), "mine");
    assert_holds(&print(&desk, &["kuhn_poker", "--lang", "xx"])["warnings"][0]["message"], "`xx`");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_browser_the_page_is_written_with_how_to_print_it() {
    let desk = Desk::new();
    let mut command = desk.command(&["print", "kuhn_poker", "--out", "cards.pdf"]);
    let output = command.env("PATH", "").env_remove("CARDWRIGHT_BROWSER").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stdout).unwrap().contains("print it at 100%"));
    assert!(desk.read("cards.html").contains("default-src 'none'") && !desk.path("cards.pdf").exists());
}

#[test]
fn a_style_sheet_takes_files_from_the_games_folder_and_from_nowhere_else() {
    let desk = Desk::new();
    write_plain_game(&desk, "game", json!([{ "id": "kite" }]));
    desk.write("outside.svg", "<svg/>");
    desk.write("game/frame.svg", "<svg/>");
    desk.write("game/cards.css", "/* url(no.png) */ .face { background: url(frame.svg); content: 'url(no.png)' }");
    print(&desk, &["game"]);
    assert!(desk.read("cards.html").contains("url(data:image/svg+xml;base64,PHN2Zy8+)"));
    for rule in [
        "@import 'more.css';",
        ".face { background: url(https://cards.invalid/a.png) }",
        ".face { background: \\75rl('//cards.invalid/a.png') }",
        ".face { background: image-set('../outside.svg' 1x) }",
        "@font-face { src: url(game.json) }",
        ".face { background: url(missing.png) }",
    ] {
        desk.write("game/cards.css", format!("\n{rule}"));
        let found = &desk.json(&["print", "game", "--out", "refused.html"], 1)["diagnostics"];
        assert_eq!(
            (&found[0]["code"], &found[0]["line"], &found[1]),
            (&json!("style-fetches"), &json!(2), &Value::Null),
            "{rule}"
        );
    }
}

#[test]
fn the_rules_sheet_gives_no_number_for_what_chance_decides() {
    let desk = Desk::new();
    print(&desk, &["masks", "--to", "rules"]);
    let page = desk.read("cards.html");
    assert!(page.contains("Players: 2 to 6") && page.contains("Coins: decided by chance"), "{page}");
    assert_eq!(page.matches("Coins: ").count(), 1);
}

#[test]
fn the_rules_sheet_has_the_definitions_words_and_the_readmes_rules_as_text() {
    let desk = Desk::new();
    write_plain_game(&desk, "game", json!([{ "id": "kite", "name": "<i>Kite", "count": 7 }]));
    let readme = "# Kites\n\nA note.\n\n## Rules\n\nFly **high** <script>x</script> ![a](https://cards.invalid/a.png)\n\n```sh\nrun\n```\n\n## Files\n\nNone.";
    desk.write("game/README.md", readme);
    print(&desk, &["game", "--to", "rules"]);
    let page = desk.read("cards.html");
    for wanted in
        ["7 × &lt;i&gt;Kite, face down", "Wait for wind.", "Last until dusk.", "<strong>high</strong> &lt;script&gt;"]
    {
        assert!(page.contains(wanted), "{wanted} is not in {page}");
    }
    for unwanted in ["A note", "None.", "cards.invalid", "<code", "<script"] {
        assert!(!page.contains(unwanted), "{unwanted} is in {page}");
    }
}
