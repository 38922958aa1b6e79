//! `play`, through a pipe.

use super::support::{Desk, Output, game};
use serde_json::{Value, json};

fn harbour(desk: &Desk, input: &str) -> Output {
    desk.type_into(&["play", &game("harbour.json"), "--seed", "1"], input).exits(0)
}

/// The moves in the game after this input.
fn moves_after(input: &str) -> Vec<Value> {
    let desk = Desk::new();
    harbour(&desk, &format!("{input}save s.json\n"));
    desk.read_json("s.json")["steps"].as_array().unwrap().iter().map(|step| step["move"].clone()).collect()
}

#[test]
fn the_end_of_input_or_quit_leaves_cleanly() {
    harbour(&Desk::new(), "").prints("You are seat 0");
    harbour(&Desk::new(), "quit\nhelp\n").never_prints("undo, u");
    harbour(&Desk::new(), "help\n").prints("undo, u");
}

#[test]
fn a_move_is_made_by_numbers_in_words_or_by_both() {
    for input in ["1\n2\n", "moor barge 1,0\n", "moor barge\n1,0\n", "\n2\n", "1\nb\n1\n2\n"] {
        assert_eq!(moves_after(input), [json!("moor barge 1,0")], "{input:?}");
    }
}

#[test]
fn nonsense_is_refused_and_changes_nothing() {
    let input = "99\nmoor ketch 0,0\nfly\nundo\nback\nlook nothing\n";
    harbour(&Desk::new(), input).prints("a number from 1 to 1").prints("You cannot do that").prints("no move to undo");
    assert_eq!(moves_after(input), [Value::Null; 0]);
}

#[test]
fn layers_share_one_board_that_shows_owners_and_changing_numbers() {
    let output = harbour(&Desk::new(), "moor barge 2,1\nchoose yes\n").prints("Load it?");
    let last_screen = output.stdout.rsplit("── Round").next().unwrap();
    assert_eq!(last_screen.matches('┌').count(), 1);
    let row = last_screen.lines().skip_while(|line| !line.starts_with(" 1 │")).take(3);
    let cell: Vec<_> = row.map(|line| line.split('│').nth(3).unwrap().trim()).collect();
    assert_eq!(cell, ["[0] Barge", "cargo 7", "~Reef"]);
}

#[test]
fn undo_goes_back_past_the_bots_moves() {
    let first = "moor barge 0,0\n";
    assert_eq!(moves_after(&format!("{first}choose no\n")).len(), 4);
    assert_eq!(moves_after(&format!("{first}choose no\nundo\n")), [json!("moor barge 0,0")]);
    assert_eq!(
        moves_after(&format!("{first}choose no\nu\nu\n{first}choose no\n")),
        moves_after(&format!("{first}choose no\n"))
    );
}

#[test]
fn only_the_seats_own_view_is_shown() {
    let play = |seat| {
        let call = ["play", &game("orchard"), "--deck", "common,rare", "--seat", seat, "--seed", "1"];
        Desk::new().type_into(&call, "log\nlook hand\nlook deck\n").exits(0)
    };
    play("0").prints("Bears one fruit.").never_prints("Quince").never_prints("quince");
    play("1").prints("Quince");
    Desk::new().run(&["play", &game("orchard"), "--seat", "2"]).exits(2).complains("from 0 to 1");
}

#[test]
fn cards_are_named_in_the_language_asked_for() {
    Desk::new()
        .run(&["play", &game("orchard"), "--deck", "rare", "--lang", "de"])
        .exits(0)
        .prints("Quitte")
        .never_prints("Quince");
}

#[test]
fn a_saved_game_resumes_at_the_same_table_and_seat() {
    let desk = Desk::new();
    let before =
        desk.type_into(&["play", &game("orchard"), "--seat", "1"], "1\nsave\n").exits(0).prints("orchard-save.json");
    let after = desk.run(&["play", "--resume", "orchard-save.json"]).exits(0).prints("You are seat 1");
    let table =
        |output: &Output| output.stdout.rsplit("── Round").next().unwrap().split("\n>").next().unwrap().to_owned();
    assert_eq!(table(&before), table(&after));
    desk.run(&["replay", "orchard-save.json"]).exits(0).prints("The record stops here");
}

