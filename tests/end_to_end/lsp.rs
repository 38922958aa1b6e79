//! The language server, as an editor uses it. In a piece of text, `§` marks the cursor.

mod editor;

use super::support::{Desk, ROOT, assert_holds, game};
use cardwright_engine::Rng;
use editor::{Editor, offset, position};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const MAIN: &str = "game.json";
const RECORD: &str = "tests/carp.json";
const STRATEGY: &str = "strategies/keen.json";
const FILES: [&str; 6] = [MAIN, "places.json", "cards.csv", "eel.rhai", RECORD, STRATEGY];
const FILTER: &str = "it.water == 'fresh' || is_big(it)";

fn pond() -> Editor {
    Editor::new(&game("pond"))
}

fn list(response: &Value) -> &[Value] {
    response["result"].as_array().unwrap_or_else(|| panic!("no list in {response}"))
}

/// Each diagnostic of the last edit, as its code and the text that it marks.
fn marks(editor: &mut Editor, name: &str) -> Vec<String> {
    let found = editor.diagnostics(name);
    found.iter().map(|it| format!("{} {}", it["code"].as_str().unwrap(), editor.written(name, &it["range"]))).collect()
}

#[test]
fn faults_show_as_they_are_typed_in_their_own_file_and_are_fixed() {
    let mut editor = pond();
    for (name, old, new, mark) in [
        (MAIN, "{haul}", "{§hual}", "unknown-name hual"),
        (MAIN, "'fresh' ||", "'§frseh' ||", "unknown-value 'frseh'"),
        (MAIN, "\"briefing\"", "\"§breifing\"", "unknown-key \"breifing\""),
        ("places.json", "\"public\"", "\"§pubilc\"", "unknown-value \"pubilc\""),
        ("cards.csv", "3,salt", "3,§slat", "unknown-value slat"),
        ("eel.rhai", "+ haul", "+ §hual", "unknown-name hual"),
        (RECORD, "me.haul", "me.§hual", "unknown-property hual"),
        (RECORD, "\"move\"", "\"§mvoe\"", "unknown-key \"mvoe\""),
        (STRATEGY, "catch carp", "catch §crap", "unknown-value \"catch crap\""),
    ] {
        let (sound, at) = (editor.on_disk(name), editor.edit(name, old, new));
        assert_eq!(marks(&mut editor, name), [mark]);
        let here = position(&editor.text(name), at);
        let fixes = editor.ask_at("codeAction", name, at, json!({ "range": { "start": here, "end": here } }));
        assert!(!list(&fixes).is_empty(), "{mark}");
        editor.apply(&list(&fixes)[0]["edit"]);
        assert_eq!((editor.text(name), marks(&mut editor, name)), (sound, vec![]));
    }
    editor.edit(RECORD, "== 3", "== 4");
    assert!(marks(&mut editor, RECORD)[0].starts_with("expectation-failed"));
    editor.edit(MAIN, "\"trackers\": [", "\"trackers\": [{ \"id\": \"bait\" }, ");
    assert_eq!(marks(&mut editor, MAIN), ["unused-tracker \"bait\""]);
    editor.shut_down();
}

#[test]
fn an_edit_shows_faults_in_files_that_are_not_open() {
    let mut editor = pond();
    let has_faults = |published: &Value| published["diagnostics"] != json!([]);
    editor.edit("places.json", "\"net\"", "\"basket\"");
    assert_holds(&editor.wait_for(MAIN, has_faults)[0]["message"], "`net`");
    editor.point("places.json", "§net");
    editor.wait_for(MAIN, |published| !has_faults(published));
}

#[test]
fn half_typed_json_leaves_the_rest_working() {
    let mut editor = pond();
    let text = editor
        .on_disk(MAIN)
        .replace("\"Pond\" },", "\"Pond\" }")
        .replace(">= 3\"", ">= 3")
        .replace("\"goal\" }]", "\"gaol\" }]");
    editor.set(MAIN, &text.replace('\n', "\r\n"));
    let codes = Vec::from_iter(editor.diagnostics(MAIN).iter().map(|it| it["code"].clone()));
    assert_eq!(codes, ["syntax", "syntax", "unknown-name"]);
    editor.set(MAIN, &text);
    let hover = editor.ask_at("hover", MAIN, text.find("{haul}").unwrap() + 2, json!({}));
    assert_holds(&hover["result"]["contents"]["value"], "What you have caught.");
}

