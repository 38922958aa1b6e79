//! `smoke`: each check that a game can break, proved by a game that breaks it.

use super::support::{Desk, assert_holds, game};
use serde_json::{Value, json};

fn broken(name: &str) -> String {
    game(&format!("broken/{name}.json"))
}

/// Requires that smoke finds one cause of failure, which `test` and `replay` find again. Gives its diagnostic.
#[track_caller]
fn finds(name: &str, code: &str) -> Value {
    let (desk, game) = (Desk::new(), broken(name));
    desk.run(&["validate", &game]).exits(0);
    let report = desk.json(&["smoke", &game, "--games", "12"], 1);
    let [failure] = report["failures"].as_array().unwrap().as_slice() else { panic!("not one cause: {report:#}") };
    assert_eq!((&report["ok"], &failure["code"]), (&json!(false), &json!(code)), "{report:#}");
    let count = |value: &Value| value.as_u64().unwrap();
    assert_eq!(count(&report["finished"]) + count(&report["capped"]) + count(&failure["games"]), 12);

    let record = failure["record"].as_str().unwrap();
    assert!(record.starts_with("smoke-failures"));
    assert_eq!(desk.json(&["test", &game, record], 1)["diagnostics"][0], failure["diagnostic"]);
    let replayed = &desk.json(&["replay", record], 1)["diagnostics"][0];
    assert_eq!((&replayed["code"], &replayed["file"]), (&json!(code), &json!(record)));
    failure["diagnostic"].clone()
}

#[test]
fn a_sound_game_passes_and_saves_nothing() {
    let desk = Desk::new();
    let mut report = desk.json(&["smoke", &broken("base")], 0);
    assert!(report.as_object_mut().unwrap().remove("seconds").is_some());
    let expected = json!({
        "ok": true, "games": 1000, "finished": 1000, "capped": 0, "failed": 0, "failures": [], "never_reached": [],
        "decisions": 4000, "interrupted": false,
    });
    assert_eq!(report, expected);
    assert!(!desk.path("smoke-failures").exists());
}

#[test]
fn a_stuck_seat() {
    assert_holds(&finds("stuck", "stuck")["message"], "evening");
}

#[test]
fn an_endless_loop() {
    assert_holds(&finds("endless_loop", "endless-loop")["message"], "flicker");
}

#[test]
fn a_script_error_names_its_file_line_and_card() {
    let diagnostic = finds("script_error", "script-error");
    assert_holds(&diagnostic["file"], "firework.rhai");
    assert_eq!(diagnostic["line"], 3);
    assert_holds(&diagnostic["message"], "firework");
}

#[test]
fn a_card_created_in_play() {
    assert_holds(&finds("card_created", "cards-not-conserved")["message"], "candle1");
}

#[test]
fn a_limit_broken_by_a_modifier() {
    assert_holds(&finds("limit_broken", "limit-broken")["message"], "light");
}

#[test]
fn a_broken_invariant() {
    let diagnostic = finds("invariant", "invariant-broken");
    assert_holds(&diagnostic["message"], "small_table");
    assert_holds(&diagnostic["pointer"], "/flow/invariants/0");
}

#[test]
fn a_hidden_card_offered_as_a_pick() {
    let diagnostic = finds("hidden_pick", "hidden-card-shown");
    assert_holds(&diagnostic["message"], "seat0.hand");
    assert_holds(&diagnostic["file"], "hidden_pick.json");
}

#[test]
fn an_offered_move_whose_effect_fails() {
    assert_holds(&finds("failing_move", "division-by-zero")["pointer"], "/effect/by");
    // Random play takes the move in only some games, but it is offered in all.
    assert_eq!(Desk::new().json(&["smoke", &broken("failing_move"), "--games", "30"], 1)["failed"], 30);
}

#[test]
fn a_failure_in_setup_with_a_param_that_smoke_varied() {
    finds("short_deal", "short-deal");
    Desk::new().run(&["smoke", &broken("short_deal"), "--games", "12", "--param", "generous=false"]).exits(0);
}

#[test]
fn capped_games_are_counted_but_do_not_fail() {
    for call in [&[&*broken("capped")][..], &[&broken("base"), "--max-decisions", "3"]] {
        let report = Desk::new().json(&[&["smoke", "--games", "10"], call].concat(), 0);
        assert_eq!((&report["ok"], &report["finished"], &report["capped"]), (&json!(true), &json!(0), &json!(10)));
    }
}

fn never_reached(desk: &Desk, arguments: &[&str]) -> Vec<String> {
    let report = desk.json(&[&["smoke", "--games", "200"], arguments].concat(), 0);
    let mut goals: Vec<String> = serde_json::from_value(report["never_reached"].clone()).unwrap();
    goals.sort();
    goals
}

#[test]
fn what_neither_play_nor_a_record_reaches_is_listed() {
    let desk = Desk::new();
    for name in ["base", "never_reached"] {
        desk.write(&format!("{name}.json"), std::fs::read_to_string(broken(name)).unwrap());
    }
    assert_eq!(
        never_reached(&desk, &["never_reached.json"]),
        ["ability on_blaze of beacon", "action blaze in phase evening", "phase dawn"]
    );
    let arrange = json!({ "zones": { "hand": ["beacon"] }, "trackers": { "me.light": 20 } });
    desk.write("tests/blaze.json", json!({ "steps": [{ "arrange": arrange, "move": "blaze beacon" }] }));
    assert_eq!(never_reached(&desk, &["never_reached.json"]), ["phase dawn"]);
}

#[test]
fn players_params_and_decks_vary_unless_they_are_given() {
    let (desk, orchard) = (Desk::new(), game("orchard"));
    assert_eq!(never_reached(&desk, &[&orchard]), [""; 0]);
    assert_eq!(never_reached(&desk, &[&orchard, "--players", "2"]), ["phase market"]);
    assert_eq!(never_reached(&desk, &[&orchard, "--param", "frost=false"]), ["phase freeze"]);
    assert_eq!(never_reached(&desk, &[&orchard, "--param", "season=spring"]), ["phase harvest"]);
    assert_eq!(never_reached(&desk, &[&orchard, "--deck", "common"]), ["ability on_plant of medlar"]);
}

#[test]
fn the_report_is_the_same_for_any_thread_count() {
    for (game, code) in [(broken("stuck"), 1), (game("orchard"), 0)] {
        let desk = Desk::new();
        let report = |threads, seed| {
            let mut report = desk.json(&["smoke", &game, "--games", "700", "--threads", threads, "--seed", seed], code);
            report["seconds"].take();
            report
        };
        assert_eq!(report("1", "3"), report("5", "3"));
        assert_ne!(report("1", "3"), report("1", "4"));
    }
}

#[test]
fn a_saved_failure_overwrites_nothing_and_passes_once_mended() {
    let desk = Desk::new();
    let saved = || {
        let report = desk.json(&["smoke", &broken("invariant"), "--games", "5", "--out", "found/here"], 1);
        report["failures"][0]["record"].as_str().unwrap().to_owned()
    };
    let first = saved();
    desk.write(&first, "edited");
    let second = saved();
    assert!(second != first && second.starts_with("found/here") && desk.read(&first) == "edited");
    desk.run(&["test", &broken("base"), &second]).exits(0);
}
