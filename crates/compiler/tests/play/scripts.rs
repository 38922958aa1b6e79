use crate::*;
use cardwright_compiler::compile;
use cardwright_engine::{Rng, Viewer};

fn scripted(code: Value) -> Value {
    going(json!([{ "do": "let", "as": "bonus", "value": 100 }, { "do": "script", "code": code }]))
}

#[test]
fn a_script_pauses_inside_a_loop_and_acts_only_once() {
    let code = json!([
        "let total = bonus;",
        "for card in draw(3) {",
        "  if confirm(`Keep it?`) { total += card.power; } else { move_to(card, `pile`); }",
        "}",
        "let gift = choose(opponent.hand.filter(|c| c.type == `thing`), `Give one`, opponent);",
        "if gift != () && gift in opponent.hand { move_to(gift, `table`); }",
        "increment_tracker(`gold`, total + hand.len + deck.bottom.power - 7);"
    ]);
    let steps = [
        "0 go",
        "0 choose yes",
        "0 choose no",
        "0 choose yes",
        "1 may choose a; choose b",
        "1 choose b",
        "? gold == 113 && deck.len == 2 && pile.top.id == 'e' && table.top.id == 'b'",
    ];
    play(scripted(code), &steps);
}

#[test]
fn a_pause_survives_a_function_that_swallows_errors() {
    let code = json!(
        "let order = [2, 1]; order.sort(|a, b| if confirm(`?`) { -1 } else { 1 }); increment_tracker(`gold`, 1);"
    );
    play(scripted(code), &["0 go", "? gold == 0", "0 choose yes", "? gold == 1"]);
}

#[test]
fn a_script_that_runs_away_is_stopped() {
    for code in [
        "loop {}",
        "fn f(n) { f(n + 1) } f(0)",
        "let s = `ab`; loop { s += s; }",
        "loop { increment_tracker(`gold`); }",
        "pile[0].power",
    ] {
        let failure = fails(scripted(json!(code)), &["0 go"]);
        assert_eq!(failure.code, "script-error", "{code}");
        assert!(failure.message.starts_with("the script fails at game.json line "), "{}", failure.message);
    }
}

#[test]
fn the_sandbox_refuses_at_load() {
    for code in [
        "eval(`1`)",
        "import `x` as y;",
        "sleep(1)",
        "try { draw(1) } catch {}",
        "Fn(`draw`).call(1)",
        "timestamp()",
        "1.5",
        "hand.filter(it.cost > 1)",
        "drwa(1)",
        "me.gld",
        "me.gold += 1",
        "pot = 0",
    ] {
        let faults = check(&loaded(scripted(json!(code))));
        assert_eq!(faults.iter().filter(|fault| fault.is_error()).count(), 1, "{code}: {faults:?}");
    }
}

/// A rollout answers a script's questions while it stands still. A watched game replays the script after each.
#[test]
fn a_rollout_leaves_a_script_just_as_replaying_it_does() {
    let effects = json!([
        { "id": "leave", "effect": { "do": "end", "scope": "turn" } },
        { "id": "inner", "effect": { "do": "script", "code": "if confirm(`More?`) { increment_tracker(`pot`, 7); }" } },
        { "id": "spread", "effect": { "do": "create", "cards": "a", "count": 30, "to": "pile" } },
        { "id": "share", "params": { "n": { "type": "integer" } },
          "effect": { "do": "increment_tracker", "tracker": "gold", "by": "60 / n" } }
    ]);
    for (code, may_fail) in [
        ("for n in 0..3 { increment_tracker(`gold`, choose_number(0, 3) + random(1, 6)); }", false),
        ("increment_tracker(`gold`, 1); if confirm(`Go?`) { leave(); } increment_tracker(`gold`, 10);", false),
        ("inner(); increment_tracker(`gold`, pot); inner(); increment_tracker(`gold`, 1);", false),
        ("spread(); increment_tracker(`gold`, pile.len);", false),
        ("share(choose_number(0, 4));", true),
    ] {
        let mut game = and(going(json!({ "do": "script", "code": code })), "schema.effects", effects.clone());
        game["flow"]["phases"][0]["on_start"] = json!({ "do": "script", "code": "increment_tracker(`pot`, 1);" });
        let program = compile(&loaded(game), &Settings::default()).unwrap();
        let mut failures = 0;
        for seed in 0..30 {
            let [rollout, watched] = [None, Some(Vec::new())].map(|log| {
                let mut world = World { log, ..World::new(Chance::seeded(seed)) };
                let mut state = State::start(&program, &[], false, &mut world).unwrap();
                // Some of these limits fall inside a script.
                let played = state.play_out(&mut Rng::new(seed, 0), &mut world, 10 + seed);
                played.map(|()| (state.decisions(), state.view(Viewer::Omniscient, "en")))
            });
            failures += usize::from(watched.is_err());
            assert_eq!(rollout, watched, "{code} with seed {seed}");
        }
        assert_eq!(failures > 0, may_fail, "{code}");
    }
}

