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

/// A rollout plays a script's calls while it stands still. A watched game replays the script after each.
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
