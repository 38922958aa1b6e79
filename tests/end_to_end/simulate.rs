//! `simulate`: what it counts, and that threads do not change it.

use super::support::{Desk, game};
use serde_json::{Value, json};

/// A game of one forced move, after which `winner` wins.
fn decided(briefing: Value, winner: &str, arguments: &[&str]) -> Value {
    let desk = Desk::new();
    let end = json!({ "do": "end", "scope": "game", "winner": winner });
    let phases = json!([{ "id": "only", "allowed_actions": [{ "id": "finish", "effect": end }] }]);
    desk.write(
        "g.json",
        json!({
            "briefing": briefing,
            "schema": { "types": [{ "id": "blank" }] },
            "topology": { "zones": [{ "id": "deck" }] },
            "content": { "cards": [{ "id": "unused" }] },
            "flow": { "setup": { "do": "create", "cards": "all_cards", "to": "deck" }, "phases": phases },
        }),
    );
    desk.json(&[&["simulate", "g.json", "--games", "9"], arguments].concat(), 0)
}

fn wins(entries: &Value) -> Vec<u64> {
    entries.as_array().unwrap().iter().map(|entry| entry["wins"].as_u64().unwrap()).collect()
}

#[test]
fn the_numbers_are_the_same_for_any_thread_count() {
    let desk = Desk::new();
    let numbers = |threads, seed| {
        desk.json(&["simulate", &game("orchard"), "--games", "3001", "--threads", threads, "--seed", seed], 0)
    };
    assert_eq!(numbers("1", "8"), numbers("7", "8"));
    assert_ne!(numbers("1", "8"), numbers("1", "9"));
}

#[test]
fn the_same_failure_is_reported_for_any_thread_count() {
    let failure = |threads| Desk::new().json(&["simulate", &game("broken/stuck.json"), "--threads", threads], 1);
    assert_eq!(failure("1"), failure("6"));
}

#[test]
fn it_sums_the_games_that_run_plays() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    let games: Vec<_> =
        (0..8).map(|k| desk.json(&["run", &orchard, "--seed", "4", "--game-number", &k.to_string()], 0)).collect();
    let sum = |of: &dyn Fn(&Value) -> &Value| games.iter().map(|game| of(game).as_u64().unwrap()).sum::<u64>();
    let won_by = |winners: Value| games.iter().filter(|game| game["winners"] == winners).count() as u64;

    let statistics = desk.json(&["simulate", &orchard, "--seed", "4", "--games", "8", "--bots", "random"], 0);
    assert_eq!(statistics["decisions"], sum(&|game| &game["decisions"]));
    assert_eq!(statistics["seats"][1]["mean_payoff"], sum(&|game| &game["payoffs"][1]) as f64 / 8.0);
    assert_eq!(wins(&statistics["seats"]), [won_by(json!([0])), won_by(json!([1]))]);
    assert_eq!(statistics["draws"], won_by(json!([0, 1])));
}

#[test]
fn a_win_needs_a_losing_side_unless_there_is_only_one() {
    let cases = [
        (json!({ "player_count_min": 3 }), "[seat(0), seat(2)]", vec![9, 0, 9], 0),
        (json!({}), "players", vec![0, 0], 9),
        (json!({}), "players.filter(false)", vec![0, 0], 9),
        (json!({ "player_mode": "team", "player_count_min": 4 }), "seat(1).team", vec![0, 9, 0, 9], 0),
        (json!({ "player_mode": "cooperative" }), "players", vec![9, 9], 0),
        (json!({ "player_mode": "solo" }), "players.filter(false)", vec![0], 0),
    ];
    for (briefing, winner, seats, draws) in cases {
        let statistics = decided(briefing, winner, &[]);
        assert_eq!((wins(&statistics["seats"]), &statistics["draws"]), (seats, &json!(draws)), "{winner}");
    }
}

#[test]
fn rotating_moves_the_bots_round_the_seats() {
    let three = || json!({ "player_count_min": 3 });
    assert_eq!(wins(&decided(three(), "seat(1)", &["--bots", "random,random,random"])["bots"]), [0, 9, 0]);
    let rotated = decided(three(), "seat(1)", &["--bots", "random,random,random", "--rotate"]);
    assert_eq!((wins(&rotated["seats"]), wins(&rotated["bots"])), (vec![0, 9, 0], vec![3, 3, 3]));
    assert_eq!(
        (&rotated["bots"][2]["name"], &rotated["bots"][2]["mean_payoff"]),
        (&json!("random"), &json!(1.0 / 3.0))
    );
}

#[test]
fn capped_games_are_not_draws() {
    for call in [&[&*game("broken/capped.json")][..], &[&game("orchard"), "--max-decisions", "2"]] {
        let statistics = Desk::new().json(&[&["simulate", "--games", "10"], call].concat(), 0);
        assert_eq!(
            (&statistics["capped"], &statistics["draws"], wins(&statistics["seats"])),
            (&json!(10), &json!(0), vec![0, 0])
        );
    }
}

#[test]
fn the_table_is_on_standard_output_and_progress_is_not() {
    let output = Desk::new().run(&["simulate", &game("orchard"), "--games", "50"]);
    output.exits(0).prints("win rate").prints("seat 1").never_prints("done in").complains("done in");
}

#[test]
fn sides_that_form_in_play_have_their_own_wins() {
    let desk = Desk::new();
    let draw = json!([{ "do": "choose", "as": "one", "from": "players", "by": "chance" },
                      { "do": "set_tracker", "tracker": "loner", "to": "one" }]);
    let finish = json!({ "id": "finish", "effect": { "do": "end", "scope": "game", "winner": "loner.left" } });
    let flow = json!({ "setup": draw, "side": "if me == loner { 'alone' } else { 'rest' }",
                       "phases": [{ "id": "only", "allowed_actions": [finish] }] });
    let trackers = json!([{ "id": "loner", "per_game": true, "type": "player" }]);
    desk.write(
        "g.json",
        json!({ "briefing": { "player_count_min": 3 }, "content": { "cards": [{ "id": "unused" }] },
                "economy": { "trackers": trackers }, "flow": flow }),
    );
    let report = desk.json(&["simulate", "g.json", "--games", "30", "--bots", "random", "--brief"], 0);
    let sides = report["sides"].as_array().unwrap().iter();
    let sides =
        Vec::from_iter(sides.map(|side| json!([side["name"], side["games"], side["wins"], side["mean_payoff"]])));
    assert_eq!(sides, [json!(["alone", 30, 0, 0.0]), json!(["rest", 30, 30, 1.0])]);
    assert!(wins(&report["seats"]).iter().all(|wins| (1..30).contains(wins)), "{report}");
}