#[test]
fn a_game_resumed_from_an_arranged_record_saves_the_arrangement() {
    let desk = Desk::new();
    let call = ["play", &game("orchard"), "--resume", &game("orchard/tests/rules.json"), "--number", "2"];
    desk.type_into(&call, "save s.json\n").exits(0).prints("score 17");
    desk.run(&["play", "--resume", "s.json"]).exits(0).prints("score 17");
}

#[test]
fn saving_replaces_another_file_only_when_told_to() {
    let desk = Desk::new();
    desk.write("s.json", "precious");
    harbour(&desk, "save s.json\nsave nowhere/s.json\n").prints("already exists").never_prints("Saved");
    assert_eq!(desk.read("s.json"), "precious");
    harbour(&desk, "save! s.json\n1\n1\nsave\n");
    assert_eq!(desk.read_json("s.json")["steps"].as_array().unwrap().len(), 1);
}

#[test]
fn a_whole_game_ends_with_a_verdict_and_with_json_one_document() {
    let call = ["play", &game("orchard"), "--deck", "rare,common", "--json"];
    let output = Desk::new().type_into(&call, &"plant quince\n".repeat(3)).exits(0).complains("You win!");
    let result: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((&result["winners"], &result["payoffs"][0]), (&json!([0]), &json!(15)));
}

#[test]
fn a_stuck_person_gets_a_diagnostic() {
    let desk = Desk::new();
    desk.write("r.json", json!({ "chance": [["candle6", "candle1", "candle2", "candle3", "candle4", "candle5"]] }));
    desk.type_into(&["play", &game("broken/stuck.json"), "--resume", "r.json"], "1\n").exits(1).complains("stuck");
}

#[test]
fn a_sealed_bid_is_not_shown_before_the_person_has_bid() {
    let desk = Desk::new();
    desk.write("r.json", json!({ "steps": [{ "seat": 0, "move": "bid 247" }] }));
    let call = ["play", &game("auction.json"), "--resume", "r.json", "--seat", "1"];
    desk.type_into(&call, "log\n").exits(0).prints("and so on, up to 250. bid 250").never_prints("247");
    desk.type_into(&call, "bid 250\n").exits(0).prints("247").prints("Payoffs");
}

#[test]
fn many_pieces_are_listed_as_a_table_of_their_numbers() {
    let desk = Desk::new();
    let add = json!({
        "board.at(cell(0, 0))": ["flame_knight"], "board.at(cell(1, 0))": ["tide_mage"], "board.at(cell(4, 2))": ["stone_golem/1"],
    });
    desk.write(
        "r.json",
        json!({ "steps": [{ "arrange": { "add": add, "trackers": { "board.at(cell(4, 2)).top.wounds": 77 } } }] }),
    );
    let output = desk.run(&["play", "grid_tactics", "--resume", "r.json"]).exits(0);
    let lines = || output.stdout.lines();
    let heading = lines().find(|line| line.ends_with("damage")).unwrap();
    let row = lines().find(|line| line.contains("4,2 [1] Stone Golem")).unwrap();
    assert_eq!((row.find("77"), row.find("4000")), (heading.find("damage"), heading.find("HP")));
}

#[test]
fn the_heading_names_the_setup_and_the_phase() {
    let desk = Desk::new();
    desk.run(&["play", "crystal_duel"]).exits(0).prints("── Setup ─").never_prints(": the end ─");
    desk.run(&["play", "skybid"]).exits(0).prints("turn 1: bidding ─");
}

#[test]
fn a_bid_of_nothing_differs_from_no_bid() {
    let desk = Desk::new();
    desk.run(&["new", "template", "--mechanic", "tricktake"]).exits(0);
    for (game, bid) in [("oh_hell", "bid 0"), ("template", "place_bid 0")] {
        desk.write("r.json", json!({ "steps": [{ "move": bid }] }));
        let output = desk.type_into(&["play", game, "--resume", "r.json", "--seat", "1"], "1\n").exits(0);
        let lines = |seat: &str| Vec::from_iter(output.stdout.lines().filter(|line| line.starts_with(seat)));
        assert!(lines("Seat 0  ")[0].contains("bid 0"), "{}", output.stdout);
        let [before, after] = lines("Seat 1 (you)")[..] else { panic!("{}", output.stdout) };
        assert!(before.contains("no bid yet") && after.contains("bid 0"), "{}", output.stdout);
    }
}