#[test]
fn completion_goes_by_type_and_place() {
    let mut editor = pond();
    let landing = "{ \"do\": \"land\", \"amount\": \"size\" }";
    for (name, old, new, wanted, unwanted) in [
        (MAIN, FILTER, "it.§", "weight water controller is_big", "hand len"),
        (MAIN, FILTER, "it.we§ight > 1", "weight", "hand"),
        (MAIN, FILTER, "it.water == '§", "fresh salt", "carp"),
        (MAIN, FILTER, "'§' == it.id", "carp eel", "fresh"),
        (MAIN, FILTER, "if net.any(|one| one.owner.§", "haul net left", "weight"),
        (MAIN, FILTER, "1 < §", "it haul net goal players", "self size"),
        (MAIN, FILTER, "net.§", "len filter is_full", "weight"),
        (MAIN, "is_big(it)\",", "is_big(it) && it.§", "weight", "hand"),
        (MAIN, "{haul}\\\"", "{event.§", "amount player", "weight"),
        (MAIN, "\"to\": \"net\"", "\"to\": \"§\"", "net hand", ""),
        (MAIN, "\"tracker\": \"haul\"", "\"tracker\": §", "haul", "net"),
        (MAIN, landing, "{ \"do\": \"§\" }", "land draw shuffle", "net"),
        (MAIN, landing, "{ \"do\": \"land\", \"§\" }", "amount when", "do count"),
        (MAIN, landing, "{ \"do\": \"draw\", § }", "count from when", "do cards"),
        (MAIN, landing, "{ \"do\": \"swap\", \"card\": \"net.top.§\" }", "weight", "len"),
        (MAIN, "\"cards\": \"all_cards\"", "\"cards\": \"§\"", "carp tuna", ""),
        ("places.json", "\"public\"", "\"§\"", "public hidden", "net"),
        ("places.json", "\"description\"", "\"§\"", "max_cards ordering", "owner"),
        ("eel.rhai", "+ haul);", "+ §", "haul net land", ""),
        ("cards.csv", "3,salt", "3,sa§lt", "fresh", "carp"),
        (RECORD, "me.haul", "me.§", "haul net", "weight"),
        (RECORD, "\"tuna\"", "\"§\"", "eel", "net"),
        (RECORD, "\"move\"", "\"§\"", "legal illegal", "arrange"),
        (STRATEGY, "it.weight", "it.§", "weight water", "haul"),
        (STRATEGY, "catch carp", "§", "catch wait", "carp"),
    ] {
        let at = editor.edit(name, old, new);
        let response = editor.ask_at("completion", name, at, json!({}));
        let labels = BTreeSet::from_iter(list(&response).iter().map(|item| item["label"].as_str().unwrap()));
        assert!(wanted.split(' ').all(|word| labels.contains(word)), "{new}: {labels:?}");
        assert!(!unwanted.split(' ').any(|word| labels.contains(word)), "{new}: {labels:?}");
        editor.edit(name, old, old);
    }
    let at = editor.edit(RECORD, "catch carp", "catch c§");
    let response = editor.ask_at("completion", RECORD, at, json!({}));
    assert_eq!(Vec::from_iter(list(&response).iter().map(|item| item["label"].clone())), ["catch carp", "catch tuna"]);
    assert_eq!(editor.written(RECORD, &list(&response)[0]["textEdit"]["range"]), "catch c");
}

