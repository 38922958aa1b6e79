//! What every game in `games/` must pass. A new folder there is tested with no change here.

use super::support::{Desk, ROOT};
use cardwright::Game;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[test]
fn the_founding_games_are_built_in() {
    for name in ["grid_tactics", "skybid", "starforge"] {
        assert!(Game::builtin_names().any(|known| known == name), "{name}");
    }
}

#[test]
fn each_validates_with_no_warning() {
    for name in Game::builtin_names() {
        assert_eq!(Desk::new().json(&["validate", name], 0)["diagnostics"], json!([]), "{name}");
    }
}

#[test]
fn each_passes_its_records() {
    for name in Game::builtin_names() {
        Desk::new().run(&["test", name]).exits(0).never_prints("warning");
    }
}

#[test]
fn each_passes_a_short_smoke_with_everything_reached() {
    for name in Game::builtin_names() {
        // Games that last thousands of decisions are played fewer times.
        let length =
            Desk::new().json(&["simulate", name, "--games", "4", "--bots", "random", "--brief"], 0)["decisions"]
                .as_u64()
                .unwrap()
                / 4;
        let games = (60_000 / length).clamp(4, 100);
        let report = Desk::new().json(&["smoke", name, "--games", &games.to_string()], 0);
        assert_eq!(report["never_reached"], json!([]), "{name}");
        assert!(report["finished"].as_u64().unwrap() * 100 >= 95 * games, "{name}: {report}");
    }
}

#[test]
fn each_replays_from_its_own_record() {
    for name in Game::builtin_names() {
        let desk = Desk::new();
        let played = desk.json(&["run", name, "--seed", "11", "--record", "r.json"], 0);
        assert!(desk.json(&["replay", "r.json"], 0)["log"] == played["log"], "{name}");
    }
}

/// A playthrough's first line is the command that printed the rest. `UPDATE_PLAYTHROUGHS=1` writes them again.
#[test]
fn each_has_a_readme_and_a_current_playthrough() {
    for name in Game::builtin_names() {
        let folder = Path::new(ROOT).join("games").join(name);
        assert!(folder.join("README.md").is_file(), "{name}");
        let committed = std::fs::read_to_string(folder.join("playthrough.txt")).unwrap_or_default();
        let first_line = committed.lines().next().map_or(format!("$ cardwright run {name} --seed 1"), str::to_owned);
        let arguments: Vec<&str> = first_line.split(' ').skip(2).collect();
        let current = format!("{first_line}\n{}", Desk::new().run(&arguments).exits(0).stdout);
        if std::env::var_os("UPDATE_PLAYTHROUGHS").is_some() {
            std::fs::write(folder.join("playthrough.txt"), current).unwrap();
        } else {
            assert!(
                committed == current,
                "{name} now plays differently: run the tests with UPDATE_PLAYTHROUGHS=1, and read the diff"
            );
        }
    }
}

#[test]
fn each_is_played_to_the_end_through_a_pipe() {
    for name in Game::builtin_names() {
        let is_match = Desk::new().run(&["run", name, "--max-decisions", "1"]).stdout.contains("deals=0");
        let arguments =
            [&["play", name, "--seed", "2"][..], if is_match { &["--param", "deals=2"] } else { &[] }].concat();
        // Where a number is picked, 1 may not be among those offered.
        Desk::new().type_into(&arguments, &"1\n1\n1\n2\n".repeat(10_000)).exits(0).prints("Payoffs");
    }
}

fn read(path: &Path) -> Value {
    jsonc_parser::parse_to_serde_value(&std::fs::read_to_string(path).unwrap(), &Default::default()).unwrap()
}

/// A file of a game's definition, and all that it includes.
fn definition_files(path: PathBuf) -> Vec<PathBuf> {
    let game = read(&path);
    let included = game["include"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let own = included.filter(|name| !name.starts_with("std:")).map(|name| path.with_file_name(name));
    own.flat_map(definition_files).chain([path.clone()]).collect()
}

#[test]
fn each_passes_the_schema_under_an_independent_validator() {
    let validator = jsonschema::validator_for(&read(&Path::new(ROOT).join("schema/game.schema.json"))).unwrap();
    assert!(!validator.is_valid(&json!({ "flow": { "turn_order": "sideways" } })));
    for name in Game::builtin_names() {
        let desk = Desk::new();
        desk.run(&["run", name, "--max-decisions", "1", "--record", "r.json"]).exits(0);
        let files = definition_files(Path::new(ROOT).join("games").join(name).join("game.json"));
        let documents = files.iter().map(|path| (path.display().to_string(), read(path)));
        for (what, document) in
            documents.chain([(format!("{name} in a record"), desk.read_json("r.json")["game"].take())])
        {
            let errors: Vec<_> =
                validator.iter_errors(&document).map(|it| format!("{}: {it}", it.instance_path())).collect();
            assert!(errors.is_empty(), "{what}: {errors:#?}");
        }
    }
}
