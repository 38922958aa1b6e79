//! Files as people save them, and the slips that they make: each gives one error, which names the cause and the fix.

use super::support::{Desk, ROOT, assert_holds};
use serde_json::Value;
use std::fs;

/// The errors of a built-in game in one of whose files the first `old` has become `new`.
fn errors_with(file: &str, old: &str, new: &str) -> Vec<Value> {
    let (desk, game) = (Desk::new(), file.split('/').next().unwrap());
    let mut folders = vec![game.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(format!("{ROOT}/games/{folder}")).unwrap().map(Result::unwrap) {
            let name = format!("{folder}/{}", entry.file_name().to_str().unwrap());
            match fs::read_to_string(entry.path()) {
                _ if entry.path().is_dir() => folders.push(name),
                Ok(text) => desk.write(&name, text),
                Err(_) => {}
            }
        }
    }
    let text = desk.read(file);
    assert!(text.contains(old), "`{old}` is not in {file}");
    desk.write(file, text.replacen(old, new, 1));
    let document = desk.json(&["validate", game], 1);
    document["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error").cloned().collect()
}

#[track_caller]
fn one_error(file: &str, old: &str, new: &str, message: &str, hint: &str) {
    let errors = errors_with(file, old, new);
    assert_eq!(errors.len(), 1, "{errors:#?}");
    assert_holds(&errors[0]["message"], message);
    assert_holds(&errors[0]["hint"], hint);
}