#[test]
fn hover_gives_types_and_words() {
    let mut editor = pond();
    for (name, marked, words) in [
        (MAIN, "{h§aul}", &["tracker haul: a number", "What you have caught."][..]),
        (MAIN, "it.wa§ter", &["field water: a symbol: fresh, salt"]),
        (MAIN, "hand.a§ll(", &["true or false", "true of an empty list", "hand.all(it.suit == 'C')"]),
        (MAIN, "\"amount\": \"si§ze\"", &["size: a number"]),
        (MAIN, "is_b§ig(it)", &["is_big(catch) = catch.weight >= 3"]),
        (MAIN, "\"do\": \"cre§ate\"", &["Brings new cards into the game"]),
        (MAIN, "\"do\": \"la§nd\"", &["effect land(amount)", "Adds to your haul."]),
        (MAIN, "\"thre§shold\"", &["What the metric is compared with."]),
        ("cards.csv", "Land 1 mo§re.", &["on_catch", "\"land\""]),
        ("eel.rhai", "n§et.len", &["Your catch."]),
        (RECORD, "\"exp§ect\"", &["What must hold after the move."]),
    ] {
        let at = editor.point(name, marked);
        let hover = editor.ask_at("hover", name, at, json!({}));
        words.iter().for_each(|words| assert_holds(&hover["result"]["contents"]["value"], words));
    }
}

/// Each place as its file's name and the text there.
fn places(editor: &mut Editor, method: &str, name: &str, marked: &str) -> Vec<String> {
    let at = editor.point(name, marked);
    let response = editor.ask_at(method, name, at, json!({ "context": { "includeDeclaration": true } }));
    let place = |place: &Value| {
        let name = editor.name_of(place["uri"].as_str().unwrap());
        format!("{} {}", name.rsplit('/').next().unwrap(), editor.written(&name, &place["range"]))
    };
    list(&response).iter().map(place).collect()
}

#[test]
fn definitions_and_references_cross_files() {
    let mut editor = pond();
    for (name, marked, wanted) in [
        (MAIN, "\"to\": \"n§et\"", "places.json net"),
        (MAIN, "\"amount\": \"si§ze\"", "game.json size"),
        (MAIN, "| fi§sh.weight", "game.json fish"),
        (MAIN, "event.am§ount", "game.json amount"),
        (MAIN, "\"pla§ces.json\"", "places.json "),
        ("eel.rhai", "\"ha§ul\"", "game.json haul"),
        (RECORD, "catch ca§rp", "cards.csv carp"),
        (RECORD, "cat§ch carp", "game.json catch"),
    ] {
        assert_eq!(places(&mut editor, "definition", name, marked), [wanted], "{marked}");
    }
    let files = ["eel.rhai", "eel.rhai", MAIN, MAIN, MAIN, MAIN, MAIN, "keen.json", "carp.json", "carp.json"];
    assert_eq!(places(&mut editor, "references", MAIN, "\"id\": \"ha§ul\""), files.map(|file| format!("{file} haul")));

    let mut editor = Editor::new(&format!("{ROOT}/templates/tcg"));
    assert_eq!(places(&mut editor, "definition", MAIN, "\"to\": \"de§ck\""), ["game.json deck", "std.tcg.jsonc deck"]);
    let at = editor.point(MAIN, "\"to\": \"de§ck\"");
    assert_holds(&editor.ask_at("rename", MAIN, at, json!({ "newName": "library" }))["error"]["message"], "replaces");
}

#[test]
fn a_rename_reaches_every_file_and_keeps_the_game_sound() {
    let mut editor = pond();
    editor.save(
        "easy.json",
        r#"{ "include": ["game.json"], "economy": { "trackers": [{ "id": "haul", "starts_at": 1 }] } }"#,
    );
    for (name, marked, new) in [
        (MAIN, "{ha§ul}", "total"),
        ("places.json", "\"n§et\"", "basket"),
        (MAIN, "card.wei§ght", "kilos"),
        (MAIN, "\"amo§unt\": {", "how_much"),
        (MAIN, "\"id\": \"la§nd\"", "reel_in"),
        (MAIN, "\"as\": \"si§ze\"", "n"),
        (MAIN, "(cat§ch)", "one"),
        (MAIN, "is_b§ig(it)", "is_large"),
        (MAIN, "\"go§al\" }]", "target_haul"),
        (RECORD, "catch ca§rp", "koi"),
        (RECORD, "cat§ch koi", "hook"),
    ] {
        let at = editor.point(name, marked);
        let response = editor.ask_at("rename", name, at, json!({ "newName": new }));
        assert!(response["error"].is_null(), "{marked}: {response}");
        editor.apply(&response["result"]);
    }
    editor.run("validate");
    editor.run("test");
    assert!(editor.on_disk("easy.json").contains("total") && editor.on_disk(STRATEGY).contains("hook koi"));
    assert!(editor.on_disk("cards.csv").contains("kilos") && editor.on_disk(MAIN).contains("event.how_much"));
    for (new, why) in [("hand", "already"), ("me", "built-in"), ("my haul", "cannot be a name")] {
        let at = editor.point(MAIN, "{to§tal}");
        assert_holds(&editor.ask_at("rename", MAIN, at, json!({ "newName": new }))["error"]["message"], why);
    }
}

