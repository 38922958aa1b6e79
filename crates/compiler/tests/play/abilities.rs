//! What was paid, abilities by expression, lost abilities, the order of triggers, countering, and loops that draw.

use crate::*;
use cardwright_engine::Viewer;

fn gain(amount: Value) -> Value {
    json!({ "do": "increment_tracker", "tracker": "pot", "by": amount })
}

fn with_card(game: Value, card: Value) -> Value {
    and(game, "content.cards", json!([card]))
}

#[test]
fn an_ability_reads_what_was_paid_for_it() {
    let cast = json!({ "id": "cast", "from": "hand", "to": "pile", "max": "gold", "cost_in": "gold", "amount": "number",
                       "costs": [{ "tracker": "gold", "amount": 1 }], "ability": "on_play" });
    let echo =
        json!({ "id": "echo", "effect": { "do": "run_ability", "card": "pile.top", "ability": "on_play", "paid": 1 } });
    let game = with_card(
        with_actions(json!([cast, echo])),
        json!({ "id": "a", "abilities": { "on_play": gain(json!("10 * paid")) } }),
    );
    let game = and(game, "economy.trackers", json!([{ "id": "gold", "starts_at": 5 }]));
    play(game, &["0 cast a 3", "? pot == 40 && gold == 1", "0 echo", "? pot == 50"]);
}

#[test]
fn an_expression_names_the_ability_to_run() {
    let run = json!({ "do": "run_ability", "card": "hand.top", "ability": "if pot == 0 { 'first' } else { 'later' }" });
    let game =
        with_card(going(run), json!({ "id": "a", "abilities": { "first": gain(json!(1)), "later": gain(json!(10)) } }));
    play(game, &["0 go", "? pot == 1", "0 go", "? pot == 11"]);
}

#[test]
fn a_card_loses_its_abilities_and_rules_while_a_modifier_says_so() {
    let cards = json!([
        { "id": "a", "abilities": { "tap": gain(json!(1)) }, "rules": [
            { "in": "table", "modify": "power", "add": 5 }, { "in": "table", "on": "go", "effect": gain(json!(10)) }] },
        { "id": "b", "rules": [{ "in": "table", "modify": "has_abilities", "of": "table.without(self)", "set": false }] }
    ]);
    let tap = json!({ "do": "run_ability", "card": "table.top", "ability": "tap" });
    let actions = json!([{ "id": "go", "effect": tap }, { "id": "drop", "from": "table", "to": "pile" }]);
    let steps = [
        "0 play a",
        "0 go",
        "? pot == 11 && table.top.power == 8",
        "0 play b",
        "0 go",
        "? pot == 11 && table.top.power == 3 && !table.top.has_ability('tap')",
        "0 drop b",
        "0 go",
        "? pot == 22",
    ];
    play(and(with_actions(actions), "content.cards", cards), &steps);
}

#[test]
fn a_controller_orders_triggers_that_are_due_together() {
    let rules = json!([{ "id": "add", "on": "go", "effect": gain(json!(1)) }, { "id": "double", "on": "go", "effect": gain(json!("pot")) }]);
    let game = and(and(going(json!([])), "rules", rules), "flow.trigger_order", json!("controller"));
    play(game.clone(), &["0 go", "0 may trigger add; trigger double", "0 trigger add", "? pot == 2", "0 end_phase"]);
    play(game, &["0 go", "0 trigger double", "? pot == 1"]);
}

#[test]
fn an_ability_on_the_stack_is_countered() {
    let actions = json!([
        { "id": "use", "from": "hand", "uses_stack": true, "effect": gain(json!("card.cost")) },
        { "id": "deny", "choose": [{ "as": "source", "from": "stack_sources" }], "effect": { "do": "counter", "card": "source" } }
    ]);
    let game = json!({ "flow": { "interrupt_rules": "stack", "phases": [{ "id": "main", "repeat": "priority", "allowed_actions": actions }] } });
    let steps =
        ["0 use a", "0 use b", "0 deny a", "? stack_size == 1", "0 pass", "1 pass", "? pot == 2 && stack_size == 0"];
    assert!(log_of(&game, &steps, 0).contains(&"a's effect is countered".to_owned()));
}

#[test]
fn an_endless_loop_is_a_draw_if_the_game_says_so() {
    let game = going(json!({ "do": "repeat", "while": "pot >= 0", "effect": [] }));
    assert_eq!(fails(game.clone(), &["0 go"]).code, "endless-loop");
    let ending = play(and(game, "flow.endless_loop", json!("draw")), &["0 go"]).ending().cloned().unwrap();
    assert_eq!((ending.reason.as_str(), ending.winners), ("endless_loop", vec![]));
}

#[test]
fn rules_text_shows_a_present_value() {
    let card = json!({ "id": "a", "rules_text": "{T}: Hit for {power}.", "rules": [{ "in": "table", "modify": "power", "add": 2 }] });
    let state = play(with_card(json!({}), card), &["0 play a"]);
    assert_eq!(state.view(Viewer::Seat(0), "en").zones[3].cards[0].rules_text.as_deref(), Some("{T}: Hit for 5."));
    assert_eq!(state.scene(Viewer::Seat(0), "en").zones[3].pieces[0].text.as_deref(), Some("{T}: Hit for 5."));
    assert_eq!(state.program().kinds[0].text.get("en"), Some("{T}: Hit for 3."));
}