#[test]
fn a_renamed_declaration_is_one_error_that_lists_its_other_uses() {
    let others = "the same fault is at line ";
    one_error(
        "fiefdom/game.json",
        r#""id": "discard""#,
        r#""id": "discards""#,
        "`discard`",
        "did you mean `discards`?",
    );
    one_error("grid_tactics/game.json", r#""id": "board""#, r#""id": "arena""#, "`board`", " more)");
    one_error("cribbage/game.json", r#""id": "count""#, r#""id": "total""#, "`count`", others);
    one_error(
        "mana_duel/rules.json",
        r#""id": "Relic""#,
        r#""id": "Trinket""#,
        "card type `Relic`",
        "is at cards.json line ",
    );
    one_error("courtiers/game.json", r#""id": "rank""#, r#""id": "Rank""#, "`rank`", "Letter case matters");
}

#[test]
fn what_is_wrong_with_many_cards_is_one_error() {
    one_error("mana_duel/game.json", r#""DUEL""#, r#""DUAL""#, "not legal in `DUAL`", "the same fault is at");
    one_error("grid_tactics/game.json", r#""id": "element""#, r#""id": "school""#, "`school`", "the same fault is at");
}

#[test]
fn what_a_faulty_value_declares_is_not_missed_as_well() {
    one_error("goofspiel/game.json", r#""topology""#, r#""board""#, "unknown key `board`", "`topology`");
    one_error("cribbage/game.json", r#""trackers""#, r#""counters""#, "unknown key `counters`", "`trackers`");
    one_error(
        "courtiers/game.json",
        r#""cards": [
"#,
        r#""library": [
"#,
        "unknown key `library`",
        "`cards`",
    );
    one_error("crazy_eights/game.json", r#""while""#, r#""as_long_as""#, "unknown key", "`while`");
}

#[test]
fn a_faulty_type_is_not_blamed_on_what_uses_it() {
    one_error("lanterns/game.json", r#""type": "bool""#, r#""type": "yes_or_no""#, "unknown value", "`bool`");
    one_error("lanterns/game.json", r#""type": "bool", "#, "", "a number", "`colour_told` has no `type`");
    one_error("scopa/game.json", r#""type": "player", "#, "", "a number", "`last_capturer` has no `type`");
}

#[test]
fn a_slip_of_the_keyboard_is_named() {
    one_error("scopa/game.json", "score >= target", "score ≥ target", "`≥`", "write `>=`");
    one_error("scopa/game.json", r#""default": 11"#, r#""default": "11""#, "`target`", "remove the quotes");
    one_error("scopa/game.json", "{\n", "```json\n{\n", "Markdown", "remove this line");
    one_error(
        "starforge/game.json",
        r#""ability": "scrap""#,
        r#""ability": "Scrap""#,
        "`Scrap`",
        "did you mean `scrap`?",
    );
    one_error("starforge/cards/thorn.json", "scripts/", "scripts\\t", "there is no file", "write `/`");
}

#[test]
fn an_id_with_a_hyphen_is_one_error() {
    let desk = Desk::new();
    let text = fs::read_to_string(format!("{ROOT}/games/scopa/game.json")).unwrap();
    desk.write("game.json", text.replace("sweeps", "clean-sweeps").replace("it.clean-sweeps", "2 * clean-sweeps"));
    desk.run(&["validate", "."]).exits(1).prints("rename it `clean_sweeps`").prints("failed: 1 error");
}

#[test]
fn a_bracket_that_is_left_open_is_found_by_the_indentation() {
    let errors = errors_with("scopa/game.json", "\"*\": 10 } },", "\"*\": 10 },");
    let text = fs::read_to_string(format!("{ROOT}/games/scopa/game.json")).unwrap();
    let line = text.lines().position(|line| line.contains("\"tables\"")).unwrap() + 1;
    assert_eq!((errors.len(), &errors[0]["line"]), (1, &line.into()));
}

#[test]
fn only_the_listed_numbers_of_players_can_play() {
    Desk::new().run(&["run", "scopa", "--players", "3"]).exits(2).complains("is for 2 or 4 players, not 3");
    one_error("scopa/game.json", "[2, 4]", "[2, 40]", "40 does not fit", "1 to 16");
    one_error("scopa/game.json", "[2, 4]", "[]", "no number of players", "[2, 4]");
}

#[test]
fn a_key_in_the_wrong_place_is_sent_to_the_right_one() {
    let in_file =
        |new: &str, hint: &str| one_error("kuhn_poker/game.json", "{\n", &format!("{{ {new},\n"), "unknown key", hint);
    in_file(r#""zones": []"#, "`zones` belongs in `topology`");
    in_file(r#""game_name": "Pot""#, "`game_name` belongs in `briefing`");
    in_file(r#""starts_at": 1"#, "in an entry of `economy.trackers`");
    in_file(r#""ignore_warnings": []"#, "did you mean `$ignore_warnings`?");
    one_error("kuhn_poker/game.json", r#""game_name""#, r#""flow": {}, "game_name""#, "`flow`", "at the top level");
    one_error("courtiers/game.json", r#""id": "informer""#, r#""id": "informer", "wit": 2"#, "`wit`", "attributes");
}

#[test]
fn separate_mistakes_stay_separate() {
    let two = r#"{ "zzz": 1, "rules": [{ "on": "turn_start", "when": "nope", "effect": { "do": "shuffle", "target": "nada" } }],
"#;
    assert_eq!(errors_with("kuhn_poker/game.json", "{\n", two).len(), 3);
}

#[test]
fn every_kind_of_file_reads_the_same_however_it_is_saved() {
    let files = [
        (
            "game.json",
            "// the game\n{ \"include\": [\"part.json\",], \"content\": { \"cards\": [{ \"id\": \"é\" },] },\n}",
        ),
        (
            "part.json",
            r#"{ /* zones */ "topology": { "zones": [{ "id": "pile" }] }, "economy": { "trackers": [{ "id": "gold" }] },
                 "flow": { "setup": { "do": "script", "file": "a.rhai" },
                   "phases": [{ "id": "main", "allowed_actions": [{ "id": "go" }, { "id": "café" },] }],
                   "win_conditions": [{ "id": "late", "when": "turn > 4" }], } }"#,
        ),
        ("a.rhai", "// the start\nset_tracker(`gold`, `é\n`.len);\n"),
        ("tests/one.json", "// a test\n{ \"steps\": [{ \"move\": \"café\", \"expect\": \"gold == 2\", },],\n}"),
        ("plan.json", "// a bot\n{ \"rules\": [{ \"prefer\": \"café\", },],\n}"),
    ];
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let logs = encodings.map(|encode| {
        let desk = Desk::new();
        fs::create_dir(desk.path("tests")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), encode(text)).unwrap());
        desk.run(&["test", "."]).exits(0);
        desk.run(&["run", ".", "--bots", "plan.json"]).exits(0).prints("café").never_prints(": go").stdout
    });
    assert!(logs.iter().all(|log| *log == logs[0]));
}

#[test]
fn imported_text_that_nothing_reads_is_warned_of() {
    let desk = Desk::new();
    desk.write("cards.csv", "id,name,text\nox,Ox,\nowl,Owl,Draw a card.\nelk,Elk,Gain 2.\n");
    desk.write(
        "game.json",
        r#"{ "topology": { "zones": [{ "id": "pile" }] }, "content": { "card_files": ["cards.csv"] },
             "flow": { "setup": { "do": "create", "cards": "all_cards", "to": "pile" },
                       "phases": [{ "id": "main", "allowed_actions": [{ "id": "go" }] }] } }"#,
    );
    let warned = desk.run(&["validate", "."]).exits(0).prints("warning[unread-text]");
    warned.prints("the card `owl`, nor that of 1 other").prints("cards.csv:3");
}
