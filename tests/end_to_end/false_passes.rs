//! Checks that must not pass what is broken, nor fail what is sound.

use super::support::{Desk, assert_holds, game};
use serde_json::{Value, json};

/// A desk whose `game.json` is the sound game Candles with these changes.
fn candles(mut changes: Value) -> Desk {
    let desk = Desk::new();
    desk.write("base.json", std::fs::read_to_string(game("broken/base.json")).unwrap());
    changes["include"] = json!(["base.json"]);
    desk.write("game.json", changes);
    desk
}

fn evening(keys: Value) -> Value {
    let mut phase = keys;
    phase["id"] = json!("evening");
    json!({ "flow": { "phases": [phase] } })
}

fn burning(mut keys: Value) -> Value {
    keys["id"] = json!("burn");
    evening(json!({ "allowed_actions": [keys] }))
}

/// Smoke finds the failure, and its record shows it again.
#[track_caller]
fn smoke_finds(desk: &Desk, code: &str) {
    let failure = &desk.json(&["smoke", ".", "--games", "4"], 1)["failures"][0];
    assert_eq!(failure["code"], code, "{failure:#}");
    assert_holds(&failure["diagnostic"]["file"], "game.json");
    assert_eq!(desk.json(&["test", ".", failure["record"].as_str().unwrap()], 1)["diagnostics"][0]["code"], code);
}

const NO_CARD: &str = "{hand.find(it.height > 9).height}";

#[test]
fn log_texts_fail_in_every_check() {
    for changes in [
        evening(json!({ "on_start": { "do": "log", "text": NO_CARD } })),
        burning(json!({ "log": NO_CARD })),
        // A move that only moves a card is played by a shorter way.
        burning(json!({ "log": NO_CARD, "effect": [] })),
    ] {
        let desk = candles(changes);
        smoke_finds(&desk, "none-used");
        desk.write("t.json", json!({ "chance": [["candle1", "candle2", "candle3", "candle4", "candle5", "candle6"]], "steps": [{ "move": "burn candle1" }] }));
        for call in [
            &["test", ".", "t.json"][..],
            &["simulate", ".", "--bots", "random"],
            &["simulate", ".", "--bots", "random", "--brief"],
        ] {
            assert_eq!(desk.json(call, 1)["diagnostics"][0]["code"], "none-used", "{call:?}");
        }
    }
}

#[test]
fn what_only_a_table_works_out_fails_in_smoke() {
    let prompt = burning(json!({ "effect": { "do": "choose", "as": "n", "from": "1..3", "prompt": NO_CARD } }));
    smoke_finds(&candles(prompt), "none-used");
    smoke_finds(&candles(json!({ "bots": { "evaluation": "10 / light" } })), "division-by-zero");
    let mut shown = burning(json!({ "effect": [] }));
    shown["rules"] = json!([{ "id": "melt", "modify": "height", "of": "table", "add": "1 / light" }]);
    smoke_finds(&candles(shown), "division-by-zero");
}

#[test]
fn a_saved_game_opens_though_its_table_has_a_fault() {
    let desk = candles(json!({ "bots": { "evaluation": "10 / light" } }));
    desk.run(&["run", ".", "--bots", "random", "--record", "saved.json"]).exits(0);
    desk.run(&["replay", "saved.json"]).exits(0);
}

#[test]
fn a_game_that_never_ends_fails_smoke() {
    let mut changes = evening(json!({ "repeat": "once", "allowed_actions": [{ "id": "wait" }] }));
    changes["params"] = json!({ "lasting": { "default": false } });
    changes["flow"]["win_conditions"] = json!([{ "id": "brightest", "when": "!lasting" }]);
    let desk = candles(changes);
    for limit in ["100000", "20"] {
        let report = desk.json(&["smoke", ".", "--games", "4", "--max-decisions", limit], 1);
        assert_eq!((&report["finished"], &report["failures"][0]["code"]), (&json!(2), &json!("never-ends")));
        assert_holds(&report["failures"][0]["message"], "lasting=true");
    }
}