#[test]
fn a_rollout_stops_a_loop_of_scripts() {
    let script = json!({ "do": "script", "code": "for n in 0..400 { increment_tracker(`gold`, 0); }" });
    let game =
        with_actions(json!([{ "id": "go", "effect": { "do": "repeat", "while": "gold == 0", "effect": script } }]));
    let program = compile(&loaded(game), &Settings::default()).unwrap();
    let mut world = World::new(Chance::seeded(0));
    let mut state = State::start(&program, &[], false, &mut world).unwrap();
    let failure = state.play_out(&mut Rng::new(0, 0), &mut world, 1000).unwrap_err();
    assert!(matches!(failure.code, "too-costly" | "endless-loop"), "{failure:?}");
}

#[test]
fn what_rhai_would_quietly_get_wrong_is_refused_at_load() {
    for code in [
        "let gold = 2; print(hand.filter(|c| c.cost <= gold));",
        "let bonus = 2; print(hand.filter(|c| c.cost <= bonus));",
        "for pot in 0..2 { print(hand.some(|a| deck.some(|b| b.cost == pot))); }",
        "print([1].some(|gold| hand.some(|c| c.cost == gold)));",
        "let gold = 2; fn twice() { gold * 2 } print(twice());",
        "hand.clear();",
        "me.hand.sort(|a, b| a.cost - b.cost);",
        "for player in players { player.hand.pop(); }",
        "reverse(deck);",
        "me.hand[0] = deck[0];",
    ] {
        let faults = check(&loaded(scripted(json!(code))));
        assert_eq!(Vec::from_iter(faults.iter().map(|fault| fault.code)), ["bad-script"], "{code}");
    }
}

#[test]
fn what_rhai_would_quietly_take_for_false_fails_in_play() {
    for (code, cause) in [
        ("if hand[0].colour == 7 { draw(); }", "a string with a number"),
        ("if hand[0] != `a` { draw(); }", "a card or a player with a string"),
        ("if hand[0].colour < 7 { draw(); }", "a string with a number"),
        ("if `a` in hand { draw(); }", "a card or a player with a string"),
        ("let card = hand[0]; switch card { \"a\" => draw(), _ => () }", "a card or a player with a string"),
        ("switch hand[0].colour { 7 => draw(), _ => () }", "a string with a number"),
        ("let cards = hand; cards.sort(|a, b| a.id * b.id);", "there is no function"),
        ("let cards = hand; cards.sort(|a, b| if a.cost > 9 { 1 });", "a test gives `()`"),
        ("print(hand.filter(|c| c.cost));", "a test gives a number"),
        ("print(hand.some(|c| if c.cost > 9 { true }));", "a test gives `()`"),
    ] {
        let failure = fails(scripted(json!(code)), &["0 go"]);
        assert!(failure.code == "script-error" && failure.message.contains(cause), "{code}: {}", failure.message);
    }
}

#[test]
fn sound_uses_of_arrays_and_comparisons_work() {
    for (code, expected) in [
        ("let cards = hand; cards.sort(|a, b| b.cost - a.cost); cards[0].cost", 3),
        ("[3, 1, 2].order(|a, b| a < b)[0]", 1),
        ("hand.filter(|c, n| n > 0 && c.cost <= gold + 2).len", 1),
        ("let a = [1, 2, 3]; let b = a.drain(|n| n > 1); 10 * a.len + b.len", 12),
        ("let a = [1, 2, 3]; let b = a.retain(|n| n > 1); 10 * a.len + b.len", 21),
        ("let a = [1, 1, 2]; a.dedup(|a, b| a == b); a.len + a.index_of(|n| n == 2) + a.find(|n| n > 1)", 5),
        ("if hand.all(|c| c != ()) && hand[0] in hand && [1] == [1] && `a` < `b` && () == () { 1 } else { 0 }", 1),
        ("let first = hand.filter(|gold| gold.cost > 1); hand.filter(|c| c.cost > gold).len", 3),
        ("let bag = #{ hand: [] }; bag.hand.push(1); bag.hand.len", 1),
        ("switch hand[1].cost { 1 => 10, 2 => 20, _ => 30 }", 20),
    ] {
        play(scripted(json!(format!("set_tracker(`pot`, {{ {code} }});"))), &["0 go", &format!("? pot == {expected}")]);
    }
}

#[test]
fn a_script_is_not_run_again_for_each_call_and_prints_in_order() {
    let code = "for n in 0..450 { let total = 0; for m in 0..40 { total += m; } increment_tracker(`gold`); } print(`one`); draw(); print(`two`);";
    let (_, world) = try_play(scripted(json!(code)), &["0 go", "? gold == 450"]).unwrap();
    let last = world.log.iter().flatten().rev().take(3).map(|line| line.text(Viewer::Seat(0), "en"));
    assert_eq!(Vec::from_iter(last), ["two", "Seat 0 draws d", "one"]);
}
