//! What users have stored: files of earlier releases, saved games, and the files that `--force` replaces.

use super::support::{Desk, ROOT, assert_holds, game};
use serde_json::{Value, json};
use std::fs;

/// A file that release 0.1 wrote.
pub fn released(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/released/0.1/{name}")).unwrap()
}

pub const NIGHT_MARKET: &str = "b24fd249f2b0a8cd.jsonl";

/// A saved table of 81 moves, of which the 11th is not legal.
pub fn table_with_an_illegal_move() -> String {
    let text = released(NIGHT_MARKET);
    let mut lines: Vec<&str> = text.lines().collect();
    lines[12] = r#"{"move":[1,"take nothing_at_all"]}"#;
    lines.join("\n") + "\n"
}

fn keys(document: &Value) -> Vec<&String> {
    document.as_object().unwrap().keys().collect()
}

#[test]
fn files_of_release_0_1_replay_to_their_ends_with_the_same_keys() {
    let desk = Desk::new();
    let documents = [
        (NIGHT_MARKET, json!([81, [0], [1, 0, 0]])),
        ("87856631478890a0.jsonl", json!([166, [0], [1, 0]])),
        ("cribbage.json", json!([150, [0], [124, 119]])),
        ("lanterns.json", json!([6, [], [0, 0, 0]])),
    ]
    .map(|(name, end)| {
        desk.write(name, released(name));
        let found = desk.json(&["replay", name], 0);
        assert_eq!(json!([found["decisions"], found["winners"], found["payoffs"]]), end, "{name}");
        found
    });
    assert_eq!(keys(&documents[0]), keys(&documents[2]));
}

#[test]
fn a_saved_table_with_a_fault_is_replayed_up_to_its_place() {
    let desk = Desk::new();
    desk.write("t.jsonl", table_with_an_illegal_move());
    let found = desk.json(&["replay", "t.jsonl"], 1);
    let fault = &found["diagnostics"][0];
    assert_eq!(json!([found["decisions"], fault["code"], fault["line"]]), json!([10, "illegal-move", 13]));
    desk.run(&["play", "--resume", "t.jsonl"]).exits(0).prints("Move 11 cannot be made");
    desk.run(&["replay", "t.jsonl", "--number", "2"]).exits(2).complains("from 1 to 1");

    desk.write("t.jsonl", released(NIGHT_MARKET).replacen("{\"game\"", "{\"version\":99,\"game\"", 1));
    assert_holds(&desk.json(&["replay", "t.jsonl"], 1)["diagnostics"][0]["message"], "version 99");
    desk.write("t.jsonl", released(NIGHT_MARKET) + "{\"move\"\n");
    desk.run(&["replay", "t.jsonl"]).exits(1).complains("t.jsonl:84:1");
}

#[test]
fn a_saved_game_opens_up_to_an_illegal_move_and_can_be_played_on() {
    let desk = Desk::new();
    let mut record: Value = serde_json::from_str(&released("cribbage.json")).unwrap();
    record["steps"][20]["move"] = json!("fly away");
    desk.write("s.json", &record);
    // The deals of the moves that are left out must not come back.
    let output = desk.type_into(&["play", "--resume", "s.json"], &format!("save\n{}", "1\n".repeat(40))).exits(0);
    output.prints("`fly away`").prints("Move 21 cannot be made").prints("does not say which bots");
    let saved = desk.read_json("cribbage-save.json");
    assert_eq!(saved["steps"].as_array().unwrap()[..20], record["steps"].as_array().unwrap()[..20]);
    assert!(saved["chance"].as_array().unwrap().len() < record["chance"].as_array().unwrap().len());
    assert_eq!(desk.read_json("s.json"), record);

    desk.write("test.json", json!({ "steps": [{ "expect": "hand.len == 99" }] }));
    desk.run(&["play", "cribbage", "--resume", "test.json"]).exits(1).complains("expectation-failed");
}

