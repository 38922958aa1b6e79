//! `validate`, `schema`, `games`, `run`, `replay` and `bench`, and what all commands share.

use super::support::{Desk, ROOT, assert_holds, game};
use serde_json::json;

const COMMANDS: [&str; 10] =
    ["validate", "schema", "games", "run", "smoke", "test", "replay", "play", "simulate", "bench"];

fn orchard_text() -> String {
    std::fs::read_to_string(game("orchard/game.json")).unwrap()
}

#[test]
fn every_help_has_an_example() {
    for command in COMMANDS {
        Desk::new().run(&[command, "--help"]).exits(0).prints("Example").prints(&format!("  cardwright {command}"));
    }
}

#[test]
fn a_game_is_a_file_a_folder_or_a_name() {
    let desk = Desk::new();
    for name in [&game("orchard"), &game("orchard/game.json"), "skybid"] {
        assert_eq!(desk.json(&["validate", name], 0), json!({ "ok": true, "diagnostics": [] }));
    }
    desk.write("skybid/game.json", orchard_text());
    desk.run(&["validate", "skybid"]).exits(0).prints("Orchard is valid");
}

#[test]
fn a_wrong_call_exits_2_with_a_remedy() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    let harbour = game("harbour.json");
    let calls: [(&[&str], &str); 16] = [
        (&["validate", "skybit"], "did you mean `skybid`"),
        (&["validate", "missing.json"], "cannot read `missing.json`"),
        (&["validate", "."], "game.json"),
        (&["test", &orchard, "missing.json"], "cannot read `missing.json`"),
        (&["run", &orchard, "--players", "9"], "players"),
        (&["run", &orchard, "--param", "bonsu=1"], "bonus"),
        (&["run", &orchard, "--param", "bonus=10"], "bonus"),
        (&["run", &orchard, "--param", "bonus"], "NAME=VALUE"),
        (&["run", &orchard, "--param", "bonus=1", "--param", "bonus=2"], "twice"),
        (&["run", &orchard, "--deck", "raer"], "rare"),
        (&["run", &orchard, "--deck", "rare,rare,rare"], "one for each"),
        (&["run", &harbour, "--deck", "rare"], "no decks"),
        (&["smoke", &orchard, "--bots", "clever"], "`random`"),
        (&["simulate", &orchard, "--bots", "random,random,random"], "one for each"),
        (&["simulate", &orchard, "--games", "0"], "--games"),
        (&["bench", &orchard, "--seconds", "NaN"], "above 0"),
    ];
    for (call, remedy) in calls {
        assert_eq!(desk.run(call).exits(2).complains(remedy).stdout, "");
    }
}

