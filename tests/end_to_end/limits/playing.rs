use super::*;

const TOO_COSTLY: &str = "too much work";
const EFFECT: &str = "/flow/phases/0/allowed_actions/0/effect";

fn create(count: i64) -> Value {
    json!({ "do": "create", "cards": "pawn", "count": count, "to": "pile" })
}

fn with_many_cards(game: Value) -> Value {
    with(game, "flow.setup", create(4000))
}

#[test]
fn every_command_that_plays_reports_a_failure() {
    let desk = desk_with(with(json!({}), "flow.setup", repeat(LARGEST, json!([]))));
    desk.write("tests/one.json", json!({ "steps": [{ "move": "go" }] }));
    for call in [
        &["run", "."][..],
        &["smoke", ".", "--games", "1"],
        &["simulate", ".", "--games", "1", "--bots", "greedy"],
        &["compare", ".", ".", "--games", "2"],
        &["bench", "."],
        &["test", "."],
    ] {
        assert!(capped(&desk, call).to_string().contains("endless-loop"), "{call:?}");
    }
    desk.run(&["play", "."]).exits(1);
}

#[test]
fn expressions_have_a_cost() {
    let joined = |count, part: fn(usize) -> String, by| Vec::from_iter((0..count).map(part)).join(by);
    let (loops, members) = (joined(26, |n| format!("(0..2).any(|v{n}| "), ""), joined(26, |n| format!("v{n}"), " + "));
    for expression in [
        "(0..9007199254740992).len",
        "(0..100000).sum((it..100000).len)",
        "(0..60).subsets(0, 60).len",
        "let all = 0..1000000; all.count(-1 - it in all)",
        &format!("to_int({loops}{members} < 0{})", ")".repeat(26)),
        &format!("(0..1000000).sum({})", joined(60, |n| format!("it % {}", n + 2), " + ")),
    ] {
        assert_eq!(fails(working_out(expression), "too-costly", TOO_COSTLY), format!("{EFFECT}/to"));
    }
}

#[test]
fn what_a_loop_does_not_change_is_worked_out_once() {
    for (expression, value) in [
        ("(0..100000).sum((0..100000).len)", 10_000_000_000_i64),
        (&format!("to_int({}gold < 0{})", "(0..2).any(".repeat(28), ")".repeat(28)), 0),
        ("(0..1000000).sum(d0)", 1_024_000_000),
    ] {
        let effect = json!([{ "do": "set_tracker", "tracker": "gold", "to": 1 },
                            { "do": "log", "text": format!("it comes to {{{expression}}}.") },
                            { "do": "end", "scope": "game" }]);
        let desk = desk_with(with(doing(effect), "defs", doubling(10, json!("gold"))));
        desk.run(&["run", ".", "--bots", "random"]).exits(0).prints(&format!("comes to {value}."));
    }
}

#[test]
fn modifiers_that_read_each_other_have_a_cost() {
    let rules = |count| list(count, |_| json!({ "modify": "gold", "of": "players", "add": "gold" }));
    for count in [20, 1000] {
        fails(with(working_out("gold"), "rules", rules(count)), "too-costly", TOO_COSTLY);
    }
}

#[test]
fn picks_have_a_size() {
    fails(acting(json!({ "max": LARGEST - 1 })), "too-costly", TOO_COSTLY);
    fails(acting(json!({ "max": 1_000_000 })), "too-costly", "100000 candidates");
    fails(with_many_cards(acting(json!({ "from": "pile", "count": 2000 }))), "too-costly", "256 values");
    let picks = list(5, |n| json!({ "as": format!("p{n}"), "from": "0..1000" }));
    fails(acting(json!({ "choose": picks, "when": "p0 + p1 + p2 + p3 + p4 < 0" })), "too-costly", TOO_COSTLY);
}

#[test]
fn cards_in_play_have_a_number() {
    fails(doing(create(LARGEST)), "too-many-cards", "4096");
    let trackers = list(999, |n| json!({ "id": format!("t{n}"), "per_card": true }));
    fails(with(doing(create(4090)), "economy.trackers", trackers), "too-many-cards", "4000000 values");
}

#[test]
fn steps_between_decisions_have_a_number() {
    let unheard = json!({ "do": "set_tracker", "tracker": "gold", "to": 0 });
    fails(doing(repeat(LARGEST, list(3000, |_| unheard.clone()))), "endless-loop", "the action `go`");
    let gain = json!({ "do": "increment_tracker", "tracker": "gold" });
    let echo = json!([{ "on": "tracker_change", "tracker": "gold", "effect": [gain, gain] }]);
    fails(with(doing(gain), "rules", echo), "endless-loop", "without end");
}

#[test]
fn what_a_game_remembers_has_a_size() {
    let to_and_fro =
        json!([{ "do": "move_all", "from": "pile", "to": "deck" }, { "do": "move_all", "from": "deck", "to": "pile" }]);
    let moving = desk_with(with_many_cards(doing(repeat(LARGEST, to_and_fro))));
    only_error(&capped(&moving, &["bench", "."]), "too-costly", TOO_COSTLY);
    fails(doing(repeat(LARGEST, json!({ "do": "log", "text": "x".repeat(100_000) }))), "too-long", "200 MB");
    fails(with_many_cards(doing(repeat(LARGEST, json!({ "do": "shuffle", "target": "pile" })))), "too-long", "chance");

    let desk = desk_with(doing(json!({ "do": "log", "text": "{let all = 0..100000; all.map(all)}" })));
    assert!(desk.run(&["run", "."]).exits(0).prints("99, 100…").stdout.len() < 5000);
}

#[test]
fn overflow_and_division_by_zero_have_a_place() {
    for (expression, code) in
        [("1 / gold", "division-by-zero"), ("1 % 0", "division-by-zero"), ("(gold + 2) * 9007199254740992", "overflow")]
    {
        assert_eq!(fails(working_out(expression), code, "in the action `go`"), format!("{EFFECT}/to"));
    }
    let gain = json!({ "do": "increment_tracker", "tracker": "gold", "by": LARGEST });
    assert_eq!(fails(doing(json!([gain, gain])), "overflow", "2^53"), format!("{EFFECT}/1/do"));

    let tracker = |keys: Value| with(json!({}), "economy.trackers", json!([with(keys, "id", json!("gold"))]));
    let place = fails(tracker(json!({ "starts_at": LARGEST, "gain_per_turn": 1 })), "overflow", "2^53");
    assert!(place.starts_with("/economy/trackers/0/"), "{place}");
    refused(tracker(json!({ "starts_at": "1 / 0" })), "division-by-zero", "zero");
    refused(json!({ "content": { "cards": [{ "id": "pawn", "cost": LARGEST + 1 }] } }), "out-of-range", "too large");
}
