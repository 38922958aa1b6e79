use crate::*;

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