#[test]
fn a_default_zone_is_renamed_only_once_every_effect_names_it() {
    let rename = |zone: &str, effect: Value| {
        let mut editor = pond();
        let main = json!({ "briefing": { "game_name": "Draw" }, "content": { "cards": [{ "id": "carp" }] },
            "topology": { "zones": [{ "id": "deck" }, { "id": "hand", "owner": "per_player" }] },
            "flow": { "setup": { "do": "create", "cards": "carp", "to": "deck" },
                      "phases": [{ "id": "main", "on_start": effect, "allowed_actions": [{ "id": "pass" }] }],
                      "game_length_cap": { "turns": 2 } } });
        editor.save("draw.json", &main.to_string());
        let at = editor.point("draw.json", &format!("\"id\":\"§{zone}\""));
        editor.ask_at("rename", "draw.json", at, json!({ "newName": "heap" }))
    };
    for (zone, remedy) in [("deck", "a `from`"), ("hand", "a `to`")] {
        let refusal = &rename(zone, json!({ "do": "draw" }))["error"]["message"];
        assert_holds(refusal, &format!("`{zone}` is a default zone"));
        assert_holds(refusal, "draw.json line 1 uses without naming it");
        assert_holds(refusal, &format!("give each `draw` and `deal` {remedy}"));
        let response = rename(zone, json!({ "do": "draw", "from": "deck", "to": "hand" }));
        assert!(response["result"]["changes"].is_object(), "{response}");
    }
}

