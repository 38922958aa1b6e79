//! `test`: every claim that a record can make, seen to pass and seen to fail.

use super::support::{Desk, assert_holds, game};
use serde_json::{Value, json};

/// Seat 0 holds a plum, a pear and an apple, and seat 1 two apples and a pear.
const CHANCE: &str = r#""chance": [["plum", "pear", "apple", "apple"], ["apple", "apple", "pear", "plum"]]"#;
const WHOLE_GAME: &str = r#""steps": [{"move": "plant plum"}, {"move": "swap apple pear"}, {"move": "swap apple pear"}, {"move": "plant apple"}]"#;

fn check(text: &str, code: i32) -> Value {
    let desk = Desk::new();
    desk.write("r.json", text);
    desk.json(&["test", &game("orchard"), "r.json"], code)
}

/// Requires that a one-line record fails, with its first diagnostic at the `^` in its text.
#[track_caller]
fn fails(marked: &str, code: &str, says: &str) {
    let report = check(&marked.replace('^', ""), 1);
    let diagnostic = &report["diagnostics"][0];
    assert_eq!((&report["passed"], &report["failed"]), (&json!(0), &json!(1)));
    assert_eq!((&diagnostic["code"], &diagnostic["file"]), (&json!(code), &json!("r.json")), "{diagnostic}");
    assert_eq!(diagnostic["column"], marked.find('^').unwrap() + 1, "{diagnostic}");
    assert_holds(&json!(format!("{} {}", diagnostic["message"], diagnostic["hint"])), says);
}