#[test]
fn a_resumed_game_has_the_bots_that_it_was_saved_with() {
    let desk = Desk::new();
    desk.write("slow.json", json!({ "rules": [{ "prefer": "step", "where": "number == 1" }] }));
    for (bots, line) in [("greedy", "Seat 1: step 2"), ("slow.json", "Seat 1: step 1")] {
        desk.type_into(&["play", &game("race.json"), "--bots", bots], "save! s.json\n").exits(0);
        let _ = fs::remove_file(desk.path(bots));
        let output = desk.type_into(&["play", "--resume", "s.json"], &"step 1\n".repeat(3)).exits(0);
        assert_eq!(output.prints(&format!("play as {bots}")).stdout.matches(line).count(), 3);
    }
    desk.run(&["play", "--resume", "s.json", "--bots", "ismcts:5"]).exits(0).prints("play as ismcts:5");
}

#[test]
fn quit_offers_to_save_a_game_in_progress() {
    let files_after = |input: &str, asks: usize| {
        let desk = Desk::new();
        let output = desk.type_into(&["play", &game("race.json"), "--bots", "greedy"], input).exits(0);
        assert_eq!(output.stdout.matches("Save the game before").count(), asks, "{input}");
        desk.path("").read_dir().unwrap().count()
    };
    assert_eq!(files_after("step 1\nquit\nwhat\nyes\n", 2), 1);
    assert_eq!(files_after("step 1\nquit\nback\nq\nno\nsave\n", 2), 0);
    assert_eq!(files_after("step 1\nsave\nquit\n", 0), 1);
    assert_eq!(files_after("step 1\nquit!\nsave\n", 0), 0);
    assert_eq!(files_after("quit\n", 0), 0);
}

#[test]
fn undo_goes_back_any_number_of_moves() {
    let saved_after = |input: String| {
        let desk = Desk::new();
        desk.type_into(&["play", &game("marathon.json"), "--seed", "1"], &(input + "save s.json\n")).exits(0);
        desk.read("s.json")
    };
    let there_and_back = ["1\n".repeat(130), "undo\n".repeat(68), "1\n".repeat(5), "undo\n".into()].concat();
    assert_eq!(saved_after(there_and_back), saved_after("1\n".repeat(66)));
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_game_takes_little_memory() {
    use std::io::{BufRead, BufReader, Write};
    let desk = Desk::new();
    let mut child = desk.command(&["play", &game("marathon.json"), "--seed", "1"]).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(("1\n".repeat(1_500) + "help\n").as_bytes()).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("undo, u")));
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop((input, lines));
    child.wait().unwrap();
    let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < 100_000, "{peak} kB");
}

#[test]
#[cfg(unix)]
fn force_changes_only_the_contents_of_a_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let race = game("race.json");
    for call in [
        &["import", "hearts", "--out"][..],
        &["graph", &race, "--out"],
        &["run", "night_market", "--record"],
        &["simulate", "night_market", "--bots", "random", "--games", "2", "--csv"],
    ] {
        let desk = Desk::new();
        let write = |name: &str| desk.run(&[call, &[name, "--force"]].concat()).exits(0);
        ["elsewhere/real", "twin"].into_iter().for_each(|name| desk.write(name, "old"));
        fs::set_permissions(desk.path("elsewhere/real"), fs::Permissions::from_mode(0o640)).unwrap();
        fs::hard_link(desk.path("twin"), desk.path("hard")).unwrap();
        for (link, target) in [("link", "elsewhere/real"), ("dangling", "elsewhere/new")] {
            symlink(target, desk.path(link)).unwrap();
            desk.run(&[call, &[link]].concat()).exits(2).complains("already exists");
            write(link);
            assert!(desk.path(link).is_symlink() && desk.read(target).len() > 3, "{call:?}");
        }
        write("hard");
        assert_ne!(desk.read("twin"), "old");
        assert_eq!(fs::metadata(desk.path("link")).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