#[test]
fn random_decks_keep_to_the_deck_rules() {
    let desk = Desk::new();
    let rare = json!({ "do": "set_tracker", "tracker": "hp", "to": 1 });
    desk.write("game.json", json!({
        "schema": { "types": [{ "id": "hero" }, { "id": "unit" }] },
        "economy": { "trackers": [{ "id": "hp" }] },
        "topology": { "zones": [{ "id": "hand", "owner": "per_player", "visibility": "public" }] },
        "content": {
            "cards": [{ "id": "queen", "type": "hero" }, { "id": "imp", "type": "unit" }, { "id": "elf", "type": "unit" },
                      { "id": "owl", "type": "unit", "abilities": { "on_show": rare } }],
            "decks": [{ "id": "first", "cards": { "queen": 1, "imp": 2, "elf": 2 } }],
            "deck_rules": { "min_cards": 5, "max_copies": 2, "parts": [{ "of": "hero", "min_cards": 1, "max_cards": 1 }] },
        },
        "flow": {
            "setup": [{ "do": "create", "for": "players", "cards": "chosen_deck", "to": "hand" }],
            "invariants": [{ "id": "legal", "holds": "hand.count(it.type == 'hero') == 1 && hand.count(it.id == 'imp') <= 2" }],
            "phases": [{ "id": "main", "allowed_actions": [{ "id": "show", "from": "hand", "ability": "on_show", "ability_optional": true }] }],
            "win_conditions": [{ "id": "over", "when": "round > 2" }],
        },
    }));
    // Only a random deck has the owl.
    assert_eq!(desk.json(&["smoke", ".", "--games", "100"], 0)["never_reached"], json!([]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_results_of_smoke() {
    use std::io::{BufRead, BufReader};
    let desk = Desk::new();
    let mut child = desk
        .command(&["smoke", &game("broken/stuck.json"), "--games", "1000000000", "--threads", "1", "--json"])
        .spawn()
        .unwrap();
    // The first line of progress shows that games have been played.
    let mut progress = BufReader::new(child.stderr.take().unwrap());
    progress.read_line(&mut String::new()).unwrap();
    assert!(std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["interrupted"]), (Some(1), &json!(true)));
    assert!(desk.path(report["failures"][0]["record"].as_str().unwrap()).exists());
}

#[test]
fn a_misspelt_move_under_illegal_fails() {
    let desk = candles(json!({}));
    let test = |illegal: &str, code| {
        let zones = json!({ "hand": ["candle1"] });
        desk.write("t.json", json!({ "steps": [{ "arrange": { "zones": zones }, "illegal": [illegal] }] }));
        desk.json(&["test", ".", "t.json"], code)["diagnostics"].clone()
    };
    for (illegal, code, hint) in [
        ("brun", "unknown-action", "`burn`"),
        ("throw candle2", "unknown-action", "`burn`"),
        ("burn candel2", "unknown-value", "`candle2`"),
        ("burn candle2@hnad", "unknown-value", "`hand`"),
        ("burn candle2 saet1", "unknown-value", "expected"),
        ("burn \"candle2", "illegal-move", "picks"),
        ("", "illegal-move", "picks"),
    ] {
        let diagnostic = &test(illegal, 1)[0];
        assert_eq!(diagnostic["code"], code, "{illegal}");
        assert_holds(&diagnostic["hint"], hint);
    }
    for meant in ["burn", "burn candle2", "burn candle2@seat1.hand#2", "burn candle1 seat1", "burn 3", "burn 1,2"] {
        assert_eq!(test(meant, 0), json!([]), "{meant}");
    }
    assert_eq!(test("pass", 0)[0]["severity"], "warning");
}

#[test]
fn a_move_that_is_only_ambiguous_is_not_illegal() {
    let desk = candles(burning(json!({ "from": "hand + table" })));
    let arrange = json!({ "zones": { "hand": ["candle1"], "table": ["candle1"] } });
    desk.write("t.json", json!({ "steps": [{ "arrange": arrange, "illegal": ["burn candle1"] }] }));
    assert_holds(&desk.json(&["test", ".", "t.json"], 1)["diagnostics"][0]["message"], "candle1@hand");
}

#[test]
fn every_record_is_checked_or_named() {
    let desk = candles(json!({}));
    for name in ["a.jsonc", "b.JSON", "deep/c.json", "d.json.txt", "._a.jsonc", ".trash/e.json"] {
        desk.write(&format!("tests/{name}"), json!({ "steps": [{ "expect": "false" }] }));
    }
    assert_eq!(desk.json(&["test", "."], 1)["failed"], 3);
    desk.run(&["test", "."]).prints("d.json.txt").never_prints("._a").never_prints(".trash");
}

#[test]
fn validate_says_when_it_stops_early() {
    let rule = |n| json!({ "id": format!("c{n}"), "attributes": { "height": 1 }, "abilities": { "lit": { "do": "shuffle", "target": format!("z{n}") } } });
    let desk = candles(json!({ "content": { "cards": Vec::from_iter((0..2_100).map(rule)) } }));
    let output = desk.run(&["validate", "."]).exits(1).prints("error[too-many-faults]");
    assert!(output.stdout.lines().last().unwrap().contains("stopped early"));
}

#[test]
fn validate_looks_for_the_images_of_hints() {
    let desk = candles(json!({ "display": { "card_back": { "image": "art/back.png" } } }));
    desk.run(&["validate", "."]).exits(0).prints("warning[missing-image]");
    desk.write("art/back.png", "");
    desk.run(&["validate", "."]).exits(0).never_prints("missing-image");
}

#[test]
fn a_decision_too_costly_to_list_is_measured_but_fails_smoke() {
    // For a first pick over 4, all the later ones must be tried to learn that it leads nowhere.
    let costly = "(0..100000).sum(it + second) > (first - 4) * 10000000000";
    let picks = json!([{ "as": "first", "from": "1..9" }, { "as": "second", "from": "1..31" }]);
    let action = json!({ "id": "count", "choose": picks, "when": costly });
    let mut changes = evening(json!({ "repeat": "once", "allowed_actions": [action] }));
    changes["flow"]["win_conditions"] = json!([{ "id": "brightest", "when": "true" }]);
    let desk = candles(changes);
    let report = desk.json(&["simulate", ".", "--bots", "random", "--games", "1"], 0);
    assert!(report["unlisted_decisions"].as_u64() > Some(0), "{report:#}");
    assert_eq!(desk.json(&["smoke", ".", "--games", "1"], 1)["failures"][0]["code"], "too-costly");
}