/// Each of these leaves a game with no fault, so only its record can tell.
#[test]
fn a_rename_that_would_fail_a_record_is_refused() {
    // The move's `net` is a word to choose, and only looks like the zone.
    let mut editor = pond();
    let call = r#"{ "id": "call", "choose": [{ "as": "word", "from": "['net', 'rod']" }] }, { "id": "wait""#;
    editor.save(MAIN, &editor.on_disk(MAIN).replace(r#"{ "id": "wait""#, call));
    editor.save("tests/call.json", r#"{ "steps": [{ "move": "call net" }] }"#);
    let at = editor.point("places.json", "\"n§et\"");
    let response = editor.ask_at("rename", "places.json", at, json!({ "newName": "basket" }));
    assert_holds(&response["error"]["message"], "tests/call.json line 1");

    // The script knows the card by a part of its id.
    let mut editor = pond();
    editor.save("eel.rhai", r#"for fish in hand { if fish.id.starts_with("tu") { increment_tracker("haul", 9); } }"#);
    let step =
        json!({ "arrange": { "zones": { "hand": ["eel", "tuna"] } }, "move": "catch eel", "expect": "haul == 10" });
    editor.save("tests/eel.json", &json!({ "steps": [step] }).to_string());
    editor.run("test");
    let at = editor.point("tests/eel.json", "tu§na");
    let response = editor.ask_at("rename", "tests/eel.json", at, json!({ "newName": "cod" }));
    assert_holds(&response["error"]["message"], "tests/eel.json line 1");
}

/// Each coloured piece of a file, with its colour.
fn colours(editor: &mut Editor, name: &str) -> Vec<String> {
    let (response, text) = (editor.ask_at("semanticTokens/full", name, 0, json!({})), editor.text(name));
    let numbers: Vec<usize> = serde_json::from_value(response["result"]["data"].clone()).unwrap_or_default();
    let (legend, mut line, mut start) = (&editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"], 0, 0);
    let piece = |token: &[usize]| {
        (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
        let [from, to] = [start, start + token[2]].map(|at| offset(&text, &json!({ "line": line, "character": at })));
        format!("{} {}", &text[from..to], legend[token[3]].as_str().unwrap())
    };
    numbers.chunks(5).map(piece).collect()
}

#[test]
fn a_file_has_an_outline_and_colours() {
    let mut editor = pond();
    editor.point(MAIN, "§{");
    let outline = editor.ask_at("documentSymbol", MAIN, 0, json!({}));
    let names = BTreeSet::from_iter(
        list(&outline).iter().map(|it| format!("{}/{}", it["containerName"], it["name"]).replace('"', "")),
    );
    assert!(
        ["flow/angle", "angle/catch", "fish/weight", "defs/is_big", "land/amount"].iter().all(|it| names.contains(*it)),
        "{names:?}"
    );
    let found = colours(&mut editor, MAIN).join(", ");
    let filter =
        "it parameter, . operator, water property, == operator, 'fresh' enumMember, || operator, is_big function";
    assert!(found.contains(filter) && found.contains("log macro, haul property"), "{found}");
}

#[test]
fn no_edit_crashes_the_server_or_gets_a_place_outside_the_text() {
    const SCRAPS: [&str; 20] =
        ["", "", "\"", "'", "{", "}", "[", "]", ",", ":", "\n", ".", "\\", "\\u00", "é", "鯉", "🐟", "“", "/*", "it."];
    let (mut editor, mut rng) = (pond(), Rng::new(21, 0));
    let rounds = std::env::var("CARDWRIGHT_EDITS").map_or(40, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let name = if round % 2 == 0 { MAIN } else { FILES[rng.below(FILES.len())] };
        editor.set(name, &editor.on_disk(name));
        for _ in 0..3 {
            let text = editor.text(name);
            let start = text.floor_char_boundary(rng.below(text.len() + 1));
            let longest = [1, 3, 40][rng.below(3)];
            editor.type_over(
                name,
                start..text.floor_char_boundary(start + rng.below(longest)),
                SCRAPS[rng.below(SCRAPS.len())],
            );
            marks(&mut editor, name);
            colours(&mut editor, name);
            let anywhere = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 999 } });
            for method in ["completion", "hover", "definition", "references", "rename", "documentSymbol", "codeAction"]
            {
                let response = editor.ask_at(method, name, start, json!({ "newName": "other", "range": anywhere }));
                assert!(response["error"].is_null() || method == "rename", "{response}");
            }
        }
        editor.set(name, &editor.on_disk(name));
    }
    editor.shut_down();
}

#[test]
fn the_schemas_of_records_and_strategies_are_current_and_tell_right_from_wrong() {
    for (kind, folder, wrong) in [
        ("record", "tests", json!({ "steps": [{ "mvoe": "pass" }] })),
        ("strategy", "strategies", json!({ "rules": [{ "when": "true" }] })),
    ] {
        let (path, printed) =
            (format!("{ROOT}/schema/{kind}.schema.json"), Desk::new().run(&["schema", kind]).exits(0).stdout);
        if std::env::var_os("UPDATE_SCHEMA").is_some_and(|value| value == "1") {
            std::fs::write(&path, &printed).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == printed,
            "{path} is stale: run `UPDATE_SCHEMA=1 cargo test`"
        );
        let validator = jsonschema::validator_for(&serde_json::from_str(&printed).unwrap()).unwrap();
        assert!(!validator.is_valid(&wrong));
        let games = std::fs::read_dir(format!("{ROOT}/games")).unwrap().map(|entry| entry.unwrap().path());
        let folders = games.chain([game("pond").into()]).filter_map(|game| std::fs::read_dir(game.join(folder)).ok());
        for file in folders.flatten().map(|entry| entry.unwrap().path()) {
            let written = cardwright_format::read_json("", &std::fs::read(&file).unwrap()).0.unwrap().to_json();
            assert!(validator.is_valid(&written), "{}", file.display());
        }
    }
}
