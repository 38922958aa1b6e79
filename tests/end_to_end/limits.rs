//! Games that go past each of the limits of `docs/limits.md`, alone and in combination. They run with 1 GB of memory.

#![cfg(unix)]

mod folder;
mod loading;
mod playing;
mod scripts;

use super::support::Desk;
use serde_json::{Map, Value, json};
use std::process::Command;

const LARGEST: i64 = 1 << 53;

/// A game that is sound and ends, for others to include.
fn base() -> Value {
    json!({
        "economy": { "trackers": [{ "id": "gold" }] },
        "topology": { "zones": [{ "id": "deck" }, { "id": "pile", "visibility": "public" }] },
        "flow": {
            "setup": { "do": "create", "cards": "pawn", "count": 3, "to": "pile" },
            "phases": [{ "id": "main", "allowed_actions": [{ "id": "go" }] }],
            "win_conditions": [{ "id": "late", "when": "turn > 1" }],
        },
        "content": { "cards": [{ "id": "pawn", "token": true }] },
    })
}

/// Runs the program with little memory. The limit on processor time turns a hang into a failure, and is far above
/// what any refusal takes.
fn capped(desk: &Desk, arguments: &[&str]) -> Value {
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 1048576; ulimit -t 120; exec "$@" --json"#, "sh", env!("CARGO_BIN_EXE_cardwright")])
        .args(arguments)
        .current_dir(desk.path(""))
        // Each thread reserves addresses that count towards the cap, so their number must not depend on the machine.
        .env("RAYON_NUM_THREADS", "2")
        .envs(super::support::QUICK_BOTS)
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{arguments:?} ended with {}: {complaint:.1000}", output.status);
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Requires just one error, with a place, a remedy, this code and these words.
#[track_caller]
fn only_error(document: &Value, code: &str, words: &str) -> Value {
    let failures = document["failures"].as_array().into_iter().flatten().map(|failure| &failure["diagnostic"]);
    let all = document["diagnostics"].as_array().into_iter().flatten().chain(failures);
    let errors = Vec::from_iter(all.filter(|found| found["severity"] == "error"));
    let [error] = errors[..] else { panic!("not one error: {:.2000}", document.to_string()) };
    assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "{error}");
    assert!(error["hint"].is_string() && error["file"] != "", "{error}");
    error.clone()
}

fn desk_with(mut game: Value) -> Desk {
    let desk = Desk::new();
    game["include"] = json!(["base.json"]);
    desk.write("base.json", base());
    desk.write("game.json", game);
    desk
}

#[track_caller]
fn refused(game: Value, code: &str, words: &str) {
    only_error(&capped(&desk_with(game), &["validate", "."]), code, words);
}

/// The game loads, and fails in play. Gives the JSON pointer of the place.
#[track_caller]
fn fails(game: Value, code: &str, words: &str) -> String {
    only_error(&capped(&desk_with(game), &["run", "."]), code, words)["pointer"].as_str().unwrap().to_owned()
}

/// A game whose one action has these keys.
fn acting(mut action: Value) -> Value {
    action["id"] = "go".into();
    json!({ "flow": { "phases": [{ "id": "main", "allowed_actions": [action] }] } })
}

fn doing(effect: Value) -> Value {
    acting(json!({ "effect": effect }))
}

fn working_out(expression: &str) -> Value {
    doing(json!({ "do": "set_tracker", "tracker": "gold", "to": expression }))
}

fn repeat(times: i64, effect: Value) -> Value {
    json!({ "do": "repeat", "times": times, "effect": effect })
}

/// The game with a value at a path such as `economy.trackers`.
fn with(mut game: Value, path: &str, value: Value) -> Value {
    *path.split('.').fold(&mut game, |object, key| &mut object[key]) = value;
    game
}

fn list(length: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..length).map(item).collect()
}

/// Defs from `d0` on, each made from the name of the next.
fn chain(length: usize, body: impl Fn(String) -> Value, last: Value) -> Value {
    let links = (0..length).map(|n| (format!("d{n}"), body(format!("d{}", n + 1))));
    links.chain([(format!("d{length}"), last)]).collect::<Map<_, _>>().into()
}

fn doubling(length: usize, last: Value) -> Value {
    chain(length, |next| format!("{next} + {next}").into(), last)
}