#[test]
fn validate_reports_every_fault_with_its_place() {
    let desk = Desk::new();
    let text = orchard_text().replace(r#""to": "grove""#, r#""to": "grvoe""#).replace("card.fruit", "card.friut");
    desk.write("typos.json", &text);
    let report = desk.json(&["validate", "typos.json"], 1);
    assert_eq!((&report["ok"], report["diagnostics"].as_array().unwrap().len()), (&json!(false), 2));
    let (index, line) = text.lines().enumerate().find(|(_, line)| line.contains("grvoe")).unwrap();
    let first = &report["diagnostics"][0];
    assert_eq!((&first["file"], &first["line"]), (&json!("typos.json"), &json!(index + 1)));
    assert_eq!(first["column"], line.find("\"grvoe").unwrap() + 1);
    assert_eq!(first["pointer"], "/flow/phases/0/allowed_actions/0/to");
    assert_holds(&first["hint"], "grove");
    desk.run(&["validate", "typos.json"]).exits(1).prints(r#""to": "grvoe""#).prints("2 errors");
}

#[test]
fn every_command_answers_a_faulty_game_with_a_document() {
    let desk = Desk::new();
    desk.write("cut.json", "{ \"briefing\": ");
    for (command, key) in [
        ("run", "winners"),
        ("smoke", "failures"),
        ("test", "passed"),
        ("simulate", "seats"),
        ("bench", "playouts"),
        ("play", "winners"),
    ] {
        let report = desk.json(&[command, "cut.json"], 1);
        assert_eq!((&report["ok"], &report["diagnostics"][0]["file"]), (&json!(false), &json!("cut.json")));
        assert!(report.get(key).is_some(), "{command} lacks {key}");
        desk.run(&[command, "cut.json"]).exits(1).complains("cut.json:1:");
    }
}

#[test]
fn a_failure_in_play_is_a_located_diagnostic() {
    for command in ["run", "simulate", "bench", "play"] {
        let report = Desk::new().json(&[command, &game("broken/short_deal.json"), "--param", "generous=true"], 1);
        assert_eq!(report["diagnostics"][0]["code"], "short-deal");
        assert_holds(&report["diagnostics"][0]["file"], "short_deal.json");
    }
    for command in ["run", "simulate", "bench"] {
        let report = Desk::new().json(&[command, &game("broken/endless_loop.json")], 1);
        assert_eq!(report["diagnostics"][0]["code"], "endless-loop");
    }
}

#[test]
fn schema_prints_the_committed_schema() {
    let committed = std::fs::read_to_string(format!("{ROOT}/schema/game.schema.json")).unwrap();
    assert!(
        Desk::new().run(&["schema"]).exits(0).stdout == committed,
        "run `cardwright schema > schema/game.schema.json`"
    );
}

#[test]
fn catalog_lists_and_prints_every_built_in_file() {
    let desk = Desk::new();
    let listed = desk.run(&["catalog"]).exits(0).stdout;
    assert_eq!(listed.lines().count(), std::fs::read_dir(format!("{ROOT}/crates/format/catalogs")).unwrap().count());
    for name in listed.lines() {
        let file = format!("{ROOT}/crates/format/catalogs/{}.json", name.strip_prefix("std:").unwrap());
        assert_eq!(desk.run(&["catalog", name]).exits(0).stdout, std::fs::read_to_string(file).unwrap());
    }
    assert_holds(&desk.json(&["catalog", "tricks"], 0)["text"], "determine_winner");
    desk.run(&["catalog", "std:trics"]).exits(2).complains("did you mean `std:tricks`?");
}

#[test]
fn games_lists_the_folders_of_games() {
    let folders = std::fs::read_dir(format!("{ROOT}/games")).unwrap().map(|entry| entry.unwrap());
    let mut folders: Vec<_> =
        folders.filter(|it| it.path().is_dir()).map(|it| it.file_name().into_string().unwrap()).collect();
    folders.sort();
    let listed = Desk::new().json(&["games"], 0);
    let mut names: Vec<_> = listed.as_array().unwrap().iter().map(|game| game["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, folders);
}

#[test]
fn a_document_says_ok_when_its_command_has_no_verdict_of_its_own() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    let calls: [&[&str]; 4] = [
        &["simulate", &orchard, "--games", "2"],
        &["bench", &orchard, "--seconds", "0.01"],
        &["explain", &orchard, "quince"],
        &["pay", "{2}", "--source", ":{W}"],
    ];
    for call in calls {
        assert_eq!(desk.json(call, 0)["ok"], true, "{call:?}");
    }
}

#[test]
fn completions_know_commands_flags_and_values() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish"] {
        desk.run(&["completions", shell]).exits(0).prints("simulate").prints("watch").prints("shedding");
    }
    desk.run(&["completions", "csh"]).exits(2).complains("powershell");
}

#[test]
fn run_depends_only_on_its_settings() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    let log = |seed| desk.run(&["run", &orchard, "--seed", seed]).exits(0).prints("Payoffs").stdout;
    assert_eq!(log("1"), log("1"));
    assert_ne!(log("1").lines().skip(1).collect::<Vec<_>>(), log("2").lines().skip(1).collect::<Vec<_>>());
    let result = desk.json(&["run", &orchard, "--players", "3", "--param", "bonus=9", "--deck", "rare"], 0);
    let payoffs = result["payoffs"].as_array().unwrap();
    assert!(payoffs.len() == 3 && payoffs.iter().all(|payoff| *payoff == 24 || *payoff == 15), "{payoffs:?}");
    desk.run(&["run", &orchard, "--deck", "rare", "--lang", "de"]).prints("Quitte").never_prints("Quince");
}

#[test]
fn run_stops_at_max_decisions() {
    let result = Desk::new().json(&["run", &game("orchard"), "--max-decisions", "1"], 0);
    assert_eq!((&result["capped"], &result["decisions"], &result["winners"]), (&json!(true), &json!(1), &json!([])));
}

