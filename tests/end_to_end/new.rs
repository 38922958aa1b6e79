//! `new`, and the games that it writes.

use super::support::{Desk, ROOT};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn read_with_comments(path: &Path) -> Value {
    jsonc_parser::parse_to_serde_value(&fs::read_to_string(path).unwrap(), &Default::default()).unwrap()
}

/// Requires that the file names a schema that is there, and gives both.
fn with_schema(path: &Path) -> (Value, Value) {
    let file = read_with_comments(path);
    let named = file["$schema"].as_str().unwrap_or_else(|| panic!("{} has no $schema", path.display()));
    let schema = fs::read_to_string(path.with_file_name(named)).unwrap();
    (file, serde_json::from_str(&schema).unwrap())
}

fn starts_a_sound_game(mechanic: &str) {
    let desk = Desk::new();
    desk.run(&["new", "dragon_duel", "--mechanic", mechanic]).exits(0).prints("cardwright play dragon_duel");
    assert_eq!(desk.json(&["validate", "dragon_duel"], 0)["diagnostics"], json!([]));
    assert_eq!(desk.json(&["test", "dragon_duel"], 0)["passed"], 1);
    let smoked = desk.json(&["smoke", "dragon_duel", "--games", "40"], 0);
    assert!(smoked["finished"].as_u64().unwrap() >= 38, "{smoked:#}");
    assert_eq!(smoked["never_reached"], json!([]));
    let played = desk.type_into(&["play", "dragon_duel", "--seed", "1"], &"1\n".repeat(3000));
    played.exits(0).prints("Dragon Duel").prints("Payoffs");

    let (game, schema) = with_schema(&desk.path("dragon_duel/game.json"));
    let key = match mechanic {
        "solo" => "player_mode",
        "social" => "subgenre",
        _ => "mechanic",
    };
    assert_eq!(game["briefing"][key], mechanic);
    let validator = jsonschema::validator_for(&schema).unwrap();
    validator.validate(&game).unwrap();
    validator.validate(&with_schema(&desk.path("dragon_duel/cards.json")).0).unwrap();
}

#[test]
fn deckbuild_starts_a_sound_game() {
    starts_a_sound_game("deckbuild");
}

#[test]
fn tricktake_starts_a_sound_game() {
    starts_a_sound_game("tricktake");
}

#[test]
fn tcg_starts_a_sound_game() {
    starts_a_sound_game("tcg");
}

#[test]
fn tactics_starts_a_sound_game() {
    starts_a_sound_game("tactics");
}

#[test]
fn shedding_starts_a_sound_game() {
    starts_a_sound_game("shedding");
}

#[test]
fn solo_starts_a_sound_game() {
    starts_a_sound_game("solo");
}

#[test]
fn social_starts_a_sound_game() {
    starts_a_sound_game("social");
}
#[test]
fn a_copy_plays_the_same_and_has_its_tests() {
    let desk = Desk::new();
    desk.run(&["new", "mine/copy", "--from", "starforge"]).exits(0);
    assert_eq!(desk.json(&["run", "mine/copy"], 0), desk.json(&["run", "starforge"], 0));
    assert_eq!(names_in(desk.path("mine/copy/tests")), names_in(format!("{ROOT}/games/starforge/tests")));
    with_schema(&desk.path("mine/copy/cards/basic.json"));
}

#[test]
fn a_copy_of_any_built_in_game_names_its_schema() {
    let desk = Desk::new();
    for game in names_in(format!("{ROOT}/games")) {
        desk.run(&["new", &game, "--from", &game]).exits(0);
        with_schema(&desk.path(&format!("{game}/game.json")));
    }
}

#[test]
fn nothing_is_overwritten_and_a_refusal_leaves_nothing() {
    let desk = Desk::new();
    desk.write("mine/notes.txt", "notes");
    for folder in ["mine", "mine/notes.txt"] {
        desk.run(&["new", folder, "--mechanic", "tcg"]).exits(2).complains("already exists");
    }
    desk.run(&["new", "mine/notes.txt/game", "--mechanic", "tcg"]).exits(2).complains("not a directory");
    desk.run(&["new", "other"]).exits(2).complains("--mechanic deckbuild|");
    desk.run(&["new", "other", "--mechanic", "deckbuilder"]).exits(2).complains("deckbuild");
    desk.run(&["new", "other", "--from", "starfroge"]).exits(2).complains("did you mean `starforge`");
    desk.run(&["new", "other", "--from", "hearts", "--mechanic", "tcg"]).exits(2);
    assert_eq!(names_in(desk.path("")), ["mine"]);
    assert_eq!(names_in(desk.path("mine")), ["notes.txt"]);
    assert_eq!(desk.read("mine/notes.txt"), "notes");
}

#[test]
fn a_fresh_repository_is_filled_in_place() {
    let desk = Desk::new();
    desk.write(".git/HEAD", "kept");
    desk.run(&["new", ".", "--mechanic", "shedding"]).exits(0);
    assert_eq!(names_in(desk.path("")), [".git", "cards.json", "game.json", "game.schema.json", "tests"]);
    assert_eq!(desk.read(".git/HEAD"), "kept");
}

#[cfg(unix)]
#[test]
fn an_odd_folder_name_stays_text_in_the_game_and_in_the_next_steps() {
    let (desk, folder) = (Desk::new(), r#"él "a" $b"#);
    desk.run(&["new", folder, "--mechanic", "tricktake"]).exits(0).prints(&format!("cardwright play '{folder}'"));
    desk.run(&["validate", folder]).exits(0).prints(r#"Él "a" $b is valid"#);
}