#[test]
fn a_long_zone_is_told_in_full_once_and_on_request() {
    let input = "end_actions\nbuy penny\nlook\n";
    let output = Desk::new().type_into(&["play", "fiefdom", "--seed", "1"], input).exits(0);
    let screens: Vec<_> = output.stdout.split("── Round").skip(1).collect();
    let has_text = screens.iter().map(|screen| screen.contains("Draw 1. +2 actions."));
    assert_eq!(Vec::from_iter(has_text), [true, false, false, true], "{}", output.stdout);
    assert!(screens[1].contains("supply (250): as before") && screens[2].contains("Shire ×8 (cost 8"));
}

#[test]
fn a_reaction_prompt_names_what_is_reacted_to() {
    let desk = Desk::new();
    let zones = json!({ "seat(0).hand": ["press_gang"], "seat(1).hand": ["palisade"] });
    desk.write("r.json", json!({ "steps": [{ "arrange": { "zones": zones }, "move": "play_action press_gang" }] }));
    let output = desk.run(&["play", "fiefdom", "--resume", "r.json", "--seat", "1"]);
    output.exits(0).prints("React to attack? (Seat 0: Press Gang)");
}

#[test]
fn a_card_on_a_grid_is_looked_at_as_a_move_names_it() {
    let played = harbour(&Desk::new(), "moor barge 1,0\nlook barge@1,0\nlook barge@7,7\n");
    played.prints("called `barge@7,7`").never_prints("called `barge@1,0`");
}

#[test]
fn the_only_type_of_card_is_not_told() {
    harbour(&Desk::new(), "look barge\n").prints("Barge ×2").never_prints("piece");
}

#[test]
fn choices_follow_the_screens_order_and_one_that_can_end_in_one_way_is_whole() {
    let desk = Desk::new();
    let zones = json!({ "hand": ["5C", "5D", "6C"], "seat(1).hand": ["KC", "KD", "9H", "9S", "7C", "7D", "7H"] });
    desk.write("r.json", json!({ "steps": [{ "arrange": { "zones": zones }, "move": "play_set 5C 5D" }] }));
    let by_rank = json!({ "id": "hand", "ordering": "sorted", "sort_by": ["rank", "suit"] });
    desk.write("ladder.json", std::fs::read_to_string(game("ladder/game.json")).unwrap());
    desk.write("game.json", json!({ "include": ["ladder.json"], "params": { "climbing": { "default": true } }, "topology": { "zones": [by_rank] } }));
    let output = desk.type_into(&["play", ".", "--resume", "r.json", "--seat", "1"], "4\n").exits(0);
    output.prints("1. play_set 7C …").prints("4. play_set 9H 9S").prints("Seat 1 plays 9H and 9S");
}

#[test]
fn a_pick_among_numbers_takes_the_number_itself() {
    let desk = Desk::new();
    desk.write("harbour.json", std::fs::read_to_string(game("harbour.json")).unwrap());
    let load = json!({ "id": "load", "from": "hand", "min": 2, "max": 6, "step": 2, "log": "loads {number}" });
    let phases = json!([{ "id": "mooring", "allowed_actions": [load] }]);
    desk.write("game.json", json!({ "include": ["harbour.json"], "flow": { "phases": phases } }));
    let output = desk.type_into(&["play", ".", "--seed", "1"], "load barge\n1\n2\n").exits(0);
    output.prints("Type one of those numbers").prints("Seat 0 loads 2").never_prints("1. 2");
}

#[test]
fn a_combination_is_listed_once() {
    let desk = Desk::new();
    let meld = json!({ "id": "meld", "from": "hand.subsets(2)", "to": "pile" });
    desk.write(
        "g.json",
        json!({
            "content": { "cards": [{ "id": "ash" }, { "id": "elm" }] },
            "topology": { "zones": [{ "id": "hand", "owner": "per_player", "visibility": "owner" }, { "id": "pile" }] },
            "flow": { "setup": { "do": "create", "cards": "all_cards", "to": "hand" },
                      "phases": [{ "id": "main", "allowed_actions": [meld] }] },
        }),
    );
    desk.type_into(&["play", "g.json"], "").exits(0).prints("1. meld").never_prints("2. meld");
}