#[test]
fn a_written_record_stands_alone() {
    let desk = Desk::new();
    desk.write("mine.json", orchard_text());
    let played = desk.json(&["run", "mine.json", "--seed", "5", "--param", "frost=true", "--record", "r.json"], 0);
    let mut record = desk.read_json("r.json");
    assert_eq!(record["params"], json!({ "bonus": 0, "frost": true, "season": "spring" }));
    assert_eq!((&record["decks"], record["chance"].as_array().unwrap().len()), (&json!(["common"]), 2));
    assert_eq!(
        played["decisions"],
        desk.read("r.json").lines().filter(|line| line.starts_with(r#"    { "seat": "#)).count()
    );

    // Neither the game's file nor the seed matters any more.
    desk.write("mine.json", orchard_text().replace(r#""payoff": "score""#, r#""payoff": "score + 1""#));
    record["seed"] = json!(12345);
    desk.write("r.json", &record);
    let replayed = desk.json(&["replay", "r.json"], 0);
    for key in ["winners", "payoffs", "log"] {
        assert_eq!(replayed[key], played[key]);
    }
    // `test` uses the game that it is given.
    assert_eq!(desk.json(&["test", "mine.json", "r.json"], 1)["diagnostics"][0]["code"], "result-differs");
    desk.write("carried.json", &record["game"]);
    desk.run(&["test", "carried.json", "r.json"]).exits(0);
}

#[test]
fn a_record_is_replaced_only_with_force() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    desk.write("r.json", "precious");
    desk.run(&["run", &orchard, "--record", "r.json"]).exits(2).complains("--force");
    assert_eq!(desk.read("r.json"), "precious");
    desk.run(&["run", &orchard, "--record", "r.json", "--force"]).exits(0);
    assert_eq!(desk.read_json("r.json")["record_version"], "1");
    assert_eq!(std::fs::read_dir(desk.path(".")).unwrap().count(), 1, "a temporary file was left behind");
}

#[test]
fn replay_needs_one_record_and_its_game() {
    let (desk, records) = (Desk::new(), game("orchard/tests/rules.json"));
    desk.run(&["replay", &records]).exits(2).complains("--number");
    assert_eq!(desk.json(&["replay", &records, "--number", "1"], 1)["diagnostics"][0]["code"], "no-game");
    let replayed = desk.json(&["replay", &records, "--number", "1", "--game", &game("orchard")], 0);
    assert_eq!((&replayed["winners"], &replayed["payoffs"]), (&json!([0]), &json!([4, 2])));
}

#[test]
fn a_fault_in_a_carried_game_is_shown_in_the_record() {
    let desk = Desk::new();
    desk.run(&["run", &game("orchard"), "--record", "r.json"]).exits(0);
    let text = desk.read("r.json").replace("card.fruit", "card.friut");
    desk.write("r.json", &text);
    let fault = &desk.json(&["replay", "r.json"], 1)["diagnostics"][0];
    let line = text.lines().position(|line| line.contains("friut")).unwrap() + 1;
    assert_eq!((&fault["file"], &fault["line"]), (&json!("r.json"), &json!(line)));

    desk.write("other.json", orchard_text());
    desk.write("r.json", json!({ "game": { "include": ["other.json"] } }));
    desk.run(&["replay", "r.json"]).exits(1).complains("carry its whole game");
}

#[test]
fn bench_counts_whole_playouts() {
    let speed = Desk::new().json(&["bench", &game("broken/base.json"), "--seconds", "0.05"], 0);
    let playouts = speed["playouts"].as_u64().unwrap();
    assert!(playouts > 0 && speed["seconds"].as_f64().unwrap() >= 0.05);
    assert_eq!(speed["decisions"], 4 * playouts, "every game of Candles is four decisions long");
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let desk = Desk::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = desk.command(&["run", &game("orchard")]);
        command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]) && is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_games_control_characters_never_reach_the_terminal() {
    let desk = Desk::new();
    let hostile = r"\u001b]0;x\u0007\u009b\u202e";
    let text = ["Orchard", "Quince", "Plant a tree", "Grow the most fruit."].iter();
    desk.write(
        "g.json",
        text.fold(orchard_text(), |text, word| text.replace(&format!("\"{word}"), &format!("\"{hostile}{word}"))),
    );
    for call in [&["run"][..], &["run", "--json"], &["play"], &["smoke", "--games", "1"]] {
        let mut command = desk.command(&[call, &["g.json", "--deck", "rare"]].concat());
        let text = String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap();
        assert!(
            text.contains("]0;x") && !text.contains("\x1b]") && !text.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for call in [&["schema"][..], &["run", "starforge"], &["run", "starforge", "--json"], &["play", "skybid"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Desk::new().command(call).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    }
}