#[track_caller]
fn step_fails(step: &str, code: &str, says: &str) {
    fails(&format!(r#"{{ {CHANCE}, "steps": [{step}] }}"#), code, says);
}

#[test]
fn a_games_own_records_pass() {
    let report = Desk::new().json(&["test", &game("orchard")], 0);
    assert_eq!((&report["passed"], &report["failed"], &report["diagnostics"]), (&json!(2), &json!(0), &json!([])));
}

#[test]
fn legal_lists_the_missing_and_the_extra_moves() {
    let listed = r#""plant apple", "plant pear", "swap pear apple", "swap apple plum", "swap plum pear""#;
    step_fails(
        &format!(r#"{{ "legal": ^[{listed}] }}"#),
        "legal-moves-differ",
        "extra (legal, but not listed): `plant plum`",
    );
    step_fails(
        &format!(r#"{{ "legal": ^[{listed}, "plant plum", "plant quince"] }}"#),
        "legal-moves-differ",
        "missing (listed, but not legal): `plant quince`",
    );
}

#[test]
fn each_claim_of_a_step_can_fail() {
    step_fails(r#"{ "illegal": ["plant", ^"plant pear"] }"#, "move-not-refused", "`plant pear`");
    step_fails(r#"{ "allowed": ["plant pear", ^"plant quince"] }"#, "illegal-move", "may play `plant apple`");
    step_fails(r#"{ "seat": 1, "move": ^"plant pear" }"#, "illegal-move", "seat 0 is to move");
    step_fails(r#"{ "seat": ^2, "move": "plant pear" }"#, "no-such-seat", "0 to 1");
    step_fails(r#"{ "move": "plant pear", "expect": ["score > 0", ^"score == 7"] }"#, "expectation-failed", "is 2");
    step_fails(r#"{ "expect": ^"1 / score == 1" }"#, "division-by-zero", "zero");
}

#[test]
fn a_result_can_fail() {
    fails(&format!(r#"{{ {CHANCE}, "result": ^{{}} }}"#), "game-not-over", "seat 0 is to move");
    fails(
        &format!(r#"{{ {CHANCE}, {WHOLE_GAME}, "result": {{ "payoffs": ^[4, 3] }} }}"#),
        "result-differs",
        "found [4, 2]",
    );
    fails(&format!(r#"{{ {CHANCE}, {WHOLE_GAME}, "result": {{ "winners": ^[1] }} }}"#), "result-differs", "found [0]");
    let one_more = WHOLE_GAME.replace(']', r#", {"move": ^"plant pear"}]"#);
    fails(&format!("{{ {CHANCE}, {one_more} }}"), "illegal-move", "the game is over");
}

#[test]
fn faults_in_a_record_are_located() {
    let step = r#""steps": [{ "expect": "true" }]"#;
    fails(&format!(r#"{{ "record_version": ^"2", "new_key": 1, {step} }}"#), "record-version", "newer");
    fails(&format!(r#"{{ "players": ^7, {step} }}"#), "bad-settings", "players");
    fails(&format!(r#"{{ "params": {{ "frost": true, ^"bonus": 99 }}, {step} }}"#), "bad-settings", "bonus");
    fails(&format!(r#"{{ "params": {{ "bonus": ^[1] }}, {step} }}"#), "wrong-type", "a param");
    fails(&format!(r#"{{ "decks": ^["raer"], {step} }}"#), "bad-deck", "rare");
    fails(&format!(r#"{{ "decks": ^[["fig"]], {step} }}"#), "bad-deck", "fig");
    fails(
        &format!(r#"{{ "chance": [["plum", "pear", "apple", "apple"], ^["plum"]], {step} }}"#),
        "bad-chance",
        "shuffle",
    );
    step_fails(r#"{ ^"mvoe": "plant pear" }"#, "unknown-key", "move");
    step_fails(r#"{ "expect": "^scroe == 0" }"#, "unknown-name", "score");
    step_fails(r#"{ "arrange": { "zones": { "hand": [^"plmu"] } }, "expect": "true" }"#, "unknown-value", "plum");
}

#[test]
fn what_checks_nothing_does_not_pass() {
    fails(r#"^{ "steps": [{ "seat": 0 }] }"#, "empty-record", "checks nothing");
    fails("^[]", "no-records", "no record");
    assert_eq!(Desk::new().json(&["test", &game("harbour.json")], 1)["diagnostics"][0]["code"], "no-records");
}

#[test]
fn unused_chance_is_a_warning_in_a_finished_game() {
    let chance = CHANCE.replace("]]", "], 6]");
    let report = check(&format!(r#"{{ {chance}, {WHOLE_GAME}, "result": {{}} }}"#), 0);
    assert_eq!(
        (&report["diagnostics"][0]["code"], &report["diagnostics"][0]["severity"]),
        (&json!("unused-chance"), &json!("warning"))
    );
    assert_eq!(check(&format!("{{ {chance}, {WHOLE_GAME} }}"), 0)["diagnostics"], json!([]));
}

#[test]
fn a_failure_names_its_record_and_step_and_the_others_still_run() {
    let bad = format!(
        r#"{{ "name": "too greedy", {CHANCE}, "steps": [{{"move": "plant plum"}}, {{"move": "plant plum"}}] }}"#
    );
    let report = check(&format!(r#"[{{ "steps": 3 }}, {bad}, {{ {CHANCE}, {WHOLE_GAME} }}]"#), 1);
    assert_eq!(
        (&report["passed"], &report["failed"], &report["records"][1]["step"]),
        (&json!(1), &json!(2), &json!(2))
    );
    let diagnostic = &report["records"][1]["diagnostics"][0];
    assert_holds(&diagnostic["message"], "\"too greedy\", step 2");
    assert_eq!(diagnostic["pointer"], "/1/steps/1/move");
}

#[test]
fn seats_answer_a_simultaneous_phase_in_any_order_and_chance_may_be_a_value() {
    let (desk, auction) = (Desk::new(), game("auction.json"));
    let steps = json!([
        { "seat": 2, "move": "bid 30" },
        { "seat": 2, "legal": [] },
        { "move": "bid 10" },
        { "seat": 1, "move": "bid 20" },
    ]);
    desk.write("r.json", json!({ "chance": [4], "steps": steps, "result": { "payoffs": [14, 24, 34] } }));
    desk.run(&["test", &auction, "r.json"]).exits(0);
    desk.run(&["run", &auction, "--record", "written.json"]).exits(0);
    assert!(desk.read_json("written.json")["chance"][0].is_u64());
    desk.run(&["replay", "written.json"]).exits(0);
}

#[test]
fn a_param_of_the_call_is_for_the_records_that_lack_it() {
    let desk = Desk::new();
    let record = |chips: u32| json!({ "steps": [{ "expect": format!("chips == {chips}") }] });
    let mut with_its_own = record(30);
    with_its_own["params"] = json!({ "stack": 30 });
    desk.write("r.json", json!([record(20), with_its_own]));
    assert_eq!(desk.json(&["test", "holdem", "r.json"], 1)["passed"], 1);
    assert_eq!(desk.json(&["test", "holdem", "r.json", "--param", "stack=20"], 0)["passed"], 2);
    desk.run(&["test", "holdem", "r.json", "--param", "stak=20"]).exits(2).complains("stack");
}
